//! The steps that recipes are made of, and how to write one of your own.
//!
//! Each step takes the columns that the one before left. A learner leaves a single column, `radiomic score`, which
//! later steps can cut into groups or set beside clinical columns.

mod forest;
mod lasso;
mod prepare;
mod regression;
mod select;
mod tree;

use std::fmt::Debug;
use std::sync::Arc;

pub use forest::{Components, ForestRanking, ForestStep, ForestTuning};
pub use lasso::{Lasso, Penalty};
pub use prepare::{Clinical, CutOff, Keep, Robustness};
use radiomics_learn::{Knn, Lda, OverSampled, OverSampling, Pca};
use radiomics_select::{Mrmr, Selection, Stepwise, VarianceThreshold};
use radiomics_stats::{ComBat, Imputation, LinearModel, Scaling};
pub use regression::{Regression, Screen};
pub use select::{BackwardSelection, MrmrFrequency, Prune};
use serde::{Deserialize, Serialize, Serializer};
pub use tree::TreeStep;

use crate::exhibit::Exhibit;
pub use crate::model::Transform;
use crate::model::{Scorer, Stage};
use crate::sample::Roles;
pub use crate::sample::{Target, Training};
use crate::{OutcomeKind, StudyError};

/// A step of a recipe. In TOML it is a table whose `step` is the variant's name in snake case, beside its settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Step {
    /// Keeps columns by name.
    Keep(Keep),
    /// Drops features that change when the measurement is repeated.
    Robustness(Robustness),
    /// Fills in missing values.
    Impute {
        /// With what.
        #[serde(default)]
        method: Imputation,
    },
    /// Removes the effects of scanners.
    Combat(ComBat),
    /// Drops columns that hardly vary.
    Variance(VarianceThreshold),
    /// Brings the columns to one scale.
    Scale {
        /// Which.
        #[serde(default)]
        method: Scaling,
    },
    /// Drops columns that repeat others.
    Prune(Prune),
    /// Keeps the columns that mRMR picks.
    Mrmr(Mrmr),
    /// Keeps the columns that mRMR picks most often over many folds.
    MrmrFrequency(MrmrFrequency),
    /// Evens out the classes of the training rows.
    OverSample(OverSampling),
    /// Keeps the columns that matter most to a random forest.
    ForestRanking(ForestRanking),
    /// Drops columns one by one, judging by nearest neighbours.
    Backward(BackwardSelection),
    /// Replaces the columns by principal components.
    Pca(Pca),
    /// Replaces the columns by kernel principal components.
    KernelPca(Components),
    /// Adds the clinical columns.
    Clinical(Clinical),
    /// Keeps the columns that are significant on their own.
    Screen(Screen),
    /// Keeps the terms of the regression with the best information criterion.
    Stepwise(Stepwise),
    /// A learner: the LASSO, for survival or a class.
    Lasso(Lasso),
    /// A learner: Cox regression for survival, logistic regression for a class.
    Regression(Regression),
    /// A learner: linear discriminant analysis.
    Lda(Lda),
    /// A learner: nearest neighbours.
    Neighbours(Knn),
    /// A learner: a random forest.
    Forest(ForestStep),
    /// A learner: one pruned tree.
    Tree(TreeStep),
    /// Cuts the score into groups.
    CutOff {
        /// Where.
        #[serde(default)]
        rule: CutOff,
    },
    /// A step of your own; see [`Step::custom`].
    #[serde(skip_deserializing, serialize_with = "by_name")]
    Custom(Arc<dyn CustomStep>),
}

/// A step of your own. It is fitted like any other: on training rows only, and again inside each fold.
pub trait CustomStep: Debug + Send + Sync {
    /// Its name in messages and in the methods.
    fn name(&self) -> &str;

    /// Learns from the training rows.
    ///
    /// # Errors
    /// Whatever stops it; wrap an error of your own in [`StudyError::Custom`].
    fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError>;

    /// Whether it leaves one column, a score that is higher for an earlier event or the positive class.
    fn is_learner(&self) -> bool {
        false
    }
}

fn by_name<S: Serializer>(step: &Arc<dyn CustomStep>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("name", step.name())])
}

/// What a step learnt, and what it has to show for it.
#[derive(Debug, Default)]
pub struct Fit {
    pub(crate) stage: Option<Stage>,
    /// The training rows that later steps see in place of the old.
    pub(crate) resampled: Option<OverSampled>,
    pub(crate) exhibits: Vec<Exhibit>,
    pub(crate) warnings: Vec<String>,
}

impl Fit {
    /// Keeps the named columns.
    pub fn select(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Stage::Select(columns.into_iter().map(Into::into).collect()).into()
    }

    /// Scores by a weighted sum of columns.
    pub fn linear(model: LinearModel) -> Self {
        Scorer::Linear(model).into()
    }

    /// Does anything else. Unlike the other two, it cannot be saved.
    pub fn transform(transform: impl Transform + 'static) -> Self {
        Stage::Custom(Arc::new(transform)).into()
    }

    /// Adds a table or figure to the results.
    #[must_use]
    pub fn with_exhibit(mut self, exhibit: Exhibit) -> Self {
        self.exhibits.push(exhibit);
        self
    }

    /// Adds a warning to the results.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }
}

impl From<Selection> for Fit {
    fn from(selection: Selection) -> Self {
        Self::select(selection.columns())
    }
}

impl From<Stage> for Fit {
    fn from(stage: Stage) -> Self {
        Self { stage: Some(stage), ..Self::default() }
    }
}

impl From<Scorer> for Fit {
    fn from(scorer: Scorer) -> Self {
        Stage::Score(scorer).into()
    }
}

impl Step {
    /// A step of your own.
    pub fn custom(step: impl CustomStep + 'static) -> Self {
        Self::Custom(Arc::new(step))
    }

    /// Its name, as a recipe spells it.
    pub fn name(&self) -> &str {
        match self {
            Self::Keep(_) => "keep",
            Self::Robustness(_) => "robustness",
            Self::Impute { .. } => "impute",
            Self::Combat(_) => "combat",
            Self::Variance(_) => "variance",
            Self::Scale { .. } => "scale",
            Self::Prune(_) => "prune",
            Self::Mrmr(_) => "mrmr",
            Self::MrmrFrequency(_) => "mrmr_frequency",
            Self::OverSample(_) => "over_sample",
            Self::ForestRanking(_) => "forest_ranking",
            Self::Backward(_) => "backward",
            Self::Pca(_) => "pca",
            Self::KernelPca(_) => "kernel_pca",
            Self::Clinical(_) => "clinical",
            Self::Screen(_) => "screen",
            Self::Stepwise(_) => "stepwise",
            Self::Lasso(_) => "lasso",
            Self::Regression(_) => "regression",
            Self::Lda(_) => "lda",
            Self::Neighbours(_) => "neighbours",
            Self::Forest(_) => "forest",
            Self::Tree(_) => "tree",
            Self::CutOff { .. } => "cut_off",
            Self::Custom(step) => step.name(),
        }
    }

    pub(crate) fn needs(kind: OutcomeKind) -> &'static str {
        match kind {
            OutcomeKind::Survival => "needs survival (--time, --event)",
            OutcomeKind::Class => "needs a class (--class)",
        }
    }

    /// What the step lacks in a study with these columns and after the steps `before`, if anything.
    pub(crate) fn lacks(&self, roles: &Roles, kind: OutcomeKind, before: &[&Self]) -> Option<&'static str> {
        let unless = |is_there: bool, reason| (!is_there).then_some(reason);
        let class = unless(kind == OutcomeKind::Class, Self::needs(OutcomeKind::Class));
        match self {
            Self::Mrmr(_) | Self::MrmrFrequency(_) | Self::OverSample(_) | Self::Backward(_) => class,
            Self::Lda(_) | Self::Neighbours(_) | Self::Forest(_) => class,
            Self::KernelPca(components) if components.counts.len() > 1 => class,
            Self::Keep(keep) if !before.iter().any(|step| step.makes_columns()) => keep.lacks(&roles.features),
            Self::Robustness(_) => {
                unless(roles.has_repeats, "needs images to perturb, or repeated measurements (--retest)")
            }
            Self::Combat(_) => unless(roles.scanner.is_some(), "needs a column of scanners (--scanner)"),
            Self::Clinical(_) if roles.clinical.is_empty() => Some("needs clinical columns (--clinical)"),
            Self::Clinical(clinical) => unless(!clinical.chosen(roles).is_empty(), "matches no clinical column"),
            Self::CutOff { .. } => unless(Self::end_in_a_score(before), "has no score to cut"),
            _ => None,
        }
    }

    /// Whether the output of these steps is a score.
    pub(crate) fn end_in_a_score(steps: &[&Self]) -> bool {
        steps.iter().rfind(|step| !matches!(step, Self::CutOff { .. })).is_some_and(|step| step.is_learner())
    }

    fn makes_columns(&self) -> bool {
        self.is_learner() || matches!(self, Self::Pca(_) | Self::KernelPca(_) | Self::Clinical(_) | Self::Custom(_))
    }

    /// Whether it knows a factor by its codes. Any other step is given a column of 0 and 1 for each level.
    pub(crate) fn takes_factors(&self) -> bool {
        matches!(self, Self::Screen(_) | Self::Stepwise(_) | Self::Regression(_) | Self::Clinical(_) | Self::Keep(_))
    }

    fn is_learner(&self) -> bool {
        match self {
            Self::Lasso(_) | Self::Regression(_) | Self::Tree(_) => true,
            Self::Lda(_) | Self::Neighbours(_) | Self::Forest(_) => true,
            Self::Custom(step) => step.is_learner(),
            _ => false,
        }
    }

    pub(crate) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let features = training.features();
        if features.names().is_empty() && !matches!(self, Self::Clinical(_)) {
            // Selection may honestly find nothing. The model then gives everyone the same score.
            return if self.is_learner() { Regression::default().fit(training) } else { Ok(Fit::default()) };
        }
        let classes = || training.target.events();
        Ok(match self {
            Self::Keep(keep) => keep.fit(features),
            Self::Robustness(robustness) => robustness.fit(training)?,
            Self::Impute { method } => Stage::Impute(method.fit(features)?).into(),
            Self::Combat(combat) => prepare::fit_combat(combat, training)?,
            Self::Variance(threshold) => threshold.fit(features)?.into(),
            Self::Scale { method } => Stage::Scale(method.fit(features)?).into(),
            Self::Prune(prune) => prune.fit(training)?,
            Self::Mrmr(mrmr) => mrmr.fit(features, &classes())?.into(),
            Self::MrmrFrequency(frequency) => frequency.fit(training)?,
            Self::OverSample(sampling) => {
                Fit { resampled: Some(sampling.apply(features, &classes(), training.seed)?), ..Fit::default() }
            }
            Self::ForestRanking(ranking) => ranking.fit(training)?,
            Self::Backward(backward) => backward.fit(training)?,
            Self::Pca(pca) => Stage::Pca(pca.fit(features)?).into(),
            Self::KernelPca(components) => components.fit(training)?,
            Self::Clinical(clinical) => clinical.fit(training)?,
            Self::Screen(screen) => screen.fit(training)?,
            Self::Stepwise(stepwise) => regression::fit_stepwise(stepwise, training)?,
            Self::Lasso(lasso) => lasso.fit(training)?,
            Self::Regression(regression) => regression.fit(training)?,
            Self::Lda(lda) => Scorer::Lda(lda.fit(features, &classes())?).into(),
            Self::Neighbours(knn) => Scorer::Neighbours(knn.fit(features, &classes())?).into(),
            Self::Forest(forest) => forest.fit(training)?,
            Self::Tree(tree) => tree.fit(training)?,
            Self::CutOff { rule } => rule.fit(training)?,
            Self::Custom(step) => step.fit(training)?,
        })
    }
}
