//! Where results go, and in which format.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use clap::ArgMatches;
use radiomics::table::{Table, write_atomically, write_csv, write_table};
use serde::Serialize;

use crate::inputs::has_extension;
use crate::render::{JsonRows, aligned};
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Output {
    /// Write here instead of to standard output
    #[arg(short = 'o', long = "out", value_name = "PATH", global = true, help_heading = "General")]
    pub(crate) path: Option<PathBuf>,

    /// Format of the result [default: by the extension of --out, else table]
    #[arg(short, long, global = true, help_heading = "General")]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Aligned and rounded, to read
    Table,
    /// At full precision, with tabs if --out ends in .tsv
    #[value(alias = "tsv")]
    Csv,
    /// At full precision
    Json,
}

impl Output {
    /// Refuses an `--out` that the rest of the command `line` names too, or under whose name text would not open.
    pub(crate) fn check(&self, line: &ArgMatches) -> anyhow::Result<()> {
        if self.has_extension(&["xlsx", "xls", "ods", "parquet", "gz", "zip"]) {
            return Err(messages::usage("results are not written in that format; end -o in .csv, .tsv or .json"));
        }
        let Some((_, line)) = line.subcommand() else { return Ok(()) };
        let others = line.ids().filter(|id| *id != "path").filter_map(|id| line.get_raw(id.as_str()));
        self.check_spares(others.flatten().map(Path::new))
    }

    /// Refuses an `--out` that is one of the `inputs`.
    pub(crate) fn check_spares<'a>(&self, mut inputs: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
        let Some((out, real)) = self.occupied().and_then(|out| Some((out, out.canonicalize().ok()?))) else {
            return Ok(());
        };
        let is_input = inputs.any(|input| input.canonicalize().is_ok_and(|input| input == real));
        ensure!(!is_input, "{} is an input; name another file with -o", out.display());
        Ok(())
    }

    /// `--out`, if it is a file that holds something.
    pub(crate) fn occupied(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0))
    }

    pub(crate) fn has_extension(&self, extensions: &[&str]) -> bool {
        self.path.as_deref().is_some_and(|path| has_extension(path, extensions))
    }

    pub(crate) fn format(&self) -> Format {
        let extension = self.path.as_deref().and_then(Path::extension).and_then(|extension| extension.to_str());
        let by_extension = extension.and_then(|extension| clap::ValueEnum::from_str(extension, true).ok());
        self.format.or(by_extension).unwrap_or(Format::Table)
    }

    /// `--out` for a command that writes several files, created if it is not there.
    pub(crate) fn folder(&self) -> anyhow::Result<&Path> {
        let folder =
            self.path.as_deref().ok_or_else(|| messages::usage("name a folder for the results with -o DIR"))?;
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder)
    }
}

impl Context {
    /// Hands over a result that is one table. As JSON it is a list of flat objects.
    pub(crate) fn emit(&self, table: &Table) -> anyhow::Result<()> {
        self.emit_with(&JsonRows(table), table, || aligned(table))
    }

    /// Hands over a result that has a form of its own in each format.
    pub(crate) fn emit_with(
        &self,
        json: &impl Serialize,
        csv: &Table,
        text: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        match (self.output.format(), &self.output.path) {
            (Format::Table, _) => self.write(text().as_bytes()),
            (Format::Csv, Some(path)) => Ok(self.timings.write.time(|| write_table(csv, path))?),
            (Format::Csv, None) => self.deliver(|writer| write_csv(csv, writer)),
            (Format::Json, _) => self.deliver(|writer| {
                serde_json::to_writer_pretty(&mut *writer, json)?;
                writeln!(writer)
            }),
        }
    }

    /// Hands over a result that has one form only.
    pub(crate) fn write(&self, bytes: &[u8]) -> anyhow::Result<()> {
        self.deliver(|writer| writer.write_all(bytes))
    }

    fn deliver(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
        self.timings.write.time(|| match &self.output.path {
            Some(path) => Ok(write_atomically(path, write)?),
            None => {
                let mut stdout = BufWriter::new(io::stdout().lock());
                match write(&mut stdout).and_then(|()| stdout.flush()) {
                    // A reader such as `head` has seen enough.
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                    result => result.context("cannot write to standard output"),
                }
            }
        })
    }
}
