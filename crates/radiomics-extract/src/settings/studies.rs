//! Settings that the feature sets of particular tools and studies need.

use std::num::NonZeroU32;

use radiomics_core::{Bounds, GeometryError, Patch, Region, Span, VoxelType};
use radiomics_preprocess::filter::{Filter, FilterError, IntensityWindow};
use serde::{Deserialize, Serialize};

/// A change of intensity unit, made after resampling and before anything is measured.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Conversion {
    /// IBEX's CT numbers: Hounsfield units plus 1,000, as whole numbers from 0 to 65,535.
    CtNumbers,
    /// The 8-bit picture that a viewer shows. An image that is 8-bit already is left as it is.
    Window(IntensityWindow),
}

impl Conversion {
    pub(crate) fn apply(self, mut patch: Patch, stored: VoxelType) -> Result<Patch, FilterError> {
        match self {
            Self::CtNumbers => {
                let finite = patch.as_mut_slice().iter_mut().filter(|value| value.is_finite());
                finite.for_each(|value| *value = (*value + 1000.0).round().clamp(0.0, u16::MAX.into()));
                Ok(patch)
            }
            Self::Window(_) if stored == VoxelType::U8 => Ok(patch),
            Self::Window(window) => Ok(Filter::Window(window).apply(&patch)?.pop().unwrap_or(patch)),
        }
    }

    pub(crate) fn voxel_type(self) -> VoxelType {
        match self {
            Self::CtNumbers => VoxelType::U16,
            Self::Window(_) => VoxelType::U8,
        }
    }
}

/// Measures a square of one slice, surroundings included, in place of the region.
///
/// The slice is the one that holds most of the region, and shape is that of the region there. The square is centred on
/// it, shifted to stay in the image, and made larger if the region would not fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SquarePatch {
    /// The square's side, in pixels.
    pub side_px: NonZeroU32,
}

impl SquarePatch {
    /// The first of the region's fullest slices.
    pub(crate) fn slice_of(region: &Region) -> Result<Region, GeometryError> {
        let slices = region.spans().chunk_by(|a, b| a.start[2] == b.start[2]);
        let fullest = slices.rev().max_by_key(|spans| spans.iter().map(|span| span.length).sum::<usize>());
        Region::from_spans(*region.grid(), fullest.unwrap_or_default().iter().copied())
    }

    pub(crate) fn around(self, slice: &Region) -> Result<Region, GeometryError> {
        let (bounds, image_size) = (slice.bounds(), slice.grid().size());
        let side = (self.side_px.get() as usize).max(bounds.size()[0]).max(bounds.size()[1]);
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let length = side.min(image_size[axis]);
            let first = bounds.start()[axis].saturating_sub((length - bounds.size()[axis]) / 2);
            (first.min(image_size[axis] - length), length)
        });
        let z = bounds.start()[2];
        box_region(slice, Bounds::new([x, y, z], [x + width, y + height, z + 1]))
    }
}

/// Every voxel of a box, on the grid of `like`.
pub(crate) fn box_region(like: &Region, bounds: Bounds) -> Result<Region, GeometryError> {
    let ([x, y0, z0], [_, y1, z1]) = (bounds.start(), bounds.end());
    let rows = (z0..z1).flat_map(|z| (y0..y1).map(move |y| Span { start: [x, y, z], length: bounds.size()[0] }));
    Region::from_spans(*like.grid(), rows)
}

/// The window in which a feature is computed around each voxel, to make a map of it: pyradiomics's `voxelSetting`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VoxelWindow {
    /// How many voxels the window reaches from its centre; 1 by default.
    pub radius: NonZeroU32,
    /// Whether the window sees only the region's voxels, as it does by default.
    pub masked: bool,
    /// The value of a map outside the region; NaN by default.
    pub outside: Option<f64>,
}

impl Default for VoxelWindow {
    fn default() -> Self {
        Self { radius: NonZeroU32::MIN, masked: true, outside: None }
    }
}
