//! The neighbourhood grey tone difference matrix.

use radiomics_core::{Feature, FeatureValue, Undefined, Unit};

use crate::Convention;

/// The coarseness of a region without any difference between neighbours.
const MAX_COARSENESS: f64 = 1e6;

/// A row of an [`Ngtdm`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tone {
    /// The grey level `i`.
    pub level: f64,
    /// `nᵢ`, the number of voxels of that level.
    pub count: u32,
    /// `sᵢ`, the sum over those voxels of the absolute difference from the mean of their neighbours.
    pub difference: f64,
}

/// A neighbourhood grey tone difference matrix: how far the voxels of each level lie from the mean of their neighbours.
///
/// In the formulas `N = Σ nᵢ`, `pᵢ = nᵢ / N`, `G` levels occur, and `ΣΣ` runs over ordered pairs of those levels. An
/// `Ngtdm` holds at least one voxel. [`Texture`](crate::Texture) makes them.
#[derive(Debug, Clone, PartialEq)]
pub struct Ngtdm {
    tones: Vec<Tone>,
    voxel_count: f64,
    convention: Convention,
}

impl Ngtdm {
    /// The 5 features of IBSI.
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("ngt_coarseness", "QCDE", "Coarseness", Unit::None, |m| Ok(m.coarseness())),
        Feature::ibsi("ngt_contrast", "65HE", "Contrast", Unit::None, |m| Ok(m.contrast())),
        Feature::ibsi("ngt_busyness", "NQ30", "Busyness", Unit::None, Self::busyness),
        Feature::ibsi("ngt_complexity", "HDEZ", "Complexity", Unit::None, |m| Ok(m.complexity())),
        Feature::ibsi("ngt_strength", "1X9X", "Strength", Unit::None, |m| Ok(m.strength())),
    ];

    /// The matrix of the levels that occur, in rising order, if there are any.
    pub(crate) fn new(tones: Vec<Tone>, convention: Convention) -> Option<Self> {
        let voxel_count = tones.iter().map(|tone| f64::from(tone.count)).sum();
        (!tones.is_empty()).then_some(Self { tones, voxel_count, convention })
    }

    /// The levels that occur, in rising order.
    pub fn tones(&self) -> &[Tone] {
        &self.tones
    }

    /// Coarseness (IBSI `QCDE`): `1 / Σ pᵢ sᵢ`, at most 10⁶. It is high where levels change slowly.
    ///
    /// pyradiomics's convention gives 10⁶ only in place of dividing by 0.
    pub fn coarseness(&self) -> f64 {
        let coarseness = self.expect(|tone| tone.difference).recip();
        let capped = coarseness.is_infinite() || self.convention != Convention::Pyradiomics;
        if capped { coarseness.min(MAX_COARSENESS) } else { coarseness }
    }

    /// Contrast (IBSI `65HE`): `ΣΣ pᵢ pⱼ (i − j)² / (G (G − 1)) · Σ sᵢ / N`, and 0 for a single level.
    pub fn contrast(&self) -> f64 {
        let levels = self.tones.len() as f64;
        if levels == 1.0 { 0.0 } else { self.spread() / (levels * (levels - 1.0)) * self.mean_difference() }
    }

    /// Busyness (IBSI `NQ30`): `Σ pᵢ sᵢ / ΣΣ |i pᵢ − j pⱼ|`, and 0 for a single level.
    ///
    /// # Errors
    /// Undefined if several levels all have the same `i pᵢ`, where pyradiomics's convention gives 0.
    pub fn busyness(&self) -> FeatureValue {
        let busyness = Undefined("every grey level has the same product of level and count")
            .unless_divisible(self.expect(|tone| tone.difference), self.imbalance());
        if self.tones.len() == 1 || self.convention == Convention::Pyradiomics {
            busyness.or(Ok(0.0))
        } else {
            busyness
        }
    }

    /// Complexity (IBSI `HDEZ`): `ΣΣ |i − j| (pᵢ sᵢ + pⱼ sⱼ) / (pᵢ + pⱼ) / N`.
    pub fn complexity(&self) -> f64 {
        // Levels of equal count share their divisors, and there are at most √(2N) different counts.
        let mut counts: Vec<u32> = self.tones.iter().map(|tone| tone.count).collect();
        counts.sort_unstable();
        counts.dedup();
        let from_below = complexity_of_sweep(self.tones.iter(), &counts);
        let from_above = complexity_of_sweep(self.tones.iter().rev(), &counts);
        2.0 * (from_below + from_above) / self.voxel_count
    }

    /// Strength (IBSI `1X9X`): `ΣΣ (pᵢ + pⱼ) (i − j)² / Σ sᵢ`, and 0 if no voxel differs from its neighbours.
    pub fn strength(&self) -> f64 {
        let total = self.total_difference();
        if total == 0.0 { 0.0 } else { self.separation() / total }
    }

    fn expect(&self, function: impl Fn(&Tone) -> f64) -> f64 {
        self.tones.iter().map(|tone| f64::from(tone.count) * function(tone)).sum::<f64>() / self.voxel_count
    }

    /// `Σ sᵢ`.
    pub(crate) fn total_difference(&self) -> f64 {
        self.tones.iter().map(|tone| tone.difference).sum()
    }

    /// `Σ sᵢ / N`.
    pub(crate) fn mean_difference(&self) -> f64 {
        self.total_difference() / self.voxel_count
    }

    /// `ΣΣ pᵢ pⱼ (i − j)²`, which is twice the variance of the levels.
    pub(crate) fn spread(&self) -> f64 {
        let mean = self.expect(|tone| tone.level);
        2.0 * self.expect(|tone| (tone.level - mean).powi(2))
    }

    /// `ΣΣ (pᵢ + pⱼ) (i − j)²`, expanded about the mean level.
    pub(crate) fn separation(&self) -> f64 {
        let mean = self.expect(|tone| tone.level);
        let unweighted: f64 = self.tones.iter().map(|tone| (tone.level - mean).powi(2)).sum();
        self.tones.len() as f64 * self.spread() + 2.0 * unweighted
    }

    /// `ΣΣ |i pᵢ − j pⱼ|`, from the gaps between the sorted products and the number of pairs that span each.
    pub(crate) fn imbalance(&self) -> f64 {
        // Whole products are equal when they should be. pyradiomics's are rounded, and it divides by their difference.
        let scale = if self.convention == Convention::Pyradiomics { self.voxel_count } else { 1.0 };
        let mut products: Vec<f64> =
            self.tones.iter().map(|tone| tone.level * (f64::from(tone.count) / scale)).collect();
        products.sort_unstable_by(f64::total_cmp);
        let gaps = products.windows(2).zip(1..).map(|(pair, below)| (pair[1] - pair[0], below, products.len() - below));
        2.0 * gaps.map(|(gap, below, above)| gap * below as f64 * above as f64).sum::<f64>()
            * (scale / self.voxel_count)
    }
}

/// `Σᵢ nᵢ sᵢ Σⱼ |i − j| / (nᵢ + nⱼ)` over the levels `j` that come before `i`. `counts` are the distinct `n`, sorted.
fn complexity_of_sweep<'a>(tones: impl Iterator<Item = &'a Tone>, counts: &[u32]) -> f64 {
    // For each count: how many levels so far have it, and their summed distance from the current level.
    let mut passed = vec![(0.0, 0.0); counts.len()];
    let (mut previous_level, mut sum) = (0.0, 0.0);
    for tone in tones {
        let (step, own_count) = ((tone.level - previous_level).abs(), f64::from(tone.count));
        let mut pull = 0.0;
        for ((levels, distance), &count) in passed.iter_mut().zip(counts) {
            *distance += *levels * step;
            pull += *distance / (own_count + f64::from(count));
        }
        sum += own_count * tone.difference * pull;
        passed[counts.partition_point(|&count| count < tone.count)].0 += 1.0;
        previous_level = tone.level;
    }
    sum
}
