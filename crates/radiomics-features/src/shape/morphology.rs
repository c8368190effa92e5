//! The size and form of a region in three dimensions.

use std::f64::consts::PI;
use std::sync::OnceLock;

use nalgebra::Vector3;
use radiomics_core::{Feature, FeatureValue, GeometryError, Patch, Region, Undefined, Unit};
use radiomics_preprocess::arithmetic::sum_of;

use super::autocorrelation::Autocorrelation;
use crate::geometry::{Cuboid, Ellipsoid, Hull, Mesh, covariance_mm2, plane_diameters_mm, principal_variances, widest};
use crate::intensity::NOT_FINITE;
use crate::{MorphologySettings, cached, finite, ratio, variance_over};

const ONE_VOXEL: Undefined = Undefined("a single voxel has no principal axes");

/// The morphology of a region (IBSI `HCUG`).
///
/// Below, `V` and `A` are the volume and area of the region's marching-cubes mesh, and `λ₁ ≥ λ₂ ≥ λ₃` the eigenvalues
/// of the covariance of its voxel centres. Four features also need [intensities](Self::with_intensities), and are
/// undefined without them.
///
/// ```
/// # use radiomics_core::{Grid, Region};
/// # use radiomics_features::Morphology;
/// let region = Region::new(Grid::new([2, 1, 1], [3.0, 1.0, 1.0])?, ndarray::array![[[true, true]]].view())?;
/// let morphology = Morphology::new(&region);
/// assert_eq!((morphology.volume(), morphology.diameter()), (Ok(2.0), Ok(6.0)));
/// assert!(morphology.moran_i().is_err());
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Morphology {
    region: Region,
    settings: MorphologySettings,
    intensities: Result<Intensities, Undefined>,
    mesh: OnceLock<Mesh>,
    variances: OnceLock<[f64; 3]>,
    plane_diameters: OnceLock<Result<[f64; 3], Undefined>>,
    hull: OnceLock<Hull>,
    oriented_box: OnceLock<Cuboid>,
    enclosing_ellipsoid: OnceLock<Option<Ellipsoid>>,
}

/// The intensity mask with its finite values.
#[derive(Debug, Clone)]
struct Intensities {
    region: Region,
    values: Vec<f64>,
    mean: f64,
    autocorrelation: OnceLock<Result<Autocorrelation, Undefined>>,
}

/// A simpler body that [`Morphology`] compares a region with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Body {
    /// The box around the mesh along the grid's axes (IBSI's AABB).
    AlignedBox,
    /// The box of least volume around the mesh in any orientation (IBSI's OMBB), found by a numerical search.
    OrientedBox,
    /// The ellipsoid with the region's principal axes, whose semi-axes are `2√λ` (IBSI's AEE).
    PrincipalEllipsoid,
    /// The ellipsoid of least volume around the mesh (IBSI's MVEE).
    EnclosingEllipsoid,
    /// The convex hull of the mesh.
    ConvexHull,
}

#[allow(clippy::missing_errors_doc, reason = "the type and each feature say when a value is undefined")]
impl Morphology {
    /// IBSI's 29 morphological features, then those of pyradiomics and LIFEx.
    #[rustfmt::skip]
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("morph_volume", "RNU0", "Volume (mesh)", Unit::Mm3, Self::volume),
        Feature::ibsi("morph_vol_approx", "YEKZ", "Volume (voxel counting)", Unit::Mm3, Self::voxel_volume),
        Feature::ibsi("morph_area_mesh", "C0JK", "Surface area (mesh)", Unit::Mm2, Self::surface_area),
        Feature::ibsi("morph_av", "2PR5", "Surface to volume ratio", Unit::PerMm, Self::surface_to_volume),
        Feature::ibsi("morph_comp_1", "SKGS", "Compactness 1", Unit::None, Self::compactness_1),
        Feature::ibsi("morph_comp_2", "BQWJ", "Compactness 2", Unit::None, Self::compactness_2),
        Feature::ibsi("morph_sph_dispr", "KRCK", "Spherical disproportion", Unit::None, Self::spherical_disproportion),
        Feature::ibsi("morph_sphericity", "QCFX", "Sphericity", Unit::None, Self::sphericity),
        Feature::ibsi("morph_asphericity", "25C7", "Asphericity", Unit::None, Self::asphericity),
        Feature::ibsi("morph_com", "KLMA", "Centre of mass shift", Unit::Mm, Self::centre_of_mass_shift),
        Feature::ibsi("morph_diam", "L0JK", "Maximum 3D diameter", Unit::Mm, Self::diameter),
        Feature::ibsi("morph_pca_maj_axis", "TDIC", "Major axis length", Unit::Mm, Self::major_axis_length),
        Feature::ibsi("morph_pca_min_axis", "P9VJ", "Minor axis length", Unit::Mm, Self::minor_axis_length),
        Feature::ibsi("morph_pca_least_axis", "7J51", "Least axis length", Unit::Mm, Self::least_axis_length),
        Feature::ibsi("morph_pca_elongation", "Q3CK", "Elongation", Unit::None, Self::elongation),
        Feature::ibsi("morph_pca_flatness", "N17B", "Flatness", Unit::None, Self::flatness),
        Feature::ibsi("morph_vol_dens_aabb", "PBX1", "Volume density (axis-aligned box)", Unit::None,
            |m| m.volume_density(Body::AlignedBox)),
        Feature::ibsi("morph_area_dens_aabb", "R59B", "Area density (axis-aligned box)", Unit::None,
            |m| m.area_density(Body::AlignedBox)),
        Feature::ibsi("morph_vol_dens_ombb", "ZH1A", "Volume density (oriented box)", Unit::None,
            |m| m.volume_density(Body::OrientedBox)),
        Feature::ibsi("morph_area_dens_ombb", "IQYR", "Area density (oriented box)", Unit::None,
            |m| m.area_density(Body::OrientedBox)),
        Feature::ibsi("morph_vol_dens_aee", "6BDE", "Volume density (approximate ellipsoid)", Unit::None,
            |m| m.volume_density(Body::PrincipalEllipsoid)),
        Feature::ibsi("morph_area_dens_aee", "RDD2", "Area density (approximate ellipsoid)", Unit::None,
            |m| m.area_density(Body::PrincipalEllipsoid)),
        Feature::ibsi("morph_vol_dens_mvee", "SWZ1", "Volume density (enclosing ellipsoid)", Unit::None,
            |m| m.volume_density(Body::EnclosingEllipsoid)),
        Feature::ibsi("morph_area_dens_mvee", "BRI8", "Area density (enclosing ellipsoid)", Unit::None,
            |m| m.area_density(Body::EnclosingEllipsoid)),
        Feature::ibsi("morph_vol_dens_conv_hull", "R3ER", "Volume density (convex hull)", Unit::None,
            |m| m.volume_density(Body::ConvexHull)),
        Feature::ibsi("morph_area_dens_conv_hull", "7T7F", "Area density (convex hull)", Unit::None,
            |m| m.area_density(Body::ConvexHull)),
        Feature::ibsi("morph_integ_int", "99N0", "Integrated intensity", Unit::Other("intensity·mm³"),
            Self::integrated_intensity),
        Feature::ibsi("morph_moran_i", "N365", "Moran's I", Unit::None, Self::moran_i),
        Feature::ibsi("morph_geary_c", "NPT7", "Geary's C", Unit::None, Self::geary_c),
        Feature::other("morph_diam_slice", "Maximum 2D diameter (slice)", Unit::Mm, Self::slice_diameter),
        Feature::other("morph_diam_column", "Maximum 2D diameter (column)", Unit::Mm, Self::column_diameter),
        Feature::other("morph_diam_row", "Maximum 2D diameter (row)", Unit::Mm, Self::row_diameter),
        Feature::other("morph_compacity", "Compacity", Unit::None, Self::compacity),
    ];

    /// The morphology of a region (IBSI's morphological mask), by IBSI's conventions.
    pub fn new(region: &Region) -> Self {
        Self {
            region: region.clone(),
            settings: MorphologySettings::IBSI,
            intensities: Err(Undefined("the feature needs intensities, and none were given")),
            mesh: OnceLock::new(),
            variances: OnceLock::new(),
            plane_diameters: OnceLock::new(),
            hull: OnceLock::new(),
            oriented_box: OnceLock::new(),
            enclosing_ellipsoid: OnceLock::new(),
        }
    }

    /// The same region under other conventions.
    pub fn with_settings(self, settings: MorphologySettings) -> Self {
        Self { settings, mesh: OnceLock::new(), ..self }
    }

    /// Adds the intensities of `region`, which is what re-segmentation has left (IBSI's intensity mask).
    ///
    /// # Errors
    /// Fails if the patch does not cover that region, or lies on another grid than the morphological mask.
    pub fn with_intensities(self, patch: &Patch, region: &Region) -> Result<Self, GeometryError> {
        if region.grid() != self.region.grid() {
            return Err(GeometryError::DifferentGrids);
        }
        let values = patch.values_in(region)?;
        let mean = sum_of(&values, |value| value) / values.len() as f64;
        let intensities = Intensities { region: region.clone(), values, mean, autocorrelation: OnceLock::new() };
        Ok(Self { intensities: if mean.is_finite() { Ok(intensities) } else { Err(NOT_FINITE) }, ..self })
    }

    /// Volume (IBSI `RNU0`) in mm³: `V`.
    pub fn volume(&self) -> FeatureValue {
        finite(self.mesh().volume_mm3)
    }

    /// Volume by voxel counting (IBSI `YEKZ`) in mm³.
    pub fn voxel_volume(&self) -> FeatureValue {
        finite(self.region.voxel_count() as f64 * self.region.grid().voxel_volume_mm3())
    }

    /// Surface area (IBSI `C0JK`) in mm²: `A`, with the walls of cavities.
    pub fn surface_area(&self) -> FeatureValue {
        finite(self.mesh().area_mm2)
    }

    /// Surface to volume ratio (IBSI `2PR5`): `A / V`.
    pub fn surface_to_volume(&self) -> FeatureValue {
        finite(self.surface_area()? / self.volume()?)
    }

    /// Compactness 1 (IBSI `SKGS`): `V / (√π · A^1.5)`, which is `1/6π` for a sphere.
    pub fn compactness_1(&self) -> FeatureValue {
        finite(1.0 / (PI.sqrt() * self.compacity()?))
    }

    /// Compactness 2 (IBSI `BQWJ`): `36π · V² / A³`, which is 1 for a sphere.
    pub fn compactness_2(&self) -> FeatureValue {
        finite(36.0 * PI / self.compacity()?.powi(2))
    }

    /// LIFEx's compacity: `A^1.5 / V`.
    pub fn compacity(&self) -> FeatureValue {
        finite(self.surface_area()?.sqrt() * self.surface_to_volume()?)
    }

    /// Sphericity (IBSI `QCFX`): `(36π · V²)^⅓ / A`, the area of a sphere of the same volume over `A`.
    pub fn sphericity(&self) -> FeatureValue {
        Ok(self.compactness_2()?.cbrt())
    }

    /// Spherical disproportion (IBSI `KRCK`): the reciprocal of the [sphericity](Self::sphericity).
    pub fn spherical_disproportion(&self) -> FeatureValue {
        finite(self.sphericity()?.recip())
    }

    /// Asphericity (IBSI `25C7`): the [spherical disproportion](Self::spherical_disproportion) less 1.
    pub fn asphericity(&self) -> FeatureValue {
        Ok(self.spherical_disproportion()? - 1.0)
    }

    /// Centre of mass shift (IBSI `KLMA`) in mm: the distance from the region's centroid to `Σ x·position / Σ x` over
    /// the intensities `x`. Undefined if they add up to 0.
    pub fn centre_of_mass_shift(&self) -> FeatureValue {
        let Intensities { region, values, mean, .. } = self.intensities()?;
        let (centroid, mut values, mut moment) =
            (Vector3::from(self.region.centroid()), values.iter(), Vector3::zeros());
        for span in region.spans() {
            let row = (0..span.length).zip(&mut values);
            let (mass, along) =
                row.fold((0.0, 0.0), |(mass, along), (x, value)| (mass + value, along + value * x as f64));
            moment += (Vector3::from(span.start).cast() - centroid) * mass + Vector3::x() * along;
        }
        let moment_mm = moment.component_mul(&Vector3::from(region.grid().spacing_mm())).norm();
        ratio(moment_mm, mean.abs() * region.voxel_count() as f64, Undefined("the intensities add up to 0"))
    }

    /// Maximum 3D diameter (IBSI `L0JK`) in mm: the largest distance between vertices of the mesh.
    pub fn diameter(&self) -> FeatureValue {
        finite(widest(&[&self.hull().vertices]))
    }

    /// pyradiomics's `Maximum2DDiameterSlice` in mm: the largest distance between mesh vertices with the same z.
    pub fn slice_diameter(&self) -> FeatureValue {
        self.plane_diameter(2)
    }

    /// pyradiomics's `Maximum2DDiameterColumn` in mm: the largest distance between mesh vertices with the same y.
    pub fn column_diameter(&self) -> FeatureValue {
        self.plane_diameter(1)
    }

    /// pyradiomics's `Maximum2DDiameterRow` in mm: the largest distance between mesh vertices with the same x.
    pub fn row_diameter(&self) -> FeatureValue {
        self.plane_diameter(0)
    }

    /// Major axis length (IBSI `TDIC`) in mm: `4√λ₁`. A single voxel has no axis lengths under IBSI's `n − 1`.
    pub fn major_axis_length(&self) -> FeatureValue {
        self.axis_length(0)
    }

    /// Minor axis length (IBSI `P9VJ`) in mm: `4√λ₂`.
    pub fn minor_axis_length(&self) -> FeatureValue {
        self.axis_length(1)
    }

    /// Least axis length (IBSI `7J51`) in mm: `4√λ₃`, which is 0 for one slice.
    pub fn least_axis_length(&self) -> FeatureValue {
        self.axis_length(2)
    }

    /// Elongation (IBSI `Q3CK`): `√(λ₂/λ₁)`, from 0 for a line to 1 for a sphere. Undefined for a single voxel.
    pub fn elongation(&self) -> FeatureValue {
        ratio(self.minor_axis_length()?, self.major_axis_length()?, ONE_VOXEL)
    }

    /// Flatness (IBSI `N17B`): `√(λ₃/λ₁)`, from 0 for a sheet to 1 for a sphere. Undefined for a single voxel.
    pub fn flatness(&self) -> FeatureValue {
        ratio(self.least_axis_length()?, self.major_axis_length()?, ONE_VOXEL)
    }

    /// Volume density (IBSI `PBX1`, `ZH1A`, `6BDE`, `SWZ1`, `R3ER`): `V` over the volume of a body. Undefined for the
    /// principal ellipsoid of voxels that lie in one plane.
    pub fn volume_density(&self, body: Body) -> FeatureValue {
        ratio(self.volume()?, self.volume_and_area(body)?.0, Undefined("the region's voxels lie in one plane"))
    }

    /// Area density (IBSI `R59B`, `IQYR`, `RDD2`, `BRI8`, `7T7F`): `A` over the area of a body. Undefined for the
    /// principal ellipsoid of voxels that lie on one line.
    pub fn area_density(&self, body: Body) -> FeatureValue {
        ratio(self.surface_area()?, self.volume_and_area(body)?.1, Undefined("the region's voxels lie on one line"))
    }

    /// Integrated intensity (IBSI `99N0`): `V` times the mean intensity. For PET it is the total lesion glycolysis.
    pub fn integrated_intensity(&self) -> FeatureValue {
        finite(self.volume()? * self.intensities()?.mean)
    }

    /// Moran's I (IBSI `N365`): `(n / Σw) · Σ w·dₖ·dₗ / Σ dₖ²` over all pairs of the `n` voxels, where `w` is their
    /// inverse distance and `d` the deviation from the mean intensity. It is above 0 where neighbours are alike, and
    /// undefined if all voxels are.
    pub fn moran_i(&self) -> FeatureValue {
        finite(self.autocorrelation()?.moran_i)
    }

    /// Geary's C (IBSI `NPT7`): `((n − 1) / 2Σw) · Σ w·(dₖ − dₗ)² / Σ dₖ²`, in the terms of [`Self::moran_i`]. It is
    /// below 1 where neighbours are alike, and undefined if all voxels are.
    pub fn geary_c(&self) -> FeatureValue {
        finite(self.autocorrelation()?.geary_c)
    }

    fn mesh(&self) -> &Mesh {
        self.mesh.get_or_init(|| Mesh::new(&self.region, self.settings.mesh))
    }

    fn hull(&self) -> &Hull {
        self.hull.get_or_init(|| Hull::of_mesh(&self.region))
    }

    fn intensities(&self) -> Result<&Intensities, Undefined> {
        self.intensities.as_ref().map_err(|&reason| reason)
    }

    fn autocorrelation(&self) -> Result<Autocorrelation, Undefined> {
        let Intensities { region, values, mean, autocorrelation } = self.intensities()?;
        cached(autocorrelation, || Autocorrelation::new(region, values, *mean))
    }

    fn plane_diameter(&self, normal: usize) -> FeatureValue {
        finite((*self.plane_diameters.get_or_init(|| plane_diameters_mm(&self.region)))?[normal])
    }

    fn axis_length(&self, rank: usize) -> FeatureValue {
        let variance = self.variances.get_or_init(|| principal_variances(covariance_mm2(&self.region)))[rank];
        Ok(4.0 * variance_over(self.settings.covariance, variance, self.region.voxel_count())?.sqrt())
    }

    fn volume_and_area(&self, body: Body) -> Result<(f64, f64), Undefined> {
        let of_box = |cuboid: &Cuboid| (cuboid.volume_mm3(), cuboid.area_mm2());
        let of_ellipsoid = |ellipsoid: Ellipsoid| (ellipsoid.volume_mm3(), ellipsoid.area_mm2());
        let (volume, area) = match body {
            Body::AlignedBox => {
                let voxels = Vector3::from(self.region.bounds().size()).cast();
                of_box(&Cuboid { sides_mm: voxels.component_mul(&Vector3::from(self.region.grid().spacing_mm())) })
            }
            Body::OrientedBox => of_box(self.oriented_box.get_or_init(|| Cuboid::enclosing(self.hull()))),
            Body::PrincipalEllipsoid => {
                let axes = [self.major_axis_length()?, self.minor_axis_length()?, self.least_axis_length()?];
                of_ellipsoid(Ellipsoid { semi_axes_mm: axes.map(|length| length / 2.0) })
            }
            Body::EnclosingEllipsoid => {
                let ellipsoid = self.enclosing_ellipsoid.get_or_init(|| Ellipsoid::enclosing(self.hull()));
                of_ellipsoid(ellipsoid.ok_or(Undefined("the region is too thin to fit an ellipsoid to"))?)
            }
            Body::ConvexHull => (self.hull().volume_mm3(), self.hull().area_mm2()),
        };
        Ok((finite(volume)?, finite(area)?))
    }
}
