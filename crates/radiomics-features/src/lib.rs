//! Shape and intensity features for radiomics.
//!
//! Each family is a type with a method for each feature and a `FEATURES` table that lists them all. A family owns its
//! data and does costly work only when a feature asks for it, once.

mod geometry;
mod intensity;
mod settings;
mod shape;
#[cfg(test)]
mod testing;

pub use geometry::connected_parts;
pub use intensity::{IntensityHistogram, IntensityVolumeHistogram, IvhLadder, LocalIntensity, Statistics};
pub use settings::{MorphologySettings, PercentileRule, StatisticsSettings, Triangulation};
pub use shape::{Body, IbexShape, Morphology, Shape2d};

use std::sync::OnceLock;

use radiomics_core::{FeatureValue, Undefined};
use radiomics_preprocess::Divisor;

/// Keeps an overflow from passing as a value.
fn finite(value: f64) -> FeatureValue {
    if value.is_finite() { Ok(value) } else { Err(Undefined("the result is beyond the range of 64-bit numbers")) }
}

/// `numerator / denominator`, or `reason` if the denominator is 0.
fn ratio(numerator: f64, denominator: f64, reason: Undefined) -> FeatureValue {
    finite(reason.unless_divisible(numerator, denominator)?)
}

/// Turns a variance over `count` into one with the given divisor.
fn variance_over(divisor: Divisor, variance: f64, count: usize) -> FeatureValue {
    match divisor {
        Divisor::Population => finite(variance),
        Divisor::Sample => {
            ratio(variance * count as f64, count as f64 - 1.0, Undefined("a sample variance needs at least two voxels"))
        }
    }
}

/// Fills a cell with work that uses rayon. `get_or_init` could deadlock there: a thread that waits for its parallel
/// work takes up other tasks, and one of them may ask for the same cell.
fn cached<T: Copy>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> T {
    let value = cell.get().copied().unwrap_or_else(compute);
    *cell.get_or_init(|| value)
}
