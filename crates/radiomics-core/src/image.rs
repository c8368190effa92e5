use ndarray::{Array3, ArrayView3};

use crate::voxel::standard_layout;
use crate::{Bounds, GeometryError, Grid, Patch, Voxel, VoxelType, Voxels, with_voxels};

/// The line that turns a stored number into an intensity: `stored · slope + intercept`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rescale {
    /// Intensity units for each stored unit.
    pub slope: f64,
    /// The intensity of a stored 0.
    pub intercept: f64,
}

/// A scan, with its voxels in the type that they were stored in.
///
/// Only the box that a result depends on is ever converted, by [`Image::patch`].
///
/// ```
/// # use radiomics_core::{Bounds, Grid, Image};
/// let image = Image::new(Grid::new([3, 2, 1], [1.0; 3])?, ndarray::array![[[1_i16, 2, 3], [4, 5, 6]]])?;
/// assert_eq!(image.patch(Bounds::new([1, 0, 0], [3, 2, 1]))?.as_slice(), [2.0, 3.0, 5.0, 6.0]);
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    grid: Grid,
    bounds: Bounds,
    voxels: Voxels,
    slice_rescales: Vec<Rescale>,
}

impl Image {
    /// An image from an array indexed `[z, y, x]`.
    ///
    /// # Errors
    /// Fails if the array's shape is not the grid's.
    pub fn new<T: Voxel>(grid: Grid, voxels: Array3<T>) -> Result<Self, GeometryError> {
        Self::partial(grid, grid.bounds(), voxels)
    }

    /// An image of which only `bounds` was read.
    ///
    /// # Errors
    /// Fails if `bounds` leaves the grid or is not the array's shape.
    pub fn partial<T: Voxel>(grid: Grid, bounds: Bounds, voxels: Array3<T>) -> Result<Self, GeometryError> {
        grid.bounds().check_contains(bounds)?;
        bounds.check_shape(voxels.dim())?;
        Ok(Self { grid, bounds, voxels: T::erase(standard_layout(voxels)), slice_rescales: Vec::new() })
    }

    /// This image with one [`Rescale`] for each slice that it holds.
    ///
    /// # Errors
    /// Fails if their number differs from that of the slices.
    pub fn rescaled(self, slice_rescales: Vec<Rescale>) -> Result<Self, GeometryError> {
        let (expected, found) = (self.bounds.size()[2], slice_rescales.len());
        if expected == found {
            Ok(Self { slice_rescales, ..self })
        } else {
            Err(GeometryError::Count { expected, found })
        }
    }

    /// The grid of the whole scan.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The voxels held: all of the grid, unless the image is [partial](Self::partial).
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The stored numbers, before any [`Rescale`].
    pub fn voxels(&self) -> &Voxels {
        &self.voxels
    }

    /// The type of the stored numbers.
    pub fn voxel_type(&self) -> VoxelType {
        self.voxels.voxel_type()
    }

    /// The rescale of each slice held; empty where the stored numbers are the intensities.
    pub fn slice_rescales(&self) -> &[Rescale] {
        &self.slice_rescales
    }

    /// The intensities in a box.
    ///
    /// # Errors
    /// Fails if the box reaches beyond the voxels held.
    pub fn patch(&self, bounds: Bounds) -> Result<Patch, GeometryError> {
        let part = bounds.slice_of(self.bounds)?;
        let mut values = with_voxels!(&self.voxels, array => widened(array.slice(part)));
        let [width, height, _] = bounds.size();
        let rescales = self.slice_rescales.iter().skip(bounds.start()[2] - self.bounds.start()[2]);
        for (slice, rescale) in values.chunks_mut((width * height).max(1)).zip(rescales) {
            slice.iter_mut().for_each(|value| *value = *value * rescale.slope + rescale.intercept);
        }
        Patch::from_vec(self.grid, bounds, values)
    }

    /// The intensities one slice at a time, for statistics of the whole image in little memory.
    pub fn slices(&self) -> impl Iterator<Item = Patch> + '_ {
        let ([x0, y0, z0], [x1, y1, z1]) = (self.bounds.start(), self.bounds.end());
        (z0..z1).filter_map(move |z| self.patch(Bounds::new([x0, y0, z], [x1, y1, z + 1])).ok())
    }
}

impl From<Patch> for Image {
    fn from(patch: Patch) -> Self {
        let (grid, bounds) = (*patch.grid(), patch.bounds());
        Self { grid, bounds, voxels: Voxels::F64(patch.into_array()), slice_rescales: Vec::new() }
    }
}

/// Converts row by row, because a row is contiguous and its loop vectorises.
fn widened<T: Voxel>(voxels: ArrayView3<'_, T>) -> Vec<f64> {
    let mut values = Vec::with_capacity(voxels.len());
    for row in voxels.rows() {
        values.extend(row.as_slice().unwrap_or_default().iter().map(|voxel| voxel.as_()));
    }
    values
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_patch_of_a_partial_image_takes_each_slices_own_rescale() {
        let grid = Grid::new([2, 1, 4], [1.0; 3]).unwrap();
        let rescales = [1.0, 10.0, 100.0].map(|slope| Rescale { slope, intercept: 0.5 }).to_vec();
        let held = Bounds::new([0, 0, 1], [2, 1, 4]);
        let image = Image::partial(grid, held, array![[[1_u8, 2]], [[3, 4]], [[5, 6]]]).unwrap();
        let image = image.rescaled(rescales).unwrap();
        assert_eq!(image.patch(Bounds::new([1, 0, 2], [2, 1, 4])).unwrap().as_slice(), [40.5, 600.5]);
        assert!(matches!(image.patch(grid.bounds()), Err(GeometryError::OutOfBounds { .. })));
    }

    #[test]
    fn a_transposed_array_is_read_by_index_and_not_by_memory_order() {
        let voxels = array![[[1_i16], [4]], [[2], [5]], [[3], [6]]].reversed_axes();
        let image = Image::new(Grid::new([3, 2, 1], [1.0; 3]).unwrap(), voxels).unwrap();
        assert_eq!(image.patch(image.bounds()).unwrap().as_slice(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    }
}
