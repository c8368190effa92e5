//! The texture features against oracles that share no code with them.

#![cfg(test)]

mod collage;
mod extremes;
mod ibex;
mod naive;
mod phantom;
mod pyradiomics;
mod twins;
mod voxel_maps;

use ndarray::Array3;
use radiomics_core::{DiscretisedRegion, Grid, Region};
use radiomics_texture::{Aggregation, Family, Texture};

/// The region of the voxels above 0 in an array indexed `[z, y, x]`, with those values as its levels.
fn discretised(levels: &Array3<u16>, spacing_mm: [f64; 3]) -> DiscretisedRegion {
    let (z, y, x) = levels.dim();
    let region = Region::new(Grid::new([x, y, z], spacing_mm).unwrap(), levels.mapv(|level| level > 0).view()).unwrap();
    DiscretisedRegion::new(region, levels.iter().copied().filter(|&level| level > 0).collect()).unwrap()
}

fn tags(family: Family) -> Vec<&'static str> {
    family.features().iter().map(|feature| feature.tag).collect()
}

/// Every feature of a family, with NaN for those that are undefined.
fn values(texture: &Texture, family: Family, aggregation: Aggregation) -> Vec<f64> {
    let values = texture.features(family, aggregation, &tags(family));
    assert!(values.iter().flatten().all(|value| value.is_finite()), "{family:?}: {values:?}");
    values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect()
}
