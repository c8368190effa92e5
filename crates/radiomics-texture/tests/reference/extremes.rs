//! Degenerate regions and misuse, with answers worked out by hand.

use ndarray::{Array3, array};
use radiomics_core::{DiscretisedRegion, Grid, Region, Span};
use radiomics_texture::{Aggregation, Cell, Convention, Direction, Family, Texture, TextureSettings};

use crate::{discretised, values};

const AVERAGED: Aggregation = Aggregation::Averaged3d;

#[test]
fn a_flat_region_has_no_correlation_except_by_pyradiomics() {
    let region = discretised(&Array3::from_elem([2, 2, 2], 7), [1.0; 3]);
    let correlations = |convention| {
        let texture = Texture::new(&region, &TextureSettings { convention, ..TextureSettings::default() });
        texture.features(Family::Glcm, AVERAGED, &["cm_corr", "cm_mcc", "cm_info_corr1"])
    };
    assert!(correlations(Convention::Ibsi).iter().all(Result::is_err));
    assert_eq!(correlations(Convention::Pyradiomics), [Ok(1.0), Ok(1.0), Ok(0.0)]);
}

#[test]
fn a_run_may_be_longer_than_16_bits() {
    for (shape, step) in [([1, 1, 70_000], [1, 0, 0]), ([70_000, 1, 1], [0, 0, -1])] {
        let region = discretised(&Array3::from_elem(shape, 3), [1.0; 3]);
        let runs = Texture::new(&region, &TextureSettings::default()).glrlm_along(&[Direction::new(step).unwrap()]);
        assert_eq!(runs.unwrap().cells(), [Cell { row: 3, column: 70_000, count: 1.0 }]);
    }
}

#[test]
fn distant_parts_cost_no_more_than_near_ones() {
    let parts = |far: usize| {
        let spans = [[0, 0, 0], [0, 1, 1], [far, far, far]].map(|start| Span { start, length: 2 });
        let region = Region::from_spans(Grid::new([1290; 3], [1.0; 3]).unwrap(), spans).unwrap();
        DiscretisedRegion::new(region, vec![1, 65_535, 9, 9, 4, 2]).unwrap()
    };
    let (near, far, settings) = (parts(3), parts(1288), TextureSettings::default());
    for family in Family::ALL {
        let [near, far] = [&near, &far].map(|region| values(&Texture::new(region, &settings), family, AVERAGED));
        assert_eq!(near, far);
    }
}

#[test]
fn requests_that_make_no_sense_are_undefined() {
    let (region, smaller) = (discretised(&array![[[1, 2, 2]]], [1.0; 3]), discretised(&array![[[0, 1, 1]]], [1.0; 3]));
    let texture = Texture::new(&region, &TextureSettings::default()).with_morphological_region(smaller.region());
    let far = [Direction::new([2, 0, 0]).unwrap()];
    assert!(texture.features(Family::Gldzm, AVERAGED, &["dzm_sde"])[0].is_err());
    assert!(texture.features(Family::Glcm, AVERAGED, &["rlm_sre"])[0].is_err());
    assert!(texture.features_along(Family::Glrlm, &far, &["rlm_sre"])[0].is_err());
    assert!(texture.features_along(Family::Glszm, &far, &["szm_sze"])[0].is_err());
    assert!(texture.features_along(Family::Glcm, &[], &["cm_contrast"])[0].is_err());
    assert_eq!(texture.features_along(Family::Glcm, &far, &["cm_contrast"]), [Ok(1.0)]);
}
