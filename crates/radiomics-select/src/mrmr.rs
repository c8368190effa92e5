use ndarray::{Array1, ArrayView1};
use radiomics_core::FeatureTable;
use radiomics_stats::{Correlation, StatsError};
use serde::{Deserialize, Serialize};

use crate::Selection;
use crate::columns::UnitColumns;
use crate::selection::first_best;

/// How mRMR weighs a column's relevance to the class against its mean redundancy with the columns already picked.
///
/// Mutual information `I` is in bits, after coding each value as below, within or above one standard deviation of its
/// column's mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MrmrRule {
    /// `I(x; class) − mean I(x; picked)`.
    #[default]
    Mid,
    /// `I(x; class) / (mean I(x; picked) + 0.0001)`.
    Miq,
    /// The analysis of variance's F over the mean absolute Pearson correlation, each counted as at least 0.001.
    Fcq,
}

/// Minimum-redundancy maximum-relevance selection (Ding and Peng 2005): picks the most relevant column, then
/// repeatedly the best by its rule. A tie goes to the earlier column, and a constant column is never picked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mrmr {
    /// How many columns to pick, if there are as many; 15 by default.
    pub count: usize,
    /// The difference of mutual informations by default.
    pub rule: MrmrRule,
}

impl Default for Mrmr {
    fn default() -> Self {
        Self { count: 15, rule: MrmrRule::default() }
    }
}

impl Mrmr {
    /// The columns in the order picked, each with the score that it won by.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for under three rows, and unless both classes occur.
    pub fn fit(&self, table: &FeatureTable, classes: &[bool]) -> Result<Selection, StatsError> {
        let (columns, measure) = self.prepare(table, classes)?;
        let relevance = measure.relevance(&columns, classes);
        let mut candidates = columns.varying();
        let mut redundancy = vec![0.0; relevance.len()];
        let (mut picked, mut scores) = (Vec::new(), Vec::new());
        while picked.len() < self.count {
            if let Some(&last) = picked.last() {
                candidates.iter().for_each(|&column| redundancy[column] += measure.redundancy(&columns, column, last));
            }
            let score = |&column: &usize| match (self.rule, redundancy[column] / picked.len() as f64) {
                _ if picked.is_empty() => relevance[column],
                (MrmrRule::Mid, mean) => relevance[column] - mean,
                (MrmrRule::Miq, mean) => relevance[column] / (mean + 1e-4),
                (MrmrRule::Fcq, mean) => relevance[column] / mean,
            };
            let Some(best) = first_best(candidates.iter().map(score)) else { break };
            scores.push(score(&candidates[best]));
            picked.push(candidates.remove(best));
        }
        let names = table.names();
        Ok(Selection::at(names, picked).with_scores(scores).with_constant(names, |column| columns.constant[column]))
    }

    /// Each column's relevance under the rule: its mutual information with the class, or its F. A constant one has 0.
    ///
    /// # Errors
    /// Fails as [`Mrmr::fit`] does.
    pub fn relevance(&self, table: &FeatureTable, classes: &[bool]) -> Result<Vec<f64>, StatsError> {
        self.prepare(table, classes).map(|(columns, measure)| measure.relevance(&columns, classes))
    }

    fn prepare(&self, table: &FeatureTable, classes: &[bool]) -> Result<(UnitColumns, Measure), StatsError> {
        StatsError::check_classes(classes, table.row_count())?;
        StatsError::check_at_least("rows", table.row_count(), 3)?;
        let columns = UnitColumns::new(table, Correlation::Pearson)?;
        let measure = match self.rule {
            MrmrRule::Fcq => Measure::Correlation,
            MrmrRule::Mid | MrmrRule::Miq => Measure::Information {
                states: columns.values.rows().into_iter().map(States::of_unit_column).collect(),
                n_log_n: (0..=table.row_count()).map(|n| n as f64 * (n.max(1) as f64).log2()).collect(),
            },
        };
        Ok((columns, measure))
    }
}

enum Measure {
    Correlation,
    Information { states: Vec<States>, n_log_n: Vec<f64> },
}

impl Measure {
    fn relevance(&self, columns: &UnitColumns, classes: &[bool]) -> Vec<f64> {
        let target: Array1<f64> = classes.iter().map(|&class| f64::from(class)).collect();
        match self {
            Self::Correlation => {
                // For two classes F = (n − 2) r² / (1 − r²); the floor keeps a perfect separator's finite.
                let (n, positives) = (classes.len() as f64, target.sum());
                let centred = target - positives / n;
                let r_squared = columns.values.dot(&centred).pow2() / (positives * (1.0 - positives / n));
                r_squared.iter().map(|r2| (n - 2.0) * r2 / (1.0 - r2).max(f64::EPSILON)).collect()
            }
            Self::Information { states, n_log_n } => {
                let target = States::beyond(target.view(), 0.5);
                states.iter().map(|column| column.information(&target, n_log_n)).collect()
            }
        }
    }

    fn redundancy(&self, columns: &UnitColumns, a: usize, b: usize) -> f64 {
        match self {
            Self::Correlation => columns.values.row(a).dot(&columns.values.row(b)).abs().max(0.001),
            Self::Information { states, n_log_n } => states[a].information(&states[b], n_log_n),
        }
    }
}

/// A column in three states: a bit for each low row and for each high row, 64 rows to a pair of words.
struct States {
    words: Vec<[u64; 2]>,
    counts: [usize; 2],
}

impl States {
    fn of_unit_column(column: ArrayView1<'_, f64>) -> Self {
        let standard_deviation = (column.len() as f64 - 1.0).sqrt().recip();
        let states = Self::beyond(column, standard_deviation * (1.0 + 1e-12));
        // An evenly split two-valued column lies wholly within one deviation, and would otherwise look constant.
        if states.counts == [0, 0] { Self::beyond(column, 0.0) } else { states }
    }

    fn beyond(column: ArrayView1<'_, f64>, limit: f64) -> Self {
        let mut words = vec![[0_u64; 2]; column.len().div_ceil(64)];
        for (row, &value) in column.iter().enumerate() {
            words[row / 64][0] |= u64::from(value < -limit) << (row % 64);
            words[row / 64][1] |= u64::from(value > limit) << (row % 64);
        }
        let counts = [0, 1].map(|state| words.iter().map(|word| word[state].count_ones() as usize).sum());
        Self { words, counts }
    }

    /// The mutual information in bits, given `n log₂ n` for every count up to the number of rows.
    fn information(&self, other: &Self, n_log_n: &[f64]) -> f64 {
        let rows = n_log_n.len() - 1;
        let shared = |a: usize, b: usize| {
            self.words.iter().zip(&other.words).map(|(x, y)| (x[a] & y[b]).count_ones() as usize).sum::<usize>()
        };
        let with_rest = |[low, high]: [usize; 2], total: usize| [low, high, total - low - high];
        let (own, others) = (with_rest(self.counts, rows), with_rest(other.counts, rows));
        let [low, high] = [0, 1].map(|state| with_rest([shared(state, 0), shared(state, 1)], own[state]));
        let middle = [0, 1, 2].map(|state| others[state] - low[state] - high[state]);
        let sum = |counts: [usize; 3]| counts.iter().map(|&count| n_log_n[count]).sum::<f64>();
        ((sum(low) + sum(high) + sum(middle) - sum(own) - sum(others) + n_log_n[rows]) / rows as f64).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(radiomics_test_support::seeded(64))]

        #[test]
        fn bit_counts_give_the_information_of_the_definition(rows in prop::collection::vec([-1..2_i8, -1..2_i8], 1..150)) {
            let share = |test: &dyn Fn(&[i8; 2]) -> bool| rows.iter().filter(|row| test(row)).count() as f64 / rows.len() as f64;
            let pointwise = |row: &[i8; 2]| (share(&|r| r == row) / share(&|r| r[0] == row[0]) / share(&|r| r[1] == row[1])).log2();
            let expected = rows.iter().map(pointwise).sum::<f64>() / rows.len() as f64;
            let [a, b] = [0, 1].map(|i| States::beyond(Array1::from_iter(rows.iter().map(|row| f64::from(row[i]))).view(), 0.5));
            let n_log_n: Vec<f64> = (0..=rows.len()).map(|n| n as f64 * (n.max(1) as f64).log2()).collect();
            prop_assert!((a.information(&b, &n_log_n) - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn a_copy_of_a_picked_column_comes_after_a_weaker_new_one() {
        let strong = vec![0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0];
        let weak = vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
        let columns = [("flat", vec![1.0; 8]), ("strong", strong.clone()), ("copy", strong), ("weak", weak)];
        let table = FeatureTable::from_columns(columns).unwrap();
        let classes = [false, false, false, false, true, true, true, true];
        for rule in [MrmrRule::Mid, MrmrRule::Miq] {
            let selection = Mrmr { count: 9, rule }.fit(&table, &classes).unwrap();
            assert_eq!(selection.columns(), ["strong", "weak", "copy"]);
            assert_eq!(selection.constant(), ["flat"]);
        }
    }

    #[test]
    fn the_class_itself_has_one_bit_and_a_finite_f() {
        let table = FeatureTable::from_columns([("class", vec![0.0, 0.0, 1.0, 1.0])]).unwrap();
        let relevance = |rule| Mrmr { count: 1, rule }.relevance(&table, &[false, false, true, true]).unwrap()[0];
        assert_eq!(relevance(MrmrRule::Mid), 1.0);
        assert!((1e15..f64::MAX).contains(&relevance(MrmrRule::Fcq)));
    }
}
