use std::ops::Range;

use radiomics_core::Outcome;
use radiomics_stats::StatsError;
use serde::{Deserialize, Serialize};

/// What to do with follow-up times that differ by no more than a rounding error.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NearTimes {
    /// Treat them as tied, as R does. They are within `1.5·10⁻⁸`, or that share of the mean time if it is above 1.
    #[default]
    Merge,
    /// Compare times exactly.
    Keep,
}

/// The rows in order of stratum and then time, with events before censorings: the one sort that each method needs.
#[derive(Debug, Clone)]
pub(crate) struct Timeline {
    /// The row at each place.
    pub(crate) order: Vec<usize>,
    moments: Vec<Moment>,
}

/// The places of the rows of one stratum whose follow-up ends at one time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) time: f64,
    stratum: u32,
    start: u32,
    first_censored: u32,
    end: u32,
}

impl Moment {
    pub(crate) fn events(&self) -> Range<usize> {
        self.start as usize..self.first_censored as usize
    }

    pub(crate) fn censored(&self) -> Range<usize> {
        self.first_censored as usize..self.end as usize
    }

    pub(crate) fn places(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Takes in the rows of the next moment, which must all be censored.
    pub(crate) fn absorb(&mut self, next: &Self) {
        self.end = next.end;
    }
}

/// The places that a run of moments covers.
pub(crate) fn places_of(moments: &[Moment]) -> Range<usize> {
    moments.first().map_or(0, |first| first.start as usize)..moments.last().map_or(0, |last| last.end as usize)
}

/// A row's stratum, time, censoring and number, packed so that one comparison orders them in that precedence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u128);

impl Key {
    fn new(stratum: usize, time: f64, censored: bool, row: usize) -> Self {
        // Times are not negative, so their bits sort as they do and the sign bit is free.
        Self((stratum as u128) << 96 | u128::from(time.to_bits() << 1 | u64::from(censored)) << 32 | row as u128)
    }

    fn stratum(self) -> u32 {
        (self.0 >> 96) as u32
    }

    fn time(self) -> f64 {
        f64::from_bits((self.0 >> 32) as u64 >> 1)
    }

    fn censored(self) -> bool {
        self.0 >> 32 & 1 == 1
    }

    fn row(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Timeline {
    /// Sorts the rows, whose `strata` if any are numbered from 0.
    pub(crate) fn new(
        outcomes: &[Outcome],
        strata: Option<&[usize]>,
        near_times: NearTimes,
    ) -> Result<Self, StatsError> {
        StatsError::check_at_least("rows", outcomes.len(), 1)?;
        StatsError::check_at_most("rows", outcomes.len(), u32::MAX as usize)?;
        let key = |(row, outcome): (usize, &Outcome)| Key::new(0, outcome.time(), !outcome.event(), row);
        let mut keys: Vec<Key> = outcomes.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        if near_times == NearTimes::Merge {
            merge_near_times(&mut keys);
        }
        if let Some(strata) = strata {
            StatsError::check_length("strata", strata.len(), outcomes.len())?;
            keys.iter_mut().for_each(|key| *key = Key::new(strata[key.row()], key.time(), key.censored(), key.row()));
            keys.sort_unstable();
        }
        let mut end = 0;
        let moments = keys.chunk_by(|a, b| (a.stratum(), a.time()) == (b.stratum(), b.time())).map(|tied| {
            let (start, events) = (end, tied.partition_point(|key| !key.censored()) as u32);
            end += tied.len() as u32;
            Moment { time: tied[0].time(), stratum: tied[0].stratum(), start, first_censored: start + events, end }
        });
        Ok(Self { moments: moments.collect(), order: keys.iter().map(|key| key.row()).collect() })
    }

    /// The moments of all strata.
    pub(crate) fn moments(&self) -> &[Moment] {
        &self.moments
    }

    /// The moments of each stratum.
    pub(crate) fn strata(&self) -> impl Iterator<Item = &[Moment]> {
        self.moments.chunk_by(|a, b| a.stratum == b.stratum)
    }

    /// Values given by row, rearranged by place.
    pub(crate) fn by_place<T: Copy>(&self, by_row: &[T]) -> Vec<T> {
        self.order.iter().map(|&row| by_row[row]).collect()
    }

    /// Values given by place, rearranged by row.
    pub(crate) fn by_row(&self, by_place: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut by_row = vec![0.0; self.order.len()];
        self.order.iter().zip(by_place).for_each(|(&row, value)| by_row[row] = value);
        by_row
    }
}

/// Gives each run of nearly equal times the earliest of them.
fn merge_near_times(sorted: &mut [Key]) {
    let distinct = sorted.chunk_by(|a, b| a.time() == b.time()).map(|tied| tied[0].time());
    let (count, mean) = distinct.fold((0.0, 0.0), |(count, sum), time| (count + 1.0, sum + time / sorted.len() as f64));
    let tolerance = f64::EPSILON.sqrt() * (mean / count * sorted.len() as f64).max(1.0);
    for near in sorted.chunk_by_mut(|a, b| b.time() - a.time() <= tolerance) {
        let earliest = near[0].time();
        if near[near.len() - 1].time() != earliest {
            near.iter_mut().for_each(|key| *key = Key::new(0, earliest, key.censored(), key.row()));
            near.sort_unstable();
        }
    }
}

/// The number of distinct labels, and each label's place among them in ascending order.
pub(crate) fn number_labels<T: Ord>(labels: &[T]) -> (usize, Vec<usize>) {
    let mut distinct: Vec<&T> = labels.iter().collect();
    distinct.sort_unstable();
    distinct.dedup();
    (distinct.len(), labels.iter().map(|label| distinct.partition_point(|&other| other < label)).collect())
}

/// An integer that sorts as `value` does, and is the same for 0 and −0.
pub(crate) fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { !bits } else { bits | 1 << 63 }
}
