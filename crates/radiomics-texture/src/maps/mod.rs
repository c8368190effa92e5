//! Texture maps: a value for each voxel of a region, computed from a window around it in its slice.
//!
//! A [`MapFamily`] hands over its maps one by one, so that each can be [summarised](summarise) and dropped. A
//! [`RegionSet`] lets a tumour and its rings share one computation.

mod canvas;
mod collage;
mod error;
mod family;
mod gabor;
mod gradient;
mod grey;
mod haralick;
mod laws;
mod measures;
mod median;
mod orientation;
mod pairs;
mod region_set;
mod sliding;
mod summary;
#[cfg(test)]
mod tests;

pub use collage::{CollageForm, CollageMaps};
pub use error::MapError;
pub use family::{LevelCount, MapFamily, WindowSide};
pub use gabor::GaborMaps;
pub use grey::{GreyMaps, IbexLocalMaps};
pub use haralick::HaralickMaps;
pub use laws::LawsMaps;
pub use region_set::{RegionSet, to_patch};
pub use summary::{Statistic, summarise};
