//! Resampling, re-segmentation, discretisation and filters for radiomics.

pub mod arithmetic;
mod discretise;
mod distance;
mod error;
pub mod fft;
pub mod filter;
mod resample;
mod resegment;
mod rings;
mod setting;
mod z_score;

pub use discretise::{BinBounds, BinContext, BinEdges, BinOrigin, BoundsRule, Discretisation};
pub use distance::Distance;
pub use error::PreprocessError;
pub use resample::{
    Alignment, Interpolation, MaskInterpolation, MaskThreshold, Resampler, Resampling, Rounding, TargetSpacing,
};
pub use resegment::Resegmentation;
pub use rings::{Ring, RingRadii, Rings};
pub use setting::{IntensityRange, Positive, Precision};
pub use z_score::{Divisor, Standardiser, ZScore, ZScoreScope};
