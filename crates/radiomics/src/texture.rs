//! Texture matrices and their features: GLCM, GLRLM, GLSZM (GLZLM), GLDZM, NGTDM and NGLDM.
//!
//! Make one [`Texture`] for a [`DiscretisedRegion`](crate::DiscretisedRegion). Ask it for the features of a [`Family`]
//! under an [`Aggregation`], or for the matrices themselves. [`TextureSettings`] holds the distances, the symmetry and
//! the choice between IBSI's rules and pyradiomics's.
//!
//! [`VoxelMaps`] computes the same features in a window around each voxel, and [`Nid`] is IBEX's form of the NGTDM.
//!
//! ```
//! use radiomics::ndarray::Array3;
//! use radiomics::texture::{Aggregation, Direction, Family, Texture, TextureSettings};
//! use radiomics::{DiscretisedRegion, Grid, Region};
//!
//! // One slice of two rows: 1 1 2 above 1 3 2.
//! let region = Region::new(Grid::new([3, 2, 1], [1.0; 3])?, Array3::from_elem([1, 2, 3], true).view())?;
//! let levels = DiscretisedRegion::new(region, vec![1, 1, 2, 1, 3, 2])?;
//! let texture = Texture::new(&levels, &TextureSettings::default());
//!
//! // Six voxels form three zones.
//! assert_eq!(texture.features(Family::Glszm, Aggregation::Averaged3d, &["szm_z_perc"]), [Ok(0.5)]);
//!
//! // The four pairs along x differ by 0, 1, 2 and 1 levels.
//! let along_x = texture.glcm_along(&[Direction::new([1, 0, 0])?]).ok_or("no pairs")?;
//! assert_eq!(along_x.contrast(), 1.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_texture::{
    Aggregation, Axis, Cell, Convention, Direction, Distances, Family, Glcm, Gldzm, Glrlm, Glszm, Glzlm, Ngldm, Ngtdm,
    Nid, NidSettings, SizeMatrix, Texture, TextureError, TextureSettings, Tone, VoxelMaps, Weighting, kind,
};
