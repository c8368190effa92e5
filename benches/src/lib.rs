//! Synthetic inputs shared by the benchmarks, so that they run without third-party data.

pub mod tables;

use radiomics::ndarray::Array3;
use radiomics::{Grid, Image, Region};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A CT-like scan with one lumpy tumour.
pub struct Case {
    /// The size class, for benchmark names.
    pub name: &'static str,
    /// Smooth structure plus noise, in whole Hounsfield units.
    pub image: Image,
    /// The tumour.
    pub region: Region,
}

/// A tumour of about 4,000 voxels and one of about 125,000.
pub fn cases() -> [Case; 2] {
    [case("small", 12.5), case("large", 39.0)]
}

/// A tumour of the given radius in a scan of 1 × 1 × 2 mm voxels.
pub fn case(name: &'static str, radius_mm: f64) -> Case {
    let side = (radius_mm * 3.0) as usize + 24;
    let grid = Grid::new([side, side, side / 2], [1.0, 1.0, 2.0]).expect("the size is within the limit");
    let from_centre = |(z, y, x): (usize, usize, usize)| [x, y, 2 * z].map(|mm| mm as f64 - side as f64 / 2.0);
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let voxels = Array3::from_shape_fn(grid.bounds().shape(), |index| {
        let [x, y, z] = from_centre(index);
        (120.0 * (x / 5.0).sin() * (y / 7.0).cos() + 80.0 * (z / 6.0).sin() + rng.random_range(-60.0..60.0)) as i16
    });
    let mask = Array3::from_shape_fn(grid.bounds().shape(), |index| {
        let [x, y, z] = from_centre(index);
        x.hypot(y).hypot(z) < radius_mm * (1.0 + 0.15 * (x / 4.0).sin() * (y / 5.0 + z / 6.0).cos())
    });
    let region = Region::new(grid, mask.view()).expect("the tumour is not empty");
    Case { name, image: Image::new(grid, voxels).expect("the voxels fill the grid"), region }
}

/// Makes rayon use one thread, which is how every speed target is stated. Call it first in a benchmark.
pub fn use_one_thread() {
    // A second call finds the pool already built, with one thread.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
}
