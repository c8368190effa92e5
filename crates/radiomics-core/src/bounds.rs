use std::array::from_fn;
use std::fmt;

use ndarray::{Ix3, SliceInfo, SliceInfoElem, s};

use crate::GeometryError;

/// A box of voxels, in the `[x, y, z]` indices of a whole [`Grid`](crate::Grid).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bounds {
    start: [usize; 3],
    end: [usize; 3],
}

impl Bounds {
    /// The box from `start` up to but excluding `end`. It is empty along an axis where `end` is not past `start`.
    pub fn new(start: [usize; 3], end: [usize; 3]) -> Self {
        Self { start, end: from_fn(|axis| end[axis].max(start[axis])) }
    }

    /// The first voxel.
    pub fn start(&self) -> [usize; 3] {
        self.start
    }

    /// One past the last voxel.
    pub fn end(&self) -> [usize; 3] {
        self.end
    }

    /// Voxels along `[x, y, z]`.
    pub fn size(&self) -> [usize; 3] {
        from_fn(|axis| self.end[axis] - self.start[axis])
    }

    /// The shape `[z, y, x]` of an array that covers the box.
    pub fn shape(&self) -> [usize; 3] {
        let [x, y, z] = self.size();
        [z, y, x]
    }

    /// Voxels in the box.
    pub fn voxel_count(&self) -> usize {
        self.size().into_iter().fold(1, usize::saturating_mul)
    }

    /// Whether all of `other` lies in this box.
    pub fn contains(&self, other: Self) -> bool {
        self.union(other) == *self
    }

    /// The smallest box that holds both.
    pub fn union(&self, other: Self) -> Self {
        Self::new(from_fn(|a| self.start[a].min(other.start[a])), from_fn(|a| self.end[a].max(other.end[a])))
    }

    /// The voxels that lie in both.
    pub fn intersection(&self, other: Self) -> Self {
        Self::new(from_fn(|a| self.start[a].max(other.start[a])), from_fn(|a| self.end[a].min(other.end[a])))
    }

    /// This box with `margin` more voxels on both sides of each axis, as far as `limit` allows.
    pub fn grown(&self, margin: [usize; 3], limit: Self) -> Self {
        let start = from_fn(|axis| self.start[axis].saturating_sub(margin[axis]));
        Self::new(start, from_fn(|axis| self.end[axis].saturating_add(margin[axis]))).intersection(limit)
    }

    /// Where `voxel`, which must lie in the box, stands in a flat array that covers it with x running fastest.
    #[inline]
    pub fn offset_of(&self, voxel: [usize; 3]) -> usize {
        let [x, y, z] = from_fn(|axis| voxel[axis].saturating_sub(self.start[axis]));
        let [width, height, _] = self.size();
        (z * height + y) * width + x
    }

    /// The argument to `slice` that cuts this box out of an array covering `outer`.
    ///
    /// # Errors
    /// Fails if this box reaches outside `outer`.
    pub fn slice_of(&self, outer: Self) -> Result<SliceInfo<[SliceInfoElem; 3], Ix3, Ix3>, GeometryError> {
        outer.check_contains(*self)?;
        let [x, y, z] = from_fn(|axis| self.start[axis] - outer.start[axis]..self.end[axis] - outer.start[axis]);
        Ok(s![z, y, x])
    }

    pub(crate) fn check_contains(&self, wanted: Self) -> Result<(), GeometryError> {
        if self.contains(wanted) { Ok(()) } else { Err(GeometryError::OutOfBounds { wanted, held: *self }) }
    }

    pub(crate) fn check_shape(&self, found: impl Into<[usize; 3]>) -> Result<(), GeometryError> {
        let (expected, found) = (self.shape(), found.into());
        if expected == found { Ok(()) } else { Err(GeometryError::Shape { expected, found }) }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}..{:?}", self.start, self.end)
    }
}
