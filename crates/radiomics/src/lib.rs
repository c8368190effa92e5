//! From scans and tumour outlines to IBSI-exact features and validated outcome models.
//!
//! ```
//! use radiomics::ndarray::array;
//! use radiomics::prelude::*;
//!
//! let grid = Grid::new([2, 2, 1], [0.5, 0.5, 3.0])?;
//! let image = Image::new(grid, array![[[10_i16, 20], [30, 99]]])?;
//! let tumour = Region::new(grid, array![[[true, true], [true, false]]].view())?;
//! let features = Extractor::new(Settings::default())?.extract(&image, &tumour)?;
//! assert_eq!(features.get("stat_mean"), Some(20.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Sizes, spacings and indices are `[x, y, z]`; arrays are indexed `[z, y, x]`. Work runs on the caller's rayon pool,
//! and gives the same bytes on any number of threads.
//!
//! | To | Use |
//! |---|---|
//! | get the features of a region, a case or a cohort | [`extract`] |
//! | read and write scans, masks and tables | [`io`], [`table`] |
//! | take one step by hand | [`preprocess`], [`filter`], [`features`], [`texture`], [`maps`] |
//! | go from features to a validated model | `study`, `report` |
//! | run one statistic | `survival`, `select`, `learn`, `stats` |
//!
//! # Cargo features
//!
//! All are on by default. `dicom` reads DICOM series, RTSTRUCT and SEG; `xlsx` reads workbooks; `modelling` adds the
//! modules `stats`, `survival`, `select`, `learn` and `study`; `report` adds the module of that name.

pub mod extract;
pub mod features;
pub mod filter;
pub mod io;
#[cfg(feature = "modelling")]
pub mod learn;
pub mod maps;
pub mod prelude;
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
    Bounds, DiscretisedRegion, Feature, FeatureInfo, FeatureTable, FeatureValue, GeometryError, Grid, Image,
    InvalidTime, Outcome, Patch, Region, Rescale, Span, Undefined, Unit, Voxel, VoxelType, Voxels,
};
pub use {nalgebra, ndarray};
