//! The empirical Bayes step: one batch's effect on each column, drawn towards its effects on the others.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::BatchPrior;
use crate::Moments;

/// The most rounds of alternating between shift and variance. They settle in about ten.
const MAX_ROUNDS: usize = 1000;

/// What a batch does to a standardised column.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Effect {
    pub(super) shift: f64,
    pub(super) variance: f64,
}

impl Effect {
    pub(super) const NONE: Self = Self { shift: 0.0, variance: 1.0 };
}

/// The posterior effects, from the moments of two or more standardised columns within the batch.
pub(super) fn shrink(columns: &[Moments], prior: BatchPrior, mean_only: bool) -> Vec<Effect> {
    let observe = |column: &Moments| Effect {
        shift: column.mean,
        variance: if mean_only { 1.0 } else { column.sample_variance() },
    };
    let observed: Vec<Effect> = columns.iter().map(observe).collect();
    let shifts = Moments::of(observed.iter().map(|effect| &effect.shift));
    let variances = Moments::of(observed.iter().map(|effect| &effect.variance));
    let posterior = |(index, column): (usize, &Moments)| match prior {
        // Without variances, R's sva weighs a batch's mean as a single observation.
        BatchPrior::Parametric if mean_only => {
            Effect { shift: posterior_shift(column.mean, 1.0, shifts), variance: 1.0 }
        }
        BatchPrior::Parametric => parametric(column, shifts, variances),
        BatchPrior::Nonparametric => nonparametric(column, observed[..index].iter().chain(&observed[index + 1..])),
    };
    columns.par_iter().enumerate().map(posterior).collect()
}

/// The posterior mean of a normal `prior`, given a mean that was observed with `precision`.
fn posterior_shift(mean: f64, precision: f64, prior: Moments) -> f64 {
    let weight = prior.sample_variance() * precision;
    (weight * mean + prior.mean) / (weight + 1.0)
}

fn parametric(column: &Moments, shifts: Moments, variances: Moments) -> Effect {
    let (n, mean, spread) = (column.count as f64, variances.mean, variances.sample_variance());
    let mut effect = Effect { shift: column.mean, variance: column.sample_variance() };
    for _ in 0..MAX_ROUNDS {
        let shift = posterior_shift(column.mean, n / effect.variance, shifts);
        // The inverse gamma's posterior mean, multiplied through by the prior's variance since that may be 0.
        let variance = (spread * (squares_about(column, shift) / 2.0 + mean) + mean.powi(3))
            / (spread * (n / 2.0 + 1.0) + mean.powi(2));
        let settled = (variance - effect.variance).abs() <= 1e-12 * variance;
        effect = Effect { shift, variance };
        if settled {
            break;
        }
    }
    effect
}

/// The mean of the other columns' effects, each weighted by how likely it makes this column.
fn nonparametric<'a>(column: &Moments, others: impl Iterator<Item = &'a Effect> + Clone) -> Effect {
    let log_likelihood = |effect: &Effect| {
        -(column.count as f64 * effect.variance.ln() + squares_about(column, effect.shift) / effect.variance) / 2.0
    };
    let log_likelihoods: Vec<f64> = others.clone().map(log_likelihood).collect();
    let peak = log_likelihoods.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let (mut total, mut shift, mut variance) = (0.0, 0.0, 0.0);
    for (effect, log_likelihood) in others.zip(log_likelihoods) {
        let weight = (log_likelihood - peak).exp();
        total += weight;
        shift += weight * effect.shift;
        variance += weight * effect.variance;
    }
    Effect { shift: shift / total, variance: variance / total }
}

fn squares_about(column: &Moments, centre: f64) -> f64 {
    column.sum_of_squares + column.count as f64 * (column.mean - centre).powi(2)
}
