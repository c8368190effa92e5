use radiomics_core::GeometryError;
use radiomics_preprocess::PreprocessError;
use radiomics_preprocess::filter::{FilterError, MAX_REACH};

use super::{LevelCount, WindowSide};

/// Why a family of maps is refused, or cannot be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum MapError {
    #[error("a window of {side} pixels has no centre or is too large; use an odd side from 3 to {}", WindowSide::MAX)]
    Window { side: usize },
    #[error("{levels} grey levels do not suit a map; use 2 to {}, with wider bins if need be", LevelCount::MAX)]
    Levels { levels: usize },
    #[error("the maps' kernels reach {reach} pixels (limit {MAX_REACH}); use shorter wavelengths")]
    TooWide { reach: usize },
    #[error("the map {name} is asked for twice; remove the repeated window, radius, wavelength or angle")]
    Repeated { name: String },
    #[error("these settings make no map; list at least one window, radius, wavelength or angle")]
    NoMaps,
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Discretisation(#[from] PreprocessError),
    #[error(transparent)]
    Filter(#[from] FilterError),
}
