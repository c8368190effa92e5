use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use radiomics::extract::{Cohort, CohortRun, Extractor};
use radiomics::study::{Dataset, Model};

use crate::inputs::InputArgs;
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A study's model.json, a published signature in TOML, or `chen-2020`
    model: PathBuf,

    /// A cohort table with the columns `image` and `mask`, or a feature table
    input: PathBuf,

    /// When to give survival, in the unit of the study's times [default: the study's own]
    #[arg(long, value_name = "T,...", value_delimiter = ',')]
    times: Vec<f64>,

    #[command(flatten)]
    inputs: InputArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let published = args.model.to_str().filter(|_| !args.model.is_file()).and_then(Model::published);
    let model = context.timings.read.time(|| published.map_or_else(|| Model::read(&args.model), Ok))?;
    let mut data = context.timings.read.time(|| Dataset::read(&args.input))?;
    if data.lists_images() {
        data = extract(&args, &model, data, context)?;
    }
    let predictions = context.timings.compute.time(|| model.predict(&data, &args.times));
    let predictions = predictions.with_context(|| args.input.display().to_string())?;
    predictions.warnings.iter().for_each(messages::warn);
    // Extraction has reported its own failures.
    for failure in
        predictions.failures.iter().filter(|failure| data.failures.values().all(|known| *known != failure.reason))
    {
        messages::note(format_args!("error: {}: {}", failure.id, failure.reason));
    }
    context.emit(&predictions.table)?;
    let (failed, rows) = (predictions.failures.len(), predictions.table.row_count());
    ensure!(failed == 0, "{failed} of {rows} rows have no score");
    Ok(())
}

fn extract(args: &Args, model: &Model, data: Dataset, context: &Context) -> anyhow::Result<Dataset> {
    let mut settings = model.extraction().cloned().context(
        "the model does not say how its features were extracted, so it cannot score images; give it a feature table",
    )?;
    // The series that the study chose belongs to one of its own patients.
    settings.read.series = None;
    settings.read = args.inputs.image_options_over(settings.read);
    settings.mask = args.inputs.mask_options_over(settings.mask);
    let cohort =
        Cohort::from_table(data.table, args.input.parent().unwrap_or(Path::new("")), &model.outcome_columns())?;
    Ok(context.extract(&Extractor::new(settings)?, &cohort, CohortRun::default())?.into())
}
