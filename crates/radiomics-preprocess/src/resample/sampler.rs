//! Interpolates one box of a target grid, slice by slice, from the part of the source that it depends on.

use std::array::from_fn;
use std::borrow::Cow;

use radiomics_core::{Bounds, GeometryError};

use super::kernel::Taps;
use super::mapping::Mapping;
use super::separable::{AxisTaps, RecentSlices};
use super::spline::Prefilter;
use super::{Interpolation, pointwise};
use crate::arithmetic::round;

/// Voxels beyond which a spline coefficient changes by less than 1e-13 of the image's range.
const SPLINE_MARGIN: usize = 24;
/// Voxels beyond which not even the last bit of a spline coefficient changes.
const EXACT_SPLINE_MARGIN: usize = 44;

/// Gives the intensities in a box of the source grid, with x running fastest.
pub(super) type Source<'a> = dyn Fn(Bounds) -> Result<Vec<f64>, GeometryError> + Sync + 'a;

/// The samples that taps name: voxels, or spline coefficients.
pub(super) struct Block {
    pub(super) bounds: Bounds,
    pub(super) values: Vec<f64>,
}

/// Slice `z` of the grid, as far as a box covers it along x and y.
pub(super) fn slice_of(bounds: Bounds, z: usize) -> Bounds {
    let ([x0, y0, _], [x1, y1, _]) = (bounds.start(), bounds.end());
    Bounds::new([x0, y0, z], [x1, y1, z + 1])
}

/// The geometry of one interpolation.
pub(super) struct Sampler {
    mapping: Mapping,
    interpolation: Interpolation,
    /// The target box, which is not empty.
    bounds: Bounds,
    /// The taps along each axis, where the interpolation can be done one axis at a time.
    axes: Option<[AxisTaps; 3]>,
    /// Whether a result that is a whole number but for rounding error must have ITK's very error.
    exact: bool,
}

impl Sampler {
    pub(super) fn new(mapping: Mapping, interpolation: Interpolation, bounds: Bounds, exact: bool) -> Self {
        let separable = mapping.is_separable() && interpolation != Interpolation::LabelGaussian;
        // One axis at a time is already ITK's order for these two.
        let exact = exact && !matches!(interpolation, Interpolation::Nearest | Interpolation::Linear);
        let sampler = Self { mapping, interpolation, bounds, axes: None, exact };
        Self { axes: separable.then(|| from_fn(|axis| sampler.axis_taps(axis))), ..sampler }
    }

    /// The voxels of the source that are read.
    pub(super) fn source_bounds(&self) -> Bounds {
        self.prefilter().map_or_else(|| self.sample_bounds(), |prefilter| prefilter.source_bounds())
    }

    /// Does the work that all slices share.
    pub(super) fn prepare<'a>(&'a self, source: &'a Source<'a>) -> Result<Slices<'a>, GeometryError> {
        let bounds = self.sample_bounds();
        let block = match self.prefilter() {
            Some(prefilter) => Some(prefilter.coefficients(source)?),
            None if self.exact || self.axes.is_none() => Some(Block { bounds, values: source(bounds)? }),
            None => None,
        };
        Ok(Slices { sampler: self, source, block })
    }

    fn taps(&self, axis: usize, position: f64) -> Taps {
        if self.mapping.keeps(axis) {
            Taps::single(position as usize + self.interpolation.padding())
        } else {
            self.interpolation.taps(position, self.mapping.source_size()[axis])
        }
    }

    fn axis_taps(&self, axis: usize) -> AxisTaps {
        let position = |index| {
            let [x, y, z] = from_fn(|other| if other == axis { index } else { 0 });
            self.mapping.row(y, z)(x)[axis]
        };
        let positions: Vec<f64> = (self.bounds.start()[axis]..self.bounds.end()[axis]).map(position).collect();
        let taps = positions.iter().map(|&position| self.taps(axis, position)).collect();
        let outside = (0..positions.len()).filter(|&voxel| !self.mapping.is_inside(axis, positions[voxel])).collect();
        AxisTaps::new(taps, outside, self.interpolation == Interpolation::Gaussian)
    }

    /// Every sample there is: the source's voxels and the interpolation's padding.
    fn all_samples(&self) -> Bounds {
        Bounds::new([0; 3], self.mapping.source_size().map(|size| size + 2 * self.interpolation.padding()))
    }

    /// The samples that taps name.
    fn sample_bounds(&self) -> Bounds {
        if let Some(axes) = &self.axes {
            return Bounds::new(from_fn(|axis| axes[axis].samples.start), from_fn(|axis| axes[axis].samples.end));
        }
        let (extremes, size) = (self.mapping.extremes(self.bounds), self.mapping.source_size());
        let sample = |axis: usize, index: f64| (index as usize).min(size[axis] - 1) + self.interpolation.padding();
        let centres = Bounds::new(from_fn(|a| sample(a, extremes[a].0)), from_fn(|a| sample(a, extremes[a].1) + 1));
        centres.grown([self.interpolation.reach() as usize + 1; 3], self.all_samples())
    }

    fn prefilter(&self) -> Option<Prefilter> {
        let (edge, output) = (self.interpolation.spline_edge()?, self.sample_bounds());
        let filtered_axes = from_fn(|axis| !self.mapping.keeps(axis));
        let margin = if self.exact { EXACT_SPLINE_MARGIN } else { SPLINE_MARGIN };
        let input = output.grown(filtered_axes.map(|filtered| if filtered { margin } else { 0 }), self.all_samples());
        Some(Prefilter { edge, image_size: self.mapping.source_size(), filtered_axes, input, output })
    }
}

/// A [`Sampler`] with its source.
pub(super) struct Slices<'a> {
    sampler: &'a Sampler,
    source: &'a Source<'a>,
    /// All samples at once. Without them, the source is read slice by slice.
    block: Option<Block>,
}

impl Slices<'_> {
    /// Fills `target` with a slice of the box, counted from its first. Points outside the source get 0.
    pub(super) fn fill(
        &self,
        slice: usize,
        recent: &mut RecentSlices,
        target: &mut [f64],
    ) -> Result<(), GeometryError> {
        let Some(axes @ [x, y, z]) = &self.sampler.axes else {
            self.block.iter().for_each(|block| self.fill_pointwise(block, slice, target));
            return Ok(());
        };
        if z.outside.binary_search(&slice).is_ok() {
            target.fill(0.0);
            return Ok(());
        }
        recent.interpolate(axes, slice, |z| self.samples_of_slice(z), target)?;
        if let Some(block) = self.block.as_ref().filter(|_| self.sampler.exact) {
            self.redo_whole_numbers(block, axes, slice, target);
        }
        let width = x.taps.len();
        y.outside.iter().for_each(|row| target[row * width..][..width].fill(0.0));
        target.chunks_mut(width).for_each(|row| x.outside.iter().for_each(|&column| row[column] = 0.0));
        Ok(())
    }

    fn samples_of_slice(&self, z: usize) -> Result<Cow<'_, [f64]>, GeometryError> {
        let bounds = slice_of(self.sampler.sample_bounds(), z);
        Ok(match &self.block {
            Some(block) => block.values[block.bounds.offset_of(bounds.start())..][..bounds.voxel_count()].into(),
            None => (self.source)(bounds)?.into(),
        })
    }

    fn redo_whole_numbers(&self, block: &Block, [x, y, z]: &[AxisTaps; 3], slice: usize, target: &mut [f64]) {
        let nearly_whole = |value: f64| (value - round(value)).abs() < 1e-8;
        for (row, y) in target.chunks_mut(x.taps.len()).zip(&y.taps) {
            if row.iter().fold(false, |any, &value| any | nearly_whole(value)) {
                for (value, x) in row.iter_mut().zip(&x.taps).filter(|(value, _)| nearly_whole(**value)) {
                    *value = pointwise::interpolate(self.sampler.interpolation, block, [x, y, &z.taps[slice]]);
                }
            }
        }
    }

    fn fill_pointwise(&self, block: &Block, slice: usize, target: &mut [f64]) {
        let Sampler { mapping, interpolation, bounds, .. } = self.sampler;
        let [x0, y0, z0] = bounds.start();
        for (y, row) in (y0..).zip(target.chunks_mut(bounds.size()[0])) {
            let position_of = mapping.row(y, z0 + slice);
            for (x, value) in (x0..).zip(row) {
                let position = position_of(x);
                *value = if (0..3).all(|axis| mapping.is_inside(axis, position[axis])) {
                    let taps: [Taps; 3] = from_fn(|axis| self.sampler.taps(axis, position[axis]));
                    pointwise::interpolate(*interpolation, block, taps.each_ref())
                } else {
                    0.0
                };
            }
        }
    }
}
