//! What the commands that model an outcome have in common.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context as _, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use radiomics::Outcome;
use radiomics::stats::Patients;
use radiomics::study::Columns;
use radiomics::survival::Ties;
use radiomics::table::{Table, read_table};

use crate::{Context, messages};

impl Context {
    /// Reads a table and analyses it, naming the file in any error.
    pub(super) fn analyse<T>(&self, path: &Path, work: impl FnOnce(&Table) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let table = self.timings.read.time(|| read_table(path))?;
        self.timings.compute.time(|| work(&table)).with_context(|| path.display().to_string())
    }
}

#[derive(clap::Args)]
pub(super) struct OutcomeArgs {
    /// The column of follow-up times
    #[arg(long, value_name = "COLUMN")]
    pub(super) time: Option<String>,

    /// The column that says whether follow-up ended with the event
    #[arg(long, value_name = "COLUMN")]
    event: Option<String>,

    /// The column of a class with two values
    #[arg(long, value_name = "COLUMN")]
    pub(super) class: Option<String>,

    /// The value that means an event or the positive class, unless that is 1, true or yes
    #[arg(long, value_name = "VALUE")]
    positive: Option<String>,

    /// The column of patients' identifiers [default: the one headed id, patient or the like]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
}

impl OutcomeArgs {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        if self.time.is_some() != self.event.is_some() || (self.time.is_none() && self.class.is_none()) {
            return Err(messages::usage("name the outcome with --time COLUMN --event COLUMN, or with --class COLUMN"));
        }
        Ok(())
    }

    pub(super) fn columns(&self) -> Columns {
        let Self { time, event, class, positive, id } = self;
        Columns {
            id: id.clone(),
            time: time.clone(),
            event: event.clone(),
            class: class.clone(),
            positive: positive.clone(),
            ..Columns::default()
        }
    }
}

#[derive(clap::Args)]
pub(super) struct SurvivalArgs {
    /// The column of follow-up times
    #[arg(long, value_name = "COLUMN")]
    time: String,

    /// The column that says whether follow-up ended with the event
    #[arg(long, value_name = "COLUMN")]
    event: String,

    /// The value that means an event, unless that is 1, true or yes
    #[arg(long, value_name = "VALUE")]
    positive: Option<String>,
}

impl SurvivalArgs {
    /// Refuses a column that is more than one of the time, the event and the `others`.
    pub(super) fn check_distinct(&self, table: &Table, others: &[&str]) -> anyhow::Result<()> {
        let mut seen = HashSet::new();
        for name in [self.time.as_str(), &self.event].iter().chain(others) {
            let name = table.column(name)?.name();
            ensure!(seen.insert(name), "column `{name}` is named twice; it can play only one part");
        }
        Ok(())
    }

    /// The rows that have an outcome and are otherwise complete, and their outcomes.
    pub(super) fn complete_rows(
        &self,
        table: &Table,
        is_complete: impl Fn(usize) -> bool,
    ) -> anyhow::Result<(Vec<usize>, Vec<Outcome>)> {
        let outcomes = table.outcomes(&self.time, &self.event, self.positive.as_deref())?;
        let rows = kept_rows(table, |row| outcomes[row].is_some() && is_complete(row))?;
        let patients = Patients::from_ids(Columns::default().read_ids(table)?).of_rows(&rows)?.count();
        if patients < rows.len() {
            let rows = rows.len();
            messages::warn(format_args!("{rows} rows hold {patients} patients, but each row is taken as independent"));
        }
        let outcomes = rows.iter().filter_map(|&row| outcomes[row]).collect();
        Ok((rows, outcomes))
    }
}

/// The complete rows, with a warning that names the others.
pub(super) fn kept_rows(table: &Table, is_complete: impl Fn(usize) -> bool) -> anyhow::Result<Vec<usize>> {
    const NAMED: usize = 10;
    let (kept, others): (Vec<usize>, Vec<usize>) = (0..table.row_count()).partition(|&row| is_complete(row));
    ensure!(!kept.is_empty(), "no row has a value in every column that is needed");
    if !others.is_empty() {
        let places: Vec<String> = others.iter().take(NAMED).map(|&row| table.place(row).to_string()).collect();
        let more = if others.len() > NAMED { ", ..." } else { "" };
        let (count, all) = (others.len(), table.row_count());
        messages::warn(format_args!(
            "{count} of {all} rows lack a value and are left out: {}{more}",
            places.join(", ")
        ));
    }
    Ok(kept)
}

pub(super) fn ties() -> impl TypedValueParser<Value = Ties> {
    let rule = |name: String| if name.eq_ignore_ascii_case("breslow") { Ties::Breslow } else { Ties::Efron };
    PossibleValuesParser::new(["efron", "breslow"]).map(rule)
}
