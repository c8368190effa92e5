use ndarray::{Array2, ArrayView1, ArrayView2, Axis, Zip};
use radiomics_core::FeatureTable;
use radiomics_select::Scorer;
use radiomics_stats::{Confusion, Folds, StatsError, auc};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Knn;
use crate::input::training_values;
use crate::knn::{Nearest, by_column, squared_distances};

/// How probabilities are judged against classes. Higher is better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows called correctly, a probability above one half meaning positive.
    #[default]
    Accuracy,
    /// The mean of sensitivity and specificity, by the same calls.
    BalancedAccuracy,
    /// The area under the ROC curve.
    Auc,
}

impl Metric {
    /// The metric of some rows.
    ///
    /// # Errors
    /// Fails for no rows or a missing probability and, except for accuracy, unless both classes occur.
    pub fn of(&self, probabilities: &[f64], classes: &[bool]) -> Result<f64, StatsError> {
        let confusion = || Confusion::at_threshold(probabilities, classes, 0.5_f64.next_up());
        let value = match self {
            Self::Accuracy => confusion()?.accuracy().map(|accuracy| accuracy.estimate),
            Self::BalancedAccuracy => confusion()?.balanced_accuracy(),
            Self::Auc => Some(auc(probabilities, classes)?),
        };
        value.ok_or(StatsError::Undefined { what: "the metric", reason: "the rows lack a class" })
    }
}

/// Scores sets of columns by a [`Knn`]'s mean metric over folds, for backward selection.
///
/// All the removals of a step share one pass over the distances.
#[derive(Debug, Clone)]
pub struct KnnScorer<'a> {
    knn: Knn,
    metric: Metric,
    table: &'a FeatureTable,
    folds: Vec<Fold>,
}

#[derive(Debug, Clone)]
struct Fold {
    /// Columns by training rows.
    train: Array2<f64>,
    train_classes: Vec<bool>,
    /// Held-out rows by columns.
    test: Array2<f64>,
    test_classes: Vec<bool>,
}

impl<'a> KnnScorer<'a> {
    /// A scorer of the columns of `table`. Draw the folds by patient if the table holds over-sampled copies.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for one class, folds of other rows, or too few training rows.
    pub fn new(
        knn: Knn,
        metric: Metric,
        table: &'a FeatureTable,
        classes: &[bool],
        folds: &Folds,
    ) -> Result<Self, StatsError> {
        StatsError::check_classes(classes, table.row_count())?;
        StatsError::check_length("fold numbers", folds.numbers().len(), table.row_count())?;
        let values = training_values(table)?;
        let classes_of = |rows: &[usize]| rows.iter().map(|&row| classes[row]).collect();
        let folds = folds.splits().map(|split| {
            knn.check(split.train.len())?;
            Ok(Fold {
                train: by_column(values.select(Axis(0), &split.train).view()),
                train_classes: classes_of(&split.train),
                test: values.select(Axis(0), &split.test),
                test_classes: classes_of(&split.test),
            })
        });
        Ok(Self { knn, metric, table, folds: folds.collect::<Result<_, StatsError>>()? })
    }

    /// The mean metric of `count` models, given a function from a held-out row to its neighbours under each.
    fn mean_scores(
        &self,
        columns: &[&str],
        count: usize,
        neighbours: impl Fn(ArrayView2<'_, f64>, &[bool], ArrayView1<'_, f64>) -> Vec<Nearest> + Sync,
    ) -> Result<Vec<f64>, StatsError> {
        let positions = columns.iter().map(|name| self.table.position(name)).collect::<Result<Vec<_>, _>>()?;
        let mut sums = vec![0.0; count];
        for fold in &self.folds {
            let (train, test) = (fold.train.select(Axis(0), &positions), fold.test.select(Axis(1), &positions));
            let predict =
                |row| neighbours(train.view(), &fold.train_classes, row).iter().map(Nearest::positive_share).collect();
            let shares: Vec<Vec<f64>> = (0..test.nrows()).into_par_iter().map(|row| predict(test.row(row))).collect();
            for (model, sum) in sums.iter_mut().enumerate() {
                *sum += self.metric.of(&shares.iter().map(|row| row[model]).collect::<Vec<_>>(), &fold.test_classes)?;
            }
        }
        Ok(sums.into_iter().map(|sum| sum / self.folds.len() as f64).collect())
    }

    /// The neighbours of `point` without each column in turn.
    fn neighbours_without_each(
        &self,
        train: ArrayView2<'_, f64>,
        classes: &[bool],
        point: ArrayView1<'_, f64>,
    ) -> Vec<Nearest> {
        let (mut distances, mut largest_terms) = (vec![0.0; classes.len()], vec![0.0; classes.len()]);
        for (column, own) in train.outer_iter().zip(point) {
            Zip::from(&mut distances[..]).and(&mut largest_terms[..]).and(column).for_each(|sum, largest, value| {
                let term = (value - own).powi(2);
                *sum += term;
                *largest = if term > *largest { term } else { *largest };
            });
        }
        // Removing a column brings no neighbour farther, and no row nearer than by its largest term. That rules out
        // most rows for every removal at once.
        let radius = Nearest::among(self.knn, &distances, classes).radius();
        let within_reach = |&row: &usize| distances[row] * (1.0 - 1e-9) - largest_terms[row] <= radius;

        let mut nearest = vec![Nearest::new(self.knn); point.len()];
        let mut terms = vec![(0.0, 0.0); point.len()];
        for row in (0..classes.len()).filter(within_reach) {
            // Adding the terms before and after a column, unlike subtracting its own, is exact however large that is.
            let mut sum = 0.0;
            for (((term, before), value), own) in terms.iter_mut().zip(train.column(row)).zip(point) {
                (*term, *before) = ((value - own).powi(2), sum);
                sum += *term;
            }
            let mut after = 0.0;
            for (&(term, before), nearest) in terms.iter().zip(&mut nearest).rev() {
                nearest.offer(before + after, classes[row]);
                after += term;
            }
        }
        nearest
    }
}

impl Scorer for KnnScorer<'_> {
    fn score(&self, columns: &[&str]) -> Result<f64, StatsError> {
        let scores = self.mean_scores(columns, 1, |train, classes, point| {
            vec![Nearest::among(self.knn, &squared_distances(train, point), classes)]
        });
        Ok(scores?[0])
    }

    fn score_removals(&self, columns: &[&str]) -> Result<Vec<f64>, StatsError> {
        self.mean_scores(columns, columns.len(), |train, classes, point| {
            self.neighbours_without_each(train, classes, point)
        })
    }
}

#[cfg(test)]
mod tests {
    use radiomics_stats::{Patients, Rng};

    use super::*;
    use crate::Vote;

    #[test]
    fn shared_work_gives_the_scores_of_separate_models() {
        for seed in 0..24 {
            let mut rng = Rng::new(seed, 0);
            // Whole numbers make ties; the huge column would swamp the others if it were subtracted.
            let value = |(_, column)| match seed % 3 {
                0 => rng.normal(),
                1 => rng.below(3) as f64,
                _ => rng.normal() * if column == 2 { 1e12 } else { 1.0 },
            };
            let names = ["a", "b", "c", "d", "e"];
            let table = FeatureTable::new(names, Array2::from_shape_fn((60, 5), value)).unwrap();
            let classes: Vec<bool> = (0..60).map(|row| row % 3 == 0).collect();
            let folds = Folds::stratified(&classes, &Patients::one_row_each(60), 3, &mut rng).unwrap();
            let knn = Knn { neighbours: 1 + rng.below(6), vote: [Vote::Uniform, Vote::Distance][rng.below(2)] };
            let metric = [Metric::Accuracy, Metric::BalancedAccuracy, Metric::Auc][rng.below(3)];

            let classes_of = |rows: &[usize]| rows.iter().map(|&row| classes[row]).collect::<Vec<_>>();
            let refit = |columns: &[&str]| {
                let scores = folds.splits().map(|split| {
                    let model = knn.fit(&table.select(columns)?.rows(&split.train)?, &classes_of(&split.train))?;
                    metric.of(&model.predict(&table.rows(&split.test)?)?, &classes_of(&split.test))
                });
                Ok(scores.sum::<Result<f64, StatsError>>()? / 3.0)
            };
            let scorer = KnnScorer::new(knn, metric, &table, &classes, &folds).unwrap();
            assert_eq!(scorer.score(&names), refit.score(&names));
            assert_eq!(scorer.score_removals(&names), refit.score_removals(&names));
        }
    }
}
