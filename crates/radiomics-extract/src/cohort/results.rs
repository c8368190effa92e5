//! A cohort's results as one table.

use std::fmt;
use std::time::Duration;

use radiomics_core::{Cell, Column, Table};

use super::record::{Record, Row};
use super::run::Finished;
use super::{CohortError, Shard};
use crate::{Extractor, Settings};

/// Spacings that differ by more than this share give features that should not be compared.
const SPACING_TOLERANCE: f64 = 0.01;

/// The features of a cohort, and what went wrong on the way.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CohortFeatures {
    /// A row for each region: the cohort's own columns, `region`, `error` if any row failed, the diagnostics and the
    /// features. Where the cohort has a `region` or `error` of its own, ours takes an underscore in front.
    pub table: Table,
    /// The cohort's row that each row of the table comes from.
    pub cohort_rows: Vec<usize>,
    /// The settings used.
    pub settings: Settings,
    /// Each row that failed, and why.
    pub failures: Vec<Notice>,
    /// What the user should know about the other rows.
    pub warnings: Vec<Notice>,
    /// How many cases were taken from a journal.
    pub resumed: usize,
    /// The time spent reading, summed over the threads.
    pub read_time: Duration,
    /// The time spent computing, summed over the threads.
    pub compute_time: Duration,
    pub(super) shard: Shard,
    pub(super) cohort: Table,
    pub(super) records: Vec<Record>,
}

/// A message about a case, or about the cohort as a whole. It is displayed with the case's name in front.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// The row of [`CohortFeatures::table`] that it concerns; for a whole case, its first.
    pub row: Option<usize>,
    /// The case's ID, or its place in the cohort's table. It is empty where there is no table.
    pub case: String,
    /// What there is to say.
    pub message: String,
}

impl Notice {
    pub(super) fn of_cohort(message: String) -> Self {
        Self { row: None, case: String::new(), message }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.case.is_empty() { "" } else { ": " };
        write!(formatter, "{}{separator}{}", self.case, self.message)
    }
}

impl CohortFeatures {
    /// `finished` holds each case's row in the `cohort` and its result, in the order of the rows.
    pub(super) fn new(
        extractor: &Extractor,
        cohort: &Table,
        shard: Shard,
        finished: Vec<(usize, Finished)>,
    ) -> Result<Self, CohortError> {
        let (mut rows, mut cohort_rows, mut failures, mut warnings) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let ids = cohort.id_column();
        for (case, Finished { record, .. }) in &finished {
            let name = match ids.map(|ids| ids.cell(*case)) {
                _ if cohort.columns().is_empty() => String::new(),
                None | Some(Cell::Missing) => cohort.place(*case).to_string(),
                Some(id) => id.to_string(),
            };
            let notice = |row, message| Notice { row: Some(row), case: name.clone(), message };
            warnings.extend(record.warnings.iter().map(|warning| notice(rows.len(), warning.clone())));
            for row in &record.rows {
                let region = if record.rows.len() > 1 { format!("{}: ", row.region) } else { String::new() };
                failures.extend(row.error.iter().map(|error| notice(rows.len(), format!("{region}{error}"))));
                rows.push(row);
                cohort_rows.push(*case);
            }
        }
        let table = with_results(cohort.rows(&cohort_rows), &rows, extractor.columns())?;
        let spent = |stage: usize| finished.iter().flat_map(|(_, case)| case.spent).map(|spent| spent[stage]).sum();
        let (read_time, compute_time) = (spent(0), spent(1));
        let resumed = finished.iter().filter(|(_, case)| case.spent.is_none()).count();
        let records: Vec<Record> = finished.into_iter().map(|(_, case)| case.record).collect();
        let (settings, cohort) = (extractor.settings().clone(), cohort.clone());
        warnings.extend(mixed_spacings(&records).filter(|_| settings.resample.is_none()));
        Ok(Self {
            table,
            cohort_rows,
            settings,
            failures,
            warnings,
            resumed,
            read_time,
            compute_time,
            shard,
            cohort,
            records,
        })
    }
}

fn with_results(mut table: Table, rows: &[&Row], features: &[String]) -> Result<Table, CohortError> {
    table.push(Column::text(free_name(&table, "region"), rows.iter().map(|row| &row.region)))?;
    if rows.iter().any(|row| row.error.is_some()) {
        let errors = rows.iter().map(|row| row.error.as_deref().unwrap_or_default());
        table.push(Column::text(free_name(&table, "error"), errors))?;
    }
    for name in diagnostic_names(rows) {
        let mut column = Column::numbers(free_name(&table, name), []);
        for row in rows {
            column.push(
                row.diagnostics.iter().find(|(own, _)| own == name).map_or(Cell::Missing, |(_, value)| value.cell()),
            );
        }
        table.push(column)?;
    }
    for (index, name) in features.iter().enumerate() {
        let values = rows.iter().map(|row| row.values.get(index).copied().flatten().unwrap_or(f64::NAN));
        table.push(Column::numbers(name, values))?;
    }
    Ok(table)
}

fn free_name(table: &Table, name: &str) -> String {
    if table.names().any(|taken| taken == name) { free_name(table, &format!("_{name}")) } else { name.to_owned() }
}

/// The diagnostics of all rows. One that only some rows have stands after the one that it follows there.
fn diagnostic_names<'a>(rows: &[&'a Row]) -> Vec<&'a str> {
    let mut names: Vec<&str> = Vec::new();
    for row in rows {
        let mut next = 0;
        for (name, _) in &row.diagnostics {
            match names[next..].iter().position(|known| known == name) {
                Some(skipped) => next += skipped,
                None => names.insert(next, name),
            }
            next += 1;
        }
    }
    names
}

fn mixed_spacings(records: &[Record]) -> Option<Notice> {
    let extreme = |pick: fn(f64, f64) -> f64| {
        let spacings = records.iter().filter_map(|record| record.spacing_mm);
        spacings.reduce(|a, b| std::array::from_fn(|axis| pick(a[axis], b[axis])))
    };
    let (finest, coarsest) = (extreme(f64::min)?, extreme(f64::max)?);
    let message = format!(
        "voxel spacings run from {finest:.2?} to {coarsest:.2?} mm, and most features depend on the spacing; \
         set `resample.spacing_mm` to make them comparable"
    );
    let differ = (0..3).any(|axis| coarsest[axis] > finest[axis] * (1.0 + SPACING_TOLERANCE));
    differ.then_some(Notice::of_cohort(message))
}
