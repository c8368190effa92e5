use std::fmt;

/// Why a feature has no value for a region, such as "the region has no two neighbouring voxels".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{0}")]
pub struct Undefined(pub &'static str);

impl Undefined {
    /// `numerator / denominator`, or this reason if the denominator is 0.
    ///
    /// # Errors
    /// Returns `self` in place of dividing by 0.
    pub fn unless_divisible(self, numerator: f64, denominator: f64) -> FeatureValue {
        if denominator == 0.0 { Err(self) } else { Ok(numerator / denominator) }
    }
}

/// A feature's value, or the reason that it has none. An undefined feature is never a silent 0 or NaN.
pub type FeatureValue = Result<f64, Undefined>;

/// What a feature is measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A ratio, a count, or a function of grey levels.
    None,
    /// The image's own unit, such as HU or SUV.
    Intensity,
    /// The square of the image's unit.
    IntensitySquared,
    /// Millimetres.
    Mm,
    /// Square millimetres.
    Mm2,
    /// Cubic millimetres.
    Mm3,
    /// Per millimetre.
    PerMm,
    /// Bits of entropy.
    Bits,
    /// Any other unit, as it is written.
    Other(&'static str),
}

impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::None => "",
            Self::Intensity => "intensity",
            Self::IntensitySquared => "intensity²",
            Self::Mm => "mm",
            Self::Mm2 => "mm²",
            Self::Mm3 => "mm³",
            Self::PerMm => "1/mm",
            Self::Bits => "bit",
            Self::Other(unit) => unit,
        })
    }
}

/// A feature's entry in the catalogue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct FeatureInfo {
    /// The stem of its column name, such as `cm_contrast`.
    pub tag: &'static str,
    /// Its name in words, such as "Contrast".
    pub name: &'static str,
    /// Its four-character IBSI identifier, if IBSI defines it.
    pub ibsi_code: Option<&'static str>,
    /// What it is measured in.
    pub unit: Unit,
}

/// A catalogue entry with the function that computes it from `T`, the work that its family shares.
///
/// Each family lists its features in a constant named `FEATURES`.
#[derive(Debug)]
pub struct Feature<T> {
    /// The catalogue entry.
    pub info: FeatureInfo,
    /// Computes the value.
    pub compute: fn(&T) -> FeatureValue,
}

impl<T> Feature<T> {
    /// A feature that IBSI defines.
    pub const fn ibsi(
        tag: &'static str,
        code: &'static str,
        name: &'static str,
        unit: Unit,
        compute: fn(&T) -> FeatureValue,
    ) -> Self {
        Self { info: FeatureInfo { tag, name, ibsi_code: Some(code), unit }, compute }
    }

    /// A feature that only another tool defines. It is extracted when it is asked for by name.
    pub const fn other(tag: &'static str, name: &'static str, unit: Unit, compute: fn(&T) -> FeatureValue) -> Self {
        Self { info: FeatureInfo { tag, name, ibsi_code: None, unit }, compute }
    }
}

// Derived impls would ask the same of `T`.
impl<T> Clone for Feature<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Feature<T> {}
