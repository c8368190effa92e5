//! One case on disk: a scan and its mask.

use std::path::PathBuf;

use radiomics_core::{Bounds, GeometryError, Image, Region};
use radiomics_io::{ImageFile, ImageOptions, Mask, MaskOptions, NamedRegion, read_regions};
use radiomics_preprocess::{Resampler, ZScoreScope};
use radiomics_texture::Convention;
use rayon::prelude::*;

use crate::diagnostics::ScanDiagnostics;
use crate::prepare::{Layout, Scan};
use crate::{ExtractError, Extractor, Features, Warning};

/// The files of one case, with any choice of series or region that is its own and not the [settings'](crate::Settings).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// The scan: a file, or a folder of DICOM files.
    pub image: PathBuf,
    /// The mask, structure set or segmentation.
    pub mask: PathBuf,
    /// A mask of what no ring may hold, such as bone.
    pub exclude: Option<PathBuf>,
    /// The `SeriesInstanceUID` of the scan.
    pub series: Option<String>,
    /// The name of the region, or a pattern.
    pub roi: Option<String>,
    /// The voxel value or segment number of the region.
    pub label: Option<u32>,
    /// The layer or channel of the mask, counted from 0.
    pub layer: Option<usize>,
}

impl Case {
    /// A scan and its mask.
    pub fn new(image: impl Into<PathBuf>, mask: impl Into<PathBuf>) -> Self {
        Self { image: image.into(), mask: mask.into(), ..Self::default() }
    }

    /// Opens the scan's header, taking this case's own series if it names one.
    ///
    /// # Errors
    /// Names the file and what is wrong with it.
    pub fn open_image(&self, options: &ImageOptions) -> Result<ImageFile, ExtractError> {
        let series = self.series.clone().or_else(|| options.series.clone());
        Ok(ImageFile::open(&self.image, &ImageOptions { series, ..options.clone() })?)
    }

    /// The `shared` options under this case's own choice of region.
    pub fn mask_options(&self, shared: &MaskOptions) -> MaskOptions {
        let mut options = shared.clone();
        if self.roi.is_some() || self.label.is_some() {
            (options.roi, options.label) = (self.roi.iter().cloned().collect(), self.label);
        }
        options.layer = self.layer.or(options.layer);
        options
    }
}

/// A case in memory, holding only the voxels that its features depend on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LoadedCase {
    /// The scan, which may be [partial](Image::partial).
    pub image: Image,
    /// The chosen regions.
    pub regions: Vec<NamedRegion>,
    /// What no ring may hold.
    pub excluded: Vec<Region>,
    /// What the user should know about the files.
    pub warnings: Vec<Warning>,
    /// The mask's own voxels, where the diagnostics describe them.
    labels: Option<Image>,
}

impl Extractor {
    /// Reads a case's regions, and as much of its scan as their features depend on.
    ///
    /// # Errors
    /// Names the file that cannot be read, or the mask that does not fit the scan.
    pub fn read(&self, case: &Case) -> Result<LoadedCase, ExtractError> {
        self.read_box(case, |file, regions| self.bounds_to_read(file, regions))
    }

    /// Reads a case's regions and all of its scan.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn read_whole(&self, case: &Case) -> Result<LoadedCase, ExtractError> {
        self.read_box(case, |file, _| file.grid().bounds())
    }

    fn read_box(
        &self,
        case: &Case,
        bounds: impl FnOnce(&ImageFile, &[NamedRegion]) -> Bounds,
    ) -> Result<LoadedCase, ExtractError> {
        let settings = self.settings();
        if let Some((column, _)) =
            [("image", &case.image), ("mask", &case.mask)].iter().find(|(_, path)| path.is_empty())
        {
            return Err(ExtractError::NoFile { column });
        }
        let file = case.open_image(&settings.read)?;
        let options = case.mask_options(&settings.mask);
        let mask = Mask::open(&case.mask, &file, &options)?;
        let placed = mask.clone().on_grid(file.grid())?;
        let warnings = file.warnings().iter().chain(placed.warnings()).cloned().map(Warning::Read).collect();

        let is_pyradiomics = settings.convention == Convention::Pyradiomics;
        let labels = (is_pyradiomics && settings.diagnostics).then(|| mask.labels()).transpose()?;
        // pyradiomics lays its new grid on the mask's, so there the regions stay where they are.
        let mut regions = if is_pyradiomics { mask } else { placed }.into_regions();
        if is_pyradiomics && options.roi.is_empty() && options.label.is_none() {
            keep_label_one(&mut regions);
        }
        let exclusions =
            case.exclude.as_ref().map(|path| read_regions(path, &file, &MaskOptions::default())).transpose()?;
        let excluded = exclusions.into_iter().flat_map(Mask::into_regions).filter_map(|named| named.region).collect();
        let image = file.read_part(bounds(&file, &regions))?;
        Ok(LoadedCase { image, regions, excluded, warnings, labels })
    }

    fn bounds_to_read(&self, file: &ImageFile, regions: &[NamedRegion]) -> Bounds {
        let (settings, grid) = (self.settings(), file.grid());
        let z_scope = settings.z_score.map(|z_score| z_score.over);
        if settings.diagnostics || z_scope == Some(ZScoreScope::Image) || self.uses_largest_magnitude() {
            return grid.bounds();
        }
        // A region without a layout needs no voxels, and reports its error when it is extracted.
        let needed = |region: &Region| {
            let layout = Layout::new(self, grid, region).ok()?;
            let as_outlined = Resampler::onto(*grid).region(region).ok()?.bounds();
            Some(layout.resampler.source_bounds(grid, layout.bounds).union(as_outlined))
        };
        let boxes = regions.iter().flat_map(|named| &named.region).filter_map(needed);
        boxes.reduce(|all, one| all.union(one)).unwrap_or(Bounds::new([0; 3], [1; 3]))
    }

    /// The features of each of a case's [regions](LoadedCase::regions), in their order. One that fails stops no other.
    ///
    /// # Errors
    /// Fails as a whole only where the scan itself is at fault, such as one too flat to z-score.
    pub fn extract_case(&self, case: &LoadedCase) -> Result<Vec<Result<Features, ExtractError>>, ExtractError> {
        let any_region =
            case.regions.iter().find_map(|named| named.region.as_ref()).ok_or(GeometryError::EmptyRegion)?;
        let scan = Scan::new(self.settings(), &case.image, any_region, &case.excluded)?;
        let diagnostics = ScanDiagnostics::new(self.settings(), &case.image, case.labels.as_ref());
        let extract = |named: &NamedRegion| {
            self.extract_in(&scan, &diagnostics, named.region.as_ref().ok_or(GeometryError::EmptyRegion)?)
        };
        Ok(case.regions.par_iter().map(extract).collect())
    }
}

/// pyradiomics measures label 1 of the first channel unless it is told otherwise. Where there is none, all stay.
fn keep_label_one(regions: &mut Vec<NamedRegion>) {
    if let Some(first) = regions.iter().position(|named| named.label == Some(1) && named.name.is_none()) {
        *regions = vec![regions.swap_remove(first)];
    }
}
