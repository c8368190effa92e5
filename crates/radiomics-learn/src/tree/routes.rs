use radiomics_stats::StatsError;
use serde::{Deserialize, Serialize};

use super::Node;

/// A tree reduced to what prediction needs, which keeps a stored forest small.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Routes(Vec<Step>);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Step {
    /// The prediction.
    Leaf(f64),
    /// The column, the threshold, and the steps for values below it and for the others.
    Branch(usize, f64, usize, usize),
}

impl Routes {
    pub(super) fn new(nodes: &[Node]) -> Self {
        let step = |node: &Node| match node.branch {
            Some(branch) => Step::Branch(branch.column, branch.threshold, branch.below, branch.above),
            None => Step::Leaf(node.mean),
        };
        Self(nodes.iter().map(step).collect())
    }

    /// The position and prediction of the leaf that a row reaches, given its value in each column.
    pub(super) fn leaf(&self, value: impl Fn(usize) -> Option<f64>) -> Result<(usize, f64), StatsError> {
        let follow = || {
            let mut index = 0;
            loop {
                let next = match *self.0.get(index)? {
                    Step::Leaf(prediction) => return Some((index, prediction)),
                    Step::Branch(column, threshold, below, above) => {
                        if value(column)? < threshold {
                            below
                        } else {
                            above
                        }
                    }
                };
                // Children follow their parents, so a damaged tree cannot lead round in a circle.
                index = (next > index).then_some(next)?;
            }
        };
        follow().ok_or(StatsError::DamagedModel { reason: "a tree refers to a node or column that it cannot have" })
    }

    /// The columns that it splits on, in ascending order.
    pub(super) fn columns(&self) -> Vec<usize> {
        let column = |step: &Step| if let Step::Branch(column, ..) = *step { Some(column) } else { None };
        let mut columns: Vec<usize> = self.0.iter().filter_map(column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}
