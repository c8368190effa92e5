//! The voxels and weights that each interpolation uses along one axis.
//!
//! Where the exact result is a whole number, rounding error decides whether pyradiomics cuts it down to the one below.
//! The weights are therefore evaluated in ITK's order of operations.

use std::f64::consts::{PI, SQRT_2};

use super::Interpolation;
use super::spline::SplineEdge;

const SINC_RADIUS: f64 = 5.0;

/// The most voxels that an interpolation uses along one axis.
pub(super) const MAX_TAPS: usize = 10;

/// The voxels along one axis that an interpolated value is made of, and their weights.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Taps {
    taps: [(usize, f64); MAX_TAPS],
    count: usize,
}

impl Taps {
    pub(super) fn single(index: usize) -> Self {
        Self::from_iter([(index, 1.0)])
    }

    pub(super) fn as_slice(&self) -> &[(usize, f64)] {
        &self.taps[..self.count]
    }
}

impl FromIterator<(usize, f64)> for Taps {
    fn from_iter<I: IntoIterator<Item = (usize, f64)>>(source: I) -> Self {
        let mut taps = [(0, 0.0); MAX_TAPS];
        let count = taps.iter_mut().zip(source).map(|(slot, tap)| *slot = tap).count();
        Self { taps, count }
    }
}

impl Interpolation {
    /// The edge rule, if the voxels have to be turned into spline coefficients first.
    pub(super) fn spline_edge(self) -> Option<SplineEdge> {
        match self {
            Self::CubicSpline => Some(SplineEdge::Repeat),
            Self::MirroredCubicSpline => Some(SplineEdge::Mirror),
            _ => None,
        }
    }

    /// Samples beyond each edge of the image that taps may name. Their indices count from the first of these.
    pub(super) fn padding(self) -> usize {
        self.spline_edge().map_or(0, SplineEdge::padding)
    }

    /// A distance in voxels that no tap exceeds.
    pub(super) fn reach(self) -> f64 {
        match self {
            Self::Nearest | Self::Linear => 1.0,
            Self::CubicSpline | Self::MirroredCubicSpline | Self::LabelGaussian => 3.0,
            _ => SINC_RADIUS,
        }
    }

    /// The taps for a fractional index along an axis of `size` voxels.
    pub(super) fn taps(self, position: f64, size: usize) -> Taps {
        let last = (size - 1) as f64;
        let position = position.clamp(-0.5, last + 0.5);
        match self {
            Self::Nearest => Taps::single((position + 0.5).min(last) as usize),
            Self::Linear => linear(position.clamp(0.0, last)),
            Self::CubicSpline => cubic(position, |index| (index + 2.0).min(last + 4.0) as usize),
            Self::MirroredCubicSpline => cubic(position, |index| mirrored(index, size)),
            Self::Gaussian => gaussian(position, size, 0.8, 3.2),
            Self::LabelGaussian => gaussian(position, size, 1.0, 1.0),
            Self::HammingSinc => sinc(position, last, |x| 0.54 + 0.46 * (x * (PI / SINC_RADIUS)).cos()),
            Self::CosineSinc => sinc(position, last, |x| (x * (PI / (2.0 * SINC_RADIUS))).cos()),
            Self::WelchSinc => sinc(position, last, |x| 1.0 - x * SINC_RADIUS.powi(2).recip() * x),
            Self::LanczosSinc => sinc(position, last, |x| sine_ratio(PI / SINC_RADIUS * x)),
            Self::BlackmanSinc => sinc(position, last, |x| {
                0.42 + 0.5 * (x * (PI / SINC_RADIUS)).cos() + 0.08 * (x * (2.0 * PI / SINC_RADIUS)).cos()
            }),
        }
    }
}

fn linear(position: f64) -> Taps {
    let below = position as usize;
    match position - below as f64 {
        0.0 => Taps::single(below),
        fraction => Taps::from_iter([(below, 1.0 - fraction), (below + 1, fraction)]),
    }
}

fn cubic(position: f64, sample: impl Fn(f64) -> usize) -> Taps {
    // Single precision, so that a position a rounding error short of a voxel counts from that voxel.
    let below = f64::from((position as f32).floor());
    let fraction = position - below;
    let fourth = 1.0 / 6.0 * fraction * fraction * fraction;
    let first = 1.0 / 6.0 + 0.5 * fraction * (fraction - 1.0) - fourth;
    let third = fraction + first - 2.0 * fourth;
    let taps = [(-1.0, first), (0.0, 1.0 - first - third - fourth), (1.0, third), (2.0, fourth)];
    taps.into_iter().map(|(step, weight)| (sample(below + step), weight)).collect()
}

/// The voxel that stands at an index when the axis is mirrored about its first and last voxel.
fn mirrored(index: f64, size: usize) -> usize {
    let period = (2 * size - 2).max(1);
    let index = index.abs() as usize % period;
    index.min(period - index)
}

fn sinc(position: f64, last: f64, window: impl Fn(f64) -> f64) -> Taps {
    let below = position.floor();
    if position == below {
        return Taps::single(below as usize);
    }
    let mut distance = position - below + SINC_RADIUS;
    let tap = |tap: usize| {
        distance -= 1.0;
        let index = (below + tap as f64 + 1.0 - SINC_RADIUS).min(last);
        (index as usize, window(distance) * sine_ratio(PI * distance))
    };
    (0..MAX_TAPS).map(tap).collect()
}

fn sine_ratio(angle: f64) -> f64 {
    if angle == 0.0 { 1.0 } else { angle.sin() / angle }
}

/// Each voxel's weight is twice the Gaussian's integral over it. Whoever uses the weights divides by their sum.
fn gaussian(position: f64, size: usize, sigma: f64, reach: f64) -> Taps {
    let first = (position + 0.5 - reach).floor() as usize;
    let end = size.min((position + 0.5 + reach).ceil() as usize);
    let step = (SQRT_2 * sigma).recip();
    let mut edge = (-0.5 - position + first as f64) * step;
    let mut integral = erf(edge);
    let tap = |index| {
        let before = integral;
        edge += step;
        integral = erf(edge);
        (index, integral - before)
    };
    (first..end).map(tap).collect()
}

/// The error function as the incomplete gamma function P(½, x²), cut off at the seven digits where ITK cuts it off.
fn erf(x: f64) -> f64 {
    const TOLERANCE: f64 = 3e-7;
    let square = x * x;
    let scale = x.abs() * (-square).exp() / PI.sqrt();
    let magnitude = if square < 1.5 {
        let (mut sum, mut term, mut order) = (2.0, 2.0, 0.5);
        while term >= sum * TOLERANCE {
            order += 1.0;
            term *= square / order;
            sum += term;
        }
        scale * sum
    } else {
        // Legendre's continued fraction for the complement, by Lentz's method.
        let (mut numerators, mut denominators) = (f64::INFINITY, (square + 0.5).recip());
        let (mut fraction, mut change, mut level) = (denominators, 0.0_f64, 0.0);
        while (change - 1.0).abs() >= TOLERANCE {
            level += 1.0;
            let (partial, base) = (level * (0.5 - level), square + 0.5 + 2.0 * level);
            denominators = (base + partial * denominators).recip();
            numerators = base + partial / numerators;
            change = numerators * denominators;
            fraction *= change;
        }
        1.0 - scale * fraction
    };
    magnitude.copysign(x)
}
