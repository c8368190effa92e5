//! How well each model ranks a cohort, with intervals and paired differences from one bootstrap of its patients.

use std::ops::RangeInclusive;

use radiomics_core::Outcome;
use radiomics_stats::{BootstrapInterval, Interval, Moments};
use radiomics_survival::Concordance;

use super::{Assessed, Judge, Scored};
use crate::plan::MAJORITY_BASELINE;
use crate::{Difference, LeftOut, Metric, OutcomeKind, Performance, Results, StudyError};

/// A fold's metric, given how many times each of the study's rows counts.
type FoldMetric<'a> = Box<dyn Fn(&[usize]) -> Option<f64> + Sync + 'a>;

impl Judge<'_> {
    /// Enters every model's performance on every cohort, or why it has none.
    pub(crate) fn measure(
        &self,
        held_out: &[Assessed],
        training: &Assessed,
        results: &mut Results,
    ) -> Result<(), StudyError> {
        let (plan, tasks) = (self.plan, self.plan.tasks());
        let mut lines: Vec<usize> = (0..plan.lines.len()).filter(|&line| plan.lines[line].is_model).collect();
        lines.sort_by_key(|&line| tasks.iter().position(|task| *task == plan.lines[line].task));
        for cohort in held_out {
            let mut performances = self.performances(cohort)?;
            for &index in &lines {
                let (line, scored) = (&plan.lines[index], &cohort.lines[index]);
                let must_vary = line.is_baseline && !line.name.starts_with(MAJORITY_BASELINE);
                let reason = match (performances[index].take(), scored) {
                    (_, Err(reason)) => reason,
                    (None, _) => "no two patients can be compared",
                    (_, Ok(folds)) if must_vary && folds.iter().all(|fold| is_constant(fold)) => {
                        "its columns are empty or do not vary"
                    }
                    (Some(performance), _) => {
                        results.performances.push(performance);
                        continue;
                    }
                };
                let what = format!("model `{}` in {}", line.name, cohort.name);
                results.left_out.push(LeftOut { what, reason: reason.to_owned() });
            }
        }
        let lead = results.performances.iter().find(|performance| performance.model == plan.lines[plan.primary].name);
        results.held_out = lead.cloned().ok_or_else(|| match held_out.first() {
            Some(cohort) if !cohort.is_pooled() => StudyError::NothingToCompare { cohort: cohort.name.clone() },
            _ => StudyError::FoldsTooSmall,
        })?;
        results.training = self.performances(training)?.swap_remove(plan.primary).unwrap_or_default();
        Ok(())
    }

    /// The performance of each line on a cohort; none for a line without scores, or without two patients to compare.
    fn performances(&self, cohort: &Assessed) -> Result<Vec<Option<Performance>>, StudyError> {
        let lines = &self.plan.lines;
        let metrics: Vec<Vec<Option<FoldMetric<'_>>>> = (lines.iter().zip(&cohort.lines))
            .map(|(line, folds)| folds.iter().flatten().map(|fold| self.metric(line.task.kind, fold)).collect())
            .collect();
        let measure = |positions: &[usize]| {
            let mut counts = vec![0; self.sample.len()];
            positions.iter().for_each(|&position| counts[cohort.rows[position]] += 1);
            metrics.iter().map(|folds| Means::over(folds, cohort.folds_per_repeat, &counts)).collect::<Vec<_>>()
        };
        let observed = measure(&Vec::from_iter(0..cohort.rows.len()));
        let samples = self.bootstrap.replicates(&self.sample.patients.of_rows(&cohort.rows)?, measure)?;
        let interval = |statistic: &dyn Fn(&[Option<Means>]) -> Option<Means>, range: RangeInclusive<f64>| {
            let estimate = statistic(&observed)?.all;
            let samples: Vec<Means> = samples.iter().filter_map(|sample| statistic(sample)).collect();
            let stretch = stretch(&samples, cohort);
            let stretched = |means: &Means| estimate + stretch * (means.all - estimate);
            let replicates = samples.iter().map(|means| Some(stretched(means).clamp(*range.start(), *range.end())));
            BootstrapInterval::new(estimate, replicates)
        };

        let performance = |index: usize| {
            let line = &lines[index];
            let Interval { estimate, lower, upper } = interval(&|means| means[index], 0.0..=1.0)?.interval;
            let first = (0..index).find(|&other| lines[other].task == line.task && observed[other].is_some());
            let difference = first.and_then(|first| {
                let paired = interval(&|means| Some(means[index]?.less(means[first]?)), -1.0..=1.0)?;
                Some(Difference { from: lines[first].name.clone(), interval: paired.interval, p: paired.p_value() })
            });
            let rows = cohort.rows.iter().copied().filter(|&row| line.task.includes(self.sample, row));
            let (patients, events) = self.sample.count(line.task.kind, rows);
            Some(Performance {
                model: line.name.clone(),
                is_baseline: line.is_baseline,
                cohort: cohort.name.clone(),
                metric: if line.task.kind == OutcomeKind::Class { Metric::Auc } else { Metric::CIndex },
                estimate,
                lower,
                upper,
                patients,
                events,
                difference,
            })
        };
        Ok((0..lines.len()).map(performance).collect())
    }

    /// The share of a cohort's rows whose class a line calls rightly, if it makes calls.
    pub(crate) fn accuracy(&self, cohort: &Assessed, line: usize) -> Option<f64> {
        let is_right = |scored: &&Scored| Some(f64::from(scored.call()? == self.sample.classes[scored.row]?));
        let scored = cohort.first_repeat(line);
        Some(scored.iter().map(is_right).sum::<Option<f64>>()? / scored.len().max(1) as f64)
    }

    fn metric<'f>(&self, kind: OutcomeKind, fold: &'f [Scored]) -> Option<FoldMetric<'f>> {
        let outcome = |scored: &Scored| match kind {
            OutcomeKind::Survival => self.sample.survival[scored.row],
            // The AUC is the C-index of a follow-up in which all positives have their event at once.
            OutcomeKind::Class => Outcome::new(1.0, self.sample.classes[scored.row]?).ok(),
        };
        let outcomes = fold.iter().map(outcome).collect::<Option<Vec<_>>>()?;
        let scores: Vec<f64> = fold.iter().map(|scored| scored.score).collect();
        let c_index = Concordance::harrell(&outcomes).ok()?.by_counts(&scores).ok()?;
        Some(Box::new(move |counts| c_index(&Vec::from_iter(fold.iter().map(|scored| counts[scored.row])))))
    }
}

fn is_constant(fold: &[Scored]) -> bool {
    fold.array_windows().all(|[first, second]| first.score == second.score)
}

/// A metric's mean over the folds in which it is defined. Scores of different folds come from different models, so
/// pooling them would compare what cannot be compared.
#[derive(Clone, Copy)]
struct Means {
    all: f64,
    first_repeat: f64,
}

impl Means {
    fn over(folds: &[Option<FoldMetric<'_>>], per_repeat: usize, counts: &[usize]) -> Option<Self> {
        let values: Vec<Option<f64>> = folds.iter().map(|metric| metric.as_ref()?(counts)).collect();
        let mean = |folds: usize| {
            let defined: Vec<f64> = values.iter().take(folds).flatten().copied().collect();
            (!defined.is_empty()).then(|| defined.iter().sum::<f64>() / defined.len() as f64)
        };
        let all = mean(values.len())?;
        Some(Self { all, first_repeat: mean(per_repeat).unwrap_or(all) })
    }

    fn less(self, other: Self) -> Self {
        Self { all: self.all - other.all, first_repeat: self.first_repeat - other.first_repeat }
    }
}

/// By how much the spread of the bootstrap `samples` falls short of that of the estimate.
///
/// Folds share training patients, which a bootstrap of fixed scores cannot see. With `R` repeats of `K` folds, Nadeau
/// and Bengio (2003) put the variance at `1/RK + 1/(K − 1)` times that of one fold, which is `K` times that of a repeat.
fn stretch(samples: &[Means], cohort: &Assessed) -> f64 {
    if !cohort.is_pooled() {
        return 1.0;
    }
    let folds = cohort.folds_per_repeat as f64;
    let repeats = cohort.lines.iter().flatten().map(Vec::len).max().unwrap_or_default() as f64 / folds;
    let variance = |of: fn(&Means) -> f64| Moments::of(&Vec::from_iter(samples.iter().map(of))).sample_variance();
    let ratio = variance(|means| means.first_repeat) / variance(|means| means.all);
    if ratio.is_finite() { ((1.0 / repeats + folds / (folds - 1.0)) * ratio).sqrt().max(1.0) } else { 1.0 }
}
