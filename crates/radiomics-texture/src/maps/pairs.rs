//! The co-occurrences of a sliding window: every ordered pair of 8-neighbours that both lie in it.
//!
//! The matrix is symmetric, so each pair is counted once. All sums are whole numbers, which makes a window's measures
//! independent of the way that it came.

use std::array::from_fn;

use radiomics_core::Bounds;

use super::canvas::Slice;
use super::measures::{Measure, WindowGlcm};
use super::sliding::{Edge, EntropyTable, Rectangle, Tally, slide};
use crate::matrix::{GlcmRules, Spread, Summary};
use crate::{Convention, Glcm};

/// The unit in which `1 / (1 + k²)` is summed.
const CLOSENESS_UNIT: f64 = 1.0 / (1_u64 << 44) as f64;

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

/// Where a pair is counted, in a table of the sums of two levels, then their differences, then the matrix's cells.
#[derive(Clone, Copy)]
struct Pair {
    sum: u16,
    difference: u16,
    cell: u32,
}

/// The tables that all windows of one size and number of levels share.
pub(super) struct PairCounter {
    level_count: usize,
    circular: bool,
    entropy: EntropyTable,
    /// What one more adds to a count's entropy term and to its square. In the second half the square counts twice.
    steps: Vec<[i64; 2]>,
    /// `1`, `k`, `k²` and `1 / (1 + k²)` at the place of each difference `k`.
    difference_terms: Vec<[i64; 4]>,
}

impl PairCounter {
    /// For windows of up to `side` pixels. With `circular`, the last level is a neighbour of the first.
    pub(super) fn new(side: usize, level_count: usize, circular: bool) -> Self {
        let most_pairs = 4 * side * side;
        let entropy = EntropyTable::new(2 * most_pairs);
        let step = |count: usize, weight: i64| [entropy.step(count), weight * (2 * count as i64 + 1)];
        let steps =
            [1, 2].into_iter().flat_map(|weight| (0..most_pairs).map(move |count| step(count, weight))).collect();
        let terms = |k: i64| [1, k, k * k, (1.0 / (1 + k * k) as f64 / CLOSENESS_UNIT).round() as i64];
        let difference_terms = (-2 * level_count as i64..level_count as i64).map(terms).collect();
        Self { level_count, circular, entropy, steps, difference_terms }
    }

    /// A map of each measure over a slice. A window without a pair gives 0 for all.
    pub(super) fn maps(
        &self,
        plane: &LevelPlane,
        slice: &Slice<'_>,
        window_at: impl Fn([usize; 2]) -> Rectangle,
        measures: &[Measure],
    ) -> Vec<Vec<f64>> {
        let mut maps = vec![vec![0.0; slice.pixel_count]; measures.len()];
        slide(self.tally(plane), plane.bounds.size()[0], slice, window_at, |place, tally| {
            if let Some(window) = tally.window() {
                maps.iter_mut().zip(measures).for_each(|(map, (_, measure))| map[place] = measure(&window));
            }
        });
        maps
    }

    fn pair(&self, a: u16, b: u16) -> Pair {
        let (count, low, high) = (self.level_count as u16, u32::from(a.min(b)), u32::from(a.max(b)));
        let difference = if self.circular { a.abs_diff(b).min(count - a.abs_diff(b)) } else { a.abs_diff(b) };
        Pair {
            sum: a + b,
            difference: 2 * count + difference,
            cell: 3 * u32::from(count) + high * (high + 1) / 2 + low,
        }
    }

    fn tally<'a>(&'a self, plane: &'a LevelPlane) -> PairTally<'a> {
        let (levels, width, last) = (&plane.levels[..], plane.bounds.size()[0], self.level_count as u16 - 1);
        let pairs_at = |offset: usize| {
            // A pair that would leave the plane is in no window, so its value does not matter.
            let [here, right, below, across] =
                [0, 1, width, width + 1].map(|step| *levels.get(offset + step).unwrap_or(&0));
            [self.pair(here, right), self.pair(here, below), self.pair(here, across), self.pair(right, below)]
        };
        let mut counts = vec![0; self.pair(last, last).cell as usize + 1];
        // A cell on the diagonal holds both orders of its pairs, so it counts in the second half of the steps.
        (0..=last).for_each(|level| counts[self.pair(level, level).cell as usize] = self.steps.len() as u32 / 2);
        let (pairs, level_counts) = ((0..levels.len()).map(pairs_at).collect(), vec![0; self.level_count]);
        PairTally { counter: self, levels, pairs, counts, level_counts, totals: Totals::default() }
    }
}

/// Sums over a window's pairs.
#[derive(Clone, Copy, Default)]
struct Totals {
    /// The entropy terms and the squares of the counts of cells, and of differences.
    cells: [i64; 2],
    differences: [i64; 2],
    /// The entropy terms of the counts of sums, and the squared sums.
    sums: [i64; 2],
    difference_terms: [i64; 4],
    /// The entropy terms of the counts of levels, the levels and their squares, over both pixels of each pair.
    levels: [i64; 3],
}

#[inline(always)]
fn add<const ENTERS: bool, const N: usize>(totals: &mut [i64; N], terms: [i64; N]) {
    *totals = from_fn(|index| if ENTERS { totals[index] + terms[index] } else { totals[index] - terms[index] });
}

struct PairTally<'a> {
    counter: &'a PairCounter,
    levels: &'a [u16],
    /// For each pixel, its pairs along x and along y, and both diagonals of the four pixels that it begins.
    pairs: Vec<[Pair; 4]>,
    counts: Vec<u32>,
    level_counts: Vec<u32>,
    totals: Totals,
}

impl Tally for PairTally<'_> {
    fn update<const ENTERS: bool>(&mut self, edge: Edge) {
        if edge.length > 0 {
            self.count_pairs::<ENTERS>(edge);
            self.count_levels::<ENTERS>(edge);
        }
    }
}

impl PairTally<'_> {
    #[inline(never)]
    fn count_pairs<const ENTERS: bool>(&mut self, edge: Edge) {
        let (steps, difference_terms) = (&self.counter.steps[..], &self.counter.difference_terms[..]);
        let (pairs, counts, mut totals) = (&self.pairs[..], &mut self.counts[..], self.totals);
        let mut step = |place: usize| {
            let before = counts[place];
            counts[place] = if ENTERS { before + 1 } else { before - 1 };
            steps[(if ENTERS { before } else { before - 1 }) as usize]
        };
        let mut count = |Pair { sum, difference, cell }: Pair| {
            add::<ENTERS, _>(&mut totals.cells, step(cell as usize));
            add::<ENTERS, _>(&mut totals.differences, step(difference.into()));
            add::<ENTERS, _>(&mut totals.sums, [step(sum.into())[0], i64::from(sum).pow(2)]);
            add::<ENTERS, _>(&mut totals.difference_terms, difference_terms[usize::from(difference)]);
        };
        // A pair is kept with the earlier of its two lines.
        let between = edge.inwards.map(|step| step.min(0));
        let runs = [
            (Some(0), 1 - edge.axis, edge.length - 1),
            (between, edge.axis, edge.length),
            (between, 2, edge.length - 1),
            (between, 3, edge.length - 1),
        ];
        for (shift, direction, length) in runs {
            let Some(shift) = shift else { break };
            for offset in edge.offsets().take(length) {
                count(pairs[offset.wrapping_add_signed(shift)][direction % 4]);
            }
        }
        self.totals = totals;
    }

    /// Counts each pixel once for every pair of the edge that it is part of.
    fn count_levels<const ENTERS: bool>(&mut self, edge: Edge) {
        let (table, counts, mut totals) = (&self.counter.entropy, &mut self.level_counts[..], self.totals.levels);
        let mut count = |level: u16, pairs: u32| {
            let weighted = i64::from(pairs) * i64::from(level);
            totals[0] += table.change::<ENTERS>(&mut counts[usize::from(level)], pairs);
            add::<ENTERS, _>(&mut totals, [0, weighted, weighted * i64::from(level)]);
        };
        for (index, offset) in edge.offsets().enumerate() {
            let along = u32::from(index > 0) + u32::from(index + 1 < edge.length);
            if let Some(step) = edge.inwards {
                count(self.levels[offset], 2 * along + 1);
                count(self.levels[offset.wrapping_add_signed(step)], along + 1);
            } else {
                count(self.levels[offset], along);
            }
        }
        self.totals.levels = totals;
    }

    /// The window's matrix, unless it holds no pair.
    fn window(&self) -> Option<WindowGlcm> {
        let Totals { cells, differences, sums, difference_terms, levels } = self.totals;
        let ([pairs, gaps, squared_gaps, closeness], [level_terms, level_sum, level_squares]) =
            (difference_terms, levels);
        if pairs == 0 {
            return None;
        }
        let entropy = |terms: i64, total: i64| self.counter.entropy.entropy(terms, total as usize);
        let (mean, per_square) = (|sum: i64| sum as f64 / pairs as f64, |sum: i64| sum as f64 / (pairs * pairs) as f64);
        let (level_spread, sum_spread) =
            (2 * pairs * level_squares - level_sum.pow(2), pairs * sums[1] - level_sum.pow(2));
        let unequal_pairs = pairs - i64::from(self.counts[usize::from(self.counter.pair(0, 0).difference)]);
        let level = Spread {
            mean: mean(level_sum) / 2.0,
            variance: per_square(level_spread) / 4.0,
            entropy: entropy(level_terms, 2 * pairs),
        };
        let summary = Summary {
            row: level,
            column: level,
            sum: Spread { mean: mean(level_sum), variance: per_square(sum_spread), entropy: entropy(sums[0], pairs) },
            difference: Spread {
                mean: mean(gaps),
                variance: per_square(pairs * squared_gaps - gaps * gaps),
                entropy: entropy(differences[0], pairs),
            },
            covariance: per_square(sum_spread + (sum_spread - level_spread)) / 4.0,
            energy: per_square(cells[1]) / 2.0,
            // A pair of unequal levels is shared between two cells of the symmetric matrix, which adds one bit.
            entropy: entropy(cells[0], pairs) + mean(unequal_pairs),
            // No map needs the rest.
            closeness: [f64::NAN, f64::NAN, mean(closeness) * CLOSENESS_UNIT, f64::NAN, f64::NAN],
            sum_third_moment: f64::NAN,
            sum_fourth_moment: f64::NAN,
            maximum: f64::NAN,
        };
        let level_count = self.counter.level_count as f64;
        let rules = GlcmRules { symmetric: true, convention: Convention::Ibsi, level_count, flat_region: false };
        let variance_of_difference_shares = (per_square(differences[1]) - level_count.recip()) / level_count;
        Some(WindowGlcm { glcm: Glcm::from_summary(summary, rules), variance_of_difference_shares })
    }
}
