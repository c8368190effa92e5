//! The largest eigenvalue of a symmetric operator, by the Lanczos iteration.

/// The iteration stops at a residual of this share of the eigenvalue. The error is at most the residual, and is about
/// its square unless another eigenvalue lies that close.
const TOLERANCE: f64 = 1e-7;
/// An eigenvalue or a residual that is only rounding error.
const NEGLIGIBLE: f64 = 1e-17;
const MAX_STEPS: usize = 1000;

/// The largest eigenvalue of an operator whose eigenvalues lie in `0..=1`. `apply` writes its product with a vector.
///
/// Only the extreme eigenvalue is wanted, so the basis is neither kept nor orthogonalised again.
#[inline(always)]
pub(super) fn largest_eigenvalue(mut vector: Vec<f64>, mut apply: impl FnMut(&[f64], &mut [f64])) -> f64 {
    let (mut previous, mut next) = (vec![0.0; vector.len()], vec![0.0; vector.len()]);
    let mut tridiagonal = Tridiagonal::default();
    let mut length = dot(&vector, &vector).sqrt();
    loop {
        let scale = length.recip();
        vector.iter_mut().for_each(|value| *value *= scale);
        apply(&vector, &mut next);
        add_scaled(&mut next, -length, &previous);
        let diagonal = dot(&next, &vector);
        add_scaled(&mut next, -diagonal, &vector);
        tridiagonal.rows.push((diagonal, length));
        length = dot(&next, &next).sqrt();

        let steps = tridiagonal.rows.len();
        // A check costs as much as several steps of a small problem.
        if length < 1e-6 || steps.is_multiple_of(4) {
            let eigenvalue = tridiagonal.largest_eigenvalue();
            let residual = length * tridiagonal.last_component(eigenvalue);
            if residual <= TOLERANCE * eigenvalue + NEGLIGIBLE || steps >= MAX_STEPS {
                return eigenvalue;
            }
        }
        (previous, vector, next) = (vector, next, previous);
    }
}

/// A dot product in a fixed order that vectorises, and is the same on every processor.
#[inline(always)]
pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (left, right) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
    }
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut [f64], scale: f64, addend: &[f64]) {
    sum.iter_mut().zip(addend).for_each(|(sum, addend)| *sum += scale * addend);
}

/// The operator in the Lanczos basis.
#[derive(Default)]
struct Tridiagonal {
    /// The diagonal entry of each row and the entry to its left, which the first row ignores.
    rows: Vec<(f64, f64)>,
}

impl Tridiagonal {
    /// Laguerre's method on the characteristic polynomial, which descends to the largest root from any bound above it.
    fn largest_eigenvalue(&self) -> f64 {
        let degree = self.rows.len() as f64;
        let trace: f64 = self.rows.iter().map(|&(diagonal, _)| diagonal.abs()).sum();
        let mut root = trace.min(1.0) * 1.001;
        for _ in 0..100 {
            let Some((first, second)) = self.reciprocal_gaps(root) else { break };
            let step = degree / (first + ((degree - 1.0) * (degree * second - first * first)).max(0.0).sqrt());
            root -= step;
            if step <= 1e-14 * root {
                break;
            }
        }
        root.max(0.0)
    }

    /// `Σ 1/(x − λ)` and `Σ 1/(x − λ)²` over the eigenvalues, from the pivots of `x − T`, if `x` lies above them all.
    fn reciprocal_gaps(&self, x: f64) -> Option<(f64, f64)> {
        let (mut first, mut second) = (0.0, 0.0);
        // The last pivot's reciprocal, and its two derivatives divided by it.
        let (mut reciprocal, mut slope, mut curvature) = (0.0, 0.0, 0.0);
        for &(diagonal, left) in &self.rows {
            let carried = left * left * reciprocal;
            let pivot = x - diagonal - carried;
            if pivot <= NEGLIGIBLE * NEGLIGIBLE {
                return None;
            }
            reciprocal = pivot.recip();
            curvature = carried * (curvature - 2.0 * slope * slope) * reciprocal;
            slope = (1.0 + carried * slope) * reciprocal;
            first += slope;
            second += slope * slope - curvature;
        }
        Some((first, second))
    }

    /// The size of the last component of the eigenvalue's unit eigenvector.
    fn last_component(&self, eigenvalue: f64) -> f64 {
        // Solved from the last component, so that a converged vector grows and rounding errors do not.
        let (mut component, mut carried, mut squares) = (1.0, 0.0, 1.0);
        for &(diagonal, left) in self.rows.iter().skip(1).rev() {
            (component, carried) = (((eigenvalue - diagonal) * component - carried) / left, left * component);
            squares += component * component;
            if squares > 1e100 {
                break;
            }
        }
        squares.sqrt().recip()
    }
}
