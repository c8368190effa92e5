use radiomics_core::GeometryError;

/// Why a filter cannot be made or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum FilterError {
    #[error("the filter setting {found} is not valid; use {expected}")]
    Setting { found: String, expected: String },
    #[error("the filter reaches {reach} voxels (limit {limit}); use a smaller scale or a coarser spacing")]
    TooWide { reach: f64, limit: usize },
    #[error("the filter needs {values} values in memory (limit {limit}); use a smaller scale, image or set of angles")]
    TooLarge { values: usize, limit: usize },
    #[error("an image of {size:?} voxels is too small for a sigma of {sigma_mm} mm, which needs {needed:?}")]
    ImageTooSmall { sigma_mm: f64, size: [usize; 3], needed: [usize; 3] },
    #[error("this filter depends on the region, and none was given")]
    NoRegion,
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

impl FilterError {
    pub(super) fn setting(found: impl std::fmt::Debug, expected: impl Into<String>) -> Self {
        Self::Setting { found: format!("{found:?}"), expected: expected.into() }
    }

    /// Refuses a work array with more than `limit` values before it is allocated.
    pub(super) fn check_size(sides: [usize; 3], limit: usize) -> Result<(), Self> {
        let values = sides.into_iter().fold(1, usize::saturating_mul);
        if values <= limit { Ok(()) } else { Err(Self::TooLarge { values, limit }) }
    }
}
