//! The vectors that the kernels work on.

use bytemuck::Pod;
use fearless_simd::{f32x16, f64x8, prelude::*, u16x16, u32x16};

/// The number of voxels that a kernel takes at a time.
pub(crate) const LANES: usize = 16;

/// The [`LANES`] cells from `at` onwards.
#[inline(always)]
pub(super) fn lanes<S: Simd>(simd: S, cells: &[u16], at: usize) -> u16x16<S> {
    // Given this check, whose bound is the same throughout a loop, the compiler drops the two that a range needs.
    let _ = &cells[..cells.len() - (LANES - 1)][at];
    u16x16::from_slice(simd, &cells[at..at + LANES])
}

/// [`LANES`] whole numbers: of 16 bits where those are enough, which halves the work, and otherwise of 32.
pub(crate) trait Numbers<S: Simd>: SimdInt<S, Element: Pod + Into<u32>> {
    fn of(lanes: u16x16<S>) -> Self;

    /// A number that fits in a lane.
    fn lane(number: usize) -> Self::Element;
}

impl<S: Simd> Numbers<S> for u16x16<S> {
    #[inline(always)]
    fn of(lanes: u16x16<S>) -> Self {
        lanes
    }

    #[inline(always)]
    fn lane(number: usize) -> u16 {
        number as u16
    }
}

impl<S: Simd> Numbers<S> for u32x16<S> {
    #[inline(always)]
    fn of(lanes: u16x16<S>) -> Self {
        let (low, high) = lanes.widen();
        low.combine(high)
    }

    #[inline(always)]
    fn lane(number: usize) -> u32 {
        number as u32
    }
}

/// Lanes that hold signed numbers of less than 25 bits, which pass through `f32` unchanged.
#[inline(always)]
pub(crate) fn to_f64<S: Simd>(lanes: u32x16<S>) -> [f64x8<S>; 2] {
    lanes.cast_signed().to_float::<f32x16<S>>().widen().into()
}
