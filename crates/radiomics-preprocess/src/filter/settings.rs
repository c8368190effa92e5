//! The small values that the settings of several filters are made of.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::FilterError;
use crate::Positive;

/// The furthest that a kernel may reach from its centre, in voxels.
pub const MAX_REACH: usize = 4096;

/// A kernel's reach in whole voxels, if it is within the limit.
pub(super) fn checked_reach(reach: f64) -> Result<usize, FilterError> {
    if reach <= MAX_REACH as f64 { Ok(reach as usize) } else { Err(FilterError::TooWide { reach, limit: MAX_REACH }) }
}

pub(super) fn positive(value: f64) -> Result<Positive, FilterError> {
    Positive::new(value).map_err(|_| FilterError::setting(value, "a finite number above 0"))
}

macro_rules! checked_number {
    ($(#[$doc:meta])* $name:ident($type:ty as $text:literal), $is_valid:expr, $expected:expr) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
        #[serde(try_from = $text)]
        pub struct $name(pub(super) $type);

        impl $name {
            /// The number.
            pub fn get(self) -> $type {
                self.0
            }
        }

        impl TryFrom<$type> for $name {
            type Error = FilterError;

            fn try_from(value: $type) -> Result<Self, FilterError> {
                if $is_valid(value) { Ok(Self(value)) } else { Err(FilterError::setting(value, $expected)) }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

checked_number!(
    /// A finite number.
    Finite(f64 as "f64"), f64::is_finite, "a finite number"
);
checked_number!(
    /// The side of a window that is centred on a voxel: an odd number of voxels.
    Support(usize as "usize"),
    |side: usize| side % 2 == 1 && side / 2 <= MAX_REACH,
    format!("an odd number of voxels up to {}", 2 * MAX_REACH + 1)
);

/// A whole number from `MIN` to `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct Count<const MIN: usize, const MAX: usize>(pub(super) usize);

impl<const MIN: usize, const MAX: usize> Count<MIN, MAX> {
    /// The number.
    pub fn get(self) -> usize {
        self.0
    }
}

impl<const MIN: usize, const MAX: usize> Default for Count<MIN, MAX> {
    fn default() -> Self {
        Self(MIN)
    }
}

impl<const MIN: usize, const MAX: usize> TryFrom<usize> for Count<MIN, MAX> {
    type Error = FilterError;

    fn try_from(value: usize) -> Result<Self, FilterError> {
        let refusal = || FilterError::setting(value, format!("a whole number from {MIN} to {MAX}"));
        (MIN..=MAX).contains(&value).then_some(Self(value)).ok_or_else(refusal)
    }
}

/// Whether a filter acts on each slice alone or on the volume.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Dimensions {
    /// Along x and y; written `"2d"`.
    #[serde(rename = "2d")]
    Two,
    /// Along x, y and z; written `"3d"`.
    #[default]
    #[serde(rename = "3d")]
    Three,
}

impl Dimensions {
    /// How many axes are filtered, from x on.
    pub(super) fn count(self) -> usize {
        if self == Self::Two { 2 } else { 3 }
    }

    /// `reach` along each filtered axis.
    pub(super) fn spread(self, reach: usize) -> [usize; 3] {
        [reach, reach, if self == Self::Two { 0 } else { reach }]
    }

    pub(super) fn suffix(self) -> &'static str {
        if self == Self::Two { "_2d" } else { "" }
    }
}

/// Two axes of the grid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plane {
    /// The image's slices: pyradiomics's `force2Ddimension` 0.
    #[default]
    Xy,
    /// `force2Ddimension` 1.
    Xz,
    /// `force2Ddimension` 2.
    Yz,
}

impl Plane {
    /// The two axes in the plane, then the one across it.
    pub(super) fn axes(self) -> [usize; 3] {
        match self {
            Self::Xy => [0, 1, 2],
            Self::Xz => [0, 2, 1],
            Self::Yz => [1, 2, 0],
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Xy => "",
            Self::Xz => "_xz",
            Self::Yz => "_yz",
        }
    }
}

/// How the responses to a filter's rotations become one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    /// The mean at each voxel.
    #[default]
    Mean,
    /// The largest signed value at each voxel.
    Max,
}

impl Pooling {
    /// Takes one more response into `pooled`. NaN wins a maximum, as it does a sum.
    pub(super) fn add(self, pooled: &mut [f64], response: &[f64]) {
        let pairs = pooled.iter_mut().zip(response);
        match self {
            Self::Mean => pairs.for_each(|(sum, value)| *sum += value),
            Self::Max => {
                pairs.for_each(|(max, &value)| *max = if value > *max || value.is_nan() { value } else { *max })
            }
        }
    }

    /// Completes the pooling of `count` responses.
    pub(super) fn finish(self, pooled: &mut [f64], count: usize) {
        if self == Self::Mean && count > 1 {
            pooled.iter_mut().for_each(|sum| *sum /= count as f64);
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        if self == Self::Mean { "_rotavg" } else { "_rotmax" }
    }
}

/// The conversions through which serde stores a type as the text of its `Display` and `FromStr`.
macro_rules! stored_as_text {
    ($type:ty) => {
        impl TryFrom<String> for $type {
            type Error = FilterError;

            fn try_from(text: String) -> Result<Self, FilterError> {
                text.parse()
            }
        }

        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }
    };
}

pub(super) use stored_as_text;
