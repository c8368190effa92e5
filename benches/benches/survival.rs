//! Cox regression, concordance, curves and the LASSO.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use radiomics::select::{ElasticNet, Response};
use radiomics::stats::{Bootstrap, Folds, Logistic};
use radiomics::survival::{Concordance, Cox, KaplanMeier, RankTest};
use radiomics_benches::tables::Cohort;
use radiomics_benches::use_one_thread;

fn regression(criterion: &mut Criterion) {
    use_one_thread();
    let mut group = criterion.benchmark_group("regression");
    group.sample_size(20).sampling_mode(SamplingMode::Flat);
    for (rows, columns) in [(200, 5), (100_000, 20)] {
        let Cohort { table, outcomes, classes, .. } = Cohort::independent(rows, columns, 0.3);
        group.bench_function(format!("cox/{rows}x{columns}"), |bencher| {
            bencher.iter(|| Cox::default().fit(&table, &outcomes).expect("a fit").coefficients());
        });
        group.bench_function(format!("logistic/{rows}x{columns}"), |bencher| {
            bencher.iter(|| Logistic::default().fit(&table, &classes).expect("a fit").summary());
        });
    }
    let Cohort { table, outcomes, .. } = Cohort::correlated(500, 2000, 0.8);
    group.bench_function("cox_screen/500x2000", |bencher| {
        bencher.iter(|| Cox::default().screen(&table, &outcomes).expect("fits"))
    });
}

fn ranking(criterion: &mut Criterion) {
    use_one_thread();
    let mut group = criterion.benchmark_group("ranking");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for rows in [500, 1_000_000] {
        let Cohort { risks, outcomes, classes, patients, .. } = Cohort::independent(rows, 1, 1.0);
        let harrell = || Concordance::harrell(&outcomes).expect("there are rows");
        group.bench_function(format!("c_index/{rows}"), |bencher| {
            bencher.iter(|| harrell().value(&risks).expect("pairs"))
        });
        group.bench_function(format!("c_index_with_error/{rows}"), |bencher| {
            bencher.iter(|| harrell().estimate(&risks).expect("pairs"))
        });
        group.bench_function(format!("kaplan_meier/{rows}"), |bencher| {
            bencher.iter(|| KaplanMeier::default().fit(&outcomes).expect("a curve"))
        });
        group.bench_function(format!("log_rank/{rows}"), |bencher| {
            bencher.iter(|| RankTest::LogRank.test(&outcomes, &classes).expect("a test"))
        });
        if rows == 500 {
            let bootstrap = || harrell().bootstrap(&risks, &patients, Bootstrap::default());
            group.bench_function("c_index_1000_bootstraps/500", |bencher| bencher.iter(|| bootstrap().expect("pairs")));
        }
    }
}

/// The whole default path, with its cross-validation in ten folds.
fn lasso(criterion: &mut Criterion) {
    use_one_thread();
    let mut group = criterion.benchmark_group("lasso");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (rows, columns, correlation) in [(40, 174, 0.99), (160, 984, 0.99), (500, 2000, 0.8)] {
        let Cohort { table, outcomes, classes, .. } = Cohort::correlated(rows, columns, correlation);
        let folds = Folds::from_labels(&(0..rows).map(|row| row % 10).collect::<Vec<_>>()).expect("ten folds");
        for (name, response) in [("cox", Response::Cox(&outcomes)), ("logistic", Response::Logistic(&classes))] {
            group.bench_function(format!("{name}/{rows}x{columns}"), |bencher| {
                bencher.iter(|| ElasticNet::default().cross_validate(&table, response, &folds).expect("a path"));
            });
        }
    }
}

criterion_group!(benches, regression, ranking, lasso);
criterion_main!(benches);
