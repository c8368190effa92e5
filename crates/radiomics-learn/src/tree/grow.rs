use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};
use radiomics_stats::{Rng, StatsError, threshold_between};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// A later split must beat the best so far by this factor, so that rounding never decides between equal ones.
const CLEARLY_BETTER: f64 = 1.0 + 1e-11;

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

/// Grows a tree on the rows with a weight above 0, and lists its nodes with each parent before its children.
///
/// With `draw`, each node tries that many random columns, and more only while none can split it. Otherwise it tries
/// them all, and a tie goes to the earlier.
pub(super) fn grow(
    columns: &[RankedColumn],
    targets: &[f64],
    weights: &[u32],
    limits: Limits,
    mut draw: Option<(usize, &mut Rng)>,
) -> Vec<Node> {
    let sample = |row: usize| Sample { row, totals: Totals { weight: f64::from(weights[row]), residual: 0.0 } };
    let mut samples: Vec<Sample> = (0..weights.len()).filter(|&row| weights[row] > 0).map(sample).collect();
    let mut order: Vec<usize> = (0..columns.len()).collect();
    let mut sweep = Sweep::new(weights.len());
    let mut nodes: Vec<Node> = Vec::new();
    let mut pending = vec![Pending { samples: 0..samples.len(), depth: 0, above_of: None }];

    while let Some(Pending { samples: range, depth, above_of }) = pending.pop() {
        let index = nodes.len();
        if let Some(branch) = above_of.and_then(|parent| nodes[parent].branch.as_mut()) {
            branch.above = index;
        }
        let samples = &mut samples[range.clone()];
        let mut node = summarise(samples, targets);
        let large_enough = node.rows >= limits.min_split && node.rows / 2 >= limits.min_leaf;
        let mut best: Option<Cut> = None;
        if large_enough && node.squared_error > 0.0 && limits.max_depth.is_none_or(|limit| depth < limit) {
            for tried in 0..order.len() {
                match &mut draw {
                    Some((count, _)) if tried >= *count && best.is_some() => break,
                    Some((_, rng)) => order.swap(tried, tried + rng.below(columns.len() - tried)),
                    None => {}
                }
                sweep.fill(&columns[order[tried]].ranks, samples);
                sweep.improve(&mut best, order[tried], node.rows as f64, limits.min_leaf as f64);
            }
        }
        if let Some(Cut { column, ranks, .. }) = best {
            let [low, high] = ranks.map(|rank| columns[column].distinct[rank as usize]);
            node.branch = Some(Branch { column, threshold: threshold_between(low, high), below: index + 1, above: 0 });
            let middle = range.start + partition(samples, |row| columns[column].ranks[row] <= ranks[0]);
            pending.push(Pending { samples: middle..range.end, depth: depth + 1, above_of: Some(index) });
            pending.push(Pending { samples: range.start..middle, depth: depth + 1, above_of: None });
        }
        nodes.push(node);
    }
    nodes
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
}

#[derive(Clone, Copy)]
struct Sample {
    row: usize,
    totals: Totals,
}

/// The weight of some rows, and the weighted sum of their targets' distances from the node's mean.
#[derive(Clone, Copy, Default)]
struct Totals {
    weight: f64,
    residual: f64,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.weight += other.weight;
        self.residual += other.residual;
    }
}

/// A split of a column between two ranks.
#[derive(Clone, Copy)]
struct Cut {
    column: usize,
    ranks: [u32; 2],
    /// The fall in squared error, over the node's weight.
    score: f64,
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

/// Puts a node's samples in a column's order without comparing them: each falls into its rank's bucket, and a bitmap
/// lists the buckets in use.
struct Sweep {
    buckets: Vec<Totals>,
    bitmap: Vec<u64>,
    /// The ranks in use, ascending.
    ranks: Vec<u32>,
}

impl Sweep {
    fn new(rows: usize) -> Self {
        Self {
            buckets: vec![Totals::default(); rows],
            bitmap: vec![0; rows.div_ceil(64)],
            ranks: Vec::with_capacity(rows),
        }
    }

    fn fill(&mut self, column: &[u32], samples: &[Sample]) {
        let Self { buckets, bitmap, ranks } = self;
        ranks.clear();
        // Reading a long bitmap for a few samples would make deep trees quadratic in the rows.
        if samples.len() < bitmap.len() {
            samples.iter().for_each(|sample| buckets[column[sample.row] as usize].add(sample.totals));
            ranks.extend(samples.iter().map(|sample| column[sample.row]));
            ranks.sort_unstable();
            ranks.dedup();
            return;
        }
        for sample in samples {
            let rank = column[sample.row] as usize;
            buckets[rank].add(sample.totals);
            bitmap[rank / 64] |= 1 << (rank % 64);
        }
        for (first, word) in (0..).step_by(64).zip(bitmap) {
            let mut bits = std::mem::take(word);
            ranks.extend((0..bits.count_ones()).map(|_| {
                let rank = first + bits.trailing_zeros();
                bits &= bits - 1;
                rank
            }));
        }
    }

    /// Empties the buckets in order, replacing `best` with any better cut between two of them.
    fn improve(&mut self, best: &mut Option<Cut>, column: usize, weight: f64, min_leaf: f64) {
        let mut to_beat = best.map_or(-1.0, |cut| cut.score * CLEARLY_BETTER);
        let mut below = Totals::default();
        for pair in self.ranks.windows(2) {
            below.add(std::mem::take(&mut self.buckets[pair[0] as usize]));
            // Residuals sum to 0, so the error falls by weight × residual² / (weight below × weight above).
            let (numerator, denominator) = (below.residual * below.residual, below.weight * (weight - below.weight));
            if numerator > to_beat * denominator && below.weight.min(weight - below.weight) >= min_leaf {
                *best = Some(Cut { column, ranks: [pair[0], pair[1]], score: numerator / denominator });
                to_beat = numerator / denominator * CLEARLY_BETTER;
            }
        }
        if let Some(&last) = self.ranks.last() {
            self.buckets[last as usize] = Totals::default();
        }
    }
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
