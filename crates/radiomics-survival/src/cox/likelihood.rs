use std::sync::Arc;

use radiomics_core::Outcome;
use radiomics_stats::StatsError;
use radiomics_stats::regression::kernels::{dot, largest_magnitude};
use radiomics_stats::regression::{Likelihood, LogSum};

use super::Ties;
use crate::NearTimes;
use crate::timeline::{Moment, Timeline};

/// Predictors up to this size need no rescaling: their exponentials, squared and inverted, stay in range.
const MODERATE: f64 = 100.0;

/// Cox's partial likelihood, for rows in the order of [`PartialLikelihood::order`].
///
/// Its value, its gradient and its curvature times a vector each take one pass back through time and one forward.
#[derive(Debug, Clone)]
pub struct PartialLikelihood {
    pub(super) sets: Arc<RiskSets>,
    /// For each group.
    pub(super) hazards: Vec<Hazard>,
    /// For each place, its weight times `exp(η − shift)`.
    risks: Vec<f64>,
    /// For each place, its weight times its cumulative hazard.
    expected: Vec<f64>,
    residuals: Vec<f64>,
}

/// What the outcomes fix, whatever the predictor.
#[derive(Debug)]
pub(super) struct RiskSets {
    pub(super) timeline: Timeline,
    pub(super) groups: Vec<Group>,
    /// By place.
    pub(super) weights: Vec<f64>,
    /// By place: the weight of an event, or 0.
    pub(super) observed: Vec<f64>,
    ties: Ties,
}

/// The events of one time, and the rows censored from then until the next event. A stratum's first group has no events
/// if it opens with a censoring.
#[derive(Debug)]
pub(super) struct Group {
    pub(super) moment: Moment,
    pub(super) ends_stratum: bool,
    mean_weight: f64,
    /// The share of the events' risk that leaves the risk set with each of them: `1/d` for Efron and 0 for Breslow.
    share: f64,
}

/// A group's sums over its events `j = 0, 1, …`, each of which has the weight `w` and faces the total risk `Rⱼ` that
/// remains once the share `fⱼ` of the events' own has left.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Hazard {
    /// What was subtracted from the group's predictors to keep their exponentials in range.
    pub(super) shift: f64,
    /// Takes a sum of risks from the next group's scale to this one's; 0 at the end of a stratum.
    carry: f64,
    /// `Σ w/R`, which is the step in the baseline hazard, and `Σ w f/R`, the part of it that the events are spared.
    pub(super) step: [f64; 2],
    /// `Σ w/R²`, `Σ w f/R²` and `Σ w f²/R²`.
    pub(super) squares: [f64; 3],
}

impl PartialLikelihood {
    /// The likelihood of unweighted outcomes in one stratum.
    ///
    /// # Errors
    /// Fails without rows.
    pub fn new(outcomes: &[Outcome], ties: Ties) -> Result<Self, StatsError> {
        Ok(Self::of(Timeline::new(outcomes, None, NearTimes::Merge)?, vec![1.0; outcomes.len()], ties))
    }

    /// `weights` are by place.
    pub(super) fn of(timeline: Timeline, weights: Vec<f64>, ties: Ties) -> Self {
        let (mut groups, mut observed) = (Vec::new(), vec![0.0; weights.len()]);
        for stratum in timeline.strata() {
            let mut runs = stratum.chunk_by(|_, next| next.events().is_empty()).peekable();
            while let Some(run) = runs.next() {
                let mut moment = run[0];
                moment.absorb(&run[run.len() - 1]);
                observed[moment.events()].copy_from_slice(&weights[moment.events()]);
                let count = moment.events().len().max(1) as f64;
                let mean_weight = weights[moment.events()].iter().sum::<f64>() / count;
                let share = if ties == Ties::Efron { count.recip() } else { 0.0 };
                groups.push(Group { moment, ends_stratum: runs.peek().is_none(), mean_weight, share });
            }
        }
        let zeros = vec![0.0; weights.len()];
        Self {
            hazards: vec![Hazard::default(); groups.len()],
            risks: zeros.clone(),
            expected: zeros.clone(),
            residuals: zeros,
            sets: Arc::new(RiskSets { timeline, groups, weights, observed, ties }),
        }
    }

    /// The row at each place of a predictor.
    pub fn order(&self) -> &[usize] {
        &self.sets.timeline.order
    }

    /// Exponentiates the predictor. An extreme one is measured from the highest still at risk, so that a risk set
    /// neither overflows nor vanishes.
    fn set_risks(&mut self, predictor: &[f64]) {
        let extreme = largest_magnitude(predictor) > MODERATE;
        self.risks.copy_from_slice(predictor);
        let mut later_shift = 0.0;
        for (group, hazard) in self.sets.groups.iter().zip(&mut self.hazards).rev() {
            (hazard.shift, hazard.carry) = (0.0, f64::from(!group.ends_stratum));
            if extreme {
                let own = &mut self.risks[group.moment.places()];
                let later = if group.ends_stratum { f64::NEG_INFINITY } else { later_shift };
                later_shift = own.iter().copied().fold(later, f64::max);
                own.iter_mut().for_each(|value| *value -= later_shift);
                (hazard.shift, hazard.carry) = (later_shift, (later - later_shift).exp());
            }
        }
        self.risks.iter_mut().zip(&self.sets.weights).for_each(|(risk, weight)| *risk = weight * risk.exp());
    }

    /// For each group, `Σ risk · value` over its risk set and over its events.
    pub(super) fn risk_sums(&self, value: impl Fn(usize) -> f64) -> Vec<[f64; 2]> {
        let mut sums = vec![[0.0; 2]; self.hazards.len()];
        let mut at_risk = 0.0;
        for ((group, hazard), sums) in self.sets.groups.iter().zip(&self.hazards).zip(&mut sums).rev() {
            let events: f64 = group.moment.events().map(|place| self.risks[place] * value(place)).sum();
            let censored: f64 = group.moment.censored().map(|place| self.risks[place] * value(place)).sum();
            at_risk = at_risk * hazard.carry + (events + censored);
            *sums = [at_risk, events];
        }
        sums
    }

    /// Gives each place its risk times the sum of the `steps` that it lives through, less what an event is spared.
    fn accumulate(&self, steps: impl Iterator<Item = [f64; 2]>, totals: &mut [f64]) {
        let mut sum = 0.0;
        for ((group, hazard), [step, spared]) in self.sets.groups.iter().zip(&self.hazards).zip(steps) {
            sum += step;
            group.moment.events().for_each(|place| totals[place] = self.risks[place] * (sum - spared));
            group.moment.censored().for_each(|place| totals[place] = self.risks[place] * sum);
            sum *= hazard.carry;
        }
    }

    fn set_expected(&mut self) {
        let mut expected = std::mem::take(&mut self.expected);
        self.accumulate(self.hazards.iter().map(|hazard| hazard.step), &mut expected);
        self.expected = expected;
    }

    /// For each group, the mean of `column` over the risk sets that its events face; 0 if it has none.
    pub(super) fn means(&self, column: &[f64]) -> Vec<f64> {
        let mean = |((group, hazard), [at_risk, events]): ((&Group, &Hazard), [f64; 2])| {
            let weight = group.mean_weight * group.moment.events().len() as f64;
            if weight > 0.0 { (hazard.step[0] * at_risk - hazard.step[1] * events) / weight } else { 0.0 }
        };
        self.sets.groups.iter().zip(&self.hazards).zip(self.risk_sums(|place| column[place])).map(mean).collect()
    }

    /// A copy whose curvature counts each group by a factor.
    pub(super) fn reweighted(&self, factors: impl Iterator<Item = f64>) -> Self {
        let mut copy = self.clone();
        for (hazard, factor) in copy.hazards.iter_mut().zip(factors) {
            hazard.step.iter_mut().chain(&mut hazard.squares).for_each(|sum| *sum *= factor);
        }
        copy.set_expected();
        copy
    }
}

impl Likelihood for PartialLikelihood {
    fn move_to(&mut self, predictor: &[f64]) -> f64 {
        self.set_risks(predictor);
        let totals = self.risk_sums(|_| 1.0);
        let (mut logs, mut shifts) = (LogSum::ZERO, 0.0);
        for ((group, hazard), [at_risk, events]) in self.sets.groups.iter().zip(&mut self.hazards).zip(totals) {
            let (mut step, mut squares, mut left) = ([0.0; 2], [0.0; 3], 0.0);
            for _ in group.moment.events() {
                let remaining = at_risk - left * events;
                let inverse = remaining.recip();
                let (once, twice) = (group.mean_weight * inverse, group.mean_weight * inverse * inverse);
                step = [step[0] + once, step[1] + once * left];
                squares = [squares[0] + twice, squares[1] + twice * left, squares[2] + twice * left * left];
                logs.add(group.mean_weight, remaining);
                shifts += group.mean_weight * hazard.shift;
                left += group.share;
            }
            (hazard.step, hazard.squares) = (step, squares);
        }
        self.set_expected();
        for (residual, (observed, expected)) in
            self.residuals.iter_mut().zip(self.sets.observed.iter().zip(&self.expected))
        {
            *residual = observed - expected;
        }
        dot(&self.sets.observed, predictor) - shifts - logs.total()
    }

    fn residuals(&self) -> &[f64] {
        &self.residuals
    }

    fn curve(&self, vector: &[f64], product: &mut [f64]) {
        let steps =
            self.hazards.iter().zip(self.risk_sums(|place| vector[place])).map(|(hazard, [at_risk, events])| {
                let [plain, once, twice] = hazard.squares;
                [plain * at_risk - once * events, once * at_risk - twice * events]
            });
        self.accumulate(steps, product);
        for (product, (value, expected)) in product.iter_mut().zip(vector.iter().zip(&self.expected)) {
            *product = expected * value - *product;
        }
    }

    /// Each time's events outrank all later rows and equal each other, which leaves `−ln d!` under Efron's rule and
    /// `−d ln d` under Breslow's.
    fn saturated(&self) -> f64 {
        let of_group = |group: &Group| {
            let count = group.moment.events().len();
            let facing = |event: usize| if self.sets.ties == Ties::Efron { count - event } else { count };
            (0..count).map(|event| group.mean_weight * (group.mean_weight * facing(event) as f64).ln()).sum::<f64>()
        };
        -self.sets.groups.iter().map(of_group).sum::<f64>()
    }
}
