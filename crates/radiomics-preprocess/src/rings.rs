//! Peritumoral rings.

use std::array::from_fn;

use ndarray::{Array3, Zip};
use radiomics_core::{Bounds, GeometryError, Patch, Region};
use serde::{Deserialize, Serialize};

use crate::{Distance, IntensityRange, PreprocessError};

/// Spacings come from single-precision headers. Their noise must not push a voxel that lies on a radius beyond it.
const TOLERANCE: f64 = 1.0 + 1e-6;

/// The rings around a tumour. The default is 0 to 5, 5 to 10 and 10 to 15 mm, in 3D.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rings {
    /// The radii of each ring, such as `[[0, 5], [5, 10]]`. Rings may overlap or leave gaps.
    pub radii_mm: Vec<RingRadii>,
    /// Whether rings grow in 3D or within each slice.
    pub distance: Distance,
    /// The intensities that a ring keeps. For CT, −150 to 180 HU leaves out air and bone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<IntensityRange>,
}

/// The distances from the tumour that a ring covers: above the inner radius, up to and including the outer one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "[f64; 2]")]
pub struct RingRadii([f64; 2]);

impl RingRadii {
    /// Checks two radii.
    ///
    /// # Errors
    /// Fails unless `0 ≤ inner_mm < outer_mm` and both are finite.
    pub fn new(inner_mm: f64, outer_mm: f64) -> Result<Self, PreprocessError> {
        let valid = 0.0 <= inner_mm && inner_mm < outer_mm && outer_mm.is_finite();
        if valid {
            Ok(Self([inner_mm.abs(), outer_mm]))
        } else {
            Err(PreprocessError::RingRadii { inner_mm, outer_mm })
        }
    }

    /// The inner and the outer radius.
    pub fn get(self) -> [f64; 2] {
        self.0
    }

    /// The ring's name in columns, such as `ring0to5` or `ring2.5to10`.
    pub fn name(self) -> String {
        format!("ring{}to{}", self.0[0], self.0[1])
    }
}

impl TryFrom<[f64; 2]> for RingRadii {
    type Error = PreprocessError;

    fn try_from([inner_mm, outer_mm]: [f64; 2]) -> Result<Self, Self::Error> {
        Self::new(inner_mm, outer_mm)
    }
}

/// One ring around a tumour.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ring {
    /// Its radii.
    pub radii_mm: RingRadii,
    /// Its voxels, unless there are none.
    pub region: Option<Region>,
    /// The voxels between its radii that were left out, by their intensity or by an excluded region.
    pub dropped_count: usize,
    /// Whether the edge of the image cuts it short.
    pub truncated: bool,
}

impl Default for Rings {
    fn default() -> Self {
        let radii_mm = [[0.0, 5.0], [5.0, 10.0], [10.0, 15.0]].map(RingRadii).into();
        Self { radii_mm, distance: Distance::default(), range: None }
    }
}

impl Rings {
    /// The box that holds a tumour and all its rings.
    pub fn bounds(&self, tumour: &Region) -> Bounds {
        let outer_mm = self.radii_mm.iter().map(|radii| radii.0[1]).fold(0.0, f64::max);
        tumour.bounds().grown(self.reach(tumour, outer_mm), tumour.grid().bounds())
    }

    /// Each ring around `tumour`, without the voxels of the `excluded` regions and those that are NaN or infinite.
    ///
    /// # Errors
    /// Fails if the patch does not cover [`Self::bounds`], or it or an excluded region lies on another grid.
    pub fn around(&self, tumour: &Region, patch: &Patch, excluded: &[Region]) -> Result<Vec<Ring>, PreprocessError> {
        let (grid, bounds) = (*tumour.grid(), self.bounds(tumour));
        let allowed = self.allowed(tumour, patch, excluded)?;
        let distances = self.distance.from_region(tumour, bounds)?;
        let ring = |&radii_mm: &RingRadii| {
            let [inner_mm, outer_mm] = radii_mm.0.map(|radius| radius * TOLERANCE);
            let between = distances.view().mapv(|mm| (inner_mm < mm) & (mm <= outer_mm));
            let region = Region::within(grid, bounds, (&between & &allowed).view()).ok();
            let count = between.iter().filter(|&&between| between).count();
            let dropped_count = count - region.as_ref().map_or(0, Region::voxel_count);
            Ring { radii_mm, region, dropped_count, truncated: self.is_truncated(tumour, radii_mm.0[1]) }
        };
        Ok(self.radii_mm.iter().map(ring).collect())
    }

    /// The whole steps along each axis that stay within a radius.
    fn reach(&self, tumour: &Region, radius_mm: f64) -> [usize; 3] {
        let steps = |axis: usize| (radius_mm * TOLERANCE / tumour.grid().spacing_mm()[axis]) as usize;
        from_fn(|axis| if axis < self.distance.axis_count() { steps(axis) } else { 0 })
    }

    fn is_truncated(&self, tumour: &Region, radius_mm: f64) -> bool {
        let (reach, bounds, size) = (self.reach(tumour, radius_mm), tumour.bounds(), tumour.grid().size());
        (0..3).any(|axis| reach[axis] > bounds.start()[axis].min(size[axis] - bounds.end()[axis]))
    }

    /// The voxels of [`Self::bounds`] that may be part of a ring.
    fn allowed(&self, tumour: &Region, patch: &Patch, excluded: &[Region]) -> Result<Array3<bool>, GeometryError> {
        if excluded.iter().map(Region::grid).chain([patch.grid()]).any(|grid| grid != tumour.grid()) {
            return Err(GeometryError::DifferentGrids);
        }
        let (bounds, range) = (self.bounds(tumour), self.range.unwrap_or_default());
        let intensities = patch.view().slice_move(bounds.slice_of(patch.bounds())?);
        let mut allowed = intensities.mapv(|value| value.is_finite() && range.contains(value));
        for region in excluded {
            Zip::from(&mut allowed).and(&region.mask(bounds)).for_each(|allowed, &excluded| *allowed &= !excluded);
        }
        Ok(allowed)
    }
}

#[cfg(test)]
mod tests {
    use radiomics_core::{Grid, Span};

    use super::*;

    /// The rings around the middle voxel of an image whose intensity is its x index.
    fn rings(settings: &str, excluded: &[Span]) -> Vec<Ring> {
        let grid = Grid::new([7, 7, 3], [f64::from(0.1_f32), f64::from(0.1_f32), 0.2]).unwrap();
        let patch = Patch::new(grid, grid.bounds(), Array3::from_shape_fn([3, 7, 7], |(_, _, x)| x as f64)).unwrap();
        let tumour = Region::from_spans(grid, [Span { start: [3, 3, 1], length: 1 }]).unwrap();
        let excluded = Vec::from_iter(Region::from_spans(grid, excluded.iter().copied()));
        toml::from_str::<Rings>(settings).unwrap().around(&tumour, &patch, &excluded).unwrap()
    }

    fn counts(rings: &[Ring]) -> Vec<usize> {
        rings.iter().map(|ring| ring.region.as_ref().map_or(0, Region::voxel_count)).collect()
    }

    #[test]
    fn a_ring_holds_its_outer_radius_but_not_its_inner_one() {
        let radii = "radii_mm = [[0, 0.05], [0, 0.1], [0.1, 0.2]]";
        assert_eq!(counts(&rings(radii, &[])), [0, 4, 10]);
        assert_eq!(counts(&rings(&format!("{radii}\ndistance = 'in_plane'"), &[])), [0, 4, 8]);
    }

    #[test]
    fn intensities_and_excluded_regions_drop_voxels() {
        let found = rings("radii_mm = [[0, 0.1]]\nrange.max = 3", &[Span { start: [0, 2, 1], length: 7 }]);
        let voxels: Vec<_> = found[0].region.as_ref().unwrap().voxels().collect();
        assert_eq!((voxels, found[0].dropped_count), (vec![[2, 3, 1], [3, 4, 1]], 2));
    }

    #[test]
    fn a_ring_says_when_the_image_cuts_it_short() {
        let found = rings("radii_mm = [[0, 0.39], [0.39, 0.4], [5, 1e300]]", &[]);
        assert_eq!(found.iter().map(|ring| ring.truncated).collect::<Vec<_>>(), [false, true, true]);
        assert_eq!(found[1].radii_mm.name(), "ring0.39to0.4");
        assert!(toml::from_str::<Rings>("radii_mm = [[5, 5]]").is_err());
    }
}
