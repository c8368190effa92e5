mod invariance;
mod twins;

use std::collections::BTreeMap;

use ndarray::Array3;
use radiomics_core::{Bounds, Grid, Patch, Region};
use radiomics_test_support::assert_close;

use super::*;

const FAMILIES: [&str; 9] = [
    "type = 'grey'",
    "type = 'gradient'",
    "type = 'haralick'",
    "type = 'laws'",
    "type = 'gabor'",
    "type = 'collage'\nradii = [1, 2]",
    "type = 'collage'\nform = '3d'\nradii = [1]",
    "type = 'collage'\nform = 'package'\nradii = [2]",
    "type = 'ibex_local'",
];

fn family(settings: &str) -> MapFamily {
    toml::from_str(settings).unwrap()
}

fn patch_of(voxels: Array3<f64>, spacing_mm: [f64; 3]) -> Patch {
    let (depth, height, width) = voxels.dim();
    let grid = Grid::new([width, height, depth], spacing_mm).unwrap();
    Patch::new(grid, grid.bounds(), voxels).unwrap()
}

fn noise(shape: [usize; 3]) -> Array3<f64> {
    Array3::from_shape_fn(shape, |(z, y, x)| ((x * x * 31 + y * y * y * 17 + z * 59 + x * y * (z + 7)) % 1009) as f64)
}

fn block(grid: Grid, bounds: Bounds) -> Region {
    Region::within(grid, bounds, Array3::from_elem(bounds.shape(), true).view()).unwrap()
}

/// Every map, computed from no more of the image than the family asks for.
fn maps(settings: &str, image: &Patch, region: &Region) -> BTreeMap<String, Vec<f64>> {
    let (family, mut maps) = (family(settings), BTreeMap::new());
    let input = image.cropped(family.input_bounds(region)).unwrap();
    family.compute(&input, region, |name, values| drop(maps.insert(name.to_owned(), values.to_vec()))).unwrap();
    assert_eq!(maps.len(), family.names().len(), "{settings}");
    maps
}

#[test]
fn the_default_families_have_the_published_number_of_maps() {
    let count = |name| family(&format!("type = '{name}'")).names().len();
    assert_eq!(["grey", "gradient", "haralick", "laws", "gabor", "collage"].map(count), [16, 10, 52, 34, 40, 13]);
    assert_eq!(family("type = 'collage'").names()[..2], ["collage_entropy", "collage_energy"]);
    assert_eq!(family("type = 'gabor'").margin(), [5, 5, 0]);
    for family in FAMILIES.map(family) {
        assert_eq!(toml::from_str(&toml::to_string(&family).unwrap()), Ok(family));
    }
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for settings in ["type = 'grey'\nwindows = [4]", "type = 'haralick'\nlevels = 1", "type = 'gradient'\nwindow = 3"] {
        assert!(toml::from_str::<MapFamily>(settings).is_err(), "{settings}");
    }
    let refusal = |settings| family(settings).check().unwrap_err();
    assert_eq!(refusal("type = 'grey'\nwindows = []"), MapError::NoMaps);
    assert_eq!(refusal("type = 'grey'\nwindows = [3, 3]"), MapError::Repeated { name: "grey_w3_mean".into() });
    assert_eq!(refusal("type = 'collage'\nwindow = 4"), MapError::Window { side: 4 });
    assert!(matches!(refusal("type = 'gabor'\nwavelengths_px = [1e9]"), MapError::TooWide { .. }));
}

#[test]
fn a_patch_without_the_margin_is_refused() {
    let image = patch_of(noise([1, 9, 9]), [1.0; 3]);
    let region = block(*image.grid(), Bounds::new([3, 3, 0], [5, 5, 1]));
    let result = family("type = 'laws'").compute(&image.cropped(region.bounds()).unwrap(), &region, |_, _| ());
    assert!(matches!(result, Err(MapError::Geometry(_))));
}

#[test]
fn thin_and_flat_images_give_finite_maps() {
    for shape in [[1, 1, 1], [1, 1, 5], [1, 5, 1], [3, 1, 1], [2, 4, 4]] {
        for image in [noise(shape), Array3::from_elem(shape, 0.1)].map(|voxels| patch_of(voxels, [1.0; 3])) {
            for settings in FAMILIES {
                for (name, values) in maps(settings, &image, &block(*image.grid(), image.bounds())) {
                    assert!(values.iter().all(|value| value.is_finite()), "{name} on {shape:?}");
                }
            }
        }
    }
}

#[test]
fn a_missing_voxel_spoils_only_the_windows_that_reach_it() {
    let clean = patch_of(noise([2, 24, 24]), [1.0; 3]);
    let (region, mut holed) = (block(*clean.grid(), clean.bounds()), clean.clone());
    holed.as_mut_slice()[12 * 24 + 12] = f64::NAN;
    for settings in FAMILIES {
        let expected = maps(settings, &clean, &region);
        for (name, found) in maps(settings, &holed, &region) {
            assert!(found[12 * 24 + 12].is_nan() && found[0].is_finite(), "{name}");
            let spoilt = found.iter().zip(&expected[&name]).map(|(found, expected)| expected + 0.0 * found);
            assert_close(&name, &found, &spoilt.collect::<Vec<_>>(), 1e-12, 1.0);
        }
    }
}

#[test]
fn a_map_is_placed_on_its_regions_box() {
    let grid = Grid::new([3, 2, 1], [1.0; 3]).unwrap();
    let region = Region::new(grid, ndarray::array![[[false, true, true], [false, false, true]]].view()).unwrap();
    assert_eq!(to_patch(&region, &[1.0, 2.0, 3.0], 0.0).unwrap().as_slice(), [1.0, 2.0, 0.0, 3.0]);
    assert!(to_patch(&region, &[1.0], 0.0).is_err());
}
