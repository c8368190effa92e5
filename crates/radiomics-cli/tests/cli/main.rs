//! The command as its users run it.

#![cfg(test)]

mod analyses;
mod cohort;
mod extract;
mod inputs;
mod manual;
mod study;

use std::path::Path;
use std::process::Command;

use radiomics::io::{write_mask, write_nifti};
use radiomics::ndarray::Array3;
use radiomics::{Grid, Image, Region};

/// What a run of the command left behind.
struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    #[track_caller]
    fn succeeds(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    fn fails(self, code: i32, message: &str) -> Self {
        assert!(self.code == code && self.stderr.contains(message), "exit code {}: {}", self.code, self.stderr);
        self
    }

    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Runs the command in `folder`, with arguments separated by spaces.
fn radiomics(folder: &Path, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_radiomics"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Writes `<name>.nii`, in which a voxel is `level + x + y² + 3z`, and `mask.nii`, a box of 6 × 5 × 4 voxels.
fn write_case(folder: &Path, name: &str, level: i16) {
    let grid = Grid::new([20, 18, 8], [1.0, 1.0, 2.0]).unwrap();
    let voxels = Array3::from_shape_fn([8, 18, 20], |(z, y, x)| level + (x + y * y + 3 * z) as i16);
    write_nifti(folder.join(format!("{name}.nii")), &Image::new(grid, voxels).unwrap()).unwrap();
    let mask = Array3::from_shape_fn([8, 18, 20], |(z, y, x)| {
        (7..13).contains(&x) && (6..11).contains(&y) && (2..6).contains(&z)
    });
    if !folder.join("mask.nii").exists() {
        write_mask(folder.join("mask.nii"), &Region::new(grid, mask.view()).unwrap()).unwrap();
    }
}

/// The mean of `x + y² + 3z` over that box.
const MEAN: f64 = 9.5 + 66.0 + 10.5;
