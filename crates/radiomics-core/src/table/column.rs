use std::borrow::Cow;
use std::fmt::{self, Write};

/// One value of a [`Table`](super::Table). It displays as a file would hold it: numbers in the shortest form that reads
/// back exactly, and a missing value as nothing.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell<'a> {
    /// No value: empty text, or NaN.
    Missing,
    /// A number.
    Number(f64),
    /// Text, which may well spell a number.
    Text(Cow<'a, str>),
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Missing } else { Self::Number(number) }
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        if text.is_empty() { Self::Missing } else { Self::Text(text.into()) }
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Missing } else { Self::Text(text.into()) }
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Number(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => number.fmt(formatter),
            Self::Number(number) => write!(formatter, "{number:e}"),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// A named column of text or of numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    name: String,
    cells: Cells,
}

#[derive(Debug, Clone, PartialEq)]
enum Cells {
    Numbers(Vec<f64>),
    /// All the cells end to end, so that a million rows are not a million allocations.
    Text {
        joined: String,
        ends: Vec<usize>,
    },
}

impl Column {
    /// A column of text, in which empty text is a missing value.
    pub fn text(name: impl Into<String>, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut column = Self { name: name.into(), cells: Cells::Text { joined: String::new(), ends: Vec::new() } };
        cells.into_iter().for_each(|cell| column.push(cell.as_ref().into()));
        column
    }

    /// A column of numbers, in which NaN is a missing value.
    pub fn numbers(name: impl Into<String>, cells: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), cells: Cells::Numbers(cells.into_iter().collect()) }
    }

    /// The same cells under another name.
    #[must_use]
    pub fn renamed(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds a cell at the bottom. Text turns a column of numbers into one of text.
    pub fn push(&mut self, cell: Cell<'_>) {
        match (&mut self.cells, cell) {
            (Cells::Numbers(numbers), Cell::Number(number)) => numbers.push(number),
            (Cells::Numbers(numbers), Cell::Missing) => numbers.push(f64::NAN),
            (Cells::Numbers(_), Cell::Text(text)) => {
                *self = Self::text(self.name(), self.texts().chain([text]));
            }
            (Cells::Text { joined, ends }, Cell::Text(text)) => {
                joined.push_str(&text);
                ends.push(joined.len());
            }
            (Cells::Text { joined, ends }, other) => {
                // Writing to a `String` cannot fail.
                let _ = write!(joined, "{other}");
                ends.push(joined.len());
            }
        }
    }

    /// The column's header.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Numbers(numbers) => numbers.len(),
            Cells::Text { ends, .. } => ends.len(),
        }
    }

    /// Whether the column has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The cell of a row, as it is stored; missing beyond the last row.
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match &self.cells {
            Cells::Numbers(numbers) => numbers.get(row).copied().into(),
            Cells::Text { joined, ends } => {
                ends.get(row).map(|&end| &joined[row.checked_sub(1).map_or(0, |above| ends[above])..end]).into()
            }
        }
    }

    /// Every cell, as it is stored.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell<'_>> {
        (0..self.len()).map(|row| self.cell(row))
    }

    /// Every cell as text, with a missing one empty.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = Cow<'_, str>> {
        self.cells().map(|cell| match cell {
            Cell::Text(text) => text,
            other => other.to_string().into(),
        })
    }

    pub(super) fn rows(&self, indices: &[usize]) -> Self {
        let mut chosen = match self.cells {
            Cells::Numbers(_) => Self::numbers(self.name(), []),
            Cells::Text { .. } => Self::text(self.name(), [""; 0]),
        };
        indices.iter().for_each(|&row| chosen.push(self.cell(row)));
        chosen
    }
}
