use std::path::{Path, PathBuf};

use radiomics_core::{Bounds, Grid, Image};
use serde::{Deserialize, Serialize};

#[cfg(feature = "dicom")]
use crate::dicom::Series;
use crate::format::{Content, identify};
use crate::geometry::shear_degrees;
use crate::volume::Volume;
use crate::{ReadError, ReadProblem, ReadWarning, picture};

/// Which image to take from a file or folder, and in what unit.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImageOptions {
    /// The `SeriesInstanceUID` to read, where a folder holds several DICOM series.
    pub series: Option<String>,
    /// The time point or colour to read, counted from 0, where a file holds several.
    pub channel: Option<usize>,
    /// What PET from DICOM is converted to.
    pub suv: Suv,
    /// What is done with DICOM slices that do not form a regular grid.
    pub uneven_slices: UnevenSlices,
}

/// The unit of a PET image read from DICOM.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Suv {
    /// Standardised uptake values by body weight, in g/ml.
    #[default]
    #[serde(rename = "bw")]
    BodyWeight,
    /// The unit that the scanner stored, most often Bq/ml.
    None,
}

/// What is done with DICOM slices that are missing, unevenly spaced or taken with a tilted gantry.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnevenSlices {
    /// The series is refused, with a message that says where the fault lies.
    #[default]
    Refuse,
    /// A regular grid is interpolated linearly from the true position of each slice.
    Resample,
}

/// An image whose header has been read, so that a mask can be matched to it before any voxel is.
///
/// The format is told from the content, not from the name.
#[derive(Debug, Clone)]
pub struct ImageFile {
    path: PathBuf,
    grid: Grid,
    warnings: Vec<ReadWarning>,
    source: Source,
}

#[derive(Debug, Clone)]
enum Source {
    Volume {
        volume: Box<Volume>,
        channel: usize,
    },
    Picture(Box<Image>),
    #[cfg(feature = "dicom")]
    Dicom(Box<Series>),
}

impl ImageFile {
    /// Reads the header of a file, or the headers in a folder of DICOM files.
    ///
    /// # Errors
    /// Fails if the file is damaged or claims more than it can hold, if its grid is not regular, or if it holds
    /// several images and `options` choose none.
    pub fn open(path: impl AsRef<Path>, options: &ImageOptions) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let (grid, warnings, source) = match identify(path).map_err(|problem| problem.at(path))? {
            Content::Volume(volume) => {
                let channel = volume.channels.choose(options.channel).map_err(|problem| problem.at(path))?;
                (volume.grid, volume.warnings.clone(), Source::Volume { volume, channel })
            }
            Content::Picture(format) => {
                let (image, warnings) =
                    picture::read_image(path, format, options.channel).map_err(|problem| problem.at(path))?;
                (*image.grid(), warnings, Source::Picture(Box::new(image)))
            }
            #[cfg(feature = "dicom")]
            Content::Dicom => {
                let (series, warnings) = Series::open(path, options)?;
                (series.grid, warnings, Source::Dicom(Box::new(series)))
            }
            #[cfg(not(feature = "dicom"))]
            Content::Dicom => return Err(crate::format::without_dicom().at(path)),
        };
        match shear_degrees(&grid) {
            Some(degrees) => Err(ReadProblem::Sheared { degrees }.at(path)),
            None => Ok(Self { path: path.to_owned(), grid, warnings, source }),
        }
    }

    /// The file or folder that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the voxels lie in the patient.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// What the user should know about the file.
    pub fn warnings(&self) -> &[ReadWarning] {
        &self.warnings
    }

    /// Reads every voxel.
    ///
    /// # Errors
    /// Fails if the data are cut short or damaged.
    pub fn read(&self) -> Result<Image, ReadError> {
        self.read_part(self.grid.bounds())
    }

    /// Reads a [partial](Image::partial) image that holds at least the box `bounds`.
    ///
    /// Memory follows the box and not the scan. Only the DICOM slices that the box touches are decoded, but a gzip
    /// stream is still checked to its end.
    ///
    /// # Errors
    /// Fails if the box leaves the grid, or the data are cut short or damaged.
    pub fn read_part(&self, bounds: Bounds) -> Result<Image, ReadError> {
        bounds.slice_of(self.grid.bounds()).map_err(|error| ReadProblem::from(error).at(&self.path))?;
        match &self.source {
            Source::Volume { volume, channel } => {
                volume.read(*channel, bounds).map_err(|problem| problem.at(&self.path))
            }
            Source::Picture(image) => Ok(Image::clone(image)),
            #[cfg(feature = "dicom")]
            Source::Dicom(series) => series.read(bounds),
        }
    }

    pub(crate) fn is_picture(&self) -> bool {
        matches!(self.source, Source::Picture(_))
    }

    #[cfg(feature = "dicom")]
    pub(crate) fn series(&self) -> Option<&Series> {
        if let Source::Dicom(series) = &self.source { Some(series) } else { None }
    }
}

/// Reads a whole image with the default [`ImageOptions`]. [`ImageFile`] also gives the warnings.
///
/// # Errors
/// As [`ImageFile::open`] and [`ImageFile::read`].
pub fn read_image(path: impl AsRef<Path>) -> Result<Image, ReadError> {
    ImageFile::open(path, &ImageOptions::default())?.read()
}
