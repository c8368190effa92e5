use std::fmt;

use crate::ColumnError;

/// Where a row is, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// A line of the file or a row of the sheet that the table was read from.
    Line(usize),
    /// A row of a table that was made in code.
    Row(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Row(row) => write!(formatter, "row {row}"),
        }
    }
}

/// Why a [`Table`](super::Table) cannot be made, or does not hold what is asked of it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum TableError {
    #[error("the table has no column `{name}`; {}", hint(nearest.as_deref(), first_names))]
    Missing { name: String, nearest: Option<String>, first_names: Vec<String> },
    #[error("`{name}` could mean column `{}` or `{}`; rename one, or give its exact name", candidates[0], candidates[1])]
    Ambiguous { name: String, candidates: [String; 2] },
    #[error("two columns are named `{name}`; rename or remove one")]
    Duplicate { name: String },
    #[error("column `{name}` has {found} rows where {expected} are needed")]
    ColumnLength { name: String, expected: usize, found: usize },
    #[error("{place} has {found} cells where the header has {expected}")]
    RowLength { place: Place, expected: usize, found: usize },
    #[error(
        "column `{column}`, {place}: `{value}` is not a number; write a plain number such as 1234.5, or leave the \
         cell empty"
    )]
    NotANumber { column: String, place: Place, value: String },
    #[error("column `{column}`, {place}: the time is {value}; it cannot be negative or infinite")]
    Time { column: String, place: Place, value: String },
    #[error(
        "column `{column}`, {place}: `{value}` is a third value after {}; an event or class has two",
        quoted(others)
    )]
    ThirdValue { column: String, place: Place, value: String, others: Vec<String> },
    #[error(
        "column `{column}` holds {}, not 0/1, true/false or yes/no; say which value is the positive one (--positive)",
        quoted(values)
    )]
    WhichIsPositive { column: String, values: Vec<String> },
    #[error("column `{column}` holds {}, but not the positive value `{positive}`", quoted(values))]
    NoSuchValue { column: String, positive: String, values: Vec<String> },
    #[error(transparent)]
    Features(#[from] ColumnError),
}

fn hint(nearest: Option<&str>, first_names: &[String]) -> String {
    match nearest {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("its columns begin {}", quoted(first_names)),
    }
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
