//! Where the voxels of one grid fall on another.
//!
//! A point that is exactly halfway between two voxels goes to one or the other by rounding error. pyradiomics's numbers
//! are therefore reached only by ITK's order of operations, which the arithmetic through patient space follows.

use std::array::from_fn;

use nalgebra::Matrix3;
use radiomics_core::{Bounds, Grid};

/// The patient position of a fractional voxel index.
pub(super) fn position_mm(grid: &Grid, index: [f64; 3]) -> [f64; 3] {
    let offset = product(&steps_mm(grid), index);
    from_fn(|row| offset[row] + grid.origin_mm()[row])
}

fn steps_mm(grid: &Grid) -> Matrix3<f64> {
    Matrix3::from_fn(|row, axis| grid.direction()[(row, axis)] * grid.spacing_mm()[axis])
}

fn product(matrix: &Matrix3<f64>, [x, y, z]: [f64; 3]) -> [f64; 3] {
    from_fn(|row| matrix[(row, 0)] * x + matrix[(row, 1)] * y + matrix[(row, 2)] * z)
}

/// The least and greatest value that `map` gives, along each axis, to the corners of a box.
pub(super) fn corner_extremes(corners: [[f64; 3]; 2], map: impl Fn([f64; 3]) -> [f64; 3]) -> [(f64, f64); 3] {
    let mapped: [_; 8] = from_fn(|corner| map(from_fn(|axis| corners[corner >> axis & 1][axis])));
    from_fn(|axis| crate::arithmetic::extremes(&mapped.map(|point| point[axis])))
}

/// Takes the voxels of a target grid to fractional indices of a source grid.
pub(super) struct Mapping {
    source: Grid,
    target: Grid,
    /// Whether the target was centred on this very source, so that patient space and its rounding can be left out.
    centred: bool,
    indices_per_mm: Matrix3<f64>,
}

impl Mapping {
    pub(super) fn new(source: Grid, target: Grid, centred: bool) -> Self {
        let inverse = source.direction().try_inverse().unwrap_or_default();
        let indices_per_mm = Matrix3::from_fn(|axis, column| inverse[(axis, column)] / source.spacing_mm()[axis]);
        Self { source, target, centred, indices_per_mm }
    }

    pub(super) fn source_size(&self) -> [usize; 3] {
        self.source.size()
    }

    /// Whether both grids have the same voxels along an axis, which then needs no interpolation.
    pub(super) fn keeps(&self, axis: usize) -> bool {
        self.centred && self.source.spacing_mm()[axis] == self.target.spacing_mm()[axis]
    }

    /// Whether the index along each source axis depends on the index along that target axis alone.
    pub(super) fn is_separable(&self) -> bool {
        let (steps, size) = (self.indices_per_mm * steps_mm(&self.target), self.target.size());
        let drifts = |row: usize, axis: usize| row != axis && steps[(row, axis)].abs() * size[axis] as f64 > 1e-9;
        !(0..3).any(|row| (0..3).any(|axis| drifts(row, axis)))
    }

    /// The source index of each voxel, given by its x, of a target row.
    pub(super) fn row(&self, y: usize, z: usize) -> impl Fn(usize) -> [f64; 3] + '_ {
        let width = self.target.size()[0] as f64;
        let [start, end] = [0.0, width].map(|x| self.index_of([x, y as f64, z as f64]));
        move |x| match self.centred {
            true => self.index_of([x, y, z].map(|index| index as f64)),
            false => from_fn(|axis| start[axis] + x as f64 / width * (end[axis] - start[axis])),
        }
    }

    /// The least and greatest source index of a box's voxels, along each axis.
    pub(super) fn extremes(&self, bounds: Bounds) -> [(f64, f64); 3] {
        let corners = [bounds.start().map(|index| index as f64), bounds.end().map(|index| index as f64 - 1.0)];
        corner_extremes(corners, |corner| self.index_of(corner))
    }

    /// Whether a source index lies in the image, which reaches half a voxel beyond the outer centres.
    pub(super) fn is_inside(&self, axis: usize, index: f64) -> bool {
        self.centred || (-0.5 <= index && index < self.source.size()[axis] as f64 - 0.5)
    }

    fn index_of(&self, voxel: [f64; 3]) -> [f64; 3] {
        if self.centred {
            return centred_index(&self.source, &self.target, voxel);
        }
        let point = position_mm(&self.target, voxel);
        product(&self.indices_per_mm, from_fn(|row| point[row] - self.source.origin_mm()[row]))
    }
}

/// The source index of a target voxel, where both grids have the same centre and axes.
pub(super) fn centred_index(source: &Grid, target: &Grid, voxel: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| {
        let middle = |grid: &Grid| (grid.size()[axis] - 1) as f64 / 2.0;
        middle(source) + (voxel[axis] - middle(target)) * (target.spacing_mm()[axis] / source.spacing_mm()[axis])
    })
}
