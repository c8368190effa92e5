//! Texture matrices, texture features and per-voxel maps for radiomics.
//!
//! Make a [`Texture`] for a discretised region, then ask it for the features of a [`Family`] under an [`Aggregation`],
//! or for the matrices themselves.

mod count;
mod direction;
mod distribution;
mod family;
pub mod maps;
mod matrix;
mod mean;
mod nid;
mod piece;
mod plan;
mod settings;
mod texture;
mod voxel_maps;

pub use direction::{Axis, Direction};
pub use family::{Aggregation, Family};
pub use matrix::{Cell, Glcm, Gldzm, Glrlm, Glszm, Glzlm, Ngldm, Ngtdm, SizeMatrix, Tone, kind};
pub use nid::{Nid, NidSettings};
pub use settings::{Convention, Distances, TextureError, TextureSettings, Weighting};
pub use texture::Texture;
pub use voxel_maps::VoxelMaps;
