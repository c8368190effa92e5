//! The choices in which IBSI, pyradiomics and IBEX differ.

use radiomics_preprocess::Divisor;
use serde::{Deserialize, Serialize};

/// Where the `k`-th smallest of `n` values stands, counting from 1. Percentiles between are interpolated linearly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PercentileRule {
    /// At `(k − 1)/(n − 1)`, as in IBSI, NumPy and R.
    Linear,
    /// At `(k − ½)/n`, as in MATLAB and so in IBEX.
    Hazen,
}

/// The conventions of [`Statistics`](crate::Statistics). The default is IBSI's, which is also pyradiomics's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StatisticsSettings {
    /// The divisor of the variance and of what is derived from it. Skewness and kurtosis always divide by `n`.
    pub variance: Divisor,
    /// The rule for percentiles.
    pub percentiles: PercentileRule,
    /// Added to each value for the energies and the root mean square only: pyradiomics's `voxelArrayShift`.
    pub energy_shift: f64,
}

impl StatisticsSettings {
    /// Variance over `n` and linear percentiles.
    pub const IBSI: Self =
        Self { variance: Divisor::Population, percentiles: PercentileRule::Linear, energy_shift: 0.0 };

    /// Variance over `n − 1` and Hazen's percentiles: the conventions of IBEX and of other MATLAB programs.
    pub const MATLAB: Self = Self { variance: Divisor::Sample, percentiles: PercentileRule::Hazen, ..Self::IBSI };
}

impl Default for StatisticsSettings {
    fn default() -> Self {
        Self::IBSI
    }
}

/// How marching cubes joins the vertices of a region's surface into triangles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Triangulation {
    /// The closed surface that meets IBSI's reference values.
    Ibsi,
    /// pyradiomics's surface. It can have holes where voxels meet only along an edge; its volume is then measured
    /// from one voxel before the start of the region's box, as pyradiomics does.
    Pyradiomics,
}

/// The conventions of [`Morphology`](crate::Morphology). The default is IBSI's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MorphologySettings {
    /// The surface behind the volume and the area.
    pub mesh: Triangulation,
    /// The divisor of the covariance behind the axis lengths.
    pub covariance: Divisor,
}

impl MorphologySettings {
    /// IBSI's surface, and covariance over `n − 1`.
    pub const IBSI: Self = Self { mesh: Triangulation::Ibsi, covariance: Divisor::Sample };

    /// pyradiomics's surface, and covariance over `n`.
    pub const PYRADIOMICS: Self = Self { mesh: Triangulation::Pyradiomics, covariance: Divisor::Population };
}

impl Default for MorphologySettings {
    fn default() -> Self {
        Self::IBSI
    }
}
