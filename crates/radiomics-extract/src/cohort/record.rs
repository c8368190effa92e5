//! The result of one case, in the form in which it is kept on disk.

use std::collections::BTreeMap;

use radiomics_core::{Cell, GeometryError};
use radiomics_io::NamedRegion;
use serde::{Deserialize, Serialize};

use crate::{ExtractError, Features, LoadedCase};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) spacing_mm: Option<[f64; 3]>,
    pub(super) warnings: Vec<String>,
    /// At least one.
    pub(super) rows: Vec<Row>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Row {
    pub(super) region: String,
    pub(super) diagnostics: Vec<(String, Value)>,
    /// Empty unless the region was measured.
    pub(super) values: Vec<Option<f64>>,
    pub(super) error: Option<String>,
}

/// A [`Cell`] that serde can store.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Value {
    Number(Option<f64>),
    Text(String),
}

impl Value {
    pub(super) fn cell(&self) -> Cell<'_> {
        match self {
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

impl Record {
    pub(super) fn failure(error: impl ToString) -> Self {
        let row = Row { error: Some(error.to_string()), ..Row::default() };
        Self { spacing_mm: None, warnings: Vec::new(), rows: vec![row] }
    }

    pub(super) fn new(case: &LoadedCase, results: Vec<Result<Features, ExtractError>>) -> Self {
        let warnings = case.warnings.iter().map(ToString::to_string).collect();
        let mut record = Self { spacing_mm: Some(case.image.grid().spacing_mm()), warnings, rows: Vec::new() };
        for (region, result) in case.regions.iter().zip(results) {
            record.push(region, result);
        }
        record
    }

    fn push(&mut self, region: &NamedRegion, result: Result<Features, ExtractError>) {
        let mut row = Row { region: region.to_string(), ..Row::default() };
        match result {
            // Structure sets often hold regions that nobody drew. They are reported, but nothing has gone wrong.
            Err(empty @ ExtractError::Geometry(GeometryError::EmptyRegion)) if region.region.is_none() => {
                self.warnings.push(format!("{region}: {empty}"));
            }
            Err(error) => row.error = Some(error.to_string()),
            Ok(features) => {
                let warnings = features.warnings.iter().map(ToString::to_string).chain(undefined(&features));
                self.warnings.extend(warnings.map(|warning| format!("{region}: {warning}")));
                row.values = features.values.iter().map(|value| value.ok()).collect();
                row.diagnostics = features.diagnostics.into_iter().map(|(name, cell)| (name, stored(cell))).collect();
            }
        }
        self.rows.push(row);
    }

    pub(super) fn has_failed(&self) -> bool {
        self.rows.iter().any(|row| row.error.is_some())
    }
}

fn stored(cell: Cell<'_>) -> Value {
    match cell {
        Cell::Missing => Value::Number(None),
        Cell::Number(number) => Value::Number(Some(number)),
        Cell::Text(text) => Value::Text(text.into_owned()),
    }
}

/// One line for each reason that features have no value.
fn undefined(features: &Features) -> impl Iterator<Item = String> {
    let mut columns_by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (column, reason) in features.iter().filter_map(|(column, value)| Some((column, value.err()?))) {
        columns_by_reason.entry(reason.0).or_default().push(column);
    }
    columns_by_reason.into_iter().map(|(reason, columns)| match columns[..] {
        [only] => format!("{only} is undefined: {reason}"),
        _ => format!("{} and {} more are undefined: {reason}", columns[0], columns.len() - 1),
    })
}
