//! Medical images, masks and tables to and from files.

mod atomic;
#[cfg(feature = "dicom")]
mod dicom;
mod error;
mod format;
mod geometry;
mod image_file;
mod mask;
mod memory;
mod picture;
mod sample;
mod storage;
mod stream;
mod table;
mod text;
mod volume;

pub use atomic::write_atomically;
#[cfg(feature = "dicom")]
pub use dicom::{DicomCase, DicomExport, DicomSeries};
pub use error::{ReadError, ReadProblem, ReadWarning};
pub use format::source_files;
pub use image_file::{ImageFile, ImageOptions, Suv, UnevenSlices, read_image};
pub use mask::{Mask, MaskOptions, NamedRegion, Outline, Placement, place_region, read_regions};
pub use table::{ReadTableError, TableFault, parse_table, read_table, write_csv, write_table};
pub use text::read_text;
pub use volume::nifti::{write_mask, write_nifti};
