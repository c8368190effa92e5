//! Ellipsoids, and the one of least volume around a hull.

use std::f64::consts::PI;

use nalgebra::{Matrix3, Matrix4, Vector3, Vector4};

use super::{Hull, principal_variances};

/// The search ends when no point's leverage is further than this from its value at the optimum.
const TOLERANCE: f64 = 1e-5;
const MAX_STEPS: usize = 100_000;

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

    /// The ellipsoid of least volume around the hull: Khachiyan's iteration with Wolfe and Atwood's away steps.
    pub(crate) fn enclosing(hull: &Hull) -> Option<Self> {
        let &[origin, a, b, c] = hull.vertices.first_chunk()?;
        // The iteration does not depend on the frame, and this one keeps it well conditioned for needles and sheets.
        let frame = Matrix3::from_columns(&[a - origin, b - origin, c - origin]);
        let into_frame = frame.try_inverse()?;
        let points: Vec<_> = hull.vertices.iter().map(|vertex| (into_frame * (vertex - origin)).push(1.0)).collect();
        let mut design = Design::on_first_four(&points)?;
        for step in 1..MAX_STEPS {
            if !design.improve() {
                break;
            }
            if step.is_multiple_of(16) {
                design.drop_inner_points();
            }
        }

        let moments = design.moments();
        let inverse = moments.try_inverse()?;
        let reach = points.iter().map(|point| point.dot(&(inverse * point))).fold(0.0, f64::max) - 1.0;
        let centre: Vector3<f64> = moments.column(3).xyz();
        let covariance = moments.fixed_view::<3, 3>(0, 0) - centre * centre.transpose();
        let variances = principal_variances(frame * covariance * frame.transpose());
        Some(Self { semi_axes_mm: variances.map(|variance| (variance * reach).sqrt()) })
    }
}

struct Weighted {
    point: Vector4<f64>,
    weight: f64,
    /// `pᵀ M⁻¹ p`. At the optimum it is 4 where there is weight, and no more elsewhere.
    leverage: f64,
}

/// Weights on homogeneous points, on their way to the largest determinant of `M = Σ weight · p pᵀ`.
struct Design {
    points: Vec<Weighted>,
    inverse: Matrix4<f64>,
}

impl Design {
    fn on_first_four(points: &[Vector4<f64>]) -> Option<Self> {
        let inverse = points.iter().take(4).map(|p| p * p.transpose() / 4.0).sum::<Matrix4<f64>>().try_inverse()?;
        let weighted = |(index, &point): (usize, &Vector4<f64>)| Weighted {
            point,
            weight: if index < 4 { 0.25 } else { 0.0 },
            leverage: point.dot(&(inverse * point)),
        };
        Some(Self { points: points.iter().enumerate().map(weighted).collect(), inverse })
    }

    fn moments(&self) -> Matrix4<f64> {
        self.points.iter().map(|p| p.point * p.point.transpose() * p.weight).sum()
    }

    /// Moves weight to the point furthest outside or from the one furthest inside. False once neither is needed.
    fn improve(&mut self) -> bool {
        let (mut worst, mut error) = (0, 0.0);
        for (index, point) in self.points.iter().enumerate() {
            let excess = point.leverage - 4.0;
            if excess.abs() > error && (excess > 0.0 || point.weight > 0.0) {
                (worst, error) = (index, excess.abs());
            }
        }
        if error <= TOLERANCE {
            return false;
        }
        let Weighted { point, weight, leverage } = self.points[worst];
        // Adds this much to the point's weight, and then scales all weights back to a sum of 1.
        let added = ((leverage - 4.0) / (3.0 * leverage)).max(-weight);
        let (direction, total) = (self.inverse * point, 1.0 + added);
        let (gain, shrink) = (added / (1.0 + added * leverage), 1.0 / total);
        self.inverse = (self.inverse - direction * direction.transpose() * gain) * total;
        self.points[worst].weight += added;
        for other in &mut self.points {
            other.weight *= shrink;
            other.leverage = (other.leverage - gain * other.point.dot(&direction).powi(2)) * total;
        }
        true
    }

    /// Forgets the points that cannot touch the final ellipsoid, by the bound of Harman and Pronzato (2007).
    fn drop_inner_points(&mut self) {
        let excess = self.points.iter().map(|point| point.leverage - 4.0).fold(TOLERANCE, f64::max);
        let least = 4.0 * (1.0 + excess / 2.0 - (excess * (3.0 + excess)).sqrt() / 2.0);
        self.points.retain(|point| point.weight > 0.0 || point.leverage >= least);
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
        assert_close("semi-axis", &Ellipsoid::enclosing(&hull).unwrap().semi_axes_mm, &[1.5, 1.0, 0.5], 1e-5, 0.0);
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
