//! From scans and tumour outlines to IBSI-exact features and validated outcome models.

pub mod extract;
pub mod features;
pub mod filter;
pub mod io;
#[cfg(feature = "modelling")]
pub mod learn;
pub mod maps;
pub mod preprocess;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "modelling")]
pub mod select;
#[cfg(feature = "modelling")]
pub mod stats;
#[cfg(feature = "modelling")]
pub mod study;
#[cfg(feature = "modelling")]
pub mod survival;
pub mod table;
pub mod texture;

pub use radiomics_core::{
    Bounds, DiscretisedRegion, Feature, FeatureInfo, FeatureTable, FeatureValue, GeometryError, Grid, Image, Outcome,
    Patch, Region, Undefined, Unit, Voxel, VoxelType,
};
pub use {nalgebra, ndarray};
