//! Table preparation, ROC analysis and exact tests.

use criterion::{Criterion, criterion_group, criterion_main};
use radiomics::stats::{Bootstrap, ComBat, Contingency, Imputation, Roc, Scaling, auc};
use radiomics_benches::tables::Cohort;
use radiomics_benches::use_one_thread;

fn preparation(criterion: &mut Criterion) {
    use_one_thread();
    for (rows, columns) in [(100, 100), (500, 2000)] {
        let table = Cohort::new(rows, columns).table;
        let batches: Vec<&str> = ["a", "b", "c"].into_iter().cycle().take(rows).collect();
        let mut group = criterion.benchmark_group(format!("preparation/{rows}x{columns}"));
        group.bench_function("impute", |b| b.iter(|| Imputation::Median.fit(&table)?.apply(&table)));
        group.bench_function("scale", |b| b.iter(|| Scaling::ZScore.fit(&table)?.apply(&table)));
        group.bench_function("combat", |b| b.iter(|| ComBat::default().fit(&table, &batches)?.apply(&table, &batches)));
    }
}

fn roc(criterion: &mut Criterion) {
    use_one_thread();
    for rows in [500, 100_000] {
        let Cohort { risks, classes, .. } = Cohort::new(rows, 1);
        criterion.bench_function(&format!("delong/{rows}"), |b| b.iter(|| Roc::new(&risks, &classes)?.interval()));
    }
    let Cohort { risks, classes, patients, .. } = Cohort::new(500, 1);
    let area = |rows: &[usize]| {
        let (risks, classes): (Vec<f64>, Vec<bool>) = rows.iter().map(|&row| (risks[row], classes[row])).unzip();
        auc(&risks, &classes).ok()
    };
    criterion.bench_function("bootstrap_auc/500", |b| b.iter(|| Bootstrap::default().interval(&patients, area)));
}

fn fisher(criterion: &mut Criterion) {
    let counts = [[35, 71], [12, 13], [12, 28], [10, 22], [0, 3]];
    criterion.bench_function("fisher/5x2", |b| b.iter(|| Contingency::new(&counts)?.fisher()));
}

criterion_group!(benches, preparation, roc, fisher);
criterion_main!(benches);
