use radiomics_core::{ColumnError, FeatureTable};

/// Why a statistic, a selection or a model cannot be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum StatsError {
    #[error(transparent)]
    Column(#[from] ColumnError),
    #[error("{found} {what} were given where {expected} are needed")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("too few {what}: found {found}, need at least {needed}")]
    TooFew { what: &'static str, needed: usize, found: usize },
    #[error("too many {what}: {found} (limit {limit})")]
    TooMany { what: &'static str, limit: usize, found: usize },
    #[error("value {} of the {what} is missing or infinite; impute it or leave the row out", index + 1)]
    NotFinite { what: &'static str, index: usize },
    #[error("both classes are needed, but there are {positives} positive and {negatives} negative rows")]
    OneClass { positives: usize, negatives: usize },
    #[error("`{name}` is {value}; it must be {allowed}")]
    Setting { name: &'static str, value: f64, allowed: &'static str },
    #[error("{what} is undefined, because {reason}")]
    Undefined { what: &'static str, reason: &'static str },
    #[error("the values of column `{name}` are too large to compute with; rescale it")]
    Overflow { name: String },
    #[error("column `{name}` holds {value} in row {}, which is none of the model's levels for it", row + 1)]
    UnknownLevel { name: String, row: usize, value: f64 },
    #[error("batch `{name}` has no training rows to learn its effect from; add some, or set `skip_unknown`")]
    UnknownBatch { name: String },
    #[error("batch `{name}` has only one row; merge it with another, or set `mean_only` or `skip_unknown`")]
    LoneBatch { name: String },
    #[error("covariate `{name}` is determined by the batches and the other covariates; leave it out")]
    Confounded { name: String },
    #[error("the stored model is damaged: {reason}; fit it again")]
    DamagedModel { reason: &'static str },
}

/// The checks that the statistics crates make of their input, each returning the matching error.
impl StatsError {
    /// The largest magnitude that [`StatsError::check_table`] lets through.
    pub const LARGEST_VALUE: f64 = 1e100;

    /// Checks that there are exactly `expected` of `what`, a plural noun.
    ///
    /// # Errors
    /// [`StatsError::Length`] otherwise.
    pub fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }

    /// Checks that there are at least `needed` of `what`.
    ///
    /// # Errors
    /// [`StatsError::TooFew`] otherwise.
    pub fn check_at_least(what: &'static str, found: usize, needed: usize) -> Result<(), Self> {
        if found >= needed { Ok(()) } else { Err(Self::TooFew { what, needed, found }) }
    }

    /// Checks that there are at most `limit` of `what`.
    ///
    /// # Errors
    /// [`StatsError::TooMany`] otherwise.
    pub fn check_at_most(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        if found <= limit { Ok(()) } else { Err(Self::TooMany { what, limit, found }) }
    }

    /// Checks that no value is missing or infinite.
    ///
    /// # Errors
    /// [`StatsError::NotFinite`] otherwise.
    pub fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Self> {
        values.iter().position(|value| !value.is_finite()).map_or(Ok(()), |index| Err(Self::NotFinite { what, index }))
    }

    /// Checks that every value of a table is finite, and small enough for sums of products to stay so.
    ///
    /// # Errors
    /// Names the column otherwise.
    pub fn check_table(table: &FeatureTable) -> Result<(), Self> {
        let usable = |usable: bool, value: &f64| usable & (value.abs() <= Self::LARGEST_VALUE);
        if table.values().fold(true, usable) {
            return Ok(());
        }
        let values = table.finite_values()?;
        let too_large = table.names().iter().zip(values.columns()).find(|(_, column)| !column.fold(true, usable));
        too_large.map_or(Ok(()), |(name, _)| Err(Self::Overflow { name: name.clone() }))
    }

    /// Checks that there is a class for each of `rows` rows, and that both classes occur.
    ///
    /// # Errors
    /// [`StatsError::Length`] or [`StatsError::OneClass`] otherwise.
    pub fn check_classes(classes: &[bool], rows: usize) -> Result<(), Self> {
        Self::check_length("classes", classes.len(), rows)?;
        let positives = classes.iter().filter(|&&class| class).count();
        let negatives = rows - positives;
        if positives > 0 && negatives > 0 { Ok(()) } else { Err(Self::OneClass { positives, negatives }) }
    }

    /// Checks that a setting lies in `range`, which `allowed` puts in words. NaN lies in no range.
    ///
    /// # Errors
    /// [`StatsError::Setting`] otherwise.
    pub fn check_setting(
        name: &'static str,
        value: f64,
        range: impl std::ops::RangeBounds<f64>,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if value.is_finite() && range.contains(&value) { Ok(()) } else { Err(Self::Setting { name, value, allowed }) }
    }
}
