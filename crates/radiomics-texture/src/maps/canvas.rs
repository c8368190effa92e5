//! The image and region that maps are made on, slice by slice.

use std::borrow::Cow;

use radiomics_core::{Bounds, Grid, Patch, Region, Span};
use radiomics_preprocess::filter::{Boundary, Field, Kernel, Window};
use rayon::prelude::*;

use super::MapError;

/// Takes each finished map.
pub(super) type Sink<'a> = dyn FnMut(&[f64]) + 'a;

/// Some maps of one slice, each in the region's order.
pub(super) type SliceMaps = Result<Vec<Vec<f64>>, MapError>;

/// Spans of the region that lie in one slice.
pub(super) struct Slice<'a> {
    pub(super) spans: &'a [Span],
    /// The smallest box that holds them.
    pub(super) bounds: Bounds,
    pub(super) pixel_count: usize,
}

impl<'a> Slice<'a> {
    pub(super) fn new(spans: &'a [Span]) -> Self {
        let boxes =
            spans.iter().map(|&Span { start: [x, y, z], length }| Bounds::new([x, y, z], [x + length, y + 1, z + 1]));
        let bounds = boxes.reduce(|a, b| a.union(b)).unwrap_or(Bounds::new([0; 3], [0; 3]));
        Self { spans, bounds, pixel_count: spans.iter().map(|span| span.length).sum() }
    }

    /// The region's values among those of the slice's box.
    pub(super) fn pick(&self, values: &[f64]) -> Vec<f64> {
        self.pick_from_rows(values, self.bounds.size()[0])
    }

    /// The same where the box's rows start `stride` values apart.
    pub(super) fn pick_from_rows(&self, values: &[f64], stride: usize) -> Vec<f64> {
        let ([x0, y0, _], mut picked) = (self.bounds.start(), Vec::with_capacity(self.pixel_count));
        for &Span { start: [x, y, _], length } in self.spans {
            picked.extend_from_slice(&values[(y - y0) * stride + x - x0..][..length]);
        }
        picked
    }
}

/// The values of a slice's box and of a margin around it, in which the image is extended as far as need be.
pub(super) struct Padded {
    pub(super) values: Vec<f64>,
    pub(super) width: usize,
}

pub(super) struct Canvas<'a> {
    /// The image, all finite within `crop`.
    pub(super) patch: Cow<'a, Patch>,
    pub(super) region: &'a Region,
    /// The region's box with the family's margin.
    pub(super) crop: Bounds,
    /// 1 for each voxel that was not finite, if there is any.
    mended: Option<Patch>,
    slices: Vec<Slice<'a>>,
}

impl<'a> Canvas<'a> {
    pub(super) fn new(patch: &'a Patch, region: &'a Region, crop: Bounds) -> Result<Self, MapError> {
        patch.check_covers(region)?;
        let voxels = patch.view().slice_move(crop.slice_of(patch.bounds())?);
        let slices = region.spans().chunk_by(|a, b| a.start[2] == b.start[2]).map(Slice::new).collect();
        let canvas = Self { patch: Cow::Borrowed(patch), region, crop, mended: None, slices };
        if voxels.fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(canvas);
        }
        let marks = Patch::new(*patch.grid(), crop, voxels.mapv(|value| f64::from(!value.is_finite())))?;
        let mut voxels = voxels.to_owned();
        for mut slice in voxels.outer_iter_mut() {
            // One of the slice's own values, which leaves its range, and so its grey levels, as they are.
            let filler = slice.iter().copied().find(|value| value.is_finite()).unwrap_or(0.0);
            slice.mapv_inplace(|value| if value.is_finite() { value } else { filler });
        }
        Ok(Self { patch: Cow::Owned(Patch::new(*patch.grid(), crop, voxels)?), mended: Some(marks), ..canvas })
    }

    pub(super) fn grid(&self) -> &Grid {
        self.region.grid()
    }

    /// Makes some maps on every slice and gives them to `sink`. They depend on the voxels within `reach`.
    pub(super) fn emit(
        &self,
        reach: [usize; 3],
        sink: &mut Sink<'_>,
        make: impl Fn(&Slice<'a>) -> SliceMaps + Sync,
    ) -> Result<(), MapError> {
        let made = self.slices.par_iter().map(|slice| self.marked(slice, reach, make(slice)?));
        let slices = made.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut values = Vec::with_capacity(self.region.voxel_count());
        for map in 0..slices.first().map_or(0, Vec::len) {
            values.clear();
            slices.iter().for_each(|maps| values.extend_from_slice(&maps[map]));
            sink(&values);
        }
        Ok(())
    }

    /// A box of the image, which is 0 beyond its edges.
    pub(super) fn window(&self, wanted: Bounds) -> Result<Window, MapError> {
        Ok(Window::new(*self.grid(), self.grid().bounds(), wanted, Boundary::Zero)?)
    }

    /// The slice's box with a margin, where `boundary` extends an image that covers `extent`.
    pub(super) fn padded(
        &self,
        slice: &Slice<'_>,
        reach: usize,
        extent: Bounds,
        boundary: Boundary,
    ) -> Result<Padded, MapError> {
        let values =
            Window::new(*self.grid(), extent, slice.bounds, boundary)?.padded(&self.patch, [reach, reach, 0])?;
        Ok(Padded { values, width: slice.bounds.size()[0] + 2 * reach })
    }

    /// The sum of each voxel's neighbourhood in a box, as far as it lies in the patch.
    pub(super) fn box_sums(patch: &Patch, wanted: Bounds, reach: [usize; 3]) -> Result<Patch, MapError> {
        let wanted = Window::new(*patch.grid(), patch.bounds(), wanted, Boundary::Zero)?;
        let [x, y, z] = reach.map(|reach| Kernel::new(vec![1.0; 2 * reach + 1]));
        let field = Field::read(patch, &wanted.grown(reach))?;
        let field = if reach[2] > 0 { field.along_z(&z, &wanted)? } else { field };
        Ok(field.along_y(&y, &wanted)?.along_x(&x, &wanted)?.into_patch()?)
    }

    /// The maps with NaN wherever they rest on a mended voxel.
    fn marked(&self, slice: &Slice<'_>, reach: [usize; 3], mut maps: Vec<Vec<f64>>) -> SliceMaps {
        if let Some(marks) = &self.mended {
            let near = slice.pick(Self::box_sums(marks, slice.bounds, reach)?.as_slice());
            for map in &mut maps {
                map.iter_mut().zip(&near).filter(|(_, near)| **near > 0.0).for_each(|(value, _)| *value = f64::NAN);
            }
        }
        Ok(maps)
    }
}
