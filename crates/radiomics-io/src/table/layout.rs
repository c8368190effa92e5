//! Finding the table among the rows of a file or a sheet.

use csv::StringRecord;
use radiomics_core::{Column, Table};

use super::TableFault;
use super::numerals::{self, Mark};
use super::write::unguarded;

/// How many rows are looked at to find the separator and the header.
pub(super) const SAMPLE_ROWS: usize = 60;

const SUMMARY_LABELS: [&str; 4] = ["total", "totals", "grand total", "sum"];

pub(super) struct Row {
    pub line: usize,
    pub fields: StringRecord,
}

impl Row {
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| {
            let trimmed = field.trim();
            // After `, ` the CSV parser takes quotation marks for part of the text.
            let unquoted = || trimmed.strip_circumfix('"', '"');
            unguarded(field.starts_with(' ').then(unquoted).flatten().unwrap_or(trimmed))
        })
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of fields up to the last one that is filled.
    fn extent(&self) -> usize {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty()).last().map_or(0, |(index, _)| index + 1)
    }

    /// Whether the row is empty, a rule such as `---`, or a comment on a line of its own.
    fn is_decoration(&self) -> bool {
        let is_rule = |cell: &str| cell.len() > 2 && cell.bytes().all(|byte| b"-=_:".contains(&byte));
        self.cells().all(|cell| cell.is_empty() || is_rule(cell))
            || (self.fields.len() == 1 && self.fields.as_slice().starts_with("# "))
    }
}

/// Builds the table. `usual_mark` is the decimal mark to assume if no number gives it away.
pub(super) fn assemble(
    rows: impl Iterator<Item = Result<Row, TableFault>>,
    usual_mark: Option<Mark>,
) -> Result<Table, TableFault> {
    let mut rows = rows.filter(|row| !row.as_ref().is_ok_and(Row::is_decoration));
    let mut sample = rows.by_ref().take(SAMPLE_ROWS).collect::<Result<Vec<_>, _>>()?;
    let body = sample.split_off(header_position(&sample).ok_or(TableFault::Empty)? + 1);
    let header = sample.last().ok_or(TableFault::Empty)?;
    if header.cells().all(|cell| cell.parse::<f64>().is_ok()) {
        return Err(TableFault::NoHeader { line: header.line });
    }

    // A separator at the end of the header alone, or of every row but the header, is harmless. At the end of one row
    // it may be text that has pushed the other cells along.
    let (expected, named) = (header.fields.len(), header.extent());
    let shared_width = body
        .first()
        .map(|row| row.fields.len())
        .filter(|&width| width >= named && body.iter().all(|row| row.fields.len() == width) && body.len() > 1);
    let mut columns: Vec<Column> = header.cells().map(|name| Column::text(name, [""; 0])).collect();
    let mut lines = Vec::new();
    for row in body.into_iter().map(Ok).chain(rows) {
        let row = row?;
        let found = row.fields.len();
        if found != expected && (Some(found) != shared_width || row.extent() > expected) {
            return Err(TableFault::Ragged { line: row.line, expected, found });
        }
        let cells = row.cells().chain(std::iter::repeat(""));
        columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell.into()));
        lines.push(row.line);
    }

    let mut columns: Vec<Column> = columns.into_iter().enumerate().filter_map(named_unless_empty).collect();
    check_last_row(&columns, &lines)?;
    numerals::standardise(&mut columns, &lines, usual_mark)?;
    Ok(Table::new(columns)?.with_lines(lines))
}

/// The first row that is nearly as full as the fullest. Titles and notes above a header fill few cells.
fn header_position(sample: &[Row]) -> Option<usize> {
    let mut filled: Vec<usize> = sample.iter().map(Row::filled).collect();
    // The very fullest may be one faulty row, so a quarter of the rows are passed over.
    filled.sort_unstable();
    let usual = *filled.get(filled.len() * 3 / 4)?;
    // pandas and R leave the column of row names unnamed.
    let unnamed_first = |row: &Row| usize::from(row.cells().next() == Some("") && row.fields.len() == usual);
    sample.iter().position(|row| 4 * (row.filled() + unnamed_first(row)) >= 3 * usual)
}

fn named_unless_empty((index, column): (usize, Column)) -> Option<Column> {
    if !column.name().is_empty() {
        return Some(column);
    }
    let is_used = column.texts().any(|cell| !cell.is_empty());
    is_used.then(|| column.renamed(format!("column {}", index + 1)))
}

fn check_last_row(columns: &[Column], lines: &[usize]) -> Result<(), TableFault> {
    let &line = lines.last().ok_or(TableFault::NoRows)?;
    let label = columns.first().map(|column| column.cell(lines.len() - 1).to_string()).unwrap_or_default();
    if SUMMARY_LABELS.contains(&label.to_lowercase().as_str()) {
        return Err(TableFault::Summary { line, label });
    }
    Ok(())
}
