//! IBEX's worked example, and its neighbourhood intensity difference by hand.

use ndarray::{Array3, array};
use radiomics_core::{Grid, Patch, Region};
use radiomics_test_support::{assert_close, data, json, numbers};
use radiomics_texture::{Direction, Family, Nid, NidSettings, Texture, TextureSettings, Tone};

use crate::discretised;

fn nid_settings(text: &str) -> NidSettings {
    toml::from_str(&format!("bounds = {{ min = 0, max = 2000 }}\n{text}")).unwrap()
}

/// The example's CT numbers from 850 to 2000 within its mask, and 0 elsewhere.
fn example() -> Array3<u16> {
    let [rows, columns, slices] = [119, 136, 5];
    let last_bytes = |name: &str, count: usize| {
        let mut bytes = std::fs::read(data(&format!("methods/ibex/{name}.npy"))).unwrap();
        bytes.split_off(bytes.len() - count)
    };
    let (image, mask) = (last_bytes("image", 2 * rows * columns * slices), last_bytes("mask", rows * columns * slices));
    Array3::from_shape_fn([slices, rows, columns], |(z, y, x)| {
        let offset = (y * columns + x) * slices + z;
        let value = u16::from_le_bytes(image.as_chunks().0[offset]);
        if mask[offset] > 0 && (850..=2000).contains(&value) { value } else { 0 }
    })
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn co_occurrences_match_by_angle_and_merged() {
    let level = |value: u16| if value == 0 { 0 } else { (f64::from(value - 850) * 114.0 / 1150.0).round() as u16 + 1 };
    let levels = discretised(&example().mapv(level), [1.0; 3]);
    let texture = Texture::new(&levels, &TextureSettings { symmetric: false, ..TextureSettings::default() });
    let angles = [[1, 0, 0], [1, -1, 0], [0, -1, 0], [-1, -1, 0]].map(|step| Direction::new(step).unwrap());
    let matrices = [&angles[..], &angles[..1], &angles[1..2], &angles[2..3], &angles[3..]];
    let by_matrix = |tag| matrices.map(|angles| texture.features_along(Family::Glcm, angles, &[tag])[0].unwrap());
    let found = ["cm_contrast", "cm_corr", "cm_energy", "cm_inv_diff"].map(by_matrix).concat();
    assert_close("GLCM", &found, &numbers(&json("methods/ibex/expected.json")["expected"]["glcm25"]), 1e-7, 0.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn intensity_differences_match() {
    let (image, settings) = (example(), nid_settings("window = 5\ncentres = 2001"));
    let region = discretised(&image, [1.0; 3]).region().clone();
    let patch = Patch::new(*region.grid(), region.grid().bounds(), image.mapv(f64::from)).unwrap();
    let nid = Nid::new(&patch, &region, &settings).unwrap();
    let found =
        [nid.busyness(), nid.coarseness(), nid.complexity(), nid.contrast(), nid.strength()].map(Result::unwrap);
    assert_close("NID", &found, &numbers(&json("methods/ibex/expected.json")["expected"]["nid25"]), 1e-7, 0.0);
}

#[test]
fn windows_leave_the_region_only_if_edges_are_included() {
    let grid = Grid::new([4, 3, 1], [1.0; 3]).unwrap();
    let values = array![[[10.0, 10.0, 10.0, 90.0], [10.0, 150.0, 10.0, 10.0], [10.0, 10.0, 10.0, 10.0]]];
    let region = Region::new(grid, values.mapv(|value| value != 90.0).view()).unwrap();
    let patch = Patch::new(grid, grid.bounds(), values).unwrap();
    let nid =
        |more: &str| Nid::new(&patch, &region, &nid_settings(&format!("window = 3\ncentres = 21\n{more}"))).unwrap();
    // 150 lies halfway between two centres and goes to the lower.
    let (whole, at_edge) =
        (Tone { level: 100.0, count: 1, difference: 140.0 }, Tone { level: 0.0, count: 1, difference: 27.5 });
    assert_eq!(nid("").tones(), Ok(&[whole][..]));
    assert_eq!(nid("include_edge = true").tones(), Ok(&[at_edge, whole][..]));
    assert!(nid("across_slices = true").coarseness().is_err());
}
