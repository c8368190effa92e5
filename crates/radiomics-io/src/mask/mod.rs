//! Regions from mask files, matched to an image by position.

mod choose;
mod labels;
mod place;

use std::fmt;
use std::path::{Path, PathBuf};

#[cfg(feature = "dicom")]
pub(crate) use choose::chosen;
#[cfg(feature = "dicom")]
pub(crate) use labels::Scanner;
pub(crate) use labels::regions_of_image;
pub use place::{Placement, place_region};
use radiomics_core::{Grid, Image, Region};
use serde::{Deserialize, Serialize};

use crate::format::{Content, identify};
use crate::{ImageFile, ReadError, ReadProblem, ReadWarning, picture};

/// Which regions to take from a mask file, and how. The default takes every region.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaskOptions {
    /// Names of regions, or patterns with `*` and `?`. An exact name wins; otherwise case is ignored.
    pub roi: Vec<String>,
    /// The voxel value or segment number to take.
    pub label: Option<u32>,
    /// The layer or channel to take, counted from 0, where a file holds several.
    pub layer: Option<usize>,
    /// For a mask of probabilities: the region is the voxels at or above this value.
    pub threshold: Option<f64>,
    /// For a picture: the region is what a line of this colour encloses.
    pub outline: Option<Outline>,
    /// Whether the chosen regions become one.
    pub unite: bool,
}

/// The colour of a line drawn round a region on a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outline {
    /// Red, by more than 50 of 255 above both green and blue. The line hides what is under it, and is left out.
    Red,
    /// As [`Self::Red`], with the line itself in the region: for intensities from a copy without the line.
    RedWithLine,
}

/// One region of a mask file, with whatever the file calls it. It is displayed as its name, or else its label.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NamedRegion {
    /// The name of a structure or segment.
    pub name: Option<String>,
    /// The voxel value or segment number.
    pub label: Option<u32>,
    /// The layer, in a file that can hold several.
    pub layer: Option<usize>,
    /// The voxels, or `None` if the region is empty.
    pub region: Option<Region>,
}

impl fmt::Display for NamedRegion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.label, self.layer) {
            (Some(name), ..) => formatter.write_str(name),
            (None, Some(label), Some(layer)) => write!(formatter, "label {label} of layer {layer}"),
            (None, Some(label), None) => write!(formatter, "label {label}"),
            (None, None, _) => formatter.write_str("the region"),
        }
    }
}

/// The regions chosen from a mask file, all on one grid. At least one of them holds voxels.
#[derive(Debug, Clone)]
pub struct Mask {
    path: PathBuf,
    grid: Grid,
    regions: Vec<NamedRegion>,
    unchosen: Vec<NamedRegion>,
    warnings: Vec<ReadWarning>,
}

/// What a format's reader finds, before anything is chosen.
pub(crate) struct Found {
    pub grid: Grid,
    pub regions: Vec<NamedRegion>,
    pub warnings: Vec<ReadWarning>,
}

/// Reads the regions of a mask file, on the grid of `image`.
///
/// # Errors
/// As [`Mask::open`] and [`Mask::on_grid`].
pub fn read_regions(path: impl AsRef<Path>, image: &ImageFile, options: &MaskOptions) -> Result<Mask, ReadError> {
    Mask::open(path, image, options)?.on_grid(image.grid())
}

impl Mask {
    /// Reads a mask of voxels on its own grid. Contours and pictures, which have none, are put on that of `image`.
    ///
    /// # Errors
    /// Fails if the file is damaged or is no mask, if `options` ask for a region that is not there, or if every
    /// chosen region is empty.
    pub fn open(path: impl AsRef<Path>, image: &ImageFile, options: &MaskOptions) -> Result<Self, ReadError> {
        let path = path.as_ref();
        if let Some(threshold) = options.threshold.filter(|threshold| !threshold.is_finite()) {
            return Err(ReadProblem::Threshold { threshold }.at(path));
        }
        let found = match identify(path).map_err(|problem| problem.at(path))? {
            Content::Picture(format) => picture::read_mask(path, format, image, options),
            _ if options.outline.is_some() => Err(ReadProblem::NoOutline),
            Content::Volume(volume) => labels::read(&volume, options),
            #[cfg(feature = "dicom")]
            Content::Dicom => Ok(crate::dicom::read_mask(path, image, options)?),
            #[cfg(not(feature = "dicom"))]
            Content::Dicom => Err(crate::format::without_dicom()),
        };
        found.and_then(|found| Self::choose(path, found, options)).map_err(|problem| problem.at(path))
    }

    fn choose(path: &Path, found: Found, options: &MaskOptions) -> Result<Self, ReadProblem> {
        let Found { grid, regions, warnings } = found;
        let (regions, unchosen) = choose::split(regions, options)?;
        if regions.iter().all(|named| named.region.is_none()) {
            return Err(ReadProblem::EmptyMask { regions: regions.iter().map(ToString::to_string).collect() });
        }
        let regions = if options.unite { choose::united(grid, regions) } else { regions };
        Ok(Self { path: path.to_owned(), grid, regions, unchosen, warnings })
    }

    /// The chosen regions on another grid, by [`place_region`], with a warning if any is resampled or clipped.
    ///
    /// # Errors
    /// Fails if no region overlaps the grid, or one of the two was evidently saved without its geometry.
    pub fn on_grid(mut self, grid: &Grid) -> Result<Self, ReadError> {
        place::check_geometry_kept(&self.grid, grid).map_err(|problem| problem.at(&self.path))?;
        let mut resampled = false;
        for named in &mut self.regions {
            let Some(placement) = named.region.as_ref().map(|region| place_region(region, grid)) else { continue };
            named.region = placement.region;
            resampled |= placement.resampled;
            self.warnings.extend(placement.clipped.then(|| ReadWarning::Clipped { region: named.to_string() }));
        }
        if self.regions.iter().all(|named| named.region.is_none()) {
            return Err(ReadProblem::NoOverlap.at(&self.path));
        }
        self.warnings.extend(resampled.then_some(ReadWarning::MaskResampled));
        Ok(Self { grid: *grid, unchosen: Vec::new(), ..self })
    }

    /// The grid that the regions lie on.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The chosen regions, in the file's order or by label.
    pub fn regions(&self) -> &[NamedRegion] {
        &self.regions
    }

    /// The chosen regions, in the file's order or by label.
    pub fn into_regions(self) -> Vec<NamedRegion> {
        self.regions
    }

    /// What the user should know about the file and how it fits the image.
    pub fn warnings(&self) -> &[ReadWarning] {
        &self.warnings
    }

    /// The labels as a [partial](Image::partial) `u32` image, outside which every voxel is 0.
    ///
    /// On the mask's own grid it holds the unchosen labels of the layers read as well. A region without a label is 1.
    ///
    /// # Errors
    /// Fails if there is not enough memory.
    pub fn labels(&self) -> Result<Image, ReadError> {
        labels::paint(self.grid, self.unchosen.iter().chain(&self.regions)).map_err(|problem| problem.at(&self.path))
    }
}
