use radiomics_extract::{Cohort, CohortRun, Extractor, Settings};
use radiomics_test_support::{data, json, numbers};

use super::*;

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_lasso_recipe_reaches_what_glmnet_does_on_the_same_folds() {
    let baselines = json("stats/golden/baselines.json");
    for (task, file, columns) in [
        ("hn1 overall survival", "hn1", Columns::survival("time", "status")),
        ("lung1 overall survival", "lung1", Columns::survival("time", "status")),
        ("nodules label", "nodules", Columns::class("label")),
    ] {
        let case = baselines["cases"].as_array().unwrap().iter().find(|case| case["task"] == task).unwrap();
        let mut data = Dataset::read(data(&format!("stats/data/{file}.csv"))).unwrap();
        let mut study = Study::new(Recipe::named("lasso").unwrap(), columns);
        study.bootstrap_samples = 20;
        // lung1 has features of an early pyradiomics that the catalogue does not know.
        study.columns.features = vec!["*_*_*".to_owned()];
        for (repeat, folds) in case["outer_folds"].as_array().unwrap().iter().enumerate() {
            study.columns.folds.push(format!("fold{repeat}"));
            data.table.push(Column::numbers(format!("fold{repeat}"), numbers(folds))).unwrap();
        }
        let results = study.run(&data).unwrap().results;
        let (found, expected) = (results.held_out.estimate, case["mean"].as_f64().unwrap());
        println!("{task}: {found:.3} against {expected:.3}");
        assert_eq!(case["p"], results.feature_count, "{task}: unused {:?}", results.unused_columns);
        assert!((found - expected).abs() < 0.03, "{task}: {found} against {expected}");
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn every_recipe_runs_on_a_real_table() {
    let table = Dataset::read(data("stats/data/hn1.csv")).unwrap().table;
    for name in Recipe::NAMES {
        let mut study = study(quick(name));
        study.columns.clinical = ["age", "sex", "stage"].map(str::to_owned).to_vec();
        let results = run(&study, &table).results;
        assert!((0.35..0.8).contains(&results.held_out.estimate), "{name}: {:?}", results.held_out);
        let names: std::collections::HashSet<_> = results.exhibits.iter().map(|exhibit| &exhibit.name).collect();
        assert_eq!(names.len(), results.exhibits.len());
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn real_scans_lead_to_a_model_that_scores_them_all() {
    let cohort = Cohort::read(data("cohort/cohort.csv")).unwrap();
    let study = study(quick("lasso").with_robustness());
    let settings = Settings::from_toml("features = ['stat', 'morph_volume', 'cm']").unwrap();
    let dataset = study.extract(&cohort, settings, CohortRun::default()).unwrap();
    let Findings { results, model, .. } = study.run(&dataset).unwrap();
    let excluded: Vec<_> = results.flow.excluded.iter().map(|row| row.id.as_str()).collect();
    assert_eq!(excluded, ["STS_040", "STS_047", "STS_051"]);
    for name in ["robustness-of-the-features", "a-texture-map"] {
        assert!(results.exhibits.iter().any(|exhibit| exhibit.name == name), "{name}");
    }

    let settings = model.extraction().unwrap().clone();
    assert!(settings.resample.is_some());
    let again = Extractor::new(settings).unwrap().extract_cohort(&cohort, CohortRun::default()).unwrap();
    let scores = model.predict(&again.into(), &[]).unwrap().table.numbers("score").unwrap();
    assert_eq!(scores.iter().filter(|score| score.is_finite()).count(), 51);
}
