use std::path::{Path, PathBuf};
use std::time::Instant;

use radiomics::Image;
use radiomics::extract::{Case, Extractor, Map};
use radiomics::io::write_nifti;
use radiomics::report::overlay_png;
use radiomics::study::exhibit::Overlay;
use radiomics::table::write_atomically;

use crate::settings::SettingsArgs;
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan: a file or a DICOM folder
    image: PathBuf,

    /// Its mask, structure set or segmentation
    mask: Option<PathBuf>,

    /// A mask of what no ring may hold
    #[arg(long, value_name = "MASK")]
    exclude: Option<PathBuf>,

    /// Also draw each map on the region's largest slice, as a PNG file with a colour bar
    #[arg(long)]
    png: bool,

    #[command(flatten)]
    settings: SettingsArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mask = args.settings.inputs.mask_path(&args.image, args.mask.as_deref());
    let mut case = Case::new(&args.image, mask.ok_or_else(|| messages::usage("name the scan's mask after it"))?);
    case.exclude = args.exclude;
    let folder = context.output.folder()?;
    let extractor = Extractor::new(args.settings.resolve()?)?;
    // A picture shows more of the scan than the maps depend on.
    let case =
        context.timings.read.time(|| if args.png { extractor.read_whole(&case) } else { extractor.read(&case) })?;
    case.warnings.iter().for_each(messages::warn);

    let (start, mut count) = (Instant::now(), 0);
    for (number, named) in (1..).zip(&case.regions) {
        let Some(region) = &named.region else {
            messages::warn(format_args!("{named}: the region is empty"));
            continue;
        };
        // The number keeps apart names that differ only in case or in what a file name cannot hold.
        let own_folder = format!("{number}-{}", file_name(&named.to_string()));
        let folder = if case.regions.len() > 1 { folder.join(own_folder) } else { folder.to_owned() };
        extractor.for_each_map(&case, region, |map| {
            count += 1;
            context.timings.write.time(|| write(map, &folder, args.png))
        })?;
    }
    context.timings.compute.add(start.elapsed().saturating_sub(context.timings.write.elapsed()));
    anyhow::ensure!(count > 0, "the settings hold no feature that can be mapped");
    messages::note(format_args!("wrote {count} maps to {}", folder.display()));
    Ok(())
}

fn write(map: Map<'_>, folder: &Path, with_png: bool) -> anyhow::Result<()> {
    let path = folder.join(file_name(map.name));
    if with_png {
        let png = overlay_png(&Overlay::of_map(&map)?)?;
        write_atomically(path.with_added_extension("png"), |file| file.write_all(&png))?;
    }
    Ok(write_nifti(path.with_added_extension("nii.gz"), &Image::from(map.values))?)
}

/// Users' text as one harmless part of a path.
pub(super) fn file_name(text: &str) -> String {
    let safe = text.replace(|character: char| !character.is_alphanumeric() && !"-_.".contains(character), "_");
    safe.trim_start_matches(['.', '-']).chars().take(120).collect()
}
