//! From a cohort of scans to a Cox model of two features.
//!
//! The table needs the columns `image`, `mask`, `time` and `status`; `radiomics demo -o demo` makes one:
//! `cargo run --release --example files_to_cox demo/cohort.csv`.

#![allow(clippy::print_stdout, reason = "an example shows its result")]

use radiomics::prelude::*;

const TERMS: [&str; 2] = ["morph_sphericity", "cm_contrast_3D_avg"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cohort = Cohort::read(std::env::args().nth(1).ok_or("name a cohort table")?)?;
    let extractor = Extractor::new(Settings::preset("ibsi")?)?;
    let table = extractor.extract_cohort(&cohort, CohortRun::default())?.table;

    // Patients without follow-up are left out.
    let known = table.outcomes("time", "status", None)?.into_iter().enumerate();
    let (rows, outcomes): (Vec<_>, Vec<_>) = known.filter_map(|(row, outcome)| Some((row, outcome?))).unzip();
    let fit = Cox::default().fit(&table.features(&TERMS)?.rows(&rows)?, &outcomes)?;
    println!("{:#?}", fit.summary());
    Ok(())
}
