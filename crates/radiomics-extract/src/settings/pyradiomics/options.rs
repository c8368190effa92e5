//! The `setting` section of a pyradiomics parameter file.

use std::num::NonZeroU16;

use radiomics_features::StatisticsSettings;
use radiomics_preprocess::filter::{Count, Lbp2d, Lbp3d, LbpCode, Plane, PyradiomicsWavelet, WaveletFamily};
use radiomics_preprocess::{
    BinEdges, BinOrigin, Discretisation, Divisor, IntensityRange, Interpolation, Positive, Resampling, Resegmentation,
    TargetSpacing, ZScore,
};
use radiomics_texture::{Aggregation, Axis, Convention, Distances, TextureSettings, Weighting};
use serde::Deserialize;
use serde_json::{Number, Value};

use crate::{ImageSettings, Override, RegionRules, SettingsError, ShapeRegion};

/// SimpleITK's interpolators, in the order of their numbers from 1.
const INTERPOLATORS: [(&str, Interpolation); 10] = [
    ("sitkNearestNeighbor", Interpolation::Nearest),
    ("sitkLinear", Interpolation::Linear),
    ("sitkBSpline", Interpolation::MirroredCubicSpline),
    ("sitkGaussian", Interpolation::Gaussian),
    ("sitkLabelGaussian", Interpolation::LabelGaussian),
    ("sitkHammingWindowedSinc", Interpolation::HammingSinc),
    ("sitkCosineWindowedSinc", Interpolation::CosineSinc),
    ("sitkWelchWindowedSinc", Interpolation::WelchSinc),
    ("sitkLanczosWindowedSinc", Interpolation::LanczosSinc),
    ("sitkBlackmanWindowedSinc", Interpolation::BlackmanSinc),
];
const DEFAULT_BIN_WIDTH: f64 = 25.0;
const DEFAULT_PADDING: usize = 5;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Options {
    #[serde(default = "yes")]
    pub(super) additional_info: bool,
    pub(super) label: Option<u32>,
    #[serde(rename = "label_channel")]
    pub(super) label_channel: Option<usize>,
    #[serde(rename = "minimumROIDimensions")]
    minimum_dimensions: Option<Count<1, 3>>,
    #[serde(rename = "minimumROISize")]
    minimum_size: Option<u32>,
    // A mask is always matched to its image by position, so these two have nothing left to decide.
    #[serde(rename = "correctMask")]
    _correct_mask: bool,
    #[serde(rename = "geometryTolerance")]
    _geometry_tolerance: Option<Positive>,

    normalize: bool,
    normalize_scale: Option<Positive>,
    remove_outliers: Option<Positive>,
    resampled_pixel_spacing: Option<Vec<f64>>,
    interpolator: Option<Value>,
    pad_distance: Option<usize>,
    pre_crop: bool,
    resegment_range: Option<Vec<f64>>,
    resegment_mode: ResegmentMode,
    resegment_shape: bool,

    bin_width: Option<Positive>,
    bin_count: Option<NonZeroU16>,
    voxel_array_shift: f64,
    distances: Distances,
    #[serde(rename = "force2D")]
    pub(super) force_2d: bool,
    #[serde(rename = "force2Ddimension")]
    force_2d_dimension: Count<0, 2>,
    #[serde(rename = "symmetricalGLCM", default = "yes")]
    symmetrical_glcm: bool,
    weighting_norm: Option<WeightingNorm>,
    #[serde(rename = "gldm_a")]
    gldm_a: u16,

    pub(super) sigma: Vec<Number>,
    wavelet: WaveletFamily,
    level: Count<1, 32>,
    #[serde(rename = "start_level")]
    start_level: Count<0, 32>,
    #[serde(default = "yes")]
    pub(super) gradient_use_spacing: bool,
    #[serde(rename = "lbp2DRadius")]
    lbp_2d_radius: Option<Positive>,
    #[serde(rename = "lbp2DSamples")]
    lbp_2d_samples: Option<Count<1, 64>>,
    #[serde(rename = "lbp2DMethod")]
    lbp_2d_method: Option<LbpCode>,
    #[serde(rename = "lbp3DLevels")]
    lbp_3d_levels: Option<Count<1, 16>>,
    #[serde(rename = "lbp3DIcosphereRadius")]
    lbp_3d_radius: Option<Positive>,
    #[serde(rename = "lbp3DIcosphereSubdivision")]
    lbp_3d_subdivisions: Option<Count<0, 3>>,
}

fn yes() -> bool {
    true
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ResegmentMode {
    #[default]
    Absolute,
    Relative,
    Sigma,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WeightingNorm {
    Manhattan,
    Euclidean,
    Infinity,
    NoWeighting,
}

/// An override's value as the parameter file would hold it. On pyradiomics's command line a list may be one bare
/// number, and a switch may be 0 or 1.
pub(super) fn overridden(item: &Override) -> Value {
    const LISTS: [&str; 4] = ["distances", "sigma", "resegmentRange", "resampledPixelSpacing"];
    const SWITCHES: [&str; 8] = [
        "additionalInfo",
        "correctMask",
        "normalize",
        "preCrop",
        "resegmentShape",
        "force2D",
        "symmetricalGLCM",
        "gradientUseSpacing",
    ];
    match serde_json::to_value(&item.value).unwrap_or_default() {
        _ if item.is_none() => Value::Null,
        Value::Number(number) if LISTS.contains(&item.key.as_str()) => vec![number].into(),
        Value::Number(number) if SWITCHES.contains(&item.key.as_str()) => (number.as_u64() == Some(1)).into(),
        value => value,
    }
}

impl Options {
    pub(super) fn z_score(&self) -> Option<ZScore> {
        let scale = self.normalize_scale.unwrap_or(Positive::ONE);
        let z_score = ZScore { divisor: Divisor::Sample, clamp: self.remove_outliers, scale, ..ZScore::default() };
        self.normalize.then_some(z_score)
    }

    pub(super) fn resampling(&self) -> Result<Option<Resampling>, SettingsError> {
        let invalid = |cause: String| SettingsError::invalid("resampledPixelSpacing", cause);
        let interpolation = self.interpolation()?;
        let spacing_mm = match self.resampled_pixel_spacing.as_deref() {
            None => return Ok(None),
            Some(&[x, y]) => [x, y, 0.0],
            Some(&[x, y, z]) => [x, y, z],
            Some(other) => return Err(invalid(format!("{other:?} is not a spacing; give one number for each axis"))),
        };
        let spacing_mm = TargetSpacing::new(spacing_mm).map_err(|error| invalid(error.to_string()))?;
        Ok(Some(Resampling::pyradiomics(spacing_mm, interpolation, self.pad_distance.unwrap_or(DEFAULT_PADDING))))
    }

    fn interpolation(&self) -> Result<Interpolation, SettingsError> {
        let Some(wanted) = &self.interpolator else { return Ok(Interpolation::MirroredCubicSpline) };
        let is_named = |name| wanted.as_str().is_some_and(|wanted| wanted.eq_ignore_ascii_case(name));
        let found = INTERPOLATORS.iter().zip(1..).find(|&(&(name, _), number)| is_named(name) || *wanted == number);
        found.map(|(&(_, interpolation), _)| interpolation).ok_or_else(|| {
            let name = wanted.as_str().map_or_else(|| wanted.to_string(), str::to_owned);
            SettingsError::unknown("interpolator", &name, INTERPOLATORS.map(|(name, _)| name))
        })
    }

    pub(super) fn crop_margin(&self) -> Option<usize> {
        self.pre_crop.then_some(self.pad_distance.unwrap_or(DEFAULT_PADDING))
    }

    pub(super) fn resegmentation(&self) -> Result<Resegmentation, SettingsError> {
        let invalid = |cause: String| SettingsError::invalid("resegmentRange", cause);
        let range = match self.resegment_range.as_deref() {
            None => return Ok(Resegmentation::default()),
            Some(&[min]) => IntensityRange::new(min, f64::INFINITY),
            Some(&[first, second]) => IntensityRange::new(first.min(second), first.max(second)),
            Some(other) => return Err(invalid(format!("{other:?} is not a range; give one limit or two"))),
        };
        let range = Some(range.map_err(|error| invalid(error.to_string()))?);
        Ok(match self.resegment_mode {
            ResegmentMode::Absolute => Resegmentation { range, ..Resegmentation::default() },
            ResegmentMode::Relative => Resegmentation { relative_range: range, ..Resegmentation::default() },
            ResegmentMode::Sigma => Resegmentation { sigma_range: range, ..Resegmentation::default() },
        })
    }

    pub(super) fn region_rules(&self) -> RegionRules {
        RegionRules {
            // pyradiomics refuses a region of exactly its "minimum" size.
            min_voxels: self.minimum_size.map_or(0, |size| size as usize + 1),
            min_dimensions: self.minimum_dimensions.map_or(2, Count::get),
            shape: if self.resegment_shape { ShapeRegion::Resegmented } else { ShapeRegion::OutlinedInResegmentedBox },
        }
    }

    /// What an image type's own options can change about its features.
    pub(super) fn measures(&self) -> ImageSettings {
        let width = self.bin_width.or(Positive::new(DEFAULT_BIN_WIDTH).ok());
        let by_width = width.map(|width| Discretisation::FixedBinSize { width, origin: BinOrigin::Multiple });
        let by_count = self.bin_count.map(|bins| Discretisation::FixedBinNumber { bins, edges: BinEdges::Pyradiomics });
        let aggregation = match (self.force_2d, &self.weighting_norm) {
            (false, None) => Aggregation::Averaged3d,
            (false, Some(_)) => Aggregation::Merged3d,
            (true, None) => Aggregation::Averaged2_5d,
            (true, Some(_)) => Aggregation::Merged2_5d,
        };
        let mut statistics = StatisticsSettings::IBSI;
        statistics.energy_shift = self.voxel_array_shift;
        ImageSettings {
            aggregations: Some(vec![aggregation]),
            statistics: Some(statistics),
            discretise: by_count.or(by_width),
            texture: Some(self.texture()),
            ..ImageSettings::default()
        }
    }

    fn texture(&self) -> TextureSettings {
        TextureSettings {
            convention: Convention::Pyradiomics,
            distances: self.distances.clone(),
            symmetric: self.symmetrical_glcm,
            weighting: match self.weighting_norm {
                Some(WeightingNorm::Manhattan) => Weighting::Manhattan,
                Some(WeightingNorm::Euclidean) => Weighting::Euclidean,
                Some(WeightingNorm::Infinity) => Weighting::Infinity,
                Some(WeightingNorm::NoWeighting) | None => Weighting::None,
            },
            slice_axis: [Axis::Z, Axis::Y, Axis::X][self.force_2d_dimension.get()],
            dependence_tolerance: self.gldm_a,
            ..TextureSettings::default()
        }
    }

    fn plane(&self) -> Plane {
        [Plane::Xy, Plane::Xz, Plane::Yz][self.force_2d_dimension.get()]
    }

    pub(super) fn wavelet(&self) -> PyradiomicsWavelet {
        let plane = self.force_2d.then(|| self.plane());
        PyradiomicsWavelet { wavelet: self.wavelet, levels: self.level, start_level: self.start_level, plane }
    }

    pub(super) fn lbp_2d(&self) -> Lbp2d {
        let usual = Lbp2d::default();
        Lbp2d {
            radius: self.lbp_2d_radius.unwrap_or(usual.radius),
            samples: self.lbp_2d_samples.unwrap_or(usual.samples),
            code: self.lbp_2d_method.unwrap_or(usual.code),
            plane: self.plane(),
        }
    }

    pub(super) fn lbp_3d(&self) -> Lbp3d {
        let usual = Lbp3d::default();
        Lbp3d {
            levels: self.lbp_3d_levels.unwrap_or(usual.levels),
            radius: self.lbp_3d_radius.unwrap_or(usual.radius),
            subdivisions: self.lbp_3d_subdivisions.unwrap_or(usual.subdivisions),
        }
    }
}
