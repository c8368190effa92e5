use std::path::PathBuf;

use radiomics::extract::CohortFeatures;

use crate::{Context, cohort};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The table of each shard, as `extract --shard` wrote it
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,

    /// Replace a table that was made with other settings
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let features = context.timings.read.time(|| CohortFeatures::merge(&args.shards))?;
    context.check_replaceable(&features.settings, args.force)?;
    cohort::report(&features);
    context.emit_features(&features)
}
