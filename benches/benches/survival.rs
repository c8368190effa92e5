//! Cox regression, concordance, curves and the LASSO.

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use radiomics::ndarray::Array2;
use radiomics::select::{ElasticNet, Response};
use radiomics::stats::{Bootstrap, Folds, Logistic, Patients, Rng};
use radiomics::survival::{Concordance, Cox, KaplanMeier, RankTest};
use radiomics::{FeatureTable, Outcome};
use radiomics_benches::use_one_thread;

/// Features, the true log hazard that some of them give, and outcomes drawn from it.
struct Cohort {
    table: FeatureTable,
    risks: Vec<f64>,
    outcomes: Vec<Outcome>,
    classes: Vec<bool>,
}

impl Cohort {
    /// Blocks of 20 columns with the given correlation inside a block and 0.2 between blocks. Ten blocks hold a signal.
    fn correlated(rows: usize, columns: usize, correlation: f64) -> Self {
        let mut rng = Rng::new(0, 0);
        let (mut everywhere, mut in_block) = (0.0, 0.0);
        let values = Array2::from_shape_fn((rows, columns), |(_, column)| {
            if column == 0 {
                everywhere = 0.2_f64.sqrt() * rng.normal();
            }
            if column % 20 == 0 {
                in_block = (correlation - 0.2).sqrt() * rng.normal();
            }
            everywhere + in_block + (1.0 - correlation).sqrt() * rng.normal()
        });
        Self::new(values, |column| match column % 40 {
            0 if column < 200 => 0.4,
            20 if column < 200 => -0.4,
            _ => 0.0,
        })
    }

    /// Independent columns, with coefficients from −`largest` to `largest`.
    fn independent(rows: usize, columns: usize, largest: f64) -> Self {
        let mut rng = Rng::new(0, 0);
        let values = Array2::from_shape_simple_fn((rows, columns), || rng.normal());
        Self::new(values, |column| largest * (2.0 * column as f64 / (columns - 1).max(1) as f64 - 1.0))
    }

    fn new(values: Array2<f64>, coefficient: impl Fn(usize) -> f64) -> Self {
        let mut rng = Rng::new(0, 1);
        let rows = values.outer_iter();
        let risks: Vec<f64> =
            rows.map(|row| row.iter().enumerate().map(|(column, x)| coefficient(column) * x).sum()).collect();
        let outcome = |risk: &f64| {
            let (event, censoring) =
                (-1000.0 * (1.0 - rng.uniform()).ln() / risk.exp(), 100.0 + 2900.0 * rng.uniform());
            Outcome::new(event.min(censoring).ceil(), event <= censoring).expect("the time is finite")
        };
        let outcomes = risks.iter().map(outcome).collect();
        let classes = risks.iter().map(|risk| rng.uniform() * (1.0 + (-1.5 * risk).exp()) < 1.0).collect();
        let names = (0..values.ncols()).map(|column| format!("x{column}"));
        Self { table: FeatureTable::new(names, values).expect("the names differ"), risks, outcomes, classes }
    }
}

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
        let Cohort { risks, outcomes, classes, .. } = Cohort::independent(rows, 1, 1.0);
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
            let bootstrap = || harrell().bootstrap(&risks, &Patients::one_row_each(rows), Bootstrap::default());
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
