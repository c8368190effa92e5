//! A list of finite numbers, held in the form in which sums and ranks cost least.

use std::array::from_fn;

use radiomics_core::Undefined;

use super::NOT_FINITE;

pub(super) const EMPTY: Undefined = Undefined("there are no values");

/// Lists up to this long are sorted outright.
const SHORT: usize = 256;
/// Independent running sums, so that additions need not wait for each other.
const LANES: usize = 4;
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
        let (min, max, total) = extremes_and_total(&values);
        let count = values.len();
        if count == 0 {
            return Err(EMPTY);
        }
        if !total.is_finite() && !values.iter().all(|value| value.is_finite()) {
            return Err(NOT_FINITE);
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

    /// The grey levels of which `counts` holds the tally, beginning with level 1.
    pub(super) fn of_levels(counts: &[usize]) -> Result<Self, Undefined> {
        let min = counts.iter().position(|&count| count > 0).ok_or(EMPTY)? as f64 + 1.0;
        let max = counts.iter().rposition(|&count| count > 0).ok_or(EMPTY)? as f64 + 1.0;
        let sample = Self { values: counted(1.0, counts), count: counts.iter().sum(), min, max, mean: 0.0 };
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
            Values::Sorted(values) | Values::Unsorted(values) => {
                let (blocks, rest) = values.as_chunks();
                let sums = lane_sums(blocks, &terms).map(|lanes| lanes.iter().sum());
                rest.iter().map(|&value| (value, 1)).fold(sums, add)
            }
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

/// How many voxels have each grey level from 1 to `highest`.
pub(super) fn tally(levels: &[u16], highest: u16) -> Vec<usize> {
    let mut counts = vec![0; usize::from(highest)];
    levels.iter().for_each(|&level| counts[usize::from(level) - 1] += 1);
    counts
}

/// Inlined, this would be vectorised across the terms and not across the lanes, at half the speed.
#[inline(never)]
fn lane_sums<const N: usize>(blocks: &[[f64; LANES]], terms: impl Fn(f64) -> [f64; N]) -> [[f64; LANES]; N] {
    let mut sums = [[0.0; LANES]; N];
    for block in blocks {
        for (lane, &value) in block.iter().enumerate() {
            sums.iter_mut().zip(terms(value)).for_each(|(sum, term)| sum[lane] += term);
        }
    }
    sums
}

fn extremes_and_total(values: &[f64]) -> (f64, f64, f64) {
    let (mut min, mut max, mut total) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES], [0.0; LANES]);
    // Comparisons vectorise where `f64::min` does not. A NaN shows in the total.
    let mut add = |lane: usize, value: f64| {
        min[lane] = if value < min[lane] { value } else { min[lane] };
        max[lane] = if value > max[lane] { value } else { max[lane] };
        total[lane] += value;
    };
    let (blocks, rest) = values.as_chunks::<LANES>();
    for block in blocks {
        (0..LANES).for_each(|lane| add(lane, block[lane]));
    }
    rest.iter().for_each(|&value| add(0, value));
    (min.into_iter().fold(min[0], f64::min), max.into_iter().fold(max[0], f64::max), total.iter().sum())
}

/// The count of each of `min`, `min + 1` and so on, if those are all the values and there are few enough of them.
fn whole_step_counts(values: &[f64], min: f64, max: f64) -> Option<Vec<usize>> {
    let step_of = |value: f64| Some((value - min) as u32).filter(|&step| min + f64::from(step) == value);
    let last = step_of(max).map(|step| step as usize).filter(|&step| step < values.len())?;
    let mut counts = vec![0; last + 1];
    for &value in values {
        counts[step_of(value)? as usize] += 1;
    }
    Some(counts)
}

fn counted(first: f64, counts: &[usize]) -> Values {
    let present = counts.iter().enumerate().filter(|&(_, &count)| count > 0);
    Values::Counted(present.map(|(step, &count)| (first + step as f64, count)).collect())
}

/// Which of consecutive groups holds a rank, and the rank within that group.
fn locate(sizes: impl Iterator<Item = usize>, mut rank: usize) -> (usize, usize) {
    let passed = sizes.map_while(|size| rank.checked_sub(size).map(|rest| rank = rest)).count();
    (passed, rank)
}

/// Counts the values into equal buckets, and then searches only the buckets that hold a wanted rank.
fn select<const N: usize>(values: &[f64], ranks: [usize; N], min: f64, max: f64) -> [f64; N] {
    let scale = ((BUCKETS - 1) as f64 / (max - min)).min(f64::MAX);
    // Adding 2⁵² leaves the nearest whole number in the low bits, which vectorises where a cast does not.
    let bucket_of = |value: f64| ((value * 0.5 - min * 0.5) * scale * 2.0 + 2.0_f64.powi(52)).to_bits() as usize;
    let buckets: Vec<u16> = values.iter().map(|&value| (bucket_of(value) % BUCKETS) as u16).collect();
    let mut sizes = [0; BUCKETS];
    buckets.iter().for_each(|&bucket| sizes[usize::from(bucket) % BUCKETS] += 1);

    let places = ranks.map(|rank| locate(sizes.iter().copied(), rank));
    let mut list_of = [u8::MAX; BUCKETS];
    places.iter().zip(0..).for_each(|(&(bucket, _), list)| list_of[bucket] = list);
    let mut lists: [Vec<f64>; N] = from_fn(|_| Vec::new());
    for (&bucket, &value) in buckets.iter().zip(values) {
        if let Some(list) = lists.get_mut(usize::from(list_of[usize::from(bucket) % BUCKETS])) {
            list.push(value);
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
