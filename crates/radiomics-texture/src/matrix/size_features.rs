//! IBSI's names for the features of the run, zone, distance and dependence matrices.

use radiomics_core::{Feature, Unit};

use super::{Gldzm, Glrlm, Glszm, Ngldm};

/// A table of features from lines of tag, IBSI code, name, unit and formula.
macro_rules! features {
    ($($tag:literal $code:literal $name:literal $unit:ident $formula:ident,)*) => {
        &[$(Feature::ibsi($tag, $code, $name, Unit::$unit, |matrix| Ok(matrix.$formula()))),*]
    };
}

impl Glrlm {
    /// The 16 features of IBSI.
    pub const FEATURES: &[Feature<Self>] = features! {
        "rlm_sre" "22OV" "Short runs emphasis" None small_emphasis,
        "rlm_lre" "W4KF" "Long runs emphasis" None large_emphasis,
        "rlm_lgre" "V3SW" "Low grey level run emphasis" None low_grey_level_emphasis,
        "rlm_hgre" "G3QZ" "High grey level run emphasis" None high_grey_level_emphasis,
        "rlm_srlge" "HTZT" "Short run low grey level emphasis" None small_low_grey_level_emphasis,
        "rlm_srhge" "GD3A" "Short run high grey level emphasis" None small_high_grey_level_emphasis,
        "rlm_lrlge" "IVPO" "Long run low grey level emphasis" None large_low_grey_level_emphasis,
        "rlm_lrhge" "3KUM" "Long run high grey level emphasis" None large_high_grey_level_emphasis,
        "rlm_glnu" "R5YN" "Grey level non-uniformity" None grey_level_non_uniformity,
        "rlm_glnu_norm" "OVBL" "Normalised grey level non-uniformity" None normalised_grey_level_non_uniformity,
        "rlm_rlnu" "W92Y" "Run length non-uniformity" None size_non_uniformity,
        "rlm_rlnu_norm" "IC23" "Normalised run length non-uniformity" None normalised_size_non_uniformity,
        "rlm_r_perc" "9ZK5" "Run percentage" None percentage,
        "rlm_gl_var" "8CE5" "Grey level variance" None grey_level_variance,
        "rlm_rl_var" "SXLW" "Run length variance" None size_variance,
        "rlm_rl_entr" "HJ9O" "Run entropy" Bits entropy,
    };
}

impl Glszm {
    /// The 16 features of IBSI.
    pub const FEATURES: &[Feature<Self>] = features! {
        "szm_sze" "5QRC" "Small zone emphasis" None small_emphasis,
        "szm_lze" "48P8" "Large zone emphasis" None large_emphasis,
        "szm_lgze" "XMSY" "Low grey level emphasis" None low_grey_level_emphasis,
        "szm_hgze" "5GN9" "High grey level emphasis" None high_grey_level_emphasis,
        "szm_szlge" "5RAI" "Small zone low grey level emphasis" None small_low_grey_level_emphasis,
        "szm_szhge" "HW1V" "Small zone high grey level emphasis" None small_high_grey_level_emphasis,
        "szm_lzlge" "YH51" "Large zone low grey level emphasis" None large_low_grey_level_emphasis,
        "szm_lzhge" "J17V" "Large zone high grey level emphasis" None large_high_grey_level_emphasis,
        "szm_glnu" "JNSA" "Grey level non-uniformity" None grey_level_non_uniformity,
        "szm_glnu_norm" "Y1RO" "Normalised grey level non-uniformity" None normalised_grey_level_non_uniformity,
        "szm_zsnu" "4JP3" "Zone size non-uniformity" None size_non_uniformity,
        "szm_zsnu_norm" "VB3A" "Normalised zone size non-uniformity" None normalised_size_non_uniformity,
        "szm_z_perc" "P30P" "Zone percentage" None percentage,
        "szm_gl_var" "BYLV" "Grey level variance" None grey_level_variance,
        "szm_zs_var" "3NSA" "Zone size variance" None size_variance,
        "szm_zs_entr" "GU8N" "Zone size entropy" Bits entropy,
    };
}

impl Gldzm {
    /// The 16 features of IBSI.
    pub const FEATURES: &[Feature<Self>] = features! {
        "dzm_sde" "0GBI" "Small distance emphasis" None small_emphasis,
        "dzm_lde" "MB4I" "Large distance emphasis" None large_emphasis,
        "dzm_lgze" "S1RA" "Low grey level emphasis" None low_grey_level_emphasis,
        "dzm_hgze" "K26C" "High grey level emphasis" None high_grey_level_emphasis,
        "dzm_sdlge" "RUVG" "Small distance low grey level emphasis" None small_low_grey_level_emphasis,
        "dzm_sdhge" "DKNJ" "Small distance high grey level emphasis" None small_high_grey_level_emphasis,
        "dzm_ldlge" "A7WM" "Large distance low grey level emphasis" None large_low_grey_level_emphasis,
        "dzm_ldhge" "KLTH" "Large distance high grey level emphasis" None large_high_grey_level_emphasis,
        "dzm_glnu" "VFT7" "Grey level non-uniformity" None grey_level_non_uniformity,
        "dzm_glnu_norm" "7HP3" "Normalised grey level non-uniformity" None normalised_grey_level_non_uniformity,
        "dzm_zdnu" "V294" "Zone distance non-uniformity" None size_non_uniformity,
        "dzm_zdnu_norm" "IATH" "Normalised zone distance non-uniformity" None normalised_size_non_uniformity,
        "dzm_z_perc" "VIWW" "Zone percentage" None percentage,
        "dzm_gl_var" "QK93" "Grey level variance" None grey_level_variance,
        "dzm_zd_var" "7WT1" "Zone distance variance" None size_variance,
        "dzm_zd_entr" "GBDU" "Zone distance entropy" Bits entropy,
    };
}

impl Ngldm {
    /// The 17 features of IBSI.
    pub const FEATURES: &[Feature<Self>] = features! {
        "ngl_lde" "SODN" "Low dependence emphasis" None small_emphasis,
        "ngl_hde" "IMOQ" "High dependence emphasis" None large_emphasis,
        "ngl_lgce" "TL9H" "Low grey level count emphasis" None low_grey_level_emphasis,
        "ngl_hgce" "OAE7" "High grey level count emphasis" None high_grey_level_emphasis,
        "ngl_ldlge" "EQ3F" "Low dependence low grey level emphasis" None small_low_grey_level_emphasis,
        "ngl_ldhge" "JA6D" "Low dependence high grey level emphasis" None small_high_grey_level_emphasis,
        "ngl_hdlge" "NBZI" "High dependence low grey level emphasis" None large_low_grey_level_emphasis,
        "ngl_hdhge" "9QMG" "High dependence high grey level emphasis" None large_high_grey_level_emphasis,
        "ngl_glnu" "FP8K" "Grey level non-uniformity" None grey_level_non_uniformity,
        "ngl_glnu_norm" "5SPA" "Normalised grey level non-uniformity" None normalised_grey_level_non_uniformity,
        "ngl_dcnu" "Z87G" "Dependence count non-uniformity" None size_non_uniformity,
        "ngl_dcnu_norm" "OKJI" "Normalised dependence count non-uniformity" None normalised_size_non_uniformity,
        "ngl_dc_perc" "6XV8" "Dependence count percentage" None percentage,
        "ngl_gl_var" "1PFV" "Grey level variance" None grey_level_variance,
        "ngl_dc_var" "DNX2" "Dependence count variance" None size_variance,
        "ngl_dc_entr" "FCBV" "Dependence count entropy" Bits entropy,
        "ngl_dc_energy" "CAS9" "Dependence count energy" None energy,
    };
}
