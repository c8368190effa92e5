//! Comparisons with R and scikit-learn on the reference tables, and what every model promises.

#![cfg(test)]

mod linear;
mod models;
mod neighbours;
mod trees;

use radiomics_core::FeatureTable;
use radiomics_stats::Folds;
use radiomics_test_support::{Csv, assert_close, json, numbers};
use serde_json::Value;

fn golden(name: &str) -> Value {
    json(&format!("stats/golden/{name}.json"))
}

/// The columns of a reference table that a case lists.
fn table(data: &str, case: &Value) -> FeatureTable {
    let csv = Csv::read(&format!("stats/data/{data}.csv"));
    let names = case["columns"].as_array().unwrap().iter().filter_map(Value::as_str);
    FeatureTable::from_columns(names.map(|name| (name, csv.numbers(name)))).unwrap()
}

/// Every feature and the class of the rows of `nodules` or `hn1` that have one.
fn labelled(data: &str) -> (FeatureTable, Vec<bool>) {
    let csv = Csv::read(&format!("stats/data/{data}.csv"));
    let labels = csv.numbers(if data == "hn1" { "hpv" } else { "label" });
    let known: Vec<usize> = (0..labels.len()).filter(|&row| !labels[row].is_nan()).collect();
    let features = csv.header.iter().skip_while(|name| !name.starts_with("original_"));
    let table = FeatureTable::from_columns(features.map(|name| (name, csv.numbers(name)))).unwrap();
    (table.rows(&known).unwrap(), known.iter().map(|&row| labels[row] == 1.0).collect())
}

/// The training table, its classes and the test table of a case on `nodules`.
fn held_out(case: &Value) -> (FeatureTable, Vec<bool>, FeatureTable) {
    let (table, classes, test) = (table("nodules", case), labelled("nodules").1, indices(&case["test_rows"]));
    let train: Vec<usize> = (0..classes.len()).filter(|row| !test.contains(row)).collect();
    (table.rows(&train).unwrap(), train.iter().map(|&row| classes[row]).collect(), table.rows(&test).unwrap())
}

fn indices(value: &Value) -> Vec<usize> {
    serde_json::from_value(value.clone()).unwrap()
}

fn folds(case: &Value) -> Folds {
    Folds::from_labels(&indices(&case["foldid"])).unwrap()
}

#[track_caller]
fn check(found: &[f64], expected: &Value, tolerance: f64) {
    assert_close("value", found, &numbers(expected), tolerance, 1e-3);
}
