//! The types that every other `radiomics` crate shares.
//!
//! A [`Grid`] places voxels in the patient. An [`Image`] holds a scan's voxels as they were stored, a [`Patch`] holds
//! a box of them as `f64` to compute on, and a [`Region`] says which voxels belong to a tumour. All three remember the
//! whole grid, so cropping never moves anything.
//!
//! Sizes, spacings and indices are `[x, y, z]`. Arrays are indexed `[z, y, x]`, so that x runs fastest in memory as it
//! does in every image file.

mod bounds;
mod discretised;
mod error;
mod feature;
mod feature_table;
mod grid;
mod image;
mod level_counts;
mod outcome;
mod patch;
mod quantile;
mod region;
mod table;
mod voxel;

pub use bounds::Bounds;
pub use discretised::DiscretisedRegion;
pub use error::GeometryError;
pub use feature::{Feature, FeatureInfo, FeatureValue, Undefined, Unit};
pub use feature_table::{ColumnError, FeatureTable};
pub use grid::Grid;
pub use image::{Image, Rescale};
pub use level_counts::LevelCounts;
pub use outcome::{InvalidTime, Outcome};
pub use patch::Patch;
pub use quantile::quantile_of_sorted;
pub use region::{Region, Span};
pub use table::{Binary, Cell, Column, Factor, Place, Table, TableError, nearest_name};
pub use voxel::{Voxel, VoxelType, Voxels};
