//! The only code that sees held-out rows: it scores them with fitted pipelines and measures the result.

mod characteristics;
mod classes;
mod gallery;
mod scores;
mod survival;

pub(crate) use gallery::Gallery;
use radiomics_stats::{Bootstrap, Interval, auc};
use radiomics_survival::Concordance;

use crate::exhibit::Basis;
use crate::fitting::FittedLine;
use crate::model::{Pipeline, Scorer};
use crate::plan::{Line, Plan};
use crate::sample::{Roles, Sample, Target};
use crate::{Difference, Metric, OutcomeKind, Performance, StudyError};

/// What one model says of one row.
#[derive(Debug, Clone)]
pub(crate) struct Scored {
    pub row: usize,
    pub score: f64,
    /// Its group's place from 0 to 1 among the model's groups, and that group's name.
    pub group: Option<(f64, String)>,
    /// The probability of the positive class, or of the event by each of the study's times; empty if there is none.
    pub risks: Vec<f64>,
}

/// A cohort's rows as each line of the plan scored them.
pub(crate) struct Assessed {
    pub name: String,
    pub basis: Basis,
    pub rows: Vec<usize>,
    /// For each line, its scores in each fold, or why it has none. A cohort scored by one model is one fold.
    pub lines: Vec<Result<Vec<Vec<Scored>>, String>>,
    /// How many of the folds make up the first repeat, which holds each row once.
    pub folds_per_repeat: usize,
}

/// What a study's evaluation works from.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub plan: &'a Plan,
    pub roles: &'a Roles,
    pub sample: &'a Sample,
    pub bootstrap: Bootstrap,
}

impl Judge<'_> {
    /// Scores some rows with each fitted line.
    pub(crate) fn score(
        &self,
        fitted: &[Result<FittedLine, String>],
        rows: &[usize],
    ) -> Result<Vec<Result<Vec<Scored>, String>>, StudyError> {
        let score = |(line, fitted): (&Line, &Result<FittedLine, String>)| match fitted {
            Ok(fitted) if line.is_model => Ok(Ok(self.score_line(line, &fitted.pipeline, rows)?)),
            Ok(_) => Ok(Ok(Vec::new())),
            Err(reason) => Ok(Err(reason.clone())),
        };
        self.plan.lines.iter().zip(fitted).map(score).collect()
    }

    fn score_line(&self, line: &Line, pipeline: &Pipeline, rows: &[usize]) -> Result<Vec<Scored>, StudyError> {
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| line.task.includes(self.sample, row)).collect();
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let scores = pipeline.scores(&self.sample.features.rows(&rows)?, &self.sample.context.rows(&rows))?;
        let risks = |score: f64| match (line.task.kind, pipeline.baseline()) {
            (OutcomeKind::Class, _) if pipeline.scorer().is_some_and(Scorer::gives_probability) => vec![score],
            (_, Some(baseline)) => self.roles.times.iter().map(|&time| 1.0 - baseline.survival(score, time)).collect(),
            _ => Vec::new(),
        };
        let group = |score: f64| {
            let groups = pipeline.groups()?;
            Some(((groups.index_of(score) as f64 + 0.5) / groups.names.len() as f64, groups.name_of(score)?.to_owned()))
        };
        Ok(rows
            .iter()
            .zip(scores)
            .map(|(&row, score)| Scored { row, score, group: group(score), risks: risks(score) })
            .collect())
    }

    /// The performance of a line on a cohort, unless no two of its patients can be compared. Every line is measured
    /// on the same bootstrap samples.
    pub(crate) fn performance(&self, cohort: &Assessed, index: usize) -> Option<Performance> {
        let (lines, patients) = (&self.plan.lines, self.sample.patients.of_rows(&cohort.rows).ok()?);
        let line = &lines[index];
        let metric = |line: usize, copies: &[usize]| {
            self.metric(lines[line].task.kind, cohort.lines[line].as_ref().ok()?, copies)
        };
        let bootstrap = |statistic: &(dyn Fn(&[usize]) -> Option<f64> + Sync)| {
            let of_sample = |positions: &[usize]| {
                let mut copies = vec![0; self.sample.len()];
                positions.iter().for_each(|&position| copies[cohort.rows[position]] += 1);
                statistic(&copies)
            };
            self.bootstrap.interval(&patients, of_sample).ok()
        };
        let Interval { estimate, lower, upper } = bootstrap(&|copies| metric(index, copies))?.interval;
        let is_comparable =
            |&other: &usize| lines[other].is_model && lines[other].task == line.task && cohort.lines[other].is_ok();
        let difference = (0..index).find(is_comparable).and_then(|first| {
            let paired = bootstrap(&|copies| Some(metric(index, copies)? - metric(first, copies)?))?;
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
    }

    /// The mean over the folds in which it is defined, with each row counted `copies` times. Scores of different
    /// folds come from different models, so pooling them would compare what cannot be compared.
    fn metric(&self, kind: OutcomeKind, folds: &[Vec<Scored>], copies: &[usize]) -> Option<f64> {
        let of_fold = |fold: &Vec<Scored>| {
            let drawn = || fold.iter().flat_map(|scored| std::iter::repeat_n(scored, copies[scored.row]));
            let scores: Vec<f64> = drawn().map(|scored| scored.score).collect();
            match self.sample.target(kind, drawn().map(|scored| scored.row)) {
                Target::Survival(outcomes) => Concordance::harrell(&outcomes).ok()?.value(&scores).ok(),
                Target::Class(classes) => auc(&scores, &classes).ok(),
            }
        };
        let values: Vec<f64> = folds.iter().filter_map(of_fold).collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    }
}

impl Assessed {
    /// Gathers the scores of each fold, line by line. A line that failed in one fold has no result.
    pub(crate) fn new(
        name: &str,
        basis: Basis,
        rows: &[usize],
        folds: Vec<Vec<Result<Vec<Scored>, String>>>,
        folds_per_repeat: usize,
    ) -> Self {
        let line_count = folds.first().map_or(0, Vec::len);
        let mut folds: Vec<_> = folds.into_iter().map(Vec::into_iter).collect();
        let mut next_line = || folds.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>().into_iter().collect();
        let lines = (0..line_count).map(|_| next_line()).collect();
        Self { name: name.to_owned(), basis, rows: rows.to_vec(), lines, folds_per_repeat }
    }

    /// Each row's score once, in the rows' order.
    fn first_repeat(&self, line: usize) -> Vec<&Scored> {
        let mut scored: Vec<&Scored> =
            self.lines[line].iter().flatten().take(self.folds_per_repeat).flatten().collect();
        scored.sort_by_key(|scored| scored.row);
        scored
    }

    fn is_pooled(&self) -> bool {
        self.folds_per_repeat > 1
    }
}
