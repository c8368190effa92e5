//! The exact Euclidean distance transform (Felzenszwalb and Huttenlocher, Theory of Computing 8, 2012).

use ndarray::{Array3, ArrayViewMut1, Axis};
use radiomics_core::{Bounds, Patch, Region};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::PreprocessError;

/// The directions in which distance from a region is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    /// In all three.
    #[default]
    Volume,
    /// Within each slice. A slice that the region misses is infinitely far from it.
    InPlane,
}

impl Distance {
    /// The millimetres from the centre of each voxel in `bounds` to the nearest voxel centre of the region.
    ///
    /// The result is exact on any grid whose axes are at right angles, and takes time in proportion to the box.
    ///
    /// # Errors
    /// Fails if the box leaves the region's grid or does not hold all of the region.
    pub fn from_region(self, region: &Region, bounds: Bounds) -> Result<Patch, PreprocessError> {
        bounds.slice_of(region.grid().bounds())?;
        region.bounds().slice_of(bounds)?;
        let mut squares: Array3<f64> = region.mask(bounds).mapv(|inside| if inside { 0.0 } else { f64::INFINITY });
        for (axis, &step_mm) in region.grid().spacing_mm().iter().enumerate().take(self.axis_count()) {
            let (planes, lines) = [(0, 1), (0, 0), (1, 0)][axis];
            squares.axis_iter_mut(Axis(planes)).into_par_iter().for_each_init(Vec::new, |envelope, mut plane| {
                plane.lanes_mut(Axis(lines)).into_iter().for_each(|line| spread(line, step_mm * step_mm, envelope));
            });
        }
        squares.mapv_inplace(f64::sqrt);
        Ok(Patch::new(*region.grid(), bounds, squares)?)
    }

    pub(crate) fn axis_count(self) -> usize {
        if self == Self::Volume { 3 } else { 2 }
    }
}

/// The squared distance to one voxel of a line, as a function of the index along it.
struct Parabola {
    vertex: f64,
    height: f64,
    /// The index from which it is the lowest.
    from: f64,
}

/// Lowers each squared distance to the least that is reached by way of any other voxel of the line.
fn spread(mut line: ArrayViewMut1<'_, f64>, step_squared: f64, envelope: &mut Vec<Parabola>) {
    envelope.clear();
    for (index, &height) in line.iter().enumerate().filter(|(_, height)| height.is_finite()) {
        let (vertex, mut from) = (index as f64, f64::NEG_INFINITY);
        while let Some(last) = envelope.last() {
            from = 0.5 * ((height - last.height) / (step_squared * (vertex - last.vertex)) + vertex + last.vertex);
            if from > last.from {
                break;
            }
            envelope.pop();
        }
        envelope.push(Parabola { vertex, height, from });
    }
    let Some((mut lowest, mut later)) = envelope.split_first() else { return };
    for (index, square) in line.iter_mut().enumerate() {
        while let Some(next) = later.split_first().filter(|(next, _)| next.from <= index as f64) {
            (lowest, later) = next;
        }
        *square = lowest.height + step_squared * (index as f64 - lowest.vertex).powi(2);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_core::{Grid, Span};
    use radiomics_test_support::{assert_close, seeded};

    use super::*;

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn distances_match_a_search_through_all_voxels(
            spans in prop::collection::vec(([1..9_usize, 0..9_usize, 1..6_usize], 1..4_usize), 1..12),
            spacing_mm in prop::array::uniform3(0.3..4.0),
            distance in prop::sample::select(vec![Distance::Volume, Distance::InPlane]),
        ) {
            let grid = Grid::new([12, 9, 6], spacing_mm)?;
            let region = Region::from_spans(grid, spans.into_iter().map(|(start, length)| Span { start, length }))?;
            let bounds = Bounds::new([1, 0, 1], grid.size());
            let position = |voxel: [usize; 3]| grid.position_mm(voxel.map(|index| index as f64));
            let expected = Array3::from_shape_fn(bounds.shape(), |(z, y, x)| {
                let reachable = region.voxels().filter(|voxel| distance == Distance::Volume || voxel[2] == z + 1);
                let here = position([x + 1, y, z + 1]);
                reachable.map(|voxel| (position(voxel) - here).norm()).fold(f64::INFINITY, f64::min)
            });
            let found = distance.from_region(&region, bounds)?;
            prop_assert_eq!(found.view().mapv(f64::is_finite), expected.mapv(f64::is_finite));
            assert_close("distances", found.as_slice(), expected.as_slice().unwrap(), 1e-12, 1.0);
        }
    }
}
