//! Many cases: the table that lists them, and their extraction side by side.

mod error;
mod journal;
mod record;
mod results;
mod run;
mod shard;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use radiomics_core::{Cell, Column, Table};
use radiomics_io::read_table;

pub use self::error::CohortError;
pub use self::results::{CohortFeatures, Notice};
pub use self::run::{CohortRun, Progress};
pub use self::shard::Shard;
use crate::Case;

/// A table with a row for each case, and the files that each row names.
///
/// The columns `image` and `mask` hold paths from the table's folder. `roi`, `label`, `label_channel`, `series` and
/// `exclude` are optional, and fill the fields of a [`Case`]. All columns are carried into the result.
#[derive(Debug, Clone, PartialEq)]
pub struct Cohort {
    table: Table,
    cases: Vec<Case>,
    /// Why a column that would choose regions does not.
    doubts: Vec<String>,
}

impl Cohort {
    /// Reads a cohort table.
    ///
    /// # Errors
    /// As [`Self::from_table`], and if the file is not a table.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, CohortError> {
        let path = path.as_ref();
        let cohort = Self::from_table(read_table(path)?, path.parent().unwrap_or(path), &[]);
        cohort.map_err(|source| CohortError::InFile { path: path.to_owned(), source: Box::new(source) })
    }

    /// Whether a table names images and masks, as opposed to holding features.
    pub fn is_cohort(table: &Table) -> bool {
        table.column("image").is_ok() && table.column("mask").is_ok()
    }

    /// The cohort that a table lists, with paths starting at `folder`.
    ///
    /// A column named in `outcomes` never chooses a region, though it be called `label`; nor does one that holds
    /// anything but whole numbers from 1.
    ///
    /// # Errors
    /// Fails without an `image` or `mask` column or without rows, and if rows share an ID but not their scan.
    pub fn from_table(table: Table, folder: &Path, outcomes: &[&str]) -> Result<Self, CohortError> {
        let (images, masks) = (table.column("image")?, table.column("mask")?);
        let is_outcome =
            |column: &Column| outcomes.iter().any(|name| table.column(name).is_ok_and(|c| c.name() == column.name()));
        let optional = |name| table.column(name).ok().filter(|column| !is_outcome(column));
        let mut doubts = Vec::new();
        let mut numbers = |name, least| {
            let Some(column) = optional(name) else { return Vec::new() };
            whole_numbers(column, least).unwrap_or_else(|row| {
                let (name, place, value) = (column.name(), table.place(row), column.cell(row));
                doubts.push(format!(
                    "column `{name}` chooses no region, as {place} holds `{value}` and not a whole number from {least}"
                ));
                Vec::new()
            })
        };
        let (labels, layers) = (numbers("label", 1), numbers("label_channel", 0));
        let [rois, series, exclusions] = ["roi", "series", "exclude"].map(optional);

        let case = |row: usize| {
            let text = |column: Option<&Column>| Some(column?.cell(row).to_string()).filter(|text| !text.is_empty());
            let path = |column| text(column).map(|text| located(folder, &text));
            Case {
                image: path(Some(images)).unwrap_or_default(),
                mask: path(Some(masks)).unwrap_or_default(),
                exclude: path(exclusions),
                series: text(series),
                roi: text(rois),
                label: labels.get(row).copied().flatten(),
                layer: layers.get(row).copied().flatten().map(|layer| layer as usize),
            }
        };
        let cases: Vec<Case> = (0..table.row_count()).map(case).collect();
        if cases.is_empty() {
            return Err(CohortError::NoCases);
        }
        check_ids(&table, &cases)?;
        Ok(Self { table, cases, doubts })
    }

    /// The table as it was given.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The case of each row.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }
}

/// Cases with no columns of their own.
impl FromIterator<Case> for Cohort {
    fn from_iter<I: IntoIterator<Item = Case>>(cases: I) -> Self {
        Self { table: Table::default(), cases: cases.into_iter().collect(), doubts: Vec::new() }
    }
}

/// Tables made on Windows have backslashes, and every system takes forward ones.
fn located(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.replace('\\', "/"))
}

/// Each cell as a whole number of at least `least`, or the first row that holds anything else.
fn whole_numbers(column: &Column, least: u32) -> Result<Vec<Option<u32>>, usize> {
    let whole = |cell: Cell<'_>| match cell.number()? {
        number if number.is_nan() => Some(None),
        number => (f64::from(number as u32) == number && number as u32 >= least).then_some(Some(number as u32)),
    };
    column.cells().enumerate().map(|(row, cell)| whole(cell).ok_or(row)).collect()
}

/// Rows may share an ID only as different regions of one scan.
fn check_ids(table: &Table, cases: &[Case]) -> Result<(), CohortError> {
    let mut rows_by_id: HashMap<_, Vec<usize>> = HashMap::new();
    for (row, id) in table.id_column().into_iter().flat_map(Column::texts).enumerate().filter(|(_, id)| !id.is_empty())
    {
        let earlier = rows_by_id.entry(id.clone()).or_default();
        if let Some(&first) =
            earlier.iter().find(|&&other| cases[other].image != cases[row].image || cases[other] == cases[row])
        {
            return Err(CohortError::RepeatedId {
                id: id.into_owned(),
                first: table.place(first),
                second: table.place(row),
            });
        }
        earlier.push(row);
    }
    Ok(())
}
