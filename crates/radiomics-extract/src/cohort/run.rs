//! Extracting the cases of a cohort side by side.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::journal::Journal;
use super::record::Record;
use super::{Cohort, CohortError, CohortFeatures, Notice, Shard};
use crate::{Case, Extractor};

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The cases finished, whether or not they failed.
    pub done: usize,
    /// The cases of this run.
    pub total: usize,
}

/// How to run a cohort. The default does all of it, silently, and keeps nothing on disk.
#[derive(Clone, Copy, Default)]
pub struct CohortRun<'a> {
    progress: Option<&'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)>,
    journal: Option<&'a Path>,
    shard: Shard,
}

impl<'a> CohortRun<'a> {
    /// Calls `progress` after each case, from any thread. If it breaks, no further case is started.
    #[must_use]
    pub fn with_progress(self, progress: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Records each finished case in a file. A later run redoes only the cases that failed, and those whose files or
    /// settings have changed.
    #[must_use]
    pub fn with_journal(self, journal: &'a Path) -> Self {
        Self { journal: Some(journal), ..self }
    }

    /// Does only one share of the cases.
    #[must_use]
    pub fn with_shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }
}

/// One case's result, and what it cost.
pub(super) struct Finished {
    pub(super) record: Record,
    /// The time spent reading and computing, unless the journal had the result.
    pub(super) spent: Option<[Duration; 2]>,
}

impl Extractor {
    /// A row of features for each region of each case. A case that fails has a row too, and stops no other.
    ///
    /// No more cases are in memory than there are threads, and the result is the same for any number of them.
    ///
    /// # Errors
    /// Fails if the run is cancelled, its journal cannot be written, or the table has a feature's column already.
    pub fn extract_cohort(&self, cohort: &Cohort, run: CohortRun<'_>) -> Result<CohortFeatures, CohortError> {
        if let Some(name) = cohort.table().names().find(|name| self.columns().iter().any(|column| column == name)) {
            return Err(CohortError::ColumnTaken { name: name.to_owned() });
        }
        let io_error = |error| CohortError::io(run.journal.unwrap_or(Path::new("")))(error);
        let journal = run.journal.map(|path| Journal::open(path, self.settings())).transpose().map_err(io_error)?;
        let rows: Vec<usize> = run.shard.rows(cohort.cases().len()).collect();
        let (started, done, stopped) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));

        let finish = |row: usize| {
            let finished = self.finish(&cohort.cases()[row], journal.as_ref()).map_err(io_error)?;
            let progress = Progress { done: done.fetch_add(1, Relaxed) + 1, total: rows.len() };
            match run.progress.map(|report| report(progress)) {
                Some(ControlFlow::Break(())) => Err(CohortError::Cancelled),
                _ => Ok((row, finished)),
            }
        };
        // One task for each case would let a thread that waits inside a case start another, without limit.
        let workers = (0..rayon::current_num_threads().min(rows.len())).into_par_iter().with_max_len(1);
        let results = workers.flat_map_iter(|_| {
            let next_row = || rows.get(started.fetch_add(1, Relaxed)).copied().filter(|_| !stopped.load(Relaxed));
            std::iter::from_fn(next_row).map(|row| finish(row).inspect_err(|_| stopped.store(true, Relaxed)))
        });
        let mut finished: Vec<_> = results.collect::<Result<_, _>>()?;
        finished.sort_by_key(|(row, _)| *row);
        let mut features = CohortFeatures::new(self, cohort.table(), run.shard, finished)?;
        features.warnings.extend(cohort.doubts.iter().cloned().map(Notice::of_cohort));
        Ok(features)
    }

    fn finish(&self, case: &Case, journal: Option<&Journal>) -> std::io::Result<Finished> {
        let Some(journal) = journal else { return Ok(self.read_and_extract(case)) };
        let key = Journal::key(case);
        if let Some(record) = journal.get(&key) {
            return Ok(Finished { record: record.clone(), spent: None });
        }
        let finished = self.read_and_extract(case);
        if !finished.record.has_failed() {
            journal.add(&key, &finished.record)?;
        }
        Ok(finished)
    }

    fn read_and_extract(&self, case: &Case) -> Finished {
        let start = Instant::now();
        let loaded = self.read(case);
        let reading = start.elapsed();
        let record = loaded.and_then(|loaded| Ok(Record::new(&loaded, self.extract_case(&loaded)?)));
        Finished { record: record.unwrap_or_else(Record::failure), spent: Some([reading, start.elapsed() - reading]) }
    }
}
