//! Whole studies: on synthetic tables whose truth is known, and on real ones against glmnet.

#![cfg(test)]

mod inputs;
mod leaks;
mod models;
mod real;

use radiomics_core::{Column, Table};
use radiomics_stats::{CrossValidation, Rng};
use radiomics_study::steps::Step;
use radiomics_study::{Columns, Dataset, Findings, Recipe, Study, Validation};

/// A cohort in which the first two of twelve features raise the hazard and the odds of the class by `effect`.
fn cohort(rows: usize, effect: f64, seed: u64) -> Table {
    let mut rng = Rng::new(seed, 0);
    let mut normals = || (0..rows).map(|_| rng.normal()).collect::<Vec<f64>>();
    let features: Vec<Vec<f64>> = (0..12).map(|_| normals()).collect();
    let (age, volume) = (normals(), normals());
    let risk = |row: usize| effect * (features[0][row] + features[1][row]);
    let times: Vec<f64> = (0..rows).map(|row| -100.0 * (1.0 - rng.uniform()).ln() / risk(row).exp()).collect();
    let classes: Vec<f64> = (0..rows).map(|row| f64::from(risk(row) + rng.normal() > 0.5)).collect();
    let columns = [
        Column::text("id", (0..rows).map(|row| format!("P{row}"))),
        Column::numbers("time", times.iter().map(|time| time.min(150.0))),
        Column::numbers("status", times.iter().map(|&time| f64::from(time < 150.0))),
        Column::numbers("hpv", classes),
        Column::numbers("age", age),
        Column::text("stage", (0..rows).map(|row| ["I", "II", "III"][row % 3])),
        Column::text("set", (0..rows).map(|row| if row % 4 == 0 { "test" } else { "Train" })),
        Column::numbers("volume", volume),
    ];
    let named = |(index, values): (usize, &Vec<f64>)| {
        Column::numbers(format!("f{index}_stat_mean"), values.iter().map(|value| 3.0 * value))
    };
    Table::new(columns.into_iter().chain(features.iter().enumerate().map(named))).unwrap()
}

/// A table with one column replaced or added.
fn with(table: &Table, column: Column) -> Table {
    let others = table.columns().iter().filter(|other| other.name() != column.name()).cloned();
    Table::new(others.collect::<Vec<_>>().into_iter().chain([column])).unwrap()
}

/// A recipe with every step, but with searches small enough for a test.
fn quick(name: &str) -> Recipe {
    let mut recipe = Recipe::named(name).unwrap();
    recipe.validation = Validation::CrossValidation(CrossValidation { folds: 3, repeats: 1 });
    for step in recipe.steps.iter_mut().chain(recipe.branches.iter_mut().flat_map(|branch| &mut branch.steps)) {
        match step {
            Step::MrmrFrequency(step) => (step.count, step.repeats) = (4, 3),
            Step::ForestRanking(step) => (step.count, step.forest.trees) = (6, 30),
            Step::Backward(step) => step.count = 4,
            Step::KernelPca(step) => (step.counts, step.trees) = (vec![5, 12], 10),
            Step::Forest(step) => {
                let tuning = step.tuning.as_mut().unwrap();
                (step.forest.trees, tuning.trees, tuning.max_depth, tuning.folds) = (20, vec![20], vec![3, 0], 2);
                (tuning.min_split, tuning.min_leaf, tuning.candidates, tuning.bootstrap) = Default::default();
            }
            _ => {}
        }
    }
    recipe
}

fn study(recipe: Recipe) -> Study {
    let class = (recipe.outcome == radiomics_study::OutcomeKind::Class).then(|| "hpv".to_owned());
    let mut study = Study::new(recipe, Columns { class, ..Columns::survival("time", "status") });
    study.bootstrap_samples = 20;
    study
}

/// The same with clinical columns and a split.
fn full_study(name: &str) -> Study {
    let mut study = study(quick(name));
    (study.columns.clinical, study.columns.split) = (vec!["age".into(), "stage".into()], Some("set".into()));
    study
}

fn run(study: &Study, table: &Table) -> Findings {
    study.run(&Dataset::from(table.clone())).unwrap_or_else(|error| panic!("{}: {error}", study.recipe.name))
}
