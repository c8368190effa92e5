use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array3, ArrayView3};

use crate::{Bounds, GeometryError, Grid};

/// Consecutive voxels along x.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The first voxel, as `[x, y, z]` on the whole grid.
    pub start: [usize; 3],
    /// The number of voxels.
    pub length: usize,
}

impl Span {
    /// Where the span, which must lie in `bounds`, stands in a flat array that covers them with x running fastest.
    #[inline]
    pub fn offsets_in(&self, bounds: Bounds) -> Range<usize> {
        let first = bounds.offset_of(self.start);
        first..first + self.length
    }

    fn bounds(&self) -> Bounds {
        let [x, y, z] = self.start;
        Bounds::new(self.start, [x.saturating_add(self.length), y.saturating_add(1), z.saturating_add(1)])
    }
}

/// A set of at least one voxel of a grid: a tumour, a node, a ring.
///
/// It is held as spans along x, so its cost follows its own size and not the scan's, and it is cheap to clone. Every
/// list with one entry for each of its voxels is in the region's order: x fastest, then y, then z.
///
/// ```
/// # use radiomics_core::{Bounds, Grid, Region};
/// let mask = ndarray::array![[[false, true, true], [false, false, true]]];
/// let region = Region::new(Grid::new([3, 2, 1], [1.0; 3])?, mask.view())?;
/// assert_eq!(region.voxel_count(), 3);
/// assert_eq!(region.bounds(), Bounds::new([1, 0, 0], [3, 2, 1]));
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    grid: Grid,
    bounds: Bounds,
    spans: Arc<[Span]>,
    voxel_count: usize,
}

impl Region {
    /// The voxels that are `true` in a mask of the whole grid, indexed `[z, y, x]`.
    ///
    /// # Errors
    /// Fails if the mask's shape is not the grid's, or no voxel is set.
    pub fn new(grid: Grid, mask: ArrayView3<'_, bool>) -> Result<Self, GeometryError> {
        Self::within(grid, grid.bounds(), mask)
    }

    /// The voxels that are `true` in a mask that covers only `bounds`.
    ///
    /// # Errors
    /// Fails if the mask's shape is not that of `bounds`, or if its voxels leave the grid or none is set.
    pub fn within(grid: Grid, bounds: Bounds, mask: ArrayView3<'_, bool>) -> Result<Self, GeometryError> {
        bounds.check_shape(mask.dim())?;
        let ([x, y, z], [width, height, _]) = (bounds.start(), bounds.size());
        let mask = mask.as_standard_layout();
        let rows = mask.as_slice().unwrap_or_default().chunks(width.max(1)).enumerate();
        Self::from_spans(grid, rows.flat_map(|(row, inside)| spans_of([x, y + row % height, z + row / height], inside)))
    }

    /// The voxels of any of the spans, which may come in any order and may overlap.
    ///
    /// # Errors
    /// Fails if a span leaves the grid, or none holds a voxel.
    pub fn from_spans(grid: Grid, spans: impl IntoIterator<Item = Span>) -> Result<Self, GeometryError> {
        let mut spans: Vec<Span> = spans.into_iter().filter(|span| span.length > 0).collect();
        let bounds = spans.iter().map(Span::bounds).reduce(|a, b| a.union(b)).ok_or(GeometryError::EmptyRegion)?;
        grid.bounds().check_contains(bounds)?;
        spans.sort_by_key(|span| bounds.offset_of(span.start));
        spans.dedup_by(|next, kept| {
            let touches = next.start[1..] == kept.start[1..] && next.start[0] <= kept.start[0] + kept.length;
            if touches {
                kept.length = kept.length.max(next.start[0] + next.length - kept.start[0]);
            }
            touches
        });
        let voxel_count = spans.iter().map(|span| span.length).sum();
        Ok(Self { grid, bounds, spans: spans.into(), voxel_count })
    }

    /// The grid of the whole image.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The smallest box that holds the region.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The number of voxels.
    pub fn voxel_count(&self) -> usize {
        self.voxel_count
    }

    /// The spans in the region's order. No two of them touch along x.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The `[x, y, z]` index of each voxel, in the region's order.
    pub fn voxels(&self) -> impl Iterator<Item = [usize; 3]> + '_ {
        self.spans.iter().flat_map(|&Span { start: [x, y, z], length }| (x..x + length).map(move |x| [x, y, z]))
    }

    /// The mean `[x, y, z]` index of the voxels.
    pub fn centroid(&self) -> [f64; 3] {
        std::array::from_fn(|axis| {
            let twice_middle = |span: &Span| 2 * span.start[axis] + if axis == 0 { span.length - 1 } else { 0 };
            let twice_sum: u64 = self.spans.iter().map(|span| twice_middle(span) as u64 * span.length as u64).sum();
            twice_sum as f64 / (2.0 * self.voxel_count as f64)
        })
    }

    /// A mask that covers `bounds`, indexed `[z, y, x]`. Voxels of the region outside that box are left out.
    pub fn mask(&self, bounds: Bounds) -> Array3<bool> {
        let mut mask = Array3::from_elem(bounds.shape(), false);
        let flat = mask.as_slice_mut().unwrap_or_default();
        for part in self.spans.iter().map(|span| span.bounds().intersection(bounds)) {
            if part.voxel_count() > 0 {
                flat[bounds.offset_of(part.start())..][..part.size()[0]].fill(true);
            }
        }
        mask
    }

    /// The voxels for which `keep`, a list in the region's order, is `true`.
    ///
    /// # Errors
    /// Fails if `keep` has another length than the region, or keeps nothing.
    pub fn retained(&self, keep: &[bool]) -> Result<Self, GeometryError> {
        self.check_count(keep.len())?;
        let mut rest = keep;
        let parts = self.spans.iter().map(|span| (span.start, rest.split_off(..span.length).unwrap_or_default()));
        Self::from_spans(self.grid, parts.flat_map(|(start, inside)| spans_of(start, inside)))
    }

    pub(crate) fn check_count(&self, found: usize) -> Result<(), GeometryError> {
        let expected = self.voxel_count;
        if expected == found { Ok(()) } else { Err(GeometryError::Count { expected, found }) }
    }
}

/// The stretches of `true` in a row of voxels that begins at `start`.
fn spans_of([x, y, z]: [usize; 3], inside: &[bool]) -> impl Iterator<Item = Span> + '_ {
    let mut end = 0;
    std::iter::from_fn(move || {
        let first = end + inside[end..].iter().position(|&inside| inside)?;
        let length = inside[first..].iter().take_while(|&&inside| inside).count();
        end = first + length;
        Some(Span { start: [x + first, y, z], length })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;

    fn grid() -> Grid {
        Grid::new([5, 4, 3], [1.0; 3]).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn spans_hold_exactly_the_masks_voxels(flags in prop::collection::vec(any::<bool>(), 60)) {
            let mask = Array3::from_shape_vec([3, 4, 5], flags).unwrap();
            let voxels: Vec<_> = mask.indexed_iter().filter(|(_, set)| **set).map(|((z, y, x), _)| [x, y, z]).collect();
            let region = Region::new(grid(), mask.view()).unwrap();
            prop_assert_eq!(&region.voxels().collect::<Vec<_>>(), &voxels);
            prop_assert_eq!(region.mask(Bounds::new([1, 1, 1], [4, 3, 2])), mask.slice(ndarray::s![1..2, 1..3, 1..4]));
            let mean_x = voxels.iter().map(|voxel| voxel[0] as f64).sum::<f64>() / voxels.len() as f64;
            prop_assert_eq!(region.centroid()[0], mean_x);

            let every_third: Vec<bool> = (0..voxels.len()).map(|index| index % 3 == 0).collect();
            prop_assert!(region.retained(&every_third).unwrap().voxels().eq(voxels.into_iter().step_by(3)));
        }
    }

    #[test]
    fn overlapping_spans_are_united() {
        let span = |x, length| Span { start: [x, 1, 2], length };
        let region = Region::from_spans(grid(), [span(3, 2), span(0, 3), span(1, 1)]).unwrap();
        assert_eq!(region.spans(), [span(0, 5)]);
        assert_eq!(Region::from_spans(grid(), [span(0, 0)]), Err(GeometryError::EmptyRegion));
        assert!(Region::from_spans(grid(), [span(3, 3)]).is_err());
    }
}
