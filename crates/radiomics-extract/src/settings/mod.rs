//! What to extract, and how.

mod document;
mod error;
mod overrides;
mod presets;
mod pyradiomics;
mod studies;

use radiomics_features::{IvhLadder, MorphologySettings, StatisticsSettings};
use radiomics_io::{ImageOptions, MaskOptions};
use radiomics_preprocess::filter::Filter;
use radiomics_preprocess::{Discretisation, Resampling, Resegmentation, Rings, ZScore};
use radiomics_texture::maps::MapFamily;
use radiomics_texture::{Aggregation, Convention, NidSettings, TextureSettings};
use serde::{Deserialize, Serialize};

pub use self::error::SettingsError;
pub use self::overrides::Override;
pub use self::presets::Preset;
pub(crate) use self::studies::box_region;
pub use self::studies::{Conversion, SquarePatch, VoxelWindow};
use crate::Naming;

/// Everything that decides a feature's value and its column's name.
///
/// The default is the `ibsi` preset: every IBSI family in 3D, with 32 bins, on the image's own grid. A TOML file has
/// the same names as these fields, and may leave any of them out.
///
/// ```
/// # use radiomics_extract::Settings;
/// let settings = Settings::from_toml(r#"
///     features = ["stat", "cm_contrast"]
///     resample.spacing_mm = [2, 2, 2]
/// "#)?;
/// assert_eq!(Settings::from_toml(&settings.to_toml()?)?, settings);
/// assert!(Settings::from_toml("featurs = []").unwrap_err().to_string().contains("did you mean `features`?"));
/// # Ok::<(), radiomics_extract::SettingsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The version of the file format.
    pub format_version: FormatVersion,
    /// Whose names `features` and the columns use.
    pub naming: Naming,
    /// Whose habits the steps between the kernels follow. pyradiomics computes in `f32` on an `f32` image, takes label
    /// 1 of several, refuses a region that leaves the image, and has diagnostics of its own.
    pub convention: Convention,
    /// Whether to describe the image and the region after each step, in columns of their own.
    pub diagnostics: bool,
    /// Whole families, such as `cm`, and single features, such as `cm_contrast`.
    pub features: Vec<String>,
    /// The ways in which each texture feature is aggregated over slices and directions.
    pub aggregations: Vec<Aggregation>,
    /// In-plane directions that get GLCM and GLRLM columns of their own: 0, 45, 90 or 135, from x towards −y.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub angles_deg: Vec<u16>,
    /// Without resampling: crops to the region and so many voxels around it, which the filters then take for the whole
    /// image. This is pyradiomics's `preCrop`.
    pub crop_margin: Option<usize>,
    /// Which image to take from a file or folder, and in what unit.
    pub read: ImageOptions,
    /// Which regions to take from a mask file.
    pub mask: MaskOptions,
    /// Standardises the intensities first.
    pub z_score: Option<ZScore>,
    /// Puts the image and the region on a new grid.
    pub resample: Option<Resampling>,
    /// Changes the intensities' unit.
    pub convert: Option<Conversion>,
    /// Measures a square of one slice in place of the region.
    pub patch: Option<SquarePatch>,
    /// Drops voxels from the region by their intensity.
    pub resegment: Resegmentation,
    /// The least that a region must be, and which form of it has the shape.
    pub region: RegionRules,
    /// Rings around the region, each of which gets every feature too.
    pub rings: Option<Rings>,
    /// The conventions of the shape features.
    pub morphology: MorphologySettings,
    /// The conventions of the intensity statistics.
    pub statistics: StatisticsSettings,
    /// The levels of the intensity-volume histogram.
    pub ivh: IvhLadder,
    /// The grey levels of the histogram and of texture.
    pub discretise: Discretisation,
    /// How texture matrices are counted.
    pub texture: TextureSettings,
    /// How IBEX's `nid` family is counted, if it is asked for.
    pub nid: Option<NidSettings>,
    /// The window of voxel maps, which are made on request and give no columns.
    pub voxel_window: Option<VoxelWindow>,
    /// The images on which all but the shape features are measured. By default that is the unfiltered one alone.
    pub images: Vec<ImageSettings>,
    /// Texture maps of the unfiltered image, each summarised over the region and over every ring.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub maps: Vec<MapFamily>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format_version: FormatVersion,
            naming: Naming::Ibsi,
            convention: Convention::Ibsi,
            diagnostics: false,
            features: ["morph", "loc", "stat", "ih", "ivh", "cm", "rlm", "szm", "dzm", "ngt", "ngl"]
                .map(Into::into)
                .into(),
            aggregations: vec![Aggregation::Averaged3d, Aggregation::Merged3d],
            angles_deg: Vec::new(),
            crop_margin: None,
            read: ImageOptions::default(),
            mask: MaskOptions::default(),
            z_score: None,
            resample: None,
            convert: None,
            patch: None,
            resegment: Resegmentation::default(),
            region: RegionRules::default(),
            rings: None,
            morphology: MorphologySettings::default(),
            statistics: StatisticsSettings::default(),
            ivh: IvhLadder::default(),
            discretise: Discretisation::default(),
            texture: TextureSettings::default(),
            nid: None,
            voxel_window: None,
            images: vec![ImageSettings::default()],
            maps: Vec::new(),
        }
    }
}

impl Settings {
    /// Whether both give the same features for the same region of the same image, so that their tables can be mixed.
    pub fn measures_like(&self, other: &Self) -> bool {
        let read = ImageOptions { series: other.read.series.clone(), ..self.read.clone() };
        *other == Self { read, mask: other.mask.clone(), diagnostics: other.diagnostics, ..self.clone() }
    }
}

/// One image to measure: the scan itself or a filter's responses. A field left out takes its value from [`Settings`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ImageSettings {
    /// What its columns start with, in place of the filter's own name.
    pub name: Option<String>,
    /// The filter, if any.
    pub filter: Option<Filter>,
    /// As [`Settings::features`], without shape.
    pub features: Option<Vec<String>>,
    /// As [`Settings::aggregations`].
    pub aggregations: Option<Vec<Aggregation>>,
    /// As [`Settings::angles_deg`].
    pub angles_deg: Option<Vec<u16>>,
    /// As [`Settings::statistics`].
    pub statistics: Option<StatisticsSettings>,
    /// As [`Settings::ivh`].
    pub ivh: Option<IvhLadder>,
    /// As [`Settings::discretise`].
    pub discretise: Option<Discretisation>,
    /// As [`Settings::texture`].
    pub texture: Option<TextureSettings>,
    /// As [`Settings::nid`].
    pub nid: Option<NidSettings>,
}

impl From<Filter> for ImageSettings {
    fn from(filter: Filter) -> Self {
        Self { filter: Some(filter), ..Self::default() }
    }
}

/// The least that a region must be, before and after re-segmentation, and which form of it has the shape.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RegionRules {
    /// A region of fewer voxels fails.
    pub min_voxels: usize,
    /// A region fails unless it is longer than one voxel along so many axes.
    pub min_dimensions: usize,
    /// The region that shape features describe.
    pub shape: ShapeRegion,
}

/// The form of a region that shape features describe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShapeRegion {
    /// The region before re-segmentation: IBSI's morphological mask.
    #[default]
    Outlined,
    /// The region after it.
    Resegmented,
    /// The region before it, cut to the box of what is left after it, as pyradiomics has it.
    OutlinedInResegmentedBox,
}

/// The `format_version = 1` of a settings file. A file of a later format is refused, and not half understood.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct FormatVersion;

impl From<FormatVersion> for u32 {
    fn from(_: FormatVersion) -> Self {
        1
    }
}

impl TryFrom<u32> for FormatVersion {
    type Error = SettingsError;

    fn try_from(found: u32) -> Result<Self, SettingsError> {
        if found == u32::from(Self) { Ok(Self) } else { Err(SettingsError::Format { found }) }
    }
}
