use std::io;
use std::path::{Path, PathBuf};

use radiomics_core::GeometryError;

/// Why an image or a mask cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct ReadError {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Box<ReadProblem>,
}

/// The cause of a [`ReadError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ReadProblem {
    #[error("{0}")]
    Io(io::Error),
    #[error("the file is empty (0 bytes); copy or download it again")]
    EmptyFile,
    #[error("the file is truncated: it ends before its data do; copy or download it again")]
    Truncated,
    #[error("the file is truncated: its header describes {needed} bytes, more than its {held} can hold; copy it again")]
    ShorterThanClaimed { needed: u64, held: u64 },
    #[error("the file is damaged ({cause}); copy or export it again")]
    Damaged { cause: String },
    #[error("this is not a NIfTI, NRRD, MetaImage, DICOM, PNG, JPEG or TIFF file{hint}")]
    UnknownFormat { hint: &'static str },
    #[error("{field} is missing; export the file again")]
    MissingField { field: String },
    #[error("{field} has the unusable value {value:?}; export the file again")]
    InvalidField { field: String, value: String },
    #[error("{what} cannot be read; {remedy}")]
    Unsupported { what: String, remedy: &'static str },
    #[error("its companion file {name} cannot be opened ({cause}); keep header and data together under their names")]
    Companion { name: String, cause: io::Error },
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error("the grid is sheared by {degrees:.1}°, as by a tilted gantry; resample it to orthogonal axes first")]
    Sheared { degrees: f64 },
    #[error("the image is 4D: it holds {count} volumes (time points or channels); choose one with --channel, from 0")]
    SeveralChannels { count: usize },
    #[error("channel {wanted} was asked for, but the file holds {count}, counted from 0")]
    NoSuchChannel { wanted: usize, count: usize },
    #[error("a compressed slice of {width} × {height} pixels is too large (limit {limit} pixels); crop it")]
    SliceTooLarge { width: usize, height: usize, limit: u64 },
    #[error("the picture is in colour; choose a --channel (0 red, 1 green, 2 blue) or save it in grey")]
    Colour,

    #[error("the file is named .dcm but is not DICOM; copy it again")]
    NotDicom,
    #[error("no image is here, but {found}; give the scan's file or folder as the image")]
    NoDicomImage { found: &'static str },
    #[error("the folder holds {} series; choose one with --series: {}", available.len(), listed(available))]
    SeveralSeries { available: Vec<String> },
    #[error("there is no series {wanted}; choose one of {}", listed(available))]
    NoSuchSeries { wanted: String, available: Vec<String> },
    #[error("{} and {} differ in size, pixel spacing or orientation; keep one stack in the folder", slices[0], slices[1])]
    MixedSlices { slices: [String; 2] },
    #[error(
        "{} and {} lie at the same position, as two acquisitions do; {}", slices[0], slices[1],
        if *complete { "choose one with --channel, from 0" } else { "keep one acquisition in the folder" }
    )]
    SamePosition { slices: [String; 2], complete: bool },
    #[error(
        "slices are missing or uneven: the usual step is {usual_mm:.3} mm, but {} and {} are {found_mm:.3} mm apart; \
         export the series again, or use --resample-slices", slices[0], slices[1]
    )]
    UnevenSlices { usual_mm: f64, found_mm: f64, slices: [String; 2] },
    #[error("the slices are shifted against each other, as by a gantry tilt of {degrees:.1}°; use --resample-slices")]
    TiltedSlices { degrees: f64 },
    #[error("this PET cannot be converted to SUV: {cause}; --suv none reads the stored values")]
    Suv { cause: String },

    #[error("the mask is empty: there are no voxels in {}", if regions.is_empty() { "it".into() } else { listed(regions) })]
    EmptyMask { regions: Vec<String> },
    #[error("the mask holds fractions such as {example}; give a --mask-threshold, or check that it is not the image")]
    FractionalMask { example: f64 },
    #[error("the mask looks like an image ({evidence}); check that image and mask are not swapped")]
    MaskLooksLikeImage { evidence: String },
    #[error("the mask threshold is {threshold}; use a finite number, such as 0.5")]
    Threshold { threshold: f64 },
    #[error("no region matches {wanted}; the file holds {}", listed(available))]
    NoSuchRegion { wanted: String, available: Vec<String> },
    #[error("the region name {wanted:?} could mean {}; give the exact name", listed(candidates))]
    AmbiguousRegion { wanted: String, candidates: Vec<String> },
    #[error("the mask does not overlap the image: all of it lies outside; check that both are of the same scan")]
    NoOverlap,
    #[error(
        "mask and image have the same size, but the {which} has lost its geometry (origin 0, default axes); \
         save it again with the origin, spacing and direction of the other"
    )]
    GeometryLost { which: &'static str },
    #[error("the mask was drawn in another frame of reference ({mask}) than the image's ({image}); use its own scan")]
    OtherFrameOfReference { mask: String, image: String },
    #[error("the contours of {region} do not lie in the image's slices; use the scan that they were drawn on")]
    ObliqueContours { region: String },
    #[error("the folder holds several masks; give one of {}", listed(files))]
    SeveralMasks { files: Vec<String> },
    #[error("the series that it was drawn on is not there, and {candidates} others share its frame of reference")]
    UnpairedMask { candidates: usize },
    #[error("the mask's size is {mask:?} and the image's {image:?}; a picture has no position, so they must be equal")]
    PictureSize { mask: [usize; 3], image: [usize; 3] },
    #[error("the mask has {values} values, most of them on its smoothed edge; give a --mask-threshold")]
    SmoothedMask { values: usize },
    #[error("no red outline was found; give a PNG, JPEG or TIFF picture with one drawn on it, or a mask")]
    NoOutline,
    #[error("the outline is not closed, so it encloses nothing; close its gap")]
    OpenOutline,
}

impl ReadProblem {
    pub(crate) fn missing(field: impl ToString) -> Self {
        Self::MissingField { field: field.to_string() }
    }

    pub(crate) fn invalid(field: impl ToString, value: impl ToString) -> Self {
        Self::InvalidField { field: field.to_string(), value: value.to_string().chars().take(80).collect() }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged { cause: cause.to_string() }
    }

    pub(crate) fn unsupported(what: impl ToString, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.to_string(), remedy }
    }

    pub(crate) fn at(self, path: &Path) -> ReadError {
        ReadError { path: path.to_owned(), problem: Box::new(self) }
    }
}

impl From<io::Error> for ReadProblem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::Truncated,
            io::ErrorKind::InvalidData => Self::damaged(error),
            _ => Self::Io(error),
        }
    }
}

impl From<std::collections::TryReserveError> for ReadProblem {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::Io(io::ErrorKind::OutOfMemory.into())
    }
}

/// Something about a file that was read all the same, which its user should know.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ReadWarning {
    #[error("the file stores no orientation or position, so only its spacing is known")]
    NoOrientation,
    #[error("the NIfTI qform and sform differ by up to {distance_mm:.2} mm; the sform is used")]
    TransformsDiffer { distance_mm: f64 },
    #[error("the mask lies on another grid than the image, and was resampled to it by nearest neighbour")]
    MaskResampled,
    #[error("{region} reaches outside the image and was clipped to it")]
    Clipped { region: String },
    #[error("the file stores no pixel spacing or position, so lengths are in pixels")]
    NoSpacing,
    #[error("{} is named .dcm but is not DICOM, and was left out", path.display())]
    NotDicom { path: PathBuf },
    #[error("duplicate files were left out: {count}")]
    Duplicates { count: usize },
    #[error("localizers, or slices in another orientation, were left out: {count}")]
    Localizers { count: usize },
    #[error("{acquired} irregular slices were interpolated to {count} slices {step_mm:.3} mm apart")]
    SlicesResampled { acquired: usize, count: usize, step_mm: f64 },
    #[error("for SUV, {assumption}")]
    SuvAssumption { assumption: &'static str },
    #[error("the mask names another frame of reference than the image's, but was drawn on this series")]
    OtherFrameOfReference,
    #[error("the picture has a red line drawn on it, which hides the intensities under it")]
    DrawnOn,
    #[error("the mask is a lossy JPEG, and was thresholded at half of full scale")]
    LossyMask,
    #[error("a picture has no position, so the mask was laid on the image pixel by pixel")]
    MatchedByIndex,
    #[error("the picture has several large outlines; the largest was taken")]
    SeveralOutlines,
}

/// Names for a message, of which a long list shows only the first.
pub(crate) fn listed(names: &[String]) -> String {
    const SHOWN: usize = 60;
    match names.len() {
        0 => "nothing".to_owned(),
        1..=SHOWN => names.join(", "),
        count => format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN),
    }
}
