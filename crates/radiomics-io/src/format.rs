//! Tells a file's format from its content.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::ReadProblem;
use crate::picture::PictureFormat;
use crate::stream::{open_header, read_up_to};
use crate::volume::{Volume, metaimage, nifti, nrrd};

/// Enough for the fixed part of any header.
const SNIFFED_BYTES: usize = 1024;

/// A file of a known format.
pub(crate) enum Content {
    Volume(Box<Volume>),
    Picture(PictureFormat),
    /// A DICOM file, or a folder.
    Dicom,
}

pub(crate) fn identify(path: &Path) -> Result<Content, ReadProblem> {
    if path.is_dir() {
        return Ok(Content::Dicom);
    }
    // The data half of a NIfTI pair is bare voxels, so only its name tells what it is.
    let header_file = nifti::header_beside(path);
    let path = header_file.as_deref().unwrap_or(path);
    let (mut stream, gzipped) = open_header(path)?;
    let start = read_up_to(&mut stream, SNIFFED_BYTES)?;
    let whole = std::io::Read::chain(start.as_slice(), stream);
    let volume = match PictureFormat::of(&start) {
        _ if start.is_empty() => Err(ReadProblem::EmptyFile),
        // A DICOM preamble may hold anything, and some hold a TIFF header.
        _ if is_dicom(&start) => return Ok(Content::Dicom),
        Some(format) => return Ok(Content::Picture(format)),
        None if nifti::recognises(&start) => nifti::open(path, &start, gzipped),
        None if nrrd::recognises(&start) => nrrd::open(path, whole, gzipped),
        None if metaimage::recognises(&start) => metaimage::open(path, whole, gzipped),
        None => Err(ReadProblem::UnknownFormat { hint: hint(&start) }),
    }?;
    volume.storage.check_holds(volume.byte_count())?;
    Ok(Content::Volume(Box::new(volume)))
}

/// The files that an image or mask is made of, in order: the file and any detached header or data, or every file below
/// a folder. No voxel is read, and a file that cannot be understood stands for itself.
pub fn source_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
    let path = path.as_ref();
    if path.is_dir() {
        return walk(path).flatten().collect();
    }
    let data = if let Ok(Content::Volume(volume)) = identify(path) { Some(volume.storage.path) } else { None };
    let mut files = Vec::from_iter(nifti::header_beside(path).into_iter().chain([path.to_owned()]).chain(data));
    files.dedup();
    files
}

/// Every file below `root`, in order of name and through links.
pub(crate) fn walk(root: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_map(|entry| entry.map(|entry| entry.file_type().is_file().then(|| entry.into_path())).transpose())
}

pub(crate) fn is_dicom(start: &[u8]) -> bool {
    // Without a preamble, a file opens with one of the first elements of group 2 or 8.
    after_dicom_preamble(start).is_some() || matches!(start, [2 | 8, 0, 0..=0x20, 0, _, _, _, 0, ..])
}

pub(crate) fn after_dicom_preamble(start: &[u8]) -> Option<&[u8]> {
    start.get(128..)?.strip_prefix(b"DICM")
}

#[cfg(not(feature = "dicom"))]
pub(crate) fn without_dicom() -> ReadProblem {
    ReadProblem::unsupported("DICOM", "build with the `dicom` feature")
}

/// What is commonly found under an image's name.
fn hint(start: &[u8]) -> &'static str {
    match start.trim_ascii_start() {
        [b'<', ..] => " but a web page (HTML or XML); download the file itself",
        [b'P', b'K', 3, 4, ..] => " but a zip archive; unpack it first",
        text if text.starts_with(b"version https://git-lfs") => " but a Git LFS pointer; run `git lfs pull`",
        _ => "; convert it to one of these",
    }
}
