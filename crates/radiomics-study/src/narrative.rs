//! A study in words: its summary, its methods, and the checklist that reviewers use.

use radiomics_extract::Settings;

use crate::cohorts::{Cohorts, HeldOut};
use crate::evaluate::{Assessed, Judge};
use crate::fitting::EVENTS_PER_VARIABLE;
use crate::plan::{CLINICAL_BASELINE, MAJORITY_BASELINE};
use crate::steps::{CutOff, Step};
use crate::wording::{counted, interval, p_value, some_of};
use crate::{ChecklistItem, Methods, OutcomeKind, Performance, Recipe, Results, StudyError};

/// With fewer held-out events than this, an estimate says little.
const FEW_EVENTS: usize = 20;

pub(crate) fn write(
    results: &mut Results,
    judge: &Judge<'_>,
    recipe: &Recipe,
    cohorts: &Cohorts,
    extraction: Option<&Settings>,
) -> Result<(), StudyError> {
    let steps = judge.plan.steps_to(judge.plan.end_of(judge.plan.primary));
    results.validation = validation(&cohorts.held_out);
    results.summary = summary(results);
    let Performance { patients, events, metric, .. } = results.held_out;
    let scarcer = if metric == crate::Metric::Auc { events.min(patients - events) } else { events };
    if scarcer < FEW_EVENTS {
        let warning =
            format!("only {scarcer} held-out patients have the event or the rarer class, so estimates are rough");
        results.warnings.push(warning);
    }
    let extraction = extraction.map(Settings::to_toml).transpose()?;
    results.methods = Methods {
        paragraphs: paragraphs(results, judge, &steps, extraction.is_some()),
        checklist: checklist(results, &steps, extraction.is_some()),
        recipe: recipe.to_toml()?,
        extraction,
    };
    Ok(())
}

fn validation(held_out: &HeldOut) -> String {
    match held_out {
        HeldOut::Folds(repeats) => {
            let folds = repeats.first().map_or(0, |folds| folds.count());
            format!("{} of nested {folds}-fold cross-validation", counted(repeats.len(), "repeat"))
        }
        HeldOut::Cohorts(cohorts) => {
            let names: Vec<&String> = cohorts.iter().map(|(name, _)| name).collect();
            format!("{} ({})", counted(names.len(), "held-out cohort"), some_of(&names))
        }
    }
}

fn summary(results: &Results) -> Vec<String> {
    let Performance { model, cohort, metric, estimate, lower, upper, patients, .. } = &results.held_out;
    let verdict = match (*lower > 0.5, *upper < 0.5) {
        (true, _) => "The interval lies above 0.5, so the model does better than chance.",
        (_, true) => "The interval lies below 0.5, so the model does worse than chance.",
        _ => "The interval includes 0.5, so this study does not show that the model does better than chance.",
    };
    let mut sentences = vec![
        format!(
            "On {patients} held-out patients ({cohort}), the model's {metric} for {} is {estimate:.2} (95% interval \
             {lower:.2} to {upper:.2}).",
            results.outcome
        ),
        verdict.to_owned(),
    ];
    let baselines = results.performances.iter().filter(|other| other.is_baseline && other.cohort == *cohort);
    for baseline in baselines.filter(|baseline| baseline.model != MAJORITY_BASELINE) {
        let Some(difference) = baseline.difference.as_ref().filter(|difference| difference.from == *model) else {
            continue;
        };
        let comparison = match (difference.interval.upper < 0.0, difference.interval.lower > 0.0) {
            (true, _) => "the model does better",
            (_, true) => "the model does worse",
            _ => "the model is not shown to differ from it",
        };
        let reached = interval(baseline.interval());
        sentences.push(format!("{} reaches {reached}; {comparison} ({}).", baseline.model, p_value(difference.p)));
    }
    sentences
}

/// The model's accuracy beside that of the majority class, which an uneven cohort makes hard to beat.
pub(crate) fn against_the_majority(judge: &Judge<'_>, cohort: &Assessed) -> Option<String> {
    let (lines, primary) = (&judge.plan.lines, judge.plan.primary);
    let majority = lines.iter().position(|line| line.name == MAJORITY_BASELINE && line.task == lines[primary].task)?;
    let [model, majority] = [judge.accuracy(cohort, primary)?, judge.accuracy(cohort, majority)?].map(|x| 100.0 * x);
    Some(format!("The model names the right class in {model:.0}% of cases, and the majority class in {majority:.0}%."))
}

fn paragraphs(results: &Results, judge: &Judge<'_>, steps: &[&Step], has_settings: bool) -> Vec<String> {
    let flow = &results.flow;
    let sizes: Vec<String> = flow
        .cohorts
        .iter()
        .map(|cohort| format!("{} in {}", counted(cohort.patients, "patient"), cohort.name))
        .collect();
    let origin = if has_settings { "were extracted with the settings below" } else { "were taken from a table" };
    let kind = judge.plan.lines[judge.plan.primary].task.kind;
    let done: Vec<String> = steps.iter().map(|step| described(step, kind)).collect();
    vec![
        format!(
            "The outcome was {}. Of {}, {} had to be left out, so the study had {}. {} {origin}.",
            results.outcome,
            counted(flow.rows, "row"),
            if flow.excluded.is_empty() { "none".to_owned() } else { flow.excluded.len().to_string() },
            sizes.join(", "),
            counted(results.feature_count, "feature"),
        ),
        format!("The model was built by the recipe {}, in these steps: {}.", results.recipe, done.join("; ")),
        format!(
            "Performance was measured in {}. Every step, with any tuning, was fitted on training rows only, and each \
             patient's rows stayed together. Intervals and paired comparisons come from {} bootstrap samples of the \
             held-out patients, without refitting. Under cross-validation an estimate is the mean over folds, and the \
             samples are spread to Nadeau and Bengio's variance, which allows for shared training patients. The \
             analysis used radiomics {} with seed {}.",
            results.validation, judge.bootstrap.samples, results.radiomics_version, results.seed,
        ),
    ]
}

fn described(step: &Step, kind: OutcomeKind) -> String {
    let regression = if kind == OutcomeKind::Class { "logistic regression" } else { "Cox regression" };
    match step {
        Step::Keep(_) => "a choice of features by name".to_owned(),
        Step::Robustness(step) => format!("removal of features with an ICC under {}", step.min_icc),
        Step::Impute { .. } => "imputation of missing values".to_owned(),
        Step::Combat(_) => "harmonisation of scanners by ComBat".to_owned(),
        Step::Variance(step) => format!("removal of features with a variance of {} or less", step.threshold),
        Step::Scale { .. } => "scaling".to_owned(),
        Step::Prune(step) => format!("pruning of features correlated above {}", step.threshold),
        Step::Mrmr(step) => format!("selection of {} features by mRMR", step.count),
        Step::MrmrFrequency(step) => format!("selection of the {} features that mRMR picks most often", step.count),
        Step::OverSample(_) => "over-sampling of the rarer class".to_owned(),
        Step::ForestRanking(step) => format!("selection of {} features by a random forest's importance", step.count),
        Step::Backward(step) => format!("backward selection of {} features by nearest neighbours", step.count),
        Step::Pca(_) => "principal component analysis".to_owned(),
        Step::KernelPca(_) => "kernel principal component analysis".to_owned(),
        Step::Clinical(_) => "addition of clinical variables".to_owned(),
        Step::Screen(step) => format!("univariable screening at p ≤ {}", step.level),
        Step::Stepwise(_) => format!("stepwise {regression}"),
        Step::Lasso(step) => format!("LASSO {regression}, with the penalty chosen in up to {} inner folds", step.folds),
        Step::Regression(_) => regression.to_owned(),
        Step::Lda(_) => "linear discriminant analysis".to_owned(),
        Step::Neighbours(step) => format!("{} nearest neighbours", step.neighbours),
        Step::Forest(step) => format!("a {}random forest", if step.tuning.is_some() { "tuned " } else { "" }),
        Step::Tree(_) => "a regression tree, pruned by cross-validation".to_owned(),
        Step::CutOff { rule } => match (rule, kind) {
            (CutOff::At(score), _) => format!("a cut-off at {score}"),
            (CutOff::Youden, _) => "a cut-off by Youden's index".to_owned(),
            (CutOff::Automatic | CutOff::Distinct, OutcomeKind::Class) => "a cut-off at 0.5".to_owned(),
            (CutOff::Distinct, _) => "a risk group for each distinct score".to_owned(),
            _ => "a cut-off at the training median".to_owned(),
        },
        Step::Custom(step) => step.name().to_owned(),
    }
}

fn checklist(results: &Results, steps: &[&Step], has_settings: bool) -> Vec<ChecklistItem> {
    let has = |names: &[&str]| steps.iter().any(|step| names.contains(&step.name()));
    let item = |number, topic: &str, met: bool, how: &str, lack: &str| ChecklistItem {
        number,
        topic: topic.to_owned(),
        met,
        evidence: if met { how } else { lack }.to_owned(),
    };
    let unknown = "The table came without its extraction settings.";
    let events = results.flow.cohorts.first().map_or(0, |training| match results.held_out.metric {
        crate::Metric::Auc => training.events.min(training.patients - training.events),
        crate::Metric::CIndex => training.events,
    });
    let size = format!(
        "The model reads {} for {events} events or rarer-class patients.",
        counted(results.model_columns.len(), "column")
    );
    let adjusts = has(&["combat"]) || results.performances.iter().any(|other| other.model == CLINICAL_BASELINE);
    let redundancy = ["prune", "mrmr", "mrmr_frequency", "lasso", "stepwise", "backward", "pca", "kernel_pca"];
    let is_calibrated = results.exhibits.iter().any(|exhibit| exhibit.title.starts_with("Calibration"));
    vec![
        item(11, "Image preprocessing", has_settings, "Recorded in the extraction settings.", unknown),
        item(
            12,
            "Standardised extraction software",
            has_settings,
            "This library, which is tested against IBSI.",
            unknown,
        ),
        item(13, "Extraction settings", has_settings, "Given in full, and stored in the model.", unknown),
        item(14, "Removal of non-robust features", has(&["robustness"]), "By ICC.", "Add --robustness or --retest."),
        item(15, "Removal of redundant features", has(&redundancy), "By the recipe's steps.", "Add a `prune` step."),
        item(
            16,
            "Dimensionality against sample size",
            events >= EVENTS_PER_VARIABLE * results.model_columns.len(),
            &size,
            &size,
        ),
        item(18, "Proper partitioning", true, &format!("By patient, in {}.", results.validation), ""),
        item(
            19,
            "Confounders",
            adjusts,
            "Scanners are harmonised or clinical variables compared.",
            "Add --scanner or --clinical.",
        ),
        item(20, "Suitable metrics", true, &format!("The {}, beside baselines.", results.held_out.metric), ""),
        item(21, "Uncertainty", true, "95% intervals from a bootstrap of patients.", ""),
        item(
            22,
            "Calibration",
            is_calibrated,
            "Curves and slopes on held-out patients.",
            "The model predicts no risk.",
        ),
    ]
}
