use serde::{Deserialize, Serialize};

use crate::distribution::{f_upper_tail, t_95, t_two_sided};
use crate::{Interval, Moments, StatsError};

/// What a test of means assumes of the groups' variances.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Variances {
    /// They may differ: Welch's test.
    #[default]
    Unequal,
    /// They are equal and are pooled: Student's test, or the classical analysis of variance.
    Equal,
}

/// The result of [`t_test`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TTest {
    /// The first mean less the second.
    pub difference: Interval,
    /// The difference over its standard error.
    pub t: f64,
    /// The degrees of freedom.
    pub df: f64,
    /// The two-sided p-value.
    pub p: f64,
}

/// A ratio of variances and its p-value.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FTest {
    /// The ratio.
    pub f: f64,
    /// The degrees of freedom of its numerator and denominator.
    pub df: [f64; 2],
    /// The chance of a ratio at least as large.
    pub p: f64,
}

impl FTest {
    pub(crate) fn new(f: f64, df: [f64; 2]) -> Self {
        Self { f, df, p: f_upper_tail(f, df[0], df[1]) }
    }
}

/// The t-test of two independent groups.
///
/// # Errors
/// Fails for a missing value, for too few values, and if neither group varies.
pub fn t_test(first: &[f64], second: &[f64], variances: Variances) -> Result<TTest, StatsError> {
    let (a, b) = (summarise(first, variances)?, summarise(second, variances)?);
    let (m, n) = (a.count as f64, b.count as f64);
    if a.is_constant() && b.is_constant() {
        return Err(StatsError::Undefined { what: "the t-test", reason: "neither group varies" });
    }
    let (variance, df) = match variances {
        Variances::Equal => ((a.sum_of_squares + b.sum_of_squares) / (m + n - 2.0) * (1.0 / m + 1.0 / n), m + n - 2.0),
        Variances::Unequal => {
            let variance = a.sample_variance() / m + b.sample_variance() / n;
            let share = a.sample_variance() / m / variance;
            (variance, (share.powi(2) / (m - 1.0) + (1.0 - share).powi(2) / (n - 1.0)).recip())
        }
    };
    let (difference, standard_error) = (a.mean - b.mean, variance.sqrt());
    let t = difference / standard_error;
    Ok(TTest { difference: Interval::around(difference, t_95(df) * standard_error), t, df, p: t_two_sided(t, df) })
}

/// The one-way analysis of variance.
///
/// # Errors
/// Fails for a missing value, for too few groups or values, and if no group varies (any group, for Welch's test).
pub fn anova(groups: &[impl AsRef<[f64]>], variances: Variances) -> Result<FTest, StatsError> {
    StatsError::check_at_least("groups", groups.len(), 2)?;
    let groups = groups.iter().map(|group| summarise(group.as_ref(), variances)).collect::<Result<Vec<_>, _>>()?;
    let failure = |reason| Err(StatsError::Undefined { what: "the analysis of variance", reason });
    let sum = |term: &dyn Fn(&Moments) -> f64| groups.iter().map(term).sum::<f64>();
    let k = groups.len() as f64;
    let between = |weight: fn(&Moments) -> f64| {
        let mean = sum(&|group| weight(group) * group.mean) / sum(&weight);
        sum(&|group| weight(group) * (group.mean - mean).powi(2)) / (k - 1.0)
    };
    match variances {
        Variances::Equal if groups.iter().all(Moments::is_constant) => failure("no group varies"),
        Variances::Unequal if groups.iter().any(Moments::is_constant) => failure("a group does not vary"),
        Variances::Equal => {
            let df = sum(&|group| group.count as f64) - k;
            let within = sum(&|group| group.sum_of_squares) / df;
            Ok(FTest::new(between(|group| group.count as f64) / within, [k - 1.0, df]))
        }
        Variances::Unequal => {
            let precision = |group: &Moments| group.count as f64 / group.sample_variance();
            let total = sum(&precision);
            let imbalance =
                sum(&|group| (1.0 - precision(group) / total).powi(2) / (group.count - 1) as f64) / (k * k - 1.0);
            Ok(FTest::new(
                between(precision) / (1.0 + 2.0 * (k - 2.0) * imbalance),
                [k - 1.0, (3.0 * imbalance).recip()],
            ))
        }
    }
}

fn summarise(group: &[f64], variances: Variances) -> Result<Moments, StatsError> {
    StatsError::check_at_least("values in a group", group.len(), if variances == Variances::Equal { 1 } else { 2 })?;
    Moments::of_complete("group", group)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn two_pairs_match_a_hand_derivation() {
        // Each mean has variance 1, so t = −4/√2; with two degrees of freedom p = 1 − |t|/√(2 + t²).
        let test = t_test(&[0.0, 2.0], &[4.0, 6.0], Variances::Unequal).unwrap();
        assert_relative_eq!(test.t, -(8.0_f64.sqrt()));
        assert_relative_eq!(test.p, 1.0 - 0.8_f64.sqrt(), max_relative = 1e-12);
    }

    #[test]
    fn the_analysis_of_two_groups_is_the_t_test() {
        let groups = [vec![1.0, 4.0, 2.5], vec![3.0, 9.0, 4.0, 12.0, 7.0]];
        for variances in [Variances::Equal, Variances::Unequal] {
            let (f, t) = (anova(&groups, variances).unwrap(), t_test(&groups[0], &groups[1], variances).unwrap());
            assert_relative_eq!(f.f, t.t * t.t, max_relative = 1e-12);
            assert_relative_eq!(f.p, t.p, max_relative = 1e-12);
            assert!(
                anova(&[[1.0; 2], [2.0; 2]], variances).is_err() && t_test(&[1.0; 2], &[2.0; 2], variances).is_err()
            );
        }
    }
}
