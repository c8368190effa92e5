//! The filters against IBSI's consensus maps, pyradiomics's intermediate images and IBEX's worked example.
#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests may panic as the tests do")]

use radiomics_core::{Grid, Patch, Region, VoxelType};
use radiomics_preprocess::filter::{Filter, Source, WaveletFamily};
use radiomics_test_support::{Csv, assert_close, data, json};

fn read(relative: &str) -> (Patch, VoxelType) {
    let image = radiomics_io::read_image(data(relative)).unwrap();
    (image.patch(image.bounds()).unwrap(), image.voxel_type())
}

/// The filter of one row of IBSI-2's table of phase 1 tests.
fn phase_1_filter(cell: impl Fn(&str) -> String) -> Filter {
    let mut lines = vec![format!("type = '{}'", cell("filter").trim_start_matches("riesz_"))];
    lines.push(format!("boundary = '{}'", cell("boundary")));
    if !["laws", "gabor", "wavelet"].contains(&cell("filter").as_str()) {
        lines.push(format!("dimensions = '{}'", cell("mode").to_lowercase()));
    }
    if !cell("pooling").is_empty() {
        lines.push(format!("pooling = '{}'", cell("pooling").replace("average", "mean")));
    }
    if cell("rotation").contains("three_planes") {
        lines.push("three_planes = true".to_owned());
    }
    lines.extend(cell("parameters").split(';').map(|parameter| match parameter.split_once('=').unwrap() {
        (key @ ("kernels" | "wavelet"), name) => format!("{key} = '{name}'"),
        ("bands", band) => format!("bands = ['{band}']"),
        ("energy_delta", voxels) => format!("energy_distance = {voxels}"),
        ("lambda_mm", mm) => format!("wavelength_mm = {mm}"),
        ("theta_deg", angle) => format!("angle_deg = {angle}"),
        ("theta_step_deg", step) => format!("angles = {}", 180.0 / step.parse::<f64>().unwrap()),
        ("order", order) => format!("riesz = [{}]", order.replace(' ', ",")),
        _ => parameter.to_owned(),
    }));
    toml::from_str(&lines.join("\n")).unwrap()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn all_33_ibsi_2_response_maps_match() {
    let tests = Csv::read("ibsi/ibsi2_phase1/tests.csv");
    assert_eq!(tests.rows.len(), 33);
    for (row, tolerance) in tests.numbers("tolerance").into_iter().enumerate() {
        let cell = |column: &str| tests.text(column)[row].to_owned();
        let (phantom, _) = read(&format!("ibsi/images/ibsi2_phantoms/{}.nii.gz", cell("phantom")));
        let (expected, _) = read(&format!("ibsi/ibsi2_phase1/response_maps/{}", cell("response_map")));
        let found = phase_1_filter(cell).apply(&phantom).unwrap().remove(0);
        let errors = &found.view() - &expected.view();
        println!("{}: {:.4} of the tolerance", cell("test"), errors.fold(0.0, |max, e| e.abs().max(max)) / tolerance);
        assert!(errors.iter().all(|error| error.abs() <= tolerance), "{}", cell("test"));
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_taps_of_76_wavelets_match() {
    let table = Csv::read("ibsi/tables/wavelets.csv");
    assert_eq!(table.rows.len(), 2 * 76);
    for ((name, pass), taps) in table.text("wavelet").into_iter().zip(table.text("filter")).zip(table.text("taps")) {
        let wavelet: WaveletFamily = name.parse().unwrap();
        let expected: Vec<f64> = taps.split(' ').map(|tap| tap.parse().unwrap()).collect();
        assert_eq!(if pass == "L" { wavelet.low_pass() } else { wavelet.high_pass() }, expected, "{name} {pass}");
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn pyradiomics_images_of_a_breast_mr_match() {
    let (image, voxel_type) = read("pyradiomics/golden/stages/breast1_resampled.nrrd");
    for (settings, prefix, tolerance) in [
        ("type = 'gradient'", "gradient", 0.0),
        ("type = 'lbp_2d'", "lbp-2D", 0.0),
        ("type = 'recursive_log'\nsigma_mm = 1", "log-sigma-1-0-mm-3D", 1e-6),
        ("type = 'recursive_log'\nsigma_mm = 3", "log-sigma-3-0-mm-3D", 1e-6),
        ("type = 'pyradiomics_wavelet'", "wavelet-HLL", 0.0),
        ("type = 'pyradiomics_wavelet'", "wavelet-LLH", 0.0),
        ("type = 'pyradiomics_wavelet'", "wavelet-LLL", 0.0),
    ] {
        let filter: Filter = toml::from_str(settings).unwrap();
        let index = filter.pyradiomics_names().unwrap().iter().position(|name| name == prefix).unwrap();
        let mut responses = filter.responses(Source::new(&image).with_voxel_type(voxel_type), image.bounds()).unwrap();
        let (expected, _) = read(&format!("pyradiomics/golden/stages/breast1_{prefix}.nrrd"));
        assert_close(
            prefix,
            responses.remove(index).compute().unwrap().as_slice(),
            expected.as_slice(),
            tolerance,
            1.0,
        );
    }
}

/// The size and bytes of a version 1 NumPy file of three axes, the last running fastest.
fn read_npy(relative: &str) -> ([usize; 3], Vec<u8>) {
    let bytes = std::fs::read(data(relative)).unwrap();
    let (header, values) = bytes[10..].split_at(usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
    let header = str::from_utf8(header).unwrap();
    assert!(header.contains("'fortran_order': False"));
    let shape = header.split(['(', ')']).nth(1).unwrap().split(", ").map(|len| len.parse().unwrap());
    (shape.collect::<Vec<_>>().try_into().unwrap(), values.to_vec())
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn ibex_log_matches_its_worked_example() {
    let (([rows, columns, slices], bytes), (_, mask)) =
        (read_npy("methods/ibex/image.npy"), read_npy("methods/ibex/mask.npy"));
    let grid = Grid::new([columns, rows, slices], [1.0; 3]).unwrap();
    let offset = |(z, y, x): (usize, usize, usize)| (y * columns + x) * slices + z;
    let ct = |index| f64::from(u16::from_le_bytes(bytes.as_chunks().0[offset(index)]));
    let image = Patch::new(grid, grid.bounds(), ndarray::Array3::from_shape_fn(grid.bounds().shape(), ct)).unwrap();
    let inside = |index| mask[offset(index)] > 0 && (850.0..=2000.0).contains(&ct(index));
    let inside = ndarray::Array3::from_shape_fn(grid.bounds().shape(), inside);
    let region = Region::new(grid, inside.view()).unwrap();

    let filter: Filter = toml::from_str("type = 'ibex_log'\nsigma = 1.5\nsupport = 7").unwrap();
    let mut responses = filter.responses(Source::new(&image).with_region(&region), grid.bounds()).unwrap();
    let response = responses.remove(0).compute().unwrap().into_array();
    let windows = inside.windows([1, 3, 3]).into_iter().zip(response.windows([1, 3, 3]));
    let eroded = windows.filter(|(inside, _)| inside.iter().all(|&inside| inside)).map(|(_, values)| values[[0, 1, 1]]);
    let values: ndarray::Array1<f64> = eroded.filter(|value| (1.0..=100.0).contains(value)).collect();

    let expected = &json("methods/ibex/expected.json")["expected"]["log_intensity"];
    let expected = ["GlobalMean", "GlobalStd"].map(|name| expected[name].as_f64().unwrap());
    assert_close("mean and deviation", &[values.mean().unwrap(), values.std(1.0)], &expected, 1e-7, 0.0);
}
