//! What a study found, as `results.json` holds it.

use std::fmt;

use radiomics_stats::Interval;
use serde::Serialize;

use crate::exhibit::Exhibit;

/// Everything that a study found.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The version of this format.
    pub format_version: u32,
    /// The version of the library that ran the study.
    pub radiomics_version: String,
    /// The recipe's name.
    pub recipe: String,
    /// What the study's model predicts, in words.
    pub outcome: String,
    /// How patients were held out, in words.
    pub validation: String,
    /// The seed of every random choice.
    pub seed: u64,
    /// The result against its baselines, in plain sentences.
    pub summary: Vec<String>,
    /// The performance of the study's model on patients that it had not seen.
    pub held_out: Performance,
    /// The same model's optimistic performance on the patients that it was fitted on.
    pub training: Performance,
    /// Every model and baseline on every held-out cohort, starting with `held_out`.
    pub performances: Vec<Performance>,
    /// Who was studied and who was left out.
    pub flow: Flow,
    /// The number of feature columns that the recipe started from.
    pub feature_count: usize,
    /// The columns that the study's model reads.
    pub model_columns: Vec<String>,
    /// The table's columns that played no part.
    pub unused_columns: Vec<String>,
    /// The steps and models that lacked their inputs.
    pub left_out: Vec<LeftOut>,
    /// Reasons for caution.
    pub warnings: Vec<String>,
    /// What was done, with every setting.
    pub methods: Methods,
    /// The tables and figures: first those of held-out patients, then of the cohort, then of training patients.
    pub exhibits: Vec<Exhibit>,
}

/// How well a score ranks patients; 0.5 is chance and 1 is perfect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// Harrell's concordance index, for survival.
    #[default]
    CIndex,
    /// The area under the ROC curve, for a class.
    Auc,
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::CIndex => "C-index",
            Self::Auc => "AUC",
        })
    }
}

/// One model's performance on one cohort, with a 95% interval from a bootstrap of patients.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// The model's name.
    pub model: String,
    /// Whether the model is a baseline that every study gets, and no part of the recipe.
    pub is_baseline: bool,
    /// The cohort's name.
    pub cohort: String,
    /// What is measured.
    pub metric: Metric,
    /// The estimate; under cross-validation, the mean over folds.
    pub estimate: f64,
    /// The lower limit.
    pub lower: f64,
    /// The upper limit.
    pub upper: f64,
    /// The number of patients.
    pub patients: usize,
    /// How many of them had the event or the positive class.
    pub events: usize,
    /// How this model differs from the first that predicts the same outcome for the same patients.
    pub difference: Option<Difference>,
}

impl Performance {
    /// The estimate with its limits.
    pub fn interval(&self) -> Interval {
        Interval { estimate: self.estimate, lower: self.lower, upper: self.upper }
    }
}

/// A paired difference in performance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The model that is compared with.
    pub from: String,
    /// This model's estimate less that one's.
    #[serde(flatten)]
    pub interval: Interval,
    /// The two-sided p-value of the paired bootstrap.
    pub p: f64,
}

/// The way from the table's rows to the patients studied.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Flow {
    /// The number of rows in the table.
    pub rows: usize,
    /// The rows that were left out.
    pub excluded: Vec<Exclusion>,
    /// The cohorts that the other rows make up, training first.
    pub cohorts: Vec<CohortSize>,
}

/// A row that was left out of a study.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exclusion {
    /// The patient's identifier, or the row's place if the table has no identifiers.
    pub id: String,
    /// Why.
    pub reason: String,
}

/// The size of a cohort.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CohortSize {
    /// The cohort's name.
    pub name: String,
    /// The number of rows, which exceeds that of patients if some have several regions.
    pub rows: usize,
    /// The number of patients.
    pub patients: usize,
    /// How many of them had the event or the positive class.
    pub events: usize,
}

/// A step or a model of the recipe that was not run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// The step or model.
    pub what: String,
    /// What it lacked.
    pub reason: String,
}

/// A methods section.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Methods {
    /// What was done, in paragraphs.
    pub paragraphs: Vec<String>,
    /// The recipe with every setting, as TOML.
    pub recipe: String,
    /// The extraction settings as TOML, if they are known.
    pub extraction: Option<String>,
    /// The items of the METRICS score (doi:10.1186/s13244-023-01572-w) that a run can answer.
    pub checklist: Vec<ChecklistItem>,
}

/// An item of the METRICS score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChecklistItem {
    /// Its number in METRICS.
    pub number: u8,
    /// What it asks for.
    pub topic: String,
    /// Whether this run supplies that.
    pub met: bool,
    /// How, or what is lacking.
    pub evidence: String,
}
