use std::collections::HashMap;
use std::sync::Arc;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

/// Why a [`FeatureTable`] cannot be made or does not hold what is asked of it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ColumnError {
    #[error("the table has no column `{name}`")]
    Missing { name: String },
    #[error("two columns are named `{name}`; rename or remove one")]
    Duplicate { name: String },
    #[error("{names} names were given for {columns} columns")]
    NameCount { names: usize, columns: usize },
    #[error("column `{name}` has {found} rows where {expected} are needed")]
    RowCount { name: String, expected: usize, found: usize },
    #[error("row index {row} is beyond the table's {rows} rows")]
    NoSuchRow { row: usize, rows: usize },
    #[error("column `{name}` is missing or infinite in row {}; impute it or leave the row out", row + 1)]
    NotFinite { name: String, row: usize },
}

/// Numbers in named columns, with one row for each case and NaN for a missing value: the input of every model.
///
/// It holds no identifier and no outcome, so neither can be modelled by mistake.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// let table = FeatureTable::from_columns([("age", vec![61.0, 48.0]), ("volume", vec![3.5, 9.0])])?;
/// assert_eq!(table.column("volume")?, ndarray::array![3.5, 9.0]);
/// assert!(table.select(&["stage"]).is_err());
/// # Ok::<(), radiomics_core::ColumnError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureTable {
    /// Shared, because validation cuts thousands of row subsets from one table.
    header: Arc<Header>,
    values: Array2<f64>,
}

#[derive(Debug, PartialEq)]
struct Header {
    names: Vec<String>,
    positions: HashMap<String, usize>,
}

impl FeatureTable {
    /// A table from column names and an array of rows by columns.
    ///
    /// # Errors
    /// Fails unless each column has a name of its own.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>, values: Array2<f64>) -> Result<Self, ColumnError> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut positions = HashMap::with_capacity(names.len());
        for (position, name) in names.iter().enumerate() {
            if positions.insert(name.clone(), position).is_some() {
                return Err(ColumnError::Duplicate { name: name.clone() });
            }
        }
        Self::with_header(Arc::new(Header { names, positions }), values)
    }

    /// A table from `(name, values)` pairs.
    ///
    /// # Errors
    /// Fails if names repeat or lengths differ.
    pub fn from_columns(columns: impl IntoIterator<Item = (impl Into<String>, Vec<f64>)>) -> Result<Self, ColumnError> {
        let (names, columns): (Vec<String>, Vec<Vec<f64>>) =
            columns.into_iter().map(|(name, values)| (name.into(), values)).unzip();
        let expected = columns.first().map_or(0, Vec::len);
        if let Some((name, column)) = names.iter().zip(&columns).find(|(_, column)| column.len() != expected) {
            return Err(ColumnError::RowCount { name: name.clone(), expected, found: column.len() });
        }
        Self::new(names, Array2::from_shape_fn((expected, columns.len()), |(row, column)| columns[column][row]))
    }

    /// Other values under the same column names.
    ///
    /// # Errors
    /// Fails if the number of columns differs.
    pub fn with_values(&self, values: Array2<f64>) -> Result<Self, ColumnError> {
        Self::with_header(Arc::clone(&self.header), values)
    }

    fn with_header(header: Arc<Header>, values: Array2<f64>) -> Result<Self, ColumnError> {
        let (names, columns) = (header.names.len(), values.ncols());
        if names == columns { Ok(Self { header, values }) } else { Err(ColumnError::NameCount { names, columns }) }
    }

    /// The column names, in order.
    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    /// The values, as rows by columns.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The values, once it is certain that none is missing or infinite.
    ///
    /// # Errors
    /// Names the first such value's column and row.
    pub fn finite_values(&self) -> Result<ArrayView2<'_, f64>, ColumnError> {
        let all_finite = self.values.fold(true, |finite, value| finite & value.is_finite());
        match (!all_finite).then(|| self.values.indexed_iter().find(|(_, value)| !value.is_finite())).flatten() {
            Some(((row, column), _)) => Err(ColumnError::NotFinite { name: self.names()[column].clone(), row }),
            None => Ok(self.values()),
        }
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.values.nrows()
    }

    /// The index of a column.
    ///
    /// # Errors
    /// Fails if no column has that name.
    pub fn position(&self, name: &str) -> Result<usize, ColumnError> {
        self.header.positions.get(name).copied().ok_or_else(|| ColumnError::Missing { name: name.to_owned() })
    }

    /// The values of a column.
    ///
    /// # Errors
    /// Fails if no column has that name.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>, ColumnError> {
        Ok(self.values.column(self.position(name)?))
    }

    /// The named columns, in the order given.
    ///
    /// # Errors
    /// Names a column that is missing or asked for twice.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self, ColumnError> {
        let positions = names.iter().map(|name| self.position(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
        Self::new(names.iter().map(AsRef::as_ref), self.values.select(Axis(1), &positions))
    }

    /// The rows at the given indices, which may repeat.
    ///
    /// # Errors
    /// Fails for an index beyond the last row.
    pub fn rows(&self, indices: &[usize]) -> Result<Self, ColumnError> {
        match indices.iter().find(|&&row| row >= self.row_count()) {
            Some(&row) => Err(ColumnError::NoSuchRow { row, rows: self.row_count() }),
            None => self.with_values(self.values.select(Axis(0), indices)),
        }
    }
}
