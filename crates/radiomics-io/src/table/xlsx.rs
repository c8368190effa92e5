//! Excel workbooks: from the first sheet that holds a table to rows of fields.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use radiomics_core::{Cell, Table};

use super::TableFault;
use super::layout::{self, Row};
use super::numerals::Mark;

/// The most cells of a sheet, empty ones between the others included. A small file can unpack to far more.
const MAX_CELLS: usize = 50_000_000;

/// The filled cells of a sheet by row and column. It is sparse because one stray cell can lie a million rows down.
type Sheet = BTreeMap<u32, Vec<(u32, String)>>;

pub(super) fn parse(bytes: &[u8]) -> Result<Table, TableFault> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter();
    let shown = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let mut notes = None;
    for name in shown.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let sheet = read_sheet(&mut workbook, &name)?;
        if sheet.values().filter(|cells| cells.len() > 1).count() > 1 {
            return assemble(&sheet);
        }
        notes = notes.or((!sheet.is_empty()).then_some(sheet));
    }
    assemble(&notes.unwrap_or_default())
}

fn read_sheet(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Sheet, TableFault> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut sheet = Sheet::new();
    let mut count = 0;
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        count += 1;
        check_size(count)?;
        let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
        if !text.is_empty() {
            sheet.entry(row).or_default().push((column, text));
        }
    }
    Ok(sheet)
}

fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => Cell::from(*number).to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
    }
}

fn assemble(sheet: &Sheet) -> Result<Table, TableFault> {
    let mut used: Vec<u32> = sheet.values().flatten().map(|(column, _)| *column).collect();
    used.sort_unstable();
    used.dedup();
    check_size(used.len().saturating_mul(sheet.len()))?;
    let rows = sheet.iter().map(|(&row, cells)| {
        let mut fields = vec![""; used.len()];
        cells.iter().for_each(|(column, text)| fields[used.partition_point(|other| other < column)] = text);
        Ok(Row { line: row as usize + 1, fields: fields.into() })
    });
    layout::assemble(rows, Some(Mark::Point))
}

fn check_size(cells: usize) -> Result<(), TableFault> {
    if cells > MAX_CELLS {
        return Err(TableFault::Workbook { reason: format!("a sheet has more than {MAX_CELLS} cells") });
    }
    Ok(())
}

fn unreadable(error: XlsxError) -> TableFault {
    TableFault::Workbook { reason: error.to_string() }
}
