//! The families that describe a region's intensities.

mod histogram;
mod local;
mod sample;
mod statistics;
mod volume_histogram;

pub use histogram::IntensityHistogram;
pub use local::LocalIntensity;
pub use statistics::Statistics;
pub use volume_histogram::{IntensityVolumeHistogram, IvhLadder};

use radiomics_core::Undefined;

pub(crate) const NOT_FINITE: Undefined = Undefined("the region holds a NaN or infinite intensity");
