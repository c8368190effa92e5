mod file;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use clap::FromArgMatches;
use radiomics::extract::{Cohort, CohortRun, Settings};
use radiomics::report::Report;
use radiomics::study::exhibit::Content;
use radiomics::study::{Columns, Dataset, Recipe, Results, Study};
use radiomics::table::{Cell, Table, read_table, write_atomically, write_csv, write_table};

use super::analysis::OutcomeArgs;
use crate::inputs::has_extension;
use crate::output::Format;
use crate::render::aligned;
use crate::settings::SettingsArgs;
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A cohort table with the columns `image` and `mask`, a feature table, or a TOML file of these options
    input: PathBuf,

    #[command(flatten)]
    outcome: OutcomeArgs,

    /// A recipe's name or file; `radiomics recipe` lists them [default: lasso]
    #[arg(long, value_name = "NAME|FILE")]
    recipe: Option<String>,

    /// The columns to model, as names or patterns [default: all that are named like a feature]
    #[arg(long, value_name = "GLOB,...", value_delimiter = ',')]
    features: Vec<String>,

    /// Clinical columns, for a baseline and for combined models
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    clinical: Vec<String>,

    /// Fit on the rows that this column marks `train`, and report each other value as a cohort
    #[arg(long, value_name = "COLUMN")]
    split: Option<String>,

    /// Validate with the folds in these columns, one for each repeat
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "split")]
    fold_column: Vec<String>,

    /// Remove the effects of the scanners or sites in this column by ComBat
    #[arg(long, value_name = "COLUMN")]
    scanner: Option<String>,

    /// Perturb masks and images, and drop the features that change
    #[arg(long)]
    robustness: bool,

    /// Drop the features that differ in this second measurement; may be repeated
    #[arg(long, value_name = "TABLE")]
    retest: Vec<PathBuf>,

    /// When to predict and calibrate survival [default: the lower quartile and median of follow-up]
    #[arg(long, value_name = "T,...", value_delimiter = ',')]
    times: Vec<f64>,

    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Replace a study of another table, or with other settings
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: SettingsArgs,
}

impl Args {
    /// The arguments that these words would be on the command line.
    pub(super) fn from_words(words: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        Self::from_arg_matches(&Self::parser().try_get_matches_from(words)?)
    }

    fn parser() -> clap::Command {
        <Self as clap::Args>::augment_args(clap::Command::new("study").no_binary_name(true))
    }

    fn study(&self) -> anyhow::Result<Study> {
        let name = self.recipe.as_deref().unwrap_or(Recipe::NAMES[0]);
        let recipe = if Path::new(name).is_file() { Recipe::read(name)? } else { Recipe::named(name)? };
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect();
        let columns = Columns {
            features: trimmed(&self.features),
            clinical: trimmed(&self.clinical),
            split: self.split.clone(),
            folds: trimmed(&self.fold_column),
            scanner: self.scanner.clone(),
            ..self.outcome.columns()
        };
        let mut study = Study::new(if self.robustness { recipe.with_robustness() } else { recipe }, columns);
        (study.seed, study.times) = (self.seed.unwrap_or_default(), self.times.clone());
        Ok(study)
    }
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let is_file = has_extension(&args.input, &["toml"]);
    let args = if is_file { file::read(&args.input).with_context(|| args.input.display().to_string())? } else { args };
    args.outcome.check()?;
    carry_out(&args, context.output.folder()?, context)
}

pub(super) fn carry_out(args: &Args, folder: &Path, context: &Context) -> anyhow::Result<()> {
    let study = args.study()?;
    let mut data = context.timings.read.time(|| Dataset::read(&args.input))?;
    let repeats = context.timings.read.time(|| args.retest.iter().map(read_table).collect::<Result<Vec<_>, _>>())?;
    let preset = study.recipe.preset.as_deref().unwrap_or("ibsi");
    let settings = data.lists_images().then(|| args.settings.resolve_or(preset)).transpose()?;
    if settings.is_none() && args.settings.resolve()? != Settings::default() {
        messages::warn("the table holds features already, so the settings for extracting them are not used");
    }

    let record = record(args, &study, settings.as_ref().or(data.extraction.as_ref()))?;
    let is_same = || std::fs::read_to_string(folder.join(RECORD)).is_ok_and(|earlier| earlier == record);
    let is_taken = ["model.json", "results.json"].iter().any(|name| folder.join(name).exists());
    ensure!(
        args.force || !is_taken || is_same(),
        "{} holds a study of other data or settings; name another folder with -o, or replace it with --force",
        folder.display()
    );
    let features = folder.join(FEATURES);
    let is_foreign = settings.is_some() && features.exists() && Settings::beside(&features)?.is_none();
    ensure!(
        !is_foreign,
        "{} is in the way of the study's features; move it, or name another folder",
        features.display()
    );
    let in_input = |error: anyhow::Error| error.context(args.input.display().to_string());
    if let Some(settings) = settings {
        let images = args.input.parent().unwrap_or(Path::new(""));
        let cohort = Cohort::from_table(data.table, images, &study.columns.outcomes()).map_err(anyhow::Error::from);
        data = cohort.and_then(|cohort| extract(&study, &cohort, settings, folder, context)).map_err(in_input)?;
    }
    data.repeats.extend(repeats);
    conclude(&study, &data, folder, context).map_err(in_input)?;
    write_atomically(folder.join(RECORD), |file| file.write_all(record.as_bytes()))?;
    let (failed, rows) = (data.failures.len(), data.table.row_count());
    ensure!(failed == 0, "{failed} of {rows} rows failed and were left out");
    Ok(())
}

/// The file by which a later run knows whether it would replace a different study.
const RECORD: &str = "study.settings.toml";
const FEATURES: &str = "study-features.csv";

fn record(args: &Args, study: &Study, extraction: Option<&Settings>) -> anyhow::Result<String> {
    #[derive(serde::Serialize)]
    struct Record<'a> {
        format_version: u32,
        seed: String,
        input: String,
        retests: Vec<String>,
        times: &'a [f64],
        columns: &'a Columns,
        recipe: &'a Recipe,
        extraction: Option<&'a Settings>,
    }
    let located = |path: &PathBuf| path.canonicalize().as_ref().unwrap_or(path).display().to_string();
    let Study { recipe, columns, seed, times, .. } = study;
    Ok(toml::to_string(&Record {
        format_version: 1,
        seed: seed.to_string(),
        input: located(&args.input),
        retests: args.retest.iter().map(located).collect(),
        times,
        columns,
        recipe,
        extraction,
    })?)
}

fn extract(
    study: &Study,
    cohort: &Cohort,
    settings: Settings,
    folder: &Path,
    context: &Context,
) -> anyhow::Result<Dataset> {
    let extractor = context.timings.read.time(|| study.extractor(cohort, settings))?;
    let features = context.extract(&extractor, cohort, CohortRun::default())?;
    // Kept at once, so that a study that fails further on need not extract again.
    let path = folder.join(FEATURES);
    Settings::remove_beside(&path)?;
    context.timings.write.time(|| write_table(&features.table, &path))?;
    features.settings.write_beside(&path)?;
    Ok(context.timings.compute.time(|| study.dataset(cohort, &extractor, features))?)
}

/// Runs the study, writes its files and prints its summary.
pub(super) fn conclude(study: &Study, data: &Dataset, folder: &Path, context: &Context) -> anyhow::Result<()> {
    let findings = context.timings.compute.time(|| study.run(data))?;
    context.timings.write.time(|| findings.write(folder))?;
    let results = &findings.results;
    for kept in context.timings.write.time(|| Report::new(results).write(folder))? {
        messages::note(format_args!("note: a file of yours was in the report's way, and is now {}", kept.display()));
    }
    remark(results);
    let mut printed = Vec::new();
    match context.output.format() {
        Format::Table => printed = summary(results, folder)?.into_bytes(),
        Format::Json => printed = serde_json::to_vec_pretty(results)?,
        Format::Csv => {
            let performance = results.exhibits.iter().find(|exhibit| exhibit.name == "performance");
            if let Some(Content::Table(table)) = performance.map(|exhibit| &exhibit.content) {
                write_csv(table, &mut printed)?;
            }
        }
    }
    // The results are on disk by now, so a reader that has gone away loses nothing.
    let _ = std::io::stdout().write_all(&printed);
    Ok(())
}

fn remark(results: &Results) {
    const LISTED: usize = 20;
    if !results.unused_columns.is_empty() {
        let names = &results.unused_columns[..results.unused_columns.len().min(LISTED)];
        let more = if names.len() < results.unused_columns.len() { ", ..." } else { "" };
        messages::note(format_args!("note: columns not modelled: {}{more}", names.join(", ")));
    }
    for excluded in &results.flow.excluded {
        messages::note(format_args!("note: {} is left out: {}", excluded.id, excluded.reason));
    }
    for left_out in &results.left_out {
        messages::note(format_args!("note: {} is left out: {}", left_out.what, left_out.reason));
    }
    results.warnings.iter().for_each(messages::warn);
}

fn summary(results: &Results, folder: &Path) -> anyhow::Result<String> {
    let rows = results.performances.iter().map(|performance| {
        let names = [Cell::from(performance.model.as_str()), performance.cohort.as_str().into()];
        let limits = format!("{:.3} to {:.3}", performance.lower, performance.upper);
        let measured = [performance.metric.to_string(), format!("{:.3}", performance.estimate), limits].map(Cell::from);
        names.into_iter().chain([performance.patients, performance.events].map(Cell::from)).chain(measured)
    });
    let table =
        Table::from_rows(["model", "held out", "patients", "events", "metric", "estimate", "95% interval"], rows)?;
    let (recipe, validation, folder) = (&results.recipe, &results.validation, folder.display());
    let sentences = results.summary.join("\n");
    Ok(format!(
        "Recipe {recipe}, judged by {validation}\n\n{}\n{sentences}\n\nOpen {} in {folder}, beside the model and results\n",
        aligned(&table),
        Report::PAGE
    ))
}
