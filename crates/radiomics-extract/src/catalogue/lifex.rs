//! LIFEx's names for our features. Its NGLDM is IBSI's NGTDM, and its GLZLM is IBSI's GLSZM.

use super::naming::Class;

pub(super) const CLASSES: &[Class] = &[
    Class {
        name: "HISTO",
        usual: &[
            ("Skewness", "ih_skew"),
            ("Kurtosis", "ih_kurt_plain"),
            ("Entropy_log10", "ih_entropy_log10"),
            ("Energy", "ih_uniformity"),
        ],
        on_request: &[("Entropy_log2", "ih_entropy"), ("ExcessKurtosis", "ih_kurt")],
    },
    Class {
        name: "SHAPE",
        usual: &[("Sphericity", "morph_sphericity"), ("Compacity", "morph_compacity")],
        on_request: &[],
    },
    Class {
        name: "GLCM",
        usual: &[
            ("Homogeneity", "cm_inv_diff"),
            ("Energy", "cm_energy"),
            ("Contrast", "cm_contrast"),
            ("Correlation", "cm_corr"),
            ("Entropy_log10", "cm_joint_entr_log10"),
            ("Dissimilarity", "cm_dissimilarity"),
        ],
        on_request: &[("Entropy_log2", "cm_joint_entr")],
    },
    Class {
        name: "GLRLM",
        usual: &[
            ("SRE", "rlm_sre"),
            ("LRE", "rlm_lre"),
            ("LGRE", "rlm_lgre"),
            ("HGRE", "rlm_hgre"),
            ("SRLGE", "rlm_srlge"),
            ("SRHGE", "rlm_srhge"),
            ("LRLGE", "rlm_lrlge"),
            ("LRHGE", "rlm_lrhge"),
            ("GLNU", "rlm_glnu"),
            ("RLNU", "rlm_rlnu"),
            ("RP", "rlm_r_perc"),
        ],
        on_request: &[],
    },
    Class {
        name: "NGLDM",
        usual: &[("Coarseness", "ngt_coarseness"), ("Contrast", "ngt_contrast")],
        on_request: &[("Busyness", "ngt_busyness")],
    },
    Class {
        name: "GLZLM",
        usual: &[
            ("SZE", "szm_sze"),
            ("LZE", "szm_lze"),
            ("LGZE", "szm_lgze"),
            ("HGZE", "szm_hgze"),
            ("SZLGE", "szm_szlge"),
            ("SZHGE", "szm_szhge"),
            ("LZLGE", "szm_lzlge"),
            ("LZHGE", "szm_lzhge"),
            ("GLNU", "szm_glnu"),
            ("ZLNU", "szm_zsnu"),
            ("ZP", "szm_z_perc"),
        ],
        on_request: &[],
    },
];
