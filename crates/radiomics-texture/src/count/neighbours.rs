//! Each voxel against all its neighbours: dependence counts and grey tone differences.

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u16x16, u32x16};
use fearless_simd_macros::simd;

use super::block::{Block, Chunk};
use super::lanes::{Numbers, lanes, to_f64};
use super::tally::Tally;
use crate::{Cell, Convention, Direction, Tone};

/// Voxels by level and by 1 + the number of neighbours, along and against `directions`, within `tolerance` of it.
pub(crate) fn dependences(block: &Block, directions: &[Direction], tolerance: u16) -> Vec<Cell> {
    let offsets = block.offsets(directions);
    let mut tally = Tally::new(block.histogram.len(), 2 * offsets.len() + 2, block.voxel_count);
    dispatch!(Level::new(), simd => match tally.is_narrow() {
        true => count_dependences::<_, u16x16<_>>(simd, block, &offsets, tolerance, &mut tally),
        false => count_dependences::<_, u32x16<_>>(simd, block, &offsets, tolerance, &mut tally),
    });
    tally.drain(block.level_offset)
}

#[simd]
fn count_dependences<S: Simd, V: Numbers<S>>(
    simd: S,
    block: &Block,
    offsets: &[usize],
    tolerance: u16,
    tally: &mut Tally,
) {
    let (shades, zero) = (block.shades.as_slice(), u16x16::splat(simd, 0));
    tally.add_chunks(
        simd,
        &block.chunks,
        #[inline(always)]
        |at| {
            let own = lanes(simd, shades, at);
            let lowest = own.saturating_sub(tolerance).max(1);
            let range = own.saturating_add(tolerance) - lowest;
            let mut dependence = V::splat(simd, V::lane(1));
            for offsets in offsets.chunks(usize::from(u16::MAX / 2)) {
                let mut alike = zero;
                for offset in offsets {
                    for neighbour in [lanes(simd, shades, at - offset), lanes(simd, shades, at + offset)] {
                        // A shade below the lowest wraps round to above the range, and a true lane is −1.
                        alike -= (neighbour - lowest).simd_le(range).to_vector().cast_unsigned();
                    }
                }
                dependence += V::of(alike);
            }
            [V::of(own), dependence]
        },
    );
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
    let steps: Vec<usize> = offsets.iter().flat_map(|&offset| [offset.wrapping_neg(), offset]).collect();
    // So many shades cannot overflow a sum of 16 bits.
    let groups: Vec<&[usize]> = steps.chunks(usize::from(u16::MAX) / (block.histogram.len() - 1)).collect();
    let by_shade = sums.differences.as_mut_slice();
    for &Chunk { at, length } in &block.chunks {
        let own = lanes(simd, shades, at);
        let (mut excess, mut neighbours, mut any) = ([f64x8::splat(simd, 0.0); 2], [f64x8::splat(simd, 0.0); 2], zero);
        for &steps in &groups {
            let (mut count, mut sum) = (u16x16::splat(simd, steps.len() as u16), zero);
            for &step in steps {
                let neighbour = lanes(simd, shades, at.wrapping_add(step));
                // A true lane is −1.
                count += neighbour.simd_eq(0).to_vector().cast_unsigned();
                sum += neighbour;
            }
            let (more_excess, more) = (to_f64(u32x16::of(sum) - u32x16::of(own * count)), to_f64(u32x16::of(count)));
            excess = [excess[0] + more_excess[0], excess[1] + more_excess[1]];
            neighbours = [neighbours[0] + more[0], neighbours[1] + more[1]];
            any |= count;
        }
        let differences = [excess[0].abs() / neighbours[0].max(1.0), excess[1].abs() / neighbours[1].max(1.0)];
        // Lanes past the chunk go to shade 0, which is no level.
        let kept = u16x16::from_fn(simd, |lane| lane as u16).simd_lt(length as u16);
        for (lane, shade) in kept.select(own, zero).to_array().into_iter().enumerate() {
            by_shade[usize::from(shade)][lane % 4] += differences[lane / 8][lane % 8];
        }
        if (kept & any.simd_eq(0)).any_true() {
            sums.isolated.extend((0..length).filter(|&lane| any[lane] == 0).map(|lane| own[lane]));
        }
    }
}
