use std::array;

use ndarray::{Array2, ArrayView2};

use super::Likelihood;
use super::kernels::{add_multiples, dot, dots};
use crate::{Moments, StatsError};

/// A matrix stored column by column, with at least one row.
#[derive(Debug, Clone)]
pub struct Columns {
    rows: usize,
    /// Where the first column starts and how far apart the columns are, so that each starts a cache line.
    start: usize,
    stride: usize,
    values: Vec<f64>,
}

/// What was subtracted from a column, and what it was then divided by.
#[derive(Debug, Clone, Copy)]
pub struct Standardisation {
    /// The mean.
    pub centre: f64,
    /// The standard deviation with divisor `n`, or 1 for a constant column.
    pub scale: f64,
    /// Whether the column was constant, and so is now all zeros.
    pub constant: bool,
}

impl Standardisation {
    /// That of a column left as it is.
    pub const NONE: Self = Self { centre: 0.0, scale: 1.0, constant: false };

    /// Standardises finite `values` in place.
    ///
    /// # Errors
    /// Fails, with the column's `name`, if its variance overflows.
    pub fn apply(values: &mut [f64], name: &str) -> Result<Self, StatsError> {
        let (count, first) = (values.len(), values.first().copied().unwrap_or(0.0));
        // Summing from the first value keeps the mean of equal values exact, and four sums run side by side.
        let (blocks, rest) = values.as_chunks::<4>();
        let sums =
            blocks.iter().fold([0.0; 4], |sums, block| array::from_fn(|lane| sums[lane] + (block[lane] - first)));
        let sum = rest.iter().map(|value| value - first).chain(sums).sum::<f64>();
        let mean = first + sum / count as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        let moments = Moments { count, mean, sum_of_squares: dot(values, values) };
        if !moments.sum_of_squares.is_finite() {
            return Err(StatsError::Overflow { name: name.to_owned() });
        }
        let constant = moments.is_constant();
        let scale = if constant { 1.0 } else { moments.population_variance().sqrt() };
        let factor = if constant { 0.0 } else { scale.recip() };
        values.iter_mut().for_each(|value| *value *= factor);
        Ok(Self { centre: mean, scale, constant })
    }
}

impl Columns {
    fn zeros(rows: usize, columns: usize) -> Self {
        let stride = rows.next_multiple_of(8);
        let values = vec![0.0; stride * columns + 8];
        Self { rows, start: values.as_ptr().align_offset(64).min(8), stride, values }
    }

    /// The given rows of a matrix, in the order given, with a column for each of `sources`: one of the matrix's
    /// columns, or ones for `None`.
    pub fn gather(matrix: ArrayView2<'_, f64>, rows: &[usize], sources: &[Option<usize>]) -> Self {
        // A band of rows stays in the cache while each column takes its share.
        const BAND: usize = 32;
        let mut columns = Self::zeros(rows.len(), sources.len());
        for (band, band_rows) in rows.chunks(BAND).enumerate() {
            for (index, source) in sources.iter().enumerate() {
                let values = columns.column_mut(index)[band * BAND..].iter_mut().zip(band_rows);
                match source.map(|source| matrix.column(source)) {
                    Some(source) => values.for_each(|(value, &row)| *value = source[row]),
                    None => values.for_each(|(value, _)| *value = 1.0),
                }
            }
        }
        columns
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows
    }

    /// One column.
    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[self.start + index * self.stride..][..self.rows]
    }

    /// One column, to change.
    pub fn column_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[self.start + index * self.stride..][..self.rows]
    }

    /// Up to `N` columns, the last of them repeated to make `N`.
    fn block<const N: usize>(&self, which: &[usize]) -> [&[f64]; N] {
        array::from_fn(|place| self.column(which[place.min(which.len() - 1)]))
    }

    /// `Xᵀ v` for the columns `which`.
    pub fn dots(&self, which: &[usize], vector: &[f64]) -> Vec<f64> {
        let mut products = Vec::with_capacity(which.len());
        for block in which.chunks(4) {
            match *block {
                [only] => products.push(dot(self.column(only), vector)),
                _ => products.extend(&dots([vector], self.block::<4>(block))[0][..block.len()]),
            }
        }
        products
    }

    /// `X β` for the columns `which`.
    pub fn combine(&self, which: &[usize], coefficients: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.rows];
        let ((blocks, rest), (factors, rest_factors)) = (which.as_chunks::<4>(), coefficients.as_chunks::<4>());
        blocks.iter().zip(factors).for_each(|(block, &factors)| add_multiples(&mut sum, factors, self.block(block)));
        rest.iter().zip(rest_factors).for_each(|(&one, &factor)| add_multiples(&mut sum, [factor], [self.column(one)]));
        sum
    }

    /// The information matrix `Xᵀ H X` of the columns `which`, where `H` is the likelihood's present curvature.
    pub fn information(&self, which: &[usize], likelihood: &impl Likelihood) -> Array2<f64> {
        let mut information = self.information_rows(which, 0, likelihood);
        for row in 0..which.len() {
            for column in 0..row {
                information[[column, row]] = information[[row, column]];
            }
        }
        information
    }

    /// The rows of the information matrix from `first` on, filled as far as the diagonal.
    pub fn information_rows(&self, which: &[usize], first: usize, likelihood: &impl Likelihood) -> Array2<f64> {
        let mut information = Array2::zeros((which.len() - first, which.len()));
        let mut curved = Self::zeros(self.rows, information.nrows().min(4));
        for (band, columns) in which[first..].chunks(4).enumerate() {
            for (place, &column) in columns.iter().enumerate() {
                likelihood.curve(self.column(column), curved.column_mut(place));
            }
            let partners = &which[..first + 4 * band + columns.len()];
            if let [_] = columns {
                information.row_mut(4 * band).assign(&ndarray::aview1(&self.dots(partners, curved.column(0))));
                continue;
            }
            let curved = curved.block::<4>(&[0, 1, 2, 3][..columns.len()]);
            for (pair, others) in partners.chunks(2).enumerate() {
                for (other, products) in dots(self.block::<2>(others), curved).iter().enumerate().take(others.len()) {
                    for (place, &product) in products.iter().enumerate().take(columns.len()) {
                        information[[4 * band + place, 2 * pair + other]] = product;
                    }
                }
            }
        }
        information
    }
}
