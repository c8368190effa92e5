//! What the fuzz targets share. The readers take paths, so each input becomes a file first.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use radiomics_io::{ImageFile, ImageOptions, Mask, MaskOptions};

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// The CT series that the sample masks were drawn on.
pub static SCAN: LazyLock<ImageFile> = LazyLock::new(|| {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/radiomics-io/tests/samples/dicom/plain");
    ImageFile::open(path, &ImageOptions::default()).unwrap()
});

/// Saves each part as a file of an otherwise empty folder, and returns the folder.
pub fn folder_of<'a>(parts: impl Iterator<Item = &'a [u8]>) -> &'static Path {
    fs::read_dir(FOLDER.path()).unwrap().for_each(|entry| fs::remove_file(entry.unwrap().path()).unwrap());
    parts.enumerate().for_each(|(index, part)| fs::write(FOLDER.path().join(index.to_string()), part).unwrap());
    FOLDER.path()
}

/// Saves the bytes, and returns the file.
pub fn file_of(bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join("input");
    fs::write(&path, bytes).unwrap();
    path
}

/// Opens and reads an image. Whatever is read must cover its grid.
pub fn read_image(path: &Path, options: &ImageOptions) -> Option<ImageFile> {
    let file = ImageFile::open(path, options).map_err(|error| error.to_string()).ok()?;
    if let Ok(image) = file.read() {
        assert_eq!(image.bounds(), file.grid().bounds());
    }
    Some(file)
}

/// Reads a mask for an image. Whatever is read must lie on the image's grid.
pub fn read_mask(path: &Path, image: &ImageFile, options: &MaskOptions) {
    let mask = Mask::open(path, image, options).and_then(|mask| mask.on_grid(image.grid()));
    if let Ok(mask) = mask.map_err(|error| error.to_string()) {
        assert!(mask.regions().iter().flat_map(|named| &named.region).all(|region| region.grid() == image.grid()));
    }
}
