//! Reading and writing scans and masks, small and large.

use std::path::Path;

use criterion::{Criterion, criterion_group, criterion_main};
use radiomics::Image;
use radiomics::io::{ImageFile, ImageOptions, MaskOptions, read_image, read_regions, write_mask, write_nifti};
use radiomics::ndarray::Array3;
use radiomics_benches::{Case, cases, use_one_thread};

/// One of the two kinds of element header that a slice needs, in explicit little endian.
fn element(file: &mut Vec<u8>, [group, number]: [u16; 2], vr: &[u8; 2], value: &[u8]) {
    file.extend([group.to_le_bytes(), number.to_le_bytes(), *vr].as_flattened());
    match vr {
        b"OW" => file.extend([0, 0].into_iter().chain((value.len() as u32).to_le_bytes())),
        _ => file.extend((value.len() as u16).to_le_bytes()),
    }
    file.extend(value);
}

fn write_series(folder: &Path, image: &Image) {
    std::fs::create_dir(folder).expect("the folder is new");
    let [width, height, _] = image.grid().size().map(|size| size as u16);
    for (z, slice) in image.slices().enumerate() {
        let mut file = Vec::new();
        element(&mut file, [0x08, 0x16], b"UI", b"1.2.840.10008.5.1.4.1.1.2\0");
        element(&mut file, [0x20, 0x32], b"DS", format!("0\\0\\{:04}", 2 * z).as_bytes());
        element(&mut file, [0x20, 0x37], b"DS", b"1\\0\\0\\0\\1\\0 ");
        element(&mut file, [0x28, 0x10], b"US", &height.to_le_bytes());
        element(&mut file, [0x28, 0x11], b"US", &width.to_le_bytes());
        element(&mut file, [0x28, 0x30], b"DS", b"1\\1 ");
        element(&mut file, [0x28, 0x100], b"US", &16_u16.to_le_bytes());
        element(&mut file, [0x28, 0x103], b"US", &1_u16.to_le_bytes());
        let pixels: Vec<u8> = slice.as_slice().iter().flat_map(|&value| (value as i16).to_le_bytes()).collect();
        element(&mut file, [0x7fe0, 0x10], b"OW", &pixels);
        std::fs::write(folder.join(format!("{z}.dcm")), file).expect("the folder is writable");
    }
}

fn files(criterion: &mut Criterion) {
    use_one_thread();
    for Case { name, image, region } in cases() {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let path = |name| folder.path().join(name);
        let (grid, side) = (*image.grid(), image.grid().size()[0]);
        let tiles =
            Array3::from_shape_fn(grid.bounds().shape(), |(_, y, x)| (1 + 10 * y / side * 10 + 10 * x / side) as u8);
        let labels = Image::new(grid, tiles).expect("the labels fill the grid");
        for (name, image) in [("image.nii", &image), ("image.nii.gz", &image), ("100_labels.nii.gz", &labels)] {
            write_nifti(path(name), image).expect("the folder is writable");
        }
        write_mask(path("mask.nii.gz"), &region).expect("the folder is writable");
        write_series(&path("dicom"), &image);
        let file = ImageFile::open(path("image.nii.gz"), &ImageOptions::default()).expect("the image was written");

        let mut group = criterion.benchmark_group(format!("io/{name}"));
        for name in ["image.nii", "image.nii.gz", "dicom"] {
            group.bench_function(name, |bencher| bencher.iter(|| read_image(path(name)).expect("a sound image")));
        }
        for name in ["mask.nii.gz", "100_labels.nii.gz"] {
            let read = || read_regions(path(name), &file, &MaskOptions::default()).expect("a sound mask");
            group.bench_function(name, |bencher| bencher.iter(read));
        }
        group.bench_function("tumour_box", |bencher| bencher.iter(|| file.read_part(region.bounds())));
        group.bench_function("write", |bencher| bencher.iter(|| write_nifti(path("copy.nii.gz"), &image)));
    }
}

criterion_group!(benches, files);
criterion_main!(benches);
