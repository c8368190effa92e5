//! Boxes, and the search for the one of least volume around a hull.
//!
//! An exact method takes cubic time in the hull's size. This search lays a box against each face and edge of the hull
//! and in evenly spread orientations, and refines the most promising ones by Nelder and Mead's method. It is
//! deterministic, and its box always encloses the hull.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use fearless_simd_macros::simd;
use nalgebra::{Matrix3, Quaternion, UnitQuaternion, Vector3};

use super::Hull;

/// How many of the largest faces give starting orientations.
const START_FACES: usize = 200;
/// For each round: the boxes kept, the radians that the search begins with, and its number of steps.
const ROUNDS: [(usize, f64, usize); 4] = [(32, 0.08, 16), (10, -0.04, 40), (3, 0.02, 80), (1, -0.005, 120)];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cuboid {
    pub(crate) sides_mm: Vector3<f64>,
}

impl Cuboid {
    pub(crate) fn volume_mm3(&self) -> f64 {
        self.sides_mm.product()
    }

    pub(crate) fn area_mm2(&self) -> f64 {
        let sides = self.sides_mm;
        2.0 * (sides.x * sides.y + sides.y * sides.z + sides.z * sides.x)
    }

    /// The box around the hull whose edges run along the rows of `axes`.
    fn along(axes: &Matrix3<f64>, hull: &Hull) -> Self {
        let (mut low, mut high) = (Vector3::repeat(f64::INFINITY), Vector3::repeat(f64::NEG_INFINITY));
        for turned in hull.vertices.iter().map(|vertex| axes * vertex) {
            (low, high) = (low.inf(&turned), high.sup(&turned));
        }
        Self { sides_mm: high - low }
    }

    /// The smallest box that the search finds. It is never larger than the one along the grid's axes.
    pub(crate) fn enclosing(hull: &Hull) -> Self {
        let search = Search::new(hull);
        let mut trials: Vec<_> = starting_axes(hull).map(|axes| (search.volume(&axes), axes)).collect();
        keep_best(&mut trials, ROUNDS[0].0);
        // The search works in single precision, so it can stray a little from a start that is already the best.
        let starts = trials.clone();
        for (kept, radians, steps) in ROUNDS {
            keep_best(&mut trials, kept);
            trials.iter_mut().for_each(|trial| *trial = search.refine(&trial.1, radians, steps));
        }
        let boxes = starts.iter().take(4).chain(&trials).map(|(_, axes)| Self::along(axes, hull));
        let smaller = |best: Self, next: Self| if next.volume_mm3() < best.volume_mm3() { next } else { best };
        boxes.fold(Self::along(&Matrix3::identity(), hull), smaller)
    }
}

/// A box's volume, and its axes as rows.
type Trial = (f32, Matrix3<f64>);

/// Keeps the smallest boxes, and only one of those that are almost parallel.
fn keep_best(trials: &mut Vec<Trial>, count: usize) {
    trials.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut kept: Vec<Trial> = Vec::with_capacity(count);
    for trial in trials.iter() {
        // The cosines between the axes of parallel boxes are three ones and six zeros.
        let is_parallel = |other: &Trial| (other.1 * trial.1.transpose()).abs().sum() < 3.05;
        if kept.len() < count && !kept.iter().any(is_parallel) {
            kept.push(*trial);
        }
    }
    *trials = kept;
}

fn starting_axes(hull: &Hull) -> impl Iterator<Item = Matrix3<f64>> {
    let mut faces: Vec<_> = hull.faces().collect();
    faces.sort_by(|a, b| b.1.norm_squared().total_cmp(&a.1.norm_squared()));
    let against_faces = faces.into_iter().take(START_FACES).flat_map(|([a, b, c], normal)| {
        let normal = normal.normalize();
        let edges = [b - a, c - b, a - c].map(|edge| edge.normalize());
        edges.map(|edge| Matrix3::from_columns(&[normal, edge, normal.cross(&edge)]).transpose())
    });
    // Up to the symmetries of a box, turns of at most 45° about each axis are all that there are.
    let spread = (0..7 * 7 * 7).map(|index| Vector3::new(index % 7, index / 7 % 7, index / 49).cast().add_scalar(-3.0));
    against_faces.chain(spread.map(|steps| rotation(steps * 0.24)))
}

/// The rotation about `turn` by, if it is small, its length in radians.
fn rotation(turn: Vector3<f64>) -> Matrix3<f64> {
    UnitQuaternion::new_normalize(Quaternion::from_parts(2.0, turn)).to_rotation_matrix().into_inner()
}

/// The hull's vertices in blocks of eight x, eight y and eight z, scaled to about unit size.
struct Search {
    blocks: Vec<[[f32; 8]; 3]>,
    level: Level,
}

impl Search {
    fn new(hull: &Hull) -> Self {
        let centre = hull.vertices.iter().sum::<Vector3<f64>>() / hull.vertices.len() as f64;
        let size = hull.vertices.iter().map(|vertex| (vertex - centre).amax()).fold(0.0, f64::max);
        let block = |vertices: &[Vector3<f64>]| {
            let scaled = |lane: usize| (vertices[lane % vertices.len()] - centre) / size;
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| scaled(lane)[axis] as f32))
        };
        Self { blocks: hull.vertices.chunks(8).map(block).collect(), level: Level::new() }
    }

    fn volume(&self, axes: &Matrix3<f64>) -> f32 {
        let rows = axes.transpose().cast::<f32>().into();
        dispatch!(self.level, simd => box_volume(simd, &self.blocks, &rows))
    }

    /// Nelder and Mead's simplex search over small turns of `start`.
    fn refine(&self, start: &Matrix3<f64>, radians: f64, steps: usize) -> Trial {
        let turned = |turn: Vector3<f64>| rotation(turn) * start;
        let at = |turn: Vector3<f64>| (self.volume(&turned(turn)), turn);
        let mut simplex = [Vector3::zeros(), Vector3::x(), Vector3::y(), Vector3::z()].map(|turn| at(turn * radians));
        simplex.sort_by(|a, b| a.0.total_cmp(&b.0));
        for _ in 0..steps {
            let [best, good, poor, worst] = simplex;
            let centre = (best.1 + good.1 + poor.1) / 3.0;
            let beyond_centre = |factor: f64| at(centre + (centre - worst.1) * factor);
            let reflected = beyond_centre(1.0);
            let other = match reflected.0 {
                volume if volume < best.0 => beyond_centre(2.0),
                volume if volume < poor.0 => reflected,
                volume if volume < worst.0 => beyond_centre(0.5),
                _ => beyond_centre(-0.5),
            };
            simplex[3] = if other.0 < reflected.0 { other } else { reflected };
            if simplex[3].0 >= worst.0 {
                let [good, poor, worst] = [good, poor, worst].map(|corner| at((best.1 + corner.1) / 2.0));
                simplex = [best, good, poor, worst];
            }
            simplex.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        (simplex[0].0, turned(simplex[0].1))
    }
}

#[simd]
fn box_volume<S: Simd>(simd: S, blocks: &[[[f32; 8]; 3]], axes: &[[f32; 3]; 3]) -> f32 {
    let mut lows = [f32x8::splat(simd, f32::MAX); 3];
    let mut highs = [f32x8::splat(simd, f32::MIN); 3];
    for [x, y, z] in blocks {
        let (x, y, z) = (f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z));
        for (index, axis) in axes.iter().enumerate() {
            let along = x * axis[0] + y * axis[1] + z * axis[2];
            (lows[index], highs[index]) = (lows[index].min(along), highs[index].max(along));
        }
    }
    let mut volume = 1.0;
    for (low, high) in lows.iter().zip(&highs) {
        volume *= high.reduce_max() - low.reduce_min();
    }
    volume
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use nalgebra::Rotation3;
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;
    use crate::geometry::Lattice;
    use crate::testing::regions;

    #[test]
    fn a_turned_cuboid_is_its_own_box() {
        let [a, b, c] = [Lattice::new(1, 2, 2) * 5, Lattice::new(2, 1, -2) * 2, Lattice::new(2, -2, 1)];
        let corners: Vec<_> = (0..8).map(|corner| a * (corner & 1) + b * (corner / 2 % 2) + c * (corner / 4)).collect();
        let found = Cuboid::enclosing(&Hull::new(&corners, Vector3::repeat(1.0)));
        assert_relative_eq!(found.volume_mm3(), 15.0 * 6.0 * 3.0, max_relative = 1e-12);
        assert_relative_eq!(found.area_mm2(), 2.0 * (90.0 + 45.0 + 18.0), max_relative = 1e-12);
    }

    #[test]
    fn a_turned_tetrahedrons_box_touches_none_of_its_faces() {
        let [a, b, c] = [Lattice::new(1, 2, 2), Lattice::new(2, 1, -2), Lattice::new(2, -2, 1)];
        let found = Cuboid::enclosing(&Hull::new(&[Lattice::zeros(), a + b, b + c, c + a], Vector3::repeat(1.0)));
        assert_relative_eq!(found.volume_mm3(), 27.0, max_relative = 1e-5);
    }

    proptest! {
        #![proptest_config(seeded(16))]

        #[test]
        fn no_orientation_of_a_grid_of_angles_gives_a_smaller_box(region in regions(6)) {
            let hull = Hull::of_mesh(&region);
            let found = Cuboid::enclosing(&hull).volume_mm3();
            prop_assert!(found >= hull.volume_mm3());
            for (roll, pitch, yaw) in ndarray::indices([20; 3]) {
                let [roll, pitch, yaw] = [roll, pitch, yaw].map(|step| (step as f64 * 4.5 - 45.0).to_radians());
                let other = Cuboid::along(Rotation3::from_euler_angles(roll, pitch, yaw).matrix(), &hull);
                prop_assert!(found <= other.volume_mm3() * (1.0 + 1e-5));
            }
        }
    }
}
