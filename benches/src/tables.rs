//! Synthetic feature tables.

use radiomics::FeatureTable;
use radiomics::ndarray::Array2;
use radiomics::stats::{Patients, Rng};

/// Features and a class for each patient.
pub struct Cohort {
    /// Blocks of 20 columns, correlated by 0.8 within a block and 0.2 between blocks.
    pub table: FeatureTable,
    /// The true risk, from the first column of up to ten blocks.
    pub risks: Vec<f64>,
    /// Drawn with log odds of 1.5 times the risk.
    pub classes: Vec<bool>,
    /// One for each row.
    pub patients: Patients,
}

impl Cohort {
    /// A cohort of the given size. The speed targets are stated for 500 rows.
    pub fn new(rows: usize, columns: usize) -> Self {
        let mut rng = Rng::new(0, 0);
        let mut normal =
            |columns, variance: f64| Array2::from_shape_simple_fn((rows, columns), || rng.normal()) * variance.sqrt();
        let (common, blocks, own) = (normal(1, 0.2), normal(columns.div_ceil(20), 0.6), normal(columns, 0.2));
        let values = Array2::from_shape_fn((rows, columns), |(row, column)| blocks[[row, column / 20]]) + common + own;
        let slopes = || (0..columns.min(200)).step_by(20).zip([0.4, -0.4].into_iter().cycle());
        let risks: Vec<f64> =
            (0..rows).map(|row| slopes().map(|(column, slope)| slope * values[[row, column]]).sum()).collect();
        let classes = risks.iter().map(|risk| rng.uniform() * (1.0 + (-1.5 * risk).exp()) < 1.0).collect();
        let table =
            FeatureTable::new((1..=columns).map(|column| format!("x{column}")), values).expect("the names differ");
        Self { table, risks, classes, patients: Patients::one_row_each(rows) }
    }
}
