use std::ops::{Add, Mul};

use radiomics_core::{GeometryError, Patch};

use super::pass::{self, Stretch};
use super::{Kernel, Window};
use crate::filter::FilterError;

/// The number type that a convolution rounds to at each step: `f64`, or `f32` to follow another tool.
pub trait Real: Copy + Default + Into<f64> + Add<Output = Self> + Mul<Output = Self> + Send + Sync {
    /// The nearest number of this type.
    fn from_f64(value: f64) -> Self;
}

impl Real for f64 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}

impl Real for f32 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

/// The values in a [`Window`], on their way through the passes of a separable convolution.
///
/// A pass leaves its input as it was, so kernels that begin alike can share their first passes.
///
/// ```
/// # use radiomics_core::{Grid, Patch};
/// # use radiomics_preprocess::filter::{Boundary, Field, Kernel, Window};
/// let grid = Grid::new([3, 2, 1], [1.0; 3])?;
/// let image = Patch::from_vec(grid, grid.bounds(), vec![1.0, 2.0, 4.0, 0.0, 0.0, 1.0])?;
/// let wanted = Window::new(grid, grid.bounds(), grid.bounds(), Boundary::Zero)?;
/// let (edge, sum) = (Kernel::new([1.0, 0.0, -1.0]), Kernel::new([1.0; 3]));
///
/// let edges = Field::<f64>::read(&image, &wanted.grown([1, 1, 0]))?.along_x(&edge, &wanted)?;
/// assert_eq!(edges.along_y(&sum, &wanted)?.into_patch()?.as_slice(), [2.0, 4.0, -2.0, 2.0, 4.0, -2.0]);
/// assert_eq!(edges.along_y(&edge, &wanted)?.into_patch()?.as_slice(), [0.0, 1.0, 0.0, -2.0, -3.0, 2.0]);
/// # Ok::<(), radiomics_preprocess::filter::FilterError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Field<T = f64> {
    window: Window,
    values: Vec<T>,
}

impl<T: Real> Field<T> {
    /// Copies a window's voxels out of a patch.
    ///
    /// # Errors
    /// Fails if the patch lies on another grid or lacks some of them.
    pub fn read(patch: &Patch, window: &Window) -> Result<Self, FilterError> {
        if *patch.grid() != window.grid {
            return Err(GeometryError::DifferentGrids.into());
        }
        let indices = window.indices.each_ref().map(|indices| indices.iter().map(|&index| index as isize));
        Ok(Self { values: window.gather(patch, indices)?, window: window.clone() })
    }

    /// Convolves along x, and keeps only the columns of `wanted`.
    ///
    /// # Errors
    /// Fails if the field was not read from a window [grown](Window::grown) by the kernel's reach.
    pub fn along_x(&self, kernel: &Kernel, wanted: &Window) -> Result<Self, FilterError> {
        self.along(0, kernel, wanted)
    }

    /// Convolves along y, and keeps only the rows of `wanted`.
    ///
    /// # Errors
    /// As [`Self::along_x`].
    pub fn along_y(&self, kernel: &Kernel, wanted: &Window) -> Result<Self, FilterError> {
        self.along(1, kernel, wanted)
    }

    /// Convolves along z, and keeps only the slices of `wanted`.
    ///
    /// # Errors
    /// As [`Self::along_x`].
    pub fn along_z(&self, kernel: &Kernel, wanted: &Window) -> Result<Self, FilterError> {
        self.along(2, kernel, wanted)
    }

    /// The values, with x running fastest.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// The values, with x running fastest, to change in place.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// A pass that computes in `T` and stores `U`.
    pub(in crate::filter) fn along<U: Real>(
        &self,
        axis: usize,
        kernel: &Kernel,
        wanted: &Window,
    ) -> Result<Field<U>, FilterError> {
        let size = self.window.size();
        let stride: usize = size[..axis].iter().product();
        let missing = || GeometryError::OutOfBounds { wanted: wanted.bounds(), held: self.window.bounds() };
        let stretches = self.stretches(axis, stride, kernel, &wanted.indices[axis]).ok_or_else(missing)?;
        let mut window = self.window.clone();
        window.indices[axis].clone_from(&wanted.indices[axis]);
        Ok(Field { window, values: pass::run(&self.values, stride * size[axis], &stretches) })
    }

    /// Resolves the boundary once for all the lines along an axis; `None` if the field lacks a voxel.
    fn stretches(&self, axis: usize, stride: usize, kernel: &Kernel, wanted: &[usize]) -> Option<Vec<Stretch<T>>> {
        let (held, line) = (&self.window.indices[axis], self.window.line(axis));
        let (mut stretches, mut terms) = (Vec::<Stretch<T>>::new(), Vec::new());
        for &index in wanted {
            if !line.contains(&index) {
                return None;
            }
            terms.clear();
            for &(step, weight) in &kernel.taps {
                if let Some(source) = self.window.source(axis, index as isize + step) {
                    terms.push((held.binary_search(&source).ok()? * stride, T::from_f64(weight)));
                }
            }
            if kernel.overhang_sums_outwards {
                let overhang = kernel.taps.iter().filter(|(step, _)| index as isize + step >= line.end as isize);
                terms.get_mut(..overhang.count())?.reverse();
            }
            let continues = |last: &Stretch<T>| {
                let moved = last.terms.iter().map(|&(offset, weight)| (offset + last.len, weight.into()));
                moved.eq(terms.iter().map(|&(offset, weight): &(usize, T)| (offset, weight.into())))
            };
            match stretches.last_mut() {
                Some(last) if continues(last) => last.len += stride,
                _ => stretches.push(Stretch { len: stride, terms: terms.clone() }),
            }
        }
        Some(stretches)
    }
}

impl Field {
    /// The result, once every grown axis has had its pass.
    ///
    /// # Errors
    /// Fails if the field's voxels do not form a box.
    pub fn into_patch(self) -> Result<Patch, FilterError> {
        Ok(Patch::from_vec(self.window.grid, self.window.bounds(), self.values)?)
    }

    /// The sum with another field of the same window.
    pub(in crate::filter) fn plus(mut self, other: &Self) -> Self {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum += value);
        self
    }
}
