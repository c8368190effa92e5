use radiomics_survival::{CIndex, CensoringWeight, Concordance, Pairs};
use serde_json::Value;

use crate::{Data, check, golden, items, number, text};

const TOLERANCE: f64 = 1e-9;

#[track_caller]
fn check_c_index(what: &str, found: &CIndex, expected: &Value) {
    check(what, [found.interval.estimate], &expected["c"], TOLERANCE, 0.0);
    check(&format!("{what} se"), [found.standard_error], &expected["se"], TOLERANCE, 0.0);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn harrell_and_uno_match_r() {
    for case in items(&golden("concordance")["cases"]) {
        let (data, tau) = (Data::of(case), number(&case["tau"]));
        let (risk, other) = (data.values(text(&case["risk"])), data.values(text(&case["other"])));
        let harrell = Concordance::harrell(&data.outcomes()).unwrap();
        let uno = Concordance::uno(&data.outcomes(), CensoringWeight::BeforeEvent).unwrap();
        let limited = |whole: &Concordance| whole.clone().up_to(tau).unwrap();
        for (key, concordance) in
            [("harrell", &harrell), ("harrell_tau", &limited(&harrell)), ("uno", &uno), ("uno_tau", &limited(&uno))]
        {
            let (what, found) = (format!("{} {key}", case["data"]), concordance.estimate(&risk).unwrap());
            let Pairs { concordant, discordant, tied_score, tied_time, tied_both, .. } = found.pairs;
            check(
                &what,
                [concordant, discordant, tied_score, tied_time, tied_both],
                &case[key]["count"],
                TOLERANCE,
                1.0,
            );
            check_c_index(&what, &found, &case[key]);
        }

        let ([first, second], paired) =
            ([&risk, &other].map(|scores| harrell.estimate(scores).unwrap()), &case["paired"]);
        check("influence", first.influence.clone(), &case["influence"], TOLERANCE, 1e-6);
        check("both", [first.interval.estimate, second.interval.estimate], &paired["c"], TOLERANCE, 0.0);
        let covariance =
            |(a, b): (&CIndex, &CIndex)| a.influence.iter().zip(&b.influence).map(|(a, b)| a * b).sum::<f64>();
        let pairs = [(&first, &first), (&first, &second), (&second, &first), (&second, &second)];
        check("covariance", pairs.map(covariance), &paired["var"], TOLERANCE, 0.0);
        let found = harrell.compare(&risk, &other).unwrap();
        for (key, found) in [("difference", found.difference.estimate), ("se", found.standard_error), ("p", found.p)] {
            check(key, [found], &paired[key], TOLERANCE, 0.0);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn strata_and_weights_match_r() {
    let (golden, data) = (golden("concordance"), Data::read("ties"));
    let stratified = Concordance::within_strata(&data.outcomes(), &data.0.text("centre")).unwrap();
    let weighted = Concordance::harrell(&data.outcomes()).unwrap().weighted(&data.values("w_real")).unwrap();
    for (key, concordance) in [("ties_score_by_centre", stratified), ("ties_score_w_real", weighted)] {
        check_c_index(key, &concordance.estimate(&data.values("score")).unwrap(), &golden[key]);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn reading_censoring_at_the_event_matches_scikit_survival() {
    for case in items(&golden("time_dependent")["concordance"]) {
        let data = Data::of(case);
        let uno =
            Concordance::uno(&data.outcomes(), CensoringWeight::AtEvent).unwrap().up_to(number(&case["tau"])).unwrap();
        for (key, concordance) in [("harrell", Concordance::harrell(&data.outcomes()).unwrap()), ("uno_tau", uno)] {
            check(key, concordance.value(&data.values(text(&case["risk"]))), &case[key], TOLERANCE, 0.0);
        }
    }
}
