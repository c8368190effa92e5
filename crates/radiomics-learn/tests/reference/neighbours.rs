use radiomics_learn::{Knn, KnnScorer, Metric, OverSampling, OverSamplingMethod};
use radiomics_select::Backward;
use radiomics_stats::Moments;
use radiomics_test_support::{assert_close, numbers};

use crate::{check, folds, golden, held_out, indices, labelled, table};

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn knn_matches_scikit_learn() {
    let expected = golden("sklearn");
    let (train, classes, test) = held_out(&expected);
    for case in expected["knn"].as_array().unwrap() {
        let knn: Knn =
            serde_json::from_value(serde_json::json!({"neighbours": case["k"], "vote": case["weights"]})).unwrap();
        check(&knn.fit(&train, &classes).unwrap().predict(&test).unwrap(), &case["probability"], 1e-8);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn backward_selection_takes_the_steps_of_mlxtend() {
    let expected = golden("backward");
    let (table, classes) = (table("nodules", &expected), labelled("nodules").1);
    for (case, metric) in expected["cases"].as_array().unwrap().iter().zip([Metric::Accuracy, Metric::Auc]) {
        let scorer = KnnScorer::new(Knn::default(), metric, &table, &classes, &folds(&expected)).unwrap();
        let kept_and_score = |count| {
            let result = Backward { count }.fit(table.names(), &scorer).unwrap();
            let kept: Vec<usize> =
                result.selection.columns().iter().map(|name| table.position(name).unwrap()).collect();
            (kept, result.removals.last().map_or(result.first_score, |removal| removal.score))
        };
        for step in case["mlxtend_steps"].as_array().unwrap() {
            let (kept, score) = kept_and_score(indices(&step["kept"]).len());
            assert_eq!(kept, indices(&step["kept"]));
            check(&[score], &step["mean"], 1e-9);
        }
        assert_eq!(kept_and_score(4).0, indices(&case["sklearn_kept"]));
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn rose_draws_have_the_moments_of_r() {
    let (expected, (table, classes)) = (golden("rose"), labelled("hn1"));
    let table = table.select(&serde_json::from_value::<Vec<String>>(expected["columns"].clone()).unwrap()).unwrap();
    let rose = OverSampling { method: OverSamplingMethod::Rose, ..OverSampling::default() };
    let (mut values, mut noise) = (vec![vec![Vec::new(); 3]; 2], vec![vec![Vec::new(); 3]; 2]);
    for sample in (0..5000).map(|seed| rose.apply(&table, &classes, seed).unwrap()) {
        for ((row, column), &value) in sample.table.values().indexed_iter() {
            values[usize::from(sample.classes[row])][column].push(value);
            noise[usize::from(sample.classes[row])][column]
                .push(value - table.values()[[sample.source_rows[row], column]]);
        }
    }
    let each = |columns: &[Vec<f64>], measure: fn(Moments) -> f64| {
        columns.iter().map(|column| measure(Moments::of(column))).collect::<Vec<_>>()
    };
    let deviation = |moments: Moments| moments.sample_variance().sqrt();
    for (class, expected) in expected["classes"].as_array().unwrap().iter().enumerate() {
        assert_close("share", &[values[class][0].len() as f64 / (5000.0 * 81.0)], &[0.5], 0.01, 0.0);
        assert_close(
            "mean",
            &each(&values[class], |moments| moments.mean),
            &numbers(&expected["expected_mean"]),
            0.01,
            1.0,
        );
        check(&each(&values[class], deviation), &expected["expected_sd"], 0.01);
        check(&each(&noise[class], deviation), &expected["bandwidth"], 0.01);
    }
}
