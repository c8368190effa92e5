use radiomics_core::{FeatureTable, Outcome};
use radiomics_select::{Criterion, Direction, ModelFit, Stepwise};
use radiomics_survival::Cox;
use radiomics_test_support::{Csv, assert_close, json, numbers};
use serde_json::Value;

/// The columns of `terms`, with an indicator for each level of a text column but the first, named as R names them.
fn indicators(csv: &Csv, terms: &[impl AsRef<str>]) -> FeatureTable {
    let columns = terms.iter().map(AsRef::as_ref).flat_map(|term| {
        let cells = csv.text(term);
        if cells[0].parse::<f64>().is_ok() {
            return vec![(term.to_owned(), csv.numbers(term))];
        }
        let levels: std::collections::BTreeSet<&str> = cells.iter().copied().collect();
        let indicator =
            |level| (format!("{term}{level}"), cells.iter().map(|&cell| f64::from(cell == level)).collect());
        levels.into_iter().skip(1).map(indicator).collect()
    });
    FeatureTable::from_columns(columns).unwrap()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn cox_searches_take_the_steps_of_r() {
    for case in json("stats/golden/cox.json")["stepwise"].as_array().unwrap() {
        let csv = Csv::read(&format!("stats/data/{}.csv", case["data"].as_str().unwrap()));
        let rows = csv.numbers("time").into_iter().zip(csv.text("status"));
        let outcomes: Vec<Outcome> = rows.map(|(time, status)| Outcome::new(time, status == "1").unwrap()).collect();
        let candidates: Vec<String> = serde_json::from_value(case["candidates"].clone()).unwrap();
        let no_columns = FeatureTable::new([""; 0], ndarray::Array2::zeros((outcomes.len(), 0))).unwrap();
        let cox = |terms: &[&str]| {
            Cox::default().fit(&if terms.is_empty() { no_columns.clone() } else { indicators(&csv, terms) }, &outcomes)
        };
        let fit = |terms: &[&str]| {
            let fit = ModelFit::from(cox(terms)?);
            Ok(if case["penalty"] == "log(rows)" { ModelFit { sample_size: outcomes.len(), ..fit } } else { fit })
        };
        let direction = serde_json::from_value(case["direction"].clone()).unwrap_or(Direction::BothFromFull);
        let path = Stepwise { criterion: Criterion::Bic, direction }.fit(&candidates, fit).unwrap();

        let steps =
            path.changes.iter().map(|change| format!("{} {}", if change.added { '+' } else { '-' }, change.term));
        assert_eq!(Value::from_iter([String::new()].into_iter().chain(steps)), case["steps"]);
        let criteria: Vec<f64> =
            [path.first_criterion].into_iter().chain(path.changes.iter().map(|change| change.criterion)).collect();
        assert_close("criterion", &criteria, &numbers(&case["criterion"]), 1e-7, 0.0);
        let last = cox(&path.terms.iter().map(String::as_str).collect::<Vec<_>>()).unwrap().coefficients();
        assert_eq!(Value::from_iter(last.iter().map(|term| term.name.as_str())), case["names"]);
        assert_close(
            "coef",
            &last.iter().filter_map(|term| term.coef).collect::<Vec<_>>(),
            &numbers(&case["coef"]),
            1e-7,
            0.0,
        );
    }
}
