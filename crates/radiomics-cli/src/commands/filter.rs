use std::collections::HashSet;
use std::path::PathBuf;

use radiomics::extract::{Naming, Settings};
use radiomics::filter::{Filter, Source};
use radiomics::io::{ImageFile, write_nifti};
use radiomics::ndarray::Array3;
use radiomics::preprocess::Resampler;
use radiomics::{Grid, Image, Patch, Region, VoxelType};

use super::maps::file_name;
use crate::settings::SettingsArgs;
use crate::{Context, messages};

const NO_FILTER: &str = "the settings hold no filter; name a file that has one with -p, or give one, such as \
    -s 'images:{filter = {type = \"log\", sigma_mm = 1.5}}'";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan: a file or a DICOM folder
    image: PathBuf,

    #[command(flatten)]
    settings: SettingsArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let settings = args.settings.resolve()?;
    let filters = named_filters(&settings)?;
    anyhow::ensure!(settings.convert.is_none(), "`filter` cannot convert intensities; add -s convert:none");
    let folder = context.output.folder()?;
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
        timings.write.time(|| write_nifti(folder.join(file_name(name)).with_added_extension("nii.gz"), &filtered))?;
    }
    messages::note(format_args!("wrote {} filtered images to {}", names.len(), folder.display()));
    Ok(())
}

/// Each distinct filter of the settings, with the names of its responses.
fn named_filters(settings: &Settings) -> anyhow::Result<Vec<(&Filter, Vec<String>)>> {
    let (mut filters, mut taken) = (Vec::new(), HashSet::new());
    for filter in settings.images.iter().flat_map(|image| &image.filter) {
        if filters.iter().all(|&(earlier, _)| earlier != filter) {
            let theirs = filter.pyradiomics_names().filter(|_| settings.naming == Naming::Pyradiomics);
            let names = theirs.unwrap_or_else(|| filter.names());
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
