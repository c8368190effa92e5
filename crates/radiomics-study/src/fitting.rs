//! Fits a plan's lines on one set of training rows.

use radiomics_stats::Rng;

use crate::StudyError;
use crate::exhibit::Exhibit;
use crate::model::{Pipeline, Stage};
use crate::plan::{Line, Plan, Point};
use crate::sample::{Roles, Sample, Training};
use crate::steps::{Fit, Step};
use crate::wording::counted;

/// Below this many events for each coefficient, estimates are known to be unstable (Peduzzi et al. 1995).
pub(crate) const EVENTS_PER_VARIABLE: usize = 10;

/// A line as it was fitted.
pub(crate) struct FittedLine {
    pub pipeline: Pipeline,
    pub exhibits: Vec<Exhibit>,
    pub warnings: Vec<String>,
}

/// Each line of a plan as it was fitted, or why it could not be.
pub(crate) type Fitted = [Result<FittedLine, String>];

/// Rows partway through a line, and the stages that brought them there.
#[derive(Clone)]
struct Progress {
    sample: Sample,
    stages: Vec<Stage>,
}

/// One fitting of a whole plan.
pub(crate) struct Fitting<'a> {
    pub plan: &'a Plan,
    pub roles: &'a Roles,
    pub seed: u64,
    pub is_final: bool,
}

impl Fitting<'_> {
    /// Fits every line on `training`. Only the study's own model may not fail; for another, the result says why.
    pub(crate) fn run(&self, training: &Sample) -> Result<Vec<Result<FittedLine, String>>, StudyError> {
        let start = Progress { sample: training.clone(), stages: Vec::new() };
        let mut starts: Vec<(Point, Progress)> = Vec::new();
        let mut fitted = Vec::new();
        for (index, line) in self.plan.lines.iter().enumerate() {
            let from = match line.start {
                None => Some(&start),
                Some(point) => starts.iter().find(|(other, _)| *other == point).map(|(_, progress)| progress),
            };
            fitted.push(match from.cloned().map(|from| self.fit_line(index, line, from, &mut starts)) {
                Some(Err(error)) if index <= self.plan.primary => return Err(error),
                Some(result) => result.map_err(|error| error.to_string()),
                None => Err("the model that it starts from could not be fitted".to_owned()),
            });
        }
        Ok(fitted)
    }

    fn fit_line(
        &self,
        index: usize,
        line: &Line,
        mut progress: Progress,
        starts: &mut Vec<(Point, Progress)>,
    ) -> Result<FittedLine, StudyError> {
        let included: Vec<usize> =
            (0..progress.sample.len()).filter(|&row| line.task.includes(&progress.sample, row)).collect();
        if included.len() < progress.sample.len() {
            progress.sample = progress.sample.rows(&included)?;
        }
        let mut seeds = Rng::new(self.seed, index);
        let (mut exhibits, mut warnings) = (Vec::new(), Vec::new());
        for done in 0..=line.steps.len() {
            let point = Point { line: index, steps: done };
            if self.plan.lines.iter().any(|other| other.start == Some(point)) {
                starts.push((point, progress.clone()));
            }
            let Some(step) = line.steps.get(done) else { break };
            let in_step = |error| StudyError::Step { step: step.name().to_owned(), source: Box::new(error) };
            let fit = self.fit_step(step, line, &mut progress, seeds.seed()).map_err(in_step)?;
            exhibits.extend(fit.exhibits);
            warnings.extend(fit.warnings);
        }
        Ok(FittedLine { pipeline: Pipeline::new(progress.stages), exhibits, warnings })
    }

    /// Fits one step, and takes the rows through it.
    fn fit_step(&self, step: &Step, line: &Line, progress: &mut Progress, seed: u64) -> Result<Fit, StudyError> {
        if !progress.sample.factors.is_empty() && !step.takes_factors() {
            progress.advance(Stage::Indicators(progress.sample.factors.clone()))?;
        }
        let sample = &progress.sample;
        let target = sample.target(line.task.kind, 0..sample.len());
        let training = Training { sample, roles: self.roles, target, seed, is_final: self.is_final };
        let mut fit = step.fit(&training)?;
        if let Some(Stage::Score(scorer)) = &fit.stage
            && self.is_final
        {
            let levels = |column: &&str| sample.factors.get(*column).map_or(1, |levels| levels.len().saturating_sub(1));
            fit.warnings.extend(crowding(training.effective_size(), scorer.columns().iter().map(levels).sum()));
        }
        if let Some(resampled) = fit.resampled.take() {
            progress.sample = Sample { features: resampled.table, ..sample.rows(&resampled.source_rows)? };
        }
        if let Some(stage) = fit.stage.take() {
            let before = progress.sample.features.names().len();
            progress.advance(stage)?;
            if before > 0 && progress.sample.features.names().is_empty() {
                fit.warnings.push(format!("step `{}` kept none of its {}", step.name(), counted(before, "column")));
            }
        }
        Ok(fit)
    }
}

impl Progress {
    fn advance(&mut self, stage: Stage) -> Result<(), StudyError> {
        let sample = &mut self.sample;
        sample.features = stage.apply(&sample.features, &sample.context)?;
        if let Stage::Clinical(encoding) = &stage {
            sample.factors.extend(encoding.factors());
        }
        sample.factors.retain(|name, _| sample.features.position(name).is_ok());
        self.stages.push(stage);
        Ok(())
    }
}

fn crowding(events: usize, variables: usize) -> Option<String> {
    (events < EVENTS_PER_VARIABLE * variables).then(|| {
        format!(
            "{} fitted on {events} patients with the event or of the rarer class; with under {EVENTS_PER_VARIABLE} \
             events per variable, the fit is unstable",
            counted(variables, "variable"),
        )
    })
}
