//! A table as text to read, and as JSON.

use radiomics::table::{Cell, Column, Table};
use serde::ser::{Serialize, Serializer};

/// A table with more columns than this, and fewer rows than columns, reads better on its side.
const WIDE: usize = 12;

/// The table in aligned columns, with numbers rounded.
pub(crate) fn aligned(table: &Table) -> String {
    let show = |column: &Column| [printable(column.name())].into_iter().chain(column.cells().map(shown)).collect();
    let columns: Vec<Vec<String>> = table.columns().iter().map(show).collect();
    let lines = if columns.len() > WIDE.max(table.row_count()) {
        columns
    } else {
        (0..=table.row_count()).map(|row| columns.iter().map(|column| column[row].clone()).collect()).collect()
    };
    let width = |index: usize| lines.iter().map(|line| line[index].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines.first().map_or(0, Vec::len)).map(width).collect();
    let padded = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ", width = *width.min(&200)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(padded).collect()
}

/// A number to six significant digits, or in full if it is whole.
pub(crate) fn rounded(number: f64) -> String {
    let six_digits = format!("{number:.5e}").parse().unwrap_or(number);
    Cell::from(if number.fract() == 0.0 && number.abs() < 1e12 { number } else { six_digits }).to_string()
}

fn shown(cell: Cell<'_>) -> String {
    match cell {
        Cell::Missing => "-".to_owned(),
        Cell::Number(number) => rounded(number),
        Cell::Text(text) => printable(&text),
    }
}

/// Users' text must not break a line or steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A table as a JSON list of flat objects, with `null` for a missing value.
pub(crate) struct JsonRows<'a>(pub(crate) &'a Table);

impl Serialize for JsonRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let id = self.0.id_column().map(Column::name);
        let columns = self.0.columns().iter();
        let columns: Vec<_> =
            columns.map(|column| (column, Some(column.name()) != id && spells_numbers(column))).collect();
        serializer.collect_seq((0..self.0.row_count()).map(|row| JsonRow { columns: &columns, row }))
    }
}

/// Whether writing the column's text as numbers loses nothing, as it would for `007`.
fn spells_numbers(column: &Column) -> bool {
    column.cells().all(|cell| match &cell {
        Cell::Text(text) => cell.number().is_some_and(|number| Cell::from(number).to_string() == *text),
        _ => true,
    })
}

struct JsonRow<'a> {
    /// Each column, and whether it is written as numbers.
    columns: &'a [(&'a Column, bool)],
    row: usize,
}

impl Serialize for JsonRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.columns.iter().map(|&(column, numeric)| {
            let value: serde_json::Value = match column.cell(self.row) {
                Cell::Missing => serde_json::Value::Null,
                cell if !numeric => cell.to_string().into(),
                cell => match cell.number() {
                    Some(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
                    number => number.into(),
                },
            };
            (column.name(), value)
        }))
    }
}
