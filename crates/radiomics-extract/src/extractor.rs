use std::sync::Arc;

use radiomics_core::{FeatureValue, Image, Patch, Region, Undefined};

use radiomics_preprocess::filter::{Filter, FilterError};
use rayon::prelude::*;

use crate::diagnostics::ScanDiagnostics;
use crate::measure::{self, Measured, Sample};
use crate::plan::{ImagePlan, Plan};
use crate::prepare::{EMPTY_RING, Part, Prepared, Scan};
use crate::{ExtractError, Features, Settings, SettingsError, Warning, maps};

/// Checked [`Settings`], ready for any number of regions, cases or cohorts.
///
/// ```
/// # use radiomics_core::{Grid, Image, Region};
/// # use radiomics_extract::{Extractor, Settings};
/// let grid = Grid::new([2, 2, 1], [1.0; 3])?;
/// let image = Image::new(grid, ndarray::array![[[10_i16, 20], [30, 99]]])?;
/// let region = Region::new(grid, ndarray::array![[[true, true], [true, false]]].view())?;
/// let features = Extractor::new(Settings::default())?.extract(&image, &region)?;
/// assert_eq!(features.get("stat_mean"), Some(20.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Extractor {
    settings: Settings,
    pub(crate) plan: Plan,
    columns: Arc<[String]>,
}

impl Extractor {
    /// Works out the columns.
    ///
    /// # Errors
    /// Fails for an unknown feature, for settings that ask for nothing, and if two columns would have one name.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        let plan = Plan::new(&settings)?;
        Ok(Self { columns: plan.columns(&settings)?.into(), plan, settings })
    }

    /// The settings that it was made from.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The name of each feature's column, in order.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The features of one region. A region on another grid than the image is matched to it by position.
    ///
    /// # Errors
    /// Fails if the region misses the image or breaks [the rules](Settings::region), if nothing is left of it after
    /// resampling or re-segmentation, or if a limit would be passed. A feature that is undefined is not an error.
    pub fn extract(&self, image: &Image, region: &Region) -> Result<Features, ExtractError> {
        let scan = Scan::new(&self.settings, image, region, &[])?;
        self.extract_in(&scan, &ScanDiagnostics::new(&self.settings, image, None), region)
    }

    pub(crate) fn extract_in(
        &self,
        scan: &Scan<'_>,
        diagnostics: &ScanDiagnostics,
        region: &Region,
    ) -> Result<Features, ExtractError> {
        let prepared = Prepared::new(self, scan, region)?;
        let parts: Vec<Option<&Part>> = prepared.parts().collect();
        let (shapes, images) = rayon::join(
            || in_order(parts.par_iter().map(|part| self.shape(&prepared, *part))),
            || in_order(self.plan.images.par_iter().map(|image| self.measure_image(image, &prepared, &parts))),
        );
        let responses: Vec<Vec<Measured>> = images?.into_iter().flatten().collect();

        let maps = in_order(self.settings.maps.par_iter().map(|family| maps::summaries(family, &prepared)))?;

        let mut values = Vec::with_capacity(self.columns.len());
        for (part, shape) in shapes?.into_iter().enumerate() {
            values.extend(shape);
            values.extend(responses.iter().flat_map(|response| &response[part].values));
            values.extend(maps.iter().flat_map(|family| &family[part]));
        }
        let diagnostics = diagnostics.of_region(&self.settings, scan.image, region, &prepared)?;
        let mut warnings = prepared.warnings;
        // Some filters are expected to give a narrow range, so only the first image speaks for the bins.
        warnings.extend(responses.first().filter(|parts| parts[0].lost_contrast).map(|_| Warning::OneGreyLevel));
        Ok(Features { columns: Arc::clone(&self.columns), values, diagnostics, warnings })
    }

    fn shape(&self, prepared: &Prepared<'_>, part: Option<&Part>) -> Result<Vec<FeatureValue>, ExtractError> {
        Ok(match part {
            Some(part) => measure::shape(&self.plan.shape, &self.settings, &prepared.patch, part)?,
            None => self.plan.shape.iter().flat_map(|batch| &batch.tags).map(|_| Err(Undefined(EMPTY_RING))).collect(),
        })
    }

    /// The features of each part on each response. A response is made once for all parts, and dropped when measured.
    fn measure_image(
        &self,
        image: &ImagePlan,
        prepared: &Prepared<'_>,
        parts: &[Option<&Part>],
    ) -> Result<Vec<Vec<Measured>>, ExtractError> {
        let undefined = |reason| parts.iter().map(|_| Measured::undefined(image, reason)).collect();
        let precision = self.bin_context(prepared, image).precision;
        let measure = |patch: &Patch, prefix: &String| {
            in_order(parts.par_iter().enumerate().map(|(index, part)| {
                let Some(part) = part else { return Ok(Measured::undefined(image, EMPTY_RING)) };
                let Some(part) = &part.as_filtered_by(image.filter.as_ref()) else {
                    return Ok(Measured::undefined(image, "the region is all edge, which IBEX's LoG leaves out"));
                };
                let range = self.settings.resegment.range.filter(|_| index == 0 && image.filter.is_none());
                Sample { patch, part, range, precision }.measure(image).map_err(|source| match image.filter {
                    Some(_) => ExtractError::InImage { image: prefix.clone(), source },
                    None => source.into(),
                })
            }))
        };
        let Some(filter) = image.filter.as_ref().filter(|_| image.width() > 0) else {
            return image.prefixes.iter().map(|prefix| measure(&prepared.patch, prefix)).collect();
        };

        let wanted = image.wanted_bounds(prepared.patch.grid(), prepared.measured_bounds());
        match filter.responses(prepared.source(), wanted) {
            Err(FilterError::ImageTooSmall { .. }) => {
                Ok(vec![undefined("the image is too small for the filter's sigma")])
            }
            responses => {
                let responses = responses?.into_par_iter().zip(&image.prefixes);
                in_order(responses.map(|(response, prefix)| measure(&response.compute()?, prefix)))
            }
        }
    }

    pub(crate) fn uses_largest_magnitude(&self) -> bool {
        self.plan.images.iter().flat_map(|image| &image.filter).any(Filter::uses_largest_magnitude)
    }
}

/// Collects parallel results so that the error reported is the first in order, and not the first in time.
fn in_order<T: Send>(
    results: impl IndexedParallelIterator<Item = Result<T, ExtractError>>,
) -> Result<Vec<T>, ExtractError> {
    results.with_max_len(1).collect::<Vec<_>>().into_iter().collect()
}
