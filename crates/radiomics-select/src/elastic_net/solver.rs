//! One solver for every likelihood: Newton's method on the columns in the model, whose signs make the penalty smooth.
//!
//! Unlike coordinate descent, it does not slow down when columns are nearly collinear, as radiomic features are.

use std::ops::Range;

use radiomics_stats::regression::kernels::{add_multiples, largest_magnitude};
use radiomics_stats::regression::{Columns, Likelihood};

use super::active_set::{ActiveSet, Member};
use super::scanner::Scanner;

const MAX_HALVINGS: i32 = 50;
/// Jumping further down than this share of the penalty would let in crowds of columns that soon leave again.
const LONGEST_JUMP: f64 = 0.7;

/// A column's penalty for `λ = 1`: `lasso · |β| + ridge · β²/2`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Penalty {
    pub(super) lasso: f64,
    pub(super) ridge: f64,
    /// What `lasso` would be for `α = 1`; 0 for a column that is not penalised.
    pub(super) weight: f64,
}

/// Standardised columns and their penalties.
pub(super) struct Problem {
    pub(super) columns: Columns,
    pub(super) penalties: Vec<Penalty>,
    scanner: Scanner,
}

impl Problem {
    pub(super) fn new(columns: Columns, penalties: Vec<Penalty>) -> Self {
        Self { scanner: Scanner::new(&columns, penalties.len()), columns, penalties }
    }
}

/// Minimises `−ℓ + λ · penalty` for one `λ` after another.
pub(super) struct Solver<'a, L> {
    problem: &'a Problem,
    /// Stands at `predictor`.
    likelihood: L,
    predictor: Vec<f64>,
    log_likelihood: f64,
    lambda: f64,
    active: ActiveSet<'a, L>,
    /// The columns outside the model that are checked at every step.
    candidates: Vec<usize>,
    /// An upper bound on each column's absolute gradient, from the last scan.
    bounds: Vec<f64>,
    /// A step that promises to gain less than this ends the search.
    tolerance: f64,
}

impl<'a, L: Likelihood> Solver<'a, L> {
    pub(super) fn new(problem: &'a Problem, mut likelihood: L, tolerance: f64) -> Self {
        let predictor = vec![0.0; problem.columns.row_count()];
        let log_likelihood = likelihood.move_to(&predictor);
        let active = ActiveSet::new(problem, likelihood.clone());
        let (candidates, bounds) = (Vec::new(), Vec::new());
        Self { problem, likelihood, predictor, log_likelihood, lambda: 0.0, active, candidates, bounds, tolerance }
    }

    /// Adds the unpenalised among `columns` to the model and fits it, before any penalty is solved. Returns `ℓ`.
    pub(super) fn fit_free(&mut self, columns: Range<usize>) -> Option<f64> {
        self.candidates = columns.filter(|&column| self.problem.penalties[column].weight == 0.0).collect();
        // The first penalty of a grid leaves the next column exactly on its threshold, so this fit is made exact.
        self.converge(0.0).map(|()| self.log_likelihood)
    }

    /// The least `λ` that keeps all penalised columns out, which is where the solver now stands.
    pub(super) fn entry_lambda(&mut self, alpha: f64) -> f64 {
        let penalties = &self.problem.penalties;
        let all: Vec<usize> = (0..penalties.len()).collect();
        self.bounds = self.problem.columns.dots(&all, self.likelihood.residuals()).into_iter().map(f64::abs).collect();
        let penalised = self.bounds.iter().zip(penalties).filter(|(_, penalty)| penalty.weight > 0.0);
        self.lambda =
            penalised.map(|(gradient, penalty)| gradient / penalty.weight).fold(0.0, f64::max) / alpha.max(1e-3);
        self.lambda
    }

    /// Moves to the optimum at `lambda`, and returns `ℓ` and the objective there; none if it was not reached.
    pub(super) fn solve(&mut self, lambda: f64) -> Option<(f64, f64)> {
        let floor = lambda.max(1e-6 * self.lambda);
        while LONGEST_JUMP * self.lambda > floor {
            self.jump(LONGEST_JUMP * self.lambda, self.tolerance.max(1e-6))?;
        }
        self.jump(lambda, self.tolerance)?;
        Some((self.log_likelihood, self.objective(self.log_likelihood, &self.active.members)))
    }

    /// Each column in the model, with its coefficient.
    pub(super) fn coefficients(&self) -> impl Iterator<Item = (usize, f64)> {
        self.active.members.iter().map(|member| (member.column, member.coefficient)).filter(|&(_, value)| value != 0.0)
    }

    fn jump(&mut self, lambda: f64, tolerance: f64) -> Option<()> {
        // The strong rule: a gradient rarely changes faster than the penalty does.
        let strong = (2.0 * lambda - self.lambda).min(lambda);
        self.lambda = lambda;
        self.candidates = self.outsiders(strong, &[]);
        loop {
            self.converge(tolerance)?;
            self.bounds = self.problem.scanner.bounds(self.likelihood.residuals());
            let missed = self.outsiders(lambda, &self.candidates);
            if missed.is_empty() {
                return Some(());
            }
            self.candidates.extend(missed);
        }
    }

    /// The columns, neither in the model nor `known`, whose gradient may be enough to enter at `lambda`.
    fn outsiders(&self, lambda: f64, known: &[usize]) -> Vec<usize> {
        let limits = self.bounds.iter().zip(&self.problem.penalties);
        let mut eager: Vec<bool> = limits.map(|(bound, penalty)| *bound > lambda * penalty.lasso).collect();
        self.active.columns().iter().chain(known).for_each(|&column| eager[column] = false);
        (0..eager.len()).filter(|&column| eager[column]).collect()
    }

    /// Steps until the members are at their optimum and no candidate would improve on it.
    fn converge(&mut self, tolerance: f64) -> Option<()> {
        let mut last_gain = f64::INFINITY;
        for _ in 0..500 + 10 * self.problem.columns.row_count().min(self.problem.penalties.len()) {
            let size = self.active.members.len();
            let mut slopes = self.slopes();
            self.admit(&mut slopes);
            let before = self.active.members.clone();
            let (changes, gain) = self.active.newton_step(&slopes);
            let settled = before.len() == size && self.active.members.len() == size;
            // Rounding errors put a floor under the gain, which shows as a tiny gain that no longer shrinks.
            if settled && (gain <= tolerance || (gain < 1e-18 && gain >= last_gain)) {
                return Some(());
            }
            last_gain = gain;
            self.step(before, &changes)?;
        }
        None
    }

    /// How fast the objective falls as each member's coefficient rises.
    fn slopes(&self) -> Vec<f64> {
        let mut slopes = self.problem.columns.dots(&self.active.columns(), self.likelihood.residuals());
        for (slope, member) in slopes.iter_mut().zip(&self.active.members) {
            let penalty = self.problem.penalties[member.column];
            *slope -= self.lambda * (penalty.lasso * member.sign + penalty.ridge * member.coefficient);
        }
        slopes
    }

    /// Lets in the candidates whose slope is steeper than any member's, and appends their slopes.
    fn admit(&mut self, slopes: &mut Vec<f64>) {
        let residuals = self.likelihood.residuals();
        // A copy of a member has that member's slope, and so stays out.
        let least = 1.001 * largest_magnitude(slopes) + 1e-11 * residuals.len() as f64;
        let gradients = self.problem.columns.dots(&self.candidates, residuals);
        let mut eager: Vec<(Member, f64)> = Vec::new();
        for (&column, gradient) in self.candidates.iter().zip(gradients) {
            let threshold = self.lambda * self.problem.penalties[column].lasso;
            if gradient.abs() - threshold > least {
                let sign = if threshold > 0.0 { gradient.signum() } else { 0.0 };
                eager.push((Member { column, sign, coefficient: 0.0 }, gradient - sign * threshold));
            }
        }
        if eager.is_empty() {
            return;
        }
        // Of slopes that differ only by rounding, the earlier column goes first.
        eager.sort_by_key(|(member, slope)| (std::cmp::Reverse((slope.abs() as f32).to_bits()), member.column));
        eager.truncate(2 + slopes.len() / 4);
        self.active.extend(&eager.iter().map(|&(member, _)| member).collect::<Vec<_>>(), 1);
        let admitted = &self.active.members[slopes.len()..];
        let is_admitted = |column| admitted.iter().any(|member| member.column == column);
        slopes.extend(eager.iter().filter(|(member, _)| is_admitted(member.column)).map(|&(_, slope)| slope));
        self.candidates.retain(|&column| !is_admitted(column));
    }

    /// Applies the longest of `changes`, their half, their quarter and so on that does not raise the objective.
    fn step(&mut self, before: Vec<Member>, changes: &[f64]) -> Option<()> {
        let columns: Vec<usize> = before.iter().map(|member| member.column).collect();
        let shift = self.problem.columns.combine(&columns, changes);
        let objective = self.objective(self.log_likelihood, &before);
        let ceiling = objective + 1e-13 * (shift.len() as f64 + objective.abs());
        for halvings in 0..MAX_HALVINGS {
            let length = 0.5_f64.powi(halvings);
            let (mut predictor, mut members) = (self.predictor.clone(), before.clone());
            add_multiples(&mut predictor, [length], [&shift]);
            members.iter_mut().zip(changes).for_each(|(member, change)| member.coefficient += length * change);
            let log_likelihood = self.likelihood.move_to(&predictor);
            if self.objective(log_likelihood, &members) <= ceiling {
                (self.predictor, self.log_likelihood) = (predictor, log_likelihood);
                self.active.settle(members, halvings > 0, &mut self.candidates);
                if halvings > 0 || self.active.is_stale() {
                    self.active.refresh(&self.likelihood, self.lambda);
                } else {
                    self.active.rescale(&self.likelihood, self.lambda, &shift, &before, changes);
                }
                return Some(());
            }
        }
        None
    }

    fn objective(&self, log_likelihood: f64, members: &[Member]) -> f64 {
        let penalty = |&Member { column, coefficient, .. }: &Member| {
            let Penalty { lasso, ridge, .. } = self.problem.penalties[column];
            lasso * coefficient.abs() + ridge * coefficient * coefficient / 2.0
        };
        self.lambda * members.iter().map(penalty).sum::<f64>() - log_likelihood
    }
}
