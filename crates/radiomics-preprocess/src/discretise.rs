//! Intensities to grey levels.

use std::num::NonZeroU16;

use radiomics_core::{DiscretisedRegion, Region};
use serde::{Deserialize, Serialize};

use crate::arithmetic::{Survey, floor, map_into, nearest_u16, round, round_small};
use crate::{IntensityRange, Positive, Precision, PreprocessError};

/// How intensities become grey levels, which start at 1. The default is 32 bins.
///
/// ```
/// # use radiomics_preprocess::{BinContext, Discretisation};
/// let levels = Discretisation::bin_size(25.0)?.levels(&[-10.0, 14.0, 15.0, 90.0], BinContext::default())?;
/// assert_eq!(levels, [1, 1, 2, 5]);
/// # Ok::<(), radiomics_preprocess::PreprocessError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "method", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Discretisation {
    /// Equal bins from the region's minimum to its maximum (IBSI `K15C`).
    FixedBinNumber {
        /// The number of bins.
        bins: NonZeroU16,
        /// Whose arithmetic places the edges.
        #[serde(default)]
        edges: BinEdges,
    },
    /// Bins of one width (IBSI `Q3RU`): `⌊(x − origin) / width⌋ + 1`.
    FixedBinSize {
        /// The width, in the image's intensity unit.
        width: Positive,
        /// Where the first bin starts.
        #[serde(default)]
        origin: BinOrigin,
    },
    /// Equal bins between fixed bounds, as in LIFEx and IBEX. A value beyond them joins the first or last bin.
    FixedBounds {
        /// The number of bins.
        bins: NonZeroU16,
        /// The lowest and highest intensity.
        bounds: BinBounds,
        /// Whether the bounds are the outer bins' edges or their centres.
        #[serde(default)]
        rule: BoundsRule,
    },
    /// The intensities are grey levels already.
    AsIs {},
}

/// The arithmetic of a fixed bin number. The two differ for a value on an edge, and for a constant region.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BinEdges {
    /// `⌊bins · (x − min) / (max − min)⌋ + 1`, at most `bins`. A constant region has level 1.
    #[default]
    Ibsi,
    /// Values are compared with the edges `min + k · ((max − min) / bins)`. A constant region has the middle level.
    Pyradiomics,
}

/// Where the first bin of a fixed bin size starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BinOrigin {
    /// At the lower re-segmentation bound if there is one, else at the region's minimum: IBSI's rule.
    #[default]
    LowerBound,
    /// At the region's minimum.
    Minimum,
    /// At the last multiple of the width that is not above the region's minimum: pyradiomics's rule.
    Multiple,
}

/// What fixed bounds stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoundsRule {
    /// The outer edges of the first and last bin, as in LIFEx.
    #[default]
    Edges,
    /// The centres of the first and last bin. A value halfway between two centres goes up, as in IBEX's GLCM.
    Centres,
    /// The centres of the first and last bin. A value halfway between two centres goes down, as in IBEX's histograms.
    CentresTiesDown,
}

/// An [`IntensityRange`] with two different limits.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "IntensityRange")]
pub struct BinBounds {
    min: f64,
    max: f64,
}

impl BinBounds {
    /// The 12 bits of IBEX's CT numbers, which are 1000 above Hounsfield units: 0 and 4096.
    pub const IBEX: Self = Self { min: 0.0, max: 4096.0 };

    /// The bounds `min` and `max`.
    ///
    /// # Errors
    /// Fails unless both are finite and `min` is below `max`.
    pub fn new(min: f64, max: f64) -> Result<Self, PreprocessError> {
        if min < max && (max - min).is_finite() { Ok(Self { min, max }) } else { Err(PreprocessError::OpenBounds) }
    }

    /// The lower bound.
    pub fn min(&self) -> f64 {
        self.min
    }

    /// The upper bound.
    pub fn max(&self) -> f64 {
        self.max
    }
}

impl TryFrom<IntensityRange> for BinBounds {
    type Error = PreprocessError;

    fn try_from(range: IntensityRange) -> Result<Self, Self::Error> {
        range.min().zip(range.max()).map_or(Err(PreprocessError::OpenBounds), |(min, max)| Self::new(min, max))
    }
}

/// What discretisation needs to know about the steps before it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct BinContext {
    /// The lower re-segmentation bound, for [`BinOrigin::LowerBound`]. A filtered image has none.
    pub lower_bound: Option<f64>,
    /// The precision of the edges, for [`BinEdges::Pyradiomics`].
    pub precision: Precision,
}

impl Default for Discretisation {
    fn default() -> Self {
        Self::FixedBinNumber { bins: NonZeroU16::MIN.saturating_add(31), edges: BinEdges::Ibsi }
    }
}

impl Discretisation {
    /// IBSI's fixed bin number.
    ///
    /// # Errors
    /// Fails for 0 bins.
    pub fn bin_number(bins: u16) -> Result<Self, PreprocessError> {
        let bins = NonZeroU16::new(bins).ok_or(PreprocessError::NotPositive { value: 0.0 })?;
        Ok(Self::FixedBinNumber { bins, edges: BinEdges::Ibsi })
    }

    /// IBSI's fixed bin size.
    ///
    /// # Errors
    /// Fails unless the width is finite and above 0.
    pub fn bin_size(width: f64) -> Result<Self, PreprocessError> {
        Ok(Self::FixedBinSize { width: Positive::new(width)?, origin: BinOrigin::LowerBound })
    }

    /// Discretises a region whose intensities are `values`, in the region's order.
    ///
    /// # Errors
    /// As [`Self::levels`], and if there is not one value for each voxel.
    pub fn apply(
        &self,
        region: &Region,
        values: &[f64],
        context: BinContext,
    ) -> Result<DiscretisedRegion, PreprocessError> {
        Ok(DiscretisedRegion::new(region.clone(), self.levels(values, context)?)?)
    }

    /// The grey level of each value.
    ///
    /// # Errors
    /// Fails if a value is not finite, lies below the first bin of a fixed bin size, or would get a level above 65,535.
    pub fn levels(&self, values: &[f64], context: BinContext) -> Result<Vec<u16>, PreprocessError> {
        let survey = Survey::of(values).ok_or(PreprocessError::NotFinite)?;
        match *self {
            _ if values.is_empty() => Ok(Vec::new()),
            Self::FixedBinNumber { bins, edges } => Ok(by_number(values, survey, bins.get(), edges, context.precision)),
            Self::FixedBinSize { width, origin } => by_size(values, survey, width.get(), origin, context.lower_bound),
            Self::FixedBounds { bins, bounds, rule } => Ok(by_bounds(values, bins.get(), bounds, rule)),
            Self::AsIs {} => as_they_are(values),
        }
    }
}

/// One more than each value's `bin`, a whole number, kept within 1 and `highest`.
#[inline]
fn levels_by(values: &[f64], highest: u16, bin: impl Fn(f64) -> f64) -> Vec<u16> {
    let highest = f64::from(highest);
    let mut levels = vec![0; values.len()];
    map_into(values, &mut levels, move |value| {
        // Comparisons take one instruction, where `max` and `min` take three.
        let level = bin(value) + 1.0;
        let level = if level > 1.0 { level } else { 1.0 };
        nearest_u16(if level < highest { level } else { highest })
    });
    levels
}

fn by_number(
    values: &[f64],
    Survey { min, max, .. }: Survey,
    bins: u16,
    edges: BinEdges,
    precision: Precision,
) -> Vec<u16> {
    match edges {
        BinEdges::Ibsi if min == max => vec![1; values.len()],
        BinEdges::Ibsi => by_bounds(values, bins, BinBounds { min, max }, BoundsRule::Edges),
        BinEdges::Pyradiomics => {
            let (first, last) = if min == max { (min - 0.5, max + 0.5) } else { (min, max) };
            by_edges(values, first, (last - first) / f64::from(bins), bins, precision)
        }
    }
}

fn by_size(
    values: &[f64],
    Survey { min, max, .. }: Survey,
    width: f64,
    origin: BinOrigin,
    bound: Option<f64>,
) -> Result<Vec<u16>, PreprocessError> {
    let first = match origin {
        BinOrigin::LowerBound => bound.filter(|bound| bound.is_finite()).unwrap_or(min),
        BinOrigin::Minimum => min,
        BinOrigin::Multiple => min - min.rem_euclid(width),
    };
    let levels = floor((max - first) / width) + 1.0;
    // A bound that was compared in single precision lets through values that are that little below it.
    if min < first.min(Precision::Single.round(first)) {
        Err(PreprocessError::BelowFirstBin { min, origin: first })
    } else if levels > f64::from(DiscretisedRegion::MAX_LEVEL) {
        Err(PreprocessError::TooManyLevels { width, levels, min: first, max })
    } else if origin == BinOrigin::Multiple && first + width > first {
        Ok(by_edges(values, first, (first + width) - first, (levels + 1.0) as u16, Precision::Double))
    } else {
        Ok(levels_by(values, DiscretisedRegion::MAX_LEVEL, move |value| floor((value - first) / width)))
    }
}

fn by_bounds(values: &[f64], bins: u16, BinBounds { min, max }: BinBounds, rule: BoundsRule) -> Vec<u16> {
    let steps = f64::from(if rule == BoundsRule::Edges { bins } else { bins - 1 });
    let position = move |value: f64| steps * (value - min) / (max - min);
    match rule {
        BoundsRule::Edges => levels_by(values, bins, move |value| floor(position(value))),
        BoundsRule::Centres => levels_by(values, bins, move |value| floor(position(value) + 0.5)),
        BoundsRule::CentresTiesDown => levels_by(values, bins, move |value| -floor(0.5 - position(value))),
    }
}

/// For each value, how many of the `count` edges `first + k · step` are at or below it.
fn by_edges(values: &[f64], first: f64, step: f64, count: u16, precision: Precision) -> Vec<u16> {
    let edge = move |index: f64, precision: Precision| precision.round(first + index * step);
    let largest = first.abs().max(edge(f64::from(count), precision).abs());
    if step.is_normal() && step > 8.0 * precision.epsilon() * largest {
        // Rounding moves no edge by half a step, so only the nearest one can lie on either side of a value.
        let per_step = step.recip();
        let bin = move |value: f64, precision: Precision| {
            let nearest = round_small((value - first) * per_step);
            nearest - if value < edge(nearest, precision) { 1.0 } else { 0.0 }
        };
        match precision {
            Precision::Double => levels_by(values, count, move |value| bin(value, Precision::Double)),
            Precision::Single => levels_by(values, count, move |value| bin(value, Precision::Single)),
        }
    } else {
        let edges: Vec<f64> = (0..count).map(|index| edge(f64::from(index), precision)).collect();
        levels_by(values, count, |value| edges.partition_point(|&edge| edge <= value) as f64 - 1.0)
    }
}

fn as_they_are(values: &[f64]) -> Result<Vec<u16>, PreprocessError> {
    let levels = levels_by(values, DiscretisedRegion::MAX_LEVEL, |value| round(value) - 1.0);
    match values.iter().zip(&levels).find(|&(&value, &level)| value != f64::from(level)) {
        Some((&value, _)) => Err(PreprocessError::NotALevel { value }),
        None => Ok(levels),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;

    fn levels(settings: &str, values: &[f64]) -> Result<Vec<u16>, PreprocessError> {
        toml::from_str::<Discretisation>(settings).unwrap().levels(values, BinContext::default())
    }

    fn edges_at_or_below(values: &[f64], edges: impl Iterator<Item = f64> + Clone) -> Vec<u16> {
        values.iter().map(|&value| edges.clone().filter(|&edge| edge <= value).count() as u16).collect()
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn levels_follow_their_definitions(
            tenths in prop::collection::vec(-300..300, 20..60),
            offset in prop::sample::select(vec![0.0, 1e3, 3e7]),
            bins in 1..200_u16,
            width in prop::sample::select(vec![0.1, 0.3, 2.5, 25.0]),
        ) {
            let values: Vec<f64> = tenths.iter().map(|&tenths| offset + f64::from(tenths) / 10.0).collect();
            let min = values.iter().copied().fold(f64::MAX, f64::min);
            let span = values.iter().map(|value| value - min).fold(0.0, f64::max);
            let ibsi = values.iter().map(|value| bins.min((f64::from(bins) * (value - min) / span) as u16 + 1));
            let settings = format!("method = 'fixed_bin_number'\nbins = {bins}");
            prop_assert_eq!(levels(&settings, &values)?, Vec::from_iter(ibsi));

            let first = min - min.rem_euclid(width);
            let edges = (0..700).map(|index| first + f64::from(index) * ((first + width) - first));
            let settings = format!("method = 'fixed_bin_size'\nwidth = {width}\norigin = 'multiple'");
            prop_assert_eq!(levels(&settings, &values)?, edges_at_or_below(&values, edges));

            for precision in [Precision::Double, Precision::Single] {
                let values: Vec<f64> = values.iter().map(|&value| precision.round(value)).collect();
                let survey @ Survey { min, max, .. } = Survey::of(&values).unwrap();
                let edges = (0..bins).map(|k| precision.round(min + f64::from(k) * ((max - min) / f64::from(bins))));
                let found = by_number(&values, survey, bins, BinEdges::Pyradiomics, precision);
                prop_assert_eq!(found, edges_at_or_below(&values, edges));
            }
        }
    }

    #[test]
    fn bins_start_at_the_lower_bound_and_nothing_may_lie_below_it() {
        let (bins, context) =
            (Discretisation::bin_size(25.0).unwrap(), BinContext { lower_bound: Some(-1000.0), ..Default::default() });
        assert_eq!(bins.levels(&[-950.0, -926.0, 400.0], context).unwrap(), [3, 3, 57]);
        assert!(matches!(bins.levels(&[-1001.0], context), Err(PreprocessError::BelowFirstBin { .. })));
    }

    #[test]
    fn a_constant_region_has_the_first_level_or_pyradiomicss_middle_one() {
        assert_eq!(levels("method = 'fixed_bin_number'\nbins = 8", &[3.0; 2]).unwrap(), [1, 1]);
        assert_eq!(levels("method = 'fixed_bin_number'\nbins = 8\nedges = 'pyradiomics'", &[3.0; 2]).unwrap(), [5, 5]);
    }

    #[test]
    fn fixed_bounds_clamp_and_break_ties_by_their_rule() {
        let by = |rule: &str| {
            let settings =
                format!("method = 'fixed_bounds'\nbins = 5\nbounds = {{ min = 0, max = 40 }}\nrule = '{rule}'");
            levels(&settings, &[-7.0, 5.0, 8.0, 35.0, 99.0]).unwrap()
        };
        assert_eq!(by("edges"), [1, 1, 2, 5, 5]);
        assert_eq!(by("centres"), [1, 2, 2, 5, 5]);
        assert_eq!(by("centres_ties_down"), [1, 1, 2, 4, 5]);
    }

    #[test]
    fn values_that_have_no_level_are_refused() {
        let unit_bins = "method = 'fixed_bin_size'\nwidth = 1";
        assert_eq!(levels(unit_bins, &[0.0, 65_534.0]).unwrap(), [1, 65_535]);
        assert!(matches!(levels(unit_bins, &[0.0, 65_535.0]), Err(PreprocessError::TooManyLevels { .. })));
        assert_eq!(levels(unit_bins, &[0.0, f64::NAN]), Err(PreprocessError::NotFinite));
        assert_eq!(levels("method = 'as_is'", &[1.0, 6.0]).unwrap(), [1, 6]);
        for value in [0.0, 1.5, 65_536.0] {
            assert_eq!(levels("method = 'as_is'", &[1.0, value]), Err(PreprocessError::NotALevel { value }));
        }
    }

    #[test]
    fn invalid_settings_are_refused() {
        for settings in [
            "method = 'fixed_bin_number'\nbins = 0",
            "method = 'fixed_bin_size'\nwidth = nan",
            "method = 'fixed_bounds'\nbins = 4\nbounds = { min = 0 }",
            "method = 'as_is'\nbins = 4",
        ] {
            assert!(toml::from_str::<Discretisation>(settings).is_err(), "{settings}");
        }
    }
}
