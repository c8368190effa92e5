//! CoLlAGe against the `collageradiomics` package, and against a NumPy version of the sign-free form.

use ndarray::Array3;
use radiomics_core::{Grid, Patch, Region};
use radiomics_test_support::{assert_close, json, npy};
use radiomics_texture::maps::MapFamily;

fn check(case: &str, form: &str, features: &str) {
    let [(shape, image), (_, mask)] =
        ["image", "mask"].map(|name| npy(&format!("methods/collage/package/{case}/{name}.npy")));
    let grid = Grid::new([shape[1], shape[0], 1], [1.0; 3]).expect("a valid size");
    let mask = Array3::from_shape_fn(grid.bounds().shape(), |(_, y, x)| mask[y * shape[1] + x] != 0.0);
    let region = Region::new(grid, mask.view()).expect("a mask that is not empty");
    let patch = Patch::from_vec(grid, grid.bounds(), image).expect("an image of the mask's size");

    let settings = json(&format!("methods/collage/package/{case}/case.json"));
    let [radius, levels, window] = ["svd_radius", "levels", "window"].map(|key| &settings[key]);
    let settings =
        format!("type = 'collage'\nform = '{form}'\nradii = [{radius}]\nlevels = {levels}\nwindow = {window}");
    let family = toml::from_str::<MapFamily>(&settings).expect("valid settings");
    let (_, golden) = npy(&format!("methods/collage/{features}.npy"));
    let mut measure = 0;
    let compare = |name: &str, found: &[f64]| {
        let expected: Vec<f64> =
            region.voxels().map(|voxel| golden[13 * region.bounds().offset_of(voxel) + measure]).collect();
        assert_close(&format!("{case} {name}"), found, &expected, 1e-7, 1.0);
        measure += 1;
    };
    family.compute(&patch, &region, compare).expect("maps");
    assert_eq!(measure, 13);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_package_form_matches_the_package() {
    for case in ["2d_default", "2d_r1", "2d_r2_int", "2d_r3_n16_w4", "ct_2d_default", "ct_2d_r2"] {
        check(case, "package", &format!("package/{case}/features"));
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_default_form_matches_the_canonical_values() {
    for case in ["2d_r1", "ct_2d_r2"] {
        check(case, "2d", &format!("canonical/{case}_features"));
    }
}
