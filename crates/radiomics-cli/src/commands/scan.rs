use std::path::{Path, PathBuf};

use anyhow::ensure;
use radiomics::io::DicomExport;

use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of DICOM files, in any arrangement
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn run(Args { folder }: Args, context: &Context) -> anyhow::Result<()> {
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
