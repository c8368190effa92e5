//! Convex hulls within a plane.

use radiomics_core::{Region, Span};

use super::{Lattice, rows_of, slices};

/// The centres of the first and the last voxel of each row of a slice.
fn row_ends(slice: &[Span], origin: [usize; 3]) -> impl Iterator<Item = Lattice> {
    let centre = move |span: &Span, along: usize| {
        Lattice::from_fn(|axis, _| 2 * (span.start[axis] - origin[axis] + if axis == 0 { along } else { 0 }) as i64)
    };
    rows_of(slice).flat_map(move |row| {
        let last = &row[row.len() - 1];
        [centre(&row[0], 0), centre(last, last.length - 1)]
    })
}

/// The corners of the convex hull of points in a plane, which are sorted by axis `major` and then by axis `minor`.
/// They go up the side where `minor` is high and come back down the other (Andrew's monotone chain).
fn convex_polygon(points: &[Lattice], [major, minor]: [usize; 2]) -> Vec<Lattice> {
    let mut corners = Vec::with_capacity(points.len() + 1);
    add_side(&mut corners, points.iter(), [major, minor]);
    add_side(&mut corners, points.iter().rev(), [major, minor]);
    if corners.is_empty() { points.to_vec() } else { corners }
}

/// Adds the corners of one side of the hull, without the last, which begins the other side.
#[inline]
fn add_side<'a>(corners: &mut Vec<Lattice>, points: impl Iterator<Item = &'a Lattice>, [major, minor]: [usize; 2]) {
    let kept = corners.len();
    for point in points {
        while let [.., a, b] = &corners[kept..]
            && (b[minor] - a[minor]) * (point[major] - a[major]) <= (b[major] - a[major]) * (point[minor] - a[minor])
        {
            corners.pop();
        }
        corners.push(*point);
    }
    corners.pop();
}

/// Few voxel centres that include the corners of the region's convex hull: those that are corners within their plane
/// across each of the three axes.
pub(crate) fn corner_voxels(region: &Region) -> Vec<Lattice> {
    let origin = region.bounds().start();
    let mut points: Vec<Lattice> = slices(region).flat_map(|slice| row_ends(slice, origin)).collect();
    for [normal, major, minor] in [[2, 1, 0], [1, 2, 0], [0, 2, 1]] {
        points.sort_unstable_by_key(|point| (point[normal], point[major], point[minor]));
        points.dedup();
        let planes = points.chunk_by(|a, b| a[normal] == b[normal]);
        points = planes.flat_map(|plane| convex_polygon(plane, [major, minor])).collect();
    }
    points
}

/// In each slice, the voxels whose centres lie in or on the convex hull of the outline.
pub(crate) fn filled_slice_hulls(region: &Region) -> impl Iterator<Item = Span> {
    slices(region).flat_map(|slice| {
        let steps = [Lattice::x(), -Lattice::x(), Lattice::y(), -Lattice::y()];
        let mut outline: Vec<_> = row_ends(slice, [0; 3]).flat_map(|centre| steps.map(|step| centre + step)).collect();
        outline.sort_unstable_by_key(|point| (point.y, point.x));
        filled(&convex_polygon(&outline, [1, 0]), slice)
    })
}

/// The voxels of a polygon that reaches half a voxel beyond the first and the last row of `slice`.
fn filled(polygon: &[Lattice], slice: &[Span]) -> Vec<Span> {
    let ([_, top, z], bottom) = (slice[0].start, slice[slice.len() - 1].start[1]);
    let mut rows = vec![[0; 2]; bottom - top + 1];
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)).filter(|(from, to)| from.y != to.y) {
        let (low, high) = if from.y < to.y { (from, to) } else { (to, from) };
        let (run, rise) = (high.x - low.x, high.y - low.y);
        for y in (low.y + 1).div_euclid(2)..=high.y.div_euclid(2) {
            let (crossing, voxel) = (low.x * rise + run * (2 * y - low.y), 2 * rise);
            let [start, end] = &mut rows[y as usize - top];
            if from.y < to.y {
                *end = crossing.div_euclid(voxel) + 1;
            } else {
                *start = (crossing + voxel - 1).div_euclid(voxel);
            }
        }
    }
    let span =
        |([start, end], y): ([i64; 2], usize)| Span { start: [start as usize, y, z], length: (end - start) as usize };
    rows.into_iter().zip(top..).map(span).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;
    use crate::testing::{mesh_vertices, regions};

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn a_voxel_is_filled_unless_a_line_parts_it_from_its_slices_outline(region in regions(6)) {
            let (vertices, origin) = (mesh_vertices(&region), region.bounds().start());
            let is_filled = |voxel: &[usize; 3]| {
                let [x, y, z] = [0, 1, 2].map(|axis| 2 * (voxel[axis] as i64 - origin[axis] as i64));
                let outline: Vec<_> = vertices.iter().filter(|vertex| vertex[2] == z).collect();
                let parts = |a: i64, b: i64| outline.iter().all(|vertex| a * (vertex[0] - x) + b * (vertex[1] - y) > 0);
                !(-12..=12).any(|a| (-12..=12).any(|b| parts(a, b)))
            };
            let voxels = ndarray::indices(region.grid().bounds().shape()).into_iter().map(|(z, y, x)| [x, y, z]);
            let found = Region::from_spans(*region.grid(), filled_slice_hulls(&region)).unwrap();
            prop_assert_eq!(found.voxels().collect::<Vec<_>>(), voxels.filter(is_filled).collect::<Vec<_>>());
        }
    }
}
