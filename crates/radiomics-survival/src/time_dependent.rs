use radiomics_core::Outcome;
use radiomics_stats::{RocPoint, StatsError, threshold_between};
use serde::Serialize;

use crate::censoring::uncensored;
use crate::checks::{check_events, check_probabilities, check_scores, check_time};
use crate::timeline::Timeline;
use crate::{CensoringWeight, KaplanMeier, NearTimes, SurvivalCurve};

/// How well scores tell who has had the event by a given time.
///
/// Cases have their event at or before that time, and controls are followed beyond it. Rows censored earlier are
/// neither, so the others stand in for them, weighted by the inverse of their chance of not being censored.
///
/// ```
/// # use radiomics_core::Outcome;
/// # use radiomics_survival::{CensoringWeight, TimeDependent};
/// let outcomes = [Outcome::new(2.0, true)?, Outcome::new(5.0, true)?, Outcome::new(9.0, false)?];
/// let accuracy = TimeDependent::new(&outcomes, CensoringWeight::default())?;
/// assert_eq!(accuracy.auc(&[0.9, 0.1, 0.4], 3.0)?, 1.0);
/// assert_eq!(accuracy.auc(&[0.9, 0.1, 0.4], 6.0)?, 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct TimeDependent {
    timeline: Timeline,
    uncensored: Vec<[f64; 2]>,
    censoring: CensoringWeight,
    curve: SurvivalCurve,
}

/// The mean squared error of predicted survival at one time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Brier {
    /// The error: 0 is perfect, and saying one half for everyone scores 0.25.
    pub score: f64,
    /// The error of giving everyone the Kaplan-Meier estimate.
    pub null_score: f64,
    /// `1 − score / null_score`, the index of prediction accuracy; none before the first event.
    pub r_squared: Option<f64>,
}

/// A row whose state at the time is known.
struct Known {
    row: usize,
    case: bool,
    weight: f64,
}

impl TimeDependent {
    /// Estimates the chance of censoring from the outcomes on which scores are to be judged.
    ///
    /// # Errors
    /// Fails without an event.
    pub fn new(outcomes: &[Outcome], censoring: CensoringWeight) -> Result<Self, StatsError> {
        check_events(outcomes, outcomes.len())?;
        let timeline = Timeline::new(outcomes, None, NearTimes::Merge)?;
        let uncensored = uncensored(timeline.moments(), &vec![1.0; outcomes.len()]);
        Ok(Self { timeline, uncensored, censoring, curve: KaplanMeier::default().fit(outcomes)? })
    }

    /// The cumulative/dynamic ROC curve at `time`, by rising threshold.
    ///
    /// # Errors
    /// Fails unless each row has a finite score, and there is a case and a control.
    pub fn roc(&self, scores: &[f64], time: f64) -> Result<Vec<RocPoint>, StatsError> {
        check_scores(scores, self.timeline.order.len())?;
        let mut known = self.known(time)?;
        known.sort_by(|a, b| scores[a.row].total_cmp(&scores[b.row]));
        let weight =
            |rows: &[Known], case| rows.iter().filter(|row| row.case == case).map(|row| row.weight).sum::<f64>();
        let (cases, controls) = (weight(&known, true), weight(&known, false));
        if cases == 0.0 {
            return Err(StatsError::Undefined {
                what: "the ROC curve at this time",
                reason: "no event comes so early",
            });
        }
        let mut points = vec![RocPoint { threshold: f64::NEG_INFINITY, sensitivity: 1.0, specificity: 0.0 }];
        let (mut cases_below, mut controls_below) = (0.0, 0.0);
        let mut groups = known.chunk_by(|a, b| scores[a.row] == scores[b.row]).peekable();
        while let (Some(tied), Some(next)) = (groups.next(), groups.peek()) {
            cases_below += weight(tied, true);
            controls_below += weight(tied, false);
            points.push(RocPoint {
                threshold: threshold_between(scores[tied[0].row], scores[next[0].row]),
                sensitivity: (1.0 - cases_below / cases).max(0.0),
                specificity: (controls_below / controls).min(1.0),
            });
        }
        points.push(RocPoint { threshold: f64::INFINITY, sensitivity: 0.0, specificity: 1.0 });
        Ok(points)
    }

    /// The area under that curve: the chance that a case outscores a control, with ties counting half.
    ///
    /// # Errors
    /// Fails as [`TimeDependent::roc`] does.
    pub fn auc(&self, scores: &[f64], time: f64) -> Result<f64, StatsError> {
        let strip = |[a, b]: &[RocPoint; 2]| (b.specificity - a.specificity) * a.sensitivity.midpoint(b.sensitivity);
        Ok(self.roc(scores, time)?.array_windows().map(strip).sum())
    }

    /// The mean of the areas at ascending `times`, each weighted by the fall in survival since the time before.
    ///
    /// # Errors
    /// Fails as [`TimeDependent::roc`] does, and unless the times ascend.
    pub fn mean_auc(&self, scores: &[f64], times: &[f64]) -> Result<f64, StatsError> {
        check_ascending(times, 1)?;
        let (mut sum, mut survival) = (0.0, 1.0);
        for &time in times {
            let before = std::mem::replace(&mut survival, self.curve.at(time).estimate);
            sum += self.auc(scores, time)? * (before - survival);
        }
        Ok(sum / (1.0 - survival))
    }

    /// The Brier score of each row's predicted chance of `survival` beyond `time`.
    ///
    /// # Errors
    /// Fails unless each row has a probability and some row is followed beyond `time`.
    pub fn brier(&self, survival: &[f64], time: f64) -> Result<Brier, StatsError> {
        check_probabilities(survival, self.timeline.order.len())?;
        let known = self.known(time)?;
        let error = |predicted: &dyn Fn(usize) -> f64| {
            let squared = |row: &Known| row.weight * (f64::from(!row.case) - predicted(row.row)).powi(2);
            known.iter().map(squared).sum::<f64>() / survival.len() as f64
        };
        let pooled = self.curve.at(time).estimate;
        let (score, null_score) = (error(&|row| survival[row]), error(&|_| pooled));
        Ok(Brier { score, null_score, r_squared: (null_score > 0.0).then(|| 1.0 - score / null_score) })
    }

    /// The mean Brier score between the first and last of ascending `times`, by the trapezium rule. `survival` holds
    /// every row's prediction for each time.
    ///
    /// # Errors
    /// Fails as [`TimeDependent::brier`] does, and unless there are two ascending times, each with its predictions.
    pub fn integrated_brier(&self, survival: &[impl AsRef<[f64]>], times: &[f64]) -> Result<f64, StatsError> {
        check_ascending(times, 2)?;
        StatsError::check_length("lists of predictions", survival.len(), times.len())?;
        let scores =
            survival.iter().zip(times).map(|(survival, &time)| Ok((time, self.brier(survival.as_ref(), time)?.score)));
        let scores = scores.collect::<Result<Vec<_>, StatsError>>()?;
        let area: f64 = scores.array_windows().map(|[(from, a), (to, b)]| (to - from) * a.midpoint(*b)).sum();
        Ok(area / (times[times.len() - 1] - times[0]))
    }

    fn known(&self, time: f64) -> Result<Vec<Known>, StatsError> {
        check_time(time)?;
        let moments = self.timeline.moments();
        let passed = moments.partition_point(|moment| moment.time <= time);
        let Some(next) = moments.get(passed) else {
            return Err(StatsError::Undefined {
                what: "accuracy at this time",
                reason: "no row is followed beyond it",
            });
        };
        let cases = moments[..passed].iter().zip(&self.uncensored).flat_map(|(moment, &chance)| {
            let weight = self.censoring.of_event(chance);
            self.timeline.order[moment.events()].iter().map(move |&row| Known { row, case: true, weight })
        });
        let weight = self.uncensored[passed][0].recip();
        let controls = self.timeline.order[next.places().start..].iter().map(|&row| Known { row, case: false, weight });
        Ok(cases.chain(controls).collect())
    }
}

fn check_ascending(times: &[f64], needed: usize) -> Result<(), StatsError> {
    StatsError::check_at_least("times", times.len(), needed)?;
    match times.array_windows().find(|[earlier, later]| later <= earlier) {
        Some(&[_, value]) => Err(StatsError::Setting { name: "time", value, allowed: "later than the time before it" }),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;
    use crate::Cutoff;
    use crate::samples::follow_up;

    #[test]
    fn rows_after_a_censoring_stand_in_for_it() {
        // At time 3.5 the cases weigh 1 and 3/2, the one control 3/2, and Kaplan-Meier survival is 3/8.
        let (outcomes, scores) = (follow_up(&[1.0, -2.0, 3.0, -4.0]), [9.0, 5.0, 1.0, 2.0]);
        let accuracy = TimeDependent::new(&outcomes, CensoringWeight::BeforeEvent).unwrap();
        let brier = accuracy.brier(&[0.1, 0.9, 0.4, 0.8], 3.5).unwrap();
        let found = [accuracy.auc(&scores, 3.5).unwrap(), brier.score, brier.null_score];
        assert_close("by hand", &found, &[0.4, (0.01 + 1.5 * 0.16 + 1.5 * 0.04) / 4.0, 15.0 / 64.0], 1e-14, 0.0);
        assert_close(
            "mean",
            &[accuracy.mean_auc(&scores, &[1.5, 3.5]).unwrap()],
            &[(0.25 + 0.4 * 0.375) / 0.625],
            1e-14,
            0.0,
        );
        assert_eq!(Cutoff::YoudenAt(3.5).find(&scores, &outcomes), Ok(5.5));
        assert!([0.5, 4.0, f64::NAN].iter().all(|&time| accuracy.auc(&scores, time).is_err()));
        assert!(accuracy.mean_auc(&scores, &[3.5, 1.5]).is_err() && accuracy.brier(&scores, 3.5).is_err());
    }
}
