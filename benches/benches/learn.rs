//! Forests and projections.

use criterion::{Criterion, criterion_group, criterion_main};
use radiomics::learn::{Forest, KernelPca, Pca};
use radiomics_benches::tables::Cohort;
use radiomics_benches::use_one_thread;

/// The target for fitting at 500 × 1,000 is three times the speed of ranger.
fn forest(criterion: &mut Criterion) {
    use_one_thread();
    for (rows, columns) in [(100, 50), (500, 1000)] {
        let Cohort { table, classes, patients, .. } = Cohort::new(rows, columns);
        let forest = Forest::default();
        let model = forest.fit(&table, &classes, &patients, 0).expect("both classes occur");
        let mut group = criterion.benchmark_group(format!("forest/{rows}x{columns}"));
        group.sample_size(10);
        group.bench_function("fit", |b| b.iter(|| forest.fit(&table, &classes, &patients, 0)));
        group.bench_function("assess", |b| b.iter(|| forest.assess(&table, &classes, &patients, 0)));
        group.bench_function("predict", |b| b.iter(|| model.predict(&table)));
    }
}

fn projections(criterion: &mut Criterion) {
    use_one_thread();
    for (rows, columns) in [(200, 670), (500, 2000)] {
        let table = Cohort::new(rows, columns).table;
        let mut group = criterion.benchmark_group(format!("projections/{rows}x{columns}"));
        group.sample_size(10);
        group.bench_function("pca", |b| b.iter(|| Pca::default().fit(&table)));
        group.bench_function("kernel_pca", |b| b.iter(|| KernelPca { components: 130, gamma: None }.fit(&table)));
    }
}

criterion_group!(benches, forest, projections);
criterion_main!(benches);
