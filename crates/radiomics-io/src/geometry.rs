//! Small questions about grids that several readers ask.

use radiomics_core::{Bounds, Grid};

/// The centres of a box's eight corner voxels, each moved outwards by `margin` voxels along every axis.
pub(crate) fn corners(bounds: Bounds, margin: f64) -> [[f64; 3]; 8] {
    let end = |axis: usize, is_far: bool| match is_far {
        true => bounds.end()[axis] as f64 - 1.0 + margin,
        false => bounds.start()[axis] as f64 - margin,
    };
    std::array::from_fn(|corner| std::array::from_fn(|axis| end(axis, corner >> axis & 1 == 1)))
}

/// How far the axes are from right angles, if that is more than rounded headers explain.
pub(crate) fn shear_degrees(grid: &Grid) -> Option<f64> {
    const ROUNDING: f64 = 2e-3;
    let axes = grid.direction();
    let cosine = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| axes.column(a).dot(&axes.column(b)).abs());
    Some(cosine.into_iter().fold(0.0, f64::max)).filter(|&cosine| cosine > ROUNDING).map(|c| c.asin().to_degrees())
}
