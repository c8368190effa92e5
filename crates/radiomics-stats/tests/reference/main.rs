//! Comparisons with R and SciPy on the reference tables.

#![cfg(test)]

mod classical;
mod combat;
mod roc;

use radiomics_stats::Interval;
use radiomics_test_support::{Csv, assert_close, json, numbers};
use serde_json::Value;

fn golden(name: &str) -> Value {
    json(&format!("stats/golden/{name}.json"))
}

fn data(name: &str) -> Csv {
    Csv::read(&format!("stats/data/{name}.csv"))
}

/// Compares within 1e-9, relative to the expected values however small.
#[track_caller]
fn check(found: &[f64], expected: &Value) {
    assert_close("value", found, &numbers(expected), 1e-9, 1e-20);
}

fn limits(interval: Interval) -> [f64; 2] {
    [interval.lower, interval.upper]
}
