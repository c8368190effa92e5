use radiomics_core::FeatureTable;
use radiomics_stats::{Coefficient, Status};
use radiomics_survival::{Band, Cox, CoxFit, CoxSummary, NearTimes, TimeScale};
use radiomics_test_support::numbers;
use serde_json::Value;

use crate::{Data, argument, check, check_test, golden, items, number, text};

const TOLERANCE: f64 = 1e-7;

/// Runs `compare` on each of the 20 full fits, with a label for failures.
fn each_fit(compare: impl Fn(&str, &Value, &FeatureTable, &CoxFit)) {
    let golden = golden("cox");
    assert_eq!(items(&golden["cases"]).len(), 20);
    for case in items(&golden["cases"]) {
        let (data, weights) = (Data::of(case), case["weights"].as_str());
        let terms: Vec<&str> = text(&case["formula"]).split(" + ").chain(weights).collect();
        let (table, factors) = data.design(&terms.join(" + "));
        let cox = Cox {
            ties: serde_json::from_value(case["ties"].clone()).expect("a rule for ties"),
            factors,
            strata: terms.iter().find_map(|term| argument(term, "strata")).map(String::from),
            weights: weights.map(String::from),
            ..Cox::default()
        };
        let fit = cox.fit(&table, &data.outcomes()).expect("a fit");
        compare(&format!("{} {terms:?} {}", case["data"], case["ties"]), case, &table, &fit);
    }
}

/// `coefᵀ var⁻¹ coef`, by Gaussian elimination.
fn wald(case: &Value) -> f64 {
    let (mut coef, mut var) = (numbers(&case["coef"]), items(&case["var"]).iter().map(numbers).collect::<Vec<_>>());
    let mut statistic = 0.0;
    while let (Some(last), Some(row)) = (coef.pop(), var.pop()) {
        let pivot = row[coef.len()];
        statistic += last * last / pivot;
        for (index, other) in var.iter_mut().enumerate() {
            coef[index] -= last * row[index] / pivot;
            other.iter_mut().zip(&row).for_each(|(cell, value)| *cell -= value * row[index] / pivot);
        }
    }
    statistic
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn coefficients_and_tests_match_coxph() {
    each_fit(|label, case, _, fit| {
        let summary = fit.summary();
        let same = |key: &str, found: Vec<f64>| check(&format!("{label} {key}"), found, &case[key], TOLERANCE, 0.0);
        let each = |part: fn(&Coefficient) -> Option<f64>| summary.terms.iter().filter_map(part).collect();
        let names: Vec<String> = summary.terms.iter().map(|term| term.name.replace('=', "")).collect();
        assert_eq!(Value::from(names), case["names"]);
        same("coef", each(|term| term.coef));
        same("se", each(|term| term.se));
        same("hr_lower", each(|term| Some(term.ratio?.lower)));
        same("hr_upper", each(|term| Some(term.ratio?.upper)));
        same("p", each(|term| term.p));
        same("var", fit.covariance().into_iter().collect());
        same("robust_se", fit.robust_coefficients().iter().filter_map(|term| term.se).collect());
        same("loglik", vec![summary.null_log_likelihood, summary.log_likelihood]);
        for (key, found) in
            [("n", summary.rows as f64), ("events", summary.events as f64), ("aic", summary.aic), ("bic", summary.bic)]
        {
            same(key, vec![found]);
        }
        same("concordance", summary.concordance.into_iter().collect());
        same("concordance_se", summary.concordance_se.into_iter().collect());
        for (key, found) in [("lr", summary.likelihood_ratio), ("score", summary.score)] {
            check_test(&format!("{label} {key}"), found, &case[key], TOLERANCE);
        }
        if case["data"] == "hn1_raw" {
            // R's own statistic loses columns whose variances are 10¹⁹ apart, so it is worked out from R's estimates.
            check(label, [summary.wald.unwrap().chi_square], &wald(case).into(), TOLERANCE, 0.0);
        } else {
            check_test(&format!("{label} wald"), summary.wald, &case["wald"], TOLERANCE);
        }
        assert_eq!(fit.term_tests().len(), items(&case["drop_term"]).len());
        for (found, expected) in fit.term_tests().iter().zip(items(&case["drop_term"])) {
            assert_eq!(found.term, text(&expected["term"]));
            check_test(&format!("{label} without {}", found.term), found.likelihood_ratio, expected, TOLERANCE);
        }
    });
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn residuals_and_proportional_hazards_match_coxph() {
    each_fit(|label, case, _, fit| {
        let same =
            |key: &str, found: Vec<f64>, expected| check(&format!("{label} {key}"), found, expected, TOLERANCE, 1e-3);
        same("martingale", fit.martingale_residuals(), &case["martingale"]);
        same("deviance", fit.deviance_residuals(), &case["deviance"]);
        let schoenfeld = fit.schoenfeld_residuals();
        same("event times", schoenfeld.times, &case["schoenfeld"]["time"]);
        same("schoenfeld", schoenfeld.residuals.into_iter().collect(), &case["schoenfeld"]["value"]);
        for (key, scale) in
            [("zph_km", TimeScale::KaplanMeier), ("zph_rank", TimeScale::Rank), ("zph_identity", TimeScale::Identity)]
        {
            let found = fit.proportional_hazards(scale);
            let tests: Vec<_> = found.terms.iter().map(|term| term.test).chain([found.global]).flatten().collect();
            same(key, tests.iter().map(|test| test.chi_square).collect(), &case[key]["chisq"]);
            same(key, tests.iter().map(|test| test.df as f64).collect(), &case[key]["df"]);
            same(key, tests.iter().map(|test| test.p).collect(), &case[key]["p"]);
        }
    });
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn scores_baselines_and_survival_match_coxph() {
    each_fit(|label, case, table, fit| {
        let model = fit.model();
        // R leaves 0/1 columns uncentred, so its scores differ from ours by a constant.
        let at_zero = model.log_hazard().intercept();
        let centre: f64 = numbers(&case["centring"]).iter().zip(numbers(&case["coef"])).map(|(x, coef)| x * coef).sum();
        let scores = model.predict(table).expect("scores").into_iter().map(|score| score - at_zero - centre);
        check(&format!("{label} scores"), scores, &case["linear_predictor"], TOLERANCE, 1e-3);

        let expected = &case["baseline_at_zero"];
        let hazard = |(index, time): (usize, f64)| {
            let stratum = expected["stratum"][index]
                .as_str()
                .and_then(|name| name.split_once('='))
                .map_or("0", |(_, value)| value);
            let baseline = model.baselines().iter().find(|baseline| baseline.stratum().to_string() == stratum);
            (baseline.expect("the stratum").log_cumulative_hazard(time) + at_zero).exp()
        };
        let hazards = numbers(&expected["time"]).into_iter().enumerate().map(hazard);
        check(&format!("{label} baseline"), hazards, &expected["cumhaz"], TOLERANCE, 0.0);

        for expected in items(&case["predicted"]) {
            let row = items(&case["rows"]).iter().position(|row| *row == expected["row"]).expect("a row of the fit");
            let (row, times) = (table.rows(&[row]).expect("a row"), numbers(&expected["time"]));
            let found: Vec<_> =
                times.iter().flat_map(|&time| fit.survival(&row, time, Band::Log).expect("survival")).collect();
            let same = |key: &str, found: Vec<Option<f64>>| {
                check(&format!("{label} {key}"), found, &expected[key], TOLERANCE, 0.0)
            };
            same("surv", times.iter().map(|&time| model.survival(&row, time).expect("survival").pop()).collect());
            same("surv", found.iter().map(|survival| Some(survival.estimate)).collect());
            same("se", found.iter().map(|survival| survival.standard_error).collect());
            same("lower", found.iter().map(|survival| survival.lower).collect());
            same("upper", found.iter().map(|survival| survival.upper).collect());
        }
    });
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn screening_matches_105_separate_fits() {
    let (expected, data) = (&golden("cox")["univariate_hn1"], Data::read("hn1"));
    let (table, _) = data.design(&items(&expected["feature"]).iter().map(text).collect::<Vec<_>>().join(" + "));
    let found = Cox::default().screen(&table, &data.outcomes()).unwrap();
    let same = |key: &str, found: Vec<Option<f64>>| check(key, found, &expected[key], TOLERANCE, 0.0);
    same("coef", found.iter().map(|one| one.coefficients[0].coef).collect());
    same("se", found.iter().map(|one| one.coefficients[0].se).collect());
    same("wald_p", found.iter().map(|one| one.coefficients[0].p).collect());
    same("lr_p", found.iter().map(|one| Some(one.likelihood_ratio?.p)).collect());
    same("score_p", found.iter().map(|one| Some(one.score?.p)).collect());
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn infinite_collinear_and_nearly_tied_cases_match_coxph() {
    let golden = golden("cox");
    let fit = |key: &str, table: FeatureTable, near_times| -> CoxSummary {
        let summary =
            Cox { near_times, ..Cox::default() }.fit(&table, &Data::of(&golden[key]).outcomes()).unwrap().summary();
        check(key, [summary.null_log_likelihood, summary.log_likelihood], &golden[key]["loglik"], TOLERANCE, 0.0);
        check(key, [summary.score.unwrap().chi_square], &golden[key]["score"], TOLERANCE, 0.0);
        for (index, term) in summary.terms.iter().enumerate().filter(|(_, term)| term.status == Status::Estimated) {
            check(key, [term.coef], &golden[key]["coef"][index], TOLERANCE, 0.0);
            check(key, [term.se], &golden[key]["se"][index], TOLERANCE, 0.0);
        }
        summary
    };
    let statuses = |summary: CoxSummary| summary.terms.iter().map(|term| term.status).collect::<Vec<_>>();
    let monotone = fit("monotone", Data::read("monotone").design("x + z").0, NearTimes::Merge);
    assert_eq!(statuses(monotone), [Status::Infinite, Status::Estimated]);

    let [x1, x2] = ["x1", "x2"].map(|name| Data::read("ties").values(name));
    let sum = x1.iter().zip(&x2).map(|(a, b)| a + b).collect();
    let collinear =
        fit("collinear", FeatureTable::from_columns([("x1", x1), ("x2", x2), ("sum", sum)]).unwrap(), NearTimes::Merge);
    assert_eq!(statuses(collinear), [Status::Estimated, Status::Estimated, Status::Collinear]);
    assert!(number(&golden["collinear"]["coef"][2]).is_nan());

    for (key, near_times) in [("timefix_on", NearTimes::Merge), ("timefix_off", NearTimes::Keep)] {
        assert_eq!(statuses(fit(key, Data::read("near_ties").design("x").0, near_times)), [Status::Estimated]);
    }
}
