use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};
use statrs::function::beta::beta_reg;

use crate::contingency::expected;
use crate::distribution::{chi_square_upper_tail, normal_two_sided};
use crate::{Contingency, Interval, StatsError};

/// The credit that kappa gives to ratings that are `d` levels apart, of `k` levels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KappaWeights {
    /// None.
    #[default]
    Unweighted,
    /// `1 − d / (k − 1)`.
    Linear,
    /// `1 − d² / (k − 1)²`.
    Quadratic,
}

/// Cohen's kappa: how far agreement exceeds chance, as a share of how far it could.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Kappa {
    /// The coefficient, with its interval cut off at −1 and 1.
    pub interval: Interval,
    /// Its standard error (Fleiss, Cohen and Everitt 1969).
    pub standard_error: f64,
    /// The coefficient over the standard error that it would have if the raters were independent.
    pub z: f64,
    /// The two-sided p-value of `z`.
    pub p: f64,
}

impl Contingency {
    /// The agreement of two raters, from a square table such as [`Contingency::of_ratings`] makes.
    ///
    /// # Errors
    /// Fails unless the table is square and each rater used two levels.
    pub fn kappa(&self, weights: KappaWeights) -> Result<Kappa, StatsError> {
        let counts = self.counts().to_owned();
        StatsError::check_length("columns", counts.ncols(), counts.nrows())?;
        self.occupied().map_err(|_| StatsError::Undefined { what: "kappa", reason: "a rater used only one level" })?;
        let credit = Array2::from_shape_fn(counts.dim(), |(row, column)| {
            let distance = row.abs_diff(column) as f64 / (counts.nrows() - 1) as f64;
            match weights {
                KappaWeights::Unweighted => f64::from(row == column),
                KappaWeights::Linear => 1.0 - distance,
                KappaWeights::Quadratic => 1.0 - distance * distance,
            }
        });
        let n = counts.sum() as f64;
        let (observed, by_chance) = (counts.mapv(|count| count as f64 / n), expected(&counts) / n);
        let room = 1.0 - (&credit * &by_chance).sum();
        let kappa = 1.0 - (1.0 - (&credit * &observed).sum()) / room;

        // The standard error of a true kappa is the spread of each cell's influence, given the cells' probabilities.
        let mean_credit =
            credit.dot(&observed.sum_axis(Axis(0))).insert_axis(Axis(1)) + observed.sum_axis(Axis(1)).dot(&credit);
        let spread = |kappa: f64, probabilities: &Array2<f64>| {
            let influence = &credit - &mean_credit * (1.0 - kappa);
            let mean = (&influence * probabilities).sum();
            (((influence - mean).pow2() * probabilities).sum() / n).sqrt() / room
        };
        let standard_error = spread(kappa, &observed);
        let z = if kappa.abs() < 1e-14 { 0.0 } else { kappa / spread(0.0, &by_chance) };
        let interval = Interval::normal(kappa, standard_error).map(|limit| limit.clamp(-1.0, 1.0));
        Ok(Kappa { interval, standard_error, z, p: normal_two_sided(z) })
    }
}

/// The result of [`mcnemar`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct McNemar {
    /// The cases that are true in the first list only.
    pub only_first: usize,
    /// The cases that are true in the second list only.
    pub only_second: usize,
    /// The statistic, with the continuity correction.
    pub chi_square: f64,
    /// Its p-value.
    pub p: f64,
    /// The exact binomial p-value, which is the one to report under about 25 differing cases.
    pub exact_p: f64,
}

/// McNemar's test of paired proportions, such as whether each of two models called each patient correctly. Lists that
/// never differ give p = 1.
///
/// ```
/// let test = radiomics_stats::mcnemar(&[true; 6], &[true, false, false, false, false, false])?;
/// assert_eq!((test.only_first, test.chi_square), (5, 16.0 / 5.0));
/// assert!((test.exact_p - 2.0 / 32.0).abs() < 1e-12);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for lists that are empty or of different lengths.
pub fn mcnemar(first: &[bool], second: &[bool]) -> Result<McNemar, StatsError> {
    StatsError::check_length("paired values", second.len(), first.len())?;
    StatsError::check_at_least("pairs", first.len(), 1)?;
    let only = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|&(&a, &b)| a && !b).count();
    let (only_first, only_second) = (only(first, second), only(second, first));
    let (fewer, more) = (only_first.min(only_second) as f64, only_first.max(only_second) as f64);
    let (chi_square, exact_p) = if more - fewer <= 1.0 {
        (0.0, 1.0)
    } else {
        ((more - fewer - 1.0).powi(2) / (more + fewer), 2.0 * beta_reg(more, fewer + 1.0, 0.5))
    };
    Ok(McNemar { only_first, only_second, chi_square, p: chi_square_upper_tail(chi_square, 1.0), exact_p })
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn kappa_has_the_large_sample_interval() {
        let kappa = Contingency::new(&[[39, 26], [16, 125]]).unwrap().kappa(KappaWeights::Unweighted).unwrap();
        assert_abs_diff_eq!([kappa.interval.estimate, kappa.standard_error][..], [0.5076, 0.0656], epsilon = 5e-5);
        assert_eq!(kappa.interval.to_string(), "0.508 (0.379 to 0.636)");
    }

    #[test]
    fn raters_with_no_level_in_common_agree_by_chance_alone() {
        let kappa = Contingency::of_ratings(&[1, 2], &[3, 4]).unwrap().kappa(KappaWeights::Unweighted).unwrap();
        assert_eq!((kappa.interval.estimate, kappa.p), (0.0, 1.0));
        assert!(Contingency::of_ratings(&[1, 1], &[1, 1]).unwrap().kappa(KappaWeights::Linear).is_err());
    }
}
