use ndarray::{Array2, Axis};
use radiomics_core::FeatureTable;
use radiomics_stats::{Correlation, StatsError};
use rayon::prelude::*;

/// A table's columns, centred and of length 1, so that the dot product of two is their correlation.
pub(crate) struct UnitColumns {
    /// One row for each column; all zeros for a constant one.
    pub(crate) values: Array2<f64>,
    pub(crate) constant: Vec<bool>,
}

impl UnitColumns {
    pub(crate) fn new(table: &FeatureTable, correlation: Correlation) -> Result<Self, StatsError> {
        StatsError::check_table(table)?;
        StatsError::check_at_least("rows", table.row_count(), 2)?;
        let mut values = Array2::zeros(table.values().t().raw_dim());
        let source = table.values();
        let columns = values.axis_iter_mut(Axis(0)).into_par_iter().zip(source.axis_iter(Axis(1)));
        let constant = columns.map(|(mut target, column)| {
            let unit = correlation.unit_vector(&column.to_vec())?;
            Ok(unit.map(|unit| target.assign(&ndarray::aview1(&unit))).is_none())
        });
        Ok(Self { constant: constant.collect::<Result<_, StatsError>>()?, values })
    }

    /// The positions of the columns that vary.
    pub(crate) fn varying(&self) -> Vec<usize> {
        (0..self.constant.len()).filter(|&column| !self.constant[column]).collect()
    }
}
