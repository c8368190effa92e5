use radiomics_core::quantile_of_sorted;
use serde::Serialize;

use crate::StatsError;

/// Tukey's summary of a list of values.
///
/// ```
/// let summary = radiomics_stats::BoxPlot::of(&[1.0, 2.0, 3.0, 4.0, 100.0])?;
/// assert_eq!((summary.quartiles, summary.whiskers), ([2.0, 3.0, 4.0], [1.0, 4.0]));
/// assert_eq!(summary.outliers, [100.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BoxPlot {
    /// The lower quartile, median and upper quartile.
    pub quartiles: [f64; 3],
    /// How far the values within 1.5 interquartile ranges of the box reach, downwards and upwards.
    pub whiskers: [f64; 2],
    /// The values beyond the whiskers, ascending.
    pub outliers: Vec<f64>,
}

impl BoxPlot {
    /// Summarises `values`.
    ///
    /// # Errors
    /// Fails for no values or a missing one.
    pub fn of(values: &[f64]) -> Result<Self, StatsError> {
        StatsError::check_at_least("values", values.len(), 1)?;
        StatsError::check_finite("values", values)?;
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let quartiles @ [lower, _, upper] =
            [0.25, 0.5, 0.75].map(|share| quantile_of_sorted(&sorted, share).unwrap_or(sorted[0]));
        let reach = 1.5 * (upper - lower);
        let (within, outliers): (Vec<f64>, _) =
            sorted.iter().partition(|value| (lower - reach..=upper + reach).contains(value));
        let whiskers = within.iter().fold([lower, upper], |[low, high], &value| [low.min(value), high.max(value)]);
        Ok(Self { quartiles, whiskers, outliers })
    }
}
