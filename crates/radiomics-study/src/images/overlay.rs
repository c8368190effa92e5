//! A feature map on one patient's scan, to show what texture measures.

use ndarray::{Array2, Axis};
use radiomics_core::{Bounds, Grid, Image, Patch, Region};
use radiomics_extract::{Case, ExtractError, Extractor, Map};
use radiomics_preprocess::Resampler;
use radiomics_texture::maps::{MapFamily, to_patch};

use crate::exhibit::{Basis, Content, Exhibit, Overlay};

impl Overlay {
    /// A map on the largest slice of its region, with some of the scan around it, turned as radiologists view it.
    ///
    /// # Errors
    /// Fails if the case was not [read whole](Extractor::read_whole).
    pub fn of_map(map: &Map<'_>) -> Result<Self, ExtractError> {
        let slice = largest_slice(map.region)?;
        Self::of_slice(map.name, &map.values, &slice, &map.scan(surroundings(&slice))?)
    }

    fn of_slice(label: &str, values: &Patch, slice: &Region, scan: &Patch) -> Result<Self, ExtractError> {
        let shown = scan.bounds();
        let mut map = vec![f64::NAN; shown.voxel_count()];
        slice.voxels().zip(values.values_in(slice)?).for_each(|(voxel, value)| map[shown.offset_of(voxel)] = value);
        let (grid, [width, height, _]) = (scan.grid(), shown.size());
        let mut offsets = Array2::from_shape_fn((width, height), |(x, y)| y * width + x);
        let (facing, mut spacing_mm) = ([0, 1].map(|axis| facing(grid, axis)), [0, 1].map(|i| grid.spacing_mm()[i]));
        (0..2).filter(|&axis| !facing[axis].1).for_each(|axis| offsets.invert_axis(Axis(axis)));
        if facing[0].0 > facing[1].0 {
            offsets.swap_axes(0, 1);
            spacing_mm.reverse();
        }
        let row_by_row = |values: &[f64]| offsets.t().iter().map(|&offset| values[offset]).collect();
        Ok(Self {
            map_label: label.to_owned(),
            size: offsets.dim().into(),
            spacing_mm,
            image: row_by_row(scan.as_slice()),
            map: row_by_row(&map),
        })
    }
}

/// The patient's axis that a grid's axis follows most closely, and whether it runs as radiologists read: to the
/// patient's left, back or feet.
fn facing(grid: &Grid, axis: usize) -> (usize, bool) {
    let along = |patient_axis: usize| grid.direction()[(patient_axis, axis)];
    let nearest = (0..3).max_by(|&a, &b| along(a).abs().total_cmp(&along(b).abs())).unwrap_or(axis);
    (nearest, (along(nearest) > 0.0) == (nearest < 2))
}

fn largest_slice(region: &Region) -> Result<Region, ExtractError> {
    let slices = region.spans().chunk_by(|a, b| a.start[2] == b.start[2]);
    let largest = slices.max_by_key(|spans| spans.iter().map(|span| span.length).sum::<usize>()).unwrap_or_default();
    Ok(Region::from_spans(*region.grid(), largest.iter().copied())?)
}

fn surroundings(slice: &Region) -> Bounds {
    let [width, height, _] = slice.bounds().size();
    let margin = (width.max(height) / 2).max(4);
    slice.bounds().grown([margin, margin, 0], slice.grid().bounds())
}

pub(super) fn on_grid(region: &Region, image: &Image) -> Option<Region> {
    Resampler::onto(*image.grid()).region(region).ok()
}

/// CoLlAGe entropy on the largest slice of a case's first region, unless that cannot be read or mapped.
pub(super) fn of(case: &Case, extractor: &Extractor) -> Option<Exhibit> {
    let loaded = extractor.read_whole(case).ok()?;
    let region = on_grid(loaded.regions.iter().find_map(|named| named.region.as_ref())?, &loaded.image)?;
    let (slice, family) = (largest_slice(&region).ok()?, MapFamily::Collage(Default::default()));
    let mut entropy = None;
    let keep_entropy = |name: &str, values: &[f64]| {
        if name == "collage_entropy" {
            entropy = to_patch(&slice, values, f64::NAN).ok();
        }
    };
    family.compute(&loaded.image.patch(family.input_bounds(&slice)).ok()?, &slice, keep_entropy).ok()?;
    let scan = loaded.image.patch(surroundings(&slice)).ok()?;
    let overlay = Overlay::of_slice("CoLlAGe entropy", &entropy?, &slice, &scan).ok()?;
    let caption = "The largest slice of one patient's region. The map shows how disordered the directions of the \
                   gradients are around each pixel.";
    Some(Exhibit::new("A texture map", caption, Content::Overlay(overlay)).of(Basis::Cohort))
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;

    #[test]
    fn a_slice_looks_the_same_however_it_is_stored() {
        // Each voxel holds its position in the patient.
        let drawn = |size: [usize; 3], origin: [f64; 3], steps: [[f64; 3]; 3]| {
            let grid = Grid::from_steps(size, origin.into(), steps.into()).unwrap();
            let voxels = Array3::from_shape_fn(grid.bounds().shape(), |(_, y, x)| {
                let position = grid.position_mm([x as f64, y as f64, 0.0]);
                position.x + 10.0 * position.y
            });
            let region = Region::new(grid, voxels.mapv(|_| true).view()).unwrap();
            let patch = Image::new(grid, voxels).unwrap().patch(grid.bounds()).unwrap();
            Overlay::of_slice("", &patch, &region, &patch).unwrap()
        };
        let up = [0.0, 0.0, 1.0];
        let usual = drawn([3, 2, 1], [0.0; 3], [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], up]);
        assert_eq!((usual.size, &usual.image[..]), ([3, 2], &[0.0, 1.0, 2.0, 20.0, 21.0, 22.0][..]));
        assert_eq!(drawn([3, 2, 1], [2.0, 2.0, 0.0], [[-1.0, 0.0, 0.0], [0.0, -2.0, 0.0], up]), usual);
        assert_eq!(drawn([2, 3, 1], [0.0, 2.0, 0.0], [[0.0, -2.0, 0.0], [1.0, 0.0, 0.0], up]), usual);
    }
}
