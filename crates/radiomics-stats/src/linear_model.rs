use std::collections::BTreeMap;

use radiomics_core::{ColumnError, FeatureTable};
use serde::{Deserialize, Serialize};

use crate::StatsError;

/// The columns that hold categories, each with the names of its levels.
///
/// Such a column holds each row's place among the levels, from 0, as `Table::factor` gives it. A model compares each
/// level with the first that occurs in its training rows.
pub type Factors = BTreeMap<String, Vec<String>>;

/// The level that `code` stands for, in the given row of a factor that has `count` levels.
pub(crate) fn level_of(code: f64, count: usize, column: &str, row: usize) -> Result<usize, StatsError> {
    let level = code as usize;
    let known = level < count && level as f64 == code;
    if known { Ok(level) } else { Err(StatsError::UnknownLevel { name: column.to_owned(), row, value: code }) }
}

/// A weighted sum of named columns: the score of a Cox, logistic or penalised model, or a published signature.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_stats::LinearModel;
/// let signature = LinearModel::new(1.0, [("volume", 0.5)]);
/// assert_eq!(signature.predict(&FeatureTable::from_columns([("volume", vec![4.0, 6.0])])?)?, [3.0, 4.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinearModel {
    pub(crate) intercept: f64,
    pub(crate) terms: Vec<Term>,
}

/// What one column adds to a [`LinearModel`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// The column's name.
    pub column: String,
    /// How its value counts.
    pub effect: Effect,
}

/// How the value of a column counts in a [`LinearModel`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Effect {
    /// A number is multiplied by this.
    Slope(f64),
    /// The code of a factor picks one of these levels, each a name and an amount.
    Levels(Vec<(String, f64)>),
}

impl Term {
    /// What the term adds to the score of each row.
    ///
    /// # Errors
    /// Names the column if it is absent, or holds a missing value or an unknown level.
    pub fn contributions(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        let contribution = |(row, &value): (usize, &f64)| match &self.effect {
            _ if !value.is_finite() => Err(ColumnError::NotFinite { name: self.column.clone(), row }.into()),
            Effect::Slope(slope) => Ok(slope * value),
            Effect::Levels(levels) => Ok(levels[level_of(value, levels.len(), &self.column, row)?].1),
        };
        table.column(&self.column)?.iter().enumerate().map(contribution).collect()
    }
}

impl LinearModel {
    /// The model `intercept + Σ slope · column`.
    pub fn new(intercept: f64, slopes: impl IntoIterator<Item = (impl Into<String>, f64)>) -> Self {
        let terms =
            slopes.into_iter().map(|(column, slope)| Term { column: column.into(), effect: Effect::Slope(slope) });
        Self { intercept, terms: terms.collect() }
    }

    /// The score of a row to which no term adds anything.
    pub fn intercept(&self) -> f64 {
        self.intercept
    }

    /// The terms.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The name and slope of each term that is a number.
    pub fn slopes(&self) -> impl Iterator<Item = (&str, f64)> {
        self.terms.iter().filter_map(|term| match term.effect {
            Effect::Slope(slope) => Some((term.column.as_str(), slope)),
            Effect::Levels(_) => None,
        })
    }

    /// The score of each row. Columns are matched by name, and others are ignored.
    ///
    /// # Errors
    /// Names a column that is absent, or holds a missing value, an unknown level or a value too large to score.
    pub fn predict(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        StatsError::check_setting("intercept", self.intercept, .., "finite")?;
        let mut scores = vec![self.intercept; table.row_count()];
        for term in &self.terms {
            scores.iter_mut().zip(term.contributions(table)?).for_each(|(score, contribution)| *score += contribution);
            if !scores.iter().all(|score| score.is_finite()) {
                return Err(StatsError::Overflow { name: term.column.clone() });
            }
        }
        Ok(scores)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_model_reloads_and_names_a_bad_column() {
        let json = r#"{"intercept":1.0,"terms":[{"column":"site","effect":[["a",0.0],["b",2.0]]},{"column":"x","effect":10.0}]}"#;
        let model: LinearModel = serde_json::from_str(json).unwrap();
        assert_eq!(serde_json::to_string(&model).unwrap(), json);
        let score =
            |site, x| model.predict(&FeatureTable::from_columns([("x", vec![x]), ("site", vec![site])]).unwrap());
        assert_eq!(score(1.0, 0.5), Ok(vec![8.0]));
        for (site, x, culprit) in [
            (2.0, 0.0, "`site`"),
            (-1.0, 0.0, "`site`"),
            (0.5, 0.0, "`site`"),
            (0.0, f64::NAN, "`x`"),
            (0.0, 1e308, "`x`"),
        ] {
            assert!(score(site, x).unwrap_err().to_string().contains(culprit));
        }
    }
}
