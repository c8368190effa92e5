//! The search for the best cut of one column at one node, where a forest spends its time.

/// A later split must beat the best so far by this factor, so that rounding never decides between equal ones.
const CLEARLY_BETTER: f64 = 1.0 + 1e-11;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) row: usize,
    pub(super) totals: Totals,
}

/// The weight of some rows, and the weighted sum of their targets' distances from the node's mean.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) weight: f64,
    pub(super) residual: f64,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.weight += other.weight;
        self.residual += other.residual;
    }
}

/// A split of a column between two ranks.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) column: usize,
    pub(super) ranks: [u32; 2],
    /// The fall in squared error, over the node's weight.
    score: f64,
}

/// Puts a node's samples in a column's order without comparing them: each falls into its rank's bucket, and a bitmap
/// lists the buckets in use.
pub(super) struct Sweep {
    buckets: Vec<Totals>,
    bitmap: Vec<u64>,
    /// The ranks in use, ascending.
    ranks: Vec<u32>,
}

impl Sweep {
    pub(super) fn new(rows: usize) -> Self {
        Self {
            buckets: vec![Totals::default(); rows],
            bitmap: vec![0; rows.div_ceil(64)],
            ranks: Vec::with_capacity(rows),
        }
    }

    pub(super) fn fill(&mut self, column: &[u32], samples: &[Sample]) {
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
    pub(super) fn improve(&mut self, best: &mut Option<Cut>, column: usize, weight: f64, min_leaf: f64) {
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
