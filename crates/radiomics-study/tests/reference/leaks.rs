use radiomics_study::steps::{CustomStep, Fit, Training};
use radiomics_study::{Model, StudyError};

use super::*;

#[test]
fn every_recipe_scores_chance_on_noise_and_finds_a_planted_signal() {
    const SEEDS: u64 = 16;
    let mut misses = 0;
    for name in Recipe::NAMES {
        let mut study = study(quick(name));
        study.bootstrap_samples = 100;
        let held_out = |rows, effect, seed| run(&study, &cohort(rows, effect, seed)).results.held_out;
        let on_noise: Vec<_> = (0..SEEDS).map(|seed| held_out(90, 0.0, seed)).collect();
        // One estimate has a standard deviation of about 0.07, so their mean has 0.018.
        let mean = on_noise.iter().map(|found| found.estimate).sum::<f64>() / SEEDS as f64;
        assert!((mean - 0.5).abs() < 0.045, "{name} scores {mean} on noise");
        misses += on_noise.iter().filter(|found| !found.interval().contains(0.5)).count();
        let found = held_out(240, 1.5, 0).estimate;
        assert!(found > 0.7, "{name} scores {found} on a signal");
    }
    // At 95%, 4.8 of the 96 intervals miss on average, and more than 10 do so one time in a hundred.
    assert!(misses <= 10, "{misses} intervals leave out 0.5");
}

#[test]
fn held_out_rows_do_not_change_any_model() {
    let (table, other) = (cohort(160, 1.0, 1), cohort(160, -3.0, 2));
    let mixed = table.columns().iter().zip(other.columns()).map(|(kept, changed)| {
        let mut column = Column::numbers(kept.name(), []);
        for row in 0..160 {
            column.push(match (row % 4, kept.name()) {
                (0, "stage") => "0".into(),
                (0, _) => changed.cell(row),
                _ => kept.cell(row),
            });
        }
        column
    });
    let mixed = Table::new(mixed).unwrap();
    for name in Recipe::NAMES {
        let [first, second] = [&table, &mixed].map(|table| run(&full_study(name), table));
        let saved = |findings: &Findings| {
            [&findings.model]
                .into_iter()
                .chain(&findings.other_models)
                .map(Model::to_json)
                .collect::<Result<Vec<_>, _>>()
        };
        assert!(saved(&first).unwrap() == saved(&second).unwrap(), "{name}");
        assert_ne!(first.results.held_out.estimate, second.results.held_out.estimate, "{name}");
    }
}

/// Fails unless it is shown both rows of each patient, and fewer than all patients in a fold.
#[derive(Debug)]
struct Spy;

impl CustomStep for Spy {
    fn name(&self) -> &str {
        "spy"
    }

    fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        assert!(training.patients().rows().all(|rows| rows.len() == 2));
        assert_eq!(training.patients().count(), if training.is_final() { 60 } else { 40 });
        Ok(Fit::default().with_warning("seen"))
    }
}

#[test]
fn a_patients_rows_stay_together() {
    let table = cohort(60, 0.0, 0).rows(&(0..120).map(|row| row % 60).collect::<Vec<_>>());
    let mut recipe = quick("lasso");
    recipe.steps.insert(0, Step::custom(Spy));
    let results = run(&study(recipe), &table).results;
    assert_eq!(results.held_out.patients, 60);
    assert!(results.warnings.contains(&"Radiomic model: seen".to_owned()));
    assert!(results.methods.recipe.contains("spy"));

    let sets = Column::text("set", (0..120).map(|row| if row < 70 { "train" } else { "test" }));
    let error = full_study("lasso").run(&with(&table, sets).into()).unwrap_err();
    assert!(matches!(error, StudyError::PatientInTwoSets { .. }), "{error}");
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let table = cohort(90, 1.0, 3);
    for name in ["lasso", "sarac-2023"] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            serde_json::to_string(&pool.install(|| run(&study(quick(name)), &table)).results).unwrap()
        });
        assert!(one == three, "{name}");
    }
}
