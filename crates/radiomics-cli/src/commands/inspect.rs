use std::fmt::Write;
use std::path::PathBuf;

use radiomics::io::{ImageFile, Mask, NamedRegion, read_regions};
use radiomics::table::{Cell, Table};
use radiomics::{Bounds, Grid, Image, Region};
use serde::Serialize;

use crate::inputs::InputArgs;
use crate::render::{aligned, rounded};
use crate::{Context, messages};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan: a file, or a folder of DICOM files
    image: PathBuf,

    /// A mask, structure set or segmentation
    mask: Option<PathBuf>,

    #[command(flatten)]
    inputs: InputArgs,
}

/// Positions and lengths are millimetres in LPS.
#[derive(Serialize)]
struct Report {
    volume: Volume,
    rois: Vec<Roi>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Volume {
    size: [usize; 3],
    spacing: [f64; 3],
    origin: [f64; 3],
    /// Row by row; the columns are the axes.
    direction: Vec<f64>,
    sum: f64,
    mean: f64,
    min: f64,
    max: f64,
    non_finite: usize,
    /// `[x, y, z, value]` at a few voxel centres, to check another reader against.
    probes: Vec<[f64; 4]>,
}

#[derive(Serialize)]
struct Roi {
    #[serde(skip)]
    title: String,
    name: Option<String>,
    label: Option<u32>,
    layer: Option<usize>,
    voxels: usize,
    finite_voxels: usize,
    mean: f64,
    min: f64,
    max: f64,
    volume: f64,
    centroid: Option<[f64; 3]>,
}

pub(crate) fn run(args: Args, context: &Context) -> anyhow::Result<()> {
    let (file, mask, image) = context.timings.read.time(|| {
        let file = ImageFile::open(&args.image, &args.inputs.image_options())?;
        let mask_path = args.inputs.mask_path(&args.image, args.mask.as_deref());
        let mask = mask_path.map(|path| read_regions(path, &file, &args.inputs.mask_options())).transpose()?;
        file.read().map(|image| (file, mask, image))
    })?;
    let (volume, rois) = context.timings.compute.time(|| {
        let rois = mask.iter().flat_map(Mask::regions).map(|named| Roi::of(named, &image));
        anyhow::Ok((Volume::of(&image), rois.collect::<anyhow::Result<Vec<_>>>()?))
    })?;
    let read_warnings = file.warnings().iter().chain(mask.iter().flat_map(Mask::warnings)).map(ToString::to_string);
    let warnings: Vec<_> = read_warnings.chain(rois.iter().filter_map(Roi::warning)).collect();
    warnings.iter().for_each(messages::warn);

    let report = Report { volume, rois, warnings };
    let table = if report.rois.is_empty() { report.volume.table() } else { Roi::table(&report.rois) }?;
    context.emit_with(&report, &table, || match report.rois.is_empty() {
        true => report.volume.text(),
        false => format!("{}\n{}", report.volume.text(), aligned(&table)),
    })
}

/// The finite values among some intensities. Without any, the extremes are NaN.
struct Finite {
    count: usize,
    sum: f64,
    min: f64,
    max: f64,
}

impl Finite {
    const NONE: Self = Self { count: 0, sum: 0.0, min: f64::NAN, max: f64::NAN };

    fn including(self, values: &[f64]) -> Self {
        let add = |Self { count, sum, min, max }, &value: &f64| Self {
            count: count + 1,
            sum: sum + value,
            min: if min <= value { min } else { value },
            max: if max >= value { max } else { value },
        };
        values.iter().filter(|value| value.is_finite()).fold(self, add)
    }

    fn mean(&self) -> f64 {
        self.sum / self.count as f64
    }
}

impl Volume {
    fn of(image: &Image) -> Self {
        let grid = image.grid();
        let finite = image.slices().fold(Finite::NONE, |finite, slice| finite.including(slice.as_slice()));
        Self {
            size: grid.size(),
            spacing: grid.spacing_mm(),
            origin: grid.origin_mm().map(without_negative_zero).into(),
            direction: grid.direction().transpose().iter().copied().map(without_negative_zero).collect(),
            sum: finite.sum,
            mean: finite.mean(),
            min: finite.min,
            max: finite.max,
            non_finite: grid.bounds().voxel_count() - finite.count,
            probes: probes(image),
        }
    }

    fn lines(&self) -> [(&'static str, String); 8] {
        let list =
            |numbers: &[f64], between| numbers.iter().map(|&number| rounded(number)).collect::<Vec<_>>().join(between);
        [
            ("size", list(&self.size.map(|size| size as f64), " x ")),
            ("spacing_mm", list(&self.spacing, " x ")),
            ("origin_mm", list(&self.origin, " ")),
            ("direction", list(&self.direction, " ")),
            ("min", rounded(self.min)),
            ("max", rounded(self.max)),
            ("mean", rounded(self.mean)),
            ("non_finite", self.non_finite.to_string()),
        ]
    }

    fn text(&self) -> String {
        self.lines().iter().fold(String::new(), |mut text, (name, value)| {
            let _ = writeln!(text, "{name:12}{value}");
            text
        })
    }

    fn table(&self) -> anyhow::Result<Table> {
        let lines = self.lines();
        Ok(Table::from_rows(
            lines.iter().map(|(name, _)| *name),
            [lines.iter().map(|(_, value)| value.as_str().into())],
        )?)
    }
}

fn without_negative_zero(number: f64) -> f64 {
    number + 0.0
}

/// Five voxels that no flip or swap of axes maps onto each other.
fn probes(image: &Image) -> Vec<[f64; 4]> {
    const PLACES: [[f64; 3]; 5] = [[0.0; 3], [0.99; 3], [0.2, 0.7, 0.35], [0.8, 0.15, 0.65], [0.45, 0.5, 0.9]];
    let probe = |place: &[f64; 3]| {
        let voxel: [usize; 3] = std::array::from_fn(|axis| (place[axis] * image.grid().size()[axis] as f64) as usize);
        let value = *image.patch(Bounds::new(voxel, voxel.map(|index| index + 1))).ok()?.as_slice().first()?;
        let [x, y, z] = position(image.grid(), voxel.map(|index| index as f64));
        value.is_finite().then_some([x, y, z, value])
    };
    PLACES.iter().filter_map(probe).collect()
}

fn position(grid: &Grid, index: [f64; 3]) -> [f64; 3] {
    grid.position_mm(index).into()
}

impl Roi {
    fn of(named: &NamedRegion, image: &Image) -> anyhow::Result<Self> {
        let region = named.region.as_ref();
        let finite = region.map_or(Ok(Finite::NONE), |region| finite_in(region, image))?;
        let voxels = region.map_or(0, Region::voxel_count);
        Ok(Self {
            title: named.to_string(),
            name: named.name.clone(),
            label: named.label,
            layer: named.layer,
            voxels,
            finite_voxels: finite.count,
            mean: finite.mean(),
            min: finite.min,
            max: finite.max,
            volume: voxels as f64 * image.grid().voxel_volume_mm3(),
            centroid: region.map(|region| position(image.grid(), region.centroid())),
        })
    }

    fn warning(&self) -> Option<String> {
        match (self.voxels, self.voxels - self.finite_voxels) {
            (0, _) => Some(format!("{} is empty", self.title)),
            (_, 0) => None,
            (_, count) => Some(format!("{count} voxels of {} are NaN or infinite, and are left out", self.title)),
        }
    }

    fn table(rois: &[Self]) -> anyhow::Result<Table> {
        let names = ["roi", "label", "voxels", "volume_mm3", "mean", "min", "max", "x_mm", "y_mm", "z_mm"];
        let row = |roi: &Self| {
            let [x, y, z] = roi.centroid.unwrap_or([f64::NAN; 3]);
            let numbers = [roi.volume, roi.mean, roi.min, roi.max, x, y, z].map(Cell::from);
            [roi.title.clone().into(), roi.label.map(f64::from).into(), roi.voxels.into()].into_iter().chain(numbers)
        };
        Ok(Table::from_rows(names, rois.iter().map(row))?)
    }
}

/// Goes span by span, so that a body outline needs no copy of the scan.
fn finite_in(region: &Region, image: &Image) -> anyhow::Result<Finite> {
    region.spans().iter().try_fold(Finite::NONE, |finite, span| {
        let [x, y, z] = span.start;
        Ok(finite.including(image.patch(Bounds::new(span.start, [x + span.length, y + 1, z + 1]))?.as_slice()))
    })
}
