//! From a scan and an outline to the intensities and regions that are measured.

use radiomics_core::{Bounds, Grid, Image, Patch, Region, VoxelType};
use radiomics_features::LocalIntensity;
use radiomics_io::place_region;
use radiomics_preprocess::filter::{Filter, Source, largest_magnitude};
use radiomics_preprocess::{Interpolation, Precision, Resampler, Rounding, Standardiser, ZScoreScope};
use radiomics_texture::Convention;

use crate::plan::ImagePlan;
use crate::{Conversion, ExtractError, Extractor, Family, RegionRules, Settings, ShapeRegion, SquarePatch, Warning};

pub(crate) const EMPTY_RING: &str = "the ring holds no voxel";

/// An image with what all of its regions share.
pub(crate) struct Scan<'a> {
    pub(crate) image: &'a Image,
    /// What no ring may hold.
    excluded: &'a [Region],
    /// The z-score, where it is that of the whole image.
    scores: Option<Standardiser>,
}

impl<'a> Scan<'a> {
    /// `any_region` is one of the image's regions, which a z-score of the whole image does not look at.
    pub(crate) fn new(
        settings: &Settings,
        image: &'a Image,
        any_region: &Region,
        excluded: &'a [Region],
    ) -> Result<Self, ExtractError> {
        let z_score = settings.z_score.filter(|z_score| z_score.over == ZScoreScope::Image);
        Ok(Self { image, excluded, scores: z_score.map(|z_score| z_score.measure(image, any_region)).transpose()? })
    }
}

/// The grid that a region is measured on, and the box of it that the features depend on. It needs no voxel of the
/// image, so it also says which of them to read.
pub(crate) struct Layout {
    pub(crate) resampler: Resampler,
    /// The region on that grid.
    outline: Region,
    /// The voxels whose intensities are taken: the outline, or the square around it.
    sampled: Region,
    pub(crate) bounds: Bounds,
}

impl Layout {
    pub(crate) fn new(extractor: &Extractor, image_grid: &Grid, region: &Region) -> Result<Self, ExtractError> {
        let settings = extractor.settings();
        let is_pyradiomics = settings.convention == Convention::Pyradiomics;
        if is_pyradiomics && region.grid() != image_grid && place_region(region, image_grid).clipped {
            return Err(ExtractError::OutsideImage);
        }
        let rounding = if is_pyradiomics { Rounding::StoredType } else { Rounding::None };
        let unchanged = |resampler: Resampler| resampler.with_interpolation(Interpolation::Nearest, rounding);
        let resampler = match (&settings.resample, settings.crop_margin) {
            (Some(resampling), _) => resampling.plan(image_grid, region)?,
            (None, Some(margin)) => unchanged(Resampler::cropping(image_grid, region, margin)?),
            (None, None) => unchanged(Resampler::onto(*image_grid)),
        };
        let outline = resampler.region(region)?;
        let outline = if settings.patch.is_some() { SquarePatch::slice_of(&outline)? } else { outline };
        settings.region.check(&outline)?;

        let grid = resampler.grid();
        let sampled = settings.patch.map_or_else(|| Ok(outline.clone()), |patch| patch.around(&outline))?;
        let measured =
            settings.rings.iter().fold(sampled.bounds(), |bounds, rings| bounds.union(rings.bounds(&outline)));
        let windows = settings.voxel_window.unwrap_or_default().reach(sampled.bounds(), grid.bounds());
        let mut bounds =
            settings.maps.iter().fold(measured, |all, maps| all.union(measured.grown(maps.margin(), grid.bounds())));
        for image in &extractor.plan.images {
            let wanted = image.wanted_bounds(grid, measured).union(windows);
            let input = image.filter.as_ref().map(|filter| filter.input_bounds(grid, grid.bounds(), wanted));
            // A filter that cannot take this image needs none of it, and says so when it is applied.
            bounds = bounds.union(input.and_then(Result::ok).unwrap_or(wanted));
        }
        // A failed allocation would end the process, and with it every other case.
        let voxels = bounds.voxel_count();
        Vec::<f64>::new().try_reserve_exact(voxels).map_err(|_| ExtractError::OutOfMemory { voxels })?;
        Ok(Self { resampler, outline, sampled, bounds })
    }
}

impl ImagePlan {
    /// The box of this image that the features of a region in `measured` look at.
    pub(crate) fn wanted_bounds(&self, grid: &Grid, measured: Bounds) -> Bounds {
        let has_peaks = self.wants(|family| family == Family::LocalIntensity);
        measured.grown(if has_peaks { LocalIntensity::margin(grid) } else { [0; 3] }, grid.bounds())
    }
}

/// A scan's intensities on the grid of a [`Layout`], made box by box.
pub(crate) struct Intensities<'a> {
    image: &'a Image,
    scores: Option<Standardiser>,
    resampler: Resampler,
    conversion: Option<Conversion>,
}

impl Intensities<'_> {
    pub(crate) fn patch(&self, bounds: Bounds) -> Result<Patch, ExtractError> {
        let patch = match &self.scores {
            Some(scores) => self.resampler.z_scored_patch(self.image, scores, bounds)?,
            None => self.resampler.patch(self.image, bounds)?,
        };
        Ok(match self.conversion {
            Some(conversion) => conversion.apply(patch, self.image.voxel_type())?,
            None => patch,
        })
    }

    /// The number type that pyradiomics and IBEX would hold them in.
    fn voxel_type(&self) -> VoxelType {
        let unconverted = if self.scores.is_some() { VoxelType::F64 } else { Resampler::stored_type(self.image) };
        self.conversion.map_or(unconverted, Conversion::voxel_type)
    }
}

/// The tumour or one of its rings.
#[derive(Clone)]
pub(crate) struct Part {
    /// The voxels that have the shape: IBSI's morphological mask.
    pub(crate) outline: Region,
    /// The voxels whose intensities count: IBSI's intensity mask.
    pub(crate) kept: Region,
}

impl Part {
    /// IBEX's LoG fills in what lies outside the region, so only pixels with all eight neighbours inside it count.
    pub(crate) fn as_filtered_by(&self, filter: Option<&Filter>) -> Option<Self> {
        let Some(Filter::IbexLog(_)) = filter else { return Some(self.clone()) };
        let bounds = self.kept.bounds();
        let (mask, [x0, y0, z0]) = (self.kept.mask(bounds), bounds.start());
        let is_inner = |[x, y, z]: [usize; 3]| {
            let index = |dy: usize, dx: usize| [z - z0, (y - y0 + dy).wrapping_sub(1), (x - x0 + dx).wrapping_sub(1)];
            (0..3).all(|dy| (0..3).all(|dx| mask.get(index(dy, dx)) == Some(&true)))
        };
        let kept = self.kept.retained(&self.kept.voxels().map(is_inner).collect::<Vec<_>>()).ok()?;
        Some(Self { outline: self.outline.clone(), kept })
    }
}

/// A region that is ready to be measured.
pub(crate) struct Prepared<'a> {
    pub(crate) intensities: Intensities<'a>,
    /// The unfiltered intensities that any feature depends on.
    pub(crate) patch: Patch,
    /// The region as resampled, before re-segmentation.
    pub(crate) resampled: Region,
    pub(crate) tumour: Part,
    /// Each ring, unless it is empty.
    pub(crate) rings: Vec<Option<Part>>,

    largest_magnitude: Option<f64>,
    pub(crate) warnings: Vec<Warning>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(extractor: &Extractor, scan: &Scan<'a>, region: &Region) -> Result<Self, ExtractError> {
        let (settings, image) = (extractor.settings(), scan.image);
        let Layout { resampler, outline, sampled, bounds } = Layout::new(extractor, image.grid(), region)?;
        let scores = match (scan.scores, settings.z_score) {
            (None, Some(z_score)) => Some(z_score.measure(image, &Resampler::onto(*image.grid()).region(region)?)?),
            (scores, _) => scores,
        };
        let intensities = Intensities { image, scores, resampler, conversion: settings.convert };
        let patch = intensities.patch(bounds)?;
        let precision = settings.precision(intensities.voxel_type());

        let kept = settings.resegment.apply(&patch, &sampled, precision)?;
        settings.region.check(&kept)?;
        let mut prepared = Self {
            tumour: Part { outline: settings.region.shape.of(&outline, &kept)?, kept },
            resampled: outline,
            intensities,
            patch,
            rings: Vec::new(),
            largest_magnitude: None,
            warnings: Vec::new(),
        };
        prepared.warn_of_non_finite_voxels()?;
        let rounds = settings.resample.as_ref().is_some_and(|resampling| resampling.rounding == Rounding::Whole);
        prepared.warnings.extend((rounds && has_fractions(image, region)).then_some(Warning::FractionsRounded));
        prepared.add_rings(settings, scan.excluded)?;
        if extractor.uses_largest_magnitude() {
            let mut largest = 0.0_f64;
            prepared.for_each_slab(|slab| largest = largest.max(largest_magnitude(slab)))?;
            prepared.largest_magnitude = Some(largest);
        }
        Ok(prepared)
    }

    fn warn_of_non_finite_voxels(&mut self) -> Result<(), ExtractError> {
        if self.tumour.kept.voxel_count() < self.resampled.voxel_count() {
            let count = self.patch.values_in(&self.resampled)?.iter().filter(|value| !value.is_finite()).count();
            self.warnings.extend((count > 0).then_some(Warning::NotFinite { count }));
        }
        Ok(())
    }

    fn add_rings(&mut self, settings: &Settings, excluded: &[Region]) -> Result<(), ExtractError> {
        let Some(rings) = &settings.rings else { return Ok(()) };
        let onto_grid = Resampler::onto(*self.patch.grid());
        let excluded: Vec<Region> = excluded.iter().filter_map(|region| onto_grid.region(region).ok()).collect();
        for ring in rings.around(&self.resampled, &self.patch, &excluded)? {
            self.warnings.extend(ring.truncated.then(|| Warning::RingTruncated { ring: ring.radii_mm.name() }));
            self.rings.push(ring.region.map(|region| Part { outline: region.clone(), kept: region }));
        }
        Ok(())
    }

    /// The tumour, then each ring.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Option<&Part>> {
        [Some(&self.tumour)].into_iter().chain(self.rings.iter().map(Option::as_ref))
    }

    /// The box that holds the intensities of every part.
    pub(crate) fn measured_bounds(&self) -> Bounds {
        self.parts().flatten().fold(self.tumour.kept.bounds(), |bounds, part| bounds.union(part.kept.bounds()))
    }

    pub(crate) fn voxel_type(&self) -> VoxelType {
        self.intensities.voxel_type()
    }

    /// The unfiltered image as a filter takes it.
    pub(crate) fn source(&self) -> Source<'_> {
        let source = Source::new(&self.patch).with_voxel_type(self.voxel_type());
        let source = source.with_region(&self.tumour.kept);
        self.largest_magnitude.map_or(source, |largest| source.with_largest_magnitude(largest))
    }

    /// Visits the whole of the unfiltered image, a few slices at a time so that memory does not follow its size.
    pub(crate) fn for_each_slab(&self, mut visit: impl FnMut(&Patch)) -> Result<(), ExtractError> {
        const SLICES: usize = 16;
        let whole = self.patch.grid().bounds();
        if self.patch.bounds() == whole {
            visit(&self.patch);
            return Ok(());
        }
        let [width, height, depth] = whole.size();
        (0..depth).step_by(SLICES).try_for_each(|z| {
            visit(&self.intensities.patch(Bounds::new([0, 0, z], [width, height, depth.min(z + SLICES)]))?);
            Ok(())
        })
    }
}

/// Judges by the row through the middle of the region's box.
fn has_fractions(image: &Image, region: &Region) -> bool {
    let ([x, y, z], [width, height, depth]) = (region.bounds().start(), region.bounds().size());
    let (y, z) = (y + height / 2, z + depth / 2);
    let row = image.patch(Bounds::new([x, y, z], [x + width, y + 1, z + 1]));
    row.is_ok_and(|row| row.as_slice().iter().any(|value| value.fract().abs() > 0.0))
}

impl Settings {
    /// The precision of thresholds and bin edges on an image of this type.
    pub(crate) fn precision(&self, voxel_type: VoxelType) -> Precision {
        let is_single = self.convention == Convention::Pyradiomics && voxel_type == VoxelType::F32;
        if is_single { Precision::Single } else { Precision::Double }
    }
}

impl RegionRules {
    fn check(&self, region: &Region) -> Result<(), ExtractError> {
        let dimensions = region.bounds().size().into_iter().filter(|&length| length > 1).count();
        if region.voxel_count() < self.min_voxels {
            Err(ExtractError::TooFewVoxels { voxels: region.voxel_count(), least: self.min_voxels })
        } else if dimensions < self.min_dimensions {
            Err(ExtractError::TooFewDimensions { dimensions, least: self.min_dimensions })
        } else {
            Ok(())
        }
    }
}

impl ShapeRegion {
    fn of(self, outline: &Region, kept: &Region) -> Result<Region, ExtractError> {
        Ok(match self {
            Self::OutlinedInResegmentedBox if kept.bounds() != outline.bounds() => {
                Region::within(*outline.grid(), kept.bounds(), outline.mask(kept.bounds()).view())?
            }
            Self::Outlined | Self::OutlinedInResegmentedBox => outline.clone(),
            Self::Resegmented => kept.clone(),
        })
    }
}
