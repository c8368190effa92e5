//! The co-occurrence statistics of a window, kept up as pairs enter and leave it.
//!
//! Every running sum is a whole number, so a window's values do not depend on the way it came, and a constant has no
//! variance or entropy at all.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u16x16};
use fearless_simd_macros::simd;

use crate::Cell;
use crate::count::{PairColumns, Windows};
use crate::matrix::{GlcmRules, Spread, Summary};

/// Within these two limits every count fits in 16 bits and every sum of fourth powers in 63.
const MAX_SHADE: usize = 2047;
const MAX_PAIRS: usize = 30_000;
/// Above every sum of two shades.
const TERMS: usize = 2 * (MAX_SHADE + 1);
/// A list of this length can be indexed by any `u16` without a check.
const U16_VALUES: usize = 1 << 16;
/// The fixed-point unit of the closeness weights.
const CLOSENESS_UNIT: f64 = 1.0 / (1_u64 << 47) as f64;

/// Sums over pairs `(a, b)`, with `s = a + b`, `d = a − b` and `k = |d|`. They wrap, so only differences mean anything.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// `s`, `s²`, `s³` and `s⁴`.
    of_sum: [i64; 4],
    /// The five closeness weights, `k` and `k²`, padded to fill two vectors.
    of_difference: [i64; 8],
    /// `d` and `s d`, which cancel in a symmetric matrix.
    of_order: [i64; 2],
}

/// What does not change from window to window.
pub(super) struct Tables {
    pub(super) rules: GlcmRules,
    /// One more than the highest shade.
    shades: usize,
    level_offset: u32,
    /// The most pairs in a window.
    capacity: usize,
    /// The terms of [`Sums::of_sum`] for each `s`, and those of [`Sums::of_difference`] for each `k`.
    terms: Vec<([i64; 4], [i64; 8])>,
    /// `n log₂ n` in units of `entropy_unit`, and its rise from each `n` to the next.
    entropy_terms: Vec<i64>,
    entropy_rises: Vec<i64>,
    entropy_unit: f64,
}

impl Tables {
    /// `None` if the windows are beyond the limits.
    pub(super) fn new(windows: &Windows, rules: GlcmRules, capacity: usize) -> Option<Self> {
        if windows.highest_shade() > MAX_SHADE || capacity > MAX_PAIRS {
            return None;
        }
        let shades = windows.highest_shade() + 1;
        let mut terms = vec![([0; 4], [0; 8]); TERMS];
        for (terms, n) in terms.iter_mut().zip(0..2 * shades as i64) {
            let [a, b, c, d, e] = rules.closeness(n as f64).map(|weight| (weight / CLOSENESS_UNIT).round() as i64);
            *terms = ([n, n.pow(2), n.pow(3), n.pow(4)], [a, b, c, d, e, n, n * n, 0]);
        }

        let term = |count: usize| count as f64 * (count.max(1) as f64).log2();
        let entropy_unit = (term(2 * capacity).log2().ceil() - 61.0).exp2();
        let entropy_terms: Vec<i64> = (0..=2 * capacity).map(|count| (term(count) / entropy_unit) as i64).collect();
        let mut entropy_rises = vec![0; U16_VALUES];
        entropy_rises.iter_mut().zip(entropy_terms.windows(2)).for_each(|(rise, terms)| *rise = terms[1] - terms[0]);
        let level_offset = windows.level_offset();
        Some(Self { rules, shades, level_offset, capacity, terms, entropy_terms, entropy_rises, entropy_unit })
    }
}

/// Where a pair is counted.
#[derive(Clone, Copy, Default)]
struct Pair {
    /// Its bins in the histograms of `a`, `b`, `s` and `k`, from the lowest 16 bits up.
    ///
    /// Those lie in one list, from 0, 1, 2 and 4 times the number of shades. If the matrix is symmetric, `b` shares the
    /// bins of `a`.
    bins: u64,
    /// Its cell, which in a symmetric matrix stands for both orders.
    cell: u32,
    /// What it adds to its cell in a matrix that counts each pair twice: 1 if it is shared between two cells, or 2.
    weight: u32,
}

impl Pair {
    #[inline(always)]
    fn bin(&self, histogram: usize) -> usize {
        usize::from((self.bins >> (16 * histogram)) as u16)
    }
}

/// What depends on a window's histograms and not on its sums alone.
#[derive(Clone, Copy, Default)]
struct Counted {
    /// `Σ n log₂ n` over the bins of `a`, `b`, `s` and `k`, and over the cells.
    ///
    /// Where `a` and `b` share their bins, only the sum of the first two is bounded.
    entropies: [i64; 5],
    squared_cells: i64,
    largest_cell: u16,
    equal_pairs: u16,
}

/// The counts of the pairs in a window. They are all 0 between strips.
struct Histograms {
    cells: Vec<u16>,
    /// The bins, and then for each value the number of cells that have reached it on the way to their present one.
    bins: Vec<u16>,
}

/// The windows along a strip of columns of pairs.
pub(super) struct PairWindows<'a> {
    tables: &'a Tables,
    /// The strip's pairs, column by column.
    pairs: Vec<Pair>,
    /// The number of pairs before each column, and their sums.
    before: Vec<(usize, Sums)>,
    /// The columns of a window.
    width: usize,
    histograms: Histograms,
    counted: Vec<Counted>,
    listed_cells: Vec<Cell>,
}

impl<'a> PairWindows<'a> {
    pub(super) fn new(tables: &'a Tables) -> Self {
        let histograms = Histograms { cells: vec![0; tables.shades.pow(2)], bins: vec![0; 2 * U16_VALUES] };
        let (pairs, before, counted, listed_cells) = Default::default();
        Self { tables, pairs, before, width: 0, histograms, counted, listed_cells }
    }

    /// Counts `count` consecutive windows, of which the first starts where `shades` does.
    pub(super) fn count(&mut self, shades: &[u16], columns: &PairColumns, count: usize) {
        self.width = columns.width;
        self.before.resize(count + columns.width, Default::default());
        self.pairs.resize(self.pairs.len().max(self.before.len() * columns.starts.len()), Pair::default());
        self.counted.resize(count, Counted::default());
        if self.tables.rules.symmetric {
            dispatch!(Level::new(), simd => gather::<_, true>(simd, self.tables, shades, columns, &mut self.pairs, &mut self.before));
        } else {
            dispatch!(Level::new(), simd => gather::<_, false>(simd, self.tables, shades, columns, &mut self.pairs, &mut self.before));
        }
        dispatch!(Level::new(), simd => self.slide(simd));
    }

    #[simd]
    fn slide<S: Simd>(&mut self, simd: S) {
        let (tables, pairs, before) = (self.tables, self.pairs.as_slice(), self.before.as_slice());
        let (mut running, mut held) = (Counted::default(), 0..0);
        for (index, counted) in self.counted.iter_mut().enumerate() {
            let next = before[index].0..before[index + self.width].0;
            self.histograms.change::<false>(tables, &pairs[held.start..next.start], &mut running);
            self.histograms.change::<true>(tables, &pairs[held.end..next.end], &mut running);
            let largest_cell = self.histograms.largest_cell(simd, tables.capacity);
            *counted = Counted { largest_cell, equal_pairs: self.histograms.bins[4 * tables.shades], ..running };
            held = next;
        }
        self.histograms.clear(&pairs[held], tables.capacity);
    }

    #[inline(always)]
    fn pairs_of(&self, window: usize) -> Range<usize> {
        self.before[window].0..self.before[window + self.width].0
    }

    /// A window's statistics, if it holds a pair.
    #[inline(always)]
    pub(super) fn summary(&self, window: usize) -> Option<Summary> {
        let (tables, pairs, counted) = (self.tables, self.pairs_of(window), &self.counted[window]);
        let some_sum = (self.pairs[pairs.clone()].first()?.bin(2) - 2 * tables.shades) as i64;
        let (start, end) = (&self.before[window].1, &self.before[window + self.width].1);
        let powers: [i64; 4] = from_fn(|term| end.of_sum[term].wrapping_sub(start.of_sum[term]));
        let [closeness @ .., k, k2, _]: [i64; 8] =
            from_fn(|term| end.of_difference[term].wrapping_sub(start.of_difference[term]));
        let [d, sd] = [end.of_order[0] - start.of_order[0], end.of_order[1] - start.of_order[1]];
        let (n, [s, s2, ..]) = (pairs.len() as i64, powers);
        let per_pair = (n as f64).recip();
        let (mean, per_square) = (|sum: i64| sum as f64 * per_pair, |sum: i64| sum as f64 * (per_pair * per_pair));

        // n² times the variances of s and d, and times their covariance.
        let (of_sum, of_difference, shared) = (n * s2 - s * s, n * k2 - d * d, n * sd - s * d);
        let [row_entropy, column_entropy, sum_entropy, difference_entropy, entropy] =
            counted.entropies(tables, pairs.len(), per_pair);
        let side = |sign: i64, entropy: f64| Spread {
            mean: 0.5 * mean(s + sign * d) + f64::from(tables.level_offset),
            variance: 0.25 * per_square(of_sum + of_difference + 2 * sign * shared),
            entropy,
        };
        let (row, column) = (side(1, row_entropy), side(-1, column_entropy));
        let [sum_third_moment, sum_fourth_moment] = central_moments(n, powers, some_sum, per_pair);
        Some(Summary {
            sum: Spread { mean: row.mean + column.mean, variance: per_square(of_sum), entropy: sum_entropy },
            difference: Spread { mean: mean(k), variance: per_square(n * k2 - k * k), entropy: difference_entropy },
            row,
            column,
            covariance: 0.25 * per_square(of_sum - of_difference),
            sum_third_moment,
            sum_fourth_moment,
            closeness: from_fn(|term| closeness[term] as f64 * (per_pair * CLOSENESS_UNIT)),
            maximum: 0.5 * mean(counted.largest_cell.into()),
            energy: 0.5 * per_square(counted.squared_cells),
            entropy,
        })
    }

    /// A window's pairs of shades, each as a cell of its own.
    pub(super) fn cells(&mut self, window: usize) -> &[Cell] {
        let column = |pair: &Pair| pair.bin(2) - 2 * self.tables.shades - pair.bin(0);
        let cell = |pair: &Pair| Cell { row: pair.bin(0) as u32, column: column(pair) as u32, count: 1.0 };
        let pairs = &self.pairs[self.pairs_of(window)];
        self.listed_cells.clear();
        self.listed_cells.extend(pairs.iter().map(cell));
        &self.listed_cells
    }
}

/// Lists the pairs of the columns from the start of `shades`, with the count and the sums before each column.
#[simd]
fn gather<S: Simd, const SYMMETRIC: bool>(
    _: S,
    tables: &Tables,
    shades: &[u16],
    columns: &PairColumns,
    pairs: &mut [Pair],
    before: &mut [(usize, Sums)],
) {
    let (size, terms) = (tables.shades, &tables.terms[..TERMS]);
    let first_bins =
        (if SYMMETRIC { 0 } else { size as u64 }) << 16 | (2 * size as u64) << 32 | (4 * size as u64) << 48;
    let (mut listed, mut sums) = (0, Sums::default());
    for (column, before) in before[1..].iter_mut().enumerate() {
        let seconds = &shades[column + columns.offset..];
        let firsts = &shades[column..][..seconds.len()];
        for &start in &columns.starts {
            let (a, b) = (usize::from(firsts[start]), usize::from(seconds[start]));
            if a * b == 0 {
                continue;
            }
            let (row, s, k) = (if SYMMETRIC { a.max(b) } else { a }, a + b, a.abs_diff(b));
            let (of_sum, of_difference) = (&terms[s % TERMS].0, &terms[k % TERMS].1);
            sums.of_sum = from_fn(|term| sums.of_sum[term].wrapping_add(of_sum[term]));
            sums.of_difference = from_fn(|term| sums.of_difference[term].wrapping_add(of_difference[term]));
            if !SYMMETRIC {
                let d = a as i64 - b as i64;
                sums.of_order = [sums.of_order[0] + d, sums.of_order[1] + s as i64 * d];
            }
            let bins = first_bins + (a as u64 | (b as u64) << 16 | (s as u64) << 32 | (k as u64) << 48);
            let weight = if SYMMETRIC { 1 + u32::from(k == 0) } else { 2 };
            pairs[listed] = Pair { bins, cell: (row * size + s - row) as u32, weight };
            listed += 1;
        }
        *before = (listed, sums);
    }
}

impl Histograms {
    /// Counts the pairs in or out.
    #[inline(always)]
    fn change<const ENTERS: bool>(&mut self, tables: &Tables, pairs: &[Pair], running: &mut Counted) {
        let (bins, cells) = (&mut self.bins[..2 * U16_VALUES], self.cells.as_mut_slice());
        let (rises, sign) = (&tables.entropy_rises[..U16_VALUES], if ENTERS { 1 } else { -1 });
        // Returns the count without the pair.
        let change = |count: &mut u16| {
            let without = if ENTERS { *count } else { *count - 1 };
            *count = without + u16::from(ENTERS);
            usize::from(without)
        };
        for pair in pairs {
            for (histogram, entropy) in running.entropies[..4].iter_mut().enumerate() {
                *entropy = entropy.wrapping_add(sign * rises[change(&mut bins[pair.bin(histogram)])]);
            }
            let others = change(&mut cells[pair.cell as usize]);
            let value = (others + 1) * pair.weight as usize;
            running.entropies[4] += sign * rises[others];
            running.squared_cells += sign * (2 * value as i64 - i64::from(pair.weight));
            change(&mut bins[U16_VALUES + value % U16_VALUES]);
        }
    }

    /// Counts out the last pairs.
    fn clear(&mut self, pairs: &[Pair], capacity: usize) {
        for pair in pairs {
            (0..4).for_each(|histogram| self.bins[pair.bin(histogram)] = 0);
            self.cells[pair.cell as usize] = 0;
        }
        self.bins[U16_VALUES..=U16_VALUES + 2 * capacity].fill(0);
    }

    /// The largest value of a cell in a matrix that counts each pair twice.
    #[inline(always)]
    fn largest_cell<S: Simd>(&self, simd: S, capacity: usize) -> u16 {
        let (mut values, mut largest) = (u16x16::from_fn(simd, |lane| lane as u16), u16x16::splat(simd, 0));
        for reached in &self.bins[U16_VALUES..].as_chunks::<16>().0[..=capacity / 8] {
            largest = u16x16::load_array_ref(simd, reached).simd_eq(0).select(largest, values);
            values += 16;
        }
        largest.reduce_max()
    }
}

impl Counted {
    /// The entropies of `a`, `b`, `s`, `k` and `(a, b)`.
    #[inline(always)]
    fn entropies(&self, tables: &Tables, pairs: usize, per_pair: f64) -> [f64; 5] {
        let (terms, unit) = (&tables.entropy_terms, tables.entropy_unit * per_pair);
        let mut entropies: [f64; 5] = from_fn(|index| terms[pairs].wrapping_sub(self.entropies[index]) as f64 * unit);
        if tables.rules.symmetric {
            entropies[0] = 0.5 * (terms[2 * pairs] - self.entropies[0].wrapping_add(self.entropies[1])) as f64 * unit;
            entropies[1] = entropies[0];
            // A pair of unequal levels is shared between two cells, which adds one bit.
            entropies[4] += (pairs as i64 - i64::from(self.equal_pairs)) as f64 * per_pair;
        }
        entropies
    }
}

/// The third and fourth central moments of `n` numbers from the sums of their powers. `near` is one of the numbers.
#[inline(always)]
fn central_moments(n: i64, [s1, s2, s3, s4]: [i64; 4], near: i64, per_number: f64) -> [f64; 2] {
    // Moving the origin to `near` exactly leaves nothing large to cancel in floating point.
    let shift = |higher: i64, lower: i64| higher.wrapping_sub(near.wrapping_mul(lower));
    let [t1, t2, t3, t4] = [shift(s1, n), shift(s2, s1), shift(s3, s2), shift(s4, s3)];
    let [u2, u3, u4] = [shift(t2, t1), shift(t3, t2), shift(t4, t3)];
    let [v3, v4] = [shift(u3, u2), shift(u4, u3)];
    let average = |sum: i64| sum as f64 * per_number;
    let [mean, m2, m3, m4] = [average(t1), average(u2), average(v3), average(shift(v4, v3))];
    let square = mean * mean;
    [m3 - mean * (3.0 * m2 - 2.0 * square), m4 - 4.0 * mean * m3 + square * (6.0 * m2 - 3.0 * square)]
}
