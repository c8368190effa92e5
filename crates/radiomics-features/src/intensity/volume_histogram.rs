//! How much of a region reaches each intensity.

use std::num::NonZeroU16;

use radiomics_core::{Feature, FeatureValue, LevelCounts, Undefined, Unit};
use radiomics_preprocess::{BinContext, BinEdges, Discretisation, IntensityRange, Positive};
use serde::{Deserialize, Serialize};

use super::NOT_FINITE;
use super::sample::Sample;
use crate::finite;

/// The levels at which an [`IntensityVolumeHistogram`] is read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum IvhLadder {
    /// Whole steps if every intensity is a whole number, and 1,000 bins otherwise. This is the default.
    Automatic {},
    /// Steps of 1 through the range, for whole units such as HU.
    WholeSteps {},
    /// The centres of bins of one width through the range, for continuous units such as SUV.
    FixedBinSize {
        /// The width, in the image's intensity unit.
        width: Positive,
    },
    /// The numbers of equal bins from the region's minimum to its maximum, for arbitrary units such as those of MR.
    FixedBinNumber {
        /// The number of bins.
        bins: NonZeroU16,
    },
}

impl Default for IvhLadder {
    fn default() -> Self {
        Self::Automatic {}
    }
}

/// The intensity-volume histogram of a region (IBSI `P88C`).
///
/// At each level of a [ladder](IvhLadder), the volume fraction `ν` is the share of voxels at or above it, and the
/// intensity fraction `γ` runs from 0 at the first level to 1 at the last. Every feature is undefined if there are no
/// values or one is not finite. No list of the levels is made, so their number has no cost.
///
/// ```
/// # use radiomics_features::{IntensityVolumeHistogram, IvhLadder};
/// let histogram = IntensityVolumeHistogram::new(&[0.0, 0.0, 40.0, 100.0], IvhLadder::default(), None);
/// assert_eq!(histogram.volume_at(10), Ok(0.5));
/// assert_eq!(histogram.intensity_at(25), Ok(41.0));
/// ```
#[derive(Debug, Clone)]
pub struct IntensityVolumeHistogram(Result<Curve, Undefined>);

#[derive(Debug, Clone)]
struct Curve {
    sample: Sample,
    /// The least value that reaches the first level.
    start: f64,
    step: f64,
    first_level: f64,
    /// The number of steps from the first level to the last.
    steps: f64,
}

impl Curve {
    fn new(values: &[f64], ladder: IvhLadder, range: Option<IntensityRange>) -> Result<Self, Undefined> {
        if let IvhLadder::FixedBinNumber { bins } = ladder {
            return Self::of_bin_numbers(values, bins);
        }
        let sample = Sample::new(values.to_vec())?;
        let low = range.and_then(|range| range.min()).map_or(sample.min, |bound| bound.min(sample.min));
        let high = range.and_then(|range| range.max()).map_or(sample.max, |bound| bound.max(sample.max));
        match ladder {
            IvhLadder::FixedBinSize { width } => {
                // A range of a whole number of bins must not gain one through rounding.
                let (step, bins) = (width.get(), ((high - low) / width.get() * (1.0 - 1e-12)).ceil().max(1.0));
                Ok(Self { sample, start: low, step, first_level: low + step / 2.0, steps: finite(bins - 1.0)? })
            }
            IvhLadder::Automatic {} if !sample.is_whole() => {
                Self::of_bin_numbers(values, NonZeroU16::MIN.saturating_add(999))
            }
            _ => {
                let start = low.ceil().min(sample.min.floor());
                Ok(Self { sample, start, step: 1.0, first_level: start, steps: finite(high.floor() - start)? })
            }
        }
    }

    fn of_bin_numbers(values: &[f64], bins: NonZeroU16) -> Result<Self, Undefined> {
        let discretisation = Discretisation::FixedBinNumber { bins, edges: BinEdges::Ibsi };
        let levels = discretisation.levels(values, BinContext::default()).map_err(|_| NOT_FINITE)?;
        let sample = Sample::of_levels(&LevelCounts::new(&levels))?;
        Ok(Self { sample, start: 1.0, step: 1.0, first_level: 1.0, steps: f64::from(bins.get() - 1) })
    }

    /// How many steps above the first level a value stands, with the fraction of a step.
    fn height(&self, value: f64) -> f64 {
        (value - self.start) / self.step
    }

    fn share_reaching(&self, steps: f64) -> f64 {
        self.sample.means(|value| [if self.height(value) >= steps { 1.0 } else { 0.0 }])[0]
    }
}

#[allow(clippy::missing_errors_doc, reason = "the type and each feature say when a value is undefined")]
impl IntensityVolumeHistogram {
    /// IBSI's seven features of the intensity-volume histogram.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("ivh_v10", "BC2M", "Volume fraction at 10% intensity", Unit::None, |h| h.volume_at(10)),
        Feature::ibsi("ivh_v90", "BC2M", "Volume fraction at 90% intensity", Unit::None, |h| h.volume_at(90)),
        Feature::ibsi("ivh_i10", "GBPN", "Intensity at 10% volume", Unit::Intensity, |h| h.intensity_at(10)),
        Feature::ibsi("ivh_i90", "GBPN", "Intensity at 90% volume", Unit::Intensity, |h| h.intensity_at(90)),
        Feature::ibsi("ivh_diff_v10_v90", "DDTU", "Volume fraction difference between 10% and 90% intensity",
            Unit::None, Self::volume_difference),
        Feature::ibsi("ivh_diff_i10_i90", "CNV2", "Intensity difference between 10% and 90% volume",
            Unit::Intensity, Self::intensity_difference),
        Feature::ibsi("ivh_auc", "9CMM", "Area under the IVH curve", Unit::None, Self::area_under_curve),
    ];

    /// The histogram of a region's undiscretised intensities.
    ///
    /// The ladder spans the re-segmentation `range`. The values' own extreme stands in for a bound that is missing or
    /// that they pass.
    pub fn new(values: &[f64], ladder: IvhLadder, range: Option<IntensityRange>) -> Self {
        Self(Curve::new(values, ladder, range))
    }

    /// Volume at intensity fraction (IBSI `BC2M`): `ν` at the first level whose `γ` is at least `percent`. Undefined
    /// for a ladder of one level, or above 100%.
    pub fn volume_at(&self, percent: u8) -> FeatureValue {
        match self.curve()? {
            _ if percent > 100 => Err(Undefined("an intensity fraction cannot be above 100%")),
            curve if curve.steps == 0.0 => Err(Undefined("the intensity-volume histogram has only one level")),
            curve => Ok(curve.share_reaching((curve.steps * f64::from(percent) / 100.0).ceil())),
        }
    }

    /// Intensity at volume fraction (IBSI `GBPN`): the lowest level whose `ν` is at most `percent`; a bin number if
    /// the ladder is one of bin numbers. Undefined if more voxels than that reach even the last level.
    pub fn intensity_at(&self, percent: u8) -> FeatureValue {
        let curve = self.curve()?;
        let allowed = (curve.sample.count as u64 * u64::from(percent) / 100) as usize;
        let highest_left_out = curve.sample.count.checked_sub(allowed + 1).map(|rank| curve.sample.at_ranks([rank]));
        let steps = highest_left_out.map_or(0.0, |[value]| curve.height(value).floor() + 1.0);
        if steps > curve.steps {
            return Err(Undefined("more than this fraction of the region is at the highest intensity level"));
        }
        finite(curve.first_level + steps * curve.step)
    }

    /// Volume fraction difference (IBSI `DDTU`): the volume at 10% intensity less that at 90%.
    pub fn volume_difference(&self) -> FeatureValue {
        Ok(self.volume_at(10)? - self.volume_at(90)?)
    }

    /// Intensity difference (IBSI `CNV2`): the intensity at 10% volume less that at 90%.
    pub fn intensity_difference(&self) -> FeatureValue {
        finite(self.intensity_at(10)? - self.intensity_at(90)?)
    }

    /// Area under the curve (IBSI `9CMM`): the trapezoid integral of `ν` over `γ`; 0 for a ladder of one level.
    pub fn area_under_curve(&self) -> FeatureValue {
        let curve = self.curve()?;
        // A voxel counts fully in each step that it climbs, and half in the next one.
        let [steps] = curve.sample.means(|value| [(curve.height(value).floor() + 0.5).min(curve.steps)]);
        if curve.steps == 0.0 { Ok(0.0) } else { finite(steps / curve.steps) }
    }

    fn curve(&self) -> Result<&Curve, Undefined> {
        self.0.as_ref().map_err(|&reason| reason)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;

    fn features(values: &[f64], ladder: IvhLadder, range: Option<IntensityRange>) -> Vec<f64> {
        let histogram = IntensityVolumeHistogram::new(values, ladder, range);
        IntensityVolumeHistogram::FEATURES.iter().map(|f| (f.compute)(&histogram).unwrap_or(f64::NAN)).collect()
    }

    /// Walks a list of every level.
    fn naive(values: impl Iterator<Item = f64> + Clone, levels: impl Iterator<Item = f64>) -> Vec<f64> {
        let share = |level: f64| values.clone().filter(|&y| y >= level).count() as f64 / values.clone().count() as f64;
        let curve: Vec<(f64, f64)> = levels.map(|level| (level, share(level))).collect();
        let steps = curve.len() - 1;
        let [v10, v90] = [1, 9].map(|tenths| curve[(0..).find(|index| 10 * index >= tenths * steps).unwrap()].1);
        let [i10, i90] = [0.1, 0.9].map(|most| curve.iter().find(|(_, nu)| *nu <= most).map_or(f64::NAN, |at| at.0));
        let area = curve.windows(2).map(|pair| (pair[0].1 + pair[1].1) / 2.0 / steps as f64).sum();
        vec![v10, v90, i10, i90, v10 - v90, i10 - i90, area]
    }

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn each_ladder_equals_a_walk_along_its_levels(values in prop::collection::vec(-20.0..30.0_f64, 2..600)) {
            let range = IntensityRange::new(-25.0, 30.0).ok();
            let whole: Vec<f64> = values.iter().map(|value| value.round()).collect();
            let expected = naive(whole.iter().copied(), (-25..=30).map(f64::from));
            assert_close("whole", &features(&whole, IvhLadder::default(), range), &expected, 1e-12, 1.0);

            let centre = |bin: f64| -25.0 + (bin + 0.5) * 2.5;
            let centres = values.iter().map(|value| centre(((value + 25.0) / 2.5).floor()));
            let ladder = IvhLadder::FixedBinSize { width: Positive::new(2.5).unwrap() };
            let expected = naive(centres, (0..22).map(f64::from).map(centre));
            assert_close("size", &features(&values, ladder, range), &expected, 1e-12, 1.0);

            let (min, max) = values.iter().fold((30.0, -20.0), |(min, max), value| (value.min(min), value.max(max)));
            let bins = values.iter().map(|value| (1000.0 * (value - min) / (max - min)).floor().min(999.0) + 1.0);
            let expected = naive(bins, (1..=1000).map(f64::from));
            assert_close("number", &features(&values, IvhLadder::default(), range), &expected, 1e-12, 1.0);
        }
    }

    #[test]
    fn a_vast_range_costs_nothing() {
        let histogram = IntensityVolumeHistogram::new(&[0.0, 7.0, 4e15], IvhLadder::default(), None);
        assert_eq!([histogram.volume_at(10), histogram.intensity_at(50)], [Ok(1.0 / 3.0), Ok(8.0)]);
    }

    #[test]
    fn a_constant_region_has_only_an_area_and_unusable_values_have_nothing() {
        let expected = [[f64::NAN; 6].as_slice(), &[0.0]].concat();
        assert_close("constant", &features(&[3.0; 5], IvhLadder::default(), None), &expected, 0.0, 0.0);
        for ladder in [IvhLadder::default(), IvhLadder::FixedBinNumber { bins: NonZeroU16::MAX }] {
            assert!([&[][..], &[f64::NAN]].iter().flat_map(|values| features(values, ladder, None)).all(f64::is_nan));
        }
    }
}
