//! Numbers that settings are made of, valid by construction.

use serde::{Deserialize, Serialize};

use crate::PreprocessError;

/// A finite number above 0, such as a bin width.
///
/// ```
/// # use radiomics_preprocess::Positive;
/// assert_eq!(Positive::new(25.0)?.get(), 25.0);
/// assert!(Positive::new(f64::NAN).is_err());
/// # Ok::<(), radiomics_preprocess::PreprocessError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive(pub(crate) f64);

impl Positive {
    /// The number 1.
    pub const ONE: Self = Self(1.0);

    /// Checks a number.
    ///
    /// # Errors
    /// Fails unless it is finite and above 0.
    pub fn new(value: f64) -> Result<Self, PreprocessError> {
        if value.is_finite() && value > 0.0 { Ok(Self(value)) } else { Err(PreprocessError::NotPositive { value }) }
    }

    /// The number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Positive {
    type Error = PreprocessError;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        Self::new(value)
    }
}

/// The intensities from `min` to `max`, both included. Either may be left open.
///
/// In a settings file it is `{ min = -500, max = 400 }`.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(try_from = "Limits", into = "Limits")]
pub struct IntensityRange(Limits);

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Limits {
    #[serde(skip_serializing_if = "Option::is_none")]
    min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max: Option<f64>,
}

impl IntensityRange {
    /// The range between two limits. An infinite one leaves that end open.
    ///
    /// # Errors
    /// Fails if no number lies in the range, or a limit is NaN.
    pub fn new(min: f64, max: f64) -> Result<Self, PreprocessError> {
        if min <= max && min < f64::INFINITY && max > f64::NEG_INFINITY {
            Ok(Self(Limits { min: min.is_finite().then_some(min), max: max.is_finite().then_some(max) }))
        } else {
            Err(PreprocessError::Range { min, max })
        }
    }

    /// The lower limit, if there is one.
    pub fn min(&self) -> Option<f64> {
        self.0.min
    }

    /// The upper limit, if there is one.
    pub fn max(&self) -> Option<f64> {
        self.0.max
    }

    /// Whether the value lies in the range. NaN never does.
    pub fn contains(&self, value: f64) -> bool {
        self.min().unwrap_or(f64::NEG_INFINITY) <= value && value <= self.max().unwrap_or(f64::INFINITY)
    }
}

impl TryFrom<Limits> for IntensityRange {
    type Error = PreprocessError;

    fn try_from(Limits { min, max }: Limits) -> Result<Self, Self::Error> {
        Self::new(min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY))
    }
}

impl From<IntensityRange> for Limits {
    fn from(range: IntensityRange) -> Self {
        range.0
    }
}

/// The precision in which thresholds are compared with intensities.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Precision {
    /// Thresholds are `f64`.
    #[default]
    Double,
    /// Thresholds are first rounded to `f32`, as pyradiomics does for an `f32` image.
    Single,
}

impl Precision {
    /// The gap between 1 and the next number.
    pub(crate) fn epsilon(self) -> f64 {
        match self {
            Self::Double => f64::EPSILON,
            Self::Single => f32::EPSILON.into(),
        }
    }

    #[inline]
    pub(crate) fn round(self, value: f64) -> f64 {
        match self {
            Self::Double => value,
            Self::Single => f64::from(value as f32),
        }
    }
}
