use radiomics_core::FeatureTable;
use radiomics_stats::StatsError;
use serde::{Deserialize, Serialize};

/// The columns that a selector kept. There may be none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    columns: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    scores: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    constant: Vec<String>,
}

impl Selection {
    /// Keeps the named columns, in the order given.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), scores: Vec::new(), constant: Vec::new() }
    }

    /// Keeps the `count` columns with the highest scores, such as a forest's importances, best first. A tie goes to
    /// the earlier column.
    ///
    /// ```
    /// # use radiomics_select::Selection;
    /// assert_eq!(Selection::top(&["a", "b", "c"], &[0.1, 0.7, 0.2], 2)?.columns(), ["b", "c"]);
    /// # Ok::<(), radiomics_stats::StatsError>(())
    /// ```
    ///
    /// # Errors
    /// Fails unless each column has a finite score.
    pub fn top(names: &[impl AsRef<str>], scores: &[f64], count: usize) -> Result<Self, StatsError> {
        StatsError::check_length("scores", scores.len(), names.len())?;
        StatsError::check_finite("scores", scores)?;
        let mut ranked: Vec<(&str, f64)> = names.iter().map(AsRef::as_ref).zip(scores.iter().copied()).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (columns, scores): (Vec<&str>, _) = ranked.into_iter().take(count).unzip();
        Ok(Self::new(columns).with_scores(scores))
    }

    pub(crate) fn at(names: &[String], positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(positions.into_iter().map(|position| &names[position]))
    }

    pub(crate) fn with_scores(self, scores: Vec<f64>) -> Self {
        Self { scores, ..self }
    }

    pub(crate) fn with_constant(self, names: &[String], is_constant: impl Fn(usize) -> bool) -> Self {
        Self { constant: Self::at(names, (0..names.len()).filter(|&column| is_constant(column))).columns, ..self }
    }

    /// The names of the kept columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The score of each kept column, if the selector ranks them; otherwise empty.
    pub fn scores(&self) -> &[f64] {
        &self.scores
    }

    /// The columns that were left out because they did not vary.
    pub fn constant(&self) -> &[String] {
        &self.constant
    }

    /// The kept columns of `table`.
    ///
    /// # Errors
    /// Names a column that the table lacks.
    pub fn apply(&self, table: &FeatureTable) -> Result<FeatureTable, StatsError> {
        Ok(table.select(&self.columns)?)
    }
}

/// The position of the first score that is within rounding error of the highest. Radiomics tables hold duplicate
/// features, so exact ties are common and must not be left to the last bit.
pub(crate) fn first_best(scores: impl Iterator<Item = f64> + Clone) -> Option<usize> {
    let best = scores.clone().fold(f64::NEG_INFINITY, f64::max);
    scores.into_iter().position(|score| score >= best - 1e-12 * best.abs().max(1.0))
}
