use radiomics_core::GeometryError;
use radiomics_io::{ReadError, ReadWarning};
use radiomics_preprocess::PreprocessError;
use radiomics_preprocess::filter::FilterError;
use radiomics_texture::TextureError;
use radiomics_texture::maps::MapError;

/// Why a case or one of its regions has no features. Faults of the settings are a [`SettingsError`](crate::SettingsError).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ExtractError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    #[error(transparent)]
    Preprocess(#[from] PreprocessError),
    #[error(transparent)]
    Filter(#[from] FilterError),
    #[error(transparent)]
    Texture(#[from] TextureError),
    #[error(transparent)]
    Map(#[from] MapError),
    #[error("the case names no {column} file")]
    NoFile { column: &'static str },
    #[error("{image}: {source}")]
    InImage { image: String, source: PreprocessError },
    #[error("the region has {voxels} voxels, and the settings ask for at least {least}")]
    TooFewVoxels { voxels: usize, least: usize },
    #[error("the region is longer than one voxel along {dimensions} axes, and the settings ask for at least {least}")]
    TooFewDimensions { dimensions: usize, least: usize },
    #[error("part of the region lies outside the image; check that the mask belongs to this scan")]
    OutsideImage,
    #[error("the region's box has {voxels} voxels, more than memory holds; resample to a coarser spacing")]
    OutOfMemory { voxels: usize },
}

/// Something that the user of a region's features should know.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Warning {
    #[error(transparent)]
    Read(#[from] ReadWarning),
    #[error("{count} voxels of the region are NaN or infinite, and are left out")]
    NotFinite { count: usize },
    #[error("the region has one grey level, so its texture says nothing; check the bins against the image's unit")]
    OneGreyLevel,
    #[error("the image has fractions, which these settings round off as for CT; set `resample.rounding` to `none`")]
    FractionsRounded,
    #[error("the edge of the image cuts {ring} short")]
    RingTruncated { ring: String },
}
