//! The size and form of a region that lies in one plane.

use std::f64::consts::PI;
use std::sync::OnceLock;

use nalgebra::Matrix3;
use radiomics_core::{Feature, FeatureValue, Grid, Region, Span, Undefined, Unit};

use crate::geometry::{Cells, Hull, covariance_mm2, filled_slice_hulls, principal_variances, widest};
use crate::{finite, ratio};

const ONE_PIXEL: Undefined = Undefined("a single pixel has no principal axes");

/// The shape of a region that is one voxel thick: pyradiomics's `shape2D`, and the usual measures of a figure.
///
/// Below, `A` and `P` are the area and perimeter of the marching-squares outline, which runs through the midpoints
/// between pixels and keeps diagonal neighbours apart. `λ₁ ≥ λ₂` are the eigenvalues of the covariance of the pixel
/// centres, over their number. Every feature is undefined for a thicker region.
///
/// ```
/// # use radiomics_core::{Grid, Region};
/// # use radiomics_features::Shape2d;
/// let mask = ndarray::array![[[true, true], [true, false]]];
/// let shape = Shape2d::new(&Region::new(Grid::new([2, 2, 1], [1.0; 3])?, mask.view())?);
/// assert_eq!((shape.mesh_area(), shape.extent()), (Ok(2.5), Ok(0.75)));
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Shape2d {
    /// The region, turned into the x-y plane.
    region: Result<Region, Undefined>,
    /// The outline's area and perimeter.
    outline: OnceLock<[f64; 2]>,
    covariance: OnceLock<Matrix3<f64>>,
}

#[allow(clippy::missing_errors_doc, reason = "the type and each feature say when a value is undefined")]
impl Shape2d {
    /// The ten features of pyradiomics's `shape2D`, then six more measures of a figure. IBSI defines none of them.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::other("shape2d_area_mesh", "Area (outline)", Unit::Mm2, Self::mesh_area),
        Feature::other("shape2d_area", "Area (pixel counting)", Unit::Mm2, Self::pixel_area),
        Feature::other("shape2d_perimeter", "Perimeter", Unit::Mm, Self::perimeter),
        Feature::other("shape2d_pa", "Perimeter to area ratio", Unit::PerMm, Self::perimeter_to_area),
        Feature::other("shape2d_sphericity", "Sphericity (2D)", Unit::None, Self::sphericity),
        Feature::other("shape2d_sph_dispr", "Spherical disproportion (2D)", Unit::None, Self::spherical_disproportion),
        Feature::other("shape2d_diam", "Maximum diameter (2D)", Unit::Mm, Self::diameter),
        Feature::other("shape2d_maj_axis", "Major axis length (2D)", Unit::Mm, Self::major_axis_length),
        Feature::other("shape2d_min_axis", "Minor axis length (2D)", Unit::Mm, Self::minor_axis_length),
        Feature::other("shape2d_elongation", "Elongation (2D)", Unit::None, Self::elongation),
        Feature::other("shape2d_equiv_diam", "Equivalent diameter", Unit::Mm, Self::equivalent_diameter),
        Feature::other("shape2d_eccentricity", "Eccentricity", Unit::None, Self::eccentricity),
        Feature::other("shape2d_orientation", "Orientation", Unit::Other("°"), Self::orientation),
        Feature::other("shape2d_solidity", "Solidity", Unit::None, Self::solidity),
        Feature::other("shape2d_extent", "Extent", Unit::None, Self::extent),
        Feature::other("shape2d_circularity", "Circularity", Unit::None, Self::circularity),
    ];

    /// The shape of a region in the plane across z, y or x: the first of these along which it is one voxel thick.
    pub fn new(region: &Region) -> Self {
        let size = region.bounds().size();
        Self::across(region, (0..3).rfind(|&axis| size[axis] == 1).unwrap_or(2))
    }

    /// The shape of a region in the plane across an axis: 0 for x, 1 for y and 2 for z.
    pub fn across(region: &Region, axis: usize) -> Self {
        let region = flattened(region, axis).ok_or(Undefined("the region is more than one slice thick"));
        Self { region, outline: OnceLock::new(), covariance: OnceLock::new() }
    }

    /// The area `A` within the outline, in mm².
    pub fn mesh_area(&self) -> FeatureValue {
        finite(self.outline()?[0])
    }

    /// The area of the pixels, in mm².
    pub fn pixel_area(&self) -> FeatureValue {
        let region = self.region()?;
        let [x_mm, y_mm, _] = region.grid().spacing_mm();
        finite(region.voxel_count() as f64 * x_mm * y_mm)
    }

    /// The length `P` of the outline in mm, with that of holes.
    pub fn perimeter(&self) -> FeatureValue {
        finite(self.outline()?[1])
    }

    /// `P / A`.
    pub fn perimeter_to_area(&self) -> FeatureValue {
        finite(self.perimeter()? / self.mesh_area()?)
    }

    /// `4π · A / P²`, which is 1 for a circle.
    pub fn circularity(&self) -> FeatureValue {
        finite(4.0 * PI * self.mesh_area()? / self.perimeter()?.powi(2))
    }

    /// `2√(π · A) / P`, the perimeter of a circle of the same area over `P`.
    pub fn sphericity(&self) -> FeatureValue {
        Ok(self.circularity()?.sqrt())
    }

    /// The reciprocal of the [sphericity](Self::sphericity).
    pub fn spherical_disproportion(&self) -> FeatureValue {
        finite(self.sphericity()?.recip())
    }

    /// The largest distance between vertices of the outline, in mm.
    pub fn diameter(&self) -> FeatureValue {
        let vertices = Hull::of_mesh(self.region()?).vertices;
        finite(widest(&[vertices.iter().map(|vertex| vertex.xy()).collect::<Vec<_>>()]))
    }

    /// The diameter in mm of a circle with the [area of the pixels](Self::pixel_area).
    pub fn equivalent_diameter(&self) -> FeatureValue {
        Ok(2.0 * (self.pixel_area()? / PI).sqrt())
    }

    /// `4√λ₁`, in mm.
    pub fn major_axis_length(&self) -> FeatureValue {
        finite(4.0 * principal_variances(*self.covariance()?)[0].sqrt())
    }

    /// `4√λ₂`, in mm.
    pub fn minor_axis_length(&self) -> FeatureValue {
        finite(4.0 * principal_variances(*self.covariance()?)[1].sqrt())
    }

    /// `√(λ₂/λ₁)`, from 0 for a line to 1 for a circle. Undefined for a single pixel.
    pub fn elongation(&self) -> FeatureValue {
        ratio(self.minor_axis_length()?, self.major_axis_length()?, ONE_PIXEL)
    }

    /// `√(1 − λ₂/λ₁)`, from 0 for a circle to 1 for a line. Undefined for a single pixel.
    pub fn eccentricity(&self) -> FeatureValue {
        let (spread, covariance) = (self.anisotropy()?, self.covariance()?);
        let difference = spread[0].hypot(spread[1]);
        Ok(ratio(2.0 * difference, covariance.trace() + difference, ONE_PIXEL)?.sqrt().min(1.0))
    }

    /// The angle in degrees from the plane's first axis to the major axis, above −90 and up to 90. It is positive
    /// anticlockwise in a picture whose rows go down the page, and 0 if no axis is the longest.
    pub fn orientation(&self) -> FeatureValue {
        let [along, across] = self.anisotropy()?;
        finite((0.0 - across).atan2(along).to_degrees() / 2.0)
    }

    /// The region's share of the pixels whose centres lie within the convex hull of its outline.
    pub fn solidity(&self) -> FeatureValue {
        let region = self.region()?;
        Ok(region.voxel_count() as f64 / filled_slice_hulls(region).map(|span| span.length as f64).sum::<f64>())
    }

    /// The region's share of the pixels of its box.
    pub fn extent(&self) -> FeatureValue {
        let region = self.region()?;
        Ok(region.voxel_count() as f64 / region.bounds().voxel_count() as f64)
    }

    fn region(&self) -> Result<&Region, Undefined> {
        self.region.as_ref().map_err(|&reason| reason)
    }

    fn covariance(&self) -> Result<&Matrix3<f64>, Undefined> {
        let region = self.region()?;
        Ok(self.covariance.get_or_init(|| covariance_mm2(region)))
    }

    /// `λ₁ − λ₂` times the cosine and the sine of twice the major axis's angle. Rounding error is cleared, as it would
    /// give a symmetric figure an arbitrary direction.
    fn anisotropy(&self) -> Result<[f64; 2], Undefined> {
        let covariance = self.covariance()?;
        let parts = [covariance.m11 - covariance.m22, 2.0 * covariance.m12];
        Ok(parts.map(|part| if part.abs() < 1e-12 * covariance.trace() { 0.0 } else { part }))
    }

    fn outline(&self) -> Result<[f64; 2], Undefined> {
        let region = self.region()?;
        Ok(*self.outline.get_or_init(|| {
            // The cubes above the slice have its squares as their four low corners.
            let (cells, [x_mm, y_mm, _]) = (Cells::new(region), region.grid().spacing_mm());
            let count = |cases: &[u8]| cases.iter().map(|&case| cells.count(case)).sum::<f64>();
            let (tips, notches) = (count(&[1, 2, 4, 8]) + 2.0 * count(&[6, 9]), count(&[7, 11, 13, 14]));
            let area = (region.voxel_count() as f64 + (notches - tips) / 8.0) * x_mm * y_mm;
            [area, (tips + notches) * x_mm.hypot(y_mm) / 2.0 + count(&[3, 12]) * x_mm + count(&[5, 10]) * y_mm]
        }))
    }
}

/// The region with the axis `normal` as z, if it is one voxel thick along that axis.
fn flattened(region: &Region, normal: usize) -> Option<Region> {
    let axes = *[[1, 2, 0], [0, 2, 1], [0, 1, 2]].get(normal).filter(|_| region.bounds().size()[normal] == 1)?;
    let grid =
        Grid::new(axes.map(|axis| region.grid().size()[axis]), axes.map(|axis| region.grid().spacing_mm()[axis]));
    // Across x, each span is one voxel long, and so lies along the new x as well as along any other axis.
    let spans = region.spans().iter().map(|span| Span { start: axes.map(|axis| span.start[axis]), ..*span });
    Region::from_spans(grid.ok()?, spans).ok()
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;
    use crate::testing::region_where;

    fn features(region: &Region) -> Vec<f64> {
        let shape = Shape2d::new(region);
        Shape2d::FEATURES.iter().map(|feature| (feature.compute)(&shape).unwrap_or(f64::NAN)).collect()
    }

    #[test]
    fn a_rectangle_has_the_measures_worked_out_by_hand() {
        // 5 × 3 pixels of 3 × 4 mm, whose outline cuts a triangle with sides of 1.5, 2 and 2.5 mm off each corner.
        let (area, perimeter, major, minor) = (180.0 - 6.0, 54.0 - 4.0, 18.0_f64, 32.0 / 3.0_f64);
        let circularity = 4.0 * PI * area / (perimeter * perimeter);
        let expected = [
            &[area, 180.0, perimeter, perimeter / area, circularity.sqrt(), circularity.powf(-0.5)][..],
            &[17.0, 4.0 * major.sqrt(), 4.0 * minor.sqrt(), (minor / major).sqrt(), (720.0 / PI).sqrt()],
            &[(1.0 - minor / major).sqrt(), 0.0, 1.0, 1.0, circularity],
        ];
        let found = features(&region_where([5, 3, 1], [3.0, 4.0, 50.0], |_| true));
        assert_close("rectangle", &found, &expected.concat(), 1e-13, 1.0);
    }

    #[test]
    fn a_figure_is_the_same_in_each_plane() {
        let inside = |u: f64, v: f64| (u * u + 3.0 * v) % 5.0 < 3.0;
        let axial = features(&region_where([7, 6, 3], [0.7, 1.1, 9.0], |[x, y, z]| z == 1.0 && inside(x, y)));
        assert_eq!(features(&region_where([7, 3, 6], [0.7, 9.0, 1.1], |[x, y, z]| y == 2.0 && inside(x, z))), axial);
        assert_eq!(features(&region_where([3, 7, 6], [9.0, 0.7, 1.1], |[x, y, z]| x == 1.0 && inside(y, z))), axial);
        assert!(features(&region_where([2; 3], [1.0; 3], |_| true)).iter().all(|value| value.is_nan()));
    }

    #[test]
    fn orientation_is_anticlockwise_on_the_page() {
        let angle =
            |inside: fn([f64; 3]) -> bool| Shape2d::new(&region_where([5, 5, 1], [1.0; 3], inside)).orientation();
        assert_eq!([angle(|[x, y, _]| x + y == 4.0), angle(|[x, y, _]| x == y)], [Ok(45.0), Ok(-45.0)]);
        assert_eq!([angle(|[x, _, _]| x == 1.0), angle(|_| true)], [Ok(90.0), Ok(0.0)]);
    }
}
