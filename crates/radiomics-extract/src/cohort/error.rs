use std::io;
use std::path::PathBuf;

use radiomics_core::{Place, TableError};
use radiomics_io::ReadTableError;

use crate::SettingsError;

/// Why a cohort as a whole cannot be extracted. A single bad case is no such error: it fails its own row.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum CohortError {
    #[error(transparent)]
    Read(#[from] ReadTableError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("{}: {source}", path.display())]
    InFile { path: PathBuf, source: Box<CohortError> },
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("the table lists no case")]
    NoCases,
    #[error(
        "the ID `{id}` is repeated, in {first} and {second}; rows may share one only as regions of one scan, so give \
         each scan its own in a column `id`, and keep the patient's in `patient_id`"
    )]
    RepeatedId { id: String, first: Place, second: Place },
    #[error("the table has a column `{name}` already, which is a feature to be extracted; remove or rename it")]
    ColumnTaken { name: String },
    #[error("the extraction was cancelled")]
    Cancelled,
    #[error("`{text}` is not a shard; write I/N with I from 1 to N, such as 2/8")]
    Shard { text: String },
    #[error("{} was made {difference} than {}; shards of one run must agree", other.display(), first.display())]
    ShardsDiffer { first: PathBuf, other: PathBuf, difference: &'static str },
    #[error("{} has been replaced since it was a shard; extract it again with --shard", table.display())]
    StaleShard { table: PathBuf },
    #[error("shard {index} of {count} was given {times} times; each is needed once")]
    ShardCount { index: usize, count: usize, times: usize },
}

impl CohortError {
    pub(super) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Io { path: path.into(), source }
    }
}
