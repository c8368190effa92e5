//! A list of finite numbers, held in the form in which sums and ranks cost least.

use std::array::from_fn;

use radiomics_core::{LevelCounts, Undefined};
use radiomics_preprocess::arithmetic::{Survey, map_into, nearest_u16, round_small, sum_of, sums_of};

use super::NOT_FINITE;

pub(super) const EMPTY: Undefined = Undefined("there are no values");

/// Lists up to this long are sorted outright.
const SHORT: usize = 256;
/// The buckets that narrow down the search for a rank.
const BUCKETS: usize = 2048;

#[derive(Debug, Clone)]
enum Values {
    Sorted(Vec<f64>),
    Unsorted(Vec<f64>),
    /// Each distinct value with its count, ascending.
    Counted(Vec<(f64, usize)>),
}

/// At least one finite number.
#[derive(Debug, Clone)]
pub(super) struct Sample {
    values: Values,
    pub(super) count: usize,
    pub(super) min: f64,
    pub(super) max: f64,
    pub(super) mean: f64,
}

impl Sample {
    pub(super) fn new(mut values: Vec<f64>) -> Result<Self, Undefined> {
        let (Survey { min, max, total }, count) = (Survey::of(&values).ok_or(NOT_FINITE)?, values.len());
        if count == 0 {
            return Err(EMPTY);
        }
        let values = if count <= SHORT {
            values.sort_unstable_by(f64::total_cmp);
            Values::Sorted(values)
        } else {
            whole_step_counts(&values, min, max).map_or(Values::Unsorted(values), |counts| counted(min, &counts))
        };
        // Rounding must not give a constant list a spread.
        Ok(Self { values, count, min, max, mean: if min == max { min } else { total / count as f64 } })
    }

    pub(super) fn of_levels(counts: &LevelCounts) -> Result<Self, Undefined> {
        let (min, max) = (counts.lowest().into(), counts.highest().into());
        let count = counts.as_slice().iter().map(|&count| count as usize).sum();
        if count == 0 {
            return Err(EMPTY);
        }
        let sample = Self { values: counted(min, counts), count, min, max, mean: 0.0 };
        let [mean] = sample.means(|level| [level]);
        Ok(Self { mean, ..sample })
    }

    /// The memory of the list, to fill again.
    pub(super) fn into_buffer(self) -> Vec<f64> {
        match self.values {
            Values::Sorted(values) | Values::Unsorted(values) => values,
            Values::Counted(_) => Vec::new(),
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        match &self.values {
            Values::Sorted(values) | Values::Unsorted(values) => values.iter().all(|value| value.fract() == 0.0),
            Values::Counted(counts) => counts.iter().all(|(value, _)| value.fract() == 0.0),
        }
    }

    /// The sum of each of several terms over the values.
    #[inline]
    pub(super) fn sums<const N: usize>(&self, terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
        let add = |sums: [f64; N], (value, count): (f64, usize)| {
            let terms = terms(value);
            from_fn(|kind| sums[kind] + terms[kind] * count as f64)
        };
        match &self.values {
            Values::Sorted(values) | Values::Unsorted(values) => sums_of(values, &terms),
            Values::Counted(counts) => counts.iter().copied().fold([0.0; N], add),
        }
    }

    /// The mean of each of several terms over the values.
    #[inline]
    pub(super) fn means<const N: usize>(&self, terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
        self.sums(terms).map(|sum| sum / self.count as f64)
    }

    /// The values at places of the sorted list, counting from 0. Each place must be below the count.
    pub(super) fn at_ranks<const N: usize>(&self, ranks: [usize; N]) -> [f64; N] {
        match &self.values {
            Values::Sorted(values) => ranks.map(|rank| values[rank]),
            Values::Unsorted(values) => select(values, ranks, self.min, self.max),
            Values::Counted(counts) => ranks.map(|rank| counts[locate(counts.iter().map(|pair| pair.1), rank).0].0),
        }
    }

    /// The sample of each value's distance from `centre`.
    pub(super) fn distances_from(&self, centre: f64) -> Result<Self, Undefined> {
        Self::new(match &self.values {
            Values::Sorted(values) | Values::Unsorted(values) => values.iter().map(|x| (x - centre).abs()).collect(),
            Values::Counted(counts) => {
                counts.iter().flat_map(|&(x, count)| std::iter::repeat_n((x - centre).abs(), count)).collect()
            }
        })
    }
}

/// The count of each of `min`, `min + 1` and so on, if those are all the values and there are few enough of them.
fn whole_step_counts(values: &[f64], min: f64, max: f64) -> Option<LevelCounts> {
    let misses = move |value: f64| if min + round_small(value - min) == value { 0.0 } else { 1.0 };
    let is_few = max - min < values.len().min(u16::MAX.into()) as f64 && u32::try_from(values.len()).is_ok();
    (is_few && values.chunks(1024).all(|part| sum_of(part, misses) == 0.0)).then(|| {
        let mut steps = vec![0; values.len()];
        map_into(values, &mut steps, move |value| nearest_u16(value - min));
        LevelCounts::new(&steps)
    })
}

/// The values `first`, `first + 1` and so on with these counts.
fn counted(first: f64, counts: &LevelCounts) -> Values {
    let present = counts.as_slice().iter().enumerate().filter(|&(_, &count)| count > 0);
    Values::Counted(present.map(|(step, &count)| (first + step as f64, count as usize)).collect())
}

/// Which of consecutive groups holds a rank, and the rank within that group.
fn locate(sizes: impl Iterator<Item = usize>, mut rank: usize) -> (usize, usize) {
    let passed = sizes.map_while(|size| rank.checked_sub(size).map(|rest| rank = rest)).count();
    (passed, rank)
}

/// Counts the values into equal buckets, and then searches only the buckets that hold a wanted rank.
fn select<const N: usize>(values: &[f64], ranks: [usize; N], min: f64, max: f64) -> [f64; N] {
    let scale = ((BUCKETS - 1) as f64 / (max - min)).min(f64::MAX);
    let mut buckets = vec![0; values.len()];
    map_into(values, &mut buckets, move |value| nearest_u16((value * 0.5 - min * 0.5) * scale * 2.0));
    let mut sizes = [0; BUCKETS];
    buckets.iter().for_each(|&bucket| sizes[usize::from(bucket) % BUCKETS] += 1);

    let places = ranks.map(|rank| locate(sizes.iter().copied(), rank));
    let mut list_of = [u8::MAX; BUCKETS];
    places.iter().zip(0..).for_each(|(&(bucket, _), list)| list_of[bucket] = list);
    let mut lists: [Vec<f64>; N] = from_fn(|_| Vec::new());
    let list_of_bucket = |bucket: &u16| list_of[usize::from(*bucket) % BUCKETS];
    for (buckets, values) in buckets.chunks(64).zip(values.chunks(64)) {
        // Marking the few wanted values first spares a branch for each of the others.
        let mut wanted =
            buckets.iter().rfold(0_u64, |bits, bucket| 2 * bits + u64::from(list_of_bucket(bucket) < u8::MAX));
        while wanted != 0 {
            let index = wanted.trailing_zeros() as usize;
            lists[usize::from(list_of_bucket(&buckets[index]))].push(values[index]);
            wanted &= wanted - 1;
        }
    }
    places.map(|(bucket, rank)| *lists[usize::from(list_of[bucket])].select_nth_unstable_by(rank, f64::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_found_at_every_scale() {
        for scale in [5e-324, 1e-310, 1.0, 1e150, f64::MAX / 500.0] {
            let shuffled = (0..1000).map(|index| (f64::from(index * 7 % 1000) - 500.0) * scale);
            let found = Sample::new(shuffled.collect()).unwrap().at_ranks([0, 499, 500, 999]);
            assert_eq!(found, [-500.0, -1.0, 0.0, 499.0].map(|value| value * scale));
        }
    }
}
