use radiomics_core::FeatureValue;
use radiomics_features::{Statistics, StatisticsSettings};
use serde::{Deserialize, Serialize};

/// One number that sums up a map over a region. `mₖ` is the mean of the `k`-th power of the deviations from the mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Statistic {
    /// The mean.
    Mean,
    /// The median.
    Median,
    /// The standard deviation, with divisor n − 1.
    Sd,
    /// `m₃ / m₂^1.5`; 0 for a constant map.
    Skewness,
    /// `m₄ / m₂²`, which is 3 for a normal distribution; 0 for a constant map.
    Kurtosis,
    /// The least value.
    Min,
    /// The greatest value.
    Max,
}

impl Statistic {
    /// The five that the studies of texture maps report.
    pub const USUAL: [Self; 5] = [Self::Mean, Self::Median, Self::Sd, Self::Skewness, Self::Kurtosis];

    /// The five that IBEX reports for its local maps.
    pub const IBEX: [Self; 5] = [Self::Max, Self::Median, Self::Min, Self::Mean, Self::Sd];

    /// The end of a column's name, as in `laws_e5l5_median`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Sd => "sd",
            Self::Skewness => "skewness",
            Self::Kurtosis => "kurtosis",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

/// Each of the statistics of a map's values. Values that are NaN, for want of a neighbour's intensity, are left out.
///
/// ```
/// # use radiomics_texture::maps::{Statistic, summarise};
/// let summary = summarise(vec![1.0, f64::NAN, 3.0, 5.0], &Statistic::USUAL);
/// assert_eq!(summary, [3.0, 3.0, 2.0, 0.0, 1.5].map(Ok));
/// ```
pub fn summarise(mut values: Vec<f64>, statistics: &[Statistic]) -> Vec<FeatureValue> {
    values.retain(|value| !value.is_nan());
    let sample = Statistics::new(values).with_settings(StatisticsSettings::MATLAB);
    let value = |statistic: &Statistic| match statistic {
        Statistic::Mean => sample.mean(),
        Statistic::Median => sample.median(),
        Statistic::Sd => sample.standard_deviation(),
        Statistic::Skewness => sample.skewness(),
        Statistic::Kurtosis => sample.kurtosis(),
        Statistic::Min => sample.minimum(),
        Statistic::Max => sample.maximum(),
    };
    statistics.iter().map(value).collect()
}
