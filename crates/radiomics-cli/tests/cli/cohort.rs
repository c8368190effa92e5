//! `extract` on a cohort, and `merge`.

use std::fs;

use tempfile::TempDir;

use crate::{MEAN, radiomics, write_case};

const EXTRACT: &str = "extract cohort.csv -s features:stat_mean";

fn cohort(table: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    (0..4).for_each(|case| write_case(folder.path(), &format!("scan{case}"), 100 * case));
    fs::write(folder.path().join("cohort.csv"), table).unwrap();
    folder
}

fn four_cases() -> TempDir {
    cohort(
        "id,image,mask\n007,scan0.nii,mask.nii\n=1+1,scan1.nii,mask.nii\nc,gone.nii,mask.nii\nd,scan3.nii,mask.nii\n",
    )
}

#[test]
fn a_bad_case_fails_its_own_row_only() {
    let rows = radiomics(four_cases().path(), &format!("{EXTRACT} -f json")).fails(1, "error: c: gone.nii").json();
    assert_eq!([&rows[0]["id"], &rows[1]["id"]], ["007", "=1+1"]);
    let means = [0, 1, 2, 3].map(|row| rows[row]["stat_mean"].as_f64());
    assert_eq!(means, [Some(MEAN), Some(MEAN + 100.0), None, Some(MEAN + 300.0)]);
    assert!(rows[2]["error"].as_str().unwrap().contains("gone.nii"));
}

#[test]
fn a_run_cut_off_anywhere_continues_to_the_same_bytes() {
    let folder = four_cases();
    let (out, journal) = (folder.path().join("out.csv"), folder.path().join("out.csv.progress"));
    radiomics(folder.path(), &format!("{EXTRACT} -o out.csv -j 1")).fails(1, "1 of 4 rows failed");
    let (table, whole) = (fs::read(&out).unwrap(), fs::read(&journal).unwrap());
    for length in (0..whole.len()).rev().step_by(97) {
        fs::remove_file(&out).unwrap();
        fs::write(&journal, &whole[..length]).unwrap();
        radiomics(folder.path(), &format!("{EXTRACT} -o out.csv -j 2"));
        assert_eq!(fs::read(&out).unwrap(), table);
    }
}

#[test]
fn only_failed_and_changed_cases_are_done_again() {
    let folder = four_cases();
    radiomics(folder.path(), &format!("{EXTRACT} -o out.json"));
    write_case(folder.path(), "gone", 5);
    write_case(folder.path(), "scan0", 7);
    let run = radiomics(folder.path(), &format!("{EXTRACT} -o out.json")).succeeds();
    assert!(run.stderr.contains("2 cases were finished earlier"), "{}", run.stderr);
    let rows: serde_json::Value = serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    assert_eq!([&rows[0]["stat_mean"], &rows[2]["stat_mean"]], [MEAN + 7.0, MEAN + 5.0]);
}

#[test]
fn shards_merge_into_the_table_of_one_run() {
    let folder = four_cases();
    let whole = radiomics(folder.path(), &format!("{EXTRACT} -f csv")).stdout;
    for shard in 1..=3 {
        radiomics(folder.path(), &format!("{EXTRACT} --shard {shard}/3 -o {shard}.csv"));
    }
    assert_eq!(radiomics(folder.path(), "merge 3.csv 1.csv 2.csv -f csv").stdout, whole);
    radiomics(folder.path(), "merge 1.csv 3.csv").fails(1, "shard 2 of 3 was given 0 times");
    radiomics(folder.path(), &format!("{EXTRACT} --shard 2/3 -o 2.csv -s discretise.bins:8 --force"));
    radiomics(folder.path(), "merge 1.csv 2.csv 3.csv").fails(1, "other settings");
    radiomics(folder.path(), &format!("{EXTRACT} -o 2.csv --force"));
    radiomics(folder.path(), "merge 1.csv 2.csv 3.csv").fails(1, "2.csv has been replaced");
}

#[test]
fn a_label_column_chooses_regions_unless_it_holds_classes() {
    let classes = cohort("Image,Mask,Label\nscan0.nii,mask.nii,0\nscan1.nii,mask.nii,1\n");
    assert!(radiomics(classes.path(), EXTRACT).succeeds().stderr.contains("chooses no region, as line 2 holds `0`"));
    let labels = cohort("Image,Mask,Label\nscan0.nii,mask.nii,2\nscan1.nii,mask.nii,1\n");
    radiomics(labels.path(), EXTRACT).fails(1, "1 of 2 rows failed");
}

#[test]
fn an_id_on_two_scans_is_refused() {
    let folder = cohort("id,image,mask\n007,scan0.nii,mask.nii\n007,scan1.nii,mask.nii\n");
    radiomics(folder.path(), EXTRACT).fails(1, "`007` is repeated, in line 2 and line 3");
}

#[test]
fn no_input_and_no_finished_table_is_lost() {
    let folder = cohort("id,image,mask\na\u{1b}[2J,scan0.nii,mask.nii\n");
    let run = |arguments: &str| radiomics(folder.path(), arguments);
    run("preset ibsi -o mine.toml").succeeds();
    run("extract cohort.csv -p mine.toml -o ./mine.toml").fails(1, "is an input");
    run("inspect scan0.nii mask.nii -o mask.nii").fails(1, "is an input");
    run(&format!("{EXTRACT} -o scan0.nii")).fails(1, "is an input");
    run("extract scan0.nii mask.nii -o cohort.csv").fails(1, "is a cohort table");
    run("scan . -o cohort.csv").fails(1, "--force");

    run(&format!("{EXTRACT} -o out.csv")).succeeds();
    let table = fs::read(folder.path().join("out.csv")).unwrap();
    fs::remove_file(folder.path().join("scan0.nii")).unwrap();
    run(&format!("{EXTRACT} -o out.csv")).fails(1, "error: a [2J: scan0.nii");
    assert_eq!(fs::read(folder.path().join("out.csv")).unwrap(), table);
}
