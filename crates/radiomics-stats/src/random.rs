use std::f64::consts::TAU;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// Random numbers for one task (a tree, a repeat, a resample), the same on every machine.
///
/// Each task has a stream of its own, so results do not depend on which thread runs it, or when.
///
/// ```
/// # use radiomics_stats::Rng;
/// assert_eq!(Rng::new(7, 0).uniform(), Rng::new(7, 0).uniform());
/// assert_ne!(Rng::new(7, 0).uniform(), Rng::new(7, 1).uniform());
/// ```
#[derive(Debug)]
pub struct Rng(ChaCha8Rng);

impl Rng {
    /// The stream of task number `task` under `seed`.
    pub fn new(seed: u64, task: usize) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(task as u64);
        Self(generator)
    }

    /// A seed for a step that has tasks of its own.
    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }

    /// One of `0..count`, each equally likely; 0 if `count` is 0.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    /// A draw from the uniform distribution on `[0, 1)`.
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A draw from the standard normal distribution, by the Box–Muller transform.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (TAU * self.uniform()).cos()
    }

    /// Puts `items` in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        items.shuffle(&mut self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Moments;

    /// A change here changes every user's folds and forests, so it must not arrive unnoticed with a dependency.
    #[test]
    fn the_streams_are_pinned() {
        let (mut rng, mut items) = (Rng::new(7, 3), [0, 1, 2, 3, 4, 5]);
        rng.shuffle(&mut items);
        assert_eq!(
            (items, rng.below(1000), rng.seed(), rng.uniform()),
            ([5, 2, 0, 3, 4, 1], 181, 1713045363199913294, 0.9790049704535125)
        );
    }

    #[test]
    fn normal_draws_have_mean_zero_and_variance_one() {
        let mut rng = Rng::new(1, 2);
        let draws: Vec<f64> = (0..40_000).map(|_| rng.normal()).collect();
        let moments = Moments::of(&draws);
        assert!(moments.mean.abs() < 0.02 && (moments.sample_variance() - 1.0).abs() < 0.03, "{moments:?}");
    }
}
