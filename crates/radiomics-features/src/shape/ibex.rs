//! The shape features of IBEX, which count voxels and their faces where IBSI builds a mesh.

use std::f64::consts::PI;
use std::sync::OnceLock;

use radiomics_core::{Feature, FeatureValue, GeometryError, Patch, Region, Undefined, Unit};

use super::Shape2d;
use crate::geometry::{Edges, Hull, corner_voxels, filled_slice_hulls, lattice_step_mm, slices, widest};
use crate::intensity::NOT_FINITE;
use crate::{connected_parts, finite, ratio};

const CM: Unit = Unit::Other("cm");
const CM2: Unit = Unit::Other("cm²");
const CM3: Unit = Unit::Other("cm³");

/// IBEX's calibration from CT number to density in g/cm³.
#[rustfmt::skip]
const DENSITIES: [(f64, f64); 9] = [
    (0.0, 0.0), (294.0, 0.291), (898.0, 0.927), (1000.0, 1.0), (1056.0, 1.047), (1198.0, 1.1), (1644.0, 1.337),
    (1872.0, 1.427), (2470.0, 1.75),
];

/// The 18 shape features of IBEX, in its units: **centimetres** and grams.
///
/// Below, `V` is the [volume](Self::volume) and `A` the [surface area](Self::surface_area).
#[derive(Debug, Clone)]
pub struct IbexShape {
    region: Region,
    edge_weight: f64,
    /// The sum of the voxels' densities.
    densities: FeatureValue,
    inner_voxels: OnceLock<f64>,
    area_mm2: OnceLock<f64>,
}

#[allow(clippy::missing_errors_doc, reason = "each feature says when it is undefined")]
impl IbexShape {
    /// IBEX's shape features. None follows IBSI's definition.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::other("ibex_voxel_count", "Number of voxels (IBEX)", Unit::None, Self::voxel_count),
        Feature::other("ibex_volume", "Volume (IBEX)", CM3, Self::volume),
        Feature::other("ibex_surface_area", "Surface area (IBEX)", CM2, Self::surface_area),
        Feature::other("ibex_area_density", "Surface area density (IBEX)", Unit::Other("1/cm"), Self::area_density),
        Feature::other("ibex_comp_1", "Compactness 1 (IBEX)", Unit::Other("cm^(5/3)"), Self::compactness_1),
        Feature::other("ibex_comp_2", "Compactness 2 (IBEX)", Unit::None, Self::compactness_2),
        Feature::other("ibex_sph_dispr", "Spherical disproportion (IBEX)", Unit::None, Self::spherical_disproportion),
        Feature::other("ibex_sphericity", "Sphericity (IBEX)", Unit::None, Self::sphericity),
        Feature::other("ibex_diam", "Maximum 3D diameter (IBEX)", CM, Self::diameter),
        Feature::other("ibex_mean_breadth", "Mean breadth (IBEX)", CM, Self::mean_breadth),
        Feature::other("ibex_hull_volume_3d", "Convex hull volume in 3D (IBEX)", CM3, Self::hull_volume),
        Feature::other("ibex_hull_volume", "Convex hull volume by slice (IBEX)", CM3, Self::slice_hull_volume),
        Feature::other("ibex_convex", "Convexity (IBEX)", Unit::None, Self::convexity),
        Feature::other("ibex_roundness", "Roundness (IBEX)", Unit::None, Self::roundness),
        Feature::other("ibex_orientation", "Orientation (IBEX)", Unit::Other("°"), Self::orientation),
        Feature::other("ibex_object_count", "Number of objects (IBEX)", Unit::None, Self::object_count),
        Feature::other("ibex_voxel_size", "Voxel size (IBEX)", CM3, Self::voxel_size),
        Feature::other("ibex_mass", "Mass (IBEX)", Unit::Other("g"), Self::mass),
    ];

    /// The shape of a region, in which a voxel on the edge of its slice counts half.
    pub fn new(region: &Region) -> Self {
        let densities = Err(Undefined("the mass needs CT numbers, and none were given"));
        let (inner_voxels, area_mm2) = (OnceLock::new(), OnceLock::new());
        Self { region: region.clone(), edge_weight: 0.5, densities, inner_voxels, area_mm2 }
    }

    /// The same region, in which a voxel on the edge of its slice counts as `edge_weight` of a voxel.
    pub fn with_edge_weight(self, edge_weight: f64) -> Self {
        Self { edge_weight, ..self }
    }

    /// Adds the image that the [mass](Self::mass) needs, in IBEX's CT numbers: Hounsfield units plus 1,000.
    ///
    /// # Errors
    /// Fails if the patch does not cover the region.
    pub fn with_ct_numbers(self, patch: &Patch) -> Result<Self, GeometryError> {
        let values = patch.values_in(&self.region)?;
        let densities =
            values.iter().map(|&value| if value.is_finite() { Ok(density(value)) } else { Err(NOT_FINITE) });
        Ok(Self { densities: densities.sum(), ..self })
    }

    /// The number of voxels, in which one with any of its four neighbours in the slice outside has the edge weight.
    pub fn voxel_count(&self) -> FeatureValue {
        let inner = *self.inner_voxels.get_or_init(|| {
            let cross = [[1, 1, 0], [0, 1, 0], [2, 1, 0], [1, 0, 0], [1, 2, 0]];
            let edges = Edges::new(&self.region);
            edges.overlay(cross).filter(|stretch| stretch.copies == 0b11111).map(|stretch| stretch.length as f64).sum()
        });
        finite(inner + self.edge_weight * (self.region.voxel_count() as f64 - inner))
    }

    /// The volume of one voxel, in cm³.
    pub fn voxel_size(&self) -> FeatureValue {
        finite(self.region.grid().voxel_volume_mm3() / 1000.0)
    }

    /// `V` in cm³: the [number of voxels](Self::voxel_count) times their size.
    pub fn volume(&self) -> FeatureValue {
        finite(self.voxel_count()? * self.voxel_size()?)
    }

    /// `A` in cm²: ⅔ of the area of the exposed voxel faces, by Crofton's formula. For a single slice it is the
    /// perimeter in cm: π/4 of the length of the exposed pixel sides.
    pub fn surface_area(&self) -> FeatureValue {
        let area_mm2 = self.area_mm2.get_or_init(|| {
            let (edges, grid) = (Edges::new(&self.region), self.region.grid());
            let faces = |axis: usize| edges.exposed_faces(axis).map(|(_, count)| count as f64).sum::<f64>();
            let axes = if self.is_one_slice() { 0..2 } else { 0..3 };
            axes.map(|axis| faces(axis) * grid.voxel_volume_mm3() / grid.spacing_mm()[axis]).sum()
        });
        let thickness_mm = self.region.grid().spacing_mm()[2];
        finite(if self.is_one_slice() { PI / 4.0 * area_mm2 / thickness_mm / 10.0 } else { area_mm2 / 150.0 })
    }

    /// `A / V`.
    pub fn area_density(&self) -> FeatureValue {
        ratio(self.surface_area()?, self.volume()?, Undefined("every voxel lies on an edge, and edges count as 0"))
    }

    /// `V / (√π · A^⅔)`. IBSI's has the exponent 1.5.
    pub fn compactness_1(&self) -> FeatureValue {
        finite(self.volume()? / (PI.sqrt() * self.surface_area()?.powf(2.0 / 3.0)))
    }

    /// `36π · V² / A³`.
    pub fn compactness_2(&self) -> FeatureValue {
        finite(36.0 * PI / (self.surface_area()? * self.area_density()?.powi(2)))
    }

    /// The area of a sphere of volume `V`, over `A`.
    pub fn sphericity(&self) -> FeatureValue {
        Ok(self.compactness_2()?.cbrt())
    }

    /// The reciprocal of the [sphericity](Self::sphericity).
    pub fn spherical_disproportion(&self) -> FeatureValue {
        finite(self.sphericity()?.recip())
    }

    /// The largest distance between voxel centres, in cm.
    pub fn diameter(&self) -> FeatureValue {
        let step_cm = lattice_step_mm(&self.region) / 10.0;
        let corners = corner_voxels(&self.region).into_iter().map(|corner| corner.cast().component_mul(&step_cm));
        finite(widest(&[corners.collect::<Vec<_>>()]))
    }

    /// The width in cm of the hull of the region's mesh, averaged over all directions.
    pub fn mean_breadth(&self) -> FeatureValue {
        finite(Hull::of_mesh(&self.region).mean_width_mm() / 10.0)
    }

    /// The volume in cm³ of the convex hull of the voxel centres; 0 if they lie in one plane.
    pub fn hull_volume(&self) -> FeatureValue {
        finite(Hull::new(&corner_voxels(&self.region), lattice_step_mm(&self.region)).volume_mm3() / 1000.0)
    }

    /// The [volume](Self::volume) of the region with each slice filled out to its convex hull.
    pub fn slice_hull_volume(&self) -> FeatureValue {
        let filled = Region::from_spans(*self.region.grid(), filled_slice_hulls(&self.region));
        Self::new(filled.as_ref().unwrap_or(&self.region)).with_edge_weight(self.edge_weight).volume()
    }

    /// The mean over slices of the [solidity](Shape2d::solidity).
    pub fn convexity(&self) -> FeatureValue {
        self.mean_over_slices(Shape2d::solidity)
    }

    /// The mean over slices of 1 less the [eccentricity](Shape2d::eccentricity). Slices of one voxel are left out, so
    /// it is undefined if there are no others.
    pub fn roundness(&self) -> FeatureValue {
        Ok(1.0 - self.mean_over_slices(Shape2d::eccentricity)?)
    }

    /// The mean over slices of the [orientation](Shape2d::orientation), in degrees.
    pub fn orientation(&self) -> FeatureValue {
        self.mean_over_slices(Shape2d::orientation)
    }

    /// The number of [connected parts](connected_parts).
    pub fn object_count(&self) -> FeatureValue {
        Ok(connected_parts(&self.region) as f64)
    }

    /// The mass in grams, by IBEX's table of densities. Undefined without [CT numbers](Self::with_ct_numbers).
    pub fn mass(&self) -> FeatureValue {
        finite(self.densities? * self.voxel_size()?)
    }

    fn is_one_slice(&self) -> bool {
        self.region.bounds().size()[2] == 1
    }

    fn mean_over_slices(&self, feature: fn(&Shape2d) -> FeatureValue) -> FeatureValue {
        let regions = slices(&self.region).flat_map(|spans| Region::from_spans(*self.region.grid(), spans.to_vec()));
        let values: Vec<f64> = regions.flat_map(|slice| feature(&Shape2d::across(&slice, 2))).collect();
        ratio(values.iter().sum(), values.len() as f64, Undefined("no slice has more than one voxel"))
    }
}

/// Interpolates the table linearly, and keeps to its first and last density beyond it.
fn density(ct_number: f64) -> f64 {
    let above = DENSITIES.partition_point(|&(number, _)| number < ct_number).clamp(1, DENSITIES.len() - 1);
    let ((low, low_density), (high, high_density)) = (DENSITIES[above - 1], DENSITIES[above]);
    low_density + (high_density - low_density) * ((ct_number - low) / (high - low)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;
    use crate::testing::region_where;

    #[test]
    fn a_hollow_block_has_the_measures_worked_out_by_hand() {
        // 5 × 3 × 3 voxels of 1 × 1 × 2 cm, without the one in the middle.
        let region = region_where([5, 3, 3], [10.0, 10.0, 20.0], |voxel| voxel != [2.0, 1.0, 1.0]);
        let ct_numbers = [vec![-5.0, 147.0, 9000.0], vec![1000.0; 42]].concat();
        let patch = Patch::from_vec(*region.grid(), region.bounds(), ct_numbers).unwrap();
        let shape = IbexShape::new(&region).with_ct_numbers(&patch).unwrap();
        let feature = |tag: &str| IbexShape::FEATURES.iter().find(|f| f.info.tag == format!("ibex_{tag}")).unwrap();

        let (volume, area) = (2.0 * (6.0 + 38.0 / 2.0), 2.0_f64 / 3.0 * (2.0 * (15.0 + 30.0 + 18.0) + 10.0));
        let sphere_area = 4.0 * PI * (3.0 * volume / (4.0 * PI)).powf(2.0 / 3.0);
        let roundness = |x_spread: f64| 1.0 - (1.0 - 10.0 / x_spread).sqrt();
        let expected = [
            ("volume", volume),
            ("surface_area", area),
            ("comp_1", volume / PI.sqrt() / area.cbrt().powi(2)),
            ("sph_dispr", area / sphere_area),
            ("diam", 6.0),
            ("hull_volume_3d", 4.0 * 2.0 * 4.0),
            ("hull_volume", 2.0 * (9.0 + 36.0 / 2.0)),
            ("convex", (2.0 + 14.0 / 15.0) / 3.0),
            ("roundness", roundness(30.0)),
            ("orientation", 0.0),
            ("object_count", 1.0),
            ("mass", 2.0 * (0.291 / 2.0 + 1.75 + 41.0)),
        ];
        for (tag, value) in expected {
            assert_close(tag, &[(feature(tag).compute)(&shape).unwrap()], &[value], 1e-13, 1.0);
        }
    }

    #[test]
    fn a_single_slices_surface_is_its_perimeter() {
        let disc = region_where([101, 101, 1], [1.0, 1.0, 3.0], |[x, y, _]| (x - 50.0).hypot(y - 50.0) < 49.5);
        assert_close("perimeter", &[IbexShape::new(&disc).surface_area().unwrap()], &[9.9 * PI], 1e-13, 1.0);
    }
}
