//! The saved model: every fitted step, and what it needs to score new patients.

mod clinical;
mod groups;
mod scorer;
mod signature;
mod stage;

use std::path::Path;

pub(crate) use clinical::Encoding;
pub(crate) use groups::Groups;
use radiomics_core::{Column, FeatureTable, Table};
use radiomics_extract::Settings;
use radiomics_stats::{Patients, StatsError};
pub(crate) use scorer::{SCORE, Scorer};
use serde::{Deserialize, Serialize};
pub use stage::Transform;
pub(crate) use stage::{Pipeline, Stage, scanners};

use crate::document::{self, FORMAT_VERSION};
use crate::plan::Line;
use crate::sample::Roles;
use crate::{Columns, Dataset, Exclusion, OutcomeKind, StudyError};

/// A fitted model, or a published signature, that scores new patients. A higher score means an earlier event or the
/// positive class.
///
/// It reads only the columns that its score depends on. A model with kernel PCA or nearest neighbours holds its
/// training rows' feature values; no model holds an identifier.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    format_version: u32,
    radiomics_version: String,
    name: String,
    outcome: String,
    outcome_columns: Vec<String>,
    /// The header of the identifiers, where the study had to be told it.
    id_column: Option<String>,
    /// The times at which survival is predicted unless others are asked for.
    times: Vec<f64>,
    /// The longest follow-up of a training patient.
    follow_up: Option<f64>,
    extraction: Option<Settings>,
    features: Vec<String>,
    steps: Pipeline,
}

/// What a model says of a table's rows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Predictions {
    /// A row for each of the table's: `id`, `score`, where the model has them `group` and `survival_<time>`, and
    /// `region` if a patient has several.
    pub table: Table,
    /// The rows that have no score, and why.
    pub failures: Vec<Exclusion>,
    /// Reasons for caution, such as values that had to be filled in.
    pub warnings: Vec<String>,
}

impl Model {
    pub(crate) fn fitted(line: &Line, pipeline: Pipeline, roles: &Roles, extraction: Option<Settings>) -> Self {
        let (steps, features) = pipeline.narrowed(&roles.features);
        let has_times = line.task.kind == OutcomeKind::Survival && steps.baseline().is_some();
        Self {
            outcome: roles.outcome_name(line.task.kind),
            outcome_columns: roles
                .survival
                .iter()
                .flatten()
                .chain(roles.class.iter().map(|(name, _)| name))
                .cloned()
                .collect(),
            id_column: roles.id.clone(),
            times: if has_times { roles.times.clone() } else { Vec::new() },
            follow_up: roles.follow_up.filter(|_| has_times),
            extraction,
            ..Self::new(line.name.clone(), features, steps)
        }
    }

    fn new(name: String, features: Vec<String>, steps: Pipeline) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            radiomics_version: env!("CARGO_PKG_VERSION").to_owned(),
            name,
            outcome: String::new(),
            outcome_columns: Vec::new(),
            id_column: None,
            times: Vec::new(),
            follow_up: None,
            extraction: None,
            features,
            steps,
        }
    }

    /// Reads a `model.json`, or a published signature in TOML.
    ///
    /// # Errors
    /// Names the file and what is wrong in it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, StudyError> {
        let is_json = |text: &str| text.trim_start().starts_with('{');
        document::read(
            path.as_ref(),
            |text| if is_json(text) { Self::from_json(text) } else { Self::from_signature(text) },
        )
    }

    /// Parses what [`Model::to_json`] wrote.
    ///
    /// # Errors
    /// Fails for other text, and for a later version of the format.
    pub fn from_json(text: &str) -> Result<Self, StudyError> {
        let model: Self = document::from_json("model", text)?;
        let is_sound = model.steps.groups().is_none_or(Groups::is_sound);
        is_sound.ok_or(StatsError::DamagedModel { reason: "its groups do not fit its cut-offs" })?;
        Ok(model)
    }

    /// The model as JSON, from which it is restored exactly.
    ///
    /// # Errors
    /// Fails if it holds a [`Transform`] of your own.
    pub fn to_json(&self) -> Result<String, StudyError> {
        // A forest's nodes on a line each would take many megabytes.
        const MOST_TO_INDENT: usize = 200_000;
        let compact = serde_json::to_string(self).map_err(document::malformed("model"))?;
        let text = if compact.len() > MOST_TO_INDENT { Ok(compact) } else { serde_json::to_string_pretty(self) };
        Ok(text.map_err(document::malformed("model"))? + "\n")
    }

    /// Its name within its study.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The feature columns that it reads.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// Every column that it reads: the features, then any clinical and scanner columns.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.features.iter().map(String::as_str).chain(self.steps.context_columns())
    }

    /// The columns that held the study's outcomes. In a cohort to predict, they must not be taken to choose a region.
    pub fn outcome_columns(&self) -> Vec<&str> {
        self.outcome_columns.iter().map(String::as_str).collect()
    }

    /// The settings that its features were extracted with, if they are known.
    pub fn extraction(&self) -> Option<&Settings> {
        self.extraction.as_ref()
    }

    /// Scores each row, with survival at `times`, or at the study's own times if there are none.
    ///
    /// # Errors
    /// Refuses features that were extracted with other settings, a table that lacks a column, and times for a model
    /// that gives no survival.
    pub fn predict(&self, data: &Dataset, times: &[f64]) -> Result<Predictions, StudyError> {
        let mut warnings = Vec::from_iter(data.check_settings(self.extraction())?);
        let features = data.table.features(&self.features)?;
        let id = self.id_column.clone().filter(|name| data.table.column(name).is_ok());
        let ids = Columns { id, ..Columns::default() }.read_ids(&data.table)?;
        let (mut usable, mut failures) = (Vec::new(), Vec::new());
        for (row, id) in ids.iter().enumerate() {
            match data.failures.get(&row).cloned().or_else(|| self.obstacle(&features, row)) {
                Some(reason) => failures.push(Exclusion { id: id.clone(), reason }),
                None => usable.push(row),
            }
        }
        let (features, context) = (features.rows(&usable)?, data.table.rows(&usable));
        let mut scores = vec![f64::NAN; ids.len()];
        if !usable.is_empty() {
            usable.iter().zip(self.steps.scores(&features, &context)?).for_each(|(&row, score)| scores[row] = score);
            warnings.extend(self.steps.cautions(&features, &context)?);
        }
        let mut table = self.tabulate(&ids, &scores, times)?;
        warnings.extend(beyond_follow_up(times, self.follow_up));
        if let Ok(regions) = data.table.column("region")
            && Patients::from_ids(&ids).count() < ids.len()
        {
            table.push(regions.clone().renamed("region"))?;
        }
        Ok(Predictions { table, failures, warnings })
    }

    /// Why a row cannot be scored. A gap is filled in only if the model learnt how, and never all of a row's values.
    fn obstacle(&self, features: &FeatureTable, row: usize) -> Option<String> {
        let values = features.values().index_axis_move(ndarray::Axis(0), row);
        let missing: Vec<&String> =
            self.features.iter().zip(values).filter(|(_, value)| !value.is_finite()).map(|(name, _)| name).collect();
        let is_hopeless = !missing.is_empty() && (missing.len() == self.features.len() || !self.steps.imputes());
        is_hopeless.then(|| format!("no value for {}", crate::wording::some_of(&missing)))
    }

    fn tabulate(&self, ids: &[String], scores: &[f64], times: &[f64]) -> Result<Table, StudyError> {
        let mut table = Table::new([Column::text("id", ids), Column::numbers("score", scores.iter().copied())])?;
        if let Some(groups) = self.steps.groups() {
            table.push(Column::text("group", scores.iter().map(|&score| groups.name_of(score).unwrap_or_default())))?;
        }
        for time in checked_times(if times.is_empty() { &self.times } else { times })? {
            let baseline = self.steps.baseline().ok_or(StudyError::NoSurvival)?;
            let survival = |&score: &f64| if score.is_nan() { score } else { baseline.survival(score, time) };
            table.push(Column::numbers(format!("survival_{time}"), scores.iter().map(survival)))?;
        }
        Ok(table)
    }
}

/// The distinct times in order, once it is certain that each is one.
pub(crate) fn checked_times(times: &[f64]) -> Result<Vec<f64>, StudyError> {
    for &time in times {
        StatsError::check_setting("times", time, 0.0..f64::INFINITY, "finite and at least 0")?;
    }
    let mut times = times.to_vec();
    times.sort_by(f64::total_cmp);
    times.dedup();
    Ok(times)
}

/// The warning, if any, that survival is asked for later than any training patient was followed.
pub(crate) fn beyond_follow_up(times: &[f64], follow_up: Option<f64>) -> Option<String> {
    let longest = follow_up?;
    let time = times.iter().find(|&&time| time > longest)?;
    Some(format!("no training patient was followed beyond {longest}, so survival at {time} is only that at {longest}"))
}
