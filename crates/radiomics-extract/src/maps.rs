//! Per-voxel maps: summarised into columns, or handed over one by one.

use radiomics_core::{Bounds, FeatureValue, Patch, Region, Undefined};
use radiomics_preprocess::BinContext;
use radiomics_texture::VoxelMaps;
use radiomics_texture::maps::{MapFamily, RegionSet, summarise, to_patch};

use crate::plan::{Batch, ImagePlan, Matrices, joined};
use crate::prepare::{EMPTY_RING, Prepared, Scan};
use crate::settings::box_region;
use crate::{ExtractError, Extractor, Family, LoadedCase, VoxelWindow};

/// One map of a region, on the grid that the region was measured on.
#[non_exhaustive]
pub struct Map<'a> {
    /// Its name, such as `laws_e5l5` or `original_glcm_Contrast`.
    pub name: &'a str,
    /// Its values in a box around the region and its rings.
    pub values: Patch,
    /// The voxels that have a value.
    pub region: &'a Region,
    prepared: &'a Prepared<'a>,
}

impl Map<'_> {
    /// The unfiltered intensities in any box of the map's grid, to draw the map on.
    ///
    /// # Errors
    /// Fails if that part of the scan was not read; [`Extractor::read_whole`] reads all of it.
    pub fn scan(&self, bounds: Bounds) -> Result<Patch, ExtractError> {
        self.prepared.intensities.patch(bounds)
    }
}

impl Extractor {
    /// Makes the maps of one of a case's regions, and hands each over as it is made.
    ///
    /// These are the [maps of the settings](crate::Settings::maps), over the region and its rings. Where there are
    /// none, or a [window](crate::Settings::voxel_window) is set, they are also every statistic, histogram and texture
    /// feature of the settings in that window around each voxel, but for the GLDZM's, which need the region's edge.
    ///
    /// # Errors
    /// As [`Self::extract`], and passes on the first error of `each`.
    pub fn for_each_map<E: From<ExtractError>>(
        &self,
        case: &LoadedCase,
        region: &Region,
        mut each: impl FnMut(Map<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let settings = self.settings();
        let scan = Scan::new(settings, &case.image, region, &case.excluded)?;
        let prepared = &Prepared::new(self, &scan, region)?;
        let mut result = Ok(());
        let mut hand_over = |name: &str, region: &Region, values: Result<Patch, ExtractError>| {
            if result.is_ok() {
                result = values.map_err(E::from).and_then(|values| each(Map { name, values, region, prepared }));
            }
        };
        let parts = region_set(prepared)?;
        for family in &settings.maps {
            let each = |name: &str, values: &[f64]| {
                hand_over(name, parts.union(), to_patch(parts.union(), values, f64::NAN).map_err(Into::into));
            };
            family.compute(&prepared.patch, parts.union(), each).map_err(ExtractError::from)?;
        }
        if let Some(window) = settings.voxel_window.or(settings.maps.is_empty().then(VoxelWindow::default)) {
            for image in &self.plan.images {
                self.voxel_maps(prepared, image, window, &mut hand_over)?;
            }
        }
        result
    }

    fn voxel_maps(
        &self,
        prepared: &Prepared<'_>,
        image: &ImagePlan,
        window: VoxelWindow,
        hand_over: &mut impl FnMut(&str, &Region, Result<Patch, ExtractError>),
    ) -> Result<(), ExtractError> {
        let region = &prepared.tumour.kept;
        let bounds = window.reach(region.bounds(), region.grid().bounds());
        let seen = if window.masked { region.clone() } else { box_region(region, bounds)? };
        let context = self.bin_context(prepared, image);
        let mut map_response = |patch: &Patch, prefix: &str| {
            let levels = image.discretise.apply(&seen, &patch.values_in(&seen)?, context)?;
            for Batch { family, matrices, tags, columns } in &image.batches {
                let Matrices::Aggregated(aggregation) = *matrices else { continue };
                let maps = VoxelMaps::new(&levels, region, window.radius.get(), aggregation, &image.texture)?;
                let maps = match *family {
                    Family::Statistics => maps.statistics(patch, image.statistics, tags)?,
                    Family::Histogram => maps.histogram(tags)?,
                    Family::Texture(family) if family != radiomics_texture::Family::Gldzm => {
                        maps.texture(family, tags)?
                    }
                    _ => continue,
                };
                for (column, values) in columns.iter().zip(maps) {
                    hand_over(&joined(&[prefix, column]), region, window.patch(region, bounds, &values));
                }
            }
            Ok(())
        };
        match &image.filter {
            None => image.prefixes.iter().try_for_each(|prefix| map_response(&prepared.patch, prefix)),
            Some(filter) => {
                let mut responses = filter.responses(prepared.source(), bounds)?.into_iter().zip(&image.prefixes);
                responses.try_for_each(|(response, prefix)| map_response(&response.compute()?, prefix))
            }
        }
    }

    /// What the tumour's bins on this image need to know of the steps before them.
    pub(crate) fn bin_context(&self, prepared: &Prepared<'_>, image: &ImagePlan) -> BinContext {
        let (settings, unfiltered) = (self.settings(), prepared.voxel_type());
        BinContext {
            lower_bound: settings.resegment.lower_bound().filter(|_| image.filter.is_none()),
            precision: settings
                .precision(image.filter.as_ref().map_or(unfiltered, |filter| filter.voxel_type(unfiltered))),
        }
    }
}

impl VoxelWindow {
    /// The box that the windows around the voxels of `bounds` cover.
    pub(crate) fn reach(self, bounds: Bounds, image: Bounds) -> Bounds {
        bounds.grown([self.radius.get() as usize; 3], image)
    }

    fn patch(self, region: &Region, bounds: Bounds, mut values: &[f64]) -> Result<Patch, ExtractError> {
        let mut all = vec![self.outside.unwrap_or(f64::NAN); bounds.voxel_count()];
        for span in region.spans() {
            all[span.offsets_in(bounds)].copy_from_slice(values.split_off(..span.length).unwrap_or_default());
        }
        Ok(Patch::from_vec(*region.grid(), bounds, all)?)
    }
}

fn region_set(prepared: &Prepared<'_>) -> Result<RegionSet, ExtractError> {
    Ok(RegionSet::new(prepared.parts().flatten().map(|part| &part.kept))?)
}

/// The columns of one family: each statistic of each map.
pub(crate) fn columns(family: &MapFamily) -> impl Iterator<Item = String> {
    let statistics = family.statistics();
    family
        .names()
        .into_iter()
        .flat_map(move |map| statistics.iter().map(move |statistic| joined(&[&map, statistic.name()])))
}

/// The values of [`columns`] for each part. A map is made once for all parts, and dropped when it is summarised.
pub(crate) fn summaries(family: &MapFamily, prepared: &Prepared<'_>) -> Result<Vec<Vec<FeatureValue>>, ExtractError> {
    let set = region_set(prepared)?;
    let mut summaries: Vec<Vec<FeatureValue>> = prepared.parts().map(|_| Vec::new()).collect();
    family.compute(&prepared.patch, set.union(), |_, map| {
        let mut values = set.split(map).into_iter().flatten();
        for (summary, part) in summaries.iter_mut().zip(prepared.parts()) {
            summary.extend(match part.and_then(|_| values.next()) {
                Some(values) => summarise(values, family.statistics()),
                None => vec![Err(Undefined(EMPTY_RING)); family.statistics().len()],
            });
        }
    })?;
    Ok(summaries)
}
