use ndarray::{Array2, Axis, s};
use radiomics_core::FeatureTable;
use radiomics_stats::{Correlation, StatsError};
use serde::{Deserialize, Serialize};

use crate::columns::UnitColumns;
use crate::{ScreeningTest, Selection};

/// How many candidates are compared with the kept columns in one matrix product.
const BLOCK: usize = 64;

/// Drops each column that is strongly correlated, in either direction, with one already kept.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_select::CorrelationPruning;
/// let table = FeatureTable::from_columns([
///     ("a", vec![1.0, 2.0, 3.0]),
///     ("minus_a", vec![-1.0, -2.0, -3.0]),
///     ("b", vec![1.0, 5.0, 1.0]),
/// ])?;
/// assert_eq!(CorrelationPruning::default().fit(&table)?.columns(), ["a", "b"]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CorrelationPruning {
    /// The largest absolute correlation that two kept columns may have; 0.9 by default.
    pub threshold: f64,
    /// The coefficient; Pearson's by default.
    pub correlation: Correlation,
}

impl Default for CorrelationPruning {
    fn default() -> Self {
        Self { threshold: 0.9, correlation: Correlation::Pearson }
    }
}

impl CorrelationPruning {
    /// Goes through the columns in the table's order, so that the earlier of two correlated ones stays.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for under two rows or a threshold outside 0 to 1.
    pub fn fit(&self, table: &FeatureTable) -> Result<Selection, StatsError> {
        self.prune(table, |_| 0.0)
    }

    /// Goes through the columns by rising rank-sum p-value, so that the one that better separates the classes stays.
    /// The selection is in that order.
    ///
    /// # Errors
    /// Fails as [`CorrelationPruning::fit`] does, and unless both classes occur.
    pub fn fit_by_rank_sum(&self, table: &FeatureTable, classes: &[bool]) -> Result<Selection, StatsError> {
        let p_values = ScreeningTest::RankSum.p_values(table, classes)?;
        self.prune(table, |column| p_values[column].unwrap_or(1.0))
    }

    fn prune(&self, table: &FeatureTable, order_key: impl Fn(usize) -> f64) -> Result<Selection, StatsError> {
        StatsError::check_setting("threshold", self.threshold, 0.0..=1.0, "between 0 and 1")?;
        let columns = UnitColumns::new(table, self.correlation)?;
        let mut order = columns.varying();
        order.sort_by(|&a, &b| order_key(a).total_cmp(&order_key(b)));

        // The margin keeps a correlation of exactly the threshold, which ranks often give, from hanging on rounding.
        let weak = |r: &f64| r.abs() <= self.threshold + 1e-12;
        let mut kept = Vec::new();
        let mut kept_values = Array2::zeros((order.len(), table.row_count()));
        for block in order.chunks(BLOCK) {
            let candidates = columns.values.select(Axis(0), block);
            let with_kept = candidates.dot(&kept_values.slice(s![..kept.len(), ..]).t());
            let within = candidates.dot(&candidates.t());
            let mut accepted: Vec<usize> = Vec::new();
            for candidate in 0..block.len() {
                if with_kept.row(candidate).iter().all(weak)
                    && accepted.iter().all(|&other| weak(&within[[candidate, other]]))
                {
                    kept_values.row_mut(kept.len()).assign(&candidates.row(candidate));
                    kept.push(block[candidate]);
                    accepted.push(candidate);
                }
            }
        }
        Ok(Selection::at(table.names(), kept).with_constant(table.names(), |column| columns.constant[column]))
    }
}

#[cfg(test)]
mod tests {
    use ndarray_stats::CorrelationExt;
    use radiomics_stats::Rng;

    use super::*;

    #[test]
    fn blocks_keep_what_the_whole_correlation_matrix_keeps() {
        for seed in 0..10 {
            let mut rng = Rng::new(seed, 0);
            let values = Array2::from_shape_simple_fn((12, 150), || rng.normal());
            let r = values.t().pearson_correlation().unwrap();
            let mut kept: Vec<usize> = Vec::new();
            for column in 0..150 {
                if kept.iter().all(|&other| r[[column, other]].abs() <= 0.7) {
                    kept.push(column);
                }
            }
            let table = FeatureTable::new((0..150).map(|column| column.to_string()), values).unwrap();
            let found = CorrelationPruning { threshold: 0.7, ..Default::default() }.fit(&table).unwrap();
            assert_eq!(found, Selection::at(table.names(), kept));
        }
    }

    #[test]
    fn the_better_separator_stays_and_a_constant_column_is_listed() {
        let table = FeatureTable::from_columns([
            ("flat", vec![7.0; 6]),
            ("worse", vec![1.0, 2.0, 4.0, 3.0, 5.0, 600.0]),
            ("better", vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        ])
        .unwrap();
        let pruning = CorrelationPruning { threshold: 0.8, correlation: Correlation::Spearman };
        let selection = pruning.fit_by_rank_sum(&table, &[false, false, false, true, true, true]).unwrap();
        assert_eq!(selection.columns(), ["better"]);
        assert_eq!(selection.constant(), ["flat"]);
    }
}
