//! Steps that choose columns by correlation, by mRMR and by backward search.

use radiomics_learn::{Knn, KnnScorer, Metric};
use radiomics_select::{Backward, CorrelationPruning, Mrmr, MrmrRule, Selection, SelectionFrequency};
use radiomics_stats::{Correlation, CrossValidation};
use serde::{Deserialize, Serialize};

use super::{Fit, Target, Training};
use crate::StudyError;
use crate::exhibit::{Axis, Bars, Content, Curves, Exhibit, Line, Point, Series};
use crate::sample::pick;

/// Drops each column that is strongly correlated, in either direction, with one already kept.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prune {
    /// The largest correlation that two kept columns may have; 0.9 by default.
    pub threshold: f64,
    /// The coefficient; Pearson's by default.
    pub correlation: Correlation,
    /// Whether, of two columns, the one that better separates the classes stays. Otherwise the earlier does.
    pub by_rank_sum: bool,
}

impl Default for Prune {
    fn default() -> Self {
        let CorrelationPruning { threshold, correlation } = CorrelationPruning::default();
        Self { threshold, correlation, by_rank_sum: false }
    }
}

impl Prune {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let pruning = CorrelationPruning { threshold: self.threshold, correlation: self.correlation };
        Ok(match &training.target {
            Target::Class(classes) if self.by_rank_sum => pruning.fit_by_rank_sum(training.features(), classes)?.into(),
            _ => pruning.fit(training.features())?.into(),
        })
    }
}

/// Runs mRMR on the training part of many folds, and keeps the columns that it picks most often.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MrmrFrequency {
    /// How many columns each run picks, and how many are kept; 15 by default.
    pub count: usize,
    /// How relevance is weighed against redundancy.
    pub rule: MrmrRule,
    /// The number of folds; 3 by default.
    pub folds: usize,
    /// How many times they are drawn; 100 by default.
    pub repeats: usize,
}

impl Default for MrmrFrequency {
    fn default() -> Self {
        Self { count: 15, rule: MrmrRule::default(), folds: 3, repeats: 100 }
    }
}

impl MrmrFrequency {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let (classes, mrmr) = (training.target.events(), Mrmr { count: self.count, rule: self.rule });
        let validation = CrossValidation { folds: self.folds, repeats: self.repeats };
        let selection = SelectionFrequency { count: self.count, validation }.fit(
            training.features(),
            &classes,
            training.patients(),
            training.seed,
            |table, rows| mrmr.fit(table, &pick(&classes, rows)),
        )?;
        let caption = format!("The share of {} runs of mRMR that picked each kept feature.", self.folds * self.repeats);
        let exhibit = ranking("Selection frequency", caption, Axis::unit("Share of runs"), &selection);
        Ok(Fit::from(selection).with_exhibit(exhibit))
    }
}

/// Bars of the best columns' scores.
pub(super) fn ranking(title: &str, caption: String, axis: Axis, selection: &Selection) -> Exhibit {
    let scored = selection.columns().iter().map(String::as_str).zip(selection.scores().iter().copied());
    Exhibit::new(title, caption, Content::Bars(Bars::labelled(axis, scored)))
}

/// Repeatedly drops the column without which nearest neighbours do best in cross-validation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BackwardSelection {
    /// How many columns to keep; 50 by default.
    pub count: usize,
    /// The number of neighbours; 5 by default.
    pub neighbours: usize,
    /// The number of folds; 5 by default.
    pub folds: usize,
    /// What is judged; accuracy by default.
    pub metric: Metric,
}

impl Default for BackwardSelection {
    fn default() -> Self {
        Self { count: 50, neighbours: 5, folds: 5, metric: Metric::default() }
    }
}

impl BackwardSelection {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let (features, classes) = (training.features(), training.target.events());
        if features.names().len() <= self.count {
            return Ok(Fit::default());
        }
        let knn = Knn { neighbours: self.neighbours, ..Knn::default() };
        let scorer = KnnScorer::new(knn, self.metric, features, &classes, &training.folds(self.folds)?)?;
        let elimination = Backward { count: self.count }.fit(features.names(), &scorer)?;
        let scores =
            [elimination.first_score].into_iter().chain(elimination.removals.iter().map(|removal| removal.score));
        let points = (0..=features.names().len()).rev().zip(scores).map(|(left, score)| Point::new(left as f64, score));
        let curves = Curves {
            x: Axis::new("Features left"),
            y: Axis::new("Cross-validated score"),
            series: vec![Series::new("nearest neighbours", Line::Solid, points)],
            marks: Vec::new(),
        };
        let caption = "These scores guided the search, so they overstate how well the features do.";
        Ok(Fit::from(elimination.selection).with_exhibit(Exhibit::new(
            "Backward selection",
            caption,
            Content::Curves(curves),
        )))
    }
}
