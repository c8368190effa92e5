//! Dropping voxels from a region by their intensity.

use radiomics_core::{Patch, Region};
use serde::{Deserialize, Serialize};

use crate::arithmetic::{Spread, all_finite, extremes};
use crate::{IntensityRange, Precision, PreprocessError};

/// Which intensities stay in a region. The ranges apply in the order below, each to the voxels left by the one before.
///
/// Voxels that are NaN or infinite always go, and the default drops nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resegmentation {
    /// Limits in the image's intensity unit (IBSI `USB3`; pyradiomics's `absolute` mode).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<IntensityRange>,
    /// Limits as shares of the region's maximum (pyradiomics's `relative` mode): `min = 0.4` is PET's usual threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_range: Option<IntensityRange>,
    /// Limits in standard deviations, with divisor n, from the region's mean (pyradiomics's `sigma` mode). From −3 to 3
    /// is IBSI's outlier filter (`7ACA`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigma_range: Option<IntensityRange>,
}

impl Resegmentation {
    /// The voxels of `region` that stay: IBSI's intensity mask.
    ///
    /// # Errors
    /// Fails if the patch does not cover the region, or no voxel stays.
    pub fn apply(&self, patch: &Patch, region: &Region, precision: Precision) -> Result<Region, PreprocessError> {
        let mut kept = Kept { values: patch.values_in(region)?, region: region.clone(), precision };
        if !all_finite(&kept.values) {
            kept.retain(f64::is_finite).ok_or(PreprocessError::NoFiniteVoxel)?;
        }
        if let Some(range) = self.range {
            kept.restrict(range, |limit| limit)?;
        }
        if let Some(range) = self.relative_range {
            let (_, max) = extremes(&kept.values);
            kept.restrict(range, |share| share * max)?;
        }
        if let Some(range) = self.sigma_range {
            let Spread { count, mean, squares } = Spread::of(&kept.values);
            let (mean, sd) = (precision.round(mean), precision.round((squares / count as f64).sqrt()));
            kept.restrict(range, |sigmas| mean + sigmas * sd)?;
        }
        Ok(kept.region)
    }

    /// The lower limit of [`Self::range`], where IBSI's bins of a fixed size start.
    pub fn lower_bound(&self) -> Option<f64> {
        self.range?.min()
    }
}

/// The voxels that are left so far, and their intensities.
struct Kept {
    region: Region,
    values: Vec<f64>,
    precision: Precision,
}

impl Kept {
    /// Keeps the voxels in a range whose limits `intensity` turns into intensities.
    fn restrict(&mut self, range: IntensityRange, intensity: impl Fn(f64) -> f64) -> Result<(), PreprocessError> {
        let threshold = |limit| self.precision.round(intensity(limit));
        let lower = range.min().map_or(f64::NEG_INFINITY, threshold);
        let upper = range.max().map_or(f64::INFINITY, threshold);
        let (min, max) = extremes(&self.values);
        if lower <= min && max <= upper {
            return Ok(());
        }
        let nothing = PreprocessError::NothingInRange { lower, upper, min, max };
        self.retain(|value| (lower <= value) & (value <= upper)).ok_or(nothing)
    }

    /// Keeps the voxels whose intensity passes, unless none does.
    fn retain(&mut self, passes: impl Fn(f64) -> bool) -> Option<()> {
        let keep: Vec<bool> = self.values.iter().map(|&value| passes(value)).collect();
        self.region = self.region.retained(&keep).ok()?;
        self.values.retain(|&value| passes(value));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use radiomics_core::{Grid, Span};

    use super::*;

    fn kept(settings: &str, values: &[f64], precision: Precision) -> Result<Vec<f64>, PreprocessError> {
        let grid = Grid::new([values.len(), 1, 1], [1.0; 3])?;
        let patch = Patch::from_vec(grid, grid.bounds(), values.to_vec())?;
        let region = Region::from_spans(grid, [Span { start: [0; 3], length: values.len() }])?;
        Ok(patch.values_in(&toml::from_str::<Resegmentation>(settings).unwrap().apply(&patch, &region, precision)?)?)
    }

    #[test]
    fn each_range_includes_its_limits_and_sees_what_the_last_one_left() {
        let kept = |settings| kept(settings, &[2.0, f64::NAN, 4.0, 6.0, 8.0, f64::INFINITY, 100.0], Precision::Double);
        assert_eq!(kept("").unwrap(), [2.0, 4.0, 6.0, 8.0, 100.0]);
        assert_eq!(kept("range = { min = 4, max = 8 }").unwrap(), [4.0, 6.0, 8.0]);
        assert_eq!(kept("range.max = 50\nrelative_range.min = 0.75").unwrap(), [6.0, 8.0]);
        // The mean is 5 and the deviation √5.
        assert_eq!(kept("range.max = 50\nsigma_range = { min = -1.3, max = 1.4 }").unwrap(), [4.0, 6.0, 8.0]);
        assert!(matches!(kept("range.min = 101"), Err(PreprocessError::NothingInRange { max: 100.0, .. })));
    }

    #[test]
    fn a_constant_region_has_no_outliers() {
        assert_eq!(kept("sigma_range = { min = -0.5, max = 0.5 }", &[0.1; 3], Precision::Double).unwrap(), [0.1; 3]);
    }

    #[test]
    fn single_precision_keeps_a_float_that_prints_as_the_limit() {
        let values = [f64::from(0.7_f32), 1.0];
        assert_eq!(kept("range.min = 0.7", &values, Precision::Single).unwrap(), values);
        assert_eq!(kept("range.min = 0.7", &values, Precision::Double).unwrap(), [1.0]);
    }
}
