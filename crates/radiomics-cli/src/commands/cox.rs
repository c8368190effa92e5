use std::path::PathBuf;

use radiomics::stats::Status;
use radiomics::study::regression_terms;
use radiomics::survival::{Cox, CoxSummary, Ties};
use radiomics::table::{Cell, Table};

use super::analysis::{SurvivalArgs, ties};
use crate::render::{aligned, rounded};
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A table with a row for each patient
    table: PathBuf,

    #[command(flatten)]
    survival: SurvivalArgs,

    /// The columns to fit; one that holds text is a factor
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    terms: Vec<String>,

    /// The rule for tied events
    #[arg(long, default_value = "efron", value_parser = ties(), ignore_case = true)]
    ties: Ties,

    /// A column each of whose values has a baseline hazard of its own
    #[arg(long, value_name = "COLUMN")]
    strata: Option<String>,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let summary = context.analyse(&args.table, |table| fit(&args, table))?;
    for term in summary.terms.iter().filter(|term| term.status != Status::Estimated) {
        messages::warn(format_args!("{} has no estimate: {}", term.name, term.status));
    }
    let rows = summary.terms.iter().map(|term| {
        let ratio = term.ratio.map_or([None; 3], |ratio| [ratio.estimate, ratio.lower, ratio.upper].map(Some));
        let numbers = [term.coef, term.se, term.z, term.p].into_iter().chain(ratio).map(Cell::from);
        [term.name.as_str().into()].into_iter().chain(numbers).chain([term.status.to_string().into()])
    });
    let terms = Table::from_rows(["name", "coef", "se", "z", "p", "hazard_ratio", "lower", "upper", "status"], rows)?;
    context.emit_with(&summary, &terms, || aligned(&terms) + &footer(&summary))
}

fn fit(args: &Args, table: &Table) -> anyhow::Result<CoxSummary> {
    let names: Vec<&str> = args.terms.iter().chain(&args.strata).map(|name| name.trim()).collect();
    args.survival.check_distinct(table, &names)?;
    let (columns, _) = regression_terms(table, &names)?;
    let values = columns.values();
    let (rows, outcomes) =
        args.survival.complete_rows(table, |row| values.row(row).iter().all(|value| !value.is_nan()))?;
    // Coded again, so that a level seen only in rows that were left out is not the reference.
    let (columns, mut factors) = regression_terms(&table.rows(&rows), &names)?;
    let strata = args.strata.as_ref().map(|name| name.trim().to_owned());
    factors.retain(|name, _| Some(name) != strata.as_ref());
    Ok(Cox { ties: args.ties, factors, strata, ..Cox::default() }.fit(&columns, &outcomes)?.summary())
}

fn footer(summary: &CoxSummary) -> String {
    let mut text = format!(
        "\n{} rows, {} events, log-likelihood {}\n",
        summary.rows,
        summary.events,
        rounded(summary.log_likelihood)
    );
    if let Some(concordance) = summary.concordance {
        text += &format!("C-index on these rows {concordance:.3}\n");
    }
    if let Some(test) = summary.likelihood_ratio {
        text += &format!("Likelihood ratio {} on {} df, p = {}\n", rounded(test.chi_square), test.df, rounded(test.p));
    }
    text
}
