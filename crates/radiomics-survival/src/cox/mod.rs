mod diagnostics;
mod fit;
mod likelihood;
mod model;
mod screen;
#[cfg(test)]
mod tests;

pub use diagnostics::{HazardTest, ProportionalHazards, Schoenfeld, TimeScale};
pub use fit::{CoxFit, CoxSummary};
pub use likelihood::PartialLikelihood;
pub use model::{Baseline, CoxModel};
use radiomics_core::{ColumnError, FeatureTable, Outcome};
use radiomics_stats::regression::{Design, Likelihood, Regression};
use radiomics_stats::{Factors, LinearModel, StatsError};
pub use screen::Screened;
use serde::{Deserialize, Serialize};

use crate::NearTimes;
use crate::checks::{check_events, check_weights};
use crate::timeline::{Timeline, number_labels, places_of, sort_key};

/// How events at the same time enter the partial likelihood.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ties {
    /// They leave the risk set gradually. This is nearer the exact likelihood, and R's default.
    #[default]
    Efron,
    /// Each faces the whole risk set, as in scikit-survival and glmnet 4.
    Breslow,
}

/// Cox's proportional hazards regression on every column of a table but those of the strata and weights.
///
/// ```
/// # use radiomics_core::{FeatureTable, Outcome};
/// # use radiomics_survival::Cox;
/// let table = FeatureTable::from_columns([("smoker", vec![1.0, 0.0, 1.0])])?;
/// let outcomes = [Outcome::new(1.0, true)?, Outcome::new(2.0, true)?, Outcome::new(3.0, false)?];
/// let fit = Cox::default().fit(&table, &outcomes)?;
/// let hazard_ratio = fit.summary().terms[0].ratio.expect("a finite estimate");
/// assert!((hazard_ratio.estimate - 0.5_f64.sqrt()).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cox {
    /// The rule for tied events.
    pub ties: Ties,
    /// The columns that hold categories.
    pub factors: Factors,
    /// A column each of whose values has a baseline hazard of its own.
    pub strata: Option<String>,
    /// A column of case weights, all above 0.
    pub weights: Option<String>,
    /// Whether times a rounding error apart are tied.
    pub near_times: NearTimes,
}

/// The column that gives the strata, and its value in each of them in ascending order.
#[derive(Debug, Clone)]
struct Strata {
    column: Option<String>,
    values: Vec<f64>,
}

impl Cox {
    /// Maximises the partial likelihood by Newton's method with step halving.
    ///
    /// # Errors
    /// Names a column that holds a missing value; fails when there is no event. Constant, collinear and infinite terms
    /// are not errors: the summary reports them by name, and the rest of the fit stands.
    pub fn fit(&self, table: &FeatureTable, outcomes: &[Outcome]) -> Result<CoxFit, StatsError> {
        let (likelihood, strata) = self.likelihood(table, outcomes)?;
        let design = Design::new(table, likelihood.order(), &self.factors, &self.set_aside(), false)?;
        Ok(CoxFit { regression: Regression::fit(design, likelihood)?, strata })
    }

    /// The model that takes `log_hazard` as it is, such as a penalised fit or a published signature, and estimates only
    /// the baseline hazard, so that it can predict survival.
    ///
    /// # Errors
    /// Fails as [`LinearModel::predict`] does, and when there is no event.
    pub fn fit_baseline(
        &self,
        log_hazard: LinearModel,
        table: &FeatureTable,
        outcomes: &[Outcome],
    ) -> Result<CoxModel, StatsError> {
        let (mut likelihood, strata) = self.likelihood(table, outcomes)?;
        let predictor = likelihood.sets.timeline.by_place(&log_hazard.predict(table)?);
        likelihood.move_to(&predictor);
        Ok(CoxModel::new(log_hazard, &likelihood, &strata))
    }

    fn set_aside(&self) -> Vec<&str> {
        self.strata.iter().chain(&self.weights).map(String::as_str).collect()
    }

    fn likelihood(
        &self,
        table: &FeatureTable,
        outcomes: &[Outcome],
    ) -> Result<(PartialLikelihood, Strata), StatsError> {
        check_events(outcomes, table.row_count())?;
        let labels = self.strata.as_deref().map(|name| finite_column(table, name)).transpose()?;
        let number = |labels: &Vec<f64>| number_labels(&labels.iter().copied().map(sort_key).collect::<Vec<_>>()).1;
        let timeline = Timeline::new(outcomes, labels.as_ref().map(number).as_deref(), self.near_times)?;
        let label = |moments| labels.as_ref().map_or(0.0, |labels| labels[timeline.order[places_of(moments).start]]);
        let strata = Strata { column: self.strata.clone(), values: timeline.strata().map(label).collect() };
        let weights = match &self.weights {
            Some(name) => timeline.by_place(&finite_column(table, name)?),
            None => vec![1.0; outcomes.len()],
        };
        check_weights(&weights, outcomes.len())?;
        Ok((PartialLikelihood::of(timeline, weights, self.ties), strata))
    }
}

fn finite_column(table: &FeatureTable, name: &str) -> Result<Vec<f64>, ColumnError> {
    Ok(table.select(&[name])?.finite_values()?.iter().copied().collect())
}
