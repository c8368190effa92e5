use serde::{Deserialize, Serialize};

use crate::PreprocessError;

/// How to resample an image and its regions. [`Resampling::plan`] turns it into a [`Resampler`](crate::Resampler).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resampling {
    /// The new spacing.
    pub spacing_mm: TargetSpacing,
    /// How the new grid lies on the old one.
    #[serde(default)]
    pub alignment: Alignment,
    /// How intensities are interpolated.
    #[serde(default)]
    pub interpolation: Interpolation,
    /// What becomes of the fractions of interpolated intensities.
    #[serde(default)]
    pub rounding: Rounding,
    /// How regions are interpolated.
    #[serde(default)]
    pub mask_interpolation: MaskInterpolation,
    /// The share of a linearly interpolated voxel that must lie in the region.
    #[serde(default)]
    pub mask_threshold: MaskThreshold,
}

impl Resampling {
    /// IBSI's resampling: centres aligned, image and regions interpolated linearly, nothing rounded.
    ///
    /// # Errors
    /// As [`TargetSpacing::new`].
    pub fn to(spacing_mm: [f64; 3]) -> Result<Self, PreprocessError> {
        Ok(Self::ibsi(TargetSpacing::new(spacing_mm)?))
    }

    /// pyradiomics's resampling, with its `resampledPixelSpacing`, `interpolator` and `padDistance`.
    pub fn pyradiomics(spacing_mm: TargetSpacing, interpolation: Interpolation, padding: usize) -> Self {
        Self {
            alignment: Alignment::Corner { padding },
            interpolation,
            rounding: Rounding::StoredType,
            mask_interpolation: MaskInterpolation::Nearest,
            ..Self::ibsi(spacing_mm)
        }
    }

    fn ibsi(spacing_mm: TargetSpacing) -> Self {
        Self {
            spacing_mm,
            alignment: Alignment::default(),
            interpolation: Interpolation::default(),
            rounding: Rounding::default(),
            mask_interpolation: MaskInterpolation::default(),
            mask_threshold: MaskThreshold::default(),
        }
    }
}

/// A spacing along `[x, y, z]`, in which 0 leaves that axis as it is: `[2, 2, 0]` resamples each slice in 2D.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 3]")]
pub struct TargetSpacing([f64; 3]);

impl TargetSpacing {
    /// Checks a spacing.
    ///
    /// # Errors
    /// Fails if a number is negative or not finite.
    pub fn new(spacing_mm: [f64; 3]) -> Result<Self, PreprocessError> {
        let valid = spacing_mm.iter().all(|&step| step.is_finite() && step >= 0.0);
        if valid { Ok(Self(spacing_mm)) } else { Err(PreprocessError::Spacing { spacing_mm }) }
    }

    /// The spacing, with 0 for an axis that is kept.
    pub fn get(self) -> [f64; 3] {
        self.0
    }
}

impl TryFrom<[f64; 3]> for TargetSpacing {
    type Error = PreprocessError;

    fn try_from(spacing_mm: [f64; 3]) -> Result<Self, Self::Error> {
        Self::new(spacing_mm)
    }
}

/// How a new grid lies on the old one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Alignment {
    /// IBSI's rule (`3WE3`): the new grid covers the whole image, and the two have the same centre.
    #[default]
    Centre,
    /// pyradiomics's rule: the new grid lines up with the outer corner of the *region's* grid, and covers only the
    /// region's box and some padding. An axis along which the region is one voxel thick keeps its spacing.
    Corner {
        /// New voxels on each side of the region's box.
        padding: usize,
    },
}

/// How an intensity between voxel centres is found. Beyond its edge an image repeats its last voxel, unless stated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Interpolation {
    /// The nearest voxel; the later one at a halfway point.
    Nearest,
    /// Linear along each axis.
    #[default]
    Linear,
    /// The cubic B-spline that passes through every voxel: IBSI's cubic interpolation.
    CubicSpline,
    /// The same with the image mirrored about its last voxel: pyradiomics's `sitkBSpline`.
    MirroredCubicSpline,
    /// The mean of the voxels inside the image, weighted by a Gaussian with σ = 0.8 voxels.
    Gaussian,
    /// For images of labels: the value that weighs most within one voxel, under a Gaussian with σ = 1 voxel.
    LabelGaussian,
    /// Ten taps of a sinc under a Hamming window.
    HammingSinc,
    /// Ten taps of a sinc under a cosine window.
    CosineSinc,
    /// Ten taps of a sinc under a Welch window.
    WelchSinc,
    /// Ten taps of a sinc under a Lanczos window.
    LanczosSinc,
    /// Ten taps of a sinc under a Blackman window.
    BlackmanSinc,
}

/// What becomes of the fractions of interpolated intensities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rounding {
    /// They stay.
    #[default]
    None,
    /// To the nearest whole number, the even one on a tie: IBSI's rule for CT (`68QD`).
    Whole,
    /// Back to the image's number type, as in pyradiomics: integers are clamped and cut off toward zero.
    StoredType,
}

/// How a region is interpolated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MaskInterpolation {
    /// Linearly, as a mask of 0 and 1 that is then cut at a [`MaskThreshold`].
    #[default]
    Linear,
    /// By the nearest voxel.
    Nearest,
}

/// The share of a voxel that must lie in a region for the voxel to belong to it (IBSI `E8H9`). The default is a half.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct MaskThreshold(f64);

impl MaskThreshold {
    /// Checks a share.
    ///
    /// # Errors
    /// Fails unless it is above 0 and at most 1.
    pub fn new(threshold: f64) -> Result<Self, PreprocessError> {
        let valid = threshold > 0.0 && threshold <= 1.0;
        if valid { Ok(Self(threshold)) } else { Err(PreprocessError::MaskThreshold { threshold }) }
    }

    /// The share.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Default for MaskThreshold {
    fn default() -> Self {
        Self(0.5)
    }
}

impl TryFrom<f64> for MaskThreshold {
    type Error = PreprocessError;

    fn try_from(threshold: f64) -> Result<Self, Self::Error> {
        Self::new(threshold)
    }
}
