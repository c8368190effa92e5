use serde::{Deserialize, Serialize};

use crate::distribution::normal_two_sided;
use crate::{ChiSquare, Moments, StatsError};

/// The rank of each value, from 1; tied values share the mean of their ranks.
///
/// ```
/// assert_eq!(radiomics_stats::ranks(&[30.0, 10.0, 30.0, 20.0])?, [3.5, 1.0, 3.5, 2.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for a missing or infinite value.
pub fn ranks(values: &[f64]) -> Result<Vec<f64>, StatsError> {
    StatsError::check_finite("values", values)?;
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        for &(_, index) in tied {
            ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    Ok(ranks)
}

/// How the rank-sum test finds its p-value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RankSumMethod {
    /// Exactly if both groups have under 50 values and none tie, and otherwise as `Normal`: the rule of R.
    #[default]
    Automatic,
    /// From the normal distribution, corrected for ties and continuity.
    Normal,
    /// From the normal distribution, corrected for ties only.
    NormalUncorrected,
}

/// The result of [`rank_sum`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankSum {
    /// The pairs in which the first group's value is the larger, with ties counting half.
    pub u: f64,
    /// The two-sided p-value, which is 1 if all values are equal.
    pub p: f64,
    /// Whether `p` is exact.
    pub exact: bool,
}

/// Wilcoxon's rank-sum test, also called the Mann–Whitney U test.
///
/// ```
/// # use radiomics_stats::{RankSumMethod, rank_sum};
/// // Two of the twenty ways to deal six ranks are this extreme.
/// assert_eq!(rank_sum(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0], RankSumMethod::Automatic)?.p, 0.1);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for an empty group or a missing value.
pub fn rank_sum(first: &[f64], second: &[f64], method: RankSumMethod) -> Result<RankSum, StatsError> {
    StatsError::check_at_least("values in a group", first.len().min(second.len()), 1)?;
    StatsError::check_finite("first group", first)?;
    StatsError::check_finite("second group", second)?;
    let ranks = ranks(&[first, second].concat())?;
    let (m, n) = (first.len() as f64, second.len() as f64);
    let u = ranks[..first.len()].iter().sum::<f64>() - m * (m + 1.0) / 2.0;
    // Ties lower the variance of the ranks, and that is the whole of the tie correction.
    let spread = Moments::of(&ranks);
    let untied = spread.sum_of_squares > ((m + n).powi(3) - (m + n)) / 12.0 - 0.25;
    let exact = method == RankSumMethod::Automatic && m.max(n) < 50.0 && untied;
    let p = if exact {
        (2.0 * exact_lower_tail(u.min(m * n - u) as usize, first.len(), second.len())).min(1.0)
    } else {
        let continuity = if method == RankSumMethod::NormalUncorrected { 0.0 } else { 0.5 };
        let excess = (u - m * n / 2.0).abs() - continuity;
        if excess > 0.0 { normal_two_sided(excess / (m * n / (m + n) * spread.sample_variance()).sqrt()) } else { 1.0 }
    };
    Ok(RankSum { u, p, exact })
}

/// The Kruskal–Wallis test of two or more groups, corrected for ties. Values that are all equal give p = 1.
///
/// ```
/// let test = radiomics_stats::kruskal_wallis(&[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])?;
/// assert_eq!((test.chi_square, test.df), (32.0 / 7.0, 2));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for under two groups, an empty group or a missing value.
pub fn kruskal_wallis(groups: &[impl AsRef<[f64]>]) -> Result<ChiSquare, StatsError> {
    let ranks = ranks(&groups.iter().flat_map(AsRef::as_ref).copied().collect::<Vec<_>>())?;
    let all = Moments::of(&ranks);
    let (mut between, mut rest) = (0.0, &ranks[..]);
    for size in groups.iter().map(|group| group.as_ref().len()) {
        StatsError::check_at_least("values in a group", size, 1)?;
        between += size as f64 * (Moments::of(&rest[..size]).mean - all.mean).powi(2);
        rest = &rest[size..];
    }
    let statistic = if all.is_constant() { 0.0 } else { between / all.sample_variance() };
    ChiSquare::new(statistic, groups.len().saturating_sub(1)).ok_or(StatsError::TooFew {
        what: "groups",
        needed: 2,
        found: groups.len(),
    })
}

/// `P(U ≤ u)`, from the coefficients of `Π (1 − qⁿ⁺ⁱ) / (1 − qⁱ)` over `i = 1..=m`, which count the orders with each U.
fn exact_lower_tail(u: usize, m: usize, n: usize) -> f64 {
    let mut counts = vec![0_i128; u + 1];
    counts[0] = 1;
    let mut orders = 1;
    for i in 1..=m {
        (n + i..=u).rev().for_each(|power| counts[power] -= counts[power - n - i]);
        (i..=u).for_each(|power| counts[power] += counts[power - i]);
        orders = orders * (n + i) as i128 / i as i128;
    }
    counts.iter().sum::<i128>() as f64 / orders as f64
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_exact_tail_counts_every_subset_of_ranks() {
        let u_of = |subset: u32| (0..11).filter(|bit| subset >> bit & 1 == 1).sum::<usize>() - 6;
        let all: Vec<usize> = (0..1_u32 << 11).filter(|subset| subset.count_ones() == 4).map(u_of).collect();
        for u in 0..=28 {
            assert_relative_eq!(
                exact_lower_tail(u, 4, 7),
                all.iter().filter(|&&other| other <= u).count() as f64 / 330.0
            );
        }
        assert_relative_eq!(exact_lower_tail(49 * 49 / 2, 49, 49), 0.5);
    }

    #[test]
    fn one_tie_rules_out_the_exact_test_and_equal_values_show_nothing() {
        assert!(!rank_sum(&[1.0, 2.0], &[2.0, 3.0], RankSumMethod::Automatic).unwrap().exact);
        assert_eq!(rank_sum(&[2.0; 3], &[2.0; 4], RankSumMethod::NormalUncorrected).unwrap().p, 1.0);
    }
}
