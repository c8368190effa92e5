//! Voxel maps against pyradiomics's, and against the features of each window taken as a region.

use std::num::NonZeroU16;

use ndarray::{Array3, array};
use proptest::prelude::*;
use radiomics_core::{Patch, Region};
use radiomics_features::StatisticsSettings;
use radiomics_preprocess::{BinContext, BinOrigin, Discretisation};
use radiomics_test_support::{Csv, data, seeded};
use radiomics_texture::{
    Aggregation, Convention, Family, Texture, TextureError, TextureSettings, VoxelMaps, Weighting,
};

use crate::pyradiomics::{CLASSES, agrees};
use crate::twins::{arrays, assert_features, settings};
use crate::{discretised, tags, values};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn each_voxel_has_the_features_of_its_window(
        array in arrays(),
        settings in settings(),
        radius in 1..4_usize,
        aggregation in prop::sample::select(vec![Aggregation::Averaged3d, Aggregation::Averaged2_5d, Aggregation::Merged3d]),
        convention in prop::sample::select(vec![Convention::Ibsi, Convention::Pyradiomics]),
    ) {
        let spacing_mm = [0.8, 0.9, 1.2];
        let levels = discretised(&array, spacing_mm);
        let (level_count, weighting) = (NonZeroU16::new(levels.highest_level()), Weighting::Euclidean);
        let settings = TextureSettings { convention, level_count, weighting, ..settings };
        let kept: Vec<bool> = (0..levels.levels().len()).map(|index| index % 23 < 4).collect();
        let region = levels.region().retained(&kept).unwrap();
        let maps = VoxelMaps::new(&levels, &region, radius as u32, aggregation, &settings).unwrap();
        let mut radii = [radius; 3];
        if aggregation == Aggregation::Averaged2_5d {
            radii[settings.slice_axis as usize] = 0;
        }
        for (_, family, _) in CLASSES {
            let maps = maps.texture(family, &tags(family)).unwrap();
            for (index, centre) in region.voxels().enumerate() {
                let near = |voxel: [usize; 3]| (0..3).all(|axis| voxel[axis].abs_diff(centre[axis]) <= radii[axis]);
                let window = Array3::from_shape_fn(array.dim(), |(z, y, x)| array[[z, y, x]] * u16::from(near([x, y, z])));
                let window = discretised(&window, spacing_mm);
                let mut expected = values(&Texture::new(&window, &settings), family, aggregation);
                let is_flat = |levels: &[u16]| levels.iter().all(|&level| level == levels[0]);
                if family == Family::Glcm && is_flat(window.levels()) && !is_flat(levels.levels()) {
                    // pyradiomics's MCC is 1 only if the whole region is flat.
                    expected[tags(family).iter().position(|&tag| tag == "cm_mcc").unwrap()] *= 0.0;
                }
                let found: Vec<f64> = maps.iter().map(|map| map[index]).collect();
                assert_features(&format!("{centre:?}"), family, &found, &expected, levels.highest_level());
            }
        }
    }
}

#[test]
fn long_rows_of_many_high_levels_are_mapped_exactly() {
    let array = Array3::from_shape_fn([1, 1, 700], |(_, _, x)| if x < 300 { 60_000 + 6 * x as u16 } else { 62_000 });
    let levels = discretised(&array, [1.0; 3]);
    let maps =
        VoxelMaps::new(&levels, levels.region(), 2, Aggregation::Averaged3d, &TextureSettings::default()).unwrap();
    let maps = maps.texture(Family::Glcm, &["cm_clust_prom", "cm_joint_avg"]).unwrap();
    // On the ramp the four sums lie 6 and 18 either side of their mean.
    assert!(maps[0][2..298].iter().all(|&value| value == (6.0_f64.powi(4) + 18.0_f64.powi(4)) / 2.0));
    assert!(maps[0][302..].iter().all(|&value| value == 0.0));
    assert_eq!(maps[1][128], 60_768.0);
}

#[test]
fn small_windows_agree_on_either_side_of_the_limit_of_levels() {
    // One far brighter voxel sends the second image the way of large windows. No compared window holds it.
    let speckled = |brightest: u16| {
        let level = |x: usize, y: usize, z: usize| [0, 1, 1, 2, 3, 128, 254, 255][(x * x + 5 * y + 3 * z * x) % 11 % 8];
        let array = Array3::from_shape_fn([4, 5, 40], |(z, y, x)| if x == 39 { brightest } else { level(x, y, z) });
        let (levels, level_count) = (discretised(&array, [1.0; 3]), NonZeroU16::new(300));
        let kept: Vec<bool> = levels.region().voxels().map(|[x, ..]| x < 38).collect();
        let (region, settings) = (levels.region().retained(&kept).unwrap(), TextureSettings::default());
        let settings = TextureSettings { level_count, ..settings };
        let maps = VoxelMaps::new(&levels, &region, 1, Aggregation::Averaged3d, &settings).unwrap();
        maps.texture(Family::Glcm, &tags(Family::Glcm)).unwrap()
    };
    let (abreast, sliding) = (speckled(255), speckled(256));
    for voxel in 0..abreast[0].len() {
        let [found, expected] = [&abreast, &sliding].map(|maps| Vec::from_iter(maps.iter().map(|map| map[voxel])));
        assert_features(&format!("voxel {voxel}"), Family::Glcm, &found, &expected, 256);
    }
}

#[test]
fn bad_requests_are_refused() {
    let (levels, larger) = (discretised(&array![[[1, 2, 0]]], [1.0; 3]), discretised(&array![[[1, 1, 1]]], [1.0; 3]));
    let new = |region, radius| VoxelMaps::new(&levels, region, radius, Aggregation::Averaged3d, &Default::default());
    assert!(matches!(new(levels.region(), 0), Err(TextureError::Radius { .. })));
    assert!(matches!(new(levels.region(), u32::MAX), Err(TextureError::Radius { .. })));
    assert!(matches!(new(larger.region(), 1), Err(TextureError::NotDiscretised)));
    let maps = new(levels.region(), VoxelMaps::MAX_RADIUS).unwrap();
    assert!(matches!(maps.texture(Family::Glcm, &["rlm_sre"]), Err(TextureError::UnknownTag { .. })));
    assert!(matches!(maps.texture(Family::Gldzm, &["dzm_sde"]), Err(TextureError::DistanceZoneMap)));
    assert_eq!(maps.texture(Family::Glcm, &[]), Ok(Vec::new()));
}

/// Calls `check` with the maps of pyradiomics's case breast1, in bins of width 5.
fn with_breast1(radius: u32, masked: bool, aggregation: Aggregation, check: impl FnOnce(&VoxelMaps, &Patch)) {
    let read = |name: &str| radiomics_io::read_image(data(&format!("pyradiomics/images/breast1_{name}.nrrd"))).unwrap();
    let (image, mask) = (read("image"), read("label"));
    let grid = *image.grid();
    let region =
        Region::new(grid, mask.patch(grid.bounds()).unwrap().view().mapv(|label| label == 1.0).view()).unwrap();
    let bounds = region.bounds().grown([radius as usize; 3], grid.bounds());
    let whole_box = Region::within(grid, bounds, Array3::from_elem(bounds.shape(), true).view()).unwrap();
    let (seen, patch) = (if masked { &region } else { &whole_box }, image.patch(bounds).unwrap());
    let bins = Discretisation::FixedBinSize { width: 5.0.try_into().unwrap(), origin: BinOrigin::Multiple };
    let levels = bins.apply(seen, &patch.values_in(seen).unwrap(), BinContext::default()).unwrap();
    let settings = TextureSettings { convention: Convention::Pyradiomics, ..TextureSettings::default() };
    check(&VoxelMaps::new(&levels, &region, radius, aggregation, &settings).unwrap(), &patch);
}

/// The golden values that differ from the maps, which come in the order of the table's columns after x, y and z.
fn mismatches(table: &Csv, maps: &[Vec<f64>]) -> Vec<(String, f64, f64)> {
    assert_eq!((maps.len(), maps[0].len()), (table.header.len() - 3, table.rows.len()));
    let columns = table.header[3..].iter().zip(maps);
    let values =
        columns.flat_map(|(name, map)| map.iter().zip(table.numbers(name)).map(|(&a, b)| (name.clone(), a, b)));
    values.filter(|&(_, found, expected)| !agrees(found, expected)).collect()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn masked_cubes_match_pyradiomics() {
    with_breast1(1, true, Aggregation::Averaged3d, |maps, patch| {
        let first_order = "stat_p10 stat_p90 stat_energy ih_entropy stat_iqr stat_kurt_plain stat_max stat_mad stat_mean \
            stat_median stat_min stat_range stat_rmad stat_rms stat_skew stat_total_energy ih_uniformity stat_var";
        let map = |tag: &str| match tag.starts_with("ih_") {
            true => maps.histogram(&[tag]).unwrap(),
            false => maps.statistics(patch, StatisticsSettings::IBSI, &[tag]).unwrap(),
        };
        let mut found: Vec<Vec<f64>> = first_order.split(' ').flat_map(map).collect();
        let mut classes = CLASSES;
        classes.sort_by_key(|&(class, ..)| class);
        for (_, family, tags) in classes {
            found.extend(maps.texture(family, &tags.split(' ').collect::<Vec<_>>()).unwrap());
        }
        let mut mismatches = mismatches(&Csv::read("pyradiomics/golden/maps/20_voxel_r1_breast1.csv"), &found);
        // Where a window has no pair in some direction, pyradiomics's MCC fails and its joint average is NaN.
        mismatches.retain(|(name, found, _)| !(name.ends_with("MCC") && (0.0..=1.0).contains(found)));
        mismatches.retain(|(name, _, expected)| !(name.ends_with("JointAverage") && expected.is_nan()));
        assert_eq!(mismatches, []);
    });
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn unmasked_squares_match_pyradiomics() {
    with_breast1(2, false, Aggregation::Averaged2_5d, |maps, patch| {
        let found = [
            maps.statistics(patch, StatisticsSettings::IBSI, &["stat_mean", "stat_median", "stat_var"]).unwrap(),
            maps.texture(Family::Glcm, &["cm_contrast", "cm_joint_entr", "cm_inv_diff_mom"]).unwrap(),
            maps.texture(Family::Glrlm, &["rlm_rl_entr"]).unwrap(),
        ];
        assert_eq!(mismatches(&Csv::read("pyradiomics/golden/maps/21_voxel_r2_2d_breast1.csv"), &found.concat()), []);
    });
}
