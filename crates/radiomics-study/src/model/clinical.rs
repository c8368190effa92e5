//! Clinical columns as numbers, coded as the training rows taught.

use ndarray::{Array2, ArrayView1};
use radiomics_core::{Factor, FeatureTable, Table};
use radiomics_stats::{Factors, Imputation, Imputer};
use serde::{Deserialize, Serialize};

use crate::StudyError;
use crate::wording::{counted, some_of};

/// The level of a missing category, if training rows had one. It is often informative, as when a test was not done.
const UNKNOWN: &str = "(missing)";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Encoding {
    /// Whether the clinical columns replace the features.
    alone: bool,
    numbers: Imputer,
    categories: Vec<Category>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Category {
    column: String,
    levels: Vec<String>,
    /// The level that stands in for one that training did not show.
    commonest: usize,
}

impl Encoding {
    pub(crate) fn fit(
        context: &Table,
        columns: &[&str],
        categorical: &[String],
        alone: bool,
    ) -> Result<Self, StudyError> {
        let (categories, numbers): (Vec<&str>, Vec<&str>) =
            columns.iter().partition(|&&name| categorical.iter().any(|other| other == name));
        Ok(Self {
            alone,
            numbers: Imputation::Median.fit(&context.features(&numbers)?)?,
            categories: categories.iter().map(|name| Category::fit(context, name)).collect::<Result<_, _>>()?,
        })
    }

    /// The features, followed by the clinical columns. Categories are given by their codes.
    pub(crate) fn append(&self, features: &FeatureTable, context: &Table) -> Result<FeatureTable, StudyError> {
        let numbers = self.numbers.apply(&self.raw_numbers(context, features.row_count())?)?;
        let mut columns = Vec::new();
        for table in [features, &numbers].into_iter().skip(usize::from(self.alone)) {
            columns.extend(
                table.names().iter().cloned().zip(table.values().columns().into_iter().map(|column| column.to_vec())),
            );
        }
        for category in &self.categories {
            let codes = category.codes(context)?.into_iter().map(|code| code.unwrap_or(category.commonest) as f64);
            columns.push((category.column.clone(), codes.collect()));
        }
        table_of(columns, features.row_count())
    }

    pub(crate) fn factors(&self) -> Factors {
        self.categories.iter().map(|category| (category.column.clone(), category.levels.clone())).collect()
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        self.numbers.columns().chain(self.categories.iter().map(|category| category.column.as_str()))
    }

    pub(crate) fn retain(mut self, mut keep: impl FnMut(&str) -> bool) -> Self {
        let kept: Vec<String> = self.columns().filter(|name| keep(name)).map(str::to_owned).collect();
        self.categories.retain(|category| kept.contains(&category.column));
        Self { numbers: self.numbers.retain(|name| kept.iter().any(|other| other == name)), ..self }
    }

    /// A caution for each column of numbers that has gaps.
    pub(crate) fn gaps(&self, context: &Table) -> Result<Vec<String>, StudyError> {
        let numbers = self.raw_numbers(context, 0)?;
        let caution = |(name, values): (&String, ArrayView1<f64>)| {
            let gaps = values.iter().filter(|value| !value.is_finite()).count();
            (gaps > 0).then(|| format!("{name}: {} filled in with the training median", counted(gaps, "missing value")))
        };
        Ok(numbers.names().iter().zip(numbers.values().columns()).filter_map(caution).collect())
    }

    /// A caution for each column of categories with a level that training did not show.
    pub(crate) fn novelties(&self, context: &Table) -> Result<Vec<String>, StudyError> {
        let mut cautions = Vec::new();
        for category in &self.categories {
            let cells = context.texts(&category.column)?.into_iter().zip(category.codes(context)?);
            let mut new: Vec<String> =
                cells.filter(|(_, code)| code.is_none()).map(|(text, _)| format!("`{text}`")).collect();
            new.sort();
            new.dedup();
            if let Some(commonest) = category.levels.get(category.commonest).filter(|_| !new.is_empty()) {
                let (column, new) = (&category.column, some_of(&new));
                cautions.push(format!(
                    "{column}: no training patient had {new}, so the commonest level `{commonest}` stands in"
                ));
            }
        }
        Ok(cautions)
    }

    fn raw_numbers(&self, context: &Table, rows: usize) -> Result<FeatureTable, StudyError> {
        let columns = self.numbers.columns().map(|name| Ok::<_, StudyError>((name.to_owned(), context.numbers(name)?)));
        table_of(columns.collect::<Result<_, _>>()?, rows)
    }
}

impl Category {
    fn fit(context: &Table, column: &str) -> Result<Self, StudyError> {
        let Factor { mut levels, codes } = context.factor(column)?;
        let missing = levels.len();
        levels.extend(codes.contains(&None).then(|| UNKNOWN.to_owned()));
        let mut counts = vec![0_usize; levels.len()];
        codes.iter().for_each(|code| counts[code.unwrap_or(missing)] += 1);
        let commonest = (0..counts.len()).rev().max_by_key(|&code| counts[code]).unwrap_or(0);
        Ok(Self { column: column.to_owned(), levels, commonest })
    }

    /// Each row's level, unless training did not show it.
    fn codes(&self, context: &Table) -> Result<Vec<Option<usize>>, StudyError> {
        let keys: Vec<String> = self.levels.iter().map(|level| Factor::key(level)).collect();
        let position = |level: &str| {
            let key = Factor::key(level);
            keys.iter().position(|other| *other == key)
        };
        let found = context.factor(&self.column)?;
        let (positions, missing): (Vec<_>, _) =
            (found.levels.iter().map(|level| position(level)).collect(), position(UNKNOWN));
        Ok(found.codes.iter().map(|code| code.map_or(missing, |code| positions[code])).collect())
    }
}

/// A table that keeps its number of rows even if it has no column.
pub(super) fn table_of(columns: Vec<(String, Vec<f64>)>, rows: usize) -> Result<FeatureTable, StudyError> {
    if columns.is_empty() {
        return Ok(FeatureTable::new([""; 0], Array2::zeros((rows, 0)))?);
    }
    Ok(FeatureTable::from_columns(columns)?)
}
