use std::fmt;

use radiomics_core::quantile_of_sorted;
use serde::{Deserialize, Serialize};

use crate::distribution::Z_95;

/// An estimate with its 95% confidence interval.
///
/// ```
/// # use radiomics_stats::Interval;
/// assert_eq!(format!("{:.2}", Interval::normal(0.7, 0.05)), "0.70 (0.60 to 0.80)");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// The lower limit.
    pub lower: f64,
    /// The upper limit.
    pub upper: f64,
}

impl Interval {
    /// Wald's interval: the estimate plus and minus 1.96 standard errors.
    pub fn normal(estimate: f64, standard_error: f64) -> Self {
        Self::around(estimate, Z_95 * standard_error)
    }

    pub(crate) fn around(estimate: f64, margin: f64) -> Self {
        Self { estimate, lower: estimate - margin, upper: estimate + margin }
    }

    /// The interval between the 2.5th and 97.5th percentiles of the finite `replicates`, if there are any.
    pub fn percentile(estimate: f64, replicates: &[f64]) -> Option<Self> {
        let mut sorted: Vec<f64> = replicates.iter().copied().filter(|value| value.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        Some(Self { estimate, lower: quantile_of_sorted(&sorted, 0.025)?, upper: quantile_of_sorted(&sorted, 0.975)? })
    }

    /// Wilson's score interval for a proportion; none without trials, or with more successes than trials.
    pub fn wilson(successes: usize, trials: usize) -> Option<Self> {
        (trials > 0 && successes <= trials).then(|| {
            let (n, z2) = (trials as f64, Z_95 * Z_95);
            let estimate = successes as f64 / n;
            let centre = (n * estimate + z2 / 2.0) / (n + z2);
            let margin = Z_95 * (n * estimate * (1.0 - estimate) + z2 / 4.0).sqrt() / (n + z2);
            Self {
                estimate,
                lower: (centre - margin).clamp(0.0, estimate),
                upper: (centre + margin).clamp(estimate, 1.0),
            }
        })
    }

    /// The interval under an increasing function, such as `f64::exp` for a ratio.
    #[must_use]
    pub fn map(self, increasing: impl Fn(f64) -> f64) -> Self {
        Self { estimate: increasing(self.estimate), lower: increasing(self.lower), upper: increasing(self.upper) }
    }

    /// Whether `value` lies within the limits.
    pub fn contains(&self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        write!(formatter, "{:.digits$} ({:.digits$} to {:.digits$})", self.estimate, self.lower, self.upper)
    }
}
