use crate::{Bounds, Grid};

/// Why a grid, image, patch or region cannot be made, or why two of them do not go together.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum GeometryError {
    #[error("the grid's size is {size:?}; every axis needs at least one voxel")]
    EmptyGrid { size: [usize; 3] },
    #[error("a grid of {size:?} is too large (limit {} voxels); crop it or use a coarser spacing", Grid::MAX_VOXELS)]
    TooManyVoxels { size: [usize; 3] },
    #[error("the voxel spacing is {spacing_mm:?} mm; each must be finite and above 0")]
    Spacing { spacing_mm: [f64; 3] },
    #[error("the grid's origin or axis directions are not finite, or its axes lie in one plane")]
    Placement,
    #[error("the array's shape is {found:?} where {expected:?} is needed; arrays are indexed [z, y, x]")]
    Shape { expected: [usize; 3], found: [usize; 3] },
    #[error("{found} values were given where {expected} are needed")]
    Count { expected: usize, found: usize },
    #[error("voxels {wanted} are needed, but only {held} are there")]
    OutOfBounds { wanted: Bounds, held: Bounds },
    #[error("the region and the image lie on different grids; put the region on the image's grid first")]
    DifferentGrids,
    #[error("the region is empty: it holds no voxel")]
    EmptyRegion,
    #[error("a grey level is 0; levels start at 1")]
    ZeroLevel,
}
