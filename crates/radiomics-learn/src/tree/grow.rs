use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};
use radiomics_stats::{Rng, StatsError, threshold_between};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sweep::{Cut, Sample, Sweep, Totals};

/// A node of a tree.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Node {
    /// How many training rows reach it.
    pub rows: usize,
    /// Their mean target, which a leaf predicts.
    pub mean: f64,
    /// Their squared error about that mean.
    pub squared_error: f64,
    /// Its split, unless it is a leaf.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<Branch>,
}

/// The split of a [`Node`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Branch {
    /// The position of the column among the model's columns.
    pub column: usize,
    /// Midway between two neighbouring training values.
    pub threshold: f64,
    /// The node for values below the threshold.
    pub below: usize,
    /// The node for values at or above it.
    pub above: usize,
}

/// When a node stays a leaf. Rows count as often as they were drawn.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) max_depth: Option<usize>,
    pub(super) min_split: usize,
    pub(super) min_leaf: usize,
}

impl Limits {
    /// Whether a node at `depth` may be split.
    pub(super) fn allow(&self, node: &Node, depth: usize) -> bool {
        node.rows >= self.min_split
            && node.rows / 2 >= self.min_leaf
            && self.max_depth.is_none_or(|limit| depth < limit)
    }
}

/// A column with each value replaced by its place among the distinct values. Sorting once serves every node of every
/// tree.
pub(super) struct RankedColumn {
    ranks: Vec<u32>,
    distinct: Vec<f64>,
}

impl RankedColumn {
    pub(super) fn all_of(values: ArrayView2<'_, f64>) -> Result<Vec<Self>, StatsError> {
        StatsError::check_at_most("rows", values.nrows(), u32::MAX as usize)?;
        Ok((0..values.ncols()).into_par_iter().map(|column| Self::new(values.column(column))).collect())
    }

    fn new(column: ArrayView1<'_, f64>) -> Self {
        let mut sorted: Vec<(f64, usize)> = column.iter().copied().zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut ranked = Self { ranks: vec![0; sorted.len()], distinct: Vec::with_capacity(sorted.len()) };
        for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
            tied.iter().for_each(|&(_, row)| ranked.ranks[row] = ranked.distinct.len() as u32);
            ranked.distinct.push(tied[0].0);
        }
        ranked
    }
}

/// Makes each node try `count` random columns, and more only while none can split it.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    pub(super) count: usize,
    pub(super) seed: u64,
}

/// Grows a tree on the rows with a weight above 0, and lists its nodes with each parent before its children.
///
/// Without a `draw`, each node tries every column and a tie goes to the earlier. With one, each node seeds its
/// children, so that a tree with a stricter depth or size to split is exactly the top of one without.
pub(super) fn grow(
    columns: &[RankedColumn],
    targets: &[f64],
    weights: &[u32],
    limits: Limits,
    draw: Option<Draw>,
) -> Vec<Node> {
    let sample = |row: usize| Sample { row, totals: Totals { weight: f64::from(weights[row]), residual: 0.0 } };
    let mut samples: Vec<Sample> = (0..weights.len()).filter(|&row| weights[row] > 0).map(sample).collect();
    let mut chooser =
        Chooser { columns, order: (0..columns.len()).collect(), swaps: Vec::new(), sweep: Sweep::new(weights.len()) };
    let mut nodes: Vec<Node> = Vec::new();
    let mut pending = vec![Pending { samples: 0..samples.len(), depth: 0, above_of: None, draw }];

    while let Some(Pending { samples: range, depth, above_of, draw }) = pending.pop() {
        let (index, samples) = (nodes.len(), &mut samples[range.clone()]);
        if let Some(branch) = above_of.and_then(|parent| nodes[parent].branch.as_mut()) {
            branch.above = index;
        }
        nodes.push(summarise(samples, targets));
        let node = &mut nodes[index];
        if node.squared_error <= 0.0 || !limits.allow(node, depth) {
            continue;
        }
        let mut random = draw.map(|draw| (draw.count, Rng::new(draw.seed, 0)));
        let Some(Cut { column, ranks, .. }) = chooser.best_cut(samples, node.rows, limits.min_leaf, &mut random) else {
            continue;
        };
        let [low, high] = ranks.map(|rank| columns[column].distinct[rank as usize]);
        node.branch = Some(Branch { column, threshold: threshold_between(low, high), below: index + 1, above: 0 });
        let middle = range.start + partition(samples, |row| columns[column].ranks[row] <= ranks[0]);
        for (samples, above_of) in [(middle..range.end, Some(index)), (range.start..middle, None)] {
            let draw = random.as_mut().map(|(count, rng)| Draw { count: *count, seed: rng.seed() });
            pending.push(Pending { samples, depth: depth + 1, above_of, draw });
        }
    }
    nodes
}

/// Tries a node's columns.
struct Chooser<'a> {
    columns: &'a [RankedColumn],
    /// The columns in order, except while `swaps` lists the places that a partial shuffle took its draws from.
    order: Vec<usize>,
    swaps: Vec<usize>,
    sweep: Sweep,
}

impl Chooser<'_> {
    fn best_cut(
        &mut self,
        samples: &[Sample],
        rows: usize,
        min_leaf: usize,
        random: &mut Option<(usize, Rng)>,
    ) -> Option<Cut> {
        let mut best = None;
        for tried in 0..self.order.len() {
            match random {
                Some((count, _)) if tried >= *count && best.is_some() => break,
                Some((_, rng)) => {
                    self.swaps.push(tried + rng.below(self.columns.len() - tried));
                    self.order.swap(tried, self.swaps[tried]);
                }
                None => {}
            }
            self.sweep.fill(&self.columns[self.order[tried]].ranks, samples);
            self.sweep.improve(&mut best, self.order[tried], rows as f64, min_leaf as f64);
        }
        self.swaps.drain(..).enumerate().rev().for_each(|(tried, place)| self.order.swap(tried, place));
        best
    }
}

/// The fall in squared error that the split of `node` brings.
pub(super) fn gain(nodes: &[Node], node: &Node) -> f64 {
    let left = |branch: Branch| nodes[branch.below].squared_error + nodes[branch.above].squared_error;
    node.branch.map_or(0.0, |branch| (node.squared_error - left(branch)).max(0.0))
}

struct Pending {
    samples: Range<usize>,
    depth: usize,
    above_of: Option<usize>,
    draw: Option<Draw>,
}

/// Describes the samples as a leaf, and sets their residuals from its mean.
fn summarise(samples: &mut [Sample], targets: &[f64]) -> Node {
    // Summing from the first target leaves a pure node with an error of exactly 0.
    let first = samples.first().map_or(0.0, |sample| targets[sample.row]);
    let weight: f64 = samples.iter().map(|sample| sample.totals.weight).sum();
    let excess: f64 = samples.iter().map(|sample| sample.totals.weight * (targets[sample.row] - first)).sum();
    let (mean, mut squared_error) = (first + excess / weight, 0.0);
    for Sample { row, totals } in samples {
        totals.residual = totals.weight * (targets[*row] - mean);
        squared_error += totals.residual * (targets[*row] - mean);
    }
    Node { rows: weight as usize, mean, squared_error, branch: None }
}

/// Moves the samples that go below to the front, and counts them.
fn partition(samples: &mut [Sample], goes_below: impl Fn(usize) -> bool) -> usize {
    let mut below = 0;
    for index in 0..samples.len() {
        samples.swap(below, index);
        below += usize::from(goes_below(samples[below].row));
    }
    below
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    fn squared_error(rows: &[usize], targets: &[f64]) -> f64 {
        let mean = rows.iter().map(|&row| targets[row]).sum::<f64>() / rows.len() as f64;
        rows.iter().map(|&row| (targets[row] - mean).powi(2)).sum()
    }

    #[test]
    fn every_split_is_the_best_that_trying_each_threshold_finds() {
        for seed in 0..12 {
            let mut rng = Rng::new(seed, 0);
            let values = Array2::from_shape_fn((330, 3), |(_, column)| rng.below([4, 25, 1000][column]) as f64);
            let targets: Vec<f64> =
                (0..330).map(|_| if seed % 2 == 0 { rng.normal() } else { rng.below(2) as f64 }).collect();
            let weights: Vec<u32> = (0..330).map(|_| rng.below(3) as u32).collect();
            let limits = Limits { max_depth: None, min_split: 2, min_leaf: 1 + seed as usize % 3 };
            let nodes = grow(&RankedColumn::all_of(values.view()).unwrap(), &targets, &weights, limits, None);

            let drawn: Vec<usize> = (0..330).flat_map(|row| vec![row; weights[row] as usize]).collect();
            let mut pending = vec![(0, drawn)];
            while let Some((index, rows)) = pending.pop() {
                let node = &nodes[index];
                let sides = |column: usize, threshold: f64| {
                    rows.iter().partition::<Vec<usize>, _>(|&&row| values[[row, column]] < threshold)
                };
                let least = (0..3)
                    .flat_map(|column| rows.iter().map(move |&row| (row, column)))
                    .map(|(row, column)| sides(column, values[[row, column]]))
                    .filter(|(below, above)| below.len().min(above.len()) >= limits.min_leaf)
                    .map(|(below, above)| squared_error(&below, &targets) + squared_error(&above, &targets))
                    .reduce(f64::min);
                assert_eq!(node.rows, rows.len());
                assert!((node.squared_error - squared_error(&rows, &targets)).abs() < 1e-9);
                let Some(branch) = node.branch else {
                    assert!(least.is_none() || node.squared_error == 0.0);
                    continue;
                };
                assert!((node.squared_error - gain(&nodes, node) - least.unwrap()).abs() < 1e-9);
                let (below, above) = sides(branch.column, branch.threshold);
                pending.extend([(branch.below, below), (branch.above, above)]);
            }
        }
    }
}
