//! Averaging features over matrices.

use radiomics_core::{Feature, FeatureValue, Undefined};

const NO_NEIGHBOURS: Undefined = Undefined("the region has no two neighbouring voxels");
const UNKNOWN_TAG: Undefined = Undefined("the family has no feature of this name");

/// The mean over the matrices of each feature named, among those where it is defined.
pub(crate) fn mean_features<M>(
    table: &[Feature<M>],
    tags: &[&str],
    matrices: impl IntoIterator<Item = M>,
) -> Vec<FeatureValue> {
    let find = |tag: &&str| table.iter().find(|feature| feature.info.tag == *tag);
    let features: Vec<Option<&Feature<M>>> = tags.iter().map(find).collect();
    let mut means = vec![Mean::EMPTY; tags.len()];
    for matrix in matrices {
        for (mean, feature) in means.iter_mut().zip(&features) {
            if let Some(feature) = feature {
                mean.add((feature.compute)(&matrix));
            }
        }
    }
    let value = |(mean, feature): (&Mean, Option<_>)| feature.ok_or(UNKNOWN_TAG).and(mean.value());
    means.iter().zip(features).map(value).collect()
}

/// A running mean of the values that are defined.
#[derive(Clone, Copy)]
pub(crate) struct Mean {
    sum: f64,
    count: f64,
    /// Why there is no mean, if no value is defined.
    reason: Undefined,
}

impl Mean {
    pub(crate) const EMPTY: Self = Self { sum: 0.0, count: 0.0, reason: NO_NEIGHBOURS };

    pub(crate) fn add(&mut self, value: FeatureValue) {
        match value {
            Ok(value) => (self.sum, self.count) = (self.sum + value, self.count + 1.0),
            Err(reason) => self.reason = reason,
        }
    }

    pub(crate) fn value(&self) -> FeatureValue {
        self.reason.unless_divisible(self.sum, self.count)
    }
}
