//! Synthetic feature tables.

use radiomics::ndarray::Array2;
use radiomics::stats::{Patients, Rng};
use radiomics::{FeatureTable, Outcome};

/// Features, the risk that some of them give, and outcomes drawn from it.
pub struct Cohort {
    /// The features, named from `x1` on.
    pub table: FeatureTable,
    /// The true log hazard.
    pub risks: Vec<f64>,
    /// Times in whole days, so that some are tied.
    pub outcomes: Vec<Outcome>,
    /// Drawn with log odds of 1.5 times the risk.
    pub classes: Vec<bool>,
    /// One for each row.
    pub patients: Patients,
}

impl Cohort {
    /// A cohort whose columns are correlated by 0.8 within a block, as the speed targets assume.
    pub fn new(rows: usize, columns: usize) -> Self {
        Self::correlated(rows, columns, 0.8)
    }

    /// Blocks of 20 columns with the given correlation inside a block and 0.2 between blocks. Ten blocks hold a signal.
    pub fn correlated(rows: usize, columns: usize, correlation: f64) -> Self {
        let mut rng = Rng::new(0, 0);
        let (mut everywhere, mut in_block) = (0.0, 0.0);
        let values = Array2::from_shape_fn((rows, columns), |(_, column)| {
            if column == 0 {
                everywhere = 0.2_f64.sqrt() * rng.normal();
            }
            if column % 20 == 0 {
                in_block = (correlation - 0.2).sqrt() * rng.normal();
            }
            everywhere + in_block + (1.0 - correlation).sqrt() * rng.normal()
        });
        Self::with_outcomes(values, |column| match column % 40 {
            0 if column < 200 => 0.4,
            20 if column < 200 => -0.4,
            _ => 0.0,
        })
    }

    /// Independent columns, with coefficients from −`largest` to `largest`.
    pub fn independent(rows: usize, columns: usize, largest: f64) -> Self {
        let mut rng = Rng::new(0, 0);
        let values = Array2::from_shape_simple_fn((rows, columns), || rng.normal());
        Self::with_outcomes(values, |column| largest * (2.0 * column as f64 / (columns - 1).max(1) as f64 - 1.0))
    }

    fn with_outcomes(values: Array2<f64>, coefficient: impl Fn(usize) -> f64) -> Self {
        let mut rng = Rng::new(0, 1);
        let rows = values.outer_iter();
        let risks: Vec<f64> =
            rows.map(|row| row.iter().enumerate().map(|(column, x)| coefficient(column) * x).sum()).collect();
        let outcome = |risk: &f64| {
            let (event, censoring) =
                (-1000.0 * (1.0 - rng.uniform()).ln() / risk.exp(), 100.0 + 2900.0 * rng.uniform());
            Outcome::new(event.min(censoring).ceil(), event <= censoring).expect("the time is finite")
        };
        let outcomes = risks.iter().map(outcome).collect();
        let classes = risks.iter().map(|risk| rng.uniform() * (1.0 + (-1.5 * risk).exp()) < 1.0).collect();
        let names = (1..=values.ncols()).map(|column| format!("x{column}"));
        let patients = Patients::one_row_each(values.nrows());
        Self { table: FeatureTable::new(names, values).expect("the names differ"), risks, outcomes, classes, patients }
    }
}
