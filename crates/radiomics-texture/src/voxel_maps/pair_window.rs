//! The co-occurrence statistics of a window, kept up as pairs enter and leave it.
//!
//! Every running sum is a whole number, so a window's values do not depend on the way it came, and a constant has no
//! variance or entropy at all.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{prelude::*, u16x16};

use crate::Cell;
use crate::count::{PairColumns, Windows};
use crate::matrix::{GlcmRules, Spread, Summary};

/// Within these two limits every count fits in 16 bits and every sum of fourth powers in 63.
const MAX_SHADE: usize = 2047;
const MAX_PAIRS: usize = 30_000;
/// A list of this length can be indexed by any `u16` without a check.
const U16_VALUES: usize = 1 << 16;
/// The fixed-point unit of the closeness weights.
const CLOSENESS_UNIT: f64 = 1.0 / (1_u64 << 47) as f64;

/// Sums over pairs `(a, b)`, with `s = a + b`, `d = a − b` and `k = |d|`. They wrap, so only differences mean anything.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// `s`, `s²`, `s³` and `s⁴`.
    of_sum: [i64; 4],
    /// The five closeness weights, `k`, `k²`, and `d` unless the matrix is symmetric.
    of_difference: [i64; 8],
    /// `s d` unless the matrix is symmetric.
    mixed: i64,
}

/// What does not change from window to window.
pub(super) struct Tables {
    pub(super) rules: GlcmRules,
    /// One more than the highest shade.
    shades: usize,
    level_offset: u32,
    /// The most pairs in a window.
    capacity: usize,
    /// The terms of [`Sums::of_sum`] for each `s`.
    by_sum: Vec<[i64; 4]>,
    /// The terms of [`Sums::of_difference`] for each `d + shades`.
    by_difference: Vec<[i64; 8]>,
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
        let by_sum = (0..2 * shades as i64).map(|s| [s, s.pow(2), s.pow(3), s.pow(4)]).collect();
        let of_difference = |d: i64| {
            let [a, b, c, e, f] =
                rules.closeness(d.abs() as f64).map(|weight| (weight / CLOSENESS_UNIT).round() as i64);
            [a, b, c, e, f, d.abs(), d * d, if rules.symmetric { 0 } else { d }]
        };
        let by_difference = (-(shades as i64)..shades as i64).map(of_difference).collect();

        let term = |count: usize| count as f64 * (count.max(1) as f64).log2();
        let entropy_unit = (term(2 * capacity).log2().ceil() - 61.0).exp2();
        let entropy_terms: Vec<i64> = (0..=2 * capacity).map(|count| (term(count) / entropy_unit) as i64).collect();
        let mut entropy_rises = vec![0; U16_VALUES];
        entropy_rises.iter_mut().zip(entropy_terms.windows(2)).for_each(|(rise, terms)| *rise = terms[1] - terms[0]);
        let level_offset = windows.level_offset();
        Some(Self {
            rules,
            shades,
            level_offset,
            capacity,
            by_sum,
            by_difference,
            entropy_terms,
            entropy_rises,
            entropy_unit,
        })
    }
}

/// Where a pair is counted.
#[derive(Clone, Copy, Default)]
struct Pair {
    /// Its cell, which in a symmetric matrix stands for both orders.
    cell: u32,
    /// Its bins in the histograms of `a`, `b`, `s` and `k`. A symmetric matrix has one histogram for `a` and `b`.
    bins: [u16; 4],
    /// 1 if the pair adds twice as much to its cell as one that is shared between two cells, and otherwise 0.
    doubling: u32,
}

/// A window over a strip of columns of pairs.
pub(super) struct PairWindow<'a> {
    tables: &'a Tables,
    /// The strip's pairs, column by column.
    pairs: Vec<Pair>,
    /// The number of pairs before each column, and their sums.
    before: Vec<(usize, Sums)>,
    /// The columns that are counted.
    columns: Range<usize>,
    cells: Vec<u16>,
    bins: Vec<u16>,
    /// For each value, the number of cells that have reached it on the way to their present one.
    reached: Vec<u16>,
    /// `Σ n log₂ n` over the bins of `a`, `b`, `s` and `k`, and over the cells.
    ///
    /// Where `a` and `b` share their bins, only the sum of the first two is bounded.
    entropies: [i64; 5],
    squared_cells: i64,
    listed_cells: Vec<Cell>,
}

impl<'a> PairWindow<'a> {
    pub(super) fn new(tables: &'a Tables) -> Self {
        Self {
            tables,
            pairs: Vec::new(),
            before: Vec::new(),
            columns: 0..0,
            cells: vec![0; tables.shades.pow(2)],
            bins: vec![0; U16_VALUES],
            reached: vec![0; U16_VALUES],
            entropies: [0; 5],
            squared_cells: 0,
            listed_cells: Vec::new(),
        }
    }

    /// Lists the pairs of `count` columns from the start of `shades`, and puts the empty window before them.
    #[inline(always)]
    pub(super) fn gather(&mut self, shades: &[u16], columns: &PairColumns, count: usize) {
        let tables = self.tables;
        let (size, symmetric) = (tables.shades, tables.rules.symmetric);
        let (by_sum, by_difference) = (tables.by_sum.as_slice(), tables.by_difference.as_slice());
        self.pairs.resize(self.pairs.len().max(count * columns.starts.len()), Pair::default());
        self.before.resize(count + 1, Default::default());
        let (pairs, mut listed, mut sums) = (self.pairs.as_mut_slice(), 0, Sums::default());
        for (column, before) in self.before[1..].iter_mut().enumerate() {
            for start in &columns.starts {
                let [a, b] = [0, columns.offset].map(|offset| usize::from(shades[start + column + offset]));
                if a == 0 || b == 0 {
                    continue;
                }
                let (of_sum, of_difference) = (&by_sum[a + b], &by_difference[size + a - b]);
                sums.of_sum = from_fn(|term| sums.of_sum[term].wrapping_add(of_sum[term]));
                sums.of_difference = from_fn(|term| sums.of_difference[term].wrapping_add(of_difference[term]));
                let (sum_bin, difference_bin) = (2 * size + a + b, 4 * size + of_difference[5] as usize);
                let (cell, column_bin, doubling) = if symmetric {
                    (a.max(b) * size + a.min(b), b, a == b)
                } else {
                    sums.mixed += of_sum[0] * of_difference[7];
                    (a * size + b, size + b, true)
                };
                let bins = [a as u16, column_bin as u16, sum_bin as u16, difference_bin as u16];
                pairs[listed] = Pair { cell: cell as u32, bins, doubling: doubling.into() };
                listed += 1;
            }
            *before = (listed, sums);
        }
        self.columns = 0..0;
    }

    /// Moves both ends of the window onwards.
    #[inline(always)]
    pub(super) fn move_to(&mut self, columns: Range<usize>) {
        self.count::<false>(self.columns.start..columns.start);
        self.count::<true>(self.columns.end..columns.end);
        self.columns = columns;
    }

    #[inline(always)]
    pub(super) fn empty(&mut self) {
        self.move_to(self.columns.end..self.columns.end);
    }

    #[inline(always)]
    fn pairs_of(&self, columns: &Range<usize>) -> Range<usize> {
        self.before[columns.start].0..self.before[columns.end].0
    }

    #[inline(always)]
    fn count<const ENTERS: bool>(&mut self, columns: Range<usize>) {
        let pairs = &self.pairs[self.pairs_of(&columns)];
        let (bins, reached) = (&mut self.bins[..U16_VALUES], &mut self.reached[..U16_VALUES]);
        let (cells, rises) = (self.cells.as_mut_slice(), &self.tables.entropy_rises[..U16_VALUES]);
        let (mut entropies, mut squared_cells) = (self.entropies, self.squared_cells);
        // Returns the count without the pair.
        let change = |count: &mut u16| {
            let without = if ENTERS { *count } else { *count - 1 };
            *count = without + u16::from(ENTERS);
            without
        };
        let sign = if ENTERS { 1 } else { -1 };
        for pair in pairs {
            for histogram in 0..4 {
                let others = change(&mut bins[usize::from(pair.bins[histogram])]);
                entropies[histogram] = entropies[histogram].wrapping_add(sign * rises[usize::from(others)]);
            }
            let others = change(&mut cells[pair.cell as usize]);
            entropies[4] += sign * rises[usize::from(others)];
            squared_cells += sign * ((2 * i64::from(others) + 1) << pair.doubling);
            change(&mut reached[usize::from(((u32::from(others) + 1) << pair.doubling) as u16)]);
        }
        (self.entropies, self.squared_cells) = (entropies, squared_cells);
    }

    /// The largest value of a cell in a matrix that counts each pair twice.
    #[inline(always)]
    fn largest_cell<S: Simd>(&self, simd: S) -> u16 {
        let (mut values, mut largest) = (u16x16::from_fn(simd, |lane| lane as u16), u16x16::splat(simd, 0));
        for reached in &self.reached.as_chunks::<16>().0[..=self.tables.capacity / 8] {
            largest = u16x16::load_array_ref(simd, reached).simd_eq(0).select(largest, values);
            values += 16;
        }
        largest.reduce_max()
    }

    /// The window's statistics, if it holds a pair.
    #[inline(always)]
    pub(super) fn summary<S: Simd>(&self, simd: S) -> Option<Summary> {
        let (tables, pairs) = (self.tables, self.pairs_of(&self.columns));
        let some_sum = i64::from(self.pairs[pairs.clone()].first()?.bins[2]) - 2 * tables.shades as i64;
        let (start, end) = (&self.before[self.columns.start].1, &self.before[self.columns.end].1);
        let powers: [i64; 4] = from_fn(|term| end.of_sum[term].wrapping_sub(start.of_sum[term]));
        let [closeness @ .., k, k2, d]: [i64; 8] =
            from_fn(|term| end.of_difference[term].wrapping_sub(start.of_difference[term]));
        let (n, [s, s2, ..]) = (pairs.len() as i64, powers);
        let per_pair = (n as f64).recip();
        let (mean, per_square) = (|sum: i64| sum as f64 * per_pair, |sum: i64| sum as f64 * (per_pair * per_pair));

        // n² times the variances of s and d, and times their covariance.
        let (of_sum, of_difference, shared) = (n * s2 - s * s, n * k2 - d * d, n * (end.mixed - start.mixed) - s * d);
        let [row_entropy, column_entropy, sum_entropy, difference_entropy, entropy] =
            self.entropies(pairs.len(), per_pair);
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
            maximum: 0.5 * mean(self.largest_cell(simd).into()),
            energy: 0.5 * per_square(self.squared_cells),
            entropy,
        })
    }

    /// The entropies of `a`, `b`, `s`, `k` and `(a, b)`.
    #[inline(always)]
    fn entropies(&self, pairs: usize, per_pair: f64) -> [f64; 5] {
        let (terms, unit) = (&self.tables.entropy_terms, self.tables.entropy_unit * per_pair);
        let mut entropies: [f64; 5] = from_fn(|index| terms[pairs].wrapping_sub(self.entropies[index]) as f64 * unit);
        if self.tables.rules.symmetric {
            entropies[0] = 0.5 * (terms[2 * pairs] - self.entropies[0].wrapping_add(self.entropies[1])) as f64 * unit;
            entropies[1] = entropies[0];
            // A pair of unequal levels is shared between two cells, which adds one bit.
            entropies[4] += (pairs as i64 - i64::from(self.bins[4 * self.tables.shades])) as f64 * per_pair;
        }
        entropies
    }

    /// The window's pairs of shades, each as a cell of its own.
    pub(super) fn cells(&mut self) -> &[Cell] {
        let cell = |pair: &Pair| {
            let (row, sum) = (u32::from(pair.bins[0]), u32::from(pair.bins[2]) - 2 * self.tables.shades as u32);
            Cell { row, column: sum - row, count: 1.0 }
        };
        let pairs = &self.pairs[self.pairs_of(&self.columns)];
        self.listed_cells.clear();
        self.listed_cells.extend(pairs.iter().map(cell));
        &self.listed_cells
    }
}

/// The third and fourth central moments of `n` numbers from the sums of their powers. `near` is one of the numbers.
#[inline(always)]
fn central_moments(n: i64, [s1, s2, s3, s4]: [i64; 4], near: i64, per_number: f64) -> [f64; 2] {
    // Moving the origin to `near` exactly leaves nothing large to cancel in floating point.
    let mut sums = [n, s1, s2, s3, s4];
    for lowest in 1..=4 {
        for power in (lowest..=4).rev() {
            sums[power] = sums[power].wrapping_sub(near.wrapping_mul(sums[power - 1]));
        }
    }
    let [mean, m2, m3, m4]: [f64; 4] = from_fn(|power| sums[power + 1] as f64 * per_number);
    let square = mean * mean;
    [m3 - mean * (3.0 * m2 - 2.0 * square), m4 - 4.0 * mean * m3 + square * (6.0 * m2 - 3.0 * square)]
}
