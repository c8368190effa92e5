//! MetaImage: `.mha`, and `.mhd` with its data beside it.

use std::io::BufRead;
use std::path::Path;

use nalgebra::Matrix3;
use radiomics_core::{Grid, Rescale, VoxelType};

use super::fields::Fields;
use super::{Channels, Volume, padded};
use crate::ReadProblem;
use crate::sample::Sample;
use crate::storage::{Encoding, Storage};

pub(crate) fn recognises(start: &[u8]) -> bool {
    let mut lines = start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
    lines.any(|line| line.starts_with(b"NDims") || line.starts_with(b"ObjectType"))
}

pub(crate) fn open(path: &Path, stream: impl BufRead, gzipped: bool) -> Result<Volume, ReadProblem> {
    let fields = Fields::read(stream, '=', |line| line.starts_with("ElementDataFile"))?;
    let axes = fields.number("NDims")?.filter(|axes| (2..=4).contains(axes)).ok_or_else(|| fields.invalid("NDims"))?;
    let sizes: Vec<usize> = fields.numbers("DimSize", axes)?.ok_or_else(|| fields.invalid("DimSize"))?;
    let channels = match (fields.number("ElementNumberOfChannels")?.unwrap_or(1), sizes.get(3).copied().unwrap_or(1)) {
        (components, 1) => Channels::new(components, true)?,
        (1, volumes) => Channels::new(volumes, false)?,
        _ => return Err(ReadProblem::unsupported("a 4D image of vectors", "save one volume as a 3D image")),
    };
    let slope = fields.number("ElementToIntensityFunctionSlope")?.unwrap_or(1.0);
    let intercept = fields.number("ElementToIntensityFunctionOffset")?.unwrap_or(0.0);
    let mut volume = Volume {
        grid: grid(&fields, &sizes)?,
        channels,
        rescale: ((slope, intercept) != (1.0, 0.0)).then_some(Rescale { slope, intercept }),
        storage: storage(&fields, path, gzipped)?,
        segments: Vec::new(),
        warnings: Vec::new(),
    };
    match fields.number::<i64>("HeaderSize")? {
        Some(-1) => volume.storage.align_to_end(volume.byte_count())?,
        Some(bytes @ 1..) => volume.storage.offset = bytes.unsigned_abs(),
        _ => {}
    }
    Ok(volume)
}

fn grid(fields: &Fields, sizes: &[usize]) -> Result<Grid, ReadProblem> {
    let axes = sizes.len();
    let numbers = |keys: &[&str], count| fields.numbers::<f64>(fields.spelling(keys), count);
    let spacing = numbers(&["ElementSpacing", "ElementSize"], axes)?.unwrap_or_default();
    let origin = numbers(&["Offset", "Position", "Origin"], axes)?.unwrap_or_default();
    let matrix = numbers(&["TransformMatrix", "Orientation", "Rotation"], axes * axes)?;
    let direction = Matrix3::from_fn(|row, axis| match &matrix {
        Some(matrix) if row < axes && axis < axes => matrix[axis * axes + row],
        _ => f64::from(row == axis),
    });
    Ok(Grid::new(padded(sizes, 1), padded(&spacing, 1.0))?.placed(padded(&origin, 0.0).into(), direction)?)
}

fn storage(fields: &Fields, path: &Path, gzipped: bool) -> Result<Storage, ReadProblem> {
    let flag = |key| fields.text(key).map(|text| text.starts_with(['T', 't', '1']));
    let big_endian = flag(fields.spelling(&["BinaryDataByteOrderMSB", "ElementByteOrderMSB"])).unwrap_or(false);
    let sample = Sample { voxel_type: voxel_type(fields)?, big_endian };
    let encoding = match (flag("BinaryData"), flag("CompressedData")) {
        (_, Some(true)) => Encoding::Deflate,
        (Some(false), _) => Encoding::Text,
        _ => Encoding::Raw,
    };
    let place = match fields.required("ElementDataFile")? {
        name if name.eq_ignore_ascii_case("LOCAL") => {
            Storage { gzipped, offset: fields.length, ..Storage::raw(path, sample) }
        }
        name => Storage::detached(path, name, sample)?,
    };
    Ok(Storage { encoding, ..place })
}

fn voxel_type(fields: &Fields) -> Result<VoxelType, ReadProblem> {
    Ok(match fields.required("ElementType")?.trim_end_matches("_ARRAY") {
        "MET_UCHAR" => VoxelType::U8,
        "MET_CHAR" => VoxelType::I8,
        "MET_USHORT" => VoxelType::U16,
        "MET_SHORT" => VoxelType::I16,
        "MET_UINT" | "MET_ULONG" => VoxelType::U32,
        "MET_INT" | "MET_LONG" => VoxelType::I32,
        "MET_ULONG_LONG" => VoxelType::U64,
        "MET_LONG_LONG" => VoxelType::I64,
        "MET_FLOAT" => VoxelType::F32,
        "MET_DOUBLE" => VoxelType::F64,
        _ => return Err(fields.invalid("ElementType")),
    })
}
