//! Per-voxel texture maps.
