//! The IBSI digital phantom (Alex Zwanenburg for IBSI, CC BY 4.0).

use ndarray::array;
use radiomics_core::DiscretisedRegion;
use radiomics_test_support::Csv;
use radiomics_texture::{Aggregation, Family, Texture, TextureSettings};

use crate::{discretised, values};

fn phantom() -> DiscretisedRegion {
    let levels = array![
        [[1, 4, 4, 1, 1], [1, 4, 6, 1, 1], [4, 1, 6, 4, 1], [4, 4, 6, 4, 1]],
        [[1, 4, 4, 1, 1], [1, 1, 6, 1, 1], [0, 1, 3, 1, 1], [4, 4, 6, 1, 1]],
        [[1, 4, 4, 0, 0], [1, 1, 1, 1, 1], [1, 1, 0, 1, 1], [1, 1, 6, 1, 1]],
        [[1, 4, 4, 0, 0], [1, 1, 1, 1, 1], [1, 1, 1, 1, 1], [1, 1, 6, 1, 1]],
    ];
    discretised(&levels, [2.0; 3])
}

/// IBSI publishes three significant digits.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap()
}

#[test]
fn a_published_value_of_each_family_matches() {
    let phantom = phantom();
    let texture = Texture::new(&phantom, &TextureSettings::default());
    for (family, tag, published) in [
        (Family::Glcm, "cm_contrast", 5.32),
        (Family::Glrlm, "rlm_lrhge", 17.6),
        (Family::Glszm, "szm_lze", 550.0),
        (Family::Gldzm, "dzm_zd_entr", 1.92),
        (Family::Ngtdm, "ngt_complexity", 13.5),
        (Family::Ngldm, "ngl_dc_var", 22.1),
    ] {
        assert_eq!(texture.features(family, Aggregation::Averaged3d, &[tag])[0].map(rounded), Ok(published), "{tag}");
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn every_published_value_and_code_matches() {
    let table = Csv::read("ibsi/ibsi1_reference.csv");
    let (sets, tags, codes) = (table.text("dataset"), table.text("tag"), table.text("ibsi_code"));
    let published = table.numbers("value");
    let phantom = phantom();
    let texture = Texture::new(&phantom, &TextureSettings::default());
    let mut matched = std::collections::HashSet::new();
    for (family, aggregation) in Family::ALL.into_iter().flat_map(|family| Aggregation::ALL.map(|a| (family, a))) {
        let features = family.features().into_iter().zip(values(&texture, family, aggregation));
        for (feature, value) in features.filter(|(feature, _)| feature.ibsi_code.is_some()) {
            let column = format!("{}_{}", feature.tag, aggregation.suffix(family));
            let row = (0..tags.len()).find(|&row| sets[row] == "digital_phantom" && tags[row] == column).unwrap();
            assert_eq!((feature.ibsi_code, rounded(value)), (Some(codes[row]), published[row]), "{column}");
            matched.insert(row);
        }
    }
    assert_eq!(matched.len(), (25 + 16) * 6 + (16 + 16 + 5 + 17) * 3);
}
