//! Files in the first version of each format, which every later release must open. They are never made again.

#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};

use radiomics::extract::Settings;
use radiomics::study::{Dataset, Model, Recipe};
use radiomics_test_support::{assert_close, numbers};
use serde_json::Value;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("format-1").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

/// Asserts that all that was stored is still there. Later releases may add keys.
fn assert_keeps(written: &Value, stored: &Value, place: &str) {
    match (written, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(key, field)| assert_keeps(&written[key], field, &format!("{place}.{key}")));
        }
        (Value::Array(written), Value::Array(stored)) if written.len() == stored.len() => {
            written.iter().zip(stored).for_each(|(written, stored)| assert_keeps(written, stored, place));
        }
        (Value::Number(written), Value::Number(stored)) => assert_eq!(written.as_f64(), stored.as_f64(), "{place}"),
        _ => assert_eq!(written, stored, "{place}"),
    }
}

fn assert_keeps_toml(written: &str, name: &str) {
    assert_keeps(&toml::from_str(written).unwrap(), &toml::from_str(&text(name)).unwrap(), name);
}

#[test]
fn settings_open_whole() {
    assert_keeps_toml(&Settings::read(fixture("settings.toml"), &[]).unwrap().to_toml().unwrap(), "settings.toml");
}

#[test]
fn a_recipe_opens_whole() {
    assert_keeps_toml(&Recipe::read(fixture("recipe.toml")).unwrap().to_toml().unwrap(), "recipe.toml");
}

#[test]
fn a_feature_table_opens_whole_with_its_settings() {
    let data = Dataset::read(fixture("features.csv")).unwrap();
    let mut written = Vec::new();
    radiomics::table::write_csv(&data.table, &mut written).unwrap();
    assert!(String::from_utf8(written).unwrap().lines().eq(text("features.csv").lines()));
    assert_eq!(data.extraction, Some(Settings::read(fixture("settings.toml"), &[]).unwrap()));
}

#[test]
fn models_open_whole_and_predict_what_they_did() {
    let data = Dataset::read(fixture("features.csv")).unwrap();
    let stored: serde_json::Map<String, Value> = serde_json::from_str(&text("predictions.json")).unwrap();
    assert_eq!(stored.len(), 5);
    for (name, columns) in &stored {
        let model = Model::read(fixture(name)).unwrap();
        let [written, stored] = [model.to_json().unwrap(), text(name)].map(|json| serde_json::from_str(&json).unwrap());
        assert_keeps(&written, &stored, name);

        let predicted = model.predict(&data, &[]).unwrap().table;
        for (column, values) in columns.as_object().unwrap() {
            if column == "group" {
                assert_eq!(Value::from(predicted.texts(column).unwrap()), *values, "{name}");
            } else {
                assert_close(name, &predicted.numbers(column).unwrap(), &numbers(values), 1e-12, 1.0);
            }
        }
    }
}
