//! A cohort split between machines, and put together again.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use radiomics_core::{Column, Table};
use radiomics_io::write_atomically;
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::run::Finished;
use super::{CohortError, CohortFeatures};
use crate::{Extractor, FormatVersion, Settings};

/// One of N shares of a cohort, written `I/N`: every Nth row, starting with the Ith. The default is the whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Share `index` of `count`, counting from 1.
    ///
    /// # Errors
    /// Fails unless `index` is from 1 to `count`.
    pub fn new(index: usize, count: usize) -> Result<Self, CohortError> {
        let shard = Self { index, count };
        if (1..=count).contains(&index) { Ok(shard) } else { Err(CohortError::Shard { text: shard.into() }) }
    }

    pub(super) fn rows(self, row_count: usize) -> impl Iterator<Item = usize> {
        (self.index - 1..row_count).step_by(self.count)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = CohortError;

    fn from_str(text: &str) -> Result<Self, CohortError> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.ok_or_else(|| CohortError::Shard { text: text.to_owned() })?;
        Self::new(index, count)
    }
}

impl TryFrom<String> for Shard {
    type Error = CohortError;

    fn try_from(text: String) -> Result<Self, CohortError> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        format!("{}/{}", shard.index, shard.count)
    }
}

/// All that a merge needs, so that it does not depend on the format that the shard's table was written in.
#[derive(Serialize, Deserialize)]
struct ShardFile {
    format_version: FormatVersion,
    version: String,
    shard: Shard,
    settings: Settings,
    /// Every column of the whole cohort, as its name and its cells.
    cohort: Vec<(String, Vec<String>)>,
    records: Vec<Record>,
}

impl ShardFile {
    fn beside(table: &Path) -> PathBuf {
        table.with_added_extension("shard.json")
    }

    fn read(table: &Path) -> Result<Self, CohortError> {
        let path = Self::beside(table);
        let file: Self =
            fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)).map_err(CohortError::io(path))?;
        match Settings::beside(table)? {
            Some(settings) if settings != file.settings => Err(CohortError::StaleShard { table: table.to_owned() }),
            _ => Ok(file),
        }
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let differences = [
            (self.version != other.version, "by another version"),
            (self.settings != other.settings, "with other settings"),
            (self.cohort != other.cohort, "from another cohort table"),
            (self.shard.count != other.shard.count, "as one of another number of shards"),
        ];
        differences.into_iter().find_map(|(differs, difference)| differs.then_some(difference))
    }
}

impl CohortFeatures {
    /// Writes `<table>.shard.json`, from which [`Self::merge`] takes this share of the cohort.
    ///
    /// # Errors
    /// Fails if the file cannot be written.
    pub fn write_shard_beside(&self, table: impl AsRef<Path>) -> Result<(), CohortError> {
        let cells = |column: &Column| (column.name().to_owned(), column.texts().map(Into::into).collect());
        let contents = ShardFile {
            format_version: FormatVersion,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            shard: self.shard,
            settings: self.settings.clone(),
            cohort: self.cohort.columns().iter().map(cells).collect(),
            records: self.records.clone(),
        };
        let path = ShardFile::beside(table.as_ref());
        write_atomically(&path, |file| Ok(serde_json::to_writer(file, &contents)?)).map_err(CohortError::io(&path))
    }

    /// What one run over the whole cohort would have given, from the tables of its shards in any order.
    ///
    /// # Errors
    /// Fails if a shard is missing or repeated, or was made from another cohort, with other settings or by another
    /// version.
    pub fn merge(tables: &[impl AsRef<Path>]) -> Result<Self, CohortError> {
        let files = tables.iter().map(|table| ShardFile::read(table.as_ref())).collect::<Result<Vec<_>, _>>()?;
        let first = files.first().ok_or(CohortError::NoCases)?;
        if let Some((other, difference)) =
            tables.iter().zip(&files).find_map(|(table, file)| Some((table, first.difference(file)?)))
        {
            let [first, other] = [&tables[0], other].map(|table| table.as_ref().to_owned());
            return Err(CohortError::ShardsDiffer { first, other, difference });
        }
        let count = first.shard.count;
        let times_given = |index| (index, files.iter().filter(|file| file.shard.index == index).count());
        if let Some((index, times)) = (1..=count).map(times_given).find(|&(_, times)| times != 1) {
            return Err(CohortError::ShardCount { index, count, times });
        }

        let extractor = Extractor::new(first.settings.clone())?;
        let cohort = Table::new(first.cohort.iter().map(|(name, cells)| Column::text(name, cells)))?;
        let records = files.into_iter().flat_map(|file| file.shard.rows(usize::MAX).zip(file.records));
        let mut finished: Vec<_> =
            records.map(|(row, record)| (row, Finished { record, spent: Some(Default::default()) })).collect();
        finished.sort_by_key(|(row, _)| *row);
        Self::new(&extractor, &cohort, Shard::default(), finished)
    }
}
