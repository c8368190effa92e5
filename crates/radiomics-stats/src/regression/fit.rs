use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use super::{Design, Likelihood, Maximum, maximise};
use crate::{ChiSquare, Coefficient, LinearModel, StatsError, TermTest};

/// An unpenalised fit, and what Cox and logistic regression both report of it.
#[derive(Debug, Clone)]
pub struct Regression<L> {
    /// The columns.
    pub design: Design,
    /// The likelihood, moved to its maximum.
    pub likelihood: L,
    /// The maximum, in standardised units.
    pub maximum: Maximum,
    /// The covariance of the maximum's coefficients.
    pub covariance: Array2<f64>,
}

impl<L: Likelihood + Sync> Regression<L> {
    /// Maximises the likelihood over all the design's columns.
    ///
    /// # Errors
    /// Fails for more than [`Design::MAX_COEFFICIENTS`] columns.
    pub fn fit(design: Design, mut likelihood: L) -> Result<Self, StatsError> {
        let all: Vec<usize> = (0..design.names().len()).collect();
        StatsError::check_at_most("coefficients for an unpenalised model", all.len(), Design::MAX_COEFFICIENTS)?;
        let maximum = maximise(design.columns(), &all, &mut likelihood);
        likelihood.move_to(&maximum.predictor);
        Ok(Self { covariance: maximum.covariance(), design, likelihood, maximum })
    }

    /// The table of coefficients, with standard errors from a `covariance` of the maximum's.
    pub fn coefficients(&self, covariance: &Array2<f64>) -> Vec<Coefficient> {
        self.design.coefficients(0..self.design.names().len(), &self.maximum, covariance)
    }

    /// The linear predictor.
    pub fn model(&self) -> LinearModel {
        self.design.model(&self.maximum)
    }

    /// The places among the maximum's coefficients of a run of the design's columns.
    pub fn places(&self, columns: Range<usize>) -> Vec<usize> {
        let place = |column| self.maximum.columns.partition_point(|&kept| kept < column);
        (place(columns.start)..place(columns.end)).collect()
    }

    /// Wald's test that a run of columns all have coefficient 0; none if one is infinite or none was estimated.
    pub fn wald(&self, columns: Range<usize>) -> Option<ChiSquare> {
        let places = self.places(columns);
        let finite = places.iter().all(|&place| self.maximum.runaway[place].abs() <= Maximum::RUNNING_AWAY);
        ChiSquare::new(self.maximum.wald(&places, &self.covariance), places.len()).filter(|_| finite)
    }

    /// Tests each term given all the others, which takes a fit without it.
    pub fn term_tests(&self) -> Vec<TermTest> {
        let test = |(term, columns): (&str, Range<usize>)| {
            let others: Vec<usize> =
                (0..self.design.names().len()).filter(|column| !columns.contains(column)).collect();
            let without = maximise(self.design.columns(), &others, &mut self.likelihood.clone());
            let df = self.maximum.columns.len().saturating_sub(without.columns.len());
            let likelihood_ratio = ChiSquare::new(2.0 * (self.maximum.log_likelihood - without.log_likelihood), df);
            TermTest { term: term.to_owned(), wald: self.wald(columns), likelihood_ratio }
        };
        self.design.terms().collect::<Vec<_>>().into_par_iter().map(test).collect()
    }

    /// `−2ℓ` plus `penalty` for each coefficient that is neither constant nor collinear.
    pub fn information_criterion(&self, penalty: f64) -> f64 {
        penalty * self.maximum.columns.len() as f64 - 2.0 * self.maximum.log_likelihood
    }
}
