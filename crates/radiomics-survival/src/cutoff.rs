use radiomics_core::{Outcome, quantile_of_sorted};
use radiomics_stats::{Roc, RocPoint, StatsError};
use serde::{Deserialize, Serialize};

use crate::checks::check_scores;
use crate::{CensoringWeight, TimeDependent};

/// A rule for the score above which a patient is at high risk.
///
/// Find the cut-off on training rows and apply it unchanged to others: one chosen on the rows it then divides makes
/// the groups look further apart than they are.
///
/// ```
/// # use radiomics_core::Outcome;
/// # use radiomics_survival::Cutoff;
/// let outcomes = [Outcome::new(2.0, true)?, Outcome::new(5.0, false)?, Outcome::new(9.0, false)?];
/// assert_eq!(Cutoff::Median.find(&[8.0, 1.0, 2.0], &outcomes)?, 2.0);
/// assert_eq!(Cutoff::Youden.find(&[8.0, 1.0, 2.0], &outcomes)?, 5.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cutoff {
    /// The median score.
    #[default]
    Median,
    /// The midpoint between two scores with the largest sum of sensitivity and specificity for the event, whenever it
    /// came and however short the follow-up.
    Youden,
    /// The same for the event by the given time, allowing for censoring.
    YoudenAt(f64),
}

impl Cutoff {
    /// The cut-off for the given scores.
    ///
    /// # Errors
    /// Fails unless each row has a finite score. Youden's rules also need two distinct scores, and rows with and
    /// without the event.
    pub fn find(self, scores: &[f64], outcomes: &[Outcome]) -> Result<f64, StatsError> {
        check_scores(scores, outcomes.len())?;
        let cutoff = match self {
            Self::Median => {
                let mut sorted = scores.to_vec();
                sorted.sort_unstable_by(f64::total_cmp);
                quantile_of_sorted(&sorted, 0.5)
            }
            Self::Youden => {
                let events: Vec<bool> = outcomes.iter().map(Outcome::event).collect();
                Roc::new(scores, &events)?.youden().map(|point| point.threshold)
            }
            Self::YoudenAt(time) => {
                let points = TimeDependent::new(outcomes, CensoringWeight::default())?.roc(scores, time)?;
                RocPoint::youden(&points).map(|point| point.threshold)
            }
        };
        cutoff.ok_or(StatsError::Undefined { what: "the cut-off", reason: "there are no two distinct scores" })
    }
}
