//! A region's grey levels in the form that the kernels read.

use radiomics_core::{DiscretisedRegion, LevelCounts, Span};

use super::LANES;
use super::layout::Layout;
use crate::Direction;

/// A region's levels in a [`Layout`], as shades: 1 for the region's lowest level and upwards, and 0 outside.
///
/// Kernels visit only the region's chunks, so the memory under the empty parts of a large box is never touched.
#[derive(Debug)]
pub(crate) struct Block {
    pub(super) layout: Layout,
    pub(super) shades: Vec<u16>,
    pub(super) chunks: Vec<Chunk>,
    /// The number of voxels of each shade.
    pub(super) histogram: Vec<u32>,
    /// The shades that occur, with their numbers of voxels.
    pub(super) occurring: Vec<(u16, u32)>,
    /// A shade plus this is a level.
    pub(super) level_offset: u32,
    pub(crate) voxel_count: usize,
}

/// Up to [`LANES`] consecutive voxels of a span. A kernel computes all the lanes and keeps the first `length`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Chunk {
    pub(super) at: usize,
    pub(super) length: usize,
}

impl Block {
    /// A block in which steps of up to `reach` voxels can be taken.
    pub(crate) fn new(discretised: &DiscretisedRegion, reach: u32) -> Self {
        let mut block = Self::empty(Layout::new(discretised.region(), reach as usize));
        block.fill(discretised.region().spans(), discretised.levels(), discretised.counts());
        block
    }

    pub(super) fn empty(layout: Layout) -> Self {
        let shades = vec![0; layout.len()];
        Self {
            layout,
            shades,
            chunks: Vec::new(),
            histogram: Vec::new(),
            occurring: Vec::new(),
            level_offset: 0,
            voxel_count: 0,
        }
    }

    /// Puts at least one voxel in an empty block.
    pub(super) fn fill(&mut self, spans: &[Span], mut levels: &[u16], counts: &LevelCounts) {
        let level_offset = counts.lowest() - 1;
        (self.level_offset, self.voxel_count) = (level_offset.into(), levels.len());
        self.histogram = [&[0], counts.as_slice()].concat();
        self.occurring.clear();
        self.occurring.extend((0..=u16::MAX).zip(self.histogram.iter().copied()).filter(|&(_, voxels)| voxels > 0));
        self.chunks.reserve(levels.len() / LANES + spans.len());
        for cells in spans.iter().map(|span| self.layout.cells(span)) {
            let levels = levels.split_off(..cells.len()).unwrap_or_default();
            self.shades[cells.clone()].iter_mut().zip(levels).for_each(|(shade, level)| *shade = level - level_offset);
            self.chunks.extend(cells.clone().step_by(LANES).map(|at| Chunk { at, length: LANES.min(cells.end - at) }));
        }
    }

    pub(super) fn clear(&mut self) {
        self.chunks.drain(..).for_each(|Chunk { at, .. }| self.shades[at..at + LANES].fill(0));
    }

    /// The offsets of those directions that fit in the box.
    pub(super) fn offsets(&self, directions: &[Direction]) -> Vec<usize> {
        directions.iter().filter_map(|&direction| self.layout.offset(direction)).collect()
    }
}
