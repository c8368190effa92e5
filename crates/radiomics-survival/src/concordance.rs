use radiomics_core::Outcome;
use radiomics_stats::distribution::normal_two_sided;
use radiomics_stats::{Bootstrap, BootstrapInterval, Interval, Patients, StatsError};
use serde::Serialize;

use crate::censoring::uncensored;
use crate::checks::{check_scores, check_time, check_weights};
use crate::pairs::{Stratum, ranks};
use crate::timeline::{Moment, Timeline, number_labels};
use crate::{CensoringWeight, NearTimes, Pairs};

const NO_PAIRS: StatsError =
    StatsError::Undefined { what: "the C-index", reason: "no event is known to come before another row's" };

/// The C-index: the chance that, of two comparable rows, the one with the earlier event has the higher score.
///
/// Two rows are comparable if one has its event while the other is still at risk. Tied scores count half. The outcomes
/// are sorted once, so one value can judge many scores, each in `n log n` time.
///
/// ```
/// # use radiomics_core::Outcome;
/// # use radiomics_survival::Concordance;
/// let outcomes = [Outcome::new(2.0, true)?, Outcome::new(5.0, true)?, Outcome::new(9.0, false)?];
/// let c = Concordance::harrell(&outcomes)?.estimate(&[0.9, 0.1, 0.4])?;
/// assert_eq!((c.pairs.concordant, c.pairs.discordant), (2.0, 1.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Concordance {
    timeline: Timeline,
    /// By place.
    weights: Vec<f64>,
    censoring: Option<CensoringWeight>,
    horizon: f64,
}

/// A C-index with its uncertainty, which takes the rows as independent.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CIndex {
    /// The C-index with its normal interval, cut off at 0 and 1.
    pub interval: Interval,
    /// The infinitesimal jackknife standard error: the root of the sum of squares of `influence`.
    pub standard_error: f64,
    /// The pairs that were counted.
    pub pairs: Pairs,
    /// How much each row raises the C-index.
    #[serde(skip)]
    pub influence: Vec<f64>,
}

/// The test of whether two scores of the same rows have the same C-index.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CIndexComparison {
    /// The first C-index less the second.
    pub difference: Interval,
    /// The standard error of the difference.
    pub standard_error: f64,
    /// The two-sided p-value.
    pub p: f64,
}

impl Concordance {
    /// Harrell's C-index, in which every comparable pair counts the same.
    ///
    /// # Errors
    /// Fails without rows.
    pub fn harrell(outcomes: &[Outcome]) -> Result<Self, StatsError> {
        Ok(Self::of(Timeline::new(outcomes, None, NearTimes::Merge)?, vec![1.0; outcomes.len()]))
    }

    /// Harrell's C-index over the pairs that share a stratum, such as a centre or a validation fold.
    ///
    /// # Errors
    /// Fails without rows, and unless each has a stratum.
    pub fn within_strata(outcomes: &[Outcome], strata: &[impl Ord]) -> Result<Self, StatsError> {
        let timeline = Timeline::new(outcomes, Some(&number_labels(strata).1), NearTimes::Merge)?;
        Ok(Self::of(timeline, vec![1.0; outcomes.len()]))
    }

    /// Uno's C-index, which weights a pair by `1/G²`, for the chance `G` that its event was not censored. It does not
    /// depend on how long the study ran, but late events weigh heavily: limit it with [`Concordance::up_to`].
    ///
    /// # Errors
    /// Fails without rows.
    pub fn uno(outcomes: &[Outcome], censoring: CensoringWeight) -> Result<Self, StatsError> {
        Ok(Self { censoring: Some(censoring), ..Self::harrell(outcomes)? })
    }

    pub(crate) fn of(timeline: Timeline, weights: Vec<f64>) -> Self {
        Self { timeline, weights, censoring: None, horizon: f64::INFINITY }
    }

    /// Counts only the pairs whose earlier event is at or before `time`.
    ///
    /// # Errors
    /// Fails for a time that is negative or not finite.
    pub fn up_to(self, time: f64) -> Result<Self, StatsError> {
        check_time(time).map(|()| Self { horizon: time, ..self })
    }

    /// Gives each row a case weight.
    ///
    /// # Errors
    /// Fails unless each row has a weight above 0.
    pub fn weighted(self, weights: &[f64]) -> Result<Self, StatsError> {
        check_weights(weights, self.weights.len())?;
        Ok(Self { weights: self.timeline.by_place(weights), ..self })
    }

    /// The C-index alone, which takes half the time of [`Concordance::estimate`].
    ///
    /// # Errors
    /// Fails unless each row has a finite score and some pair is comparable.
    pub fn value(&self, scores: &[f64]) -> Result<f64, StatsError> {
        self.c_index(&self.ranks(scores)?, &self.weights).ok_or(NO_PAIRS)
    }

    /// The C-index with its standard error and pair counts.
    ///
    /// # Errors
    /// Fails as [`Concordance::value`] does.
    pub fn estimate(&self, scores: &[f64]) -> Result<CIndex, StatsError> {
        let ranks = self.ranks(scores)?;
        let (mut pairs, mut credits) = (Pairs::default(), vec![(0.0, 0.0); ranks.len()]);
        let mut credit = |place: usize, agreeing, comparable| {
            credits[place] = (credits[place].0 + agreeing, credits[place].1 + comparable);
        };
        for stratum in self.strata(&ranks, &self.weights) {
            stratum.count(&mut pairs, &mut credit);
            stratum.look_back(&mut credit);
        }
        let c = pairs.c_index().ok_or(NO_PAIRS)?;
        let influence = credits.iter().zip(&self.weights);
        let influence = self.timeline.by_row(
            influence.map(|((agreeing, comparable), weight)| weight * (agreeing - c * comparable) / pairs.comparable()),
        );
        let standard_error = influence.iter().map(|value| value * value).sum::<f64>().sqrt();
        let interval = Interval::normal(c, standard_error).map(|limit| limit.clamp(0.0, 1.0));
        Ok(CIndex { interval, standard_error, pairs, influence })
    }

    /// Tests whether two scores have the same C-index. Scores that order the rows alike give p = 1.
    ///
    /// # Errors
    /// Fails as [`Concordance::value`] does, and if the two differ with no variance.
    pub fn compare(&self, first: &[f64], second: &[f64]) -> Result<CIndexComparison, StatsError> {
        let (first, second) = (self.estimate(first)?, self.estimate(second)?);
        let variance: f64 = first.influence.iter().zip(&second.influence).map(|(a, b)| (a - b).powi(2)).sum();
        let (difference, standard_error) = (first.interval.estimate - second.interval.estimate, variance.sqrt());
        let z = if difference == 0.0 { 0.0 } else { difference / standard_error };
        if !z.is_finite() {
            let reason = "their difference has no variance";
            return Err(StatsError::Undefined { what: "the paired test of two C-indices", reason });
        }
        let difference = Interval::normal(difference, standard_error);
        Ok(CIndexComparison { difference, standard_error, p: normal_two_sided(z) })
    }

    /// The percentile interval of the C-index over samples of `patients`, each of whom brings all their rows.
    ///
    /// # Errors
    /// Fails as [`Concordance::value`] and [`Bootstrap::interval`] do, and unless each row has a patient.
    pub fn bootstrap(
        &self,
        scores: &[f64],
        patients: &Patients,
        bootstrap: Bootstrap,
    ) -> Result<BootstrapInterval, StatsError> {
        let ranks = self.ranks(scores)?;
        self.resample(patients, bootstrap, |weights| self.c_index(&ranks, weights))
    }

    /// The paired bootstrap of the first score's C-index less the second's; see [`BootstrapInterval::p_value`].
    ///
    /// # Errors
    /// Fails as [`Concordance::bootstrap`] does.
    pub fn bootstrap_difference(
        &self,
        first: &[f64],
        second: &[f64],
        patients: &Patients,
        bootstrap: Bootstrap,
    ) -> Result<BootstrapInterval, StatsError> {
        let (first, second) = (self.ranks(first)?, self.ranks(second)?);
        self.resample(patients, bootstrap, |weights| {
            Some(self.c_index(&first, weights)? - self.c_index(&second, weights)?)
        })
    }

    /// Turns each sample into weights on the rows as already sorted, so that none is sorted again.
    fn resample(
        &self,
        patients: &Patients,
        bootstrap: Bootstrap,
        statistic: impl Fn(&[f64]) -> Option<f64> + Sync,
    ) -> Result<BootstrapInterval, StatsError> {
        StatsError::check_length("rows with a patient", patients.row_count(), self.weights.len())?;
        statistic(&self.weights).ok_or(NO_PAIRS)?;
        bootstrap.interval(patients, |rows| {
            let mut draws = vec![0.0; self.weights.len()];
            rows.iter().for_each(|&row| draws[row] += 1.0);
            let weights = self.timeline.order.iter().zip(&self.weights).map(|(&row, weight)| weight * draws[row]);
            statistic(&weights.collect::<Vec<_>>())
        })
    }

    fn ranks(&self, scores: &[f64]) -> Result<Vec<u32>, StatsError> {
        check_scores(scores, self.weights.len()).map(|()| ranks(&self.timeline, scores))
    }

    fn c_index(&self, ranks: &[u32], weights: &[f64]) -> Option<f64> {
        let mut pairs = Pairs::default();
        self.strata(ranks, weights).for_each(|stratum| stratum.count(&mut pairs, |_, _, _| ()));
        pairs.c_index()
    }

    fn strata<'a>(&'a self, ranks: &'a [u32], weights: &'a [f64]) -> impl Iterator<Item = Stratum<'a>> {
        let stratum =
            move |moments| Stratum { moments, time_weights: self.time_weights(moments, weights), ranks, weights };
        self.timeline.strata().map(stratum)
    }

    fn time_weights(&self, moments: &[Moment], weights: &[f64]) -> Vec<f64> {
        let mut time_weights = match self.censoring {
            Some(rule) => {
                uncensored(moments, weights).into_iter().map(|chance| rule.of_event(chance).powi(2)).collect()
            }
            None => vec![1.0; moments.len()],
        };
        time_weights[moments.partition_point(|moment| moment.time <= self.horizon)..].fill(0.0);
        time_weights
    }
}
