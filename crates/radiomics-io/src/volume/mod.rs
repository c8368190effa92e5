//! The formats that are a header and one block of voxels: NIfTI, NRRD and MetaImage.

mod fields;
pub(crate) mod metaimage;
pub(crate) mod nifti;
pub(crate) mod nrrd;

use bytemuck::Pod;
use nalgebra::{Matrix3, Vector3};
use ndarray::Array3;
use radiomics_core::{Bounds, GeometryError, Grid, Image, Rescale, Voxel};

use crate::sample::with_type;
use crate::storage::Storage;
use crate::{NamedRegion, ReadProblem, ReadWarning};

/// A header that has been read, and the way to its voxels.
#[derive(Debug, Clone)]
pub(crate) struct Volume {
    pub grid: Grid,
    pub channels: Channels,
    pub rescale: Option<Rescale>,
    pub storage: Storage,
    /// The regions that the header names, still without their voxels.
    pub segments: Vec<NamedRegion>,
    pub warnings: Vec<ReadWarning>,
}

/// Several values for each voxel: colours, time points or the layers of a segmentation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Channels {
    count: usize,
    /// Whether a voxel's values stand together, and not a channel's.
    interleaved: bool,
}

impl Channels {
    const LIMIT: usize = 1 << 16;

    pub(crate) fn new(count: usize, interleaved: bool) -> Result<Self, ReadProblem> {
        match count {
            1..=Self::LIMIT => Ok(Self { count, interleaved: interleaved && count > 1 }),
            _ => Err(ReadProblem::invalid("the number of channels", count)),
        }
    }

    pub(crate) fn count(self) -> usize {
        self.count
    }

    /// The channel to read as an image, which must be named if there are several.
    pub(crate) fn choose(self, wanted: Option<usize>) -> Result<usize, ReadProblem> {
        match wanted {
            None if self.count > 1 => Err(ReadProblem::SeveralChannels { count: self.count }),
            Some(wanted) if wanted >= self.count => Err(ReadProblem::NoSuchChannel { wanted, count: self.count }),
            _ => Ok(wanted.unwrap_or(0)),
        }
    }
}

/// The stored bytes of one row of one channel.
pub(crate) struct Row<'a> {
    pub channel: usize,
    pub y: usize,
    pub z: usize,
    pub bytes: &'a [u8],
}

impl Volume {
    pub(crate) fn byte_count(&self) -> u64 {
        self.grid.bounds().voxel_count() as u64 * (self.channels.count * self.storage.sample.bytes()) as u64
    }

    /// The voxels of one channel in a box of the grid.
    pub(crate) fn read(&self, channel: usize, bounds: Bounds) -> Result<Image, ReadProblem> {
        let image = with_type!(self.storage.sample.voxel_type, T => self.read_as::<T>(channel, bounds))?;
        match self.rescale {
            Some(rescale) => Ok(image.rescaled(vec![rescale; bounds.size()[2]])?),
            None => Ok(image),
        }
    }

    fn read_as<T: Voxel + Pod>(&self, channel: usize, bounds: Bounds) -> Result<Image, ReadProblem> {
        let ([x0, y0, z0], [x1, y1, z1]) = (bounds.start(), bounds.end());
        let mut voxels = Vec::<T>::new();
        // If the claim is too large to reserve, reading on tells a short file from a lack of memory.
        let _ = voxels.try_reserve_exact(bounds.voxel_count());
        self.for_each_row(channel..channel + 1, z0..z1, &mut |row| {
            if (y0..y1).contains(&row.y) {
                voxels.try_reserve(x1 - x0)?;
                self.storage.sample.append(&row.bytes[x0 * size_of::<T>()..x1 * size_of::<T>()], &mut voxels);
            }
            Ok(())
        })?;
        partial_image(self.grid, bounds, voxels)
    }

    /// Visits the rows of some channels and slices in one pass, holding no more than a row at a time.
    pub(crate) fn for_each_row(
        &self,
        channels: std::ops::Range<usize>,
        slices: std::ops::Range<usize>,
        visit: &mut dyn FnMut(Row<'_>) -> Result<(), ReadProblem>,
    ) -> Result<(), ReadProblem> {
        let ([width, height, depth], sample_bytes) = (self.grid.size(), self.storage.sample.bytes());
        let (together, blocks) =
            if self.channels.interleaved { (self.channels.count, 0..1) } else { (1, channels.clone()) };
        let row_bytes = width * together * sample_bytes;
        let offset_of = |block: usize, z: usize| ((block * depth + z) * height) as u64 * row_bytes as u64;
        let mut reader = self.storage.open_at(offset_of(blocks.start, slices.start))?;
        let mut separated = Vec::new();
        for block in blocks {
            reader.skip_to(offset_of(block, slices.start))?;
            for (z, y) in slices.clone().flat_map(|z| (0..height).map(move |y| (z, y))) {
                reader.with_next(row_bytes, |bytes| {
                    if together == 1 {
                        return visit(Row { channel: block, y, z, bytes });
                    }
                    channels.clone().try_for_each(|channel| {
                        separate(bytes, together, channel, sample_bytes, &mut separated);
                        visit(Row { channel, y, z, bytes: &separated })
                    })
                })?;
            }
        }
        reader.finish(self.byte_count())
    }
}

/// Copies one of `count` interleaved channels.
fn separate(row: &[u8], count: usize, channel: usize, sample_bytes: usize, separated: &mut Vec<u8>) {
    separated.resize(row.len() / count, 0);
    for byte in 0..sample_bytes {
        let stored = row[channel * sample_bytes + byte..].iter().step_by(count * sample_bytes);
        separated[byte..].iter_mut().step_by(sample_bytes).zip(stored).for_each(|(to, from)| *to = *from);
    }
}

/// An image from the voxels of a box, with x running fastest.
pub(crate) fn partial_image<T: Voxel>(grid: Grid, bounds: Bounds, voxels: Vec<T>) -> Result<Image, ReadProblem> {
    let mismatch = GeometryError::Count { expected: bounds.voxel_count(), found: voxels.len() };
    Ok(Image::partial(grid, bounds, Array3::from_shape_vec(bounds.shape(), voxels).map_err(|_| mismatch)?)?)
}

/// The axes of a 2D file, completed by a unit step at right angles to both.
fn with_normal(x: Vector3<f64>, y: Vector3<f64>) -> Matrix3<f64> {
    Matrix3::from_columns(&[x, y, x.cross(&y).normalize()])
}

/// Up to three numbers, filled up to three.
fn padded<T: Copy>(numbers: &[T], filler: T) -> [T; 3] {
    std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(filler))
}
