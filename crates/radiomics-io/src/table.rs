//! Tables as people save them, and CSV that is safe to open in a spreadsheet.

mod delimited;
mod layout;
mod numerals;
#[cfg(test)]
mod tests;
mod write;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::path::{Path, PathBuf};

use radiomics_core::{Table, TableError};
pub use write::{write_csv, write_table};

/// Why a table cannot be read from a file.
#[derive(Debug, thiserror::Error)]
#[error("cannot read the table {}: {fault}", path.display())]
#[non_exhaustive]
pub struct ReadTableError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: TableFault,
}

/// What keeps a file's bytes from being a table.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum TableFault {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is empty; a table needs a header and at least one row")]
    Empty,
    #[error("it has a header but no rows")]
    NoRows,
    #[error("it holds NUL bytes, so it is neither text nor an xlsx workbook; save it as CSV (UTF-8) or xlsx")]
    NotText,
    #[error("it is not a workbook that can be read ({reason}); save it as CSV")]
    Workbook { reason: String },
    #[error("line {line} holds only numbers where the header should be; add a line of column names")]
    NoHeader { line: usize },
    #[error(
        "line {line} has {found} fields where the header has {expected}; give every row each column, and put quotes \
         around text that holds the separator"
    )]
    Ragged { line: usize, expected: usize, found: usize },
    #[error("a quotation mark on line {line} is never closed")]
    OpenQuote { line: usize },
    #[error("line {line} is a row of `{label}`, not a case; delete it")]
    Summary { line: usize, label: String },
    #[error(
        "column `{column}`, line {line}: the mark in `{value}` could be a decimal or a thousands separator; save the \
         table without thousands separators, or as xlsx"
    )]
    AmbiguousNumber { column: String, line: usize, value: String },
    #[error(transparent)]
    Table(#[from] TableError),
}

/// Reads delimited text or an xlsx workbook, telling them apart by content. See [`parse_table`].
///
/// # Errors
/// Names the file and, where there is one, the line at fault.
pub fn read_table(path: impl AsRef<Path>) -> Result<Table, ReadTableError> {
    let path = path.as_ref();
    let table = std::fs::read(path).map_err(TableFault::from).and_then(|bytes| parse_table(&bytes));
    table.map_err(|fault| ReadTableError { path: path.to_owned(), fault })
}

/// Reads a table from the bytes of a file.
///
/// Fields may be separated by commas, semicolons, tabs or bars, in any usual encoding. Titles above the header and
/// empty rows are skipped. Every column is text; in a column of numbers, decimal commas become points and thousands
/// separators are dropped.
///
/// ```
/// let table = radiomics_io::parse_table("Cohort A;\n\nID;dose\n007;1.234,5\n".as_bytes())?;
/// assert_eq!(table.texts("id")?, ["007"]);
/// assert_eq!(table.numbers("dose")?, [1234.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Refuses whatever could be read in two ways, naming the line.
pub fn parse_table(bytes: &[u8]) -> Result<Table, TableFault> {
    match bytes {
        #[cfg(feature = "xlsx")]
        [b'P', b'K', 3, 4, ..] => xlsx::parse(bytes),
        #[cfg(not(feature = "xlsx"))]
        [b'P', b'K', 3, 4, ..] => Err(TableFault::Workbook { reason: "this build lacks the `xlsx` feature".into() }),
        _ => delimited::parse(bytes),
    }
}
