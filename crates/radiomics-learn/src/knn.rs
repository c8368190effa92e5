use ndarray::{Array2, ArrayView1, ArrayView2};
use radiomics_core::FeatureTable;
use radiomics_stats::StatsError;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::{check_model, named_values, training_values};

/// How much each neighbour counts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Vote {
    /// All alike.
    #[default]
    Uniform,
    /// By the inverse of its distance. If any neighbours lie at distance 0, only they count.
    Distance,
}

/// The k-nearest-neighbour classifier, by Euclidean distance: scale the columns first. Of training rows at the same
/// distance, the earlier is nearer.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_learn::{Knn, Vote};
/// let table = FeatureTable::from_columns([("x", vec![0.0, 4.0, 9.0])])?;
/// let model = Knn { neighbours: 2, vote: Vote::Distance }.fit(&table, &[true, false, false])?;
/// assert_eq!(model.predict(&FeatureTable::from_columns([("x", vec![1.0, 0.0, 7.0])])?)?, [0.75, 1.0, 0.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knn {
    /// The number of neighbours; 5 by default.
    pub neighbours: usize,
    /// Uniform by default.
    pub vote: Vote,
}

impl Default for Knn {
    fn default() -> Self {
        Self { neighbours: 5, vote: Vote::Uniform }
    }
}

impl Knn {
    /// Stores the training rows.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for one class, no neighbours or fewer rows than neighbours.
    pub fn fit(&self, table: &FeatureTable, classes: &[bool]) -> Result<KnnModel, StatsError> {
        StatsError::check_classes(classes, table.row_count())?;
        self.check(table.row_count())?;
        let values = by_column(training_values(table)?);
        Ok(KnnModel { settings: *self, columns: table.names().to_vec(), values, classes: classes.to_vec() })
    }

    pub(crate) fn check(&self, training_rows: usize) -> Result<(), StatsError> {
        StatsError::check_at_least("neighbours", self.neighbours, 1)?;
        StatsError::check_at_least("training rows for this number of neighbours", training_rows, self.neighbours)
    }
}

/// A fitted [`Knn`]. It holds the training rows' values and classes, so store it as you would that table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnnModel {
    settings: Knn,
    columns: Vec<String>,
    /// Columns by training rows.
    values: Array2<f64>,
    classes: Vec<bool>,
}

impl KnnModel {
    /// The positive neighbours' share of the vote, for each row.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        check_model(self.values.dim() == (self.columns.len(), self.classes.len()), "its training rows are incomplete")?;
        self.settings.check(self.classes.len())?;
        let values = named_values(table, &self.columns)?;
        let predict = |row: usize| {
            let distances = squared_distances(self.values.view(), values.row(row));
            Nearest::among(self.settings, &distances, &self.classes).positive_share()
        };
        let shares: Vec<f64> = (0..values.nrows()).into_par_iter().map(predict).collect();
        StatsError::check_finite("predictions", &shares)?;
        Ok(shares)
    }

    /// The columns that it reads.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }
}

/// Columns by rows, with each column's values side by side in memory so that loops over rows use vector instructions.
pub(crate) fn by_column(values: ArrayView2<'_, f64>) -> Array2<f64> {
    values.t().as_standard_layout().into_owned()
}

/// The squared distance from `point` to each row of a table held [`by_column`].
pub(crate) fn squared_distances(columns: ArrayView2<'_, f64>, point: ArrayView1<'_, f64>) -> Vec<f64> {
    let mut distances = vec![0.0; columns.ncols()];
    for (column, own) in columns.outer_iter().zip(point) {
        ndarray::aview_mut1(&mut distances).zip_mut_with(&column, |sum, value| *sum += (value - own).powi(2));
    }
    distances
}

/// The squared distances and classes of the nearest rows seen so far, nearest first.
#[derive(Clone)]
pub(crate) struct Nearest {
    vote: Vote,
    rows: Vec<(f64, bool)>,
}

impl Nearest {
    pub(crate) fn new(settings: Knn) -> Self {
        Self { vote: settings.vote, rows: vec![(f64::INFINITY, false); settings.neighbours] }
    }

    pub(crate) fn among(settings: Knn, squared_distances: &[f64], classes: &[bool]) -> Self {
        let mut nearest = Self::new(settings);
        squared_distances.iter().zip(classes).for_each(|(&distance, &class)| nearest.offer(distance, class));
        nearest
    }

    /// The squared distance of the farthest of them.
    pub(crate) fn radius(&self) -> f64 {
        self.rows.last().map_or(0.0, |row| row.0)
    }

    #[inline]
    pub(crate) fn offer(&mut self, squared_distance: f64, class: bool) {
        if squared_distance < self.radius() {
            let mut place = self.rows.len() - 1;
            while place > 0 && self.rows[place - 1].0 > squared_distance {
                self.rows[place] = self.rows[place - 1];
                place -= 1;
            }
            self.rows[place] = (squared_distance, class);
        }
    }

    pub(crate) fn positive_share(&self) -> f64 {
        let touching = self.rows.first().is_some_and(|row| row.0 == 0.0);
        let (mut positive, mut total) = (0.0, 0.0);
        for &(squared_distance, class) in &self.rows {
            let weight = match self.vote {
                Vote::Uniform => 1.0,
                Vote::Distance if touching => f64::from(squared_distance == 0.0),
                Vote::Distance => squared_distance.sqrt().recip(),
            };
            positive += weight * f64::from(class);
            total += weight;
        }
        positive / total
    }
}
