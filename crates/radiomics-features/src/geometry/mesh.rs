//! The volume and area of the marching-cubes surface, without building it.

use std::sync::OnceLock;

use nalgebra::Vector3;
use radiomics_core::Region;

use super::{Edges, Lattice, lattice_step_mm, triangles};
use crate::Triangulation;

/// For each case of marching cubes, how many cubes have it and where. The first cube begins one voxel before the
/// region's box along every axis.
#[derive(Debug, Clone)]
pub(crate) struct Cells {
    counts: [i64; 256],
    index_sums: [Lattice; 256],
}

impl Cells {
    pub(crate) fn new(region: &Region) -> Self {
        let mut cells = Self { counts: [0; 256], index_sums: [Lattice::zeros(); 256] };
        let mut add = |case: usize, count: i64, index: Lattice| {
            cells.counts[case] += count;
            cells.index_sums[case] += index * count;
        };
        let mut before = 0;
        for stretch in Edges::new(region).overlay([[0, 1, 1], [0, 0, 1], [0, 1, 0], [0, 0, 0]]) {
            // The four rows along a line of cubes are the corners 0, 2, 4 and 6.
            let rows = stretch.copies;
            let corners = (rows & 1) | (rows & 2) << 1 | (rows & 4) << 2 | (rows & 8) << 3;
            add(before | corners << 1, 1, stretch.start.into());
            // The surface in the rest of the stretch is parallel to x, so the cubes' places along x do not matter.
            add(corners * 0b11, if corners == 0 { 0 } else { stretch.length - 1 }, stretch.start.into());
            before = corners;
        }
        cells
    }

    /// The number of cubes with a case.
    pub(crate) fn count(&self, case: u8) -> f64 {
        self.counts[usize::from(case)] as f64
    }
}

/// What one cube of a case adds to the mesh, on the lattice.
struct Facets {
    /// Each triangle's outward normal, as long as twice its area.
    normals: Vec<Vector3<f64>>,
    /// Six times the signed volume between the triangles and the cube's first corner.
    volume: f64,
}

impl Facets {
    fn of_each_case(triangulation: Triangulation) -> &'static [Self] {
        static TABLES: [OnceLock<Vec<Facets>>; 2] = [const { OnceLock::new() }; 2];
        let facets = |triangles: Vec<[Lattice; 3]>| Self {
            normals: triangles.iter().map(|[a, b, c]| (b - a).cross(&(c - a)).cast()).collect(),
            volume: triangles.iter().map(|[a, b, c]| a.dot(&b.cross(c)) as f64).sum(),
        };
        TABLES[triangulation as usize].get_or_init(|| triangles::cases(triangulation).map(facets).collect())
    }
}

/// The size of a region's marching-cubes surface.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mesh {
    pub(crate) volume_mm3: f64,
    pub(crate) area_mm2: f64,
}

impl Mesh {
    pub(crate) fn new(region: &Region, triangulation: Triangulation) -> Self {
        let (cells, step) = (Cells::new(region), lattice_step_mm(region));
        let face_mm2 = Vector3::new(step.y * step.z, step.x * step.z, step.x * step.y);
        let (mut volume, mut area_mm2) = (0.0, 0.0);
        for ((facets, count), indices) in
            Facets::of_each_case(triangulation).iter().zip(cells.counts).zip(cells.index_sums)
        {
            volume += count as f64 * facets.volume;
            for normal in &facets.normals {
                // Moving a triangle by t adds t · normal to six times its signed volume.
                volume += 2.0 * normal.dot(&indices.cast());
                area_mm2 += count as f64 * normal.component_mul(&face_mm2).norm() / 2.0;
            }
        }
        Self { volume_mm3: volume * step.product() / 6.0, area_mm2 }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array3, s};
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::testing::regions;

    /// Builds every triangle, cube by cube.
    fn naive(region: &Region, triangulation: Triangulation) -> [f64; 2] {
        let cases: Vec<_> = triangles::cases(triangulation).collect();
        let mut padded = Array3::from_elem(region.bounds().shape().map(|size| size + 2), false);
        let [depth, height, width] = region.bounds().shape();
        padded.slice_mut(s![1..=depth, 1..=height, 1..=width]).assign(&region.mask(region.bounds()));
        let [mut volume, mut area] = [0.0; 2];
        for (z, y, x) in ndarray::indices(region.bounds().shape().map(|size| size + 1)) {
            let case: usize = (0..8).map(|b| usize::from(padded[[z + b / 4, y + b / 2 % 2, x + b % 2]]) << b).sum();
            let corner = Vector3::new(x, y, z).cast::<f64>() * 2.0;
            for triangle in &cases[case] {
                let [a, b, c] = triangle.map(|vertex| (corner + vertex.cast()).component_mul(&lattice_step_mm(region)));
                volume += a.dot(&b.cross(&c)) / 6.0;
                area += (b - a).cross(&(c - a)).norm() / 2.0;
            }
        }
        [volume, area]
    }

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn counting_cases_equals_building_the_mesh(region in regions(7)) {
            for triangulation in [Triangulation::Ibsi, Triangulation::Pyradiomics] {
                let mesh = Mesh::new(&region, triangulation);
                assert_close("mesh", &[mesh.volume_mm3, mesh.area_mm2], &naive(&region, triangulation), 1e-11, 1.0);
            }
        }
    }
}
