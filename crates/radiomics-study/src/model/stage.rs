//! What fitted steps do to new rows.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;

use radiomics_core::{Factor, FeatureTable, Table};
use radiomics_learn::{KernelPcaModel, PcaModel};
use radiomics_stats::{ComBatModel, Factors, Imputer, Scaler};
use radiomics_survival::Baseline;
use serde::{Deserialize, Serialize};

use super::{Encoding, Groups, SCORE, Scorer};
use crate::StudyError;
use crate::wording::{counted, some_of};

/// What a step of your own does to any rows, once it is fitted. A model that holds one predicts, but cannot be saved.
pub trait Transform: Debug + Send + Sync {
    /// The new columns of the same rows. A learner gives one column, its score.
    ///
    /// # Errors
    /// Whatever stops it; wrap an error of your own in [`StudyError::Custom`].
    fn apply(&self, features: &FeatureTable) -> Result<FeatureTable, StudyError>;
}

/// A fitted step.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Stage {
    Select(Vec<String>),
    Impute(Imputer),
    Scale(Scaler),
    Combat {
        scanner: String,
        model: ComBatModel,
    },
    Pca(PcaModel),
    KernelPca(KernelPcaModel),
    Clinical(Encoding),
    /// Replaces each factor by a column of 0 and 1 for every level but its first.
    Indicators(Factors),
    Score(Scorer),
    Groups(Groups),
    #[serde(skip)]
    Custom(Arc<dyn Transform>),
}

impl Stage {
    /// `context` holds the same rows' clinical and scanner columns.
    pub(crate) fn apply(&self, features: &FeatureTable, context: &Table) -> Result<FeatureTable, StudyError> {
        Ok(match self {
            Self::Select(columns) => features.select(columns)?,
            Self::Impute(imputer) => imputer.apply(features)?,
            Self::Scale(scaler) => scaler.apply(features)?,
            Self::Combat { scanner, model } => model.apply(features, &scanners(context, scanner)?)?,
            Self::Pca(model) => model.apply(features)?,
            Self::KernelPca(model) => model.apply(features)?,
            Self::Clinical(encoding) => encoding.append(features, context)?,
            Self::Indicators(factors) => with_indicators(features, factors)?,
            Self::Score(scorer) => FeatureTable::from_columns([(SCORE, scorer.predict(features)?)])?,
            Self::Groups(_) => features.clone(),
            Self::Custom(transform) => {
                let transformed = transform.apply(features)?;
                radiomics_stats::StatsError::check_length("rows", transformed.row_count(), features.row_count())?;
                transformed
            }
        })
    }

    /// Forgets what the `needed` outputs do not depend on, and leaves in `needed` the inputs that they do.
    fn narrowed(self, needed: &mut HashSet<String>) -> Self {
        let mut need_only = |columns: &mut dyn Iterator<Item = &str>| *needed = columns.map(str::to_owned).collect();
        match &self {
            Self::Pca(model) => need_only(&mut model.columns()),
            Self::KernelPca(model) => need_only(&mut model.columns().iter().map(String::as_str)),
            Self::Score(scorer) => need_only(&mut scorer.columns().into_iter()),
            _ => {}
        }
        match self {
            Self::Select(columns) => Self::Select(columns.into_iter().filter(|name| needed.contains(name)).collect()),
            Self::Impute(imputer) => Self::Impute(imputer.retain(|name| needed.contains(name))),
            Self::Scale(scaler) => Self::Scale(scaler.retain(|name| needed.contains(name))),
            Self::Combat { scanner, model } => {
                let model = model.retain(|name| needed.contains(name));
                needed.extend(model.columns().iter().cloned());
                Self::Combat { scanner, model }
            }
            Self::Clinical(encoding) => Self::Clinical(encoding.retain(|name| needed.remove(name))),
            Self::Indicators(mut factors) => {
                factors.retain(|name, levels| levels.iter().any(|level| needed.contains(&indicator_name(name, level))));
                needed.extend(factors.keys().cloned());
                Self::Indicators(factors)
            }
            other => other,
        }
    }
}

/// Fitted steps, in order.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Pipeline(Vec<Stage>);

impl Pipeline {
    pub(crate) fn new(stages: Vec<Stage>) -> Self {
        Self(stages)
    }

    pub(crate) fn scores(&self, features: &FeatureTable, context: &Table) -> Result<Vec<f64>, StudyError> {
        let output = self.0.iter().try_fold(features.clone(), |features, stage| stage.apply(&features, context))?;
        radiomics_stats::StatsError::check_length("columns of scores", output.names().len(), 1)?;
        Ok(output.values().column(0).to_vec())
    }

    /// The same scores from fewer columns: the pipeline without what they do not depend on, and its inputs.
    pub(crate) fn narrowed(self, inputs: &[String]) -> (Self, Vec<String>) {
        // What a transform of the user's own reads is unknown.
        if self.0.iter().any(|stage| matches!(stage, Stage::Custom(_))) {
            return (self, inputs.to_vec());
        }
        let mut needed = HashSet::new();
        let mut stages: Vec<Stage> = self.0.into_iter().rev().map(|stage| stage.narrowed(&mut needed)).collect();
        stages.reverse();
        (Self(stages), inputs.iter().filter(|name| needed.contains(*name)).cloned().collect())
    }

    pub(crate) fn groups(&self) -> Option<&Groups> {
        if let Some(Stage::Groups(groups)) = self.0.last() { Some(groups) } else { None }
    }

    /// The learner whose output is the score.
    pub(crate) fn scorer(&self) -> Option<&Scorer> {
        let last = self.0.iter().rfind(|stage| !matches!(stage, Stage::Groups(_)));
        if let Some(Stage::Score(scorer)) = last { Some(scorer) } else { None }
    }

    /// The hazard that turns a score into survival.
    pub(crate) fn baseline(&self) -> Option<&Baseline> {
        if let Scorer::Cox(model) = self.scorer()? { model.baselines().first() } else { None }
    }

    pub(crate) fn imputes(&self) -> bool {
        self.0.iter().any(|stage| matches!(stage, Stage::Impute(_)))
    }

    pub(crate) fn context_columns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|stage| match stage {
            Stage::Combat { scanner, .. } => vec![scanner.as_str()],
            Stage::Clinical(encoding) => encoding.columns().collect(),
            _ => Vec::new(),
        })
    }

    /// What had to be made up for these rows.
    pub(crate) fn cautions(&self, features: &FeatureTable, context: &Table) -> Result<Vec<String>, StudyError> {
        let mut cautions = Vec::new();
        let gaps = features.values().iter().filter(|value| !value.is_finite()).count();
        if gaps > 0 {
            cautions.push(format!("{} filled in from the training patients", counted(gaps, "missing feature value")));
        }
        for stage in &self.0 {
            if let Stage::Clinical(encoding) = stage {
                cautions.extend(encoding.gaps(context)?);
            }
        }
        Ok([cautions, self.novelties(context)?].concat())
    }

    /// The categories and scanners of these rows that training did not show.
    pub(crate) fn novelties(&self, context: &Table) -> Result<Vec<String>, StudyError> {
        let mut cautions = Vec::new();
        for stage in &self.0 {
            match stage {
                Stage::Clinical(encoding) => cautions.extend(encoding.novelties(context)?),
                Stage::Combat { scanner, model } => {
                    let mut unknown = scanners(context, scanner)?;
                    unknown.retain(|name| model.batches().all(|known| known != name));
                    unknown.sort();
                    unknown.dedup();
                    cautions.extend((!unknown.is_empty()).then(|| {
                        format!("{scanner} {} was not learnt in training, so it is not harmonised", some_of(&unknown))
                    }));
                }
                _ => {}
            }
        }
        Ok(cautions)
    }
}

/// Each row's scanner, spelt in one way.
pub(crate) fn scanners(context: &Table, column: &str) -> Result<Vec<String>, StudyError> {
    Ok(context.texts(column)?.iter().map(|name| Factor::key(name)).collect())
}

fn indicator_name(factor: &str, level: &str) -> String {
    format!("{factor}={level}")
}

fn with_indicators(features: &FeatureTable, factors: &Factors) -> Result<FeatureTable, StudyError> {
    let mut columns = Vec::new();
    for (name, values) in features.names().iter().zip(features.values().columns()) {
        match factors.get(name) {
            None => columns.push((name.clone(), values.to_vec())),
            Some(levels) => columns.extend(levels.iter().enumerate().skip(1).map(|(code, level)| {
                (indicator_name(name, level), values.iter().map(|&value| f64::from(value == code as f64)).collect())
            })),
        }
    }
    super::clinical::table_of(columns, features.row_count())
}
