use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Interval, Patients, Rng, StatsError};

/// The bootstrap over patients. The default draws 1,000 samples with seed 0.
///
/// ```
/// # use radiomics_stats::{Bootstrap, Patients};
/// let ages = [48.0, 52.0, 61.0, 67.0, 70.0, 74.0];
/// let mean = |rows: &[usize]| Some(rows.iter().map(|&row| ages[row]).sum::<f64>() / rows.len() as f64);
/// let result = Bootstrap::default().interval(&Patients::one_row_each(6), mean)?;
/// assert!(result.interval.estimate == 62.0 && result.interval.contains(58.0));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bootstrap {
    /// The number of samples.
    pub samples: usize,
    /// Fixes the samples.
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { samples: 1000, seed: 0 }
    }
}

/// A statistic with its percentile interval.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BootstrapInterval {
    /// The statistic of all rows, and the 2.5th and 97.5th percentiles of `replicates`.
    pub interval: Interval,
    /// The statistic of each sample that has one.
    pub replicates: Vec<f64>,
    /// How many samples have none, for instance because they hold one class only.
    pub undefined: usize,
}

impl BootstrapInterval {
    /// The interval from each sample's statistic, as [`Bootstrap::replicates`] gives them, unless no sample has one.
    pub fn new(estimate: f64, samples: impl ExactSizeIterator<Item = Option<f64>>) -> Option<Self> {
        let count = samples.len();
        let replicates: Vec<f64> = samples.flatten().collect();
        let interval = Interval::percentile(estimate, &replicates)?;
        Some(Self { interval, undefined: count - replicates.len(), replicates })
    }

    /// The two-sided p-value for a statistic of 0, such as a paired difference: twice the share of replicates on the
    /// rarer side of 0, counting one extra so that it is never 0.
    pub fn p_value(&self) -> f64 {
        let count = |side: fn(&&f64) -> bool| self.replicates.iter().filter(side).count();
        let rarer = count(|value| **value <= 0.0).min(count(|value| **value >= 0.0));
        (2.0 * (rarer + 1) as f64 / (self.replicates.len() + 1) as f64).min(1.0)
    }
}

impl Bootstrap {
    /// The most samples allowed.
    pub const MAX_SAMPLES: usize = 1_000_000;

    /// Calls `statistic` on the rows of each sample, in parallel, and returns the results in the samples' order.
    ///
    /// # Errors
    /// Fails without patients, and for no samples or too many.
    pub fn replicates<T: Send>(
        &self,
        patients: &Patients,
        statistic: impl Fn(&[usize]) -> T + Sync,
    ) -> Result<Vec<T>, StatsError> {
        StatsError::check_at_least("patients", patients.count(), 1)?;
        StatsError::check_at_least("bootstrap samples", self.samples, 1)?;
        StatsError::check_at_most("bootstrap samples", self.samples, Self::MAX_SAMPLES)?;
        let replicate = |sample| statistic(&patients.resample(&mut Rng::new(self.seed, sample)));
        Ok((0..self.samples).into_par_iter().map(replicate).collect())
    }

    /// The percentile interval of `statistic`, which returns `None` for rows on which it is undefined.
    ///
    /// # Errors
    /// Fails as [`Bootstrap::replicates`] does, and if the statistic is undefined on all rows or in every sample.
    pub fn interval(
        &self,
        patients: &Patients,
        statistic: impl Fn(&[usize]) -> Option<f64> + Sync,
    ) -> Result<BootstrapInterval, StatsError> {
        let failure = |reason| StatsError::Undefined { what: "the bootstrap interval", reason };
        let finite = |rows: &[usize]| statistic(rows).filter(|value| value.is_finite());
        let all_rows: Vec<usize> = (0..patients.row_count()).collect();
        let estimate = finite(&all_rows).ok_or(failure("the statistic has no value on these rows"))?;
        let samples = self.replicates(patients, finite)?;
        BootstrapInterval::new(estimate, samples.into_iter()).ok_or(failure("no sample gives a value"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_hold_all_of_a_patients_rows_or_none() {
        let patients = Patients::from_ids(["a", "b", "a", "c"]);
        let count = |rows: &[usize], wanted| rows.iter().filter(|&&row| row == wanted).count();
        let whole = Bootstrap::default().replicates(&patients, |rows| count(rows, 0) == count(rows, 2)).unwrap();
        assert_eq!(whole, [true; 1000]);
    }

    #[test]
    fn the_interval_of_a_proportion_has_the_binomial_percentiles() {
        let share = |rows: &[usize]| Some(rows.iter().filter(|&&row| row < 50).count() as f64);
        let result = Bootstrap { samples: 4000, seed: 3 }.interval(&Patients::one_row_each(100), share).unwrap();
        assert!((result.interval.lower - 40.0).abs() <= 1.0 && (result.interval.upper - 60.0).abs() <= 1.0);
        assert_eq!(result.p_value(), 2.0 / 4001.0);
    }
}
