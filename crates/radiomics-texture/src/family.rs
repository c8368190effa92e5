//! The texture families and the ways to pool their matrices.

use radiomics_core::{Feature, FeatureInfo};
use serde::{Deserialize, Serialize};

use crate::{Glcm, Gldzm, Glrlm, Glszm, Ngldm, Ngtdm};

/// A kind of texture matrix, with the features computed from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// Grey level co-occurrence: [`Glcm`].
    Glcm,
    /// Grey level run lengths: [`Glrlm`].
    Glrlm,
    /// Grey level size zones, which LIFEx calls GLZLM: [`Glszm`].
    #[serde(alias = "glzlm")]
    Glszm,
    /// Grey level distance zones: [`Gldzm`].
    Gldzm,
    /// Neighbourhood grey tone differences: [`Ngtdm`].
    Ngtdm,
    /// Neighbouring grey level dependence, which pyradiomics calls GLDM: [`Ngldm`].
    Ngldm,
}

impl Family {
    /// Every family, in IBSI's order.
    pub const ALL: [Self; 6] = [Self::Glcm, Self::Glrlm, Self::Glszm, Self::Gldzm, Self::Ngtdm, Self::Ngldm];

    /// The family's catalogue entries, in IBSI's order and followed by those of other tools.
    pub fn features(self) -> Vec<FeatureInfo> {
        fn entries<T>(features: &[Feature<T>]) -> Vec<FeatureInfo> {
            features.iter().map(|feature| feature.info).collect()
        }
        match self {
            Self::Glcm => entries(Glcm::FEATURES),
            Self::Glrlm => entries(Glrlm::FEATURES),
            Self::Glszm => entries(Glszm::FEATURES),
            Self::Gldzm => entries(Gldzm::FEATURES),
            Self::Ngtdm => entries(Ngtdm::FEATURES),
            Self::Ngldm => entries(Ngldm::FEATURES),
        }
    }

    /// Whether the family has a matrix for each direction, so that averaging and merging differ.
    pub fn is_directional(self) -> bool {
        matches!(self, Self::Glcm | Self::Glrlm)
    }
}

/// How the matrices of slices and directions become one value for each feature.
///
/// To average is to take the mean of the matrices' features, and to merge is to add their counts first. The two are
/// the same for a family that is not [directional](Family::is_directional).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aggregation {
    /// 2D: averaged over every slice and each of its 4 directions.
    #[serde(rename = "2d_averaged")]
    Averaged2d,
    /// 2D: directions merged within each slice, then averaged over slices.
    #[serde(rename = "2d_merged")]
    Merged2d,
    /// 2.5D: slices merged, then averaged over the 4 directions within them. This is pyradiomics's `force2D`.
    #[serde(rename = "2.5d_averaged")]
    Averaged2_5d,
    /// 2.5D: slices and the directions within them all merged.
    #[serde(rename = "2.5d_merged")]
    Merged2_5d,
    /// 3D: averaged over the 13 directions.
    #[default]
    #[serde(rename = "3d_averaged")]
    Averaged3d,
    /// 3D: the 13 directions merged.
    #[serde(rename = "3d_merged")]
    Merged3d,
}

impl Aggregation {
    /// Every aggregation, in IBSI's order.
    pub const ALL: [Self; 6] =
        [Self::Averaged2d, Self::Merged2d, Self::Averaged2_5d, Self::Merged2_5d, Self::Averaged3d, Self::Merged3d];

    /// What follows a feature's tag and an underscore in its IBSI column name, such as `3D_avg`.
    ///
    /// Two aggregations that have the same suffix for a family give it the same values.
    pub fn suffix(self, family: Family) -> &'static str {
        let (directional, other) = match self {
            Self::Averaged2d => ("2D_avg", "2D"),
            Self::Merged2d => ("2D_comb", "2D"),
            Self::Averaged2_5d => ("2_5D_avg", "2_5D"),
            Self::Merged2_5d => ("2_5D_comb", "2_5D"),
            Self::Averaged3d => ("3D_avg", "3D"),
            Self::Merged3d => ("3D_comb", "3D"),
        };
        if family.is_directional() { directional } else { other }
    }

    pub(crate) fn merges_directions(self) -> bool {
        matches!(self, Self::Merged2d | Self::Merged2_5d | Self::Merged3d)
    }

    pub(crate) fn averages_slices(self) -> bool {
        matches!(self, Self::Averaged2d | Self::Merged2d)
    }

    pub(crate) fn is_3d(self) -> bool {
        matches!(self, Self::Averaged3d | Self::Merged3d)
    }
}
