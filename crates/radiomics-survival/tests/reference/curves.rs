use radiomics_survival::{Band, KaplanMeier, NearTimes, Quantile, RankTest, Step};
use radiomics_test_support::numbers;

use crate::{Data, check, check_test, golden, items, outcomes, text};

const TOLERANCE: f64 = 1e-9;

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn kaplan_meier_matches_survfit() {
    for case in items(&golden("km")["cases"]) {
        let label = text(&case["label"]);
        let outcomes = match case["data"].as_str() {
            Some(_) if label == "sex == 2" => Data::of(case).keep("sex", |sex| sex == "2").outcomes(),
            Some(_) => Data::of(case).outcomes(),
            None => outcomes(&numbers(&case["input"]["time"]), &numbers(&case["input"]["status"])),
        };
        let near_times = if label == "timefix off" { NearTimes::Keep } else { NearTimes::Merge };
        for (key, band) in [("log", Band::Log), ("log-log", Band::LogLog), ("plain", Band::Plain)] {
            let curve = KaplanMeier { band, near_times }.fit(&outcomes).unwrap();
            let (what, limits) = (format!("{} {label} {key}", case["data"]), &case["ci"][key]);
            let steps = |part: fn(&Step) -> Option<f64>, expected| {
                check(&what, curve.steps().iter().map(part), expected, TOLERANCE, 0.0)
            };
            steps(|step| Some(step.time), &case["time"]);
            steps(|step| Some(step.at_risk as f64), &case["n_risk"]);
            steps(|step| Some(step.events as f64), &case["n_event"]);
            steps(|step| Some(step.censored as f64), &case["n_censor"]);
            steps(|step| Some(step.survival.estimate), &case["surv"]);
            steps(|step| step.survival.standard_error, &case["se_surv"]);
            steps(|step| Some(step.survival.standard_error? / step.survival.estimate), &case["se_log_surv"]);
            steps(|step| Some(step.cumulative_hazard), &case["nelson_aalen"]);
            steps(|step| step.survival.lower, &limits["lower"]);
            steps(|step| step.survival.upper, &limits["upper"]);

            let median = curve.median();
            check(&what, [median.estimate, median.lower, median.upper], &limits["median"], TOLERANCE, 0.0);
            let quartiles = |part: fn(Quantile) -> Option<f64>, key: &str| {
                check(
                    &format!("{what} {key}"),
                    [0.25, 0.5, 0.75].map(|share| part(curve.quantile(share))),
                    &limits[key],
                    TOLERANCE,
                    0.0,
                );
            };
            quartiles(|quartile| quartile.estimate, "quartiles");
            quartiles(|quartile| quartile.lower, "quartiles_lower");
            quartiles(|quartile| quartile.upper, "quartiles_upper");
            let times = numbers(&case["at"]["time"]);
            check(&what, times.iter().map(|&time| curve.at(time).estimate), &case["at"]["surv"], TOLERANCE, 0.0);
            check(&what, times.iter().map(|&time| curve.at_risk(time) as f64), &case["at"]["n_risk"], 0.0, 0.0);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn rank_tests_match_survdiff_and_gehans_definition() {
    for case in items(&golden("logrank")["cases"]) {
        let (group, stratum) = (text(&case["group"]), case["stratum"].as_str());
        let data = stratum
            .into_iter()
            .chain([group])
            .fold(Data::of(case), |data, column| data.keep(column, |cell| !cell.is_empty()));
        for (key, test) in [("logrank", RankTest::LogRank), ("rho1", RankTest::Peto), ("gehan", RankTest::Gehan)] {
            let (what, expected) = (format!("{} by {group} {key}", case["data"]), &case[key]);
            let found = match stratum {
                Some(_) if expected.is_null() => continue,
                Some(stratum) => test.stratified(&data.outcomes(), &data.0.text(group), &data.0.text(stratum)).unwrap(),
                None => test.test(&data.outcomes(), &data.0.text(group)).unwrap(),
            };
            check_test(&what, Some(found.test), expected, TOLERANCE);
            if test != RankTest::Gehan {
                check(&what, found.observed, &expected["observed"], TOLERANCE, 0.0);
                check(&what, found.expected, &expected["expected"], TOLERANCE, 0.0);
                check(&what, found.covariance.concat(), &expected["var"], TOLERANCE, 0.0);
            }
        }
    }
}
