//! The coefficients of the cubic B-spline that passes through an image's voxels (Unser, IEEE Signal Processing
//! Magazine 16(6), 1999).

use std::array::from_fn;

use fearless_simd::{Level, dispatch};
use radiomics_core::{Bounds, GeometryError, Patch};
use rayon::prelude::*;

use super::sampler::{Block, Source, slice_of};
use crate::arithmetic::all_finite;

/// The steps after which a voxel's influence is below 1e-10, where ITK cuts off the sum that starts a line.
const HORIZON: usize = 18;
/// Rows that are filtered along x side by side, to hide the latency of the recursion.
const STRIP: usize = 16;

/// How an image continues beyond its edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SplineEdge {
    Repeat,
    /// With ITK's rounding.
    Mirror,
    /// With SciPy's rounding.
    ScipyMirror,
}

impl SplineEdge {
    /// √3 − 2, the factor by which a voxel's influence changes with each step, and the gain that goes with it.
    #[inline(always)]
    fn pole_and_gain(self) -> (f64, f64) {
        let pole = if self == Self::ScipyMirror { -0.267_949_192_431_122_7 } else { 1.732_050_807_568_877_2 - 2.0 };
        (pole, (1.0 - pole) * (1.0 - 1.0 / pole))
    }

    /// Coefficients beyond each edge. Those of a mirrored image are mirrored too, and need no place of their own.
    pub(super) fn padding(self) -> usize {
        if self == Self::Repeat { 2 } else { 0 }
    }
}

/// Turns the voxels in one box into the coefficients of a smaller one. Both boxes count from the first padded sample.
pub(super) struct Prefilter {
    pub(super) edge: SplineEdge,
    pub(super) image_size: [usize; 3],
    pub(super) filtered_axes: [bool; 3],
    pub(super) input: Bounds,
    pub(super) output: Bounds,
}

impl Prefilter {
    /// The voxels of the image that are read.
    pub(super) fn source_bounds(&self) -> Bounds {
        let (start, end) = (self.input.start(), self.input.end());
        Bounds::new(from_fn(|axis| self.voxel(axis, start[axis])), from_fn(|axis| self.voxel(axis, end[axis] - 1) + 1))
    }

    pub(super) fn coefficients(&self, source: &Source<'_>) -> Result<Block, GeometryError> {
        let ([x0, y0, _], [x1, y1, _]) = (self.output.start(), self.output.end());
        let bounds = Bounds::new([x0, y0, self.input.start()[2]], [x1, y1, self.input.end()[2]]);
        let area = (x1 - x0) * (y1 - y0);
        let mut values = vec![0.0; bounds.voxel_count()];
        values.par_chunks_mut(area).enumerate().try_for_each_init(Vec::new, |rows, (slice, coefficients)| {
            let voxels = source(slice_of(self.source_bounds(), self.voxel(2, bounds.start()[2] + slice)))?;
            self.filter_along_x(&voxels, rows);
            self.filter(1, rows, x1 - x0);
            coefficients.copy_from_slice(&rows[(y0 - self.input.start()[1]) * (x1 - x0)..][..area]);
            Ok::<_, GeometryError>(())
        })?;
        self.filter(2, &mut values, area);
        Ok(Block { bounds, values })
    }

    /// The voxel whose intensity a padded sample has.
    fn voxel(&self, axis: usize, sample: usize) -> usize {
        sample.saturating_sub(self.edge.padding()).min(self.image_size[axis] - 1)
    }

    /// Fills `rows` with the output's columns of each input row of a slice.
    fn filter_along_x(&self, voxels: &[f64], rows: &mut Vec<f64>) {
        let (held, [x0, y0, _], [x1, y1, _]) = (self.source_bounds(), self.input.start(), self.input.end());
        let (skipped, width) = (self.output.start()[0] - x0, self.output.size()[0]);
        let row = |y| &voxels[(self.voxel(1, y) - held.start()[1]) * held.size()[0]..][..held.size()[0]];
        let columns: Vec<usize> = (x0..x1).map(|x| self.voxel(0, x) - held.start()[0]).collect();
        let mut strip = vec![[0.0; STRIP]; x1 - x0];
        rows.clear();
        for first in (y0..y1).step_by(STRIP) {
            let lines: [&[f64]; STRIP] = from_fn(|lane| row((first + lane).min(y1 - 1)));
            strip.iter_mut().zip(&columns).for_each(|(lanes, &x)| *lanes = from_fn(|lane| lines[lane][x]));
            self.filter(0, strip.as_flattened_mut(), STRIP);
            for lane in 0..STRIP.min(y1 - first) {
                rows.extend(strip[skipped..][..width].iter().map(|lanes| lanes[lane]));
            }
        }
    }

    /// Filters each column of a table of `width` columns. A value that is not finite cuts its column in two, so that
    /// it spoils no coefficient but its own.
    fn filter(&self, axis: usize, table: &mut [f64], width: usize) {
        if !self.filtered_axes[axis] {
            return;
        }
        if all_finite(table) {
            return dispatch!(Level::new(), _ => filter_columns(table, width, self.edge));
        }
        for column in 0..width {
            let mut line: Vec<f64> = table[column..].iter().step_by(width).copied().collect();
            line.split_mut(|value| !value.is_finite()).for_each(|part| filter_columns(part, 1, self.edge));
            table[column..].iter_mut().step_by(width).zip(line).for_each(|(slot, value)| *slot = value);
        }
    }
}

/// The coefficients of finite voxels, to the last bit as SciPy has them: along z, then y, then x.
pub(crate) fn coefficients_as_scipy(mut patch: Patch) -> Patch {
    let [width, height, depth] = patch.bounds().size();
    for (length, stride) in [(depth, width * height), (height, width), (width, 1)] {
        for table in patch.as_mut_slice().chunks_exact_mut(length * stride) {
            filter_columns(table, stride, SplineEdge::ScipyMirror);
        }
    }
    patch
}

/// One recursion down each column and one back up.
#[inline(always)]
fn filter_columns(table: &mut [f64], width: usize, edge: SplineEdge) {
    let length = table.len() / width;
    if length < 2 {
        return;
    }
    let (pole, gain) = edge.pole_and_gain();
    let steady = |value: f64| value * gain / (1.0 - pole);
    let last_voxels = table[(length - 1) * width..].to_vec();
    match edge {
        SplineEdge::Repeat => table[..width].iter_mut().for_each(|value| *value = steady(*value)),
        SplineEdge::Mirror => start_mirrored(table, width, length),
        SplineEdge::ScipyMirror => start_mirrored_as_scipy(table, width, length),
    }
    for row in 1..length {
        update(table, width, row, row - 1, |value, before| value * gain + pole * before);
    }
    let end_gain = pole / (pole * pole - 1.0);
    match edge {
        SplineEdge::Repeat => {
            for (value, limit) in table[(length - 1) * width..].iter_mut().zip(last_voxels.into_iter().map(steady)) {
                *value = end_gain * (*value - limit) - pole / (1.0 - pole) * limit;
            }
        }
        SplineEdge::Mirror => {
            update(table, width, length - 1, length - 2, |last, before| end_gain * (pole * before + last))
        }
        SplineEdge::ScipyMirror => update(table, width, length - 1, length - 2, |last, before| {
            (pole * before + last) * pole / (pole * pole - 1.0)
        }),
    }
    for row in (0..length - 1).rev() {
        update(table, width, row, row + 1, |value, after| pole * (after - value));
    }
}

/// Sets the first row to where the recursion would stand after coming through the mirrored image.
#[inline(always)]
fn start_mirrored(table: &mut [f64], width: usize, length: usize) {
    let (pole, gain) = SplineEdge::Mirror.pole_and_gain();
    table[..width].iter_mut().for_each(|value| *value *= gain);
    let mut add = |row, weight: f64| update(table, width, 0, row, |sum, value| sum + weight * (value * gain));
    let mut power = pole;
    if length > HORIZON {
        for row in 1..HORIZON {
            add(row, power);
            power *= pole;
        }
    } else {
        let mut reflected = pole.powf((length - 1) as f64);
        add(length - 1, reflected);
        reflected = reflected * pole.recip() * reflected;
        for row in 1..length - 1 {
            add(row, power + reflected);
            (power, reflected) = (power * pole, reflected * pole.recip());
        }
        table[..width].iter_mut().for_each(|sum| *sum /= 1.0 - power * power);
    }
}

/// The same, by a sum over the whole line that takes each voxel together with its reflection.
fn start_mirrored_as_scipy(table: &mut [f64], width: usize, length: usize) {
    let (pole, gain) = SplineEdge::ScipyMirror.pole_and_gain();
    let far = pole.powf((length - 1) as f64);
    for column in 0..width {
        let at = |row: usize| table[row * width + column] * gain;
        let powers = std::iter::successors(Some(1.0), |power| Some(power * pole));
        let terms = powers.zip(0..length - 1).map(|(power, row)| power * (at(row) + far * at(length - 1 - row)));
        table[column] = terms.sum::<f64>() / (1.0 - far * far);
    }
}

/// Replaces each value of one row by a function of it and the value in another row.
#[inline(always)]
fn update(table: &mut [f64], width: usize, row: usize, other: usize, step: impl Fn(f64, f64) -> f64) {
    if let Ok([row, other]) = table.get_disjoint_mut([row, other].map(|row| row * width..(row + 1) * width)) {
        row.iter_mut().zip(&*other).for_each(|(value, &other)| *value = step(*value, other));
    }
}
