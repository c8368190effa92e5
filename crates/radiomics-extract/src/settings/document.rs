//! Settings to and from text and files.

use std::path::{Path, PathBuf};

use radiomics_io::{read_text, write_atomically};
use serde::Deserialize;
use serde::de::Deserializer;

use super::pyradiomics::Parameters;
use super::{Override, Settings, SettingsError};

impl Settings {
    /// Reads our own TOML, or a pyradiomics parameter file if the name ends in `.yaml`, `.yml` or `.json`, and puts
    /// the overrides on top.
    ///
    /// # Errors
    /// Names the file and the key at fault, and suggests the nearest key for an unknown one.
    pub fn read(path: impl AsRef<Path>, overrides: &[Override]) -> Result<Self, SettingsError> {
        let path = path.as_ref();
        let in_file = |source| SettingsError::InFile { path: path.to_owned(), source: Box::new(source) };
        let text = read_text(path).map_err(|error| in_file(error.into()))?;
        // A failed export leaves such a file, and the defaults would be a wrong guess at what it should have held.
        if text.trim().is_empty() {
            return Err(in_file(SettingsError::Empty));
        }
        let extension = path.extension().unwrap_or_default();
        if ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            Self::from_pyradiomics(&text, overrides).map_err(in_file)
        } else {
            Self::from_toml(&text).map_err(in_file)?.with(overrides)
        }
    }

    /// Parses settings in our own TOML.
    ///
    /// # Errors
    /// Names the key at fault, and suggests the nearest key for an unknown one.
    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        let document: toml::Table = text.parse().map_err(|error| SettingsError::Syntax(format!("{error}")))?;
        checked(document)
    }

    /// Parses a pyradiomics parameter file, in YAML or JSON, which also selects pyradiomics's conventions and column
    /// names. The overrides may have pyradiomics's keys or ours.
    ///
    /// # Errors
    /// Names the key at fault, and suggests the nearest key for an unknown one.
    pub fn from_pyradiomics(text: &str, overrides: &[Override]) -> Result<Self, SettingsError> {
        let ours = Self::default().to_document()?;
        let is_ours = |item: &Override| item.key.contains('.') || ours.contains_key(&item.key);
        let (ours, theirs): (Vec<_>, Vec<_>) = overrides.iter().cloned().partition(is_ours);
        Parameters::parse(text, &theirs)?.into_settings()?.with(&ours)
    }

    /// These settings with some of them replaced.
    ///
    /// # Errors
    /// Fails for an unknown key, or a value that its setting cannot have.
    pub fn with(self, overrides: &[Override]) -> Result<Self, SettingsError> {
        if overrides.is_empty() {
            return Ok(self);
        }
        let mut document = self.to_document()?;
        let implied = self.implied_by(overrides)?;
        let (methods, others): (Vec<_>, Vec<_>) = implied.iter().chain(overrides).partition(|item| item.picks_method());
        methods.into_iter().chain(others).try_for_each(|item| item.apply(&mut document))?;
        checked(document)
    }

    /// Every setting as TOML, defaults included.
    ///
    /// # Errors
    /// Fails for a whole number too large for TOML.
    pub fn to_toml(&self) -> Result<String, SettingsError> {
        toml::to_string(self).map_err(|error| SettingsError::Syntax(error.to_string()))
    }

    pub(super) fn to_document(&self) -> Result<toml::Table, SettingsError> {
        toml::Table::try_from(self).map_err(|error| SettingsError::Syntax(error.to_string()))
    }

    /// The settings that a feature table was made with, if they lie beside it in `<table>.settings.toml`.
    ///
    /// # Errors
    /// Fails if that file is there but cannot be read.
    pub fn beside(table: impl AsRef<Path>) -> Result<Option<Self>, SettingsError> {
        let path = sidecar(table.as_ref());
        path.exists().then(|| Self::read(path, &[])).transpose()
    }

    /// Removes `<table>.settings.toml`, if it is there.
    ///
    /// # Errors
    /// Fails if the file cannot be removed.
    pub fn remove_beside(table: impl AsRef<Path>) -> Result<(), SettingsError> {
        let path = sidecar(table.as_ref());
        if path.exists() {
            std::fs::remove_file(path)?;
        }
        Ok(())
    }

    /// Writes `<table>.settings.toml`, with every setting and the version of this library.
    ///
    /// # Errors
    /// Fails if the file cannot be written.
    pub fn write_beside(&self, table: impl AsRef<Path>) -> Result<(), SettingsError> {
        let text = format!("# Extracted by radiomics {}\n{}", env!("CARGO_PKG_VERSION"), self.to_toml()?);
        Ok(write_atomically(sidecar(table.as_ref()), |file| file.write_all(text.as_bytes()))?)
    }
}

fn sidecar(table: &Path) -> PathBuf {
    table.with_added_extension("settings.toml")
}

/// Deserialises with errors that name the key.
pub(super) fn checked<'a, T: Deserialize<'a>>(document: impl Deserializer<'a>) -> Result<T, SettingsError> {
    serde_path_to_error::deserialize(document).map_err(|error| SettingsError::from_serde(&error))
}
