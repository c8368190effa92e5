use std::collections::BTreeMap;

use ndarray::Array2;
use radiomics_stats::{
    Adjustment, ChiSquare, Contingency, Continuity, Correlation, Icc, IccModel, KappaWeights, RankSumMethod, Variances,
    anova, kruskal_wallis, rank_sum, t_test,
};
use radiomics_test_support::{assert_close, json, numbers};
use serde_json::Value;

use crate::{check, data, golden, limits};

#[track_caller]
fn check_test(statistic: f64, df: &[f64], p: f64, expected: &Value) {
    check(&[statistic], &expected["statistic"]);
    check(df, &expected["df"]);
    check(&[p], &expected["p"]);
}

#[track_caller]
fn check_chi_square(test: ChiSquare, expected: &Value) {
    check_test(test.chi_square, &[test.df as f64], test.p, expected);
}

fn contingency(counts: &Value) -> Contingency {
    Contingency::new(&serde_json::from_value::<Vec<Vec<usize>>>(counts.clone()).unwrap()).unwrap()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn tests_of_two_samples_match_r() {
    for case in golden("tests")["two_sample"].as_array().unwrap() {
        let (x, y) = (numbers(&case["x"]), numbers(&case["y"]));
        for (key, method) in [
            ("wilcoxon_default", RankSumMethod::Automatic),
            ("wilcoxon_normal", RankSumMethod::Normal),
            ("wilcoxon_normal_uncorrected", RankSumMethod::NormalUncorrected),
        ] {
            let test = rank_sum(&x, &y, method).unwrap();
            check_test(test.u, &[f64::NAN], test.p, &case[key]);
            assert_eq!(
                test.exact,
                key == "wilcoxon_default" && case["wilcoxon_method"].as_str().unwrap().contains("exact")
            );
        }
        for (key, variances) in [("welch", Variances::Unequal), ("student", Variances::Equal)] {
            let (test, means) = (t_test(&x, &y, variances).unwrap(), numbers(&case[key]["estimate"]));
            check_test(test.t, &[test.df], test.p, &case[key]);
            check(&[test.difference.estimate], &(means[0] - means[1]).into());
            check(&limits(test.difference), &case[key]["ci"]);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn tests_of_several_groups_match_r() {
    let (csv, expected) = (data("veteran"), &golden("tests")["veteran_karno_by_celltype"]);
    let mut groups = BTreeMap::<_, Vec<f64>>::new();
    csv.text("celltype")
        .into_iter()
        .zip(csv.numbers("karno"))
        .for_each(|(cell, karno)| groups.entry(cell).or_default().push(karno));
    let groups: Vec<Vec<f64>> = groups.into_values().collect();
    for (key, variances) in [("welch", Variances::Unequal), ("anova", Variances::Equal)] {
        let test = anova(&groups, variances).unwrap();
        check_test(test.f, &test.df, test.p, &expected[key]);
    }
    check_chi_square(kruskal_wallis(&groups).unwrap(), &expected["kruskal"]);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn contingency_tables_match_r() {
    for case in golden("tests")["tables"].as_array().unwrap() {
        let table = contingency(&case["table"]);
        check_chi_square(table.chi_square(Continuity::None).unwrap(), &case["chisq"]);
        check(&[table.fisher().unwrap()], &case["fisher"]["p"]);
        if table.counts().len() == 4 {
            check_chi_square(table.chi_square(Continuity::Yates).unwrap(), &case["chisq_yates"]);
            // R finds a ratio above 1 as its reciprocal, to about 1e-4, so its 621.9 stands for the exact 626.2.
            let as_solved = |ratios: &[f64]| ratios.iter().map(|ratio| ratio.min(ratio.recip())).collect::<Vec<_>>();
            let ratio = table.odds_ratio().unwrap();
            let expected = [numbers(&case["fisher"]["estimate"]), numbers(&case["fisher"]["ci"])].concat();
            assert_close(
                "odds ratio",
                &as_solved(&[ratio.estimate, ratio.lower, ratio.upper]),
                &as_solved(&expected),
                1e-3,
                0.1,
            );
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_baseline_tables_of_the_studies_match_scipy() {
    let cases = json("methods/table_checks.json");
    assert_eq!(cases.as_array().unwrap().len(), 29);
    for case in cases.as_array().unwrap() {
        let table = contingency(&case["counts"]);
        let chi_square = |continuity| table.chi_square(continuity).map(|test| (test.chi_square, test.p)).unwrap();
        let (statistic, p) = match case["test"].as_str().unwrap() {
            "fisher" => (f64::NAN, table.fisher().unwrap()),
            "yates" => chi_square(Continuity::Yates),
            "yates_unclamped" => chi_square(Continuity::YatesUnclamped),
            _ => chi_square(Continuity::None),
        };
        check(&[statistic], &case["statistic"]);
        check(&[p], &case["p"]);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn correlations_match_r() {
    for case in golden("tests")["correlation"].as_array().unwrap() {
        let (x, y) = (numbers(&case["x"]), numbers(&case["y"]));
        let pearson = Correlation::Pearson.test(&x, &y).unwrap();
        check_test(pearson.t, &[pearson.df], pearson.p, &case["pearson"]);
        check(&[pearson.r], &case["pearson"]["estimate"]);
        check(&limits(pearson.interval.unwrap()), &case["pearson"]["ci"]);
        let (spearman, n) = (Correlation::Spearman.test(&x, &y).unwrap(), x.len() as f64);
        check_test((n.powi(3) - n) * (1.0 - spearman.r) / 6.0, &[f64::NAN], spearman.p, &case["spearman_t"]);
        check(&[spearman.r], &case["spearman_t"]["estimate"]);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn a_screen_and_its_adjustments_match_r() {
    let (csv, expected) = (data("hn1"), &golden("tests")["hn1_hpv_screen"]);
    let p_value = |feature: &Value| {
        let rows = || csv.numbers(feature.as_str().unwrap()).into_iter().zip(csv.text("hpv"));
        let [positive, negative] =
            ["1", "0"].map(|class| rows().filter(|row| row.1 == class).map(|row| row.0).collect::<Vec<_>>());
        rank_sum(&positive, &negative, RankSumMethod::Normal).unwrap().p
    };
    let p: Vec<f64> = expected["feature"].as_array().unwrap().iter().map(p_value).collect();
    for (key, adjustment) in [
        ("wilcoxon_normal_p", Adjustment::None),
        ("bh", Adjustment::BenjaminiHochberg),
        ("holm", Adjustment::Holm),
        ("bonferroni", Adjustment::Bonferroni),
    ] {
        check(&adjustment.apply(&p).unwrap(), &expected[key]);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn agreement_matches_irr() {
    let (csv, expected) = (data("raters"), golden("tests"));
    let table = Contingency::of_ratings(&csv.text("c1"), &csv.text("c2")).unwrap();
    for (key, weights) in [
        ("unweighted", KappaWeights::Unweighted),
        ("equal", KappaWeights::Linear),
        ("squared", KappaWeights::Quadratic),
    ] {
        let kappa = table.kappa(weights).unwrap();
        check(&[kappa.interval.estimate, kappa.z], &expected["raters_kappa"][key]);
    }
    let raters = ["r1", "r2", "r3"].map(|rater| csv.numbers(rater));
    let ratings = Array2::from_shape_fn((30, 3), |(case, rater)| raters[rater][case]);
    for case in expected["raters_icc"].as_array().unwrap() {
        let model = if case["model"] == "oneway" {
            IccModel::OneWay
        } else {
            serde_json::from_value(case["type"].clone()).unwrap()
        };
        let icc = Icc { model, average: case["unit"] == "average" }.of(ratings.view()).unwrap();
        check(&[icc.interval.estimate], &case["value"]);
        check(&limits(icc.interval), &case["ci"]);
        check(&[icc.test.f], &case["f"]);
        check(&icc.test.df, &case["df"]);
        check(&[icc.test.p], &case["p"]);
    }
}
