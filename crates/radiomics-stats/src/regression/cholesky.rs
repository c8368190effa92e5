use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use ndarray::Array2;

use super::kernels::{dot, dot_with};

/// The factor `L` of a positive definite matrix `L Lᵀ` that gains and loses rows, each in quadratic time.
#[derive(Debug, Clone, Default)]
pub struct Cholesky {
    /// Row `i` holds the `i` entries before the diagonal.
    rows: Vec<Vec<f64>>,
    inverse_diagonal: Vec<f64>,
}

impl Cholesky {
    /// Extends the matrix by a row that has the entries `before` its `diagonal`, and says whether it did.
    ///
    /// `accept` is shown the pivot, which is the part of the diagonal that the earlier rows leave unexplained. It
    /// returns the positive pivot to use, or none to leave the row out.
    pub fn push(&mut self, mut before: Vec<f64>, diagonal: f64, accept: impl FnOnce(f64) -> Option<f64>) -> bool {
        dispatch!(Level::new(), simd => substitute_forwards(simd, self, &mut before));
        let Some(pivot) = accept(diagonal - dot(&before, &before)) else { return false };
        self.rows.push(before);
        self.inverse_diagonal.push(pivot.sqrt().recip());
        true
    }

    /// Removes a row and column of the matrix, rotating what they explained into the later ones.
    pub fn remove(&mut self, index: usize) {
        self.rows.remove(index);
        self.inverse_diagonal.remove(index);
        let mut loose: Vec<f64> = self.rows[index..].iter_mut().map(|row| row.remove(index)).collect();
        for column in index..self.rows.len() {
            let (diagonal, extra) = (self.inverse_diagonal[column].recip(), loose[column - index]);
            let inverse = (diagonal * diagonal + extra * extra).sqrt().recip();
            let (cos, sin) = (diagonal * inverse, extra * inverse);
            self.inverse_diagonal[column] = inverse;
            for (row, loose) in self.rows[column + 1..].iter_mut().zip(&mut loose[column - index + 1..]) {
                (row[column], *loose) = (cos * row[column] + sin * *loose, cos * *loose - sin * row[column]);
            }
        }
    }

    /// The `x` for which `L Lᵀ x` is `vector`.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = vector.to_vec();
        dispatch!(Level::new(), simd => substitute_forwards(simd, self, &mut solution));
        dispatch!(Level::new(), simd => substitute_backwards(simd, self, &mut solution));
        solution
    }
}

#[simd]
fn substitute_forwards<S: Simd>(simd: S, factor: &Cholesky, vector: &mut [f64]) {
    for (index, (row, inverse)) in factor.rows.iter().zip(&factor.inverse_diagonal).enumerate() {
        vector[index] = (vector[index] - dot_with(simd, row, vector)) * inverse;
    }
}

#[simd]
fn substitute_backwards<S: Simd>(_: S, factor: &Cholesky, vector: &mut [f64]) {
    for (index, (row, inverse)) in factor.rows.iter().zip(&factor.inverse_diagonal).enumerate().rev() {
        let solved = vector[index] * inverse;
        vector[index] = solved;
        vector.iter_mut().zip(row).for_each(|(value, entry)| *value -= solved * entry);
    }
}

/// The factor of a positive semi-definite matrix, which sets aside each column that the earlier ones explain.
#[derive(Debug, Clone)]
pub struct PivotingCholesky {
    factor: Cholesky,
    kept: Vec<usize>,
    size: usize,
}

impl PivotingCholesky {
    /// A column with no more than this share of its own is collinear: a multiple correlation of `1 − 5·10⁻¹²`.
    pub const COLLINEAR: f64 = 1e-11;

    /// Sets aside the collinear columns of `matrix`.
    pub fn new(matrix: &Array2<f64>) -> Self {
        Self::with_least_pivot(matrix, |diagonal| Self::COLLINEAR * diagonal.abs())
    }

    /// Sets aside the columns whose pivot is at most `least_pivot(diagonal)`.
    pub fn with_least_pivot(matrix: &Array2<f64>, least_pivot: impl Fn(f64) -> f64) -> Self {
        let (mut factor, mut kept) = (Cholesky::default(), Vec::new());
        for (index, row) in matrix.rows().into_iter().enumerate() {
            let accept = |pivot: f64| (pivot > least_pivot(row[index])).then_some(pivot);
            if factor.push(kept.iter().map(|&column| row[column]).collect(), row[index], accept) {
                kept.push(index);
            }
        }
        Self { factor, kept, size: matrix.nrows() }
    }

    /// The columns that were not set aside, in order.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// Solves the system of the kept columns, and gives the others 0.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let kept: Vec<f64> = self.kept.iter().map(|&index| vector[index]).collect();
        let mut solution = vec![0.0; self.size];
        self.kept.iter().zip(self.factor.solve(&kept)).for_each(|(&index, value)| solution[index] = value);
        solution
    }

    /// The inverse for the kept columns, with zeros for the others.
    pub fn inverse(&self) -> Array2<f64> {
        let mut inverse = Array2::eye(self.size);
        for mut row in inverse.rows_mut() {
            let solved = self.solve(&row.to_vec());
            row.assign(&ndarray::aview1(&solved));
        }
        inverse
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::{Array1, Axis, array};

    use super::*;
    use crate::Rng;

    #[test]
    fn the_later_of_dependent_columns_is_set_aside() {
        let x = array![[1.0, 2.0, 0.0, 1.0], [2.0, 4.0, 1.0, 3.0], [4.0, 8.0, -1.0, 3.0]];
        assert_eq!(PivotingCholesky::new(&x.t().dot(&x)).kept(), [0, 2]);
    }

    #[test]
    fn removing_any_row_leaves_the_factor_of_the_rest() {
        let mut rng = Rng::new(0, 0);
        let x = Array2::from_shape_simple_fn((40, 21), || rng.normal());
        let matrix = x.t().dot(&x);
        let truth = Array1::from_shape_simple_fn(20, || rng.normal());
        for removed in 0..21 {
            let mut factor = PivotingCholesky::new(&matrix).factor;
            factor.remove(removed);
            let rest: Vec<usize> = (0..21).filter(|&index| index != removed).collect();
            let product = matrix.select(Axis(0), &rest).select(Axis(1), &rest).dot(&truth);
            assert_abs_diff_eq!(Array1::from(factor.solve(&product.to_vec())), truth, epsilon = 1e-12);
        }
    }
}
