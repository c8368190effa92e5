//! RTSTRUCT.
#![no_main]

use radiomics_fuzz::{SCAN, file_of, read_mask};
use radiomics_io::MaskOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| read_mask(&file_of(bytes), &SCAN, &MaskOptions::default()));
