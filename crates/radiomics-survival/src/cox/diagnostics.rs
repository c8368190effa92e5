use ndarray::{Array2, Axis};
use radiomics_stats::regression::kernels::dot;
use radiomics_stats::regression::{Likelihood, PivotingCholesky, Regression};
use radiomics_stats::{ChiSquare, Coefficient, Status};
use serde::{Deserialize, Serialize};

use super::CoxFit;
use crate::timeline::Moment;

/// How each event's row differs from the mean of those at risk, weighted by their hazards.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Schoenfeld {
    /// The row of each event, in order of stratum and then time.
    pub rows: Vec<usize>,
    /// The time of each event.
    pub times: Vec<f64>,
    /// The residuals, as events by coefficients.
    pub residuals: Array2<f64>,
}

/// The scale of time along which a coefficient might drift.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TimeScale {
    /// One less the pooled Kaplan-Meier curve just before each time, which few late events cannot dominate.
    #[default]
    KaplanMeier,
    /// The rank among all follow-up times.
    Rank,
    /// Time itself.
    Identity,
}

/// Score tests of whether hazard ratios change with time. A small p speaks against proportional hazards.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProportionalHazards {
    /// A test for each term.
    pub terms: Vec<HazardTest>,
    /// The test of all terms together; none if no term has one.
    pub global: Option<ChiSquare>,
}

/// The test of one term's proportional hazards.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HazardTest {
    /// The column's name.
    pub term: String,
    /// The test; none if the term has no finite estimate or informs only one event time.
    pub test: Option<ChiSquare>,
}

impl CoxFit {
    /// For each row, its event (1 or 0) less its cumulative hazard. They are at most 1 and their weighted sum is 0.
    pub fn martingale_residuals(&self) -> Vec<f64> {
        self.residuals(|martingale, _| martingale)
    }

    /// Martingale residuals `m` made more symmetric: `sign(m) √(−2 (m + event · ln(event − m)))`.
    pub fn deviance_residuals(&self) -> Vec<f64> {
        self.residuals(|martingale, event| {
            let log_hazard = if event { (1.0 - martingale).max(f64::MIN_POSITIVE).ln() } else { 0.0 };
            (-2.0 * (martingale + log_hazard)).max(0.0).sqrt().copysign(martingale)
        })
    }

    fn residuals(&self, transform: impl Fn(f64, bool) -> f64) -> Vec<f64> {
        let (weighted, sets) = (self.regression.likelihood.residuals(), &self.regression.likelihood.sets);
        let residual = |place: usize| transform(weighted[place] / sets.weights[place], sets.observed[place] > 0.0);
        sets.timeline.by_row((0..weighted.len()).map(residual))
    }

    /// The Schoenfeld residuals, which are not multiplied by case weights.
    pub fn schoenfeld_residuals(&self) -> Schoenfeld {
        let Regression { design, likelihood, .. } = &self.regression;
        let moments = likelihood.sets.timeline.moments().iter();
        let (places, times): (Vec<usize>, Vec<f64>) =
            moments.flat_map(|moment| moment.events().map(|place| (place, moment.time))).unzip();
        let mut residuals = Array2::zeros((places.len(), design.names().len()));
        for (column, mut residuals) in residuals.columns_mut().into_iter().enumerate() {
            let (by_place, scale) = (self.schoenfeld_by_place(column), design.standardisations()[column].scale);
            residuals.iter_mut().zip(&places).for_each(|(residual, &place)| *residual = scale * by_place[place]);
        }
        Schoenfeld { rows: places.iter().map(|&place| likelihood.order()[place]).collect(), times, residuals }
    }

    /// The Schoenfeld residuals of a standardised column, with 0 for a censored row.
    fn schoenfeld_by_place(&self, column: usize) -> Vec<f64> {
        let (values, likelihood) = (self.regression.design.columns().column(column), &self.regression.likelihood);
        let mut residuals = vec![0.0; values.len()];
        for (group, mean) in likelihood.sets.groups.iter().zip(likelihood.means(values)) {
            group.moment.events().for_each(|place| residuals[place] = values[place] - mean);
        }
        residuals
    }

    /// The coefficients with sandwich standard errors, which hold for sampling weights and for a misspecified model.
    pub fn robust_coefficients(&self) -> Vec<Coefficient> {
        let Regression { design, likelihood, maximum, covariance } = &self.regression;
        let mut scores = Array2::zeros((maximum.columns.len(), maximum.predictor.len()));
        let mut curved = vec![0.0; maximum.predictor.len()];
        for (&column, mut scores) in maximum.columns.iter().zip(scores.rows_mut()) {
            // A row's score is its own event's residual, less its share in every risk set that it stood in.
            likelihood.curve(design.columns().column(column), &mut curved);
            for (place, residual) in self.schoenfeld_by_place(column).into_iter().enumerate() {
                scores[place] = likelihood.sets.weights[place] * residual - curved[place];
            }
        }
        let influence = covariance.dot(&scores);
        self.regression.coefficients(&influence.dot(&influence.t()))
    }

    /// Tests whether each term's effect drifts with time: the exact score test of adding `column · g(time)`.
    pub fn proportional_hazards(&self, scale: TimeScale) -> ProportionalHazards {
        let Regression { design, likelihood, maximum, covariance } = &self.regression;
        let drifts = self.centred_times(scale);
        let mut weighted_drifts = likelihood.sets.observed.clone();
        for (group, drift) in likelihood.sets.groups.iter().zip(&drifts) {
            weighted_drifts[group.moment.events()].iter_mut().for_each(|weight| *weight *= drift);
        }
        let score = |&column: &usize| dot(&weighted_drifts, &self.schoenfeld_by_place(column));
        let scores: Vec<f64> = maximum.columns.iter().map(score).collect();
        let [cross, own] = [1, 2].map(|power| {
            design.columns().information(&maximum.columns, &likelihood.reweighted(drifts.iter().map(|g| g.powi(power))))
        });
        let information = &own - &cross.dot(covariance).dot(&cross);

        let coefficients = self.coefficients();
        let test = |columns| {
            let mut places = self.regression.places(columns);
            places.retain(|&place| coefficients[maximum.columns[place]].status == Status::Estimated);
            let block = information.select(Axis(0), &places).select(Axis(1), &places);
            let rounding = 1e-12 * own.diag().sum();
            let factor = PivotingCholesky::with_least_pivot(&block, |_| rounding);
            let scores: Vec<f64> = places.iter().map(|&place| scores[place]).collect();
            ChiSquare::new(dot(&scores, &factor.solve(&scores)), factor.kept().len())
        };
        let terms = design.terms().map(|(term, columns)| HazardTest { term: term.to_owned(), test: test(columns) });
        ProportionalHazards { terms: terms.collect(), global: test(0..design.names().len()) }
    }

    /// Each group's time on the given scale, which pools the strata, measured from that of the middle event.
    fn centred_times(&self, scale: TimeScale) -> Vec<f64> {
        let sets = &self.regression.likelihood.sets;
        let mut pooled: Vec<Moment> = sets.timeline.moments().to_vec();
        pooled.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (mut passed, mut survival, mut of_events) = (0.0, 1.0, Vec::new());
        let rescale = |tied: &[Moment]| {
            let count = tied.iter().map(|moment| moment.places().len()).sum::<usize>() as f64;
            let events = tied.iter().map(|moment| moment.events().len()).sum::<usize>();
            let rescaled = match scale {
                TimeScale::KaplanMeier => 1.0 - survival,
                TimeScale::Rank => passed + count / 2.0,
                TimeScale::Identity => tied[0].time,
            };
            survival *= 1.0 - events as f64 / (sets.weights.len() as f64 - passed);
            passed += count;
            of_events.extend(std::iter::repeat_n(rescaled, events));
            (tied[0].time, rescaled)
        };
        let table: Vec<(f64, f64)> = pooled.chunk_by(|a, b| a.time == b.time).map(rescale).collect();
        let middle = of_events[of_events.len() / 2];
        sets.groups
            .iter()
            .map(|group| table[table.partition_point(|&(time, _)| time < group.moment.time)].1 - middle)
            .collect()
    }
}
