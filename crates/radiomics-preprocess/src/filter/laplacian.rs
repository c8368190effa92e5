use std::f64::consts::TAU;

use radiomics_core::{Bounds, Grid, Patch};
use serde::{Deserialize, Serialize};

use super::fourier::Spectral;
use super::method::SingleMethod;
use super::settings::{checked_reach, positive};
use super::source::Frame;
use super::{Boundary, Dimensions, Field, FilterError, Kernel, RieszOrder, Source};
use crate::Positive;

const USUAL_CUTOFF: Positive = Positive(4.0);

/// The Laplacian of Gaussian (IBSI `L6PA`) in `D` dimensions, with `r` and `σ` in voxels:
/// `−(D − r²/σ²) · exp(−r²/2σ²) / (σ² (2πσ²)^(D/2))`.
///
/// Where spacings differ, the kernel is round in millimetres and its derivatives are per step of the finest axis.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Log {
    /// The Gaussian's standard deviation.
    pub sigma_mm: Positive,
    /// Where the kernel ends, in standard deviations; 4 by default.
    #[serde(default = "usual_cutoff")]
    pub cutoff_sigmas: Positive,
    /// 3D by default.
    #[serde(default)]
    pub dimensions: Dimensions,
    /// Mirror by default.
    #[serde(default)]
    pub boundary: Boundary,
    /// A Riesz transform of the response, which then depends on the whole image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub riesz: Option<RieszOrder>,
}

fn usual_cutoff() -> Positive {
    USUAL_CUTOFF
}

/// The Gaussian along one axis, and its second derivative.
struct Factors {
    smooth: Kernel,
    curvature: Kernel,
}

impl Log {
    /// The 3D filter, cut at 4σ, with a mirror boundary.
    ///
    /// # Errors
    /// Fails if `sigma_mm` is not above 0.
    pub fn new(sigma_mm: f64) -> Result<Self, FilterError> {
        let (dimensions, boundary) = (Dimensions::Three, Boundary::Mirror);
        Ok(Self { sigma_mm: positive(sigma_mm)?, cutoff_sigmas: USUAL_CUTOFF, dimensions, boundary, riesz: None })
    }

    fn reach(&self, grid: &Grid) -> Result<[usize; 3], FilterError> {
        let mut reach = [0; 3];
        for (reach, spacing) in reach.iter_mut().zip(grid.spacing_mm()).take(self.dimensions.count()) {
            *reach = checked_reach((self.cutoff_sigmas.0 * self.sigma_mm.0 / spacing + 0.5).floor())?;
        }
        Ok(reach)
    }

    fn factors(&self, grid: &Grid) -> Result<Vec<Factors>, FilterError> {
        let spacings = &grid.spacing_mm()[..self.dimensions.count()];
        let scale = (spacings.iter().copied().fold(f64::INFINITY, f64::min) / self.sigma_mm.0).powi(2);
        let factors = spacings.iter().zip(self.reach(grid)?).map(|(spacing, reach)| {
            let variance = (self.sigma_mm.0 / spacing).powi(2);
            let gaussian = |x: f64| (-x * x / (2.0 * variance)).exp() / (TAU * variance).sqrt();
            let curvature = Kernel::sampled(reach, |x| scale * (x * x / variance - 1.0) * gaussian(x));
            Factors { smooth: Kernel::sampled(reach, gaussian), curvature }
        });
        Ok(factors.collect())
    }

    fn spectral(&self, grid: &Grid) -> Result<Spectral, FilterError> {
        Ok(Spectral {
            dimensions: self.dimensions,
            boundary: self.boundary,
            riesz: self.riesz,
            reach: self.reach(grid)?,
        })
    }

    fn riesz_response(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let spectral = self.spectral(&frame.grid)?;
        let mut gains = [(); 3].map(|()| vec![[1.0, 0.0]]);
        for ((gains, factors), length) in gains.iter_mut().zip(self.factors(&frame.grid)?).zip(spectral.lengths(frame))
        {
            let frequencies = (0..length).map(|index| TAU * index as f64 / length as f64);
            *gains = frequencies.map(|wave| [factors.smooth.gain(wave), factors.curvature.gain(wave)]).collect();
        }
        spectral.apply(source, frame, |[x, y, z], _| {
            let ([gx, cx], [gy, cy], [gz, cz]) = (gains[0][x], gains[1][y], gains[2][z]);
            cx * gy * gz + gx * cy * gz + gx * gy * cz
        })
    }
}

impl SingleMethod for Log {
    fn name(&self) -> String {
        let cutoff =
            if self.cutoff_sigmas == USUAL_CUTOFF { String::new() } else { format!("_cut{}", self.cutoff_sigmas.0) };
        let (riesz, boundary) = (RieszOrder::suffix(self.riesz), self.boundary.suffix(Boundary::Mirror));
        format!("log_{}mm{cutoff}{riesz}{}{boundary}", self.sigma_mm.0, self.dimensions.suffix())
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        match self.riesz {
            Some(_) => self.spectral(&frame.grid)?.input_box(frame),
            None => frame.grown(self.reach(&frame.grid)?, self.boundary),
        }
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        if self.riesz.is_some() {
            return self.riesz_response(source, frame);
        }
        // Axis by axis: the Laplacian so far is smoothed, and the image smoothed so far adds its curvature.
        let (wanted, factors) = (frame.window(self.boundary)?, self.factors(&frame.grid)?);
        let mut smoothed = Field::<f64>::read(source.patch, &wanted.grown(self.reach(&frame.grid)?))?;
        let mut laplacian: Field = smoothed.along(0, &factors[0].curvature, &wanted)?;
        for axis in 1..factors.len() {
            smoothed = smoothed.along(axis - 1, &factors[axis - 1].smooth, &wanted)?;
            laplacian = laplacian.along(axis, &factors[axis].smooth, &wanted)?;
            laplacian = laplacian.plus(&smoothed.along(axis, &factors[axis].curvature, &wanted)?);
        }
        laplacian.into_patch()
    }
}
