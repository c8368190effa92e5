use std::path::PathBuf;

use radiomics::FeatureTable;
use radiomics::select::{CrossValidatedPath, ElasticNet, Lambdas};
use radiomics::stats::{Folds, Imputation, Patients, Rng};
use radiomics::study::steps::Target;
use radiomics::survival::Ties;
use radiomics::table::{Cell, Table};
use serde_json::json;

use super::analysis::{OutcomeArgs, kept_rows, ties};
use crate::render::{aligned, rounded};
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A table with a row for each patient or region
    table: PathBuf,

    #[command(flatten)]
    outcome: OutcomeArgs,

    /// The columns to choose from, as names or patterns [default: all that are named like a feature]
    #[arg(long, value_name = "GLOB,...", value_delimiter = ',')]
    features: Vec<String>,

    /// A column that gives each row's fold
    #[arg(long, value_name = "COLUMN")]
    fold_column: Option<String>,

    /// The number of random folds, stratified and by patient
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "fold_column")]
    folds: usize,

    /// Fixes the random folds
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The penalties to try [default: 100, down from the least that keeps every column out]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    lambdas: Vec<f64>,

    /// From 0 for ridge regression to 1 for the LASSO
    #[arg(long, value_name = "X", default_value_t = 1.0)]
    alpha: f64,

    /// The rule for tied events
    #[arg(long, default_value = "efron", value_parser = ties(), ignore_case = true)]
    ties: Ties,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    args.outcome.check()?;
    if args.outcome.class.is_some() && args.outcome.time.is_some() {
        return Err(messages::usage("give either --time and --event, or --class"));
    }
    let (features, path) = context.analyse(&args.table, |table| fit(&args, table))?;
    if let Some(lambda) = path.path.stopped_at {
        messages::warn(format_args!("the path ends before lambda = {}, where it has no optimum", rounded(lambda)));
    }

    let (best, sparse) = (path.lambda_min(), path.lambda_1se());
    let coefficients: serde_json::Map<_, _> =
        best.model.slopes().map(|(name, slope)| (name.to_owned(), slope.into())).collect();
    let json = json!({
        "lambda": path.path.steps.iter().map(|step| step.lambda).collect::<Vec<_>>(),
        "cv_mean": path.mean,
        "cv_se": path.standard_error,
        "lambda_min": best.lambda,
        "lambda_1se": sparse.lambda,
        "intercept": best.model.intercept(),
        "coefficients": coefficients,
    });
    let rows = best.model.slopes().map(|(name, slope)| [Cell::from(name), slope.into()]);
    let kept = Table::from_rows(["name", "coefficient"], rows)?;
    context.emit_with(&json, &kept, || {
        let [best, sparse] = [best.lambda, sparse.lambda].map(rounded);
        let (count, all) = (kept.row_count(), features.names().len());
        format!("{}\n{count} of {all} columns kept at lambda_min = {best}; lambda_1se = {sparse}\n", aligned(&kept))
    })
}

fn fit(args: &Args, table: &Table) -> anyhow::Result<(FeatureTable, CrossValidatedPath)> {
    let mut columns = args.outcome.columns();
    columns.features = args.features.iter().map(|pattern| pattern.trim().to_owned()).collect();
    columns.folds.extend(args.fold_column.clone());
    let features = table.features(&columns.feature_names(table)?)?;
    let labels = args.fold_column.as_ref().map(|column| table.factor(column)).transpose()?;
    let patients = columns.read_patients(table)?;
    let is_usable = |row: usize| {
        patients[row].is_some()
            && labels.as_ref().is_none_or(|labels| labels.codes[row].is_some())
            && features.values().row(row).iter().any(|value| value.is_finite())
    };
    let (rows, target) = if let Some(outcomes) = columns.read_survival(table)? {
        let rows = kept_rows(table, |row| outcomes[row].is_some() && is_usable(row))?;
        (rows.clone(), Target::Survival(rows.iter().filter_map(|&row| outcomes[row]).collect()))
    } else {
        let classes = columns.read_classes(table)?.map(|classes| classes.values).unwrap_or_default();
        let rows = kept_rows(table, |row| classes[row].is_some() && is_usable(row))?;
        (rows.clone(), Target::Class(rows.iter().filter_map(|&row| classes[row]).collect()))
    };

    let features = features.rows(&rows)?;
    let gaps = features.values().iter().filter(|value| !value.is_finite()).count();
    if gaps > 0 {
        messages::warn(format_args!("{gaps} missing values are replaced by their columns' medians"));
    }
    let features = Imputation::Median.fit(&features)?.apply(&features)?;
    let ids = columns.read_ids(table)?;
    let patients = Patients::from_ids(&patients).of_rows(&rows)?;
    let folds = match labels {
        Some(labels) => Folds::from_labels(&rows.iter().map(|&row| labels.codes[row]).collect::<Vec<_>>())?,
        None => Folds::stratified(&target.events(), &patients, args.folds, &mut Rng::new(args.seed, 0))?,
    };
    if let Some(row) = patients.first_parted(folds.numbers()).map(|index| rows[index]) {
        anyhow::bail!("{}: patient `{}` is in two folds; keep each patient's rows in one", table.place(row), ids[row]);
    }
    let mut net = ElasticNet { alpha: args.alpha, ties: args.ties, ..ElasticNet::default() };
    if !args.lambdas.is_empty() {
        net.lambdas = Lambdas::Given(args.lambdas.clone());
    }
    let path = net.cross_validate(&features, target.response(), &folds)?;
    Ok((features, path))
}
