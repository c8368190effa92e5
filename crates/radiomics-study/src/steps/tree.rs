use radiomics_learn::{PruningRule, PruningTable, Tree, TreeModel};
use radiomics_stats::Interval;
use serde::{Deserialize, Serialize};

use super::{Fit, Target, Training, regression};
use crate::StudyError;
use crate::exhibit::{Axis, Content, Curves, Exhibit, Line, Mark, Point, Series, TreeNode};
use crate::model::Scorer;
use crate::wording::short;

/// One regression tree, pruned by cross-validation. For survival it is grown on the martingale residuals of a Cox model
/// of the clinical columns, and its score is a leaf's mean residual.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeStep {
    /// The most splits between root and leaf; 2 by default.
    pub max_depth: usize,
    /// The fewest rows in a leaf; 20 by default, and never more than a fifth of the rows.
    pub min_leaf: usize,
    /// The number of folds; 10 by default.
    pub folds: usize,
    /// Which of the pruned trees is taken.
    pub rule: PruningRule,
}

impl Default for TreeStep {
    fn default() -> Self {
        Self { max_depth: 2, min_leaf: 20, folds: 10, rule: PruningRule::Minimum }
    }
}

impl TreeStep {
    /// Deeper than this, a tree is no rule that anyone reads.
    const MAX_DEPTH: usize = 6;

    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        radiomics_stats::StatsError::check_at_most("levels of a tree", self.max_depth, Self::MAX_DEPTH)?;
        let (features, response) = (training.features(), regression::tree_response(training)?);
        let min_leaf = self.min_leaf.min((response.len() / 5).max(1));
        let grown = Tree { max_depth: self.max_depth, min_split: 2 * min_leaf, min_leaf, complexity: 0.0 };
        let pruning = grown.cross_validate(features, &response, &training.folds(self.folds)?)?;
        let complexity = pruning.choose(self.rule).map_or(0.0, |step| step.complexity);
        let model = Tree { complexity, ..grown }.fit(features, &response)?;

        let value = if matches!(training.target, Target::Class(_)) {
            "the share of the positive class"
        } else {
            "the mean martingale residual, which is above 0 where there are more events than expected"
        };
        let drawn = Exhibit::new(
            "Pruned tree",
            format!("Each node gives its rows and {value}."),
            Content::Tree(drawn(&model, 0)),
        );
        let splits = model.nodes().len() / 2;
        Ok(Fit::from(Scorer::Tree(model)).with_exhibit(pruning_curve(&pruning, splits)).with_exhibit(drawn))
    }
}

fn drawn(model: &TreeModel, position: usize) -> TreeNode {
    let node = model.nodes()[position];
    TreeNode {
        rows: node.rows,
        // Residuals sum to 0 at the root, but for rounding.
        value: if node.mean.abs() < 1e-12 { 0.0 } else { node.mean },
        question: node.branch.map(|branch| format!("{} < {}", model.columns()[branch.column], short(branch.threshold))),
        children: node
            .branch
            .iter()
            .flat_map(|branch| [branch.below, branch.above])
            .map(|child| drawn(model, child))
            .collect(),
    }
}

fn pruning_curve(pruning: &PruningTable, splits: usize) -> Exhibit {
    let points = pruning.steps.iter().map(|step| {
        let (estimate, error) = (step.held_out_error, step.standard_error);
        Point::within(step.splits as f64, Interval { estimate, lower: estimate - error, upper: estimate + error })
    });
    let curves = Curves {
        x: Axis::new("Splits"),
        y: Axis::new("Cross-validated relative error"),
        series: vec![Series::new("mean ± standard error", Line::Markers, points)],
        marks: vec![Mark { label: "chosen".to_owned(), at: splits as f64 }],
    };
    Exhibit::new(
        "Choice of the tree's size",
        "An error of 1 is that of no split; lower is better.",
        Content::Curves(curves),
    )
}
