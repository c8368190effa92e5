//! The principal axes of a region's voxel centres.

use nalgebra::{Matrix3, Vector3};
use radiomics_core::Region;

/// The covariance of the voxel centres, over their number.
pub(crate) fn covariance_mm2(region: &Region) -> Matrix3<f64> {
    let centroid = Vector3::from(region.centroid());
    let mut scatter = Matrix3::zeros();
    for span in region.spans() {
        let length = span.length as f64;
        let mut middle = Vector3::from(span.start.map(|index| index as f64)) - centroid;
        middle.x += (length - 1.0) / 2.0;
        scatter += middle * middle.transpose() * length;
        scatter.m11 += length * (length * length - 1.0) / 12.0;
    }
    let spacing = Vector3::from(region.grid().spacing_mm());
    scatter.component_mul(&(spacing * spacing.transpose())) / region.voxel_count() as f64
}

/// The eigenvalues of a covariance, largest first. One that is only rounding error is 0.
pub(crate) fn principal_variances(covariance: Matrix3<f64>) -> [f64; 3] {
    let Some(eigen) = covariance.try_symmetric_eigen(f64::EPSILON, 200) else { return [f64::NAN; 3] };
    let mut variances: [f64; 3] = eigen.eigenvalues.into();
    variances.sort_by(|a, b| b.total_cmp(a));
    let noise = 16.0 * f64::EPSILON * variances[0];
    variances.map(|variance| if variance < noise { 0.0 } else { variance })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::testing::{region_where, regions};

    #[test]
    fn a_slanted_sheet_has_no_third_axis() {
        let sheet = region_where([30; 3], [0.7, 1.1, 2.3], |[x, y, z]| x + y + z == 33.0);
        assert_eq!(principal_variances(covariance_mm2(&sheet))[2], 0.0);
    }

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn spans_give_the_covariance_of_the_voxels(region in regions(7)) {
            let position = |voxel: [usize; 3]| region.grid().position_mm(voxel.map(|index| index as f64)).coords;
            let count = region.voxel_count() as f64;
            let mean = region.voxels().map(position).sum::<Vector3<f64>>() / count;
            let deviations = region.voxels().map(|voxel| position(voxel) - mean);
            let expected = deviations.map(|d| d * d.transpose()).sum::<Matrix3<f64>>() / count;
            assert_close("covariance", covariance_mm2(&region).as_slice(), expected.as_slice(), 1e-12, 1.0);
        }
    }
}
