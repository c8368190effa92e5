//! A file of finished cases, from which an interrupted run continues.
//!
//! Its first line stands for the settings and the library's version, and each later line is one case. Lines are only
//! ever added, so a kill or a full disk can spoil none but the last.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use radiomics_io::source_files;
use sha1::{Digest, Sha1};

use super::record::Record;
use crate::{Case, Settings};

pub(super) struct Journal {
    file: Mutex<File>,
    finished: HashMap<String, Record>,
}

impl Journal {
    /// Keeps the whole lines of a journal with these settings, and starts any other afresh.
    pub(super) fn open(path: &Path, settings: &Settings) -> io::Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another extraction is writing to the same place"));
        }
        let header = serde_json::to_string(&("radiomics", env!("CARGO_PKG_VERSION"), settings))?;
        let mut lines = BufReader::new(&file).split(b'\n').map_while(Result::ok);
        let (mut finished, mut whole_bytes) = (HashMap::new(), 0);
        if lines.next().is_some_and(|first| first == header.as_bytes()) {
            whole_bytes = header.len();
            for line in lines {
                let Ok((key, record)) = serde_json::from_slice(&line) else { break };
                finished.insert(key, record);
                whole_bytes += 1 + line.len();
            }
        }
        file.set_len(whole_bytes as u64)?;
        if whole_bytes == 0 {
            file.write_all(header.as_bytes())?;
        }
        Ok(Self { file: Mutex::new(file), finished })
    }

    /// What stands for a case as its files are now: a change to any of them gives another key.
    pub(super) fn key(case: &Case) -> String {
        let files = [&case.image, &case.mask].into_iter().chain(&case.exclude).flat_map(source_files);
        let stamp = |path| {
            (fs::metadata(&path).ok().map(|file| (file.len(), file.modified().ok())), fs::canonicalize(path).ok())
        };
        let choices = (&case.series, &case.roi, case.label, case.layer);
        base16ct::lower::encode_string(&Sha1::digest(format!("{:?}", (choices, files.map(stamp).collect::<Vec<_>>()))))
    }

    pub(super) fn get(&self, key: &str) -> Option<&Record> {
        self.finished.get(key)
    }

    pub(super) fn add(&self, key: &str, record: &Record) -> io::Result<()> {
        let line = format!("\n{}", serde_json::to_string(&(key, record))?);
        self.file.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes())
    }
}
