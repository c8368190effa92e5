use std::collections::HashSet;

use radiomics_stats::{Rng, StatsError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Which settings of a [`SearchSpace`] are tried.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Search {
    /// Every combination.
    #[default]
    Grid,
    /// This many different combinations drawn at random, or all if there are no more.
    Random(usize),
    /// Each setting in turn, with those before it at their best and those after it as they started.
    OneAtATime,
}

/// Settings of any type, and the values that some of them may take.
///
/// ```
/// # use radiomics_learn::{Forest, Search, SearchSpace};
/// let space = SearchSpace::new(Forest::default())
///     .vary("trees", [100, 200, 400], |forest, trees| forest.trees = trees)
///     .vary("min_leaf", 1..=4, |forest, rows| forest.min_leaf = rows);
/// // A real score would come from cross-validation within the training rows.
/// let tuning = space.search(Search::Grid, 0, |forest| Ok((forest.min_leaf * 1000 / forest.trees) as f64))?;
/// assert_eq!((tuning.best.trees, tuning.best.min_leaf, tuning.trials.len()), (100, 4, 12));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
pub struct SearchSpace<S> {
    start: S,
    axes: Vec<Axis<S>>,
}

struct Axis<S> {
    name: String,
    values: Vec<Setter<S>>,
}

type Setter<S> = Box<dyn Fn(&mut S) + Send + Sync>;

/// The result of a search. Its scores chose the settings, so they overstate how well those do on new patients.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tuning<S> {
    /// The settings chosen. Of those that tie, the first tried wins.
    pub best: S,
    /// Their score.
    pub score: f64,
    /// Everything tried, in order.
    pub trials: Vec<Trial<S>>,
}

/// One set of settings and its score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial<S> {
    /// The settings.
    pub settings: S,
    /// Their score.
    pub score: f64,
    /// In a one-at-a-time search, the setting whose turn it was.
    pub varied: Option<String>,
}

impl<S: Clone + Send + Sync> SearchSpace<S> {
    /// The most combinations that a search may try.
    pub const MAX_TRIALS: usize = 100_000;

    /// A space in which nothing varies yet.
    pub fn new(start: S) -> Self {
        Self { start, axes: Vec::new() }
    }

    /// Lets a setting take each of `values`, which `set` writes into the settings.
    #[must_use]
    pub fn vary<V: Clone + Send + Sync + 'static>(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = V>,
        set: fn(&mut S, V),
    ) -> Self
    where
        S: 'static,
    {
        let setter = |value: V| Box::new(move |settings: &mut S| set(settings, value.clone())) as Setter<S>;
        self.axes.push(Axis { name: name.to_owned(), values: values.into_iter().map(setter).collect() });
        self
    }

    /// Finds the settings with the highest `score`, trying them in parallel. Only a random search uses the seed.
    ///
    /// # Errors
    /// Fails for a setting without values, no trials or too many, or a score that is not finite, and passes on the
    /// first error of `score`.
    pub fn search(
        &self,
        search: Search,
        seed: u64,
        score: impl Fn(&S) -> Result<f64, StatsError> + Sync,
    ) -> Result<Tuning<S>, StatsError> {
        self.search_together(search, seed, |batch| {
            batch.par_iter().map(&score).collect::<Vec<_>>().into_iter().collect()
        })
    }

    /// The same search, with `scores` given many settings at once so that they can share work.
    ///
    /// # Errors
    /// Fails as [`SearchSpace::search`] does, and unless `scores` returns one score for each.
    pub fn search_together(
        &self,
        search: Search,
        seed: u64,
        scores: impl Fn(&[S]) -> Result<Vec<f64>, StatsError>,
    ) -> Result<Tuning<S>, StatsError> {
        self.axes
            .iter()
            .try_for_each(|axis| StatsError::check_at_least("values of a setting", axis.values.len(), 1))?;
        let combinations = self.axes.iter().fold(1_usize, |product, axis| product.saturating_mul(axis.values.len()));
        let choices = match search {
            Search::OneAtATime if !self.axes.is_empty() => return self.one_at_a_time(&scores),
            Search::Random(trials) if trials < combinations => self.draw(trials, seed)?,
            _ => self.grid(combinations)?,
        };
        let settings = choices.into_iter().map(|choice| {
            let mut settings = self.start.clone();
            self.axes.iter().zip(choice).for_each(|(axis, value)| axis.values[value](&mut settings));
            settings
        });
        try_all(settings.collect(), None, &scores)
    }

    /// The position of each setting's value in every combination; the last setting changes fastest.
    fn grid(&self, combinations: usize) -> Result<Vec<Vec<usize>>, StatsError> {
        StatsError::check_at_most("trials", combinations, Self::MAX_TRIALS)?;
        Ok(self.axes.iter().fold(vec![Vec::new()], |choices, axis| {
            choices
                .iter()
                .flat_map(|choice| (0..axis.values.len()).map(|value| [&choice[..], &[value]].concat()))
                .collect()
        }))
    }

    fn draw(&self, trials: usize, seed: u64) -> Result<Vec<Vec<usize>>, StatsError> {
        StatsError::check_at_most("trials", trials, Self::MAX_TRIALS)?;
        let (mut rng, mut seen) = (Rng::new(seed, 0), HashSet::new());
        let draws =
            std::iter::repeat_with(|| self.axes.iter().map(|axis| rng.below(axis.values.len())).collect::<Vec<_>>());
        Ok(draws.filter(|choice| seen.insert(choice.clone())).take(trials).collect())
    }

    fn one_at_a_time(&self, scores: &impl Fn(&[S]) -> Result<Vec<f64>, StatsError>) -> Result<Tuning<S>, StatsError> {
        let mut tuning = Tuning { best: self.start.clone(), score: 0.0, trials: Vec::new() };
        for axis in &self.axes {
            let mut candidates = vec![tuning.best; axis.values.len()];
            candidates.iter_mut().zip(&axis.values).for_each(|(settings, set)| set(settings));
            let Tuning { best, score, trials } = try_all(candidates, Some(&axis.name), scores)?;
            tuning.trials.extend(trials);
            tuning = Tuning { best, score, trials: tuning.trials };
        }
        Ok(tuning)
    }
}

fn try_all<S: Clone>(
    candidates: Vec<S>,
    varied: Option<&str>,
    scores: &impl Fn(&[S]) -> Result<Vec<f64>, StatsError>,
) -> Result<Tuning<S>, StatsError> {
    let scores = scores(&candidates)?;
    StatsError::check_length("scores", scores.len(), candidates.len())?;
    StatsError::check_finite("scores", &scores)?;
    let trial = |(settings, score)| Trial { settings, score, varied: varied.map(str::to_owned) };
    let trials: Vec<Trial<S>> = candidates.into_iter().zip(scores).map(trial).collect();
    let best = trials.iter().reduce(|best, trial| if trial.score > best.score { trial } else { best });
    let best = best.ok_or(StatsError::TooFew { what: "trials", needed: 1, found: 0 })?;
    Ok(Tuning { best: best.settings.clone(), score: best.score, trials })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn space() -> SearchSpace<[i32; 2]> {
        SearchSpace::new([0, 0]).vary("x", 0..4, |point, x| point[0] = x).vary("y", 0..4, |point, y| point[1] = y)
    }

    /// A ridge along x = y, which changing one setting at a time cannot climb.
    fn ridge(&[x, y]: &[i32; 2]) -> Result<f64, StatsError> {
        Ok(f64::from(x + y - 3 * (x - y).abs()))
    }

    #[test]
    fn each_search_tries_what_it_says() {
        let grid = space().search(Search::Grid, 0, ridge).unwrap();
        assert_eq!((grid.best, grid.score, grid.trials.len()), ([3, 3], 6.0, 16));
        assert_eq!(space().search(Search::Random(99), 0, ridge).unwrap(), grid);

        let single = space().search(Search::OneAtATime, 0, ridge).unwrap();
        assert_eq!((single.best, single.trials.len(), single.trials[4].varied.as_deref()), ([0, 0], 8, Some("y")));

        let random = space().search(Search::Random(15), 0, ridge).unwrap();
        assert_eq!(random.trials.iter().map(|trial| trial.settings).collect::<HashSet<_>>().len(), 15);
        assert!(space().search(Search::Random(0), 0, ridge).is_err());
    }
}
