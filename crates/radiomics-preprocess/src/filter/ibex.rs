//! IBEX's filters. Each acts on every slice of the whole image, which for IBEX is the region's bounding box.

use std::array::from_fn;

use radiomics_core::{Bounds, GeometryError, Patch};
use serde::{Deserialize, Serialize};

use super::fourier::real_response;
use super::mean::box_mean;
use super::method::SingleMethod;
use super::source::{Frame, Mended, nearest_of_type};
use super::{Boundary, Count, Field, FilterError, Finite, Kernel, MAX_REACH, Source, Support};
use crate::Positive;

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
    /// The gain at every frequency, indexed `[x, y]`.
    fn gains(&self, [width, height, _]: [usize; 3]) -> Vec<f64> {
        let squares = |length: usize| {
            let scale = SLICE_SIDE as f64 / length as f64 / self.cutoff.0;
            (0..length).map(move |index| (index.min(length - index) as f64 * scale).powi(2))
        };
        squares(width)
            .flat_map(|x| squares(height).map(move |y| 1.0 / (1.0 + (x + y).powi(self.order.0 as i32))))
            .collect()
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
        let lengths = [width.max(SLICE_SIDE), height.max(SLICE_SIDE), 1];
        let (gains, mut response) = (self.gains(lengths), Vec::with_capacity(frame.wanted.voxel_count()));
        for (slice, Frame { extent, wanted, .. }) in
            input.patch.as_slice().chunks_exact(width * height).zip(frame.slices())
        {
            let lowest = slice.iter().copied().fold(f64::INFINITY, f64::min);
            let raised: Vec<f64> = slice.iter().map(|value| value - lowest).collect();
            let within = |index: [usize; 3]| from_fn(|axis| index[axis] - extent.start()[axis]);
            let wanted = Bounds::new(within(wanted.start()), within(wanted.end()));
            let smooth = real_response(&raised, extent.size(), lengths, wanted, |x, line| {
                line.iter_mut().zip(&gains[x * lengths[1]..]).for_each(|(value, gain)| *value *= gain);
            })?;
            response.extend(smooth.into_iter().map(|value| nearest_of_type(value + lowest, source.voxel_type)));
        }
        Ok(input.marked(frame.patch(response)?))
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
