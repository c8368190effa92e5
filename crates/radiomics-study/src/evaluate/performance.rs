//! How well each model ranks a cohort, with intervals and paired differences from one bootstrap of its patients.

use radiomics_core::Outcome;
use radiomics_stats::{BootstrapInterval, Interval};
use radiomics_survival::Concordance;

use super::{Assessed, Judge, Scored};
use crate::{Difference, Metric, OutcomeKind, Performance, StudyError};

/// A fold's metric, given how many times each of the study's rows counts.
type FoldMetric<'a> = Box<dyn Fn(&[usize]) -> Option<f64> + Sync + 'a>;

impl Judge<'_> {
    /// The performance of each line on a cohort; none for a line without scores, or without two patients to compare.
    pub(crate) fn performances(&self, cohort: &Assessed) -> Result<Vec<Option<Performance>>, StudyError> {
        let lines = &self.plan.lines;
        let metrics: Vec<Vec<FoldMetric<'_>>> = (lines.iter().zip(&cohort.lines))
            .map(|(line, folds)| folds.iter().flatten().filter_map(|fold| self.metric(line.task.kind, fold)).collect())
            .collect();
        let measure = |positions: &[usize]| {
            let mut counts = vec![0; self.sample.len()];
            positions.iter().for_each(|&position| counts[cohort.rows[position]] += 1);
            metrics.iter().map(|folds| mean_over(folds, &counts)).collect::<Vec<_>>()
        };
        let observed = measure(&Vec::from_iter(0..cohort.rows.len()));
        let samples = self.bootstrap.replicates(&self.sample.patients.of_rows(&cohort.rows)?, measure)?;
        let interval = |statistic: &dyn Fn(&[Option<f64>]) -> Option<f64>| {
            BootstrapInterval::new(statistic(&observed)?, samples.iter().map(|sample| statistic(sample)))
        };

        let performance = |index: usize| {
            let line = &lines[index];
            let Interval { estimate, lower, upper } = interval(&|metrics| metrics[index])?.interval;
            let first = (0..index).find(|&other| lines[other].task == line.task && observed[other].is_some());
            let difference = first.and_then(|first| {
                let paired = interval(&|metrics| Some(metrics[index]? - metrics[first]?))?;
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

/// The mean over the folds in which the metric is defined. Scores of different folds come from different models, so
/// pooling them would compare what cannot be compared.
fn mean_over(folds: &[FoldMetric<'_>], counts: &[usize]) -> Option<f64> {
    let values: Vec<f64> = folds.iter().filter_map(|metric| metric(counts)).collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
