//! Where a region's voxels stand in a flat array with an empty margin.

use std::array::from_fn;
use std::ops::Range;

use radiomics_core::{Region, Span};

use super::LANES;
use crate::Direction;

/// A flat array over a region's box in which every step up to some reach is a constant offset and needs no edge test.
///
/// One margin lies between consecutive rows and one between consecutive slices.
#[derive(Debug)]
pub(super) struct Layout {
    axes: [Stretches; 3],
    pub(super) size: [usize; 3],
    pub(super) strides: [usize; 3],
    /// The cells before the box, and after it.
    lead: usize,
}

impl Layout {
    pub(super) fn new(region: &Region, reach: usize) -> Self {
        Self::of_axes(from_fn(|axis| Stretches::new(region, axis, reach)), reach)
    }

    /// The layout of a box that starts at the grid's first voxel.
    pub(super) fn of_box(size: [usize; 3], reach: usize) -> Self {
        Self::of_axes(size.map(|length| Stretches { starts: vec![(0, 0)], length }), reach)
    }

    fn of_axes(axes: [Stretches; 3], reach: usize) -> Self {
        let size: [usize; 3] = axes.each_ref().map(|stretches| stretches.length);
        // A step as long as the box is never taken, so a thin box needs a thin margin.
        let margin = size.map(|length| reach.min(length - 1));
        let width = size[0] + margin[0];
        let strides = [1, width, width * (size[1] + margin[1])];
        Self { axes, size, strides, lead: (0..3).map(|axis| margin[axis] * strides[axis]).sum() }
    }

    /// The length of the array, which leaves room to read [`LANES`] cells from any voxel's neighbour.
    pub(super) fn len(&self) -> usize {
        2 * self.lead + self.size[2] * self.strides[2] + LANES
    }

    pub(super) fn longest_side(&self) -> usize {
        self.size.into_iter().fold(1, usize::max)
    }

    /// The cells of one of the region's spans.
    pub(super) fn cells(&self, span: &Span) -> Range<usize> {
        let offsets = (0..3).map(|axis| self.axes[axis].position(span.start[axis]) * self.strides[axis]);
        let first = self.lead + offsets.sum::<usize>();
        first..first + span.length
    }

    /// How many cells apart a voxel and its partner in a direction within the reach are, if both can lie in the box.
    pub(super) fn offset(&self, direction: Direction) -> Option<usize> {
        let step = direction.step();
        let fits = (0..3).all(|axis| (step[axis].unsigned_abs() as usize) < self.size[axis]);
        fits.then(|| (0..3).map(|axis| step[axis] as isize * self.strides[axis] as isize).sum::<isize>().unsigned_abs())
    }
}

/// The stretches of an axis that hold voxels, moved together so that a scattered region gets a small box.
#[derive(Debug)]
struct Stretches {
    /// Where each stretch starts on the grid, and in the box.
    starts: Vec<(usize, usize)>,
    length: usize,
}

impl Stretches {
    fn new(region: &Region, axis: usize, reach: usize) -> Self {
        let bounds = region.bounds();
        if bounds.voxel_count() / 16 < region.voxel_count() {
            return Self { starts: vec![(bounds.start()[axis], 0)], length: bounds.size()[axis] };
        }
        let extent = |span: &Span| (span.start[axis], span.start[axis] + if axis == 0 { span.length } else { 1 });
        let mut extents: Vec<(usize, usize)> = region.spans().iter().map(extent).collect();
        extents.dedup();
        extents.sort_unstable();
        let (mut starts, mut end) = (vec![(bounds.start()[axis], 0)], bounds.start()[axis]);
        let mut removed = end;
        for (first, last) in extents {
            if first > end + reach {
                removed += first - end - reach;
                starts.push((first, first - removed));
            }
            end = end.max(last);
        }
        Self { starts, length: end - removed }
    }

    fn position(&self, index: usize) -> usize {
        let (on_grid, in_box) = self.starts[self.starts.partition_point(|&(start, _)| start <= index) - 1];
        in_box + index - on_grid
    }
}
