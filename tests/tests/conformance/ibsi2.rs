//! IBSI-2 phase 2: statistics of the filtered CT phantom.

use radiomics::extract::Settings;
use radiomics_test_support::{Csv, data};

use crate::tally::Tally;
use crate::{extract, numbers};

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn every_phase_2_value_matches() {
    let table = Csv::read("ibsi/ibsi2_phase2_reference.csv");
    let (tests, tags) = (table.text("test"), table.text("tag"));
    let (values, tolerances) = (table.numbers("value"), table.numbers("tolerance"));
    let [image, mask] = ["image", "mask"].map(|name| data(&format!("ibsi/images/ct_phantom/{name}.nii.gz")));
    let mut tally = Tally::default();
    for settings in [include_str!("ibsi2_a.toml"), include_str!("ibsi2_b.toml")] {
        let features = extract(Settings::from_toml(settings).unwrap(), &image, &mask);
        let found = numbers(&features);
        for row in (0..tests.len()).filter(|&row| !values[row].is_nan()) {
            let (test, tag, reference, tolerance) = (tests[row], tags[row], values[row], tolerances[row]);
            if let Some(found) = found.get(format!("{test}_{tag}").as_str()) {
                tally.count(test, (found - reference).abs() <= tolerance, || {
                    format!("{tag} is {found}, not {reference} ± {tolerance}")
                });
            }
        }
    }
    tally.finish("IBSI-2 phase 2", 323);
}
