use ndarray::{Array1, Array2, ArrayView2, Axis, aview1, s};
use radiomics_core::FeatureTable;
use radiomics_stats::StatsError;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::{check_model, named_values, training_values};
use crate::knn::{by_column, squared_distances};
use crate::spectrum::{MAX_SIDE, Spectrum, fix_signs, project};

/// Principal components under the radial kernel `exp(−γ ‖x − x′‖²)`. Scale the columns first.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelPca {
    /// How many components to keep; 10 by default. There are at most one fewer than the distinct training rows.
    pub components: usize,
    /// The kernel's γ; one over the number of columns by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gamma: Option<f64>,
}

impl Default for KernelPca {
    fn default() -> Self {
        Self { components: 10, gamma: None }
    }
}

impl KernelPca {
    /// Decomposes the centred kernel of the training rows.
    ///
    /// # Errors
    /// Names a column with a missing value; fails if the rows are all alike or exceed 4,096, or γ is not above 0.
    pub fn fit(&self, table: &FeatureTable) -> Result<KernelPcaModel, StatsError> {
        StatsError::check_at_most("rows for kernel PCA", table.row_count(), MAX_SIDE)?;
        let training = by_column(training_values(table)?);
        let gamma = self.gamma.unwrap_or(1.0 / table.names().len() as f64);
        StatsError::check_setting("gamma", gamma, f64::MIN_POSITIVE.., "above 0")?;

        let kernel = kernel(training.view(), table.values(), gamma);
        let kernel_means = kernel.sum_axis(Axis(0)) / table.row_count() as f64;
        let Spectrum { values, mut vectors } = Spectrum::new(centred(kernel, &kernel_means).view(), self.components)?;
        fix_signs(&mut vectors);
        let weights = vectors / aview1(&values).sqrt();
        Ok(KernelPcaModel {
            columns: table.names().to_vec(),
            gamma,
            training,
            kernel_means,
            eigenvalues: values,
            weights,
        })
    }
}

/// A fitted [`KernelPca`]. It holds the training rows' values, so store it as you would that table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KernelPcaModel {
    columns: Vec<String>,
    gamma: f64,
    /// Columns by training rows.
    training: Array2<f64>,
    kernel_means: Array1<f64>,
    eigenvalues: Vec<f64>,
    /// Training rows by components: each eigenvector over the root of its eigenvalue.
    weights: Array2<f64>,
}

impl KernelPcaModel {
    /// Each row's scores, in columns named `kpc1`, `kpc2` and so on. The kernel is centred on the training rows.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn apply(&self, table: &FeatureTable) -> Result<FeatureTable, StatsError> {
        let rows = self.kernel_means.len();
        let complete =
            self.training.dim() == (self.columns.len(), rows) && self.weights.dim() == (rows, self.eigenvalues.len());
        check_model(complete, "its training rows or weights are incomplete")?;
        let kernel = kernel(self.training.view(), named_values(table, &self.columns)?.view(), self.gamma);
        project(centred(kernel, &self.kernel_means).view(), self.weights.view(), "kpc")
    }

    /// The model that fitting with fewer `components` gives, without the work of fitting it.
    #[must_use]
    pub fn truncated(&self, components: usize) -> Self {
        let weights = self.weights.slice(s![.., ..components.min(self.weights.ncols())]).to_owned();
        Self { weights, eigenvalues: self.eigenvalues.iter().copied().take(components).collect(), ..self.clone() }
    }

    /// The columns that it reads.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The eigenvalue of each component. There are fewer than were asked for if the training rows span fewer.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }
}

/// The kernel less 1, of `rows` against the training rows. Centring removes the 1, and without it the values of a wide
/// kernel keep their digits.
fn kernel(training: ArrayView2<'_, f64>, rows: ArrayView2<'_, f64>, gamma: f64) -> Array2<f64> {
    let mut kernel = Array2::zeros((rows.nrows(), training.ncols()));
    kernel.outer_iter_mut().into_par_iter().zip(rows.outer_iter()).for_each(|(mut kernel, row)| {
        kernel.zip_mut_with(&aview1(&squared_distances(training, row)), |entry, distance| {
            *entry = (-gamma * distance).exp_m1()
        });
    });
    kernel
}

fn centred(mut kernel: Array2<f64>, training_means: &Array1<f64>) -> Array2<f64> {
    for mut row in kernel.outer_iter_mut() {
        row -= training_means;
        let mean = row.mean().unwrap_or(0.0);
        row -= mean;
    }
    kernel
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn two_rows_match_a_hand_derivation() {
        // With k = exp(−1) between the rows, the centred kernel has the one eigenvalue 1 − k.
        let table = FeatureTable::from_columns([("x", vec![0.0, 1.0])]).unwrap();
        let model = KernelPca::default().fit(&table).unwrap();
        let eigenvalue = 1.0 - (-1.0_f64).exp();
        assert_relative_eq!(model.eigenvalues(), &[eigenvalue][..], max_relative = 1e-14);
        let scores = model.apply(&FeatureTable::from_columns([("x", vec![0.0, 0.5])]).unwrap()).unwrap();
        assert_relative_eq!(
            scores.values().abs(),
            ndarray::array![[(eigenvalue / 2.0).sqrt()], [0.0]],
            epsilon = 1e-14
        );
    }
}
