//! A study from start to end.

use std::collections::HashSet;

use radiomics_stats::{Bootstrap, Rng, Split, StatsError};
use rayon::prelude::*;

use crate::cohorts::{Cohorts, HeldOut};
use crate::columns::Patterns;
use crate::document::FORMAT_VERSION;
use crate::evaluate::{Assessed, Gallery, Judge};
use crate::exhibit::{Basis, Exhibit, unique_stem};
use crate::fitting::{Fitted, FittedLine, Fitting};
use crate::model::checked_times;
use crate::plan::Plan;
use crate::sample::Roles;
use crate::{Columns, Dataset, Findings, Model, Recipe, Results, StudyError, narrative};

/// A recipe, and the columns to run it on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Study {
    /// What is done.
    pub recipe: Recipe,
    /// Which column is what.
    pub columns: Columns,
    /// Fixes every random choice; 0 by default.
    pub seed: u64,
    /// When survival is predicted and calibrated; by default at the lower quartile and the median of follow-up.
    pub times: Vec<f64>,
    /// The number of bootstrap samples behind each interval; 1,000 by default.
    pub bootstrap_samples: usize,
}

/// What a study comes to for one table, before anything is fitted.
pub(crate) struct Setup {
    recipe: Recipe,
    roles: Roles,
    plan: Plan,
    cohorts: Cohorts,
}

impl Study {
    /// A study with the default seed, times and bootstrap.
    pub fn new(recipe: Recipe, columns: Columns) -> Self {
        Self { recipe, columns, seed: 0, times: Vec::new(), bootstrap_samples: Bootstrap::default().samples }
    }

    /// Fits the recipe on the training rows and judges it on held-out ones. The result does not depend on the number
    /// of threads.
    ///
    /// # Errors
    /// Names a faulty column or cell, or the step of the study's model that could not be fitted. A branch or a
    /// baseline that fails is left out and listed instead.
    pub fn run(&self, data: &Dataset) -> Result<Findings, StudyError> {
        let Setup { recipe, roles, plan, cohorts } = self.set_up(data)?;
        let bootstrap = Bootstrap { samples: self.bootstrap_samples, seed: self.seed };
        let judge = Judge { plan: &plan, roles: &roles, sample: &cohorts.sample, bootstrap };
        let fitted = self.fit(&judge, &cohorts.training, None)?;
        let (held_out, fold_cautions) = self.hold_out(&judge, &cohorts.held_out, &fitted)?;
        let training = assess(&judge, "training", Basis::Training, &cohorts.training, &fitted)?;

        let mut models =
            plan.lines.iter().zip(&fitted).filter(|(line, _)| line.is_model && !line.is_baseline).filter_map(
                |(line, fitted)| {
                    Some(Model::fitted(line, fitted.as_ref().ok()?.pipeline.clone(), &roles, data.extraction.clone()))
                },
            );
        let model = models.next().ok_or(StudyError::NoOutcome)?;
        let mut results = Results {
            format_version: FORMAT_VERSION,
            radiomics_version: env!("CARGO_PKG_VERSION").to_owned(),
            recipe: recipe.name.clone(),
            outcome: roles.outcome_name(plan.lines[plan.primary].task.kind),
            seed: self.seed,
            flow: cohorts.flow.clone(),
            feature_count: roles.features.len(),
            model_columns: model.columns().map(str::to_owned).collect(),
            unused_columns: self.unused_columns(data, &roles)?,
            left_out: plan.left_out.clone(),
            ..Results::default()
        };
        judge.measure(&held_out, &training, &mut results)?;
        results.warnings = judge.warnings(&held_out, &training, &fitted, fold_cautions)?;
        if self.columns.id_column(&data.table)?.is_none() {
            let doubt = "no column identifies the patients, so each row is taken as one; if not so, name it with --id";
            results.warnings.push(doubt.to_owned());
        }

        let mut gallery = Gallery::new(judge);
        gallery.add_performances(&results.performances)?;
        let subgroups = subgroup_column(&recipe, &roles);
        held_out.iter().chain([&training]).for_each(|cohort| gallery.add_cohort(cohort, &fitted, subgroups));
        gallery.add_characteristics(&cohorts)?;
        results.left_out.extend(gallery.left_out);
        results.exhibits = arranged(&plan, &fitted, [gallery.exhibits, data.exhibits.clone()].concat());
        narrative::write(&mut results, &judge, &recipe, &cohorts, data.extraction.as_ref())?;
        let lead = held_out.iter().find(|cohort| cohort.name == results.held_out.cohort);
        results.summary.extend(lead.and_then(|cohort| narrative::against_the_majority(&judge, cohort)));
        Ok(Findings { results, model, other_models: models.collect() })
    }

    /// Finds every fault that shows without the features' values.
    pub(crate) fn set_up(&self, data: &Dataset) -> Result<Setup, StudyError> {
        StatsError::check_at_least("bootstrap samples", self.bootstrap_samples, 1)?;
        StatsError::check_at_most("bootstrap samples", self.bootstrap_samples, Bootstrap::MAX_SAMPLES)?;
        let recipe = self.effective_recipe(data);
        let mut roles = Roles::of(&self.columns, data)?;
        let plan = Plan::new(&recipe, &roles)?;
        let kind = plan.lines[plan.primary].task.kind;
        let cohorts = Cohorts::new(data, &self.columns, &roles, kind, recipe.validation, self.seed)?;
        roles.times = if self.times.is_empty() { cohorts.usual_times() } else { checked_times(&self.times)? };
        roles.categorical = cohorts.categorical(&roles.clinical)?;
        roles.follow_up = cohorts.follow_up().last().copied();
        Ok(Setup { recipe, roles, plan, cohorts })
    }

    /// Giving scanners or repeated measurements asks for the steps that use them.
    fn effective_recipe(&self, data: &Dataset) -> Recipe {
        let recipe = self.recipe.clone();
        let recipe = if self.columns.scanner.is_some() { recipe.with_combat() } else { recipe };
        if data.repeats.is_empty() { recipe } else { recipe.with_robustness() }
    }

    /// Fits the plan on some rows: those of a fold, or else for the study's model.
    fn fit(
        &self,
        judge: &Judge<'_>,
        rows: &[usize],
        fold: Option<usize>,
    ) -> Result<Vec<Result<FittedLine, String>>, StudyError> {
        let seed = Rng::new(self.seed, fold.map_or(0, |fold| fold + 1)).seed();
        Fitting { plan: judge.plan, roles: judge.roles, seed, is_final: fold.is_none() }.run(&judge.sample.rows(rows)?)
    }

    /// The held-out cohorts as scored, and what the folds' models had to make up for them.
    fn hold_out(
        &self,
        judge: &Judge<'_>,
        held_out: &HeldOut,
        fitted: &Fitted,
    ) -> Result<(Vec<Assessed>, Vec<String>), StudyError> {
        match held_out {
            HeldOut::Cohorts(cohorts) => {
                let assessed = cohorts.iter().map(|(name, rows)| assess(judge, name, Basis::HeldOut, rows, fitted));
                Ok((assessed.collect::<Result<_, _>>()?, Vec::new()))
            }
            HeldOut::Folds(repeats) => {
                let splits: Vec<Split> = repeats.iter().flat_map(|folds| folds.splits()).collect();
                let score = |(fold, split): (usize, &Split)| {
                    let fitted = self.fit(judge, &split.train, Some(fold))?;
                    Ok::<_, StudyError>((judge.score(&fitted, &split.test)?, judge.novelties(&fitted, &split.test)?))
                };
                // Collected first, so that the error reported does not depend on the threads' timing.
                let (folds, novelties): (Vec<_>, Vec<_>) = splits
                    .par_iter()
                    .enumerate()
                    .map(score)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .collect::<Result<_, _>>()?;
                let (rows, count): (Vec<usize>, _) =
                    ((0..judge.sample.len()).collect(), repeats.first().map_or(0, |folds| folds.count()));
                Ok((vec![Assessed::new("cross-validation", Basis::HeldOut, &rows, folds, count)], novelties.concat()))
            }
        }
    }

    fn unused_columns(&self, data: &Dataset, roles: &Roles) -> Result<Vec<String>, StudyError> {
        let taken = self.columns.taken(&data.table)?.into_iter().map(|(name, _)| name);
        let used: HashSet<&str> = taken.chain(roles.features.iter().chain(&roles.volume).map(String::as_str)).collect();
        Ok(data.table.names().filter(|name| !used.contains(name)).map(str::to_owned).collect())
    }
}

fn assess(
    judge: &Judge<'_>,
    name: &str,
    basis: Basis,
    rows: &[usize],
    fitted: &Fitted,
) -> Result<Assessed, StudyError> {
    Ok(Assessed::new(name, basis, rows, vec![judge.score(fitted, rows)?], 1))
}

fn subgroup_column<'a>(recipe: &Recipe, roles: &'a Roles) -> Option<&'a str> {
    let matching = |pattern| roles.clinical.iter().find(|name| Patterns::new([pattern]).matches(name));
    recipe.subgroups.iter().find_map(matching).map(String::as_str)
}

/// All exhibits in the order of a report, each under a name of its own.
fn arranged(plan: &Plan, fitted: &Fitted, of_cohorts: Vec<Exhibit>) -> Vec<Exhibit> {
    let of_steps = plan.lines.iter().zip(fitted).flat_map(|(line, fitted)| {
        let exhibits = fitted.iter().flat_map(|fitted| &fitted.exhibits);
        exhibits.map(|exhibit| Exhibit { model: Some(line.name.clone()), basis: Basis::Training, ..exhibit.clone() })
    });
    let mut exhibits: Vec<Exhibit> = of_steps.chain(of_cohorts).collect();
    let line_of = |exhibit: &Exhibit| plan.lines.iter().position(|line| Some(&line.name) == exhibit.model.as_ref());
    exhibits.sort_by_key(|exhibit| (exhibit.basis, line_of(exhibit)));
    let mut taken = HashSet::new();
    for exhibit in &mut exhibits {
        let model = exhibit.model.as_deref().filter(|_| line_of(exhibit) != Some(plan.primary));
        exhibit.name = unique_stem(&format!("{} {}", model.unwrap_or_default(), exhibit.title), &mut taken);
    }
    exhibits
}
