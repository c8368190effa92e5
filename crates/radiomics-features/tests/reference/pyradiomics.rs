//! Values that pyradiomics 3.0.1 gave.

use radiomics_core::Region;
use radiomics_features::{IntensityHistogram, Morphology, MorphologySettings, Shape2d, Statistics};
use radiomics_preprocess::{BinContext, BinOrigin, Discretisation, Positive};
use radiomics_test_support::{Csv, assert_close};

use crate::{Values, read_case, region_where, values};

#[rustfmt::skip]
const TAGS: [(&str, &str); 41] = [
    ("shape_SurfaceArea", "morph_area_mesh"), ("shape_MeshVolume", "morph_volume"),
    ("shape_Maximum2DDiameterSlice", "morph_diam_slice"), ("shape_Maximum2DDiameterColumn", "morph_diam_column"),
    ("shape_Maximum2DDiameterRow", "morph_diam_row"), ("shape_Maximum3DDiameter", "morph_diam"),
    ("shape_Elongation", "morph_pca_elongation"), ("shape_Flatness", "morph_pca_flatness"),
    ("shape_LeastAxisLength", "morph_pca_least_axis"), ("shape_MajorAxisLength", "morph_pca_maj_axis"),
    ("shape_MinorAxisLength", "morph_pca_min_axis"), ("shape_Sphericity", "morph_sphericity"),
    ("shape_SurfaceVolumeRatio", "morph_av"), ("shape_VoxelVolume", "morph_vol_approx"),
    ("shape2D_Elongation", "shape2d_elongation"), ("shape2D_MajorAxisLength", "shape2d_maj_axis"),
    ("shape2D_MaximumDiameter", "shape2d_diam"), ("shape2D_MeshSurface", "shape2d_area_mesh"),
    ("shape2D_MinorAxisLength", "shape2d_min_axis"), ("shape2D_Perimeter", "shape2d_perimeter"),
    ("shape2D_PerimeterSurfaceRatio", "shape2d_pa"), ("shape2D_PixelSurface", "shape2d_area"),
    ("shape2D_Sphericity", "shape2d_sphericity"),
    ("firstorder_10Percentile", "stat_p10"), ("firstorder_90Percentile", "stat_p90"),
    ("firstorder_Energy", "stat_energy"), ("firstorder_Entropy", "ih_entropy"),
    ("firstorder_InterquartileRange", "stat_iqr"), ("firstorder_Kurtosis", "stat_kurt_plain"),
    ("firstorder_Maximum", "stat_max"), ("firstorder_MeanAbsoluteDeviation", "stat_mad"),
    ("firstorder_Mean", "stat_mean"), ("firstorder_Median", "stat_median"), ("firstorder_Minimum", "stat_min"),
    ("firstorder_Range", "stat_range"), ("firstorder_RobustMeanAbsoluteDeviation", "stat_rmad"),
    ("firstorder_RootMeanSquared", "stat_rms"), ("firstorder_Skewness", "stat_skew"),
    ("firstorder_TotalEnergy", "stat_total_energy"), ("firstorder_Uniformity", "ih_uniformity"),
    ("firstorder_Variance", "stat_var"),
];

fn shape(region: &Region) -> Values {
    let morphology = Morphology::new(region).with_settings(MorphologySettings::PYRADIOMICS);
    let wanted = Morphology::FEATURES.iter().filter(|feature| TAGS.iter().any(|(_, tag)| *tag == feature.info.tag));
    values(&wanted.copied().collect::<Vec<_>>(), &morphology)
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn every_mask_of_eight_voxels_has_pyradiomicss_mesh() {
    let table = Csv::read("pyradiomics/golden/mesh_2x2x2.csv");
    let [bits, x_mm, y_mm, z_mm] = ["bits", "sx", "sy", "sz"].map(|column| table.numbers(column));
    // The corner of the grid must not matter, even to a mesh with holes.
    let inside = |bits: f64, voxel: [usize; 3]| {
        let [x, y, z] = voxel.map(|index| index.wrapping_sub(3));
        x.max(y).max(z) < 2 && bits as usize >> (4 * z + 2 * y + x) & 1 == 1
    };
    let region = |row: usize| region_where([6; 3], [x_mm[row], y_mm[row], z_mm[row]], |voxel| inside(bits[row], voxel));
    let shapes: Vec<Values> = (0..510).map(|row| shape(&region(row))).collect();
    for (name, tag) in &TAGS[..6] {
        let found: Vec<f64> = shapes.iter().map(|shape| shape[tag].unwrap()).collect();
        assert_close(name, &found, &table.numbers(name.trim_start_matches("shape_")), 1e-12, 1.0);
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn shape_and_first_order_match_on_volumes_and_single_slices() {
    let index = Csv::read("pyradiomics/golden/index.csv");
    let mut compared = 0;
    for (params, width) in [("01_default", 25.0), ("14_shape2d", 10.0), ("17_flat", 5000.0)] {
        for run in index.rows.iter().filter(|run| run[3].contains(params)) {
            let [image, mask, golden] = [1, 2, 4].map(|column| format!("pyradiomics/{}", run[column]));
            let (image, region) = read_case(&image, &mask);
            let patch = image.patch(region.bounds()).unwrap();
            let bins =
                Discretisation::FixedBinSize { width: Positive::new(width).unwrap(), origin: BinOrigin::Multiple };
            let levels = bins.apply(&region, &patch.values_in(&region).unwrap(), BinContext::default()).unwrap();
            let mut found = shape(&region);
            found.extend(values(Shape2d::FEATURES, &Shape2d::new(&region)));
            found.extend(values(Statistics::FEATURES, &Statistics::of_region(&patch, &region).unwrap()));
            found.extend(values(IntensityHistogram::FEATURES, &IntensityHistogram::new(&levels)));
            for row in Csv::read(&golden).rows {
                if let Some((name, tag)) = TAGS.iter().find(|(name, _)| row[0] == format!("original_{name}")) {
                    let expected = row[1].parse().unwrap();
                    assert_close(&format!("{golden} {name}"), &[found[tag].unwrap()], &[expected], 1e-9, 1e-3);
                    compared += 1;
                }
            }
        }
    }
    assert_eq!(compared, 3 * (32 + 41 + 32));
}
