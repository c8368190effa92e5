use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use radiomics::extract::{Cohort, CohortRun, Settings, is_feature_column};
use radiomics::study::exhibit::Content;
use radiomics::study::{Columns, Dataset, Recipe, Results, Study};
use radiomics::table::{Cell, Table, read_table, read_text, write_atomically, write_csv, write_table};
use serde::Deserialize;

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

    /// The column of patients' identifiers [default: the one headed id, patient or the like]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,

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

    /// Replace a study that was run with other settings
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(clap::Args)]
pub(super) struct OutcomeArgs {
    /// The column of follow-up times
    #[arg(long, value_name = "COLUMN")]
    pub(super) time: Option<String>,

    /// The column that says whether follow-up ended with the event
    #[arg(long, value_name = "COLUMN")]
    event: Option<String>,

    /// The column of a class with two values
    #[arg(long, value_name = "COLUMN")]
    pub(super) class: Option<String>,

    /// The value that means an event or the positive class, unless that is 1, true or yes
    #[arg(long, value_name = "VALUE")]
    positive: Option<String>,
}

impl OutcomeArgs {
    pub(super) fn check(&self) -> anyhow::Result<()> {
        if self.time.is_some() != self.event.is_some() || (self.time.is_none() && self.class.is_none()) {
            return Err(messages::usage("name the outcome with --time COLUMN --event COLUMN, or with --class COLUMN"));
        }
        Ok(())
    }

    pub(super) fn columns(&self) -> Columns {
        let Self { time, event, class, positive } = self;
        Columns {
            time: time.clone(),
            event: event.clone(),
            class: class.clone(),
            positive: positive.clone(),
            ..Columns::default()
        }
    }
}

/// The options as a file. Its paths start at its own folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct StudyFile {
    #[serde(alias = "cohort", alias = "table")]
    input: PathBuf,
    time: Option<String>,
    event: Option<String>,
    class: Option<String>,
    positive: Option<String>,
    recipe: Option<String>,
    preset: Option<String>,
    features: Vec<String>,
    clinical: Vec<String>,
    split: Option<String>,
    fold_column: Vec<String>,
    id: Option<String>,
    scanner: Option<String>,
    robustness: bool,
    retest: Vec<PathBuf>,
    times: Vec<f64>,
    seed: Option<u64>,
}

impl Args {
    /// Takes from a study file whatever the command line does not say, and returns the file's preset.
    fn complete_from_file(&mut self) -> anyhow::Result<Option<String>> {
        fn or<T>(given: &mut Vec<T>, otherwise: Vec<T>) {
            if given.is_empty() {
                *given = otherwise;
            }
        }
        let file: StudyFile = toml::from_str(&read_text(&self.input)?)?;
        ensure!(!file.input.as_os_str().is_empty(), "it has no `input`, the path of a cohort or feature table");
        let folder = self.input.parent().unwrap_or(Path::new("")).to_owned();
        let beside =
            |name: String| if Recipe::source(&name).is_ok() { name } else { folder.join(name).display().to_string() };
        for (given, otherwise) in [
            (&mut self.outcome.time, file.time),
            (&mut self.outcome.event, file.event),
            (&mut self.outcome.class, file.class),
            (&mut self.outcome.positive, file.positive),
            (&mut self.recipe, file.recipe.map(beside)),
            (&mut self.split, file.split),
            (&mut self.id, file.id),
            (&mut self.scanner, file.scanner),
        ] {
            *given = given.take().or(otherwise);
        }
        or(&mut self.features, file.features);
        or(&mut self.clinical, file.clinical);
        or(&mut self.fold_column, file.fold_column);
        or(&mut self.times, file.times);
        or(&mut self.retest, file.retest.iter().map(|path| folder.join(path)).collect());
        self.robustness |= file.robustness;
        self.seed = self.seed.or(file.seed);
        self.input = folder.join(file.input);
        Ok(file.preset)
    }

    fn study(&self) -> anyhow::Result<Study> {
        let name = self.recipe.as_deref().unwrap_or(Recipe::NAMES[0]);
        let recipe = if Path::new(name).is_file() { Recipe::read(name)? } else { Recipe::named(name)? };
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect();
        let columns = Columns {
            id: self.id.clone(),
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

pub(crate) fn run(mut args: Args, context: &Context) -> anyhow::Result<()> {
    let path = args.input.clone();
    let is_file = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let preset =
        is_file.then(|| args.complete_from_file()).transpose().with_context(|| path.display().to_string())?.flatten();
    args.outcome.check()?;
    let study = args.study()?;
    let folder = context.output.folder()?;

    let mut data = context.timings.read.time(|| Dataset::read(&args.input))?;
    let settings = lists_images(&data.table)
        .then(|| args.settings.resolve_or(preset.as_deref().or(study.recipe.preset.as_deref()).unwrap_or("ibsi")));
    let settings = settings.transpose()?;
    let record = record(&study, settings.as_ref().or(data.extraction.as_ref()))?;
    let earlier = std::fs::read_to_string(folder.join(RECORD)).ok();
    ensure!(
        args.force || earlier.is_none_or(|earlier| earlier == record),
        "{} holds a study with other settings; name another folder with -o, or replace it with --force",
        folder.display()
    );
    if let Some(settings) = settings {
        let cohort =
            Cohort::from_table(data.table, args.input.parent().unwrap_or(Path::new("")), &study.columns.outcomes())?;
        data = extract(&study, &cohort, settings, folder, context)?;
    }
    for path in &args.retest {
        data.repeats.push(context.timings.read.time(|| read_table(path))?);
    }
    conclude(&study, &data, folder, context)?;
    write_atomically(folder.join(RECORD), |file| file.write_all(record.as_bytes()))?;
    ensure!(
        data.failures.is_empty(),
        "{} of {} rows failed and were left out",
        data.failures.len(),
        data.table.row_count()
    );
    Ok(())
}

/// Whether a table is a cohort to extract. What `extract` writes names the images too, but has their features.
pub(super) fn lists_images(table: &Table) -> bool {
    let names_a_file = ["image", "mask"].iter().any(|name| table.column(name).is_ok());
    let is_extracted = table.column("region").is_ok() || !Cohort::is_cohort(table);
    names_a_file && !(is_extracted && table.names().any(is_feature_column))
}

/// The file by which a later run knows whether it would replace a different study.
const RECORD: &str = "study.settings.toml";

fn record(study: &Study, extraction: Option<&Settings>) -> anyhow::Result<String> {
    #[derive(serde::Serialize)]
    struct Record<'a> {
        seed: String,
        times: &'a [f64],
        columns: &'a Columns,
        recipe: &'a Recipe,
        extraction: Option<&'a Settings>,
    }
    let Study { recipe, columns, seed, times, .. } = study;
    Ok(toml::to_string(&Record { seed: seed.to_string(), times, columns, recipe, extraction })?)
}

pub(super) fn extract(
    study: &Study,
    cohort: &Cohort,
    settings: Settings,
    folder: &Path,
    context: &Context,
) -> anyhow::Result<Dataset> {
    let extractor = context.timings.read.time(|| study.extractor(cohort, settings))?;
    let features = context.extract(&extractor, cohort, CohortRun::default())?;
    // Kept at once, so that a study that fails further on need not extract again.
    let path = folder.join("study-features.csv");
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
        "Recipe {recipe}, judged by {validation}\n\n{}\n{sentences}\n\nThe model and results are in {folder}\n",
        aligned(&table)
    ))
}
