use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use ndarray::parallel::prelude::*;
use ndarray::{Array3, Axis};
use radiomics_core::{Bounds, Grid, Patch};
use rustfft::num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::method::SingleMethod;
use super::settings::{checked_reach, positive};
use super::source::{Frame, Mended, surroundings};
use super::{Boundary, Count, FilterError, Finite, Plane, Pooling, Source};
use crate::Positive;
use crate::fft::{PlaneTransform, good_length};

/// The most complex numbers that the spectra of one plane's kernels may hold: 2 GiB.
const MAX_SPECTRA: usize = 1 << 27;

/// The Gabor filter (IBSI `Q88H`): the modulus of each slice's convolution with
/// `exp(−(u² + γ²v²)/2σ² + 2πi·u/λ)`, where `u = x cos θ + y sin θ` and `v = y cos θ − x sin θ`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gabor {
    /// The envelope's standard deviation σ along the wave.
    pub sigma_mm: Positive,
    /// The wavelength λ.
    pub wavelength_mm: Positive,
    /// How many times narrower the envelope is across the wave, γ; 1 by default.
    #[serde(default = "round")]
    pub gamma: Positive,
    /// The first angle θ, which turns from x towards y; 0 by default.
    #[serde(default = "along_x")]
    pub angle_deg: Finite,
    /// How many angles, spread evenly over half a turn, are pooled: 8 is a step of π/8. 1 by default.
    #[serde(default)]
    pub angles: Count<1, 360>,
    /// How the angles are pooled; by their mean by default.
    #[serde(default)]
    pub pooling: Pooling,
    /// Filters the x–z and y–z planes as well, and takes the mean of the three results.
    #[serde(default)]
    pub three_planes: bool,
    /// Mirror by default.
    #[serde(default)]
    pub boundary: Boundary,
}

fn round() -> Positive {
    Positive(1.0)
}

fn along_x() -> Finite {
    Finite(0.0)
}

impl Gabor {
    /// The filter with a round envelope, for a wave along x, with a mirror boundary.
    ///
    /// # Errors
    /// Fails if either length is not above 0.
    pub fn new(sigma_mm: f64, wavelength_mm: f64) -> Result<Self, FilterError> {
        Ok(Self {
            sigma_mm: positive(sigma_mm)?,
            wavelength_mm: positive(wavelength_mm)?,
            gamma: round(),
            angle_deg: along_x(),
            angles: Count(1),
            pooling: Pooling::Mean,
            three_planes: false,
            boundary: Boundary::Mirror,
        })
    }

    /// Four standard deviations of the envelope's longer axis.
    fn reach(&self, grid: &Grid) -> Result<[usize; 3], FilterError> {
        let reach_mm = 4.0 * self.sigma_mm.0 * self.gamma.0.recip().max(1.0);
        let [x, y, z] = grid.spacing_mm().map(|spacing| checked_reach((reach_mm / spacing).ceil()));
        Ok([x?, y?, if self.three_planes { z? } else { 0 }])
    }

    /// The kernel's rows, times `scale`.
    fn kernel(&self, angle: f64, reach: [usize; 2], spacing_mm: [f64; 2], scale: f64) -> Vec<Complex64> {
        let steps =
            |axis: usize| (0..=2 * reach[axis]).map(move |i| (i as f64 - reach[axis] as f64) * spacing_mm[axis]);
        let (sin, cos) = angle.sin_cos();
        let weight = |x: f64, y: f64| {
            let (u, v) = (x * cos + y * sin, self.gamma.0 * (y * cos - x * sin));
            let envelope = (-(u * u + v * v) / (2.0 * self.sigma_mm.0.powi(2))).exp();
            Complex64::from_polar(scale * envelope, TAU * u / self.wavelength_mm.0)
        };
        steps(1).flat_map(|y| steps(0).map(move |x| weight(x, y))).collect()
    }

    /// Adds the pooled response of every slice in one plane to `total`.
    fn add_plane(
        &self,
        plane: Plane,
        image: &Patch,
        frame: &Frame,
        total: &mut Array3<f64>,
    ) -> Result<(), FilterError> {
        let (axes, margin) = (plane.axes(), self.reach(&frame.grid)?);
        let in_plane = |values: [usize; 3]| [values[axes[0]], values[axes[1]]];
        let (reach, size) = (in_plane(margin), in_plane(frame.wanted.size()));
        // A circular convolution of the extended slice is right wherever the kernel does not wrap.
        let valid = from_fn(|axis| 2 * reach[axis]..2 * reach[axis] + size[axis]);
        let lengths = from_fn(|axis| good_length(size[axis] + 2 * reach[axis]));
        FilterError::check_size([lengths[0], lengths[1], self.angles.0], MAX_SPECTRA)?;
        let (area, spacing_mm) = (lengths[0] * lengths[1], from_fn(|axis| frame.grid.spacing_mm()[axes[axis]]));

        let (mut transform, mut gains) = (PlaneTransform::new(lengths), vec![Complex64::ZERO; area * self.angles.0]);
        for (step, gains) in gains.chunks_exact_mut(area).enumerate() {
            let angle = self.angle_deg.0.to_radians() + PI * step as f64 / self.angles.0 as f64;
            transform.forward(&self.kernel(angle, reach, spacing_mm, 1.0 / area as f64), 2 * reach[0] + 1, gains);
        }

        let window = frame.window(self.boundary)?;
        let workspace =
            || (PlaneTransform::new(lengths), [area, area, size[0] * size[1]].map(|len| vec![Complex64::ZERO; len]));
        let slices = total.axis_iter_mut(Axis(2 - axes[2])).into_par_iter().enumerate();
        slices.try_for_each_init(workspace, |(transform, [spectrum, product, response]), (index, mut total)| {
            let mut indices = surroundings(frame.wanted, margin);
            let across = (frame.wanted.start()[axes[2]] + index) as isize;
            indices[axes[2]] = across..across + 1;
            let slice: Vec<Complex64> = window.gather::<f64>(image, indices)?.into_iter().map(Into::into).collect();
            transform.forward(&slice, size[0] + 2 * reach[0], spectrum);
            let mut pooled = vec![0.0; response.len()];
            for gains in gains.chunks_exact(area) {
                product.iter_mut().zip(spectrum.iter().zip(gains)).for_each(|(out, (value, gain))| *out = value * gain);
                transform.inverse(product, valid.clone(), response);
                self.pooling.add(&mut pooled, &response.iter().map(|sum| sum.norm_sqr().sqrt()).collect::<Vec<_>>());
            }
            self.pooling.finish(&mut pooled, self.angles.0);
            total.iter_mut().zip(pooled).for_each(|(total, value)| *total += value);
            Ok(())
        })
    }
}

impl SingleMethod for Gabor {
    fn name(&self) -> String {
        let parts = [
            (self.gamma != round(), format!("_gamma{}", self.gamma.0)),
            (self.angle_deg != along_x(), format!("_{}deg", self.angle_deg)),
            (self.angles.0 > 1, format!("{}{}", self.pooling.suffix(), self.angles.0)),
            (self.three_planes, "_3d".to_owned()),
        ];
        let options: String = parts.into_iter().filter_map(|(is_set, part)| is_set.then_some(part)).collect();
        format!(
            "gabor_{}mm_{}mm{options}{}",
            self.sigma_mm.0,
            self.wavelength_mm.0,
            self.boundary.suffix(Boundary::Mirror)
        )
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        frame.grown(self.reach(&frame.grid)?, self.boundary)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let input =
            Mended::new(source, self.input_box(frame)?, &frame.window(self.boundary)?, self.reach(&frame.grid)?)?;
        let planes = if self.three_planes { &[Plane::Xy, Plane::Xz, Plane::Yz][..] } else { &[Plane::Xy] };
        let mut total = Array3::zeros(frame.wanted.shape());
        for &plane in planes {
            self.add_plane(plane, &input.patch, frame, &mut total)?;
        }
        Ok(input.marked(Patch::new(frame.grid, frame.wanted, total / planes.len() as f64)?))
    }
}
