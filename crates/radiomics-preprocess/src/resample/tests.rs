use std::array::from_fn;

use nalgebra::{Matrix3, Point3};
use ndarray::{Array3, array};
use proptest::prelude::*;
use radiomics_core::{Bounds, Grid, Image, Region};
use radiomics_test_support::{assert_close, seeded};

use super::Interpolation::*;
use super::*;
use crate::{PreprocessError, ZScore};

const ALL: [Interpolation; 11] = [
    Nearest,
    Linear,
    CubicSpline,
    MirroredCubicSpline,
    Gaussian,
    LabelGaussian,
    HammingSinc,
    CosineSinc,
    WelchSinc,
    LanczosSinc,
    BlackmanSinc,
];

fn noise(grid: Grid) -> Image {
    let voxel =
        |(z, y, x): (usize, usize, usize)| ((x * x * 31 + y * y * y * 17 + z * 59 + x * y * z) % 101) as i16 - 40;
    Image::new(grid, Array3::from_shape_fn(grid.bounds().shape(), voxel)).unwrap()
}

fn everything(grid: Grid) -> Region {
    Region::new(grid, Array3::from_elem(grid.bounds().shape(), true).view()).unwrap()
}

fn centred(grid: Grid, spacing_mm: [f64; 3], interpolation: Interpolation) -> Resampler {
    Resampling { interpolation, ..Resampling::to(spacing_mm).unwrap() }.plan(&grid, &everything(grid)).unwrap()
}

/// The share that the voxel at `index` has in the value at `position`, straight from the kernel's definition.
fn naive_weight(interpolation: Interpolation, size: usize, index: usize, position: f64) -> f64 {
    let b_spline = |x: f64| ((2.0 - x.abs()).max(0.0).powi(3) - 4.0 * (1.0 - x.abs()).max(0.0).powi(3)) / 6.0;
    let kernel = |x: f64| match interpolation {
        Linear => (1.0 - x.abs()).max(0.0),
        _ => {
            (-30..=30_i32).map(|k| 3_f64.sqrt() * (3_f64.sqrt() - 2.0).powi(k.abs()) * b_spline(x - f64::from(k))).sum()
        }
    };
    let (last, period) = (size as i32 - 1, (2 * size as i32 - 2).max(1));
    let voxel = |at: i32| match interpolation {
        MirroredCubicSpline => at.rem_euclid(period).min((-at).rem_euclid(period)),
        _ => at.clamp(0, last),
    };
    (-30..last + 30).filter(|&at| voxel(at) == index as i32).map(|at| kernel(position - f64::from(at))).sum()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn interpolation_matches_the_sum_over_all_voxels(
        size in [1..24_usize, 1..6_usize, 1..6_usize],
        spacing_mm in prop::array::uniform3(prop::sample::select(vec![0.0, 0.7, 1.0, 2.3])),
        interpolation in prop::sample::select(vec![Linear, CubicSpline, MirroredCubicSpline]),
    ) {
        let grid = Grid::new(size, [1.0, 0.9, 2.0])?;
        let (image, resampler) = (noise(grid), centred(grid, spacing_mm, interpolation));
        let (target, voxels) = (*resampler.grid(), image.patch(grid.bounds())?);
        let [x, y, z]: [Vec<Vec<f64>>; 3] = from_fn(|axis| {
            let weights = |k: usize| {
                let position = grid.index_at(target.position_mm([k as f64; 3]))[axis];
                (0..size[axis]).map(|index| naive_weight(interpolation, size[axis], index, position)).collect()
            };
            (0..target.size()[axis]).map(weights).collect()
        });
        let expected = Array3::from_shape_fn(target.bounds().shape(), |(k, j, i)| {
            voxels.view().indexed_iter().map(|((c, b, a), value)| value * x[i][a] * y[j][b] * z[k][c]).sum()
        });
        let found = resampler.patch(&image, target.bounds())?;
        assert_close("values", found.as_slice(), expected.as_slice().unwrap(), 1e-7, 1.0);
    }
}

#[test]
fn a_box_made_from_its_source_alone_equals_that_box_of_the_whole() {
    let grid = Grid::new([90, 7, 6], [1.0; 3]).unwrap();
    let (image, bounds) = (noise(grid), Bounds::new([50, 0, 2], [55, 3, 4]));
    for interpolation in ALL {
        let resampler = centred(grid, [0.8, 1.7, 0.0], interpolation);
        let source = resampler.source_bounds(&grid, bounds);
        assert!(source.size()[0] < 60, "{interpolation:?} reads {source}");
        let part = Image::from(image.patch(source).unwrap());
        let whole = resampler.patch(&image, resampler.grid().bounds()).unwrap().cropped(bounds).unwrap();
        assert_close("box", resampler.patch(&part, bounds).unwrap().as_slice(), whole.as_slice(), 1e-11, 1.0);
    }
}

#[test]
fn the_way_an_image_is_stored_does_not_change_the_result() {
    let grid = Grid::new([9, 8, 7], [1.0, 1.5, 2.0]).unwrap();
    let image = noise(grid);
    let swap = Matrix3::new(0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0);
    let swapped = Grid::new([7, 8, 9], [2.0, 1.5, 1.0]).unwrap().placed(Point3::origin(), swap).unwrap();
    let swapped = Image::new(swapped, image.patch(grid.bounds()).unwrap().into_array().reversed_axes()).unwrap();
    let target = Grid::new([11, 9, 8], [0.93, 1.71, 2.13]).unwrap();
    let target = target.placed(Point3::new(-1.1, -0.3, 0.2), Matrix3::identity()).unwrap();
    for interpolation in ALL {
        let resampler = Resampler::onto(target).with_interpolation(interpolation, Rounding::None);
        let [expected, found] = [&image, &swapped].map(|image| resampler.patch(image, target.bounds()).unwrap());
        assert_close(&format!("{interpolation:?}"), found.as_slice(), expected.as_slice(), 1e-10, 1.0);
        assert_eq!(found.as_slice()[0], 0.0, "the first column lies outside the image");
    }
}

#[test]
fn a_missing_voxel_spoils_only_its_neighbourhood() {
    let grid = Grid::new([20; 3], [1.0; 3]).unwrap();
    let voxels = Array3::from_shape_fn([20; 3], |index| if index == (9, 9, 9) { f64::NAN } else { 7.0 });
    let image = Image::new(grid, voxels).unwrap();
    for (interpolation, side) in [(Linear, 4), (CubicSpline, 8), (MirroredCubicSpline, 8)] {
        let resampler = centred(grid, [0.5; 3], interpolation);
        let patch = resampler.patch(&image, resampler.grid().bounds()).unwrap();
        let finite: Vec<f64> = patch.as_slice().iter().copied().filter(|value| value.is_finite()).collect();
        assert_close("the rest", &finite, &vec![7.0; 40 * 40 * 40 - side * side * side], 1e-9, 1.0);
    }
}

#[test]
fn fractions_are_kept_rounded_or_cut_off() {
    let grid = Grid::new([2, 1, 1], [2.0, 1.0, 1.0]).unwrap();
    let image = Image::new(grid, array![[[-3_i16, 2]]]).unwrap();
    let plan = |rounding| centred(grid, [1.0; 3], Linear).with_interpolation(Linear, rounding);
    let bounds = Bounds::new([0; 3], [4, 1, 1]);
    assert_eq!(plan(Rounding::None).patch(&image, bounds).unwrap().as_slice(), [-3.0, -1.75, 0.75, 2.0]);
    assert_eq!(plan(Rounding::Whole).patch(&image, bounds).unwrap().as_slice(), [-3.0, -2.0, 1.0, 2.0]);
    assert_eq!(plan(Rounding::StoredType).patch(&image, bounds).unwrap().as_slice(), [-3.0, -1.0, 0.0, 2.0]);
    let scores = ZScore::default().measure(&image, &everything(grid)).unwrap();
    let scored = plan(Rounding::StoredType).z_scored_patch(&image, &scores, bounds).unwrap();
    assert_eq!(scored.as_slice(), [-1.0, -0.5, 0.5, 1.0]);
}

#[test]
fn a_region_keeps_the_voxels_that_are_exactly_half_inside() {
    let grid = Grid::new([4, 1, 1], [0.3, 1.0, 1.0]).unwrap();
    let region = Region::new(grid, array![[[false, true, false, false]]].view()).unwrap();
    let voxels = |step| centred(grid, [step, 0.0, 0.0], Linear).region(&region).map(|region| region.voxel_count());
    assert_eq!(voxels(0.6), Ok(1));
    assert_eq!(voxels(0.1), Ok(3));
    assert!(matches!(voxels(0.9), Err(PreprocessError::RegionVanished { .. })));
}

#[test]
fn a_corner_aligned_grid_covers_the_padded_region_and_keeps_a_single_slice() {
    let grid = Grid::new([20, 20, 5], [1.0, 1.0, 3.0]).unwrap();
    let mask = Array3::from_elem([1, 4, 4], true);
    let region = Region::within(grid, Bounds::new([8, 0, 2], [12, 4, 3]), mask.view()).unwrap();
    let plan = |step| Resampling::pyradiomics(TargetSpacing::new([step; 3]).unwrap(), Linear, 1).plan(&grid, &region);
    let (coarse, cropped) = (*plan(2.0).unwrap().grid(), *plan(1.0).unwrap().grid());
    assert_eq!((coarse.size(), coarse.origin_mm()), ([6, 4, 5], Point3::new(4.5, 0.5, 0.0)));
    assert_eq!((cropped.size(), cropped.origin_mm()), ([6, 5, 3], Point3::new(7.0, 0.0, 3.0)));
    assert!(plan(1e-9).is_err());
}

#[test]
fn settings_read_from_toml_are_checked() {
    let read = |settings: &str| toml::from_str::<Resampling>(settings);
    assert_eq!(read("spacing_mm = [2, 2, 0]").unwrap(), Resampling::to([2.0, 2.0, 0.0]).unwrap());
    let pyradiomics = Resampling::pyradiomics(TargetSpacing::new([1.0; 3]).unwrap(), MirroredCubicSpline, 5);
    assert_eq!(read(&toml::to_string(&pyradiomics).unwrap()).unwrap(), pyradiomics);
    assert!(read("spacing_mm = [2, -2, 0]").is_err());
    assert!(read("spacing_mm = [2, 2, 2]\nmask_threshold = 0").is_err());
}

/// The checksums are those of pyradiomics 3.0.1 with SimpleITK 2.6. At twice the spacing every mask point lies halfway
/// between two voxels, and at a third of it every third slice consists of whole numbers.
#[test]
fn ties_fall_as_they_do_in_pyradiomics() {
    let grid = Grid::new([130, 21, 9], [0.7, 0.9, 3.0]).unwrap();
    let grid = grid.placed(Point3::new(-101.3, 17.1, 5.9), Matrix3::identity()).unwrap();
    let mask = Array3::from_elem([6, 11, 6], true);
    let region = Region::within(grid, Bounds::new([60, 1, 3], [66, 12, 9]), mask.view()).unwrap();
    let checksums = |spacing_mm, interpolation| {
        let settings = Resampling::pyradiomics(TargetSpacing::new(spacing_mm).unwrap(), interpolation, 5);
        let resampler = settings.plan(&grid, &region).unwrap();
        let bounds = resampler.grid().bounds();
        let image = resampler.patch(&noise(grid), bounds).unwrap().into_array();
        let mask = resampler.region(&region).unwrap().mask(bounds).mapv(f64::from);
        [image, mask].map(|voxels| {
            voxels.iter().zip((1..=251).cycle()).map(|(&value, weight)| value as i64 * weight).sum::<i64>()
        })
    };
    let coarse = [
        (Nearest, 3_027_648),
        (Linear, 2_672_936),
        (MirroredCubicSpline, 2_737_478),
        (Gaussian, 2_618_646),
        (LabelGaussian, 2_914_013),
        (HammingSinc, 2_754_891),
        (CosineSinc, 2_721_575),
        (WelchSinc, 2_726_256),
        (LanczosSinc, 2_722_529),
        (BlackmanSinc, 2_714_180),
    ];
    for (interpolation, image) in coarse {
        assert_eq!(checksums([1.4, 1.8, 2.0], interpolation), [image, 16_683], "{interpolation:?}");
    }
    assert_eq!(checksums([0.0, 0.0, 1.0], Linear), [10_313_397, 147_739]);
    assert_eq!(checksums([0.0, 0.0, 1.0], MirroredCubicSpline), [10_356_168, 147_739]);
}
