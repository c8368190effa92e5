//! The families that describe a region's form.

mod autocorrelation;
mod ibex;
mod morphology;
mod planar;
mod spectral;

pub use ibex::IbexShape;
pub use morphology::{Body, Morphology};
pub use planar::Shape2d;
