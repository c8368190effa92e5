use radiomics_stats::regression::Columns;
use radiomics_stats::regression::kernels::{dot, integer_dots};

/// Vectors are scaled to this length. Every entry then fits 16 bits, and every dot product 32.
const LENGTH: f64 = i16::MAX as f64;

/// Bounds the gradient of every column at once.
///
/// Each penalty needs a pass over the whole table to prove that no column was missed. That pass is limited by memory
/// and needs few digits, so it reads a copy in 16-bit integers and allows for the worst that rounding can do.
pub(super) struct Scanner {
    rows: usize,
    rounded: Vec<i16>,
}

impl Scanner {
    /// Each of the `count` columns must have a mean square of at most 1.
    pub(super) fn new(columns: &Columns, count: usize) -> Self {
        let rows = columns.row_count();
        let mut rounded = Vec::with_capacity(count * padded(rows));
        (0..count).for_each(|index| append_rounded(columns.column(index), (rows as f64).sqrt(), &mut rounded));
        Self { rows, rounded }
    }

    /// For each column `x`, a number no less than `|x · residuals|`.
    pub(super) fn bounds(&self, residuals: &[f64]) -> Vec<f64> {
        let (length, root_rows) = (dot(residuals, residuals).sqrt(), (self.rows as f64).sqrt());
        let mut rounded = Vec::new();
        append_rounded(residuals, length, &mut rounded);
        // Rounding moves either vector by at most half of `root_rows`.
        let error = LENGTH * root_rows + self.rows as f64;
        let unit = length * root_rows / (LENGTH * LENGTH);
        integer_dots(&self.rounded, &rounded)
            .into_iter()
            .map(|product| unit * (f64::from(product).abs() + error))
            .collect()
    }
}

/// A whole number of vector registers.
fn padded(rows: usize) -> usize {
    rows.next_multiple_of(16)
}

fn append_rounded(values: &[f64], length: f64, rounded: &mut Vec<i16>) {
    // Adding 1.5 · 2⁵² leaves the nearest whole number in the low bits. Unlike `round` and a cast, this vectorises.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let (factor, end) = (LENGTH / length.max(1e-300), rounded.len() + padded(values.len()));
    rounded.extend(values.iter().map(|value| (value * factor + ROUNDER).to_bits() as i16));
    rounded.resize(end, 0);
}
