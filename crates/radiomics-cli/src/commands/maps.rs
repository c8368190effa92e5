use std::path::{Path, PathBuf};
use std::time::Instant;

use radiomics::Image;
use radiomics::extract::{Case, Extractor, Map};
use radiomics::report::overlay_png;
use radiomics::study::exhibit::Overlay;
use radiomics::table::write_atomically;

use crate::image_folder::{ImageFolder, file_name};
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

    /// Replace images that were made with other settings
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    settings: SettingsArgs,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let mask = args.settings.inputs.mask_path(&args.image, args.mask.as_deref());
    let mut case = Case::new(&args.image, mask.ok_or_else(|| messages::usage("name the scan's mask after it"))?);
    case.exclude = args.exclude;
    let extractor = Extractor::new(args.settings.resolve()?)?;
    let folder = ImageFolder::new(context.output.folder()?, "maps", extractor.settings(), args.force)?;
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
        let own_folder = Path::new(if case.regions.len() > 1 { own_folder.as_str() } else { "" });
        extractor.for_each_map(&case, region, |map| {
            count += 1;
            context.timings.write.time(|| write(map, &folder, own_folder, args.png))
        })?;
    }
    context.timings.compute.add(start.elapsed().saturating_sub(context.timings.write.elapsed()));
    anyhow::ensure!(count > 0, "the settings hold no feature that can be mapped");
    folder.finish(count, "maps")
}

fn write(map: Map<'_>, folder: &ImageFolder<'_>, own_folder: &Path, with_png: bool) -> anyhow::Result<()> {
    let stem = own_folder.join(file_name(map.name));
    if with_png {
        let png = overlay_png(&Overlay::of_map(&map)?)?;
        write_atomically(folder.path_for(&stem, "png")?, |file| file.write_all(&png))?;
    }
    folder.write(&stem, &Image::from(map.values))
}
