//! One module for each command, holding its arguments and a `run` function.

mod analysis;
mod completions;
mod cox;
mod demo;
mod extract;
mod features;
mod filter;
mod inspect;
mod km;
mod lasso;
mod maps;
mod merge;
mod predict;
mod preset;
mod recipe;
mod scan;
mod study;

use crate::Context;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub(crate) enum Command {
    /// Make a synthetic cohort and run a whole study on it
    Demo(demo::Args),
    /// Show a scan's geometry, intensities and regions
    Inspect(inspect::Args),
    /// Pair the scans and contours in a DICOM export, and write the cohort table
    Scan(scan::Args),
    /// Compute the features of one case or a cohort
    Extract(extract::Args),
    /// Join the shards of a cohort, checking that they agree and that none is missing
    Merge(merge::Args),
    /// Write per-voxel feature maps
    Maps(maps::Args),
    /// Write filtered images
    Filter(filter::Args),
    /// List the presets, or print one as TOML to edit
    Preset(preset::Args),
    /// List every feature with its IBSI code, unit and aliases
    Features(features::Args),
    /// Fit a Cox model
    Cox(cox::Args),
    /// Estimate Kaplan-Meier curves and compare them by the log-rank test
    Km(km::Args),
    /// Select features by a cross-validated LASSO
    Lasso(lasso::Args),
    /// Fit and validate an outcome model, from images or from a feature table
    Study(study::Args),
    /// List the recipes of a study, or print one as TOML to edit
    Recipe(recipe::Args),
    /// Score new patients with a saved model
    Predict(predict::Args),
    /// Print a shell completion script
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Demo(args) => demo::run(args, context),
            Self::Inspect(args) => inspect::run(args, context),
            Self::Scan(args) => scan::run(args, context),
            Self::Extract(args) => extract::run(args, context),
            Self::Merge(args) => merge::run(args, context),
            Self::Maps(args) => maps::run(args, context),
            Self::Filter(args) => filter::run(args, context),
            Self::Preset(args) => preset::run(args, context),
            Self::Features(args) => features::run(args, context),
            Self::Cox(args) => cox::run(args, context),
            Self::Km(args) => km::run(args, context),
            Self::Lasso(args) => lasso::run(args, context),
            Self::Study(args) => study::run(args, context),
            Self::Recipe(args) => recipe::run(args, context),
            Self::Predict(args) => predict::run(args, context),
            Self::Completions(args) => completions::run(args, context),
        }
    }
}
