use ndarray::{Array2, ArrayView2};
use radiomics_core::FeatureTable;
use radiomics_stats::{Scaler, Scaling, StatsError};
use serde::{Deserialize, Serialize};

use crate::input::{check_model, training_values};
use crate::spectrum::{MAX_SIDE, Spectrum, fix_signs, project};

/// Principal component analysis.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_learn::Pca;
/// let table = FeatureTable::from_columns([("radius", vec![1.0, 2.0, 3.0]), ("diameter", vec![2.0, 4.0, 6.0])])?;
/// let model = Pca::default().fit(&table)?;
/// assert_eq!(model.apply(&table)?.names(), ["pc1"]);
/// assert!((model.variances()[0] - 2.0).abs() < 1e-12);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pca {
    /// How many components to keep, if the training rows span as many; 10 by default.
    pub components: usize,
    /// Whether columns are z-scored, as by default, or only centred.
    pub standardise: bool,
}

impl Default for Pca {
    fn default() -> Self {
        Self { components: 10, standardise: true }
    }
}

impl Pca {
    /// Finds the directions of greatest variance.
    ///
    /// # Errors
    /// Names a column with a missing value; fails if nothing varies, or if rows and columns both exceed 4,096.
    pub fn fit(&self, table: &FeatureTable) -> Result<PcaModel, StatsError> {
        let (rows, columns) = training_values(table)?.dim();
        StatsError::check_at_most("rows and columns for PCA", rows.min(columns), MAX_SIDE)?;
        let scaler = if self.standardise { Scaling::ZScore } else { Scaling::Centre }.fit(table)?;
        let scaled = scaler.apply(table)?;
        let x = scaled.values();
        // X'X and XX' have the same eigenvalues, so the smaller is decomposed.
        let (squares, mut loadings) = if columns <= rows {
            let Spectrum { values, vectors } = Spectrum::new(x.t().dot(&x).view(), self.components)?;
            (values, vectors)
        } else {
            let Spectrum { values, vectors } = Spectrum::new(x.dot(&x.t()).view(), self.components)?;
            let loadings = x.t().dot(&vectors) / ndarray::aview1(&values).sqrt();
            (values, loadings)
        };
        fix_signs(&mut loadings);
        let variance = |sum_of_squares: f64| sum_of_squares / (rows - 1) as f64;
        let total_variance = variance(x.pow2().sum());
        Ok(PcaModel { scaler, loadings, variances: squares.into_iter().map(variance).collect(), total_variance })
    }
}

/// A fitted [`Pca`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PcaModel {
    scaler: Scaler,
    loadings: Array2<f64>,
    variances: Vec<f64>,
    total_variance: f64,
}

impl PcaModel {
    /// Each row's scores, in columns named `pc1`, `pc2` and so on.
    ///
    /// # Errors
    /// Names a column that the table lacks or that has a missing value.
    pub fn apply(&self, table: &FeatureTable) -> Result<FeatureTable, StatsError> {
        check_model(
            self.loadings.dim() == (self.columns().count(), self.variances.len()),
            "its loadings are incomplete",
        )?;
        let scaled = self.scaler.apply(table)?;
        StatsError::check_table(&scaled)?;
        project(scaled.values(), self.loadings.view(), "pc")
    }

    /// The columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.scaler.columns()
    }

    /// Columns by components. Each component has length 1, and its largest entry is positive.
    pub fn loadings(&self) -> ArrayView2<'_, f64> {
        self.loadings.view()
    }

    /// The variance of each component in the training rows. There are fewer than were asked for if the rows span fewer.
    pub fn variances(&self) -> &[f64] {
        &self.variances
    }

    /// The sum of the variances of all components, kept or not.
    pub fn total_variance(&self) -> f64 {
        self.total_variance
    }
}
