use ndarray::Array2;
use radiomics_core::Outcome;
use radiomics_stats::regression::PivotingCholesky;
use radiomics_stats::regression::kernels::dot;
use radiomics_stats::{ChiSquare, StatsError};
use serde::{Deserialize, Serialize};

use crate::NearTimes;
use crate::checks::check_events;
use crate::timeline::{Moment, Timeline, number_labels, places_of};

/// A test of whether groups have the same survival. The variants differ in the weight they give each event time.
///
/// ```
/// # use radiomics_core::Outcome;
/// # use radiomics_survival::RankTest;
/// let outcomes = [Outcome::new(1.0, true)?, Outcome::new(2.0, true)?];
/// let result = RankTest::LogRank.test(&outcomes, &["high", "low"])?;
/// assert_eq!((result.test.chi_square, result.test.df), (1.0, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RankTest {
    /// Every time counts the same.
    #[default]
    LogRank,
    /// The Gehan-Breslow, or Wilcoxon, test: a time counts by the number at risk.
    Gehan,
    /// The Peto-Peto test (`rho = 1` in R): a time counts by the pooled survival just before it.
    Peto,
}

/// The outcome of a [`RankTest`]. Groups are in ascending order of their labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankTestResult {
    /// The test. A group that is never at risk beside another adds no degree of freedom.
    #[serde(flatten)]
    pub test: ChiSquare,
    /// The weighted number of events in each group.
    pub observed: Vec<f64>,
    /// The weighted number expected if the groups were alike.
    pub expected: Vec<f64>,
    /// The covariance of observed less expected, row by row.
    pub covariance: Vec<Vec<f64>>,
}

struct Sums {
    observed: Vec<f64>,
    expected: Vec<f64>,
    covariance: Array2<f64>,
}

impl RankTest {
    /// The most groups that can be compared.
    pub const MAX_GROUPS: usize = 1000;

    /// Compares the groups that a label for each row gives.
    ///
    /// # Errors
    /// Fails unless each row has a label, and two groups are at risk together at some event.
    pub fn test(self, outcomes: &[Outcome], groups: &[impl Ord]) -> Result<RankTestResult, StatsError> {
        self.run(outcomes, groups, None)
    }

    /// Compares the groups within each stratum, and pools the evidence.
    ///
    /// # Errors
    /// Fails as [`RankTest::test`] does, and unless each row has a stratum.
    pub fn stratified(
        self,
        outcomes: &[Outcome],
        groups: &[impl Ord],
        strata: &[impl Ord],
    ) -> Result<RankTestResult, StatsError> {
        self.run(outcomes, groups, Some(&number_labels(strata).1))
    }

    fn run(
        self,
        outcomes: &[Outcome],
        groups: &[impl Ord],
        strata: Option<&[usize]>,
    ) -> Result<RankTestResult, StatsError> {
        check_events(outcomes, groups.len())?;
        let (count, groups) = number_labels(groups);
        StatsError::check_at_least("groups", count, 2)?;
        StatsError::check_at_most("groups", count, Self::MAX_GROUPS)?;
        let timeline = Timeline::new(outcomes, strata, NearTimes::Merge)?;
        let groups = timeline.by_place(&groups);
        let mut sums =
            Sums { observed: vec![0.0; count], expected: vec![0.0; count], covariance: Array2::zeros([count; 2]) };
        timeline.strata().for_each(|moments| self.add_stratum(moments, &groups, &mut sums));

        let Sums { observed, expected, covariance } = sums;
        let excess: Vec<f64> = observed.iter().zip(&expected).map(|(observed, expected)| observed - expected).collect();
        // The excesses sum to 0, so the factor sets a group aside.
        let factor = PivotingCholesky::with_least_pivot(&covariance, |diagonal| 1e-8 * diagonal);
        let test =
            ChiSquare::new(dot(&excess, &factor.solve(&excess)), factor.kept().len()).ok_or(StatsError::Undefined {
                what: "the rank test",
                reason: "no event tells two groups at risk apart",
            })?;
        Ok(RankTestResult {
            test,
            observed,
            expected,
            covariance: covariance.outer_iter().map(|row| row.to_vec()).collect(),
        })
    }

    fn add_stratum(self, moments: &[Moment], groups: &[usize], sums: &mut Sums) {
        let places = places_of(moments);
        let mut at_risk = vec![0.0; sums.observed.len()];
        groups[places.clone()].iter().for_each(|&group| at_risk[group] += 1.0);
        let mut survival = 1.0;
        for moment in moments {
            let (n, d) = ((places.end - moment.places().start) as f64, moment.events().len() as f64);
            let weight = match self {
                Self::LogRank => 1.0,
                Self::Gehan => n,
                Self::Peto => survival,
            };
            groups[moment.events()].iter().for_each(|&group| sums.observed[group] += weight);
            let spread = weight * weight * d * (n - d) / ((n - 1.0).max(1.0) * n * n);
            for (group, &own) in at_risk.iter().enumerate().filter(|&(_, &own)| own * d > 0.0) {
                sums.expected[group] += weight * d * own / n;
                for (other, (cell, others)) in sums.covariance.row_mut(group).iter_mut().zip(&at_risk).enumerate() {
                    *cell += spread * own * (if other == group { n } else { 0.0 } - others);
                }
            }
            groups[moment.places()].iter().for_each(|&group| at_risk[group] -= 1.0);
            survival *= (n - d) / n;
        }
    }
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;
    use crate::samples::follow_up;

    #[test]
    fn each_weighting_matches_the_sums_done_by_hand() {
        // At the events, 5, 3 and 2 are at risk. Group 0 has 3/5, −1/3 and 1/2 more events than expected.
        let (outcomes, groups) = (follow_up(&[1.0, -2.0, 3.0, 4.0, -5.0]), [0, 1, 1, 0, 1]);
        let terms = [(0.6, 0.24), (-1.0 / 3.0, 2.0 / 9.0), (0.5, 0.25)];
        let weightings = [
            (RankTest::LogRank, [1.0; 3]),
            (RankTest::Gehan, [5.0, 3.0, 2.0]),
            (RankTest::Peto, [1.0, 0.8, 1.6 / 3.0]),
        ];
        for (test, weights) in weightings {
            let excess: f64 = terms.iter().zip(weights).map(|((excess, _), weight)| weight * excess).sum();
            let variance: f64 =
                terms.iter().zip(weights).map(|((_, variance), weight)| weight * weight * variance).sum();
            let twice = test.stratified(&outcomes.repeat(2), &groups.repeat(2), &[[0; 5], [1; 5]].concat()).unwrap();
            let found = [test.test(&outcomes, &groups).unwrap().test.chi_square, twice.test.chi_square / 2.0];
            assert_close("statistic", &found, &[excess * excess / variance; 2], 1e-12, 0.0);
        }
    }

    #[test]
    fn groups_that_cannot_be_compared_are_reported() {
        let test = |times: &[f64], groups: &[u8]| RankTest::LogRank.test(&follow_up(times), groups);
        assert_eq!(test(&[-1.0, 2.0, 3.0], &[0, 1, 2]).unwrap().test.df, 1);
        assert!(matches!(test(&[-1.0, 2.0], &[0, 1]), Err(StatsError::Undefined { .. })));
        assert!(matches!(test(&[1.0, 2.0], &[0, 0]), Err(StatsError::TooFew { what: "groups", .. })));
        assert!(matches!(test(&[-1.0, -2.0], &[0, 1]), Err(StatsError::TooFew { what: "events", .. })));
    }
}
