//! The largest distance between two points of a set.

use nalgebra::{SVector, Vector2};
use radiomics_core::{Region, Undefined};

use super::{Edges, Lattice, lattice_step_mm};

/// Each plane of a region's box gets a list, so a box's sides need a limit.
const LONGEST_SIDE: usize = 1 << 23;

/// Points with a ball around them. Two of them are no further apart than their distances from its centre together.
struct Cloud<'a, const D: usize> {
    points: &'a [SVector<f64, D>],
    centre: SVector<f64, D>,
    radius: f64,
}

impl<'a, const D: usize> Cloud<'a, D> {
    fn new(points: &'a [SVector<f64, D>]) -> Option<Self> {
        let (mut low, mut high) = (*points.first()?, *points.first()?);
        for point in points {
            (low, high) = (low.inf(point), high.sup(point));
        }
        let centre = (low + high) / 2.0;
        let radius = points.iter().map(|point| (point - centre).norm_squared()).fold(0.0, f64::max).sqrt();
        Some(Self { points, centre, radius })
    }

    /// The diameter, or `best` if that is larger.
    fn diameter_above(&self, mut best: f64) -> f64 {
        let measured = self.points.iter().map(|point| ((point - self.centre).norm(), point));
        let mut outer: Vec<_> = measured.filter(|(radius, _)| radius + self.radius > best).collect();
        outer.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for (rank, &(radius, point)) in outer.iter().enumerate() {
            let partners = outer[rank + 1..].iter().take_while(|(other, _)| radius + other > best);
            best = best.max(partners.map(|&(_, other)| (other - point).norm_squared()).fold(0.0, f64::max).sqrt());
        }
        best
    }
}

/// The largest distance between two points that belong to the same set.
pub(crate) fn widest<const D: usize>(sets: &[impl AsRef<[SVector<f64, D>]>]) -> f64 {
    let mut clouds: Vec<_> = sets.iter().filter_map(|points| Cloud::new(points.as_ref())).collect();
    clouds.sort_unstable_by(|a, b| b.radius.total_cmp(&a.radius));
    clouds.iter().fold(0.0, |best, cloud| if 2.0 * cloud.radius > best { cloud.diameter_above(best) } else { best })
}

/// The mesh vertices in each plane across one axis, as far as they are the first or last of their row.
struct Planes {
    normal: usize,
    /// The axis that counts a plane's rows, and the one that runs along them.
    axes: [usize; 2],
    step_mm: Vector2<f64>,
    vertices: Vec<Vec<Vector2<f64>>>,
}

impl Planes {
    fn across(normal: usize, region: &Region) -> Self {
        let axes = [[2, 1], [2, 0], [1, 0]][normal];
        let step_mm = axes.map(|axis| lattice_step_mm(region)[axis]).into();
        Self { normal, axes, step_mm, vertices: vec![Vec::new(); 2 * region.bounds().size()[normal] + 1] }
    }

    /// Takes a vertex that lies beyond those of its row so far.
    #[inline]
    fn add(&mut self, vertex: Lattice) {
        let point = Vector2::from(self.axes.map(|axis| vertex[axis] as f64)).component_mul(&self.step_mm);
        let plane = &mut self.vertices[(vertex[self.normal] + 1) as usize];
        match plane.as_mut_slice() {
            [.., first, last] if first.x == point.x => *last = point,
            _ => plane.push(point),
        }
    }
}

/// The largest distance between mesh vertices with the same x, the same y and the same z.
pub(crate) fn plane_diameters_mm(region: &Region) -> Result<[f64; 3], Undefined> {
    if region.bounds().size().iter().any(|&side| side > LONGEST_SIDE) {
        return Err(Undefined("2D diameters are limited to regions of at most 8,388,608 voxels along each axis"));
    }
    let edges = Edges::new(region);
    let [mut same_x, mut same_y, mut same_z] = [0, 1, 2].map(|normal| Planes::across(normal, region));
    for axis in 0..3 {
        for (first, count) in edges.exposed_faces(axis) {
            let vertex = |index: i64| Lattice::new(first.x + 2 * index, first.y, first.z);
            (0..count).for_each(|index| same_x.add(vertex(index)));
            for end in [first, vertex(count - 1)] {
                same_y.add(end);
                same_z.add(end);
            }
        }
    }
    Ok([same_x, same_y, same_z].map(|planes| widest(&planes.vertices)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::Morphology;
    use crate::testing::{mesh_vertices, regions};

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn diameters_equal_the_largest_of_all_pairs(region in regions(6)) {
            let (vertices, mut expected) = (mesh_vertices(&region), [0.0_f64; 4]);
            for a in &vertices {
                for b in &vertices {
                    let apart = Lattice::from(*a) - Lattice::from(*b);
                    let distance = apart.cast().component_mul(&lattice_step_mm(&region)).norm();
                    for kind in (0..4).filter(|&kind| kind == 3 || apart[kind] == 0) {
                        expected[kind] = expected[kind].max(distance);
                    }
                }
            }
            let [x, y, z] = plane_diameters_mm(&region).unwrap();
            assert_close("diameter", &[x, y, z, Morphology::new(&region).diameter().unwrap()], &expected, 1e-13, 1.0);
        }
    }
}
