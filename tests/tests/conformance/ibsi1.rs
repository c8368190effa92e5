//! IBSI-1: the digital phantom, and configurations A to E on the CT phantom.

use radiomics::extract::Settings;
use radiomics_test_support::{Csv, data};

use crate::tally::Tally;
use crate::{extract, numbers};

const DATA_SETS: [(&str, &str, &str); 6] = [
    ("digital_phantom", "ibsi-phantom", "digital_phantom"),
    ("config_A", "ibsi-a", "ct_phantom"),
    ("config_B", "ibsi-b", "ct_phantom"),
    ("config_C", "ibsi-c", "ct_phantom"),
    ("config_D", "ibsi-d", "ct_phantom"),
    ("config_E", "ibsi-e", "ct_phantom"),
];

/// References are printed to three significant digits, so a result may match either before or after rounding.
fn matches(found: f64, reference: f64, tolerance: f64) -> bool {
    let rounded: f64 = format!("{found:.2e}").parse().unwrap();
    [found, rounded].iter().any(|value| (value - reference).abs() <= tolerance + 1e-9 * reference.abs())
}

/// Calls `check` with the data set, tag, our value and the row number of each row of a reference table.
fn for_each_row(table: &Csv, mut check: impl FnMut(&str, &str, f64, usize)) {
    let (data_sets, tags) = (table.text("dataset"), table.text("tag"));
    for (data_set, preset, phantom) in DATA_SETS {
        let mut settings = Settings::preset(preset).unwrap();
        settings.diagnostics = true;
        let [image, mask] = ["image", "mask"].map(|name| data(&format!("ibsi/images/{phantom}/{name}.nii.gz")));
        let features = extract(settings, &image, &mask);
        let found = numbers(&features);
        for row in (0..tags.len()).filter(|&row| data_sets[row] == data_set) {
            check(data_set, tags[row], found.get(tags[row]).copied().unwrap_or(f64::NAN), row);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn every_reference_value_matches() {
    let table = Csv::read("ibsi/ibsi1_reference.csv");
    let (families, values, tolerances) = (table.text("family"), table.numbers("value"), table.numbers("tolerance"));
    let mut tally = Tally::default();
    for_each_row(&table, |data_set, tag, found, row| {
        let (reference, tolerance) = (values[row], tolerances[row]);
        if reference.is_nan() {
            return assert!(found.is_finite(), "{data_set} {tag} has no reference, but it must have a value");
        }
        let group = format!("{data_set}, {}", families[row]);
        tally.count(&group, matches(found, reference, tolerance), || {
            format!("{tag} is {found}, not {reference} ± {tolerance}")
        });
    });
    tally.finish("IBSI-1", 2104);
}
