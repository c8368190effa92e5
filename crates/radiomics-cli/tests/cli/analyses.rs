//! `cox`, `km` and `lasso`, by hand and against R.

use std::fs;
use std::path::Path;

use radiomics_test_support::{assert_close, data, glmnet_cases, json, numbers};
use serde_json::Value;

use crate::radiomics;

const SURVIVAL: &str = "--time time --event status";

/// Therneau's first test case, whose Cox fits are known in closed form, and a row without a time.
const SIX: &str = "time,status,x\n1,1,1\n1,0,1\n6,1,1\n6,1,0\n8,0,0\n9,1,0\n,1,0\n";

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn field(objects: &Value, name: &str) -> Vec<f64> {
    items(objects).iter().flat_map(|object| numbers(&object[name])).collect()
}

fn joined(values: &Value) -> String {
    let texts: Vec<String> = items(values).iter().map(|value| value.to_string().replace('"', "")).collect();
    texts.join(",")
}

#[test]
fn six_patients_give_the_values_derived_by_hand() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("six.csv"), SIX).unwrap();
    let cox = radiomics(folder.path(), &format!("cox six.csv {SURVIVAL} --terms x --ties breslow -f json")).succeeds();
    assert!(cox.stderr.contains("1 of 7 rows"), "{}", cox.stderr);
    let (fit, ratio) = (cox.json(), (3.0 + 33_f64.sqrt()) / 2.0);
    let likelihood = 2.0 * ratio.ln() - (3.0 * ratio + 3.0).ln() - 2.0 * (ratio + 3.0).ln();
    assert_close("coef", &field(&fit["terms"], "coef"), &[ratio.ln()], 1e-9, 0.0);
    assert_close("likelihood", &numbers(&fit["log_likelihood"]), &[likelihood], 1e-9, 0.0);

    let curves = radiomics(folder.path(), &format!("km six.csv {SURVIVAL} --by x -f json")).succeeds().json();
    assert_eq!(field(&curves["groups"], "median"), [9.0, 6.0]);
    // Group 1 has 2 events where 1/2 + 1/2 are expected, with a variance of 1/4 + 1/4.
    assert_close("log-rank", &numbers(&curves["log_rank"]["chi_square"]), &[2.0], 1e-12, 0.0);
    assert_eq!(curves["log_rank"]["df"], 1);
}

#[test]
fn faults_are_named_and_the_input_is_spared() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| radiomics(folder.path(), arguments);
    fs::write(folder.path().join("six.csv"), SIX).unwrap();
    run(&format!("cox six.csv {SURVIVAL} --terms grade")).fails(1, "grade");
    run(&format!("km six.csv {SURVIVAL} -o six.csv")).fails(1, "is an input");
    run(&format!("cox six.csv {SURVIVAL} --terms x,Time")).fails(1, "`time` is named twice");
    run(&format!("km six.csv {SURVIVAL} -o curves.xlsx")).fails(2, ".csv");
    run("lasso six.csv --time time").fails(2, "--event");
    assert_eq!(fs::read_to_string(folder.path().join("six.csv")).unwrap(), SIX);

    fs::write(folder.path().join("twice.csv"), "id,y,x,fold\na,0,1,1\nb,1,2,1\nc,0,3,2\na,1,4,2\n").unwrap();
    run("lasso twice.csv --class y --features x --fold-column fold").fails(1, "patient `a` is in two folds");
}

fn on_reference_table(command: &str, case: &Value, options: &str) -> Value {
    let table = case["data"].as_str().unwrap();
    radiomics(&data("stats/data"), &format!("{command} {table}.csv {SURVIVAL} -f json {options}")).succeeds().json()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn cox_matches_r() {
    let golden = json("stats/golden/cox.json");
    // The command has no weights, and takes columns as they are.
    let is_plain = |case: &&Value| case["weights"].is_null() && !case["formula"].to_string().contains("log(");
    let cases: Vec<&Value> = items(&golden["cases"]).iter().filter(is_plain).collect();
    assert_eq!(cases.len(), 14);
    for case in cases {
        let formula = case["formula"].as_str().unwrap();
        let terms = formula.replace(" + strata(", " --strata ").replace(')', "").replace(" + ", ",");
        let fit =
            on_reference_table("cox", case, &format!("--ties {} --terms {terms}", case["ties"].as_str().unwrap()));
        for name in ["coef", "se"] {
            assert_close(formula, &field(&fit["terms"], name), &numbers(&case[name]), 1e-7, 0.0);
        }
        let found = [&fit["log_likelihood"], &fit["concordance"]].map(numbers).concat();
        assert_close(formula, &found, &[&case["loglik"][1], &case["concordance"]].map(numbers).concat(), 1e-7, 0.0);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn km_matches_r() {
    for case in items(&json("stats/golden/km.json")["cases"]).iter().filter(|case| case["label"] == "all rows") {
        let groups = &on_reference_table("km", case, "--jobs 1")["groups"];
        let median = ["median", "median_lower", "median_upper"].map(|name| field(groups, name)).concat();
        assert_close("median", &median, &numbers(&case["ci"]["log"]["median"]), 1e-9, 0.0);
    }
    for case in items(&json("stats/golden/logrank.json")["cases"]).iter().filter(|case| case["stratum"].is_null()) {
        let test = &on_reference_table("km", case, &format!("--by {}", case["group"].as_str().unwrap()))["log_rank"];
        let found = ["chi_square", "df", "p"].map(|name| numbers(&test[name])).concat();
        let expected = ["statistic", "df", "p"].map(|name| numbers(&case["logrank"][name])).concat();
        assert_close("log-rank", &found, &expected, 1e-9, 0.0);
    }
}

/// Writes a case's table with its folds in a column.
fn write_with_folds(case: &Value, path: &Path) {
    let table = fs::read_to_string(data(&format!("stats/data/{}.csv", case["data"].as_str().unwrap()))).unwrap();
    let folds = ["fold".to_owned()].into_iter().chain(items(&case["foldid"]).iter().map(Value::to_string));
    let lines: Vec<String> = table.lines().zip(folds).map(|(line, fold)| format!("{line},{fold}")).collect();
    fs::write(path, lines.join("\n")).unwrap();
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn lasso_matches_glmnet() {
    let (golden, folder) = (glmnet_cases(), tempfile::tempdir().unwrap());
    let is_plain =
        |case: &&Value| case["family"] != "gaussian" && case["standardize"] == true && case["penalty_factor"].is_null();
    let cases: Vec<&Value> = golden.iter().filter(is_plain).collect();
    assert_eq!(cases.len(), 8);
    for case in cases {
        write_with_folds(case, &folder.path().join("table.csv"));
        let outcome = case["response"].as_str().map_or(SURVIVAL.to_owned(), |class| format!("--class {class}"));
        let (features, lambdas, alpha) = (joined(&case["columns"]), joined(&case["lambda"]), &case["alpha"]);
        let options = format!("--features {features} --lambdas {lambdas} --alpha {alpha} --fold-column fold");
        let command = format!("lasso table.csv {outcome} {options} --ties breslow -f json");
        let found = radiomics(folder.path(), &command).succeeds().json();

        let what = format!("{} {}", case["data"], case["family"]);
        assert_close(&what, &numbers(&found["lambda"]), &numbers(&case["lambda"]), 0.0, 0.0);
        assert_close(&what, &numbers(&found["cv_mean"]), &numbers(&case["cv"]["cvm"]), 1e-4, 0.0);
        for name in ["lambda_min", "lambda_1se"] {
            assert_eq!(found[name], case["cv"][name], "{what}");
        }
        // The wider tables hold near-duplicate features, whose coefficients are poorly determined.
        if case["data"] == "pbc" {
            let best = items(&case["lambda"]).iter().position(|lambda| *lambda == found["lambda_min"]).unwrap();
            let name = |index: f64| case["columns"][index as usize].as_str().unwrap();
            let kept = numbers(&case["beta"][best]["index"]).into_iter().map(name);
            let slopes: Vec<f64> = kept.flat_map(|name| numbers(&found["coefficients"][name])).collect();
            assert_close(&what, &slopes, &numbers(&case["beta"][best]["value"]), 1e-4, 1.0);
        }
    }
}
