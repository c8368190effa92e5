//! Every IBSI feature of a sphere in an `ndarray`.

#![allow(clippy::print_stdout, reason = "an example shows its result")]

use radiomics::ndarray::Array3;
use radiomics::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Sizes and spacings are [x, y, z]; arrays are indexed [z, y, x].
    let grid = Grid::new([32, 32, 16], [1.0, 1.0, 2.0])?;
    let voxels = Array3::from_shape_fn([16, 32, 32], |(z, y, x)| ((x * y + 7 * z) % 50) as i16);
    let radius = |(z, y, x)| (x as f64 - 16.0).hypot(y as f64 - 16.0).hypot(2.0 * z as f64 - 16.0);
    let mask = Array3::from_shape_fn([16, 32, 32], |index: (usize, usize, usize)| radius(index) < 10.0);

    let extractor = Extractor::new(Settings::default())?;
    let features = extractor.extract(&Image::new(grid, voxels)?, &Region::new(grid, mask.view())?)?;
    for (name, value) in features.iter() {
        println!("{name:28} {}", value?);
    }
    Ok(())
}
