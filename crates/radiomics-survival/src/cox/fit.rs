use ndarray::{Array1, Array2, aview1};
use radiomics_core::FeatureTable;
use radiomics_stats::regression::Regression;
use radiomics_stats::{ChiSquare, Coefficient, StatsError, TermTest};
use serde::Serialize;

use super::{CoxModel, PartialLikelihood, Strata};
use crate::checks::check_time;
use crate::{Band, Concordance, Survival};

/// A fitted Cox regression, with its training rows for inference and diagnostics.
#[derive(Debug, Clone)]
pub struct CoxFit {
    pub(super) regression: Regression<PartialLikelihood>,
    pub(super) strata: Strata,
}

/// What a paper reports of a Cox regression. The three tests are of all coefficients being 0, and are none if no
/// coefficient could be estimated.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CoxSummary {
    /// Each column's coefficients, with hazard ratios.
    pub terms: Vec<Coefficient>,
    /// The number of rows.
    pub rows: usize,
    /// The number of events.
    pub events: usize,
    /// The log partial likelihood `ℓ`.
    pub log_likelihood: f64,
    /// The same with all coefficients 0.
    pub null_log_likelihood: f64,
    /// Harrell's C-index on the training rows, within strata; none if no pair is comparable.
    pub concordance: Option<f64>,
    /// Its standard error.
    pub concordance_se: Option<f64>,
    /// The likelihood-ratio test.
    pub likelihood_ratio: Option<ChiSquare>,
    /// Wald's test; also none if a coefficient is infinite.
    pub wald: Option<ChiSquare>,
    /// The score test.
    pub score: Option<ChiSquare>,
    /// `−2ℓ + 2k` for `k` coefficients.
    pub aic: f64,
    /// `−2ℓ + k ln(events)`.
    pub bic: f64,
}

impl CoxFit {
    /// The model, to score new rows with.
    pub fn model(&self) -> CoxModel {
        CoxModel::new(self.regression.model(), &self.regression.likelihood, &self.strata)
    }

    /// Each column's coefficients, with hazard ratios and model-based standard errors.
    pub fn coefficients(&self) -> Vec<Coefficient> {
        self.regression.coefficients(&self.regression.covariance)
    }

    /// The coefficients, tests, C-index and information criteria.
    pub fn summary(&self) -> CoxSummary {
        let Regression { design, likelihood, maximum, .. } = &self.regression;
        let (timeline, df) = (&likelihood.sets.timeline, maximum.columns.len());
        let events = timeline.moments().iter().map(|moment| moment.events().len()).sum();
        let scores = timeline.by_row(maximum.predictor.iter().copied());
        let concordance = Concordance::of(timeline.clone(), likelihood.sets.weights.clone()).estimate(&scores).ok();
        CoxSummary {
            terms: self.coefficients(),
            rows: scores.len(),
            events,
            log_likelihood: maximum.log_likelihood,
            null_log_likelihood: maximum.log_likelihood_at_zero,
            concordance: concordance.as_ref().map(|c| c.interval.estimate),
            concordance_se: concordance.as_ref().map(|c| c.standard_error),
            likelihood_ratio: ChiSquare::new(2.0 * (maximum.log_likelihood - maximum.log_likelihood_at_zero), df),
            wald: self.regression.wald(0..design.names().len()),
            score: ChiSquare::new(maximum.score_at_zero, df),
            aic: self.information_criterion(2.0),
            bic: self.information_criterion((events as f64).ln()),
        }
    }

    /// `−2ℓ` plus `penalty` for each coefficient: 2 gives AIC, and `ln(events)` or `ln(rows)` gives BIC.
    pub fn information_criterion(&self, penalty: f64) -> f64 {
        self.regression.information_criterion(penalty)
    }

    /// The covariance of the coefficients, with zeros for constant and collinear ones.
    pub fn covariance(&self) -> Array2<f64> {
        let Regression { design, maximum, covariance, .. } = &self.regression;
        let mut in_units = Array2::zeros([design.names().len(); 2]);
        for ((row, column), value) in covariance.indexed_iter() {
            let columns = [maximum.columns[row], maximum.columns[column]];
            in_units[columns] =
                columns.iter().fold(*value, |value, &column| value / design.standardisations()[column].scale);
        }
        in_units
    }

    /// Wald and likelihood-ratio tests of each term, given all the others.
    pub fn term_tests(&self) -> Vec<TermTest> {
        self.regression.term_tests()
    }

    /// [`CoxModel::survival`] with its uncertainty, from both the coefficients and the baseline hazard.
    ///
    /// # Errors
    /// Fails as [`CoxModel::survival`] does.
    pub fn survival(&self, table: &FeatureTable, time: f64, band: Band) -> Result<Vec<Survival>, StatsError> {
        check_time(time)?;
        let Regression { design, maximum, covariance, .. } = &self.regression;
        let model = self.model();
        let (scores, strata) = (model.predict(table)?, model.strata_of(table)?);
        let (rows, spreads) = (design.standardise(table, &maximum.columns)?, self.baseline_spreads(&model, time));
        let survival = |row: usize| {
            let (baseline, (relative_variance, mean)) = (&model.baselines()[strata[row]], &spreads[strata[row]]);
            let hazard = (baseline.log_cumulative_hazard(time) + scores[row]).exp();
            let distance = &rows.row(row) - mean;
            let variance = hazard * hazard * (relative_variance + distance.dot(&covariance.dot(&distance)));
            Survival::new((-hazard).exp(), variance, band)
        };
        Ok((0..scores.len()).map(survival).collect())
    }

    /// For each stratum's cumulative hazard at `time`: its variance over its square were the coefficients known, and
    /// the mean row of the risk sets behind it, which is where errors in the coefficients cancel.
    fn baseline_spreads(&self, model: &CoxModel, time: f64) -> Vec<(f64, Array1<f64>)> {
        let Regression { design, likelihood, maximum, .. } = &self.regression;
        let sums =
            maximum.columns.iter().map(|&column| likelihood.risk_sums(|place| design.columns().column(column)[place]));
        let sums: Vec<_> = sums.collect();
        let mut spreads = vec![(0.0, Array1::zeros(sums.len())); model.baselines().len()];
        let mut stratum = 0;
        for (index, (group, hazard)) in likelihood.sets.groups.iter().zip(&likelihood.hazards).enumerate() {
            if group.moment.time <= time && !group.moment.events().is_empty() {
                let scale = (-hazard.shift - model.baselines()[stratum].log_cumulative_hazard(time)).exp();
                let [plain, once, _] = hazard.squares;
                let pull: Vec<f64> = sums.iter().map(|sums| plain * sums[index][0] - once * sums[index][1]).collect();
                spreads[stratum].0 += plain * scale * scale;
                spreads[stratum].1.scaled_add(scale, &aview1(&pull));
            }
            stratum += usize::from(group.ends_stratum);
        }
        spreads
    }
}
