//! `study`, `predict`, `recipe` and `demo`.

use std::fs;
use std::path::Path;

use radiomics::stats::Rng;
use radiomics_test_support::{assert_close, data};
use serde_json::Value;
use tempfile::TempDir;

use crate::radiomics;

const STUDY: &str = "study table.csv --time time --event status --split set";

/// A folder with `table.csv`: 60 patients, the first called `=1+1`, whose hazard rises with `<script>_stat_mean`.
fn folder_with_table() -> TempDir {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::new(0, 0));
    let rows = (0..60).map(|row| {
        let id = if row == 0 { "=1+1".to_owned() } else { format!("P{row}") };
        let (signal, noise, set) = (rng.normal(), rng.normal(), ["test", "train", "train"][row % 3]);
        let time = (0.5 * rng.normal() - signal).exp();
        format!("{id},{time},{},{set},{signal},{noise}\n", u8::from(row % 5 > 0))
    });
    let text = "id,time,status,set,<script>_stat_mean,stat_var\n".to_owned() + &rows.collect::<String>();
    fs::write(folder.path().join("table.csv"), text).unwrap();
    folder
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

fn results(folder: &Path) -> Value {
    serde_json::from_str(&read(folder, "out/results.json")).unwrap()
}

fn scores(predictions: &Value) -> Vec<f64> {
    predictions.as_array().unwrap().iter().map(|row| row["score"].as_f64().unwrap()).collect()
}

#[test]
fn a_table_leads_to_a_model_and_users_text_stays_text() {
    let folder = folder_with_table();
    let run = |arguments: &str| radiomics(folder.path(), arguments).succeeds();
    run(&format!("{STUDY} -o out"));
    let held_out = &results(folder.path())["held_out"];
    let [lower, estimate, upper] = ["lower", "estimate", "upper"].map(|name| held_out[name].as_f64().unwrap());
    assert!(held_out["metric"].is_string() && 0.6 < lower && lower < estimate && estimate < upper, "{held_out}");
    assert_eq!(results(folder.path())["model_columns"][0], "<script>_stat_mean");

    assert_eq!(run("predict out/model.json table.csv -f json").json()[0]["id"], "=1+1");
    let predicted = run("predict out/model.json table.csv --times 1 -f csv").stdout;
    assert!(predicted.starts_with("id,score,group,survival_1\n'=1+1,"), "{predicted}");
}

#[test]
fn a_study_file_and_a_printed_recipe_give_the_same_model() {
    let folder = folder_with_table();
    let run = |arguments: &str| radiomics(folder.path(), arguments);
    run(&format!("{STUDY} --seed 3 -o typed")).succeeds();
    fs::create_dir(folder.path().join("plans")).unwrap();
    run("recipe lasso -o plans/mine.toml").succeeds();
    let plan =
        "input = '../table.csv'\ntime = 'time'\nevent = 'status'\nsplit = 'set'\nrecipe = 'mine.toml'\nseed = 9\n";
    fs::write(folder.path().join("plans/study.toml"), plan).unwrap();
    run("study plans/study.toml --seed 3 -o filed").succeeds();
    for name in ["model.json", "results.json"] {
        assert!(read(&folder.path().join("typed"), name) == read(&folder.path().join("filed"), name), "{name}");
    }

    fs::write(folder.path().join("plans/study.toml"), format!("{plan}clinicals = ['age']")).unwrap();
    run("study plans/study.toml -o other").fails(1, "`clinicals` is not an option");
}

#[test]
fn a_different_study_is_replaced_only_by_force() {
    let folder = folder_with_table();
    let run = |options: &str| radiomics(folder.path(), &format!("{STUDY} {options}"));
    run("-o out").succeeds();
    run("-o out").succeeds();
    let model = read(folder.path(), "out/model.json");
    run("--features stat_var -o out").fails(1, "--force");
    fs::copy(folder.path().join("table.csv"), folder.path().join("other.csv")).unwrap();
    radiomics(folder.path(), &format!("{} -o out", STUDY.replace("table", "other"))).fails(1, "--force");
    run("--features stat_nothing -o out --force").fails(1, "stat_nothing");
    assert!(read(folder.path(), "out/model.json") == model);
    run("--features stat_var -o out --force").succeeds();
    assert_eq!(results(folder.path())["feature_count"], 1);
}

#[test]
fn faults_are_named() {
    let folder = folder_with_table();
    let run = |arguments: &str| radiomics(folder.path(), arguments);
    run(STUDY).fails(2, "-o DIR");
    run("study table.csv -o out").fails(2, "--class");
    run("study table.csv --time days --event status -o out").fails(1, "days");
    run(&format!("{STUDY} --recipe wu-2019 -o out")).fails(1, "needs a class");
    run(&format!("{STUDY} --recipe wu -o out")).fails(1, "wu-2019");

    run(&format!("{STUDY} -o out")).succeeds();
    fs::write(folder.path().join("cut.json"), &read(folder.path(), "out/model.json")[..200]).unwrap();
    run("predict cut.json table.csv").fails(1, "cut.json: not a valid model");
    fs::write(folder.path().join("other.csv"), "id,stat_var\na,1\n").unwrap();
    run("predict out/model.json other.csv").fails(1, "<script>_stat_mean");
}

#[test]
fn chens_rad_score_is_applied_by_name() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("new.csv"), "id,GLRLM_HGRE,GLRLM_LRHGE,GLZLM_ZLNU\na,11500,20000,240\n").unwrap();
    let predicted = radiomics(folder.path(), "predict chen-2020 new.csv -f json").succeeds().json();
    assert_close("Rad-score", &scores(&predicted), &[4.343_872_96], 1e-12, 0.0);
    assert_eq!(predicted[0]["group"], "low risk");
}

#[test]
fn the_demo_beats_its_baselines_and_its_model_scores_images_as_it_does_their_table() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| radiomics(folder.path(), arguments).succeeds();
    let summary = run("demo -o out").stdout;
    assert_eq!(summary.matches("the model does better").count(), 3, "{summary}");
    let [images, table] = ["demo-cohort/cohort.csv", "study-features.csv"]
        .map(|input| run(&format!("predict out/model.json out/{input} -f csv")).stdout);
    assert!(images == table && images.lines().count() == 121);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn real_scans_give_a_held_out_c_index_and_a_model_that_scores_them_all() {
    let (folder, cohort) = (tempfile::tempdir().unwrap(), data("cohort/cohort.csv"));
    let run = |arguments: String| radiomics(folder.path(), &arguments).succeeds();
    let study = run(format!("study {} --time time --event status -o out", cohort.display()));
    for id in ["STS_040", "STS_047", "STS_051"] {
        assert!(study.stderr.contains(&format!("{id} is left out")), "{}", study.stderr);
    }
    assert_eq!(results(folder.path())["held_out"]["patients"], 48);
    assert_eq!(scores(&run(format!("predict out/model.json {} -f json", cohort.display())).json()).len(), 51);
}
