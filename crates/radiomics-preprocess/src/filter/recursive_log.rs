use std::array::from_fn;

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
        let (mut total, mut first, mut second) = (vec![0.0; frame.wanted.voxel_count()], Vec::new(), Vec::new());
        // The rounding after each pass depends on their order, so the three terms cannot share any.
        for [curved, next, last] in [[0, 1, 2], [1, 0, 2], [2, 0, 1]] {
            let smoothing = |axis: usize| Deriche::smoothing(sigma / spacing[axis]);
            let curvature = Deriche::second_derivative(sigma / spacing[curved], sigma * sigma);
            let held = Pass::new(bounds, curved, frame.wanted).run(&curvature, input.patch.as_slice(), &mut first);
            let held = Pass::new(held, next, frame.wanted).run(&smoothing(next), &first, &mut second);
            Pass::new(held, last, frame.wanted).run(&smoothing(last), &second, &mut first);
            let area = spacing[curved] * spacing[curved];
            dispatch!(Level::new(), _ => for (sum, &term) in total.iter_mut().zip(&first) {
                *sum = f64::from((*sum + f64::from(term) / area) as f32);
            });
        }
        Ok(input.marked(frame.patch(total)?))
    }
}

/// A recursion along one axis of a box, of which only the wanted part of each line is kept.
struct Pass {
    output: Bounds,
    /// The distance in memory between neighbours along the axis.
    stride: usize,
    len: usize,
    kept: std::ops::Range<usize>,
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

    /// Filters [`LANES`] lines at a time, and gives the box that `output` then covers.
    fn run<T: Real>(&self, filter: &Deriche, input: &[T], output: &mut Vec<f32>) -> Bounds {
        output.resize(self.output.voxel_count(), 0.0);
        let mut buffers: [Vec<Lanes>; 3] = from_fn(|_| vec![Lanes::default(); self.len + 2 * PADDING]);
        dispatch!(Level::new(), _ => {
            if self.stride >= LANES {
                self.run_adjacent(filter, input, output, &mut buffers);
            } else {
                self.run_scattered(filter, input, output, &mut buffers);
            }
        });
        self.output
    }

    /// For lines that lie side by side in memory. The last group of a block overlaps the one before it.
    #[inline(always)]
    fn run_adjacent<T: Real>(&self, filter: &Deriche, input: &[T], output: &mut [f32], buffers: &mut [Vec<Lanes>; 3]) {
        let (stride, [values, forwards, backwards]) = (self.stride, buffers);
        let blocks = input.chunks_exact(self.len * stride).zip(output.chunks_exact_mut(self.kept.len() * stride));
        for (input, output) in blocks {
            for group in 0..stride.div_ceil(LANES) {
                let first = (group * LANES).min(stride - LANES);
                for (values, row) in values[PADDING..].iter_mut().zip(input.chunks_exact(stride)) {
                    let row = &row[first..][..LANES];
                    values.0 = from_fn(|lane| row[lane].into());
                }
                let results = filter.run(values, forwards, backwards, self.kept.clone());
                for (row, (forward, backward)) in output.chunks_exact_mut(stride).zip(results) {
                    row[first..][..LANES]
                        .copy_from_slice(&from_fn::<_, LANES, _>(|i| (forward.0[i] + backward.0[i]) as f32));
                }
            }
        }
    }

    /// For lines that have to be gathered one by one. The last group repeats its last line.
    #[inline(always)]
    fn run_scattered<T: Real>(&self, filter: &Deriche, input: &[T], output: &mut [f32], buffers: &mut [Vec<Lanes>; 3]) {
        let (stride, lines, [values, forwards, backwards]) = (self.stride, input.len() / self.len, buffers);
        for first in (0..lines).step_by(LANES) {
            let group: [usize; LANES] = from_fn(|lane| (first + lane).min(lines - 1));
            let starts = |len: usize| group.map(|line| line / stride * len * stride + line % stride);
            let (input_starts, output_starts) = (starts(self.len), starts(self.kept.len()));
            for (step, values) in values[PADDING..][..self.len].iter_mut().enumerate() {
                values.0 = from_fn(|lane| input[input_starts[lane] + step * stride].into());
            }
            for (step, (forward, backward)) in filter.run(values, forwards, backwards, self.kept.clone()).enumerate() {
                let sums: [f32; LANES] = from_fn(|lane| (forward.0[lane] + backward.0[lane]) as f32);
                for lane in 0..LANES {
                    output[output_starts[lane] + step * stride] = sums[lane];
                }
            }
        }
    }
}
