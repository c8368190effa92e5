//! The reports of whole studies.

use std::fs;
use std::path::Path;

use radiomics_core::{Column, Table};
use radiomics_stats::Rng;
use radiomics_study::exhibit::{Basis, Content};
use radiomics_study::{Columns, Dataset, Recipe, Results, Study};

use super::texts;
use crate::Report;

/// A study of a feature named `<script>`, which leaves out the patient `=1+1`.
fn results() -> Results {
    const ROWS: usize = 90;
    let mut rng = Rng::new(1, 0);
    let [signal, noise, chance] = [(); 3].map(|()| (0..ROWS).map(|_| rng.normal()).collect::<Vec<f64>>());
    let time = |row: usize| if row == 0 { f64::NAN } else { (3.0 - signal[row] + 0.5 * chance[row]).exp() };
    let table = Table::new([
        Column::text("id", (0..ROWS).map(|row| if row == 0 { "=1+1".to_owned() } else { format!("P{row}") })),
        Column::numbers("<b>time", (0..ROWS).map(time)),
        Column::numbers("status", (0..ROWS).map(|row| f64::from(row % 5 > 0))),
        Column::text("set", (0..ROWS).map(|row| if row % 3 == 0 { "<i>test" } else { "train" })),
        Column::numbers("<script>", signal.clone()),
        Column::numbers("noise", noise),
    ]);
    let features = ["<script>", "noise"].map(str::to_owned).into();
    let columns = Columns { features, split: Some("set".to_owned()), ..Columns::survival("<b>time", "status") };
    let mut study = Study::new(Recipe::named("lasso").unwrap(), columns);
    study.bootstrap_samples = 20;
    study.run(&Dataset::from(table.unwrap())).unwrap().results
}

fn names(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn the_page_leads_with_held_out_patients_and_tags_every_training_exhibit() {
    let results = results();
    let page = Report::new(&results).to_string();
    let headline = format!("Held-out C-index <b>{:.2}</b>", results.held_out.estimate);
    assert!(page.find(&headline).unwrap() < page.find("<figure").unwrap());
    let training = results.exhibits.iter().filter(|exhibit| exhibit.basis == Basis::Training).count();
    let (_, section) = page.split_once("<section id=\"training\">").unwrap();
    assert_eq!([&page[..], section].map(|text| text.matches(">training</span>").count()), [training; 2]);
    assert!(training > 0 && page.contains("METRICS") && page.contains("[[step"));
}

#[test]
fn users_text_stays_text_in_every_file() {
    let folder = tempfile::tempdir().unwrap();
    Report::new(&results()).write(&folder).unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let page = read("report.html");
    assert!(["<script", "<b>time", "<i>"].iter().all(|markup| !page.contains(markup)) && page.contains("=1+1"));
    assert!(texts(&read("figures/lasso-paths.svg")).contains(&"<script>".to_owned()));
    assert!(read("tables/rows-left-out.csv").contains("'=1+1"));
}

#[test]
fn each_exhibit_has_a_file_inside_the_folder_whatever_its_name() {
    let (mut results, folder) = (results(), tempfile::tempdir().unwrap());
    results.exhibits.iter_mut().for_each(|exhibit| exhibit.name = "../../Patient flow".to_owned());
    Report::new(&results).write(&folder).unwrap();
    let tables = results.exhibits.iter().filter(|exhibit| matches!(exhibit.content, Content::Table(_))).count();
    // The report adds the patient flow and the rows left out.
    let counts = ["tables", "figures"].map(|kind| names(&folder.path().join(kind)).len() - 1);
    assert_eq!(counts, [tables, results.exhibits.len() - tables]);

    Report::new(&Results::default()).write(&folder).unwrap();
    assert_eq!(names(&folder.path().join("figures")), ["patient-flow.svg"]);
    assert!(names(&folder.path().join("tables")).is_empty());
}
