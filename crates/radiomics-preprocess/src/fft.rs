//! Convolution by fast Fourier transforms that skip the lines which hold only padding or which nobody wants.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array3, ArrayView3, Zip};
use radiomics_core::Bounds;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

const ZERO: Complex64 = Complex64::ZERO;

/// The least length from `minimum` up that transforms quickly: a multiple of 4 with no prime factor above 7.
pub fn good_length(minimum: usize) -> usize {
    let is_smooth = |mut length: usize| {
        for prime in [2, 3, 5, 7] {
            while length.is_multiple_of(prime) {
                length /= prime;
            }
        }
        length == 1
    };
    if minimum <= 2 {
        return minimum.max(1);
    }
    (minimum..usize::MAX).find(|&length| length.is_multiple_of(4) && is_smooth(length)).unwrap_or(minimum)
}

/// Pads `values` with zeros to `lengths`, lets `change` alter the spectrum, and gives the `wanted` box of the result.
///
/// `change` is called once for each x frequency, with that plane of the spectrum indexed `[y, z]`. The whole spectrum
/// is never held, so the work on a plane stays in the cache. No axis of `values` may be empty or exceed its length.
pub(crate) fn filter_spectrum<In, Out: Clone + Default>(
    values: ArrayView3<'_, In>,
    to_complex: impl Fn(&In) -> Complex64,
    lengths: [usize; 3],
    wanted: Bounds,
    mut change: impl FnMut(usize, &mut [Complex64]),
    from_complex: impl Fn(Complex64) -> Out,
) -> Array3<Out> {
    let (depth, height, width) = values.dim();
    let [xs, ys, zs] = from_fn(|axis| wanted.start()[axis]..wanted.end()[axis]);
    let (mut along_x, mut across) = (LineTransform::new(lengths[0]), PlaneTransform::new([lengths[1], lengths[2]]));
    let plane_len = (depth * height).max(ys.len() * zs.len());
    let (mut planes, mut rows) = (vec![ZERO; lengths[0] * plane_len], vec![ZERO; lengths[0] * height.max(ys.len())]);

    for (z, slice) in values.outer_iter().enumerate() {
        for (row, line) in slice.outer_iter().zip(rows.chunks_exact_mut(lengths[0])) {
            Zip::from(&mut line[..width]).and(row).for_each(|value, input| *value = to_complex(input));
            line[width..].fill(ZERO);
            if line[..width].iter().any(|&value| value != ZERO) {
                along_x.forward(line);
            }
        }
        transpose(&rows, lengths[0], &mut planes[z * height..], plane_len, [lengths[0], height]);
    }

    let mut spectrum = vec![ZERO; lengths[1] * lengths[2]];
    for (x, plane) in planes.chunks_exact_mut(plane_len).enumerate() {
        across.forward(&plane[..depth * height], height, &mut spectrum);
        change(x, &mut spectrum);
        across.inverse(&mut spectrum, [ys.clone(), zs.clone()], plane);
    }

    let scale = 1.0 / lengths.iter().map(|&length| length as f64).product::<f64>();
    let mut result = Array3::from_elem(wanted.shape(), Out::default());
    let rows = &mut rows[..ys.len() * lengths[0]];
    for (z, mut slice) in result.outer_iter_mut().enumerate() {
        transpose(&planes[z * ys.len()..], plane_len, rows, lengths[0], [ys.len(), lengths[0]]);
        along_x.inverse(rows);
        for (row, line) in slice.outer_iter_mut().zip(rows.chunks_exact(lengths[0])) {
            Zip::from(row).and(&line[xs.clone()]).for_each(|output, value| *output = from_complex(value * scale));
        }
    }
    result
}

/// Unnormalised transforms of zero-padded planes. A spectrum is held transposed: its second axis runs fastest.
pub(crate) struct PlaneTransform {
    lengths: [usize; 2],
    along: [LineTransform; 2],
    rows: Vec<Complex64>,
}

impl PlaneTransform {
    /// For planes padded to `lengths`, the axis that runs fastest first.
    pub(crate) fn new(lengths: [usize; 2]) -> Self {
        Self { lengths, along: lengths.map(LineTransform::new), rows: vec![ZERO; lengths[0] * lengths[1]] }
    }

    /// Writes the spectrum of a plane whose rows are `width` long.
    pub(crate) fn forward(&mut self, plane: &[Complex64], width: usize, spectrum: &mut [Complex64]) {
        let ([row_len, column_len], height) = (self.lengths, plane.len() / width);
        let rows = &mut self.rows[..height * row_len];
        for (padded, row) in rows.chunks_exact_mut(row_len).zip(plane.chunks_exact(width)) {
            padded[..width].copy_from_slice(row);
            padded[width..].fill(ZERO);
        }
        self.along[0].forward(rows);
        spectrum.chunks_exact_mut(column_len).for_each(|column| column[height..].fill(ZERO));
        transpose(rows, row_len, spectrum, column_len, [row_len, height]);
        self.along[1].forward(spectrum);
    }

    /// Writes the `wanted` part of the plane that has this spectrum, row after row, and spoils the spectrum.
    pub(crate) fn inverse(&mut self, spectrum: &mut [Complex64], wanted: [Range<usize>; 2], plane: &mut [Complex64]) {
        let ([row_len, column_len], [columns, wanted_rows]) = (self.lengths, wanted);
        self.along[1].inverse(spectrum);
        let rows = &mut self.rows[..wanted_rows.len() * row_len];
        transpose(&spectrum[wanted_rows.start..], column_len, rows, row_len, [wanted_rows.len(), row_len]);
        self.along[0].inverse(rows);
        for (row, padded) in plane.chunks_exact_mut(columns.len()).zip(rows.chunks_exact(row_len)) {
            row.copy_from_slice(&padded[columns.clone()]);
        }
    }
}

/// Unnormalised transforms, in place, of any number of consecutive lines of one length.
struct LineTransform {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    scratch: Vec<Complex64>,
}

impl LineTransform {
    fn new(length: usize) -> Self {
        let mut planner = FftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length));
        let scratch = vec![ZERO; forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len())];
        Self { forward, inverse, scratch }
    }

    fn forward(&mut self, lines: &mut [Complex64]) {
        self.forward.process_with_scratch(lines, &mut self.scratch);
    }

    fn inverse(&mut self, lines: &mut [Complex64]) {
        self.inverse.process_with_scratch(lines, &mut self.scratch);
    }
}

/// Copies the first `width` columns of `height` rows of `from` into the rows of `to`.
fn transpose(from: &[Complex64], from_stride: usize, to: &mut [Complex64], to_stride: usize, size: [usize; 2]) {
    let [width, height] = size;
    for (column, row) in to.chunks_mut(to_stride).take(width).enumerate() {
        for (index, value) in row[..height].iter_mut().enumerate() {
            *value = from[index * from_stride + column];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_lengths_have_small_factors() {
        assert_eq!([0, 1, 2, 3, 41, 78, 98, 101].map(good_length), [1, 1, 2, 4, 48, 80, 100, 108]);
    }
}
