use std::path::{Path, PathBuf};

use radiomics::extract::{Case, Cohort, CohortRun, Extractor, Shard};

use crate::inputs::has_extension;
use crate::settings::SettingsArgs;
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A scan (a file or a DICOM folder), or a cohort table with the columns `image` and `mask`
    #[arg(value_name = "IMAGE|COHORT")]
    input: PathBuf,

    /// The scan's mask, structure set or segmentation
    mask: Option<PathBuf>,

    /// A mask of what no ring may hold
    #[arg(long, value_name = "MASK", requires = "mask")]
    exclude: Option<PathBuf>,

    /// Do only share I of N of a cohort; `radiomics merge` joins the shares
    #[arg(long, value_name = "I/N", conflicts_with = "mask")]
    shard: Option<Shard>,

    /// Replace a table that was made with other settings
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: SettingsArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let extractor = context.timings.read.time(|| anyhow::Ok(Extractor::new(args.settings.resolve()?)?))?;
    context.check_replaceable(extractor.settings(), args.force)?;
    let is_table = has_extension(&args.input, &["csv", "tsv", "txt", "xlsx"]);
    match args.settings.inputs.mask_path(&args.input, args.mask.as_deref()) {
        Some(mask) if args.mask.is_some() || !is_table => one_case(&args, mask, &extractor, context),
        None if !is_table && radiomics::io::ImageFile::open(&args.input, &extractor.settings().read).is_ok() => {
            Err(messages::usage(format_args!("{} is a scan; name its mask after it", args.input.display())))
        }
        _ => cohort(&args, &extractor, context),
    }
}

fn one_case(args: &Args, mask: &Path, extractor: &Extractor, context: &Context) -> anyhow::Result<()> {
    let mut case = Case::new(&args.input, mask);
    case.exclude.clone_from(&args.exclude);
    let features = context.extract(extractor, &Cohort::from_iter([case]), CohortRun::default())?;
    match features.failures.len() {
        failed if failed == features.table.row_count() => Err(messages::AlreadyReported.into()),
        _ => context.emit_features(&features),
    }
}

fn cohort(args: &Args, extractor: &Extractor, context: &Context) -> anyhow::Result<()> {
    let out = context.output_file();
    if args.shard.is_some() && out.is_none() {
        return Err(messages::usage("a shard is kept for merging, so it needs -o FILE"));
    }
    let cohort = context.timings.read.time(|| Cohort::read(&args.input))?;
    let journal = out.map(|out| out.with_added_extension("progress"));
    let run = CohortRun::default().with_shard(args.shard.unwrap_or_default());
    let features =
        context.extract(extractor, &cohort, journal.as_deref().map_or(run, |path| run.with_journal(path)))?;
    if let Some((out, _)) = out.zip(args.shard) {
        context.timings.write.time(|| features.write_shard_beside(out))?;
    }
    context.emit_features(&features)
}
