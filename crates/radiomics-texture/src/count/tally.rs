//! Counting pairs of whole numbers, in a table where that is small and by sorting where it is not.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::LANES;
use super::block::Chunk;
use super::lanes::Numbers;
use crate::Cell;

/// The most cells a table may have, however many items there are.
const MAX_TABLE: usize = 1 << 24;
/// Up to this many cells for each item, scanning a table is quicker than sorting the items.
const CELLS_PER_ITEM: usize = 32;
/// The cells that 16 bits can tell apart.
const NARROW: usize = 1 << 16;
/// The number of chunks whose items are gathered before they are counted in one tight loop.
const BATCH: usize = 64;

/// Counts of `(row, column)` items. Draining leaves it empty, to be used again.
pub(super) struct Tally {
    /// The columns that the table holds; 0 if a table would be too large.
    width: usize,
    table: Vec<u32>,
    /// Where the table's second copy starts, or 0. Odd lanes count there, so that a common cell holds up fewer items.
    second_copy: usize,
    /// The items beyond the table, each as `row << 32 | column`.
    others: Vec<u64>,
    /// Room for the table positions and the rows of a batch of chunks.
    batch: Vec<u32>,
}

impl Tally {
    /// A tally for about `items` items with rows below `rows`, and columns mostly below `columns`.
    pub(super) fn new(rows: usize, columns: usize, items: usize) -> Self {
        let width = columns.next_multiple_of(LANES);
        let affordable = rows.saturating_mul(width) <= items.saturating_mul(CELLS_PER_ITEM).min(MAX_TABLE);
        let width = if affordable { width } else { 0 };
        let cells = rows * width;
        let second_copy = if 2 * cells <= NARROW && 4 * cells <= items { cells } else { 0 };
        Self { width, table: vec![0; cells + second_copy], second_copy, others: Vec::new(), batch: Vec::new() }
    }

    /// Whether [`Self::add_chunks`] can take lanes of 16 bits.
    pub(super) fn is_narrow(&self) -> bool {
        (1..=NARROW).contains(&self.table.len())
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: u32, column: u32) {
        if (column as usize) < self.width {
            self.table[row as usize * self.width + column as usize] += 1;
        } else {
            self.others.push(u64::from(row) << 32 | u64::from(column));
        }
    }

    /// Adds an item for each voxel of the chunks. `items` gives the rows and columns of the lanes at a position.
    ///
    /// Those columns must all be below the tally's `columns`.
    #[inline(always)]
    pub(super) fn add_chunks<S: Simd, V: Numbers<S>>(
        &mut self,
        simd: S,
        chunks: &[Chunk],
        mut items: impl FnMut(usize) -> [V; 2],
    ) {
        let (width, room, mut batch) = (self.width, chunks.len().min(BATCH) * LANES, std::mem::take(&mut self.batch));
        batch.resize(2 * room, 0);
        let (positions, listed_rows) = bytemuck::cast_slice_mut::<_, V::Element>(&mut batch).split_at_mut(room);
        let copies = V::from_fn(simd, |lane| V::lane(lane % 2 * self.second_copy));
        for chunks in chunks.chunks(BATCH) {
            let mut count = 0;
            for &Chunk { at, length } in chunks {
                let [rows, columns] = items(at);
                (rows * V::lane(width) + copies + columns).store_slice(&mut positions[count..count + LANES]);
                if width == 0 {
                    rows.store_slice(&mut listed_rows[count..count + LANES]);
                }
                count += length;
            }
            if width == 0 {
                let items = listed_rows.iter().zip(&positions[..count]);
                items.for_each(|(&row, &column)| self.add(row.into(), column.into()));
            } else {
                increment(&mut self.table, &positions[..count]);
            }
        }
        self.batch = batch;
    }

    /// The cells in order of position, with `row_offset` added to each row.
    pub(super) fn drain(&mut self, row_offset: u32) -> Vec<Cell> {
        let tabled = dispatch!(Level::new(), simd => drain_table(simd, self, row_offset));
        if self.others.is_empty() {
            return tabled;
        }
        sort(&mut self.others);
        let cell = |equal: &[u64]| Cell {
            row: (equal[0] >> 32) as u32 + row_offset,
            column: equal[0] as u32,
            count: equal.len() as f64,
        };
        let others: Vec<Cell> = self.others.chunk_by(u64::eq).map(cell).collect();
        self.others.clear();
        if tabled.is_empty() { others } else { Cell::add_weighted(&tabled, &others, 1.0) }
    }
}

/// Sorts items by counting their columns and then their rows, unless there are too few for that to be quicker.
fn sort(items: &mut Vec<u64>) {
    let all_bits = items.iter().fold(0, |bits, item| bits | item);
    let limits = [all_bits as u32, (all_bits >> 32) as u32].map(|bits| bits as usize + 1);
    if items.len() < limits[0] + limits[1] + 256 {
        return items.sort_unstable();
    }
    let mut sorted = vec![0; items.len()];
    for (limit, shift) in limits.into_iter().zip([0, 32]) {
        let (key, mut places) = (|item: u64| (item >> shift) as u32 as usize, vec![0; limit]);
        items.iter().for_each(|&item| places[key(item)] += 1);
        places.iter_mut().fold(0, |before, place| before + std::mem::replace(place, before));
        for &item in items.iter() {
            sorted[places[key(item)]] = item;
            places[key(item)] += 1;
        }
        std::mem::swap(items, &mut sorted);
    }
}

/// Adds 1 at each of the positions.
#[inline(never)]
pub(super) fn increment<P: Copy + Into<u32>>(table: &mut [u32], positions: &[P]) {
    // Consecutive voxels often share a cell. Taking turns from distant places spares each the wait for the last.
    let share = positions.len() / 4;
    let [first, second, third, fourth] = std::array::from_fn(|part| &positions[part * share..][..share]);
    for index in 0..share {
        for position in [first[index], second[index], third[index], fourth[index]] {
            table[position.into() as usize] += 1;
        }
    }
    positions[4 * share..].iter().for_each(|&position| table[position.into() as usize] += 1);
}

#[simd]
fn drain_table<S: Simd>(simd: S, tally: &mut Tally, row_offset: u32) -> Vec<Cell> {
    let (width, cells) = (tally.width, tally.table.len() - tally.second_copy);
    let (table, second) = tally.table.split_at_mut(cells);
    table.iter_mut().zip(second).for_each(|(count, more)| *count += std::mem::take(more));
    let mut cells = Vec::with_capacity((table.len() / 16).min(1024));
    for (counts, row) in table.chunks_exact_mut(width.max(1)).zip(row_offset..) {
        // Groups of 64 columns, since leaving the loop over a group's cells costs a mispredicted branch.
        for (counts, first_column) in counts.chunks_mut(64).zip((0..).step_by(64)) {
            let mut occupied = 0;
            for (index, lanes) in counts.as_chunks::<LANES>().0.iter().enumerate() {
                occupied |= u32x16::load_array_ref(simd, lanes).simd_ne(0).to_bitmask() << (index * LANES);
            }
            cells.extend((0..occupied.count_ones()).map(|_| {
                let column = occupied.trailing_zeros();
                occupied &= occupied - 1;
                Cell { row, column: first_column + column, count: std::mem::take(&mut counts[column as usize]).into() }
            }));
        }
    }
    cells
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use fearless_simd::u16x16;

    use super::*;

    #[test]
    fn every_way_of_counting_gives_the_cells_of_a_map() {
        const ITEMS: usize = 4000;
        // Two narrow copies, one narrow table, a wide table, a list sorted by counting, and one sorted by comparing.
        for side in [16, 200, 300, 1000, 60_000] {
            let item = |index: usize| [index * index % 4001 % side, index * 37 % 1009 % side].map(|part| part as u16);
            let mut expected = BTreeMap::new();
            (0..ITEMS).for_each(|index| *expected.entry(item(index)).or_insert(0.0) += 1.0);

            let mut tally = Tally::new(side, side, ITEMS);
            let chunks: Vec<Chunk> = (0..ITEMS).step_by(10).map(|at| Chunk { at, length: 10 }).collect();
            dispatch!(Level::new(), simd => {
                let items = |at: usize| [0, 1].map(|part| u16x16::from_fn(simd, |lane| item(at + lane)[part]));
                if tally.is_narrow() {
                    tally.add_chunks(simd, &chunks, items);
                } else {
                    tally.add_chunks(simd, &chunks, |at| items(at).map(u32x16::of));
                }
            });
            let found = tally.drain(0).into_iter().map(|cell| ([cell.row as u16, cell.column as u16], cell.count));
            assert!(found.eq(expected), "{side}");
        }
    }
}
