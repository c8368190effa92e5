use radiomics_core::FeatureTable;
use radiomics_stats::{Folds, Moments, StatsError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::grow::{Limits, RankedColumn, grow};
use super::prune::Prunable;
use super::routes::Routes;
use super::{Node, PruningStep, PruningTable};
use crate::Target;
use crate::input::{named_values, training_values};

/// A classification or regression tree, pruned by cost and complexity. The defaults are those of R's rpart.
///
/// Splits minimise the squared error, which for a class is the Gini impurity; pruning judges by the same measure.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_learn::Tree;
/// let table = FeatureTable::from_columns([("volume", (0..40).map(f64::from).collect())])?;
/// let classes: Vec<bool> = (0..40).map(|row| row >= 25).collect();
/// let model = Tree::default().fit(&table, &classes)?;
/// assert_eq!(model.nodes()[0].branch.map(|branch| branch.threshold), Some(24.5));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    /// The most splits between root and leaf; 30 by default.
    pub max_depth: usize,
    /// The fewest rows in a node that is split; 20 by default.
    pub min_split: usize,
    /// The fewest rows in a leaf; 7 by default.
    pub min_leaf: usize,
    /// The price of a split, as a share of the root's error: a branch that saves no more than this for each of its
    /// splits is pruned. 0.01 by default.
    pub complexity: f64,
}

impl Default for Tree {
    fn default() -> Self {
        Self { max_depth: 30, min_split: 20, min_leaf: 7, complexity: 0.01 }
    }
}

impl Tree {
    /// Grows the tree and prunes it. Of equally good splits, that on the earlier column is taken.
    ///
    /// # Errors
    /// Names a column with a missing value; fails for targets that do not vary or a negative complexity.
    pub fn fit(&self, table: &FeatureTable, targets: &[impl Target]) -> Result<TreeModel, StatsError> {
        let targets = Target::to_numbers(targets, table.row_count())?;
        let whole = self.grow(table, &targets)?;
        Ok(TreeModel::new(table.names(), whole.pruned(self.complexity * whole.root_error())))
    }

    /// Cross-validates every tree that further pruning gives. To take one, fit again with its step's complexity.
    ///
    /// # Errors
    /// Fails as [`Tree::fit`] does, and if the folds are not those of the table's rows.
    pub fn cross_validate(
        &self,
        table: &FeatureTable,
        targets: &[impl Target],
        folds: &Folds,
    ) -> Result<PruningTable, StatsError> {
        StatsError::check_length("fold numbers", folds.numbers().len(), table.row_count())?;
        let targets = Target::to_numbers(targets, table.row_count())?;
        let whole = self.grow(table, &targets)?;
        let root_error = whole.root_error();
        let complexities = whole.complexities(self.complexity);

        let grow_fold = |train: &[usize]| {
            self.grow(&table.rows(train)?, &train.iter().map(|&row| targets[row]).collect::<Vec<_>>())
        };
        let splits: Vec<_> = folds.splits().collect();
        let fold_trees = splits.par_iter().map(|split| grow_fold(&split.train)).collect::<Result<Vec<_>, _>>()?;

        let step = |index: usize| {
            // A tree is best over a range of prices; the folds' trees are pruned at its geometric middle.
            let complexity = complexities[index];
            let typical =
                index.checked_sub(1).map_or(f64::INFINITY, |larger| (complexity * complexities[larger]).sqrt());
            let mut errors = Vec::with_capacity(targets.len());
            for (split, tree) in splits.iter().zip(&fold_trees) {
                let routes =
                    Routes::new(&tree.pruned(typical * root_error * split.train.len() as f64 / targets.len() as f64));
                for &row in &split.test {
                    let (_, prediction) = routes.leaf(|column| table.values().get((row, column)).copied())?;
                    errors.push((prediction - targets[row]).powi(2) / root_error);
                }
            }
            let nodes = whole.pruned(complexity * root_error);
            let leaves = nodes.iter().filter(|node| node.branch.is_none());
            Ok(PruningStep {
                complexity,
                splits: nodes.len() / 2,
                training_error: leaves.map(|leaf| leaf.squared_error).sum::<f64>() / root_error,
                held_out_error: errors.iter().sum(),
                standard_error: Moments::of(&errors).sum_of_squares.sqrt(),
            })
        };
        Ok(PruningTable {
            steps: (0..complexities.len()).into_par_iter().map(step).collect::<Result<_, StatsError>>()?,
        })
    }

    fn grow(&self, table: &FeatureTable, targets: &[f64]) -> Result<Prunable, StatsError> {
        StatsError::check_setting("complexity", self.complexity, 0.0.., "at least 0")?;
        let columns = RankedColumn::all_of(training_values(table)?)?;
        let limits = Limits { max_depth: Some(self.max_depth), min_split: self.min_split, min_leaf: self.min_leaf };
        Ok(Prunable::new(grow(&columns, targets, &vec![1; targets.len()], limits, None)))
    }
}

/// A fitted [`Tree`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TreeModel {
    columns: Vec<String>,
    nodes: Vec<Node>,
}

impl TreeModel {
    /// Keeps only the names that the nodes split on, so that new tables need no others.
    fn new(names: &[String], mut nodes: Vec<Node>) -> Self {
        let used = Routes::new(&nodes).columns();
        for branch in nodes.iter_mut().filter_map(|node| node.branch.as_mut()) {
            branch.column = used.partition_point(|&column| column < branch.column);
        }
        Self { columns: used.iter().map(|&column| names[column].clone()).collect(), nodes }
    }

    /// The mean target of each row's leaf: a probability, if the targets were classes.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        Ok(self.leaves(table)?.into_iter().map(|leaf| self.nodes[leaf].mean).collect())
    }

    /// The position in [`TreeModel::nodes`] of each row's leaf.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn leaves(&self, table: &FeatureTable) -> Result<Vec<usize>, StatsError> {
        let (values, routes) = (named_values(table, &self.columns)?, Routes::new(&self.nodes));
        (0..table.row_count()).map(|row| Ok(routes.leaf(|column| values.get((row, column)).copied())?.0)).collect()
    }

    /// The columns that it splits on.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The nodes, from the root, with each parent before its children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }
}
