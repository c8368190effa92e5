//! Files that are cut short, corrupted or claim more than they hold.

use std::fs;

use proptest::prelude::*;
use radiomics_io::{ImageFile, ImageOptions, MaskOptions, ReadProblem, read_image, read_regions, source_files};
use radiomics_test_support::seeded;

use crate::sample;

fn problem_of(bytes: &[u8]) -> ReadProblem {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    *read_image(&file).unwrap_err().problem
}

/// A sample with the bytes after the first `marker` replaced.
fn edited(name: &str, edits: &[(&[u8], &[u8])]) -> Vec<u8> {
    let mut bytes = fs::read(sample(name)).unwrap();
    for (marker, replacement) in edits {
        let start = memchr::memmem::find(&bytes, marker).unwrap() + marker.len();
        bytes[start..][..replacement.len()].copy_from_slice(replacement);
    }
    bytes
}

#[test]
fn no_format_is_read_from_a_part_of_its_file() {
    let names = [
        "reference/image.nii.gz",
        "nrrd/bzip2.nrrd",
        "metaimage/synonyms.mha",
        "dicom/plain/001.dcm",
        "dicom/deflated/001.dcm",
        "dicom/rle/001.dcm",
        "dicom/jpeg2000_signed/001.dcm",
        "codec/jpeg_baseline.dcm",
        "codec/grey.tif",
        "picture/grey16.png",
        "picture/mask_jpeg.jpg",
    ];
    for bytes in names.map(|name| fs::read(sample(name)).unwrap()) {
        for length in (0..bytes.len() - 24).step_by(bytes.len() / 60) {
            assert!(!matches!(problem_of(&bytes[..length]), ReadProblem::Io(_)));
        }
    }
}

#[test]
fn text_cut_within_a_number_is_called_truncated() {
    let nrrd = |data| format!("NRRD0004\ntype: short\ndimension: 2\nsizes: 2 2\nencoding: ascii\n\n{data}");
    assert!(matches!(problem_of(nrrd("100 -200 -").as_bytes()), ReadProblem::Truncated));
    assert!(!matches!(problem_of(nrrd("100 - 200 300").as_bytes()), ReadProblem::Truncated));
}

#[test]
fn a_claim_beyond_the_limit_or_the_file_is_refused_from_the_header() {
    let nrrd =
        |sizes, encoding| format!("NRRD0004\ntype: double\ndimension: 3\nsizes: {sizes}\nencoding: {encoding}\n\n12");
    assert!(matches!(problem_of(nrrd("9999 9999 9999", "raw").as_bytes()), ReadProblem::Geometry(_)));
    for encoding in ["raw", "gzip", "ascii"] {
        assert!(matches!(problem_of(nrrd("999 999 999", encoding).as_bytes()), ReadProblem::ShorterThanClaimed { .. }));
    }
    let side = &8000_u16.to_le_bytes()[..];
    for name in ["dicom/plain/001.dcm", "dicom/rle/001.dcm", "codec/jpeg_ls_near.dcm"] {
        let bytes = edited(name, &[(b"\x28\0\x10\0US\x02\0", side), (b"\x28\0\x11\0US\x02\0", side)]);
        assert!(matches!(problem_of(&bytes), ReadProblem::ShorterThanClaimed { .. }), "{name}");
    }
}

#[test]
fn a_corrupted_file_is_read_whole_or_refused() {
    let is_first_of_its_series = |path: &std::path::PathBuf| {
        !path.file_name().unwrap().to_str().unwrap().starts_with('0') || path.ends_with("001.dcm")
    };
    let samples: Vec<_> = source_files(sample("")).into_iter().filter(is_first_of_its_series).collect();
    let (scan, file) = (
        ImageFile::open(sample("dicom/plain"), &ImageOptions::default()).unwrap(),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let byte = prop_oneof![any::<u8>(), b'0'..=b'9', Just(0), Just(0xff)];
    let edits = prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), byte), 1..6);
    proptest!(seeded(400), |(path in prop::sample::select(samples), edits in edits)| {
        let mut bytes = fs::read(path).unwrap();
        for (place, in_header, byte) in edits {
            let place = place.index(if in_header { bytes.len().min(400) } else { bytes.len() });
            bytes[place] = byte;
        }
        fs::write(&file, bytes).unwrap();
        prop_assert!(read_image(&file).ok().is_none_or(|image| image.bounds() == image.grid().bounds()));
        let mask = read_regions(&file, &scan, &MaskOptions::default());
        prop_assert!(mask.ok().is_none_or(|mask| mask.grid() == scan.grid()));
    });
}
