use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use radiomics_core::{Cell, Table};

use crate::write_atomically;

/// Writes a table as CSV in UTF-8, with numbers that read back exactly and missing values empty.
///
/// Text that a spreadsheet would run as a formula gets an apostrophe in front, which [`read_table`](super::read_table)
/// takes off again.
///
/// ```
/// # use radiomics_core::{Column, Table};
/// let table = Table::new([Column::text("id", ["=1+1"]), Column::numbers("score", [-0.1])])?;
/// let mut bytes = Vec::new();
/// radiomics_io::write_csv(&table, &mut bytes)?;
/// assert_eq!(bytes, b"id,score\n'=1+1,-0.1\n");
/// assert_eq!(radiomics_io::parse_table(&bytes)?.texts("id")?, ["=1+1"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Passes on the writer's errors.
pub fn write_csv(table: &Table, writer: impl Write) -> io::Result<()> {
    write_delimited(table, writer, b',')
}

/// Writes a table to a file, whole or not at all, as [`write_csv`] does; with tabs if the name ends in `.tsv`.
///
/// # Errors
/// Fails if the file cannot be written.
pub fn write_table(table: &Table, path: impl AsRef<Path>) -> io::Result<()> {
    let has_tabs = path.as_ref().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
    write_atomically(path, |file| write_delimited(table, file, if has_tabs { b'\t' } else { b',' }))
}

fn write_delimited(table: &Table, writer: impl Write, separator: u8) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(writer);
    let mut field = String::new();
    let mut write_row = |cells: &mut dyn Iterator<Item = Cell<'_>>| {
        for cell in cells {
            field.clear();
            let guard = if matches!(&cell, Cell::Text(text) if needs_guard(text)) { "'" } else { "" };
            write!(field, "{guard}{cell}").map_err(io::Error::other)?;
            writer.write_field(&field).map_err(into_io)?;
        }
        writer.write_record(None::<&[u8]>).map_err(into_io)
    };
    write_row(&mut table.names().map(Cell::from))?;
    for row in 0..table.row_count() {
        write_row(&mut table.columns().iter().map(|column| column.cell(row)))?;
    }
    writer.flush()
}

/// Keeps the error's kind, by which a caller knows a closed pipe from a full disk.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// Whether text could start a formula. Apostrophes of its own are looked past, so that the guard can be told from them.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches(|character: char| character == '\'' || character.is_whitespace());
    bare.starts_with(['=', '+', '-', '@']) && bare.len() > 1 && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

/// The text as it was before it was guarded.
pub(super) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}
