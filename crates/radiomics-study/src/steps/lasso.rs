use std::collections::BTreeMap;

use radiomics_core::Table;
use radiomics_select::{CrossValidatedPath, ElasticNet, Lambdas, PathStep};
use radiomics_stats::{Interval, LogisticModel, Moments};
use radiomics_survival::{Cox, Ties};
use serde::{Deserialize, Serialize};

use super::{Fit, Regression, Target, Training, regression};
use crate::StudyError;
use crate::exhibit::{Axis, Content, Curves, Exhibit, Line, Mark, Point, Series};
use crate::model::Scorer;

/// LASSO-Cox or LASSO-logistic regression, with the penalty chosen by cross-validated deviance.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lasso {
    /// From 0 for ridge regression to 1, the default, for the LASSO.
    pub alpha: f64,
    /// The number of folds; 5 by default.
    pub folds: usize,
    /// The number of penalties tried; 30 by default.
    pub lambdas: usize,
    /// The least penalty, as a share of the one that keeps every column out; 0.05 by default.
    pub min_ratio: f64,
    /// Which penalty is taken.
    pub penalty: Penalty,
    /// Whether a penalty that keeps every column out gives way to the largest that does not, as by default, so that
    /// patients are still ranked.
    pub at_least_one: bool,
    /// The rule for tied events.
    pub ties: Ties,
}

/// Which penalty a [`Lasso`] takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Penalty {
    /// The one with the least deviance.
    #[default]
    Minimum,
    /// The largest within one standard error of that.
    OneStandardError,
}

impl Default for Lasso {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            folds: 5,
            lambdas: 30,
            min_ratio: 0.05,
            penalty: Penalty::default(),
            at_least_one: true,
            ties: Ties::default(),
        }
    }
}

impl Lasso {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let features = training.features();
        if features.values().columns().into_iter().all(|column| Moments::of(column).is_constant()) {
            return Regression::default().fit(training);
        }
        let lambdas = Lambdas::Grid { count: self.lambdas, min_ratio: Some(self.min_ratio) };
        let net = ElasticNet { alpha: self.alpha, lambdas, ties: self.ties, ..ElasticNet::default() };
        let path = net.cross_validate(features, training.target.response(), &training.folds(self.folds)?)?;
        let best = if self.penalty == Penalty::Minimum { path.lambda_min() } else { path.lambda_1se() };
        let keeps_some = |step: &&PathStep| self.at_least_one && !step.model.terms().is_empty();
        let chosen = [best].into_iter().chain(&path.path.steps).find(keeps_some).unwrap_or(best);
        let mut fit = Fit::from(match &training.target {
            Target::Class(_) => Scorer::Logistic(LogisticModel::new(chosen.model.clone())),
            Target::Survival(outcomes) => {
                let cox = Cox { ties: self.ties, ..Cox::default() };
                Scorer::Cox(cox.fit_baseline(chosen.model.clone(), features, outcomes)?)
            }
        });
        if !training.is_final {
            return Ok(fit);
        }
        fit.exhibits = vec![deviance_curve(&path), coefficient_paths(&path, chosen, training)?];
        if chosen.model.terms().is_empty() {
            return Ok(fit.with_warning("the LASSO kept no feature, so every patient gets the same score"));
        }
        if best.model.terms().is_empty() {
            let doubt = "inner folds favoured a model of no feature; the strongest is kept, and may be chance";
            fit.warnings.push(doubt.to_owned());
        }
        let rows = chosen.model.slopes().map(|(name, slope)| [name.into(), slope.into()]);
        let coefficients = Content::Table(Table::from_rows(["Feature", "Coefficient"], rows)?);
        let caption = "The weight of each kept feature, on the scale that the earlier steps gave it.";
        fit.warnings.extend(regression::hazards_of_score(&chosen.model.predict(features)?, &training.target)?);
        Ok(fit.with_exhibit(Exhibit::new("LASSO coefficients", caption, coefficients)))
    }
}

fn deviance_curve(path: &CrossValidatedPath) -> Exhibit {
    let points = path.path.steps.iter().zip(&path.mean).zip(&path.standard_error).map(|((step, &mean), error)| {
        Point::within(step.lambda, Interval { estimate: mean, lower: mean - error, upper: mean + error })
    });
    let mark = |label: &str, step: &PathStep| Mark { label: label.to_owned(), at: step.lambda };
    let curves = Curves {
        x: Axis::logarithmic("Penalty λ"),
        y: Axis::new("Cross-validated deviance"),
        series: vec![Series::new("mean ± standard error", Line::Markers, points)],
        marks: vec![mark("minimum", path.lambda_min()), mark("one standard error", path.lambda_1se())],
    };
    Exhibit::new(
        "Choice of the LASSO penalty",
        "Lower is better; larger penalties keep fewer features.",
        Content::Curves(curves),
    )
}

fn coefficient_paths(
    path: &CrossValidatedPath,
    chosen: &PathStep,
    training: &Training<'_>,
) -> Result<Exhibit, StudyError> {
    const LABELLED: usize = 6;
    let steps = &path.path.steps;
    let spread =
        |name: &str| Ok::<_, StudyError>(Moments::of(training.features().column(name)?).sample_variance().sqrt());
    let mut slopes: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for (index, step) in steps.iter().enumerate() {
        step.model
            .slopes()
            .for_each(|(name, slope)| slopes.entry(name).or_insert_with(|| vec![0.0; steps.len()])[index] = slope);
    }
    let mut paths = Vec::new();
    for (name, slopes) in slopes {
        let spread = spread(name)?;
        let weight =
            chosen.model.slopes().find(|(other, _)| *other == name).map_or(0.0, |(_, slope)| slope.abs() * spread);
        let points = steps.iter().zip(slopes).map(|(step, slope)| Point::new(step.lambda, slope * spread));
        paths.push((weight, Series::new(name, Line::Solid, points)));
    }
    paths.sort_by(|a, b| b.0.total_cmp(&a.0));
    let series = paths.into_iter().enumerate().map(|(rank, (weight, series))| Series {
        label: series.label.filter(|_| rank < LABELLED && weight > 0.0),
        ..series
    });
    let curves = Curves {
        x: Axis::logarithmic("Penalty λ"),
        y: Axis::new("Coefficient per standard deviation"),
        series: series.collect(),
        marks: vec![Mark { label: "chosen".to_owned(), at: chosen.lambda }],
    };
    Ok(Exhibit::new(
        "LASSO paths",
        "Each line is a feature; the weightiest of those kept are named.",
        Content::Curves(curves),
    ))
}
