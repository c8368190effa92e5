use radiomics_core::FeatureTable;
use radiomics_stats::{Adjustment, Moments, RankSumMethod, StatsError, Variances, rank_sum, t_test};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Selection;

/// The test that compares a column between two classes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ScreeningTest {
    /// Wilcoxon's rank-sum test by the normal approximation, so that columns with and without ties are comparable.
    #[default]
    RankSum,
    /// Welch's t-test.
    Welch,
    /// Student's t-test.
    Student,
}

impl ScreeningTest {
    /// The p-value of each column, or none for a constant one.
    pub(crate) fn p_values(self, table: &FeatureTable, classes: &[bool]) -> Result<Vec<Option<f64>>, StatsError> {
        StatsError::check_table(table)?;
        StatsError::check_classes(classes, table.row_count())?;
        let values = table.values();
        let p_value = |position: usize| {
            let column = values.column(position);
            let of_class =
                |wanted| column.iter().zip(classes).filter(|pair| *pair.1 == wanted).map(|pair| *pair.0).collect();
            let groups: [Vec<f64>; 2] = [true, false].map(of_class);
            (!Moments::of(column).is_constant()).then(|| self.p_value(&groups[0], &groups[1])).transpose()
        };
        (0..values.ncols()).into_par_iter().map(p_value).collect()
    }

    fn p_value(self, positive: &[f64], negative: &[f64]) -> Result<f64, StatsError> {
        let variances = match self {
            Self::RankSum => return Ok(rank_sum(positive, negative, RankSumMethod::Normal)?.p),
            Self::Welch => Variances::Unequal,
            Self::Student => Variances::Equal,
        };
        match t_test(positive, negative, variances) {
            // The column varies, but in neither class: t is infinite.
            Err(StatsError::Undefined { .. }) => Ok(0.0),
            test => Ok(test?.p),
        }
    }
}

/// Tests each column alone, and keeps those that stay significant after adjusting for the number of tests.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Screening {
    /// The test that [`Screening::fit`] uses; the rank-sum test by default.
    pub test: ScreeningTest,
    /// Benjamini and Hochberg's by default.
    pub adjustment: Adjustment,
    /// The largest adjusted p-value that is kept; 0.05 by default.
    pub level: f64,
}

impl Default for Screening {
    fn default() -> Self {
        Self { test: ScreeningTest::default(), adjustment: Adjustment::default(), level: 0.05 }
    }
}

/// The result of a [`Screening`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Screened {
    /// The significant columns, in their original order.
    pub selection: Selection,
    /// The p-value of every column. A constant one has none, and does not count as a test.
    pub p: Vec<Option<f64>>,
    /// The same, adjusted.
    pub adjusted_p: Vec<Option<f64>>,
}

impl Screening {
    /// Compares each column between the classes.
    ///
    /// # Errors
    /// Names a column with a missing value; fails unless both classes occur, with enough rows for the test.
    pub fn fit(&self, table: &FeatureTable, classes: &[bool]) -> Result<Screened, StatsError> {
        let Screened { selection, p, adjusted_p } =
            self.fit_p_values(table.names(), &self.test.p_values(table, classes)?)?;
        Ok(Screened { selection: selection.with_constant(table.names(), |column| p[column].is_none()), p, adjusted_p })
    }

    /// Screens by the p-values of any other test, such as one-feature Cox fits. A column without one is not kept.
    ///
    /// # Errors
    /// Fails for lists of different lengths, or a p-value or level outside 0 to 1.
    pub fn fit_p_values(&self, names: &[String], p: &[Option<f64>]) -> Result<Screened, StatsError> {
        StatsError::check_setting("level", self.level, 0.0..=1.0, "between 0 and 1")?;
        StatsError::check_length("p-values", p.len(), names.len())?;
        let mut adjusted = self.adjustment.apply(&p.iter().flatten().copied().collect::<Vec<_>>())?.into_iter();
        let adjusted_p: Vec<Option<f64>> = p.iter().map(|p| p.and_then(|_| adjusted.next())).collect();
        let kept = (0..names.len()).filter(|&column| adjusted_p[column].is_some_and(|p| p <= self.level));
        Ok(Screened { selection: Selection::at(names, kept), p: p.to_vec(), adjusted_p })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_test_keeps_the_separators_alone() {
        let column = |value: fn(u8) -> u8| (0..20).map(|row| f64::from(value(row))).collect();
        let columns = [
            ("flat", column(|_| 1)),
            ("noise", column(|row| row % 2)),
            ("trend", column(|row| row)),
            ("step", column(|row| row / 10)),
        ];
        let table = FeatureTable::from_columns(columns).unwrap();
        let classes: Vec<bool> = (0..20).map(|row| row >= 10).collect();
        for test in [ScreeningTest::RankSum, ScreeningTest::Welch, ScreeningTest::Student] {
            let screened = Screening { test, ..Screening::default() }.fit(&table, &classes).unwrap();
            assert_eq!(screened.selection.columns(), ["trend", "step"]);
            assert_eq!(screened.selection.constant(), ["flat"]);
            assert_eq!(screened.adjusted_p[..2], [None, Some(1.0)]);
        }
    }
}
