//! Features of a region, a case on disk or a whole cohort, from settings.
//!
//! [`Settings`] come from a [`Preset`], a TOML file or a pyradiomics parameter file. An [`Extractor`] checks them once.
//!
//! ```no_run
//! use radiomics::extract::{Cohort, CohortRun, Extractor, Settings};
//!
//! let extractor = Extractor::new(Settings::read("Params.yaml", &["binWidth:10".parse()?])?)?;
//! let features = extractor.extract_cohort(&Cohort::read("cohort.csv")?, CohortRun::default())?;
//! radiomics::table::write_table(&features.table, "features.csv")?;
//! for failure in &features.failures {
//!     eprintln!("{failure}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_extract::{
    Case, CatalogueEntry, Cohort, CohortError, CohortFeatures, CohortRun, Conversion, ExtractError, Extractor, Family,
    Features, FormatVersion, ImageSettings, LoadedCase, Map, Naming, Notice, Override, Preset, Progress, RegionRules,
    Settings, SettingsError, ShapeRegion, Shard, SquarePatch, VoxelWindow, Warning, catalogue, is_feature_column,
};
