use std::fmt;

use radiomics_core::{Feature, FeatureInfo};
use radiomics_features::{
    IbexShape, IntensityHistogram, IntensityVolumeHistogram, LocalIntensity, Morphology, Shape2d, Statistics,
};
use radiomics_texture::{Family as TextureFamily, Nid};

/// A group of features that share their work, and the first word of their tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// `morph`: the shape in 3D.
    Morphology,
    /// `shape2d`: the shape of a region that lies in one slice.
    Shape2d,
    /// `ibex`: the shape as IBEX defines it.
    IbexShape,
    /// `loc`: intensity peaks.
    LocalIntensity,
    /// `stat`: statistics of the intensities.
    Statistics,
    /// `ih`: statistics of the grey levels.
    Histogram,
    /// `ivh`: the intensity-volume histogram.
    VolumeHistogram,
    /// `cm`, `rlm`, `szm`, `dzm`, `ngt` and `ngl`: a texture matrix.
    Texture(TextureFamily),
    /// `nid`: IBEX's neighbourhood intensity difference.
    Nid,
}

impl Family {
    /// Every feature with its family, in IBSI's order.
    pub(super) fn entries() -> impl Iterator<Item = (Self, FeatureInfo)> {
        fn infos<T>(features: &[Feature<T>]) -> Vec<FeatureInfo> {
            features.iter().map(|feature| feature.info).collect()
        }
        let families = [
            (Self::Morphology, infos(Morphology::FEATURES)),
            (Self::Shape2d, infos(Shape2d::FEATURES)),
            (Self::IbexShape, infos(IbexShape::FEATURES)),
            (Self::LocalIntensity, infos(LocalIntensity::FEATURES)),
            (Self::Statistics, infos(Statistics::FEATURES)),
            (Self::Histogram, infos(IntensityHistogram::FEATURES)),
            (Self::VolumeHistogram, infos(IntensityVolumeHistogram::FEATURES)),
        ];
        let textures = TextureFamily::ALL.map(|family| (Self::Texture(family), family.features()));
        let families = families.into_iter().chain(textures).chain([(Self::Nid, infos(Nid::FEATURES))]);
        families.flat_map(|(family, features)| features.into_iter().map(move |info| (family, info)))
    }

    /// Whether it describes the outline, and so is measured once and not on each filtered image.
    pub fn is_shape(self) -> bool {
        matches!(self, Self::Morphology | Self::Shape2d | Self::IbexShape)
    }

    pub(crate) fn needs_grey_levels(self) -> bool {
        matches!(self, Self::Histogram | Self::Texture(_))
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Morphology => "morphology",
            Self::Shape2d => "2D shape",
            Self::IbexShape => "IBEX shape",
            Self::LocalIntensity => "local intensity",
            Self::Statistics => "statistics",
            Self::Histogram => "histogram",
            Self::VolumeHistogram => "intensity-volume histogram",
            Self::Nid => "NID",
            Self::Texture(family) => return formatter.pad(&format!("{family:?}").to_uppercase()),
        })
    }
}
