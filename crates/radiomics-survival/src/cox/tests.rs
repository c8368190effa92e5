use proptest::prelude::{prop, prop_assert, prop_assert_eq, prop_assume, proptest};
use radiomics_stats::{Rng, Status};
use radiomics_test_support::{assert_close, seeded};

use super::*;
use crate::samples::{Row, column, follow_up, outcomes_of, rows};
use crate::{Band, Nomogram};

/// The log partial likelihood of the coefficient `beta`, summed afresh for every event.
fn naive_log_likelihood(rows: &[Row], beta: f64, ties: Ties) -> f64 {
    let term = |(index, event): (usize, &Row)| {
        let at_risk = || rows.iter().filter(|row| row.stratum == event.stratum && row.time >= event.time);
        let is_tied = |row: &&Row| row.event && row.stratum == event.stratum && row.time == event.time;
        let count = rows.iter().filter(is_tied).count() as f64;
        let left = if ties == Ties::Efron { rows[..index].iter().filter(is_tied).count() as f64 / count } else { 0.0 };
        let top = at_risk().map(|row| beta * row.x).fold(f64::MIN, f64::max);
        let risk = |row: &Row| row.weight * (beta * row.x - top).exp() * if is_tied(&row) { 1.0 - left } else { 1.0 };
        let mean_weight = rows.iter().filter(is_tied).map(|row| row.weight).sum::<f64>() / count;
        event.weight * beta * event.x - mean_weight * (top + at_risk().map(risk).sum::<f64>().ln())
    };
    rows.iter().enumerate().filter(|(_, row)| row.event).map(term).sum()
}

fn weighted_and_stratified(rows: &[Row], ties: Ties) -> (Cox, FeatureTable) {
    let columns = [
        ("x", column(rows, |row| row.x)),
        ("w", column(rows, |row| row.weight)),
        ("s", column(rows, |row| row.stratum.into())),
    ];
    (
        Cox { ties, strata: Some("s".into()), weights: Some("w".into()), ..Cox::default() },
        FeatureTable::from_columns(columns).unwrap(),
    )
}

fn table(columns: &[(&str, &[f64])]) -> FeatureTable {
    FeatureTable::from_columns(columns.iter().map(|&(name, values)| (name, values.to_vec()))).unwrap()
}

fn statuses(fit: &CoxFit) -> Vec<Status> {
    fit.coefficients().iter().map(|term| term.status).collect()
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_likelihood_and_its_derivatives_match_a_naive_twin(
        rows in rows(),
        ties in prop::sample::select(&[Ties::Efron, Ties::Breslow]),
        beta in prop::sample::select(&[0.0, 0.7, -3.0, 150.0, -5000.0]),
    ) {
        prop_assume!(rows.iter().any(|row| row.event));
        let (cox, table) = weighted_and_stratified(&rows, ties);
        let (mut likelihood, _) = cox.likelihood(&table, &outcomes_of(&rows)).unwrap();
        let x: Vec<f64> = likelihood.order().iter().map(|&row| rows[row].x).collect();
        let value = likelihood.move_to(&x.iter().map(|x| beta * x).collect::<Vec<_>>());
        let mut curved = x.clone();
        likelihood.curve(&x, &mut curved);
        let along_x = |values: &[f64]| values.iter().zip(&x).map(|(value, x)| value * x).sum::<f64>();
        let [below, at, above] = [-0.01, 0.0, 0.01].map(|step| naive_log_likelihood(&rows, beta + step, ties));
        assert_close("value", &[value], &[at], 1e-11, 1.0);
        let differences = [(above - below) / 0.02, (2.0 * at - above - below) / 1e-4];
        assert_close("derivatives", &[along_x(likelihood.residuals()), along_x(&curved)], &differences, 1e-3, 1.0);
    }

    #[test]
    fn any_small_cohort_gives_its_maximum_or_says_why_not(rows in rows()) {
        prop_assume!(rows.iter().any(|row| row.event));
        let (cox, table) = weighted_and_stratified(&rows, Ties::Efron);
        let fit = cox.fit(&table, &outcomes_of(&rows)).unwrap();
        let (summary, naive) = (fit.summary(), |beta| naive_log_likelihood(&rows, beta, Ties::Efron));
        let far = naive(300.0).max(naive(-300.0));
        match summary.terms[0].status {
            Status::Estimated => {
                let beta = summary.terms[0].coef.unwrap();
                prop_assert!(naive(beta) > naive(beta - 1e-5).max(naive(beta + 1e-5)).max(far));
            }
            Status::Infinite => assert_close("limit", &[summary.log_likelihood], &[far], 1e-7, 1.0),
            _ => assert_close("flat", &[naive(1.0)], &[naive(0.0)], 1e-12, 1.0),
        }
        prop_assert_eq!(&cox.screen(&table, &outcomes_of(&rows)).unwrap()[0].coefficients, &summary.terms);

        let everything = (
            (&summary, fit.model(), fit.robust_coefficients(), fit.term_tests(), fit.deviance_residuals()),
            (fit.proportional_hazards(TimeScale::Identity), fit.schoenfeld_residuals(), fit.survival(&table, 4.0, Band::LogLog)),
        );
        let printed = format!("{everything:?}");
        prop_assert!(!printed.contains("NaN"), "{}", printed);
        let json = serde_json::to_string(&fit.model()).unwrap();
        prop_assert_eq!(serde_json::from_str::<CoxModel>(&json).unwrap(), fit.model());
    }
}

#[test]
fn three_patients_give_the_fit_worked_by_hand() {
    // With r = exp(β), the likelihood is r/(2r + 1) · 1/(r + 1), which is greatest at r = 1/√2.
    let (table, r) = (table(&[("x", &[1.0, 0.0, 1.0])]), 0.5_f64.sqrt());
    let fit = Cox::default().fit(&table, &follow_up(&[1.0, 2.0, -3.0])).unwrap();
    let (first, second, term) = (1.0 / (2.0 * r + 1.0), 1.0 / (r + 1.0), &fit.coefficients()[0]);
    let information = 2.0 * r * first * first + r * second * second;
    assert_close("estimate", &[term.coef.unwrap(), term.se.unwrap()], &[r.ln(), information.powf(-0.5)], 1e-8, 0.0);
    let martingale = [1.0 - r * first, 1.0 - first - second, -r * (first + second)];
    assert_close("martingale", &fit.martingale_residuals(), &martingale, 1e-12, 1.0);
    assert_close(
        "Schoenfeld",
        fit.schoenfeld_residuals().residuals.as_slice().unwrap(),
        &[first, -r * second],
        1e-12,
        0.0,
    );
    let survival = [r, 1.0, r].map(|risk| (-risk * first).exp());
    assert_close("survival", &fit.model().survival(&table, 1.5).unwrap(), &survival, 1e-12, 0.0);

    let fixed = Cox::default()
        .fit_baseline(LinearModel::new(900.0, [("x", r.ln())]), &table, &follow_up(&[1.0, 2.0, -3.0]))
        .unwrap();
    assert_close("given score", &fixed.survival(&table, 1.5).unwrap(), &survival, 1e-12, 0.0);
    let nomogram = Nomogram::new(fixed.log_hazard(), &table).unwrap();
    let points = survival.map(|survival| nomogram.points_for_survival(&fixed.baselines()[0], 1.5, survival).unwrap());
    assert_close("points", &points, &[0.0, 100.0, 0.0], 1e-9, 1.0);
}

#[test]
fn infinite_collinear_and_constant_terms_are_named_while_the_rest_stands() {
    let outcomes = follow_up(&[1.0, 2.0, -3.0, 4.0, 5.0, 6.0, -7.0, 8.0, -9.0, 10.0, 11.0, -12.0]);
    let (early, z) = ([[1.0; 6], [0.0; 6]].concat(), [0.3, -1.2, 0.8, 0.1, 1.5, -0.4, 0.9, -0.7, 0.2, 1.1, -0.3, 0.5]);
    let table = table(&[("early", &early), ("z", &z), ("copy", &z.map(|z| 3e9 * z + 1.0)), ("same", &[0.1; 12])]);
    let fit = Cox::default().fit(&table, &outcomes).unwrap();
    assert_eq!(statuses(&fit), [Status::Infinite, Status::Estimated, Status::Collinear, Status::Constant]);
    // An infinite coefficient keeps the two groups out of each other's risk sets, as strata do.
    let limit = Cox { strata: Some("early".into()), ..Cox::default() }.fit(&table, &outcomes).unwrap().summary();
    let values = |summary: &CoxSummary, z: usize| {
        [summary.terms[z].coef.unwrap(), summary.terms[z].se.unwrap(), summary.log_likelihood]
    };
    assert_close("limit", &values(&fit.summary(), 1), &values(&limit, 0), 1e-7, 0.0);
    assert!(fit.summary().wald.is_none() && fit.term_tests()[0].likelihood_ratio.unwrap().p < 0.001);
}

#[test]
fn a_score_in_perfect_order_is_infinite_and_a_far_outlier_is_not() {
    let mut rng = Rng::new(0, 0);
    let times: Vec<f64> = (0..500).map(|_| 1.0 + rng.uniform()).collect();
    let noise: Vec<f64> = times.iter().map(|_| rng.normal()).collect();
    assert_eq!(
        statuses(&Cox::default().fit(&table(&[("x", &times)]), &follow_up(&times)).unwrap()),
        [Status::Infinite]
    );

    // The first to die has a hazard beyond any float, and so tells nothing.
    let x: Vec<f64> = times.iter().zip(&noise).map(|(time, noise)| noise - 3.0 * time).collect();
    let with =
        Cox::default().fit(&table(&[("x", &[&x[..], &[1e5]].concat())]), &follow_up(&[&times[..], &[0.5]].concat()));
    let without = Cox::default().fit(&table(&[("x", &x)]), &follow_up(&times));
    let [with, without] = [with, without].map(|fit| fit.unwrap().coefficients()[0].coef.unwrap());
    assert_close("outlier", &[with], &[without], 1e-6, 0.0);
}

#[test]
fn more_columns_than_rows_and_a_reference_level_without_events_are_reported() {
    let mut rng = Rng::new(1, 0);
    let wide =
        FeatureTable::from_columns((0..30).map(|column| (column.to_string(), (0..12).map(|_| rng.normal()).collect())));
    let fit = Cox::default().fit(&wide.unwrap(), &follow_up(&(1..=12).map(f64::from).collect::<Vec<_>>())).unwrap();
    assert_eq!(statuses(&fit), [vec![Status::Infinite; 11], vec![Status::Collinear; 19]].concat());

    let factors = [("stage".into(), ["i", "ii", "iii"].map(String::from).into())].into();
    let table = table(&[("stage", &[1.0, 2.0, 0.0, 2.0, 1.0, 0.0]), ("x", &[0.5, 0.1, 0.7, 0.9, 0.2, 0.3])]);
    let fit = Cox { factors, ..Cox::default() }.fit(&table, &follow_up(&[1.0, 2.0, -3.0, 4.0, 5.0, -6.0])).unwrap();
    assert_eq!(statuses(&fit), [Status::Infinite, Status::Infinite, Status::Estimated]);
}

#[test]
fn bad_input_is_refused_by_name() {
    let outcomes = follow_up(&[1.0, 2.0, -3.0]);
    let message = |cox: Cox, values: &[f64]| cox.fit(&table(&[("age", values)]), &outcomes).unwrap_err().to_string();
    assert!(message(Cox::default(), &[1.0, f64::NAN, 3.0]).contains("`age` is missing or infinite in row 2"));
    assert!(message(Cox::default(), &[1e300, -1e300, 3.0]).contains("`age` are too large"));
    assert!(message(Cox::default(), &[1.0]).contains("3 outcomes were given where 1"));
    assert!(message(Cox { weights: Some("age".into()), ..Cox::default() }, &[1.0, 0.0, 1.0]).contains("`weight` is 0"));
    assert!(message(Cox { strata: Some("site".into()), ..Cox::default() }, &[1.0; 3]).contains("no column `site`"));
    let censored = Cox::default().fit(&table(&[("age", &[1.0, 2.0])]), &follow_up(&[-1.0, -2.0]));
    assert!(matches!(censored, Err(StatsError::TooFew { what: "events", .. })));
}

#[test]
fn a_damaged_model_or_an_unseen_stratum_is_an_error() {
    let survival = |rest: &str| {
        let model: CoxModel =
            serde_json::from_str(&format!(r#"{{"log_hazard":{{"intercept":0,"terms":[]}},{rest}}}"#)).unwrap();
        model.survival(&table(&[("site", &[2.0])]), 1.0)
    };
    assert!(matches!(survival(r#""baselines":[]"#), Err(StatsError::DamagedModel { .. })));
    let other_site = r#""strata":"site","baselines":[{"stratum":1,"log_cumulative_hazard":[]}]"#;
    assert!(matches!(survival(other_site), Err(StatsError::UnknownLevel { .. })));
}
