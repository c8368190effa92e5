//! Interpolation one axis at a time, for grids whose axes are parallel.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::kernel::{MAX_TAPS, Taps};

/// Calls a function that is generic over the number of taps.
macro_rules! with_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            4 => $function::<4>($($argument),*),
            _ => $function::<MAX_TAPS>($($argument),*),
        }
    };
}

/// The taps of every target voxel along one axis.
pub(super) struct AxisTaps {
    /// Each voxel's taps as its kernel gives them.
    pub(super) taps: Vec<Taps>,
    /// The voxels that lie outside the image.
    pub(super) outside: Vec<usize>,
    /// The samples that the taps name.
    pub(super) samples: Range<usize>,
    /// The taps again, padded to `width` for each voxel and counting from the first sample.
    packed: Vec<(usize, f64)>,
    width: usize,
}

impl AxisTaps {
    /// With `averaging`, each voxel's weights are divided by their sum.
    pub(super) fn new(taps: Vec<Taps>, outside: Vec<usize>, averaging: bool) -> Self {
        let indices = || taps.iter().flat_map(Taps::as_slice).map(|&(index, _)| index);
        let samples = indices().min().unwrap_or(0)..indices().max().unwrap_or(0) + 1;
        let most = taps.iter().map(|taps| taps.as_slice().len()).max().unwrap_or(1);
        let width = if most <= 4 { most.next_power_of_two() } else { MAX_TAPS };
        let packed = taps.iter().map(Taps::as_slice).flat_map(|taps| {
            let total = if averaging { taps.iter().map(|&(_, weight)| weight).sum() } else { 1.0 };
            let padded = (0..width).map(|tap| taps.get(tap).copied().unwrap_or((taps[0].0, 0.0)));
            padded.map(move |(index, weight)| (index - samples.start, weight / total))
        });
        Self { packed: packed.collect(), taps, outside, samples, width }
    }

    fn packed(&self, voxel: usize) -> &[(usize, f64)] {
        &self.packed[voxel * self.width..][..self.width]
    }
}

/// The source slices that the last target slice was made from, already interpolated along x and y.
#[derive(Default)]
pub(super) struct RecentSlices {
    slices: Vec<(usize, Vec<f64>)>,
    rows: Vec<f64>,
}

impl RecentSlices {
    /// Interpolates slice `slice` of the target box into `target`. `read` gives the samples of a source slice.
    pub(super) fn interpolate<S: AsRef<[f64]>, E>(
        &mut self,
        [x, y, z]: &[AxisTaps; 3],
        slice: usize,
        read: impl Fn(usize) -> Result<S, E>,
        target: &mut [f64],
    ) -> Result<(), E> {
        let taps = z.packed(slice);
        for &(index, _) in taps {
            if self.slices.iter().all(|&(held, _)| held != index) {
                let stale = self.slices.iter().position(|(held, _)| taps.iter().all(|(needed, _)| needed != held));
                let mut values = stale.map_or_else(|| vec![0.0; target.len()], |at| self.slices.swap_remove(at).1);
                self.interpolate_in_plane(x, y, read(z.samples.start + index)?.as_ref(), &mut values);
                self.slices.push((index, values));
            }
        }
        let held = |index| self.slices.iter().find(|(held, _)| *held == index).map_or(&[][..], |(_, values)| values);
        dispatch!(Level::new(), _ => with_width!(z.width, across_rows(taps, held, target)));
        Ok(())
    }

    fn interpolate_in_plane(&mut self, x: &AxisTaps, y: &AxisTaps, samples: &[f64], target: &mut [f64]) {
        let width = x.taps.len();
        self.rows.resize(width * y.samples.len(), 0.0);
        with_width!(x.width, along_rows(x, samples, &mut self.rows));
        dispatch!(Level::new(), _ => for (voxel, row) in target.chunks_mut(width).enumerate() {
            with_width!(y.width, across_rows(y.packed(voxel), |index| &self.rows[index * width..], row));
        });
    }
}

/// Takes four rows at a time, which share the reading and checking of the taps.
fn along_rows<const N: usize>(x: &AxisTaps, samples: &[f64], target: &mut [f64]) {
    let (length, width) = (x.samples.len(), x.taps.len());
    let (mut samples, mut targets) = (samples.chunks_exact(4 * length), target.chunks_exact_mut(4 * width));
    for (samples, target) in samples.by_ref().zip(&mut targets) {
        along_some_rows::<N, 4>(x, samples, target);
    }
    for (samples, target) in samples.remainder().chunks(length).zip(targets.into_remainder().chunks_mut(width)) {
        along_some_rows::<N, 1>(x, samples, target);
    }
}

#[inline(always)]
fn along_some_rows<const N: usize, const ROWS: usize>(x: &AxisTaps, samples: &[f64], mut target: &mut [f64]) {
    let (length, packed) = (x.samples.len(), x.packed.as_chunks::<N>().0);
    let rows: [&[f64]; ROWS] = from_fn(|row| &samples[row * length..][..length]);
    let mut targets: [&mut [f64]; ROWS] =
        from_fn(|_| &mut target.split_off_mut(..packed.len()).unwrap_or_default()[..packed.len()]);
    for (voxel, taps) in packed.iter().enumerate() {
        for (row, target) in rows.iter().zip(&mut targets) {
            target[voxel] = blend::<N>(from_fn(|tap| taps[tap].1), from_fn(|tap| row[taps[tap].0]));
        }
    }
}

#[inline(always)]
fn across_rows<'a, const N: usize>(taps: &[(usize, f64)], row: impl Fn(usize) -> &'a [f64], target: &mut [f64]) {
    let rows: [&[f64]; N] = from_fn(|tap| &row(taps[tap].0)[..target.len()]);
    let weights: [f64; N] = from_fn(|tap| taps[tap].1);
    for index in 0..target.len() {
        target[index] = blend(weights, from_fn(|tap| rows[tap][index]));
    }
}

/// The weighted sum. Two weights always add up to 1, and the form used for them keeps a constant exactly constant.
#[inline]
pub(super) fn blend<const N: usize>(weights: [f64; N], values: [f64; N]) -> f64 {
    match N {
        1 => values[0],
        2 => values[0] + (values[1] - values[0]) * weights[1],
        _ => (1..N).fold(weights[0] * values[0], |sum, tap| sum + weights[tap] * values[tap]),
    }
}
