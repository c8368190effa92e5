//! Conformance with IBSI, pyradiomics and IBEX, through the facade alone.
//!
//! Each suite prints its table: `cargo test -p radiomics-tests -- --ignored --nocapture`.

mod ibex;
mod ibsi1;
mod ibsi2;
mod pyradiomics;
mod tally;

use std::collections::HashMap;
use std::path::Path;

use radiomics::extract::{Case, Extractor, Features, Settings};

/// The features of a mask's first region.
fn extract(settings: Settings, image: &Path, mask: &Path) -> Features {
    let extractor = Extractor::new(settings).unwrap();
    let case = extractor.read(&Case::new(image, mask)).unwrap();
    extractor.extract_case(&case).unwrap().remove(0).unwrap()
}

/// Every number among the features and diagnostics, by column.
fn numbers(features: &Features) -> HashMap<&str, f64> {
    let diagnostics = features.diagnostics().iter().filter_map(|(name, cell)| Some((name.as_str(), cell.number()?)));
    features.iter().filter_map(|(name, value)| Some((name, value.ok()?))).chain(diagnostics).collect()
}
