//! Irregular series, choices of region, and whole exports.

use std::fs;
use std::path::Path;

use approx::assert_abs_diff_eq;
use nalgebra::Matrix3;
use ndarray::Array3;
use radiomics_core::{Bounds, Grid, Image, Region};
use radiomics_io::{
    DicomExport, ImageFile, ImageOptions, MaskOptions, ReadProblem, UnevenSlices, place_region, read_image,
    read_regions, source_files, write_nifti,
};

use crate::sample;

fn copy_into(folder: &Path, samples: &str) {
    fs::create_dir_all(folder).unwrap();
    for file in source_files(sample(samples)) {
        fs::copy(&file, folder.join(file.file_name().unwrap())).unwrap();
    }
}

fn resampling() -> ImageOptions {
    ImageOptions { uneven_slices: UnevenSlices::Resample, ..ImageOptions::default() }
}

fn region(mask: &str, file: &ImageFile, options: &MaskOptions) -> Region {
    read_regions(sample(mask), file, options).unwrap().into_regions().remove(0).region.unwrap()
}

#[test]
fn a_missing_slice_is_named_or_interpolated_and_shows_its_neighbours_region() {
    let folder = tempfile::tempdir().unwrap();
    copy_into(folder.path(), "dicom/plain");
    fs::remove_file(folder.path().join("005.dcm")).unwrap();
    let error = read_image(folder.path()).unwrap_err();
    assert!(matches!(&*error.problem, ReadProblem::UnevenSlices { slices, .. } if slices == &["004.dcm", "006.dcm"]));

    let file = ImageFile::open(folder.path(), &resampling()).unwrap();
    let whole = ImageFile::open(sample("dicom/plain"), &ImageOptions::default()).unwrap();
    let slice = |z| Bounds::new([0, 0, z], [22, 18, z + 1]);
    let values = |file: &ImageFile, z| file.read_part(slice(z)).unwrap().patch(slice(z)).unwrap().into_array();
    assert_abs_diff_eq!(values(&file, 4), (values(&whole, 3) + values(&whole, 5)) / 2.0, epsilon = 1e-3);
    assert_abs_diff_eq!(values(&file, 9), values(&whole, 9), epsilon = 1e-3);
    for mask in ["rtstruct/several_rois.dcm", "seg/overlapping.dcm"] {
        let [found, drawn] = [&file, &whole].map(|file| region(mask, file, &MaskOptions::default()));
        assert!([3, 5].iter().any(|&z| found.mask(slice(4)) == drawn.mask(slice(z))), "{mask}");
        assert!((0..10).filter(|&z| z != 4).all(|z| found.mask(slice(z)) == drawn.mask(slice(z))), "{mask}");
    }
}

#[test]
fn tilted_slices_are_shifted_back_to_where_they_were_taken() {
    let image = ImageFile::open(sample("dicom/gantry_tilt"), &resampling()).unwrap().read().unwrap();
    let untilted = read_image(sample("dicom/plain")).unwrap();
    let [found, stored] = [&image, &untilted].map(|image| image.patch(image.bounds()).unwrap().into_array());
    // Slice 5 starts 5 steps × sin 13° further up the columns, so row 9 of the grid lies that much further down in it.
    let row = 9.0 + 5.0 * 2.5 * 13_f64.to_radians().sin() / 0.9;
    let [above, below] = [0, 1].map(|step| stored.slice(ndarray::s![5, row as usize + step, ..]));
    let expected = &above * (1.0 - row.fract()) + &below * row.fract();
    assert_abs_diff_eq!(found.slice(ndarray::s![5, 9, ..]), expected, epsilon = 0.05);
}

#[test]
fn contours_fit_a_copy_with_other_axes_or_thinner_slices() {
    let (folder, mask) = (tempfile::tempdir().unwrap(), "rtstruct/hole_keyhole.dcm");
    let scan = ImageFile::open(sample("dicom/plain"), &ImageOptions::default()).unwrap();
    let (drawn, steps) = (region(mask, &scan, &MaskOptions::default()), scan.grid().steps_mm());
    let [x, y, z] = [0, 1, 2].map(|axis| steps.column(axis).into_owned());
    for (size, steps) in [([10, 22, 18], [z, x, y]), ([22, 18, 24], [x, y, z * 0.39])] {
        let grid = Grid::from_steps(size, scan.grid().origin_mm(), Matrix3::from_columns(&steps)).unwrap();
        let path = folder.path().join("copy.nii");
        write_nifti(&path, &Image::new(grid, Array3::<u8>::zeros(grid.bounds().shape())).unwrap()).unwrap();
        let found = region(mask, &ImageFile::open(path, &ImageOptions::default()).unwrap(), &MaskOptions::default());
        assert_eq!(found.spans(), place_region(&drawn, &grid).region.unwrap().spans());
    }
}

#[test]
fn repeated_acquisitions_are_refused_unless_one_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    copy_into(folder.path(), "dicom/plain");
    for file in source_files(folder.path()) {
        // The repeat has another instance UID and number, and its last pixel is 0.
        let mut bytes = fs::read(&file).unwrap();
        let [uid, number] =
            [b"\x08\0\x18\0UI", b"\x20\0\x13\0IS"].map(|tag| memchr::memmem::find(&bytes, tag).unwrap() + 8);
        let last = bytes.len() - 2;
        (bytes[uid], bytes[number], bytes[number + 1], bytes[last], bytes[last + 1]) = (b'9', b'9', b'9', 0, 0);
        fs::write(file.with_extension("repeat"), bytes).unwrap();
    }
    assert!(matches!(
        *read_image(folder.path()).unwrap_err().problem,
        ReadProblem::SamePosition { complete: true, .. }
    ));
    let read = |channel| {
        ImageFile::open(folder.path(), &ImageOptions { channel, ..ImageOptions::default() }).unwrap().read().unwrap()
    };
    assert_eq!(read(Some(0)), read_image(sample("dicom/plain")).unwrap());
    assert!(read(Some(1)).slices().all(|slice| slice.as_slice().last() == Some(&-1024.0)));
}

#[test]
fn a_pattern_unites_the_regions_that_it_matches() {
    let file = ImageFile::open(sample("dicom/plain"), &ImageOptions::default()).unwrap();
    let options = MaskOptions { roi: vec!["gt?".to_owned()], unite: true, ..MaskOptions::default() };
    assert_eq!(region("rtstruct/several_rois.dcm", &file, &options).voxel_count(), 347 + 21);
}

#[test]
fn an_export_pairs_each_mask_with_its_own_series() {
    let folder = tempfile::tempdir().unwrap();
    copy_into(&folder.path().join("a/ct"), "dicom/plain");
    copy_into(&folder.path().join("a/ct/pet"), "pet/midnight");
    copy_into(&folder.path().join("b"), "rtstruct/several_rois.dcm");
    copy_into(&folder.path().join("c"), "seg/overlapping.dcm");
    copy_into(&folder.path().join("c/again"), "seg/overlapping.dcm");
    let export = DicomExport::scan(folder.path()).unwrap();
    assert!(export.failures.is_empty());
    assert_eq!(export.without_mask.iter().map(|series| &series.modality).collect::<Vec<_>>(), ["PT"]);

    let table = export.cohort_table(&folder.path().join("b")).unwrap();
    assert_eq!(table.texts("image").unwrap(), ["../a/ct", "../a/ct"]);
    assert_eq!(table.texts("mask").unwrap(), ["several_rois.dcm", "../c/again/overlapping.dcm"]);
    assert_eq!(export.cases[1].regions, ["Tumour", "Node", "Margin"]);
    assert_ne!(export.cases[0].id, export.cases[1].id);
    let options = ImageOptions { series: Some(export.cases[0].series.uid.clone()), ..ImageOptions::default() };
    assert_eq!(ImageFile::open(folder.path(), &options).unwrap().grid().size(), [22, 18, 10]);
}
