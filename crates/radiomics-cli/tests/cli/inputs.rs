//! `inspect` and `scan`.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::{radiomics, write_case};

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../radiomics-io/tests/samples")
}

#[test]
fn inspect_reports_the_volume_and_each_region() {
    let folder = tempfile::tempdir().unwrap();
    write_case(folder.path(), "ct", 100);
    let report = radiomics(folder.path(), "inspect ct.nii mask.nii -f json").succeeds().json();
    let (volume, roi) = (&report["volume"], &report["rois"][0]);
    assert_eq!((&volume["size"], &volume["spacing"]), (&json!([20, 18, 8]), &json!([1.0, 1.0, 2.0])));
    assert_eq!(volume["probes"][1], json!([19.0, 17.0, 14.0, 429.0]));
    let found = ["voxels", "volume", "mean", "centroid"].map(|field| roi[field].clone());
    assert_eq!(found, [json!(120), json!(240.0), json!(186.0), json!([9.5, 8.0, 7.0])]);
    radiomics(folder.path(), "inspect ct.nii mask.nii --label 2").fails(1, "the file holds label 1");
}

#[test]
fn inspect_finds_an_outline_without_a_mask_and_warns_of_an_empty_region() {
    let outlined = radiomics(&samples(), "inspect picture/red_outline.jpg --outline red -f json").succeeds();
    assert!((1104..=1374).contains(&outlined.json()["rois"][0]["voxels"].as_u64().unwrap()));
    let layers = radiomics(&samples(), "inspect reference/image.nii.gz nrrd/seg_layers_cropped.seg.nrrd").succeeds();
    assert!(layers.stdout.contains("Margin 5 mm") && layers.stderr.contains("Not drawn is empty"));
}

#[test]
fn the_table_that_scan_writes_is_a_cohort() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("export")).unwrap();
    for file in ["dicom/plain", "rtstruct/hole_keyhole.dcm"]
        .map(|name| radiomics::io::source_files(samples().join(name)))
        .concat()
    {
        std::fs::copy(&file, folder.path().join("export").join(file.file_name().unwrap())).unwrap();
    }
    radiomics(folder.path(), "scan export -o tables/cohort.csv").succeeds();
    let rows = radiomics(folder.path(), "extract tables/cohort.csv -f json").succeeds().json();
    assert_eq!((&rows[0]["image"], &rows[0]["structures"]), (&json!("../export"), &json!("Ring")));
    let voxels = rows[0]["morph_vol_approx"].as_f64().unwrap() / (0.9 * 0.9 * 2.5);
    assert_eq!(voxels.round(), 559.0);
    radiomics(folder.path(), "scan tables").fails(1, "no structure set");
}
