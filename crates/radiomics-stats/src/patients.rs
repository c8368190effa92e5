use std::collections::HashMap;
use std::hash::Hash;

use radiomics_core::ColumnError;

use crate::{Rng, StatsError};

/// Which rows belong to one patient. Folds, splits and bootstrap samples keep such rows together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Patients {
    /// The patient of each row, numbered in order of first appearance.
    of_row: Vec<usize>,
    /// The rows of each patient.
    rows: Vec<Vec<usize>>,
}

impl Patients {
    /// Each of `rows` rows is a different patient.
    pub fn one_row_each(rows: usize) -> Self {
        Self { of_row: (0..rows).collect(), rows: (0..rows).map(|row| vec![row]).collect() }
    }

    /// Rows with equal identifiers are one patient.
    pub fn from_ids(ids: impl IntoIterator<Item = impl Eq + Hash>) -> Self {
        let mut numbers = HashMap::new();
        let mut patients = Self::one_row_each(0);
        for (row, id) in ids.into_iter().enumerate() {
            let patient = *numbers.entry(id).or_insert_with(|| {
                patients.rows.push(Vec::new());
                patients.rows.len() - 1
            });
            patients.of_row.push(patient);
            patients.rows[patient].push(row);
        }
        patients
    }

    /// The patients of a table made of the given rows, which may repeat.
    ///
    /// # Errors
    /// Fails for an index beyond the last row.
    pub fn of_rows(&self, rows: &[usize]) -> Result<Self, StatsError> {
        let patient = |&row: &usize| self.of_row.get(row).ok_or(ColumnError::NoSuchRow { row, rows: self.row_count() });
        Ok(Self::from_ids(rows.iter().map(patient).collect::<Result<Vec<_>, _>>()?))
    }

    /// The number of patients.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.of_row.len()
    }

    /// The patient of each row, numbered from 0 in order of first appearance.
    pub fn numbers(&self) -> &[usize] {
        &self.of_row
    }

    /// The rows of each patient.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.rows.iter().map(Vec::as_slice)
    }

    /// A row whose label, such as its fold, differs from that of its patient's first row, if there is one.
    pub fn first_parted(&self, labels: &[impl PartialEq]) -> Option<usize> {
        self.rows().find_map(|rows| rows.iter().copied().find(|&row| labels.get(row) != labels.get(rows[0])))
    }

    /// The rows of a bootstrap sample: as many patients as there are, drawn with replacement.
    pub fn resample(&self, rng: &mut Rng) -> Vec<usize> {
        let draws = (0..self.count()).map(|_| rng.below(self.count()));
        if self.count() == self.row_count() {
            draws.collect()
        } else {
            draws.flat_map(|patient| &self.rows[patient]).copied().collect()
        }
    }
}
