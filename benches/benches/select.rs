//! Feature selection.

use criterion::{Criterion, criterion_group, criterion_main};
use radiomics::learn::{Knn, Metric};
use radiomics::select::{Backward, CorrelationPruning, KnnScorer, Mrmr, MrmrRule, Screening};
use radiomics::stats::{Folds, Rng};
use radiomics_benches::tables::Cohort;
use radiomics_benches::use_one_thread;

/// The target for mRMR at 500 × 2,000 is 50 times the speed of mrmr-selection.
fn filters(criterion: &mut Criterion) {
    use_one_thread();
    for (rows, columns) in [(100, 100), (500, 2000)] {
        let Cohort { table, classes, .. } = Cohort::new(rows, columns);
        let mut group = criterion.benchmark_group(format!("filters/{rows}x{columns}"));
        for (name, rule) in [("mrmr_mid", MrmrRule::Mid), ("mrmr_fcq", MrmrRule::Fcq)] {
            group.bench_function(name, |b| b.iter(|| Mrmr { count: 15, rule }.fit(&table, &classes)));
        }
        group.bench_function("pruning", |b| b.iter(|| CorrelationPruning::default().fit(&table)));
        group.bench_function("screening", |b| b.iter(|| Screening::default().fit(&table, &classes)));
    }
}

/// The target from 30 columns to 10 is 20 times the speed of scikit-learn.
fn backward(criterion: &mut Criterion) {
    use_one_thread();
    let mut group = criterion.benchmark_group("backward");
    for (rows, columns, count) in [(500, 30, 10), (320, 100, 50)] {
        let Cohort { table, classes, patients, .. } = Cohort::new(rows, 10 * columns);
        let table = table.select(&table.names().iter().step_by(10).collect::<Vec<_>>()).expect("its own columns");
        let folds = Folds::stratified(&classes, &patients, 5, &mut Rng::new(0, 0)).expect("enough patients");
        let scorer = || KnnScorer::new(Knn::default(), Metric::Accuracy, &table, &classes, &folds);
        group.bench_function(format!("{columns}_to_{count}"), |b| {
            b.iter(|| Backward { count }.fit(table.names(), &scorer()?))
        });
    }
}

criterion_group!(benches, filters, backward);
criterion_main!(benches);
