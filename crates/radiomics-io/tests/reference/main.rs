//! The readers against files with known answers.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod cases;
mod damaged;
mod dicom;
mod scans;
mod writing;

use std::path::{Path, PathBuf};

/// One of the small synthetic files beside these tests.
fn sample(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(relative)
}
