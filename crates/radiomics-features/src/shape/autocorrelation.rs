//! Moran's I and Geary's C over all pairs of voxels.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use radiomics_core::{Region, Undefined};
use radiomics_preprocess::arithmetic::sum_of;
use rayon::prelude::*;

use super::spectral;

/// About how many pairs can be summed in the time that the spectral route spends on one voxel of the box.
const PAIRS_PER_BOX_VOXEL: f64 = 40.0;

/// With `w` the inverse distance and `d` a voxel's deviation from the mean: `Σ w`, `Σ w·dₖ·dₗ` and `Σ w·dₖ²` over the
/// ordered pairs of different voxels.
pub(super) type PairSums = [f64; 3];

/// Adds sums in a fixed order, so that the result does not depend on the threads.
pub(super) fn total(parts: &[PairSums]) -> PairSums {
    std::array::from_fn(|kind| parts.iter().map(|part| part[kind]).sum())
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Autocorrelation {
    pub(super) moran_i: f64,
    pub(super) geary_c: f64,
}

impl Autocorrelation {
    /// For finite intensities in the region's order.
    pub(super) fn new(region: &Region, values: &[f64], mean: f64) -> Result<Self, Undefined> {
        if values.iter().all(|&value| value == values[0]) {
            return Err(Undefined("all voxels of the region have the same intensity"));
        }
        let deviations: Vec<f64> = values.iter().map(|value| value - mean).collect();
        let (count, spread) = (values.len() as f64, sum_of(&deviations, |d| d * d));
        let is_sparse = count * count / 2.0 < PAIRS_PER_BOX_VOXEL * region.bounds().voxel_count() as f64;
        let [weights, products, squares] =
            if is_sparse { direct_sums(region, &deviations) } else { spectral::pair_sums(region, &deviations) };
        Ok(Self {
            moran_i: count * products / (weights * spread),
            geary_c: (count - 1.0) * (squares - products) / (weights * spread),
        })
    }
}

/// Eight voxels: their x, y and z, their deviations, and 1 for each that exists.
type Block = [[f64; 8]; 5];

fn direct_sums(region: &Region, deviations: &[f64]) -> PairSums {
    let (spacing, start) = (region.grid().spacing_mm(), region.bounds().start());
    let mut blocks: Vec<Block> = vec![[[0.0; 8]; 5]; deviations.len().div_ceil(8)];
    for (index, (voxel, &deviation)) in region.voxels().zip(deviations).enumerate() {
        let [x, y, z] = std::array::from_fn(|axis| (voxel[axis] - start[axis]) as f64 * spacing[axis]);
        for (field, value) in blocks[index / 8].iter_mut().zip([x, y, z, deviation, 1.0]) {
            field[index % 8] = value;
        }
    }
    let level = Level::new();
    let with_earlier = |index: usize| {
        let (earlier, mut own) = (&blocks[..index / 8], blocks[index / 8]);
        let voxel = [0, 1, 2, 3].map(|field| own[field][index % 8]);
        // The voxel itself and those after it get no weight, and a place that keeps their distance above 0.
        own[4][index % 8..].fill(0.0);
        own[0][index % 8..].fill(-1.0);
        dispatch!(level, simd => pairs_with(simd, voxel, earlier, &own))
    };
    total(&(0..deviations.len()).into_par_iter().with_min_len(256).map(with_earlier).collect::<Vec<_>>())
}

/// The sums over the pairs of one voxel with those of the blocks, in both orders.
#[simd]
fn pairs_with<S: Simd>(simd: S, voxel: [f64; 4], blocks: &[Block], last: &Block) -> PairSums {
    let [mut weights, mut linear, mut squares] = [f64x8::splat(simd, 0.0); 3];
    for [x, y, z, deviations, present] in blocks.iter().chain([last]) {
        let x = f64x8::from_slice(simd, x) - voxel[0];
        let y = f64x8::from_slice(simd, y) - voxel[1];
        let z = f64x8::from_slice(simd, z) - voxel[2];
        let weight = f64x8::from_slice(simd, present) / (x * x + y * y + z * z).sqrt();
        let deviations = f64x8::from_slice(simd, deviations);
        weights += weight;
        linear += weight * deviations;
        squares += weight * deviations * deviations;
    }
    let [weights, linear, squares] = [weights, linear, squares].map(|lanes| lanes.iter().sum::<f64>());
    [2.0 * weights, 2.0 * linear * voxel[3], squares + weights * voxel[3] * voxel[3]]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_core::{Grid, Span};
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::testing::{distance_mm, image, region_where, regions};

    fn assert_every_route_is_naive(region: &Region) {
        let deviations = image(region.grid()).values_in(region).unwrap();
        let voxels: Vec<_> = region.voxels().zip(deviations.iter().copied()).collect();
        let pairs = voxels.iter().flat_map(|a| voxels.iter().filter(move |b| a.0 != b.0).map(move |b| (a, b)));
        let terms =
            pairs.map(|(a, b)| [1.0, a.1 * b.1, a.1 * a.1].map(|term| term / distance_mm(region.grid(), a.0, b.0)));
        let expected = total(&terms.collect::<Vec<_>>());
        assert_close("direct", &direct_sums(region, &deviations), &expected, 1e-11, 100.0);
        for sweeps in [1, 2, 3] {
            assert_close("spectral", &spectral::in_sweeps(region, &deviations, sweeps), &expected, 1e-11, 100.0);
        }
    }

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn both_routes_equal_the_sum_over_all_pairs(region in regions(8)) {
            assert_every_route_is_naive(&region);
        }
    }

    #[test]
    fn empty_slices_and_rows_are_skipped_correctly() {
        let inside = |[x, y, z]: [f64; 3]| x % 5.0 < 2.0 && y % 7.0 == 1.0 && [1.0, 2.0, 11.0].contains(&z);
        assert_every_route_is_naive(&region_where([13, 19, 14], [0.7, 1.1, 2.3], inside));
    }

    #[test]
    fn two_specks_far_apart_need_no_transform() {
        let specks = [[0; 3], [1199; 3]].map(|start| Span { start, length: 1 });
        let region = Region::from_spans(Grid::new([1200; 3], [1.0; 3]).unwrap(), specks).unwrap();
        let found = Autocorrelation::new(&region, &[1.0, 5.0], 3.0).unwrap();
        assert_close("I and C", &[found.moran_i, found.geary_c], &[-1.0, 1.0], 1e-14, 0.0);
    }
}
