use radiomics_core::{FeatureTable, Outcome};
use radiomics_stats::regression::{Design, maximise};
use radiomics_stats::{ChiSquare, Coefficient, StatsError};
use rayon::prelude::*;
use serde::Serialize;

use super::Cox;

/// The Cox regression on one column alone. Its tests are none if the column is constant.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Screened {
    /// The column's name.
    pub term: String,
    /// Its coefficient, or one for each level but the first if it is a factor.
    pub coefficients: Vec<Coefficient>,
    /// The likelihood-ratio test, which holds even if a coefficient is infinite.
    pub likelihood_ratio: Option<ChiSquare>,
    /// The score test.
    pub score: Option<ChiSquare>,
}

impl Cox {
    /// Fits each column on its own, in parallel, sorting the outcomes only once.
    ///
    /// # Errors
    /// Fails as [`Cox::fit`] does.
    pub fn screen(&self, table: &FeatureTable, outcomes: &[Outcome]) -> Result<Vec<Screened>, StatsError> {
        let (likelihood, _) = self.likelihood(table, outcomes)?;
        let design = Design::new(table, likelihood.order(), &self.factors, &self.set_aside(), false)?;
        let terms: Vec<_> = design.terms().collect();
        let screened = terms.into_par_iter().map_with(likelihood, |likelihood, (term, columns)| {
            let maximum = maximise(design.columns(), &columns.clone().collect::<Vec<_>>(), likelihood);
            let (gain, df) = (maximum.log_likelihood - maximum.log_likelihood_at_zero, maximum.columns.len());
            Screened {
                term: term.to_owned(),
                coefficients: design.coefficients(columns, &maximum, &maximum.covariance()),
                likelihood_ratio: ChiSquare::new(2.0 * gain, df),
                score: ChiSquare::new(maximum.score_at_zero, df),
            }
        });
        Ok(screened.collect())
    }
}
