//! Files that are cut short or claim more than they hold.

use std::fs;

use radiomics_io::{ReadProblem, read_image};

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
