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
struct Planes<const NORMAL: usize> {
    step_mm: Vector2<f64>,
    vertices: Vec<Vec<Vector2<f64>>>,
}

impl<const NORMAL: usize> Planes<NORMAL> {
    /// The axis that counts a plane's rows, and the one that runs along them.
    const AXES: [usize; 2] = [[2, 1], [2, 0], [1, 0]][NORMAL];

    fn new(region: &Region) -> Self {
        let step_mm = Self::AXES.map(|axis| lattice_step_mm(region)[axis]).into();
        let (size, planes) = (region.bounds().size(), 2 * region.bounds().size()[NORMAL] + 1);
        let room = (4 * size[Self::AXES[0]] + 2).min(16 * region.spans().len() / planes);
        Self { step_mm, vertices: (0..planes).map(|_| Vec::with_capacity(room)).collect() }
    }

    /// Takes a vertex that lies beyond those of its row so far.
    #[inline(always)]
    fn add(&mut self, vertex: Lattice) {
        let point = Vector2::from(Self::AXES.map(|axis| vertex[axis] as f64)).component_mul(&self.step_mm);
        let plane = &mut self.vertices[(vertex[NORMAL] + 1) as usize];
        let replaces_last = matches!(plane.as_slice(), [.., first, _] if first.x == point.x);
        plane.truncate(plane.len() - usize::from(replaces_last));
        plane.push(point);
    }
}

/// The largest distance between mesh vertices with the same x, the same y and the same z.
pub(crate) fn plane_diameters_mm(region: &Region) -> Result<[f64; 3], Undefined> {
    if region.bounds().size().iter().any(|&side| side > LONGEST_SIDE) {
        return Err(Undefined("2D diameters are limited to regions of at most 8,388,608 voxels along each axis"));
    }
    let (mut same_x, mut same_y, mut same_z) =
        (Planes::<0>::new(region), Planes::<1>::new(region), Planes::<2>::new(region));
    let (edges, origin) = (Edges::new(region), region.bounds().start());
    for span in region.spans() {
        let centre = Lattice::from_fn(|axis, _| 2 * (span.start[axis] - origin[axis]) as i64);
        for end in [-1, 2 * span.length as i64 - 1].map(|along| centre + Lattice::x() * along) {
            same_x.add(end);
            same_y.add(end);
            same_z.add(end);
        }
    }
    for axis in 1..3 {
        for (first, count) in edges.exposed_faces(axis) {
            let vertex = |index: i64| Lattice::new(first.x + 2 * index, first.y, first.z);
            (0..count).for_each(|index| same_x.add(vertex(index)));
            for end in [first, vertex(count - 1)] {
                same_y.add(end);
                same_z.add(end);
            }
        }
    }
    Ok([same_x.vertices, same_y.vertices, same_z.vertices].map(|planes| widest(&planes)))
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
