//! The marginal distributions of texture matrices.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// Counts of whole numbers, held as `(value, count)` in rising order and without the values that do not occur.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Distribution {
    entries: Vec<(u32, f64)>,
    total: f64,
}

impl Distribution {
    /// Adds up the counts of equal values, all of which lie in `range`.
    pub(crate) fn new(range: RangeInclusive<u32>, counts: impl ExactSizeIterator<Item = (u32, f64)>) -> Self {
        let (&lowest, width) = (range.start(), range.end().saturating_sub(*range.start()) as usize + 1);
        let mut entries: Vec<(u32, f64)>;
        if width <= 8 * counts.len() + 64 {
            entries = range.map(|value| (value, 0.0)).collect();
            counts.for_each(|(value, count)| entries[(value - lowest) as usize].1 += count);
            entries.retain(|&(_, count)| count > 0.0);
        } else {
            entries = counts.collect();
            entries.sort_by_key(|&(value, _)| value);
            entries.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        }
        Self { total: entries.iter().map(|&(_, count)| count).sum(), entries }
    }

    pub(crate) fn entries(&self) -> &[(u32, f64)] {
        &self.entries
    }

    pub(crate) fn total(&self) -> f64 {
        self.total
    }

    /// The expectation of a function of the value.
    pub(crate) fn expect(&self, function: impl Fn(f64) -> f64) -> f64 {
        self.entries.iter().map(|&(value, count)| count * function(f64::from(value))).sum::<f64>() / self.total
    }

    pub(crate) fn mean(&self) -> f64 {
        // Measured from the first value, the mean of a single value is exact whatever its count.
        let origin = self.entries.first().map_or(0.0, |&(value, _)| f64::from(value));
        origin + self.expect(|value| value - origin)
    }

    pub(crate) fn central_moment<const ORDER: i32>(&self) -> f64 {
        let mean = self.mean();
        self.expect(|value| (value - mean).powi(ORDER))
    }

    pub(crate) fn variance(&self) -> f64 {
        self.central_moment::<2>()
    }

    pub(crate) fn entropy(&self) -> f64 {
        entropy(self.entries.iter().map(|&(_, count)| count), self.total)
    }

    /// The sum of the squared counts.
    pub(crate) fn sum_of_squares(&self) -> f64 {
        self.entries.iter().map(|&(_, count)| count * count).sum()
    }
}

/// The smallest range that holds the values.
pub(crate) fn range_of(values: impl Iterator<Item = u32>) -> RangeInclusive<u32> {
    let (lowest, highest) = values.fold((u32::MAX, 0), |(low, high), value| (low.min(value), high.max(value)));
    lowest.min(highest)..=highest
}

/// The entropy in bits of counts above 0 that add up to `total`.
pub(crate) fn entropy(counts: impl Iterator<Item = f64>, total: f64) -> f64 {
    let (log2, log2_total) = (tabulated_log2(), total.log2());
    counts.map(|count| count * (log2_total - log2(count))).sum::<f64>() / total
}

/// A logarithm that looks up small whole numbers, which most counts are.
pub(crate) fn tabulated_log2() -> impl Fn(f64) -> f64 {
    static TABLE: LazyLock<[f64; 1024]> = LazyLock::new(|| std::array::from_fn(|count| (count as f64).log2()));
    let table = &*TABLE;
    move |count| match table.get(count as u32 as usize) {
        Some(&log2) if f64::from(count as u32) == count => log2,
        _ => count.log2(),
    }
}
