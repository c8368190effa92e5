use std::f64::consts::{LN_2, PI, TAU};

use radiomics_preprocess::Positive;
use radiomics_preprocess::filter::{Field, Finite, Kernel, Window};
use serde::{Deserialize, Serialize};

use super::MapError;
use super::canvas::{Canvas, Sink, Slice, SliceMaps};
use super::family::Maps;

/// The modulus of each slice's convolution with `exp(−(x² + y²)/2σ²) · exp(2πi (x cos θ − y sin θ)/λ)`, for every
/// wavelength λ and angle θ, named like `gabor_2px_22.5deg`.
///
/// A kernel's side is the first odd number from 7σ on, and the image is 0 beyond its edges. The default is the bank of
/// the CoLlAGe authors' pipeline, whose kernels have sides of 3 to 11 pixels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GaborMaps {
    /// The wavelengths, in pixels.
    pub wavelengths_px: Vec<Positive>,
    /// The angles; eight steps of 22.5° by default.
    pub angles_deg: Vec<Finite>,
    /// The bandwidth b, which sets `σ = λ/π · √(ln 2 / 2) · (2ᵇ + 1)/(2ᵇ − 1)`. Without it σ is 0.56 λ, about one octave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bandwidth_octaves: Option<Positive>,
}

impl Default for GaborMaps {
    fn default() -> Self {
        Self {
            wavelengths_px: [0.7653, 1.2755, 1.7857, 2.2959, 2.8061].into_iter().flat_map(Positive::try_from).collect(),
            angles_deg: (0..8).flat_map(|step| Finite::try_from(22.5 * f64::from(step))).collect(),
            bandwidth_octaves: None,
        }
    }
}

impl GaborMaps {
    fn sigma(&self, wavelength: Positive) -> f64 {
        let share = |octaves: Positive| (LN_2 / 2.0).sqrt() / PI / (LN_2 / 2.0 * octaves.get()).tanh();
        self.bandwidth_octaves.map_or(0.56, share) * wavelength.get()
    }

    fn reach(&self, wavelength: Positive) -> usize {
        (7.0 * self.sigma(wavelength)).ceil() as usize / 2
    }

    /// The real and imaginary part of the kernel's factor along an axis on which the wave has `share` of its frequency.
    fn factor(&self, wavelength: Positive, share: f64) -> [Kernel; 2] {
        let (reach, sigma) = (self.reach(wavelength), self.sigma(wavelength));
        let steps = || (0..=2 * reach).map(|index| index as f64 - reach as f64);
        let weight = |x: f64, wave: fn(f64) -> f64| {
            (-0.5 * (x / sigma).powi(2)).exp() * wave(TAU * x * share / wavelength.get())
        };
        [f64::cos, f64::sin].map(|wave| Kernel::new(steps().map(|x| weight(x, wave))))
    }

    /// The maps at an angle θ and at 180° − θ, which differ only in the sign of the wave along x.
    fn mirror_pair(
        &self,
        image: &Field,
        wanted: &Window,
        slice: &Slice<'_>,
        wavelength: Positive,
        angle_deg: f64,
    ) -> SliceMaps {
        let (sin, cos) = angle_deg.to_radians().sin_cos();
        let mut parts = Vec::new();
        for x in self.factor(wavelength, cos) {
            let rows = image.along_x(&x, wanted)?;
            for y in self.factor(wavelength, -sin) {
                parts.push(slice.pick(rows.along_y(&y, wanted)?.as_slice()));
            }
        }
        let moduli = |sign: f64| {
            let parts = parts[0].iter().zip(&parts[1]).zip(parts[2].iter().zip(&parts[3]));
            parts.map(|((rr, ri), (ir, ii))| ((rr - sign * ii).powi(2) + (ri + sign * ir).powi(2)).sqrt()).collect()
        };
        Ok(vec![moduli(1.0), moduli(-1.0)])
    }
}

impl Maps for GaborMaps {
    fn names(&self) -> Vec<String> {
        let names = |wavelength| self.angles_deg.iter().map(move |angle| format!("gabor_{wavelength}px_{angle}deg"));
        self.wavelengths_px.iter().map(|wavelength| wavelength.get()).flat_map(names).collect()
    }

    fn margin(&self) -> [usize; 3] {
        let reach = self.wavelengths_px.iter().map(|&wavelength| self.reach(wavelength)).max().unwrap_or(0);
        [reach, reach, 0]
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        self.wavelengths_px.iter().try_for_each(|&wavelength| {
            let reach = [self.reach(wavelength), self.reach(wavelength), 0];
            canvas.emit(reach, sink, |slice| {
                let wanted = canvas.window(slice.bounds)?;
                let image = Field::read(&canvas.patch, &wanted.grown(reach))?;
                let mut made: Vec<(f64, Vec<f64>)> = Vec::new();
                let map_at = |angle: f64| {
                    if made.iter().all(|&(done, _)| done != angle) {
                        let maps = self.mirror_pair(&image, &wanted, slice, wavelength, angle)?;
                        made.extend([angle, 180.0 - angle].into_iter().zip(maps));
                    }
                    Ok(made.iter().position(|&(done, _)| done == angle).map(|at| made.remove(at).1).unwrap_or_default())
                };
                self.angles_deg.iter().map(|angle| angle.get()).map(map_at).collect()
            })
        })
    }
}
