use radiomics_core::FeatureTable;
use radiomics_stats::StatsError;
use serde::{Deserialize, Serialize};

/// The columns that a selector kept. There may be none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    columns: Vec<String>,
}

impl Selection {
    /// Keeps the named columns, in the order given.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect() }
    }

    pub(crate) fn at(names: &[String], positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(positions.into_iter().map(|position| &names[position]))
    }

    /// The names of the kept columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The kept columns of `table`.
    ///
    /// # Errors
    /// Names a column that the table lacks.
    pub fn apply(&self, table: &FeatureTable) -> Result<FeatureTable, StatsError> {
        Ok(table.select(&self.columns)?)
    }
}
