//! Published models, written by hand in a few lines of TOML.

use radiomics_core::FeatureTable;
use radiomics_stats::{LinearModel, StatsError};
use serde::{Deserialize, Serialize};

use super::{Groups, Model, Pipeline, Scorer, Stage};
use crate::{StudyError, document};

const SHIPPED: [(&str, &str); 1] = [("chen-2020", include_str!("../../signatures/chen-2020.toml"))];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Signature {
    #[serde(default, rename = "format_version")]
    _format_version: u32,
    name: String,
    #[serde(default)]
    outcome: String,
    preset: Option<String>,
    #[serde(default)]
    intercept: f64,
    #[serde(default)]
    coefficients: std::collections::BTreeMap<String, f64>,
    #[serde(default)]
    cut_offs: Vec<f64>,
    #[serde(default)]
    groups: Vec<String>,
    #[serde(default)]
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    group: String,
    #[serde(default)]
    when: Vec<Condition>,
}

impl Model {
    /// A published model that comes with the library: `chen-2020`, the Rad-score for laryngeal cancer.
    pub fn published(name: &str) -> Option<Self> {
        let (_, text) = SHIPPED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Self::from_signature(text).ok()
    }

    /// Parses a published model: a linear signature with any cut-offs, or rules from the lowest risk to the highest.
    /// A row's score is then the number of the first rule that it meets.
    ///
    /// ```
    /// # use radiomics_core::{Column, Table};
    /// # use radiomics_study::{Dataset, Model};
    /// let model = Model::from_signature(
    ///     r#"
    ///     name = "Local control"
    ///     rules = [
    ///         { group = "i", when = ["LocalRangeMax < 1616", "Complexity < 457808"] },
    ///         { group = "ii", when = ["LocalRangeMax < 1616"] },
    ///         { group = "iii" },
    ///     ]
    ///     "#,
    /// )?;
    /// let table = Table::new([
    ///     Column::numbers("LocalRangeMax", [1615.0, 1615.0, 1616.0]),
    ///     Column::numbers("Complexity", [457807.0, 457808.0, 0.0]),
    /// ])?;
    /// assert_eq!(model.predict(&Dataset::from(table), &[])?.table.texts("group")?, ["i", "ii", "iii"]);
    /// # Ok::<(), radiomics_study::StudyError>(())
    /// ```
    ///
    /// # Errors
    /// Says what is wrong with the text.
    pub fn from_signature(text: &str) -> Result<Self, StudyError> {
        let signature: Signature = document::from_toml("signature", text)?;
        let (scorer, groups) = signature.scorer_and_groups().map_err(document::malformed("signature"))?;
        let features = scorer.columns().into_iter().map(str::to_owned).collect();
        let stages = [Stage::Score(scorer)].into_iter().chain(groups.map(Stage::Groups)).collect();
        Ok(Self {
            outcome: signature.outcome,
            extraction: signature.preset.as_deref().map(radiomics_extract::Settings::preset).transpose()?,
            ..Self::new(signature.name, features, Pipeline::new(stages))
        })
    }
}

impl Signature {
    fn scorer_and_groups(&self) -> Result<(Scorer, Option<Groups>), &'static str> {
        if self.coefficients.is_empty() == self.rules.is_empty() {
            return Err("give either `coefficients` or `rules`");
        }
        if !self.rules.is_empty() {
            if !self.cut_offs.is_empty() || !self.groups.is_empty() || self.intercept != 0.0 {
                return Err("`intercept`, `cut_offs` and `groups` go with `coefficients`, not with `rules`");
            }
            let cut_offs = (2..=self.rules.len()).map(|number| number as f64).collect();
            let names = self.rules.iter().map(|rule| rule.group.clone()).collect();
            let rules = Rules(self.rules.iter().map(|rule| rule.when.clone()).collect());
            return Ok((Scorer::Rules(rules), Some(Groups { cut_offs, names })));
        }
        if !self.coefficients.values().chain(&self.cut_offs).chain([&self.intercept]).all(|number| number.is_finite()) {
            return Err("every number must be finite");
        }
        if !self.cut_offs.is_sorted_by(|lower, upper| lower < upper) {
            return Err("`cut_offs` must rise");
        }
        let groups = match (self.cut_offs.len(), self.groups.len()) {
            (0, 0) => None,
            (_, 0) => Some(Groups::of_risk(self.cut_offs.clone())),
            (cuts, names) if names == cuts + 1 => {
                Some(Groups { cut_offs: self.cut_offs.clone(), names: self.groups.clone() })
            }
            _ => return Err("`groups` needs one more name than there are `cut_offs`"),
        };
        Ok((Scorer::Linear(LinearModel::new(self.intercept, self.coefficients.clone())), groups))
    }
}

/// The conditions of each rule.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Rules(Vec<Vec<Condition>>);

impl Rules {
    pub(super) fn predict(&self, features: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        let mut scores = vec![f64::NAN; features.row_count()];
        for (index, conditions) in self.0.iter().enumerate().rev() {
            let columns =
                conditions.iter().map(|condition| features.column(&condition.column)).collect::<Result<Vec<_>, _>>()?;
            for (row, score) in scores.iter_mut().enumerate() {
                if conditions.iter().zip(&columns).all(|(condition, values)| condition.holds(values[row])) {
                    *score = index as f64 + 1.0;
                }
            }
        }
        if scores.iter().any(|score| score.is_nan()) {
            let reason = "a row meets none of the rules; end them with one that has no `when`";
            return Err(StatsError::Undefined { what: "the score", reason });
        }
        Ok(scores)
    }

    pub(super) fn columns(&self) -> Vec<&str> {
        let mut columns: Vec<&str> = self.0.iter().flatten().map(|condition| condition.column.as_str()).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}

/// A comparison of a column with a number, such as `volume >= 12.5`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Condition {
    column: String,
    is_below: bool,
    or_equal: bool,
    threshold: f64,
}

impl Condition {
    fn holds(&self, value: f64) -> bool {
        if value == self.threshold { self.or_equal } else { (value < self.threshold) == self.is_below }
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = |text: &str| {
            let (column, rest) = text.split_at(text.rfind(['<', '>'])?);
            let number = rest[1..].strip_prefix('=');
            let threshold =
                number.unwrap_or(&rest[1..]).trim().parse().ok().filter(|number: &f64| number.is_finite())?;
            Some(Self {
                column: column.trim().to_owned(),
                is_below: rest.starts_with('<'),
                or_equal: number.is_some(),
                threshold,
            })
        };
        parse(&text.replace('≤', "<=").replace('≥', ">="))
            .ok_or_else(|| format!("`{text}` is not a condition such as `volume >= 12.5`"))
    }
}

impl From<Condition> for String {
    fn from(Condition { column, is_below, or_equal, threshold }: Condition) -> Self {
        format!("{column} {}{} {threshold}", if is_below { '<' } else { '>' }, if or_equal { "=" } else { "" })
    }
}
