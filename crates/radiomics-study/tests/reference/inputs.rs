use radiomics_study::StudyError;

use super::*;

fn changed(table: &Table, name: &str, change: impl Fn(usize, f64) -> f64) -> Table {
    let values = table.numbers(name).unwrap().into_iter().enumerate().map(|(row, value)| change(row, value));
    with(table, Column::numbers(name, values))
}

#[test]
fn rows_and_steps_that_lack_their_inputs_are_listed() {
    let table = changed(&cohort(80, 1.0, 7), "time", |row, time| if row == 5 { f64::NAN } else { time });
    let mut data = Dataset::from(changed(&table, "f0_stat_mean", |row, value| if row == 9 { f64::NAN } else { value }));
    data.failures.insert(7, "no such file".to_owned());
    let results = Study::new(quick("song-2021"), Columns::survival("time", "status")).run(&data).unwrap().results;
    let excluded: Vec<_> = results.flow.excluded.iter().map(|row| (row.id.as_str(), row.reason.as_str())).collect();
    assert_eq!(excluded, [("P5", "no follow-up time or event"), ("P7", "extraction failed: no such file")]);
    assert_eq!((results.held_out.model.as_str(), results.held_out.patients), ("Risk score", 78));
    assert!(results.left_out.iter().any(|left_out| left_out.what == "step `lda`"));
    assert_eq!(results.unused_columns, ["hpv", "age", "stage", "set"]);

    let error = Study::new(quick("wu-2019"), Columns::survival("time", "status")).run(&data).unwrap_err();
    assert!(error.to_string().contains("needs a class"), "{error}");
}

#[test]
fn no_pattern_reaches_an_identifier_an_outcome_or_a_diagnostic() {
    let names =
        ["column 1", "ID", "MRN", "time", "status", "diagnostics_Mask_VoxelNum", "vox_dim_x_init_img", "<script>"];
    let table = with(&Table::new(names.map(|name| Column::numbers(name, [1.0]))).unwrap(), Column::text("site", ["a"]));
    let columns = |pattern: &str| Columns { features: vec![pattern.to_owned()], ..Columns::survival("time", "status") };
    assert_eq!(columns("*").feature_names(&table).unwrap(), ["<script>"]);
    assert!(matches!(columns("time").feature_names(&table), Err(StudyError::NoMatch { .. })));
    let clinical = Columns { clinical: vec!["Status".to_owned()], ..columns("*") };
    assert!(matches!(clinical.feature_names(&table), Err(StudyError::TwoRoles { .. })));
}

#[test]
fn a_feature_that_a_second_reader_does_not_repeat_is_dropped() {
    let table = cohort(120, 1.5, 8);
    let mut data = Dataset::from(table.clone());
    let second = changed(&table, "f0_stat_mean", |row, _| (row % 7) as f64);
    data.repeats.push(second.rows(&(0..60).rev().collect::<Vec<_>>()));
    let reads = |findings: Findings| {
        ["f0_stat_mean", "f1_stat_mean"].map(|name| findings.model.columns().any(|own| own == name))
    };
    assert_eq!(reads(run(&full_study("lasso"), &table)), [true, true]);
    assert_eq!(reads(full_study("lasso").run(&data).unwrap()), [false, true]);
}

#[test]
fn combat_recovers_a_signal_that_scanners_hide() {
    let mut table = with(&cohort(180, 1.5, 9), Column::text("scanner", (0..180).map(|row| ["A", "B", "C"][row / 60])));
    for index in 0..12 {
        let shift = |row: usize| [0.0, 40.0 + f64::from(index), -30.0 - 2.0 * f64::from(index)][row / 60];
        table = changed(&table, &format!("f{index}_stat_mean"), |row, value| value + shift(row));
    }
    let mut study = full_study("lasso");
    let hidden = run(&study, &table).results.held_out.estimate;
    study.columns.scanner = Some("scanner".to_owned());
    let findings = run(&study, &table);
    assert!(findings.results.held_out.estimate > (hidden + 0.05).max(0.8), "{hidden}, {:?}", findings.results.held_out);

    let elsewhere = with(&table, Column::text("scanner", ["D"; 180]));
    assert!(findings.model.predict(&elsewhere.into(), &[]).unwrap().warnings[0].contains("not harmonised"));
}

#[test]
fn crowded_models_and_drifting_hazards_are_warned_of() {
    let recipe = || Recipe::new("all", [Step::Regression(Default::default())]);
    let warnings = run(&study(recipe()), &cohort(80, 1.0, 10)).results.warnings;
    assert!(warnings.iter().any(|warning| warning.contains("events per variable")), "{warnings:?}");

    // High values go with both the earliest and the latest events.
    let table = cohort(200, 0.0, 11);
    let times = table.numbers("time").unwrap();
    let table =
        changed(&table, "f0_stat_mean", |row, value| value + 5.0 * f64::from(!(30.0..120.0).contains(&times[row])));
    let warnings = run(&study(recipe()), &table).results.warnings;
    assert!(
        warnings.iter().any(|warning| warning.contains("proportional") && warning.contains("f0_stat_mean (p < 0.001)")),
        "{warnings:?}"
    );
}

#[test]
fn constant_features_give_chance_and_too_few_events_are_refused() {
    let flat =
        (0..12).fold(cohort(60, 0.0, 12), |table, index| changed(&table, &format!("f{index}_stat_mean"), |_, _| 1.0));
    for name in Recipe::NAMES {
        assert_eq!(run(&study(quick(name)), &flat).results.held_out.estimate, 0.5, "{name}");
    }
    let rare = changed(&flat, "status", |row, _| f64::from(row < 2));
    assert!(matches!(study(quick("lasso")).run(&rare.into()), Err(StudyError::TooFewPatients { events: 2, .. })));
}

#[test]
fn rows_that_may_share_a_patient_stay_together() {
    let lesions = cohort(90, 1.0, 4);
    let patients = |table: &Table| {
        let results = run(&study(quick("lasso")), table).results;
        (results.held_out.patients, results.flow.excluded.len())
    };
    let spelt = |row: usize| format!("{}{}", ["P", "p", "P"][row % 3], row / 3);
    assert_eq!(patients(&with(&lesions, Column::text("Patient ID", (0..90).map(spelt)))), (30, 0));
    assert_eq!(patients(&with(&lesions, Column::numbers("case", (0..90).map(|row| f64::from(row % 2))))), (90, 0));
    let merged_cells = (0..90).map(|row| if row % 3 == 0 { spelt(row) } else { String::new() });
    assert_eq!(patients(&with(&lesions, Column::text("id", merged_cells))), (30, 60));
}

#[test]
fn what_is_made_up_for_missing_clinical_values_is_told() {
    let gaps = |row: usize, value: f64| if row % 10 == 1 { f64::NAN } else { value };
    let table = changed(&changed(&cohort(120, 1.0, 5), "age", gaps), "hpv", gaps);
    let mut study = study(quick("lasso"));
    study.columns.clinical = vec!["age".into(), "hpv".into()];
    let findings = run(&study, &table);
    let warning = "training: age: 12 missing values filled in with the training median".to_owned();
    assert!(findings.results.warnings.contains(&warning), "{:?}", findings.results.warnings);
    assert!(findings.other_models[0].to_json().unwrap().contains("(missing)"));
}

#[test]
fn a_cohort_or_a_baseline_that_cannot_be_measured_is_listed() {
    let table = changed(&cohort(120, 1.0, 6), "status", |row, status| if row < 10 { 0.0 } else { status });
    let set = |row: usize| if row < 10 { "test" } else { ["external", "train", "train"][row % 3] };
    let table =
        with(&with(&table, Column::text("set", (0..120).map(set))), Column::numbers("morph_volume", [7.0; 120]));
    let results = run(&full_study("lasso"), &table).results;
    assert_eq!(results.held_out.cohort, "external");
    for what in ["model `Radiomic model` in test", "model `Volume alone` in external"] {
        assert!(results.left_out.iter().any(|left_out| left_out.what == what), "{what}");
    }
}

#[test]
fn keep_sees_the_columns_of_earlier_steps() {
    let run = |steps: &str| {
        let mut study = full_study("lasso");
        study.recipe = Recipe::from_toml(&format!("name = 'mine'\nsteps = [{steps}, {{ step = 'regression' }}]"))?;
        study.run(&cohort(80, 1.0, 7).into())
    };
    let findings = run("{ step = 'clinical' }, { step = 'keep', columns = ['age'] }").unwrap();
    assert!(findings.model.columns().eq(["age"]));
    assert!(matches!(run("{ step = 'keep', columns = ['mistyped*'] }"), Err(StudyError::NoMatch { .. })));
}
