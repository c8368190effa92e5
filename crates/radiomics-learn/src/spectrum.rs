use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2};
use radiomics_core::FeatureTable;
use radiomics_stats::StatsError;

/// The largest matrix that is decomposed. The time grows with the cube of this.
pub(crate) const MAX_SIDE: usize = 4096;

/// The largest eigenvalues of a symmetric matrix, descending, with a column of `vectors` for each.
pub(crate) struct Spectrum {
    pub(crate) values: Vec<f64>,
    pub(crate) vectors: Array2<f64>,
}

impl Spectrum {
    /// Up to `count` eigenpairs, leaving out those that are only rounding error.
    pub(crate) fn new(matrix: ArrayView2<'_, f64>, count: usize) -> Result<Self, StatsError> {
        StatsError::check_at_least("components", count, 1)?;
        let failure = |reason| StatsError::Undefined { what: "the first component", reason };
        let side = matrix.nrows();
        let eigen = DMatrix::from_fn(side, side, |row, column| matrix[[column, row]])
            .try_symmetric_eigen(f64::EPSILON, 100 * side)
            .ok_or(failure("the eigenvalues do not converge"))?;
        let noise = eigen.eigenvalues.amax() * side as f64 * 4.0 * f64::EPSILON;
        let mut order: Vec<usize> = (0..side).filter(|&index| eigen.eigenvalues[index] > noise).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        order.truncate(count);
        if order.is_empty() {
            return Err(failure("the rows are all alike"));
        }
        Ok(Self {
            values: order.iter().map(|&index| eigen.eigenvalues[index]).collect(),
            vectors: Array2::from_shape_fn((side, order.len()), |(row, place)| eigen.eigenvectors[(row, order[place])]),
        })
    }
}

/// Makes the largest entry of each column positive, since an eigenvector's sign is arbitrary.
pub(crate) fn fix_signs(vectors: &mut Array2<f64>) {
    for mut vector in vectors.columns_mut() {
        let largest =
            vector.iter().fold(0.0_f64, |largest, &entry| if entry.abs() > largest.abs() { entry } else { largest });
        vector *= largest.signum();
    }
}

/// The products of `rows` with `weights`, as columns named `prefix1`, `prefix2`, and so on.
pub(crate) fn project(
    rows: ArrayView2<'_, f64>,
    weights: ArrayView2<'_, f64>,
    prefix: &str,
) -> Result<FeatureTable, StatsError> {
    // Row by row, so that a patient's result depends neither on the others in the table nor on the processor.
    let mut scores = Array2::zeros((rows.nrows(), weights.ncols()));
    for (row, mut scores) in rows.outer_iter().zip(scores.outer_iter_mut()) {
        row.iter().zip(weights.outer_iter()).for_each(|(&value, weights)| scores.scaled_add(value, &weights));
    }
    let table = FeatureTable::new((1..=weights.ncols()).map(|number| format!("{prefix}{number}")), scores)?;
    table.finite_values()?;
    Ok(table)
}

#[cfg(test)]
mod tests {
    use radiomics_stats::Rng;

    use super::*;

    #[test]
    fn the_eigenpairs_rebuild_matrices_of_any_rank() {
        for seed in 0..200 {
            let mut rng = Rng::new(seed, 0);
            let (side, rank) = (1 + rng.below(30), 1 + rng.below(30));
            let factor = Array2::from_shape_fn((side, rank), |(_, column)| rng.normal() * 0.8_f64.powi(column as i32));
            let matrix = factor.dot(&factor.t());
            let Spectrum { values, vectors } = Spectrum::new(matrix.view(), usize::MAX).unwrap();
            assert_eq!(values.len(), side.min(rank));
            let rebuilt = (&vectors * &ndarray::aview1(&values)).dot(&vectors.t());
            approx::assert_abs_diff_eq!(rebuilt, matrix, epsilon = 1e-11);
        }
    }
}
