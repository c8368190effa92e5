//! DICOM: series of slices, structure sets and segmentations.

mod codec;
mod data_set;
mod file;
mod folder;
mod frame;
mod instance;
mod pixels;
mod planes;
mod polygon;
mod rtstruct;
mod scan;
mod seg;
mod series;
mod stack;
mod suv;

use std::path::{Path, PathBuf};

use data_set::DataSet;
use dicom_dictionary_std::tags;
use file::{DicomFile, Kind};
use radiomics_core::Grid;
pub use scan::{DicomCase, DicomExport, DicomSeries};
pub(crate) use series::Series;

use crate::mask::{Found, regions_of_image};
use crate::{ImageFile, ImageOptions, MaskOptions, ReadError, ReadProblem, ReadWarning, Suv};

/// The regions of a structure set, of a segmentation, or of a mask that was saved as ordinary slices.
pub(crate) fn read_mask(path: &Path, image: &ImageFile, options: &MaskOptions) -> Result<Found, ReadError> {
    let read = |mut file: DicomFile<'_>| {
        let target = Target::new(image, &file.data);
        match file.kind() {
            Kind::StructureSet => Some(file.pixel_header().and_then(|_| rtstruct::read(&file.data, &target, options))),
            Kind::Segmentation => Some(seg::read(file, &target, options)),
            Kind::Image | Kind::Other => None,
        }
    };
    if let Some(file) = mask_file(path, image.series()).map_err(|problem| problem.at(path))?
        && let Some(found) = file::open(&file, read).map(Option::flatten).unwrap_or_else(|problem| Some(Err(problem)))
    {
        return found.map_err(|problem| problem.at(&file));
    }
    let (series, warnings) = Series::open(path, &ImageOptions { suv: Suv::None, ..ImageOptions::default() })?;
    let regions = regions_of_image(&series.read(series.grid.bounds())?, options).map_err(|problem| problem.at(path))?;
    Ok(Found { grid: series.grid, regions, warnings })
}

/// The file itself, or the one mask below a folder that belongs to the series.
fn mask_file(path: &Path, series: Option<&Series>) -> Result<Option<PathBuf>, ReadProblem> {
    if !path.is_dir() {
        return Ok(Some(path.to_owned()));
    }
    let mut masks = folder::survey(path, |file| referenced_series(&file.data)).files;
    masks.retain(|(identity, _)| matches!(identity.kind, Kind::StructureSet | Kind::Segmentation));
    let refers = |uids: &Vec<String>| series.is_some_and(|series| uids.contains(&series.identity().series));
    if masks.iter().any(|(_, uids)| refers(uids)) {
        masks.retain(|(_, uids)| refers(uids));
    }
    let mut paths: Vec<PathBuf> = masks.into_iter().map(|(identity, _)| identity.path).collect();
    match paths.len() {
        0 | 1 => Ok(paths.pop()),
        _ => Err(ReadProblem::SeveralMasks { files: paths.iter().map(|path| path.display().to_string()).collect() }),
    }
}

/// The series that a structure set or segmentation says it was drawn on.
fn referenced_series(data: &DataSet<'_>) -> Vec<String> {
    let path = [tags::RT_REFERENCED_STUDY_SEQUENCE, tags::RT_REFERENCED_SERIES_SEQUENCE];
    let lists = [
        data.items_along(tags::REFERENCED_FRAME_OF_REFERENCE_SEQUENCE, &path),
        data.items(tags::REFERENCED_SERIES_SEQUENCE),
    ];
    lists.iter().flatten().flatten().filter_map(|item| item.owned_text(tags::SERIES_INSTANCE_UID)).collect()
}

/// The image that a mask is read for.
struct Target<'a> {
    grid: &'a Grid,
    frame_of_reference: Option<&'a str>,
    /// Whether the mask names the image's series as the one it was drawn on.
    is_referenced: bool,
    /// The fractional slice index of each acquired slice, if they were resampled.
    acquired: Option<Vec<f64>>,
}

impl<'a> Target<'a> {
    fn new(image: &'a ImageFile, mask: &DataSet<'_>) -> Self {
        let identity = image.series().map(Series::identity);
        Self {
            grid: image.grid(),
            frame_of_reference: identity.and_then(|identity| identity.frame_of_reference.as_deref()),
            is_referenced: identity.is_some_and(|identity| referenced_series(mask).contains(&identity.series)),
            acquired: image.series().and_then(Series::acquired_slices),
        }
    }

    /// Positions in two frames of reference cannot be compared, unless the mask was drawn on this very series.
    fn check_frame(&self, mask: Option<&str>) -> Result<Option<ReadWarning>, ReadProblem> {
        match mask.zip(self.frame_of_reference).filter(|(mask, image)| mask != image) {
            None => Ok(None),
            Some(_) if self.is_referenced => Ok(Some(ReadWarning::OtherFrameOfReference)),
            Some((mask, image)) => {
                Err(ReadProblem::OtherFrameOfReference { mask: mask.to_owned(), image: image.to_owned() })
            }
        }
    }
}
