//! pyradiomics's numbers from pyradiomics's parameter files.

use std::collections::BTreeMap;

use radiomics::extract::{Features, Settings};
use radiomics_test_support::{Csv, assert_close, data};

use crate::tally::Tally;
use crate::{extract, numbers};

/// pyradiomics's own baseline is out of date for these on brain1; the golden runs hold what it computes today.
const STALE_BASELINE: [&str; 4] = ["MeshVolume", "SurfaceArea", "Sphericity", "SurfaceVolumeRatio"];

/// The one value that rounding decides. In this map 62 voxels have the value of the 10th percentile, and pyradiomics
/// leaves out the 34 that its sums put a last bit below it. Taking in all or none moves the feature by up to 0.002.
const DECIDED_BY_ROUNDING: [&str; 2] = ["ct_phantom", "lbp-3D-m2_firstorder_RobustMeanAbsoluteDeviation"];

fn is_close(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-6 * expected.abs() + 1e-9 || (found.is_nan() && expected.is_nan())
}

/// Compares two numbers or tuples by value, and anything else as text.
fn agree(found: &str, expected: &str) -> bool {
    let parse = |text: &str| -> Option<Vec<f64>> {
        text.trim_matches(['(', '[', ']', ')']).split(", ").map(|item| item.parse().ok()).collect()
    };
    match (parse(found), parse(expected)) {
        (Some(found), Some(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(&a, b)| is_close(a, b))
        }
        _ => found == expected,
    }
}

fn columns(features: &Features) -> Vec<(&str, String)> {
    let diagnostics = features.diagnostics().iter().map(|(name, cell)| (name.as_str(), cell.to_string()));
    diagnostics.chain(features.iter().map(|(name, value)| (name, value.unwrap_or(f64::NAN).to_string()))).collect()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn every_golden_run_agrees_in_names_order_and_values() {
    let path = |relative: &str| data(&format!("pyradiomics/{relative}"));
    let runs = Csv::read("pyradiomics/golden/index.csv").rows;
    let mut tally = Tally::default();
    assert_eq!(runs.len(), 85);
    for run in &runs {
        let [case, image, mask, parameters, golden] = &run[..] else { panic!("{run:?} is not a run") };
        let features = extract(Settings::read(path(parameters), &[]).unwrap(), &path(image), &path(mask));
        let found = columns(&features);
        let mut expected = Csv::read(&format!("pyradiomics/{golden}")).rows;
        expected.retain(|row| {
            !row[0].starts_with("diagnostics_Versions") && !row[0].starts_with("diagnostics_Configuration")
        });
        let names: Vec<&str> = found.iter().map(|(name, _)| *name).collect();
        assert_eq!(names, expected.iter().map(|row| &row[0]).collect::<Vec<_>>(), "{golden}");
        for ((name, found), row) in found.iter().zip(&expected) {
            if [case.as_str(), name] == DECIDED_BY_ROUNDING {
                assert_close(name, &[found.parse().unwrap()], &[row[1].parse().unwrap()], 0.002 / 3.125, 0.0);
                continue;
            }
            tally.count(parameters, agree(found, &row[1]), || format!("{case} {name} is {found}, not {}", row[1]));
        }
    }
    tally.finish("pyradiomics golden runs", 16_355);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn pyradiomics_own_baseline_agrees() {
    let baseline = Csv::read("pyradiomics/baseline/upstream_baseline.csv");
    let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in &baseline.rows {
        let [case, test, mask, settings, column, value] = &row[..] else { panic!("{row:?} is not a baseline row") };
        if !(test == "brain1" && STALE_BASELINE.iter().any(|name| *column == format!("original_shape_{name}"))) {
            runs.entry((case, test, mask, settings)).or_default().push((column, value.parse::<f64>().unwrap()));
        }
    }
    let mut tally = Tally::default();
    for ((case, test, mask, setting), expected) in runs {
        let mut settings = Settings::from_pyradiomics(&format!(r#"{{"setting": {setting}}}"#), &[]).unwrap();
        settings.features = expected.iter().map(|(column, _)| column.replace("original_", "")).collect();
        let (image, mask) =
            (data(&format!("pyradiomics/images/{case}_image.nrrd")), data(&format!("pyradiomics/{mask}")));
        let features = extract(settings, &image, &mask);
        let found = numbers(&features);
        for (column, expected) in expected {
            let found = found.get(column.as_str()).copied().unwrap_or(f64::NAN);
            tally.count(test, is_close(found, expected), || format!("{column} is {found}, not {expected}"));
        }
    }
    tally.finish("pyradiomics baseline", 1344);
}
