use radiomics_core::{Image, Region};
use radiomics_io::read_image;
use radiomics_preprocess::{
    IntensityRange, Interpolation, Precision, Resampling, Resegmentation, Rounding, TargetSpacing,
};
use radiomics_test_support::data;

fn read(path: &str) -> Image {
    read_image(data(path)).unwrap()
}

fn read_region(path: &str) -> Region {
    let mask = read(path);
    Region::new(*mask.grid(), mask.patch(mask.bounds()).unwrap().view().mapv(|label| label == 1.0).view()).unwrap()
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn a_16_bit_scan_and_its_mask_equal_pyradiomicss_in_every_voxel() {
    let (image, region) =
        (read("pyradiomics/images/breast1_image.nrrd"), read_region("pyradiomics/images/breast1_label.nrrd"));
    let settings =
        Resampling::pyradiomics(TargetSpacing::new([1.0; 3]).unwrap(), Interpolation::MirroredCubicSpline, 5);
    let resampler = settings.plan(image.grid(), &region).unwrap();

    let expected = read("pyradiomics/golden/stages/breast1_resampled.nrrd");
    assert!((resampler.grid().origin_mm() - expected.grid().origin_mm()).norm() < 1e-9);
    let found = resampler.patch(&image, resampler.grid().bounds()).unwrap();
    assert_eq!(found.view(), expected.patch(expected.bounds()).unwrap().view());
    let expected = read_region("pyradiomics/golden/stages/breast1_resampled_mask.nrrd");
    assert_eq!(resampler.region(&region).unwrap().spans(), expected.spans());
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn the_ct_phantom_keeps_ibsis_voxel_counts_in_configurations_b_to_e() {
    let (image, region) =
        (read("ibsi/images/ct_phantom/image.nii.gz"), read_region("ibsi/images/ct_phantom/mask.nii.gz"));
    let range = |min, max| Some(IntensityRange::new(min, max).unwrap());
    let configurations = [
        (0.0, Interpolation::Linear, range(-500.0, 400.0), None, 60, 27_359),
        (2.0, Interpolation::Linear, range(-1000.0, 400.0), None, 90, 45_981),
        (2.0, Interpolation::Linear, None, range(-3.0, 3.0), 90, 44_465),
        (2.0, Interpolation::CubicSpline, range(-1000.0, 400.0), range(-3.0, 3.0), 90, 44_484),
    ];
    for (slice_mm, interpolation, range, sigma_range, slices, voxels) in configurations {
        let settings =
            Resampling { interpolation, rounding: Rounding::Whole, ..Resampling::to([2.0, 2.0, slice_mm]).unwrap() };
        let resampler = settings.plan(image.grid(), &region).unwrap();
        assert_eq!(resampler.grid().size(), [100, 99, slices]);
        let region = resampler.region(&region).unwrap();
        let patch = resampler.patch(&image, region.bounds()).unwrap();
        let resegmentation = Resegmentation { range, sigma_range, relative_range: None };
        assert_eq!(resegmentation.apply(&patch, &region, Precision::Double).unwrap().voxel_count(), voxels);
    }
}
