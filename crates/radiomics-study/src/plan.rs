//! What a recipe comes to for one study's columns: the models that can be fitted, and their baselines.

use crate::sample::{OutcomeKind, Roles, Sample};
use crate::steps::{Clinical, CutOff, Keep, Regression, Step};
use crate::{Branch, LeftOut, Recipe, StudyError};

const MAIN_MODEL: &str = "Radiomic model";
pub(crate) const VOLUME_BASELINE: &str = "Volume alone";
pub(crate) const CLINICAL_BASELINE: &str = "Clinical alone";
pub(crate) const MAJORITY_BASELINE: &str = "Majority class";

/// What a model predicts, and for whom. Only models with the same task can be compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Task {
    pub kind: OutcomeKind,
    /// The class to which it is confined.
    pub within: Option<bool>,
}

impl Task {
    pub(crate) fn includes(self, sample: &Sample, row: usize) -> bool {
        sample.event(self.kind, row).is_some() && self.within.is_none_or(|class| sample.classes[row] == Some(class))
    }
}

/// A run of steps, which goes on from a point in an earlier one.
#[derive(Debug)]
pub(crate) struct Line {
    pub name: String,
    pub task: Task,
    pub start: Option<Point>,
    pub steps: Vec<Step>,
    /// Whether it ends in a score. The recipe's own steps may not, and still serve its branches.
    pub is_model: bool,
    pub is_baseline: bool,
}

/// The output of a line's first so many steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Point {
    pub line: usize,
    pub steps: usize,
}

#[derive(Debug)]
pub(crate) struct Plan {
    /// Each after the one that it starts from.
    pub lines: Vec<Line>,
    /// The line of the study's model.
    pub primary: usize,
    pub left_out: Vec<LeftOut>,
}

impl Plan {
    pub(crate) fn new(recipe: &Recipe, roles: &Roles) -> Result<Self, StudyError> {
        let other = if recipe.outcome == OutcomeKind::Class { OutcomeKind::Survival } else { OutcomeKind::Class };
        let task = Task { kind: if roles.has(recipe.outcome) { recipe.outcome } else { other }, within: None };
        let mut plan = Self { lines: Vec::new(), primary: 0, left_out: Vec::new() };
        // The points that each name stands for: none if it was left out, and two if it is fitted within classes.
        let mut points: Vec<(&str, Vec<Point>)> = Vec::new();

        let mut steps = Vec::new();
        for step in &recipe.steps {
            match (step, step.lacks(roles, task.kind, &steps)) {
                // To go on without it would model every feature.
                (Step::Keep(keep), Some(Keep::NO_MATCH)) => {
                    return Err(StudyError::NoMatch { pattern: keep.columns.join(",") });
                }
                (_, Some(reason)) => plan.leave_out(format!("step `{}`", step.name()), reason),
                (_, None) => steps.push(step),
            }
            points.push((step.name(), vec![Point { line: 0, steps: steps.len() }]));
        }
        let (is_model, steps) = (Step::end_in_a_score(&steps), steps.into_iter().cloned().collect());
        plan.lines.push(Line { name: MAIN_MODEL.to_owned(), task, start: None, steps, is_model, is_baseline: false });

        for branch in &recipe.branches {
            let starts = match &branch.from {
                None => vec![None],
                Some(from) => match points.iter().rfind(|(name, _)| name == from) {
                    Some((_, points)) => points.iter().copied().map(Some).collect(),
                    None => return Err(StudyError::UnknownStart { branch: branch.name.clone(), from: from.clone() }),
                },
            };
            points.push((&branch.name, plan.add_branch(branch, &starts, roles)));
        }

        plan.primary = plan.lines.iter().position(|line| line.is_model).ok_or_else(|| StudyError::NoModel {
            recipe: recipe.name.clone(),
            reason: plan.left_out.first().map_or_else(
                || "end its steps with a learner, such as `lasso` or `regression`".to_owned(),
                |first| format!("{} {}", first.what, first.reason),
            ),
        })?;
        plan.add_baselines(roles);
        Ok(plan)
    }

    /// The tasks of the models, that of the study's model first.
    pub(crate) fn tasks(&self) -> Vec<Task> {
        let mut tasks = Vec::new();
        for line in self.lines.iter().filter(|line| line.is_model) {
            if !tasks.contains(&line.task) {
                tasks.push(line.task);
            }
        }
        tasks
    }

    /// Every step up to a point, those of earlier lines included.
    pub(crate) fn steps_to(&self, point: Point) -> Vec<&Step> {
        let line = &self.lines[point.line];
        let mut steps = line.start.map(|start| self.steps_to(start)).unwrap_or_default();
        steps.extend(&line.steps[..point.steps]);
        steps
    }

    pub(crate) fn end_of(&self, line: usize) -> Point {
        Point { line, steps: self.lines[line].steps.len() }
    }

    /// Adds a branch's lines, and returns where they end.
    fn add_branch(&mut self, branch: &Branch, starts: &[Option<Point>], roles: &Roles) -> Vec<Point> {
        let what = format!("model `{}`", branch.name);
        if starts.is_empty() {
            self.leave_out(what.clone(), "starts from a model that was left out");
        }
        let mut ends = Vec::new();
        for &start in starts {
            let inherited = self.lines[start.map_or(0, |start| start.line)].task;
            let kind = branch.outcome.unwrap_or(inherited.kind);
            if let Some(reason) = self.obstacle(branch, start, kind, roles) {
                self.leave_out(what, reason);
                break;
            }
            let divides = branch.within_classes && kind == OutcomeKind::Survival && roles.has(OutcomeKind::Class);
            let classes = if divides && inherited.within.is_none() {
                vec![Some(true), Some(false)]
            } else {
                vec![inherited.within]
            };
            for within in classes {
                let task = Task { kind, within };
                self.add_model(&branch.name, task, start, branch.steps.clone(), false, roles);
                ends.push(self.end_of(self.lines.len() - 1));
            }
        }
        ends
    }

    /// Why a branch cannot be fitted, if it cannot.
    fn obstacle(
        &self,
        branch: &Branch,
        start: Option<Point>,
        kind: OutcomeKind,
        roles: &Roles,
    ) -> Option<&'static str> {
        if !roles.has(kind) {
            return Some(Step::needs(kind));
        }
        let mut before = start.map(|start| self.steps_to(start)).unwrap_or_default();
        for step in &branch.steps {
            if let Some(reason) = step.lacks(roles, kind, &before) {
                return Some(reason);
            }
            before.push(step);
        }
        (!Step::end_in_a_score(&before)).then_some("ends in no score")
    }

    fn add_baselines(&mut self, roles: &Roles) {
        let regression = || [Step::Regression(Regression::default()), Step::CutOff { rule: CutOff::Automatic }];
        let alone = |columns: Vec<String>| Step::Clinical(Clinical { columns, except: Vec::new(), alone: true });
        if roles.volume.is_none() {
            self.leave_out(format!("baseline `{VOLUME_BASELINE}`"), "needs a column of the tumour's volume");
        }
        for task in self.tasks() {
            let nothing = Step::Keep(Keep { columns: Vec::new(), except: Vec::new() });
            let baselines = [
                (VOLUME_BASELINE, roles.volume.clone().map(|volume| alone(vec![volume]))),
                (CLINICAL_BASELINE, (!roles.clinical.is_empty()).then(|| alone(Vec::new()))),
                (MAJORITY_BASELINE, (task.kind == OutcomeKind::Class).then_some(nothing)),
            ];
            for (name, first) in baselines {
                if let Some(first) = first {
                    self.add_model(name, task, None, [first].into_iter().chain(regression()).collect(), true, roles);
                }
            }
        }
    }

    fn add_model(
        &mut self,
        name: &str,
        task: Task,
        start: Option<Point>,
        steps: Vec<Step>,
        is_baseline: bool,
        roles: &Roles,
    ) {
        let name = match task.within {
            Some(class) => format!("{name} ({})", roles.class_name(class)),
            None => name.to_owned(),
        };
        self.lines.push(Line { name, task, start, steps, is_model: true, is_baseline });
    }

    fn leave_out(&mut self, what: String, reason: &str) {
        self.left_out.push(LeftOut { what, reason: reason.to_owned() });
    }
}
