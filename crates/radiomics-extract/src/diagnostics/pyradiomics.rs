//! pyradiomics's image and mask diagnostics, with its names and its way of printing tuples.

use std::fmt::Debug;

use radiomics_core::{Cell, Grid, Image, Region, Voxels, with_voxels};
use radiomics_features::connected_parts;
use radiomics_preprocess::{Resampler, Resegmentation};
use sha1::{Digest, Sha1};

use super::{Columns, Extent};
use crate::prepare::Prepared;
use crate::{ExtractError, Settings};

type Fields = Vec<(&'static str, Cell<'static>)>;

pub(super) fn scan(image: &Image, labels: Option<&Image>) -> Columns {
    let (hashes, intensities) =
        rayon::join(|| (image_hash(image), labels.and_then(mask_hash)), || Extent::of_image(image));
    let identity = vec![("Hash", hashes.0.into()), ("Dimensionality", "3D".into())];
    let image = group("Image-original", [identity, geometry(image.grid()), summary(intensities)]);
    [image, group("Mask-original", [vec![("Hash", hashes.1.into())]])].concat()
}

pub(super) fn steps(settings: &Settings, region: &Region, prepared: &Prepared<'_>) -> Result<Columns, ExtractError> {
    let Prepared { patch, resampled, tumour, .. } = prepared;
    let with_intensities =
        |name, region| Ok::<_, ExtractError>(group(name, [mask(region), summary(Extent::of_region(patch, region)?)]));
    let mut columns = group("Mask-original", [mask(region)]);
    if settings.resample.is_some() {
        columns.extend(group("Image-interpolated", [geometry(patch.grid()), summary(Extent::of_resampled(prepared)?)]));
        columns.extend(with_intensities("Mask-interpolated", resampled)?);
    } else if settings.crop_margin.is_none() && !coincide(region.grid(), patch.grid()) {
        columns.extend(with_intensities("Mask-corrected", resampled)?);
    }
    if settings.resegment != Resegmentation::default() {
        columns.extend(with_intensities("Mask-resegmented", &tumour.kept)?);
    }
    Ok(columns)
}

/// ITK's test of whether two images occupy the same space.
fn coincide(a: &Grid, b: &Grid) -> bool {
    const TOLERANCE: f64 = 1e-6;
    let gap_mm = (a.origin_mm() - b.origin_mm()).amax().max((a.steps_mm() - b.steps_mm()).amax());
    a.size() == b.size() && gap_mm <= TOLERANCE * b.spacing_mm()[0]
}

fn group<const N: usize>(name: &str, fields: [Fields; N]) -> Columns {
    fields.into_iter().flatten().map(|(field, value)| (format!("diagnostics_{name}_{field}"), value)).collect()
}

fn geometry(grid: &Grid) -> Fields {
    vec![("Spacing", tuple(&grid.spacing_mm())), ("Size", tuple(&grid.size()))]
}

fn summary(intensities: Extent) -> Fields {
    ["Mean", "Minimum", "Maximum"].into_iter().zip(intensities.mean_min_max().map(Cell::from)).collect()
}

fn mask(region: &Region) -> Fields {
    let mut fields = geometry(region.grid());
    fields.extend([
        ("BoundingBox", tuple(&[region.bounds().start(), region.bounds().size()].concat())),
        ("VoxelNum", region.voxel_count().into()),
        ("VolumeNum", connected_parts(region).into()),
        ("CenterOfMassIndex", tuple(&region.centroid())),
        ("CenterOfMass", tuple(region.grid().position_mm(region.centroid()).coords.as_slice())),
    ]);
    fields
}

fn tuple(items: &[impl Debug]) -> Cell<'static> {
    format!("({})", items.iter().map(|item| format!("{item:?}")).collect::<Vec<_>>().join(", ")).into()
}

/// The SHA-1 of the voxels' little-endian bytes, in the type that pyradiomics reads them as.
fn image_hash(image: &Image) -> String {
    let mut hash = Sha1::new();
    if Resampler::stored_type(image) == image.voxel_type() {
        with_voxels!(image.voxels(), voxels => update(&mut hash, voxels.as_slice().unwrap_or_default(), |v| v.to_le_bytes()));
    } else {
        image.slices().for_each(|slice| update(&mut hash, slice.as_slice(), |value| (value as f32).to_le_bytes()));
    }
    base16ct::lower::encode_string(&hash.finalize())
}

/// The same for a mask as `u32`, of which only the box around the labels is held.
fn mask_hash(labels: &Image) -> Option<String> {
    let Voxels::U32(voxels) = labels.voxels() else { return None };
    let (held, [width, height, depth]) = (labels.bounds(), labels.grid().size());
    let (mut hash, mut slice) = (Sha1::new(), vec![0; width * height]);
    let mut rows = voxels.as_slice()?.chunks(held.size()[0].max(1));
    for z in 0..depth {
        slice.fill(0);
        if (held.start()[2]..held.end()[2]).contains(&z) {
            for (y, row) in (held.start()[1]..held.end()[1]).zip(&mut rows) {
                slice[y * width + held.start()[0]..][..row.len()].copy_from_slice(row);
            }
        }
        update(&mut hash, &slice, u32::to_le_bytes);
    }
    Some(base16ct::lower::encode_string(&hash.finalize()))
}

fn update<T: Copy, const N: usize>(hash: &mut Sha1, values: &[T], bytes_of: impl Fn(T) -> [u8; N]) {
    for chunk in values.chunks(4096) {
        hash.update(chunk.iter().map(|&value| bytes_of(value)).collect::<Vec<_>>().as_flattened());
    }
}
