use std::path::PathBuf;

use radiomics::stats::ChiSquare;
use radiomics::survival::{KaplanMeier, RankTest, Step};
use radiomics::table::{Cell, Factor, Table};
use serde::Serialize;

use super::analysis::SurvivalArgs;
use crate::Context;
use crate::render::{aligned, rounded};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A table with a row for each patient
    table: PathBuf,

    #[command(flatten)]
    survival: SurvivalArgs,

    /// A column of groups to compare
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
}

#[derive(Serialize)]
struct Curves {
    groups: Vec<Group>,
    log_rank: Option<ChiSquare>,
}

#[derive(Serialize)]
struct Group {
    name: String,
    rows: usize,
    events: usize,
    median: Option<f64>,
    median_lower: Option<f64>,
    median_upper: Option<f64>,
    steps: Vec<Step>,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let curves = context.analyse(&args.table, |table| estimate(&args, table))?;

    let medians = curves.groups.iter().map(|group| {
        let counts = [Cell::from(group.name.as_str()), group.rows.into(), group.events.into()];
        counts.into_iter().chain([group.median, group.median_lower, group.median_upper].map(Cell::from))
    });
    let medians = Table::from_rows(["group", "rows", "events", "median", "lower", "upper"], medians)?;
    let steps = curves.groups.iter().flat_map(|group| group.steps.iter().map(move |step| (group, step))).map(
        |(group, step)| {
            let counts = [step.at_risk, step.events, step.censored].map(Cell::from);
            let survival = [Some(step.survival.estimate), step.survival.lower, step.survival.upper].map(Cell::from);
            [group.name.as_str().into(), step.time.into()].into_iter().chain(counts).chain(survival)
        },
    );
    let steps =
        Table::from_rows(["group", "time", "at_risk", "events", "censored", "survival", "lower", "upper"], steps)?;
    let test = curves
        .log_rank
        .map(|test| format!("\nLog-rank {} on {} df, p = {}\n", rounded(test.chi_square), test.df, rounded(test.p)));
    context.emit_with(&curves, &steps, || aligned(&medians) + &test.unwrap_or_default())
}

fn estimate(args: &Args, table: &Table) -> anyhow::Result<Curves> {
    let Factor { levels, codes } = match &args.by {
        Some(column) => table.factor(column)?,
        None => Factor { levels: vec!["all".to_owned()], codes: vec![Some(0); table.row_count()] },
    };
    let (rows, outcomes) = args.survival.complete_rows(table, |row| codes[row].is_some())?;
    let codes: Vec<usize> = rows.iter().filter_map(|&row| codes[row]).collect();
    let mut members = vec![Vec::new(); levels.len()];
    codes.iter().zip(&outcomes).for_each(|(&code, &outcome)| members[code].push(outcome));

    let mut groups = Vec::new();
    for (name, outcomes) in levels.into_iter().zip(members).filter(|(_, outcomes)| !outcomes.is_empty()) {
        let curve = KaplanMeier::default().fit(&outcomes)?;
        let median = curve.median();
        groups.push(Group {
            name,
            rows: curve.rows(),
            events: curve.events(),
            median: median.estimate,
            median_lower: median.lower,
            median_upper: median.upper,
            steps: curve.steps().to_vec(),
        });
    }
    let test = (groups.len() > 1).then(|| RankTest::LogRank.test(&outcomes, &codes));
    let test = test.and_then(|test| {
        test.inspect_err(|error| crate::messages::warn(format_args!("no log-rank test: {error}"))).ok()
    });
    Ok(Curves { groups, log_rank: test.map(|result| result.test) })
}
