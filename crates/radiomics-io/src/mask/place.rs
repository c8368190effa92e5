//! Moves regions from one grid to another by position.

use std::array::from_fn;

use nalgebra::{Matrix3, Vector3};
use radiomics_core::{Bounds, Grid, Region, Span};

use crate::ReadProblem;
use crate::geometry::corners;

/// Voxel centres closer than this, in voxels, differ only by the rounding of their headers.
const ROUNDING: f64 = 0.05;

/// A region that [`place_region`] has put on another grid.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The voxels on the new grid, or `None` if none is left.
    pub region: Option<Region>,
    /// Whether the voxel centres of the two grids differ, so that nearest neighbours had to be taken.
    pub resampled: bool,
    /// Whether some of the region lies outside the new grid.
    pub clipped: bool,
}

/// The voxels of `grid` whose centres lie in `region`.
///
/// Flips, swapped axes, crops and differences of a few hundredths of a voxel are exact re-indexing. Anything else is
/// resampling by nearest neighbour.
///
/// ```
/// # use radiomics_core::{Grid, Region};
/// # use radiomics_io::place_region;
/// let region = Region::new(Grid::new([2, 1, 1], [3.0; 3])?, ndarray::array![[[false, true]]].view())?;
/// let placement = place_region(&region, &Grid::new([6, 1, 1], [1.0; 3])?);
/// assert!(placement.resampled);
/// assert_eq!(placement.region.map(|region| region.voxel_count()), Some(3));
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
pub fn place_region(region: &Region, grid: &Grid) -> Placement {
    if region.grid() == grid {
        return Placement { region: Some(region.clone()), resampled: false, clipped: false };
    }
    let forward = IndexMap::between(region.grid(), grid);
    let exact = forward.as_reindexing(region.bounds());
    let spans = match exact {
        Some(map) if map.matrix[(0, 0)] != 0.0 => reindexed(region, &map, grid.size()),
        _ => nearest_neighbours(region, &forward, grid),
    };
    let inside = |index: [f64; 3]| nearest_voxel(forward.apply(index), grid.bounds()).is_some();
    let clipped =
        !corners(region.bounds(), 0.0).into_iter().all(inside) && !region.spans().iter().flat_map(ends).all(inside);
    Placement { region: Region::from_spans(*grid, spans).ok(), resampled: exact.is_none(), clipped }
}

/// Refuses a mask or image saved from a bare array, which could overlap the other by chance in the wrong place.
pub(super) fn check_geometry_kept(mask: &Grid, image: &Grid) -> Result<(), ReadProblem> {
    let is_bare =
        |grid: &Grid| grid.origin_mm().coords == Vector3::zeros() && grid.steps_mm().abs() == Matrix3::identity();
    let map = IndexMap::between(mask, image);
    let covers_image = map.as_reindexing(mask.bounds()).is_some()
        && corners(mask.bounds(), 0.0).iter().all(|&corner| nearest_voxel(map.apply(corner), image.bounds()).is_some());
    match mask.size() == image.size() && !covers_image {
        true if is_bare(mask) => Err(ReadProblem::GeometryLost { which: "mask" }),
        true if is_bare(image) && mask.spacing_mm() != [1.0; 3] => Err(ReadProblem::GeometryLost { which: "image" }),
        _ => Ok(()),
    }
}

/// From the voxel indices of one grid to those of another.
#[derive(Clone, Copy)]
struct IndexMap {
    matrix: Matrix3<f64>,
    shift: Vector3<f64>,
}

impl IndexMap {
    fn between(from: &Grid, to: &Grid) -> Self {
        let step = |axis| Vector3::from(to.index_at(to.origin_mm() + from.steps_mm().column(axis)));
        Self { matrix: Matrix3::from_columns(&[0, 1, 2].map(step)), shift: to.index_at(from.origin_mm()).into() }
    }

    fn apply(&self, index: [f64; 3]) -> Vector3<f64> {
        self.matrix * Vector3::from(index) + self.shift
    }

    /// A box that holds wherever the voxels of `bounds` go.
    fn reach(&self, bounds: Bounds) -> Bounds {
        let reached = corners(bounds, 0.5).map(|corner| self.apply(corner));
        let (low, high) = reached.iter().fold((reached[0], reached[0]), |(low, high), at| (low.inf(at), high.sup(at)));
        Bounds::new(low.map(|index| index as usize).into(), high.map(|index| (index + 2.0) as usize).into())
    }

    /// This map in whole numbers, if within `bounds` it only flips, swaps and shifts.
    fn as_reindexing(&self, bounds: Bounds) -> Option<Self> {
        let matrix = self.matrix.map(f64::round);
        let start = bounds.start().map(|index| index as f64);
        let whole = Self { matrix, shift: self.apply(start).map(f64::round) - matrix * Vector3::from(start) };
        let agrees = |corner| (self.apply(corner) - whole.apply(corner)).amax() <= ROUNDING;
        let is_permutation = matrix * matrix.transpose() == Matrix3::identity();
        (is_permutation && corners(bounds, 0.0).into_iter().all(agrees)).then_some(whole)
    }
}

/// The first and last voxel.
fn ends(span: &Span) -> [[f64; 3]; 2] {
    let [x, y, z] = span.start.map(|index| index as f64);
    [[x, y, z], [x + (span.length - 1) as f64, y, z]]
}

/// The voxel of `bounds` that holds a fractional index. A tie goes upwards, also when rounding has blurred it.
#[inline]
fn nearest_voxel(index: Vector3<f64>, bounds: Bounds) -> Option<[usize; 3]> {
    let raised = index.add_scalar(0.5 + 1e-9);
    let inside = (0..3).all(|axis| (bounds.start()[axis] as f64..bounds.end()[axis] as f64).contains(&raised[axis]));
    inside.then(|| from_fn(|axis| raised[axis] as usize))
}

/// Moves whole spans, for a map that keeps x along x.
fn reindexed(region: &Region, map: &IndexMap, size: [usize; 3]) -> Vec<Span> {
    let [width, height, depth] = size.map(|size| size as f64);
    let moved = |span: &Span| {
        let [a, b] = ends(span).map(|end| map.apply(end));
        let (first, end) = (a.x.min(b.x).max(0.0), (a.x.max(b.x) + 1.0).min(width));
        let inside = first < end && (0.0..height).contains(&a.y) && (0.0..depth).contains(&a.z);
        inside.then(|| Span { start: [first, a.y, a.z].map(|index| index as usize), length: (end - first) as usize })
    };
    region.spans().iter().filter_map(moved).collect()
}

fn nearest_neighbours(region: &Region, forward: &IndexMap, grid: &Grid) -> Vec<Span> {
    let (backward, target) =
        (IndexMap::between(grid, region.grid()), forward.reach(region.bounds()).intersection(grid.bounds()));
    let ([x0, y0, z0], [x1, y1, z1]) = (target.start(), target.end());
    let source = backward.reach(target).intersection(region.bounds());
    let mask = region.mask(source);
    let mask = mask.as_slice().unwrap_or_default();
    let mut spans: Vec<Span> = Vec::new();
    for (y, z) in (z0..z1).flat_map(|z| (y0..y1).map(move |y| (y, z))) {
        let (row_start, mut previous) = (backward.apply([0.0, y as f64, z as f64]), false);
        for x in x0..x1 {
            let voxel = nearest_voxel(row_start + backward.matrix.column(0) * x as f64, source);
            let inside = voxel.is_some_and(|voxel| mask[source.offset_of(voxel)]);
            match spans.last_mut() {
                Some(span) if inside && previous => span.length += 1,
                _ if inside => spans.push(Span { start: [x, y, z], length: 1 }),
                _ => {}
            }
            previous = inside;
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use nalgebra::{Point3, Rotation3};
    use ndarray::Array3;
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;

    fn check_against_lookup(flags: Vec<bool>, grid: Grid, resampled: bool) {
        let mask = Array3::from_shape_vec([3, 4, 5], flags).unwrap();
        let region = Region::new(Grid::new([5, 4, 3], [1.0; 3]).unwrap(), mask.view()).unwrap();
        let look_up = |from: &Grid, to: &Grid, voxel: [usize; 3]| {
            let [x, y, z] = to.index_at(from.position_mm(voxel.map(|index| index as f64))).map(f64::round);
            [z, y, x].map(|index| index as isize as usize)
        };
        let expected = Array3::from_shape_fn(grid.bounds().shape(), |(z, y, x)| {
            mask.get(look_up(&grid, region.grid(), [x, y, z])) == Some(&true)
        });
        let clipped = region.voxels().any(|voxel| expected.get(look_up(region.grid(), &grid, voxel)).is_none());
        let expected = Placement { region: Region::new(grid, expected.view()).ok(), resampled, clipped };
        assert_eq!(place_region(&region, &grid), expected);
    }

    proptest! {
        #![proptest_config(seeded(96))]

        #[test]
        fn flips_swaps_and_crops_are_exact(
            flags in prop::collection::vec(any::<bool>(), 60),
            order in Just([0, 1, 2]).prop_shuffle(),
            signs in prop::array::uniform3(prop::sample::select(&[-1.0, 1.0])),
            origin in prop::array::uniform3(-1..5),
        ) {
            let steps = Matrix3::from_fn(|row, axis| if row == order[axis] { signs[axis] } else { 0.0 });
            let origin = Point3::from(origin.map(|mm| f64::from(mm) + 0.004));
            check_against_lookup(flags, Grid::from_steps([6, 5, 4], origin, steps).unwrap(), false);
        }

        #[test]
        fn other_grids_take_the_nearest_voxel(
            flags in prop::collection::vec(any::<bool>(), 60),
            angles in prop::array::uniform3(0.1..1.0),
            spacing in 0.3..2.0,
        ) {
            let steps = Rotation3::from_euler_angles(angles[0], angles[1], angles[2]).matrix() * spacing;
            check_against_lookup(flags, Grid::from_steps([9; 3], Point3::new(-0.7, -1.1, 0.2), steps).unwrap(), true);
        }
    }
}
