//! Steps built on Cox or logistic regression, whichever the outcome calls for.

mod tables;

use radiomics_core::FeatureTable;
use radiomics_select::{ModelFit, Screening, Stepwise};
use radiomics_stats::{
    Adjustment, ChiSquare, Coefficient, Factors, Logistic, LogisticFit, StatsError, Status, TermTest,
};
use radiomics_survival::{Cox, CoxFit, Ties, TimeScale};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Clinical, Fit, Target, Training};
use crate::StudyError;
use crate::model::{Encoding, SCORE, Scorer};
use crate::wording::{p_value, some_of};

/// A fitted regression of either kind.
enum Regressed {
    Cox(CoxFit),
    Logistic(LogisticFit),
}

impl Regressed {
    fn new(table: &FeatureTable, factors: &Factors, target: &Target, ties: Ties) -> Result<Self, StatsError> {
        let mut factors = factors.clone();
        factors.retain(|name, _| table.position(name).is_ok());
        Ok(match target {
            Target::Survival(outcomes) => Self::Cox(Cox { ties, factors, ..Cox::default() }.fit(table, outcomes)?),
            Target::Class(classes) => Self::Logistic(Logistic { factors }.fit(table, classes)?),
        })
    }

    fn of_terms(terms: &[&str], training: &Training<'_>) -> Result<Self, StatsError> {
        Self::new(&training.features().select(terms)?, &training.sample.factors, &training.target, Ties::default())
    }

    fn scorer(&self) -> Scorer {
        match self {
            Self::Cox(fit) => Scorer::Cox(fit.model()),
            Self::Logistic(fit) => Scorer::Logistic(fit.model()),
        }
    }

    /// The coefficients, without any intercept, and the likelihood-ratio test of them all.
    fn coefficients(&self) -> (Vec<Coefficient>, Option<ChiSquare>) {
        match self {
            Self::Cox(fit) => {
                let summary = fit.summary();
                (summary.terms, summary.likelihood_ratio)
            }
            Self::Logistic(fit) => {
                let summary = fit.summary();
                (summary.terms.into_iter().skip(1).collect(), summary.likelihood_ratio)
            }
        }
    }

    fn term_tests(&self) -> Vec<TermTest> {
        match self {
            Self::Cox(fit) => fit.term_tests(),
            Self::Logistic(fit) => fit.term_tests(),
        }
    }

    fn information_criterion(&self, penalty: f64) -> f64 {
        match self {
            Self::Cox(fit) => fit.information_criterion(penalty),
            Self::Logistic(fit) => fit.information_criterion(penalty),
        }
    }

    fn hazard_warning(&self) -> Option<String> {
        const LEVEL: f64 = 0.05;
        let Self::Cox(fit) = self else { return None };
        let tests = fit.proportional_hazards(TimeScale::default()).terms;
        let drifting: Vec<String> = tests
            .iter()
            .filter_map(|term| {
                term.test.filter(|test| test.p < LEVEL).map(|test| format!("{} ({})", term.term, p_value(test.p)))
            })
            .collect();
        (!drifting.is_empty())
            .then(|| format!("hazards do not look proportional for {}, so one ratio may mislead", some_of(&drifting)))
    }
}

/// The `n` of the BIC: the events of a Cox model, as in R, and the rows of a logistic one.
fn sample_size(target: &Target) -> usize {
    match target {
        Target::Survival(outcomes) => outcomes.iter().filter(|outcome| outcome.event()).count(),
        Target::Class(classes) => classes.len(),
    }
}

/// Cox or logistic regression on all the current columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Regression {
    /// The rule for tied events.
    pub ties: Ties,
    /// Whether to draw the model as a nomogram.
    pub nomogram: bool,
}

impl Regression {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let regressed = Regressed::new(training.features(), &training.sample.factors, &training.target, self.ties)?;
        let mut fit = Fit::from(regressed.scorer());
        if !training.is_final {
            return Ok(fit);
        }
        let (coefficients, _) = regressed.coefficients();
        if coefficients.iter().all(|term| term.status == Status::Constant) {
            return Ok(fit.with_warning("no term is left that varies, so every patient gets the same score"));
        }
        let unestimated = coefficients.iter().filter(|term| term.status != Status::Estimated);
        fit.warnings.extend(unestimated.map(|term| format!("{} has no estimate: {}", term.name, term.status)));
        fit.warnings.extend(regressed.hazard_warning());
        fit.exhibits = tables::of_regression(&regressed, &coefficients, training)?;
        if self.nomogram {
            fit.exhibits.extend(tables::nomogram(&regressed.scorer(), training));
        }
        Ok(fit)
    }
}

/// Fits each column on its own, and keeps those whose likelihood-ratio test is significant. A score is always kept.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Screen {
    /// The largest p-value that is kept; 0.05 by default.
    pub level: f64,
    /// How p-values are adjusted for their number; not at all by default.
    pub adjustment: Adjustment,
}

impl Default for Screen {
    fn default() -> Self {
        Self { level: 0.05, adjustment: Adjustment::None }
    }
}

impl Screen {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let names = training.features().names();
        let alone = |name: &String| Ok(Regressed::of_terms(&[name], training)?.coefficients());
        let fits =
            names.par_iter().map(alone).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>, StatsError>>()?;
        let p: Vec<Option<f64>> = fits.iter().map(|(_, test)| test.map(|test| test.p)).collect();
        let screening = Screening { level: self.level, adjustment: self.adjustment, ..Screening::default() };
        let significant = screening.fit_p_values(names, &p)?.selection;
        let fit = Fit::select(names.iter().filter(|name| *name == SCORE || significant.columns().contains(name)));
        let coefficients: Vec<Coefficient> = fits.into_iter().flat_map(|(coefficients, _)| coefficients).collect();
        Ok(fit.with_exhibit(tables::ratios("Univariable", &coefficients, &training.target)?))
    }
}

pub(super) fn fit_stepwise(stepwise: &Stepwise, training: &Training<'_>) -> Result<Fit, StudyError> {
    let path = stepwise.fit(training.features().names(), |terms| {
        Ok(match Regressed::of_terms(terms, training)? {
            Regressed::Cox(fit) => ModelFit::from(fit),
            Regressed::Logistic(fit) => ModelFit::from(fit),
        })
    })?;
    Ok(Fit::select(&path.terms).with_exhibit(tables::stepwise(&path)?))
}

/// The warning, if any, that the hazards of a score are not proportional.
pub(super) fn hazards_of_score(scores: &[f64], target: &Target) -> Result<Option<String>, StudyError> {
    let table = FeatureTable::from_columns([("the score", scores.to_vec())])?;
    Ok(Regressed::new(&table, &Factors::new(), target, Ties::default())?.hazard_warning())
}

/// What trees are grown on: the class as 0 and 1, or the martingale residuals of a Cox model of the clinical columns,
/// which are the part of each patient's outcome that those leave unexplained.
pub(super) fn tree_response(training: &Training<'_>) -> Result<Vec<f64>, StudyError> {
    let Target::Survival(outcomes) = &training.target else {
        return Ok(training.target.events().into_iter().map(f64::from).collect());
    };
    let (context, roles) = (&training.sample.context, training.roles);
    let encoding = Encoding::fit(context, &Clinical::default().chosen(roles), &roles.categorical, true)?;
    let cox = Cox { factors: encoding.factors(), ..Cox::default() };
    Ok(cox.fit(&encoding.append(training.features(), context)?, outcomes)?.martingale_residuals())
}
