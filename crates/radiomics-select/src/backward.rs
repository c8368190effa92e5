use radiomics_stats::StatsError;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Selection;
use crate::selection::first_best;

/// Judges a set of columns, usually by cross-validation within the training rows. Higher is better.
///
/// Any closure from column names to a score is one.
pub trait Scorer: Sync {
    /// The score of `columns`.
    ///
    /// # Errors
    /// Whatever keeps the model from being fitted.
    fn score(&self, columns: &[&str]) -> Result<f64, StatsError>;

    /// The score without each of `columns` in turn. Override it where those scores can share their work.
    ///
    /// # Errors
    /// Whatever keeps a model from being fitted.
    fn score_removals(&self, columns: &[&str]) -> Result<Vec<f64>, StatsError> {
        let without = |removed: usize| self.score(&[&columns[..removed], &columns[removed + 1..]].concat());
        (0..columns.len()).into_par_iter().map(without).collect::<Vec<_>>().into_iter().collect()
    }
}

impl<F: Fn(&[&str]) -> Result<f64, StatsError> + Sync> Scorer for F {
    fn score(&self, columns: &[&str]) -> Result<f64, StatsError> {
        self(columns)
    }
}

/// Sequential backward selection: repeatedly removes the column without which the score is best. Of columns that tie
/// the last goes, so put the most trusted first.
///
/// ```
/// # use radiomics_select::Backward;
/// let letters = |columns: &[&str]| Ok(columns.concat().len() as f64);
/// assert_eq!(Backward { count: 2 }.fit(&["bb", "a", "ccc"], &letters)?.selection.columns(), ["bb", "ccc"]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backward {
    /// How many columns to keep.
    pub count: usize,
}

/// The result of a [`Backward`] selection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Elimination {
    /// The columns that remain, in their original order.
    pub selection: Selection,
    /// The score of all columns.
    pub first_score: f64,
    /// The removals, in order.
    pub removals: Vec<Removal>,
}

/// One step of a [`Backward`] selection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Removal {
    /// The column that went.
    pub column: String,
    /// The score of those left.
    pub score: f64,
}

impl Backward {
    /// Removes columns until no more than `count` are left.
    ///
    /// # Errors
    /// Fails for a count of 0 or a score that is not finite, and passes on the scorer's errors.
    pub fn fit(&self, columns: &[impl AsRef<str>], scorer: &impl Scorer) -> Result<Elimination, StatsError> {
        StatsError::check_at_least("columns to keep", self.count, 1)?;
        let mut columns: Vec<&str> = columns.iter().map(AsRef::as_ref).collect();
        let first_score = scorer.score(&columns)?;
        StatsError::check_finite("scores", &[first_score])?;
        let mut removals = Vec::new();
        while columns.len() > self.count {
            let scores = scorer.score_removals(&columns)?;
            StatsError::check_length("scores", scores.len(), columns.len())?;
            StatsError::check_finite("scores", &scores)?;
            let removed = scores.len() - 1 - first_best(scores.iter().rev().copied()).unwrap_or(0);
            removals.push(Removal { column: columns.remove(removed).to_owned(), score: scores[removed] });
        }
        Ok(Elimination { selection: Selection::new(columns), first_score, removals })
    }
}
