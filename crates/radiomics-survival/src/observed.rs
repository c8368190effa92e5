use radiomics_core::Outcome;
use radiomics_stats::{Interval, StatsError};
use serde::Serialize;

use crate::KaplanMeier;
use crate::checks::{check_probabilities, check_time};

/// What became of the rows whose risks were predicted.
#[derive(Debug, Clone, Copy)]
pub enum Observed<'a> {
    /// Whether each row is positive.
    Classes(&'a [bool]),
    /// Follow-up, for risks that are the chance of the event by `time`: one less the predicted survival.
    Events {
        /// Each row's outcome.
        outcomes: &'a [Outcome],
        /// The time that the risks are for.
        time: f64,
    },
}

/// The share of some rows that are positive, or one less their Kaplan-Meier survival.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rate {
    /// The share.
    pub estimate: f64,
    /// The share with Wilson's limits or those of the Kaplan-Meier curve; none if that has fallen to 0.
    pub interval: Option<Interval>,
    /// The binomial or Greenwood standard error; none if the curve has fallen to 0.
    pub standard_error: Option<f64>,
}

impl Observed<'_> {
    pub(crate) fn check(self, risks: &[f64]) -> Result<(), StatsError> {
        StatsError::check_at_least("rows", risks.len(), 1)?;
        match self {
            Self::Classes(classes) => check_probabilities(risks, classes.len()),
            Self::Events { outcomes, time } => {
                check_probabilities(risks, outcomes.len())?;
                check_time(time)?;
                let longest = outcomes.iter().map(Outcome::time).fold(0.0, f64::max);
                StatsError::check_setting("time", time, ..=longest, "within the longest follow-up")
            }
        }
    }

    /// The rate among `rows`, of which there must be one.
    pub(crate) fn rate(self, rows: &[usize]) -> Result<Rate, StatsError> {
        Ok(match self {
            Self::Classes(classes) => {
                let (positives, count) = (rows.iter().filter(|&&row| classes[row]).count(), rows.len() as f64);
                let estimate = positives as f64 / count;
                let standard_error = Some((estimate * (1.0 - estimate) / count).sqrt());
                Rate { estimate, interval: Interval::wilson(positives, rows.len()), standard_error }
            }
            Self::Events { outcomes, time } => {
                let outcomes: Vec<Outcome> = rows.iter().map(|&row| outcomes[row]).collect();
                let survival = KaplanMeier::default().fit(&outcomes)?.at(time);
                let estimate = 1.0 - survival.estimate;
                let complement =
                    |limits: Interval| Interval { estimate, lower: 1.0 - limits.upper, upper: 1.0 - limits.lower };
                Rate {
                    estimate,
                    interval: survival.interval().map(complement),
                    standard_error: survival.standard_error,
                }
            }
        })
    }
}
