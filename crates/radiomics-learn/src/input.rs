use ndarray::{Array2, ArrayView2};
use radiomics_core::FeatureTable;
use radiomics_stats::{Moments, StatsError};

/// What a tree or forest predicts: a class (`bool`), as the probability of `true`, or a number (`f64`).
pub trait Target: Sized {
    /// The targets of a table of `rows` rows, as numbers.
    ///
    /// # Errors
    /// Fails unless there is one for each row, none is missing and they are not all the same.
    fn to_numbers(targets: &[Self], rows: usize) -> Result<Vec<f64>, StatsError>;
}

impl Target for bool {
    fn to_numbers(classes: &[Self], rows: usize) -> Result<Vec<f64>, StatsError> {
        StatsError::check_classes(classes, rows)?;
        Ok(classes.iter().map(|&class| f64::from(class)).collect())
    }
}

impl Target for f64 {
    fn to_numbers(targets: &[Self], rows: usize) -> Result<Vec<f64>, StatsError> {
        StatsError::check_length("targets", targets.len(), rows)?;
        if Moments::of_complete("targets", targets)?.is_constant() {
            return Err(StatsError::Undefined { what: "the regression", reason: "the targets do not vary" });
        }
        Ok(targets.to_vec())
    }
}

/// The values of a table to fit on, which must have a column, two rows and no gap.
pub(crate) fn training_values(table: &FeatureTable) -> Result<ArrayView2<'_, f64>, StatsError> {
    StatsError::check_at_least("columns", table.names().len(), 1)?;
    StatsError::check_at_least("rows", table.row_count(), 2)?;
    StatsError::check_table(table)?;
    Ok(table.values())
}

/// A model's columns of a table to predict for, which must have no gap.
pub(crate) fn named_values(table: &FeatureTable, columns: &[impl AsRef<str>]) -> Result<Array2<f64>, StatsError> {
    let selected = table.select(columns)?;
    StatsError::check_table(&selected)?;
    Ok(selected.values().to_owned())
}

/// Refuses a model that was edited or truncated in storage.
pub(crate) fn check_model(sound: bool, reason: &'static str) -> Result<(), StatsError> {
    sound.ok_or(StatsError::DamagedModel { reason })
}
