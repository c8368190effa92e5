//! The 42 values of IBEX's worked example (Joy Zhang and Laurence Court).

use radiomics::extract::{Extractor, Features, Settings};
use radiomics::filter::{Filter, Source};
use radiomics::ndarray::Array3;
use radiomics::texture::{Direction, Family, Texture, TextureSettings};
use radiomics::{DiscretisedRegion, Grid, Image, Region};
use radiomics_test_support::{json, npy, numbers};

use crate::tally::Tally;

const SETTINGS: &str = r#"
features = ["ibex", "stat", "stat_sd", "stat_kurt_plain", "ih_entropy", "ih_uniformity", "nid"]
statistics.variance = "sample"
discretise = { method = "fixed_bounds", bins = 1151, bounds = { min = 850, max = 2000 }, rule = "centres_ties_down" }
nid = { window = 5, bounds = { min = 0, max = 2000 }, centres = 2001 }
"#;

const LOG_SETTINGS: &str = r#"
features = ["stat", "stat_sd", "stat_kurt_plain", "ih_entropy", "ih_uniformity"]
statistics.variance = "sample"
resegment.range = { min = 1, max = 100 }
discretise = { method = "fixed_bounds", bins = 101, bounds = { min = 1, max = 100 }, rule = "centres_ties_down" }
"#;

/// Our column for each of IBEX's names.
const COLUMNS: [(&str, &str); 16] = [
    ("NumberOfVoxel", "ibex_voxel_count"),
    ("Volume", "ibex_volume"),
    ("SurfaceArea", "ibex_surface_area"),
    ("GlobalEntropy", "ih_entropy"),
    ("GlobalUniformity", "ih_uniformity"),
    ("GlobalMean", "stat_mean"),
    ("GlobalMedian", "stat_median"),
    ("GlobalStd", "stat_sd"),
    ("Range", "stat_range"),
    ("Skewness", "stat_skew"),
    ("Kurtosis", "stat_kurt_plain"),
    ("Busyness", "nid_busyness"),
    ("Coarseness", "nid_coarseness"),
    ("Complexity", "nid_complexity"),
    ("Contrast", "nid_contrast"),
    ("TextureStrength", "nid_strength"),
];

/// The CT numbers from 850 to 2000 within the mask, and 0 elsewhere.
fn ct_numbers() -> Array3<u16> {
    let [(shape, image), (_, mask)] = ["image", "mask"].map(|name| npy(&format!("methods/ibex/{name}.npy")));
    let [rows, columns, slices] = shape[..] else { panic!("{shape:?} is not the shape of a volume") };
    Array3::from_shape_fn([slices, rows, columns], |(z, y, x)| {
        let offset = (y * columns + x) * slices + z;
        if mask[offset] > 0.0 && (850.0..=2000.0).contains(&image[offset]) { image[offset] as u16 } else { 0 }
    })
}

fn extract(settings: &str, image: &Image, region: &Region) -> Features {
    Extractor::new(Settings::from_toml(settings).unwrap()).unwrap().extract(image, region).unwrap()
}

/// The example re-segments after filtering, so the response is extracted as an image of its own.
fn log_features(image: &Image, region: &Region) -> Features {
    let (grid, inside) = (*image.grid(), region.mask(image.bounds()));
    let filter: Filter = serde_json::from_str(r#"{"type": "ibex_log", "sigma": 1.5, "support": 7}"#).unwrap();
    let patch = image.patch(grid.bounds()).unwrap();
    let response = filter.responses(Source::new(&patch).with_region(region), grid.bounds()).unwrap().remove(0);
    let eroded = Array3::from_shape_fn(inside.dim(), |(z, y, x)| {
        (0..9).all(|i| inside.get([z, (y + i / 3).wrapping_sub(1), (x + i % 3).wrapping_sub(1)]) == Some(&true))
    });
    let response = Image::new(grid, response.compute().unwrap().into_array()).unwrap();
    extract(LOG_SETTINGS, &response, &Region::new(grid, eroded.view()).unwrap())
}

/// Four features of one-way matrices: merged, and then at each of IBEX's angles.
fn co_occurrences(ct: &Array3<u16>, region: &Region) -> Vec<f64> {
    let level = |&value: &u16| (f64::from(value - 850) * 114.0 / 1150.0).round() as u16 + 1;
    let levels = DiscretisedRegion::new(region.clone(), ct.iter().filter(|&&value| value > 0).map(level).collect());
    let (levels, settings) = (levels.unwrap(), TextureSettings { symmetric: false, ..TextureSettings::default() });
    let texture = Texture::new(&levels, &settings);
    let angles = [[1, 0, 0], [1, -1, 0], [0, -1, 0], [-1, -1, 0]].map(|step| Direction::new(step).unwrap());
    let matrices = [&angles[..], &angles[..1], &angles[1..2], &angles[2..3], &angles[3..]];
    let by_matrix = |tag| matrices.map(|angles| texture.features_along(Family::Glcm, angles, &[tag])[0].unwrap());
    ["cm_contrast", "cm_corr", "cm_energy", "cm_inv_diff"].map(by_matrix).concat()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_worked_example_matches() {
    let (example, ct) = (json("methods/ibex/expected.json"), ct_numbers());
    let (slices, rows, columns) = ct.dim();
    let spacing_mm = [0, 1, 2].map(|axis| 10.0 * numbers(&example["spacing_cm"])[axis]);
    let grid = Grid::new([columns, rows, slices], spacing_mm).unwrap();
    let region = Region::new(grid, ct.mapv(|value| value > 0).view()).unwrap();
    let image = Image::new(grid, ct.clone()).unwrap();
    let (plain, filtered) = (extract(SETTINGS, &image, &region), log_features(&image, &region));
    let co_occurrences = co_occurrences(&ct, &region);

    let mut tally = Tally::default();
    for (group, values) in example["expected"].as_object().unwrap() {
        for (index, (name, expected)) in values.as_object().unwrap().iter().enumerate() {
            let column = || COLUMNS.iter().find(|(theirs, _)| theirs == name).unwrap().1;
            let found = match group.as_str() {
                "glcm25" => co_occurrences[index],
                "log_intensity" => filtered.get(column()).unwrap(),
                _ => plain.get(column()).unwrap(),
            };
            let expected = expected.as_f64().unwrap();
            tally.count(group, (found / expected - 1.0).abs() <= 1e-7, || format!("{name} is {found}, not {expected}"));
        }
    }
    tally.finish("IBEX", 42);
}
