//! Ellipsoids, and the one of least volume around a hull.

use std::f64::consts::PI;

use nalgebra::{Matrix3, Matrix4, SMatrix, SVector, Vector4};

use super::{Hull, principal_variances};

/// The search ends when the logarithm of the volume is within about this of its least value.
const TOLERANCE: f64 = 1e-9;
const MAX_STEPS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Ellipsoid {
    /// Longest first.
    pub(crate) semi_axes_mm: [f64; 3],
}

impl Ellipsoid {
    pub(crate) fn volume_mm3(&self) -> f64 {
        4.0 / 3.0 * PI * self.semi_axes_mm.iter().product::<f64>()
    }

    /// IBSI's series in Legendre polynomials, to the 20th degree. It takes both eccentricities against the longest
    /// axis, so it is the true area only for a sphere; the reference values need it as it is.
    pub(crate) fn area_mm2(&self) -> f64 {
        let [a, b, c] = self.semi_axes_mm;
        if a == 0.0 {
            return 0.0;
        }
        let [alpha2, beta2] = [b, c].map(|axis| 1.0 - (axis / a).powi(2));
        let (mut before, mut term, mut sum) = (0.0, 1.0, 0.0);
        for n in (0..=20).map(f64::from) {
            sum += term / (1.0 - 4.0 * n * n);
            let next = ((n + 0.5) * (alpha2 + beta2) * term - n * alpha2 * beta2 * before) / (n + 1.0);
            (before, term) = (term, next);
        }
        4.0 * PI * a * b * sum
    }

    /// The ellipsoid of least volume around the hull.
    ///
    /// With a fourth coordinate of 1, it is the section of the smallest ellipsoid `pᵀ H p ≤ 1` about the origin.
    pub(crate) fn enclosing(hull: &Hull) -> Option<Self> {
        let &[a, b, c, d] = hull.vertices.first_chunk()?;
        // The problem does not depend on the frame, and this one keeps it well conditioned for needles and sheets.
        let (origin, frame) = ((a + b + c + d) / 4.0, Matrix3::from_columns(&[b - a, c - a, d - a]));
        let into_frame = frame.try_inverse()?;
        let points: Vec<_> = hull.vertices.iter().map(|vertex| (into_frame * (vertex - origin)).push(1.0)).collect();
        let form = Search::new(&points)?.finish();

        let (spread, linear) = (form.fixed_view::<3, 3>(0, 0).try_inverse()?, form.column(3).xyz());
        let reach = 1.0 - form.m44 + linear.dot(&(spread * linear));
        let variances = principal_variances(frame * spread * frame.transpose());
        Some(Self { semi_axes_mm: variances.map(|variance| (variance * reach).sqrt()) })
    }
}

/// The ten independent entries of a symmetric 4 × 4 matrix.
type Entries = SVector<f64, 10>;
const PLACES: [(usize, usize); 10] = [(0, 0), (1, 1), (2, 2), (3, 3), (0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

fn entries(matrix: &Matrix4<f64>) -> Entries {
    PLACES.map(|place| matrix[place]).into()
}

/// `M + Mᵀ` for the triangular `M` with these entries, so that `pᵀ symmetric(h) p = 2 · h · entries(p pᵀ)`.
fn symmetric(entries: &Entries) -> Matrix4<f64> {
    let mut upper = Matrix4::zeros();
    PLACES.iter().zip(entries).for_each(|(&place, &entry)| upper[place] = entry);
    upper + upper.transpose()
}

/// That one point lies inside: `terms · h + slack = 1` with a slack above 0.
struct Constraint {
    terms: Entries,
    slack: f64,
    multiplier: f64,
}

/// A primal-dual interior-point search for the largest `log det H`. Unlike Khachiyan's iteration it needs only some
/// twenty steps even where hundreds of points almost touch the ellipsoid, as those of a round tumour do.
struct Search {
    form: Matrix4<f64>,
    constraints: Vec<Constraint>,
}

impl Search {
    fn new(points: &[Vector4<f64>]) -> Option<Self> {
        let shape = points.iter().map(|point| point * point.transpose()).sum::<Matrix4<f64>>().try_inverse()?;
        let form = shape / (1.2 * points.iter().map(|point| point.dot(&(shape * point))).fold(0.0, f64::max));
        let constraint = |point: &Vector4<f64>| Constraint {
            terms: entries(&(point * point.transpose())) * 2.0,
            slack: 1.0 - point.dot(&(form * point)),
            multiplier: 4.0 / points.len() as f64,
        };
        Some(Self { form, constraints: points.iter().map(constraint).collect() })
    }

    /// Every form on the way encloses the points, so a step that rounding makes impossible only ends the search.
    fn finish(mut self) -> Matrix4<f64> {
        let mut length = 0.0_f64;
        for _ in 0..MAX_STEPS {
            let gap: f64 = self.constraints.iter().map(|constraint| constraint.slack * constraint.multiplier).sum();
            // After a short step the search needs to move away from the boundary, and after a long one it can hurry.
            let target = gap / self.constraints.len() as f64 * (1.0 - length).powi(2).clamp(0.02, 0.5);
            match self.newton_direction(target) {
                Some(direction) if gap > TOLERANCE => length = self.advance(&direction, target),
                _ => break,
            }
        }
        self.form
    }

    /// Towards the form at which each slack times its multiplier is `target`.
    fn newton_direction(&self, target: f64) -> Option<Entries> {
        let inverse = self.form.cholesky()?.inverse();
        let mut slope = entries(&inverse) * 2.0;
        let mut curvature = SMatrix::<f64, 10, 10>::from_fn(|row, column| {
            let ((i, j), (k, l)) = (PLACES[row], PLACES[column]);
            2.0 * (inverse[(i, k)] * inverse[(j, l)] + inverse[(i, l)] * inverse[(j, k)])
        });
        for Constraint { terms, slack, multiplier } in &self.constraints {
            slope -= terms * (target / slack);
            let (terms, weight): (&[f64; 10], f64) = (terms.as_ref(), multiplier / slack);
            for (column, &term) in curvature.as_mut_slice().as_chunks_mut::<10>().0.iter_mut().zip(terms) {
                column.iter_mut().zip(terms).for_each(|(sum, other)| *sum += weight * term * other);
            }
        }
        Some(curvature.cholesky()?.solve(&slope))
    }

    /// Goes as much of the way as keeps slacks, multipliers and the form positive, and returns that fraction.
    fn advance(&mut self, direction: &Entries, target: f64) -> f64 {
        let changes = |&Constraint { terms, slack, multiplier }: &Constraint| {
            let growth = terms.dot(direction);
            [-growth / slack, (target / multiplier + growth) / slack - 1.0]
        };
        let relative_changes: Vec<[f64; 2]> = self.constraints.iter().map(changes).collect();
        let mut length =
            0.98 / relative_changes.as_flattened().iter().fold(0.98, |fall, change| f64::max(fall, -change));
        while length > f64::EPSILON && (self.form + symmetric(direction) * (1.5 * length)).cholesky().is_none() {
            length /= 2.0;
        }
        self.form += symmetric(direction) * length;
        for (constraint, [slack, multiplier]) in self.constraints.iter_mut().zip(relative_changes) {
            constraint.slack *= 1.0 + length * slack;
            constraint.multiplier *= 1.0 + length * multiplier;
        }
        length
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::testing::{region_where, regions};

    #[test]
    fn the_series_sums_to_its_closed_form_for_two_equal_axes() {
        let eccentricity = 0.6_f64;
        let exact = 2.0 * PI * 20.0 * (1.0 + (1.0 - eccentricity.powi(2)) / eccentricity * eccentricity.atanh());
        assert_relative_eq!(Ellipsoid { semi_axes_mm: [5.0, 4.0, 4.0] }.area_mm2(), exact, max_relative = 1e-12);
    }

    #[test]
    fn one_voxels_ellipsoid_passes_through_the_centres_of_its_faces() {
        let hull = Hull::of_mesh(&region_where([1; 3], [1.0, 3.0, 2.0], |_| true));
        assert_close("semi-axis", &Ellipsoid::enclosing(&hull).unwrap().semi_axes_mm, &[1.5, 1.0, 0.5], 1e-8, 0.0);
    }

    proptest! {
        #![proptest_config(seeded(16))]

        /// Titterington's multiplicative rule climbs to the least volume from below.
        #[test]
        fn the_volume_is_that_of_another_iteration(region in regions(6)) {
            let hull = Hull::of_mesh(&region);
            let points: Vec<_> = hull.vertices.iter().map(|vertex| vertex.push(1.0)).collect();
            let (mut weights, mut moments) = (vec![1.0 / points.len() as f64; points.len()], Matrix4::zeros());
            for _ in 0..3000 {
                moments = points.iter().zip(&weights).map(|(p, &weight)| p * p.transpose() * weight).sum();
                let inverse = moments.try_inverse().unwrap();
                weights.iter_mut().zip(&points).for_each(|(weight, p)| *weight *= p.dot(&(inverse * p)) / 4.0);
            }
            let lower_bound = 4.0 / 3.0 * PI * (27.0 * moments.determinant()).sqrt();
            let excess = Ellipsoid::enclosing(&hull).unwrap().volume_mm3() / lower_bound - 1.0;
            prop_assert!((-1e-12..5e-4).contains(&excess), "{excess}");
        }
    }
}
