//! Statistics of the grey levels.

use std::f64::consts::LOG10_2;

use radiomics_core::{DiscretisedRegion, Feature, FeatureValue, Undefined, Unit};

use super::Statistics;
use super::sample::Sample;

/// The histogram of a region's grey levels (IBSI `ZVCW`).
///
/// Below, `nᵢ` is the number of voxels at level `i`, for every level from 1 to the highest, and `pᵢ` their share.
///
/// ```
/// # use radiomics_core::{DiscretisedRegion, Grid, Region};
/// # use radiomics_features::IntensityHistogram;
/// let region = Region::new(Grid::new([4, 1, 1], [1.0; 3])?, ndarray::array![[[true, true, true, true]]].view())?;
/// let histogram = IntensityHistogram::new(&DiscretisedRegion::new(region, vec![1, 4, 4, 3])?);
/// assert_eq!(histogram.counts(), [1, 0, 1, 2]);
/// assert_eq!((histogram.entropy(), histogram.statistics().mean()), (1.5, Ok(3.0)));
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone)]
pub struct IntensityHistogram {
    counts: Vec<usize>,
    voxel_count: usize,
    statistics: Statistics,
}

#[allow(clippy::missing_errors_doc, reason = "each feature says when it is undefined")]
impl IntensityHistogram {
    /// IBSI's 23 histogram features, then those of LIFEx.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("ih_mean", "X6K6", "Mean level", Unit::None, |h| h.statistics.mean()),
        Feature::ibsi("ih_var", "CH89", "Level variance", Unit::None, |h| h.statistics.variance()),
        Feature::ibsi("ih_skew", "88K1", "Level skewness", Unit::None, |h| h.statistics.skewness()),
        Feature::ibsi("ih_kurt", "C3I7", "Level excess kurtosis", Unit::None, |h| h.statistics.excess_kurtosis()),
        Feature::ibsi("ih_median", "WIFQ", "Median level", Unit::None, |h| h.statistics.median()),
        Feature::ibsi("ih_min", "1PR8", "Minimum level", Unit::None, |h| h.statistics.minimum()),
        Feature::ibsi("ih_p10", "GPMT", "10th level percentile", Unit::None, |h| h.statistics.percentile(10.0)),
        Feature::ibsi("ih_p90", "OZ0C", "90th level percentile", Unit::None, |h| h.statistics.percentile(90.0)),
        Feature::ibsi("ih_max", "3NCY", "Maximum level", Unit::None, |h| h.statistics.maximum()),
        Feature::ibsi("ih_mode", "AMMC", "Mode", Unit::None, |h| Ok(h.mode())),
        Feature::ibsi("ih_iqr", "WR0O", "Level interquartile range", Unit::None,
            |h| h.statistics.interquartile_range()),
        Feature::ibsi("ih_range", "5Z3W", "Level range", Unit::None, |h| h.statistics.range()),
        Feature::ibsi("ih_mad", "D2ZX", "Level mean absolute deviation", Unit::None,
            |h| h.statistics.mean_absolute_deviation()),
        Feature::ibsi("ih_rmad", "WRZB", "Level robust mean absolute deviation", Unit::None,
            |h| h.statistics.robust_mean_absolute_deviation()),
        Feature::ibsi("ih_medad", "4RNL", "Level median absolute deviation", Unit::None,
            |h| h.statistics.mean_deviation_from_median()),
        Feature::ibsi("ih_cov", "CWYJ", "Level coefficient of variation", Unit::None,
            |h| h.statistics.coefficient_of_variation()),
        Feature::ibsi("ih_qcod", "SLWD", "Level quartile coefficient of dispersion", Unit::None,
            |h| h.statistics.quartile_dispersion()),
        Feature::ibsi("ih_entropy", "TLU2", "Entropy", Unit::Bits, |h| Ok(h.entropy())),
        Feature::ibsi("ih_uniformity", "BJ5W", "Uniformity", Unit::None, |h| Ok(h.uniformity())),
        Feature::ibsi("ih_max_grad", "12CE", "Maximum gradient", Unit::None, Self::maximum_gradient),
        Feature::ibsi("ih_max_grad_g", "8E6O", "Level of the maximum gradient", Unit::None,
            Self::maximum_gradient_level),
        Feature::ibsi("ih_min_grad", "VQB3", "Minimum gradient", Unit::None, Self::minimum_gradient),
        Feature::ibsi("ih_min_grad_g", "RHQZ", "Level of the minimum gradient", Unit::None,
            Self::minimum_gradient_level),
        Feature::other("ih_kurt_plain", "Level kurtosis", Unit::None, |h| h.statistics.kurtosis()),
        Feature::other("ih_entropy_log10", "Entropy to base 10", Unit::None, |h| Ok(h.entropy() * LOG10_2)),
    ];

    /// Counts a region's levels.
    pub fn new(region: &DiscretisedRegion) -> Self {
        let mut counts = vec![0; usize::from(region.counts().lowest()) - 1];
        counts.extend(region.counts().as_slice().iter().map(|&count| count as usize));
        let statistics = Statistics::of_sample(Sample::of_levels(region.counts()));
        Self { counts, voxel_count: region.levels().len(), statistics }
    }

    /// The number of voxels at each level, beginning with level 1.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// The statistics of the levels, which are 16 of this family's features.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Mode (IBSI `AMMC`): the fullest level. A tie goes to the one nearest the mean, and then to the lower.
    pub fn mode(&self) -> f64 {
        let levels = || self.counts.iter().zip(1_u64..).map(|(&count, level)| (count as u64, level));
        let total: u64 = levels().map(|(count, level)| count * level).sum();
        let rank = |&(count, level): &(u64, u64)| (u64::MAX - count, total.abs_diff(level * self.voxel_count as u64));
        levels().min_by_key(rank).map_or(1.0, |(_, level)| level as f64)
    }

    /// Entropy (IBSI `TLU2`): `−Σ pᵢ log₂ pᵢ`.
    pub fn entropy(&self) -> f64 {
        self.shares().fold(0.0, |entropy, share| entropy - share * share.log2())
    }

    /// Uniformity (IBSI `BJ5W`): `Σ pᵢ²`.
    pub fn uniformity(&self) -> f64 {
        self.shares().map(|share| share * share).sum()
    }

    /// Maximum histogram gradient (IBSI `12CE`): the largest `(nᵢ₊₁ − nᵢ₋₁)/2`, with one-sided differences at the
    /// first and the last level. Like the other three gradient features, it is undefined if the highest level is 1.
    pub fn maximum_gradient(&self) -> FeatureValue {
        Ok(self.steepest(1.0)?.0)
    }

    /// The lowest level with the [maximum gradient](Self::maximum_gradient) (IBSI `8E6O`).
    pub fn maximum_gradient_level(&self) -> FeatureValue {
        Ok(self.steepest(1.0)?.1)
    }

    /// Minimum histogram gradient (IBSI `VQB3`): the steepest fall, as a negative number.
    pub fn minimum_gradient(&self) -> FeatureValue {
        Ok(self.steepest(-1.0)?.0)
    }

    /// The lowest level with the [minimum gradient](Self::minimum_gradient) (IBSI `RHQZ`).
    pub fn minimum_gradient_level(&self) -> FeatureValue {
        Ok(self.steepest(-1.0)?.1)
    }

    fn shares(&self) -> impl Iterator<Item = f64> {
        self.counts.iter().filter(|&&count| count > 0).map(|&count| count as f64 / self.voxel_count as f64)
    }

    /// The first gradient that is largest when multiplied by `sign`, and its level.
    fn steepest(&self, sign: f64) -> Result<(f64, f64), Undefined> {
        let last = self.counts.len() - 1;
        let gradients = (0..=last).filter(|_| last > 0).map(|index| {
            let (below, above) = (index.saturating_sub(1), last.min(index + 1));
            ((self.counts[above] as f64 - self.counts[below] as f64) / (above - below) as f64, index as f64 + 1.0)
        });
        let steepest = gradients.reduce(|best, next| if sign * next.0 > sign * best.0 { next } else { best });
        steepest.ok_or(Undefined("the histogram has only one bin"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::region_where;

    fn histogram(levels: &[u16]) -> IntensityHistogram {
        let region = region_where([levels.len(), 1, 1], [1.0; 3], |_| true);
        IntensityHistogram::new(&DiscretisedRegion::new(region, levels.to_vec()).unwrap())
    }

    #[test]
    fn tied_modes_go_to_the_level_nearest_the_mean_and_then_the_lower() {
        assert_eq!(histogram(&[1, 1, 5, 5, 6]).mode(), 5.0);
        assert_eq!(histogram(&[1, 1, 3, 5, 5]).mode(), 1.0);
    }

    #[test]
    fn empty_bins_take_part_in_the_gradient() {
        let histogram = histogram(&[3, 3, 3, 3, 4]);
        assert_eq!([histogram.maximum_gradient(), histogram.maximum_gradient_level()], [Ok(2.0), Ok(2.0)]);
        assert_eq!([histogram.minimum_gradient(), histogram.minimum_gradient_level()], [Ok(-3.0), Ok(4.0)]);
        assert_eq!(histogram.statistics().minimum(), Ok(3.0));
    }

    #[test]
    fn one_bin_has_no_entropy_and_no_gradient() {
        assert_eq!(histogram(&[1, 1]).entropy().to_bits(), 0.0_f64.to_bits());
        assert!(histogram(&[1, 1]).maximum_gradient().is_err());
    }
}
