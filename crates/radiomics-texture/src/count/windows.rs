//! The windows around a region's voxels.

use std::array::from_fn;
use std::ops::Range;

use radiomics_core::{DiscretisedRegion, LevelCounts, Region, Span};

use super::Block;
use super::layout::Layout;
use crate::{Axis, Direction};

/// A block with room for a window around each voxel. A voxel is known by its position in the block.
#[derive(Debug)]
pub(crate) struct Windows {
    block: Block,
    /// How far a window reaches along each axis, which is never further than the region's box needs.
    radii: [usize; 3],
    /// How far from a window's first cell each of its rows starts.
    rows: Vec<usize>,
    /// The longest step that will be taken within a window.
    reach: usize,
}

/// The pairs in one direction that lie in a window, as columns along x.
#[derive(Debug)]
pub(crate) struct PairColumns {
    /// How far from the window's first cell the first voxels of the first column are.
    pub(crate) starts: Vec<usize>,
    /// The number of columns.
    pub(crate) width: usize,
    /// How far the second voxel of a pair is from the first.
    pub(crate) offset: usize,
}

impl Windows {
    /// Cubes, or squares within slices across `plane`, in which steps of up to `reach` will be taken.
    pub(crate) fn new(region: &DiscretisedRegion, radius: u32, plane: Option<Axis>, reach: u32) -> Self {
        let block = Block::new(region, radius);
        let flat = |axis: usize| plane.is_some_and(|plane| plane as usize == axis);
        let radii = from_fn(|axis| if flat(axis) { 0 } else { (radius as usize).min(block.layout.size[axis] - 1) });
        let rows = rows_of(&block.layout, radii.map(|radius| 0..2 * radius + 1));
        Self { block, radii, rows, reach: reach as usize }
    }

    /// Each position's level less a constant, and 0 outside the region.
    pub(crate) fn shades(&self) -> &[u16] {
        &self.block.shades
    }

    pub(crate) fn highest_shade(&self) -> usize {
        self.block.histogram.len() - 1
    }

    /// A shade plus this is a level.
    pub(crate) fn level_offset(&self) -> u32 {
        self.block.level_offset
    }

    /// The positions of a span that lies in the region.
    pub(crate) fn positions(&self, span: &Span) -> Range<usize> {
        self.block.layout.cells(span)
    }

    /// The values of the region's voxels, given in its order, by position.
    pub(crate) fn arrange(&self, region: &Region, mut values: &[f64]) -> Vec<f64> {
        let mut arranged = vec![0.0; self.block.shades.len()];
        for span in region.spans() {
            arranged[self.positions(span)].copy_from_slice(values.split_off(..span.length).unwrap_or_default());
        }
        arranged
    }

    /// The position of the first cell of the window around `centre`.
    pub(crate) fn corner(&self, centre: usize) -> usize {
        centre - (0..3).map(|axis| self.radii[axis] * self.block.layout.strides[axis]).sum::<usize>()
    }

    fn sides(&self) -> [usize; 3] {
        self.radii.map(|radius| 2 * radius + 1)
    }

    /// The positions of each row of the window around `centre`.
    fn rows(&self, centre: usize) -> impl Iterator<Item = Range<usize>> {
        let (corner, width) = (self.corner(centre), self.sides()[0]);
        self.rows.iter().map(move |row| corner + row..corner + row + width)
    }

    /// The position and level of each of the region's voxels in the window around `centre`.
    pub(crate) fn voxels(&self, centre: usize) -> impl Iterator<Item = (usize, u16)> {
        let shades = self.rows(centre).flatten().map(|at| (at, self.block.shades[at]));
        shades.filter(|&(_, shade)| shade > 0).map(|(at, shade)| (at, shade + self.block.level_offset as u16))
    }

    /// The pairs along a forward direction, if it fits in a window.
    pub(crate) fn pair_columns(&self, direction: Direction) -> Option<PairColumns> {
        let (step, sides) = (direction.step().map(|step| step as isize), self.sides());
        let firsts: [Range<usize>; 3] =
            from_fn(|axis| step[axis].min(0).unsigned_abs()..sides[axis].saturating_sub(step[axis].max(0) as usize));
        let offset = self.block.layout.offset(direction).filter(|_| firsts.iter().all(|range| !range.is_empty()))?;
        Some(PairColumns { width: firsts[0].len(), starts: rows_of(&self.block.layout, firsts), offset })
    }

    /// A block of the size of one window, for [`Self::load`].
    pub(crate) fn empty_block(&self) -> Block {
        Block::empty(Layout::of_box(self.sides(), self.reach))
    }

    /// Copies the window around `centre` to a block of its own, and lists its spans.
    pub(crate) fn load(&self, centre: usize, window: &mut Block, spans: &mut Vec<Span>, levels: &mut Vec<u16>) {
        spans.clear();
        levels.clear();
        let [_, height, depth] = self.sides();
        for (row, (y, z)) in self.rows(centre).zip((0..depth).flat_map(|z| (0..height).map(move |y| (y, z)))) {
            let mut x = 0;
            for shades in self.block.shades[row].split(|&shade| shade == 0) {
                if !shades.is_empty() {
                    spans.push(Span { start: [x, y, z], length: shades.len() });
                    levels.extend(shades.iter().map(|shade| shade + self.block.level_offset as u16));
                }
                x += shades.len() + 1;
            }
        }
        window.clear();
        window.fill(spans, levels, &LevelCounts::new(levels));
    }
}

/// How far from a corner the rows of a box start.
fn rows_of(layout: &Layout, [x, y, z]: [Range<usize>; 3]) -> Vec<usize> {
    let [_, row, slice] = layout.strides;
    z.flat_map(|z| y.clone().map(move |y| x.start + y * row + z * slice)).collect()
}
