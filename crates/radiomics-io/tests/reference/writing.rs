//! What is written reads back in the same place.

use approx::assert_abs_diff_eq;
use nalgebra::{Matrix3, Point3, Rotation3, Vector3};
use ndarray::Array3;
use radiomics_core::{Bounds, Grid, Image, Region};
use radiomics_io::{
    ImageFile, ImageOptions, MaskOptions, read_image, read_regions, source_files, write_mask, write_nifti,
};

use crate::sample;

fn left_handed_grid(size: [usize; 3]) -> Grid {
    let steps = Rotation3::from_euler_angles(0.3, -1.1, 2.0) * Matrix3::from_diagonal(&Vector3::new(0.5, -0.75, 3.0));
    Grid::from_steps(size, Point3::new(10.0, -20.0, 30.0), steps).unwrap()
}

#[test]
fn a_patch_lines_up_with_its_scan_by_either_transform() {
    let (folder, grid) = (tempfile::tempdir().unwrap(), left_handed_grid([6, 5, 4]));
    let scan = Image::new(grid, Array3::from_shape_fn([4, 5, 6], |(z, y, x)| (100 * z + 10 * y + x) as i16)).unwrap();
    let patch = scan.patch(Bounds::new([1, 2, 3], [4, 5, 4])).unwrap();
    let (both, qform_only) = (folder.path().join("both.nii"), folder.path().join("qform.nii"));
    write_nifti(&both, &patch.clone().into()).unwrap();
    let mut bytes = std::fs::read(&both).unwrap();
    bytes[254..256].fill(0);
    std::fs::write(&qform_only, bytes).unwrap();

    for image in [both, qform_only].map(|path| read_image(path).unwrap()) {
        assert_eq!(image.patch(image.bounds()).unwrap().as_slice(), patch.as_slice());
        assert_abs_diff_eq!(image.grid().origin_mm(), grid.position_mm([1.0, 2.0, 3.0]), epsilon = 1e-5);
        assert_abs_diff_eq!(image.grid().steps_mm(), grid.steps_mm(), epsilon = 1e-5);
    }
}

#[test]
fn a_mask_too_wide_for_version_one_reads_back() {
    let (folder, grid) = (tempfile::tempdir().unwrap(), left_handed_grid([40_000, 4, 2]));
    let inside = Array3::from_shape_fn([2, 4, 40_000], |(z, y, x)| (x / 1000 + y + z) % 3 == 0);
    let (region, path) = (Region::new(grid, inside.view()).unwrap(), folder.path().join("mask.nii.gz"));
    write_mask(&path, &region).unwrap();
    let file = ImageFile::open(&path, &ImageOptions::default()).unwrap();
    let mask = read_regions(&path, &file, &MaskOptions::default()).unwrap();
    assert_eq!(mask.regions()[0].region.as_ref().unwrap().spans(), region.spans());
}

#[test]
fn rescaled_slices_are_written_as_intensities() {
    let (folder, scan) = (tempfile::tempdir().unwrap(), read_image(sample("pet/midnight")).unwrap());
    write_nifti(folder.path().join("suv.nii.gz"), &scan).unwrap();
    let copy = read_image(folder.path().join("suv.nii.gz")).unwrap();
    assert_eq!(copy.patch(copy.bounds()).unwrap().as_slice(), scan.patch(scan.bounds()).unwrap().as_slice());
}

#[test]
fn both_halves_of_a_pair_are_its_source_files() {
    let pair = ["nifti/pair_gz.hdr.gz", "nifti/pair_gz.img.gz"].map(sample);
    assert!(pair.iter().all(|half| source_files(half) == pair));
}
