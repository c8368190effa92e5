use radiomics_core::FeatureTable;
use radiomics_select::{Mrmr, MrmrRule, Screening};
use radiomics_test_support::{Csv, assert_close, json, numbers};
use serde_json::Value;

/// The named columns and the classes of the rows whose label is known.
fn labelled(data: &str, label: &str, columns: &Value) -> (FeatureTable, Vec<bool>) {
    let mut csv = Csv::read(&format!("stats/data/{data}.csv"));
    let position = csv.header.iter().position(|name| name == label).unwrap();
    csv.rows.retain(|row| !row[position].is_empty());
    let names: Vec<String> = serde_json::from_value(columns.clone()).unwrap();
    let table = FeatureTable::from_columns(names.iter().map(|name| (name, csv.numbers(name)))).unwrap();
    (table, csv.numbers(label).iter().map(|&label| label == 1.0).collect())
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn each_rule_picks_what_the_definition_picks() {
    for case in json("stats/golden/mrmr.json")["cases"].as_array().unwrap() {
        let (table, classes) =
            labelled(case["data"].as_str().unwrap(), case["label"].as_str().unwrap(), &case["columns"]);
        for (key, rule, relevance) in [
            ("mid", MrmrRule::Mid, "mutual_information_bits"),
            ("miq", MrmrRule::Miq, "mutual_information_bits"),
            ("fcq", MrmrRule::Fcq, "f_statistic"),
        ] {
            let mrmr = Mrmr { count: 15, rule };
            assert_close(relevance, &mrmr.relevance(&table, &classes).unwrap(), &numbers(&case[relevance]), 1e-9, 1e-4);
            let selection = mrmr.fit(&table, &classes).unwrap();
            let picked: Vec<usize> = selection.columns().iter().map(|name| table.position(name).unwrap()).collect();
            assert_eq!(Value::from(picked), case[key]["index"], "{key}");
            assert_close(key, selection.scores(), &numbers(&case[key]["score"]), 1e-9, 1e-4);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn screening_matches_r() {
    let expected = &json("stats/golden/tests.json")["hn1_hpv_screen"];
    let (table, classes) = labelled("hn1", "hpv", &expected["feature"]);
    let adjusted: Vec<f64> =
        Screening::default().fit(&table, &classes).unwrap().adjusted_p.into_iter().flatten().collect();
    assert_close("adjusted p", &adjusted, &numbers(&expected["bh"]), 1e-9, 0.0);
}
