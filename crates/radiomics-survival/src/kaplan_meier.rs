use radiomics_core::Outcome;
use radiomics_stats::distribution::Z_95;
use radiomics_stats::{Interval, StatsError};
use serde::{Deserialize, Serialize};

use crate::NearTimes;
use crate::timeline::{Moment, Timeline};

/// The Kaplan-Meier estimator of survival.
///
/// ```
/// # use radiomics_core::Outcome;
/// # use radiomics_survival::KaplanMeier;
/// let outcomes = [Outcome::new(2.0, true)?, Outcome::new(5.0, false)?, Outcome::new(7.0, true)?];
/// let curve = KaplanMeier::default().fit(&outcomes)?;
/// assert_eq!((curve.at(6.0).estimate, curve.at_risk(6.0)), (2.0 / 3.0, 1));
/// assert_eq!(curve.median().estimate, Some(7.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KaplanMeier {
    /// The scale of the confidence limits.
    pub band: Band,
    /// Whether times a rounding error apart are tied.
    pub near_times: NearTimes,
}

/// The scale on which the confidence limits of a survival probability `S` are symmetric.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Band {
    /// `ln S`, as in R.
    #[default]
    Log,
    /// `ln(−ln S)`, as in lifelines.
    LogLog,
    /// `S` itself.
    Plain,
}

/// A probability of being free of the event. A curve that has fallen to 0 has no standard error or limits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Survival {
    /// The probability.
    pub estimate: f64,
    /// Its standard error.
    pub standard_error: Option<f64>,
    /// The lower limit.
    pub lower: Option<f64>,
    /// The upper limit.
    pub upper: Option<f64>,
}

impl Survival {
    /// An estimate whose logarithm has the given variance.
    pub(crate) fn new(estimate: f64, variance_of_log: f64, band: Band) -> Self {
        let error = (estimate > 0.0 && variance_of_log.is_finite()).then(|| variance_of_log.sqrt());
        let limit = |margin: f64| match band {
            Band::Log => (estimate * margin.exp()).min(1.0),
            Band::LogLog => estimate.powf((margin / estimate.ln()).exp()),
            Band::Plain => (estimate * (1.0 + margin)).clamp(0.0, 1.0),
        };
        let [lower, upper] = [-Z_95, Z_95].map(|z| error.map(|error| limit(z * error)));
        Self { estimate, standard_error: error.map(|error| estimate * error), lower, upper }
    }

    /// The estimate with its limits, if it has any.
    pub fn interval(&self) -> Option<Interval> {
        Some(Interval { estimate: self.estimate, lower: self.lower?, upper: self.upper? })
    }
}

/// A time at which someone's follow-up ends.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The time.
    pub time: f64,
    /// How many are followed at least this long.
    pub at_risk: usize,
    /// How many have the event at this time.
    pub events: usize,
    /// How many are censored at this time.
    pub censored: usize,
    /// Survival from this time to the next, with Greenwood's standard error.
    pub survival: Survival,
    /// The Nelson-Aalen estimate `Σ events / at risk`.
    pub cumulative_hazard: f64,
}

/// The time by which a share of the patients have had the event. Each part is none if its curve never falls so far.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quantile {
    /// The time.
    pub estimate: Option<f64>,
    /// Its lower limit.
    pub lower: Option<f64>,
    /// Its upper limit.
    pub upper: Option<f64>,
}

/// A Kaplan-Meier curve. It is 1 before its first step and stays level after its last.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SurvivalCurve {
    steps: Vec<Step>,
}

impl KaplanMeier {
    /// The curve `S(t) = Π (1 − events / at risk)` over the times up to `t`. Without events it stays at 1.
    ///
    /// # Errors
    /// Fails without rows.
    pub fn fit(&self, outcomes: &[Outcome]) -> Result<SurvivalCurve, StatsError> {
        let timeline = Timeline::new(outcomes, None, self.near_times)?;
        let (mut estimate, mut greenwood, mut cumulative_hazard) = (1.0, 0.0, 0.0);
        let step = |moment: &Moment| {
            let (at_risk, events) = (outcomes.len() - moment.places().start, moment.events().len());
            let (n, d) = (at_risk as f64, events as f64);
            estimate *= (n - d) / n;
            greenwood += d / (n * (n - d));
            cumulative_hazard += d / n;
            let survival = Survival::new(estimate, greenwood, self.band);
            Step { time: moment.time, at_risk, events, censored: moment.censored().len(), survival, cumulative_hazard }
        };
        Ok(SurvivalCurve { steps: timeline.moments().iter().map(step).collect() })
    }
}

impl SurvivalCurve {
    /// The steps, in order of time.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.at_risk(0.0)
    }

    /// The number of events.
    pub fn events(&self) -> usize {
        self.steps.iter().map(|step| step.events).sum()
    }

    /// Survival beyond `time`.
    pub fn at(&self, time: f64) -> Survival {
        let passed = &self.steps[..self.steps.partition_point(|step| step.time <= time)];
        passed.last().map_or_else(|| Survival::new(1.0, 0.0, Band::Plain), |step| step.survival)
    }

    /// How many are followed until `time` or longer.
    pub fn at_risk(&self, time: f64) -> usize {
        self.steps.get(self.steps.partition_point(|step| step.time < time)).map_or(0, |step| step.at_risk)
    }

    /// The median survival time. Where the curve rests on exactly one half, it is the middle of that stretch; if the
    /// curve ends there, it is the stretch's start, as R prints it.
    pub fn median(&self) -> Quantile {
        self.crossings(0.5, None)
    }

    /// The time by which `share` of the patients have had the event. Where the curve rests on exactly `1 − share`, it
    /// is the middle of that stretch, even if the curve ends there, as in R's `quantile`.
    pub fn quantile(&self, share: f64) -> Quantile {
        self.crossings(1.0 - share, self.steps.last().map(|step| step.time))
    }

    fn crossings(&self, level: f64, end: Option<f64>) -> Quantile {
        let crossing = |curve: fn(&Survival) -> Option<f64>| {
            let first_below = |level: f64| {
                let below = |step: &&Step| curve(&step.survival).is_some_and(|value| value < level);
                self.steps.iter().find(below).map(|step| step.time)
            };
            let rounding = f64::EPSILON.sqrt();
            let reached = first_below(level + rounding)?;
            Some(reached.midpoint(first_below(level - rounding).or(end).unwrap_or(reached)))
        };
        Quantile {
            estimate: crossing(|survival| Some(survival.estimate)),
            lower: crossing(|survival| survival.lower),
            upper: crossing(|survival| survival.upper),
        }
    }
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;
    use crate::samples::follow_up;

    fn curve(times: &[f64]) -> SurvivalCurve {
        KaplanMeier::default().fit(&follow_up(times)).unwrap()
    }

    #[test]
    fn a_patient_censored_at_an_event_is_still_at_risk() {
        let curve = curve(&[-1.0, 2.0, -2.0, 3.0, -5.0]);
        assert_eq!([1.9, 2.0, 3.0, 99.0].map(|time| curve.at(time).estimate), [1.0, 0.75, 0.375, 0.375]);
        assert_eq!([0.0, 2.0, 2.1, 5.0, 5.1].map(|time| curve.at_risk(time)), [5, 4, 2, 1, 0]);
        let error = (1.0 / 12.0 + 1.0 / 2.0_f64).sqrt();
        let found = [curve.at(3.0).standard_error.unwrap(), curve.at(3.0).lower.unwrap()];
        assert_close("Greenwood", &found, &[0.375 * error, 0.375 * (-Z_95 * error).exp()], 1e-14, 0.0);
    }

    #[test]
    fn the_median_of_a_curve_that_rests_on_one_half_or_never_reaches_it() {
        assert_eq!(curve(&[1.0, 2.0, 3.0, 4.0]).median().estimate, Some(2.5));
        assert_eq!(curve(&[1.0, 2.0, -3.0, -4.0]).median().estimate, Some(2.0));
        assert_eq!(curve(&[1.0, 2.0, -3.0, -4.0]).quantile(0.5).estimate, Some(3.0));
        assert_eq!(curve(&[-1.0, -2.0]).median().estimate, None);
        assert_eq!(curve(&[1.0]).at(1.0).interval(), None);
    }

    #[test]
    fn times_a_rounding_error_apart_are_one_step() {
        let outcomes = follow_up(&[0.1 + 0.2, -0.3, 1.0]);
        let first = |near_times| KaplanMeier { near_times, band: Band::Log }.fit(&outcomes).unwrap().at(0.5).estimate;
        assert_eq!([first(NearTimes::Merge), first(NearTimes::Keep)], [2.0 / 3.0, 0.5]);
    }
}
