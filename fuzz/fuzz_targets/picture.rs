//! PNG, JPEG and TIFF, as an image, a mask and a drawn outline.
#![no_main]

use radiomics_fuzz::{file_of, read_image, read_mask};
use radiomics_io::{ImageOptions, MaskOptions, Outline};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file_of(bytes);
    if let Some(image) = read_image(&path, &ImageOptions::default()) {
        for outline in [None, Some(Outline::RedWithLine)] {
            read_mask(&path, &image, &MaskOptions { outline, ..MaskOptions::default() });
        }
    }
});
