//! The worked example of IBEX (Joy Zhang and Laurence Court).

use radiomics_core::Patch;
use radiomics_features::{IbexShape, IntensityHistogram, Statistics, StatisticsSettings};
use radiomics_preprocess::{BinBounds, BinContext, BoundsRule, Discretisation};
use radiomics_test_support::{assert_close, data, json, numbers};

use crate::{region_where, values};

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn shape_and_global_intensity_match_the_worked_example() {
    // Both arrays are [119 rows, 136 columns, 5 slices], after a header of 128 bytes.
    let [image, mask] = ["image", "mask"].map(|name| std::fs::read(data(&format!("methods/ibex/{name}.npy"))).unwrap());
    let offset = |[x, y, z]: [usize; 3]| (y * 136 + x) * 5 + z;
    let ct_number = |voxel| f64::from(u16::from_le_bytes(image[128..].as_chunks().0[offset(voxel)]));
    let example = json("methods/ibex/expected.json");
    let spacing_mm = [0, 1, 2].map(|axis| 10.0 * numbers(&example["spacing_cm"])[axis]);
    let inside = |voxel| mask[128 + offset(voxel)] > 0 && (850.0..=2000.0).contains(&ct_number(voxel));
    let region = region_where([136, 119, 5], spacing_mm, inside);
    let grid = *region.grid();
    let voxels = ndarray::Array3::from_shape_fn(grid.bounds().shape(), |(z, y, x)| ct_number([x, y, z]));
    let intensities = Patch::new(grid, grid.bounds(), voxels).unwrap().values_in(&region).unwrap();

    let (bins, bounds) = (1151.try_into().unwrap(), BinBounds::new(850.0, 2000.0).unwrap());
    let centres = Discretisation::FixedBounds { bins, bounds, rule: BoundsRule::CentresTiesDown };
    let histogram = IntensityHistogram::new(&centres.apply(&region, &intensities, BinContext::default()).unwrap());
    let mut found = values(IbexShape::FEATURES, &IbexShape::new(&region));
    found.extend(values(IntensityHistogram::FEATURES, &histogram));
    found.extend(values(Statistics::FEATURES, &Statistics::new(intensities).with_settings(StatisticsSettings::MATLAB)));

    for (group, name, tag) in [
        ("shape", "NumberOfVoxel", "ibex_voxel_count"),
        ("shape", "Volume", "ibex_volume"),
        ("shape", "SurfaceArea", "ibex_surface_area"),
        ("intensity", "GlobalEntropy", "ih_entropy"),
        ("intensity", "GlobalUniformity", "ih_uniformity"),
        ("intensity", "GlobalMean", "stat_mean"),
        ("intensity", "GlobalMedian", "stat_median"),
        ("intensity", "GlobalStd", "stat_sd"),
        ("intensity", "Range", "stat_range"),
        ("intensity", "Skewness", "stat_skew"),
        ("intensity", "Kurtosis", "stat_kurt_plain"),
    ] {
        assert_close(name, &[found[tag].unwrap()], &numbers(&example["expected"][group][name]), 1e-7, 0.0);
    }
}
