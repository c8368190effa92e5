use radiomics_stats::{Confusion, Folds, Interval, Patients, Rng, Roc, RocPoint};
use radiomics_test_support::numbers;

use crate::{check, data, golden, limits};

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn curves_intervals_and_paired_tests_match_proc() {
    for case in golden("roc")["cases"].as_array().unwrap() {
        let csv = data(case["data"].as_str().unwrap());
        let labels = csv.numbers(case["label"].as_str().unwrap());
        let known = |values: Vec<f64>| values.into_iter().zip(&labels).filter(|row| !row.1.is_nan()).map(|row| row.0);
        let classes: Vec<bool> = known(labels.clone()).map(|label| label == 1.0).collect();
        let [scores, others] = ["score", "other"].map(|key| {
            let name = case[key].as_str().unwrap();
            let sign = if name.starts_with('-') { -1.0 } else { 1.0 };
            known(csv.numbers(name.trim_start_matches('-'))).map(|score| sign * score).collect::<Vec<_>>()
        });
        let (roc, other) = (Roc::new(&scores, &classes).unwrap(), Roc::new(&others, &classes).unwrap());

        let along = |value: fn(&RocPoint) -> f64| roc.points().iter().map(value).collect::<Vec<_>>();
        check(
            &along(|point| if point.threshold.is_infinite() { f64::NAN } else { point.threshold }),
            &case["thresholds"],
        );
        check(&along(|point| point.sensitivity), &case["sensitivity"]);
        check(&along(|point| point.specificity), &case["specificity"]);
        check(&[roc.auc()], &case["auc"]);
        check(&[roc.variance().unwrap()], &case["var"]);
        check(&limits(roc.interval().unwrap()), &case["ci"]);

        // pROC lists every point that ties for the best. For a score that never beats chance, those are the two ends.
        let (best, mut thresholds) = (roc.youden().unwrap(), numbers(&case["youden"]["threshold"]));
        if best.sensitivity + best.specificity < 1.0 {
            check(&[f64::NAN; 2], &case["youden"]["threshold"]);
            thresholds = vec![f64::NEG_INFINITY, f64::INFINITY];
        } else {
            check(&[best.threshold], &thresholds[0].into());
        }
        let at = |measure: fn(&Confusion) -> Option<Interval>, key: &str| {
            let measured = thresholds
                .iter()
                .map(|&threshold| measure(&Confusion::at_threshold(&scores, &classes, threshold).unwrap()));
            check(
                &measured.map(|share| share.map_or(f64::NAN, |share| share.estimate)).collect::<Vec<_>>(),
                &case["youden"][key],
            );
        };
        at(Confusion::sensitivity, "sensitivity");
        at(Confusion::specificity, "specificity");
        at(Confusion::positive_predictive_value, "ppv");
        at(Confusion::negative_predictive_value, "npv");
        at(Confusion::accuracy, "accuracy");

        let paired = roc.compare(&other).unwrap();
        let covariance = (roc.variance().unwrap() + other.variance().unwrap()
            - (paired.difference.estimate / paired.z).powi(2))
            / 2.0;
        check(
            &[other.auc(), covariance, paired.z, paired.p, paired.difference.lower, paired.difference.upper],
            &case["paired"],
        );
    }
}

/// R's random numbers differ from ours, so the drawn folds can match only in how many of each class they hold.
#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn folds_hold_as_many_of_each_class_as_those_of_r() {
    for (name, sets) in golden("folds")["sets"].as_object().unwrap() {
        let csv = data(name);
        let classes = csv.text(match name.as_str() {
            "nodules" => "label",
            "sts_mri" => "lung_mets",
            _ => "status",
        });
        let make_up = |folds: &Folds| {
            let mut rows: Vec<(usize, &str)> = folds.numbers().iter().copied().zip(classes.iter().copied()).collect();
            rows.sort_unstable();
            rows
        };
        for labels in sets.as_object().unwrap().values() {
            let labels: Vec<usize> = numbers(labels).iter().map(|&label| label as usize).collect();
            let stored = Folds::from_labels(&labels).unwrap();
            assert!(stored.numbers().iter().map(|fold| fold + 1).eq(labels));
            let drawn = Folds::stratified(
                &classes,
                &Patients::one_row_each(classes.len()),
                stored.count(),
                &mut Rng::new(0, 0),
            );
            assert_eq!(make_up(&drawn.unwrap()), make_up(&stored));
        }
    }
}
