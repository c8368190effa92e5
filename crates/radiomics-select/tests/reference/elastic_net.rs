use radiomics_core::{FeatureTable, Outcome};
use radiomics_select::{CrossValidatedPath, ElasticNet, Lambdas, Measure, PathStep, Response};
use radiomics_stats::Folds;
use radiomics_survival::Ties;
use radiomics_test_support::{Csv, assert_close, glmnet_cases, json, numbers};
use serde_json::Value;

fn items(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

fn read(case: &Value) -> (Csv, FeatureTable) {
    let csv = Csv::read(&format!("stats/data/{}.csv", case["data"].as_str().expect("a name")));
    let names = items(&case["columns"]).iter().filter_map(Value::as_str);
    let table = FeatureTable::from_columns(names.map(|name| (name, csv.numbers(name)))).expect("distinct names");
    (csv, table)
}

fn outcomes(csv: &Csv) -> Vec<Outcome> {
    let outcome = |(time, status)| Outcome::new(time, status == 1.0).expect("a valid time");
    csv.numbers("time").into_iter().zip(csv.numbers("status")).map(outcome).collect()
}

fn check_choice(what: &str, found: &CrossValidatedPath, expected: &Value, tolerance: f64) {
    assert_close(&format!("{what} mean"), &found.mean, &numbers(&expected["cvm"]), tolerance, 0.0);
    assert_close(
        &format!("{what} error"),
        &found.standard_error,
        &numbers(&expected["cvsd"]),
        tolerance,
        found.mean[0],
    );
    assert_eq!(found.lambda_min().lambda, expected["lambda_min"], "{what}");
    assert_eq!(found.lambda_1se().lambda, expected["lambda_1se"], "{what}");
}

/// Coefficients of near copies are poorly determined, so the two fits are compared by their scores.
fn check_scores(what: &str, step: &PathStep, table: &FeatureTable, intercept: f64, slopes: &Value) {
    let slopes: Vec<(f64, f64)> = numbers(&slopes["index"]).into_iter().zip(numbers(&slopes["value"])).collect();
    let score =
        |row: usize| slopes.iter().map(|&(column, slope)| slope * table.values()[[row, column as usize]]).sum::<f64>();
    let expected: Vec<f64> = (0..table.row_count()).map(|row| intercept + score(row)).collect();
    assert_close(what, &step.model.predict(table).expect("scores"), &expected, 1e-3, 1.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn paths_and_cross_validation_match_glmnet() {
    for (index, case) in glmnet_cases().iter().enumerate() {
        let (what, (csv, table)) = (format!("case {index}"), read(case));
        let values = csv.numbers(case["response"].as_str().unwrap_or("status"));
        let classes: Vec<bool> = values.iter().map(|&value| value == 1.0).collect();
        let outcomes = if case["family"] == "cox" { outcomes(&csv) } else { Vec::new() };
        let response = match case["family"].as_str() {
            Some("gaussian") => Response::Linear(&values),
            Some("binomial") => Response::Logistic(&classes),
            _ => Response::Cox(&outcomes),
        };
        let factors = case["penalty_factor"].as_array().into_iter().flatten().filter_map(Value::as_f64);
        let net = ElasticNet {
            alpha: case["alpha"].as_f64().unwrap(),
            lambdas: Lambdas::Given(numbers(&case["lambda"])),
            standardise: case["standardize"] == true,
            penalty_factors: table.names().iter().cloned().zip(factors).collect(),
            ties: Ties::Breslow,
            measure: Measure::Deviance,
        };
        let folds = Folds::from_labels(&items(&case["foldid"]).iter().map(Value::as_u64).collect::<Vec<_>>()).unwrap();
        let found = net.cross_validate(&table, response, &folds).unwrap();

        let same = |key: &str, found: Vec<f64>, tolerance| {
            assert_close(&format!("{what} {key}"), &found, &numbers(&case[key]), tolerance, 1.0)
        };
        same("objective", found.path.steps.iter().map(|step| step.objective).collect(), 1e-8);
        same("dev_ratio", found.path.steps.iter().map(|step| step.deviance_explained).collect(), 1e-4);
        same("null_deviance", vec![found.path.null_deviance], 1e-8);
        same("lambda_max", vec![found.path.lambda_max], 1e-6);
        for (index, step) in found.path.steps.iter().enumerate() {
            check_scores(&what, step, &table, case["intercept"][index].as_f64().unwrap_or(0.0), &case["beta"][index]);
        }
        check_choice(&what, &found, &case["cv"], 1e-4);
        if !case["cv_discrimination"].is_null() {
            let found = ElasticNet { measure: Measure::Discrimination, ..net }
                .cross_validate(&table, response, &folds)
                .unwrap();
            check_choice(&format!("{what} discrimination"), &found, &case["cv_discrimination"], 1e-4);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn efron_paths_match_newton_steps_on_coxph() {
    for case in items(&json("stats/golden/glmnet.json")["efron"]) {
        let ((csv, table), expected) = (read(case), items(&case["path"]));
        let lambdas = Lambdas::Given(expected.iter().filter_map(|step| step["lambda"].as_f64()).collect());
        let path =
            ElasticNet { lambdas, ..ElasticNet::default() }.path(&table, Response::Cox(&outcomes(&csv))).unwrap();
        assert_eq!(path.steps.len(), expected.len());
        for (found, expected) in path.steps.iter().zip(expected) {
            let slope =
                |name: &String| found.model.slopes().find(|(column, _)| column == name).map_or(0.0, |(_, slope)| slope);
            assert_close("objective", &[found.objective], &numbers(&expected["objective"]), 1e-8, 0.0);
            assert_close(
                "slopes",
                &table.names().iter().map(slope).collect::<Vec<_>>(),
                &numbers(&expected["beta"]),
                1e-5,
                0.0,
            );
        }
    }
}
