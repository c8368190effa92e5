//! Vector loops. Their widths are fixed and none fuses a multiplication, so every processor gives the same bits.

use fearless_simd::{Level, dispatch, f64x4, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// `Σ aᵢ bᵢ`.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot_with(simd, a, b))
}

#[inline(always)]
pub(super) fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sums += f64x8::load_array_ref(simd, a) * f64x8::load_array_ref(simd, b);
    }
    a_rest.iter().zip(b_rest).fold(sums.reduce_sum(), |sum, (a, b)| sum + a * b)
}

/// The dot product of `vector` with each run of as many values in `columns`, wrapping if it overflows.
pub fn integer_dots(columns: &[i16], vector: &[i16]) -> Vec<i32> {
    dispatch!(Level::new(), simd => integer_dots_with(simd, columns, vector))
}

#[simd]
fn integer_dots_with<S: Simd>(_: S, columns: &[i16], vector: &[i16]) -> Vec<i32> {
    let mut sums = vec![0_i32; columns.len() / vector.len().max(1)];
    for (sum, column) in sums.iter_mut().zip(columns.chunks_exact(vector.len().max(1))) {
        for (&a, &b) in column.iter().zip(vector) {
            *sum = sum.wrapping_add(i32::from(a) * i32::from(b));
        }
    }
    sums
}

/// The dot product of each of `left` with each of `right`, reading every value once.
pub(super) fn dots<const L: usize, const R: usize>(left: [&[f64]; L], right: [&[f64]; R]) -> [[f64; R]; L] {
    dispatch!(Level::new(), simd => dots_with(simd, left, right))
}

#[simd]
fn dots_with<S: Simd, const L: usize, const R: usize>(simd: S, left: [&[f64]; L], right: [&[f64]; R]) -> [[f64; R]; L] {
    let length = left[0].len();
    let count = length / 4;
    let left_blocks = left.map(|values| &values.as_chunks::<4>().0[..count]);
    let right_blocks = right.map(|values| &values.as_chunks::<4>().0[..count]);
    let mut sums = [[f64x4::splat(simd, 0.0); R]; L];
    for block in 0..count {
        for (sums, a) in sums.iter_mut().zip(left_blocks) {
            for (sum, b) in sums.iter_mut().zip(right_blocks) {
                *sum += f64x4::load_array_ref(simd, &a[block]) * f64x4::load_array_ref(simd, &b[block]);
            }
        }
    }
    let mut totals = [[0.0; R]; L];
    for (l, totals) in totals.iter_mut().enumerate() {
        for (r, total) in totals.iter_mut().enumerate() {
            *total = (4 * count..length).fold(sums[l][r].reduce_sum(), |sum, row| sum + left[l][row] * right[r][row]);
        }
    }
    totals
}

/// Adds each of `vectors`, times its factor, to `sum`.
pub fn add_multiples<const N: usize>(sum: &mut [f64], factors: [f64; N], vectors: [&[f64]; N]) {
    dispatch!(Level::new(), simd => add_multiples_with(simd, sum, factors, vectors));
}

#[simd]
fn add_multiples_with<S: Simd, const N: usize>(_: S, sum: &mut [f64], factors: [f64; N], vectors: [&[f64]; N]) {
    let vectors = vectors.map(|values| &values[..sum.len()]);
    for (row, sum) in sum.iter_mut().enumerate() {
        *sum = factors.iter().zip(vectors).fold(*sum, |sum, (factor, values)| sum + factor * values[row]);
    }
}

/// The largest absolute value, or 0 for an empty list.
pub fn largest_magnitude(values: &[f64]) -> f64 {
    // The bits of magnitudes sort as their values do, with NaN last, and integer maxima vectorise.
    dispatch!(Level::new(), _ => f64::from_bits(values.iter().fold(0, |largest, value| value.abs().to_bits().max(largest))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop, prop_assert_eq, proptest};

    use super::*;

    proptest! {
        #![proptest_config(radiomics_test_support::seeded(64))]

        #[test]
        fn kernels_are_exact_on_whole_numbers(pairs in prop::collection::vec((-99..99_i32, -99..99_i32), 1..70)) {
            let (a, b): (Vec<f64>, Vec<f64>) = pairs.iter().map(|&(a, b)| (f64::from(a), f64::from(b))).unzip();
            let naive = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
            prop_assert_eq!(dot(&a, &b), naive(&a, &b));
            prop_assert_eq!(dots([&a, &b], [&b]), [[naive(&a, &b)], [naive(&b, &b)]]);
            let whole: Vec<i16> = a.iter().chain(&b).map(|&value| value as i16).collect();
            prop_assert_eq!(integer_dots(&whole, &whole[a.len()..]), [naive(&a, &b) as i32, naive(&b, &b) as i32]);
            let mut sum = a.clone();
            add_multiples(&mut sum, [-1.0, 1.0], [&a, &b]);
            prop_assert_eq!(sum, b);
            prop_assert_eq!(largest_magnitude(&a), a.iter().map(|a| a.abs()).fold(0.0, f64::max));
        }
    }
}
