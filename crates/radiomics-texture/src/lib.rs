//! Texture matrices, texture features and per-voxel maps for radiomics.
