use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use radiomics::io::DicomExport;

use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of DICOM files, in any arrangement
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Replace a table that is there already
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(Args { folder, force }: Args, context: &Context) -> anyhow::Result<()> {
    if let Some(out) = context.output.occupied().filter(|_| !force) {
        bail!(
            "{} is there already, and may hold your additions; name another file with -o, or replace it with --force",
            out.display()
        );
    }
    let export = context.timings.read.time(|| DicomExport::scan(&folder))?;
    export.failures.iter().for_each(messages::warn);
    for series in &export.without_mask {
        let (modality, description, path) = (&series.modality, &series.description, series.path.display());
        messages::note(format_args!("no mask: {modality} {description:?} ({} files) in {path}", series.file_count));
    }
    ensure!(!export.cases.is_empty(), "{}: no structure set or SEG was found with its series", folder.display());
    let table_folder = context.output.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("."));
    context.emit(&export.cohort_table(table_folder)?)
}
