use serde::{Deserialize, Serialize};

use crate::{Interval, StatsError};

/// Calls counted against the true classes.
///
/// Each measure is a proportion with Wilson's interval, and is `None` if no row counts towards it.
///
/// ```
/// # use radiomics_stats::Confusion;
/// let confusion = Confusion { true_positives: 42, false_negatives: 1, true_negatives: 2, false_positives: 3 };
/// assert_eq!(format!("{:.4}", confusion.accuracy().unwrap()), "0.9167 (0.8045 to 0.9671)");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confusion {
    /// Positive rows called positive.
    pub true_positives: usize,
    /// Negative rows called positive.
    pub false_positives: usize,
    /// Negative rows called negative.
    pub true_negatives: usize,
    /// Positive rows called negative.
    pub false_negatives: usize,
}

impl Confusion {
    /// Counts `calls` against `classes`.
    ///
    /// # Errors
    /// Fails for lists of different lengths.
    pub fn new(calls: &[bool], classes: &[bool]) -> Result<Self, StatsError> {
        StatsError::check_length("classes", classes.len(), calls.len())?;
        let count = |wanted| calls.iter().zip(classes).filter(|&(&call, &class)| (call, class) == wanted).count();
        Ok(Self {
            true_positives: count((true, true)),
            false_positives: count((true, false)),
            true_negatives: count((false, false)),
            false_negatives: count((false, true)),
        })
    }

    /// Calls every score of at least `threshold` positive.
    ///
    /// # Errors
    /// Fails for a missing score or threshold, and for lists of different lengths.
    pub fn at_threshold(scores: &[f64], classes: &[bool], threshold: f64) -> Result<Self, StatsError> {
        StatsError::check_finite("scores", scores)?;
        if threshold.is_nan() {
            return Err(StatsError::Setting { name: "threshold", value: threshold, allowed: "a number" });
        }
        Self::new(&scores.iter().map(|&score| score >= threshold).collect::<Vec<_>>(), classes)
    }

    /// The share of rows called correctly.
    pub fn accuracy(&self) -> Option<Interval> {
        share(
            self.true_positives.checked_add(self.true_negatives)?,
            self.false_positives.checked_add(self.false_negatives)?,
        )
    }

    /// The share of positive rows called positive.
    pub fn sensitivity(&self) -> Option<Interval> {
        share(self.true_positives, self.false_negatives)
    }

    /// The share of negative rows called negative.
    pub fn specificity(&self) -> Option<Interval> {
        share(self.true_negatives, self.false_positives)
    }

    /// The share of positive calls that are right.
    pub fn positive_predictive_value(&self) -> Option<Interval> {
        share(self.true_positives, self.false_positives)
    }

    /// The share of negative calls that are right.
    pub fn negative_predictive_value(&self) -> Option<Interval> {
        share(self.true_negatives, self.false_negatives)
    }

    /// The mean of sensitivity and specificity.
    pub fn balanced_accuracy(&self) -> Option<f64> {
        Some(self.sensitivity()?.estimate.midpoint(self.specificity()?.estimate))
    }
}

fn share(right: usize, wrong: usize) -> Option<Interval> {
    Interval::wilson(right, right.checked_add(wrong)?)
}
