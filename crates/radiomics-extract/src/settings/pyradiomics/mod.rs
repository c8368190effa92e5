//! pyradiomics's parameter files, translated into our settings.

mod options;

use std::num::NonZeroU32;

use radiomics_features::MorphologySettings;
use radiomics_io::MaskOptions;
use radiomics_preprocess::Positive;
use radiomics_preprocess::filter::{Filter, Gradient, RecursiveLog};
use radiomics_texture::Convention;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::options::Options;
use super::document::checked;
use super::{ImageSettings, Override, Settings, SettingsError, VoxelWindow};
use crate::Naming;

/// Features that pyradiomics still accepts but no longer gives a column.
const RETIRED: [&str; 6] = [
    "glcm_Dissimilarity",
    "glcm_Homogeneity1",
    "glcm_Homogeneity2",
    "glcm_SumVariance",
    "gldm_GrayLevelNonUniformityNormalized",
    "gldm_DependencePercentage",
];

/// A parameter file. `setting` stays untyped for now, because each image type lays its own options over it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Parameters {
    setting: Option<Map<String, Value>>,
    voxel_setting: Option<VoxelSetting>,
    image_type: Option<Map<String, Value>>,
    feature_class: Option<Map<String, Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct VoxelSetting {
    kernel_radius: Option<NonZeroU32>,
    masked_kernel: Option<bool>,
    init_value: Option<Value>,
    /// Bounds pyradiomics's memory. Ours does not depend on it.
    #[serde(rename = "voxelBatch")]
    _voxel_batch: Option<i64>,
}

impl VoxelSetting {
    fn into_window(self) -> Result<VoxelWindow, SettingsError> {
        let usual = VoxelWindow::default();
        let outside = match self.init_value {
            Some(Value::String(text)) if text.trim_start_matches('.').eq_ignore_ascii_case("nan") => None,
            value => checked(value.unwrap_or(0.into())).map_err(|error| error.under("initValue"))?,
        };
        let (radius, masked) = (self.kernel_radius.unwrap_or(usual.radius), self.masked_kernel.unwrap_or(usual.masked));
        Ok(VoxelWindow { radius, masked, outside })
    }
}

#[derive(Clone, Copy, Deserialize)]
enum ImageType {
    Original,
    Wavelet,
    LoG,
    Square,
    SquareRoot,
    Logarithm,
    Exponential,
    Gradient,
    #[serde(rename = "LBP2D")]
    Lbp2d,
    #[serde(rename = "LBP3D")]
    Lbp3d,
}

impl Parameters {
    pub(super) fn parse(text: &str, overrides: &[Override]) -> Result<Self, SettingsError> {
        // JSON is YAML too.
        let document: Value = serde_saphyr::from_str(text).map_err(|error| SettingsError::Syntax(error.to_string()))?;
        let mut parameters: Self = checked::<Option<_>>(document)?.unwrap_or_default();
        for item in overrides {
            parameters.setting.get_or_insert_default().insert(item.key.clone(), options::overridden(item));
        }
        Ok(parameters)
    }

    pub(super) fn into_settings(self) -> Result<Settings, SettingsError> {
        let options = self.options(&Value::Null)?;
        let shared = options.measures();
        let mut images = Vec::new();
        for (name, own) in self.image_type.iter().flatten() {
            let own = self.options(own)?;
            let image_type = checked(Value::from(name.as_str())).map_err(|error| error.under("imageType"))?;
            images.extend(image_settings(image_type, &own, &shared)?);
        }
        if images.is_empty() {
            images.push(ImageSettings::default());
        }
        Ok(Settings {
            naming: Naming::Pyradiomics,
            convention: Convention::Pyradiomics,
            diagnostics: options.additional_info,
            features: self.features(&options)?,
            aggregations: shared.aggregations.unwrap_or_default(),
            crop_margin: options.crop_margin(),
            mask: MaskOptions { label: options.label, layer: options.label_channel, ..MaskOptions::default() },
            z_score: options.z_score(),
            resample: options.resampling()?,
            resegment: options.resegmentation()?,
            region: options.region_rules(),
            morphology: MorphologySettings::PYRADIOMICS,
            statistics: shared.statistics.unwrap_or_default(),
            discretise: shared.discretise.unwrap_or_default(),
            texture: shared.texture.unwrap_or_default(),
            images,
            voxel_window: Some(self.voxel_setting.unwrap_or_default().into_window()?),
            ..Settings::default()
        })
    }

    /// The `setting` section under an image type's own options. An empty value means the default, except that an
    /// empty interpolator turns resampling off.
    fn options(&self, own: &Value) -> Result<Options, SettingsError> {
        let mut merged = self.setting.clone().unwrap_or_default();
        merged.extend(checked::<Option<Map<_, _>>>(own).map_err(|error| error.under("imageType"))?.unwrap_or_default());
        if merged.get("interpolator").is_some_and(Value::is_null) {
            merged.remove("resampledPixelSpacing");
        }
        merged.retain(|_, value| !value.is_null());
        checked(Value::Object(merged))
    }

    fn features(&self, options: &Options) -> Result<Vec<String>, SettingsError> {
        let mut features = Vec::new();
        for (class, names) in self.feature_class.iter().flatten() {
            let names: Option<Vec<String>> = checked(names).map_err(|error| error.under(class))?;
            match names.unwrap_or_default() {
                names if names.is_empty() => features.push(class.clone()),
                names => features.extend(names.iter().map(|name| format!("{class}_{name}"))),
            }
        }
        if features.is_empty() {
            let classes = ["shape", "shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"];
            features
                .extend(classes.into_iter().filter(|&class| class != "shape2D" || options.force_2d).map(Into::into));
        }
        features.retain(|name| !RETIRED.contains(&name.as_str()));
        features.sort_by_key(|name| name.starts_with("shape2D"));
        Ok(features)
    }
}

/// The images of one type, which state only what differs from the `shared` settings.
fn image_settings(
    image_type: ImageType,
    options: &Options,
    shared: &ImageSettings,
) -> Result<Vec<ImageSettings>, SettingsError> {
    fn differing<T: PartialEq>(own: Option<T>, shared: &Option<T>) -> Option<T> {
        if own == *shared { None } else { own }
    }
    let own = options.measures();
    let image = ImageSettings {
        aggregations: differing(own.aggregations, &shared.aggregations),
        statistics: differing(own.statistics, &shared.statistics),
        discretise: differing(own.discretise, &shared.discretise),
        texture: differing(own.texture, &shared.texture),
        ..ImageSettings::default()
    };
    let filter = match image_type {
        ImageType::Original => None,
        ImageType::LoG if options.sigma.is_empty() => return Err(SettingsError::invalid("sigma", "LoG needs a list")),
        ImageType::LoG => return options.sigma.iter().map(|sigma| laplacian(sigma, image.clone())).collect(),
        ImageType::Wavelet => Some(Filter::PyradiomicsWavelet(options.wavelet())),
        ImageType::Square => Some(Filter::Square {}),
        ImageType::SquareRoot => Some(Filter::SquareRoot {}),
        ImageType::Logarithm => Some(Filter::Logarithm {}),
        ImageType::Exponential => Some(Filter::Exponential {}),
        ImageType::Gradient => Some(Filter::Gradient(Gradient { use_spacing: options.gradient_use_spacing })),
        ImageType::Lbp2d => Some(Filter::Lbp2d(options.lbp_2d())),
        ImageType::Lbp3d => Some(Filter::Lbp3d(options.lbp_3d())),
    };
    Ok(vec![ImageSettings { filter, ..image }])
}

/// The name keeps sigma as it was written: `2` and `2.0` give different columns in pyradiomics.
fn laplacian(sigma: &serde_json::Number, image: ImageSettings) -> Result<ImageSettings, SettingsError> {
    let sigma_mm = Positive::new(sigma.as_f64().unwrap_or(f64::NAN)).map_err(|e| SettingsError::invalid("sigma", e))?;
    let name = format!("log-sigma-{sigma}-mm-3D").replace('.', "-");
    Ok(ImageSettings { name: Some(name), filter: Some(Filter::RecursiveLog(RecursiveLog { sigma_mm })), ..image })
}
