use std::collections::HashSet;

use radiomics_stats::{Coefficient, LogisticFit, StatsError, Status};
use radiomics_survival::CoxFit;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::selection::first_best;

/// Criteria that differ by less than this are equal, and the smaller model is preferred.
const TOLERANCE: f64 = 1e-7;

/// What a stepwise search needs to know of a fitted model.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ModelFit {
    /// The maximised log-likelihood.
    pub log_likelihood: f64,
    /// The number of coefficients estimated.
    pub parameters: usize,
    /// The `n` of the BIC: the rows of a logistic model, and usually the events of a Cox model.
    pub sample_size: usize,
}

impl ModelFit {
    fn new(log_likelihood: f64, terms: &[Coefficient], sample_size: usize) -> Self {
        Self {
            log_likelihood,
            parameters: terms.iter().filter(|term| matches!(term.status, Status::Estimated | Status::Infinite)).count(),
            sample_size,
        }
    }
}

impl From<CoxFit> for ModelFit {
    fn from(fit: CoxFit) -> Self {
        let summary = fit.summary();
        Self::new(summary.log_likelihood, &summary.terms, summary.events)
    }
}

impl From<LogisticFit> for ModelFit {
    fn from(fit: LogisticFit) -> Self {
        let summary = fit.summary();
        Self::new(-summary.deviance / 2.0, &summary.terms, summary.rows)
    }
}

/// An information criterion. Lower is better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Criterion {
    /// `−2 log L + 2 k`.
    Aic,
    /// `−2 log L + k ln n`.
    #[default]
    Bic,
}

impl Criterion {
    fn of(self, fit: ModelFit) -> Result<f64, StatsError> {
        let penalty = if self == Self::Aic { 2.0 } else { (fit.sample_size as f64).ln() };
        let value = -2.0 * fit.log_likelihood + penalty * fit.parameters as f64;
        let reason = "a model has no finite likelihood or no sample";
        if value.is_finite() { Ok(value) } else { Err(StatsError::Undefined { what: "the criterion", reason }) }
    }
}

/// Where a stepwise search starts, and which moves it may make.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Adds terms to an empty model.
    Forward,
    /// Removes terms from the full model.
    Backward,
    /// Adds or removes terms, starting from an empty model.
    #[default]
    BothFromEmpty,
    /// Adds or removes terms, starting from the full model.
    BothFromFull,
}

/// Stepwise selection: makes the one change of terms that most improves a criterion, until none does.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_select::Stepwise;
/// # use radiomics_stats::Logistic;
/// let column = |value: fn(u8) -> u8| (0..40).map(|row| f64::from(value(row))).collect();
/// let table = FeatureTable::from_columns([("noise", column(|row| row % 2)), ("size", column(|row| row))])?;
/// let classes: Vec<bool> = (0..40).map(|row| row >= 24 || (14..18).contains(&row)).collect();
/// let fit = |terms: &[&str]| Ok(Logistic::default().fit(&table.select(terms)?, &classes)?.into());
/// assert_eq!(Stepwise::default().fit(table.names(), fit)?.terms, ["size"]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stepwise {
    /// The BIC by default.
    pub criterion: Criterion,
    /// Both ways from an empty model by default, which works however many terms there are.
    pub direction: Direction,
}

/// The result of a [`Stepwise`] search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepwisePath {
    /// The terms of the final model, in the order that they entered.
    pub terms: Vec<String>,
    /// The criterion of the first model.
    pub first_criterion: f64,
    /// The changes, in order.
    pub changes: Vec<Change>,
}

/// One step of a [`Stepwise`] search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The term that entered or left.
    pub term: String,
    /// Whether it entered.
    pub added: bool,
    /// The criterion afterwards.
    pub criterion: f64,
}

impl Stepwise {
    /// Searches among `terms`, calling `fit` with the terms of each model to try, which may be none. A term may stand
    /// for several columns, so that a factor enters or leaves whole. Every model must be fitted on the same rows.
    ///
    /// # Errors
    /// Fails for a likelihood that is not finite, and passes on the errors of `fit`.
    pub fn fit(
        &self,
        terms: &[impl AsRef<str>],
        fit: impl Fn(&[&str]) -> Result<ModelFit, StatsError> + Sync,
    ) -> Result<StepwisePath, StatsError> {
        let terms: Vec<&str> = terms.iter().map(AsRef::as_ref).collect();
        let starts_full = matches!(self.direction, Direction::Backward | Direction::BothFromFull);
        let mut model = if starts_full { terms.clone() } else { Vec::new() };
        let first_criterion = self.criterion.of(fit(&model)?)?;
        let mut changes: Vec<Change> = Vec::new();
        // Never returning to a model ends the search even if `fit` is not repeatable.
        let mut visited = HashSet::from([sorted(model.clone())]);
        loop {
            let allowed = |term: &&str| {
                let barred = if model.contains(term) { Direction::Forward } else { Direction::Backward };
                self.direction != barred && !visited.contains(&sorted(toggled(&model, term)))
            };
            let moves: Vec<&str> = terms.iter().copied().filter(allowed).collect();
            let criteria: Vec<_> =
                moves.par_iter().map(|term| self.criterion.of(fit(&toggled(&model, term))?)).collect();
            let criteria = criteria.into_iter().collect::<Result<Vec<f64>, _>>()?;

            let current = changes.last().map_or(first_criterion, |change| change.criterion);
            let gain = |step: usize| {
                current - criteria[step] + if model.contains(&moves[step]) { TOLERANCE } else { -TOLERANCE }
            };
            let Some(best) = first_best((0..moves.len()).map(gain)).filter(|&best| gain(best) > 0.0) else { break };
            changes.push(Change {
                term: moves[best].to_owned(),
                added: !model.contains(&moves[best]),
                criterion: criteria[best],
            });
            model = toggled(&model, moves[best]);
            visited.insert(sorted(model.clone()));
        }
        Ok(StepwisePath { terms: model.into_iter().map(str::to_owned).collect(), first_criterion, changes })
    }
}

/// The model without `term` if it holds it, and otherwise with it.
fn toggled<'a>(model: &[&'a str], term: &'a str) -> Vec<&'a str> {
    let added = (!model.contains(&term)).then_some(term);
    model.iter().copied().filter(|&other| other != term).chain(added).collect()
}

fn sorted(mut model: Vec<&str>) -> Vec<&str> {
    model.sort_unstable();
    model
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `proxy` is the best single term, but adds nothing to `a` and `b` together.
    fn fit(terms: &[&str]) -> Result<ModelFit, StatsError> {
        let causes = terms.iter().filter(|&&term| term != "proxy").count();
        let log_likelihood = if terms.contains(&"proxy") { [12.0, 16.0, 20.0] } else { [0.0, 10.0, 20.0] }[causes];
        Ok(ModelFit { log_likelihood, parameters: terms.len(), sample_size: 100 })
    }

    #[test]
    fn only_a_search_that_may_remove_terms_sheds_a_proxy() {
        let terms =
            |direction| Stepwise { criterion: Criterion::Aic, direction }.fit(&["a", "b", "proxy"], fit).unwrap().terms;
        assert_eq!(terms(Direction::Forward), ["proxy", "a", "b"]);
        for direction in [Direction::Backward, Direction::BothFromEmpty, Direction::BothFromFull] {
            assert_eq!(terms(direction), ["a", "b"]);
        }
    }
}
