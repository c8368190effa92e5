//! Filters that change each voxel on its own.

use radiomics_core::{Bounds, Patch};
use serde::{Deserialize, Serialize};

use super::method::SingleMethod;
use super::source::Frame;
use super::{Count, FilterError, Finite, Source, largest_magnitude};
use crate::Positive;

fn mapped(source: &Source<'_>, frame: &Frame, change: impl Fn(f64) -> f64) -> Result<Patch, FilterError> {
    let mut patch = source.patch.cropped(frame.wanted)?;
    patch.as_mut_slice().iter_mut().for_each(|value| *value = change(*value));
    Ok(patch)
}

/// pyradiomics's curves, each scaled so that the image's largest magnitude stays as it is.
#[derive(Debug, Clone, Copy)]
pub(super) enum Curve {
    Square,
    SquareRoot,
    Logarithm,
    Exponential,
}

impl SingleMethod for Curve {
    fn name(&self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(frame.wanted)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let largest = match source.largest_magnitude {
            Some(largest) => largest,
            None => largest_magnitude(source.cropped(frame.extent)?.as_ref()),
        };
        // The order of operations is pyradiomics's, since whole numbers often land on a bin edge.
        let (root, logarithm, exponent) =
            (1.0 / largest.sqrt(), largest / (largest + 1.0).ln(), largest.ln() / largest);
        match self {
            Self::Square => mapped(source, frame, |value| (root * value) * (root * value)),
            Self::SquareRoot => mapped(source, frame, |value| (value.abs() * largest).sqrt().copysign(value)),
            Self::Logarithm => mapped(source, frame, |value| (value.abs() + 1.0).ln().copysign(value) * logarithm),
            Self::Exponential => mapped(source, frame, |value| (exponent * value).exp()),
        }
    }
}

/// IBEX's rescaling of `low..high` to so many bits: `round((v − low) (2^bits − 1) / (high − low) + 1)`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct BitDepth {
    /// The intensity that becomes 1; 0 by default.
    pub low: Finite,
    /// The intensity that becomes `2^bits`; 4096 by default.
    pub high: Finite,
    /// 8 by default.
    pub bits: Count<1, 16>,
}

impl Default for BitDepth {
    fn default() -> Self {
        Self { low: Finite(0.0), high: Finite(4096.0), bits: Count(8) }
    }
}

impl SingleMethod for BitDepth {
    fn name(&self) -> String {
        let is_usual = *self == Self { bits: self.bits, ..Self::default() };
        let range = if is_usual { String::new() } else { format!("_{}to{}", self.low, self.high) };
        format!("bits{}{range}", self.bits.0)
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        let range = self.low.0..self.high.0;
        if range.is_empty() { Err(FilterError::setting(range, "a `high` above `low`")) } else { Ok(frame.wanted) }
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let (steps, low, high) = (f64::from((1 << self.bits.0) - 1), self.low.0, self.high.0);
        mapped(source, frame, |value| ((value - low) * steps / (high - low) + 1.0).round())
    }
}

/// The 8-bit picture that a viewer shows: `round(255 · clamp((v − level + width/2) / width, 0, 1))`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct IntensityWindow {
    /// The intensity in the middle of the window; 40 by default, for soft tissue on CT.
    pub level: Finite,
    /// The range of intensities from black to white; 350 by default.
    pub width: Positive,
}

impl Default for IntensityWindow {
    fn default() -> Self {
        Self { level: Finite(40.0), width: Positive(350.0) }
    }
}

impl SingleMethod for IntensityWindow {
    fn name(&self) -> String {
        format!("window_l{}_w{}", self.level, self.width.0)
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(frame.wanted)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let black = self.level.0 - self.width.0 / 2.0;
        mapped(source, frame, |value| (255.0 * (value - black) / self.width.0).clamp(0.0, 255.0).round())
    }
}
