//! `extract` and `maps` on one case, and the commands that list settings.

use std::fs;

use radiomics::io::read_image;
use tempfile::TempDir;

use crate::{MEAN, radiomics, write_case};

fn one_case() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_case(folder.path(), "scan", 0);
    folder
}

#[test]
fn the_default_gives_every_ibsi_feature_and_timings_end_standard_error() {
    let run = radiomics(one_case().path(), "extract scan.nii mask.nii -f json --timings").succeeds();
    let row = &run.json()[0];
    assert_eq!((row["stat_mean"].as_f64(), row["morph_vol_approx"].as_f64()), (Some(MEAN), Some(240.0)));
    assert_eq!(row.as_object().unwrap().len(), 1 + 174 + 25 + 16);
    let timings: serde_json::Value = serde_json::from_str(run.stderr.lines().last().unwrap()).unwrap();
    assert!(timings["compute_s"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_printed_preset_gives_the_presets_own_values() {
    let folder = one_case();
    for preset in ["ibsi-e", "pyradiomics", "collage", "song-2021", "sarac-2023", "mdacc-2018", "wu-2019", "chen-2020"]
    {
        radiomics(folder.path(), &format!("preset {preset} -o p.toml")).succeeds();
        let by_name =
            radiomics(folder.path(), &format!("extract scan.nii mask.nii -f csv --preset {preset}")).succeeds();
        assert_eq!(radiomics(folder.path(), "extract scan.nii mask.nii -f csv -p p.toml").stdout, by_name.stdout);
    }
}

#[test]
fn a_pyradiomics_file_takes_overrides_in_either_tools_words() {
    let folder = one_case();
    fs::write(folder.path().join("p.yaml"), "\u{feff}featureClass:\r\n  firstorder: [Mean, Uniformity]\r\n").unwrap();
    let command = "extract scan.nii mask.nii -f csv -p p.yaml -s binWidth:500 -s diagnostics:false";
    let run = radiomics(folder.path(), command).succeeds();
    assert_eq!(
        run.stdout,
        format!("region,original_firstorder_Mean,original_firstorder_Uniformity\nlabel 1,{MEAN},1\n")
    );
    assert!(run.stderr.contains("one grey level"));
    radiomics(folder.path(), "extract scan.nii mask.nii -p p.yaml -s binwidht:5").fails(1, "did you mean `binWidth`?");
}

#[test]
fn rings_are_measured_like_the_tumour() {
    let command = "extract scan.nii mask.nii -f json -s features:morph_vol_approx -s rings.radii_mm:[[0,1]]";
    // Within 1 mm lie the four sides of the box, but not the slices above and below it.
    let row = &radiomics(one_case().path(), command).succeeds().json()[0];
    assert_eq!(row["ring0to1_morph_vol_approx"].as_f64(), Some(f64::from(2 * (6 + 5) * 4 * 2)));
}

#[test]
fn a_table_of_other_settings_is_replaced_only_by_force() {
    let folder = one_case();
    radiomics(folder.path(), "extract scan.nii mask.nii -o out.csv").succeeds();
    radiomics(folder.path(), "extract scan.nii mask.nii -o out.csv").succeeds();
    let before = fs::read(folder.path().join("out.csv")).unwrap();
    radiomics(folder.path(), "extract scan.nii mask.nii -o out.csv -s discretise.bins:8").fails(1, "--force");
    assert_eq!(fs::read(folder.path().join("out.csv")).unwrap(), before);
    radiomics(folder.path(), "extract scan.nii mask.nii -o out.csv -s discretise.bins:8 --force").succeeds();
    assert!(fs::read_to_string(folder.path().join("out.csv.settings.toml")).unwrap().contains("bins = 8"));
    radiomics(folder.path(), "extract scan.nii mask.nii -o mask.nii --force").fails(1, "is an input");
}

#[test]
fn bad_input_exits_with_1_and_bad_usage_with_2() {
    let folder = one_case();
    assert_eq!(radiomics(folder.path(), "extract gone.nii mask.nii").fails(1, "gone.nii").stdout, "");
    radiomics(folder.path(), "extract scan.nii mask.nii -s format_version:2").fails(1, "format 2");
    fs::write(folder.path().join("blank.toml"), "\n").unwrap();
    radiomics(folder.path(), "extract scan.nii mask.nii -p blank.toml").fails(1, "is empty");
    radiomics(folder.path(), "extract scan.nii").fails(2, "name its mask");
    radiomics(folder.path(), "extract scan.nii mask.nii --preset ibsi-z").fails(2, "did you mean");
}

#[test]
fn a_voxel_map_lies_where_the_scan_does() {
    let folder = one_case();
    radiomics(folder.path(), "maps scan.nii mask.nii -s features:stat_max -o maps").succeeds();
    let map = read_image(folder.path().join("maps/stat_max.nii.gz")).unwrap();
    let voxel = map.grid().index_at([8.0, 7.0, 6.0].into()).map(|index| index.round() as usize);
    // The brightest neighbour of voxel (8, 7, 3) is (9, 8, 4).
    assert_eq!(map.patch(map.bounds()).unwrap().as_slice()[map.bounds().offset_of(voxel)], 9.0 + 64.0 + 12.0);
}

#[test]
fn the_feature_reference_is_the_catalogue() {
    let listed = radiomics(&std::env::temp_dir(), "features -f json").succeeds().json();
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/features.md")).unwrap();
    let row = |entry: &serde_json::Value| {
        let cells = entry.as_object().unwrap().values().map(|cell| cell.as_str().unwrap_or_default());
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    };
    let rows: Vec<String> = listed.as_array().unwrap().iter().map(row).collect();
    assert!(page.contains(&rows.join("\n")), "docs/features.md should hold:\n{}", rows.join("\n"));
}

#[test]
fn maps_need_no_settings_and_those_of_others_are_replaced_only_by_force() {
    let folder = one_case();
    let run = |options: &str| radiomics(folder.path(), &format!("maps scan.nii mask.nii -o maps{options}"));
    run("").succeeds();
    run(" -s features:stat_max").fails(1, "stat_max.nii.gz was made with other settings");
    run(" -s features:stat_max --force").succeeds();
}

#[test]
fn our_keys_on_the_pyradiomics_preset_follow_its_conventions() {
    let preset =
        |setting: &str| radiomics(&std::env::temp_dir(), &format!("preset pyradiomics -s {setting}")).succeeds().stdout;
    assert_eq!(preset("resample.spacing_mm:2,2,3"), preset("resampledPixelSpacing:2,2,3"));
    assert_eq!(preset("discretise.bins:64"), preset("binCount:64"));
}
