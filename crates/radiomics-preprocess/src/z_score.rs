//! Intensities in standard deviations from their mean.

use radiomics_core::{Image, Patch, Region};
use serde::{Deserialize, Serialize};

use crate::arithmetic::{Spread, map_in_place};
use crate::{Positive, PreprocessError};

/// How to z-score an image: `scale · clamp((x − mean) / sd)`. Voxels that are NaN or infinite take no part.
///
/// pyradiomics's `normalize` is the default with [`Divisor::Sample`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ZScore {
    /// The voxels whose mean and standard deviation are taken.
    pub over: ZScoreScope,
    /// The divisor of the variance.
    pub divisor: Divisor,
    /// Scores further than this from 0 are moved back to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clamp: Option<Positive>,
    /// The last factor.
    pub scale: Positive,
}

/// The voxels that a z-score is measured on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ZScoreScope {
    /// The whole image.
    #[default]
    Image,
    /// The region.
    Region,
}

/// The divisor of a variance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Divisor {
    /// n.
    #[default]
    Population,
    /// n − 1.
    Sample,
}

impl Default for ZScore {
    fn default() -> Self {
        Self { over: ZScoreScope::Image, divisor: Divisor::Population, clamp: None, scale: Positive::ONE }
    }
}

impl ZScore {
    /// Measures the mean and standard deviation. `region` matters only for [`ZScoreScope::Region`].
    ///
    /// # Errors
    /// Fails if the image does not hold the voxels to measure, or their intensities do not vary.
    pub fn measure(&self, image: &Image, region: &Region) -> Result<Standardiser, PreprocessError> {
        let Spread { count, mean, squares } = match self.over {
            ZScoreScope::Image if image.bounds() != image.grid().bounds() => {
                return Err(PreprocessError::PartialImage { held: image.bounds() });
            }
            ZScoreScope::Image => {
                image.slices().map(|slice| Spread::of(slice.as_slice())).fold(Spread::default(), Spread::merged)
            }
            ZScoreScope::Region => Spread::of(&image.patch(region.bounds())?.values_in(region)?),
        };
        let divisor = count.saturating_sub(usize::from(self.divisor == Divisor::Sample)).max(1);
        let sd = (squares / divisor as f64).sqrt();
        if !sd.is_normal() {
            return Err(PreprocessError::NoSpread { count, sd });
        }
        Ok(Standardiser { mean, sd, limit: self.clamp.map_or(f64::INFINITY, Positive::get), scale: self.scale.get() })
    }
}

/// A [`ZScore`] that has been measured on an image, and can be applied to any patch of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Standardiser {
    mean: f64,
    sd: f64,
    limit: f64,
    scale: f64,
}

impl Standardiser {
    /// The mean intensity.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The standard deviation of the intensities.
    pub fn sd(&self) -> f64 {
        self.sd
    }

    /// Replaces each finite intensity by its score.
    pub fn apply(&self, patch: &mut Patch) {
        let (Self { mean, limit, scale, .. }, per_sd) = (*self, self.sd.recip());
        let score = move |value: f64| ((value - mean) * per_sd).max(-limit).min(limit) * scale;
        map_in_place(patch.as_mut_slice(), move |value| if value.is_finite() { score(value) } else { value });
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use radiomics_core::{Grid, Span};
    use radiomics_test_support::assert_close;

    use super::*;

    fn scores(settings: &str, region_length: usize) -> Result<Vec<f64>, PreprocessError> {
        let grid = Grid::new([3, 1, 2], [1.0; 3])?;
        let image = Image::new(grid, array![[[1.0, 3.0, 5.0]], [[f64::NAN, 7.0, 9.0]]])?;
        let region = Region::from_spans(grid, [Span { start: [0; 3], length: region_length }])?;
        let mut patch = image.patch(grid.bounds())?;
        toml::from_str::<ZScore>(settings).unwrap().measure(&image, &region)?.apply(&mut patch);
        Ok(patch.as_slice().to_vec())
    }

    #[test]
    fn scores_match_those_worked_by_hand() {
        let deviations = [-4.0, -2.0, 0.0, f64::NAN, 2.0, 4.0];
        assert_close("n", &scores("", 1).unwrap(), &deviations.map(|gap| gap / 8_f64.sqrt()), 1e-14, 1.0);
        let found = scores("over = 'region'\ndivisor = 'sample'\nclamp = 2.5\nscale = 100", 3).unwrap();
        assert_close("n - 1", &found, &[-100.0, 0.0, 100.0, f64::NAN, 200.0, 250.0], 1e-14, 1.0);
    }

    #[test]
    fn intensities_that_do_not_vary_are_refused() {
        assert_eq!(scores("over = 'region'", 1), Err(PreprocessError::NoSpread { count: 1, sd: 0.0 }));
    }
}
