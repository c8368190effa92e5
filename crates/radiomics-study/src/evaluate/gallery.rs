//! Collects the exhibits of scored cohorts.

use radiomics_core::{Cell, Table};

use super::{Assessed, Judge, Scored, characteristics, classes, scores, survival};
use crate::cohorts::{Cohorts, HeldOut};
use crate::exhibit::{Axis, Basis, Content, Exhibit, IntervalRow, Intervals};
use crate::fitting::Fitted;
use crate::model::Pipeline;
use crate::plan::Line;
use crate::{LeftOut, OutcomeKind, Performance, StudyError};

/// One model's scores of a cohort, each row once.
pub(super) struct Entry<'a> {
    pub line: &'a Line,
    pub pipeline: &'a Pipeline,
    pub scored: Vec<&'a Scored>,
}

impl Entry<'_> {
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.scored.iter().map(|scored| scored.row)
    }

    pub(super) fn scores(&self) -> Vec<f64> {
        self.scored.iter().map(|scored| scored.score).collect()
    }

    /// The predicted risks at one of the study's times, or for a class at index 0.
    pub(super) fn risks(&self, time: usize) -> Option<Vec<f64>> {
        self.scored.iter().map(|scored| scored.risks.get(time).copied()).collect()
    }
}

/// The exhibits of a study, and those that its patients are too few for.
pub(crate) struct Gallery<'a> {
    pub(super) judge: Judge<'a>,
    pub exhibits: Vec<Exhibit>,
    pub left_out: Vec<LeftOut>,
}

/// A gallery while it takes the exhibits of one cohort.
pub(super) struct Wall<'g, 'a> {
    gallery: &'g mut Gallery<'a>,
    pub judge: Judge<'a>,
    pub cohort: &'g Assessed,
}

impl Wall<'_, '_> {
    pub(super) fn is_held_out(&self) -> bool {
        self.cohort.basis == Basis::HeldOut
    }

    pub(super) fn hang(&mut self, model: &Entry<'_>, title: &str, caption: &str, content: Result<Content, StudyError>) {
        let title = format!("{title}, {}", self.cohort.name);
        let pooling = if self.cohort.is_pooled() { " The folds of the first repeat are pooled." } else { "" };
        match content {
            Ok(content) => self.gallery.exhibits.push(Exhibit {
                model: Some(model.line.name.clone()),
                ..Exhibit::new(title, format!("{caption}{pooling}"), content).of(self.cohort.basis)
            }),
            Err(error) => {
                let what = format!("`{title}` of `{}`", model.line.name);
                self.gallery.left_out.push(LeftOut { what, reason: error.to_string() });
            }
        }
    }
}

impl<'a> Gallery<'a> {
    pub(crate) fn new(judge: Judge<'a>) -> Self {
        Self { judge, exhibits: Vec::new(), left_out: Vec::new() }
    }

    /// Adds the comparison of all models on all held-out cohorts.
    pub(crate) fn add_performances(&mut self, performances: &[Performance]) -> Result<(), StudyError> {
        let Some(lead) = performances.first() else { return Ok(()) };
        let has_cohorts = performances.iter().any(|other| other.cohort != lead.cohort);
        let row = |performance: &Performance| IntervalRow {
            label: if has_cohorts {
                format!("{}, {}", performance.model, performance.cohort)
            } else {
                performance.model.clone()
            },
            interval: performance.interval(),
        };
        let mut metrics: Vec<String> = performances.iter().map(|performance| performance.metric.to_string()).collect();
        metrics.sort();
        metrics.dedup();
        let plot = Intervals {
            axis: Axis::unit(metrics.join(" or ")),
            reference: 0.5,
            rows: performances.iter().map(row).collect(),
        };
        let caption = "Estimates with 95% intervals from a bootstrap of patients; 0.5 is chance and 1 is perfect.";
        self.exhibits.push(Exhibit::new("Models and baselines", caption, Content::Intervals(plot)).of(Basis::HeldOut));

        let rows = performances.iter().map(|performance| {
            let Performance { model, cohort, metric, estimate, lower, upper, patients, events, difference, .. } =
                performance;
            let names = [
                Cell::from(model.as_str()),
                cohort.as_str().into(),
                (*patients).into(),
                (*events).into(),
                metric.to_string().into(),
            ];
            let [change, p] =
                difference.as_ref().map_or([f64::NAN; 2], |difference| [difference.interval.estimate, difference.p]);
            names.into_iter().chain([*estimate, *lower, *upper, change, p].map(Cell::from))
        });
        let header = [
            "Model",
            "Cohort",
            "Patients",
            "Events",
            "Metric",
            "Estimate",
            "Lower 95%",
            "Upper 95%",
            "Difference",
            "p",
        ];
        let caption =
            "Each difference is from the first model of the same outcome and patients, by a paired bootstrap.";
        self.exhibits.push(
            Exhibit::new("Performance", caption, Content::Table(Table::from_rows(header, rows)?)).of(Basis::HeldOut),
        );
        Ok(())
    }

    /// Adds the exhibits of one cohort, for each task of the plan.
    pub(crate) fn add_cohort(&mut self, cohort: &Assessed, fitted: &Fitted, subgroups: Option<&str>) {
        let judge = self.judge;
        for task in judge.plan.tasks() {
            let lines = judge.plan.lines.iter().zip(fitted).enumerate().filter(|(_, (line, _))| line.task == task);
            let entries: Vec<Entry<'_>> = lines
                .filter_map(|(index, (line, fitted))| {
                    Some(Entry { line, pipeline: &fitted.as_ref().ok()?.pipeline, scored: cohort.first_repeat(index) })
                })
                .filter(|entry| !entry.scored.is_empty())
                .collect();
            let Some(lead) = entries.first().filter(|lead| !lead.line.is_baseline) else { continue };
            let mut wall = Wall { gallery: self, judge, cohort };
            match task.kind {
                OutcomeKind::Class => classes::hang(&mut wall, lead, &entries),
                OutcomeKind::Survival => survival::hang(&mut wall, lead, &entries, subgroups),
            }
            scores::hang(&mut wall, lead);
        }
    }

    /// Adds the table of the patients' characteristics, by cohort or else by outcome.
    pub(crate) fn add_characteristics(&mut self, cohorts: &Cohorts) -> Result<(), StudyError> {
        let Judge { plan, roles, sample, .. } = self.judge;
        let groups: Vec<(String, Vec<usize>)> = match &cohorts.held_out {
            HeldOut::Cohorts(others) => {
                [("training".to_owned(), cohorts.training.clone())].into_iter().chain(others.clone()).collect()
            }
            HeldOut::Folds(_) => {
                let kind = plan.lines[plan.primary].task.kind;
                let rows = |event| (0..sample.len()).filter(|&row| sample.event(kind, row) == Some(event)).collect();
                roles.event_names(kind).into_iter().zip([false, true].map(rows)).collect()
            }
        };
        let caption = "Mean (standard deviation) with the analysis of variance, or rows (%) with the chi-square test, \
                       or Fisher's where counts are small.";
        let table = Content::Table(characteristics::table(sample, roles, &groups)?);
        self.exhibits.push(Exhibit::new("Characteristics of the patients", caption, table).of(Basis::Cohort));
        Ok(())
    }
}
