use std::collections::HashSet;
use std::path::PathBuf;

use radiomics::extract::Settings;
use radiomics::filter::{Filter, Source};
use radiomics::io::ImageFile;
use radiomics::ndarray::Array3;
use radiomics::preprocess::Resampler;
use radiomics::{Grid, Image, Patch, Region, VoxelType};

use crate::image_folder::{ImageFolder, file_name};
use crate::settings::SettingsArgs;
use crate::{Context, messages};

const NO_FILTER: &str = "the settings hold no filter; name a file that has one with -p, or give one, such as \
    -s 'images:{filter = {type = \"log\", sigma_mm = 1.5}}'";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan: a file or a DICOM folder
    image: PathBuf,

    /// Replace images that were made with other settings
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: SettingsArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let settings = args.settings.resolve()?;
    let filters = named_filters(&settings)?;
    anyhow::ensure!(settings.convert.is_none(), "`filter` cannot convert intensities; add -s convert:none");
    let folder = ImageFolder::new(context.output.folder()?, "filter", &settings, args.force)?;
    let timings = &context.timings;

    let file = timings.read.time(|| ImageFile::open(&args.image, &settings.read))?;
    file.warnings().iter().for_each(messages::warn);
    let image = timings.read.time(|| file.read())?;
    let (patch, voxel_type) = timings.compute.time(|| unfiltered(&image, &settings))?;
    let region = everything(patch.grid())?;
    let source = Source::new(&patch).with_voxel_type(voxel_type).with_region(&region);

    // Every filter is checked against the image before any file is written.
    let responses = filters.iter().map(|(filter, _)| filter.responses(source, patch.bounds()));
    let responses = responses.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
    let names: Vec<&String> = filters.iter().flat_map(|(_, names)| names).collect();
    for (response, name) in responses.zip(&names) {
        let filtered = Image::from(timings.compute.time(|| response.compute())?);
        timings.write.time(|| folder.write(file_name(name).as_ref(), &filtered))?;
    }
    folder.finish(names.len(), "filtered images")
}

/// Each distinct filter of the settings, with the names of its responses.
fn named_filters(settings: &Settings) -> anyhow::Result<Vec<(&Filter, Vec<String>)>> {
    let (mut filters, mut taken) = (Vec::new(), HashSet::new());
    for (filter, image) in settings.images.iter().filter_map(|image| image.filter.as_ref().zip(Some(image))) {
        if filters.iter().all(|&(earlier, _)| earlier != filter) {
            let names = image.prefixes(settings.naming);
            if let Some(name) = names.iter().find(|&name| !taken.insert(file_name(name))) {
                anyhow::bail!("two filters would both write {name}; run them one at a time, into different folders");
            }
            filters.push((filter, names));
        }
    }
    if filters.is_empty() { Err(messages::usage(NO_FILTER)) } else { Ok(filters) }
}

/// The whole scan, z-scored and resampled as the settings ask, and the pixel type that it then has.
fn unfiltered(image: &Image, settings: &Settings) -> anyhow::Result<(Patch, VoxelType)> {
    let (grid, region) = (image.grid(), everything(image.grid())?);
    let resampler = settings.resample.as_ref().map(|resampling| resampling.plan(grid, &region)).transpose()?;
    let resampler = resampler.unwrap_or_else(|| Resampler::onto(*grid));
    let bounds = resampler.grid().bounds();
    Ok(match settings.z_score {
        Some(z_score) => (resampler.z_scored_patch(image, &z_score.measure(image, &region)?, bounds)?, VoxelType::F64),
        None => (resampler.patch(image, bounds)?, Resampler::stored_type(image)),
    })
}

fn everything(grid: &Grid) -> anyhow::Result<Region> {
    Ok(Region::new(*grid, Array3::from_elem(grid.bounds().shape(), true).view())?)
}
