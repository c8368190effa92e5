use radiomics_core::FeatureTable;
use radiomics_learn::{ForestModel, KnnModel, LdaModel, TreeModel};
use radiomics_stats::{LinearModel, LogisticModel};
use radiomics_survival::CoxModel;
use serde::{Deserialize, Serialize};

use super::signature::Rules;
use crate::StudyError;

/// The name of the one column that a learner leaves, by which later steps know it.
pub(crate) const SCORE: &str = "radiomic score";

/// A fitted learner.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scorer {
    Cox(CoxModel),
    Logistic(LogisticModel),
    Linear(LinearModel),
    Lda(LdaModel),
    Neighbours(KnnModel),
    Forest(ForestModel),
    Tree(TreeModel),
    Rules(Rules),
}

impl Scorer {
    pub(crate) fn predict(&self, features: &FeatureTable) -> Result<Vec<f64>, StudyError> {
        Ok(match self {
            Self::Cox(model) => model.predict(features)?,
            Self::Logistic(model) => model.predict(features)?,
            Self::Linear(model) => model.predict(features)?,
            Self::Lda(model) => model.predict(features)?,
            Self::Neighbours(model) => model.predict(features)?,
            Self::Forest(model) => model.predict(features)?,
            Self::Tree(model) => model.predict(features)?,
            Self::Rules(rules) => rules.predict(features)?,
        })
    }

    pub(crate) fn columns(&self) -> Vec<&str> {
        fn terms(model: &LinearModel) -> Vec<&str> {
            model.terms().iter().map(|term| term.column.as_str()).collect()
        }
        let names = match self {
            Self::Cox(model) => return terms(model.log_hazard()),
            Self::Logistic(model) => return terms(model.log_odds()),
            Self::Linear(model) => return terms(model),
            Self::Rules(rules) => return rules.columns(),
            Self::Lda(model) => model.columns(),
            Self::Neighbours(model) => model.columns(),
            Self::Forest(model) => model.columns(),
            Self::Tree(model) => model.columns(),
        };
        names.iter().map(String::as_str).collect()
    }

    /// Whether the score of a model of a class is that class's probability.
    pub(crate) fn gives_probability(&self) -> bool {
        !matches!(self, Self::Cox(_) | Self::Linear(_) | Self::Rules(_))
    }
}
