use std::f64::consts::SQRT_2;
use std::fmt;
use std::str::FromStr;

use radiomics_core::VoxelType;
use serde::{Deserialize, Deserializer, Serialize};

use super::{FilterError, Kernel};

/// A line for each wavelet: its name, then its low-pass taps.
const TAPS: &str = include_str!("wavelet_taps.txt");

/// A discrete wavelet by its name in PyWavelets: `haar`, `db1` to `db38`, `sym2` to `sym20`, `coif1` to `coif17`,
/// `bior1.1` to `bior6.8`, `rbio1.1` to `rbio6.8` or `dmey`. The default is `coif1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "String")]
pub struct WaveletFamily {
    name: &'static str,
}

fn table() -> impl Iterator<Item = (&'static str, &'static str)> {
    TAPS.lines().skip(1).filter_map(|line| line.split_once(' '))
}

impl WaveletFamily {
    /// The low-pass decomposition taps, which sum to √2.
    pub fn low_pass(&self) -> Vec<f64> {
        let taps = table().find(|&(name, _)| name == self.name).map_or("", |(_, taps)| taps);
        taps.split(' ').filter_map(|tap| tap.parse().ok()).collect()
    }

    /// The high-pass decomposition taps: the low-pass ones of the dual wavelet, reversed and with alternating signs.
    pub fn high_pass(&self) -> Vec<f64> {
        let dual = match self.name.split_at(self.name.len().min(4)) {
            ("bior", orders) => format!("rbio{orders}").parse().unwrap_or(*self),
            ("rbio", orders) => format!("bior{orders}").parse().unwrap_or(*self),
            _ => *self,
        };
        dual.low_pass().into_iter().rev().zip([-1.0, 1.0].into_iter().cycle()).map(|(tap, sign)| sign * tap).collect()
    }

    /// The low-pass and high-pass kernels for an image of the given type.
    pub(super) fn kernels(&self, voxel_type: VoxelType) -> [Kernel; 2] {
        // PyWavelets keeps coiflets summing to 1, and scales them only after rounding to the image's type.
        let rounded_first = voxel_type == VoxelType::F32 && self.name.starts_with("coif");
        let tap = |tap: f64| if rounded_first { f64::from((tap / SQRT_2) as f32 * SQRT_2 as f32) } else { tap };
        [self.low_pass(), self.high_pass()].map(|taps| Kernel::new(taps.into_iter().map(tap)))
    }
}

impl Default for WaveletFamily {
    fn default() -> Self {
        Self { name: "coif1" }
    }
}

impl FromStr for WaveletFamily {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        const KNOWN: &str = "one of the wavelets haar, db1 to db38, sym2 to sym20, coif1 to coif17, dmey, and bior \
            or rbio with 1.1, 1.3, 1.5, 2.2, 2.4, 2.6, 2.8, 3.1, 3.3, 3.5, 3.7, 3.9, 4.4, 5.5 or 6.8";
        let found = table().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|(name, _)| Self { name }).ok_or_else(|| FilterError::setting(text, KNOWN))
    }
}

impl fmt::Display for WaveletFamily {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

// The derived version would borrow the name from the settings file.
impl<'de> Deserialize<'de> for WaveletFamily {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

super::settings::stored_as_text!(WaveletFamily);
