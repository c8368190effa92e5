use std::collections::BTreeMap;

use ndarray::Axis;
use statrs::function::factorial::ln_binomial;

use crate::distribution::bisect;
use crate::{Contingency, Interval, StatsError};

/// How many partial tables the exact test may consider: about a second's work.
const MAX_STEPS: usize = 10_000_000;

/// Tables whose log-probabilities differ by less than this are equally likely.
const SAME: f64 = 1e-7;

impl Contingency {
    /// The p-value of Fisher's exact test, for a table of any shape: the probability, given the margins, of the tables
    /// that are no likelier than this one. Empty rows and columns are left out.
    ///
    /// # Errors
    /// Fails unless two rows and two columns hold cases, and for a table with too many rearrangements.
    pub fn fisher(&self) -> Result<f64, StatsError> {
        let mut counts = self.occupied()?;
        if counts.nrows() > counts.ncols() {
            counts.swap_axes(0, 1);
        }
        let [mut columns, mut rows] = [0, 1].map(|axis| counts.sum_axis(Axis(axis)).to_vec());
        let observed =
            counts.rows().into_iter().map(|row| ln_multinomial(&row.to_vec())).sum::<f64>() - ln_multinomial(&columns);
        rows.sort_unstable();
        columns.sort_unstable();

        // Tables are built a column at a time. Pairing first halves with second halves saves visiting every whole.
        // The last column is whatever remains, so it costs nothing and should be the largest.
        let (first_half, second_half) = columns[..columns.len() - 1].split_at(columns.len() / 2);
        let mut budget = MAX_STEPS;
        let mut p = 0.0;
        for (remaining, beginnings) in extend(rows, first_half, &mut budget)? {
            let mut endings: Vec<Paths> =
                extend(remaining, second_half, &mut budget)?.into_values().flatten().collect();
            endings.sort_unstable_by(|a, b| a.ln_each.total_cmp(&b.ln_each));
            let (mut endings, mut unlikely) = (endings.iter().peekable(), 0.0);
            for beginning in beginnings.iter().rev() {
                while let Some(ending) = endings.next_if(|ending| beginning.ln_each + ending.ln_each <= observed + SAME)
                {
                    unlikely += ending.total;
                }
                p += beginning.total * unlikely;
            }
        }
        Ok(p.min(1.0))
    }

    /// The odds ratio of a 2 × 2 table by conditional maximum likelihood, with its exact interval. A cell of 0 makes
    /// the estimate and one limit 0 or infinite.
    ///
    /// # Errors
    /// Fails unless exactly two rows and two columns hold cases, and for margins that are all above 100,000.
    pub fn odds_ratio(&self) -> Result<Interval, StatsError> {
        let counts = self.occupied()?;
        StatsError::check_length("cells", counts.len(), 4)?;
        let (seen, column, rows) = (counts[[0, 0]], counts.column(0).sum(), counts.sum_axis(Axis(1)));
        let (least, most) = (column.saturating_sub(rows[1]), column.min(rows[0]));
        StatsError::check_at_most("cases in the smallest margin", most - least, 100_000)?;
        let ln_ways: Vec<f64> =
            (least..=most).map(|count| ln_choose(rows[0], count) + ln_choose(rows[1], column - count)).collect();

        // The log odds ratio at which the mean of an increasing function of the first cell, less `seen`, is `target`.
        let solve = |function: fn(f64) -> f64, target: f64| {
            let too_low = |ln_ratio: f64| {
                let terms = (least..).zip(&ln_ways).map(|(count, ways)| (count as f64 - seen as f64, ways));
                let terms = terms.map(|(excess, ways)| (excess, ways + excess * ln_ratio));
                let peak = terms.clone().fold(f64::NEG_INFINITY, |peak, term| peak.max(term.1));
                terms.map(|(excess, ln_weight)| (function(excess) - target) * (ln_weight - peak).exp()).sum::<f64>()
                    < 0.0
            };
            bisect(-64.0, 64.0, too_low).exp()
        };
        let estimate = solve(|excess| excess, 0.0);
        let lower = solve(|excess| f64::from(excess >= 0.0), 0.025);
        let upper = solve(|excess| f64::from(excess > 0.0), 0.975);
        Ok(match seen {
            _ if seen == least => Interval { estimate: 0.0, lower: 0.0, upper },
            _ if seen == most => Interval { estimate: f64::INFINITY, lower, upper: f64::INFINITY },
            _ => Interval { estimate, lower, upper },
        })
    }
}

/// Equally likely partial tables.
#[derive(Clone, Copy)]
struct Paths {
    ln_each: f64,
    /// Their probabilities' sum.
    total: f64,
}

/// Partial tables by the sorted row totals that they leave for the other columns, each list by rising probability.
type Stage = BTreeMap<Vec<usize>, Vec<Paths>>;

/// Every way to take columns with the given totals from rows with the given totals.
fn extend(rows: Vec<usize>, columns: &[usize], budget: &mut usize) -> Result<Stage, StatsError> {
    let mut stage = Stage::from([(rows, vec![Paths { ln_each: 0.0, total: 1.0 }])]);
    for &column in columns {
        let mut next = Stage::new();
        for (mut rows, paths) in stage {
            let ln_ways = ln_choose(rows.iter().sum(), column);
            each_column(&mut rows, 0, column, -ln_ways, &mut |remaining, ln_probability| {
                *budget = budget.checked_sub(paths.len() + remaining.len())?;
                let mut remaining = remaining.to_vec();
                remaining.sort_unstable();
                let probability = ln_probability.exp();
                let longer =
                    |path: &Paths| Paths { ln_each: path.ln_each + ln_probability, total: path.total * probability };
                next.entry(remaining).or_default().extend(paths.iter().map(longer));
                Some(())
            })
            .ok_or(StatsError::Undefined {
                what: "Fisher's exact p-value",
                reason: "the table has too many rearrangements to count; use the chi-square test",
            })?;
        }
        next.values_mut().for_each(merge_equal);
        stage = next;
    }
    Ok(stage)
}

/// Takes `wanted` cases from `rows[index..]` in every way, and shows `visit` what remains and the log of the number of
/// ways. Stops when `visit` returns none.
fn each_column(
    rows: &mut [usize],
    index: usize,
    wanted: usize,
    ln_ways: f64,
    visit: &mut impl FnMut(&[usize], f64) -> Option<()>,
) -> Option<()> {
    let Some(&available) = rows.get(index) else { return visit(rows, ln_ways) };
    for taken in wanted.saturating_sub(rows[index + 1..].iter().sum())..=wanted.min(available) {
        rows[index] = available - taken;
        each_column(rows, index + 1, wanted - taken, ln_ways + ln_choose(available, taken), visit)?;
    }
    rows[index] = available;
    Some(())
}

fn merge_equal(paths: &mut Vec<Paths>) {
    paths.sort_unstable_by(|a, b| a.ln_each.total_cmp(&b.ln_each));
    paths.dedup_by(|next, kept| {
        let equal = next.ln_each - kept.ln_each < SAME / 1000.0;
        kept.total += if equal { next.total } else { 0.0 };
        equal
    });
}

fn ln_choose(from: usize, count: usize) -> f64 {
    ln_binomial(from as u64, count as u64)
}

/// The log of the number of ways to deal cases into groups of the given sizes.
fn ln_multinomial(sizes: &[usize]) -> f64 {
    sizes.iter().fold((0, 0.0), |(dealt, ways), &size| (dealt + size, ways + ln_choose(dealt + size, size))).1
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::Rng;

    /// Deals the column labels to the cases in every order. A table is likelier as its cells' factorials are smaller.
    fn by_every_deal(rows: &[usize], columns: &[usize]) -> f64 {
        let rarity = |labels: &[usize]| {
            Contingency::cross(rows, labels)
                .unwrap()
                .counts()
                .iter()
                .map(|&count| (1..=count).product::<usize>())
                .product::<usize>()
        };
        let sorted =
            |labels: &[usize]| [0, 1, 2, 3].map(|level| labels.iter().filter(|&&label| label == level).count());
        let deals = (0..1_usize << 16).map(|code| [0, 2, 4, 6, 8, 10, 12, 14].map(|shift| code >> shift & 3));
        let rarities: Vec<usize> =
            deals.filter(|labels| sorted(labels) == sorted(columns)).map(|labels| rarity(&labels)).collect();
        rarities.iter().filter(|&&other| other >= rarity(columns)).count() as f64 / rarities.len() as f64
    }

    #[test]
    fn the_exact_test_agrees_with_every_deal_of_eight_cases() {
        for seed in 0..18 {
            let mut rng = Rng::new(seed, 0);
            let mut labels = |levels| [0, 1].into_iter().chain((2..8).map(|_| rng.below(levels))).collect::<Vec<_>>();
            let (rows, columns) = (labels(2 + seed as usize % 3), labels(2 + seed as usize / 6));
            let p = Contingency::cross(&rows, &columns).unwrap().fisher().unwrap();
            assert_relative_eq!(p, by_every_deal(&rows, &columns), max_relative = 1e-12);
        }
    }

    #[test]
    fn the_odds_ratio_of_two_cases_matches_a_hand_derivation() {
        // The first cell is 1 with probability ψ / (1 + ψ), which is 0.025 at ψ = 1/39.
        let ratio = Contingency::new(&[[1, 0], [0, 1]]).unwrap().odds_ratio().unwrap();
        assert_relative_eq!(ratio.lower, 1.0 / 39.0, max_relative = 1e-12);
        assert_eq!(ratio.estimate, f64::INFINITY);
    }

    #[test]
    fn a_table_with_too_many_rearrangements_is_refused() {
        let error = Contingency::new(&[[50; 40]; 40]).unwrap().fisher().unwrap_err();
        assert!(error.to_string().contains("use the chi-square test"));
    }
}
