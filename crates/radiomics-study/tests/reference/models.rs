use radiomics_extract::{Preset, Settings};
use radiomics_study::{Model, StudyError};
use radiomics_survival::Concordance;

use super::*;

#[test]
fn saved_models_predict_the_same_from_only_their_own_columns() {
    let table = cohort(160, 1.0, 4);
    for name in Recipe::NAMES {
        let findings = run(&full_study(name), &table);
        assert!(
            findings.results.left_out.iter().all(|left_out| left_out.what.contains(" only")),
            "{:?}",
            findings.results.left_out
        );
        for model in [&findings.model].into_iter().chain(&findings.other_models) {
            let reloaded = Model::from_json(&model.to_json().unwrap()).unwrap();
            let needed = ["id"].into_iter().chain(model.columns()).map(|name| table.column(name).unwrap().clone());
            let expected = model.predict(&table.clone().into(), &[]).unwrap();
            let found = reloaded.predict(&Table::new(needed).unwrap().into(), &[]).unwrap();
            assert_eq!(found.table, expected.table, "{name}: {}", model.name());
        }
    }
}

#[test]
fn predictions_for_the_held_out_cohort_give_its_reported_concordance() {
    let table = cohort(160, 1.0, 5);
    let findings = run(&full_study("lasso"), &table);
    let test = table.rows(&(0..160).step_by(4).collect::<Vec<_>>());
    let predicted = findings.model.predict(&test.clone().into(), &[100.0, 0.0]).unwrap().table;
    let outcomes: Vec<_> = test.outcomes("time", "status", None).unwrap().into_iter().flatten().collect();
    let concordance = |scores: &[f64]| Concordance::harrell(&outcomes).unwrap().value(scores).unwrap();
    assert_eq!(concordance(&predicted.numbers("score").unwrap()), findings.results.held_out.estimate);
    let survival = concordance(&predicted.numbers("survival_100").unwrap());
    assert!((survival - (1.0 - findings.results.held_out.estimate)).abs() < 1e-12);
    assert!(predicted.numbers("survival_0").unwrap().iter().all(|&survival| survival == 1.0));
    assert_eq!(predicted.factor("group").unwrap().levels, ["high risk", "low risk"]);
}

#[test]
fn a_table_of_other_settings_is_refused() {
    let mut data = Dataset::from(cohort(60, 1.0, 6));
    for preset in Preset::ALL {
        data.extraction = Some(preset.settings(&[]).unwrap());
        let model = Model::from_json(&full_study("lasso").run(&data).unwrap().model.to_json().unwrap()).unwrap();
        assert_eq!(model.extraction(), data.extraction.as_ref(), "{}", preset.name());
        assert!(model.predict(&data, &[]).unwrap().warnings.is_empty());

        data.extraction = Some(Settings::from_toml("features = ['stat_mean']").unwrap());
        let error = model.predict(&data, &[]).unwrap_err();
        assert!(
            matches!(&error, StudyError::OtherSettings { difference } if difference.contains("features")),
            "{error}"
        );
    }
}

#[test]
fn chens_rad_score_is_the_published_sum() {
    let columns =
        [("GLRLM_HGRE", [11500.0, 13000.0, f64::NAN]), ("GLRLM_LRHGE", [20000.0; 3]), ("GLZLM_ZLNU", [240.0; 3])];
    let table = Table::new(columns.map(|(name, values)| Column::numbers(name, values))).unwrap();
    let predictions = Model::published("chen-2020").unwrap().predict(&table.into(), &[]).unwrap();
    assert!((predictions.table.numbers("score").unwrap()[0] - 4.343_872_96).abs() < 1e-12);
    assert_eq!(predictions.table.texts("group").unwrap(), ["low risk", "high risk", ""]);
    assert_eq!(predictions.failures[0].reason, "no value for GLRLM_HGRE");
}

#[test]
fn recipes_survive_printing_and_faulty_files_are_refused() {
    for name in Recipe::NAMES {
        let printed = Recipe::named(name).unwrap().to_toml().unwrap();
        assert_eq!(Recipe::from_toml(&printed).unwrap().to_toml().unwrap(), printed);
    }
    let refusal = |text: &str| Recipe::from_toml(text).unwrap_err().to_string();
    assert!(refusal("name = 'x'\nsteps = [{ step = 'prune', treshold = 0.5 }]").contains("treshold"));
    assert!(refusal("name = 'x'\nsteps = [{ step = 'impute', metod = 'mean' }]").contains("metod"));
    assert!(matches!(Model::from_json(r#"{"format_version": 2}"#), Err(StudyError::Version { found: 2, .. })));
    assert!(Model::from_signature("name = 'x'\nrules = [{ group = 'a', when = ['volume = 3'] }]").is_err());
}
