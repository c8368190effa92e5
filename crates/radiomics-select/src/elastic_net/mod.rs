mod active_set;
mod cross_validation;
mod path;
mod scanner;
mod solver;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use cross_validation::{CrossValidatedPath, Measure};
pub use path::{Path, PathStep};
use radiomics_core::{FeatureTable, Outcome};
use radiomics_stats::StatsError;
use radiomics_survival::Ties;
use serde::{Deserialize, Serialize};

/// The LASSO and the elastic net, for linear, logistic and Cox regression. The default is the LASSO.
///
/// At each `λ` it minimises `−ℓ/n + λ Σ vⱼ (α |βⱼ| + (1 − α) βⱼ²/2)`, as glmnet does, where `ℓ` is the log-likelihood
/// (`−RSS/2` for a linear response) and `vⱼ` the penalty factor. Coefficients are reported in the table's units.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_select::{ElasticNet, Lambdas, Response};
/// let table = FeatureTable::from_columns([("a", vec![1.0, 1.0, -1.0, -1.0]), ("b", vec![1.0, -1.0, 1.0, -1.0])])?;
/// let lasso = ElasticNet { lambdas: Lambdas::Given(vec![1.0]), ..ElasticNet::default() };
/// let path = lasso.path(&table, Response::Linear(&[3.5, 2.5, -2.5, -3.5]))?;
/// // Least squares gives slopes of 3 and 0.5, and the penalty takes up to 1 off each.
/// let slopes: Vec<_> = path.steps[0].model.slopes().collect();
/// assert!(slopes.len() == 1 && slopes[0].0 == "a" && (slopes[0].1 - 2.0).abs() < 1e-6);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ElasticNet {
    /// `α`, from 0 for ridge regression to 1 for the LASSO.
    pub alpha: f64,
    /// The penalties to fit.
    pub lambdas: Lambdas,
    /// Whether the penalty applies to columns scaled to a standard deviation of 1 (with divisor `n`), as by default.
    pub standardise: bool,
    /// The factor `v` of any column for which it is not 1; 0 leaves the column unpenalised. They are rescaled to a
    /// mean of 1.
    pub penalty_factors: BTreeMap<String, f64>,
    /// The rule for tied events in a Cox model.
    pub ties: Ties,
    /// What cross-validation judges by.
    pub measure: Measure,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            lambdas: Lambdas::Grid { count: 100, min_ratio: None },
            standardise: true,
            penalty_factors: BTreeMap::new(),
            ties: Ties::default(),
            measure: Measure::default(),
        }
    }
}

/// The penalties along a path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Lambdas {
    /// Evenly spaced in the logarithm, down from the least penalty that keeps every penalised column out. The path
    /// ends early once 99.9% of the deviance is explained.
    Grid {
        /// How many there are: 100 by default.
        count: usize,
        /// The last over the first: by default 0.01 with fewer rows than columns, and otherwise 0.0001.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        min_ratio: Option<f64>,
    },
    /// These, which are fitted from the largest down.
    Given(Vec<f64>),
}

/// What is to be predicted, with an entry for each row.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Response<'a> {
    /// A number. The ridge term is also divided by its standard deviation, as in glmnet.
    Linear(&'a [f64]),
    /// A class; the model gives the log-odds of `true`.
    Logistic(&'a [bool]),
    /// A time to an event; the model gives the log hazard. It has no intercept: add a baseline with
    /// `Cox::fit_baseline`.
    Cox(&'a [Outcome]),
}

impl ElasticNet {
    /// The most penalties on a path.
    pub const MAX_LAMBDAS: usize = 10_000;

    fn check(&self, table: &FeatureTable, response: Response<'_>) -> Result<(), StatsError> {
        StatsError::check_setting("alpha", self.alpha, 0.0..=1.0, "from 0 to 1")?;
        let at_least_zero = |name, value| StatsError::check_setting(name, value, 0.0..1e100, "finite and at least 0");
        for (name, &factor) in &self.penalty_factors {
            table.position(name)?;
            at_least_zero("penalty_factors", factor)?;
        }
        let count = match &self.lambdas {
            Lambdas::Grid { count, min_ratio } => {
                StatsError::check_setting("min_ratio", min_ratio.unwrap_or(0.5), 1e-12..1.0, "from 1e-12 to below 1")?;
                *count
            }
            Lambdas::Given(lambdas) => {
                lambdas.iter().try_for_each(|&lambda| at_least_zero("lambda", lambda))?;
                lambdas.len()
            }
        };
        StatsError::check_at_least("lambdas", count, 1)?;
        StatsError::check_at_most("lambdas", count, Self::MAX_LAMBDAS)?;
        table.finite_values()?;
        response.check(table.row_count())
    }
}

impl Response<'_> {
    fn check(self, rows: usize) -> Result<(), StatsError> {
        StatsError::check_at_least("rows", rows, 2)?;
        match self {
            Self::Linear(values) => {
                StatsError::check_length("responses", values.len(), rows)?;
                StatsError::check_finite("responses", values)
            }
            Self::Logistic(classes) => StatsError::check_classes(classes, rows),
            Self::Cox(outcomes) => {
                StatsError::check_length("outcomes", outcomes.len(), rows)?;
                StatsError::check_at_least("events", outcomes.iter().filter(|outcome| outcome.event()).count(), 1)
            }
        }
    }
}

fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}
