use radiomics_core::FeatureTable;
use radiomics_stats::regression::{Columns, Likelihood, expit};
use radiomics_stats::{Folds, Split, StatsError, auc};
use radiomics_survival::{Concordance, PartialLikelihood};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::path::{Fit, NO_OPTIMUM, Task};
use super::{ElasticNet, Lambdas, Path, PathStep, Response, pick};

/// How near the optimum a fold's fit comes, in the objective. Only its held-out score is kept.
const FOLD_PRECISION: f64 = 1e-10;
/// One confident mistake must not decide the penalty, so probabilities are kept this far from 0, as in glmnet.
const LEAST_PROBABILITY: f64 = 1e-5;

/// What cross-validation judges a penalty by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measure {
    /// The mean squared error, the deviance per row, or for Cox the deviance per event that the held-out rows add to
    /// that of the training rows. Lower is better.
    #[default]
    Deviance,
    /// The area under the ROC curve, or Harrell's C-index. Higher is better. A linear response has neither.
    Discrimination,
}

/// A path on all rows, with the cross-validated score of each of its steps.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossValidatedPath {
    /// The path, as far as it converged in every fold.
    pub path: Path,
    /// The mean over the folds of each step's score, weighted by rows or, for the Cox deviance, by events.
    pub mean: Vec<f64>,
    /// The standard error of that mean.
    pub standard_error: Vec<f64>,
    /// How many folds gave no score, because their rows hold no event, no comparable pair or one class.
    pub unscored_folds: usize,
    best: usize,
    within_one_se: usize,
}

impl CrossValidatedPath {
    /// The fit at the largest penalty that has the best score.
    pub fn lambda_min(&self) -> &PathStep {
        &self.path.steps[self.best]
    }

    /// The fit at the largest penalty whose score is within one standard error of the best.
    pub fn lambda_1se(&self) -> &PathStep {
        &self.path.steps[self.within_one_se]
    }
}

/// A fold's score at each penalty that it reached.
struct FoldScores {
    weight: f64,
    scores: Vec<f64>,
}

impl ElasticNet {
    /// Fits the path on all rows, and scores each of its penalties on the given folds, in parallel. Each fold
    /// standardises on its own training rows.
    ///
    /// # Errors
    /// Fails as [`ElasticNet::path`] does, and unless each row has a fold and two folds give a score.
    pub fn cross_validate(
        &self,
        table: &FeatureTable,
        response: Response<'_>,
        folds: &Folds,
    ) -> Result<CrossValidatedPath, StatsError> {
        StatsError::check_length("rows with a fold", folds.numbers().len(), table.row_count())?;
        if let (Response::Linear(_), Measure::Discrimination) = (response, self.measure) {
            return Err(StatsError::Undefined { what: "discrimination", reason: "the response is a number" });
        }
        let mut path = self.path(table, response)?;
        let lambdas = Lambdas::Given(path.steps.iter().map(|step| step.lambda).collect());
        let splits: Vec<Split> = folds.splits().collect();
        let scored: Vec<_> = splits.par_iter().map(|split| self.score_fold(table, response, split, &lambdas)).collect();
        let scored: Vec<FoldScores> = scored.into_iter().flatten().collect();
        StatsError::check_at_least("folds with both classes or an event to score", scored.len(), 2)?;

        let reached = scored.iter().map(|fold| fold.scores.len()).min().filter(|&steps| steps > 0).ok_or(NO_OPTIMUM)?;
        path.stopped_at = path.steps.get(reached).map(|step| step.lambda).or(path.stopped_at);
        path.steps.truncate(reached);
        let (mean, standard_error): (Vec<f64>, Vec<f64>) = (0..reached).map(|step| summarise(&scored, step)).unzip();
        let losses: Vec<f64> =
            mean.iter().map(|&mean| if self.measure == Measure::Deviance { mean } else { -mean }).collect();
        let first_within = |limit: f64| losses.iter().position(|&loss| loss <= limit).unwrap_or(0);
        let best = first_within(losses.iter().copied().fold(f64::INFINITY, f64::min));
        let within_one_se = first_within(losses[best] + standard_error[best]);
        Ok(CrossValidatedPath {
            path,
            mean,
            standard_error,
            unscored_folds: splits.len() - scored.len(),
            best,
            within_one_se,
        })
    }

    fn score_fold(
        &self,
        table: &FeatureTable,
        response: Response<'_>,
        split: &Split,
        lambdas: &Lambdas,
    ) -> Option<FoldScores> {
        let weight = match (response, self.measure) {
            (Response::Cox(outcomes), Measure::Deviance) => {
                split.test.iter().filter(|&&row| outcomes[row].event()).count()
            }
            _ => split.test.len(),
        };
        let weight = (weight > 0).then_some(weight as f64)?;
        let fits =
            self.trace(Task { table, rows: &split.train, lambdas, precision: FOLD_PRECISION }, response).ok()?.fits;
        let held_out = || predictions(table, &split.test, &fits);
        let scores = match (response, self.measure) {
            (Response::Linear(values), _) => {
                let error = |(&row, fitted): (&usize, f64)| (values[row] - fitted).powi(2);
                held_out().map(|fitted| split.test.iter().zip(fitted).map(error).sum::<f64>() / weight).collect()
            }
            (Response::Logistic(classes), Measure::Deviance) => {
                let deviance = |(&row, log_odds): (&usize, f64)| {
                    let probability = expit(if classes[row] { log_odds } else { -log_odds });
                    -2.0 * probability.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY).ln()
                };
                held_out().map(|scores| split.test.iter().zip(scores).map(deviance).sum::<f64>() / weight).collect()
            }
            (Response::Logistic(classes), Measure::Discrimination) => {
                let classes = pick(classes, &split.test);
                held_out().map(|scores| auc(&scores, &classes).ok()).collect::<Option<_>>()?
            }
            (Response::Cox(outcomes), Measure::Deviance) => {
                let mut all = PartialLikelihood::new(outcomes, self.ties).ok()?;
                let (rows, saturated) = (all.order().to_vec(), all.saturated());
                let added = |(scores, fit): (Vec<f64>, &Fit)| {
                    (2.0 * (saturated - all.move_to(&scores)) - fit.deviance) / weight
                };
                predictions(table, &rows, &fits).zip(&fits).map(added).collect()
            }
            (Response::Cox(outcomes), Measure::Discrimination) => {
                let concordance = Concordance::harrell(&pick(outcomes, &split.test)).ok()?;
                held_out().map(|scores| concordance.value(&scores).ok()).collect::<Option<_>>()?
            }
        };
        let mut scores: Vec<f64> = scores;
        scores.truncate(scores.iter().take_while(|score| score.is_finite()).count());
        Some(FoldScores { weight, scores })
    }
}

/// Each fit's scores for the given rows.
fn predictions<'a>(table: &FeatureTable, rows: &[usize], fits: &'a [Fit]) -> impl Iterator<Item = Vec<f64>> + use<'a> {
    // Only the columns that some fit uses are copied, after a column of ones.
    let (mut places, mut sources) = (vec![0; table.names().len()], vec![None]);
    for &(column, _) in fits.iter().flat_map(|fit| &fit.slopes) {
        if places[column] == 0 {
            places[column] = sources.len();
            sources.push(Some(column));
        }
    }
    let columns = Columns::gather(table.values(), rows, &sources);
    fits.iter().map(move |fit| {
        let slopes = fit.slopes.iter().map(|&(column, slope)| (places[column], slope));
        let (which, coefficients): (Vec<usize>, Vec<f64>) = slopes.chain([(0, fit.intercept)]).unzip();
        columns.combine(&which, &coefficients)
    })
}

/// The weighted mean of the folds' scores at one step, and its standard error.
fn summarise(folds: &[FoldScores], step: usize) -> (f64, f64) {
    let total: f64 = folds.iter().map(|fold| fold.weight).sum();
    let mean = folds.iter().map(|fold| fold.weight * fold.scores[step]).sum::<f64>() / total;
    let variance = folds.iter().map(|fold| fold.weight * (fold.scores[step] - mean).powi(2)).sum::<f64>() / total;
    (mean, (variance / (folds.len() - 1) as f64).sqrt())
}
