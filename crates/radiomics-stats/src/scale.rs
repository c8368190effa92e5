use ndarray::{ArrayView1, Axis};
use radiomics_core::FeatureTable;
use serde::{Deserialize, Serialize};

use crate::{Moments, StatsError};

/// How columns are brought to a common scale, as `(x − centre) / scale`.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_stats::Scaling;
/// let training = FeatureTable::from_columns([("age", vec![50.0, 60.0, 70.0])])?;
/// let new = FeatureTable::from_columns([("age", vec![80.0])])?;
/// assert_eq!(Scaling::ZScore.fit(&training)?.apply(&new)?.column("age")?[0], 2.0);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scaling {
    /// Mean 0 and standard deviation 1 with divisor `n − 1`, as R's `scale` gives.
    #[default]
    ZScore,
    /// Mean 0 and standard deviation 1 with divisor `n`, as scikit-learn's `StandardScaler` gives.
    PopulationZScore,
    /// Mean 0, in the column's own unit.
    Centre,
    /// The training rows span 0 to 1.
    MinMax,
}

impl Scaling {
    /// Learns each column's centre and scale from its finite values. A constant column is only centred, and is listed
    /// by [`Scaler::constant`].
    ///
    /// # Errors
    /// Fails without rows, and names a column whose values overflow.
    pub fn fit(&self, table: &FeatureTable) -> Result<Scaler, StatsError> {
        StatsError::check_at_least("rows", table.row_count(), 1)?;
        let columns = table.names().iter().zip(table.values().reversed_axes().into_outer_iter());
        Ok(Scaler { columns: columns.map(|(name, column)| self.fit_column(name, column)).collect::<Result<_, _>>()? })
    }

    fn fit_column(&self, name: &str, column: ArrayView1<'_, f64>) -> Result<ColumnScale, StatsError> {
        let moments = Moments::of(column);
        let constant = moments.is_constant();
        let (centre, scale) = match self {
            _ if constant => (moments.mean, 1.0),
            Self::ZScore => (moments.mean, moments.sample_variance().sqrt()),
            Self::PopulationZScore => (moments.mean, moments.population_variance().sqrt()),
            Self::Centre => (moments.mean, 1.0),
            Self::MinMax => {
                let finite = column.iter().copied().filter(|value| value.is_finite());
                let least = finite.clone().fold(f64::INFINITY, f64::min);
                (least, finite.fold(f64::NEG_INFINITY, f64::max) - least)
            }
        };
        let name = name.to_owned();
        if centre.is_finite() && scale.is_finite() {
            Ok(ColumnScale { name, centre, scale, constant })
        } else {
            Err(StatsError::Overflow { name })
        }
    }
}

/// The centres and scales that a [`Scaling`] learnt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaler {
    columns: Vec<ColumnScale>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnScale {
    name: String,
    centre: f64,
    scale: f64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    constant: bool,
}

impl Scaler {
    /// The fitted columns of `table`, scaled. A missing value stays missing.
    ///
    /// # Errors
    /// Names a column that the table lacks.
    pub fn apply(&self, table: &FeatureTable) -> Result<FeatureTable, StatsError> {
        if !self.scales().all(|scale| scale > 0.0) {
            return Err(StatsError::DamagedModel { reason: "a scale is not above 0" });
        }
        let table = table.select(&self.columns().collect::<Vec<_>>())?;
        let mut values = table.values().to_owned();
        for (mut column, fitted) in values.axis_iter_mut(Axis(1)).zip(&self.columns) {
            column.mapv_inplace(|value| (value - fitted.centre) / fitted.scale);
        }
        Ok(table.with_values(values)?)
    }

    /// The columns that it reads and returns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// What is subtracted from each column.
    pub fn centres(&self) -> impl Iterator<Item = f64> {
        self.columns.iter().map(|column| column.centre)
    }

    /// What each column is then divided by.
    pub fn scales(&self) -> impl Iterator<Item = f64> {
        self.columns.iter().map(|column| column.scale)
    }

    /// The columns that did not vary in the training rows.
    pub fn constant(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().filter(|column| column.constant).map(|column| column.name.as_str())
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
    use ndarray::array;

    use super::*;

    #[test]
    fn rounding_noise_is_not_magnified() {
        let table =
            FeatureTable::from_columns([("a", vec![0.3, 0.1 + 0.2, 0.3]), ("b", vec![2.0, 4.0, 10.0])]).unwrap();
        let scaler = Scaling::MinMax.fit(&table).unwrap();
        assert_eq!(scaler.constant().collect::<Vec<_>>(), ["a"]);
        let scaled = scaler.apply(&table).unwrap();
        approx::assert_abs_diff_eq!(scaled.values(), array![[0.0, 0.0], [0.0, 0.25], [0.0, 1.0]], epsilon = 1e-15);
    }
}
