use radiomics_core::FeatureTable;
use radiomics_stats::{LinearModel, StatsError};
use serde::{Deserialize, Serialize};

use super::{PartialLikelihood, Strata, finite_column};
use crate::checks::check_time;

/// The part of a Cox regression that scores new rows, and can be stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoxModel {
    log_hazard: LinearModel,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    strata: Option<String>,
    baselines: Vec<Baseline>,
}

/// The cumulative hazard, in one stratum, of a row whose score is 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    stratum: f64,
    /// Each event time, with the logarithm of the cumulative hazard, which is finite however extreme the scores.
    log_cumulative_hazard: Vec<(f64, f64)>,
}

impl Baseline {
    /// The stratum's value in the column of strata, or 0 if the model has none.
    pub fn stratum(&self) -> f64 {
        self.stratum
    }

    /// The times at which the hazard steps up.
    pub fn event_times(&self) -> impl Iterator<Item = f64> {
        self.log_cumulative_hazard.iter().map(|&(time, _)| time)
    }

    /// The logarithm of the cumulative hazard at `time`, which is `−∞` before the first event and level after the last.
    pub fn log_cumulative_hazard(&self, time: f64) -> f64 {
        let passed = self.log_cumulative_hazard.partition_point(|&(step, _)| step <= time);
        self.log_cumulative_hazard[..passed].last().map_or(f64::NEG_INFINITY, |&(_, log_hazard)| log_hazard)
    }

    /// The chance that a row with the given score is free of the event beyond `time`: `exp(−H(time) · exp(score))`.
    pub fn survival(&self, score: f64, time: f64) -> f64 {
        (-(self.log_cumulative_hazard(time) + score).exp()).exp()
    }
}

impl CoxModel {
    /// `likelihood` must stand at the scores that `log_hazard` gives its rows.
    pub(super) fn new(log_hazard: LinearModel, likelihood: &PartialLikelihood, strata: &Strata) -> Self {
        let mut groups = likelihood.sets.groups.iter().zip(&likelihood.hazards);
        let baseline = |&stratum: &f64| {
            let (mut log_cumulative_hazard, mut sum) = (Vec::new(), f64::NEG_INFINITY);
            for (group, hazard) in groups.by_ref() {
                if !group.moment.events().is_empty() {
                    let step = hazard.step[0].ln() - hazard.shift;
                    sum = sum.max(step) + (-(sum - step).abs()).exp().ln_1p();
                    log_cumulative_hazard.push((group.moment.time, sum));
                }
                if group.ends_stratum {
                    break;
                }
            }
            Baseline { stratum, log_cumulative_hazard }
        };
        Self { log_hazard, strata: strata.column.clone(), baselines: strata.values.iter().map(baseline).collect() }
    }

    /// The score: the log hazard relative to the baseline.
    pub fn log_hazard(&self) -> &LinearModel {
        &self.log_hazard
    }

    /// The name of the column of strata, if there is one.
    pub fn strata(&self) -> Option<&str> {
        self.strata.as_deref()
    }

    /// The baseline hazard of each stratum, in ascending order of its value.
    pub fn baselines(&self) -> &[Baseline] {
        &self.baselines
    }

    /// The score of each row; higher means an earlier event. For a fitted model, the mean training row scores 0.
    ///
    /// # Errors
    /// Fails as [`LinearModel::predict`] does.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        self.log_hazard.predict(table)
    }

    /// The chance that each row is free of the event beyond `time`. It stays level after the last training event.
    ///
    /// # Errors
    /// Fails as [`LinearModel::predict`] does, for a stratum that training did not see, and for a negative time.
    pub fn survival(&self, table: &FeatureTable, time: f64) -> Result<Vec<f64>, StatsError> {
        check_time(time)?;
        let rows = self.predict(table)?.into_iter().zip(self.strata_of(table)?);
        Ok(rows.map(|(score, stratum)| self.baselines[stratum].survival(score, time)).collect())
    }

    /// For each row, the index of its baseline.
    pub(super) fn strata_of(&self, table: &FeatureTable) -> Result<Vec<usize>, StatsError> {
        let Some(name) = &self.strata else {
            let only = (self.baselines.len() == 1).then(|| vec![0; table.row_count()]);
            return only.ok_or(StatsError::DamagedModel { reason: "a Cox model without strata needs one baseline" });
        };
        let find = |(row, value): (usize, f64)| {
            let index = self.baselines.partition_point(|baseline| baseline.stratum < value);
            let known = self.baselines.get(index).is_some_and(|baseline| baseline.stratum == value);
            if known { Ok(index) } else { Err(StatsError::UnknownLevel { name: name.clone(), row, value }) }
        };
        finite_column(table, name)?.into_iter().enumerate().map(find).collect()
    }
}
