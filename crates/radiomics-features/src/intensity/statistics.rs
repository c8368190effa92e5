//! First-order statistics of a list of intensities.

use std::sync::OnceLock;

use radiomics_core::{Feature, FeatureValue, GeometryError, Patch, Region, Undefined, Unit, quantile_of_sorted};

use super::sample::{EMPTY, Sample};
use crate::{PercentileRule, StatisticsSettings, finite, ratio, variance_over};

/// The intensity-based statistics of a region (IBSI `UHIW`), or of any list of numbers.
///
/// Below, `x` runs over the `n` values, `μ` is their mean, `mₖ` the mean of `(x − μ)ᵏ` and `Pq` a percentile. Every
/// feature is undefined if the list is empty or holds a NaN or an infinity.
///
/// ```
/// # use radiomics_features::{Statistics, StatisticsSettings};
/// let statistics = Statistics::new(vec![1.0, 2.0, 6.0]);
/// assert_eq!(statistics.median(), Ok(2.0));
/// assert_eq!(statistics.with_settings(StatisticsSettings::MATLAB).variance(), Ok(7.0));
/// assert!(Statistics::new(vec![1.0, f64::NAN]).mean().is_err());
/// ```
#[derive(Debug, Clone)]
pub struct Statistics {
    sample: Result<Sample, Undefined>,
    settings: StatisticsSettings,
    voxel_volume_mm3: Option<f64>,
    /// `m₂`, `m₃`, `m₄` and the mean of `|x − μ|`.
    moments: OnceLock<[f64; 4]>,
    /// P10, P25, P50, P75 and P90.
    percentiles: OnceLock<[f64; 5]>,
}

#[allow(clippy::missing_errors_doc, reason = "the type and each feature say when a value is undefined")]
impl Statistics {
    /// IBSI's 18 statistics, then those of other tools.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("stat_mean", "Q4LE", "Mean", Unit::Intensity, Self::mean),
        Feature::ibsi("stat_var", "ECT3", "Variance", Unit::IntensitySquared, Self::variance),
        Feature::ibsi("stat_skew", "KE2A", "Skewness", Unit::None, Self::skewness),
        Feature::ibsi("stat_kurt", "IPH6", "Excess kurtosis", Unit::None, Self::excess_kurtosis),
        Feature::ibsi("stat_median", "Y12H", "Median", Unit::Intensity, Self::median),
        Feature::ibsi("stat_min", "1GSF", "Minimum", Unit::Intensity, Self::minimum),
        Feature::ibsi("stat_p10", "QG58", "10th percentile", Unit::Intensity, |s| s.percentile(10.0)),
        Feature::ibsi("stat_p90", "8DWT", "90th percentile", Unit::Intensity, |s| s.percentile(90.0)),
        Feature::ibsi("stat_max", "84IY", "Maximum", Unit::Intensity, Self::maximum),
        Feature::ibsi("stat_iqr", "SALO", "Interquartile range", Unit::Intensity, Self::interquartile_range),
        Feature::ibsi("stat_range", "2OJQ", "Range", Unit::Intensity, Self::range),
        Feature::ibsi("stat_mad", "4FUA", "Mean absolute deviation", Unit::Intensity, Self::mean_absolute_deviation),
        Feature::ibsi("stat_rmad", "1128", "Robust mean absolute deviation", Unit::Intensity,
            Self::robust_mean_absolute_deviation),
        Feature::ibsi("stat_medad", "N72L", "Median absolute deviation", Unit::Intensity,
            Self::mean_deviation_from_median),
        Feature::ibsi("stat_cov", "7TET", "Coefficient of variation", Unit::None, Self::coefficient_of_variation),
        Feature::ibsi("stat_qcod", "9S40", "Quartile coefficient of dispersion", Unit::None, Self::quartile_dispersion),
        Feature::ibsi("stat_energy", "N8CA", "Energy", Unit::IntensitySquared, Self::energy),
        Feature::ibsi("stat_rms", "5ZWQ", "Root mean square", Unit::Intensity, Self::root_mean_square),
        Feature::other("stat_sd", "Standard deviation", Unit::Intensity, Self::standard_deviation),
        Feature::other("stat_kurt_plain", "Kurtosis", Unit::None, Self::kurtosis),
        Feature::other("stat_total_energy", "Total energy", Unit::Other("intensity²·mm³"), Self::total_energy),
        Feature::other("stat_mean_square", "Mean square", Unit::IntensitySquared, Self::mean_square),
        Feature::other("stat_median_dev", "Median deviation from the median", Unit::Intensity,
            Self::median_deviation_from_median),
        Feature::other("stat_p25", "25th percentile", Unit::Intensity, |s| s.percentile(25.0)),
        Feature::other("stat_p75", "75th percentile", Unit::Intensity, |s| s.percentile(75.0)),
        Feature::other("stat_smoothness", "Smoothness", Unit::None, Self::smoothness),
    ];

    /// The statistics of a list, by IBSI's conventions.
    pub fn new(values: Vec<f64>) -> Self {
        Self::of_sample(Sample::new(values))
    }

    /// The statistics of a region's voxels, by IBSI's conventions.
    ///
    /// # Errors
    /// Fails if the patch does not cover the region.
    pub fn of_region(patch: &Patch, region: &Region) -> Result<Self, GeometryError> {
        Ok(Self::new(patch.values_in(region)?).with_voxel_volume(region.grid().voxel_volume_mm3()))
    }

    pub(super) fn of_sample(sample: Result<Sample, Undefined>) -> Self {
        let settings = StatisticsSettings::IBSI;
        Self { sample, settings, voxel_volume_mm3: None, moments: OnceLock::new(), percentiles: OnceLock::new() }
    }

    /// The same values under other conventions.
    pub fn with_settings(self, settings: StatisticsSettings) -> Self {
        Self { settings, percentiles: OnceLock::new(), ..self }
    }

    /// The same values with the volume that each stands for, which only [`Self::total_energy`] needs.
    pub fn with_voxel_volume(self, voxel_volume_mm3: f64) -> Self {
        Self { voxel_volume_mm3: Some(voxel_volume_mm3), ..self }
    }

    /// Replaces the values and keeps the settings. It reuses the memory, which suits the windows of a voxel map.
    pub fn refill(&mut self, values: impl IntoIterator<Item = f64>) {
        let mut buffer = std::mem::replace(&mut self.sample, Err(EMPTY)).map_or(Vec::new(), Sample::into_buffer);
        buffer.clear();
        buffer.extend(values);
        (self.sample, self.moments, self.percentiles) = (Sample::new(buffer), OnceLock::new(), OnceLock::new());
    }

    /// Mean (IBSI `Q4LE`): `μ = Σx / n`.
    pub fn mean(&self) -> FeatureValue {
        finite(self.sample()?.mean)
    }

    /// Variance (IBSI `ECT3`): `m₂`, or `m₂ · n/(n − 1)` if the settings say so.
    pub fn variance(&self) -> FeatureValue {
        variance_over(self.settings.variance, self.moments()?[0], self.sample()?.count)
    }

    /// The square root of the [variance](Self::variance).
    pub fn standard_deviation(&self) -> FeatureValue {
        Ok(self.variance()?.sqrt())
    }

    /// Skewness (IBSI `KE2A`): `m₃ / m₂^1.5`; 0 if all values are equal.
    pub fn skewness(&self) -> FeatureValue {
        self.unless_constant(|[m2, m3, ..]| m3 / (m2 * m2.sqrt()))
    }

    /// Excess kurtosis (IBSI `IPH6`): `m₄ / m₂² − 3`, which is 0 for a normal distribution; 0 if all values are equal.
    pub fn excess_kurtosis(&self) -> FeatureValue {
        self.unless_constant(|[m2, _, m4, _]| m4 / (m2 * m2) - 3.0)
    }

    /// The kurtosis of pyradiomics and MATLAB: `m₄ / m₂²`, which is 3 for a normal distribution; 0 if all values are
    /// equal.
    pub fn kurtosis(&self) -> FeatureValue {
        self.unless_constant(|[m2, _, m4, _]| m4 / (m2 * m2))
    }

    /// Median (IBSI `Y12H`): `P50`.
    pub fn median(&self) -> FeatureValue {
        self.percentile(50.0)
    }

    /// Minimum (IBSI `1GSF`).
    pub fn minimum(&self) -> FeatureValue {
        Ok(self.sample()?.min)
    }

    /// Maximum (IBSI `84IY`).
    pub fn maximum(&self) -> FeatureValue {
        Ok(self.sample()?.max)
    }

    /// The value below which `percent` of the values lie (IBSI `QG58` for 10, `8DWT` for 90), by the settings' rule.
    /// Undefined unless `percent` is from 0 to 100.
    pub fn percentile(&self, percent: f64) -> FeatureValue {
        const USUAL: [f64; 5] = [10.0, 25.0, 50.0, 75.0, 90.0];
        let (sample, rule) = (self.sample()?, self.settings.percentiles);
        if let Some(index) = USUAL.iter().position(|&usual| usual == percent) {
            finite(self.percentiles.get_or_init(|| percentiles::<5, 10>(sample, rule, USUAL))[index])
        } else if (0.0..=100.0).contains(&percent) {
            finite(percentiles::<1, 2>(sample, rule, [percent])[0])
        } else {
            Err(Undefined("a percentile must be from 0 to 100"))
        }
    }

    /// Interquartile range (IBSI `SALO`): `P75 − P25`.
    pub fn interquartile_range(&self) -> FeatureValue {
        finite(self.percentile(75.0)? - self.percentile(25.0)?)
    }

    /// Range (IBSI `2OJQ`): the maximum less the minimum.
    pub fn range(&self) -> FeatureValue {
        finite(self.maximum()? - self.minimum()?)
    }

    /// Mean absolute deviation (IBSI `4FUA`): the mean of `|x − μ|`.
    pub fn mean_absolute_deviation(&self) -> FeatureValue {
        finite(self.moments()?[3])
    }

    /// Robust mean absolute deviation (IBSI `1128`): the mean absolute deviation of the values from P10 to P90, about
    /// their own mean. Undefined if there are none, as with two different values.
    pub fn robust_mean_absolute_deviation(&self) -> FeatureValue {
        const NONE_BETWEEN: Undefined = Undefined("no value lies between the 10th and the 90th percentile");
        let (sample, low, high) = (self.sample()?, self.percentile(10.0)?, self.percentile(90.0)?);
        let if_between = |x: f64, term: f64| if (x >= low) & (x <= high) { term } else { 0.0 };
        let [count, total] = sample.sums(|x| [if_between(x, 1.0), if_between(x, x - low)]);
        let mean = low + ratio(total, count, NONE_BETWEEN)?;
        finite(sample.sums(|x| [if_between(x, (x - mean).abs())])[0] / count)
    }

    /// What IBSI calls the median absolute deviation (`N72L`): the **mean** of `|x − P50|`.
    pub fn mean_deviation_from_median(&self) -> FeatureValue {
        let median = self.median()?;
        finite(self.sample()?.means(|x| [(x - median).abs()])[0])
    }

    /// The median absolute deviation of IBEX and of the textbooks: the median of `|x − P50|`.
    pub fn median_deviation_from_median(&self) -> FeatureValue {
        Self::of_sample(self.sample()?.distances_from(self.median()?)).median()
    }

    /// Coefficient of variation (IBSI `7TET`): the standard deviation over `μ`. Undefined if `μ` is 0.
    pub fn coefficient_of_variation(&self) -> FeatureValue {
        ratio(self.standard_deviation()?, self.mean()?, Undefined("the mean is 0"))
    }

    /// Quartile coefficient of dispersion (IBSI `9S40`): `(P75 − P25) / (P75 + P25)`. Undefined if that sum is 0.
    pub fn quartile_dispersion(&self) -> FeatureValue {
        let (lower, upper) = (self.percentile(25.0)?, self.percentile(75.0)?);
        ratio(upper - lower, upper + lower, Undefined("the quartiles add up to 0"))
    }

    /// Energy (IBSI `N8CA`): `Σ(x + c)²`, where `c` is the settings' energy shift.
    pub fn energy(&self) -> FeatureValue {
        let shift = self.settings.energy_shift;
        finite(self.sample()?.sums(|x| [(x + shift) * (x + shift)])[0])
    }

    /// pyradiomics's total energy: the [energy](Self::energy) times the volume of a voxel, if that is known.
    pub fn total_energy(&self) -> FeatureValue {
        finite(self.energy()? * self.voxel_volume_mm3.ok_or(Undefined("the volume of a voxel is not known"))?)
    }

    /// IBEX's normalised energy: the [energy](Self::energy) over `n`.
    pub fn mean_square(&self) -> FeatureValue {
        Ok(self.energy()? / self.sample()?.count as f64)
    }

    /// Root mean square (IBSI `5ZWQ`): the square root of the [mean square](Self::mean_square).
    pub fn root_mean_square(&self) -> FeatureValue {
        Ok(self.mean_square()?.sqrt())
    }

    /// The smoothness of an 8-bit picture: `1 − 1/(1 + variance/255²)`. It is 0 if flat, and grows with roughness.
    pub fn smoothness(&self) -> FeatureValue {
        let variance = self.variance()?;
        Ok(variance / (255.0 * 255.0 + variance))
    }

    fn sample(&self) -> Result<&Sample, Undefined> {
        self.sample.as_ref().map_err(|&reason| reason)
    }

    fn moments(&self) -> Result<[f64; 4], Undefined> {
        let sample = self.sample()?;
        let (mean, powers) = (sample.mean, |d: f64| [d * d, d * d * d, (d * d) * (d * d), d.abs()]);
        Ok(*self.moments.get_or_init(|| sample.means(move |x| powers(x - mean))))
    }

    fn unless_constant(&self, of_moments: impl Fn([f64; 4]) -> f64) -> FeatureValue {
        if self.range()? == 0.0 { Ok(0.0) } else { finite(of_moments(self.moments()?)) }
    }
}

/// Several percentiles from one search for the `RANKS = 2 · N` values around them.
fn percentiles<const N: usize, const RANKS: usize>(
    sample: &Sample,
    rule: PercentileRule,
    percents: [f64; N],
) -> [f64; N] {
    let last = sample.count - 1;
    let positions = percents.map(|percent| match rule {
        PercentileRule::Linear => last as f64 * (percent / 100.0),
        PercentileRule::Hazen => (sample.count as f64 * percent / 100.0 - 0.5).clamp(0.0, last as f64),
    });
    let around: [f64; RANKS] = sample.at_ranks(std::array::from_fn(|k| (positions[k / 2] as usize + k % 2).min(last)));
    std::array::from_fn(|k| quantile_of_sorted(&around[2 * k..][..2], positions[k].fract()).unwrap_or(f64::NAN))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;

    /// Every entry of the table, from a sorted copy.
    fn naive(values: &[f64]) -> Vec<f64> {
        let mean_of =
            |list: &[f64], term: &dyn Fn(f64) -> f64| list.iter().map(|&x| term(x)).sum::<f64>() / list.len() as f64;
        let percentile = |list: &[f64], share: f64| {
            let mut sorted = list.to_vec();
            sorted.sort_by(f64::total_cmp);
            quantile_of_sorted(&sorted, share).unwrap()
        };
        let [min, p10, p25, p50, p75, p90, max] = [0.0, 0.1, 0.25, 0.5, 0.75, 0.9, 1.0].map(|q| percentile(values, q));
        let mean = mean_of(values, &|x| x);
        let [m2, m3, m4] = [2, 3, 4].map(|power| mean_of(values, &|x| (x - mean).powi(power)));
        let middle: Vec<f64> = values.iter().copied().filter(|x| (p10..=p90).contains(x)).collect();
        let middle_mean = mean_of(&middle, &|x| x);
        let deviations = [(values, mean), (&middle, middle_mean), (values, p50)];
        let [mad, rmad, medad] = deviations.map(|(list, centre)| mean_of(list, &|x| (x - centre).abs()));
        let square = mean_of(values, &|x| x * x);
        let (energy, kurtosis) = (square * values.len() as f64, m4 / (m2 * m2));
        let median_deviation = percentile(&values.iter().map(|x| (x - p50).abs()).collect::<Vec<_>>(), 0.5);
        [
            &[mean, m2, m3 / m2.powf(1.5), kurtosis - 3.0, p50, min, p10, p90, max, p75 - p25, max - min][..],
            &[mad, rmad, medad, m2.sqrt() / mean, (p75 - p25) / (p75 + p25), energy, square.sqrt()],
            &[m2.sqrt(), kurtosis, 2.0 * energy, square, median_deviation, p25, p75, 1.0 - 1.0 / (1.0 + m2 / 65025.0)],
        ]
        .concat()
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn every_form_of_sample_equals_the_naive_twin(values in prop::collection::vec(-1.0..5.0_f64, 5..900)) {
            let mut statistics = Statistics::new(Vec::new()).with_voxel_volume(2.0);
            // Fractions, whole numbers, few distinct fractions, and a tail that crowds the rest into one bucket.
            let shapes: [fn(f64) -> f64; 4] =
                [|x| x, |x| (20.0 * x).round(), |x| (3.0 * x).round() / 7.0, |x| (9.0 * x).exp()];
            for shape in shapes {
                let values: Vec<f64> = values.iter().map(|&x| shape(x)).collect();
                statistics.refill(values.iter().copied());
                let found: Vec<f64> = Statistics::FEATURES.iter().map(|f| (f.compute)(&statistics).unwrap()).collect();
                assert_close("statistic", &found, &naive(&values), 1e-11, 1.0);
            }
        }
    }

    #[test]
    fn a_constant_list_has_no_spread_whatever_its_sum_rounds_to() {
        for count in [1, 3, 1000] {
            let flat = Statistics::new(vec![0.1; count]);
            let spreads = [flat.variance(), flat.skewness(), flat.kurtosis(), flat.robust_mean_absolute_deviation()];
            assert_eq!((spreads, flat.excess_kurtosis(), flat.mean()), ([Ok(0.0); 4], Ok(0.0), Ok(0.1)));
        }
    }

    #[test]
    fn matlab_percentiles_stand_at_the_middle_of_each_values_share() {
        let statistics = Statistics::new(vec![40.0, 10.0, 30.0, 20.0]).with_settings(StatisticsSettings::MATLAB);
        let found = [0.0, 10.0, 25.0, 37.5, 50.0, 100.0].map(|percent| statistics.percentile(percent).unwrap());
        assert_eq!(found, [10.0, 10.0, 15.0, 20.0, 25.0, 40.0]);
        assert!(statistics.percentile(f64::NAN).is_err());
    }

    #[test]
    fn the_shift_moves_only_the_energies() {
        let settings = StatisticsSettings { energy_shift: 10.0, ..StatisticsSettings::IBSI };
        let statistics = Statistics::new(vec![-7.0, -6.0]).with_settings(settings);
        assert_eq!((statistics.energy(), statistics.mean()), (Ok(25.0), Ok(-6.5)));
    }

    #[test]
    fn unusable_lists_give_reasons_and_never_a_nan() {
        for values in [vec![], vec![1.0, f64::NAN], vec![f64::INFINITY; 300]] {
            let statistics = Statistics::new(values);
            assert!(Statistics::FEATURES.iter().all(|feature| (feature.compute)(&statistics).is_err()));
        }
        let huge = Statistics::new([f64::MAX, f64::MIN, f64::MAX].repeat(100));
        assert!(Statistics::FEATURES.iter().flat_map(|feature| (feature.compute)(&huge)).all(f64::is_finite));
    }
}
