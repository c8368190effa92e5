//! What recipes, models and signatures have in common as files.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::StudyError;

/// The version of every format that this crate writes.
pub(crate) const FORMAT_VERSION: u32 = 1;

pub(crate) fn format_version() -> u32 {
    FORMAT_VERSION
}

/// Read first and alone, because a later format may differ in everything else.
#[derive(Deserialize)]
struct Versioned {
    #[serde(default = "format_version")]
    format_version: u32,
}

pub(crate) fn from_toml<T: DeserializeOwned>(what: &'static str, text: &str) -> Result<T, StudyError> {
    check_version(what, toml::from_str(text).map_err(malformed(what))?)?;
    toml::from_str(text).map_err(malformed(what))
}

pub(crate) fn from_json<T: DeserializeOwned>(what: &'static str, text: &str) -> Result<T, StudyError> {
    check_version(what, serde_json::from_str(text).map_err(malformed(what))?)?;
    serde_json::from_str(text).map_err(malformed(what))
}

fn check_version(what: &'static str, Versioned { format_version: found }: Versioned) -> Result<(), StudyError> {
    if found == FORMAT_VERSION { Ok(()) } else { Err(StudyError::Version { what, found, known: FORMAT_VERSION }) }
}

pub(crate) fn malformed<E: ToString>(what: &'static str) -> impl Fn(E) -> StudyError {
    move |error| StudyError::Format { what, reason: error.to_string() }
}

/// Parses a text file, naming it in any error.
pub(crate) fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, StudyError>) -> Result<T, StudyError> {
    let parsed = radiomics_io::read_text(path).map_err(StudyError::from).and_then(|text| parse(&text));
    parsed.map_err(|error| StudyError::File { path: path.to_owned(), source: Box::new(error) })
}
