//! The statistics that have a speed target, on the very tables that R and Python are timed on.
//!
//! `RADIOMICS_PEER_TABLES` names the folder that `stats/time_peers.R` of the reference data has filled. Each task
//! prints the value that the peers print as their check.

use std::fmt::Debug;
use std::path::Path;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use radiomics::learn::{Forest, Knn, Metric};
use radiomics::select::{Backward, ElasticNet, KnnScorer, Mrmr, MrmrRule, Response};
use radiomics::stats::{Bootstrap, Folds, Patients};
use radiomics::survival::{Concordance, Cox, Ties};
use radiomics::table::{Table, read_table};
use radiomics::{FeatureTable, Outcome};
use radiomics_benches::use_one_thread;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn time<T: Debug>(criterion: &mut Criterion, name: &str, task: impl Fn() -> Fallible<T>) -> Fallible<()> {
    println!("{name} gives {:?}", task()?);
    let mut group = criterion.benchmark_group("peer_tables");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).bench_function(name, |bencher| bencher.iter(&task));
    Ok(())
}

fn read(path: &Path) -> Fallible<(Table, Vec<Outcome>)> {
    let table = read_table(path)?;
    let outcomes = table.outcomes("time", "status", None)?.into_iter().flatten().collect();
    Ok((table, outcomes))
}

fn features(table: &Table, columns: impl Iterator<Item = usize>) -> Fallible<FeatureTable> {
    Ok(table.features(&columns.map(|column| format!("x{column}")).collect::<Vec<_>>())?)
}

/// 500 patients and 2,000 correlated features.
fn wide(criterion: &mut Criterion, folder: &Path) -> Fallible<()> {
    let (table, outcomes) = read(&folder.join("wide.csv"))?;
    let (all, half) = (features(&table, 1..=2000)?, features(&table, 1..=1000)?);
    let few = features(&table, (1..=300).step_by(10))?;
    let classes: Vec<bool> = table.numbers("label")?.iter().map(|&label| label == 1.0).collect();
    let (risks, labels) = (table.numbers("risk")?, table.numbers("fold")?);
    let folds = |count| Folds::from_labels(&labels.iter().map(|&fold| fold as usize % count).collect::<Vec<_>>());
    let (ten, five, patients) = (folds(10)?, folds(5)?, Patients::one_row_each(500));

    let lasso = ElasticNet { ties: Ties::Breslow, ..ElasticNet::default() };
    for (name, response) in [("lasso_cox", Response::Cox(&outcomes)), ("lasso_logistic", Response::Logistic(&classes))]
    {
        time(criterion, name, || Ok(lasso.cross_validate(&all, response, &ten)?.lambda_min().lambda))?;
    }
    time(criterion, "2000_cox_fits", || Ok(Cox::default().screen(&all, &outcomes)?.len()))?;
    time(criterion, "1000_bootstrap_c_indices", || {
        Ok(Concordance::harrell(&outcomes)?.bootstrap(&risks, &patients, Bootstrap::default())?)
    })?;
    time(criterion, "forest", || Ok(Forest::default().fit(&half, &classes, &patients, 1)?.importance()[0]))?;
    for (name, rule) in [("mrmr_fcq", MrmrRule::Fcq), ("mrmr_mid", MrmrRule::Mid)] {
        time(criterion, name, || Ok(Mrmr { count: 15, rule }.fit(&all, &classes)?))?;
    }
    time(criterion, "backward", || {
        let scorer = KnnScorer::new(Knn::default(), Metric::Accuracy, &few, &classes, &five)?;
        Ok(Backward { count: 10 }.fit(few.names(), &scorer)?.selection)
    })
}

fn tall(criterion: &mut Criterion, folder: &Path) -> Fallible<()> {
    let (table, outcomes) = read(&folder.join("tall.csv"))?;
    let columns = features(&table, 1..=20)?;
    time(criterion, "cox_100000_rows", || Ok(Cox::default().fit(&columns, &outcomes)?.summary().log_likelihood))?;

    let (table, outcomes) = read(&folder.join("million.csv"))?;
    let risks = table.numbers("risk")?;
    time(criterion, "c_index_million_rows", || Ok(Concordance::harrell(&outcomes)?.value(&risks)?))
}

fn peer_tables(criterion: &mut Criterion) {
    use_one_thread();
    match std::env::var_os("RADIOMICS_PEER_TABLES") {
        Some(folder) => [wide, tall].iter().for_each(|run| run(criterion, folder.as_ref()).expect("the peers' tables")),
        None => println!("RADIOMICS_PEER_TABLES is not set, so there is nothing to time"),
    }
}

criterion_group!(benches, peer_tables);
criterion_main!(benches);
