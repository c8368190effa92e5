use radiomics_core::{Bounds, Patch};
use radiomics_preprocess::filter::Boundary;

use super::MapError;
use super::canvas::{Canvas, Padded, Sink, Slice};
use super::family::Maps;

/// The weights of a pixel's 3 × 3 neighbourhood, row by row, as they lie on the image.
type Stencil = (&'static str, [[i8; 3]; 3]);

const SOBEL: [Stencil; 4] = [
    ("sobel_x", [[1, 0, -1], [2, 0, -2], [1, 0, -1]]),
    ("sobel_y", [[-1, -2, -1], [0, 0, 0], [1, 2, 1]]),
    ("sobel_xy", [[0, -1, -2], [1, 0, -1], [2, 1, 0]]),
    ("sobel_yx", [[-2, -1, 0], [-1, 0, 1], [0, 1, 2]]),
];

const NEIGHBOUR: [Stencil; 3] = [
    ("dx", [[0, 0, 0], [0, 1, -1], [0, 0, 0]]),
    ("dy", [[0, 0, 0], [0, 1, 0], [0, -1, 0]]),
    ("diagonal", [[0, 0, 0], [0, 1, 0], [0, 0, -1]]),
];

pub(super) struct GradientMaps;

impl Maps for GradientMaps {
    fn names(&self) -> Vec<String> {
        let names = [&SOBEL.map(|(name, _)| name)[..], &["x", "y", "magnitude"], &NEIGHBOUR.map(|(name, _)| name)];
        names.concat().into_iter().map(|name| format!("gradient_{name}")).collect()
    }

    fn margin(&self) -> [usize; 3] {
        [1, 1, 0]
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        canvas.emit(self.margin(), sink, |slice| {
            let plane = canvas.padded(slice, 1, canvas.grid().bounds(), Boundary::Zero)?;
            let apply = |(_, weights): &Stencil| weighted_sums(&plane, slice, weights);
            let [x, y] = [0, 1].map(|axis| {
                let mut slopes = vec![0.0; slice.bounds.voxel_count()];
                central_differences(&canvas.patch, canvas.crop, slice.bounds, axis, &mut slopes);
                slice.pick(&slopes)
            });
            let magnitude = x.iter().zip(&y).map(|(x, y)| (x * x + y * y).sqrt()).collect();
            Ok(SOBEL.iter().map(apply).chain([x, y, magnitude]).chain(NEIGHBOUR.iter().map(apply)).collect())
        })
    }
}

fn weighted_sums(plane: &Padded, slice: &Slice<'_>, weights: &[[i8; 3]; 3]) -> Vec<f64> {
    let mut sums = vec![0.0; plane.values.len() - 2 * plane.width - 2];
    for (tap, &weight) in weights.as_flattened().iter().enumerate().filter(|&(_, &weight)| weight != 0) {
        let values = &plane.values[tap / 3 * plane.width + tap % 3..];
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += f64::from(weight) * value);
    }
    slice.pick_from_rows(&sums, plane.width)
}

/// Fills `slopes` with the change per voxel along `axis` in a box of one slice. The differences are central, and
/// one-sided at the faces of `extent`.
pub(super) fn central_differences(patch: &Patch, extent: Bounds, plane: Bounds, axis: usize, slopes: &mut [f64]) {
    let ([x0, y0, z], [x1, ..], held) = (plane.start(), plane.end(), patch.bounds());
    let (values, first, last) = (patch.as_slice(), extent.start()[axis], extent.end()[axis] - 1);
    let fill = |start: [usize; 3], slopes: &mut [f64]| {
        let (mut before, mut after) = (start, start);
        (before[axis], after[axis]) = (start[axis].saturating_sub(1).max(first), last.min(start[axis] + 1));
        let per_step = ((after[axis] - before[axis]).max(1) as f64).recip();
        let [before, after] = [before, after].map(|voxel| &values[held.offset_of(voxel)..]);
        slopes
            .iter_mut()
            .zip(before.iter().zip(after))
            .for_each(|(slope, (before, after))| *slope = (after - before) * per_step);
    };
    for (y, row) in (y0..).zip(slopes.chunks_mut(x1 - x0)) {
        // Only a row's two ends can lie on a face across x.
        let ends = row.len() - 1;
        fill([x0, y, z], &mut row[..1]);
        fill([x1 - 1, y, z], &mut row[ends..]);
        if ends > 1 {
            fill([x0 + 1, y, z], &mut row[1..ends]);
        }
    }
}
