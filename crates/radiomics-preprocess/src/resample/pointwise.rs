//! Interpolation of one point at a time, with sums and products in ITK's order.

use super::Interpolation;
use super::kernel::Taps;
use super::sampler::Block;
use super::separable::blend;

/// The value at the point that has these taps along x, y and z.
pub(super) fn interpolate(interpolation: Interpolation, block: &Block, taps: [&Taps; 3]) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    match interpolation {
        Interpolation::Nearest | Interpolation::Linear => {
            let [x, y, z] = taps;
            between(z, |z| between(y, |y| between(x, |x| block.values[block.bounds.offset_of([x, y, z])])))
        }
        Interpolation::CubicSpline | Interpolation::MirroredCubicSpline => {
            visit(block, taps, |value, [x, y, z]| sum += x * y * z * value);
            sum
        }
        Interpolation::Gaussian => {
            visit(block, taps, |value, [x, y, z]| (sum, total) = (sum + x * y * z * value, total + x * y * z));
            sum / total
        }
        Interpolation::LabelGaussian => heaviest_value(block, taps),
        _ => {
            visit(block, taps, |value, [x, y, z]| sum += value * x * y * z);
            sum
        }
    }
}

fn between(taps: &Taps, value_at: impl Fn(usize) -> f64) -> f64 {
    match *taps.as_slice() {
        [(below, rest), (above, share)] => blend([rest, share], [value_at(below), value_at(above)]),
        ref single => value_at(single[0].0),
    }
}

/// Hands over each sample with its weights along x, y and z.
#[inline]
fn visit(block: &Block, [x, y, z]: [&Taps; 3], mut take: impl FnMut(f64, [f64; 3])) {
    let first = block.bounds.start()[0];
    for &(slice, z_weight) in z.as_slice() {
        for &(row, y_weight) in y.as_slice() {
            let row = &block.values[block.bounds.offset_of([first, row, slice])..];
            for &(column, x_weight) in x.as_slice() {
                take(row[column - first], [x_weight, y_weight, z_weight]);
            }
        }
    }
}

/// The value whose samples weigh most together; of several, the first to reach that weight.
fn heaviest_value(block: &Block, taps: [&Taps; 3]) -> f64 {
    // The kernel reaches three voxels along each axis, or four by rounding.
    let (mut values, mut weights, mut count) = ([0.0; 64], [0.0; 64], 0);
    let (mut winner, mut most) = (0.0, 0.0);
    visit(block, taps, |value, [x, y, z]| {
        let slot = values[..count].iter().position(|&seen| seen == value).unwrap_or(count);
        (values[slot], count) = (value, count.max(slot + 1));
        weights[slot] += x * y * z;
        if weights[slot] > most {
            (winner, most) = (value, weights[slot]);
        }
    });
    winner
}
