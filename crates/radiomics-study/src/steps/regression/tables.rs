//! The tables and figures of a regression.

use radiomics_core::{Cell, Table};
use radiomics_select::StepwisePath;
use radiomics_stats::{Adjustment, Coefficient, Status};
use radiomics_survival::Marks;

use super::{Regressed, sample_size};
use crate::StudyError;
use crate::exhibit::{Axis, AxisTick, Content, Exhibit, IntervalRow, Intervals, Nomogram, NomogramAxis};
use crate::model::Scorer;
use crate::steps::{Target, Training};
use crate::wording::{round_ticks, short};

/// The predictions that a nomogram marks, where its points reach them.
const PROBABILITIES: [f64; 13] = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

const OPTIMISM: &str = "A term that was chosen or built on these patients looks stronger than it is.";

fn ratio_name(target: &Target) -> &'static str {
    if matches!(target, Target::Class(_)) { "Odds ratio" } else { "Hazard ratio" }
}

pub(super) fn of_regression(
    regressed: &Regressed,
    coefficients: &[Coefficient],
    training: &Training<'_>,
) -> Result<Vec<Exhibit>, StudyError> {
    if training.features().names().len() == 1 {
        return Ok(vec![ratios("Univariable", coefficients, &training.target)?]);
    }
    let rows =
        coefficients.iter().filter_map(|term| Some(IntervalRow { label: term.name.clone(), interval: term.ratio? }));
    let name = ratio_name(&training.target);
    let plot = Intervals { axis: Axis::logarithmic(name), reference: 1.0, rows: rows.collect() };
    let caption = "For one unit of a number, or against a factor's first level, with 95% intervals.";
    let plot = (!plot.rows.is_empty()).then(|| Exhibit::new(format!("{name}s"), caption, Content::Intervals(plot)));
    let tables = [ratios("Multivariable", coefficients, &training.target)?, term_tests(regressed, &training.target)?];
    Ok(tables.into_iter().chain(plot).collect())
}

pub(super) fn ratios(kind: &str, coefficients: &[Coefficient], target: &Target) -> Result<Exhibit, StudyError> {
    let rows = coefficients.iter().map(|term| {
        let [ratio, lower, upper] =
            term.ratio.map_or([f64::NAN; 3], |ratio| [ratio.estimate, ratio.lower, ratio.upper]);
        let note = (term.status != Status::Estimated).then(|| term.status.to_string());
        [Cell::from(term.name.as_str()), ratio.into(), lower.into(), upper.into(), term.p.into(), note.into()]
    });
    let name = ratio_name(target);
    let table = Table::from_rows(["Term", name, "Lower 95%", "Upper 95%", "p", "Note"], rows)?;
    let caption = format!("For one unit of a number, or against a factor's first level. {OPTIMISM}");
    Ok(Exhibit::new(format!("{kind} {}s", name.to_lowercase()), caption, Content::Table(table)))
}

fn term_tests(regressed: &Regressed, target: &Target) -> Result<Exhibit, StudyError> {
    let mut tests = regressed.term_tests();
    tests.retain(|test| test.likelihood_ratio.is_some());
    let p: Vec<f64> = tests.iter().filter_map(|test| Some(test.likelihood_ratio?.p)).collect();
    let rows = tests.iter().zip(&p).zip(Adjustment::BenjaminiHochberg.apply(&p)?).map(|((test, &p), adjusted)| {
        let wald = test.wald.map(|wald| wald.p);
        [Cell::from(test.term.as_str()), wald.into(), p.into(), adjusted.into(), (0.0 - adjusted.log10()).into()]
    });
    let table = Table::from_rows(["Term", "Wald p", "Likelihood-ratio p", "FDR-adjusted p", "LogWorth"], rows)?;
    let [aic, bic] = [2.0, (sample_size(target) as f64).ln()].map(|penalty| regressed.information_criterion(penalty));
    let caption =
        format!("Whether each term adds to the others. The model's AIC is {aic:.1} and its BIC {bic:.1}. {OPTIMISM}");
    Ok(Exhibit::new("Tests of each term", caption, Content::Table(table)))
}

pub(super) fn stepwise(path: &StepwisePath) -> Result<Exhibit, StudyError> {
    let changes = path.changes.iter().map(|change| {
        [Cell::from(if change.added { "add" } else { "remove" }), change.term.as_str().into(), change.criterion.into()]
    });
    let rows = [["start".into(), Cell::Missing, path.first_criterion.into()]].into_iter().chain(changes);
    let table = Table::from_rows(["Move", "Term", "Criterion"], rows)?;
    Ok(Exhibit::new("Stepwise selection", "Each move lowers the information criterion most.", Content::Table(table)))
}

/// The nomogram of a regression, unless no term of it earns points.
pub(super) fn nomogram(scorer: &Scorer, training: &Training<'_>) -> Option<Exhibit> {
    let linear = match scorer {
        Scorer::Cox(model) => model.log_hazard(),
        Scorer::Logistic(model) => model.log_odds(),
        _ => return None,
    };
    let nomogram = radiomics_survival::Nomogram::new(linear, training.features()).ok()?;
    let terms: Vec<NomogramAxis> = nomogram.axes.iter().map(term_axis).collect();
    let reach: f64 = terms.iter().map(|axis| axis.ticks.iter().map(|tick| tick.points).fold(0.0, f64::max)).sum();
    let total_points = (reach / 10.0).ceil() * 10.0;
    let outcome_axis = |label: String, points_for: &dyn Fn(f64) -> Option<f64>| {
        let tick = |&probability: &f64| Some(AxisTick { label: short(probability), points: points_for(probability)? });
        let ticks = PROBABILITIES.iter().filter_map(tick).filter(|tick| (0.0..=total_points).contains(&tick.points));
        NomogramAxis { label, ticks: ticks.collect() }
    };
    let mut outcomes = match scorer {
        Scorer::Cox(model) => {
            let baseline = model.baselines().first()?;
            let at = |&time: &f64| {
                outcome_axis(format!("Survival at {time}"), &|survival| {
                    nomogram.points_for_survival(baseline, time, survival)
                })
            };
            training.roles.times.iter().map(at).collect()
        }
        _ => {
            let label = format!("Probability of {}", training.roles.class_name(true));
            vec![outcome_axis(label, &|probability| nomogram.points_for_probability(probability))]
        }
    };
    outcomes.retain(|axis| !axis.ticks.is_empty());
    let caption = "Read each value's points off the top scale, add them up, and read the prediction below the total.";
    Some(Exhibit::new("Nomogram", caption, Content::Nomogram(Nomogram { terms, total_points, outcomes })))
}

fn term_axis(axis: &radiomics_survival::NomogramAxis) -> NomogramAxis {
    let ticks = match &axis.marks {
        Marks::Levels(levels) => {
            levels.iter().map(|(level, points)| AxisTick { label: level.clone(), points: *points }).collect()
        }
        Marks::Range([(least, _), (greatest, _)]) => {
            let values = [*least].into_iter().chain(round_ticks(*least, *greatest)).chain([*greatest]);
            let mut ticks: Vec<AxisTick> = values
                .filter_map(|value| Some(AxisTick { label: short(value), points: axis.points_at(value)? }))
                .collect();
            ticks.dedup_by(|a, b| a.label == b.label);
            ticks
        }
    };
    NomogramAxis { label: axis.column.clone(), ticks }
}
