//! Comparisons with R's survival and rms, scikit-survival and dcurves, on the reference tables.

#![cfg(test)]

mod clinical;
mod concordance;
mod cox;
mod curves;

use std::collections::BTreeSet;

use radiomics_core::{FeatureTable, Outcome};
use radiomics_stats::{ChiSquare, Factors};
use radiomics_test_support::{Csv, assert_close, json, numbers};
use serde_json::Value;

fn golden(name: &str) -> Value {
    json(&format!("stats/golden/{name}.json"))
}

fn items(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

fn text(value: &Value) -> &str {
    value.as_str().expect("text")
}

fn number(value: &Value) -> f64 {
    numbers(value)[0]
}

/// Compares within `tolerance`, relative down to `floor`. A missing value must be `null`.
#[track_caller]
fn check<T: Into<Option<f64>>>(
    what: &str,
    found: impl IntoIterator<Item = T>,
    expected: &Value,
    tolerance: f64,
    floor: f64,
) {
    let present =
        |value: Option<f64>| value.inspect(|value| assert!(!value.is_nan(), "{what} is NaN")).unwrap_or(f64::NAN);
    let found: Vec<f64> = found.into_iter().map(|value| present(value.into())).collect();
    assert_close(what, &found, &numbers(expected), tolerance, floor);
}

#[track_caller]
fn check_test(what: &str, found: Option<ChiSquare>, expected: &Value, tolerance: f64) {
    let found = found.unwrap_or_else(|| panic!("{what} has no test"));
    check(what, [found.chi_square], &expected["statistic"], tolerance, 1e-3);
    check(what, [found.df as f64], &expected["df"], 0.0, 0.0);
    check(what, [found.p], &expected["p"], tolerance, 1e-6);
}

/// A reference table, read as R's formulas read it.
struct Data(Csv);

impl Data {
    fn read(name: &str) -> Self {
        Self(Csv::read(&format!("stats/data/{name}.csv")))
    }

    /// The table that a case names, cut to its `rows` if it lists them.
    fn of(case: &Value) -> Self {
        let mut data = Self::read(text(&case["data"]));
        if let Some(rows) = case.get("rows") {
            data.0.rows = numbers(rows).iter().map(|&row| data.0.rows[row as usize].clone()).collect();
        }
        data
    }

    fn keep(mut self, column: &str, wanted: impl Fn(&str) -> bool) -> Self {
        let index = self.0.header.iter().position(|name| name == column).expect("the column");
        self.0.rows.retain(|row| wanted(&row[index]));
        self
    }

    fn outcomes(&self) -> Vec<Outcome> {
        outcomes(&self.0.numbers("time"), &self.0.numbers("status"))
    }

    fn classes(&self, column: &str) -> Vec<bool> {
        self.0.numbers(column).iter().map(|&value| value == 1.0).collect()
    }

    /// A column, its negation `-x`, or its logarithm `log(x)`.
    fn values(&self, expression: &str) -> Vec<f64> {
        match (expression.strip_prefix('-'), argument(expression, "log")) {
            (Some(column), _) => self.0.numbers(column).iter().map(|value| -value).collect(),
            (_, Some(column)) => self.0.numbers(column).iter().map(|value| value.ln()).collect(),
            _ => self.0.numbers(expression),
        }
    }

    /// The columns of a formula's terms, with text as factors and `strata(x)` as plain `x`.
    fn design(&self, formula: &str) -> (FeatureTable, Factors) {
        let mut factors = Factors::new();
        let column = |term: &str| {
            let term = argument(term, "strata").unwrap_or(term).to_owned();
            if term.contains('(') || self.0.text(&term)[0].parse::<f64>().is_ok() {
                return (term.clone(), self.values(&term));
            }
            let levels: BTreeSet<&str> = self.0.text(&term).into_iter().collect();
            let codes = self.0.text(&term).iter().map(|&label| levels.range(..label).count() as f64).collect();
            factors.insert(term.clone(), levels.into_iter().map(String::from).collect());
            (term, codes)
        };
        (FeatureTable::from_columns(formula.split(" + ").map(column)).expect("distinct terms"), factors)
    }
}

fn argument<'a>(call: &'a str, function: &str) -> Option<&'a str> {
    call.strip_prefix(function)?.strip_circumfix('(', ')')
}

fn outcomes(times: &[f64], statuses: &[f64]) -> Vec<Outcome> {
    times
        .iter()
        .zip(statuses)
        .map(|(&time, &status)| Outcome::new(time, status == 1.0).expect("a valid time"))
        .collect()
}
