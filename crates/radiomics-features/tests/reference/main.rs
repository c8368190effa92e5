//! The families against published values and pyradiomics, and on regions of every awkward form.
#![cfg(test)]

mod awkward;
mod ibsi;
mod pyradiomics;

use std::collections::BTreeMap;

use ndarray::Array3;
use radiomics_core::{Feature, FeatureValue, Grid, Image, Region};
use radiomics_io::{ImageFile, ImageOptions, MaskOptions, read_regions};
use radiomics_test_support::data;

/// Feature values by tag.
type Values = BTreeMap<&'static str, FeatureValue>;

fn values<T>(features: &[Feature<T>], family: &T) -> Values {
    features.iter().map(|feature| (feature.info.tag, (feature.compute)(family))).collect()
}

fn region_where(size: [usize; 3], spacing_mm: [f64; 3], inside: impl Fn([usize; 3]) -> bool) -> Region {
    let grid = Grid::new(size, spacing_mm).expect("a valid grid");
    let mask = Array3::from_shape_fn(grid.bounds().shape(), |(z, y, x)| inside([x, y, z]));
    Region::new(grid, mask.view()).expect("at least one voxel")
}

fn read_case(image: &str, mask: &str) -> (Image, Region) {
    let file = ImageFile::open(data(image), &ImageOptions::default()).expect("a readable image");
    let mask = read_regions(data(mask), &file, &MaskOptions::default()).expect("a readable mask");
    (file.read().expect("readable voxels"), mask.regions()[0].region.clone().expect("a region"))
}
