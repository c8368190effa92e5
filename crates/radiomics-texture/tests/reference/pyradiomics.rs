//! pyradiomics's own values for random regions and settings, as printed by `tests/data/pyradiomics.py`.

use ndarray::Array3;
use radiomics_test_support::numbers;
use radiomics_texture::{Aggregation, Axis, Convention, Distances, Family, Texture, TextureSettings, Weighting};
use serde_json::Value;

use crate::discretised;

/// Each class, with the tags of its features in the alphabetical order of pyradiomics's names.
pub(crate) const CLASSES: [(&str, Family, &str); 5] = [
    (
        "glcm",
        Family::Glcm,
        "cm_auto_corr cm_clust_prom cm_clust_shade cm_clust_tend cm_contrast cm_corr cm_diff_avg cm_diff_entr \
         cm_diff_var cm_inv_diff cm_inv_diff_mom cm_inv_diff_mom_norm cm_inv_diff_norm cm_info_corr1 cm_info_corr2 \
         cm_inv_var cm_joint_avg cm_energy cm_joint_entr cm_mcc cm_joint_max cm_sum_avg cm_sum_entr cm_joint_var",
    ),
    (
        "glrlm",
        Family::Glrlm,
        "rlm_glnu rlm_glnu_norm rlm_gl_var rlm_hgre rlm_lre rlm_lrhge rlm_lrlge rlm_lgre rlm_rl_entr rlm_rlnu \
         rlm_rlnu_norm rlm_r_perc rlm_rl_var rlm_sre rlm_srhge rlm_srlge",
    ),
    (
        "glszm",
        Family::Glszm,
        "szm_glnu szm_glnu_norm szm_gl_var szm_hgze szm_lze szm_lzhge szm_lzlge szm_lgze szm_zsnu szm_zsnu_norm \
         szm_sze szm_szhge szm_szlge szm_zs_entr szm_z_perc szm_zs_var",
    ),
    (
        "gldm",
        Family::Ngldm,
        "ngl_dc_entr ngl_dcnu ngl_dcnu_norm ngl_dc_var ngl_glnu ngl_gl_var ngl_hgce ngl_hde ngl_hdhge ngl_hdlge \
         ngl_lgce ngl_lde ngl_ldhge ngl_ldlge",
    ),
    ("ngtdm", Family::Ngtdm, "ngt_busyness ngt_coarseness ngt_complexity ngt_contrast ngt_strength"),
];

fn settings(case: &Value) -> (TextureSettings, Aggregation) {
    let distances: Vec<u32> = serde_json::from_value(case["distances"].clone()).unwrap();
    let settings = TextureSettings {
        convention: Convention::Pyradiomics,
        distances: Distances::new(distances).unwrap(),
        symmetric: case["symmetricalGLCM"] == true,
        weighting: serde_json::from_value(case["weightingNorm"].clone()).unwrap_or(Weighting::None),
        slice_axis: [Axis::Z, Axis::Y, Axis::X][case["force2Ddimension"].as_u64().unwrap() as usize],
        dependence_tolerance: case["gldm_a"].as_u64().unwrap() as u16,
        level_count: None,
    };
    let aggregation = match (case["force2D"] == true, case["weightingNorm"].is_null()) {
        (false, true) => Aggregation::Averaged3d,
        (false, false) => Aggregation::Merged3d,
        (true, true) => Aggregation::Averaged2_5d,
        (true, false) => Aggregation::Merged2_5d,
    };
    (settings, aggregation)
}

/// The tolerance to which pyradiomics's results are matched.
pub(crate) fn agrees(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-6 * expected.abs() + 1e-9 || (found.is_nan() && expected.is_nan())
}

#[test]
fn random_regions_match() {
    let mut mismatches = Vec::new();
    for (number, line) in include_str!("../data/pyradiomics.jsonl").lines().enumerate() {
        let case: Value = serde_json::from_str(line).unwrap();
        let shape: [usize; 3] = serde_json::from_value(case["shape"].clone()).unwrap();
        let levels = Array3::from_shape_vec(shape, serde_json::from_value(case["levels"].clone()).unwrap()).unwrap();
        let region = discretised(&levels, serde_json::from_value(case["spacing"].clone()).unwrap());
        let (settings, aggregation) = settings(&case);
        let texture = Texture::new(&region, &settings);
        for (class, family, tags) in CLASSES.into_iter().filter(|(class, ..)| !case[class].is_null()) {
            let tags: Vec<&str> = tags.split(' ').collect();
            let found = texture.features(family, aggregation, &tags);
            // Without any matrix pyradiomics gives NaN for most features, and an empty sum for the rest.
            let expected = numbers(&case[class]);
            let expected = if expected[0].is_nan() { vec![f64::NAN; tags.len()] } else { expected };
            for ((tag, found), expected) in tags.iter().zip(found).zip(expected) {
                if !agrees(found.unwrap_or(f64::NAN), expected) {
                    mismatches.push(format!("case {number} {tag}: {found:?}, not {expected}"));
                }
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
