//! Rounding and reductions written so that the compiler vectorises them on any processor.

use fearless_simd::{Level, dispatch};

/// From here on, an `f64` has no bits left for a fraction.
const WHOLE: f64 = (1_u64 << 52) as f64;

/// Independent accumulators. Their number is fixed, so sums do not depend on the processor.
const LANES: usize = 16;

/// Sets each item of `target` from the value at its place, with the widest vectors that the processor has.
#[inline]
pub(crate) fn map_into<T>(values: &[f64], target: &mut [T], map: impl Fn(f64) -> T) {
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

/// The largest whole number that is not above `value`.
#[inline]
pub(crate) fn floor(value: f64) -> f64 {
    let nearest = round(value);
    nearest - if nearest > value { 1.0 } else { 0.0 }
}

/// A whole number from 0 to 65,535 as an integer, without the range checks of `as`.
#[inline]
pub(crate) fn whole_to_u16(whole: f64) -> u16 {
    (whole + WHOLE).to_bits() as u16
}

/// Folds the values into several accumulators, which the caller combines.
#[inline]
fn fold_lanes(values: &[f64], start: f64, step: impl Fn(f64, f64) -> f64) -> [f64; LANES] {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = dispatch!(Level::new(), _ => {
        let mut lanes = [start; LANES];
        for chunk in chunks {
            for lane in 0..LANES {
                lanes[lane] = step(lanes[lane], chunk[lane]);
            }
        }
        lanes
    });
    lanes.iter_mut().zip(rest).for_each(|(lane, &value)| *lane = step(*lane, value));
    lanes
}

/// The sum of `term` over the values.
#[inline]
pub(crate) fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    fold_lanes(values, 0.0, |sum, value| sum + term(value)).iter().sum()
}

/// Whether no value is NaN or infinite.
pub(crate) fn all_finite(values: &[f64]) -> bool {
    sum_of(values, |value| value * 0.0) == 0.0
}

/// The least and the greatest value that is not NaN.
pub(crate) fn extremes(values: &[f64]) -> (f64, f64) {
    let lows = fold_lanes(values, f64::INFINITY, |low, value| if value < low { value } else { low });
    let highs = fold_lanes(values, f64::NEG_INFINITY, |high, value| if value > high { value } else { high });
    (lows.into_iter().fold(f64::INFINITY, f64::min), highs.into_iter().fold(f64::NEG_INFINITY, f64::max))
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
