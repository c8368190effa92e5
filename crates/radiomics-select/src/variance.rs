use radiomics_core::FeatureTable;
use radiomics_stats::{Moments, StatsError};
use serde::{Deserialize, Serialize};

use crate::Selection;

/// Drops columns that hardly vary. Variance depends on the unit, so use it before scaling.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_select::VarianceThreshold;
/// let table = FeatureTable::from_columns([("a", vec![0.1, 0.1]), ("b", vec![0.0, 1.0]), ("c", vec![0.0, 2.0])])?;
/// assert_eq!(VarianceThreshold::default().fit(&table)?.columns(), ["b", "c"]);
/// assert_eq!(VarianceThreshold { threshold: 0.8 }.fit(&table)?.columns(), ["c"]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VarianceThreshold {
    /// The variance (divisor `n`) that a column must exceed. The default, 0, drops constant columns only.
    pub threshold: f64,
}

impl VarianceThreshold {
    /// Keeps the columns whose finite values vary by more than the threshold.
    ///
    /// # Errors
    /// Fails without rows, or for a negative threshold.
    pub fn fit(&self, table: &FeatureTable) -> Result<Selection, StatsError> {
        StatsError::check_setting("threshold", self.threshold, 0.0.., "at least 0")?;
        StatsError::check_at_least("rows", table.row_count(), 1)?;
        let moments: Vec<Moments> = table.values().columns().into_iter().map(Moments::of).collect();
        let constant = |column: usize| moments[column].is_constant();
        let varies = |&column: &usize| !constant(column) && moments[column].population_variance() > self.threshold;
        Ok(Selection::at(table.names(), (0..moments.len()).filter(varies)).with_constant(table.names(), constant))
    }
}
