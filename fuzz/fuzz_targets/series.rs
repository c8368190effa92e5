//! A folder of DICOM files, which the input holds end to end: assembly, SUV, resampling and pairing.
#![no_main]

use radiomics_fuzz::{folder_of, read_image};
use radiomics_io::{DicomExport, ImageOptions, UnevenSlices};

const PREAMBLE_BYTES: usize = 128;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let later_starts = memchr::memmem::find_iter(bytes, b"DICM").skip(1).map(|at| at.saturating_sub(PREAMBLE_BYTES));
    let starts: Vec<usize> = [0].into_iter().chain(later_starts.take(15)).chain([bytes.len()]).collect();
    let folder = folder_of(starts.array_windows().map(|&[start, end]| &bytes[start..end]));
    read_image(folder, &ImageOptions { uneven_slices: UnevenSlices::Resample, ..ImageOptions::default() });
    DicomExport::scan(folder).unwrap().cohort_table(folder).unwrap();
});
