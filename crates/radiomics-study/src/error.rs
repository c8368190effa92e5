use std::path::PathBuf;

use radiomics_core::{ColumnError, Place, TableError};
use radiomics_stats::StatsError;

/// Why a study cannot be run, or a model cannot be read or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum StudyError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Stats(#[from] StatsError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Read(#[from] radiomics_io::ReadTableError),
    #[error(transparent)]
    Settings(#[from] radiomics_extract::SettingsError),
    #[error(transparent)]
    Cohort(#[from] radiomics_extract::CohortError),
    #[error(transparent)]
    Spacing(#[from] radiomics_preprocess::PreprocessError),
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: Box<Self> },
    #[error("not a valid {what}: {reason}")]
    Format { what: &'static str, reason: String },
    #[error("this {what} has format version {found}, and only version {known} can be read; update radiomics")]
    Version { what: &'static str, found: u32, known: u32 },
    #[error("there is no recipe or file `{name}`; the recipes are {}", crate::Recipe::NAMES.join(", "))]
    UnknownRecipe { name: String },
    #[error("branch `{branch}` starts from `{from}`, which is neither a step of the recipe nor an earlier branch")]
    UnknownStart { branch: String, from: String },
    #[error("recipe `{recipe}` fits no model here: {reason}")]
    NoModel { recipe: String, reason: String },
    #[error("name the outcome: a time and an event column (--time, --event), or a class column (--class)")]
    NoOutcome,
    #[error("no column has the name of a radiomic feature; choose the columns to model with --features 'a*,b'")]
    NoFeatures,
    #[error("`{pattern}` matches no column that can be modelled; identifiers, outcomes and text never are")]
    NoMatch { pattern: String },
    #[error("column `{column}` is both {first} and {second}; it can be only one")]
    TwoRoles { column: String, first: &'static str, second: &'static str },
    #[error("column `{column}` marks no usable row as `train` or `training`; it holds {}", values.join(", "))]
    NoTrainingRows { column: String, values: Vec<String> },
    #[error("column `{column}` marks every usable row for training; mark some otherwise, or drop --split")]
    NoHeldOutRows { column: String },
    #[error("column `{column}`, {place}: patient `{id}` is in two sets; keep each patient's rows in one")]
    PatientInTwoSets { column: String, place: Place, id: String },
    #[error(
        "{events} of {patients} training patients have the event or the positive class; a study needs at least \
         {fewest} events, or {fewest} patients of each class"
    )]
    TooFewPatients { patients: usize, events: usize, fewest: usize },
    #[error("held-out cohort `{cohort}` has no pair of patients whose outcomes can be compared; add patients to it")]
    NothingToCompare { cohort: String },
    #[error("no fold has a pair of patients whose outcomes can be compared; use fewer, larger folds")]
    FoldsTooSmall,
    #[error("a table of repeated measurements shares no identifier with the study's table")]
    NoRepeats,
    #[error("step `{step}`: {source}")]
    Step { step: String, source: Box<Self> },
    #[error("the model gives no survival probability, because its last learner is not a Cox model; drop --times")]
    NoSurvival,
    #[error(
        "the table was extracted with other settings than the model's ({difference}); give `predict` the cohort of \
         images, or extract it with the settings that lie beside the study's own features"
    )]
    OtherSettings { difference: String },
    /// The failure of a step of your own.
    #[error(transparent)]
    Custom(Box<dyn std::error::Error + Send + Sync>),
}

impl From<ColumnError> for StudyError {
    fn from(error: ColumnError) -> Self {
        Self::Stats(error.into())
    }
}
