//! The symmetric co-occurrence statistics of [`LANES`] small windows, without a histogram.
//!
//! Each pair is compared with all the others of its window. If `c` of the `n` pairs are like it, the entropy is the mean
//! of `log₂(n / c)` over the pairs, which takes one logarithm of the product of the `c`.

use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{f64x8, prelude::*, u16x16, u32x16};
use fearless_simd_macros::simd;

use crate::Cell;
use crate::count::{LANES, Numbers, to_f64};
use crate::matrix::{GlcmRules, Spread, Summary};

/// The work grows with the square of the pairs. These are enough for a cube of radius 1 and a square of radius 2.
pub(super) const MAX_PAIRS: usize = 20;
/// Two shades must fit in 16 bits.
pub(super) const MAX_SHADE: usize = u8::MAX as usize;
/// The keys that are compared with all others at once. The product of so many counts stays below 2²⁴.
const GROUP: usize = 4;

pub(super) type Floats = [f64; LANES];

/// What does not change from window to window.
pub(super) struct Tables {
    /// [`GlcmRules::closeness`] at each difference plus 1, padded to a vector, and zeros for a missing pair.
    closeness: Vec<Padded>,
    /// `n log₂ n`.
    entropy_terms: [f64; MAX_PAIRS + 1],
}

#[repr(align(64))]
struct Padded([f64; 8]);

impl Tables {
    pub(super) fn new(rules: &GlcmRules) -> Self {
        let weights = [[0.0; 5]].into_iter().chain((0..MAX_SHADE).map(|k| rules.closeness(k as f64)));
        Self {
            closeness: weights.map(|[a, b, c, d, e]| Padded([a, b, c, d, e, 0.0, 0.0, 0.0])).collect(),
            entropy_terms: from_fn(|count| count as f64 * log2(count.max(1) as f64)),
        }
    }
}

/// The pairs of one window in each lane. A pair with a voxel outside the region is missing, and all its keys are 0.
pub(super) struct PairLanes<S: Simd> {
    simd: S,
    /// The number of pairs, with enough missing ones to make whole groups.
    len: usize,
    /// The higher and the lower shade of each.
    shades: [[u16x16<S>; 2]; MAX_PAIRS],
    cells: [u16x16<S>; MAX_PAIRS],
    sums: [u16x16<S>; MAX_PAIRS],
    /// Each difference plus 1.
    differences: [u16x16<S>; MAX_PAIRS],
}

impl<S: Simd> PairLanes<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zero = u16x16::splat(simd, 0);
        Self { simd, len: 0, shades: [[zero; 2]; _], cells: [zero; _], sums: [zero; _], differences: [zero; _] }
    }

    /// Takes the pairs at some places of the windows' voxels.
    #[inline(always)]
    pub(super) fn load(&mut self, voxels: &[u16x16<S>], places: &[[usize; 2]]) {
        let zero = u16x16::splat(self.simd, 0);
        self.len = places.len().next_multiple_of(GROUP);
        for pair in 0..self.len {
            let (a, b) = places.get(pair).map_or((zero, zero), |&[first, second]| (voxels[first], voxels[second]));
            let (low, present) = (a.min(b), a.min(b).min(1));
            let high = a.max(b) * present;
            (self.shades[pair], self.cells[pair]) = ([high, low], high << 8 | low);
            (self.sums[pair], self.differences[pair]) = (high + low, high - low + present);
        }
    }

    /// One window's pairs, each as a cell of its own.
    pub(super) fn cells(&self, lane: usize) -> Vec<Cell> {
        let cell = |[high, low]: &[u16x16<S>; 2]| Cell { row: high[lane].into(), column: low[lane].into(), count: 1.0 };
        self.shades[..self.len].iter().map(cell).filter(|cell| cell.row > 0).collect()
    }

    #[inline(always)]
    pub(super) fn summaries(&self, tables: &Tables, level_offset: u32) -> Summaries {
        summarise(self.simd, self, tables, level_offset)
    }
}

/// A [`Summary`] for each lane, field by field.
pub(super) struct Summaries {
    /// The number of pairs. Where it is 0, the rest has no meaning.
    pub(super) pairs: Floats,
    /// The mean and the second to fourth central moment of the sum of two levels.
    sum: [Floats; 4],
    /// The mean, the mean square and the variance of their difference.
    difference: [Floats; 3],
    closeness: [Floats; 5],
    maximum: Floats,
    energy: Floats,
    /// Of the levels, the sums, the differences and the cells.
    entropies: [Floats; 4],
}

impl Summaries {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Summary {
        let Self { sum, difference, entropies, .. } = self;
        let (mean, variance, contrast) = (sum[0][lane], sum[1][lane], difference[1][lane]);
        let level = Spread { mean: 0.5 * mean, variance: 0.25 * (variance + contrast), entropy: entropies[0][lane] };
        Summary {
            row: level,
            column: level,
            sum: Spread { mean, variance, entropy: entropies[1][lane] },
            difference: Spread {
                mean: difference[0][lane],
                variance: difference[2][lane],
                entropy: entropies[2][lane],
            },
            covariance: 0.25 * (variance - contrast),
            sum_third_moment: sum[2][lane],
            sum_fourth_moment: sum[3][lane],
            closeness: from_fn(|term| self.closeness[term][lane]),
            maximum: self.maximum[lane],
            energy: self.energy[lane],
            entropy: entropies[3][lane],
        }
    }
}

#[simd]
fn summarise<S: Simd>(simd: S, pairs: &PairLanes<S>, tables: &Tables, level_offset: u32) -> Summaries {
    let (len, zero) = (pairs.len, u16x16::splat(simd, 0));
    let (sums, differences) = (&pairs.sums[..len], &pairs.differences[..len]);
    let (mut count, mut total, mut gaps, mut unequal, mut squared_gaps) = (zero, zero, zero, zero, u32x16::of(zero));
    for (&sum, difference) in sums.iter().zip(differences) {
        let gap = difference.saturating_sub(1);
        (count, total, gaps, unequal) = (count + sum.min(1), total + sum, gaps + gap, unequal + gap.min(1));
        squared_gaps += u32x16::of(gap * gap);
    }

    // In a matrix that counts each pair twice, a pair adds 2 to a cell on the diagonal, and otherwise 1 to each of two.
    let (mut largest, mut squares) = (zero, zero);
    let cells = log_of_alike(
        simd,
        &pairs.cells[..len],
        #[inline(always)]
        |pair, alike| {
            let value = differences[pair].simd_eq(1).select(alike + alike, alike);
            (largest, squares) = (largest.max(value), squares + value);
        },
    );
    let of_levels = log_of_alike(simd, pairs.shades[..len].as_flattened(), |_, _| ());
    let (of_sums, of_differences) = (log_of_alike(simd, sums, |_, _| ()), log_of_alike(simd, differences, |_, _| ()));

    let n = floats(count);
    let share: Floats = each(|lane| n[lane].recip());
    let ([second, third, fourth], closeness) =
        (moments(simd, sums, count, total), tables.closeness_sums(simd, differences));
    let (total, gaps, unequal) = (floats(total), floats(gaps), floats(unequal));
    let (squared_gaps, largest, squares) = (flat(to_f64(squared_gaps)), floats(largest), floats(squares));
    let mean = |sums: &Floats, order: i32| each(|lane| sums[lane] * share[lane].powi(order));
    let all_alike = each(|lane| tables.entropy_terms[usize::from(count[lane])]);
    let entropy = |logs: Floats| {
        // Unless all the keys are equal, they hold a bit or more between them.
        each(|lane| if all_alike[lane] - logs[lane] < 0.5 { 0.0 } else { (all_alike[lane] - logs[lane]) * share[lane] })
    };
    let of_cells = entropy(cells);
    Summaries {
        pairs: n,
        sum: [
            each(|lane| total[lane] * share[lane] + 2.0 * f64::from(level_offset)),
            mean(&second, 3),
            mean(&third, 4),
            mean(&fourth, 5),
        ],
        difference: [
            mean(&gaps, 1),
            mean(&squared_gaps, 1),
            mean(&each(|lane| n[lane] * squared_gaps[lane] - gaps[lane] * gaps[lane]), 2),
        ],
        closeness: from_fn(|term| mean(&closeness[term], 1)),
        maximum: each(|lane| 0.5 * largest[lane] * share[lane]),
        energy: each(|lane| 0.5 * squares[lane] * share[lane] * share[lane]),
        entropies: [
            // Each pair has two levels.
            entropy(each(|lane| 0.5 * of_levels[lane] - n[lane])),
            entropy(of_sums),
            entropy(of_differences),
            // A pair of unequal levels is shared between two cells, which adds one bit.
            each(|lane| of_cells[lane] + unequal[lane] * share[lane]),
        ],
    }
}

/// `Σ log₂ c` over the keys above 0, where each occurs `c` times. `visit` gets each key's index with its `c`, or 0.
#[inline(always)]
fn log_of_alike<S: Simd>(simd: S, keys: &[u16x16<S>], mut visit: impl FnMut(usize, u16x16<S>)) -> Floats {
    let (zero, groups) = (u16x16::splat(simd, 0), keys.as_chunks::<GROUP>().0);
    let mut product = [f64x8::splat(simd, 1.0); 2];
    for (group, &own) in groups.iter().enumerate() {
        let mut alike = [zero; GROUP];
        for &other in groups.as_flattened() {
            for index in 0..GROUP {
                // A true lane is −1.
                alike[index] -= own[index].simd_eq(other).to_vector().cast_unsigned();
            }
        }
        for index in 0..GROUP {
            let alike_if_present = alike[index] * own[index].min(1);
            visit(GROUP * group + index, alike_if_present);
            alike[index] = alike_if_present.max(1);
        }
        let factor = to_f64(u32x16::of(alike[0] * alike[1]) * u32x16::of(alike[2] * alike[3]));
        product = [product[0] * factor[0], product[1] * factor[1]];
    }
    let product = flat(product);
    each(
        #[inline(always)]
        |lane| log2(product[lane]),
    )
}

/// The sums of the second to fourth powers of `count` times each sum's deviation from the mean, which is whole.
#[inline(always)]
fn moments<S: Simd>(simd: S, sums: &[u16x16<S>], count: u16x16<S>, total: u16x16<S>) -> [Floats; 3] {
    let [mut second, mut third, mut fourth] = [[f64x8::splat(simd, 0.0); 2]; 3];
    for &sum in sums {
        let deviations = to_f64(u32x16::of(sum * count) - u32x16::of(total * sum.min(1)));
        for half in 0..2 {
            let square = deviations[half] * deviations[half];
            second[half] += square;
            third[half] += square * deviations[half];
            fourth[half] += square * square;
        }
    }
    [flat(second), flat(third), flat(fourth)]
}

impl Tables {
    #[inline(always)]
    fn closeness_sums<S: Simd>(&self, simd: S, differences: &[u16x16<S>]) -> [Floats; 5] {
        let (table, mut sums) = (&self.closeness[..=MAX_SHADE], [[0.0; LANES]; 5]);
        for first in (0..LANES).step_by(GROUP) {
            let mut totals = [f64x8::splat(simd, 0.0); GROUP];
            for differences in differences {
                for (index, total) in totals.iter_mut().enumerate() {
                    *total += f64x8::load_array_ref(simd, &table[usize::from(differences[first + index] as u8)].0);
                }
            }
            for (term, sums) in sums.iter_mut().enumerate() {
                (0..GROUP).for_each(|index| sums[first + index] = totals[index][term]);
            }
        }
        sums
    }
}

/// The logarithm of a number from 1 on, in arithmetic that vectorises.
#[inline(always)]
fn log2(value: f64) -> f64 {
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let exponent = value.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 52;
    let near_one = f64::from_bits(value.to_bits().wrapping_sub(exponent << 52));
    // ln x = 2 (t + t³/3 + t⁵/5 + …), where t is at most 0.172.
    let t = (near_one - 1.0) / (near_one + 1.0);
    let series = (0..10).rev().fold(0.0, |sum, term| sum * (t * t) + 2.0 * LOG2_E / f64::from(2 * term + 1));
    (f64::from_bits(WHOLE.to_bits() | exponent) - WHOLE) + t * series
}

#[inline(always)]
pub(super) fn each(value: impl Fn(usize) -> f64) -> Floats {
    let mut values = [0.0; LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

#[inline(always)]
fn floats<S: Simd>(lanes: u16x16<S>) -> Floats {
    flat(to_f64(u32x16::of(lanes)))
}

#[inline(always)]
fn flat<S: Simd>(halves: [f64x8<S>; 2]) -> Floats {
    let mut values = [0.0; LANES];
    halves[0].store_slice(&mut values[..LANES / 2]);
    halves[1].store_slice(&mut values[LANES / 2..]);
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_agree_with_the_standard_library() {
        for value in std::iter::successors(Some(1.0_f64), |value| Some(value * 1.013)).take(12_000) {
            assert!((log2(value) - value.log2()).abs() <= 4.0 * f64::EPSILON * value.log2(), "{value}");
        }
    }
}
