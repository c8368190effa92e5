//! The convex hull of lattice points, by quickhull in exact integer arithmetic.

use std::f64::consts::PI;

use nalgebra::Vector3;
use radiomics_core::Region;

use super::{Lattice, corner_voxels, lattice_step_mm};

/// A convex polyhedron in millimetres. Its flat sides may be split into several triangles.
#[derive(Debug, Clone, Default)]
pub(crate) struct Hull {
    /// The first four do not lie in a plane.
    pub(crate) vertices: Vec<Vector3<f64>>,
    /// The vertices of each triangle, anticlockwise as seen from outside.
    triangles: Vec<[usize; 3]>,
}

impl Hull {
    /// The hull of a region's mesh, which is that of its voxel centres widened by half a voxel along each axis.
    pub(crate) fn of_mesh(region: &Region) -> Self {
        let steps = [Lattice::x(), Lattice::y(), Lattice::z()];
        let around = |centre: Lattice| steps.into_iter().flat_map(move |step| [centre - step, centre + step]);
        let points: Vec<_> = corner_voxels(region).into_iter().flat_map(around).collect();
        Self::new(&points, lattice_step_mm(region))
    }

    /// The hull of the points. It is empty if they lie in one plane.
    pub(crate) fn new(points: &[Lattice], step_mm: Vector3<f64>) -> Self {
        let Some(simplex) = wide_simplex(points) else { return Self::default() };
        let mut triangles = Quickhull::new(points, simplex).finish();
        let mut used = vec![false; points.len()];
        triangles.as_flattened().iter().for_each(|&point| used[point] = true);
        // A corner of the simplex is not always a corner of the hull, but as one of the points it does no harm.
        simplex.iter().for_each(|&point| used[point] = false);
        let kept: Vec<usize> = simplex.into_iter().chain((0..points.len()).filter(|&point| used[point])).collect();
        let mut places = vec![0; points.len()];
        kept.iter().enumerate().for_each(|(place, &point)| places[point] = place);
        triangles.as_flattened_mut().iter_mut().for_each(|point| *point = places[*point]);
        Self { vertices: kept.iter().map(|&point| points[point].cast().component_mul(&step_mm)).collect(), triangles }
    }

    /// Each triangle's corners, and its outward normal with twice its area as length.
    pub(crate) fn faces(&self) -> impl Iterator<Item = ([Vector3<f64>; 3], Vector3<f64>)> {
        let corners = self.triangles.iter().map(|triangle| triangle.map(|vertex| self.vertices[vertex]));
        corners.map(|[a, b, c]| ([a, b, c], (b - a).cross(&(c - a))))
    }

    pub(crate) fn volume_mm3(&self) -> f64 {
        self.faces().fold(0.0, |sum, ([corner, ..], normal)| sum + (corner - self.vertices[0]).dot(&normal) / 6.0)
    }

    pub(crate) fn area_mm2(&self) -> f64 {
        self.faces().map(|(_, normal)| normal.norm() / 2.0).sum()
    }

    /// The width between two parallel planes, averaged over all directions: `Σ length · bend / 4π` over the edges.
    pub(crate) fn mean_width_mm(&self) -> f64 {
        let mut sides = Vec::new();
        for (&[a, b, c], (_, normal)) in self.triangles.iter().zip(self.faces()) {
            sides.extend([(a, b), (b, c), (c, a)].map(|(from, to)| ((from.min(to), from.max(to)), normal)));
        }
        sides.sort_by_key(|&(edge, _)| edge);
        let edges = sides.as_chunks().0.iter().map(|&[((from, to), left), (_, right)]| {
            (self.vertices[to] - self.vertices[from]).norm() * left.cross(&right).norm().atan2(left.dot(&right))
        });
        edges.sum::<f64>() / (4.0 * PI)
    }
}

/// Four points that span a large tetrahedron, with the last one below the triangle of the first three.
fn wide_simplex(points: &[Lattice]) -> Option<[usize; 4]> {
    let farthest = |distance: &dyn Fn(&Lattice) -> i64| {
        (0..points.len()).max_by_key(|&point| distance(&points[point])).filter(|&point| distance(&points[point]) > 0)
    };
    let a = farthest(&|point| (point - points[0]).abs().sum())?;
    let b = farthest(&|point| (point - points[a]).abs().sum())?;
    let normal_through = |point: &Lattice| (points[b] - points[a]).cross(&(point - points[a]));
    let c = farthest(&|point| normal_through(point).abs().sum())?;
    let normal = normal_through(&points[c]);
    let height = |point: &Lattice| normal.dot(&(point - points[a]));
    let d = farthest(&|point| height(point).abs())?;
    Some(if height(&points[d]) < 0 { [a, b, c, d] } else { [b, a, c, d] })
}

/// Ends a list of points.
const NONE: usize = usize::MAX;

struct Face {
    corners: [usize; 3],
    /// The face beyond the edge that begins at each corner.
    neighbours: [usize; 3],
    normal: Lattice,
    offset: i64,
    /// The first of a linked list of points above the face.
    first_above: usize,
    removed: bool,
}

impl Face {
    fn height(&self, point: &Lattice) -> i64 {
        self.normal.dot(point) - self.offset
    }
}

/// An edge between a face that a new point sees and the face `beyond`, which it does not see.
struct HorizonEdge {
    from: usize,
    to: usize,
    beyond: usize,
}

struct Quickhull<'a> {
    points: &'a [Lattice],
    faces: Vec<Face>,
    /// For each point, the next one above the same face.
    next_above: Vec<usize>,
    /// For each point of the latest horizon, the new face on the edge that begins there.
    face_from: Vec<usize>,
    visible: Vec<usize>,
    horizon: Vec<HorizonEdge>,
}

impl<'a> Quickhull<'a> {
    fn new(points: &'a [Lattice], [a, b, c, d]: [usize; 4]) -> Self {
        let (next_above, face_from) = (vec![NONE; points.len()], vec![NONE; points.len()]);
        let faces = Vec::with_capacity(points.len());
        let mut hull = Self { points, faces, next_above, face_from, visible: Vec::new(), horizon: Vec::new() };
        hull.add_face([a, b, c], [1, 2, 3]);
        hull.add_face([b, a, d], [0, 3, 2]);
        hull.add_face([c, b, d], [0, 1, 3]);
        hull.add_face([a, c, d], [0, 2, 1]);
        (0..points.len()).for_each(|point| hull.assign(point, 0));
        hull
    }

    fn finish(mut self) -> Vec<[usize; 3]> {
        // Points are only ever handed to new faces, so one pass over the growing list deals with them all.
        let mut face = 0;
        while face < self.faces.len() {
            if let Some(apex) = self.highest_above(face) {
                self.remove_visible(face, apex);
                self.add_cone(apex);
            }
            face += 1;
        }
        self.faces.iter().filter(|face| !face.removed).map(|face| face.corners).collect()
    }

    fn add_face(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        let [a, b, c] = corners.map(|point| self.points[point]);
        let normal = (b - a).cross(&(c - a));
        self.faces.push(Face {
            corners,
            neighbours,
            normal,
            offset: normal.dot(&a),
            first_above: NONE,
            removed: false,
        });
    }

    /// Lists a point with a face that it lies above, from face `first` on. If there is none it is inside for good.
    fn assign(&mut self, point: usize, first: usize) {
        let position = self.points[point];
        if let Some(face) = self.faces[first..].iter_mut().find(|face| face.height(&position) > 0) {
            self.next_above[point] = std::mem::replace(&mut face.first_above, point);
        }
    }

    fn highest_above(&self, face: usize) -> Option<usize> {
        let (face, listed) = (&self.faces[face], |point: usize| (point != NONE).then_some(point));
        let above = std::iter::successors(listed(face.first_above), |&point| listed(self.next_above[point]));
        above.max_by_key(|&point| face.height(&self.points[point]))
    }

    /// Removes the faces that `apex` sees, one of which is `first`, and notes the horizon around them.
    fn remove_visible(&mut self, first: usize, apex: usize) {
        self.faces[first].removed = true;
        self.visible.push(first);
        let mut done = 0;
        while let Some(&face) = self.visible.get(done) {
            let Face { corners, neighbours, .. } = self.faces[face];
            for (side, beyond) in neighbours.into_iter().enumerate() {
                let neighbour = &mut self.faces[beyond];
                if neighbour.height(&self.points[apex]) <= 0 {
                    self.horizon.push(HorizonEdge { from: corners[side], to: corners[(side + 1) % 3], beyond });
                } else if !std::mem::replace(&mut neighbour.removed, true) {
                    self.visible.push(beyond);
                }
            }
            done += 1;
        }
    }

    /// Joins the horizon to `apex`, and hands the points of the removed faces to the new ones.
    fn add_cone(&mut self, apex: usize) {
        let first = self.faces.len();
        while let Some(HorizonEdge { from, to, beyond }) = self.horizon.pop() {
            let new = self.faces.len();
            let side = self.faces[beyond].corners.iter().position(|&corner| corner == to).unwrap_or_default();
            self.faces[beyond].neighbours[side] = new;
            self.face_from[from] = new;
            self.add_face([from, to, apex], [beyond, NONE, NONE]);
        }
        for face in first..self.faces.len() {
            let next = self.face_from[self.faces[face].corners[1]];
            self.faces[face].neighbours[1] = next;
            self.faces[next].neighbours[2] = face;
        }
        while let Some(face) = self.visible.pop() {
            let mut point = std::mem::replace(&mut self.faces[face].first_above, NONE);
            while point != NONE {
                let next = self.next_above[point];
                self.assign(point, first);
                point = next;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;
    use crate::testing::{mesh_vertices, region_where, regions};

    #[test]
    fn a_box_of_centres_has_the_measures_of_a_cuboid() {
        let region = region_where([3, 4, 6], [1.0; 3], |_| true);
        let hull = Hull::new(&corner_voxels(&region), lattice_step_mm(&region));
        assert_relative_eq!(hull.volume_mm3(), 2.0 * 3.0 * 5.0, max_relative = 1e-14);
        assert_relative_eq!(hull.area_mm2(), 2.0 * (6.0 + 10.0 + 15.0), max_relative = 1e-14);
        assert_relative_eq!(hull.mean_width_mm(), (2.0 + 3.0 + 5.0) / 2.0, max_relative = 1e-14);
    }

    proptest! {
        #![proptest_config(seeded(96))]

        /// A closed surface through mesh vertices, with no mesh vertex above any of its faces, is their hull.
        #[test]
        fn the_hull_is_closed_and_holds_every_mesh_vertex(region in regions(9)) {
            let hull = Hull::of_mesh(&region);
            let in_mm = |vertex: [i64; 3]| Lattice::from(vertex).cast().component_mul(&lattice_step_mm(&region));
            let vertices: Vec<Vector3<f64>> = mesh_vertices(&region).into_iter().map(in_mm).collect();
            for (corners, normal) in hull.faces() {
                prop_assert!(normal.norm() > 1e-3 && corners.iter().all(|corner| vertices.contains(corner)));
                prop_assert!(vertices.iter().all(|vertex| normal.dot(&(vertex - corners[0])) < 1e-9));
            }
            let mut edges: Vec<_> = hull.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
            edges.sort_unstable();
            prop_assert!(!edges.is_empty() && edges.windows(2).all(|pair| pair[0] != pair[1]));
            prop_assert!(edges.iter().all(|&(a, b)| edges.binary_search(&(b, a)).is_ok()));
        }
    }
}
