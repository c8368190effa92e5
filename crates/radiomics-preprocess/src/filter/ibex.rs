//! IBEX's filters. Each acts on every slice of the whole image, which for IBEX is the region's bounding box.

use std::array::from_fn;

use ndarray::{Array3, Axis};
use radiomics_core::{Bounds, GeometryError, Patch};
use rustfft::num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::mean::box_mean;
use super::method::SingleMethod;
use super::source::{Frame, Mended, nearest_of_type};
use super::{Boundary, Count, Field, FilterError, Finite, Kernel, MAX_REACH, Source, Support};
use crate::Positive;
use crate::fft::{PlaneTransform, filter_spectrum, good_length};

/// The side to which IBEX pads a slice, and on which its cut-off frequency is counted.
const SLICE_SIDE: usize = 512;

/// IBEX's smoothing: the gain `1 / (1 + (D/cutoff)^(2·order))` at `D` cycles in 512 pixels.
///
/// Each slice is padded to 512 × 512 with its own minimum. The result is rounded to the image's pixel type.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Butterworth {
    /// The frequency whose gain is ½, in cycles in 512 pixels; 100 by default.
    pub cutoff: Positive,
    /// How steeply the gain falls; 2 by default.
    pub order: Count<1, 64>,
}

impl Default for Butterworth {
    fn default() -> Self {
        Self { cutoff: Positive(100.0), order: Count(2) }
    }
}

impl Butterworth {
    /// The weight at each step within a slice of this size, which is cheaper to convolve with than a padded slice.
    fn impulse_response(&self, [width, height, _]: [usize; 3]) -> Array3<f64> {
        let lengths = [width.max(SLICE_SIDE), height.max(SLICE_SIDE), 1];
        let square = |axis: usize, index: usize| {
            let cycles = index.min(lengths[axis] - index) as f64 * SLICE_SIDE as f64 / lengths[axis] as f64;
            (cycles / self.cutoff.0).powi(2)
        };
        let damp = |x: usize, line: &mut [Complex64]| {
            for (y, value) in line.iter_mut().enumerate() {
                *value /= 1.0 + (square(0, x) + square(1, y)).powi(self.order.0 as i32);
            }
        };
        let steps = Bounds::new([0; 3], [width, height, 1]);
        filter_spectrum(Array3::<f64>::ones([1; 3]).view(), |&one| one.into(), lengths, steps, damp, |sum| sum.re)
    }

    /// The spectrum of those weights on a plane of `lengths`, indexed `[x, y]`. It is real, since they are even.
    fn gains(&self, size: [usize; 3], [columns, rows, _]: [usize; 3]) -> Vec<f64> {
        let weights = self.impulse_response(size);
        let weight = |y: usize, x: usize| weights.get([0, y.min(rows - y), x.min(columns - x)]).unwrap_or(&0.0).into();
        let kernel: Vec<Complex64> =
            (0..rows * columns).map(|index| weight(index / columns, index % columns)).collect();
        let mut spectrum = kernel.clone();
        PlaneTransform::new([columns, rows]).forward(&kernel, columns, &mut spectrum);
        spectrum.iter().map(|gain| gain.re).collect()
    }
}

impl SingleMethod for Butterworth {
    fn name(&self) -> String {
        format!("butterworth_{}_order{}", self.cutoff.0, self.order.0)
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(frame.whole_slices())
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let reach = ((2.0 * SLICE_SIDE as f64 / self.cutoff.0).ceil() as usize).min(MAX_REACH);
        let input = Mended::new(source, frame.whole_slices(), &frame.window(Boundary::Zero)?, [reach, reach, 0])?;
        let [width, height, _] = frame.extent.size();
        // The longest steps forwards and backwards have the same weight, so they can share a place.
        let lengths = [good_length(2 * width - 2), good_length(2 * height - 2), 1];
        let (gains, plane) = (self.gains([width, height, 1], lengths), Bounds::new([0; 3], [width, height, 1]));
        let damp = |x: usize, line: &mut [Complex64]| {
            line.iter_mut().zip(&gains[x * lengths[1]..]).for_each(|(value, gain)| *value *= gain);
        };
        let mut slices = input.patch.view().to_owned();
        // One complex transform convolves two slices.
        for mut pair in slices.axis_chunks_iter_mut(Axis(0), 2) {
            let both = [0, pair.len_of(Axis(0)) - 1];
            let lowest = both.map(|z| pair.index_axis(Axis(0), z).fold(f64::INFINITY, |low, &value| low.min(value)));
            let raised =
                Array3::from_shape_fn(plane.shape(), |(_, y, x)| from_fn(|i| pair[[both[i], y, x]] - lowest[i]));
            let smooth = filter_spectrum(
                raised.view(),
                |&[re, im]| Complex64::new(re, im),
                lengths,
                plane,
                damp,
                |sum| [sum.re, sum.im],
            );
            for ((z, y, x), value) in pair.indexed_iter_mut() {
                *value = nearest_of_type(smooth[[0, y, x]][z] + lowest[z], source.voxel_type);
            }
        }
        Ok(input.marked(Patch::new(frame.grid, frame.whole_slices(), slices)?.cropped(frame.wanted)?))
    }
}

/// IBEX's Laplacian of Gaussian, which is not IBSI's: bright spots are positive and the rest is 0.
///
/// With `g` the Gaussian scaled to sum to 1, the kernel is `g · (2σ² − r²) / σ⁴` less its mean. Pixels outside the
/// [source's region](Source::with_region) are replaced by `fill`. The result is rounded, and negative values become 0.
/// IBEX then measures only the pixels whose eight neighbours are in the region.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct IbexLog {
    /// The standard deviation in pixels; 0.5 by default.
    pub sigma: Positive,
    /// The kernel's side; 5 by default.
    pub support: Support,
    /// The value outside the region; 5000 by default.
    pub fill: Finite,
}

impl Default for IbexLog {
    fn default() -> Self {
        Self { sigma: Positive(0.5), support: Support(5), fill: Finite(5000.0) }
    }
}

impl IbexLog {
    /// The kernel as a sum of three products of a kernel along x and one along y.
    fn terms(&self) -> [[Kernel; 2]; 3] {
        let (reach, variance) = (self.support.0 / 2, self.sigma.0.powi(2));
        let sum = |weight: &dyn Fn(f64) -> f64| Kernel::sampled(reach, weight).gain(0.0);
        let bell = |x: f64| (-x * x / (2.0 * variance)).exp();
        let total = sum(&bell);
        let smooth = |x: f64| bell(x) / total;
        let peak = |x: f64| smooth(x) * (variance - x * x) / variance.powi(2);
        let mean = 2.0 * sum(&peak) / (self.support.0 as f64).powi(2);
        let (smooth, peak) = (Kernel::sampled(reach, smooth), Kernel::sampled(reach, peak));
        let level = [-mean, 1.0].map(|weight| Kernel::sampled(reach, |_| weight));
        [[peak.clone(), smooth.clone()], [smooth, peak], level]
    }

    fn reach(&self) -> [usize; 3] {
        [self.support.0 / 2, self.support.0 / 2, 0]
    }
}

impl SingleMethod for IbexLog {
    fn name(&self) -> String {
        let fill = if self.fill == Self::default().fill { String::new() } else { format!("_fill{}", self.fill) };
        format!("ibex_log_{}_size{}{fill}", self.sigma.0, self.support)
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        frame.grown(self.reach(), Boundary::Zero)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let (region, bounds) = (source.region.ok_or(FilterError::NoRegion)?, self.input_box(frame)?);
        if *region.grid() != frame.grid {
            return Err(GeometryError::DifferentGrids.into());
        }
        // The kernel sums to 0, so taking `fill` from every pixel changes nothing and leaves zeros outside.
        let mut masked = Patch::from_vec(frame.grid, bounds, vec![0.0; bounds.voxel_count()])?;
        for voxel in region.voxels().filter(|&voxel| bounds.contains(Bounds::new(voxel, voxel.map(|index| index + 1))))
        {
            let value = source.patch.as_slice()[source.patch.bounds().offset_of(voxel)];
            masked.as_mut_slice()[bounds.offset_of(voxel)] = value - self.fill.0;
        }
        let wanted = frame.window(Boundary::Zero)?;
        let image = Field::<f64>::read(&masked, &wanted.grown(self.reach()))?;
        let [first, second, third] = self.terms().map(|[x, y]| image.along_x(&x, &wanted)?.along_y(&y, &wanted));
        let mut response = first?.plus(&second?).plus(&third?);
        response.as_mut_slice().iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { value.round() });
        response.into_patch()
    }
}

/// IBEX's adaptive smoothing: `μ + (v − μ) · max(s² − ν, 0) / max(s², ν)`.
///
/// `μ` and `s²` are the mean and variance of the window around a pixel, with zeros beyond the image, and `ν` is the
/// mean of `s²` over the slice. The result is rounded to the image's pixel type.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Wiener {
    /// The window's side; 3 by default.
    pub support: Support,
}

impl Default for Wiener {
    fn default() -> Self {
        Self { support: Support(3) }
    }
}

impl SingleMethod for Wiener {
    fn name(&self) -> String {
        format!("wiener_{}", self.support)
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(frame.whole_slices())
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let window = Frame { wanted: frame.whole_slices(), ..*frame }.window(Boundary::Zero)?;
        let (mut image, reach) =
            (Field::<f64>::read(source.patch, &window)?, [self.support.0 / 2, self.support.0 / 2, 0]);
        let mut squares = image.clone();
        squares.as_mut_slice().iter_mut().for_each(|value| *value *= *value);
        let (means, mut variances) = (box_mean(image.clone(), reach, &window)?, box_mean(squares, reach, &window)?);
        variances.as_mut_slice().iter_mut().zip(means.as_slice()).for_each(|(square, mean)| *square -= mean * mean);

        let area = frame.extent.size()[0] * frame.extent.size()[1];
        let statistics = means.as_slice().chunks_exact(area).zip(variances.as_slice().chunks_exact(area));
        for (slice, (means, variances)) in image.as_mut_slice().chunks_exact_mut(area).zip(statistics) {
            let finite = || variances.iter().filter(|variance| variance.is_finite());
            let noise = finite().sum::<f64>() / finite().count() as f64;
            for ((value, mean), &variance) in slice.iter_mut().zip(means).zip(variances) {
                let kept = if variance > noise.max(0.0) { (variance - noise) / variance } else { 0.0 };
                *value = nearest_of_type(mean + kept * (*value - mean), source.voxel_type);
            }
        }
        Ok(image.into_patch()?.cropped(frame.wanted)?)
    }
}
