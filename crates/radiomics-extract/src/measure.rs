//! The calls to each family.

use radiomics_core::{DiscretisedRegion, Feature, FeatureValue, Patch, Undefined};
use radiomics_features::{
    IbexShape, IntensityHistogram, IntensityVolumeHistogram, LocalIntensity, Morphology, Shape2d, Statistics,
};
use radiomics_preprocess::{BinContext, IntensityRange, Precision, PreprocessError};
use radiomics_texture::{Aggregation, Axis, Nid, Texture};

use crate::plan::{Batch, ImagePlan, Matrices};
use crate::prepare::Part;
use crate::{Family, Settings};

/// The shape features of a part. A few of them weigh it by the unfiltered intensities in `patch`.
pub(crate) fn shape(
    batches: &[Batch],
    settings: &Settings,
    patch: &Patch,
    part: &Part,
) -> Result<Vec<FeatureValue>, PreprocessError> {
    let mut values = Vec::new();
    for Batch { family, tags, .. } in batches {
        values.extend(match family {
            Family::Morphology => {
                let morphology = Morphology::new(&part.outline).with_settings(settings.morphology);
                evaluate(Morphology::FEATURES, tags, &morphology.with_intensities(patch, &part.kept)?)
            }
            Family::Shape2d => evaluate(Shape2d::FEATURES, tags, &planar_shape(settings, part)),
            _ => evaluate(IbexShape::FEATURES, tags, &IbexShape::new(&part.outline).with_ct_numbers(patch)?),
        });
    }
    Ok(values)
}

/// Where texture is measured within slices, so is the shape; otherwise in whichever plane the region is flat.
fn planar_shape(settings: &Settings, part: &Part) -> Shape2d {
    let is_3d = |aggregation: &Aggregation| matches!(aggregation, Aggregation::Averaged3d | Aggregation::Merged3d);
    match settings.texture.slice_axis {
        _ if settings.aggregations.iter().all(is_3d) => Shape2d::new(&part.outline),
        Axis::X => Shape2d::across(&part.outline, 0),
        Axis::Y => Shape2d::across(&part.outline, 1),
        Axis::Z => Shape2d::across(&part.outline, 2),
    }
}

/// One image to be measured, with what its bins need to know of the steps before.
pub(crate) struct Sample<'a> {
    pub(crate) patch: &'a Patch,
    pub(crate) part: &'a Part,
    /// The re-segmentation range, where it bounds these intensities: in the tumour, and unfiltered.
    pub(crate) range: Option<IntensityRange>,
    pub(crate) precision: Precision,
}

/// The features of one part on one image.
pub(crate) struct Measured {
    pub(crate) values: Vec<FeatureValue>,
    /// Whether bins have made a single grey level of different intensities.
    pub(crate) lost_contrast: bool,
}

impl Measured {
    pub(crate) fn undefined(plan: &ImagePlan, reason: &'static str) -> Self {
        Self { values: vec![Err(Undefined(reason)); plan.width()], lost_contrast: false }
    }
}

impl Sample<'_> {
    pub(crate) fn measure(&self, plan: &ImagePlan) -> Result<Measured, PreprocessError> {
        let intensities = self.patch.values_in(&self.part.kept)?;
        let context = BinContext { lower_bound: self.range.and_then(|range| range.min()), precision: self.precision };
        let discretise = || plan.discretise.apply(&self.part.kept, &intensities, context);
        let levels = match plan.wants(Family::needs_grey_levels).then(discretise).transpose() {
            Err(PreprocessError::NotFinite) => {
                return Ok(Measured::undefined(plan, "the filter's response is not finite"));
            }
            levels => levels?,
        };
        let lost_contrast = levels
            .as_ref()
            .is_some_and(|levels| levels.counts().lowest() == levels.highest_level() && !is_flat(&intensities));
        let values = self.families(plan, intensities, levels.as_ref())?;
        Ok(Measured { values, lost_contrast })
    }

    fn families(
        &self,
        plan: &ImagePlan,
        intensities: Vec<f64>,
        levels: Option<&DiscretisedRegion>,
    ) -> Result<Vec<FeatureValue>, PreprocessError> {
        let wants_ivh = plan.wants(|family| family == Family::VolumeHistogram);
        let ivh = wants_ivh.then(|| IntensityVolumeHistogram::new(&intensities, plan.ivh, self.range));
        let statistics = Statistics::new(intensities).with_settings(plan.statistics);
        let statistics = statistics.with_voxel_volume(self.patch.grid().voxel_volume_mm3());
        let histogram =
            levels.filter(|_| plan.wants(|family| family == Family::Histogram)).map(IntensityHistogram::new);
        let texture =
            levels.map(|levels| Texture::new(levels, &plan.texture).with_morphological_region(&self.part.outline));

        let mut values = Vec::with_capacity(plan.width());
        for Batch { family, matrices, tags, .. } in &plan.batches {
            let batch = match *family {
                Family::LocalIntensity => {
                    Some(evaluate(LocalIntensity::FEATURES, tags, &LocalIntensity::new(self.patch, &self.part.kept)?))
                }
                Family::Histogram => {
                    histogram.as_ref().map(|counts| evaluate(IntensityHistogram::FEATURES, tags, counts))
                }
                Family::VolumeHistogram => {
                    ivh.as_ref().map(|ivh| evaluate(IntensityVolumeHistogram::FEATURES, tags, ivh))
                }
                Family::Texture(family) => texture.as_ref().map(|texture| match *matrices {
                    Matrices::Aggregated(aggregation) => texture.features(family, aggregation, tags),
                    Matrices::Along(direction) => texture.features_along(family, &[direction], tags),
                }),
                Family::Nid => {
                    let nid = plan.nid.map(|settings| Nid::new(self.patch, &self.part.kept, &settings)).transpose()?;
                    nid.map(|nid| evaluate(Nid::FEATURES, tags, &nid))
                }
                _ => Some(evaluate(Statistics::FEATURES, tags, &statistics)),
            };
            values.extend(batch.into_iter().flatten());
        }
        Ok(values)
    }
}

fn evaluate<T>(features: &[Feature<T>], tags: &[&str], subject: &T) -> Vec<FeatureValue> {
    let value = |tag: &&str| {
        let feature = features.iter().find(|feature| feature.info.tag == *tag);
        let value = (feature.ok_or(Undefined("the family has no such feature"))?.compute)(subject)?;
        if value.is_finite() { Ok(value) } else { Err(Undefined("the value is too large for a number")) }
    };
    tags.iter().map(value).collect()
}

fn is_flat(values: &[f64]) -> bool {
    values.windows(2).all(|pair| pair[0] == pair[1])
}
