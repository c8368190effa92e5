use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use super::Node;
use super::grow::gain;

/// A split survives only if it is worth this many times the price, so that rounding cannot keep one worth exactly that.
const CLEARLY_MORE: f64 = 1.0 + 1e-10;

/// The trees that pruning gives, from the root alone to the largest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PruningTable {
    /// One for each tree.
    pub steps: Vec<PruningStep>,
}

/// One tree of a [`PruningTable`]. Errors are shares of the root's squared error.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PruningStep {
    /// The least [`Tree::complexity`](crate::Tree::complexity) that gives this tree.
    pub complexity: f64,
    /// Its number of splits.
    pub splits: usize,
    /// Its error on the rows that it was grown on.
    pub training_error: f64,
    /// The error in cross-validation.
    pub held_out_error: f64,
    /// The standard error of that.
    pub standard_error: f64,
}

/// Which tree of a [`PruningTable`] to take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PruningRule {
    /// The smallest with the least held-out error.
    #[default]
    Minimum,
    /// The smallest within one standard error of that.
    OneStandardError,
}

impl PruningTable {
    /// The step that `rule` takes; none only if the table is empty.
    pub fn choose(&self, rule: PruningRule) -> Option<&PruningStep> {
        let best = self.steps.iter().min_by(|a, b| a.held_out_error.total_cmp(&b.held_out_error))?;
        let margin = if rule == PruningRule::OneStandardError { best.standard_error } else { 0.0 };
        self.steps.iter().find(|step| step.held_out_error <= best.held_out_error + margin)
    }
}

/// A whole tree, with the price for each split at which weakest-link pruning (Breiman and others 1984) removes each
/// node's branch.
pub(super) struct Prunable {
    nodes: Vec<Node>,
    /// 0 for a leaf, and never above the parent's.
    prices: Vec<f64>,
}

impl Prunable {
    pub(super) fn new(nodes: Vec<Node>) -> Self {
        let mut prices = vec![0.0; nodes.len()];
        // For each subtree, the groups of splits that go together, as (price, splits). The bits of floats that are not
        // negative sort as the floats do.
        let mut groups = vec![BinaryHeap::<(u64, usize)>::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            let Some(branch) = node.branch else { continue };
            let mut beneath = std::mem::take(&mut groups[branch.below]);
            beneath.append(&mut groups[branch.above]);
            // A group that is worth more than this split cannot outlast it, so the two stand or fall as one.
            let (mut saved, mut splits) = (gain(&nodes, node), 1);
            while let Some(&(price, count)) =
                beneath.peek().filter(|group| f64::from_bits(group.0) > saved / splits as f64)
            {
                saved += f64::from_bits(price) * count as f64;
                splits += count;
                beneath.pop();
            }
            prices[index] = saved / splits as f64;
            beneath.push((prices[index].to_bits(), splits));
            groups[index] = beneath;
        }
        for (index, node) in nodes.iter().enumerate() {
            for child in node.branch.iter().flat_map(|branch| [branch.below, branch.above]) {
                prices[child] = prices[child].min(prices[index]);
            }
        }
        Self { nodes, prices }
    }

    pub(super) fn root_error(&self) -> f64 {
        self.nodes[0].squared_error
    }

    /// The complexities at which the tree changes, descending, and then `least`.
    pub(super) fn complexities(&self, least: f64) -> Vec<f64> {
        let kept = (0..self.nodes.len()).filter(|&node| self.splits_at(node, least * self.root_error()));
        let mut complexities: Vec<f64> = kept.map(|node| self.prices[node] / self.root_error()).collect();
        complexities.sort_by(|a, b| b.total_cmp(a));
        complexities.dedup_by(|next, previous| *next * CLEARLY_MORE >= *previous);
        complexities.push(least);
        complexities
    }

    /// The smallest subtree with the least squared error plus `price` for each split.
    pub(super) fn pruned(&self, price: f64) -> Vec<Node> {
        let mut kept: Vec<Node> = Vec::new();
        let mut pending = vec![(0, None::<usize>)];
        while let Some((original, above_of)) = pending.pop() {
            let index = kept.len();
            if let Some(branch) = above_of.and_then(|parent| kept[parent].branch.as_mut()) {
                branch.above = index;
            }
            let mut node = self.nodes[original];
            node.branch = node.branch.filter(|_| self.splits_at(original, price));
            if let Some(branch) = &mut node.branch {
                pending.extend([(branch.above, Some(index)), (branch.below, None)]);
                branch.below = index + 1;
            }
            kept.push(node);
        }
        kept
    }

    fn splits_at(&self, node: usize, price: f64) -> bool {
        self.prices[node] > (price * CLEARLY_MORE).max(self.root_error() * 1e-14)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use radiomics_stats::Rng;

    use super::super::grow::{Limits, RankedColumn, grow};
    use super::*;

    fn least_cost(nodes: &[Node], index: usize, price: f64) -> f64 {
        let split = nodes[index]
            .branch
            .map(|branch| price + least_cost(nodes, branch.below, price) + least_cost(nodes, branch.above, price));
        split.unwrap_or(f64::INFINITY).min(nodes[index].squared_error)
    }

    #[test]
    fn pruning_gives_the_least_cost_at_every_price() {
        for seed in 0..20 {
            let mut rng = Rng::new(seed, 0);
            let columns = RankedColumn::all_of(Array2::from_shape_simple_fn((80, 2), || rng.normal()).view()).unwrap();
            let targets: Vec<f64> = (0..80).map(|_| rng.normal()).collect();
            let limits = Limits { max_depth: None, min_split: 2, min_leaf: 1 };
            let whole = Prunable::new(grow(&columns, &targets, &[1; 80], limits, None));
            for price in (0..50).map(|step| f64::from(step) / 10.0) {
                let cost: f64 =
                    whole.pruned(price).iter().map(|node| node.branch.map_or(node.squared_error, |_| price)).sum();
                assert!((cost - least_cost(&whole.nodes, 0, price)).abs() < 1e-9);
            }
        }
    }
}
