//! Connected zones of one grey level, by labelling in one pass and uniting the labels that meet.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch, prelude::*, u16x16};
use fearless_simd_macros::simd;

use super::LANES;
use super::block::{Block, Chunk};
use super::lanes::lanes;
use super::tally::{Tally, increment};
use crate::{Axis, Cell, Direction};

/// The sizes and distances that are counted in a table; the few larger ones are sorted.
const COMMON_SIZES: usize = 32;
/// The number of chunks labelled between rounds of uniting.
const BATCH: usize = 64;

/// For each set of earlier neighbours, as bits in the order of [`Direction::ADJACENT`], one from each connected group.
///
/// Equal neighbours that touch each other are in one zone already, so a voxel need join only these.
static REPRESENTATIVES: [u16; 1 << 13] = {
    let mut touching = [0; 13];
    let mut pair = 0;
    while pair < 13 * 13 {
        let (a, b) = (Direction::ADJACENT[pair / 13].step(), Direction::ADJACENT[pair % 13].step());
        let touch = (a[0] - b[0]).abs() <= 1 && (a[1] - b[1]).abs() <= 1 && (a[2] - b[2]).abs() <= 1;
        touching[pair / 13] |= (touch as usize) << (pair % 13);
        pair += 1;
    }
    let mut table = [0; 1 << 13];
    let mut set = 1;
    while set < table.len() {
        let first = 1 << set.trailing_zeros();
        let (mut rest, mut frontier): (usize, usize) = (set ^ first, first);
        while frontier != 0 {
            let reached = touching[frontier.trailing_zeros() as usize] & rest;
            (rest, frontier) = (rest ^ reached, frontier & (frontier - 1) | reached);
        }
        table[set] = first as u16 | table[rest];
        set += 1;
    }
    table
};

/// A region's voxels in parts, each of which lies within one zone.
#[derive(Debug)]
pub(crate) struct Zones {
    /// Each voxel's part, in the region's order.
    parts: Vec<u32>,
    /// For each part an earlier part of its zone, or itself if it is the first.
    parents: Vec<u32>,
    /// Each part's shade.
    shades: Vec<u16>,
}

impl Zones {
    /// The zones of a block, which stay within slices across `plane` if there is one.
    pub(crate) fn new(block: &Block, plane: Option<Axis>) -> Self {
        let parts = Vec::with_capacity(block.voxel_count);
        let mut zones = Self { parts, parents: Vec::new(), shades: Vec::new() };
        let offset = |direction: Direction| block.layout.offset(direction).filter(|_| direction.stays_across(plane));
        dispatch!(Level::new(), simd => zones.label(simd, block, Direction::ADJACENT.map(offset)));
        zones
    }

    #[simd]
    fn label<S: Simd>(&mut self, simd: S, block: &Block, offsets: [Option<usize>; 13]) {
        // Reading a part that has only just been stored is slow. So the previous voxel, which is bit 0, and an empty set
        // of neighbours, which has 16 trailing zeros, both lead far back to a part that is not used.
        let farthest = offsets.into_iter().flatten().fold(0, usize::max);
        let offset_of_bit: [usize; 17] =
            std::array::from_fn(|bit| offsets.get(bit).copied().flatten().filter(|_| bit > 0).unwrap_or(farthest));
        let mut recent = vec![0; (farthest + 1).next_power_of_two()];
        let wrap = recent.len() - 1;
        let (mut batch, mut part) = (Batch::new(), 0);
        for chunks in block.chunks.chunks(BATCH) {
            let voxels = batch.fill(simd, block, chunks, &offsets);
            let (first_part, mut new_parts, mut meetings) = (self.parents.len(), 0, 0);
            // Free of branches, bar the rare voxel that joins three groups: lists are always written, and grow or not.
            for voxel in 0..voxels.min(Batch::LEN) {
                let at = batch.positions[voxel] as usize;
                let mut joined = REPRESENTATIVES[usize::from(batch.equal_neighbours[voxel]) % REPRESENTATIVES.len()];
                let earlier = recent[at.wrapping_sub(offset_of_bit[joined.trailing_zeros() as usize]) & wrap];
                let unless_continued = select_unpredictable(joined == 0, (first_part + new_parts) as u32, earlier);
                part = select_unpredictable(joined & 1 == 1, part, unless_continued);
                batch.new_shades[new_parts % Batch::LEN] = batch.shades[voxel];
                new_parts += usize::from(joined == 0);
                recent[at & wrap] = part;
                batch.parts[voxel] = part;
                joined &= joined.wrapping_sub(1);
                loop {
                    let other = recent[at.wrapping_sub(offset_of_bit[joined.trailing_zeros() as usize]) & wrap];
                    batch.meetings[meetings % batch.meetings.len()] = [part, other];
                    meetings += usize::from(joined != 0);
                    joined &= joined.wrapping_sub(1);
                    if joined == 0 {
                        break;
                    }
                }
            }
            self.parts.extend_from_slice(&batch.parts[..voxels]);
            self.shades.extend_from_slice(&batch.new_shades[..new_parts]);
            self.parents.extend(first_part as u32..(first_part + new_parts) as u32);
            // Most parts that meet share a parent already.
            let mut apart = 0;
            for index in 0..meetings {
                let [first, second] = batch.meetings[index].map(|part| self.parents[part as usize]);
                batch.meetings[apart] = [first, second];
                apart += usize::from(first != second);
            }
            batch.meetings[..apart].iter().for_each(|&parts| unite(&mut self.parents, parts));
        }
    }

    /// Zones by level and number of voxels.
    pub(crate) fn by_size(&self, block: &Block) -> Vec<Cell> {
        let mut sizes = vec![0; self.parents.len()];
        increment(&mut sizes, &self.parts);
        self.tally(block, sizes, u32::saturating_add)
    }

    /// Zones by level and the least of their voxels' `depths`, which are in the region's order.
    pub(crate) fn by_depth(&self, block: &Block, depths: &[u16]) -> Vec<Cell> {
        let mut least = vec![u32::MAX; self.parents.len()];
        for (&part, &depth) in self.parts.iter().zip(depths) {
            least[part as usize] = least[part as usize].min(depth.into());
        }
        self.tally(block, least, u32::min)
    }

    /// Combines the values of each zone's parts, and counts the zones by the result.
    fn tally(&self, block: &Block, mut values: Vec<u32>, combine: impl Fn(u32, u32) -> u32) -> Vec<Cell> {
        let mut tally = Tally::new(block.histogram.len(), COMMON_SIZES, values.len());
        for (part, (&parent, &shade)) in self.parents.iter().zip(&self.shades).enumerate().rev() {
            // A part that is not its zone's first is counted in column 0 and dropped, which spares a branch.
            let (value, is_first) = (values[part], parent as usize == part);
            values[parent as usize] = combine(values[parent as usize], value);
            tally.add(shade.into(), if is_first { value } else { 0 });
        }
        let mut cells = tally.drain(block.level_offset);
        cells.retain(|cell| cell.column > 0);
        cells
    }
}

/// The working lists for the voxels of [`BATCH`] chunks.
struct Batch {
    /// The low bits of each voxel's position in the block.
    positions: [u32; Self::LEN],
    shades: [u16; Self::LEN],
    /// A bit for each earlier neighbour of the same shade.
    equal_neighbours: [u16; Self::LEN],
    parts: [u32; Self::LEN],
    new_shades: [u16; Self::LEN],
    /// Parts that a voxel connects. It touches at most four groups.
    meetings: [[u32; 2]; 4 * Self::LEN],
}

impl Batch {
    const LEN: usize = BATCH * LANES;

    fn new() -> Self {
        Self {
            positions: [0; _],
            shades: [0; _],
            equal_neighbours: [0; _],
            parts: [0; _],
            new_shades: [0; _],
            meetings: [[0; 2]; _],
        }
    }

    /// Lists the chunks' voxels and returns their number.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, block: &Block, chunks: &[Chunk], offsets: &[Option<usize>; 13]) -> usize {
        let mut voxels = 0;
        for &Chunk { at, length } in chunks {
            let own = lanes(simd, &block.shades, at);
            let mut equal = u16x16::splat(simd, 0);
            for (bit, offset) in offsets.iter().enumerate() {
                if let Some(offset) = offset {
                    equal |=
                        lanes(simd, &block.shades, at - offset).simd_eq(own).to_vector().cast_unsigned() & 1 << bit;
                }
            }
            let positions: [u32; LANES] = std::array::from_fn(|lane| (at + lane) as u32);
            self.positions[voxels..][..LANES].copy_from_slice(&positions);
            own.store_slice(&mut self.shades[voxels..][..LANES]);
            equal.store_slice(&mut self.equal_neighbours[voxels..][..LANES]);
            voxels += length;
        }
        voxels
    }
}

/// Puts two parts in one zone, by Rem's algorithm with splicing.
fn unite(parents: &mut [u32], [mut first, mut second]: [u32; 2]) {
    loop {
        let (above_first, above_second) = (parents[first as usize], parents[second as usize]);
        if above_first == above_second {
            return;
        }
        let (later, other) = if above_first > above_second { (first, second) } else { (second, first) };
        let above_later = above_first.max(above_second);
        parents[later as usize] = above_first.min(above_second);
        if later == above_later {
            return;
        }
        (first, second) = (above_later, other);
    }
}
