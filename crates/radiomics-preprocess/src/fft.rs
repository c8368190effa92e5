//! Convolution by fast Fourier transforms that skip the lines which hold only padding or which nobody wants.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array3, ArrayView3, Axis, Zip};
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

/// Convolves two real fields, taken as 0 outside their box, with one kernel that is even along every axis.
///
/// `fields` holds both values of each voxel and is indexed `[z, y, x]`, as is the result. `kernel` gives the weight of
/// the voxels that lie `[x, y, z]` steps away in either direction.
///
/// ```
/// # use radiomics_preprocess::fft::convolve_pair_with_even_kernel;
/// let fields = ndarray::Array3::from_shape_fn([1, 1, 3], |(_, _, x)| [[1.0, 0.0], [0.0, 0.0], [0.0, 2.0]][x]);
/// let [first, second] = convolve_pair_with_even_kernel(fields.view(), |[x, _, _]| x as f64)[[0, 0, 1]];
/// assert!((first - 1.0).abs() < 1e-12 && (second - 2.0).abs() < 1e-12);
/// ```
pub fn convolve_pair_with_even_kernel(
    fields: ArrayView3<'_, [f64; 2]>,
    kernel: impl Fn([usize; 3]) -> f64,
) -> Array3<[f64; 2]> {
    if fields.is_empty() {
        return fields.to_owned();
    }
    let (depth, height, width) = fields.dim();
    let size = [width, height, depth];
    // The longest steps forwards and backwards have the same weight, so they can share a place.
    let lengths = size.map(|count| good_length(2 * count - 2));
    let gains = even_spectrum(lengths, size, kernel);
    let folded = |frequency: usize, axis: usize| frequency.min(lengths[axis] - frequency);
    let apply_gains = |x: usize, plane: &mut [Complex64]| {
        for (y, line) in plane.chunks_exact_mut(lengths[2]).enumerate() {
            let gains = gains.slice(ndarray::s![folded(x, 0), folded(y, 1), ..]).to_slice().unwrap_or_default();
            let (rising, falling) = line.split_at_mut(gains.len());
            rising.iter_mut().zip(gains).for_each(|(value, gain)| *value *= gain);
            falling.iter_mut().rev().zip(&gains[1..]).for_each(|(value, gain)| *value *= gain);
        }
    };
    let whole = Bounds::new([0; 3], size);
    filter_spectrum(fields, |&[re, im]| Complex64::new(re, im), lengths, whole, apply_gains, |sum| [sum.re, sum.im])
}

/// The frequencies up to half of `lengths` of an even kernel's spectrum, which is real, indexed `[x, y, z]`.
fn even_spectrum(lengths: [usize; 3], size: [usize; 3], kernel: impl Fn([usize; 3]) -> f64) -> Array3<f64> {
    let weight = |(x, y, z)| if x < size[0] && y < size[1] && z < size[2] { kernel([x, y, z]) } else { 0.0 };
    let mut spectrum = Array3::from_shape_fn(lengths.map(|length| length / 2 + 1), weight);
    for (axis, length) in lengths.into_iter().enumerate() {
        let (mut transform, mut line) = (LineTransform::new(length), vec![ZERO; length]);
        let mut lanes = spectrum.lanes_mut(Axis(axis)).into_iter();
        // Two real, even lines go through one complex transform without mixing.
        while let Some(mut first) = lanes.next() {
            let second = lanes.next();
            for (step, &re) in first.iter().enumerate() {
                line[step] = Complex64::new(re, second.as_ref().map_or(0.0, |second| second[step]));
                line[if step == 0 { 0 } else { length - step }] = line[step];
            }
            transform.forward(&mut line);
            first.iter_mut().zip(&line).for_each(|(gain, value)| *gain = value.re);
            if let Some(mut second) = second {
                second.iter_mut().zip(&line).for_each(|(gain, value)| *gain = value.im);
            }
        }
    }
    spectrum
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
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;

    #[test]
    fn good_lengths_have_small_factors() {
        assert_eq!([0, 1, 2, 3, 41, 78, 98, 101].map(good_length), [1, 1, 2, 4, 48, 80, 100, 108]);
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn an_even_convolution_equals_the_sum_over_all_pairs(shape in [1..7_usize, 1..7, 1..9], phase in 0.0..9.0) {
            let fields = Array3::from_shape_fn(shape, |(z, y, x)| {
                let angle: f64 = phase + (x * x + 7 * y + 31 * z) as f64;
                if (y + z) % 3 == 1 { [0.0; 2] } else { [angle.sin(), angle.cos()] }
            });
            let kernel = |[x, y, z]: [usize; 3]| 1.0 / (1 + x * x + 2 * y * y + 5 * z * z) as f64;
            for ((z, y, x), found) in convolve_pair_with_even_kernel(fields.view(), kernel).indexed_iter() {
                let expected = [0, 1].map(|field| {
                    let weight = |(k, j, i): (usize, usize, usize)| kernel([i.abs_diff(x), j.abs_diff(y), k.abs_diff(z)]);
                    fields.indexed_iter().map(|(index, pair)| pair[field] * weight(index)).sum()
                });
                assert_close("sum", found, &expected, 1e-12, 1.0);
            }
        }
    }
}
