//! What a filter is applied to.

use std::array::from_fn;
use std::borrow::Cow;

use radiomics_core::{Bounds, Grid, Patch, Region, VoxelType};

use super::{Boundary, Field, FilterError, Kernel, Window};
use crate::arithmetic::all_finite;

/// The image that a filter is applied to, of which only [the part that matters](super::Filter::input_bounds) need be
/// held.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    pub(super) patch: &'a Patch,
    pub(super) extent: Bounds,
    pub(super) voxel_type: VoxelType,
    pub(super) largest_magnitude: Option<f64>,
    pub(super) region: Option<&'a Region>,
}

impl<'a> Source<'a> {
    /// A patch of an `f64` image that covers its whole grid.
    pub fn new(patch: &'a Patch) -> Self {
        let extent = patch.grid().bounds();
        Self { patch, extent, voxel_type: VoxelType::F64, largest_magnitude: None, region: None }
    }

    /// Sets the box that counts as the whole image: boundary rules apply at its faces.
    pub fn with_extent(self, extent: Bounds) -> Self {
        Self { extent, ..self }
    }

    /// Sets the image's pixel type, which the filters of pyradiomics and IBEX round to.
    pub fn with_voxel_type(self, voxel_type: VoxelType) -> Self {
        Self { voxel_type, ..self }
    }

    /// Gives the [`largest_magnitude`] of the whole image, so that the patch need not cover it for the filters that
    /// [use it](super::Filter::uses_largest_magnitude).
    pub fn with_largest_magnitude(self, largest_magnitude: f64) -> Self {
        Self { largest_magnitude: Some(largest_magnitude), ..self }
    }

    /// Gives the region, which [`IbexLog`](super::IbexLog) needs.
    pub fn with_region(self, region: &'a Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// A box of the image, copied only if the patch is larger.
    pub(super) fn cropped(&self, bounds: Bounds) -> Result<Cow<'a, Patch>, FilterError> {
        Ok(if bounds == self.patch.bounds() {
            Cow::Borrowed(self.patch)
        } else {
            Cow::Owned(self.patch.cropped(bounds)?)
        })
    }
}

/// The largest absolute value among the finite voxels of a patch; 0 if there is none.
pub fn largest_magnitude(patch: &Patch) -> f64 {
    patch.as_slice().iter().map(|value| value.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max)
}

/// Where a response is wanted, and in what image.
#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    pub(super) grid: Grid,
    pub(super) extent: Bounds,
    pub(super) wanted: Bounds,
}

impl Frame {
    pub(super) fn window(&self, boundary: Boundary) -> Result<Window, FilterError> {
        Window::new(self.grid, self.extent, self.wanted, boundary)
    }

    /// The box that kernels of this reach read.
    pub(super) fn grown(&self, reach: [usize; 3], boundary: Boundary) -> Result<Bounds, FilterError> {
        Ok(self.window(boundary)?.grown(reach).bounds())
    }

    /// The whole of the slices that the wanted box touches.
    pub(super) fn whole_slices(&self) -> Bounds {
        self.wanted.grown([usize::MAX, usize::MAX, 0], self.extent)
    }

    /// Each slice of the wanted box, as part of an image of one slice.
    pub(super) fn slices(self) -> impl Iterator<Item = Self> {
        (self.wanted.start()[2]..self.wanted.end()[2]).map(move |z| {
            let slice = Bounds::new([0, 0, z], [usize::MAX, usize::MAX, z + 1]);
            Self { extent: self.extent.intersection(slice), wanted: self.wanted.intersection(slice), ..self }
        })
    }

    pub(super) fn patch(&self, values: Vec<f64>) -> Result<Patch, FilterError> {
        Ok(Patch::from_vec(self.grid, self.wanted, values)?)
    }
}

/// An input made safe for filters through which one NaN or infinity would spread without limit, or vanish.
pub(super) struct Mended<'a> {
    /// The input, with the mean of its finite voxels in place of the others.
    pub(super) patch: Cow<'a, Patch>,
    /// NaN for each wanted voxel near one that was replaced, else 0.
    spoilt: Option<Field>,
}

impl<'a> Mended<'a> {
    /// Mends the `input` box of a filter that depends appreciably on the voxels within `reach`.
    pub(super) fn new(
        source: &Source<'a>,
        input: Bounds,
        wanted: &Window,
        reach: [usize; 3],
    ) -> Result<Self, FilterError> {
        let mut patch = source.cropped(input)?;
        if all_finite(patch.as_slice()) {
            return Ok(Self { patch, spoilt: None });
        }
        let mut spoilt = Field::read(&patch, &wanted.grown(reach))?;
        spoilt.as_mut_slice().iter_mut().for_each(|value| *value *= 0.0);
        for (axis, reach) in reach.into_iter().enumerate() {
            spoilt = spoilt.along(axis, &Kernel::sampled(reach, |_| 1.0), wanted)?;
        }
        let finite = || patch.as_slice().iter().filter(|value| value.is_finite());
        let mean = finite().sum::<f64>() / finite().count().max(1) as f64;
        patch.to_mut().as_mut_slice().iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = mean);
        Ok(Self { patch, spoilt: Some(spoilt) })
    }

    /// The response with NaN wherever it rests on a replaced voxel.
    pub(super) fn marked(&self, mut response: Patch) -> Patch {
        let marks = self.spoilt.as_ref().map_or(&[][..], Field::as_slice);
        response.as_mut_slice().iter_mut().zip(marks).for_each(|(value, mark)| *value += mark);
        response
    }
}

/// The indices of a box and of `margin` more voxels on each side, which may lie outside the grid.
pub(super) fn surroundings(bounds: Bounds, margin: [usize; 3]) -> [std::ops::Range<isize>; 3] {
    from_fn(|axis| bounds.start()[axis] as isize - margin[axis] as isize..(bounds.end()[axis] + margin[axis]) as isize)
}

/// The nearest value that a pixel type holds, with halves rounded away from 0.
pub(super) fn nearest_of_type(value: f64, voxel_type: VoxelType) -> f64 {
    match voxel_type {
        VoxelType::F64 => value,
        VoxelType::F32 => f64::from(value as f32),
        VoxelType::U8 => value.round().clamp(0.0, u8::MAX.into()),
        VoxelType::I8 => value.round().clamp(i8::MIN.into(), i8::MAX.into()),
        VoxelType::U16 => value.round().clamp(0.0, u16::MAX.into()),
        VoxelType::I16 => value.round().clamp(i16::MIN.into(), i16::MAX.into()),
        VoxelType::U32 | VoxelType::U64 => value.round().max(0.0),
        VoxelType::I32 | VoxelType::I64 => value.round(),
    }
}
