use std::array::from_fn;

use ndarray::Array3;
use radiomics_core::{Bounds, GeometryError, Grid, Image, Patch, Region, Span, VoxelType};
use rayon::prelude::*;

use super::mapping::{Mapping, centred_index, corner_extremes, position_mm};
use super::sampler::Sampler;
use super::separable::RecentSlices;
use super::{Alignment, Interpolation, MaskInterpolation, Resampling, Rounding};
use crate::arithmetic::{floor, map_in_place, map_into, round};
use crate::{Precision, PreprocessError, Standardiser};

impl Resampling {
    /// Lays out the new grid for an image and a region, which may lie on a grid of its own.
    ///
    /// With [`Alignment::Centre`] the region plays no part, so one plan serves all regions of an image.
    ///
    /// # Errors
    /// Fails if the new grid would have more than [`Grid::MAX_VOXELS`].
    pub fn plan(&self, image_grid: &Grid, region: &Region) -> Result<Resampler, PreprocessError> {
        let wanted = self.spacing_mm.get();
        let resampler = match self.alignment {
            Alignment::Centre => {
                let spacing_mm = from_fn(|a| if wanted[a] == 0.0 { image_grid.spacing_mm()[a] } else { wanted[a] });
                Resampler { centred_on: Some(*image_grid), ..Resampler::onto(centred_grid(image_grid, spacing_mm)?) }
            }
            Alignment::Corner { padding } => {
                let kept = |axis: usize| wanted[axis] == 0.0 || region.bounds().size()[axis] == 1;
                let spacing_mm = from_fn(|a| if kept(a) { region.grid().spacing_mm()[a] } else { wanted[a] });
                let unchanged =
                    |a: usize| (image_grid.spacing_mm()[a] - spacing_mm[a]).abs() <= 1e-8 + 1e-5 * spacing_mm[a];
                if (0..3).all(unchanged) {
                    return Ok(Resampler {
                        rounding: self.rounding,
                        ..Resampler::cropping(image_grid, region, padding)?
                    });
                }
                Resampler::onto(corner_grid(region, spacing_mm, padding)?)
            }
        };
        let (interpolation, rounding, mask_threshold) = (self.interpolation, self.rounding, self.mask_threshold.get());
        Ok(Resampler {
            interpolation,
            rounding,
            mask_interpolation: self.mask_interpolation,
            mask_threshold,
            ..resampler
        })
    }
}

fn centred_grid(source: &Grid, spacing_mm: [f64; 3]) -> Result<Grid, GeometryError> {
    let size = from_fn(|axis| {
        let voxels = source.size()[axis] as f64 * (source.spacing_mm()[axis] / spacing_mm[axis]);
        // Spacings come from single-precision headers, whose noise must not add a voxel.
        (voxels - (voxels * 1e-6).min(0.5)).ceil() as usize
    });
    let grid = Grid::new(size, spacing_mm)?;
    grid.placed(source.position_mm(centred_index(source, &grid, [0.0; 3])), source.direction())
}

fn corner_grid(region: &Region, spacing_mm: [f64; 3], padding: usize) -> Result<Grid, GeometryError> {
    let (source, bounds, padding) = (region.grid(), region.bounds(), padding as f64);
    let axes: [(usize, f64); 3] = from_fn(|axis| {
        let (old, new) = (source.spacing_mm()[axis], spacing_mm[axis]);
        let ratio = old / new;
        let first = ((bounds.start()[axis] as f64 - 0.5) * ratio - padding).floor().max(0.0);
        let last = ((bounds.end()[axis] as f64 - 0.5) * ratio + padding).ceil();
        let last = last.min((source.size()[axis] as f64 * ratio).ceil() - 1.0);
        ((last - first + 1.0) as usize, 0.5 * (new - old) / old + first / ratio)
    });
    let origin_mm = position_mm(source, axes.map(|(_, first)| first));
    Grid::new(axes.map(|(size, _)| size), spacing_mm)?.placed(origin_mm.into(), source.direction())
}

/// Puts images and regions on a new grid, computing only the box that is asked for.
///
/// The result in a box is the same as if the whole image had been resampled and then cropped. Points outside the image
/// get 0. A voxel that is NaN or infinite spoils only the points whose interpolation reaches it.
#[derive(Debug, Clone, PartialEq)]
pub struct Resampler {
    grid: Grid,
    centred_on: Option<Grid>,
    interpolation: Interpolation,
    rounding: Rounding,
    mask_interpolation: MaskInterpolation,
    mask_threshold: f64,
}

impl Resampler {
    /// Resamples onto any grid by the nearest voxel, matching by position in the patient.
    pub fn onto(grid: Grid) -> Self {
        Self {
            grid,
            centred_on: None,
            interpolation: Interpolation::Nearest,
            rounding: Rounding::None,
            mask_interpolation: MaskInterpolation::Nearest,
            mask_threshold: 0.5,
        }
    }

    /// Cuts the image's grid down to a region's box and `padding` voxels on each side: pyradiomics's `preCrop`.
    ///
    /// # Errors
    /// Fails if the region lies outside the image.
    pub fn cropping(image_grid: &Grid, region: &Region, padding: usize) -> Result<Self, PreprocessError> {
        let bounds = Self::onto(*image_grid).region(region)?.bounds().grown([padding; 3], image_grid.bounds());
        let origin_mm = position_mm(image_grid, bounds.start().map(|index| index as f64));
        let grid = Grid::new(bounds.size(), image_grid.spacing_mm())?;
        Ok(Self::onto(grid.placed(origin_mm.into(), image_grid.direction())?))
    }

    /// This resampler with another interpolation and rounding of intensities.
    pub fn with_interpolation(self, interpolation: Interpolation, rounding: Rounding) -> Self {
        Self { interpolation, rounding, ..self }
    }

    /// The new grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The voxels of an image that a box of the new grid depends on. No others need to be read.
    pub fn source_bounds(&self, image_grid: &Grid, bounds: Bounds) -> Bounds {
        match bounds.intersection(self.grid.bounds()) {
            bounds if bounds.voxel_count() == 0 => Bounds::new([0; 3], [0; 3]),
            bounds => self.image_sampler(image_grid, bounds).source_bounds(),
        }
    }

    /// The number type that pyradiomics reads an image as, and that [`Rounding::StoredType`] goes back to: the stored
    /// one, or floating point if the stored numbers have to be rescaled.
    pub fn stored_type(image: &Image) -> VoxelType {
        let rescaled = image.slice_rescales().iter().any(|rescale| (rescale.slope, rescale.intercept) != (1.0, 0.0));
        if rescaled && image.voxel_type() != VoxelType::F64 { VoxelType::F32 } else { image.voxel_type() }
    }

    /// The image's intensities in a box of the new grid.
    ///
    /// # Errors
    /// Fails if the box leaves the new grid, or a partial image does not hold its [source](Self::source_bounds).
    pub fn patch(&self, image: &Image, bounds: Bounds) -> Result<Patch, PreprocessError> {
        let stored_type = Self::stored_type(image);
        let read_as = if stored_type == image.voxel_type() { VoxelType::F64 } else { stored_type };
        self.interpolate(image, bounds, stored_type, |voxels| {
            if self.rounding == Rounding::StoredType {
                cast(voxels.as_mut_slice(), read_as);
            }
        })
    }

    /// The same for the image's z-scores, which are taken before interpolating and stored as `f64`.
    ///
    /// # Errors
    /// As [`Self::patch`].
    pub fn z_scored_patch(
        &self,
        image: &Image,
        scores: &Standardiser,
        bounds: Bounds,
    ) -> Result<Patch, PreprocessError> {
        self.interpolate(image, bounds, VoxelType::F64, |voxels| scores.apply(voxels))
    }

    /// A region, which may lie on any grid, on the new one.
    ///
    /// # Errors
    /// Fails if no new voxel belongs to it.
    pub fn region(&self, region: &Region) -> Result<Region, PreprocessError> {
        let vanished = PreprocessError::RegionVanished { spacing_mm: self.grid.spacing_mm() };
        let bounds = self.bounds_near(region);
        if *region.grid() == self.grid {
            return Ok(region.clone());
        } else if bounds.voxel_count() == 0 {
            return Err(vanished);
        }
        let interpolation = match self.mask_interpolation {
            MaskInterpolation::Linear => Interpolation::Linear,
            MaskInterpolation::Nearest => Interpolation::Nearest,
        };
        let sampler = Sampler::new(self.mapping_from(region.grid()), interpolation, bounds, false);
        let source = |bounds| Ok(indicator(region, bounds));
        let slices = sampler.prepare(&source)?;
        // Many voxels lie exactly on the threshold, and rounding error must not decide against them.
        let least = (self.mask_threshold - 1e-6).max(self.mask_threshold / 2.0);
        let area = bounds.size()[0] * bounds.size()[1];
        let mut mask = Array3::from_elem(bounds.shape(), false);
        let targets = mask.as_slice_mut().unwrap_or_default().par_chunks_mut(area).enumerate();
        let buffers = || (RecentSlices::default(), vec![0.0; area]);
        targets.try_for_each_init(buffers, |(recent, shares), (slice, inside)| {
            slices.fill(slice, recent, shares)?;
            map_into(shares, inside, move |share| share >= least);
            Ok::<_, GeometryError>(())
        })?;
        Region::within(self.grid, bounds, mask.view()).map_err(|_| vanished)
    }

    fn mapping_from(&self, source: &Grid) -> Mapping {
        Mapping::new(*source, self.grid, self.centred_on == Some(*source))
    }

    fn image_sampler(&self, source: &Grid, bounds: Bounds) -> Sampler {
        Sampler::new(self.mapping_from(source), self.interpolation, bounds, self.rounding == Rounding::StoredType)
    }

    /// The new voxels that lie within one old voxel of a region's box.
    fn bounds_near(&self, region: &Region) -> Bounds {
        let bounds = region.bounds();
        let corners = [bounds.start().map(|index| index as f64 - 1.0), bounds.end().map(|index| index as f64)];
        let extremes = corner_extremes(corners, |corner| self.grid.index_at(region.grid().position_mm(corner)));
        let near =
            Bounds::new(extremes.map(|(low, _)| low.ceil() as usize), extremes.map(|(_, high)| high.ceil() as usize));
        near.intersection(self.grid.bounds())
    }

    fn interpolate(
        &self,
        image: &Image,
        bounds: Bounds,
        stored_type: VoxelType,
        convert: impl Fn(&mut Patch) + Sync,
    ) -> Result<Patch, PreprocessError> {
        bounds.slice_of(self.grid.bounds())?;
        let read = |bounds| {
            image.patch(bounds).map(|mut voxels| {
                convert(&mut voxels);
                voxels
            })
        };
        let round_off = |values: &mut [f64]| match self.rounding {
            Rounding::None => {}
            Rounding::Whole => map_in_place(values, |value| round(value) + 0.0),
            Rounding::StoredType => cast(values, stored_type),
        };
        if self.interpolation == Interpolation::Nearest && *image.grid() == self.grid && bounds.voxel_count() > 0 {
            let mut patch = read(bounds)?;
            // The voxels have their stored type already.
            if self.rounding != Rounding::StoredType {
                round_off(patch.as_mut_slice());
            }
            return Ok(patch);
        }
        let mut values = vec![0.0; bounds.voxel_count()];
        if !values.is_empty() {
            let source = |bounds| Ok(read(bounds)?.into_array().into_raw_vec_and_offset().0);
            let sampler = self.image_sampler(image.grid(), bounds);
            let slices = sampler.prepare(&source)?;
            let targets = values.par_chunks_mut(bounds.size()[0] * bounds.size()[1]).enumerate();
            targets.try_for_each_init(RecentSlices::default, |recent, (slice, target)| {
                slices.fill(slice, recent, target).map(|()| round_off(target))
            })?;
        }
        Ok(Patch::from_vec(self.grid, bounds, values)?)
    }
}

/// 1 for each voxel of a box that lies in the region, and 0 for the others.
fn indicator(region: &Region, bounds: Bounds) -> Vec<f64> {
    let mut values = vec![0.0; bounds.voxel_count()];
    let [first, end] =
        [bounds.start(), bounds.end()].map(|[.., z]| region.spans().partition_point(|span| span.start[2] < z));
    for &Span { start: [x, y, z], length } in &region.spans()[first..end] {
        let part = Bounds::new([x, y, z], [x + length, y + 1, z + 1]).intersection(bounds);
        if part.voxel_count() > 0 {
            values[bounds.offset_of(part.start())..][..part.size()[0]].fill(1.0);
        }
    }
    values
}

/// Replaces each value by what a cast to the type leaves of it.
fn cast(values: &mut [f64], to: VoxelType) {
    let (min, max) = match to {
        VoxelType::F64 => return,
        VoxelType::F32 => return map_in_place(values, |value| Precision::Single.round(value)),
        VoxelType::U8 => (0.0, u8::MAX.into()),
        VoxelType::I8 => (i8::MIN.into(), i8::MAX.into()),
        VoxelType::U16 => (0.0, u16::MAX.into()),
        VoxelType::I16 => (i16::MIN.into(), i16::MAX.into()),
        VoxelType::U32 => (0.0, u32::MAX.into()),
        VoxelType::I32 => (i32::MIN.into(), i32::MAX.into()),
        VoxelType::U64 => (0.0, u64::MAX as f64),
        VoxelType::I64 => (i64::MIN as f64, i64::MAX as f64),
    };
    // Adding 0 turns −0 into the only zero that integers have.
    map_in_place(values, move |value| floor(value.abs()).copysign(value).max(min).min(max) + 0.0);
}
