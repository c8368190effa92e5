//! Inputs shared by the unit tests.

use ndarray::Array3;
use proptest::prelude::*;
use radiomics_core::{Grid, Patch, Region};

/// The voxels `[x, y, z]` of a grid for which `inside` holds.
pub(crate) fn region_where(size: [usize; 3], spacing_mm: [f64; 3], inside: impl Fn([f64; 3]) -> bool) -> Region {
    let grid = Grid::new(size, spacing_mm).unwrap();
    let mask = Array3::from_shape_fn(grid.bounds().shape(), |(z, y, x)| inside([x as f64, y as f64, z as f64]));
    Region::new(grid, mask.view()).unwrap()
}

/// Regions from specks to solid boxes, on unevenly spaced grids of up to `side` voxels along each axis.
pub(crate) fn regions(side: usize) -> impl Strategy<Value = Region> {
    ([1..=side, 1..=side, 1..=side], [0.5..3.0, 0.5..3.0, 0.5..3.0], 0.05..0.99).prop_flat_map(
        |(size, spacing, share)| {
            let grid = Grid::new(size, spacing).unwrap();
            let flags = prop::collection::vec(prop::bool::weighted(share), grid.bounds().voxel_count());
            flags.prop_filter_map("the region is empty", move |flags| {
                Region::new(grid, Array3::from_shape_vec(grid.bounds().shape(), flags).unwrap().view()).ok()
            })
        },
    )
}

/// An image of the whole grid with a trend and irregular detail.
pub(crate) fn image(grid: &Grid) -> Patch {
    let value = |(z, y, x): (usize, usize, usize)| (x + 2 * z) as f64 + 9.0 * ((x * x + 7 * y + 31 * z) as f64).sin();
    Patch::new(*grid, grid.bounds(), Array3::from_shape_fn(grid.bounds().shape(), value)).unwrap()
}

/// The distance between two `[x, y, z]` indices.
pub(crate) fn distance_mm(grid: &Grid, a: [usize; 3], b: [usize; 3]) -> f64 {
    (grid.position_mm(a.map(|index| index as f64)) - grid.position_mm(b.map(|index| index as f64))).norm()
}

/// The midpoints between each voxel and its neighbours outside the region, in half voxels from the start of its box.
pub(crate) fn mesh_vertices(region: &Region) -> Vec<[i64; 3]> {
    let start = region.bounds().start();
    let doubled = |voxel: [usize; 3]| [0, 1, 2].map(|axis| 2 * (voxel[axis] - start[axis]) as i64);
    let centres: std::collections::BTreeSet<[i64; 3]> = region.voxels().map(doubled).collect();
    let mut vertices = Vec::new();
    for centre in &centres {
        for (axis, sign) in [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)] {
            let moved = |steps: i64| [0, 1, 2].map(|a| centre[a] + if a == axis { sign * steps } else { 0 });
            if !centres.contains(&moved(2)) {
                vertices.push(moved(1));
            }
        }
    }
    vertices
}
