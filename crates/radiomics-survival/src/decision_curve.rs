use radiomics_stats::StatsError;
use serde::Serialize;

use crate::Observed;

/// What treating patients achieves, for someone who would treat at a given risk. Treating nobody achieves 0.
///
/// Net benefit is `f · (r − (1 − r) · t/(1 − t))`, where `t` is the threshold, `f` the share treated and `r` their rate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NetBenefit {
    /// The least risk at which a patient is treated.
    pub threshold: f64,
    /// The net benefit of treating by predicted risk.
    pub model: f64,
    /// The net benefit of treating everyone.
    pub treat_all: f64,
}

/// The net benefit of predicted `risks` at each threshold.
///
/// ```
/// # use radiomics_survival::{Observed, decision_curve};
/// let curve = decision_curve(&[0.1, 0.3, 0.6, 0.8], Observed::Classes(&[false, false, true, true]), &[0.5])?;
/// assert_eq!((curve[0].model, curve[0].treat_all), (0.5, 0.0));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails unless each row has a risk from 0 to 1, for a threshold outside 0 to below 1, and for a time beyond all
/// follow-up.
pub fn decision_curve(
    risks: &[f64],
    observed: Observed<'_>,
    thresholds: &[f64],
) -> Result<Vec<NetBenefit>, StatsError> {
    observed.check(risks)?;
    let treated = |threshold: f64| {
        let rows: Vec<usize> = (0..risks.len()).filter(|&row| risks[row] >= threshold).collect();
        let rate = if rows.is_empty() { 1.0 } else { observed.rate(&rows)?.estimate };
        Ok::<_, StatsError>((rows.len() as f64 / risks.len() as f64, rate))
    };
    let everyone = treated(0.0)?;
    let point = |&threshold: &f64| {
        StatsError::check_setting("threshold", threshold, 0.0..1.0, "from 0 to below 1")?;
        let benefit = |(share, rate): (f64, f64)| share * (rate - (1.0 - rate) * threshold / (1.0 - threshold));
        Ok(NetBenefit { threshold, model: benefit(treated(threshold)?), treat_all: benefit(everyone) })
    };
    thresholds.iter().map(point).collect()
}
