use std::io::{self, Write};
use std::path::Path;

use nalgebra::{Rotation3, UnitQuaternion};
use radiomics_core::{Bounds, Grid, Image, Region, VoxelType, with_voxels};
use sirocco::deflate::{Level, Writer};

use super::FLIP;
use super::header::{DATATYPES, Field, Header, Version};
use crate::sample::Sample;
use crate::stream::Wrapper;
use crate::write_atomically;

/// Saves an image as NIfTI, gzipped if the name ends in `.gz`. A [`Patch`](radiomics_core::Patch) becomes an image
/// by `Image::from`.
///
/// The file covers the box that the image holds, and lines up with the whole scan in a viewer. Voxels keep their type;
/// rescaled ones are saved as `f64` intensities.
///
/// # Errors
/// Fails if the file cannot be written, and then leaves any older one as it was.
pub fn write_nifti(path: impl AsRef<Path>, image: &Image) -> io::Result<()> {
    let rescaled = !image.slice_rescales().is_empty();
    let voxel_type = if rescaled { VoxelType::F64 } else { image.voxel_type() };
    write(path.as_ref(), &header(image.grid(), image.bounds(), voxel_type), |file| {
        if rescaled {
            image.slices().try_for_each(|slice| file.write_all(bytemuck::cast_slice(slice.as_slice())))
        } else {
            file.write_all(
                with_voxels!(image.voxels(), array => bytemuck::cast_slice(array.as_slice().unwrap_or_default())),
            )
        }
    })
}

/// Saves a region as a NIfTI mask of 0 and 1 that covers its whole grid, gzipped if the name ends in `.gz`.
///
/// # Errors
/// Fails if the file cannot be written, and then leaves any older one as it was.
pub fn write_mask(path: impl AsRef<Path>, region: &Region) -> io::Result<()> {
    let grid = region.grid();
    write(path.as_ref(), &header(grid, grid.bounds(), VoxelType::U8), |file| {
        file.write_all(bytemuck::cast_slice(region.mask(grid.bounds()).as_slice().unwrap_or_default()))
    })
}

fn write(path: &Path, header: &Header, voxels: impl Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let content = |file: &mut dyn Write| file.write_all(&header.bytes).and_then(|()| voxels(file));
    write_atomically(path, |file| {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            return content(file);
        }
        let mut compressed = Writer::new(Wrapper::Gzip, Level::FASTEST, file);
        content(&mut compressed)?;
        compressed.finish().map(drop)
    })
}

fn header(grid: &Grid, bounds: Bounds, voxel_type: VoxelType) -> Header {
    const MILLIMETRES: f64 = 2.0;
    const SCANNER_FRAME: f64 = 1.0;
    let [width, height, depth] = bounds.size().map(|size| size as f64);
    let fits_version_one = width.max(height).max(depth) <= f64::from(i16::MAX);
    let mut header = Header::blank(if fits_version_one { Version::One } else { Version::Two });
    let code = DATATYPES.iter().find(|(_, known)| *known == voxel_type).map_or(0, |(code, _)| *code);
    header.set(Field::Dim, &[3.0, width, height, depth, 1.0, 1.0, 1.0, 1.0]);
    header.set(Field::Datatype, &[f64::from(code)]);
    header.set(Field::BitsPerVoxel, &[8.0 * Sample::native(voxel_type).bytes() as f64]);
    header.set(Field::Scaling, &[1.0, 0.0]);
    header.set(Field::Units, &[MILLIMETRES]);

    let origin = FLIP * grid.position_mm(bounds.start().map(|index| index as f64));
    let mut affine = (FLIP * grid.steps_mm()).insert_column(3, 0.0);
    affine.set_column(3, &origin.coords);
    header.set(Field::SformCode, &[SCANNER_FRAME]);
    header.set(Field::Sform, affine.transpose().as_slice());

    let mut axes = FLIP * grid.direction();
    let qfac = axes.determinant().signum();
    axes.column_mut(2).scale_mut(qfac);
    let turn = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(axes));
    let vector = turn.imag() * turn.w.signum();
    let [x, y, z] = grid.spacing_mm();
    header.set(Field::Pixdim, &[qfac, x, y, z, 1.0, 1.0, 1.0, 1.0]);
    header.set(Field::QformCode, &[SCANNER_FRAME]);
    header.set(Field::Quaternion, &[vector.x, vector.y, vector.z, origin.x, origin.y, origin.z]);
    header
}
