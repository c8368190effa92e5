use ndarray::{Array2, ArrayView2, aview1, s};
use radiomics_learn::{CovarianceDivisor, KernelPca, Lda, Pca};
use radiomics_test_support::numbers;
use serde_json::Value;

use crate::{check, golden, held_out, table};

/// Compares two matrices, allowing each column either sign.
#[track_caller]
fn check_up_to_sign(found: ArrayView2<'_, f64>, expected: &Value, transposed: bool) {
    let shape = if transposed { (found.ncols(), found.nrows()) } else { found.dim() };
    let stored = Array2::from_shape_vec(shape, numbers(expected)).unwrap();
    for (found, stored) in found.columns().into_iter().zip(if transposed { stored.rows() } else { stored.columns() }) {
        check(&(&found * found.dot(&stored).signum()).to_vec(), &stored.to_vec().into(), 1e-8);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn lda_matches_mass() {
    let expected = &golden("linear")["lda"];
    let (train, classes, test) = held_out(expected);
    for (key, prior) in [("empirical_prior", None), ("equal_prior", Some(0.5))] {
        let model = Lda { prior, ..Lda::default() }.fit(&train, &classes).unwrap();
        check(&model.predict(&test).unwrap(), &expected[key]["posterior"], 1e-8);
        check(&[model.class_means(false), model.class_means(true)].concat(), &expected[key]["means"], 1e-8);
        // MASS scales the direction to a variance of 1 within the classes.
        let (coefficients, gap) =
            (aview1(model.coefficients()), &aview1(model.class_means(true)) - &aview1(model.class_means(false)));
        let scaling = &coefficients / coefficients.dot(&gap).sqrt();
        check_up_to_sign(scaling.insert_axis(ndarray::Axis(1)).view(), &expected[key]["scaling"], false);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn lda_matches_scikit_learn() {
    let expected = golden("sklearn");
    let (train, classes, test) = held_out(&expected);
    for (key, shrinkage) in [("lda", 0.0), ("lda_shrinkage_0_2", 0.2)] {
        let model = Lda { prior: None, shrinkage, divisor: CovarianceDivisor::MaximumLikelihood }
            .fit(&train, &classes)
            .unwrap();
        check(model.coefficients(), &expected[key]["coef"], 1e-8);
        check(&[model.intercept()], &expected[key]["intercept"], 1e-8);
        check(&model.predict(&test).unwrap(), &expected[key]["posterior"], 1e-8);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn pca_matches_prcomp() {
    let expected = &golden("linear")["pca"];
    let table = table("hn1_raw", expected);
    let model = Pca { components: 32, standardise: true }.fit(&table).unwrap();
    // The components that are left out are rounding error in R too.
    let mut deviations = aview1(model.variances()).sqrt().to_vec();
    deviations.resize(32, 0.0);
    check(&deviations, &expected["sdev"], 1e-8);
    check_up_to_sign(model.loadings().slice(s![.., ..5]), &expected["loadings"], false);
    check_up_to_sign(model.apply(&table).unwrap().values().slice(s![.., ..5]), &expected["scores"], false);
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn pca_and_kernel_pca_match_scikit_learn() {
    let expected = golden("sklearn");
    let (train, _, test) = held_out(&expected);
    let model = Pca { components: 5, standardise: false }.fit(&train).unwrap();
    check(model.variances(), &expected["pca"]["variance"], 1e-8);
    check_up_to_sign(model.loadings(), &expected["pca"]["components"], true);
    check_up_to_sign(model.apply(&test).unwrap().values(), &expected["pca"]["test_scores"], false);
    for (case, gamma) in expected["kernel_pca"].as_array().unwrap().iter().zip([None, Some(0.01)]) {
        let model = KernelPca { components: 9, gamma }.fit(&train).unwrap().truncated(5);
        check(model.eigenvalues(), &case["eigenvalues"], 1e-8);
        check_up_to_sign(model.apply(&train).unwrap().values(), &case["train_scores"], false);
        check_up_to_sign(model.apply(&test).unwrap().values(), &case["test_scores"], false);
    }
}
