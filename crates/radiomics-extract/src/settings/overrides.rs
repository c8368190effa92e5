//! Single settings given on top of a preset or a file.

use std::str::FromStr;

use radiomics_preprocess::Discretisation;
use radiomics_texture::Convention;
use toml::{Table, Value};

use super::{Settings, SettingsError};

/// One `KEY:VALUE` that replaces a setting, such as `discretise.bins:64` or `resample.spacing_mm:1,1,1`.
///
/// The value is TOML, in which text needs no quotes and a list needs no brackets; `none` turns a step off. On top of a
/// pyradiomics parameter file the key may be one of pyradiomics's, as in `binWidth:10`.
#[derive(Debug, Clone, PartialEq)]
pub struct Override {
    pub(super) key: String,
    pub(super) value: Value,
}

impl FromStr for Override {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let (key, value) = text.split_once([':', '=']).ok_or_else(|| SettingsError::Override { text: text.into() })?;
        Ok(Self { key: key.trim().to_owned(), value: parse_value(value.trim()) })
    }
}

fn parse_value(text: &str) -> Value {
    text.parse().unwrap_or_else(|_| match text {
        _ if text.contains(',') => Value::Array(text.split(',').map(|item| parse_value(item.trim())).collect()),
        "True" | "False" => Value::Boolean(text == "True"),
        _ => text.into(),
    })
}

impl Override {
    pub(super) fn is_none(&self) -> bool {
        self.value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("none"))
    }

    /// Whether it picks one of several methods, each with keys of its own.
    pub(super) fn picks_method(&self) -> bool {
        self.key.ends_with(".method")
    }

    pub(super) fn apply(&self, document: &mut Table) -> Result<(), SettingsError> {
        let mut path = self.key.split('.');
        let last = path.next_back().unwrap_or_default();
        let table = path.try_fold(document, |table, key| {
            let inner = table.entry(key).or_insert_with(|| Table::new().into()).as_table_mut();
            inner.ok_or_else(|| SettingsError::invalid(&self.key, format!("`{key}` has no keys of its own")))
        })?;
        if self.picks_method() && table.get(last) != Some(&self.value) {
            table.clear();
        }
        match table.get(last) {
            Some(Value::Table(_) | Value::Integer(_) | Value::Float(_)) if self.is_none() => table.remove(last),
            // An empty list of maps is not written.
            held if !self.value.is_array() && (held.is_some_and(Value::is_array) || self.key == "maps") => {
                table.insert(last.into(), vec![self.value.clone()].into())
            }
            _ => table.insert(last.into(), self.value.clone()),
        };
        Ok(())
    }
}

impl Settings {
    /// What goes without saying: a width or a number of bins picks its method, and under pyradiomics's convention a
    /// step that is new follows that convention.
    pub(super) fn implied_by(&self, overrides: &[Override]) -> Result<Vec<Override>, SettingsError> {
        let sets = |key: &str| overrides.iter().any(|item| item.key == key);
        let is_pyradiomics = self.convention == Convention::Pyradiomics;
        let mut implied = Vec::new();
        if sets("discretise.width") && !matches!(self.discretise, Discretisation::FixedBinSize { .. }) {
            implied.push("discretise.method:fixed_bin_size");
            implied.extend(is_pyradiomics.then_some("discretise.origin:multiple"));
        }
        let is_bounded = sets("discretise.bounds");
        if sets("discretise.bins") && !is_bounded && matches!(self.discretise, Discretisation::FixedBinSize { .. }) {
            implied.push("discretise.method:fixed_bin_number");
            implied.extend(is_pyradiomics.then_some("discretise.edges:pyradiomics"));
        }
        let mut implied = implied.into_iter().map(str::parse).collect::<Result<Vec<Override>, _>>()?;
        if sets("resample.spacing_mm") && is_pyradiomics && self.resample.is_none() {
            let mut theirs =
                Self::from_pyradiomics("setting: {resampledPixelSpacing: [1, 1, 1]}", &[])?.to_document()?;
            implied.extend(theirs.remove("resample").map(|value| Override { key: "resample".into(), value }));
        }
        Ok(implied)
    }
}
