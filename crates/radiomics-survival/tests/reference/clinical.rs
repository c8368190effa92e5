use radiomics_core::FeatureTable;
use radiomics_stats::{Logistic, LogisticFit, Status, auc};
use radiomics_survival::{
    Calibration, CensoringWeight, Cox, CoxModel, Marks, Nomogram, Observed, RiskGroup, TimeDependent, decision_curve,
};
use radiomics_test_support::numbers;
use serde_json::Value;

use crate::{Data, check, check_test, golden, items, number, text};

const TOLERANCE: f64 = 1e-7;

fn logistic(data: &Data, response: &str, formula: &str) -> (FeatureTable, LogisticFit) {
    let (table, factors) = data.design(formula);
    let fit = Logistic { factors }.fit(&table, &data.classes(response)).expect("a fit");
    (table, fit)
}

fn cox(data: &Data, formula: &str) -> (FeatureTable, CoxModel) {
    let (table, factors) = data.design(formula);
    let model = Cox { factors, ..Cox::default() }.fit(&table, &data.outcomes()).expect("a fit").model();
    (table, model)
}

/// R's predicted survival on `pbc`, for each of its three times.
fn predicted_survival() -> [Vec<f64>; 3] {
    let by_row = numbers(&golden("prediction")["survival"]);
    [0, 1, 2].map(|time| by_row.iter().skip(time).step_by(3).copied().collect())
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn logistic_regression_matches_glm() {
    for case in items(&golden("logistic")["cases"]) {
        let (table, fit) = logistic(&Data::of(case), text(&case["response"]), text(&case["formula"]));
        let (summary, same) =
            (fit.summary(), |key: &str, found: Vec<f64>| check(key, found, &case[key], TOLERANCE, 0.0));
        let names = summary.terms.iter().map(|term| term.name.replace('=', "").replace("(i", "(I"));
        assert_eq!(names.collect::<Value>(), case["names"]);
        same("coef", summary.terms.iter().filter_map(|term| term.coef).collect());
        same("se", summary.terms.iter().filter_map(|term| term.se).collect());
        same("p", summary.terms.iter().filter_map(|term| term.p).collect());
        same("deviance", vec![summary.deviance]);
        same("null_deviance", vec![summary.null_deviance]);
        same("aic", vec![summary.aic]);
        same("bic", vec![summary.bic]);
        same("fitted", fit.model().predict(&table).unwrap());
        assert!(!summary.separated);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn separation_is_reported_where_glm_warns_and_the_boundary_is_the_same() {
    let (_, fit) = logistic(&Data::read("monotone"), "x", "time");
    assert!(fit.summary().terms.iter().all(|term| term.status == Status::Infinite) && fit.summary().separated);
    let (model, expected) = (fit.model(), numbers(&golden("logistic")["separation"]["value"]));
    let boundary = model.log_odds().intercept() / model.log_odds().slopes().next().unwrap().1;
    check("boundary", [boundary], &(expected[0] / expected[1]).into(), 1e-4, 0.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn calibration_of_classes_matches_the_formula_and_val_prob() {
    let golden = golden("logistic");
    let (risks, classes) = (numbers(&golden["cases"][0]["fitted"]), Data::read("pbc").classes("status"));
    for case in items(&golden["hosmer_lemeshow_case0"]) {
        let found = Calibration::new(&risks, Observed::Classes(&classes), number(&case["groups"]) as usize).unwrap();
        let groups = |key: &str, part: fn(&RiskGroup) -> f64| {
            check(key, found.groups.iter().map(part), &case[key], TOLERANCE, 0.0)
        };
        groups("n", |group| group.rows as f64);
        groups("observed", |group| group.observed.estimate * group.rows as f64);
        groups("expected", |group| group.predicted * group.rows as f64);
        let cuts =
            found.groups.iter().map(|group| group.limits[0]).chain(found.groups.last().map(|last| last.limits[1]));
        check("cuts", cuts, &case["cuts"], TOLERANCE, 0.0);
        check_test("Hosmer-Lemeshow", found.hosmer_lemeshow, case, TOLERANCE);

        let (brier, [intercept, slope]) =
            (found.brier.unwrap(), [found.intercept, found.slope].map(|term| term.map(|term| term.estimate)));
        let found = [auc(&risks, &classes).ok(), Some(brier.score), intercept, slope, brier.z, brier.p];
        check("val.prob", found, &golden["val_prob_case0"], TOLERANCE, 1e-3);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn predicted_survival_its_calibration_and_brier_score_match_r() {
    let (golden, data) = (golden("prediction"), Data::read("pbc"));
    let ((table, model), outcomes, times) =
        (cox(&data, text(&golden["formula"])), data.outcomes(), numbers(&golden["times"]));
    let scores = model.predict(&table).unwrap();
    check("scores", scores.clone(), &golden["linear_predictor"], TOLERANCE, 1e-3);
    let doubled = FeatureTable::from_columns([("score", scores.iter().map(|score| 2.0 * score).collect())]).unwrap();
    let slope = Cox::default().fit(&doubled, &outcomes).unwrap().coefficients()[0].coef;
    check("slope", [slope], &golden["slope_of_doubled_predictor"], TOLERANCE, 0.0);

    // R measures its R² from the Cox model without terms, which differs a little from the Kaplan-Meier curve.
    let no_terms = table.select(&[""; 0]).unwrap();
    let null = Cox::default().fit(&no_terms, &outcomes).unwrap().model();
    let accuracy = TimeDependent::new(&outcomes, CensoringWeight::BeforeEvent).unwrap();
    for (index, (&time, expected)) in times.iter().zip(predicted_survival()).enumerate() {
        let survival = model.survival(&table, time).unwrap();
        check("survival", survival.clone(), &expected.into(), TOLERANCE, 1e-6);
        let [brier, null] = [survival, null.survival(&no_terms, time).unwrap()]
            .map(|survival| accuracy.brier(&survival, time).unwrap());
        check("Brier", [brier.score], &golden["brier"][index], TOLERANCE, 0.0);
        check("R²", [1.0 - brier.score / null.score], &golden["brier_r_squared"][index], TOLERANCE, 0.0);
        check("R² from Kaplan-Meier", [brier.r_squared], &golden["brier_r_squared"][index], 1e-5, 0.0);
    }

    let risks: Vec<f64> = model.survival(&table, 2000.0).unwrap().iter().map(|survival| 1.0 - survival).collect();
    for case in items(&golden["calibration"]) {
        let observed = Observed::Events { outcomes: &outcomes, time: number(&case["time"]) };
        let found = Calibration::new(&risks, observed, number(&case["groups"]) as usize).unwrap();
        let groups = |key: &str, part: fn(&RiskGroup) -> Option<f64>| {
            check(key, found.groups.iter().rev().map(part), &case[key], TOLERANCE, 0.0)
        };
        groups("n", |group| Some(group.rows as f64));
        groups("predicted", |group| Some(1.0 - group.predicted));
        groups("km", |group| Some(1.0 - group.observed.estimate));
        groups("se", |group| group.observed.standard_error);
        groups("lower", |group| Some(1.0 - group.observed.interval?.upper));
        groups("upper", |group| Some(1.0 - group.observed.interval?.lower));
        let group = |&risk: &f64| found.groups.iter().skip(1).filter(|group| group.limits[0] >= risk).count() as f64;
        check("group", risks.iter().map(group), &case["group"], 0.0, 0.0);
    }
    // At an early time no risk rounds to 1, so the slope is that of the score itself.
    let risks: Vec<f64> = model.survival(&table, 100.0).unwrap().iter().map(|survival| 1.0 - survival).collect();
    let found = Calibration::new(&risks, Observed::Events { outcomes: &outcomes, time: 100.0 }, 3).unwrap();
    check("slope on training rows", [found.slope.unwrap().estimate], &1.into(), TOLERANCE, 0.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn time_dependent_accuracy_matches_scikit_survival() {
    let (scores, golden) = (numbers(&golden("prediction")["linear_predictor"]), golden("time_dependent"));
    let accuracy = |name| TimeDependent::new(&Data::read(name).outcomes(), CensoringWeight::AtEvent).unwrap();
    for (name, scores) in [("pbc", scores.clone()), ("ties", Data::read("ties").values("score"))] {
        let areas = numbers(&golden[name]["times"]).into_iter().map(|time| accuracy(name).auc(&scores, time).unwrap());
        check(name, areas, &golden[name]["auc"], 1e-9, 0.0);
    }
    let (pbc, expected, times) = (accuracy("pbc"), &golden["pbc"], numbers(&golden["pbc"]["times"]));
    check("mean area", pbc.mean_auc(&scores, &times), &expected["mean_auc"], 1e-9, 0.0);
    let survival = predicted_survival();
    let scores = survival.iter().zip(&times).map(|(survival, &time)| pbc.brier(survival, time).unwrap().score);
    check("Brier", scores, &expected["brier"], 1e-9, 0.0);
    check("integrated", pbc.integrated_brier(&survival, &times), &expected["integrated_brier"], 1e-9, 0.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn decision_curves_match_dcurves() {
    let (golden, data) = (golden("decision_curves"), Data::read("pbc"));
    let events = Observed::Events { outcomes: &data.outcomes(), time: number(&golden["survival"]["time"]) };
    for (key, observed) in [("binary", Observed::Classes(&data.classes("status"))), ("survival", events)] {
        let curve = decision_curve(&numbers(&golden[key]["risk"]), observed, &numbers(&golden["thresholds"])).unwrap();
        check(key, curve.iter().map(|point| point.model), &golden[key]["net_benefit"], 1e-9, 1e-3);
        check(key, curve.iter().map(|point| point.treat_all), &golden[key]["treat_all"], 1e-9, 1e-3);
    }
}

fn check_nomogram(found: &Nomogram, expected: &Value, total_points: impl Fn(f64) -> Option<f64>) {
    check("scale", [found.points_per_unit], &expected["points_per_unit_lp"], 1e-7, 0.0);
    check("origin", [found.score_at_zero_points], &expected["lp_at_zero_points"], 1e-7, 1.0);
    for axis in &found.axes {
        let expected = &expected["axes"][&axis.column];
        let points: Vec<f64> = match &axis.marks {
            Marks::Range(_) => {
                numbers(&expected["value"]).into_iter().filter_map(|value| axis.points_at(value)).collect()
            }
            Marks::Levels(levels) => {
                assert_eq!(levels.iter().map(|(name, _)| name.as_str()).collect::<Value>(), expected["value"]);
                levels.iter().map(|&(_, points)| points).collect()
            }
        };
        check(&axis.column, points, &expected["points"], 1e-7, 100.0);
    }
    let totals = numbers(&expected["outcome"]["value"]).into_iter().map(total_points);
    check("totals", totals, &expected["outcome"]["total_points"], 1e-5, 1000.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn nomograms_match_rms() {
    let (golden, data, formula) = (golden("nomogram"), Data::read("veteran"), "karno + age + celltype");
    let (table, model) = cox(&data, formula);
    let (nomogram, baseline) = (Nomogram::new(model.log_hazard(), &table).unwrap(), &model.baselines()[0]);
    check_nomogram(&nomogram, &golden["cox"], |survival| nomogram.points_for_survival(baseline, 90.0, survival));
    check("centre", [-model.log_hazard().intercept()], &golden["cox"]["centre"], TOLERANCE, 0.0);
    check("survival", [baseline.survival(0.0, 90.0)], &golden["cox"]["survival_at_lp_zero"], TOLERANCE, 0.0);

    let (_, fit) = logistic(&data, "status", formula);
    let nomogram = Nomogram::new(fit.model().log_odds(), &table).unwrap();
    check_nomogram(&nomogram, &golden["logistic"], |probability| nomogram.points_for_probability(probability));
    check(
        "coefficients",
        fit.summary().terms.iter().map(|term| term.coef),
        &golden["logistic"]["coef"],
        TOLERANCE,
        0.0,
    );
}
