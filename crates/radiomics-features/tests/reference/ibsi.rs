//! The IBSI digital phantom (Alex Zwanenburg for IBSI, CC BY 4.0) and the five configurations of the CT phantom.

use ndarray::array;
use radiomics_core::{FeatureInfo, Grid, Patch, Region};
use radiomics_features::{
    IntensityHistogram, IntensityVolumeHistogram, IvhLadder, LocalIntensity, Morphology, Statistics,
};
use radiomics_preprocess::{
    BinContext, Discretisation, IntensityRange, Interpolation, Positive, Precision, Resampling, Resegmentation,
    Rounding,
};
use radiomics_test_support::{Csv, assert_close};

use crate::{Values, read_case, values};

fn extract(patch: &Patch, region: &Region, kept: Resegmentation, bins: Discretisation, ladder: IvhLadder) -> Values {
    let inner = kept.apply(patch, region, Precision::Double).unwrap();
    let intensities = patch.values_in(&inner).unwrap();
    let context = BinContext { lower_bound: kept.lower_bound(), ..BinContext::default() };
    let levels = bins.apply(&inner, &intensities, context).unwrap();
    let families = [
        values(Morphology::FEATURES, &Morphology::new(region).with_intensities(patch, &inner).unwrap()),
        values(LocalIntensity::FEATURES, &LocalIntensity::new(patch, &inner).unwrap()),
        values(Statistics::FEATURES, &Statistics::of_region(patch, &inner).unwrap()),
        values(IntensityHistogram::FEATURES, &IntensityHistogram::new(&levels)),
        values(IntensityVolumeHistogram::FEATURES, &IntensityVolumeHistogram::new(&intensities, ladder, kept.range)),
    ];
    families.into_iter().flatten().collect()
}

fn digital_phantom() -> Values {
    let image = array![
        [[1, 4, 4, 1, 1], [1, 4, 6, 1, 1], [4, 1, 6, 4, 1], [4, 4, 6, 4, 1]],
        [[1, 4, 4, 1, 1], [1, 1, 6, 1, 1], [1, 1, 3, 1, 1], [4, 4, 6, 1, 1]],
        [[1, 4, 4, 1, 1], [1, 1, 1, 1, 1], [1, 1, 9, 1, 1], [1, 1, 6, 1, 1]],
        [[1, 4, 4, 1, 1], [1, 1, 1, 1, 1], [1, 1, 1, 1, 1], [1, 1, 6, 1, 1]],
    ];
    let outside = [[0, 2, 1], [3, 0, 2], [4, 0, 2], [2, 2, 2], [3, 0, 3], [4, 0, 3]];
    let region = crate::region_where([5, 4, 4], [2.0; 3], |voxel| !outside.contains(&voxel));
    let grid: Grid = *region.grid();
    let patch = Patch::new(grid, grid.bounds(), image.mapv(f64::from)).unwrap();
    extract(&patch, &region, Resegmentation::default(), Discretisation::AsIs {}, IvhLadder::default())
}

/// Compares the 74 standardised features with a table of results to ten digits.
fn assert_unrounded(dataset: &str, found: &Values) {
    let table = Csv::read("ibsi/ibsi1_unrounded.csv");
    let rows = table.text("dataset").into_iter().zip(table.text("tag")).zip(table.numbers("value"));
    let ours = rows.filter(|((set, tag), _)| *set == dataset && found.contains_key(tag));
    let expected: std::collections::BTreeMap<_, _> = ours.map(|((_, tag), value)| (tag, value)).collect();
    assert_eq!(expected.len(), 74);
    for (tag, value) in expected {
        assert_close(&format!("{dataset} {tag}"), &[found[tag].unwrap()], &[value], 2e-9, 0.0);
    }
}

#[test]
fn the_digital_phantom_has_its_published_values() {
    let found = digital_phantom();
    #[rustfmt::skip]
    let published = [
        ("morph_volume", 556.0), ("morph_area_mesh", 388.0), ("morph_comp_1", 0.0411), ("morph_asphericity", 0.186),
        ("morph_com", 0.672), ("morph_diam", 13.1), ("morph_pca_maj_axis", 11.4), ("morph_pca_flatness", 0.749),
        ("morph_area_dens_aabb", 0.866), ("morph_vol_dens_aee", 1.17), ("morph_area_dens_aee", 1.36),
        ("morph_vol_dens_conv_hull", 0.961), ("morph_integ_int", 1200.0), ("morph_moran_i", 0.0397),
        ("morph_geary_c", 0.974), ("loc_peak_loc", 2.6), ("loc_peak_glob", 3.1), ("stat_kurt", -0.355),
        ("stat_rmad", 1.11), ("ih_entropy", 1.27), ("ih_min_grad", -50.0), ("ivh_v10", 0.324), ("ivh_i10", 5.0),
    ];
    for (tag, value) in published {
        assert_eq!(format!("{:.2e}", found[tag].unwrap()), format!("{value:.2e}"), "{tag}");
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_tables_have_ibsis_tags_and_codes_in_its_order() {
    let mut ours: Vec<FeatureInfo> = Morphology::FEATURES.iter().map(|feature| feature.info).collect();
    ours.extend(LocalIntensity::FEATURES.iter().map(|feature| feature.info));
    ours.extend(Statistics::FEATURES.iter().map(|feature| feature.info));
    ours.extend(IntensityHistogram::FEATURES.iter().map(|feature| feature.info));
    ours.extend(IntensityVolumeHistogram::FEATURES.iter().map(|feature| feature.info));
    let ours: Vec<_> = ours.iter().filter_map(|info| Some((info.tag, info.ibsi_code?))).collect();
    let table = Csv::read("ibsi/ibsi1_reference.csv");
    assert_eq!(ours, table.text("tag").into_iter().zip(table.text("ibsi_code")).take(79).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn both_phantoms_match_to_nine_digits() {
    assert_unrounded("digital_phantom", &digital_phantom());

    let (image, region) = read_case("ibsi/images/ct_phantom/image.nii.gz", "ibsi/images/ct_phantom/mask.nii.gz");
    let (size, number) = (Discretisation::bin_size(25.0).unwrap(), Discretisation::bin_number(32).unwrap());
    let (whole, fine) = (IvhLadder::WholeSteps {}, IvhLadder::FixedBinSize { width: Positive::new(2.5).unwrap() });
    let thousand = IvhLadder::FixedBinNumber { bins: 1000.try_into().unwrap() };
    let kept = |lowest: Option<f64>, outliers: bool| Resegmentation {
        range: lowest.map(|lowest| IntensityRange::new(lowest, 400.0).unwrap()),
        sigma_range: outliers.then(|| IntensityRange::new(-3.0, 3.0).unwrap()),
        ..Resegmentation::default()
    };
    for (dataset, spacing_mm, interpolation, kept, bins, ladder) in [
        ("config_A", [0.0; 3], Interpolation::Linear, kept(Some(-500.0), false), size, whole),
        ("config_B", [2.0, 2.0, 0.0], Interpolation::Linear, kept(Some(-500.0), false), number, whole),
        ("config_C", [2.0; 3], Interpolation::Linear, kept(Some(-1000.0), false), size, fine),
        ("config_D", [2.0; 3], Interpolation::Linear, kept(None, true), number, whole),
        ("config_E", [2.0; 3], Interpolation::CubicSpline, kept(Some(-1000.0), true), number, thousand),
    ] {
        let resampling = Resampling { interpolation, rounding: Rounding::Whole, ..Resampling::to(spacing_mm).unwrap() };
        let resampler = resampling.plan(image.grid(), &region).unwrap();
        let (grid, region) = (resampler.grid(), resampler.region(&region).unwrap());
        let patch =
            resampler.patch(&image, region.bounds().grown(LocalIntensity::margin(grid), grid.bounds())).unwrap();
        assert_unrounded(dataset, &extract(&patch, &region, kept, bins, ladder));
    }
}
