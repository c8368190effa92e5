use radiomics_core::FeatureTable;
use serde::{Deserialize, Serialize};

use crate::regression::{Binomial, Design, Regression, expit, maximise};
use crate::{ChiSquare, Coefficient, Factors, LinearModel, StatsError, Status, TermTest};

/// Logistic regression of a class on every column of a table.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_stats::Logistic;
/// let table = FeatureTable::from_columns([("smoker", vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0])])?;
/// let fit = Logistic::default().fit(&table, &[false, false, true, false, true, true])?;
/// let odds_ratio = fit.summary().terms[1].ratio.expect("the classes overlap");
/// assert!((odds_ratio.estimate - 4.0).abs() < 1e-9);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Logistic {
    /// The columns that hold categories.
    pub factors: Factors,
}

/// A fitted logistic regression, with its training rows for inference.
#[derive(Debug, Clone)]
pub struct LogisticFit {
    regression: Regression<Binomial>,
}

/// What a paper reports of a logistic regression.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LogisticSummary {
    /// The intercept, then each column's coefficients, with odds ratios.
    pub terms: Vec<Coefficient>,
    /// Whether some combination of the columns separates the classes, which makes those coefficients infinite.
    pub separated: bool,
    /// The number of rows.
    pub rows: usize,
    /// `−2ℓ`.
    pub deviance: f64,
    /// The deviance of the intercept alone.
    pub null_deviance: f64,
    /// The test against the intercept alone; none if no column could be estimated.
    pub likelihood_ratio: Option<ChiSquare>,
    /// `−2ℓ + 2k` for `k` coefficients.
    pub aic: f64,
    /// `−2ℓ + k ln(rows)`.
    pub bic: f64,
}

/// The part of a logistic regression that scores new rows, and can be stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogisticModel {
    log_odds: LinearModel,
}

impl Logistic {
    /// Maximises the likelihood by Newton's method with step halving.
    ///
    /// # Errors
    /// Names a column that holds a missing value; fails unless both classes occur. Constant, collinear and separating
    /// columns are not errors: the summary reports them by name.
    pub fn fit(&self, table: &FeatureTable, classes: &[bool]) -> Result<LogisticFit, StatsError> {
        StatsError::check_classes(classes, table.row_count())?;
        let rows: Vec<usize> = (0..classes.len()).collect();
        let design = Design::new(table, &rows, &self.factors, &[], true)?;
        Ok(LogisticFit { regression: Regression::fit(design, Binomial::new(classes.iter().copied()))? })
    }
}

impl LogisticFit {
    /// The model, to score new rows with.
    pub fn model(&self) -> LogisticModel {
        LogisticModel::new(self.regression.model())
    }

    /// The coefficients, deviances and information criteria.
    pub fn summary(&self) -> LogisticSummary {
        let Regression { design, likelihood, maximum, covariance } = &self.regression;
        let terms = self.regression.coefficients(covariance);
        let deviance = self.information_criterion(0.0);
        let null_deviance = -2.0 * maximise(design.columns(), &[0], &mut likelihood.clone()).log_likelihood;
        let rows = maximum.predictor.len();
        LogisticSummary {
            separated: terms.iter().any(|term| term.status == Status::Infinite),
            terms,
            rows,
            deviance,
            null_deviance,
            likelihood_ratio: ChiSquare::new(null_deviance - deviance, maximum.columns.len().saturating_sub(1)),
            aic: self.information_criterion(2.0),
            bic: self.information_criterion((rows as f64).ln()),
        }
    }

    /// `−2ℓ` plus `penalty` for each coefficient: 2 gives AIC and `ln(rows)` gives BIC.
    pub fn information_criterion(&self, penalty: f64) -> f64 {
        self.regression.information_criterion(penalty)
    }

    /// Wald and likelihood-ratio tests of each term, given all the others.
    pub fn term_tests(&self) -> Vec<TermTest> {
        self.regression.term_tests()
    }
}

impl LogisticModel {
    /// The model whose log-odds are the given score, such as a penalised fit's.
    pub fn new(log_odds: LinearModel) -> Self {
        Self { log_odds }
    }

    /// The log-odds of the positive class.
    pub fn log_odds(&self) -> &LinearModel {
        &self.log_odds
    }

    /// The probability that each row is positive.
    ///
    /// # Errors
    /// Fails as [`LinearModel::predict`] does.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        Ok(self.log_odds.predict(table)?.into_iter().map(expit).collect())
    }
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;

    /// A table with one column, from counts of (negative, positive) rows at the values 0, 1, …
    fn counted(counts: &[(usize, usize)]) -> (FeatureTable, Vec<bool>) {
        let rows = counts.iter().zip(0..).flat_map(|(&(negatives, positives), value)| {
            (0..negatives + positives).map(move |row| (f64::from(value), row >= negatives))
        });
        let (values, classes) = rows.unzip();
        (FeatureTable::from_columns([("x", values)]).unwrap(), classes)
    }

    fn statuses(summary: &LogisticSummary) -> Vec<Status> {
        summary.terms.iter().map(|term| term.status).collect()
    }

    #[test]
    fn a_two_by_two_table_gives_woolfs_odds_ratio_and_standard_error() {
        let (table, classes) = counted(&[(8, 2), (3, 6)]);
        let fit = Logistic::default().fit(&table, &classes).unwrap();
        let found: Vec<f64> =
            fit.summary().terms.iter().flat_map(|term| [term.coef.unwrap(), term.se.unwrap()]).collect();
        assert_close("fit", &found, &[0.25_f64.ln(), 0.625_f64.sqrt(), 8.0_f64.ln(), 1.125_f64.sqrt()], 1e-7, 1.0);
        assert_close("probability", &fit.model().predict(&table).unwrap()[..1], &[0.2], 1e-12, 1.0);
        assert_close(
            "test",
            &[fit.term_tests()[0].likelihood_ratio.unwrap().p],
            &[fit.summary().likelihood_ratio.unwrap().p],
            1e-12,
            1.0,
        );
    }

    #[test]
    fn a_level_of_one_class_is_infinite_and_the_rest_stands() {
        let (table, classes) = counted(&[(8, 2), (3, 6), (0, 4)]);
        let factors = [("x".into(), ["a", "b", "c", "d"].map(String::from).into())].into();
        let summary = Logistic { factors }.fit(&table, &classes).unwrap().summary();
        assert_eq!(statuses(&summary), [Status::Estimated, Status::Estimated, Status::Infinite, Status::Constant]);
        assert_eq!(summary.terms[2].name, "x=c");
        let found: Vec<f64> =
            summary.terms[..2].iter().flat_map(|term| [term.coef.unwrap(), term.se.unwrap()]).collect();
        assert_close("fit", &found, &[0.25_f64.ln(), 0.625_f64.sqrt(), 8.0_f64.ln(), 1.125_f64.sqrt()], 1e-5, 1.0);
    }

    #[test]
    fn complete_separation_is_reported_and_one_class_is_refused() {
        let (table, classes) = counted(&[(3, 0), (2, 0), (0, 2), (0, 1)]);
        let summary = Logistic::default().fit(&table, &classes).unwrap().summary();
        assert!(summary.separated && summary.deviance < 1e-8);
        assert_eq!(statuses(&summary), [Status::Infinite; 2]);
        assert!(matches!(Logistic::default().fit(&table, &[true; 8]), Err(StatsError::OneClass { .. })));
    }
}
