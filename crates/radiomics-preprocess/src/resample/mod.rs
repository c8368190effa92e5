//! Images and regions on a grid of another spacing.

mod kernel;
mod mapping;
mod pointwise;
mod resampler;
mod sampler;
mod separable;
mod settings;
pub(crate) mod spline;
#[cfg(test)]
mod tests;

pub use resampler::Resampler;
pub use settings::{Alignment, Interpolation, MaskInterpolation, MaskThreshold, Resampling, Rounding, TargetSpacing};
