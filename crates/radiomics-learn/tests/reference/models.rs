//! What every model promises, on synthetic data.

use ndarray::Array2;
use radiomics_core::FeatureTable;
use radiomics_learn::{
    Candidates, Forest, KernelPca, Knn, KnnScorer, Lda, Metric, OverSampling, Pca, PruningRule, Tree,
};
use radiomics_select::{Backward, CorrelationPruning, Mrmr, SelectionFrequency};
use radiomics_stats::{Bootstrap, Folds, Patients, Rng, StatsError, auc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Normal noise, with `x0` raised by `signal` in every third row, which is positive.
fn cohort(rows: usize, columns: usize, signal: f64) -> (FeatureTable, Vec<bool>, Patients) {
    let mut rng = Rng::new(0, 0);
    let values = Array2::from_shape_fn((rows, columns), |(row, column)| {
        rng.normal() + signal * f64::from(column == 0 && row % 3 == 0)
    });
    let table = FeatureTable::new((0..columns).map(|column| format!("x{column}")), values).unwrap();
    (table, (0..rows).map(|row| row % 3 == 0).collect(), Patients::one_row_each(rows))
}

/// Every copy of `value` with one number replaced or one list cut short.
fn damaged(value: &Value) -> Vec<Value> {
    let within = |key: &dyn Fn(&mut Value) -> &mut Value| {
        let mut copy = value.clone();
        let parts = damaged(key(&mut copy));
        let replace = |part| {
            *key(&mut copy) = part;
            copy.clone()
        };
        parts.into_iter().map(replace).collect::<Vec<_>>()
    };
    match value {
        Value::Number(_) => vec![json!(0), json!(-1.5), json!(1e308), json!(u64::MAX)],
        Value::Array(items) => {
            let shorter = [json!([]), json!(items[items.len().min(1)..])];
            (0..items.len()).flat_map(|index| within(&|copy| &mut copy[index])).chain(shorter).collect()
        }
        Value::Object(fields) => fields.keys().flat_map(|name| within(&|copy| &mut copy[name])).collect(),
        _ => Vec::new(),
    }
}

fn check_model<M: Serialize + DeserializeOwned>(
    fit: impl Fn(&FeatureTable, &[bool]) -> Result<M, StatsError>,
    predict: impl Fn(&M, &FeatureTable) -> Result<Vec<f64>, StatsError>,
) {
    let (table, classes, _) = cohort(12, 3, 3.0);
    let model = fit(&table, &classes).unwrap();
    let (expected, stored) = (predict(&model, &table).unwrap(), serde_json::to_string(&model).unwrap());
    let reordered = table.select(&["x2", "x0", "x1"]).unwrap();
    assert_eq!(predict(&serde_json::from_str(&stored).unwrap(), &reordered).unwrap(), expected);
    assert!(expected.starts_with(&predict(&model, &table.rows(&[0]).unwrap()).unwrap()));
    assert!(predict(&model, &table.rows(&[]).unwrap()).unwrap().is_empty());

    for awkward in [f64::NAN, f64::INFINITY, 1e300] {
        let mut values = table.values().to_owned();
        values[[4, 0]] = awkward;
        let table = table.with_values(values).unwrap();
        assert!(fit(&table, &classes).err().unwrap().to_string().contains("`x0`"));
        assert!(predict(&model, &table).unwrap_err().to_string().contains("`x0`"));
    }
    for model in damaged(&serde_json::from_str(&stored).unwrap())
        .into_iter()
        .filter_map(|copy| serde_json::from_value(copy).ok())
    {
        assert!(predict(&model, &table).unwrap_or_default().iter().all(|value| value.is_finite()));
    }
}

#[test]
fn models_reload_exactly_match_columns_by_name_and_survive_damage() {
    let flat = |table: FeatureTable| table.values().iter().copied().collect();
    let forest = Forest { trees: 5, candidates: Candidates::Count(2), ..Forest::default() };
    check_model(|table, classes| Lda::default().fit(table, classes), |model, table| model.predict(table));
    check_model(|table, classes| Knn::default().fit(table, classes), |model, table| model.predict(table));
    check_model(
        |table, classes| Tree { min_split: 2, min_leaf: 1, ..Tree::default() }.fit(table, classes),
        |model, table| model.predict(table),
    );
    check_model(
        |table, classes| forest.fit(table, classes, &Patients::one_row_each(12), 0),
        |model, table| model.predict(table),
    );
    check_model(|table, _| Pca::default().fit(table), |model, table| model.apply(table).map(flat));
    check_model(
        |table, _| KernelPca { components: 2, gamma: None }.fit(table),
        |model, table| model.apply(table).map(flat),
    );
}

#[test]
fn two_threads_give_the_same_bytes_as_one() {
    let (table, classes, patients) = cohort(150, 20, 1.0);
    let folds = Folds::stratified(&classes, &patients, 5, &mut Rng::new(0, 0)).unwrap();
    let classes_of = |rows: &[usize]| rows.iter().map(|&row| classes[row]).collect::<Vec<_>>();
    let everything = || {
        let forest = Forest { trees: 150, ..Forest::default() }.assess(&table, &classes, &patients, 1)?;
        let scorer = KnnScorer::new(Knn::default(), Metric::Auc, &table, &classes, &folds)?;
        let mrmr = |train: &FeatureTable, rows: &[usize]| Mrmr::default().fit(train, &classes_of(rows));
        let results = (
            (forest.model.predict(&table)?, forest),
            Tree::default().cross_validate(&table, &classes, &folds)?,
            KernelPca::default().fit(&table)?.apply(&table)?.values().to_owned().into_raw_vec_and_offset(),
            Backward { count: 5 }.fit(table.names(), &scorer)?,
            SelectionFrequency::default().fit(&table, &classes, &patients, 1, mrmr)?,
            CorrelationPruning { threshold: 0.1, ..Default::default() }.fit_by_rank_sum(&table, &classes)?,
            Bootstrap::default()
                .interval(&patients, |rows| Some(rows.iter().map(|&row| table.values()[[row, 0]]).sum()))?,
        );
        Ok::<_, StatsError>(format!("{results:?}"))
    };
    let [one, two] =
        [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(everything));
    assert!(one.unwrap() == two.unwrap());
}

#[test]
fn a_planted_signal_leads_both_importances_and_survives_pruning() {
    let (table, classes, patients) = cohort(300, 10, 3.0);
    let forest = Forest { trees: 50, ..Forest::default() }.assess(&table, &classes, &patients, 0).unwrap();
    for importance in [forest.model.importance(), &forest.permutation_importance] {
        assert!(importance[1..].iter().all(|other| 5.0 * other.abs() < importance[0]), "{importance:?}");
    }
    let folds = Folds::stratified(&classes, &patients, 10, &mut Rng::new(0, 0)).unwrap();
    let pruning = Tree::default().cross_validate(&table, &classes, &folds).unwrap();
    let complexity = pruning.choose(PruningRule::OneStandardError).unwrap().complexity;
    assert_eq!(Tree { complexity, ..Tree::default() }.fit(&table, &classes).unwrap().columns(), ["x0"]);
}

#[test]
fn copies_of_a_patient_do_not_leak_into_out_of_bag_predictions() {
    let (table, classes, patients) = cohort(240, 20, 0.0);
    let copies = OverSampling::default().apply(&table, &classes, 0).unwrap();
    let area = |patients: Patients| {
        let forest =
            Forest { trees: 100, ..Forest::default() }.assess(&copies.table, &copies.classes, &patients, 0).unwrap();
        auc(&forest.out_of_bag.into_iter().flatten().collect::<Vec<_>>(), &copies.classes).unwrap()
    };
    assert!(area(Patients::one_row_each(copies.classes.len())) > 0.8);
    assert!(area(patients.of_rows(&copies.source_rows).unwrap()) < 0.62);
}

#[test]
fn pca_of_more_columns_than_rows_rebuilds_the_table() {
    let (table, ..) = cohort(6, 40, 0.0);
    let model = Pca { components: 99, standardise: false }.fit(&table).unwrap();
    assert_eq!(model.variances().len(), 5);
    let rebuilt = model.apply(&table).unwrap().values().dot(&model.loadings().t())
        + table.values().mean_axis(ndarray::Axis(0)).unwrap();
    approx::assert_abs_diff_eq!(rebuilt, table.values(), epsilon = 1e-12);
    approx::assert_relative_eq!(model.variances().iter().sum::<f64>(), model.total_variance(), max_relative = 1e-12);
}
