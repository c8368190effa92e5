//! Rounding and reductions written so that the compiler vectorises them on any processor.

use std::array::from_fn;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

/// From here on, an `f64` has no bits left for a fraction.
const WHOLE: f64 = (1_u64 << 52) as f64;

/// Independent accumulators. Their number is fixed, so sums do not depend on the processor.
const LANES: usize = 8;

/// Sets each item of `target` from the value at its place, with the widest vectors that the processor has.
#[inline]
pub fn map_into<T>(values: &[f64], target: &mut [T], map: impl Fn(f64) -> T) {
    dispatch!(Level::new(), _ => for (item, &value) in target.iter_mut().zip(values) {
        *item = map(value);
    });
}

/// The same in place.
#[inline]
pub(crate) fn map_in_place(values: &mut [f64], map: impl Fn(f64) -> f64) {
    dispatch!(Level::new(), _ => for value in values {
        *value = map(*value);
    });
}

/// The nearest whole number, the even one on a tie. `f64::round_ties_even` is a library call on baseline x86-64.
#[inline]
pub(crate) fn round(value: f64) -> f64 {
    if value.abs() < WHOLE { ((value.abs() + WHOLE) - WHOLE).copysign(value) } else { value }
}

/// The same for a value of a size below 2⁵¹, in two instructions.
#[inline]
pub fn round_small(value: f64) -> f64 {
    (value + 1.5 * WHOLE) - 1.5 * WHOLE
}

/// The largest whole number that is not above `value`.
#[inline]
pub(crate) fn floor(value: f64) -> f64 {
    let nearest = round(value);
    nearest - if nearest > value { 1.0 } else { 0.0 }
}

/// The whole number nearest to a value from 0 to 65,535, without the range checks of `as`.
#[inline]
pub fn nearest_u16(value: f64) -> u16 {
    (value + WHOLE).to_bits() as u16
}

/// The sum of each of several terms over the values.
#[inline]
pub fn sums_of<const N: usize>(values: &[f64], terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let sums = dispatch!(Level::new(), simd => {
        let mut sums = [f64x8::splat(simd, 0.0); N];
        for block in blocks {
            for (kind, sum) in sums.iter_mut().enumerate() {
                *sum += f64x8::from_fn(simd, |lane| terms(block[lane])[kind]);
            }
        }
        sums.map(|lanes| lanes.to_array().iter().sum())
    });
    rest.iter().map(|&value| terms(value)).fold(sums, |sums, terms| from_fn(|kind| sums[kind] + terms[kind]))
}

/// The sum of `term` over the values.
#[inline]
pub fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sums_of(values, |value| [term(value)])[0]
}

/// Whether no value is NaN or infinite.
pub(crate) fn all_finite(values: &[f64]) -> bool {
    sum_of(values, |value| value * 0.0) == 0.0
}

/// What one pass over some values finds.
#[derive(Debug, Clone, Copy)]
pub struct Survey {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// Their sum.
    pub total: f64,
}

impl Survey {
    /// The survey of the values, unless one is NaN or infinite.
    pub fn of(values: &[f64]) -> Option<Self> {
        let (blocks, rest) = values.as_chunks::<LANES>();
        let survey = dispatch!(Level::new(), simd => {
            let [mut min, mut max, mut total] = [f64::MAX, f64::MIN, 0.0].map(|start| f64x8::splat(simd, start));
            for block in blocks {
                let block = f64x8::load_array_ref(simd, block);
                (min, max, total) = (min.min(block), max.max(block), total + block);
            }
            Self { min: min.reduce_min(), max: max.reduce_max(), total: total.to_array().iter().sum() }
        });
        let Self { min, max, total } = rest.iter().fold(survey, |Self { min, max, total }, &value| Self {
            min: min.min(value),
            max: max.max(value),
            total: total + value,
        });
        // Processors differ on which of two zeros is the lesser, and adding 0 takes the sign away.
        (total.is_finite() || all_finite(values)).then_some(Self { min: min + 0.0, max: max + 0.0, total })
    }
}

/// The least and the greatest of some values, or NaN if one is not finite.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    Survey::of(values).map_or((f64::NAN, f64::NAN), |survey| (survey.min, survey.max))
}

/// The count, mean and summed squared deviations of some finite values.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spread {
    pub(crate) count: usize,
    pub(crate) mean: f64,
    pub(crate) squares: f64,
}

impl Spread {
    /// The spread of the values that are finite.
    pub(crate) fn of(values: &[f64]) -> Self {
        let Some(&first) = values.first() else { return Self::default() };
        // Summing from the first value makes the mean of a constant list exact.
        let mean = first + sum_of(values, |value| value - first) / values.len() as f64;
        if !mean.is_finite() && !all_finite(values) {
            return Self::of(&values.iter().copied().filter(|value| value.is_finite()).collect::<Vec<_>>());
        }
        Self { count: values.len(), mean, squares: sum_of(values, |value| (value - mean) * (value - mean)) }
    }

    /// The spread of both lists together.
    pub(crate) fn merged(self, other: Self) -> Self {
        let count = self.count + other.count;
        let (gap, share) = (other.mean - self.mean, other.count as f64 / count.max(1) as f64);
        let squares = self.squares + other.squares + gap * gap * share * self.count as f64;
        Self { count, mean: self.mean + gap * share, squares }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_standard_library() {
        for size in [0.0, 0.3, 0.5, 0.499_999_999_999_999_94, 1.5, 2.5, 7.0, WHOLE - 0.5, WHOLE + 1.0, f64::INFINITY] {
            for value in [size, -size] {
                assert_eq!((round(value), floor(value)), (value.round_ties_even(), value.floor()), "{value}");
            }
        }
    }
}
