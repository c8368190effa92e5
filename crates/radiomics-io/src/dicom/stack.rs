//! Orders the frames of a series in space, and finds the grid that they form.

use std::collections::HashSet;

use nalgebra::{Matrix3, Point3};
use radiomics_core::Grid;

use super::file::Identity;
use super::frame::Frame;
use super::instance::Instance;
use crate::{ImageOptions, ReadProblem, ReadWarning, UnevenSlices};

/// Frames closer than this along the normal are at the same position.
pub(super) const SAME_POSITION_MM: f64 = 0.01;

/// A frame of one of the series' files.
#[derive(Debug, Clone)]
pub(super) struct Slice {
    pub file: usize,
    pub frame: Frame,
}

pub(super) struct Stack {
    pub grid: Grid,
    /// Along the normal.
    pub slices: Vec<Slice>,
    /// The fractional index of each slice's first pixel, if the slices are not those of the grid.
    pub irregular: Option<Vec<[f64; 3]>>,
}

type Files = [(Identity, Instance)];

pub(super) fn assemble(
    files: &Files,
    options: &ImageOptions,
    warnings: &mut Vec<ReadWarning>,
) -> Result<Stack, ReadProblem> {
    let slices = aligned(distinct(files, warnings), files, warnings)?;
    let first = slices.first().ok_or(ReadProblem::Truncated)?;
    let (pixels, frame) = (&files[first.file].1.pixels, first.frame.clone());
    let lone_step_mm = frame.thickness_mm.or(frame.slice_step_mm).unwrap_or(1.0);
    if slices.len() == 1 && frame.geometry().is_err() {
        warnings.push(if frame.spacing_mm.is_some() { ReadWarning::NoOrientation } else { ReadWarning::NoSpacing });
        let [x, y] = frame.spacing_mm.unwrap_or([1.0; 2]);
        return Ok(Stack {
            grid: Grid::new([pixels.width, pixels.height, 1], [x, y, lone_step_mm])?,
            slices,
            irregular: None,
        });
    }
    let (_, axes, [x, y]) = frame.geometry()?;
    let placed = one_for_each_position(slices, files, &axes, options.channel)?;
    let (origin, depths) = (placed[0].position, placed.iter().map(|slice| slice.depth_mm).collect::<Vec<_>>());
    let grid_of =
        |count, step_mm| Grid::new([pixels.width, pixels.height, count], [x, y, step_mm])?.placed(origin, axes);
    let (steps, length_mm) = (placed.len() - 1, depths[placed.len() - 1] - depths[0]);
    let mut grid = grid_of(placed.len(), if steps == 0 { lone_step_mm } else { length_mm / steps as f64 })?;
    let mut irregular = None;
    if let Some(problem) = irregularity(&placed, &grid, files) {
        if options.uneven_slices == UnevenSlices::Refuse {
            return Err(problem);
        }
        let step_mm = usual_step_mm(&placed);
        grid = grid_of(((length_mm / step_mm + 0.05) as usize).saturating_add(1), step_mm)?;
        if grid.size()[2] > 16 * placed.len() {
            return Err(ReadProblem::damaged("over 15 in 16 of the slices are missing"));
        }
        irregular = Some(placed.iter().map(|slice| grid.index_at(slice.position)).collect());
        warnings.push(ReadWarning::SlicesResampled { acquired: placed.len(), count: grid.size()[2], step_mm });
    }
    Ok(Stack { grid, slices: placed.into_iter().map(|placed| placed.slice).collect(), irregular })
}

/// Every frame, but for those of files that are there twice.
fn distinct(files: &Files, warnings: &mut Vec<ReadWarning>) -> Vec<Slice> {
    let mut seen = HashSet::new();
    // Some anonymisers give every slice the same UID, so a repeat must also lie in the same place.
    let is_new = |&file: &usize| {
        let (identity, instance) = &files[file];
        let position = instance.frames.first().and_then(|frame| frame.position_mm);
        let key = (identity.instance.as_deref(), position.map(|position| position.map(f64::to_bits)), instance.order);
        identity.instance.is_none() || seen.insert(key)
    };
    let kept: Vec<usize> = (0..files.len()).filter(is_new).collect();
    warnings.extend((kept.len() < files.len()).then(|| ReadWarning::Duplicates { count: files.len() - kept.len() }));
    let slices_of = |file: usize| files[file].1.frames.iter().map(move |frame| Slice { file, frame: frame.clone() });
    kept.into_iter().flat_map(slices_of).collect()
}

/// The slices that share one size, spacing and orientation. A few in other planes are localizers without the label.
fn aligned(slices: Vec<Slice>, files: &Files, warnings: &mut Vec<ReadWarning>) -> Result<Vec<Slice>, ReadProblem> {
    const MOST_LOCALIZERS: usize = 3;
    let size = |slice: &Slice| [files[slice.file].1.pixels.width, files[slice.file].1.pixels.height];
    let alike = |a: &Slice, b: &Slice| size(a) == size(b) && a.frame.is_aligned_with(&b.frame);
    let followers = |leader: &&Slice| slices.iter().filter(|slice| alike(leader, slice)).count();
    let Some(leader) = slices.iter().take(MOST_LOCALIZERS + 1).max_by_key(followers).cloned() else {
        return Ok(slices);
    };
    let (kept, others): (Vec<_>, Vec<_>) = slices.into_iter().partition(|slice| alike(&leader, slice));
    let lies_across = |slice: &Slice| {
        slice.frame.axes.zip(leader.frame.axes).is_some_and(|(a, b)| a.column(2).dot(&b.column(2)).abs() < 0.9)
    };
    match others.first() {
        None => {}
        Some(_) if others.len() <= MOST_LOCALIZERS.min(kept.len() / 2) && others.iter().all(lies_across) => {
            warnings.push(ReadWarning::Localizers { count: others.len() });
        }
        Some(other) => {
            return Err(ReadProblem::MixedSlices { slices: [&leader, other].map(|slice| name(slice, files)) });
        }
    }
    Ok(kept)
}

struct Placed {
    slice: Slice,
    position: Point3<f64>,
    /// The position along the normal.
    depth_mm: f64,
}

/// The slices in order along the normal. Where every position is repeated, `channel` picks one of the repeats.
fn one_for_each_position(
    slices: Vec<Slice>,
    files: &Files,
    axes: &Matrix3<f64>,
    channel: Option<usize>,
) -> Result<Vec<Placed>, ReadProblem> {
    let place = |slice: Slice| {
        let missing = || ReadProblem::missing(format_args!("ImagePositionPatient of {}", name(&slice, files)));
        let position = slice.frame.position_mm.ok_or_else(missing)?;
        Ok(Placed { depth_mm: position.coords.dot(&axes.column(2)), position, slice })
    };
    let mut placed = slices.into_iter().map(place).collect::<Result<Vec<_>, ReadProblem>>()?;
    placed.sort_by(|a, b| a.depth_mm.total_cmp(&b.depth_mm));
    let mut groups: Vec<_> = placed.chunk_by_mut(|a, b| b.depth_mm - a.depth_mm < SAME_POSITION_MM).collect();
    let count = groups.iter().map(|group| group.len()).max().unwrap_or(1);
    let complete = groups.iter().all(|group| group.len() == count);
    if let Some([a, b, ..]) = groups.iter().find(|group| group.len() > 1).filter(|_| channel.is_none() || !complete) {
        return Err(ReadProblem::SamePosition { slices: [a, b].map(|placed| name(&placed.slice, files)), complete });
    }
    let wanted = channel.unwrap_or(0);
    if wanted >= count {
        return Err(ReadProblem::NoSuchChannel { wanted, count });
    }
    for group in &mut groups {
        group.sort_by_key(|placed| (files[placed.slice.file].1.order, placed.slice.frame.number));
    }
    Ok(placed.into_iter().skip(wanted).step_by(count).collect())
}

/// Why the slices are not those of `grid`, if rounded positions do not explain the difference.
fn irregularity(placed: &[Placed], grid: &Grid, files: &Files) -> Option<ReadProblem> {
    let indices = || placed.iter().map(|slice| grid.index_at(slice.position));
    let [x_mm, y_mm, step_mm] = grid.spacing_mm();
    // Some scanners round positions to a tenth of a millimetre.
    let tolerance = (0.1 / step_mm).clamp(0.02, 0.2);
    if indices().enumerate().any(|(slice, [.., z])| (z - slice as f64).abs() > tolerance) {
        let usual_mm = usual_step_mm(placed);
        let oddity = |[a, b]: &&[Placed; 2]| (b.depth_mm - a.depth_mm - usual_mm).abs();
        let [a, b] = placed.array_windows().max_by(|a, b| oddity(a).total_cmp(&oddity(b)))?;
        let slices = [a, b].map(|placed| name(&placed.slice, files));
        return Some(ReadProblem::UnevenSlices { usual_mm, found_mm: b.depth_mm - a.depth_mm, slices });
    }
    let drift_mm = indices().map(|[x, y, _]| (x * x_mm).hypot(y * y_mm)).fold(0.0, f64::max);
    let degrees = drift_mm.atan2(step_mm * (placed.len() - 1) as f64).to_degrees();
    (drift_mm > (0.25 * x_mm.min(y_mm)).max(0.15)).then_some(ReadProblem::TiltedSlices { degrees })
}

/// The lower median of the steps, which missing slices do not change.
fn usual_step_mm(placed: &[Placed]) -> f64 {
    let mut steps: Vec<f64> = placed.array_windows().map(|[a, b]| b.depth_mm - a.depth_mm).collect();
    steps.sort_by(f64::total_cmp);
    steps.get(steps.len().saturating_sub(1) / 2).copied().unwrap_or(1.0)
}

fn name(slice: &Slice, files: &Files) -> String {
    let (identity, instance) = &files[slice.file];
    let file = identity.path.file_name().unwrap_or_default().display();
    if instance.frames.len() > 1 { format!("frame {} of {file}", slice.frame.number + 1) } else { file.to_string() }
}
