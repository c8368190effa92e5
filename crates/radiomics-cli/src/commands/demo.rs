//! A synthetic cohort in which coarse, uneven tumours recur sooner, and a whole study of it.

use std::path::Path;

use radiomics::io::{write_mask, write_nifti};
use radiomics::ndarray::Array3;
use radiomics::stats::Rng;
use radiomics::table::{Cell, Table, write_table};
use radiomics::{Grid, Image, Region};
use rayon::prelude::*;

use super::study;
use crate::{Context, messages};

const OPTIONS: &str = "--time months --event recurred --clinical age,stage";
const PATIENTS: usize = 120;
const SIZE: [usize; 3] = [40, 40, 20];
const SPACING_MM: [f64; 3] = [1.0, 1.0, 2.0];

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args, context: &Context) -> anyhow::Result<()> {
    let folder = context.output.path.as_deref().unwrap_or(Path::new("radiomics-demo"));
    anyhow::ensure!(
        !folder.join("model.json").exists() || folder.join("demo-cohort").exists(),
        "{} holds another study; name a new folder with -o",
        folder.display()
    );
    let (scans, path) = (folder.join("demo-cohort"), folder.join("demo-cohort/cohort.csv"));
    let rows = context.timings.write.time(|| {
        (0..PATIENTS).into_par_iter().map(|number| patient(number, &scans)).collect::<anyhow::Result<Vec<_>>>()
    })?;
    write_table(&Table::from_rows(["id", "image", "mask", "months", "recurred", "age", "stage"], rows)?, &path)?;
    messages::note(format_args!(
        "Made {PATIENTS} synthetic patients. What follows is the same as:\n  radiomics study {} {OPTIONS} -o {}\n",
        path.display(),
        folder.display()
    ));
    let words = OPTIONS.split(' ').chain(["--"]).map(Into::into).chain([path.into_os_string()]);
    study::carry_out(&study::Args::from_words(words)?, folder, context)
}

/// Writes one patient's scan and mask, and returns their row of the cohort.
fn patient(number: usize, folder: &Path) -> anyhow::Result<[Cell<'static>; 7]> {
    let mut rng = Rng::new(0, number);
    let (unevenness, stage) = (rng.uniform(), rng.below(3));
    let radius_mm = 8.0 + 1.5 * stage as f64 + 4.0 * rng.uniform();
    let (image, region) = scan(radius_mm, unevenness, &mut rng)?;
    let id = format!("P{:03}", number + 1);
    let [image_name, mask_name] = ["image", "mask"].map(|kind| format!("{id}_{kind}.nii.gz"));
    write_nifti(folder.join(&image_name), &image)?;
    write_mask(folder.join(&mask_name), &region)?;

    let age = (62.0 + 9.0 * rng.normal()).round();
    let hazard = 0.03 * (5.0 * (unevenness - 0.5) + 0.6 * (stage as f64 - 1.0) + 0.03 * (age - 62.0)).exp();
    let (recurrence, follow_up) = (-(1.0 - rng.uniform()).ln() / hazard, 24.0 + 48.0 * rng.uniform());
    let months = (recurrence.min(follow_up) * 10.0).ceil() / 10.0;
    let recurred = usize::from(recurrence <= follow_up);
    Ok([
        id.into(),
        image_name.into(),
        mask_name.into(),
        months.into(),
        recurred.into(),
        age.into(),
        ["I", "II", "III"][stage].into(),
    ])
}

/// A CT-like scan of an ellipsoid whose blotches grow stronger with `unevenness`.
fn scan(radius_mm: f64, unevenness: f64, rng: &mut Rng) -> anyhow::Result<(Image, Region)> {
    let grid = Grid::new(SIZE, SPACING_MM)?;
    let radii_mm = [(); 3].map(|()| radius_mm * (0.85 + 0.3 * rng.uniform()));
    let phases = [(); 3].map(|()| std::f64::consts::TAU * rng.uniform());
    let position_mm = |(z, y, x): (usize, usize, usize)| -> [f64; 3] {
        std::array::from_fn(|axis| ([x, y, z][axis] as f64 - SIZE[axis] as f64 / 2.0) * SPACING_MM[axis])
    };
    let shape = grid.bounds().shape();
    let mask = Array3::from_shape_fn(shape, |voxel| {
        position_mm(voxel).iter().zip(radii_mm).map(|(offset, radius)| (offset / radius).powi(2)).sum::<f64>() <= 1.0
    });
    let voxels = Array3::from_shape_fn(shape, |voxel| {
        let blotch: f64 =
            position_mm(voxel).iter().zip(phases).map(|(offset, phase)| (0.6 * offset + phase).sin()).product();
        let tissue = if mask[voxel] { 80.0 + 60.0 * unevenness * blotch } else { 30.0 };
        (tissue + 10.0 * rng.normal()).round() as i16
    });
    Ok((Image::new(grid, voxels)?, Region::new(grid, mask.view())?))
}
