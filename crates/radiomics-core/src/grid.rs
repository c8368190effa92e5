use nalgebra::{Matrix3, Point3, Vector3};

use crate::{Bounds, GeometryError};

/// Where a scan's voxels lie in the patient.
///
/// Positions are voxel centres in millimetres, in DICOM's LPS frame: x to the patient's left, y to the back and z to
/// the head. A 2D image is a grid of one slice.
///
/// ```
/// # use radiomics_core::Grid;
/// let grid = Grid::new([512, 512, 100], [0.5, 0.5, 3.0])?;
/// assert_eq!(grid.position_mm([2.0, 0.0, 1.0]), [1.0, 0.0, 3.0].into());
/// assert!(Grid::new([512, 512, 100], [0.5, 0.5, 0.0]).is_err());
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grid {
    size: [usize; 3],
    spacing_mm: [f64; 3],
    origin_mm: Point3<f64>,
    direction: Matrix3<f64>,
    inverse_direction: Matrix3<f64>,
}

impl Grid {
    /// The most voxels a grid may have, as read or as resampled.
    pub const MAX_VOXELS: usize = 1 << 31;

    /// A grid whose first voxel is at the origin and whose axes are those of the patient.
    ///
    /// # Errors
    /// Fails for an axis without voxels, more than [`Self::MAX_VOXELS`], or a spacing that is not above 0.
    pub fn new(size: [usize; 3], spacing_mm: [f64; 3]) -> Result<Self, GeometryError> {
        match Bounds::new([0; 3], size).voxel_count() {
            0 => Err(GeometryError::EmptyGrid { size }),
            count if count > Self::MAX_VOXELS => Err(GeometryError::TooManyVoxels { size }),
            _ if !spacing_mm.iter().all(|&step| step.is_finite() && step > 0.0) => {
                Err(GeometryError::Spacing { spacing_mm })
            }
            _ => {
                let direction = Matrix3::identity();
                Ok(Self { size, spacing_mm, origin_mm: Point3::origin(), direction, inverse_direction: direction })
            }
        }
    }

    /// This grid with its first voxel at `origin_mm` and its axes along the columns of `direction`.
    ///
    /// # Errors
    /// Fails if a number is not finite or the axes do not span space.
    pub fn placed(self, origin_mm: Point3<f64>, direction: Matrix3<f64>) -> Result<Self, GeometryError> {
        let direction = Matrix3::from_fn(|row, axis| direction[(row, axis)] / direction.column(axis).norm());
        let usable = origin_mm.iter().all(|mm| mm.is_finite()) && direction.determinant().abs() > 1e-6;
        let inverse_direction = direction.try_inverse().filter(|_| usable).ok_or(GeometryError::Placement)?;
        Ok(Self { origin_mm, direction, inverse_direction, ..self })
    }

    /// The grid in which column `k` of `steps_mm` leads from one voxel to the next along axis `k`.
    ///
    /// # Errors
    /// As [`Self::new`] and [`Self::placed`].
    pub fn from_steps(size: [usize; 3], origin_mm: Point3<f64>, steps_mm: Matrix3<f64>) -> Result<Self, GeometryError> {
        Self::new(size, std::array::from_fn(|axis| steps_mm.column(axis).norm()))?.placed(origin_mm, steps_mm)
    }

    /// Voxels along `[x, y, z]`.
    pub fn size(&self) -> [usize; 3] {
        self.size
    }

    /// The distance between voxel centres along `[x, y, z]`.
    pub fn spacing_mm(&self) -> [f64; 3] {
        self.spacing_mm
    }

    /// The centre of the first voxel.
    pub fn origin_mm(&self) -> Point3<f64> {
        self.origin_mm
    }

    /// The unit vector of each axis, as columns.
    pub fn direction(&self) -> Matrix3<f64> {
        self.direction
    }

    /// The step from one voxel to the next along each axis, as columns.
    pub fn steps_mm(&self) -> Matrix3<f64> {
        self.direction * Matrix3::from_diagonal(&self.spacing_mm.into())
    }

    /// The box of all voxels.
    pub fn bounds(&self) -> Bounds {
        Bounds::new([0; 3], self.size)
    }

    /// The product of the three spacings.
    pub fn voxel_volume_mm3(&self) -> f64 {
        self.spacing_mm.iter().product()
    }

    /// The position of a voxel index, which may be fractional or lie outside the grid.
    pub fn position_mm(&self, index: [f64; 3]) -> Point3<f64> {
        self.origin_mm + self.steps_mm() * Vector3::from(index)
    }

    /// The fractional voxel index of a position: the inverse of [`Self::position_mm`].
    pub fn index_at(&self, position_mm: Point3<f64>) -> [f64; 3] {
        (self.inverse_direction * (position_mm - self.origin_mm)).component_div(&Vector3::from(self.spacing_mm)).into()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn swapped_axes_map_indices_to_positions_and_back() {
        let steps = Matrix3::new(0.0, -2.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 3.0);
        let grid = Grid::from_steps([4, 5, 6], Point3::new(10.0, 20.0, 30.0), steps).unwrap();
        assert_eq!(grid.spacing_mm(), [1.0, 2.0, 3.0]);
        assert_abs_diff_eq!(grid.position_mm([1.0, 2.0, 3.0]), Point3::new(6.0, 21.0, 39.0));
        assert_eq!(grid.index_at(Point3::new(6.0, 21.0, 39.0)), [1.0, 2.0, 3.0]);
    }

    #[test]
    fn impossible_grids_are_refused() {
        assert!(matches!(Grid::new([1, 0, 1], [1.0; 3]), Err(GeometryError::EmptyGrid { .. })));
        assert!(matches!(Grid::new([usize::MAX; 3], [1.0; 3]), Err(GeometryError::TooManyVoxels { .. })));
        assert!(matches!(Grid::new([1; 3], [1.0, f64::NAN, 1.0]), Err(GeometryError::Spacing { .. })));
        assert_eq!(Grid::from_steps([1; 3], Point3::origin(), Matrix3::repeat(1.0)), Err(GeometryError::Placement));
    }
}
