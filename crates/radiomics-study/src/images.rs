//! The image side of a study: from a cohort of scans to the dataset that everything else works on.

mod overlay;
mod perturb;

pub use perturb::Perturbation;
use radiomics_core::Column;
use radiomics_extract::{Cohort, CohortFeatures, CohortRun, Extractor, Settings};
use radiomics_preprocess::{Interpolation, Resampling, TargetSpacing};
use radiomics_texture::Convention;
use rayon::prelude::*;

use crate::cohorts::is_training;
use crate::columns::{ADDED_VOLUME, volume_column};
use crate::{Dataset, Study, StudyError};

/// pyradiomics's `padDistance`.
const PADDING: usize = 5;

impl Study {
    /// Extracts a cohort for this study: [`Study::extractor`], the extraction itself, and [`Study::dataset`].
    ///
    /// # Errors
    /// As those three. A case that fails is no error: the study leaves it out and says so.
    pub fn extract(&self, cohort: &Cohort, settings: Settings, run: CohortRun<'_>) -> Result<Dataset, StudyError> {
        let extractor = self.extractor(cohort, settings)?;
        self.dataset(cohort, &extractor, extractor.extract_cohort(cohort, run)?)
    }

    /// The extractor for a cohort. Settings without a spacing get the median spacing of the scans that are not marked
    /// as held out, because most features depend on it.
    ///
    /// # Errors
    /// Fails for faulty settings and, so that no extraction is wasted, for whatever else would stop the study.
    pub fn extractor(&self, cohort: &Cohort, mut settings: Settings) -> Result<Extractor, StudyError> {
        self.rehearse(cohort, &Extractor::new(settings.clone())?)?;
        if settings.resample.is_none()
            && let Some(spacing) = median_spacing(cohort, &self.training_cases(cohort)?, &settings)
        {
            settings.resample = Some(match settings.convention {
                Convention::Pyradiomics => {
                    Resampling::pyradiomics(TargetSpacing::new(spacing)?, Interpolation::MirroredCubicSpline, PADDING)
                }
                _ => Resampling::to(spacing)?,
            });
        }
        Ok(Extractor::new(settings)?)
    }

    /// A cohort's features with what else the study wants of the images: a map to show, each volume and, if the recipe has a
    /// robustness step, the features of each perturbation.
    ///
    /// # Errors
    /// Fails for a faulty perturbation.
    pub fn dataset(
        &self,
        cohort: &Cohort,
        extractor: &Extractor,
        mut features: CohortFeatures,
    ) -> Result<Dataset, StudyError> {
        let cases = self.training_cases(cohort)?;
        let perturbations = self.recipe.robustness().map_or(&[][..], |robustness| &robustness.perturbations);
        let repeats = perturb::repeats(self, cohort, &cases, extractor, &features, perturbations)?;
        if volume_column(&features.table).is_none() {
            volumes(cohort, &features)?.into_iter().try_for_each(|volumes| features.table.push(volumes))?;
        }
        let shown = cases.iter().take(3).find_map(|&case| overlay::of(&cohort.cases()[case], extractor));
        Ok(Dataset { repeats, exhibits: Vec::from_iter(shown), ..features.into() })
    }

    /// Sets the study up on the cohort's table with zeros for its features.
    fn rehearse(&self, cohort: &Cohort, extractor: &Extractor) -> Result<(), StudyError> {
        let mut table = cohort.table().clone();
        for name in extractor.columns().iter().filter(|name| cohort.table().names().all(|own| own != *name)) {
            table.push(Column::numbers(name, vec![0.0; cohort.cases().len()]))?;
        }
        self.set_up(&table.into()).map(drop)
    }

    fn training_cases(&self, cohort: &Cohort) -> Result<Vec<usize>, StudyError> {
        let labels = self.columns.split.as_ref().map(|split| cohort.table().texts(split)).transpose()?;
        Ok((0..cohort.cases().len())
            .filter(|&case| labels.as_ref().is_none_or(|labels| is_training(&labels[case])))
            .collect())
    }
}

/// The volume of each region, for its baseline, provided that the same regions are found again.
fn volumes(cohort: &Cohort, features: &CohortFeatures) -> Result<Option<Column>, StudyError> {
    const VOXEL_VOLUME: &str = "morph_vol_approx";
    let mut settings = Settings::default();
    settings.features = vec![VOXEL_VOLUME.to_owned()];
    (settings.read, settings.mask) = (features.settings.read.clone(), features.settings.mask.clone());
    let measured = Extractor::new(settings)?.extract_cohort(cohort, CohortRun::default())?;
    let volumes = measured.table.column(VOXEL_VOLUME)?.clone().renamed(ADDED_VOLUME);
    Ok((measured.cohort_rows == features.cohort_rows).then_some(volumes))
}

/// The lower median along each axis, which is a spacing that some scans have, so that those are not interpolated.
fn median_spacing(cohort: &Cohort, cases: &[usize], settings: &Settings) -> Option<[f64; 3]> {
    let grid = |&case: &usize| Some(*cohort.cases()[case].open_image(&settings.read).ok()?.grid());
    let grids: Vec<_> = cases.par_iter().filter_map(grid).collect();
    let middle = grids.len().checked_sub(1)? / 2;
    Some(std::array::from_fn(|axis| {
        let mut spacings: Vec<f64> = grids.iter().map(|grid| grid.spacing_mm()[axis]).collect();
        // Single slices are resampled within their plane only.
        let is_flat = grids.iter().all(|grid| grid.size()[axis] == 1);
        if is_flat { 0.0 } else { *spacings.select_nth_unstable_by(middle, f64::total_cmp).1 }
    }))
}
