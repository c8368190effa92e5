use ndarray::{Array3, ArrayView3};

use crate::voxel::standard_layout;
use crate::{Bounds, GeometryError, Grid, Region};

/// The intensities in one box of a grid: what is resampled, filtered and measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Patch {
    grid: Grid,
    bounds: Bounds,
    values: Array3<f64>,
}

impl Patch {
    /// A patch from an array that covers `bounds` and is indexed `[z, y, x]`.
    ///
    /// # Errors
    /// Fails if `bounds` leaves the grid or is not the array's shape.
    pub fn new(grid: Grid, bounds: Bounds, values: Array3<f64>) -> Result<Self, GeometryError> {
        grid.bounds().check_contains(bounds)?;
        bounds.check_shape(values.dim())?;
        Ok(Self { grid, bounds, values: standard_layout(values) })
    }

    /// A patch from a flat list in which x runs fastest.
    ///
    /// # Errors
    /// Fails if `bounds` leaves the grid or does not have one voxel for each value.
    pub fn from_vec(grid: Grid, bounds: Bounds, values: Vec<f64>) -> Result<Self, GeometryError> {
        let mismatch = GeometryError::Count { expected: bounds.voxel_count(), found: values.len() };
        Self::new(grid, bounds, Array3::from_shape_vec(bounds.shape(), values).map_err(|_| mismatch)?)
    }

    /// The grid of the whole image.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The box that the patch covers.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The intensities, indexed `[z, y, x]` from the start of the box.
    pub fn view(&self) -> ArrayView3<'_, f64> {
        self.values.view()
    }

    /// The intensities, with x running fastest.
    pub fn as_slice(&self) -> &[f64] {
        self.values.as_slice().unwrap_or_default()
    }

    /// The intensities, with x running fastest, to change in place.
    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        self.values.as_slice_mut().unwrap_or_default()
    }

    /// The intensities, indexed `[z, y, x]` from the start of the box.
    pub fn into_array(self) -> Array3<f64> {
        self.values
    }

    /// A copy of a smaller box.
    ///
    /// # Errors
    /// Fails if the box reaches beyond this patch.
    pub fn cropped(&self, bounds: Bounds) -> Result<Self, GeometryError> {
        Self::new(self.grid, bounds, self.values.slice(bounds.slice_of(self.bounds)?).to_owned())
    }

    /// Checks that the region lies on this grid and inside this box.
    ///
    /// # Errors
    /// Says which of the two fails.
    pub fn check_covers(&self, region: &Region) -> Result<(), GeometryError> {
        if *region.grid() != self.grid {
            return Err(GeometryError::DifferentGrids);
        }
        self.bounds.check_contains(region.bounds())
    }

    /// The intensities of a region's voxels, in the region's order.
    ///
    /// # Errors
    /// As [`Self::check_covers`].
    pub fn values_in(&self, region: &Region) -> Result<Vec<f64>, GeometryError> {
        self.check_covers(region)?;
        let (all, mut values) = (self.as_slice(), Vec::with_capacity(region.voxel_count()));
        for span in region.spans() {
            values.extend_from_slice(&all[span.offsets_in(self.bounds)]);
        }
        Ok(values)
    }
}
