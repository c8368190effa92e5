use proptest::prelude::{prop, prop_assert, prop_assert_eq, proptest};
use radiomics_stats::regression::{Columns, Standardisation};
use radiomics_stats::{Folds, Rng};
use radiomics_test_support::{assert_close, seeded};

use super::scanner::Scanner;
use super::*;

/// Outcomes of every kind, and columns as awkward as radiomic ones: near and exact copies, sums, constants, heavy tails
/// and scales far apart.
struct Cohort {
    table: FeatureTable,
    values: Vec<f64>,
    classes: Vec<bool>,
    outcomes: Vec<Outcome>,
}

impl Cohort {
    fn new(seed: u64, rows: usize, count: usize) -> Self {
        let mut rng = Rng::new(seed, 0);
        let mut columns: Vec<Vec<f64>> = vec![(0..rows).map(|_| rng.normal()).collect()];
        while columns.len() < count {
            let (a, b, kind) = (rng.below(columns.len()), rng.below(columns.len()), rng.below(8));
            let value = |row: usize| match kind {
                0 => -columns[a][row],
                1 => columns[a][row] + columns[b][row],
                2 => columns[a][row] + 1e-5 * rng.normal(),
                3 => columns[a][row] + 0.03 * rng.normal(),
                4 => (3.0 * rng.normal()).exp(),
                5 => f64::from(row == a),
                _ => rng.normal(),
            };
            let column = (0..rows).map(value).collect();
            columns.push(column);
        }
        let values: Vec<f64> = columns[0].iter().map(|signal| signal + rng.normal()).collect();
        let classes =
            values.iter().enumerate().map(|(row, &value)| if row < 4 { row < 2 } else { value > 0.0 }).collect();
        let outcome = |(row, value): (usize, &f64)| Outcome::new((10.0 * (-value).exp()).ceil(), row % 3 < 2).unwrap();
        let outcomes = values.iter().enumerate().map(outcome).collect();
        let scaled = |(column, index): (Vec<f64>, i32)| {
            (format!("x{index}"), column.iter().map(|x| x * 1e3_f64.powi(index % 3)).collect())
        };
        Self {
            table: FeatureTable::from_columns(columns.into_iter().zip(0..).map(scaled)).unwrap(),
            values,
            classes,
            outcomes,
        }
    }

    fn responses(&self) -> [Response<'_>; 3] {
        [Response::Linear(&self.values), Response::Logistic(&self.classes), Response::Cox(&self.outcomes)]
    }
}

/// `∂ℓ/∂η` from its definition, with Breslow's ties.
fn naive_residuals(response: Response<'_>, scores: &[f64]) -> Vec<f64> {
    let residual = |(row, score): (usize, &f64)| match response {
        Response::Linear(values) => values[row] - score,
        Response::Logistic(classes) => f64::from(classes[row]) - 1.0 / (1.0 + (-score).exp()),
        Response::Cox(outcomes) => {
            let share = |event: &Outcome| {
                let at_risk = outcomes.iter().zip(scores).filter(|(other, _)| other.time() >= event.time());
                1.0 / at_risk.map(|(_, other)| (other - score).exp()).sum::<f64>()
            };
            let faced = outcomes.iter().filter(|event| event.event() && event.time() <= outcomes[row].time());
            f64::from(outcomes[row].event()) - faced.map(share).sum::<f64>()
        }
    };
    scores.iter().enumerate().map(residual).collect()
}

/// The largest violation of the conditions that define the optimum.
fn optimality_gap(table: &FeatureTable, response: Response<'_>, alpha: f64, step: &PathStep) -> f64 {
    let residuals = ndarray::Array1::from(naive_residuals(response, &step.model.predict(table).unwrap()));
    let spread = if let Response::Linear(values) = response { ndarray::aview1(values).std(0.0) } else { 1.0 };
    let gap = |name: &String| {
        let column = table.column(name).unwrap();
        let (centred, scale) = (&column - column.mean().unwrap(), column.std(0.0).max(1e-300));
        let coefficient =
            scale * step.model.slopes().find(|(column, _)| column == name).map_or(0.0, |(_, slope)| slope);
        let slope =
            centred.dot(&residuals) / scale / column.len() as f64 - step.lambda * (1.0 - alpha) * coefficient / spread;
        if coefficient == 0.0 {
            slope.abs() - step.lambda * alpha
        } else {
            (slope - step.lambda * alpha * coefficient.signum()).abs()
        }
    };
    table.names().iter().map(gap).fold(residuals.mean().unwrap().abs(), f64::max)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_step_of_every_path_is_optimal(
        seed: u64,
        rows in 5..40_usize,
        count in 1..90_usize,
        alpha in prop::sample::select(&[1.0, 1.0, 1.0, 0.9, 0.3, 0.0]),
        steps in prop::sample::select(&[2, 25]),
    ) {
        let cohort = Cohort::new(seed, rows, count);
        let net = ElasticNet { alpha, ties: Ties::Breslow, lambdas: Lambdas::Grid { count: steps, min_ratio: None }, ..ElasticNet::default() };
        for response in cohort.responses() {
            let path = net.path(&cohort.table, response).unwrap();
            prop_assert_eq!(path.stopped_at, None);
            prop_assert!(alpha == 0.0 || path.steps[0].model.terms().is_empty());
            for step in &path.steps {
                let gap = optimality_gap(&cohort.table, response, alpha, step);
                prop_assert!(gap < 1e-6, "{gap} at {} of {response:?}", step.lambda);
            }
        }
    }

    #[test]
    fn the_scanner_never_understates_a_gradient(seed: u64, rows in 2..200_usize) {
        let Cohort { table, values, .. } = Cohort::new(seed, rows, 20);
        let all: Vec<usize> = (0..20).collect();
        let sources: Vec<_> = all.iter().copied().map(Some).collect();
        let mut columns = Columns::gather(table.values(), &(0..rows).collect::<Vec<_>>(), &sources);
        all.iter().for_each(|&index| { Standardisation::apply(columns.column_mut(index), "").unwrap(); });
        for residuals in [&values, columns.column(19)] {
            for (bound, exact) in Scanner::new(&columns, 20).bounds(residuals).iter().zip(columns.dots(&all, residuals)) {
                prop_assert!((0.0..0.003 * rows as f64).contains(&(bound - exact.abs())));
            }
        }
    }
}

#[test]
fn of_equal_columns_the_first_is_selected() {
    let Cohort { table, outcomes, .. } = Cohort::new(0, 60, 1);
    let scaled = |factor: f64| table.values().iter().map(|x| x * factor).collect();
    let table = FeatureTable::from_columns([("a", scaled(3.0)), ("b", scaled(-0.7)), ("c", scaled(1.0))]).unwrap();
    let path = ElasticNet::default().path(&table, Response::Cox(&outcomes)).unwrap();
    assert!(path.steps[1..].iter().all(|step| step.model.slopes().map(|(name, _)| name).eq(["a"])));
}

#[test]
fn cross_validation_equals_separate_fits_and_does_not_depend_on_threads() {
    let cohort = Cohort::new(5, 48, 30);
    let folds = Folds::from_labels(&(0..48).map(|row| row % 4).collect::<Vec<_>>()).unwrap();
    let net = ElasticNet { lambdas: Lambdas::Given(vec![0.1, 0.4, 0.2]), ..ElasticNet::default() };
    let mut errors = [0.0; 3];
    for split in folds.splits() {
        let path =
            net.path(&cohort.table.rows(&split.train).unwrap(), Response::Linear(&pick(&cohort.values, &split.train)));
        for (error, step) in errors.iter_mut().zip(path.unwrap().steps) {
            let fitted = step.model.predict(&cohort.table).unwrap();
            *error += split.test.iter().map(|&row| (fitted[row] - cohort.values[row]).powi(2)).sum::<f64>() / 48.0;
        }
    }
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cohort.responses().map(|response| net.cross_validate(&cohort.table, response, &folds).unwrap()))
    };
    assert_close("mean squared error", &on(1)[0].mean, &errors, 1e-4, 0.0);
    assert_eq!(on(1), on(2));
}

#[test]
fn folds_without_events_are_counted_and_useless_tables_give_the_empty_model() {
    let Cohort { table, outcomes, .. } = Cohort::new(1, 30, 5);
    let folds = Folds::from_labels(&(0..30).map(|row| row % 3).collect::<Vec<_>>()).unwrap();
    let validate =
        |table: &FeatureTable| ElasticNet::default().cross_validate(table, Response::Cox(&outcomes), &folds).unwrap();
    assert_eq!(validate(&table).unscored_folds, 1);
    for useless in [FeatureTable::from_columns([("same", vec![0.1; 30])]).unwrap(), table.select(&[""; 0]).unwrap()] {
        assert!(validate(&useless).lambda_min().model.terms().is_empty());
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    let table = |value| FeatureTable::from_columns([("volume", vec![1.0, value, 3.0])]).unwrap();
    let message = |net: ElasticNet, value, response| net.path(&table(value), response).unwrap_err().to_string();
    let (net, mixed) = (ElasticNet::default, Response::Logistic(&[true, false, true]));
    assert!(message(net(), f64::NAN, mixed).contains("`volume`"));
    assert!(message(net(), 2.0, Response::Logistic(&[true; 3])).contains("both classes"));
    assert!(message(net(), 2.0, Response::Linear(&[1.0; 3])).contains("constant"));
    assert!(message(ElasticNet { alpha: f64::NAN, ..net() }, 2.0, mixed).contains("`alpha`"));
    assert!(message(ElasticNet { lambdas: Lambdas::Given(vec![-1.0]), ..net() }, 2.0, mixed).contains("`lambda`"));
    assert!(
        message(ElasticNet { penalty_factors: [("age".into(), 0.0)].into(), ..net() }, 2.0, mixed).contains("`age`")
    );
}
