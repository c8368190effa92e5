use ndarray::{ArrayView1, Axis};
use radiomics_core::{FeatureTable, quantile_of_sorted};
use serde::{Deserialize, Serialize};

use crate::{Moments, StatsError};

/// What replaces a missing or infinite value.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_stats::Imputation;
/// let training = FeatureTable::from_columns([("age", vec![50.0, f64::NAN, 60.0, 90.0])])?;
/// let new = FeatureTable::from_columns([("age", vec![f64::NAN])])?;
/// assert_eq!(Imputation::Median.fit(&training)?.apply(&new)?.column("age")?[0], 60.0);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Imputation {
    /// The column's median in the training rows.
    #[default]
    Median,
    /// The column's mean in the training rows.
    Mean,
}

impl Imputation {
    /// Learns a replacement for each column. A column with no value at all is dropped, and listed as such.
    ///
    /// # Errors
    /// Fails without rows, and names a column whose values overflow.
    pub fn fit(&self, table: &FeatureTable) -> Result<Imputer, StatsError> {
        StatsError::check_at_least("rows", table.row_count(), 1)?;
        let mut imputer = Imputer { columns: Vec::new(), dropped: Vec::new() };
        for (name, column) in table.names().iter().cloned().zip(table.values().columns()) {
            match self.replacement(column) {
                Some(value) if value.is_finite() => imputer.columns.push(Replacement { name, value }),
                Some(_) => return Err(StatsError::Overflow { name }),
                None => imputer.dropped.push(name),
            }
        }
        Ok(imputer)
    }

    fn replacement(&self, column: ArrayView1<'_, f64>) -> Option<f64> {
        let mut known: Vec<f64> = column.iter().copied().filter(|value| value.is_finite()).collect();
        match self {
            Self::Mean => (!known.is_empty()).then(|| Moments::of(&known).mean),
            Self::Median => {
                known.sort_unstable_by(f64::total_cmp);
                quantile_of_sorted(&known, 0.5)
            }
        }
    }
}

/// The replacements that an [`Imputation`] learnt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imputer {
    columns: Vec<Replacement>,
    dropped: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Replacement {
    name: String,
    value: f64,
}

impl Imputer {
    /// The fitted columns of `table`, with their gaps filled.
    ///
    /// # Errors
    /// Names a column that the table lacks.
    pub fn apply(&self, table: &FeatureTable) -> Result<FeatureTable, StatsError> {
        let table = table.select(&self.columns().collect::<Vec<_>>())?;
        let mut values = table.values().to_owned();
        for (mut column, replacement) in values.axis_iter_mut(Axis(1)).zip(&self.columns) {
            column.mapv_inplace(|value| if value.is_finite() { value } else { replacement.value });
        }
        Ok(table.with_values(values)?)
    }

    /// The columns that it reads and returns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The columns that had no value in any training row.
    pub fn dropped(&self) -> &[String] {
        &self.dropped
    }

    /// Forgets the columns that `keep` refuses, so that new tables need only those that a model uses.
    #[must_use]
    pub fn retain(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.columns.retain(|column| keep(&column.name));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_column_is_dropped_and_infinity_is_a_gap() {
        let table =
            FeatureTable::from_columns([("a", vec![f64::NAN; 3]), ("b", vec![1.0, f64::INFINITY, 4.0])]).unwrap();
        let imputer = Imputation::Mean.fit(&table).unwrap();
        assert_eq!(imputer.dropped(), ["a"]);
        assert_eq!(imputer.apply(&table).unwrap(), FeatureTable::from_columns([("b", vec![1.0, 2.5, 4.0])]).unwrap());
    }
}
