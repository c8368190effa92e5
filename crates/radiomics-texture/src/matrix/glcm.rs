//! The grey level co-occurrence matrix.

use radiomics_core::{Feature, FeatureValue, Unit};

use super::glcm_summary::marginals;
use super::maximal_correlation::maximal_correlation_given;
use super::{Cell, GlcmRules, Summary};
use crate::distribution::Distribution;

/// A grey level co-occurrence matrix: how often a voxel of level `i` has a partner of level `j`.
///
/// In the formulas `p` is the matrix divided by its total, `E` is the expectation under `p`, `k = |i − j|`, and `H` is
/// entropy in bits. A `Glcm` holds at least one pair. [`Texture`](crate::Texture) makes them.
#[derive(Debug, Clone, PartialEq)]
pub struct Glcm {
    /// Of a symmetric matrix, each pair once with the higher level as its row.
    pairs: Vec<Cell>,
    rules: GlcmRules,
    /// The distributions of the row's and the column's level.
    marginals: [Distribution; 2],
    summary: Summary,
}

impl Glcm {
    /// The 25 features of IBSI, then those of other tools.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("cm_joint_max", "GYBY", "Joint maximum", Unit::None, |m| Ok(m.joint_maximum())),
        Feature::ibsi("cm_joint_avg", "60VM", "Joint average", Unit::None, |m| Ok(m.joint_average())),
        Feature::ibsi("cm_joint_var", "UR99", "Joint variance", Unit::None, |m| Ok(m.joint_variance())),
        Feature::ibsi("cm_joint_entr", "TU9B", "Joint entropy", Unit::Bits, |m| Ok(m.joint_entropy())),
        Feature::ibsi("cm_diff_avg", "TF7R", "Difference average", Unit::None, |m| Ok(m.difference_average())),
        Feature::ibsi("cm_diff_var", "D3YU", "Difference variance", Unit::None, |m| Ok(m.difference_variance())),
        Feature::ibsi("cm_diff_entr", "NTRS", "Difference entropy", Unit::Bits, |m| Ok(m.difference_entropy())),
        Feature::ibsi("cm_sum_avg", "ZGXS", "Sum average", Unit::None, |m| Ok(m.sum_average())),
        Feature::ibsi("cm_sum_var", "OEEB", "Sum variance", Unit::None, |m| Ok(m.sum_variance())),
        Feature::ibsi("cm_sum_entr", "P6QZ", "Sum entropy", Unit::Bits, |m| Ok(m.sum_entropy())),
        Feature::ibsi("cm_energy", "8ZQL", "Angular second moment", Unit::None, |m| Ok(m.angular_second_moment())),
        Feature::ibsi("cm_contrast", "ACUI", "Contrast", Unit::None, |m| Ok(m.contrast())),
        Feature::ibsi("cm_dissimilarity", "8S9J", "Dissimilarity", Unit::None, |m| Ok(m.dissimilarity())),
        Feature::ibsi("cm_inv_diff", "IB1Z", "Inverse difference", Unit::None, |m| Ok(m.inverse_difference())),
        Feature::ibsi("cm_inv_diff_norm", "NDRX", "Normalised inverse difference", Unit::None,
            |m| Ok(m.normalised_inverse_difference())),
        Feature::ibsi("cm_inv_diff_mom", "WF0Z", "Inverse difference moment", Unit::None,
            |m| Ok(m.inverse_difference_moment())),
        Feature::ibsi("cm_inv_diff_mom_norm", "1QCO", "Normalised inverse difference moment", Unit::None,
            |m| Ok(m.normalised_inverse_difference_moment())),
        Feature::ibsi("cm_inv_var", "E8JP", "Inverse variance", Unit::None, |m| Ok(m.inverse_variance())),
        Feature::ibsi("cm_corr", "NI2N", "Correlation", Unit::None, Self::correlation),
        Feature::ibsi("cm_auto_corr", "QWB0", "Autocorrelation", Unit::None, |m| Ok(m.autocorrelation())),
        Feature::ibsi("cm_clust_tend", "DG8W", "Cluster tendency", Unit::None, |m| Ok(m.cluster_tendency())),
        Feature::ibsi("cm_clust_shade", "7NFM", "Cluster shade", Unit::None, |m| Ok(m.cluster_shade())),
        Feature::ibsi("cm_clust_prom", "AE86", "Cluster prominence", Unit::None, |m| Ok(m.cluster_prominence())),
        Feature::ibsi("cm_info_corr1", "R8DG", "Information correlation 1", Unit::None,
            Self::information_correlation_1),
        Feature::ibsi("cm_info_corr2", "JN9H", "Information correlation 2", Unit::None,
            |m| Ok(m.information_correlation_2())),
        Feature::other("cm_mcc", "Maximal correlation coefficient", Unit::None, Self::maximal_correlation),
        Feature::other("cm_sum_var_ibex", "Sum variance about the sum entropy", Unit::None,
            |m| Ok(m.sum_variance_about_entropy())),
        Feature::other("cm_var_ibex", "Variance as IBEX defines it", Unit::None, |m| Ok(m.cluster_tendency())),
        Feature::other("cm_joint_entr_log10", "Joint entropy to base 10", Unit::None, |m| Ok(m.joint_entropy_log10())),
        Feature::other("cm_energy_sqrt", "Root of the angular second moment", Unit::None, |m| Ok(m.root_energy())),
    ];

    /// The position in [`Self::FEATURES`] of the one feature that does not follow from a [`Summary`].
    pub(crate) const MAXIMAL_CORRELATION: usize = 25;

    /// Visits the position and formula of each feature that follows from a [`Summary`].
    ///
    /// The visits are written out so that the formulas are inlined, which calls through the table would cost several
    /// times.
    #[inline(always)]
    pub(crate) fn for_each_formula(mut visit: impl FnMut(usize, fn(&Self) -> FeatureValue)) {
        macro_rules! visit {
            ($($feature:literal)*) => {
                let _: [usize; Glcm::FEATURES.len() - 1] = [$($feature),*];
                $(visit($feature, const { Self::FEATURES[$feature].compute });)*
            };
        }
        visit!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 26 27 28 29);
    }

    /// The formulas of a matrix whose cells are not kept, and which therefore has no maximal correlation.
    #[inline(always)]
    pub(crate) fn from_summary(summary: Summary, rules: GlcmRules) -> Self {
        Self { pairs: Vec::new(), rules, marginals: Default::default(), summary }
    }

    /// The matrix of the pairs, if there are any.
    pub(crate) fn new(pairs: Vec<Cell>, rules: GlcmRules) -> Option<Self> {
        let marginals = (!pairs.is_empty()).then(|| marginals(&pairs, rules.symmetric))?;
        Some(Self { summary: Summary::new(&pairs, &marginals, &rules), pairs, rules, marginals })
    }

    /// The entries that are not zero, row by row.
    pub fn cells(&self) -> Vec<Cell> {
        let transposed = if self.rules.symmetric { Cell::transposed(&self.pairs) } else { Vec::new() };
        Cell::add_weighted(&self.pairs, &transposed, 1.0)
    }

    /// Joint maximum (IBSI `GYBY`): `max p`, the share of the commonest pair.
    pub fn joint_maximum(&self) -> f64 {
        self.summary.maximum
    }

    /// Joint average (IBSI `60VM`): `E[i]`.
    pub fn joint_average(&self) -> f64 {
        self.summary.row.mean
    }

    /// Joint variance (IBSI `UR99`): `E[(i − E[i])²]`. pyradiomics calls it sum of squares.
    pub fn joint_variance(&self) -> f64 {
        self.summary.row.variance
    }

    /// Joint entropy (IBSI `TU9B`): `H(i, j) = −Σ p log₂ p`. It grows with the variety of pairs.
    pub fn joint_entropy(&self) -> f64 {
        self.summary.entropy
    }

    /// Difference average (IBSI `TF7R`): `E[k]`.
    pub fn difference_average(&self) -> f64 {
        self.summary.difference.mean
    }

    /// Difference variance (IBSI `D3YU`): `E[(k − E[k])²]`.
    pub fn difference_variance(&self) -> f64 {
        self.summary.difference.variance
    }

    /// Difference entropy (IBSI `NTRS`): `H(k)`.
    pub fn difference_entropy(&self) -> f64 {
        self.summary.difference.entropy
    }

    /// Sum average (IBSI `ZGXS`): `E[i + j]`.
    pub fn sum_average(&self) -> f64 {
        self.summary.sum.mean
    }

    /// Sum variance (IBSI `OEEB`): `E[(i + j − E[i + j])²]`.
    pub fn sum_variance(&self) -> f64 {
        self.summary.sum.variance
    }

    /// Sum entropy (IBSI `P6QZ`): `H(i + j)`.
    pub fn sum_entropy(&self) -> f64 {
        self.summary.sum.entropy
    }

    /// Angular second moment (IBSI `8ZQL`), also called energy: `Σ p²`. It is 1 in a flat region.
    pub fn angular_second_moment(&self) -> f64 {
        self.summary.energy
    }

    /// Contrast (IBSI `ACUI`): `E[k²]`. It is 0 in a flat region and grows as partners differ.
    pub fn contrast(&self) -> f64 {
        self.difference_variance() + self.difference_average().powi(2)
    }

    /// Dissimilarity (IBSI `8S9J`): `E[k]`, the same as the difference average.
    pub fn dissimilarity(&self) -> f64 {
        self.difference_average()
    }

    /// Inverse difference (IBSI `IB1Z`), also called homogeneity: `E[1 / (1 + k)]`.
    pub fn inverse_difference(&self) -> f64 {
        self.summary.closeness[0]
    }

    /// Normalised inverse difference (IBSI `NDRX`): `E[1 / (1 + k / Ng)]`, with `Ng` the region's highest level.
    pub fn normalised_inverse_difference(&self) -> f64 {
        self.summary.closeness[1]
    }

    /// Inverse difference moment (IBSI `WF0Z`): `E[1 / (1 + k²)]`.
    pub fn inverse_difference_moment(&self) -> f64 {
        self.summary.closeness[2]
    }

    /// Normalised inverse difference moment (IBSI `1QCO`): `E[1 / (1 + k² / Ng²)]`.
    pub fn normalised_inverse_difference_moment(&self) -> f64 {
        self.summary.closeness[3]
    }

    /// Inverse variance (IBSI `E8JP`): `Σ p / k²` over `k > 0`.
    pub fn inverse_variance(&self) -> f64 {
        self.summary.closeness[4]
    }

    /// Correlation (IBSI `NI2N`): Pearson's correlation of `i` and `j`.
    ///
    /// # Errors
    /// Undefined if `i` or `j` is constant, where pyradiomics's convention gives 1.
    #[inline]
    pub fn correlation(&self) -> FeatureValue {
        let deviations = (self.summary.row.variance * self.summary.column.variance).sqrt();
        if deviations == 0.0 {
            return self.rules.when_flat(1.0);
        }
        Ok(self.summary.covariance / (deviations + self.rules.epsilon()))
    }

    /// Autocorrelation (IBSI `QWB0`): `E[i j]`.
    pub fn autocorrelation(&self) -> f64 {
        self.summary.covariance + self.summary.row.mean * self.summary.column.mean
    }

    /// Cluster tendency (IBSI `DG8W`): the same as the sum variance. IBEX calls it variance.
    pub fn cluster_tendency(&self) -> f64 {
        self.sum_variance()
    }

    /// Cluster shade (IBSI `7NFM`): `E[(i + j − E[i + j])³]`.
    pub fn cluster_shade(&self) -> f64 {
        self.summary.sum_third_moment
    }

    /// Cluster prominence (IBSI `AE86`): `E[(i + j − E[i + j])⁴]`.
    pub fn cluster_prominence(&self) -> f64 {
        self.summary.sum_fourth_moment
    }

    /// Information correlation 1 (IBSI `R8DG`): `(H(i, j) − H(i) − H(j)) / max(H(i), H(j))`.
    ///
    /// # Errors
    /// Undefined if `i` and `j` are both constant, where pyradiomics's convention gives 0.
    #[inline]
    pub fn information_correlation_1(&self) -> FeatureValue {
        let larger = self.summary.row.entropy.max(self.summary.column.entropy);
        if larger == 0.0 { self.rules.when_flat(0.0) } else { Ok((0.0 - self.mutual_information()) / larger) }
    }

    /// Information correlation 2 (IBSI `JN9H`): `√(1 − exp(−2 (H(i) + H(j) − H(i, j))))`.
    #[inline]
    pub fn information_correlation_2(&self) -> f64 {
        (1.0 - (-2.0 * self.mutual_information()).exp()).sqrt()
    }

    fn mutual_information(&self) -> f64 {
        // Independent levels leave a rounding error here, which a square root would blow up.
        const ROUNDING: f64 = 1e-14;
        let information = self.summary.row.entropy + self.summary.column.entropy - self.summary.entropy;
        if information > ROUNDING { information } else { 0.0 }
    }

    /// Maximal correlation coefficient (pyradiomics's `MCC`): the second singular value of `pᵢⱼ / √(pᵢ pⱼ)`.
    ///
    /// It is the highest correlation that any function of `i` can have with any function of `j`.
    ///
    /// # Errors
    /// Undefined if `i` or `j` is constant, where pyradiomics's convention gives 0, or 1 if the whole region is flat.
    pub fn maximal_correlation(&self) -> FeatureValue {
        maximal_correlation_given(&self.pairs, &self.marginals, &self.rules)
    }

    /// IBEX's sum variance: `E[(i + j − H(i + j))²]`, which follows a misprint in Haralick's paper.
    pub fn sum_variance_about_entropy(&self) -> f64 {
        self.sum_variance() + (self.sum_average() - self.sum_entropy()).powi(2)
    }

    /// LIFEx's entropy: `−Σ p log₁₀ p`.
    pub fn joint_entropy_log10(&self) -> f64 {
        self.joint_entropy() * std::f64::consts::LOG10_2
    }

    /// scikit-image's energy: `√(Σ p²)`.
    pub fn root_energy(&self) -> f64 {
        self.angular_second_moment().sqrt()
    }
}
