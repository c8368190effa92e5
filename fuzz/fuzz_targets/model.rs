//! Saved models, published signatures and recipes. Whatever opens is also used.
#![no_main]

use radiomics_core::{Column, Table};
use radiomics_study::{Dataset, Model, Recipe};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(recipe) = Recipe::from_toml(text) {
        let _ = recipe.to_toml();
    }
    for model in [Model::from_json(text), Model::from_signature(text)].into_iter().flatten() {
        let _ = model.to_json();
        if let Ok(table) = Table::new(model.columns().map(|name| Column::numbers(name, [0.0, 1.0, -2.5, f64::NAN]))) {
            let _ = model.predict(&Dataset::from(table), &[1.0, 365.0]).map_err(|error| error.to_string());
        }
    }
});
