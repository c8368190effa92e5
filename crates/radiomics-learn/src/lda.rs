use ndarray::{Array1, Array2, ArrayView2, Axis, aview1};
use radiomics_core::FeatureTable;
use radiomics_stats::regression::{PivotingCholesky, expit};
use radiomics_stats::{Moments, StatsError};
use serde::{Deserialize, Serialize};

use crate::input::{check_model, named_values, training_values};

/// A column is collinear if the earlier ones leave no more than this share of its variance within the classes.
const COLLINEAR: f64 = 1e-8;

/// What the sums of squares within the classes are divided by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CovarianceDivisor {
    /// `n − 2`, as in R's MASS.
    #[default]
    Unbiased,
    /// `n`, as in scikit-learn.
    MaximumLikelihood,
}

/// Linear discriminant analysis: two normal classes with one covariance.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_learn::Lda;
/// let table = FeatureTable::from_columns([("x", vec![0.0, 2.0, 4.0, 6.0])])?;
/// let model = Lda::default().fit(&table, &[false, false, true, true])?;
/// // The means are 4 apart and the variance is 2, so the log odds are 2 (x − 3).
/// assert!((model.coefficients()[0] - 2.0).abs() < 1e-12 && (model.intercept() + 6.0).abs() < 1e-12);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lda {
    /// The prior probability of the positive class; its share of the training rows by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prior: Option<f64>,
    /// From 0, the default, to 1: the share of the covariance that is replaced by its mean variance times the identity.
    /// Use it, on scaled columns, when there are nearly as many columns as rows or more.
    pub shrinkage: f64,
    /// `n − 2` by default.
    pub divisor: CovarianceDivisor,
}

impl Lda {
    /// The most columns allowed.
    pub const MAX_COLUMNS: usize = 4096;

    /// Fits the discriminant. A constant or collinear column is no error: [`LdaModel::redundant`] names it. A column
    /// that varies between the classes only gets a large, finite coefficient.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for one class, under three rows or a setting out of range.
    pub fn fit(&self, table: &FeatureTable, classes: &[bool]) -> Result<LdaModel, StatsError> {
        StatsError::check_classes(classes, table.row_count())?;
        StatsError::check_at_least("rows", table.row_count(), 3)?;
        StatsError::check_at_most("columns for LDA", table.names().len(), Self::MAX_COLUMNS)?;
        let values = training_values(table)?;
        let members =
            [false, true].map(|class| (0..classes.len()).filter(|&row| classes[row] == class).collect::<Vec<_>>());
        let prior = self.prior.unwrap_or(members[1].len() as f64 / classes.len() as f64);
        StatsError::check_setting("prior", prior, f64::MIN_POSITIVE..1.0, "above 0 and below 1")?;
        StatsError::check_setting("shrinkage", self.shrinkage, 0.0..=1.0, "between 0 and 1")?;

        let means =
            members.map(|rows| values.select(Axis(0), &rows).map_axis(Axis(0), |column| Moments::of(column).mean));
        let factor = PivotingCholesky::with_least_pivot(&self.covariance(values, classes, &means), |variance| {
            COLLINEAR * variance
        });
        let coefficients = factor.solve(&(&means[1] - &means[0]).to_vec());
        let intercept = (prior / (1.0 - prior)).ln() - aview1(&coefficients).dot(&(&means[0] + &means[1])) / 2.0;
        StatsError::check_finite("coefficients", &[&coefficients[..], &[intercept]].concat())?;
        let redundant =
            table.names().iter().enumerate().filter(|(column, _)| factor.kept().binary_search(column).is_err());
        Ok(LdaModel {
            columns: table.names().to_vec(),
            coefficients,
            intercept,
            class_means: means.map(|means| means.to_vec()),
            redundant: redundant.map(|(_, name)| name.clone()).collect(),
        })
    }

    /// The pooled covariance, with a diagonal of 0 for each constant column.
    fn covariance(&self, values: ArrayView2<'_, f64>, classes: &[bool], means: &[Array1<f64>; 2]) -> Array2<f64> {
        let residuals = Array2::from_shape_fn(values.dim(), |(row, column)| {
            values[[row, column]] - means[usize::from(classes[row])][column]
        });
        let divisor = classes.len() - if self.divisor == CovarianceDivisor::Unbiased { 2 } else { 0 };
        let mut covariance = residuals.t().dot(&residuals) / divisor as f64;
        let target = self.shrinkage * covariance.diag().mean().unwrap_or(0.0);
        covariance *= 1.0 - self.shrinkage;
        for (variance, column) in covariance.diag_mut().iter_mut().zip(values.columns()) {
            let overall = Moments::of(column);
            // The floor keeps a perfect separator, which has no variance within the classes, in the model.
            *variance =
                if overall.is_constant() { 0.0 } else { (*variance + target).max(1e-10 * overall.sample_variance()) };
        }
        covariance
    }
}

/// A fitted [`Lda`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LdaModel {
    columns: Vec<String>,
    coefficients: Vec<f64>,
    intercept: f64,
    class_means: [Vec<f64>; 2],
    redundant: Vec<String>,
}

impl LdaModel {
    /// The posterior probability of the positive class, for each row.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        check_model(self.coefficients.len() == self.columns.len(), "its coefficients are incomplete")?;
        let values = named_values(table, &self.columns)?;
        let terms = values.outer_iter().map(|row| row.iter().zip(&self.coefficients).map(|(x, b)| x * b).sum::<f64>());
        let log_odds: Vec<f64> = terms.map(|sum| sum + self.intercept).collect();
        StatsError::check_finite("predictions", &log_odds)?;
        Ok(log_odds.into_iter().map(expit).collect())
    }

    /// The columns that it reads.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The change in log odds for one unit of each column.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The log odds where every column is 0.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// The training mean of each column in a class.
    pub fn class_means(&self, class: bool) -> &[f64] {
        &self.class_means[usize::from(class)]
    }

    /// The columns whose coefficient is 0 because they were constant, or collinear with earlier ones.
    pub fn redundant(&self) -> &[String] {
        &self.redundant
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redundant_columns_are_named_and_a_perfect_separator_is_used() {
        let x = vec![0.0, 3.0, 1.0, 2.0, 6.0, 4.0];
        let twice = x.iter().map(|x| 2.0 * x).collect();
        let columns =
            [("flat", vec![0.1; 6]), ("x", x), ("twice", twice), ("class", vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0])];
        let table = FeatureTable::from_columns(columns).unwrap();
        let model = Lda::default().fit(&table, &[false, false, false, true, true, true]).unwrap();
        assert_eq!(model.redundant(), ["flat", "twice"]);
        approx::assert_abs_diff_eq!(
            model.predict(&table).unwrap()[..],
            [0.0, 0.0, 0.0, 1.0, 1.0, 1.0],
            epsilon = 1e-12
        );
    }
}
