//! Radiomic features from settings, for one region, one case on disk or a whole cohort.
//!
//! [`Settings`] say what to compute; they come from a preset, a TOML file or a pyradiomics parameter file. An
//! [`Extractor`] checks them once and then takes each region through the same steps:
//!
//! ```text
//! z-score → resample → re-segment → rings → filter → discretise → families and maps
//! ```

mod case;
mod catalogue;
mod cohort;
mod diagnostics;
mod error;
mod extractor;
mod features;
mod maps;
mod measure;
mod plan;
mod prepare;
mod settings;

pub use case::{Case, LoadedCase};
pub use catalogue::{CatalogueEntry, Family, Naming, catalogue, is_feature_column};
pub use cohort::{Cohort, CohortError, CohortFeatures, CohortRun, Notice, Progress, Shard};
pub use error::{ExtractError, Warning};
pub use extractor::Extractor;
pub use features::Features;
pub use maps::Map;
pub use settings::{
    Conversion, FormatVersion, ImageSettings, Override, Preset, RegionRules, Settings, SettingsError, ShapeRegion,
    SquarePatch, VoxelWindow,
};
