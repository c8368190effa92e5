//! The only code that sees held-out rows: it scores them with fitted pipelines and measures the result.

mod cautions;
mod characteristics;
mod classes;
mod gallery;
mod performance;
mod scores;
mod survival;

pub(crate) use gallery::Gallery;
use radiomics_stats::Bootstrap;

use crate::exhibit::Basis;
use crate::fitting::{Fitted, FittedLine};
use crate::model::{Pipeline, Scorer};
use crate::plan::{Line, Plan};
use crate::sample::{Roles, Sample};
use crate::{OutcomeKind, StudyError};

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

impl Scored {
    /// Whether it is called of the positive class: by the model's cut-off, or else at a probability of one half.
    fn call(&self) -> Option<bool> {
        self.group.as_ref().map(|(place, _)| place).or(self.risks.first()).map(|&value| value >= 0.5)
    }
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
        fitted: &Fitted,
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
