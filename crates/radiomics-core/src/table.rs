//! Tables of text and numbers, as people keep their cohorts and as results are handed back to them.

mod column;
mod error;
mod values;

use std::collections::HashMap;

pub use column::{Cell, Column};
pub use error::{Place, TableError};
use unicode_normalization::UnicodeNormalization;
pub use values::{Binary, Factor};

/// Headers that mark the patient's identifier, as [`loose`] spells them, best first.
const ID_HEADERS: [&str; 12] = [
    "id",
    "patientid",
    "patient",
    "subjectid",
    "subject",
    "caseid",
    "case",
    "pid",
    "participantid",
    "patientnumber",
    "mrn",
    "recordid",
];

/// Named columns of text or numbers, all of one length.
///
/// Text stays text, so `007` and `7` are two patients, until it is asked for as [numbers](Self::numbers), [two
/// classes](Self::binary) or a [factor](Self::factor). Columns are found whatever their case, spaces and punctuation.
///
/// ```
/// # use radiomics_core::{Column, Table};
/// let table = Table::new([Column::text("ID", ["007", "7"]), Column::text("Age ", ["61", "NA"])])?;
/// assert_eq!(table.texts("id")?, ["007", "7"]);
/// assert_eq!(table.numbers("age")?[0], 61.0);
/// assert_eq!(table.numbers("agee").unwrap_err().to_string(), "the table has no column `agee`; did you mean `Age `?");
/// # Ok::<(), radiomics_core::TableError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    columns: Vec<Column>,
    positions: HashMap<String, usize>,
    /// Each row's line in the file it came from, or nothing for a table made in code.
    lines: Vec<usize>,
}

impl Table {
    /// A table of these columns.
    ///
    /// # Errors
    /// Fails if names repeat or lengths differ.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self, TableError> {
        let mut table = Self::default();
        columns.into_iter().try_for_each(|column| table.push(column))?;
        Ok(table)
    }

    /// A table from a header and rows of cells. A column that holds no text is a column of numbers.
    ///
    /// ```
    /// # use radiomics_core::{Cell, Table};
    /// let table = Table::from_rows(["term", "p"], [["age".into(), 0.04.into()], ["sex".into(), Cell::Missing]])?;
    /// assert_eq!(table.column("p")?.cell(0), Cell::Number(0.04));
    /// # Ok::<(), radiomics_core::TableError>(())
    /// ```
    ///
    /// # Errors
    /// Fails if names repeat or a row's length differs from the header's.
    pub fn from_rows<'a>(
        names: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell<'a>>>,
    ) -> Result<Self, TableError> {
        let mut columns: Vec<Column> = names.into_iter().map(|name| Column::numbers(name, [])).collect();
        for (row, cells) in rows.into_iter().enumerate() {
            let mut found = 0;
            for cell in cells {
                if let Some(column) = columns.get_mut(found) {
                    column.push(cell);
                }
                found += 1;
            }
            if found != columns.len() {
                return Err(TableError::RowLength { place: Place::Row(row + 1), expected: columns.len(), found });
            }
        }
        Self::new(columns)
    }

    /// Records each row's line in its file, so that errors can point there.
    #[must_use]
    pub fn with_lines(self, lines: Vec<usize>) -> Self {
        Self { lines, ..self }
    }

    /// Adds a column on the right.
    ///
    /// # Errors
    /// Fails if its name is taken or its length differs from the others'.
    pub fn push(&mut self, column: Column) -> Result<(), TableError> {
        let name = column.name().to_owned();
        if self.positions.contains_key(&name) {
            return Err(TableError::Duplicate { name });
        }
        if !self.columns.is_empty() && column.len() != self.row_count() {
            return Err(TableError::ColumnLength { name, expected: self.row_count(), found: column.len() });
        }
        self.positions.insert(name, self.columns.len());
        self.columns.push(column);
        Ok(())
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, Column::len)
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column names, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(Column::name)
    }

    /// The column of this name or, failing that, the one whose name differs only in case, spaces and punctuation.
    ///
    /// # Errors
    /// Suggests the nearest name if none matches, and lists the candidates if several do.
    pub fn column(&self, name: &str) -> Result<&Column, TableError> {
        if let Some(&position) = self.positions.get(name) {
            return Ok(&self.columns[position]);
        }
        let wanted = loose(name);
        match self.columns.iter().filter(|column| loose(column.name()) == wanted).collect::<Vec<_>>()[..] {
            [column] => Ok(column),
            [first, second, ..] => Err(TableError::Ambiguous {
                name: name.to_owned(),
                candidates: [first, second].map(|column| column.name().to_owned()),
            }),
            [] => Err(self.missing(name)),
        }
    }

    /// The column of patient identifiers: the one headed `id`, `patient_id`, `patient`, `subject`, `case` or the like.
    pub fn id_column(&self) -> Option<&Column> {
        self.id_columns().first().copied()
    }

    /// Every column that is headed like an identifier, the likeliest first.
    pub fn id_columns(&self) -> Vec<&Column> {
        let rank = |column: &Column| {
            let name = loose(column.name());
            ID_HEADERS.iter().position(|header| *header == name)
        };
        let mut ranked: Vec<_> = self.columns.iter().filter_map(|column| Some((rank(column)?, column))).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, column)| column).collect()
    }

    /// Where a row is, for a message: its line if the table came from a file.
    pub fn place(&self, row: usize) -> Place {
        self.lines.get(row).map_or(Place::Row(row.saturating_add(1)), |&line| Place::Line(line))
    }

    /// The rows at the given indices, which may repeat. An index beyond the last row gives a row of missing cells.
    #[must_use]
    pub fn rows(&self, indices: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.rows(indices)).collect(),
            positions: self.positions.clone(),
            lines: indices.iter().map_while(|&row| self.lines.get(row).copied()).collect(),
        }
    }

    fn missing(&self, name: &str) -> TableError {
        const LISTED: usize = 12;
        TableError::Missing {
            name: name.to_owned(),
            nearest: nearest_name(name, self.names()).map(str::to_owned),
            first_names: self.names().take(LISTED).map(str::to_owned).collect(),
        }
    }
}

/// The candidate that a mistyped name most likely means, if any is close.
///
/// ```
/// assert_eq!(radiomics_core::nearest_name("bin_widht", ["bin_count", "bin_width"]), Some("bin_width"));
/// assert_eq!(radiomics_core::nearest_name("spacing", ["bin_count", "bin_width"]), None);
/// ```
pub fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = loose(name);
    let scored = candidates.into_iter().map(|other| (strsim::jaro_winkler(&wanted, &loose(other)), other));
    scored.filter(|(likeness, _)| *likeness > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| other)
}

/// A name without its case, spaces and punctuation.
fn loose(name: &str) -> String {
    name.nfkc().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headed(names: &[&str]) -> Table {
        Table::new(names.iter().map(|name| Column::numbers(*name, [1.0]))).unwrap()
    }

    #[test]
    fn an_exact_name_wins_and_two_loose_ones_are_refused() {
        let table = headed(&["Time", "time", "Follow-up days"]);
        assert_eq!(table.column("time").unwrap().name(), "time");
        assert_eq!(table.column("follow_up_days").unwrap().name(), "Follow-up days");
        assert!(matches!(table.column("TIME"), Err(TableError::Ambiguous { .. })));
    }

    #[test]
    fn a_name_like_no_other_lists_the_columns() {
        let message = headed(&["id", "age"]).column("survival").unwrap_err().to_string();
        assert_eq!(message, "the table has no column `survival`; its columns begin `id`, `age`");
    }

    #[test]
    fn the_best_identifier_header_is_chosen() {
        assert_eq!(headed(&["case", "Patient ID"]).id_column().unwrap().name(), "Patient ID");
        assert!(headed(&["grid"]).id_column().is_none());
    }

    #[test]
    fn chosen_rows_keep_their_lines() {
        let table = Table::new([Column::text("id", ["a", "b"])]).unwrap().with_lines(vec![4, 7]).rows(&[1, 1, 0]);
        assert_eq!(table.texts("id").unwrap(), ["b", "b", "a"]);
        assert_eq!(table.place(1), Place::Line(7));
    }

    #[test]
    fn rows_of_mixed_cells_become_text_and_uneven_ones_are_refused() {
        let table = Table::from_rows(["a"], [[1.5.into()], [Cell::Missing], ["x".into()]]).unwrap();
        assert_eq!(table.texts("a").unwrap(), ["1.5", "", "x"]);
        assert!(Table::from_rows(["a"], [[Cell::Missing, Cell::Missing]]).is_err());
    }
}
