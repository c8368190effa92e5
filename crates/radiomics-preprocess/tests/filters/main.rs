//! The filters against IBSI's consensus maps and pyradiomics's intermediate images.
#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests may panic as the tests do")]

use radiomics_core::{Patch, VoxelType};
use radiomics_preprocess::filter::{Filter, Source, WaveletFamily};
use radiomics_test_support::{Csv, assert_close, data};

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
