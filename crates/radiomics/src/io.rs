//! Images and masks to and from files.
//!
//! An [`ImageFile`] is opened first, which reads only headers. [`read_regions`] matches a mask to it by position, and
//! then only the box that is needed has to be read.
//!
//! ```
//! use radiomics::io::{ImageFile, ImageOptions, MaskOptions, read_regions, write_mask, write_nifti};
//! use radiomics::{Grid, Image, Region, ndarray::array};
//!
//! # let folder = std::env::temp_dir().join(format!("radiomics-io-example-{}", std::process::id()));
//! let grid = Grid::new([3, 2, 1], [0.5, 0.5, 3.0])?;
//! write_nifti(folder.join("ct.nii.gz"), &Image::new(grid, array![[[10_i16, 20, 30], [40, 50, 60]]])?)?;
//! let tumour = Region::new(grid, array![[[false, true, true], [false, false, true]]].view())?;
//! write_mask(folder.join("tumour.nii.gz"), &tumour)?;
//!
//! let file = ImageFile::open(folder.join("ct.nii.gz"), &ImageOptions::default())?;
//! let mask = read_regions(folder.join("tumour.nii.gz"), &file, &MaskOptions::default())?;
//! let region = mask.regions()[0].region.as_ref().ok_or("the region is empty")?;
//! let patch = file.read_part(region.bounds())?.patch(region.bounds())?;
//! assert_eq!(patch.values_in(region)?, [20.0, 30.0, 60.0]);
//! # std::fs::remove_dir_all(folder)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "dicom")]
pub use radiomics_io::{DicomCase, DicomExport, DicomSeries};
pub use radiomics_io::{
    ImageFile, ImageOptions, Mask, MaskOptions, NamedRegion, Outline, Placement, ReadError, ReadProblem, ReadWarning,
    Suv, UnevenSlices, place_region, read_image, read_regions, source_files, write_mask, write_nifti,
};
