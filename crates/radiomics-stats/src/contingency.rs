use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::{ChiSquare, StatsError};

/// The continuity correction of the chi-square test. It applies to 2 × 2 tables only.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Continuity {
    /// Pearson's plain statistic.
    None,
    /// Takes ½ from each `|observed − expected|`, stopping at 0, as R does.
    #[default]
    Yates,
    /// Takes ½ even from smaller differences, as some published tables do.
    YatesUnclamped,
}

/// Counts of cases by two classifications.
///
/// ```
/// # use radiomics_stats::{Contingency, Continuity};
/// let table = Contingency::new(&[[3, 1], [1, 3]])?;
/// assert_eq!(table.chi_square(Continuity::None)?.chi_square, 2.0);
/// assert!((table.fisher()? - 34.0 / 70.0).abs() < 1e-12);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contingency {
    counts: Array2<usize>,
}

impl Contingency {
    /// The most levels that a classification may have.
    pub const MAX_LEVELS: usize = 1000;
    /// The most cases that a table may count.
    pub const MAX_CASES: usize = 1_000_000_000;

    /// A table from its rows of counts.
    ///
    /// # Errors
    /// Fails for rows of different lengths, and past the limits.
    pub fn new(rows: &[impl AsRef<[usize]>]) -> Result<Self, StatsError> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        rows.iter().try_for_each(|row| StatsError::check_length("counts in a row", row.as_ref().len(), columns))?;
        StatsError::check_at_most("levels", rows.len().max(columns), Self::MAX_LEVELS)?;
        let counts = Array2::from_shape_fn((rows.len(), columns), |(row, column)| rows[row].as_ref()[column]);
        StatsError::check_at_most("cases", counts.fold(0, |sum, count| count.saturating_add(sum)), Self::MAX_CASES)?;
        Ok(Self { counts })
    }

    /// Counts the cases with each pair of labels. Rows and columns are in the labels' sorted order.
    ///
    /// # Errors
    /// Fails for lists of different lengths, and past the limits.
    pub fn cross(rows: &[impl Ord], columns: &[impl Ord]) -> Result<Self, StatsError> {
        Self::tally(rows, &levels(rows.iter()), columns, &levels(columns.iter()))
    }

    /// Counts two raters' labels of the same cases, with a row and a column for each label that either used.
    ///
    /// # Errors
    /// Fails for lists of different lengths, and past the limits.
    pub fn of_ratings<T: Ord>(first: &[T], second: &[T]) -> Result<Self, StatsError> {
        let levels = levels(first.iter().chain(second));
        Self::tally(first, &levels, second, &levels)
    }

    fn tally<A: Ord, B: Ord>(
        rows: &[A],
        row_levels: &[&A],
        columns: &[B],
        column_levels: &[&B],
    ) -> Result<Self, StatsError> {
        StatsError::check_length("labels", columns.len(), rows.len())?;
        StatsError::check_at_most("levels", row_levels.len().max(column_levels.len()), Self::MAX_LEVELS)?;
        StatsError::check_at_most("cases", rows.len(), Self::MAX_CASES)?;
        let mut counts = Array2::zeros((row_levels.len(), column_levels.len()));
        for (row, column) in rows.iter().zip(columns) {
            counts[[
                row_levels.partition_point(|&level| level < row),
                column_levels.partition_point(|&level| level < column),
            ]] += 1;
        }
        Ok(Self { counts })
    }

    /// The counts.
    pub fn counts(&self) -> ArrayView2<'_, usize> {
        self.counts.view()
    }

    /// The least count that independence predicts for a cell. Under about 5, prefer [`Contingency::fisher`].
    ///
    /// # Errors
    /// Fails unless two rows and two columns hold cases.
    pub fn least_expected(&self) -> Result<f64, StatsError> {
        Ok(expected(&self.occupied()?).fold(f64::INFINITY, |least, &count| least.min(count)))
    }

    /// The chi-square test of independence. Empty rows and columns are left out.
    ///
    /// # Errors
    /// Fails unless two rows and two columns hold cases.
    pub fn chi_square(&self, continuity: Continuity) -> Result<ChiSquare, StatsError> {
        let counts = self.occupied()?;
        let df = (counts.nrows() - 1) * (counts.ncols() - 1);
        let term = |(&observed, expected): (&usize, f64)| {
            let gap = (observed as f64 - expected).abs();
            let corrected = match continuity {
                Continuity::Yates if df == 1 => (gap - 0.5).max(0.0),
                Continuity::YatesUnclamped if df == 1 => gap - 0.5,
                _ => gap,
            };
            corrected * corrected / expected
        };
        ChiSquare::new(counts.iter().zip(expected(&counts)).map(term).sum(), df).ok_or(NO_CONTRAST)
    }

    /// The table without its empty rows and columns.
    pub(crate) fn occupied(&self) -> Result<Array2<usize>, StatsError> {
        let used =
            |totals: ndarray::Array1<usize>| (0..totals.len()).filter(|&index| totals[index] > 0).collect::<Vec<_>>();
        let (rows, columns) = (used(self.counts.sum_axis(Axis(1))), used(self.counts.sum_axis(Axis(0))));
        if rows.len().min(columns.len()) < 2 {
            return Err(NO_CONTRAST);
        }
        Ok(self.counts.select(Axis(0), &rows).select(Axis(1), &columns))
    }
}

const NO_CONTRAST: StatsError =
    StatsError::Undefined { what: "the test of independence", reason: "all cases lie in one row or one column" };

fn levels<'a, T: Ord>(labels: impl Iterator<Item = &'a T>) -> Vec<&'a T> {
    labels.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The counts that independence predicts.
pub(crate) fn expected(counts: &Array2<usize>) -> Array2<f64> {
    let (rows, columns, total) = (counts.sum_axis(Axis(1)), counts.sum_axis(Axis(0)), counts.sum() as f64);
    Array2::from_shape_fn(counts.dim(), |(row, column)| rows[row] as f64 * columns[column] as f64 / total)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_counted_and_empty_levels_ignored() {
        let table = Contingency::cross(&["b", "a", "b", "b"], &[true, false, false, true]).unwrap();
        assert_eq!(table, Contingency::new(&[[1, 0], [1, 2]]).unwrap());
        let padded = Contingency::new(&[[1, 0, 0], [0, 0, 0], [1, 0, 2]]).unwrap();
        assert_eq!(padded.chi_square(Continuity::Yates), table.chi_square(Continuity::Yates));
        assert_eq!(padded.least_expected(), Ok(0.5));
        assert_eq!(Contingency::new(&[[4, 5], [0, 0]]).unwrap().chi_square(Continuity::None), Err(NO_CONTRAST));
    }
}
