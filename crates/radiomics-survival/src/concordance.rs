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

    /// The C-index as a function of how many times each row counts, for resampling schemes of your own. Nothing is
    /// sorted again when it is called. It has no value unless each row has a count and some pair is comparable.
    ///
    /// # Errors
    /// Fails unless each row has a finite score.
    pub fn by_counts(self, scores: &[f64]) -> Result<impl Fn(&[usize]) -> Option<f64> + use<>, StatsError> {
        let ranks = self.ranks(scores)?;
        Ok(move |counts: &[usize]| {
            (counts.len() == ranks.len()).then(|| self.c_index(&ranks, &self.weights_times(counts))).flatten()
        })
    }

    fn weights_times(&self, counts: &[usize]) -> Vec<f64> {
        self.timeline.order.iter().zip(&self.weights).map(|(&row, weight)| weight * counts[row] as f64).collect()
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
            let mut draws = vec![0; self.weights.len()];
            rows.iter().for_each(|&row| draws[row] += 1);
            statistic(&self.weights_times(&draws))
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

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop_assert_eq, proptest};
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::samples::{Row, column, follow_up, outcomes_of, rows};

    /// Concordant, discordant, tied in score, tied in time and tied in both, pair by pair.
    fn naive_pairs(rows: &[Row]) -> [f64; 5] {
        let mut counts = [0.0; 5];
        for (a, b) in rows.iter().flat_map(|a| rows.iter().map(move |b| (a, b))).filter(|(a, b)| !std::ptr::eq(*a, *b))
        {
            if a.stratum == b.stratum && a.event && a.time <= b.time {
                let simultaneous = b.event && a.time == b.time;
                let kind = if simultaneous {
                    3 + usize::from(a.x == b.x)
                } else {
                    usize::from(a.x <= b.x) + usize::from(a.x == b.x)
                };
                counts[kind] += a.weight * b.weight * if simultaneous { 0.5 } else { 1.0 };
            }
        }
        counts
    }

    fn naive_c(rows: &[Row]) -> f64 {
        let [concordant, discordant, tied, ..] = naive_pairs(rows);
        (concordant + tied / 2.0) / (concordant + discordant + tied)
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn counts_and_influence_match_a_pass_over_all_pairs(rows in rows()) {
            let strata: Vec<u8> = rows.iter().map(|row| row.stratum).collect();
            let concordance = Concordance::within_strata(&outcomes_of(&rows), &strata).unwrap();
            let found = concordance.weighted(&column(&rows, |row| row.weight)).unwrap().estimate(&column(&rows, |row| row.x));
            prop_assert_eq!(found.is_err(), naive_c(&rows).is_nan());
            let Ok(CIndex { pairs, influence, .. }) = found else { return Ok(()) };
            prop_assert_eq!([pairs.concordant, pairs.discordant, pairs.tied_score, pairs.tied_time, pairs.tied_both], naive_pairs(&rows));
            let slope = |index: usize| {
                let mut nudged = rows.clone();
                nudged[index].weight *= 1.0 + 1e-7;
                (naive_c(&nudged) - naive_c(&rows)) / 1e-7
            };
            assert_close("influence", &influence, &(0..rows.len()).map(slope).collect::<Vec<_>>(), 1e-6, 1.0);
        }

        #[test]
        fn a_bootstrap_by_weights_equals_one_that_copies_each_patients_rows(rows in rows(), uno: bool) {
            let of = |rows: &[Row]| {
                let outcomes = outcomes_of(rows);
                if uno { Concordance::uno(&outcomes, CensoringWeight::BeforeEvent) } else { Concordance::harrell(&outcomes) }.unwrap()
            };
            let (patients, bootstrap) = (Patients::from_ids((0..rows.len()).map(|row| row / 2)), Bootstrap { samples: 8, seed: 3 });
            let copied = bootstrap.interval(&patients, |drawn| {
                let drawn: Vec<Row> = drawn.iter().map(|&row| rows[row]).collect();
                of(&drawn).value(&column(&drawn, |row| row.x)).ok()
            });
            let found = of(&rows).bootstrap(&column(&rows, |row| row.x), &patients, bootstrap);
            let [found, copied] = [found, copied].map(|result| result.map_or(Vec::new(), |result| result.replicates));
            assert_close("replicates", &found, &copied, 1e-12, 1.0);
        }
    }

    #[test]
    fn uno_weights_a_pair_by_the_inverse_square_of_the_chance_of_seeing_it() {
        // One of the three left is censored at 2, so the pair at time 3 counts (3/2)² times.
        let uno = Concordance::uno(&follow_up(&[1.0, -2.0, 3.0, 4.0]), CensoringWeight::BeforeEvent).unwrap();
        assert_close("C", &[uno.value(&[9.0, 0.0, 1.0, 2.0]).unwrap()], &[3.0 / 5.25], 1e-14, 0.0);
        assert_eq!(uno.up_to(2.5).unwrap().value(&[9.0, 0.0, 1.0, 2.0]), Ok(1.0));
    }

    #[test]
    fn scores_in_the_same_order_do_not_differ_and_bad_input_is_refused() {
        let harrell = Concordance::harrell(&follow_up(&[1.0, 2.0, -3.0, 4.0])).unwrap();
        let (first, second) = ([3.0, 1.0, 0.0, 2.0], [30.0, 10.0, -0.0, 20.0]);
        assert_eq!(harrell.compare(&first, &second).unwrap().p, 1.0);
        let paired = harrell.bootstrap_difference(&first, &second, &Patients::one_row_each(4), Bootstrap::default());
        assert_eq!(paired.unwrap().p_value(), 1.0);
        assert_eq!(harrell.value(&[0.0, -0.0, 0.0, -0.0]), Ok(0.5));
        assert!(matches!(harrell.value(&[1.0, f64::NAN, 0.0, 0.0]), Err(StatsError::NotFinite { index: 1, .. })));
        assert!(matches!(harrell.value(&[1.0]), Err(StatsError::Length { .. })));
        assert_eq!(Concordance::harrell(&follow_up(&[-1.0, -2.0])).unwrap().value(&[0.0, 1.0]), Err(NO_PAIRS));
    }
}
