//! The statistics of a co-occurrence matrix, which regions and sliding windows both come down to.

use radiomics_core::{DiscretisedRegion, FeatureValue, Undefined};

use super::Cell;
use crate::distribution::{Distribution, range_of, tabulated_log2};
use crate::{Convention, TextureSettings};

const FLAT: Undefined = Undefined("the paired voxels all have one grey level");

/// What a GLCM's features depend on besides its counts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct GlcmRules {
    pub(crate) symmetric: bool,
    pub(crate) convention: Convention,
    pub(crate) level_count: f64,
    /// Whether the whole region has one level.
    pub(crate) flat_region: bool,
}

impl GlcmRules {
    pub(crate) fn for_region(region: &DiscretisedRegion, settings: &TextureSettings) -> Self {
        let level_count = f64::from(settings.level_count.map_or(region.highest_level(), u16::from));
        let flat_region = region.counts().lowest() == region.highest_level();
        Self { symmetric: settings.symmetric, convention: settings.convention, level_count, flat_region }
    }

    /// The weights of a difference `k` in the five features that measure homogeneity.
    pub(crate) fn closeness(&self, k: f64) -> [f64; 5] {
        let share = k / self.level_count;
        let inverse_square = if k > 0.0 { 1.0 / (k * k) } else { 0.0 };
        [1.0 / (1.0 + k), 1.0 / (1.0 + share), 1.0 / (1.0 + k * k), 1.0 / (1.0 + share * share), inverse_square]
    }

    /// What pyradiomics adds to divisors. It shows when weights make some probabilities tiny.
    pub(super) fn epsilon(&self) -> f64 {
        if self.convention == Convention::Pyradiomics { f64::EPSILON } else { 0.0 }
    }

    pub(super) fn when_flat(&self, pyradiomics_value: f64) -> FeatureValue {
        if self.convention == Convention::Pyradiomics { Ok(pyradiomics_value) } else { Err(FLAT) }
    }
}

/// The statistics of `p` from which every feature but the maximal correlation follows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Summary {
    pub(crate) row: Spread,
    pub(crate) column: Spread,
    pub(crate) sum: Spread,
    pub(crate) difference: Spread,
    pub(crate) covariance: f64,
    pub(crate) sum_third_moment: f64,
    pub(crate) sum_fourth_moment: f64,
    /// The expectations of [`GlcmRules::closeness`].
    pub(crate) closeness: [f64; 5],
    pub(crate) maximum: f64,
    pub(crate) energy: f64,
    pub(crate) entropy: f64,
}

/// The statistics of a marginal distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Spread {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
    pub(crate) entropy: f64,
}

impl From<&Distribution> for Spread {
    fn from(distribution: &Distribution) -> Self {
        Self { mean: distribution.mean(), variance: distribution.variance(), entropy: distribution.entropy() }
    }
}

impl Summary {
    pub(super) fn new(pairs: &[Cell], [rows, columns]: &[Distribution; 2], rules: &GlcmRules) -> Self {
        let levels = rows.entries().iter().chain(columns.entries()).map(|&(level, _)| level);
        let (lowest, highest) = range_of(levels).into_inner();
        let sums = pairs.iter().map(|pair| (pair.row + pair.column, pair.count));
        let sums = Distribution::new(2 * lowest..=2 * highest, sums);
        let differences = pairs.iter().map(|pair| (pair.row.abs_diff(pair.column), pair.count));
        let differences = Distribution::new(0..=highest - lowest, differences);
        let (row, column, total) = (Spread::from(rows), Spread::from(columns), sums.total());

        let (log2, log2_total, share_of_one) = (tabulated_log2(), total.log2(), total.recip());
        let (mut covariance, mut maximum, mut energy, mut entropy) = (0.0, 0.0, 0.0, 0.0);
        for pair in pairs {
            // A pair of unequal levels is shared between two cells of a symmetric matrix.
            let halved = f64::from(rules.symmetric & (pair.row != pair.column));
            let cell = pair.count * (1.0 - 0.5 * halved);
            covariance += pair.count * (f64::from(pair.row) - row.mean) * (f64::from(pair.column) - column.mean);
            maximum = if cell > maximum { cell } else { maximum };
            energy += pair.count * share_of_one * cell;
            entropy += pair.count * (log2_total - log2(pair.count) + halved);
        }
        Self {
            row,
            column,
            sum: Spread::from(&sums),
            difference: Spread::from(&differences),
            covariance: covariance / total,
            sum_third_moment: sums.central_moment::<3>(),
            sum_fourth_moment: sums.central_moment::<4>(),
            closeness: std::array::from_fn(|index| differences.expect(|k| rules.closeness(k)[index])),
            maximum: maximum / total,
            energy: energy / total,
            entropy: entropy / total,
        }
    }
}

/// The distributions of the row's and the column's level.
pub(super) fn marginals(pairs: &[Cell], symmetric: bool) -> [Distribution; 2] {
    let levels = range_of(pairs.iter().flat_map(|pair| [pair.row, pair.column]));
    let rows = Distribution::new(levels.clone(), pairs.iter().map(|pair| (pair.row, pair.count)));
    let columns = Distribution::new(levels.clone(), pairs.iter().map(|pair| (pair.column, pair.count)));
    if !symmetric {
        return [rows, columns];
    }
    let both = Distribution::new(levels, [rows.entries(), columns.entries()].concat().into_iter());
    [both.clone(), both]
}
