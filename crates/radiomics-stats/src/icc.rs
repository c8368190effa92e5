use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::distribution::f_upper_quantile;
use crate::{FTest, Interval, Moments, StatsError};

/// What an [`Icc`] counts as disagreement.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IccModel {
    /// Any difference, where each case has raters of its own: ICC(1).
    OneWay,
    /// Any difference, where the same raters rate every case: ICC(2), or ICC(A).
    #[default]
    Agreement,
    /// Any difference but a rater's constant offset: ICC(3), or ICC(C).
    Consistency,
}

/// The intraclass correlation coefficient (McGraw and Wong 1996). The default is the agreement of single ratings.
///
/// ```
/// # use radiomics_stats::{Icc, IccModel};
/// // The second rater always reads one more than the first.
/// let ratings = ndarray::array![[1.0, 2.0], [2.0, 3.0], [3.0, 4.0]];
/// let icc = |model| Icc { model, average: false }.of(ratings.view()).map(|icc| icc.interval.estimate);
/// assert_eq!((icc(IccModel::Consistency)?, icc(IccModel::Agreement)?), (1.0, 2.0 / 3.0));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Icc {
    /// What counts as disagreement.
    pub model: IccModel,
    /// Whether it is the reliability of the raters' mean rather than of one rating.
    pub average: bool,
}

/// An intraclass correlation.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Reliability {
    /// The coefficient. That of an average has no lower bound, and its lower limit may be infinite.
    pub interval: Interval,
    /// The test that it is 0. For agreement it has the interval's approximate degrees of freedom, as in R's irr.
    pub test: FTest,
}

impl Icc {
    /// The coefficient of `ratings`, which has a row for each case and a column for each rater.
    ///
    /// # Errors
    /// Fails for a missing value, for under two cases or raters, and if the cases do not differ.
    pub fn of(&self, ratings: ArrayView2<'_, f64>) -> Result<Reliability, StatsError> {
        StatsError::check_at_least("cases", ratings.nrows(), 2)?;
        StatsError::check_at_least("raters", ratings.ncols(), 2)?;
        let failure = StatsError::Undefined { what: "the intraclass correlation", reason: "the cases do not differ" };
        if Moments::of_complete("ratings", &ratings.iter().copied().collect::<Vec<_>>())?.is_constant() {
            return Err(failure);
        }
        let (n, k) = (ratings.nrows() as f64, ratings.ncols() as f64);
        let MeanSquares { cases, raters, residual } = MeanSquares::new(ratings);
        let (error, error_df) = match self.model {
            IccModel::OneWay => ((raters + (n - 1.0) * residual) / n, n * (k - 1.0)),
            IccModel::Agreement | IccModel::Consistency => (residual, (n - 1.0) * (k - 1.0)),
        };
        let bias = if self.model == IccModel::Agreement { (raters - residual) / n } else { 0.0 };
        let ratings_per_unit = if self.average { 1.0 } else { k };
        let coefficient = |cases: f64| (cases - error) / (cases - error + ratings_per_unit * (error + bias)).max(0.0);
        let estimate = coefficient(cases);
        if !estimate.is_finite() || cases + error == 0.0 {
            return Err(failure);
        }

        // Satterthwaite's degrees of freedom, for a blend of the raters' and the residual mean square.
        let blend = [k * estimate * raters, (n * (1.0 - estimate) + k * estimate * (n - 1.0)) * residual];
        let share = blend[0] / (blend[0] + blend[1]);
        let blended_df = (share.powi(2) / (k - 1.0) + (1.0 - share).powi(2) / error_df).recip();
        let df = if self.model == IccModel::Agreement && blended_df > 0.0 { blended_df } else { error_df };
        let lower = coefficient(cases / f_upper_quantile(0.025, n - 1.0, df)).min(estimate);
        let upper = coefficient(cases * f_upper_quantile(0.025, df, n - 1.0)).max(estimate);
        Ok(Reliability {
            interval: Interval { estimate, lower, upper },
            test: FTest::new(cases / error, [n - 1.0, df]),
        })
    }
}

/// The two-way analysis of variance of cases by raters.
struct MeanSquares {
    cases: f64,
    raters: f64,
    residual: f64,
}

impl MeanSquares {
    fn new(ratings: ArrayView2<'_, f64>) -> Self {
        let (n, k) = (ratings.nrows() as f64, ratings.ncols() as f64);
        let case_means = ratings.map_axis(ndarray::Axis(1), |case| Moments::of(case).mean);
        let of_raters: Vec<Moments> =
            ratings.columns().into_iter().map(|rater| Moments::of(&(&rater - &case_means))).collect();
        Self {
            cases: k * Moments::of(&case_means).sample_variance(),
            raters: n * Moments::of(of_raters.iter().map(|rater| &rater.mean)).sample_variance(),
            residual: of_raters.iter().map(|rater| rater.sum_of_squares).sum::<f64>() / ((n - 1.0) * (k - 1.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn identical_ratings_are_wholly_reliable_and_constant_ones_undefined() {
        for model in [IccModel::OneWay, IccModel::Agreement, IccModel::Consistency] {
            for average in [false, true] {
                let icc = Icc { model, average };
                let perfect = icc.of(array![[0.1, 0.1], [0.7, 0.7], [0.3, 0.3]].view()).unwrap();
                assert_eq!(perfect.interval, Interval { estimate: 1.0, lower: 1.0, upper: 1.0 });
                assert!(perfect.test.p < 1e-100 && icc.of(array![[2.0, 2.0], [2.0, 2.0]].view()).is_err());
            }
        }
    }
}
