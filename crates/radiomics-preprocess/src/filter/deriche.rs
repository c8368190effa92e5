//! Deriche's fourth-order recursive approximation of the Gaussian and its second derivative.

use std::array::from_fn;
use std::ops::Range;

/// How many lines are filtered together: enough to hide the latency of the recursion.
pub(super) const LANES: usize = 16;
/// The order of the recursion, and so the room needed at each end of a line.
pub(super) const PADDING: usize = 4;

/// One position on each of the lines, aligned so that no vector straddles two cache lines.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f64; LANES]);

/// Coefficients of rising powers of the delay.
type Polynomial = [f64; 5];

/// The frequency and decay rate of each of the two damped waves whose sum is the kernel, for a sigma of 1.
const WAVES: [[f64; 2]; 2] = [[0.6681, -1.3932], [2.0787, -1.3732]];
/// The cosine and sine amplitude of each wave.
const GAUSSIAN: [[f64; 2]; 2] = [[1.3530, 1.8151], [-0.3531, 0.0902]];
const SECOND_DERIVATIVE: [[f64; 2]; 2] = [[-1.3563, 5.2318], [0.3446, -2.2355]];

/// The sum of a recursion that runs forwards and its mirror image.
pub(super) struct Deriche {
    forward: [f64; 4],
    backward: [f64; 4],
    feedback: [f64; 4],
}

impl Deriche {
    /// The Gaussian of `sigma` voxels, which keeps a constant as it is.
    pub(super) fn smoothing(sigma: f64) -> Self {
        let (numerator, denominator) = transfer_function(GAUSSIAN, sigma);
        let gain = 2.0 * moment(&numerator, 0) / moment(&denominator, 0) - numerator[0];
        Self::new(numerator.map(|term| term / gain), denominator)
    }

    /// Its second derivative, which turns a constant into 0 and `x²/2` into `scale`.
    pub(super) fn second_derivative(sigma: f64, scale: f64) -> Self {
        let (gaussian, denominator) = transfer_function(GAUSSIAN, sigma);
        let (curved, _) = transfer_function(SECOND_DERIVATIVE, sigma);
        let [d0, d1, d2] = [0, 1, 2].map(|order| moment(&denominator, order));
        let level = |numerator: &Polynomial| 2.0 * moment(numerator, 0) - d0 * numerator[0];
        let excess = level(&curved) / level(&gaussian);
        let numerator: Polynomial = from_fn(|power| curved[power] - excess * gaussian[power]);
        let [n0, n1, n2] = [0, 1, 2].map(|order| moment(&numerator, order));
        let gain = (n2 * d0 * d0 - d2 * n0 * d0 - 2.0 * n1 * d1 * d0 + 2.0 * d1 * d1 * n0) / (d0 * d0 * d0);
        Self::new(numerator.map(|term| term * (scale / gain)), denominator)
    }

    fn new(numerator: Polynomial, denominator: Polynomial) -> Self {
        Self {
            forward: from_fn(|delay| numerator[delay]),
            backward: from_fn(|delay| numerator[delay + 1] - denominator[delay + 1] * numerator[0]),
            feedback: from_fn(|delay| denominator[delay + 1]),
        }
    }

    /// Filters the lines in `values`, which has [`PADDING`] spare places at each end as the two other buffers do.
    ///
    /// Gives the two halves of the response at each `kept` position of the lines.
    #[inline(always)]
    pub(super) fn run<'a>(
        &self,
        values: &mut [Lanes],
        forwards: &'a mut [Lanes],
        backwards: &'a mut [Lanes],
        kept: Range<usize>,
    ) -> impl Iterator<Item = (&'a Lanes, &'a Lanes)> + use<'a> {
        let end = values.len() - PADDING;
        let (first, last) = (values[PADDING], values[end - 1]);
        values[..PADDING].fill(first);
        values[end..].fill(last);
        forwards[..PADDING].fill(self.steady_state(&self.forward, first));
        backwards[end..].fill(self.steady_state(&self.backward, last));

        let kept = kept.start + PADDING..kept.end + PADDING;
        // The two recursions take turns, so that each fills the time in which the other waits for its last result.
        for step in 0..(kept.end - PADDING).max(end - kept.start) {
            let (rising, falling) = (PADDING + step, end - 1 - step);
            if rising < kept.end {
                let (x, y) = (&values[rising - 3..][..4], &mut forwards[rising - 4..][..5]);
                y[4] = self.step(&self.forward, [&x[3], &x[2], &x[1], &x[0]], [&y[3], &y[2], &y[1], &y[0]]);
            }
            if falling >= kept.start {
                let (x, y) = (&values[falling + 1..][..4], &mut backwards[falling..][..5]);
                y[0] = self.step(&self.backward, [&x[0], &x[1], &x[2], &x[3]], [&y[1], &y[2], &y[3], &y[4]]);
            }
        }
        forwards[kept.clone()].iter().zip(&backwards[kept])
    }

    /// The next output from the latest inputs and outputs, nearest first.
    #[inline(always)]
    fn step(&self, weights: &[f64; 4], inputs: [&Lanes; 4], outputs: [&Lanes; 4]) -> Lanes {
        let mut next = [0.0; LANES];
        for (lane, next) in next.iter_mut().enumerate() {
            let dot = |w: &[f64; 4], [a, b, c, d]: [&Lanes; 4]| {
                w[0] * a.0[lane] + w[1] * b.0[lane] + w[2] * c.0[lane] + w[3] * d.0[lane]
            };
            *next = dot(weights, inputs) - dot(&self.feedback, outputs);
        }
        Lanes(next)
    }

    /// What a recursion settles to on a constant input.
    #[inline(always)]
    fn steady_state(&self, weights: &[f64; 4], input: Lanes) -> Lanes {
        let gain = weights.iter().sum::<f64>() / self.feedback.iter().fold(1.0, |sum, weight| sum + weight);
        Lanes(input.0.map(|value| value * gain))
    }
}

/// The numerator and denominator of the forward recursion whose impulse response is the sum of the two waves.
fn transfer_function(amplitudes: [[f64; 2]; 2], sigma: f64) -> (Polynomial, Polynomial) {
    let [(p1, q1), (p2, q2)] = from_fn(|wave| {
        let ([frequency, rate], [a, b]) = (WAVES[wave], amplitudes[wave]);
        let ((sin, cos), decay) = ((frequency / sigma).sin_cos(), (rate / sigma).exp());
        ([a, decay * (b * sin - a * cos), 0.0], [1.0, -2.0 * decay * cos, decay * decay])
    });
    let (first, second) = (product(p1, q2), product(p2, q1));
    (from_fn(|power| first[power] + second[power]), product(q1, q2))
}

fn product(a: [f64; 3], b: [f64; 3]) -> Polynomial {
    from_fn(|power| (power.saturating_sub(2)..=power.min(2)).map(|index| a[index] * b[power - index]).sum())
}

/// `Σ iᵒʳᵈᵉʳ · polynomial[i]`
fn moment(polynomial: &Polynomial, order: i32) -> f64 {
    polynomial.iter().zip(0..).map(|(term, power)| f64::from(power).powi(order) * term).sum()
}
