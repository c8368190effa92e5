use radiomics_core::{Bounds, DiscretisedRegion, GeometryError};

/// Why a setting is refused, or why a preprocessing step cannot be done.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum PreprocessError {
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error("{value} was given where a finite number above 0 is needed")]
    NotPositive { value: f64 },
    #[error("the range from {min} to {max} holds no number; give the lower limit first")]
    Range { min: f64, max: f64 },
    #[error("fixed bounds need both a min and a greater max, such as {{ min = -1000, max = 3000 }}")]
    OpenBounds,
    #[error("the new spacing is {spacing_mm:?} mm; each must be finite and above 0, or 0 to keep that axis")]
    Spacing { spacing_mm: [f64; 3] },
    #[error("the mask threshold is {threshold}; use a share of a voxel above 0 and at most 1, such as 0.5")]
    MaskThreshold { threshold: f64 },
    #[error("a ring from {inner_mm} to {outer_mm} mm is not possible; give two rising radii from 0 on, such as [0, 5]")]
    RingRadii { inner_mm: f64, outer_mm: f64 },
    #[error("the region holds an intensity that is NaN or infinite; re-segment it first, which drops such voxels")]
    NotFinite,
    #[error(
        "bin width {width} gives {levels} grey levels from {min} to {max} (limit {}); widen the bins or re-segment",
        DiscretisedRegion::MAX_LEVEL
    )]
    TooManyLevels { width: f64, levels: f64, min: f64, max: f64 },
    #[error("the intensity {min} lies below the first bin, at {origin}; start the bins at the region's minimum")]
    BelowFirstBin { min: f64, origin: f64 },
    #[error(
        "the intensity {value} is not a grey level, a whole number from 1 to {}; choose a bin number or size",
        DiscretisedRegion::MAX_LEVEL
    )]
    NotALevel { value: f64 },
    #[error("no voxel of the region has a finite intensity")]
    NoFiniteVoxel,
    #[error("re-segmentation to {lower}..{upper} leaves no voxel of a region that spans {min}..{max}; widen the range")]
    NothingInRange { lower: f64, upper: f64, min: f64, max: f64 },
    #[error("z-scores need intensities that vary, but the {count} finite voxels have a standard deviation of {sd}")]
    NoSpread { count: usize, sd: f64 },
    #[error("z-scoring over the whole image needs all of it, but only voxels {held} were read")]
    PartialImage { held: Bounds },
    #[error("no voxel of the region is left on the grid of {spacing_mm:?} mm; it is too small for it, or outside it")]
    RegionVanished { spacing_mm: [f64; 3] },
}
