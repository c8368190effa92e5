//! Every family and aggregation against its naive twin, on random regions and settings.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array3;
use proptest::prelude::*;
use radiomics_test_support::{assert_close, seeded};
use radiomics_texture::{Aggregation, Axis, Cell, Direction, Distances, Family, Texture, TextureSettings};

use crate::naive::{self, Levels, Matrix, Voxel};
use crate::{discretised, values};

/// Arrays of levels, with 0 outside: solid or scattered, thin or thick, nearly flat or noisy, of low or high levels.
pub(crate) fn arrays() -> impl Strategy<Value = Array3<u16>> {
    let shapes = prop_oneof![[1..7usize, 1..7, 1..7], [1..3usize, 1..5, 15..40], [2..12usize, 2..12, 1..3]];
    let weights = (prop::sample::select(vec![0, 2, 20, 600]), prop::sample::select(vec![1, 1, 1, 60]));
    let levels = (prop::sample::select(vec![1u16, 2, 3, 5, 12]), prop::sample::select(vec![1, 1, 1, 3, 5461]));
    (shapes, weights, levels).prop_flat_map(|(shape, (outside, repeats), (count, scale))| {
        let level = prop_oneof![outside => Just(0), 20 => 1..=count, repeats => Just(count)];
        prop::collection::vec(level, shape.iter().product::<usize>()).prop_map(move |mut levels| {
            levels[0] = levels[0].max(1);
            Array3::from_shape_vec(shape, levels).unwrap() * scale
        })
    })
}

pub(crate) fn by_voxel(array: &Array3<u16>) -> Levels {
    let inside = array.indexed_iter().filter(|(_, level)| **level > 0);
    inside.map(|((z, y, x), &level)| ([x as i32, y as i32, z as i32], level.into())).collect()
}

fn by_cell(cells: &[Cell]) -> Matrix {
    assert!(cells.is_sorted_by(|a, b| (a.row, a.column) < (b.row, b.column)));
    cells.iter().map(|cell| ((cell.row, cell.column), cell.count)).collect()
}

pub(crate) fn settings() -> impl Strategy<Value = TextureSettings> {
    let axes = prop::sample::select(vec![Axis::X, Axis::Y, Axis::Z]);
    let distances = prop::sample::select(vec![vec![1], vec![1], vec![2], vec![1, 3]]);
    let tolerances = prop::sample::select(vec![0, 1, 6000, u16::MAX]);
    (axes, distances, any::<bool>(), tolerances).prop_map(|(slice_axis, distances, symmetric, dependence_tolerance)| {
        let distances = Distances::new(distances).unwrap();
        TextureSettings { slice_axis, distances, symmetric, dependence_tolerance, ..TextureSettings::default() }
    })
}

struct Twin {
    levels: Levels,
    outline: BTreeSet<Voxel>,
    settings: TextureSettings,
}

impl Twin {
    fn values(&self, family: Family, aggregation: Aggregation) -> Vec<f64> {
        let (suffix, axis) = (aggregation.suffix(Family::Glcm), self.settings.slice_axis as usize);
        let mut pieces: BTreeMap<i32, Levels> = BTreeMap::new();
        for (&voxel, &level) in &self.levels {
            pieces.entry(if suffix.starts_with("2D") { voxel[axis] } else { 0 }).or_default().insert(voxel, level);
        }
        let fixed = suffix.starts_with('2').then_some(axis);
        let rows: Vec<Vec<f64>> =
            pieces.values().flat_map(|piece| self.of_piece(piece, family, fixed, suffix.ends_with("comb"))).collect();
        let defined = |feature: usize| rows.iter().map(move |row| row[feature]).filter(|value| !value.is_nan());
        (0..family.features().len()).map(|f| defined(f).sum::<f64>() / defined(f).count() as f64).collect()
    }

    /// The features of each of a piece's matrices.
    fn of_piece(&self, piece: &Levels, family: Family, fixed: Option<usize>, merge: bool) -> Vec<Vec<f64>> {
        let distances = self.settings.distances.as_slice().iter().map(|&distance| distance as i32);
        let (adjacent, nearby) = (naive::steps(1, fixed), naive::steps(distances.clone().max().unwrap(), fixed));
        let forwards = adjacent.iter().filter(|[x, y, z]| [*z, *y, *x] > [0; 3]);
        let pool = |matrices: Vec<Matrix>| if merge { vec![naive::merged(matrices)] } else { matrices };
        let sizes = |matrix: Matrix| vec![naive::size_features(&matrix, piece.len())];
        match family {
            Family::Glcm => {
                let steps = distances.flat_map(|d| forwards.clone().map(move |unit| unit.map(|part| part * d)));
                let matrices = pool(steps.map(|step| naive::pairs(piece, step, self.settings.symmetric)).collect());
                let ng = f64::from(*self.levels.values().max().unwrap());
                matrices.iter().filter(|m| !m.is_empty()).map(|m| naive::glcm_features(m, ng)).collect()
            }
            Family::Glrlm => {
                let voxels = piece.len() * if merge { adjacent.len() / 2 } else { 1 };
                let matrices = pool(forwards.map(|&step| naive::runs(piece, step)).collect());
                matrices.iter().map(|matrix| naive::size_features(matrix, voxels)).collect()
            }
            Family::Glszm => sizes(naive::zones(piece, &adjacent, |zone| zone.len() as u32)),
            Family::Gldzm => sizes(naive::zones(piece, &adjacent, |zone| {
                zone.iter().map(|&voxel| naive::depth(&self.outline, voxel, fixed)).min().unwrap()
            })),
            Family::Ngtdm => naive::ngtdm_features(piece, &nearby).into_iter().collect(),
            Family::Ngldm => sizes(naive::dependences(piece, &nearby, self.settings.dependence_tolerance.into())),
        }
    }
}

/// Compares features to nine digits, or to the rounding error of those whose terms cancel.
#[track_caller]
pub(crate) fn assert_features(what: &str, family: Family, found: &[f64], expected: &[f64], highest_level: u16) {
    for (index, feature) in family.features().iter().enumerate() {
        let floor = match feature.tag {
            "cm_clust_shade" => 1e-5 * f64::from(highest_level).powi(3),
            // Square roots of a difference that is known to about 1e-15.
            "cm_mcc" | "cm_info_corr2" => 100.0,
            _ => 1e-3,
        };
        assert_close(&format!("{what} {}", feature.tag), &[found[index]], &[expected[index]], 1e-9, floor);
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn features_match(outline in arrays(), settings in settings(), resegment in any::<bool>()) {
        let highest = *outline.iter().max().unwrap();
        let array = outline.mapv(|level| if resegment && level < highest / 2 { 0 } else { level });
        let (region, whole) = (discretised(&array, [1.0; 3]), discretised(&outline, [1.0; 3]));
        let texture = Texture::new(&region, &settings).with_morphological_region(whole.region());
        let twin = Twin { levels: by_voxel(&array), outline: by_voxel(&outline).into_keys().collect(), settings };
        for family in Family::ALL {
            for aggregation in Aggregation::ALL {
                let (found, expected) = (values(&texture, family, aggregation), twin.values(family, aggregation));
                assert_features(&format!("{aggregation:?}"), family, &found, &expected, highest);
            }
        }
    }

    #[test]
    fn single_directions_match(array in arrays(), step in [-7..=7, -3..=3, -2..=2], symmetric in any::<bool>()) {
        prop_assume!(step != [0; 3]);
        let (region, levels) = (discretised(&array, [1.0; 3]), by_voxel(&array));
        let texture = Texture::new(&region, &TextureSettings { symmetric, ..TextureSettings::default() });
        for step in [step, step.map(i32::signum)] {
            let direction = [Direction::new(step).unwrap()];
            let pairs = texture.glcm_along(&direction).map(|glcm| by_cell(&glcm.cells())).unwrap_or_default();
            prop_assert_eq!(pairs, naive::pairs(&levels, step, symmetric));
            let runs = texture.glrlm_along(&direction).map(|glrlm| by_cell(glrlm.cells()));
            prop_assert_eq!(runs, (direction[0].distance() == 1).then(|| naive::runs(&levels, step)));
        }
    }
}

/// Large enough for several batches, long runs, deep zones, many neighbours and both forms of the MCC's matrix.
#[test]
fn features_of_larger_regions_match() {
    for (scale, noise, distance) in [(1.5, 1, 1), (6.0, 3, 4), (70.0, 4, 1)] {
        let array = Array3::from_shape_fn([9, 14, 45], |(z, y, x)| {
            let wave = (x as f64 / 15.0).sin() * (y as f64 / 5.0).cos() + (z as f64 / 4.0).sin() + 2.0;
            let hash = (x * 7919 + y * 104_729 + z * 1_299_709).pow(2) % 1009;
            if hash < 4 { 0 } else { 1 + (scale * wave) as u16 + hash as u16 % noise }
        });
        let settings = TextureSettings { distances: Distances::new([distance]).unwrap(), ..TextureSettings::default() };
        let region = discretised(&array, [1.0; 3]);
        let texture = Texture::new(&region, &settings);
        let twin = Twin { levels: by_voxel(&array), outline: by_voxel(&array).into_keys().collect(), settings };
        for family in Family::ALL {
            let aggregation = Aggregation::Averaged3d;
            let (found, expected) = (values(&texture, family, aggregation), twin.values(family, aggregation));
            assert_features(&format!("scale {scale}"), family, &found, &expected, region.highest_level());
        }
    }
}
