//! NIfTI, NRRD and MetaImage, as an image and as a mask.
#![no_main]

use radiomics_fuzz::{SCAN, file_of, read_image, read_mask};
use radiomics_io::{ImageOptions, MaskOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file_of(bytes);
    read_image(&path, &ImageOptions { channel: Some(0), ..ImageOptions::default() });
    read_mask(&path, &SCAN, &MaskOptions::default());
});
