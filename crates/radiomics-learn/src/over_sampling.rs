use ndarray::Axis;
use radiomics_core::FeatureTable;
use radiomics_stats::{Moments, Rng, StatsError};
use serde::{Deserialize, Serialize};

use crate::input::training_values;

/// How the classes are evened out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OverSamplingMethod {
    /// Keeps every row, and adds random copies of the rarer class's until the classes are equal.
    #[default]
    Duplicate,
    /// The same, with noise added to the copies.
    Jitter,
    /// ROSE (Menardi and Torelli 2014): replaces all rows by as many noisy copies, each of either class with equal
    /// chance. With many columns the noise nearly halves each correlation, so prune by correlation first.
    Rose,
}

/// Over-sampling of the rarer class. Use it on training rows only: if copies of a row fall on both sides of a fold,
/// pure noise scores an AUC near 1.
///
/// The noise is normal, with `smoothing · (4 / ((d + 2) n))^(1 / (d + 4))` times the column's standard deviation in the
/// row's class, where the class has `n` rows and `d` columns get noise.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_learn::OverSampling;
/// let table = FeatureTable::from_columns([("x", vec![1.0, 2.0, 3.0, 9.0])])?;
/// let balanced = OverSampling::default().apply(&table, &[false, false, false, true], 0)?;
/// assert_eq!(balanced.source_rows, [0, 1, 2, 3, 3, 3]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OverSampling {
    /// Plain duplication by default.
    pub method: OverSamplingMethod,
    /// Multiplies the noise; 1 by default.
    pub smoothing: f64,
    /// Columns that are copied without noise, such as a factor's indicators.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
}

impl Default for OverSampling {
    fn default() -> Self {
        Self { method: OverSamplingMethod::Duplicate, smoothing: 1.0, categorical: Vec::new() }
    }
}

/// The result of an [`OverSampling`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct OverSampled {
    /// The new rows.
    pub table: FeatureTable,
    /// Their classes.
    pub classes: Vec<bool>,
    /// The row that each was made from. [`Patients::of_rows`](radiomics_stats::Patients::of_rows) turns these into
    /// patients, so that later folds keep a row and its copies together.
    pub source_rows: Vec<usize>,
}

impl OverSampling {
    /// Draws the new rows. Both classes are always among them.
    ///
    /// # Errors
    /// Names a column that is absent or has a missing value; fails unless each class has a row, or two to add noise.
    pub fn apply(&self, table: &FeatureTable, classes: &[bool], seed: u64) -> Result<OverSampled, StatsError> {
        StatsError::check_setting("smoothing", self.smoothing, 0.0..=1e6, "between 0 and a million")?;
        StatsError::check_classes(classes, table.row_count())?;
        let members =
            [false, true].map(|class| (0..classes.len()).filter(|&row| classes[row] == class).collect::<Vec<_>>());
        let mut rng = Rng::new(seed, 0);

        let (kept, added) = if self.method == OverSamplingMethod::Rose {
            let positives = (0..classes.len()).map(|_| rng.below(2)).sum::<usize>().clamp(1, classes.len() - 1);
            (0, [classes.len() - positives, positives])
        } else {
            (classes.len(), [0, 1].map(|class| members[1 - class].len().saturating_sub(members[class].len())))
        };
        let mut source_rows: Vec<usize> = (0..kept).collect();
        for (members, count) in members.iter().zip(added) {
            source_rows.extend((0..count).map(|_| members[rng.below(members.len())]));
        }
        // Ties between neighbours go to the earlier row, so the new rows must not be in order of class.
        rng.shuffle(&mut source_rows[kept..]);

        let mut values = training_values(table)?.select(Axis(0), &source_rows);
        if self.method != OverSamplingMethod::Duplicate {
            let bandwidths = [self.bandwidths(table, &members[0])?, self.bandwidths(table, &members[1])?];
            for (mut row, &source) in values.outer_iter_mut().zip(&source_rows).skip(kept) {
                row.iter_mut()
                    .zip(&bandwidths[usize::from(classes[source])])
                    .for_each(|(value, bandwidth)| *value += bandwidth * rng.normal());
            }
        }
        let classes = source_rows.iter().map(|&row| classes[row]).collect();
        Ok(OverSampled { table: table.with_values(values)?, classes, source_rows })
    }

    /// The standard deviation of the noise in each column, for the class that has the given rows.
    fn bandwidths(&self, table: &FeatureTable, rows: &[usize]) -> Result<Vec<f64>, StatsError> {
        StatsError::check_at_least("rows of the rarer class", rows.len(), 2)?;
        let numeric = (table.names().len() - table.select(&self.categorical)?.names().len()) as f64;
        let factor = self.smoothing * (4.0 / ((numeric + 2.0) * rows.len() as f64)).powf(1.0 / (numeric + 4.0));
        let values = table.values().select(Axis(0), rows);
        let bandwidth = |(name, column)| {
            if self.categorical.contains(name) { 0.0 } else { factor * Moments::of(column).sample_variance().sqrt() }
        };
        Ok(table.names().iter().zip(values.columns()).map(bandwidth).collect())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    fn table(rows: usize, columns: usize) -> FeatureTable {
        let values = Array2::from_shape_fn((rows, columns), |(row, _)| row as f64);
        FeatureTable::new((0..columns).map(|column| format!("x{column}")), values).unwrap()
    }

    #[test]
    fn the_bandwidth_follows_the_formula() {
        // The numbers 0 to 28 have variance 72.5.
        let rows: Vec<usize> = (0..29).collect();
        for (columns, factor) in [(1142, 0.992157), (50, 0.895963)] {
            let bandwidth = OverSampling::default().bandwidths(&table(29, columns), &rows).unwrap()[0];
            approx::assert_abs_diff_eq!(bandwidth / 72.5_f64.sqrt(), factor, epsilon = 5e-7);
        }
    }

    #[test]
    fn jitter_moves_only_the_numeric_columns_of_the_copies() {
        let settings =
            OverSampling { method: OverSamplingMethod::Jitter, categorical: vec!["x0".into()], ..Default::default() };
        let result = settings.apply(&table(8, 2), &[true, true, false, false, false, false, false, false], 1).unwrap();
        assert_eq!(result.classes.iter().filter(|&&class| class).count(), 6);
        for (index, (row, &source)) in result.table.values().outer_iter().zip(&result.source_rows).enumerate() {
            assert_eq!((row[0] == source as f64, row[1] == source as f64), (true, index < 8));
        }
    }
}
