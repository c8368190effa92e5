use radiomics_core::FeatureTable;
use radiomics_stats::{CrossValidation, Patients, Split, StatsError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Selection;

/// Runs a selector on the training part of many folds, and keeps the columns that it picks most often.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelectionFrequency {
    /// How many columns to keep, if as many were ever picked; 15 by default.
    pub count: usize,
    /// 100 repeats of three folds by default.
    pub validation: CrossValidation,
}

impl Default for SelectionFrequency {
    fn default() -> Self {
        Self { count: 15, validation: CrossValidation { folds: 3, repeats: 100 } }
    }
}

impl SelectionFrequency {
    /// Calls `select` with each training part's table and its rows in `table`. The result's scores are the shares of
    /// parts in which each column was picked; of two equally frequent columns, the one picked earlier on average leads.
    ///
    /// # Errors
    /// Fails if the folds cannot be drawn, and passes on the first error of `select`.
    pub fn fit(
        &self,
        table: &FeatureTable,
        strata: &[impl Ord],
        patients: &Patients,
        seed: u64,
        select: impl Fn(&FeatureTable, &[usize]) -> Result<Selection, StatsError> + Sync,
    ) -> Result<Selection, StatsError> {
        StatsError::check_length("strata", strata.len(), table.row_count())?;
        let splits: Vec<Split> =
            self.validation.draw(strata, patients, seed)?.iter().flat_map(|folds| folds.splits()).collect();
        let selections: Vec<_> =
            splits.par_iter().map(|split| select(&table.rows(&split.train)?, &split.train)).collect();

        let (mut picks, mut places) = (vec![0_usize; table.names().len()], vec![0; table.names().len()]);
        for selection in selections {
            for (place, name) in selection?.columns().iter().enumerate() {
                let column = table.position(name)?;
                picks[column] += 1;
                places[column] += place;
            }
        }
        let mut ranked: Vec<usize> = (0..picks.len()).filter(|&column| picks[column] > 0).collect();
        ranked.sort_by_key(|&column| (std::cmp::Reverse(picks[column]), places[column]));
        ranked.truncate(self.count);
        let shares = ranked.iter().map(|&column| picks[column] as f64 / splits.len() as f64).collect();
        Ok(Selection::at(table.names(), ranked).with_scores(shares))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_ranked_by_share_and_then_by_place() {
        let table = FeatureTable::new(["a", "b", "c", "d"], ndarray::Array2::zeros((6, 4))).unwrap();
        // Row 0 is in two of every three training parts.
        let select = |_: &FeatureTable, rows: &[usize]| {
            Ok(Selection::new(["c", "b", "a"].into_iter().take(2 + usize::from(rows[0] == 0))))
        };
        let selection =
            SelectionFrequency::default().fit(&table, &[0; 6], &Patients::one_row_each(6), 0, select).unwrap();
        assert_eq!(selection.columns(), ["c", "b", "a"]);
        assert_eq!(selection.scores(), [1.0, 1.0, 2.0 / 3.0]);
    }
}
