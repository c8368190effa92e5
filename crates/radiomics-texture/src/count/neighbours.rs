//! Each voxel against all its neighbours: dependence counts and grey tone differences.

use fearless_simd::{Level, dispatch, prelude::*, u16x16, u32x16};
use fearless_simd_macros::simd;

use super::LANES;
use super::block::{Block, Chunk, lanes, widen};
use super::tally::Tally;
use crate::{Cell, Convention, Direction, Tone};

/// So many offsets, each taken both ways, cannot overflow a 16-bit sum of bytes.
const GROUP: usize = 128;

/// Voxels by level and by 1 + the number of neighbours, along and against `directions`, within `tolerance` of it.
pub(crate) fn dependences(block: &Block, directions: &[Direction], tolerance: u16) -> Vec<Cell> {
    let offsets = block.offsets(directions);
    let mut tally = Tally::new(block.histogram.len(), 2 * offsets.len() + 2, block.region.voxel_count());
    dispatch!(Level::new(), simd => count_dependences(simd, block, &offsets, tolerance, &mut tally));
    tally.drain(block.level_offset)
}

#[simd]
fn count_dependences<S: Simd>(simd: S, block: &Block, offsets: &[usize], tolerance: u16, tally: &mut Tally) {
    let (shades, zero) = (block.shades.as_slice(), u16x16::splat(simd, 0));
    for &Chunk { at, length } in &block.chunks {
        let own = lanes(simd, shades, at);
        let lowest = own.saturating_sub(tolerance).max(1);
        let range = own.saturating_add(tolerance) - lowest;
        let mut dependence = u32x16::splat(simd, 1);
        for offsets in offsets.chunks(GROUP) {
            let mut alike = zero;
            for offset in offsets {
                for neighbour in [lanes(simd, shades, at - offset), lanes(simd, shades, at + offset)] {
                    // A shade below the lowest wraps round to above the range, and a true lane is −1.
                    alike -= (neighbour - lowest).simd_le(range).to_vector().cast_unsigned();
                }
            }
            dependence += widen(alike);
        }
        tally.add_lanes(widen(own), dependence, length);
    }
}

/// For each level, its voxels' differences from the mean of their neighbours along and against `directions`.
pub(crate) fn tones(block: &Block, directions: &[Direction], convention: Convention) -> Vec<Tone> {
    let mut sums = ToneSums { differences: vec![[0.0; 4]; block.histogram.len()], isolated: Vec::new() };
    dispatch!(Level::new(), simd => sum_differences(simd, block, &block.offsets(directions), &mut sums));
    let mut counts = block.histogram.clone();
    if convention != Convention::Pyradiomics {
        sums.isolated.iter().for_each(|&shade| counts[usize::from(shade)] -= 1);
    }
    let rows = counts.into_iter().zip(sums.differences).zip(block.level_offset..).filter(|((count, _), _)| *count > 0);
    rows.map(|((count, parts), level)| Tone { level: level.into(), count, difference: parts.iter().sum() }).collect()
}

struct ToneSums {
    /// For each shade, in four parts so that equal neighbours do not wait for each other's sums.
    differences: Vec<[f64; 4]>,
    /// The shades of the voxels without neighbours.
    isolated: Vec<u16>,
}

#[simd]
fn sum_differences<S: Simd>(simd: S, block: &Block, offsets: &[usize], sums: &mut ToneSums) {
    let (shades, zero) = (block.shades.as_slice(), u16x16::splat(simd, 0));
    for &Chunk { at, length } in &block.chunks {
        let own = lanes(simd, shades, at);
        let (mut excess, mut neighbours, mut any) = ([0.0; LANES], [0.0; LANES], zero);
        for offsets in offsets.chunks(GROUP) {
            let (mut count, mut wrapped, mut high_bytes) = (zero, zero, zero);
            for offset in offsets {
                for neighbour in [lanes(simd, shades, at - offset), lanes(simd, shades, at + offset)] {
                    count += neighbour.min(1);
                    wrapped += neighbour;
                    high_bytes += neighbour >> 8;
                }
            }
            let sum = (widen(high_bytes) << 8) + widen(wrapped - (high_bytes << 8));
            let (more_excess, more) = ((sum - widen(own) * widen(count)).cast_signed(), widen(count).cast_signed());
            for lane in 0..LANES {
                excess[lane] += f64::from(more_excess[lane]);
                neighbours[lane] += f64::from(more[lane]);
            }
            any |= count;
        }
        let differences: [f64; LANES] = std::array::from_fn(|lane| excess[lane].abs() / neighbours[lane].max(1.0));
        // Lanes past the chunk go to shade 0, which is no level.
        let kept = u16x16::from_fn(simd, |lane| lane as u16).simd_lt(length as u16);
        for (lane, shade) in kept.select(own, zero).to_array().into_iter().enumerate() {
            sums.differences[usize::from(shade)][lane % 4] += differences[lane];
        }
        if (kept & any.simd_eq(0)).any_true() {
            sums.isolated.extend((0..length).filter(|&lane| any[lane] == 0).map(|lane| own[lane]));
        }
    }
}
