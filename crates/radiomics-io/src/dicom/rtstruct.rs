//! RTSTRUCT: contours drawn on slices.

use std::collections::HashMap;

use dicom_dictionary_std::tags;
use nalgebra::{Matrix3, Point3};
use radiomics_core::{Grid, Region, Span};
use rayon::prelude::*;

use super::data_set::DataSet;
use super::planes::{SAME_PLANE, shown_on_slices};
use super::{Target, polygon};
use crate::mask::{Found, chosen};
use crate::{MaskOptions, NamedRegion, ReadProblem, ReadWarning};

/// The thickest slice that contours from another scan are taken to stand for.
const THICKEST_SLICE_MM: f64 = 10.0;

/// A closed contour, in fractional voxel indices.
type Contour = Vec<[f64; 3]>;

/// The structures, still without their voxels.
pub(super) fn structures(data: &DataSet<'_>) -> Result<Vec<NamedRegion>, ReadProblem> {
    let character_set = data.character_set();
    let named = |item: &DataSet<'_>| {
        let unnamed = || format!("ROI {}", item.text(tags::ROI_NUMBER).unwrap_or_default());
        let name = item.name(tags::ROI_NAME, character_set.as_ref()).unwrap_or_else(unnamed);
        NamedRegion { name: Some(name), label: None, layer: None, region: None }
    };
    Ok(data.items(tags::STRUCTURE_SET_ROI_SEQUENCE)?.iter().map(named).collect())
}

pub(super) fn read(data: &DataSet<'_>, target: &Target<'_>, options: &MaskOptions) -> Result<Found, ReadProblem> {
    let mut regions = structures(data)?;
    // Only the last of the file's elements can be lost without a trace, and the contours are among them.
    if data.bytes(tags::ROI_CONTOUR_SEQUENCE).is_none() && !regions.is_empty() {
        return Err(ReadProblem::damaged("it is incomplete: it names structures but holds no contours"));
    }
    let mut drawn: HashMap<Option<u64>, Vec<DataSet<'_>>> = HashMap::new();
    for item in data.items(tags::ROI_CONTOUR_SEQUENCE)? {
        let number = item.number(tags::REFERENCED_ROI_NUMBER)?.map(f64::to_bits);
        drawn.entry(number).or_default().extend(item.items(tags::CONTOUR_SEQUENCE)?.into_iter().filter(is_closed));
    }
    let (definitions, chosen) = (data.items(tags::STRUCTURE_SET_ROI_SEQUENCE)?, chosen(&regions, options)?);
    let first_points: Vec<_> = drawn.values().flatten().filter_map(first_point).collect();
    let fill = |((named, definition), _): ((&mut NamedRegion, &DataSet<'_>), _)| {
        let mut warnings =
            Vec::from_iter(target.check_frame(definition.text(tags::REFERENCED_FRAME_OF_REFERENCE_UID))?);
        let items = drawn.get(&definition.number(tags::ROI_NUMBER)?.map(f64::to_bits)).map_or(&[][..], Vec::as_slice);
        let contours = items.iter().map(|item| contour(item, target.grid)).collect::<Result<_, _>>()?;
        named.region = rasterise(contours, &first_points, target, &named.to_string(), &mut warnings)?;
        Ok(warnings)
    };
    let wanted = regions.par_iter_mut().zip(&definitions).zip(chosen).filter(|(_, chosen)| *chosen);
    let mut warnings = Vec::new();
    for found in wanted.map(fill).collect::<Vec<Result<_, ReadProblem>>>() {
        let new: Vec<_> = found?.into_iter().filter(|warning| !warnings.contains(warning)).collect();
        warnings.extend(new);
    }
    let clipped = warnings.iter().any(|warning| matches!(warning, ReadWarning::Clipped { .. }));
    if clipped && regions.iter().all(|named| named.region.is_none()) {
        return Err(ReadProblem::NoOverlap);
    }
    Ok(Found { grid: *target.grid, regions, warnings })
}

fn is_closed(item: &DataSet<'_>) -> bool {
    item.text(tags::CONTOUR_GEOMETRIC_TYPE).is_none_or(|kind| kind.starts_with("CLOSED"))
}

fn first_point(item: &DataSet<'_>) -> Option<Point3<f64>> {
    let mut words = item.bytes(tags::CONTOUR_DATA)?.split(|&byte| byte == b'\\');
    let mut next = || str::from_utf8(words.next()?).ok()?.trim().parse().ok();
    Some(Point3::new(next()?, next()?, next()?))
}

fn contour(item: &DataSet<'_>, grid: &Grid) -> Result<Contour, ReadProblem> {
    let numbers = item.numbers(tags::CONTOUR_DATA)?;
    let (points, rest) = numbers.as_chunks::<3>();
    let contour: Contour = points.iter().map(|&point| grid.index_at(point.into())).collect();
    let is_sound = rest.is_empty() && contour.as_flattened().iter().all(|index| index.abs() < 1e9);
    if is_sound { Ok(contour) } else { Err(item.invalid(tags::CONTOUR_DATA)) }
}

/// The voxels whose centres the contours of one structure enclose.
fn rasterise(
    mut contours: Vec<Contour>,
    first_points: &[Point3<f64>],
    target: &Target<'_>,
    name: &str,
    warnings: &mut Vec<ReadWarning>,
) -> Result<Option<Region>, ReadProblem> {
    contours.retain(|contour| contour.len() >= 3);
    // A converted copy of the scan may have its slices along any axis, so that one is made the last.
    let normal = flat_axis(&contours).ok_or_else(|| ReadProblem::ObliqueContours { region: name.to_owned() })?;
    let order = [(normal + 1) % 3, (normal + 2) % 3, normal];
    contours.iter_mut().flatten().for_each(|point| *point = order.map(|axis| point[axis]));
    let grid = reordered(target.grid, order)?;
    let [width, height, depth] = grid.size();

    let level = |contour: &Contour| contour.iter().map(|point| point[2]).sum::<f64>() / contour.len() as f64;
    let mut levelled: Vec<(f64, &Contour)> = contours.iter().map(|contour| (level(contour), contour)).collect();
    levelled.sort_by(|a, b| a.0.total_cmp(&b.0));
    let planes: Vec<_> = levelled.chunk_by(|a, b| b.0 - a.0 < SAME_PLANE).collect();
    let levels: Vec<f64> = planes.iter().map(|plane| plane[0].0).collect();

    let acquired = target.acquired.as_deref().filter(|_| normal == 2);
    let is_between_slices =
        acquired.is_none() && !target.is_referenced && levels.iter().any(|z| (z - z.round()).abs() > 0.2);
    warnings.extend(is_between_slices.then_some(ReadWarning::MaskResampled));
    let reach = if is_between_slices { drawing_step(first_points, &grid).max(1.0) / 2.0 + 1e-6 } else { 0.5 };
    let shown = shown_on_slices(&levels, reach, acquired, depth);

    let is_outside =
        |point: &[f64; 3]| point[0].min(point[1]) < -1.0 || point[0] > width as f64 || point[1] > height as f64;
    let past_the_ends =
        levels.iter().any(|z| !(-0.5..depth as f64).contains(z) || (acquired.is_none() && *z > depth as f64 - 0.5));
    if past_the_ends || contours.iter().flatten().any(is_outside) {
        warnings.push(ReadWarning::Clipped { region: name.to_owned() });
    }
    let spans_on = |(z, plane): (usize, usize)| {
        let spans = polygon::enclosed(planes[plane].iter().map(|(_, contour)| contour.as_slice()), [width, height]);
        spans.into_iter().map(move |Span { start: [x, y, _], length }| Span { start: [x, y, z], length })
    };
    let drawn_slices = shown.iter().enumerate().filter_map(|(z, plane)| Some((z, (*plane)?)));
    let region = Region::from_spans(grid, drawn_slices.flat_map(spans_on)).ok();
    Ok(region.and_then(|region| crate::place_region(&region, target.grid).region))
}

/// The axis along which every contour stays within half a voxel.
fn flat_axis(contours: &[Contour]) -> Option<usize> {
    let thickness = |axis: usize| {
        let spread = |contour: &Contour| {
            let along = contour.iter().map(|point| point[axis]);
            along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
        };
        contours.iter().map(spread).fold(0.0, f64::max)
    };
    [2, 1, 0].into_iter().find(|&axis| thickness(axis) <= 0.5)
}

fn reordered(grid: &Grid, order: [usize; 3]) -> Result<Grid, ReadProblem> {
    if order == [0, 1, 2] {
        return Ok(*grid);
    }
    let steps = Matrix3::from_columns(&order.map(|axis| grid.steps_mm().column(axis).into_owned()));
    Ok(Grid::from_steps(order.map(|axis| grid.size()[axis]), grid.origin_mm(), steps)?)
}

/// The step, in slices of `grid`, of the scan that was drawn on: the smallest between any of the file's contours.
fn drawing_step(first_points: &[Point3<f64>], grid: &Grid) -> f64 {
    let mut levels: Vec<f64> = first_points.iter().map(|&point| grid.index_at(point)[2]).collect();
    levels.sort_by(f64::total_cmp);
    let step = levels.array_windows().map(|[a, b]| b - a).filter(|&step| step >= SAME_PLANE).reduce(f64::min);
    step.filter(|step| step * grid.spacing_mm()[2] <= THICKEST_SLICE_MM).unwrap_or(1.0)
}
