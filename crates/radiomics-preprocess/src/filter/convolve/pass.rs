//! The inner loops of a convolution, which are the same for every axis.

use fearless_simd::{Level, dispatch};

use super::Real;

/// Consecutive outputs that are the same weighted sum of consecutive inputs.
///
/// Away from the edges a whole line, slice or volume is one stretch, so the boundary costs the inner loop nothing.
pub(super) struct Stretch<T> {
    pub(super) len: usize,
    /// Each weight with the offset of the input that it multiplies for the first output.
    pub(super) terms: Vec<(usize, T)>,
}

/// Fills a part of `output` by the stretches, which cover it in order, for each `input_len` values of `input`.
pub(super) fn run<T: Real, U: Real>(input: &[T], input_len: usize, stretches: &[Stretch<T>]) -> Vec<U> {
    let output_len: usize = stretches.iter().map(|stretch| stretch.len).sum();
    let mut output = vec![U::default(); input.len() / input_len * output_len];
    dispatch!(Level::new(), _ => {
        for (input, mut rest) in input.chunks_exact(input_len).zip(output.chunks_exact_mut(output_len)) {
            for Stretch { len, terms } in stretches {
                let (output, later) = rest.split_at_mut(*len);
                match len {
                    32.. => weighted_sums::<32, T, U>(input, terms, output),
                    8.. => weighted_sums::<8, T, U>(input, terms, output),
                    _ => weighted_sums::<1, T, U>(input, terms, output),
                }
                rest = later;
            }
        }
    });
    output
}

/// Keeps `LANES` sums in registers at a time. The last block overlaps the one before it rather than being short.
#[inline(always)]
fn weighted_sums<const LANES: usize, T: Real, U: Real>(input: &[T], terms: &[(usize, T)], output: &mut [U]) {
    for block in 0..output.len().div_ceil(LANES) {
        let start = (block * LANES).min(output.len() - LANES);
        let mut sums = [T::default(); LANES];
        for &(offset, weight) in terms {
            let values = &input[offset + start..][..LANES];
            for lane in 0..LANES {
                sums[lane] = sums[lane] + weight * values[lane];
            }
        }
        let output = &mut output[start..][..LANES];
        for lane in 0..LANES {
            output[lane] = U::from_f64(sums[lane].into());
        }
    }
}
