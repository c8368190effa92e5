//! NIfTI-1 and NIfTI-2, as one file or as a `.hdr` and `.img` pair.

mod header;
mod write;

use std::path::{Path, PathBuf};

use header::{DATATYPES, Field, Header};
use nalgebra::{Matrix3, Point3, Quaternion, UnitQuaternion, Vector3};
use radiomics_core::{Grid, Rescale, VoxelType};
pub use write::{write_mask, write_nifti};

use super::{Channels, Volume, padded, with_normal};
use crate::sample::Sample;
use crate::storage::Storage;
use crate::{ReadProblem, ReadWarning, stream};

/// Turns NIfTI's RAS coordinates into LPS, and back.
const FLIP: Matrix3<f64> = Matrix3::new(-1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 1.0);

pub(crate) fn recognises(start: &[u8]) -> bool {
    Header::version_of(start).is_some()
}

/// The header of a pair, if `path` names its data file.
pub(crate) fn header_beside(path: &Path) -> Option<PathBuf> {
    partner_names(path, "img", "hdr").into_iter().map(|name| path.with_file_name(name)).find(|path| path.is_file())
}

/// The names that the other half of a pair may have, the likeliest first.
fn partner_names(path: &Path, own: &str, other: &str) -> Vec<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let lower = name.to_ascii_lowercase();
    let Some(stem) = lower.trim_suffix(".gz").strip_suffix(&format!(".{own}")) else {
        return Vec::new();
    };
    let mut endings = [other.to_owned(), format!("{other}.gz")];
    endings.rotate_left(usize::from(lower.ends_with(".gz")));
    let cases = endings.into_iter().flat_map(|ending| [ending.clone(), ending.to_ascii_uppercase()]);
    cases.map(|ending| format!("{}.{ending}", &name[..stem.len()])).collect()
}

pub(crate) fn open(path: &Path, start: &[u8], gzipped: bool) -> Result<Volume, ReadProblem> {
    let header = Header::parse(start)?;
    let sizes = sizes(&header)?;
    let volumes = sizes.iter().skip(3).copied().fold(1, usize::saturating_mul);
    let (voxel_type, colours) = datatype(header.get(Field::Datatype))?;
    let channels = match (colours, volumes) {
        (_, 1) => Channels::new(colours, true)?,
        (1, _) => Channels::new(volumes, false)?,
        _ => return Err(ReadProblem::unsupported("a 4D colour image", "save one grey volume")),
    };
    let (grid, warning) = grid(&header, padded(&sizes, 1))?;
    let storage = storage(&header, path, gzipped, Sample { voxel_type, big_endian: header.big_endian })?;
    let rescale = rescale(&header).filter(|_| colours == 1);
    Ok(Volume { grid, channels, rescale, storage, segments: Vec::new(), warnings: warning.into_iter().collect() })
}

fn sizes(header: &Header) -> Result<Vec<usize>, ReadProblem> {
    let dim: [f64; 8] = header.list(Field::Dim);
    let sizes = dim[1..].get(..dim[0] as usize).filter(|sizes| !sizes.is_empty());
    // Some writers leave an unused axis beyond the third at 0.
    let is_valid = |(axis, &size): (usize, &f64)| size >= 1.0 || (size == 0.0 && axis > 2);
    let sizes = sizes.filter(|sizes| sizes.iter().enumerate().all(is_valid));
    let sizes = sizes.ok_or_else(|| ReadProblem::invalid("the header field `dim`", format_args!("{dim:?}")))?;
    Ok(sizes.iter().map(|&size| size.max(1.0) as usize).collect())
}

/// The type of the stored numbers, and how many of them make a voxel.
fn datatype(code: f64) -> Result<(VoxelType, usize), ReadProblem> {
    match (code as i16, DATATYPES.iter().find(|(known, _)| *known == code as i16)) {
        (_, Some(&(_, voxel_type))) => Ok((voxel_type, 1)),
        (128, _) => Ok((VoxelType::U8, 3)),
        (2304, _) => Ok((VoxelType::U8, 4)),
        (32 | 1792 | 2048, _) => Err(ReadProblem::unsupported("complex voxels", "save their magnitude")),
        _ => Err(ReadProblem::invalid("the header field `datatype`", code)),
    }
}

fn rescale(header: &Header) -> Option<Rescale> {
    let [slope, intercept] = header.list(Field::Scaling).map(|number| if number.is_finite() { number } else { 0.0 });
    (slope != 0.0 && (slope, intercept) != (1.0, 0.0)).then_some(Rescale { slope, intercept })
}

fn storage(header: &Header, path: &Path, gzipped: bool, sample: Sample) -> Result<Storage, ReadProblem> {
    let offset = header.get(Field::VoxelOffset);
    if !offset.is_finite() || offset < 0.0 {
        return Err(ReadProblem::invalid("the header field `vox_offset`", offset));
    }
    if header.is_single_file() {
        let offset = (offset as u64).max(header.length_with_extender());
        return Ok(Storage { gzipped, offset, ..Storage::raw(path, sample) });
    }
    let names = partner_names(path, "hdr", "img");
    let name = names.iter().find(|name| path.with_file_name(name).is_file()).or(names.first());
    let name = name.ok_or_else(|| ReadProblem::damaged("it holds the header of a pair, but is not named .hdr"))?;
    let storage = Storage::detached(path, name, sample)?;
    Ok(Storage { gzipped: stream::open_header(&storage.path)?.1, offset: offset as u64, ..storage })
}

/// The sform if there is one, else the qform, else the spacing alone.
fn grid(header: &Header, size: [usize; 3]) -> Result<(Grid, Option<ReadWarning>), ReadProblem> {
    let unit_mm = match header.get(Field::Units) as u8 & 7 {
        1 => 1000.0,
        3 => 0.001,
        _ => 1.0,
    };
    let [qfac, pixdim @ ..]: [f64; 4] = header.list(Field::Pixdim);
    let is_unused = |axis: usize| size[axis] == 1 && !pixdim[axis].is_normal();
    let spacing_mm = std::array::from_fn(|axis| if is_unused(axis) { 1.0 } else { pixdim[axis].abs() * unit_mm });
    let unplaced = || Grid::new(size, spacing_mm);
    let qform = (header.get(Field::QformCode) > 0.0).then(|| {
        let [b, c, d, origin @ ..]: [f64; 6] = header.list(Field::Quaternion);
        unplaced()?.placed(FLIP * Point3::from(origin) * unit_mm, FLIP * rotation([b, c, d], qfac))
    });
    if header.get(Field::SformCode) <= 0.0 {
        let warning = qform.is_none().then_some(ReadWarning::NoOrientation);
        return Ok((qform.unwrap_or_else(unplaced)?, warning));
    }
    let sform = sform(header, size, spacing_mm, unit_mm)?;
    let distance_mm = qform.and_then(Result::ok).map_or(0.0, |qform| largest_distance_mm(&qform, &sform));
    // The qform's f32 quaternion is coarse near half turns, so small differences mean nothing.
    let tolerance_mm = sform.spacing_mm().into_iter().fold(f64::INFINITY, f64::min) / 2.0;
    Ok((sform, (distance_mm > tolerance_mm).then_some(ReadWarning::TransformsDiffer { distance_mm })))
}

fn rotation([b, c, d]: [f64; 3], qfac: f64) -> Matrix3<f64> {
    let a_squared = 1.0 - (b * b + c * c + d * d);
    // Below the precision of f32 this is a half turn, and the root would blow rounding up into a real angle.
    let a = if a_squared < 1e-7 { 0.0 } else { a_squared.sqrt() };
    let rotation = UnitQuaternion::from_quaternion(Quaternion::new(a, b, c, d)).to_rotation_matrix();
    rotation * Matrix3::from_diagonal(&Vector3::new(1.0, 1.0, if qfac < 0.0 { -1.0 } else { 1.0 }))
}

fn sform(header: &Header, size: [usize; 3], pixdim_mm: [f64; 3], unit_mm: f64) -> Result<Grid, ReadProblem> {
    let affine = FLIP * nalgebra::Matrix3x4::from_row_slice(&header.list::<12>(Field::Sform)) * unit_mm;
    let [x, y, z, origin] = std::array::from_fn(|column| Vector3::from(affine.column(column)));
    let steps = if size[2] == 1 && z.norm() == 0.0 { with_normal(x, y) } else { Matrix3::from_columns(&[x, y, z]) };
    // `pixdim` is the spacing rounded once, and is what ITK reports; a column's length adds three roundings.
    let spacing_mm = std::array::from_fn(|axis| {
        let length = steps.column(axis).norm();
        if (pixdim_mm[axis] - length).abs() <= 1e-5 * length { pixdim_mm[axis] } else { length }
    });
    Ok(Grid::new(size, spacing_mm)?.placed(origin.into(), steps)?)
}

fn largest_distance_mm(a: &Grid, b: &Grid) -> f64 {
    let distances = crate::geometry::corners(a.bounds(), 0.0).map(|at| (a.position_mm(at) - b.position_mm(at)).norm());
    distances.into_iter().fold(0.0, f64::max)
}
