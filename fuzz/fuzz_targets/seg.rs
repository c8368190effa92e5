//! DICOM SEG.
#![no_main]

use radiomics_fuzz::{SCAN, file_of, read_mask};
use radiomics_io::MaskOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let threshold = bytes.len().is_multiple_of(2).then_some(0.5);
    read_mask(&file_of(bytes), &SCAN, &MaskOptions { threshold, ..MaskOptions::default() });
});
