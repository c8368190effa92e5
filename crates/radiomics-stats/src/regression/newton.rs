use ndarray::{Array2, Axis};

use super::kernels::{add_multiples, dot, largest_magnitude};
use super::{Columns, Likelihood, PivotingCholesky};

const MAX_ITERATIONS: usize = 200;
const MAX_HALVINGS: i32 = 40;
/// A step that moves no row's predictor by more than this changes the information by no more than this share.
const SETTLED: f64 = 2e-8;
/// A gain below this share of the log-likelihood is no progress.
const FLAT: f64 = 1e-10;
/// On the way to an infinite coefficient, every step moves some row's predictor by about 1 however little it gains.
const RUNAWAY: f64 = 0.1;

/// Where a likelihood is greatest.
#[derive(Debug, Clone)]
pub struct Maximum {
    /// The columns that earlier ones do not explain. Every list below has an entry for each.
    pub columns: Vec<usize>,
    /// The coefficients. An infinite one stands where the likelihood stopped rising.
    pub coefficients: Vec<f64>,
    /// The direction in which the likelihood rises for ever, with a largest entry of ±1; zeros if it has a maximum.
    pub runaway: Vec<f64>,
    /// The information matrix.
    pub information: Array2<f64>,
    /// The linear predictor of each row.
    pub predictor: Vec<f64>,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// The log-likelihood with all coefficients 0.
    pub log_likelihood_at_zero: f64,
    /// The score statistic for all coefficients being 0.
    pub score_at_zero: f64,
}

/// Maximises a likelihood over the standardised columns `which`, by Newton's method with step halving.
///
/// The likelihood is left within one negligible step of the maximum.
pub fn maximise(columns: &Columns, which: &[usize], likelihood: &mut impl Likelihood) -> Maximum {
    let mut maximum = Maximum::at_zero(columns, which, likelihood);
    let mut was_flat = false;
    for iteration in 0.. {
        let gradient = columns.dots(&maximum.columns, likelihood.residuals());
        let factor = maximum.factor();
        let step = factor.solve(&gradient);
        let (gain, shift) = (dot(&gradient, &step), columns.combine(&maximum.columns, &step));
        if iteration == 0 {
            maximum.score_at_zero = gain;
        }
        let (flat, movement) = (gain < FLAT * (1.0 + maximum.log_likelihood_at_zero.abs()), largest_magnitude(&shift));
        if factor.kept().len() < step.len() {
            // The curvature has vanished on the way out, so the last direction taken stands.
            break;
        }
        if movement < SETTLED || (flat && was_flat && movement < RUNAWAY) {
            maximum.advance(1.0, &step, &shift);
            maximum.runaway.fill(0.0);
            break;
        }
        let largest = largest_magnitude(&step);
        maximum.runaway = step.iter().map(|change| change / largest).collect();
        if (flat && was_flat) || iteration == MAX_ITERATIONS || !maximum.climb(&step, &shift, likelihood) {
            break;
        }
        maximum.information = columns.information(&maximum.columns, likelihood);
        was_flat = flat;
    }
    maximum
}

impl Maximum {
    /// A coefficient is infinite if its entry in `runaway` is above this. Finite ones have about `10⁻¹⁰`.
    pub(super) const RUNNING_AWAY: f64 = 1e-5;

    /// The starting point, where collinearity is judged: later on, an infinite coefficient looks the same.
    fn at_zero(columns: &Columns, which: &[usize], likelihood: &mut impl Likelihood) -> Self {
        let predictor = vec![0.0; columns.row_count()];
        let log_likelihood = likelihood.move_to(&predictor);
        let information = columns.information(which, likelihood);
        // A column that varies only between strata has a diagonal of rounding errors, so that is no yardstick.
        let usual_diagonal = dot(likelihood.residuals(), likelihood.residuals()).min(log_likelihood.abs()).max(1e-3);
        let least_pivot = |diagonal: f64| PivotingCholesky::COLLINEAR * diagonal.max(usual_diagonal);
        let factor = PivotingCholesky::with_least_pivot(&information, least_pivot);
        let kept = factor.kept();
        Self {
            columns: kept.iter().map(|&place| which[place]).collect(),
            coefficients: vec![0.0; kept.len()],
            runaway: vec![0.0; kept.len()],
            information: Array2::from_shape_fn([kept.len(); 2], |(row, column)| information[[kept[row], kept[column]]]),
            predictor,
            log_likelihood,
            log_likelihood_at_zero: log_likelihood,
            score_at_zero: 0.0,
        }
    }

    /// Takes the longest of the step, its half, its quarter and so on that does not lower the likelihood.
    fn climb(&mut self, step: &[f64], shift: &[f64], likelihood: &mut impl Likelihood) -> bool {
        let floor = self.log_likelihood - 1e-12 * (1.0 + self.log_likelihood_at_zero.abs());
        for length in (0..MAX_HALVINGS).map(|halvings| 0.5_f64.powi(halvings)) {
            let mut trial = self.predictor.clone();
            add_multiples(&mut trial, [length], [shift]);
            let log_likelihood = likelihood.move_to(&trial);
            if log_likelihood >= floor {
                self.log_likelihood = log_likelihood;
                self.advance(length, step, shift);
                return true;
            }
        }
        likelihood.move_to(&self.predictor);
        false
    }

    fn advance(&mut self, length: f64, step: &[f64], shift: &[f64]) {
        add_multiples(&mut self.coefficients, [length], [step]);
        add_multiples(&mut self.predictor, [length], [shift]);
    }

    fn factor(&self) -> PivotingCholesky {
        PivotingCholesky::with_least_pivot(&self.information, |diagonal| 1e-15 * diagonal.abs())
    }

    /// The covariance of the coefficients: the inverse of the information.
    pub fn covariance(&self) -> Array2<f64> {
        self.factor().inverse()
    }

    /// Wald's statistic for the coefficients at `places` being 0, given their `covariance`.
    pub fn wald(&self, places: &[usize], covariance: &Array2<f64>) -> f64 {
        let coefficients: Vec<f64> = places.iter().map(|&place| self.coefficients[place]).collect();
        let block = covariance.select(Axis(0), places).select(Axis(1), places);
        dot(&coefficients, &PivotingCholesky::with_least_pivot(&block, |_| 0.0).solve(&coefficients))
    }
}
