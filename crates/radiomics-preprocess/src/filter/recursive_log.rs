use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use radiomics_core::{Bounds, Patch};
use serde::{Deserialize, Serialize};

use super::deriche::{Deriche, LANES, Lanes, PADDING};
use super::method::SingleMethod;
use super::source::{Frame, Mended};
use super::{Boundary, FilterError, Real, Source};
use crate::Positive;

/// Beyond this many sigmas the recursion's weights are below 10⁻¹², far under the rounding to `f32`.
const MARGIN_SIGMAS: f64 = 20.0;
/// A voxel that is not finite makes the response NaN within this many sigmas.
const SPOILT_SIGMAS: f64 = 4.0;
/// The groups of lines that are read and written together, since memory is slow to give short and distant pieces.
const BAND: usize = 8;

/// The Laplacian of Gaussian as pyradiomics and ITK compute it: by Deriche's recursive filter in 3D, times `σ²`, with a
/// nearest boundary, and rounded to `f32` after every pass.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecursiveLog {
    /// The Gaussian's standard deviation. Each axis of the image needs 4 voxels, and one more than this spans.
    pub sigma_mm: Positive,
}

impl RecursiveLog {
    /// The voxels that so many sigmas span along each axis.
    fn span(&self, sigmas: f64, frame: &Frame) -> [usize; 3] {
        frame.grid.spacing_mm().map(|spacing| (sigmas * self.sigma_mm.0 / spacing).ceil() as usize)
    }
}

impl SingleMethod for RecursiveLog {
    fn name(&self) -> String {
        format!("recursive_log_{}mm", self.sigma_mm.0)
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        let (size, needed) = (frame.extent.size(), self.span(1.0, frame).map(|span| span.saturating_add(1).max(4)));
        if (0..3).any(|axis| size[axis] < needed[axis]) {
            return Err(FilterError::ImageTooSmall { sigma_mm: self.sigma_mm.0, size, needed });
        }
        Ok(frame.wanted.grown(self.span(MARGIN_SIGMAS, frame).map(|span| span.max(PADDING)), frame.extent))
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let (bounds, window) = (self.input_box(frame)?, frame.window(Boundary::Nearest)?);
        let input = Mended::new(source, bounds, &window, self.span(SPOILT_SIGMAS, frame))?;
        let (sigma, spacing) = (self.sigma_mm.0, frame.grid.spacing_mm());
        let (mut total, mut first, mut second) = (vec![0.0_f32; frame.wanted.voxel_count()], Vec::new(), Vec::new());
        // The rounding after each pass depends on their order, so the three terms cannot share any.
        for [curved, next, last] in [[0, 1, 2], [1, 0, 2], [2, 0, 1]] {
            let smoothing = |axis: usize| Deriche::smoothing(sigma / spacing[axis]);
            let curvature = Deriche::second_derivative(sigma / spacing[curved], sigma * sigma);
            let held = Pass::new(bounds, curved, frame.wanted).run(&curvature, input.patch.as_slice(), &mut first);
            let held = Pass::new(held, next, frame.wanted).run(&smoothing(next), &first, &mut second);
            Pass::new(held, last, frame.wanted).run(&smoothing(last), &second, &mut first);
            let area = spacing[curved] * spacing[curved];
            dispatch!(Level::new(), _ => for (sum, &term) in total.iter_mut().zip(&first) {
                *sum = (f64::from(*sum) + f64::from(term) / area) as f32;
            });
        }
        drop((first, second));
        Ok(input.marked(frame.patch(total.into_iter().map(f64::from).collect())?))
    }
}

/// A recursion along one axis of a box, of which only the wanted part of each line is kept.
struct Pass {
    output: Bounds,
    /// The distance in memory between neighbours along the axis.
    stride: usize,
    len: usize,
    kept: Range<usize>,
}

impl Pass {
    fn new(held: Bounds, axis: usize, wanted: Bounds) -> Self {
        let (mut start, mut end) = (held.start(), held.end());
        let kept = wanted.start()[axis] - start[axis]..wanted.end()[axis] - start[axis];
        (start[axis], end[axis]) = (wanted.start()[axis], wanted.end()[axis]);
        Self {
            output: Bounds::new(start, end),
            stride: held.size()[..axis].iter().product(),
            len: held.size()[axis],
            kept,
        }
    }

    /// Filters [`LANES`] lines at a time, and gives the box that the start of `output` then covers.
    fn run<T: Real>(&self, filter: &Deriche, input: &[T], output: &mut Vec<f32>) -> Bounds {
        // The buffer never shrinks, so that it is cleared only once.
        output.resize(output.len().max(self.output.voxel_count()), 0.0);
        let input = &input[..self.output.voxel_count() / self.kept.len() * self.len];
        let line = || vec![Lanes::default(); self.len + 2 * PADDING];
        let mut groups: Vec<Group> =
            (0..BAND.min(self.stride.div_ceil(LANES))).map(|_| Group { values: line(), results: Vec::new() }).collect();
        let mut halves = [line(), line()];
        dispatch!(Level::new(), _ => {
            if self.stride >= LANES {
                self.run_adjacent(filter, input, output, &mut groups, &mut halves);
            } else {
                self.run_scattered(filter, input, output, &mut groups[0], &mut halves);
            }
        });
        self.output
    }

    /// For lines that lie side by side in memory. The last group of a block overlaps the one before it.
    #[inline(always)]
    fn run_adjacent<T: Real>(
        &self,
        filter: &Deriche,
        input: &[T],
        output: &mut [f32],
        groups: &mut [Group],
        halves: &mut [Vec<Lanes>; 2],
    ) {
        let stride = self.stride;
        let firsts: Vec<usize> = (0..stride).step_by(LANES).map(|first| first.min(stride - LANES)).collect();
        let blocks = input.chunks_exact(self.len * stride).zip(output.chunks_exact_mut(self.kept.len() * stride));
        for (input, output) in blocks {
            for firsts in firsts.chunks(BAND) {
                for (step, row) in input.chunks_exact(stride).enumerate() {
                    for (group, &first) in groups.iter_mut().zip(firsts) {
                        let row = &row[first..][..LANES];
                        group.values[PADDING + step].0 = from_fn(|lane| row[lane].into());
                    }
                }
                for group in &mut groups[..firsts.len()] {
                    group.filter(filter, halves, self.kept.clone());
                }
                for (step, row) in output.chunks_exact_mut(stride).enumerate() {
                    for (group, &first) in groups.iter().zip(firsts) {
                        row[first..][..LANES].copy_from_slice(&group.results[step]);
                    }
                }
            }
        }
    }

    /// For lines that have to be gathered, four at a time. The last group repeats its last line.
    #[inline(always)]
    fn run_scattered<T: Real>(
        &self,
        filter: &Deriche,
        input: &[T],
        output: &mut [f32],
        group: &mut Group,
        halves: &mut [Vec<Lanes>; 2],
    ) {
        let (stride, lines) = (self.stride, input.len() / self.len);
        let start = |line: usize, len: usize| line / stride * len * stride + line % stride;
        for first in (0..lines).step_by(LANES) {
            for lane in (0..LANES).step_by(4) {
                let line = |next: usize| &input[start((first + lane + next).min(lines - 1), self.len)..];
                let four: [&[T]; 4] = from_fn(|next| &line(next)[..(self.len - 1) * stride + 1]);
                for (step, values) in group.values[PADDING..][..self.len].iter_mut().enumerate() {
                    let at = step * stride;
                    let four = [four[0][at], four[1][at], four[2][at], four[3][at]];
                    values.0[lane..lane + 4].copy_from_slice(&four.map(T::into));
                }
            }
            group.filter(filter, halves, self.kept.clone());
            for lane in 0..LANES.min(lines - first) {
                let line = &mut output[start(first + lane, self.kept.len())..];
                if stride == 1 {
                    line.iter_mut().zip(&group.results).for_each(|(value, results)| *value = results[lane]);
                } else {
                    group.results.iter().enumerate().for_each(|(step, results)| line[step * stride] = results[lane]);
                }
            }
        }
    }
}

/// [`LANES`] lines, before and after they are filtered.
struct Group {
    values: Vec<Lanes>,
    results: Vec<[f32; LANES]>,
}

impl Group {
    #[inline(always)]
    fn filter(&mut self, filter: &Deriche, [forwards, backwards]: &mut [Vec<Lanes>; 2], kept: Range<usize>) {
        self.results.resize(kept.len(), [0.0; LANES]);
        let halves = filter.run(&mut self.values, forwards, backwards, kept);
        for (results, (forward, backward)) in self.results.iter_mut().zip(halves) {
            *results = from_fn(|lane| (forward.0[lane] + backward.0[lane]) as f32);
        }
    }
}
