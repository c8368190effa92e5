//! Regions that are tiny, flat, thin, hollow or scattered.

use radiomics_core::{Grid, Patch, Region, Span};
use radiomics_features::{IbexShape, LocalIntensity, Morphology, Shape2d};

use crate::{Values, region_where, values};

fn extract(region: &Region) -> Values {
    let (grid, bounds) = (*region.grid(), region.grid().bounds());
    let intensities = (0..bounds.voxel_count()).map(|index| 2.0 + (index as f64).sin()).collect();
    let patch = Patch::from_vec(grid, bounds, intensities).unwrap();
    let mut found = values(Morphology::FEATURES, &Morphology::new(region).with_intensities(&patch, region).unwrap());
    found.extend(values(LocalIntensity::FEATURES, &LocalIntensity::new(&patch, region).unwrap()));
    found.extend(values(IbexShape::FEATURES, &IbexShape::new(region).with_ct_numbers(&patch).unwrap()));
    found
}

fn undefined(found: &Values) -> String {
    let tags = found.iter().filter(|(_, value)| value.is_err()).map(|(tag, _)| tag.trim_start_matches("morph_"));
    tags.collect::<Vec<_>>().join(" ")
}

#[test]
fn only_what_has_no_meaning_is_undefined_and_the_bodies_nest() {
    let one_voxel = "ibex_roundness area_dens_aee geary_c moran_i pca_elongation pca_flatness pca_least_axis \
                     pca_maj_axis pca_min_axis vol_dens_aee";
    let shell =
        |voxel: [usize; 3]| (300..360_usize).contains(&voxel.iter().map(|index| index.abs_diff(20).pow(2)).sum());
    let spacing_mm = [0.7, 1.1, 2.3];
    for (region, expected) in [
        (region_where([1; 3], spacing_mm, |_| true), one_voxel),
        (region_where([1, 1, 5000], spacing_mm, |_| true), "ibex_roundness area_dens_aee vol_dens_aee"),
        (region_where([30; 3], spacing_mm, |[x, y, z]| x == y && y == z), "ibex_roundness area_dens_aee vol_dens_aee"),
        (region_where([1, 90, 70], spacing_mm, |_| true), "vol_dens_aee"),
        (region_where([30; 3], spacing_mm, |[x, y, z]| x + y == z), "vol_dens_aee"),
        (region_where([41; 3], spacing_mm, shell), ""),
        (region_where([20; 3], spacing_mm, |[x, y, z]| (x + y + z) % 2 == 0), ""),
    ] {
        let found = extract(&region);
        assert_eq!(undefined(&found), expected);
        let density = |body: &str| found[format!("morph_vol_dens_{body}").as_str()].unwrap() * (1.0 - 1e-9);
        let nested = [("aabb", "ombb"), ("ombb", "conv_hull"), ("mvee", "conv_hull")];
        assert!(nested.iter().all(|(outer, inner)| density(outer) <= density(inner) * (1.0 + 1e-9)), "{found:?}");
        // By John's theorem, the ellipsoid shrunk to a third lies inside the hull.
        assert!(density("conv_hull") < 27.0 * density("mvee"));
    }
}

#[test]
fn two_voxels_at_the_ends_of_the_longest_grid_cost_nothing() {
    let grid = Grid::new([Grid::MAX_VOXELS, 1, 1], [1.0; 3]).unwrap();
    let region =
        Region::from_spans(grid, [0, Grid::MAX_VOXELS - 1].map(|x| Span { start: [x, 0, 0], length: 1 })).unwrap();
    let mut found = values(Morphology::FEATURES, &Morphology::new(&region));
    found.extend(values(Shape2d::FEATURES, &Shape2d::new(&region)));
    assert_eq!((found["morph_volume"], found["morph_diam"]), (Ok(1.0 / 3.0), Ok(Grid::MAX_VOXELS as f64)));
    assert_eq!(found["shape2d_solidity"], Ok(2.0 / Grid::MAX_VOXELS as f64));
    assert!(found.values().flatten().all(|value| value.is_finite()));
}

#[test]
fn absurd_spacings_give_reasons_and_never_a_nan() {
    for spacing_mm in [[1e300; 3], [1e-300; 3], [1e-200, 1.0, 1e200]] {
        let found = extract(&region_where([6; 3], spacing_mm, |[x, y, z]| x + y > z));
        assert!(found.values().flatten().all(|value| value.is_finite()), "{found:?}");
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let solid = region_where([40, 30, 50], [1.0; 3], |[x, y, z]| (x * y + z) % 7 > 1);
    let sparse = region_where([40, 30, 50], [1.0; 3], |[x, y, z]| (x * y + z) % 50 == 1);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [extract(&solid), extract(&sparse)])
    };
    assert_eq!(on(1), on(3));
}
