//! The choices that texture matrices depend on.

use std::num::NonZeroU16;

use radiomics_core::GeometryError;
use serde::{Deserialize, Serialize};

use crate::{Axis, Direction, VoxelMaps};

/// Why a texture setting or a request for maps is not valid.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum TextureError {
    #[error("the distances are {distances:?}; give at least one, each from 1 to {} voxels", Distances::MAX)]
    Distances { distances: Vec<u32> },
    #[error("the direction is {step:?}; it must move, by at most {} voxels along each axis", Distances::MAX)]
    Direction { step: [i32; 3] },
    #[error("the window's radius is {radius}; use 1 to {} voxels", VoxelMaps::MAX_RADIUS)]
    Radius { radius: u32 },
    #[error("some voxels to be mapped have no grey level; discretise a region of the same grid that holds them all")]
    NotDiscretised,
    #[error("`{tag}` is not a feature of this family; use one of its tags, such as `{example}`")]
    UnknownTag { tag: String, example: &'static str },
    #[error("the GLDZM cannot be mapped, because a window has no outline to measure distances to; map the GLSZM")]
    DistanceZoneMap,
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

/// How texture matrices are counted. The default is IBSI's.
///
/// ```
/// # use radiomics_texture::{Convention, Distances, TextureSettings};
/// let distances = Distances::new([1, 2])?;
/// let settings = TextureSettings { convention: Convention::Pyradiomics, distances, ..TextureSettings::default() };
/// # Ok::<(), radiomics_texture::TextureError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextureSettings {
    /// Whose rules to follow where tools differ.
    pub convention: Convention,
    /// How far away partners and neighbours are, for the GLCM, NGTDM and NGLDM. Runs and zones are always adjacent.
    pub distances: Distances,
    /// Whether the GLCM counts each pair in both orders.
    pub symmetric: bool,
    /// What each direction's GLCM and GLRLM weigh when they are merged.
    pub weighting: Weighting,
    /// The axis across which the 2D and 2.5D aggregations cut slices.
    pub slice_axis: Axis,
    /// The most that a dependent neighbour's level may differ in the NGLDM: IBSI's `α` and pyradiomics's `gldm_a`.
    pub dependence_tolerance: u16,
    /// The `Ng` of the GLCM's two normalised features, if it is not the region's highest level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level_count: Option<NonZeroU16>,
}

impl Default for TextureSettings {
    fn default() -> Self {
        Self {
            convention: Convention::default(),
            distances: Distances::default(),
            symmetric: true,
            weighting: Weighting::default(),
            slice_axis: Axis::default(),
            dependence_tolerance: 0,
            level_count: None,
        }
    }
}

impl TextureSettings {
    /// The GLCM's directions, within slices across `plane` if there is one.
    pub(crate) fn pair_directions(&self, plane: Option<Axis>) -> Vec<Direction> {
        let distances = self.distances.0.iter().copied();
        match self.convention {
            Convention::Ibsi => within(plane, distances.flat_map(Direction::rays)),
            Convention::Pyradiomics => within(plane, distances.flat_map(Direction::shell)),
        }
    }

    /// The steps to the later half of a voxel's neighbours in the NGTDM and NGLDM.
    pub(crate) fn neighbour_directions(&self, plane: Option<Axis>) -> Vec<Direction> {
        match self.convention {
            Convention::Ibsi => within(plane, (1..=self.distances.longest()).flat_map(Direction::shell)),
            Convention::Pyradiomics => self.pair_directions(plane),
        }
    }
}

/// The directions that stay in slices across `plane`, if there is one.
pub(crate) fn within(plane: Option<Axis>, directions: impl IntoIterator<Item = Direction>) -> Vec<Direction> {
    directions.into_iter().filter(|direction| direction.stays_across(plane)).collect()
}

/// Whose rules to follow where the standard and pyradiomics differ.
///
/// | | `Ibsi` | `Pyradiomics` |
/// |---|---|---|
/// | GLCM at distance `d` | 13 directions, stretched | every step of distance `d` |
/// | NGTDM and NGLDM neighbours | all within the longest distance | those at the listed distances |
/// | NGTDM voxel without neighbours | left out | counted, with no difference |
/// | GLRLM direction in which no line holds two voxels | kept | left out |
/// | Correlation, MCC and information correlation 1 of a flat region | undefined | 1, 1 and 0 |
/// | Coarseness | at most 10⁶ | 10⁶ only where it would be infinite |
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Convention {
    /// The Image Biomarker Standardisation Initiative's.
    #[default]
    Ibsi,
    /// Those of pyradiomics 3.
    Pyradiomics,
}

/// One or more distances in voxels, each measured along the axis on which a step moves furthest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u32>")]
pub struct Distances(Vec<u32>);

impl Distances {
    /// The longest distance there can be.
    pub const MAX: u32 = 64;

    /// The given distances, in rising order and without repeats.
    ///
    /// # Errors
    /// Fails if there is none, or one is 0 or above [`Self::MAX`].
    pub fn new(distances: impl Into<Vec<u32>>) -> Result<Self, TextureError> {
        let mut distances = distances.into();
        if distances.is_empty() || distances.iter().any(|distance| !(1..=Self::MAX).contains(distance)) {
            return Err(TextureError::Distances { distances });
        }
        distances.sort_unstable();
        distances.dedup();
        Ok(Self(distances))
    }

    /// The distances in rising order.
    pub fn as_slice(&self) -> &[u32] {
        &self.0
    }

    pub(crate) fn longest(&self) -> u32 {
        self.0.last().copied().unwrap_or(1)
    }
}

impl Default for Distances {
    fn default() -> Self {
        Self(vec![1])
    }
}

impl TryFrom<Vec<u32>> for Distances {
    type Error = TextureError;

    fn try_from(distances: Vec<u32>) -> Result<Self, TextureError> {
        Self::new(distances)
    }
}

/// What each direction's matrix weighs when matrices are merged. Averaged features are never weighted.
///
/// The three norms are pyradiomics's `weightingNorm`: with `l` the step's length in millimetres, a GLCM weighs
/// `exp(−l²)` and a GLRLM weighs `l`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Weighting {
    /// Counts are added as they are.
    #[default]
    None,
    /// The merged matrix is the mean of the directions' matrices, as in IBEX.
    Mean,
    /// By the sum of the step's lengths along the axes.
    Manhattan,
    /// By the step's straight length.
    Euclidean,
    /// By the largest of the step's lengths along the axes.
    Infinity,
}

impl Weighting {
    /// The weight of one of `count` directions, where `by_length` turns a length in millimetres into a weight.
    pub(crate) fn of(self, direction: Direction, count: usize, spacing_mm: [f64; 3], by_length: fn(f64) -> f64) -> f64 {
        let lengths = direction.step().into_iter().zip(spacing_mm).map(|(step, mm)| f64::from(step).abs() * mm);
        match self {
            Self::None => 1.0,
            Self::Mean => 1.0 / count as f64,
            Self::Manhattan => by_length(lengths.sum()),
            Self::Euclidean => by_length(lengths.map(|mm| mm * mm).sum::<f64>().sqrt()),
            Self::Infinity => by_length(lengths.fold(0.0, f64::max)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_read_from_toml_are_checked() {
        let settings: TextureSettings = toml::from_str("distances = [2, 1, 2]\nslice_axis = 'y'").unwrap();
        assert_eq!((settings.distances.as_slice(), settings.slice_axis), (&[1, 2][..], Axis::Y));
        assert_eq!(toml::from_str(&toml::to_string(&settings).unwrap()), Ok(settings));
        for bad in ["distances = []", "distances = [0]", "distances = [65]", "level_count = 0", "symetric = true"] {
            assert!(toml::from_str::<TextureSettings>(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn shells_hold_one_of_each_pair_of_opposite_steps() {
        assert_eq!([1, 2, 3].map(|distance| Direction::shell(distance).count()), [13, 49, 109]);
        assert!(Direction::shell(1).eq(Direction::ADJACENT));
    }
}
