use ndarray::ArrayView2;
use radiomics_core::FeatureTable;
use radiomics_stats::{Patients, Rng, StatsError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Node;
use super::grow::{Draw, Limits, RankedColumn, gain, grow};
use super::routes::Routes;
use crate::Target;
use crate::input::{check_model, named_values, training_values};

/// How many trees are grown or assessed side by side before their results are added up.
const BATCH: usize = 128;

/// How many of `p` columns each split of a [`Forest`] tries: always at least one, and at most all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Candidates {
    /// `⌊√p⌋`.
    #[default]
    Sqrt,
    /// `⌊log₂ p⌋`.
    Log2,
    /// `⌊p / 3⌋`.
    Third,
    /// All of them, which makes the forest plain bagging.
    All,
    /// This many.
    #[serde(untagged)]
    Count(usize),
}

impl Candidates {
    pub(super) fn among(self, columns: usize) -> usize {
        let count = match self {
            Self::Sqrt => columns.isqrt(),
            Self::Log2 => columns.checked_ilog2().unwrap_or(0) as usize,
            Self::Third => columns / 3,
            Self::All => columns,
            Self::Count(count) => count,
        };
        count.min(columns).max(1)
    }
}

/// A random forest for a class or a number: the mean of trees, each grown on a bootstrap sample of the patients and
/// trying random columns at each split.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_learn::Forest;
/// # use radiomics_stats::Patients;
/// let table = FeatureTable::from_columns([("volume", (0..40).map(f64::from).collect())])?;
/// let classes: Vec<bool> = (0..40).map(|row| row >= 20).collect();
/// let model = Forest::default().fit(&table, &classes, &Patients::one_row_each(40), 0)?;
/// assert_eq!(model.predict(&FeatureTable::from_columns([("volume", vec![2.0, 38.0])])?)?, [0.0, 1.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// The number of trees; 500 by default.
    pub trees: usize,
    /// The columns tried at each split; the root of their number by default.
    pub candidates: Candidates,
    /// The most splits between root and leaf; unlimited by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "zero_as_no_limit")]
    pub max_depth: Option<usize>,
    /// The fewest rows in a node that is split, counting each as often as it was drawn; 2 by default.
    pub min_split: usize,
    /// The fewest rows in a leaf, counted likewise; 1 by default.
    pub min_leaf: usize,
    /// Whether each tree sees a bootstrap sample, as by default, or every row.
    pub bootstrap: bool,
}

/// TOML has no null, so a file says 0 for no limit.
fn zero_as_no_limit<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    Ok(Option::<usize>::deserialize(deserializer)?.filter(|&depth| depth > 0))
}

impl Default for Forest {
    fn default() -> Self {
        Self { trees: 500, candidates: Candidates::Sqrt, max_depth: None, min_split: 2, min_leaf: 1, bootstrap: true }
    }
}

/// A forest, with what the rows that each tree did not see say of it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ForestAssessment {
    /// The model that [`Forest::fit`] gives.
    pub model: ForestModel,
    /// For each row, the mean prediction of the trees that did not see its patient, if there are any.
    pub out_of_bag: Vec<Option<f64>>,
    /// For each column, how much a tree's mean squared error on the rows that it did not see rises when the column is
    /// shuffled among them, averaged over the trees.
    pub permutation_importance: Vec<f64>,
}

impl Forest {
    /// The most trees allowed.
    pub const MAX_TREES: usize = 100_000;

    /// Grows the trees. A tree sees all the rows of a patient or none, over-sampled copies included.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for targets that do not vary, and for no trees or too many.
    pub fn fit(
        &self,
        table: &FeatureTable,
        targets: &[impl Target],
        patients: &Patients,
        seed: u64,
    ) -> Result<ForestModel, StatsError> {
        self.check()?;
        let training = Training::new(table, targets, patients, seed)?;
        let (mut trees, mut gains) = (Vec::with_capacity(self.trees), vec![0.0; table.names().len()]);
        for nodes in in_batches(self.trees, |tree| training.grow(self, tree)) {
            for (node, branch) in nodes.iter().filter_map(|node| Some((node, node.branch?))) {
                gains[branch.column] += gain(&nodes, node);
            }
            trees.push(Routes::new(&nodes));
        }
        let total = gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let importance = gains.iter().map(|gain| gain / total).collect();
        Ok(ForestModel { columns: table.names().to_vec(), importance, trees })
    }

    /// Grows the trees, and tests each on the rows that it did not see.
    ///
    /// # Errors
    /// Fails as [`Forest::fit`] does, and without the bootstrap.
    pub fn assess(
        &self,
        table: &FeatureTable,
        targets: &[impl Target],
        patients: &Patients,
        seed: u64,
    ) -> Result<ForestAssessment, StatsError> {
        if !self.bootstrap {
            return Err(StatsError::Undefined { what: "the out-of-bag error", reason: "`bootstrap` is off" });
        }
        let model = self.fit(table, targets, patients, seed)?;
        let targets = Target::to_numbers(targets, table.row_count())?;
        let test_tree = |tree: usize| {
            let (weights, mut rng) = self.bag(patients, seed, tree);
            let unseen = (0..weights.len()).filter(|&row| weights[row] == 0).collect();
            TreeTest::new(&model.trees[tree], table.values(), &targets, unseen, &mut rng)
        };
        let mut votes = vec![(0.0, 0_u32); table.row_count()];
        let mut permutation_importance = vec![0.0; table.names().len()];
        for test in in_batches(self.trees, test_tree) {
            let TreeTest { predictions, rises } = test?;
            predictions
                .into_iter()
                .for_each(|(row, prediction)| votes[row] = (votes[row].0 + prediction, votes[row].1 + 1));
            rises.into_iter().for_each(|(column, rise)| permutation_importance[column] += rise / self.trees as f64);
        }
        let out_of_bag = votes.into_iter().map(|(sum, count)| (count > 0).then(|| sum / f64::from(count))).collect();
        Ok(ForestAssessment { model, out_of_bag, permutation_importance })
    }

    pub(super) fn check(&self) -> Result<(), StatsError> {
        StatsError::check_at_least("trees", self.trees, 1)?;
        StatsError::check_at_most("trees", self.trees, Self::MAX_TREES)
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { max_depth: self.max_depth, min_split: self.min_split, min_leaf: self.min_leaf }
    }

    /// How often a tree sees each row, and the rest of its random numbers.
    fn bag(&self, patients: &Patients, seed: u64, tree: usize) -> (Vec<u32>, Rng) {
        let mut rng = Rng::new(seed, tree);
        let mut weights = vec![u32::from(!self.bootstrap); patients.row_count()];
        if self.bootstrap {
            patients.resample(&mut rng).into_iter().for_each(|row| weights[row] += 1);
        }
        (weights, rng)
    }
}

/// What every tree is grown from.
pub(super) struct Training<'a> {
    columns: Vec<RankedColumn>,
    targets: Vec<f64>,
    patients: &'a Patients,
    seed: u64,
}

impl<'a> Training<'a> {
    pub(super) fn new(
        table: &FeatureTable,
        targets: &[impl Target],
        patients: &'a Patients,
        seed: u64,
    ) -> Result<Self, StatsError> {
        StatsError::check_length("patient identifiers", patients.row_count(), table.row_count())?;
        let targets = Target::to_numbers(targets, table.row_count())?;
        Ok(Self { columns: RankedColumn::all_of(training_values(table)?)?, targets, patients, seed })
    }

    /// Tree number `tree` of a forest.
    pub(super) fn grow(&self, forest: &Forest, tree: usize) -> Vec<Node> {
        let (weights, mut rng) = forest.bag(self.patients, self.seed, tree);
        let draw = Draw { count: forest.candidates.among(self.columns.len()), seed: rng.seed() };
        grow(&self.columns, &self.targets, &weights, forest.limits(), Some(draw))
    }
}

/// The results of `count` tasks in order, computed in parallel but never all held at once.
pub(super) fn in_batches<T: Send>(count: usize, task: impl Fn(usize) -> T + Sync) -> impl Iterator<Item = T> {
    let batch = move |first: usize| (first..count.min(first + BATCH)).into_par_iter().map(&task).collect::<Vec<T>>();
    (0..count).step_by(BATCH).flat_map(batch)
}

/// One tree on the rows that it did not see.
struct TreeTest {
    /// Each such row with its prediction.
    predictions: Vec<(usize, f64)>,
    /// Each column of the tree with the rise in mean squared error when it is shuffled.
    rises: Vec<(usize, f64)>,
}

impl TreeTest {
    fn new(
        tree: &Routes,
        values: ArrayView2<'_, f64>,
        targets: &[f64],
        rows: Vec<usize>,
        rng: &mut Rng,
    ) -> Result<Self, StatsError> {
        let predict = |row: usize, shuffled: Option<usize>, donor: usize| {
            let value = |column| values.get((if Some(column) == shuffled { donor } else { row }, column)).copied();
            tree.leaf(value).map(|(_, prediction)| prediction)
        };
        let predictions =
            rows.iter().map(|&row| Ok((row, predict(row, None, row)?))).collect::<Result<Vec<_>, StatsError>>()?;
        let (mut donors, mut rises) = (rows, Vec::new());
        for column in tree.columns() {
            rng.shuffle(&mut donors);
            let mut rise = 0.0;
            for (&(row, intact), &donor) in predictions.iter().zip(&donors) {
                rise += (predict(row, Some(column), donor)? - targets[row]).powi(2) - (intact - targets[row]).powi(2);
            }
            rises.push((column, rise / donors.len().max(1) as f64));
        }
        Ok(Self { predictions, rises })
    }
}

/// A fitted [`Forest`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForestModel {
    columns: Vec<String>,
    importance: Vec<f64>,
    trees: Vec<Routes>,
}

impl ForestModel {
    /// The mean of the trees' predictions for each row: a probability, if the targets were classes.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        check_model(!self.trees.is_empty(), "the forest has no trees")?;
        let values = named_values(table, &self.columns)?;
        let mut sums = vec![0.0; table.row_count()];
        // Taking the rows in blocks keeps each tree in the cache while it is used.
        sums.par_chunks_mut(BATCH).enumerate().try_for_each(|(block, sums)| {
            for tree in &self.trees {
                for (row, sum) in (block * BATCH..).zip(&mut *sums) {
                    *sum += tree.leaf(|column| values.get((row, column)).copied())?.1;
                }
            }
            Ok::<(), StatsError>(())
        })?;
        StatsError::check_finite("predictions", &sums)?;
        Ok(sums.into_iter().map(|sum| sum / self.trees.len() as f64).collect())
    }

    /// The columns that it reads.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Each column's share of the fall in Gini impurity or squared error over all splits; all 0 if there is no split.
    pub fn importance(&self) -> &[f64] {
        &self.importance
    }
}
