//! The co-occurrence measures that are mapped. Their formulas are those of the [`Glcm`].

use crate::Glcm;

/// The co-occurrences of one window.
pub(super) struct WindowGlcm {
    pub(super) glcm: Glcm,
    /// The variance among the probabilities of all differences that the levels allow.
    pub(super) variance_of_difference_shares: f64,
}

/// A map's name, and its value for a window.
pub(super) type Measure = (&'static str, fn(&WindowGlcm) -> f64);

const ENTROPY: Measure = ("entropy", |window| window.glcm.joint_entropy());
const ENERGY: Measure = ("energy", |window| window.glcm.angular_second_moment());
const INERTIA: Measure = ("inertia", |window| window.glcm.contrast());
const IDM: Measure = ("idm", |window| window.glcm.inverse_difference_moment());
const INFO_1: Measure = ("info1", |window| window.glcm.information_correlation_1().unwrap_or(0.0));
const INFO_2: Measure = ("info2", |window| window.glcm.information_correlation_2());
const SUM_AVERAGE: Measure = ("sum_average", |window| window.glcm.sum_average());
const SUM_VARIANCE: Measure = ("sum_variance", |window| window.glcm.sum_variance());
const SUM_ENTROPY: Measure = ("sum_entropy", |window| window.glcm.sum_entropy());
const DIFFERENCE_ENTROPY: Measure = ("difference_entropy", |window| window.glcm.difference_entropy());

/// Haralick's measures, in the order of the studies that map them.
pub(super) const MEASURES: [Measure; 13] = [
    ENTROPY,
    ENERGY,
    INERTIA,
    IDM,
    ("correlation", |window| {
        window.glcm.correlation().ok().filter(|_| window.glcm.joint_variance() > 1e-4).unwrap_or(0.0)
    }),
    INFO_1,
    INFO_2,
    SUM_AVERAGE,
    SUM_VARIANCE,
    SUM_ENTROPY,
    ("difference_average", |window| window.glcm.difference_average()),
    ("difference_variance", |window| window.glcm.difference_variance()),
    DIFFERENCE_ENTROPY,
];

/// What the `collageradiomics` package computes, in its order but under the right names.
pub(super) const PACKAGE_MEASURES: [Measure; 13] = [
    ENERGY,
    INERTIA,
    ("correlation", |window| window.glcm.correlation().unwrap_or(1.0)),
    ("variance", |window| window.glcm.joint_variance()),
    IDM,
    SUM_AVERAGE,
    SUM_VARIANCE,
    SUM_ENTROPY,
    ENTROPY,
    ("difference_variance", |window| window.variance_of_difference_shares),
    DIFFERENCE_ENTROPY,
    INFO_1,
    INFO_2,
];
