//! Every case of an `expected.json`: the right numbers, warning or refusal.

use std::path::Path;

use radiomics_core::{Image, Region};
use radiomics_io::{ImageFile, ImageOptions, Mask, MaskOptions, NamedRegion, ReadError, read_regions};
use radiomics_test_support::{data, numbers};
use serde_json::{Value, from_value};

#[test]
fn sample_cases() {
    check_folder(&crate::sample(""));
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn generated_cases() {
    check_folder(&data("formats"));
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn public_cases() {
    check_folder(&data("formats/public"));
}

fn check_folder(folder: &Path) {
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let cases: Vec<_> = expected["cases"].as_array().unwrap().iter().filter(|case| case["table"].is_null()).collect();
    let failure = |case: &&Value| check_case(folder, case).err().map(|fault| format!("{}: {fault}", case["id"]));
    let failures: Vec<_> = cases.iter().filter_map(failure).collect();
    assert!(!cases.is_empty());
    assert!(failures.is_empty(), "{} of {} cases fail:\n{}", failures.len(), cases.len(), failures.join("\n"));
}

type Verdict = Result<(), String>;

fn read(folder: &Path, case: &Value) -> Result<(ImageFile, Image, Option<Mask>), ReadError> {
    let options = &case["options"];
    let image_options = ImageOptions {
        series: from_value(options["series_uid"].clone()).unwrap(),
        suv: from_value(options["suv"].clone()).unwrap_or_default(),
        ..Default::default()
    };
    let mask_options = MaskOptions {
        roi: options["roi"].as_str().map(str::to_owned).into_iter().collect(),
        label: from_value(options["label"].clone()).unwrap(),
        threshold: options["threshold"].as_f64(),
        outline: from_value(options["outline"].clone()).unwrap(),
        ..Default::default()
    };
    let file = ImageFile::open(folder.join(case["image"].as_str().unwrap()), &image_options)?;
    let mask = case["mask"].as_str().or(mask_options.outline.and(case["image"].as_str()));
    let mask = mask.map(|mask| read_regions(folder.join(mask), &file, &mask_options)).transpose()?;
    let image = file.read()?;
    Ok((file, image, mask))
}

fn check_case(folder: &Path, case: &Value) -> Verdict {
    let (file, image, mask) = match (read(folder, case), case["outcome"].as_str().unwrap()) {
        (Ok(_), "error") => return Err("read, but must be refused".to_owned()),
        (Err(error), "ok") => return Err(format!("refused: {error}")),
        (Err(error), _) => {
            let inputs = ["image", "mask"].into_iter().filter_map(|key| case[key].as_str());
            let without = |text: String, input| text.replace(folder.join(input).to_str().unwrap(), "");
            return check_mentions(&inputs.fold(error.to_string(), without), &case["error"]);
        }
        (Ok(read), _) => read,
    };
    let warnings = file.warnings().iter().chain(mask.iter().flat_map(Mask::warnings));
    let warnings = warnings.map(ToString::to_string).collect::<Vec<_>>().join("; ");
    // Voxels that are not finite are reported by whatever computes on them, and not by a reader.
    if case["warning"].is_object() && case["volume"]["non_finite"].is_null() {
        check_mentions(&warnings, &case["warning"])?;
    }
    let tolerance = Tolerance::of(case);
    check_volume(&image, &case["volume"], &tolerance)?;
    let Some(mask) = mask else { return Ok(()) };
    if case["outline"].is_object() {
        return check_outline(&image, mask.regions()[0].region.as_ref().unwrap(), &case["outline"]);
    }
    let expected = case["rois"].as_array().map_or(&[][..], Vec::as_slice);
    near("regions", &[mask.regions().len() as f64], &expected.len().into(), 0.0, 0.0)?;
    expected.iter().try_for_each(|expected| {
        let is_meant = |named: &&NamedRegion| {
            let found =
                [("name", named.name.clone().into()), ("label", named.label.into()), ("layer", named.layer.into())];
            found.iter().all(|(key, found): &(_, Value)| expected[key].is_null() || expected[key] == *found)
        };
        let named = mask.regions().iter().find(is_meant).ok_or(format!("no region for {expected}"))?;
        match &named.region {
            Some(region) => check_region(&file, region, expected, &tolerance),
            None => near("voxels", &[0.0], &expected["voxels"], 0.0, 0.0),
        }
    })
}

fn check_mentions(message: &str, expected: &Value) -> Verdict {
    let mut words = expected["mention_any"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let mentioned = words.any(|word| message.to_lowercase().contains(&word.to_lowercase()));
    mentioned.ok_or(format!("{message:?} does not say that {}", expected["cause"]))
}

struct Tolerance {
    mm: f64,
    direction: f64,
    relative: f64,
    value: f64,
}

impl Tolerance {
    fn of(case: &Value) -> Self {
        let or = |key: &str, default| case["tolerance"][key].as_f64().unwrap_or(default);
        Self {
            mm: or("mm", 1e-3),
            direction: or("direction", 1e-5),
            relative: or("relative", 1e-5),
            value: or("value", 0.0),
        }
    }
}

/// Compares with a number or list, unless the case does not give one.
fn near(what: &str, found: &[f64], expected: &Value, absolute: f64, relative: f64) -> Verdict {
    let close = |(found, expected): (&f64, f64)| (found - expected).abs() <= absolute + relative * expected.abs();
    let agrees = expected.is_null() || found.iter().zip(numbers(expected)).all(close);
    agrees.ok_or(format!("{what} is {found:?}, not {expected}"))
}

/// Checks the finite values' extremes, and returns their sum and number.
fn check_range(values: &[f64], expected: &Value, tolerance: &Tolerance) -> Result<(f64, f64), String> {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    near("min", &[finite().fold(f64::MAX, f64::min)], &expected["min"], tolerance.value, tolerance.relative)?;
    near("max", &[finite().fold(f64::MIN, f64::max)], &expected["max"], tolerance.value, tolerance.relative)?;
    Ok((finite().sum(), finite().count() as f64))
}

fn check_volume(image: &Image, expected: &Value, tolerance: &Tolerance) -> Verdict {
    let (grid, patch) = (image.grid(), image.patch(image.grid().bounds()).unwrap());
    near("size", &grid.size().map(|size| size as f64), &expected["size"], 0.0, 0.0)?;
    near("spacing", &grid.spacing_mm(), &expected["spacing"], tolerance.mm / 10.0, 0.0)?;
    near("origin", grid.origin_mm().coords.as_slice(), &expected["origin"], tolerance.mm, 0.0)?;
    near("direction", grid.direction().transpose().as_slice(), &expected["direction"], tolerance.direction, 0.0)?;
    let (sum, count) = check_range(patch.as_slice(), expected, tolerance)?;
    near("sum", &[sum], &expected["sum"], tolerance.value * count, tolerance.relative)?;
    let non_finite = expected["non_finite"].as_u64().unwrap_or(0);
    near("non_finite", &[patch.as_slice().len() as f64 - count], &non_finite.into(), 0.0, 0.0)?;
    expected["probes"].as_array().into_iter().flatten().try_for_each(|probe| {
        let [x, y, z] = grid.index_at(nalgebra::Point3::from_slice(&numbers(probe)[..3])).map(|at| at.round() as usize);
        near("probe", &[patch.view()[[z, y, x]]], &probe[3], tolerance.value, tolerance.relative)
    })
}

/// Reads the region's own box, so that partial reading is checked on every case too.
fn check_region(file: &ImageFile, region: &Region, expected: &Value, tolerance: &Tolerance) -> Verdict {
    let values = file.read_part(region.bounds()).unwrap().patch(region.bounds()).unwrap().values_in(region).unwrap();
    near("voxels", &[values.len() as f64], &expected["voxels"], 0.0, 0.0)?;
    let (sum, count) = check_range(&values, expected, tolerance)?;
    near("finite_voxels", &[count], &expected["finite_voxels"], 0.0, 0.0)?;
    near("mean", &[sum / count], &expected["mean"], tolerance.value, tolerance.relative)?;
    near("volume", &[values.len() as f64 * file.grid().voxel_volume_mm3()], &expected["volume"], 0.0, 1e-3)?;
    let centroid = file.grid().position_mm(region.centroid());
    near("centroid", centroid.coords.as_slice(), &expected["centroid"], tolerance.mm, 0.0)
}

fn check_outline(image: &Image, region: &Region, expected: &Value) -> Verdict {
    let values = image.patch(region.bounds()).unwrap().values_in(region).unwrap();
    let (count, range) = (values.len() as f64, numbers(&expected["voxels_range"]));
    near("voxels", &[count], &range[0].midpoint(range[1]).into(), (range[1] - range[0]) / 2.0, 0.0)?;
    let mean = values.iter().sum::<f64>() / count;
    near("mean", &[mean], &expected["mean"], expected["mean_tolerance"].as_f64().unwrap(), 0.0)?;
    near("centroid", &region.centroid(), &expected["centroid"], 0.5, 0.0)
}
