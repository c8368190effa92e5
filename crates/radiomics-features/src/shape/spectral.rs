//! The pair sums of Moran's I and Geary's C, from Fourier transforms along x and y.
//!
//! Each sum is a quadratic form of a convolution with `1/r`. By Parseval's theorem it is a weighted sum over the
//! spectra of three fields (the mask, the deviations and their squares), so nothing is transformed back. Along z, the
//! slices are paired directly: that costs less than a third transform, and empty slices cost nothing.
//!
//! Along x the frequencies are the half-integers. Half of them mirror the others, and those that are `2 · sweeps`
//! apart come from one short transform of the folded row. A large box is thus covered in several sweeps, each of which
//! holds only its own share of the spectrum.

use std::f64::consts::PI;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use radiomics_core::Region;
use radiomics_preprocess::fft::good_length;
use rayon::prelude::*;
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use super::autocorrelation::{PairSums, total};

/// A sweep holds up to 56 bytes for each of its share of the box's voxels.
const VOXELS_PER_SWEEP: usize = 1 << 21;
/// Each sweep works out the kernel anew, so their number has a limit.
const MAX_SWEEPS: usize = 16;
/// Rows that are transformed together, so that each frequency's list grows by whole cache lines.
const BATCH: usize = 8;

pub(super) fn pair_sums(region: &Region, deviations: &[f64]) -> PairSums {
    in_sweeps(region, deviations, region.bounds().voxel_count().div_ceil(VOXELS_PER_SWEEP).min(MAX_SWEEPS))
}

pub(super) fn in_sweeps(region: &Region, deviations: &[f64], sweeps: usize) -> PairSums {
    let field = Field::new(region, deviations);
    let mut planner = FftPlanner::new();
    let along_x = planner.plan_fft_forward(good_length(field.size[0].div_ceil(sweeps)));
    // The longest steps forwards and backwards have the same weight, so they can share a place.
    let along_y = planner.plan_fft_forward(good_length((2 * field.size[1] - 2).max(4)));
    let period = 2 * sweeps * along_x.len();
    let (mut sweep, mut parts) =
        (Sweep { field: &field, along_x, along_y, rows: Vec::new(), kernel: Vec::new() }, Vec::new());
    for index in 0..sweeps {
        let turn = -2.0 * PI * (index as f64 + 0.5) / period as f64;
        let twiddles: Vec<Complex64> = (0..field.size[0]).map(|x| Complex64::cis(turn * x as f64)).collect();
        sweep.transform_rows(&twiddles);
        dispatch!(Level::new(), _ => sweep.transform_kernel_rows(&twiddles));
        let frequencies = (0..sweep.along_x.len()).into_par_iter().with_min_len(16);
        parts.push(total(&frequencies.map_init(|| Plane::new(&sweep), Plane::sums_at).collect::<Vec<_>>()));
    }
    total(&parts).map(|sum| 2.0 * sum / (period * sweep.along_y.len()) as f64)
}

/// The region's voxels in its box, turned so that z is not much longer than the shortest axis.
struct Field {
    size: [usize; 3],
    spacing_mm: [f64; 3],
    /// Each voxel's x and deviation, row after row.
    voxels: Vec<(usize, f64)>,
    /// The y and z of each row with voxels, and their number.
    rows: Vec<([usize; 2], usize)>,
    /// The z of each slice with voxels.
    slices: Vec<usize>,
    /// The distances in slices that occur between them.
    gaps: Vec<usize>,
}

impl Field {
    fn new(region: &Region, deviations: &[f64]) -> Self {
        let (start, size) = (region.bounds().start(), region.bounds().size());
        let mut axes = [0, 1, 2];
        let turned = size[2] > 2 * size[0].min(size[1]);
        if turned {
            axes.sort_by_key(|&axis| std::cmp::Reverse(size[axis]));
        }
        let (mut voxels, mut rows) = (Vec::with_capacity(deviations.len()), Vec::new());
        let add = |([z, y, x], &deviation): ([usize; 3], &f64)| {
            match rows.last_mut() {
                Some((place, count)) if *place == [y, z] => *count += 1,
                _ => rows.push(([y, z], 1)),
            }
            voxels.push((x, deviation));
        };
        let [x, y, z] = axes;
        let placed = region.voxels().map(|voxel| [voxel[z] - start[z], voxel[y] - start[y], voxel[x] - start[x]]);
        if turned {
            let mut sorted: Vec<_> = placed.zip(deviations).collect();
            sorted.sort_by_key(|&(place, _)| place);
            sorted.into_iter().for_each(add);
        } else {
            placed.zip(deviations).for_each(add);
        }

        let mut slices: Vec<usize> = rows.iter().map(|&([_, z], _)| z).collect();
        slices.dedup();
        let occurs = |gap: &usize| slices.iter().any(|z| slices.binary_search(&(z + gap)).is_ok());
        let gaps = (0..size[axes[2]]).filter(occurs).collect();
        let spacing_mm = axes.map(|axis| region.grid().spacing_mm()[axis]);
        Self { size: axes.map(|axis| size[axis]), spacing_mm, voxels, rows, slices, gaps }
    }
}

/// The spectra along x, at one sweep's frequencies.
struct Sweep<'a> {
    field: &'a Field,
    along_x: Arc<dyn Fft<f64>>,
    along_y: Arc<dyn Fft<f64>>,
    /// Indexed by frequency, row and field.
    rows: Vec<Vec<[Complex64; 3]>>,
    /// Indexed by frequency, gap and distance along y. The kernel is even, so its spectrum is real.
    kernel: Vec<Vec<f64>>,
}

impl Sweep<'_> {
    /// Multiplies each row by `twiddles`, which shifts its frequencies, folds it to the transform's length and
    /// transforms it.
    fn transform_rows(&mut self, twiddles: &[Complex64]) {
        let (field, length) = (self.field, self.along_x.len());
        let mut scratch = vec![Complex64::ZERO; self.along_x.get_inplace_scratch_len()];
        let folded: Vec<usize> = (0..twiddles.len()).map(|x| x % length).collect();

        make_room(&mut self.rows, length, field.rows.len());
        let (mut voxels, mut batch) = (field.voxels.iter(), Vec::new());
        for rows in field.rows.chunks(BATCH) {
            batch.clear();
            batch.resize(3 * length * rows.len(), Complex64::ZERO);
            for (&(_, count), lines) in rows.iter().zip(batch.chunks_exact_mut(3 * length)) {
                for &(x, deviation) in voxels.by_ref().take(count) {
                    let (place, twiddle) = (folded[x], twiddles[x]);
                    lines[place] += twiddle;
                    lines[place + length] += twiddle * deviation;
                    lines[place + 2 * length] += twiddle * (deviation * deviation);
                }
            }
            self.along_x.process_with_scratch(&mut batch, &mut scratch);
            for (frequency, rows) in self.rows.iter_mut().enumerate() {
                let fields = |lines: &[Complex64]| std::array::from_fn(|kind| lines[kind * length + frequency]);
                rows.extend(batch.chunks_exact(3 * length).map(fields));
            }
        }
    }

    /// The same for the rows of the kernel.
    #[inline(always)]
    fn transform_kernel_rows(&mut self, twiddles: &[Complex64]) {
        let (field, length) = (self.field, self.along_x.len());
        let mut scratch = vec![Complex64::ZERO; self.along_x.get_inplace_scratch_len()];
        let square_mm2 = |axis: usize, steps: usize| (steps as f64 * field.spacing_mm[axis]).powi(2);
        let along_mm2: Vec<f64> = (0..twiddles.len()).map(|x| square_mm2(0, x)).collect();
        let (mut weights, mut batch) = (along_mm2.clone(), Vec::new());
        make_room(&mut self.kernel, length, field.size[1] * field.gaps.len());
        let rows: Vec<_> = field.gaps.iter().flat_map(|&gap| (0..field.size[1]).map(move |y| (gap, y))).collect();
        for rows in rows.chunks(2 * BATCH) {
            batch.clear();
            batch.resize(length * rows.len(), Complex64::ZERO);
            for (&(gap, y), line) in rows.iter().zip(batch.chunks_exact_mut(length)) {
                // A step along x stands for its mirror image too, and a gap for both orders of its slices.
                let (across_mm2, copies) = (square_mm2(1, y) + square_mm2(2, gap), if gap == 0 { 1.0 } else { 2.0 });
                for (weight, mm2) in weights.iter_mut().zip(&along_mm2) {
                    *weight = 2.0 * copies / (mm2 + across_mm2).sqrt();
                }
                weights[0] = if gap + y == 0 { 0.0 } else { weights[0] / 2.0 };
                for (weights, twiddles) in weights.chunks(length).zip(twiddles.chunks(length)) {
                    for ((sum, weight), twiddle) in line.iter_mut().zip(weights).zip(twiddles) {
                        *sum += twiddle * weight;
                    }
                }
            }
            self.along_x.process_with_scratch(&mut batch, &mut scratch);
            for (frequency, gains) in self.kernel.iter_mut().enumerate() {
                gains.extend(batch.chunks_exact(length).map(|line| line[frequency].re));
            }
        }
    }
}

/// Leaves `count` empty lists with room for `length` items each.
fn make_room<T>(lists: &mut Vec<Vec<T>>, count: usize, length: usize) {
    lists.resize_with(count, || Vec::with_capacity(length));
    lists.iter_mut().for_each(Vec::clear);
}

/// The real and imaginary parts of four neighbouring frequencies along y.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f64; 8]);

/// Room for the spectra along y at one frequency along x.
struct Plane<'a> {
    sweep: &'a Sweep<'a>,
    lines: Vec<Complex64>,
    scratch: Vec<Complex64>,
    /// Indexed by block of frequencies, slice and field.
    spectra: Vec<[Lanes; 3]>,
    /// Indexed by block of frequencies and gap.
    gains: Vec<Lanes>,
    level: Level,
}

impl<'a> Plane<'a> {
    fn new(sweep: &'a Sweep<'a>) -> Self {
        let length = sweep.along_y.len();
        Self {
            sweep,
            lines: vec![Complex64::ZERO; 3 * length],
            scratch: vec![Complex64::ZERO; sweep.along_y.get_inplace_scratch_len()],
            spectra: vec![[Lanes::default(); 3]; length / 4 * sweep.field.slices.len()],
            gains: vec![Lanes::default(); length / 4 * sweep.field.size[2]],
            level: Level::new(),
        }
    }

    fn sums_at(&mut self, frequency: usize) -> PairSums {
        dispatch!(self.level, simd => {
            self.transform_fields(frequency);
            self.transform_kernel(frequency);
            pair_slices(simd, self.sweep.field, &self.spectra, &self.gains)
        })
    }

    #[inline(always)]
    fn transform_fields(&mut self, frequency: usize) {
        let Sweep { field, along_y, rows, .. } = self.sweep;
        let (mut spectra_along_x, length) = (rows[frequency].iter(), along_y.len());
        for (slice, rows) in field.rows.chunk_by(|a, b| a.0[1] == b.0[1]).enumerate() {
            let lines = self.lines.as_mut_slice();
            lines.fill(Complex64::ZERO);
            for (&([y, _], _), row) in rows.iter().zip(&mut spectra_along_x) {
                [lines[y], lines[length + y], lines[2 * length + y]] = *row;
            }
            along_y.process_with_scratch(&mut self.lines, &mut self.scratch);
            let [masks, deviations, squares] = [0, 1, 2].map(|kind| self.lines[kind * length..].as_chunks().0);
            for block in 0..length / 4 {
                let parts = |line: &[[Complex64; 4]]| lanes(&line[block], |value| [value.re, value.im]);
                self.spectra[block * field.slices.len() + slice] = [parts(masks), parts(deviations), parts(squares)];
            }
        }
    }

    /// Two real, even lines go through one complex transform without mixing.
    #[inline(always)]
    fn transform_kernel(&mut self, frequency: usize) {
        let Sweep { field, along_y, kernel, .. } = self.sweep;
        let (line, gap_length) = (&mut self.lines[..along_y.len()], field.size[1]);
        for (gaps, kernel) in field.gaps.chunks(2).zip(kernel[frequency].chunks(2 * gap_length)) {
            line.fill(Complex64::ZERO);
            for y in 0..field.size[1] {
                line[y] = Complex64::new(kernel[y], kernel.get(y + gap_length).copied().unwrap_or_default());
                line[if y == 0 { 0 } else { along_y.len() - y }] = line[y];
            }
            along_y.process_with_scratch(line, &mut self.scratch);
            for (gains, values) in self.gains.chunks_exact_mut(field.size[2]).zip(line.as_chunks().0) {
                gains[gaps[0]] = lanes(values, |value| [value.re; 2]);
                if let Some(&second) = gaps.get(1) {
                    gains[second] = lanes(values, |value| [value.im; 2]);
                }
            }
        }
    }
}

#[inline]
fn lanes(values: &[Complex64; 4], parts: impl Fn(Complex64) -> [f64; 2]) -> Lanes {
    let [a, b, c, d] = *values;
    Lanes(bytemuck::cast([parts(a), parts(b), parts(c), parts(d)]))
}

/// Sums over each pair of slices, with the gain of the gap between them.
#[simd]
fn pair_slices<S: Simd>(simd: S, field: &Field, spectra: &[[Lanes; 3]], gains: &[Lanes]) -> PairSums {
    let [mut weights, mut products, mut squares] = [f64x8::splat(simd, 0.0); 3];
    for (spectra, gains) in spectra.chunks_exact(field.slices.len()).zip(gains.chunks_exact(field.size[2])) {
        for (slice, (own, z)) in spectra.iter().zip(&field.slices).enumerate() {
            let [mut mask, mut deviation, mut square] = [f64x8::splat(simd, 0.0); 3];
            for (other, other_z) in spectra[..=slice].iter().zip(&field.slices) {
                let gain = f64x8::from_slice(simd, &gains[z - other_z].0);
                mask += gain * f64x8::from_slice(simd, &other[0].0);
                deviation += gain * f64x8::from_slice(simd, &other[1].0);
                square += gain * f64x8::from_slice(simd, &other[2].0);
            }
            weights += mask * f64x8::from_slice(simd, &own[0].0);
            products += deviation * f64x8::from_slice(simd, &own[1].0);
            squares += mask * f64x8::from_slice(simd, &own[2].0) + square * f64x8::from_slice(simd, &own[0].0);
        }
    }
    [weights, products, squares * 0.5].map(|lanes| lanes.iter().sum())
}
