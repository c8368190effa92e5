//! The co-occurrences of a sliding window: every ordered pair of 8-neighbours that both lie in it.

use std::array::from_fn;

use radiomics_core::Bounds;

use super::canvas::Slice;
use super::sliding::{Edge, EntropyTable, Rectangle, Tally, slide};

/// A map's name, and its value for a window.
pub(super) type Measure = (&'static str, fn(&PairStatistics) -> f64);

/// Haralick's measures, in the order of the studies that map them.
pub(super) const MEASURES: [Measure; 13] = [
    ("entropy", |p| p.entropy),
    ("energy", |p| p.energy),
    ("inertia", |p| p.inertia()),
    ("idm", |p| p.inverse_difference_moment),
    ("correlation", |p| if p.variance > 1e-4 { p.covariance / p.variance } else { 0.0 }),
    ("info1", PairStatistics::information_1),
    ("info2", PairStatistics::information_2),
    ("sum_average", |p| p.sum.mean),
    ("sum_variance", |p| p.sum.variance),
    ("sum_entropy", |p| p.sum.entropy),
    ("difference_average", |p| p.difference.mean),
    ("difference_variance", |p| p.difference.variance),
    ("difference_entropy", |p| p.difference.entropy),
];

/// What the `collageradiomics` package computes, in its order but under the right names.
pub(super) const PACKAGE_MEASURES: [Measure; 13] = [
    ("energy", |p| p.energy),
    ("inertia", |p| p.inertia()),
    ("correlation", |p| if p.variance > 0.0 { p.covariance / p.variance } else { 1.0 }),
    ("variance", |p| p.variance),
    ("idm", |p| p.inverse_difference_moment),
    ("sum_average", |p| p.sum.mean),
    ("sum_variance", |p| p.sum.variance),
    ("sum_entropy", |p| p.sum.entropy),
    ("entropy", |p| p.entropy),
    ("difference_variance", |p| p.variance_of_difference_shares),
    ("difference_entropy", |p| p.difference.entropy),
    ("info1", PairStatistics::information_1),
    ("info2", PairStatistics::information_2),
];

/// The statistics of a distribution.
pub(super) struct Spread {
    mean: f64,
    variance: f64,
    entropy: f64,
}

/// The statistics of a window's co-occurrence matrix from which every measure follows.
pub(super) struct PairStatistics {
    entropy: f64,
    energy: f64,
    inverse_difference_moment: f64,
    variance: f64,
    covariance: f64,
    level_entropy: f64,
    sum: Spread,
    difference: Spread,
    variance_of_difference_shares: f64,
}

impl PairStatistics {
    fn inertia(&self) -> f64 {
        self.difference.variance + self.difference.mean.powi(2)
    }

    fn mutual_information(&self) -> f64 {
        // Independent levels leave a rounding error here, which a square root would blow up.
        Some(2.0 * self.level_entropy - self.entropy).filter(|&bits| bits > 1e-13).unwrap_or(0.0)
    }

    fn information_1(&self) -> f64 {
        if self.level_entropy > 0.0 { (0.0 - self.mutual_information()) / self.level_entropy } else { 0.0 }
    }

    fn information_2(&self) -> f64 {
        (1.0 - (-2.0 * self.mutual_information()).exp()).sqrt()
    }
}

/// The grey levels, from 0, of a box of one slice.
pub(super) struct LevelPlane {
    pub(super) bounds: Bounds,
    pub(super) levels: Vec<u16>,
}

impl LevelPlane {
    /// The part of the plane within `reach` of a pixel.
    pub(super) fn centred(&self, reach: usize) -> impl Fn([usize; 2]) -> Rectangle + use<> {
        let (start, size) = (self.bounds.start(), self.bounds.size());
        move |pixel| {
            from_fn(|a| (pixel[a] - start[a]).saturating_sub(reach)..size[a].min(pixel[a] - start[a] + reach + 1))
        }
    }
}

/// What the pairs of one difference of levels add to the sums.
#[derive(Clone, Copy)]
struct Difference {
    /// The difference, which may be taken round a circle.
    bin: usize,
    /// The square of the plain difference; the bin, its square, and `1 / (1 + bin²)` in units of [`CLOSENESS_UNIT`].
    terms: [i64; 4],
}

const CLOSENESS_UNIT: f64 = 1.0 / (1_u64 << 44) as f64;

/// The tables that all windows of one size and number of levels share.
pub(super) struct PairCounter {
    entropy: EntropyTable,
    differences: Vec<Difference>,
}

impl PairCounter {
    /// For windows of up to `side` pixels. With `circular`, the last level is a neighbour of the first.
    pub(super) fn new(side: usize, level_count: usize, circular: bool) -> Self {
        let difference = |plain: usize| {
            let bin = if circular { plain.min(level_count - plain) } else { plain };
            let closeness = (1.0 / (1 + bin * bin) as f64 / CLOSENESS_UNIT).round() as i64;
            Difference { bin, terms: [(plain * plain) as i64, bin as i64, (bin * bin) as i64, closeness] }
        };
        Self { entropy: EntropyTable::new(8 * side * side), differences: (0..level_count).map(difference).collect() }
    }

    /// A map of each measure over a slice. A window without a pair gives 0 for all.
    pub(super) fn maps(
        &self,
        plane: &LevelPlane,
        slice: &Slice<'_>,
        window_at: impl Fn([usize; 2]) -> Rectangle,
        measures: &[Measure],
    ) -> Vec<Vec<f64>> {
        let count = self.differences.len();
        let [cells, levels, sums, differences] =
            [count * (count + 1) / 2, count, 2 * count, count].map(|len| vec![0; len]);
        let tally = PairTally {
            counter: self,
            plane: &plane.levels,
            cells,
            levels,
            sums,
            differences,
            totals: Totals::default(),
        };
        let mut maps = vec![vec![0.0; slice.pixel_count]; measures.len()];
        slide(tally, plane.bounds.size()[0], slice, window_at, |place, tally| {
            if let Some(statistics) = tally.statistics() {
                maps.iter_mut().zip(measures).for_each(|(map, (_, measure))| map[place] = measure(&statistics));
            }
        });
        maps
    }
}

/// Sums over a window's unordered pairs.
#[derive(Clone, Copy, Default)]
struct Totals {
    pairs: i64,
    level_sums: i64,
    squared_level_sums: i64,
    differences: [i64; 4],
    /// The squared counts of the cells, those on the diagonal twice.
    squared_cells: i64,
    squared_difference_counts: i64,
    cell_entropy: i64,
    level_entropy: i64,
    sum_entropy: i64,
    difference_entropy: i64,
}

/// The counts of a window's unordered pairs: by both levels, by each level, by their sum and by their difference.
struct PairTally<'a> {
    counter: &'a PairCounter,
    plane: &'a [u16],
    cells: Vec<u32>,
    levels: Vec<u32>,
    sums: Vec<u32>,
    differences: Vec<u32>,
    totals: Totals,
}

impl Tally for PairTally<'_> {
    fn update<const ENTERS: bool>(&mut self, edge: Edge) {
        let (table, mut totals) = (&self.counter.entropy, self.totals);
        let (mut outer_before, mut inner_before) = (None, None);
        for (index, offset) in edge.offsets().enumerate() {
            let outer = usize::from(self.plane[offset]);
            let inner = edge.inwards.map(|step| usize::from(self.plane[offset.wrapping_add_signed(step)]));
            let along = u32::from(index > 0) + u32::from(index + 1 < edge.length);
            let across = if inner.is_some() { along + 1 } else { 0 };
            totals.level_entropy += table.change::<ENTERS>(&mut self.levels[outer], along + across);
            if let Some(before) = outer_before {
                self.count::<ENTERS>(&mut totals, outer, before);
            }
            if let Some(inner) = inner {
                totals.level_entropy += table.change::<ENTERS>(&mut self.levels[inner], across);
                self.count::<ENTERS>(&mut totals, outer, inner);
                if let Some((outer_before, inner_before)) = outer_before.zip(inner_before) {
                    self.count::<ENTERS>(&mut totals, outer, inner_before);
                    self.count::<ENTERS>(&mut totals, outer_before, inner);
                }
            }
            (outer_before, inner_before) = (Some(outer), inner);
        }
        self.totals = totals;
    }
}

impl PairTally<'_> {
    #[inline(always)]
    fn count<const ENTERS: bool>(&mut self, totals: &mut Totals, a: usize, b: usize) {
        let (table, sign) = (&self.counter.entropy, if ENTERS { 1 } else { -1 });
        let (low, high) = (a.min(b), a.max(b));
        let difference = &self.counter.differences[high - low];
        let (cell, bin) = (&mut self.cells[high * (high + 1) / 2 + low], &mut self.differences[difference.bin]);
        let change_of_square = |count: u32| 2 * sign * i64::from(count) + 1;
        totals.squared_cells += change_of_square(*cell) << u32::from(a == b);
        totals.squared_difference_counts += change_of_square(*bin);
        totals.cell_entropy += table.change::<ENTERS>(cell, 1);
        totals.difference_entropy += table.change::<ENTERS>(bin, 1);
        totals.sum_entropy += table.change::<ENTERS>(&mut self.sums[a + b], 1);
        totals.pairs += sign;
        totals.level_sums += sign * (a + b) as i64;
        totals.squared_level_sums += sign * ((a + b) * (a + b)) as i64;
        totals.differences = from_fn(|term| totals.differences[term] + sign * difference.terms[term]);
    }

    fn statistics(&self) -> Option<PairStatistics> {
        let (table, totals) = (&self.counter.entropy, &self.totals);
        let (count, per_pair) =
            (usize::try_from(totals.pairs).ok().filter(|&count| count > 0)?, (totals.pairs as f64).recip());
        let (mean, per_square) = (|sum: i64| sum as f64 / count as f64, |sum: i64| sum as f64 / (count * count) as f64);
        let [plain_squares, bins, squared_bins, closeness] = totals.differences;
        // Whole numbers up to the last division, so that a constant has no variance at all.
        let sum_spread = totals.pairs * totals.squared_level_sums - totals.level_sums.pow(2);
        let per_level = (self.levels.len() as f64).recip();
        Some(PairStatistics {
            // A pair of unequal levels is shared between two cells of the symmetric matrix, which adds one bit.
            entropy: table.entropy(totals.cell_entropy, count) + mean(totals.pairs - i64::from(self.differences[0])),
            energy: per_square(totals.squared_cells) / 2.0,
            inverse_difference_moment: mean(closeness) * CLOSENESS_UNIT,
            variance: (sum_spread + totals.pairs * plain_squares) as f64 * per_pair * per_pair / 4.0,
            covariance: (sum_spread - totals.pairs * plain_squares) as f64 * per_pair * per_pair / 4.0,
            level_entropy: table.entropy(totals.level_entropy, 2 * count),
            sum: Spread {
                mean: mean(totals.level_sums),
                variance: per_square(sum_spread),
                entropy: table.entropy(totals.sum_entropy, count),
            },
            difference: Spread {
                mean: mean(bins),
                variance: per_square(totals.pairs * squared_bins - bins * bins),
                entropy: table.entropy(totals.difference_entropy, count),
            },
            variance_of_difference_shares: (per_square(totals.squared_difference_counts) - per_level) * per_level,
        })
    }
}
