use std::array::from_fn;
use std::ops::Range;

use radiomics_core::{Bounds, GeometryError, Grid, Patch};
use serde::{Deserialize, Serialize};

use super::Real;
use crate::filter::FilterError;
use crate::filter::source::surroundings;

/// What lies beyond the edge of an image `a b c d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Boundary {
    /// `0 0 | a b c d | 0 0`
    Zero,
    /// `a a | a b c d | d d`
    Nearest,
    /// `c d | a b c d | a b`
    Periodic,
    /// `b a | a b c d | d c`, which is IBSI's mirror and SciPy's `reflect`.
    #[default]
    Mirror,
    /// `c b | a b c d | c b`, as splines are extended.
    MirrorAboutVoxel,
}

impl Boundary {
    /// The voxel of `extent` whose value stands at `index`, or `None` where that is 0.
    fn source(self, index: isize, extent: &Range<usize>) -> Option<usize> {
        let (index, len) = (index - extent.start as isize, extent.len() as isize);
        let folded = |period: isize, turn: isize| index.rem_euclid(period).min(turn - index.rem_euclid(period));
        let inside = match self {
            _ if (0..len).contains(&index) => index,
            Self::Zero => return None,
            Self::Nearest => index.clamp(0, len - 1),
            Self::Periodic => index.rem_euclid(len),
            Self::Mirror => folded(2 * len, 2 * len - 1),
            Self::MirrorAboutVoxel => folded((2 * len - 2).max(1), 2 * len - 2),
        };
        Some(extent.start + inside as usize)
    }

    /// The end of a response's name, which is empty for the filter's `usual` boundary.
    pub(in crate::filter) fn suffix(self, usual: Self) -> &'static str {
        match self {
            _ if self == usual => "",
            Self::Zero => "_zero",
            Self::Nearest => "_nearest",
            Self::Periodic => "_periodic",
            Self::Mirror => "_mirror",
            Self::MirrorAboutVoxel => "_mirror_about_voxel",
        }
    }
}

/// Some voxels of an image, and the rule that extends the image.
///
/// It starts as a box. Grown across a periodic edge, it takes in the opposite edge but not what lies between.
#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    pub(super) grid: Grid,
    pub(super) indices: [Vec<usize>; 3],
    extent: Bounds,
    boundary: Boundary,
    even_lengths: bool,
}

impl Window {
    /// The box `wanted` of an image that covers `extent` of the grid.
    ///
    /// # Errors
    /// Fails if `wanted` is empty or leaves `extent`, or if `extent` leaves the grid.
    pub fn new(grid: Grid, extent: Bounds, wanted: Bounds, boundary: Boundary) -> Result<Self, FilterError> {
        extent.slice_of(grid.bounds())?;
        wanted.slice_of(extent)?;
        if wanted.voxel_count() == 0 {
            return Err(GeometryError::EmptyRegion.into());
        }
        let indices = from_fn(|axis| (wanted.start()[axis]..wanted.end()[axis]).collect());
        Ok(Self { grid, indices, extent, boundary, even_lengths: false })
    }

    /// This window on the image in which each axis of odd length ends with one more copy of its first voxel.
    pub(in crate::filter) fn with_even_lengths(self) -> Self {
        Self { even_lengths: true, ..self }
    }

    /// The voxels that this window depends on through kernels that reach so far along `[x, y, z]`.
    pub fn grown(&self, reach: [usize; 3]) -> Self {
        let grow = |axis: usize| {
            let reach = reach[axis].min(self.line(axis).len()) as isize;
            let runs = self.indices[axis].chunk_by(|a, b| a + 1 == *b);
            let around = runs.flat_map(|run| run[0] as isize - reach..(run[0] + run.len()) as isize + reach);
            let mut indices: Vec<usize> = around.filter_map(|index| self.source(axis, index)).collect();
            indices.sort_unstable();
            indices.dedup();
            indices
        };
        Self { indices: from_fn(grow), ..*self }
    }

    /// The smallest box that holds the window's voxels.
    pub fn bounds(&self) -> Bounds {
        let stored = |axis: usize| self.indices[axis].iter().map(move |&index| self.stored(axis, index));
        Bounds::new(from_fn(|a| stored(a).min().unwrap_or(0)), from_fn(|a| stored(a).max().map_or(0, |last| last + 1)))
    }

    /// The extended image in the window's box and `margin` more voxels on each side, with x running fastest.
    ///
    /// # Errors
    /// Fails if the patch lacks a voxel of the window [grown](Self::grown) by the margin, or for over 2³¹ values.
    pub fn padded(&self, patch: &Patch, margin: [usize; 3]) -> Result<Vec<f64>, FilterError> {
        let bounds = self.bounds();
        let size = from_fn(|axis| bounds.size()[axis].saturating_add(margin[axis].saturating_mul(2)));
        FilterError::check_size(size, Grid::MAX_VOXELS)?;
        self.gather(patch, surroundings(bounds, margin))
    }

    pub(super) fn size(&self) -> [usize; 3] {
        from_fn(|axis| self.indices[axis].len())
    }

    /// The indices of the whole image along an axis.
    pub(super) fn line(&self, axis: usize) -> Range<usize> {
        let extra = if self.even_lengths { self.extent.size()[axis] % 2 } else { 0 };
        self.extent.start()[axis]..self.extent.end()[axis] + extra
    }

    /// The index of the image whose value stands at `index` of the extended image.
    pub(super) fn source(&self, axis: usize, index: isize) -> Option<usize> {
        self.boundary.source(index, &self.line(axis))
    }

    /// Where the grid keeps the value of an index of the image.
    fn stored(&self, axis: usize, index: usize) -> usize {
        if index == self.extent.end()[axis] { self.extent.start()[axis] } else { index }
    }

    /// The values of the extended image at every combination of the indices, with x running fastest.
    pub(in crate::filter) fn gather<T: Real>(
        &self,
        patch: &Patch,
        indices: [impl Iterator<Item = isize> + Clone; 3],
    ) -> Result<Vec<T>, FilterError> {
        let stored = |axis: usize, index| self.source(axis, index).map(|index| self.stored(axis, index));
        let sources: [Vec<_>; 3] = from_fn(|axis| indices[axis].clone().map(|index| stored(axis, index)).collect());
        let read = |axis: usize| sources[axis].iter().flatten().copied();
        let (held, end) = (patch.bounds(), from_fn(|axis| read(axis).max().map_or(0, |last| last + 1)));
        Bounds::new(from_fn(|axis| read(axis).min().unwrap_or(0)), end).slice_of(held)?;

        let [xs, ys, zs] = &sources;
        let runs: Vec<_> = xs.chunk_by(|a, b| a.map(|x| x + 1) == *b).collect();
        let mut values = Vec::with_capacity(xs.len() * ys.len() * zs.len());
        for (y, z) in zs.iter().flat_map(|&z| ys.iter().map(move |&y| (y, z))) {
            for run in &runs {
                if let (Some(x), Some(y), Some(z)) = (run[0], y, z) {
                    let row = &patch.as_slice()[held.offset_of([x, y, z])..][..run.len()];
                    values.extend(row.iter().map(|&value| T::from_f64(value)));
                } else {
                    values.resize(values.len() + run.len(), T::default());
                }
            }
        }
        Ok(values)
    }
}
