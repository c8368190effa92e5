//! The bodies that shape features measure. All of them work from a region's spans, so their cost follows the region's
//! surface and not its box.

mod axes;
mod diameter;
mod ellipsoid;
mod hull;
mod mesh;
mod oriented_box;
mod overlay;
mod parts;
mod polygon;
mod triangles;

pub(crate) use axes::{covariance_mm2, principal_variances};
pub(crate) use diameter::{plane_diameters_mm, widest};
pub(crate) use ellipsoid::Ellipsoid;
pub(crate) use hull::Hull;
pub(crate) use mesh::{Cells, Mesh};
pub(crate) use oriented_box::Cuboid;
pub(crate) use overlay::Edges;
pub use parts::connected_parts;
pub(crate) use polygon::{corner_voxels, filled_slice_hulls};

use nalgebra::Vector3;
use radiomics_core::{Region, Span};

/// A position in half voxels from the first voxel of a region's box. Voxel centres and mesh vertices both lie on this
/// lattice, so every geometric test is exact.
pub(crate) type Lattice = Vector3<i64>;

/// The length of one lattice step along each axis.
pub(crate) fn lattice_step_mm(region: &Region) -> Vector3<f64> {
    Vector3::from(region.grid().spacing_mm()) / 2.0
}

/// The spans of each slice that has any.
pub(crate) fn slices(region: &Region) -> impl Iterator<Item = &[Span]> {
    region.spans().chunk_by(|a, b| a.start[2] == b.start[2])
}

/// The spans of each row that has any.
pub(crate) fn rows_of(spans: &[Span]) -> impl Iterator<Item = &[Span]> {
    spans.chunk_by(|a, b| a.start[1..] == b.start[1..])
}
