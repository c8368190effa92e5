//! NRRD, with the segments of 3D Slicer's `.seg.nrrd`.

use std::io::BufRead;
use std::path::Path;

use nalgebra::{Matrix3, Vector3};
use radiomics_core::{Grid, VoxelType};

use super::fields::{Fields, parse_list};
use super::{Channels, Volume, padded, with_normal};
use crate::sample::Sample;
use crate::storage::{Encoding, Storage};
use crate::{NamedRegion, ReadProblem, ReadWarning, stream};

const DIRECTIONS: &str = "space directions";

pub(crate) fn recognises(start: &[u8]) -> bool {
    start.starts_with(b"NRRD")
}

pub(crate) fn open(path: &Path, stream: impl BufRead, gzipped: bool) -> Result<Volume, ReadProblem> {
    let fields = Fields::read(stream, ':', str::is_empty)?;
    let axes = axes(&fields)?;
    let (grid, channels) = (grid(&fields, &axes)?, channels(&axes)?);
    let warnings = fields.text(DIRECTIONS).is_none().then_some(ReadWarning::NoOrientation).into_iter().collect();
    let (storage, segments) = (storage(&fields, path, gzipped)?, segments(&fields, channels)?);
    let mut volume = Volume { grid, channels, rescale: None, storage, segments, warnings };
    match fields.number::<i64>("byte skip")?.unwrap_or(0) {
        -1 => volume.storage.align_to_end(volume.byte_count())?,
        bytes @ 0.. if volume.storage.encoding == Encoding::Text => volume.storage.offset += bytes.unsigned_abs(),
        bytes @ 0.. => volume.storage.lead = bytes.unsigned_abs(),
        _ => return Err(fields.invalid("byte skip")),
    }
    Ok(volume)
}

struct Axis {
    size: usize,
    /// From one voxel to the next, unless the axis is not spatial.
    step: Option<Vector3<f64>>,
}

fn axes(fields: &Fields) -> Result<Vec<Axis>, ReadProblem> {
    let count = fields.number("dimension")?.ok_or_else(|| fields.invalid("dimension"))?;
    let sizes = fields.numbers("sizes", count)?.ok_or_else(|| fields.invalid("sizes"))?;
    let mut steps = match fields.text(DIRECTIONS) {
        Some(text) => {
            directions(text).filter(|steps| steps.len() == count).ok_or_else(|| fields.invalid(DIRECTIONS))?
        }
        None => steps_from_spacings(fields, count)?,
    };
    // ITK gives time a direction of its own.
    steps.iter_mut().filter(|step| step.is_some()).skip(3).for_each(|step| *step = None);
    Ok(sizes.into_iter().zip(steps).map(|(size, step)| Axis { size, step }).collect())
}

fn directions(text: &str) -> Option<Vec<Option<Vector3<f64>>>> {
    let step =
        |vector: &str| Some(parse_list(vector)?).map(|step| (!step.is_empty()).then(|| padded(&step, 0.0).into()));
    text.replace("none", "()").split_terminator(')').map(step).collect()
}

fn steps_from_spacings(fields: &Fields, count: usize) -> Result<Vec<Option<Vector3<f64>>>, ReadProblem> {
    let spacings = fields.numbers("spacings", count)?.unwrap_or_else(|| vec![1.0_f64; count]);
    let mut kinds = fields.text("kinds").unwrap_or_default().split_whitespace();
    let mut unit_vectors = [Vector3::x(), Vector3::y(), Vector3::z()].into_iter();
    let step = |spacing: f64| {
        let spatial = kinds.next().is_none_or(|kind| matches!(kind, "domain" | "space" | "???" | "none"));
        spatial.then(|| unit_vectors.next()).flatten().map(|unit| unit * if spacing.is_nan() { 1.0 } else { spacing })
    };
    Ok(spacings.into_iter().map(step).collect())
}

fn grid(fields: &Fields, axes: &[Axis]) -> Result<Grid, ReadProblem> {
    let to_lps = Matrix3::from_diagonal(&signs_to_lps(fields)?.into()) * millimetres_per_unit(fields)?;
    let (sizes, steps): (Vec<_>, Vec<_>) =
        axes.iter().filter_map(|axis| Some((axis.size, to_lps * axis.step?))).unzip();
    let steps = match steps[..] {
        [x, y, z] => Matrix3::from_columns(&[x, y, z]),
        // A plane within a space of two dimensions keeps +z, as ITK has it.
        [x, y] if x.z == 0.0 && y.z == 0.0 => Matrix3::from_columns(&[x, y, Vector3::z()]),
        [x, y] => with_normal(x, y),
        _ => return Err(ReadProblem::invalid("the number of spatial axes", steps.len())),
    };
    let origin = parse_list(fields.text("space origin").unwrap_or_default());
    let origin = Vector3::from(padded(&origin.ok_or_else(|| fields.invalid("space origin"))?, 0.0));
    Ok(Grid::from_steps(padded(&sizes, 1), (to_lps * origin).into(), steps)?)
}

fn signs_to_lps(fields: &Fields) -> Result<[f64; 3], ReadProblem> {
    let space = fields.text("space").unwrap_or("lps").to_ascii_lowercase().replace(['-', ' ', '_'], "");
    match space.trim_end_matches("time") {
        "ras" | "rast" | "rightanteriorsuperior" => Ok([-1.0, -1.0, 1.0]),
        "las" | "last" | "leftanteriorsuperior" => Ok([1.0, -1.0, 1.0]),
        "lps" | "lpst" | "leftposteriorsuperior" | "scannerxyz" | "3drighthanded" | "3dlefthanded" => Ok([1.0; 3]),
        _ => Err(fields.invalid("space")),
    }
}

fn millimetres_per_unit(fields: &Fields) -> Result<f64, ReadProblem> {
    let key = fields.spelling(&["space units", "units"]);
    let mut units = fields.text(key).unwrap_or_default().split(['"', ' ']).filter(|unit| !unit.is_empty());
    match units.next().unwrap_or("mm").to_lowercase().trim_end_matches('s') {
        "mm" | "millimeter" | "millimetre" | "pixel" | "???" => Ok(1.0),
        "cm" | "centimeter" | "centimetre" => Ok(10.0),
        "m" | "meter" | "metre" => Ok(1000.0),
        "um" | "µm" | "micron" | "micrometer" | "micrometre" => Ok(0.001),
        _ => Err(fields.invalid(key)),
    }
}

fn channels(axes: &[Axis]) -> Result<Channels, ReadProblem> {
    let mut others = axes.iter().enumerate().filter(|(_, axis)| axis.step.is_none() && axis.size != 1);
    let all_single = |axes: &[Axis]| axes.iter().all(|axis| axis.size == 1);
    match (others.next(), others.next()) {
        (None, _) => Channels::new(1, false),
        (Some((index, axis)), None) if all_single(&axes[..index]) => Channels::new(axis.size, true),
        (Some((index, axis)), None) if all_single(&axes[index + 1..]) => Channels::new(axis.size, false),
        _ => Err(ReadProblem::unsupported("this order of spatial and other dimensions", "save one 3D volume")),
    }
}

fn storage(fields: &Fields, path: &Path, gzipped: bool) -> Result<Storage, ReadProblem> {
    let big_endian = fields.text("endian").is_some_and(|order| order.eq_ignore_ascii_case("big"));
    let sample = Sample { voxel_type: voxel_type(fields)?, big_endian };
    let encoding = match fields.required("encoding")?.to_ascii_lowercase().as_str() {
        "raw" => Encoding::Raw,
        "gz" | "gzip" => Encoding::Deflate,
        "bz2" | "bzip2" => Encoding::Bzip2,
        "txt" | "text" | "ascii" => Encoding::Text,
        other => return Err(ReadProblem::unsupported(format_args!("the encoding {other:?}"), "save it raw or gzip")),
    };
    let mut storage = match fields.text("data file") {
        Some(name) => Storage::detached(path, name, sample)?,
        None => Storage { gzipped, offset: fields.length, ..Storage::raw(path, sample) },
    };
    if let Some(lines @ 1..) = fields.number::<u64>("line skip")? {
        let mut data = stream::open_at(&storage.path, storage.offset)?;
        for _ in 0..lines {
            let length = Some(data.skip_until(b'\n')?).filter(|&length| length > 0);
            storage.offset += length.ok_or(ReadProblem::Truncated)? as u64;
        }
    }
    Ok(Storage { encoding, ..storage })
}

fn voxel_type(fields: &Fields) -> Result<VoxelType, ReadProblem> {
    let name = fields.required("type")?.to_ascii_lowercase().replace("unsigned ", "u").replace(' ', "");
    Ok(match name.trim_start_matches("signed").trim_end_matches("_t") {
        "uchar" | "uint8" => VoxelType::U8,
        "char" | "int8" => VoxelType::I8,
        "ushort" | "ushortint" | "uint16" => VoxelType::U16,
        "short" | "shortint" | "int16" => VoxelType::I16,
        "uint" | "uint32" => VoxelType::U32,
        "int" | "int32" => VoxelType::I32,
        "ulonglong" | "ulonglongint" | "uint64" => VoxelType::U64,
        "longlong" | "longlongint" | "int64" => VoxelType::I64,
        "float" => VoxelType::F32,
        "double" => VoxelType::F64,
        _ => return Err(fields.invalid("type")),
    })
}

fn segments(fields: &Fields, channels: Channels) -> Result<Vec<NamedRegion>, ReadProblem> {
    let key = |index: usize, field: &str| format!("Segment{index}_{field}");
    let name = |index| fields.text(&key(index, "Name")).or(fields.text(&key(index, "ID"))).map(|name| (index, name));
    let segment = |(index, name): (usize, &str)| {
        // Before Slicer 4.11 every segment had a layer to itself, and no label value.
        let layer = fields.number(&key(index, "Layer"))?.unwrap_or(if channels.count() > 1 { index } else { 0 });
        let label = fields.number(&key(index, "LabelValue"))?;
        Ok(NamedRegion { name: Some(name.to_owned()), label, layer: Some(layer), region: None })
    };
    (0..).map_while(name).map(segment).collect()
}
