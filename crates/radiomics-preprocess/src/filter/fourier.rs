//! Filters defined on the spectrum: non-separable wavelets and the Riesz transform.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, PI};

use ndarray::Array3;
use radiomics_core::{Bounds, Patch};
use rustfft::num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::method::SingleMethod;
use super::source::{Frame, Mended};
use super::{Boundary, Count, Dimensions, FilterError, Source};
use crate::fft::{filter_spectrum, good_length};

/// The least padding that stands in for a boundary other than the periodic one.
const MIN_PADDING: usize = 32;
/// The most complex numbers that a spectrum may hold: 8 GiB.
const MAX_SPECTRUM: usize = 1 << 29;

/// A non-separable wavelet (IBSI `LODD`): a gain that depends on the frequency's length `ρ`, up to `B = π/2^(level−1)`.
///
/// Frequencies are per voxel, and the response depends on the whole image.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct RadialWavelet {
    /// 1 by default.
    pub level: Count<1, 10>,
    /// 3D by default.
    pub dimensions: Dimensions,
    /// Periodic by default.
    pub boundary: Boundary,
    /// A Riesz transform of the response.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub riesz: Option<RieszOrder>,
}

impl Default for RadialWavelet {
    fn default() -> Self {
        Self { level: Count(1), dimensions: Dimensions::Three, boundary: Boundary::Periodic, riesz: None }
    }
}

impl RadialWavelet {
    fn spectral(&self) -> Spectral {
        let reach = self.dimensions.spread(4 << self.level.0);
        Spectral { dimensions: self.dimensions, boundary: self.boundary, riesz: self.riesz, reach }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Profile {
    Simoncelli,
    Shannon,
}

impl SingleMethod for (Profile, RadialWavelet) {
    fn name(&self) -> String {
        let (profile, RadialWavelet { level, dimensions, boundary, riesz }) = *self;
        let family = if matches!(profile, Profile::Simoncelli) { "simoncelli" } else { "shannon" };
        let (riesz, boundary) = (RieszOrder::suffix(riesz), boundary.suffix(Boundary::Periodic));
        format!("{family}_level{}{riesz}{}{boundary}", level.0, dimensions.suffix())
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        self.1.spectral().input_box(frame)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let band = PI / f64::from(1 << (self.1.level.0 - 1));
        self.1.spectral().apply(source, frame, |_, radius| match self.0 {
            Profile::Simoncelli if (band / 4.0..=band).contains(&radius) => {
                (FRAC_PI_2 * (2.0 * radius / band).log2()).cos()
            }
            Profile::Shannon if (band / 2.0..=band).contains(&radius) => 1.0,
            _ => 0.0,
        })
    }
}

/// The order `[l₁, l₂, l₃]` of a Riesz transform along x, y and z.
///
/// With `L` their sum, it multiplies the spectrum by `(−i)^L · √(L! / l₁! l₂! l₃!) · ν₁^l₁ ν₂^l₂ ν₃^l₃ / |ν|^L`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "[u8; 3]")]
pub struct RieszOrder([u8; 3]);

impl TryFrom<[u8; 3]> for RieszOrder {
    type Error = FilterError;

    fn try_from(order: [u8; 3]) -> Result<Self, FilterError> {
        let valid = order != [0; 3] && order.iter().all(|&along| along <= 9);
        valid
            .then_some(Self(order))
            .ok_or_else(|| FilterError::setting(order, "Riesz orders up to 9 that are not all 0"))
    }
}

impl RieszOrder {
    pub(super) fn suffix(order: Option<Self>) -> String {
        order.map(|Self([x, y, z])| format!("_riesz{x}{y}{z}")).unwrap_or_default()
    }
}

/// How a gain is applied to the spectrum of the whole image, or of each slice.
pub(super) struct Spectral {
    pub(super) dimensions: Dimensions,
    pub(super) boundary: Boundary,
    pub(super) riesz: Option<RieszOrder>,
    /// Where the kernel has all but died away.
    pub(super) reach: [usize; 3],
}

impl Spectral {
    pub(super) fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        FilterError::check_size(self.lengths(frame), MAX_SPECTRUM)?;
        match (self.dimensions, self.riesz) {
            (Dimensions::Two, Some(RieszOrder(order))) if order[2] > 0 => {
                Err(FilterError::setting(order, "a Riesz order that ends in 0 for a 2D filter"))
            }
            (Dimensions::Two, _) => Ok(frame.whole_slices()),
            (Dimensions::Three, _) => Ok(frame.extent),
        }
    }

    /// The transform's length along each axis.
    pub(super) fn lengths(&self, frame: &Frame) -> [usize; 3] {
        from_fn(|axis| match frame.extent.size()[axis] {
            _ if axis >= self.dimensions.count() => 1,
            size if self.boundary == Boundary::Periodic => size,
            size => good_length(size + 2 * self.reach[axis].max(MIN_PADDING)),
        })
    }

    /// The real part of the response to `gain`, which is given a frequency's indices and its length.
    pub(super) fn apply(
        &self,
        source: &Source<'_>,
        frame: &Frame,
        gain: impl Fn([usize; 3], f64) -> f64,
    ) -> Result<Patch, FilterError> {
        let (window, lengths) = (frame.window(self.boundary)?, self.lengths(frame));
        let input = Mended::new(source, self.input_box(frame)?, &window, self.reach)?;
        let multiply = self.multiplier(lengths, gain);
        let blocks: Vec<Frame> = match self.dimensions {
            Dimensions::Three => vec![*frame],
            Dimensions::Two => frame.slices().collect(),
        };
        let mut response = Vec::with_capacity(frame.wanted.voxel_count());
        for Frame { extent, wanted, .. } in blocks {
            let first: [isize; 3] =
                from_fn(|a| extent.start()[a] as isize - ((lengths[a] - extent.size()[a]) / 2) as isize);
            let padded =
                window.gather(&input.patch, from_fn(|axis| first[axis]..first[axis] + lengths[axis] as isize))?;
            let within = |index: [usize; 3]| from_fn(|axis| (index[axis] as isize - first[axis]) as usize);
            let wanted = Bounds::new(within(wanted.start()), within(wanted.end()));
            let padded = Array3::from_shape_vec(Bounds::new([0; 3], lengths).shape(), padded).unwrap_or_default();
            let to_complex = |&value: &f64| value.into();
            response.extend(filter_spectrum(padded.view(), to_complex, lengths, wanted, &multiply, |sum| sum.re));
        }
        Ok(input.marked(frame.patch(response)?))
    }

    /// What multiplies one plane of the spectrum by `gain` and by the Riesz transform's factor.
    fn multiplier<G: Fn([usize; 3], f64) -> f64>(
        &self,
        lengths: [usize; 3],
        gain: G,
    ) -> impl Fn(usize, &mut [Complex64]) + use<G> {
        let order = self.riesz.map_or([0; 3], |order| order.0.map(i32::from));
        let total: i32 = order.iter().sum();
        let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
        let scale =
            (-Complex64::I).powi(total) * (factorial(total) / order.map(factorial).iter().product::<f64>()).sqrt();
        let [xs, ys, zs] = from_fn(|axis| {
            frequencies(lengths[axis]).map(|wave| (wave * wave, wave.powi(order[axis]))).collect::<Vec<_>>()
        });
        move |x, plane| {
            for (y, line) in plane.chunks_exact_mut(zs.len()).enumerate() {
                for (z, value) in line.iter_mut().enumerate() {
                    let radius = (xs[x].0 + ys[y].0 + zs[z].0).sqrt();
                    let direction = if radius > 0.0 { xs[x].1 * ys[y].1 * zs[z].1 / radius.powi(total) } else { 0.0 };
                    *value *= scale * (direction * gain([x, y, z], radius));
                }
            }
        }
    }
}

/// The frequency of each index on IBSI's grid, which runs from −π to π inclusive and so has no 0 for an even length.
fn frequencies(length: usize) -> impl Iterator<Item = f64> {
    let centre = (length - 1) as f64 / 2.0;
    (0..length).map(
        move |index| if length == 1 { 0.0 } else { PI * (((index + length / 2) % length) as f64 - centre) / centre },
    )
}
