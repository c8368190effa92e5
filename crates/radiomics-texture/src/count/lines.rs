//! Pairs and runs along a direction, counted together.
//!
//! Each voxel is compared with the one a step behind it. If their levels differ, that is a pair for the co-occurrence
//! matrix. If not, the voxel extends a streak, and is counted by the number of equal voxels in line behind it. The
//! streaks give both the matrix's diagonal and the run lengths, so one count for each voxel serves both families.

use fearless_simd::{Level, dispatch, prelude::*, u16x16, u32x16};
use fearless_simd_macros::simd;
use radiomics_core::Span;

use super::LANES;
use super::block::Block;
use super::lanes::{Numbers, lanes};
use super::tally::Tally;
use crate::{Cell, Direction};

/// What one direction yields.
#[derive(Debug, Clone)]
pub(crate) struct LineCounts {
    /// Pairs of levels. Unless they are ordered, the higher level is the row.
    pub(crate) pairs: Vec<Cell>,
    /// Runs by level and length.
    pub(crate) runs: Vec<Cell>,
}

/// Counts one block along one direction after another, in the same buffers.
pub(crate) struct LineCounter<'a> {
    block: &'a Block,
    ordered: bool,
    /// A row is a shade. A column is the partner's shade, or the highest shade plus the streak.
    tally: Tally,
    streaks: Vec<u32>,
}

impl<'a> LineCounter<'a> {
    pub(crate) fn new(block: &'a Block, ordered: bool) -> Self {
        let shades = block.histogram.len();
        let tally = Tally::new(shades, shades + block.layout.longest_side(), block.voxel_count);
        Self { block, ordered, tally, streaks: Vec::new() }
    }

    /// Counts along a direction within the block's reach. Ordered pairs have the earlier voxel's level as their row.
    pub(crate) fn count(&mut self, direction: Direction) -> LineCounts {
        if let Some(offset) = self.block.layout.offset(direction) {
            self.streaks.resize(self.streaks.len().max(ring_len(self.block, offset)), 0);
            let along_x = direction.step()[1..] == [0, 0];
            dispatch!(Level::new(), simd => match (self.tally.is_narrow(), along_x) {
                (true, false) => self.scan::<_, u16x16<_>, false>(simd, offset),
                (true, true) => self.scan::<_, u16x16<_>, true>(simd, offset),
                (false, false) => self.scan::<_, u32x16<_>, false>(simd, offset),
                (false, true) => self.scan::<_, u32x16<_>, true>(simd, offset),
            });
        }
        let cells = self.tally.drain(self.block.level_offset);
        self.unpack(&cells)
    }

    #[simd]
    fn scan<S: Simd, V: Numbers<S>, const ALONG_X: bool>(&mut self, simd: S, offset: usize) {
        let (shades, highest_shade) = (self.block.shades.as_slice(), V::lane(self.block.histogram.len() - 1));
        let mut ring = Ring(&mut bytemuck::cast_slice_mut(&mut self.streaks)[..ring_len(self.block, offset)]);
        let (zero, one) = (V::splat(simd, V::lane(0)), V::splat(simd, V::lane(1)));
        let ordered = self.ordered;
        self.tally.add_chunks(
            simd,
            &self.block.chunks,
            #[inline(always)]
            move |at| {
                let (own, behind) = (V::of(lanes(simd, shades, at)), V::of(lanes(simd, shades, at - offset)));
                let equal = own.simd_eq(behind);
                let streaks = match (ALONG_X, offset) {
                    (false, _) => equal.select(V::from_slice(simd, ring.lanes(at - offset)) + one, zero),
                    (true, 1) => streaks_within(simd, equal, ring.last_before(at)),
                    // Only adjacent voxels make runs, so any streak will do to count the equal pairs.
                    (true, _) => one,
                };
                ring.store(at, streaks.as_slice());
                let (rows, columns) = if ordered { (behind, own) } else { (own.max(behind), own.min(behind)) };
                [rows, equal.select(streaks + highest_shade, columns)]
            },
        );
    }

    fn unpack(&self, mut cells: &[Cell]) -> LineCounts {
        let (level_offset, highest_shade) = (self.block.level_offset, self.block.histogram.len() as u32 - 1);
        let mut counts = LineCounts {
            pairs: Vec::with_capacity(cells.len()),
            runs: Vec::with_capacity(self.block.occurring.len() + 8),
        };
        for &(shade, voxels) in &self.block.occurring {
            let row = u32::from(shade) + level_offset;
            // Shade 0, as a row or as a column, is a partner outside the region.
            cells = &cells[count_while(cells, |cell| (cell.row, cell.column) <= (row, 0))..];
            let in_row = cells.split_off(..count_while(cells, |cell| cell.row == row)).unwrap_or_default();
            let (unequal, streaks) = in_row.split_at(count_while(in_row, |cell| cell.column <= highest_shade));
            let (darker, brighter) = unequal.split_at(count_while(unequal, |cell| cell.column + level_offset < row));
            let equal: f64 = streaks.iter().map(|cell| cell.count).sum();

            let pair = |cell: &Cell| Cell { column: cell.column + level_offset, ..*cell };
            counts.pairs.extend(darker.iter().map(pair));
            counts.pairs.extend((equal > 0.0).then_some(Cell { row, column: row, count: equal }));
            counts.pairs.extend(brighter.iter().map(pair));

            // Each run longer than `n` has one voxel with a streak of `n`.
            let mut at_least = f64::from(voxels) - equal;
            for (longer, length) in streaks.iter().map(|cell| cell.count).chain([0.0]).zip(1..) {
                counts.runs.extend((at_least > longer).then_some(Cell {
                    row,
                    column: length,
                    count: at_least - longer,
                }));
                at_least = longer;
            }
        }
        counts
    }
}

fn count_while(cells: &[Cell], condition: impl Fn(&Cell) -> bool) -> usize {
    cells.iter().take_while(|cell| condition(cell)).count()
}

/// The streaks of consecutive voxels, of which some `continue_run`, where `carried` precedes the first lane.
#[inline(always)]
fn streaks_within<S: Simd, V: Numbers<S>>(simd: S, continue_run: V::Mask, carried: V::Element) -> V {
    let (positions, zero) = (V::from_fn(simd, |lane| V::lane(lane + 1)), V::lane(0));
    let mut last_break = continue_run.select(V::splat(simd, zero), positions);
    last_break = last_break.max(last_break.shift_elements_right::<1>(zero));
    last_break = last_break.max(last_break.shift_elements_right::<2>(zero));
    last_break = last_break.max(last_break.shift_elements_right::<4>(zero));
    last_break = last_break.max(last_break.shift_elements_right::<8>(zero));
    last_break.simd_eq(zero).select(positions + carried, positions - last_break)
}

/// The length of a [`Ring`] that reaches back by `offset`. Going round is slow, so only a small block has a short one.
fn ring_len(block: &Block, offset: usize) -> usize {
    (offset + 2 * LANES).max(block.voxel_count.min(2048)).next_power_of_two() + LANES
}

/// The streaks of the latest cells of a block. Its first [`LANES`] entries are repeated at its end.
///
/// Stale entries do no harm: a streak is used only where its voxel is in the region, and so has just been stored.
struct Ring<'a, T>(&'a mut [T]);

impl<T: Copy> Ring<'_, T> {
    #[inline(always)]
    fn position(&self, at: usize) -> usize {
        at & (self.0.len() - LANES - 1)
    }

    #[inline(always)]
    fn last_before(&self, at: usize) -> T {
        self.0[self.position(at - 1)]
    }

    #[inline(always)]
    fn lanes(&self, at: usize) -> &[T] {
        &self.0[self.position(at)..][..LANES]
    }

    #[inline(always)]
    fn store(&mut self, at: usize, streaks: &[T]) {
        let (position, period) = (self.position(at), self.0.len() - LANES);
        self.0[position..][..LANES].copy_from_slice(streaks);
        if position < LANES {
            self.0.copy_within(..LANES, period);
        } else if position + LANES > period {
            self.0.copy_within(period.., 0);
        }
    }
}

/// Whether any line in an adjacent direction passes through two of the spans' voxels, however far apart.
pub(crate) fn has_line_of_two(spans: &[Span], direction: Direction) -> bool {
    let step = direction.step().map(i64::from);
    let axis = step.iter().position(|&step| step != 0).unwrap_or_default();
    let is_flat = |axis: usize| spans.iter().all(|span| span.start[axis] == spans[0].start[axis]);
    if (1..3).any(|axis| step[axis] != 0 && is_flat(axis)) {
        return false;
    }
    // A line is known by where it crosses the plane at index 0 of an axis that it moves along.
    let crossing = |voxel: [usize; 3]| [0, 1, 2].map(|a| voxel[a] as i64 - voxel[axis] as i64 * step[axis] * step[a]);
    let mut lines = std::collections::HashSet::new();
    let mut voxels =
        spans.iter().flat_map(|&Span { start: [x, y, z], length }| (x..x + length).map(move |x| [x, y, z]));
    !voxels.all(|voxel| lines.insert(crossing(voxel)))
}
