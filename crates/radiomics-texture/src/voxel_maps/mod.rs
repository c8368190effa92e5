//! pyradiomics's voxel maps: a region's features, computed for a window around each voxel.

mod abreast;
mod pair_lanes;
mod pair_window;
mod sliding;

use std::ops::Range;

use radiomics_core::{DiscretisedRegion, Feature, FeatureValue, Grid, Patch, Region, Span};
use radiomics_features::{IntensityHistogram, Statistics, StatisticsSettings};
use rayon::prelude::*;

use self::abreast::AbreastGlcm;
use self::sliding::SlidingGlcm;
use crate::count::{Windows, holds};
use crate::mean::Mean;
use crate::piece::Piece;
use crate::plan::Plan;
use crate::{Aggregation, Distances, Family, Glcm, Glrlm, Glszm, Ngldm, Ngtdm, TextureError, TextureSettings};

/// The most voxels of a span that are mapped at a time, so that their values stay in the cache.
const STRETCH: usize = 128;
/// The stretches of one parallel task.
const TASK: usize = 16;

/// Maps of a region's features: each voxel gets the features of the window centred on it.
///
/// The window is a cube of side `2 radius + 1`, or a square within the slice under a 2D or 2.5D aggregation. It sees
/// only the voxels of the discretised region, whose levels and `Ng` are the same for all windows. Each map is a list in
/// the order of the mapped region, with NaN where the feature is undefined.
///
/// ```
/// # use radiomics_core::{DiscretisedRegion, Grid, Region};
/// # use radiomics_texture::{Aggregation, Family, TextureSettings, VoxelMaps};
/// let row = Region::new(Grid::new([4, 1, 1], [1.0; 3])?, ndarray::Array3::from_elem([1, 1, 4], true).view())?;
/// let levels = DiscretisedRegion::new(row.clone(), vec![1, 1, 1, 3])?;
/// let maps = VoxelMaps::new(&levels, &row, 1, Aggregation::Averaged3d, &TextureSettings::default())?;
/// assert_eq!(maps.texture(Family::Glcm, &["cm_contrast"])?, [[0.0, 0.0, 2.0, 4.0]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct VoxelMaps<'a> {
    seen: &'a Region,
    mapped: &'a Region,
    windows: Windows,
    plan: Plan,
}

impl<'a> VoxelMaps<'a> {
    /// The largest radius there can be.
    pub const MAX_RADIUS: u32 = Distances::MAX;

    /// Maps over `region`, from windows on `levels`.
    ///
    /// For pyradiomics's `maskedKernel`, discretise the region itself. Otherwise discretise its box, grown by `radius`.
    ///
    /// # Errors
    /// Fails if the radius is 0 or above [`Self::MAX_RADIUS`], or if a voxel of `region` has no level.
    pub fn new(
        levels: &'a DiscretisedRegion,
        region: &'a Region,
        radius: u32,
        aggregation: Aggregation,
        settings: &TextureSettings,
    ) -> Result<Self, TextureError> {
        if !(1..=Self::MAX_RADIUS).contains(&radius) {
            return Err(TextureError::Radius { radius });
        }
        if !holds(levels.region(), region) {
            return Err(TextureError::NotDiscretised);
        }
        let plan = Plan::new(levels, settings, aggregation);
        let windows = Windows::new(levels, radius, plan.plane, settings.distances.longest());
        Ok(Self { seen: levels.region(), mapped: region, windows, plan })
    }

    /// A map for each of a family's features with the given tags, such as `cm_contrast`.
    ///
    /// # Errors
    /// Fails for a tag that is not the family's, and for the GLDZM, since a window has no outline.
    pub fn texture(&self, family: Family, tags: &[&str]) -> Result<Vec<Vec<f64>>, TextureError> {
        let plan = &self.plan;
        match family {
            Family::Glcm => self.co_occurrence(tags),
            Family::Glrlm => self.means(Glrlm::FEATURES, tags, |window, add| plan.glrlms(window).for_each(add)),
            Family::Glszm => {
                self.means(Glszm::FEATURES, tags, |window, add| plan.glszm(window).into_iter().for_each(add))
            }
            Family::Gldzm => Err(TextureError::DistanceZoneMap),
            Family::Ngtdm => {
                self.means(Ngtdm::FEATURES, tags, |window, add| plan.ngtdm(window).into_iter().for_each(add))
            }
            Family::Ngldm => {
                self.means(Ngldm::FEATURES, tags, |window, add| plan.ngldm(window).into_iter().for_each(add))
            }
        }
    }

    /// A map for each of the [`Statistics`] with the given tags, such as `stat_mean`, of the intensities in `patch`.
    ///
    /// # Errors
    /// Fails for an unknown tag, or if the patch does not cover the discretised region.
    pub fn statistics(
        &self,
        patch: &Patch,
        settings: StatisticsSettings,
        tags: &[&str],
    ) -> Result<Vec<Vec<f64>>, TextureError> {
        let features = named(Statistics::FEATURES, tags)?;
        let intensities = self.windows.arrange(self.seen, &patch.values_in(self.seen)?);
        let volume_mm3 = patch.grid().voxel_volume_mm3();
        let empty = || Statistics::new(Vec::new()).with_settings(settings).with_voxel_volume(volume_mm3);
        Ok(self.map_voxels(tags.len(), empty, |statistics, centre, values| {
            statistics.refill(self.windows.voxels(centre).map(|(at, _)| intensities[at]));
            write(values, features.iter().map(|feature| (feature.compute)(statistics)));
        }))
    }

    /// A map for each of the [`IntensityHistogram`]'s features with the given tags, such as `ih_entropy`.
    ///
    /// # Errors
    /// Fails for an unknown tag.
    pub fn histogram(&self, tags: &[&str]) -> Result<Vec<Vec<f64>>, TextureError> {
        let features = named(IntensityHistogram::FEATURES, tags)?;
        // A histogram does not ask where its voxels lie, so a window's are put in one row.
        let in_a_row = |levels: Vec<u16>| {
            let (grid, span) =
                (Grid::new([levels.len(), 1, 1], [1.0; 3])?, Span { start: [0; 3], length: levels.len() });
            DiscretisedRegion::new(Region::from_spans(grid, [span])?, levels)
        };
        Ok(self.map_voxels(
            tags.len(),
            || (),
            |(), centre, values| {
                if let Ok(row) = in_a_row(self.windows.voxels(centre).map(|(_, level)| level).collect()) {
                    let histogram = IntensityHistogram::new(&row);
                    write(values, features.iter().map(|feature| (feature.compute)(&histogram)));
                }
            },
        ))
    }

    fn co_occurrence(&self, tags: &[&str]) -> Result<Vec<Vec<f64>>, TextureError> {
        let maps = positions(Glcm::FEATURES, tags)?;
        if let Some(abreast) = AbreastGlcm::new(&self.windows, &self.plan, &maps) {
            return Ok(self.map_tasks(tags.len(), || (), |(), stretches, maps| abreast.map(stretches, maps)));
        }
        let Some(sliding) = SlidingGlcm::new(&self.windows, &self.plan, &maps) else {
            return self.means(Glcm::FEATURES, tags, |window, add| self.plan.glcms(window).for_each(add));
        };
        Ok(self.map_stretches(tags.len(), || sliding.worker(), |worker, first, values| worker.map(first, values)))
    }

    /// Maps of the features' means over the matrices that `matrices` hands on for a window.
    fn means<M>(
        &self,
        table: &[Feature<M>],
        tags: &[&str],
        matrices: impl Fn(&Piece, &mut dyn FnMut(M)) + Sync,
    ) -> Result<Vec<Vec<f64>>, TextureError> {
        let features = named(table, tags)?;
        let buffers = || (Piece::for_windows(&self.windows, !self.plan.rules.symmetric), vec![Mean::EMPTY; tags.len()]);
        Ok(self.map_voxels(tags.len(), buffers, |(window, means), centre, values| {
            window.load(&self.windows, centre);
            means.fill(Mean::EMPTY);
            matrices(window, &mut |matrix| {
                means.iter_mut().zip(&features).for_each(|(mean, feature)| mean.add((feature.compute)(&matrix)));
            });
            write(values, means.iter().map(Mean::value));
        }))
    }

    /// `count` maps, where `compute` writes all the values of the window centred on a position.
    fn map_voxels<B>(
        &self,
        count: usize,
        buffers: impl Fn() -> B + Sync + Send,
        compute: impl Fn(&mut B, usize, &mut [f64]) + Sync,
    ) -> Vec<Vec<f64>> {
        self.map_stretches(count, buffers, |buffers, first, values| {
            values.chunks_exact_mut(count).zip(first..).for_each(|(values, centre)| compute(buffers, centre, values));
        })
    }

    /// `count` maps, where `compute` writes the values of consecutive voxels from a position on, voxel by voxel.
    fn map_stretches<B>(
        &self,
        count: usize,
        buffers: impl Fn() -> B + Sync + Send,
        compute: impl Fn(&mut B, usize, &mut [f64]) + Sync,
    ) -> Vec<Vec<f64>> {
        let start = || (buffers(), vec![0.0; STRETCH * count]);
        self.map_tasks(count, start, |(buffers, values), stretches, maps| {
            for stretch in stretches {
                compute(buffers, stretch.start, &mut values[..stretch.len() * count]);
                for (index, map) in split_off_each(maps, stretch.len()).into_iter().enumerate() {
                    map.iter_mut().zip(values.chunks_exact(count)).for_each(|(value, voxel)| *value = voxel[index]);
                }
            }
        })
    }

    /// `count` maps, where `compute` fills the part of each that belongs to some stretches of positions.
    fn map_tasks<B>(
        &self,
        count: usize,
        buffers: impl Fn() -> B + Sync + Send,
        compute: impl Fn(&mut B, &[Range<usize>], &mut [&mut [f64]]) + Sync,
    ) -> Vec<Vec<f64>> {
        let spans = self.mapped.spans().iter().filter(|_| count > 0).map(|span| self.windows.positions(span));
        let stretches: Vec<Range<usize>> = spans
            .flat_map(|span| span.clone().step_by(STRETCH).map(move |at| at..span.end.min(at + STRETCH)))
            .collect();
        let mut maps: Vec<Vec<f64>> = (0..count).map(|_| vec![0.0; self.mapped.voxel_count()]).collect();
        let mut unassigned: Vec<&mut [f64]> = maps.iter_mut().map(Vec::as_mut_slice).collect();
        let assign = |stretches| (stretches, split_off_each(&mut unassigned, length_of(stretches)));
        let tasks: Vec<_> = stretches.chunks(TASK).map(assign).collect();
        tasks
            .into_par_iter()
            .for_each_init(buffers, |buffers, (stretches, mut maps)| compute(buffers, stretches, &mut maps));
        maps
    }
}

fn length_of(stretches: &[Range<usize>]) -> usize {
    stretches.iter().map(Range::len).sum()
}

/// Takes the first `length` values of each map.
fn split_off_each<'a>(maps: &mut [&'a mut [f64]], length: usize) -> Vec<&'a mut [f64]> {
    maps.iter_mut().map(|map| map.split_off_mut(..length).unwrap_or_default()).collect()
}

fn write(values: &mut [f64], features: impl Iterator<Item = FeatureValue>) {
    values.iter_mut().zip(features).for_each(|(value, feature)| *value = feature.unwrap_or(f64::NAN));
}

/// Where each tag stands in a table.
fn positions<M>(table: &[Feature<M>], tags: &[&str]) -> Result<Vec<usize>, TextureError> {
    let position = |&tag: &&str| {
        let position = table.iter().position(|feature| feature.info.tag == tag);
        position.ok_or_else(|| TextureError::UnknownTag { tag: tag.to_owned(), example: table[0].info.tag })
    };
    tags.iter().map(position).collect()
}

fn named<M>(table: &[Feature<M>], tags: &[&str]) -> Result<Vec<Feature<M>>, TextureError> {
    Ok(positions(table, tags)?.into_iter().map(|position| table[position]).collect())
}
