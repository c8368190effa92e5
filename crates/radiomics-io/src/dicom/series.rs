//! A series of DICOM slices as one image.

use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use radiomics_core::{Bounds, Grid, Image, Rescale, Voxel};
use rayon::prelude::*;

use super::file::Identity;
use super::instance::Instance;
use super::pixels::Request;
use super::stack::{Slice, Stack, assemble};
use super::{folder, suv};
use crate::memory::zeroed;
use crate::sample::with_type;
use crate::volume::partial_image;
use crate::{ImageOptions, ReadError, ReadProblem, ReadWarning, Suv};

const IDENTITY: Rescale = Rescale { slope: 1.0, intercept: 0.0 };

#[derive(Debug, Clone)]
pub(crate) struct Series {
    pub grid: Grid,
    files: Vec<(Identity, Instance)>,
    slices: Vec<Slice>,
    irregular: Option<Vec<[f64; 3]>>,
}

impl Series {
    /// Reads the headers of a file, or of the files below a folder.
    pub(crate) fn open(path: &Path, options: &ImageOptions) -> Result<(Self, Vec<ReadWarning>), ReadError> {
        let mut warnings = Vec::new();
        let files = folder::one_series(path, options.series.as_deref(), &mut warnings)?;
        let Stack { grid, mut slices, irregular } =
            assemble(&files, options, &mut warnings).map_err(|problem| problem.at(path))?;
        let pets: Option<Vec<_>> = slices.iter().map(|slice| files[slice.file].1.pet.as_deref()).collect();
        if let (Some(pets), Suv::BodyWeight) = (pets, options.suv) {
            let start = suv::first_acquisition(files.iter().filter_map(|(_, instance)| instance.pet.as_deref()));
            let factors = suv::factors(&pets, start, &mut warnings).map_err(|problem| problem.at(path))?;
            for (Slice { frame, .. }, factor) in slices.iter_mut().zip(factors) {
                frame.rescale =
                    Rescale { slope: frame.rescale.slope * factor, intercept: frame.rescale.intercept * factor };
            }
        }
        Ok((Self { grid, files, slices, irregular }, warnings))
    }

    pub(super) fn identity(&self) -> &Identity {
        &self.files[self.slices[0].file].0
    }

    /// The fractional slice index of each acquired slice, if they were resampled.
    pub(super) fn acquired_slices(&self) -> Option<Vec<f64>> {
        self.irregular.as_ref().map(|origins| origins.iter().map(|[.., z]| *z).collect())
    }

    /// The whole rows that `bounds` touches.
    pub(crate) fn read(&self, bounds: Bounds) -> Result<Image, ReadError> {
        let ([_, y0, z0], [_, y1, z1]) = (bounds.start(), bounds.end());
        let bounds = Bounds::new([0, y0, z0], [self.grid.size()[0], y1, z1]);
        let whole_series = |problem: ReadProblem| problem.at(&self.identity().path);
        if let Some(origins) = &self.irregular {
            return partial_image(self.grid, bounds, self.resampled(origins, bounds)?).map_err(whole_series);
        }
        let slices = &self.slices[z0..z1];
        let voxel_type = self.instance(&self.slices[0]).pixels.voxel_type();
        let is_plain =
            |slice| self.instance(slice).lookup.is_none() && self.instance(slice).pixels.voxel_type() == voxel_type;
        if !self.slices.iter().all(is_plain) {
            return partial_image(self.grid, bounds, self.intensities(slices, y0..y1)?).map_err(whole_series);
        }
        let image = with_type!(voxel_type, T => partial_image(self.grid, bounds, self.stored::<T>(slices, y0..y1)?));
        let rescales: Vec<_> = slices.iter().map(|slice| slice.frame.rescale).collect();
        let is_scaled = self.slices.iter().any(|slice| slice.frame.rescale != IDENTITY);
        image.and_then(|image| Ok(if is_scaled { image.rescaled(rescales)? } else { image })).map_err(whole_series)
    }

    fn instance(&self, slice: &Slice) -> &Instance {
        &self.files[slice.file].1
    }

    /// Some rows of slices that are all stored as `T`, each decoded straight into its place.
    fn stored<T: Pod>(&self, slices: &[Slice], rows: Range<usize>) -> Result<Vec<T>, ReadError> {
        let area = self.grid.size()[0] * rows.len();
        let mut voxels = zeroed::<T>(area * slices.len()).map_err(|problem| problem.at(&self.identity().path))?;
        let mut requests: Vec<Vec<Request<'_>>> = self.files.iter().map(|_| Vec::new()).collect();
        for (slice, place) in slices.iter().zip(voxels.chunks_mut(area.max(1))) {
            requests[slice.file].push((slice.frame.number, bytemuck::cast_slice_mut(place)));
        }
        let wanted = requests.into_par_iter().zip(&self.files).filter(|(requests, _)| !requests.is_empty());
        let read = |(requests, (identity, instance)): (_, &(Identity, Instance))| {
            instance.pixels.read(requests, rows.start).err().map(|problem| problem.at(&identity.path))
        };
        wanted.find_map_first(read).map_or(Ok(()), Err)?;
        Ok(voxels)
    }

    /// Some rows of slices of any types, through their lookup table or rescale.
    fn intensities(&self, slices: &[Slice], rows: Range<usize>) -> Result<Vec<f32>, ReadError> {
        let area = self.grid.size()[0] * rows.len();
        let mut values = zeroed(area * slices.len()).map_err(|problem| problem.at(&self.identity().path))?;
        let mut places = values.chunks_mut(area.max(1));
        let voxel_type = |slice: &Slice| self.instance(slice).pixels.voxel_type();
        for alike in slices.chunk_by(|a, b| voxel_type(a) == voxel_type(b)) {
            with_type!(voxel_type(&alike[0]), T => {
                let stored = self.stored::<T>(alike, rows.clone())?;
                for ((slice, stored), place) in alike.iter().zip(stored.chunks(area.max(1))).zip(&mut places) {
                    self.convert(slice, stored, place);
                }
            });
        }
        Ok(values)
    }

    fn convert<T: Voxel>(&self, slice: &Slice, stored: &[T], values: &mut [f32]) {
        let Rescale { slope, intercept } = slice.frame.rescale;
        for (value, stored) in values.iter_mut().zip(stored) {
            *value = match &self.instance(slice).lookup {
                Some(lookup) => lookup.intensity(stored.as_()),
                None => stored.as_() * slope + intercept,
            } as f32;
        }
    }

    /// Interpolates linearly between the two acquired slices around each slice of the grid.
    fn resampled(&self, origins: &[[f64; 3]], bounds: Bounds) -> Result<Vec<f32>, ReadError> {
        let ([width, height, _], [_, y0, z0], [_, y1, z1]) = (self.grid.size(), bounds.start(), bounds.end());
        let below = |z: usize| origins.partition_point(|origin| origin[2] <= z as f64).clamp(1, origins.len() - 1) - 1;
        let first = below(z0);
        let acquired = self.intensities(&self.slices[first..below(z1.saturating_sub(1).max(z0)) + 2], 0..height)?;
        let mut values = zeroed(bounds.voxel_count()).map_err(|problem| problem.at(&self.identity().path))?;
        values.par_chunks_mut((width * (y1 - y0)).max(1)).zip(z0..z1).for_each(|(values, z)| {
            let lower = below(z);
            let upper_share = ((z as f64 - origins[lower][2]) / (origins[lower + 1][2] - origins[lower][2])).min(1.0);
            for (slice, share) in [(lower, 1.0 - upper_share), (lower + 1, upper_share)] {
                let pixels = &acquired[(slice - first) * width * height..][..width * height];
                let [x_shift, y_shift, _] = origins[slice];
                let columns: Vec<_> = (0..width).map(|x| neighbours(x as f64 - x_shift, width)).collect();
                for (y, row) in (y0..y1).zip(values.chunks_mut(width)) {
                    for (source_y, row_share) in neighbours(y as f64 - y_shift, height) {
                        add_row(row, &pixels[source_y * width..][..width], &columns, share as f32 * row_share);
                    }
                }
            }
        });
        Ok(values)
    }
}

/// The two pixels around a fractional index, with their shares. Beyond the ends, the end pixel stands in.
fn neighbours(index: f64, count: usize) -> [(usize, f32); 2] {
    let index = index.clamp(0.0, (count - 1) as f64);
    [(index as usize, 1.0 - index.fract() as f32), ((index as usize + 1).min(count - 1), index.fract() as f32)]
}

fn add_row(row: &mut [f32], source: &[f32], columns: &[[(usize, f32); 2]], share: f32) {
    if share > 0.0 {
        for (value, [(left, left_share), (right, right_share)]) in row.iter_mut().zip(columns) {
            *value += share * (source[*left] * left_share + source[*right] * right_share);
        }
    }
}
