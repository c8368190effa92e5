use radiomics_core::FeatureTable;
use radiomics_stats::regression::{Binomial, Columns, Gaussian, Likelihood, Standardisation};
use radiomics_stats::{LinearModel, StatsError};
use radiomics_survival::PartialLikelihood;
use serde::Serialize;

use super::solver::{Penalty, Problem, Solver};
use super::{ElasticNet, Lambdas, Response, pick};

/// A grid ends once this share of the deviance is explained, since smaller penalties only inflate the coefficients.
const SATURATED: f64 = 0.999;
/// How near the optimum a reported fit comes, in the objective.
const REPORTED_PRECISION: f64 = 1e-14;

/// The fits along a decreasing penalty.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Path {
    /// The fits, from the largest penalty down. There is at least one.
    pub steps: Vec<PathStep>,
    /// The least penalty that keeps every penalised column out; for `α` below 0.001, the one that `α = 0.001` gives.
    pub lambda_max: f64,
    /// The deviance of the model without columns.
    pub null_deviance: f64,
    /// The penalty at which the solver found no optimum and the path ends, if there was one. Every step has converged.
    pub stopped_at: Option<f64>,
}

/// The fit at one penalty.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PathStep {
    /// The penalty `λ`.
    pub lambda: f64,
    /// The columns whose coefficient is not 0, in the table's order.
    pub model: LinearModel,
    /// The share of the null deviance that the model explains on its training rows.
    pub deviance_explained: f64,
    /// The value that was minimised.
    pub objective: f64,
}

/// A [`Path`] whose columns are still numbers, since cross-validation has no use for their names.
pub(super) struct Trace {
    pub(super) fits: Vec<Fit>,
    lambda_max: f64,
    null_deviance: f64,
    pub(super) stopped_at: Option<f64>,
}

pub(super) struct Fit {
    pub(super) lambda: f64,
    pub(super) intercept: f64,
    pub(super) slopes: Vec<(usize, f64)>,
    pub(super) deviance: f64,
    deviance_explained: f64,
    objective: f64,
}

/// The rows to fit, and how.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) table: &'a FeatureTable,
    pub(super) rows: &'a [usize],
    pub(super) lambdas: &'a Lambdas,
    pub(super) precision: f64,
}

impl ElasticNet {
    /// Fits every penalty, each starting from the one before.
    ///
    /// # Errors
    /// Names a column that holds a missing value; fails for one class, no event, a constant response or a setting out
    /// of range. Constant columns are never selected.
    pub fn path(&self, table: &FeatureTable, response: Response<'_>) -> Result<Path, StatsError> {
        self.check(table, response)?;
        let rows: Vec<usize> = (0..table.row_count()).collect();
        let task = Task { table, rows: &rows, lambdas: &self.lambdas, precision: REPORTED_PRECISION };
        let Trace { fits, lambda_max, null_deviance, stopped_at } = self.trace(task, response)?;
        if fits.is_empty() {
            return Err(NO_OPTIMUM);
        }
        let step = |fit: Fit| PathStep {
            lambda: fit.lambda,
            model: LinearModel::new(
                fit.intercept,
                fit.slopes.iter().map(|&(column, slope)| (&table.names()[column], slope)),
            ),
            deviance_explained: fit.deviance_explained,
            objective: fit.objective,
        };
        Ok(Path { steps: fits.into_iter().map(step).collect(), lambda_max, null_deviance, stopped_at })
    }

    pub(super) fn trace(&self, task: Task<'_>, response: Response<'_>) -> Result<Trace, StatsError> {
        match response {
            Response::Linear(values) => {
                let mut values = pick(values, task.rows);
                let units = Standardisation::apply(&mut values, "the response")?;
                if units.constant {
                    return Err(StatsError::Undefined { what: "the elastic net", reason: "the response is constant" });
                }
                self.follow(task, Gaussian::new(values), Some(units))
            }
            Response::Logistic(classes) => {
                let classes = pick(classes, task.rows);
                StatsError::check_classes(&classes, task.rows.len())?;
                self.follow(task, Binomial::new(classes), Some(Standardisation::NONE))
            }
            Response::Cox(outcomes) => {
                let likelihood = PartialLikelihood::new(&pick(outcomes, task.rows), self.ties)?;
                let rows = pick(task.rows, likelihood.order());
                self.follow(Task { rows: &rows, ..task }, likelihood, None)
            }
        }
    }

    /// `response` holds the units of the response, if the model has an intercept.
    fn follow<L: Likelihood>(
        &self,
        task: Task<'_>,
        likelihood: L,
        response: Option<Standardisation>,
    ) -> Result<Trace, StatsError> {
        let (problem, units) = self.problem(task, response.is_some())?;
        let Standardisation { centre, scale, .. } = response.unwrap_or(Standardisation::NONE);
        let (rows, saturated) = (task.rows.len() as f64, likelihood.saturated());
        let mut solver = Solver::new(&problem, likelihood, task.precision * rows);
        let null_deviance =
            2.0 * (saturated - solver.fit_free(units.len()..problem.penalties.len()).ok_or(NO_OPTIMUM)?);
        solver.fit_free(0..units.len()).ok_or(NO_OPTIMUM)?;
        let lambda_max = solver.entry_lambda(self.alpha) * scale / rows;

        let mut trace =
            Trace { fits: Vec::new(), lambda_max, null_deviance: null_deviance * scale * scale, stopped_at: None };
        for lambda in task.lambdas.list(lambda_max, task.rows.len() < units.len()) {
            let Some((log_likelihood, objective)) = solver.solve(lambda * rows / scale) else {
                trace.stopped_at = Some(lambda);
                break;
            };
            let (mut intercept, mut slopes) = (centre, Vec::new());
            for (column, coefficient) in solver.coefficients() {
                match units.get(column) {
                    Some(units) => slopes.push((column, coefficient * scale / units.scale)),
                    None => intercept += coefficient * scale,
                }
            }
            slopes.sort_unstable_by_key(|&(column, _)| column);
            if response.is_some() {
                intercept -= slopes.iter().map(|&(column, slope)| slope * units[column].centre).sum::<f64>();
            }
            let deviance = 2.0 * (saturated - log_likelihood);
            let unexplained = if null_deviance > 1e-9 { deviance / null_deviance } else { 1.0 };
            let (deviance_explained, objective) = (1.0 - unexplained, objective * scale * scale / rows);
            trace.fits.push(Fit {
                lambda,
                intercept,
                slopes,
                deviance: deviance * scale * scale,
                deviance_explained,
                objective,
            });
            if deviance_explained > SATURATED && matches!(task.lambdas, Lambdas::Grid { .. }) {
                break;
            }
        }
        Ok(trace)
    }

    /// The standardised columns with their penalties, followed by a column of ones if there is an intercept.
    fn problem(&self, task: Task<'_>, intercept: bool) -> Result<(Problem, Vec<Standardisation>), StatsError> {
        let names = task.table.names();
        let sources: Vec<_> = (0..names.len()).map(Some).chain(intercept.then_some(None)).collect();
        let mut columns = Columns::gather(task.table.values(), task.rows, &sources);
        let standardise = |(index, name): (usize, &String)| Standardisation::apply(columns.column_mut(index), name);
        let units = names.iter().enumerate().map(standardise).collect::<Result<Vec<_>, _>>()?;

        let factors: Vec<f64> =
            names.iter().map(|name| self.penalty_factors.get(name).copied().unwrap_or(1.0)).collect();
        let mean_factor = (factors.iter().sum::<f64>() / names.len() as f64).max(f64::MIN_POSITIVE);
        let penalty = |(factor, units): (&f64, &Standardisation)| {
            // The columns are standardised regardless, for the solver's sake; the penalty undoes that if asked to.
            let (factor, unit) = (factor / mean_factor, if self.standardise { 1.0 } else { units.scale.recip() });
            Penalty {
                lasso: factor * self.alpha * unit,
                ridge: factor * (1.0 - self.alpha) * unit * unit,
                weight: factor * unit,
            }
        };
        let penalties =
            factors.iter().zip(&units).map(penalty).chain(intercept.then_some(Penalty::default())).collect();
        Ok((Problem::new(columns, penalties), units))
    }
}

pub(super) const NO_OPTIMUM: StatsError = StatsError::Undefined {
    what: "the elastic net",
    reason: "it has no optimum; penalise more columns, or more heavily",
};

impl Lambdas {
    fn list(&self, lambda_max: f64, wide: bool) -> Vec<f64> {
        let mut lambdas = match *self {
            Self::Given(ref lambdas) => lambdas.clone(),
            Self::Grid { count, min_ratio } => {
                let ratio: f64 = min_ratio.unwrap_or(if wide { 1e-2 } else { 1e-4 });
                (0..count).map(|step| lambda_max * ratio.powf(step as f64 / (count - 1).max(1) as f64)).collect()
            }
        };
        lambdas.sort_by(|a, b| b.total_cmp(a));
        lambdas.dedup();
        lambdas
    }
}
