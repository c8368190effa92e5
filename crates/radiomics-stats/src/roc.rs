use serde::Serialize;

use crate::distribution::normal_two_sided;
use crate::{Interval, Moments, StatsError};

/// The area under the ROC curve: the chance that a positive row outscores a negative one, with ties counting half.
///
/// A higher score always means positive, so a score that points the wrong way has an area below 0.5.
///
/// ```
/// assert_eq!(radiomics_stats::auc(&[0.1, 0.4, 0.35, 0.8], &[false, false, true, true])?, 0.75);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for a missing score, for lists of different lengths and unless both classes occur.
pub fn auc(scores: &[f64], classes: &[bool]) -> Result<f64, StatsError> {
    Ok(Roc::new(scores, classes)?.auc())
}

/// What calling every score of at least `threshold` positive achieves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RocPoint {
    /// Midway between two neighbouring scores; infinite at the two ends of the curve.
    pub threshold: f64,
    /// The share of positive rows called positive.
    pub sensitivity: f64,
    /// The share of negative rows called negative.
    pub specificity: f64,
}

impl RocPoint {
    /// [`Roc::youden`] for any curve's points, given by rising threshold.
    pub fn youden(points: &[Self]) -> Option<Self> {
        let sum = |point: &Self| point.sensitivity + point.specificity;
        let inner = points.iter().copied().filter(|point| point.threshold.is_finite());
        inner.reduce(|best, point| if sum(&point) > sum(&best) + 1e-14 { point } else { best })
    }
}

/// A receiver operating characteristic. Its intervals and tests are DeLong's, which take the rows as independent.
#[derive(Debug, Clone, PartialEq)]
pub struct Roc {
    points: Vec<RocPoint>,
    auc: f64,
    classes: Vec<bool>,
    /// For each row, the share of the other class that it is correctly ordered against.
    placements: Vec<f64>,
}

/// DeLong's test of two areas measured on the same rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AucComparison {
    /// The first area less the second.
    pub difference: Interval,
    /// The difference over its standard error.
    pub z: f64,
    /// The two-sided p-value.
    pub p: f64,
}

impl Roc {
    /// The curve of `scores`, in which higher means positive.
    ///
    /// # Errors
    /// Fails for a missing score, for lists of different lengths and unless both classes occur.
    pub fn new(scores: &[f64], classes: &[bool]) -> Result<Self, StatsError> {
        StatsError::check_finite("scores", scores)?;
        StatsError::check_classes(classes, scores.len())?;
        let mut sorted: Vec<(f64, usize)> = scores.iter().copied().zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let positives = classes.iter().filter(|&&class| class).count() as f64;
        let negatives = classes.len() as f64 - positives;

        let mut points = vec![RocPoint { threshold: f64::NEG_INFINITY, sensitivity: 1.0, specificity: 0.0 }];
        let mut placements = vec![0.0; scores.len()];
        let (mut positives_above, mut negatives_below, mut ordered_pairs) = (positives, 0.0, 0.0);
        let mut groups = sorted.chunk_by(|a, b| a.0 == b.0).peekable();
        while let Some(tied) = groups.next() {
            let tied_positives = tied.iter().filter(|&&(_, row)| classes[row]).count() as f64;
            let tied_negatives = tied.len() as f64 - tied_positives;
            let (beaten, beating) = (negatives_below + tied_negatives / 2.0, positives_above - tied_positives / 2.0);
            for &(_, row) in tied {
                placements[row] = if classes[row] { beaten / negatives } else { beating / positives };
            }
            ordered_pairs += tied_positives * beaten;
            positives_above -= tied_positives;
            negatives_below += tied_negatives;
            points.push(RocPoint {
                threshold: groups.peek().map_or(f64::INFINITY, |next| threshold_between(tied[0].0, next[0].0)),
                sensitivity: positives_above / positives,
                specificity: negatives_below / negatives,
            });
        }
        Ok(Self { points, auc: ordered_pairs / (positives * negatives), classes: classes.to_vec(), placements })
    }

    /// The curve, by rising threshold.
    pub fn points(&self) -> &[RocPoint] {
        &self.points
    }

    /// The area under the curve; see [`auc`].
    pub fn auc(&self) -> f64 {
        self.auc
    }

    /// DeLong's variance of the area.
    ///
    /// # Errors
    /// Fails unless each class has two rows.
    pub fn variance(&self) -> Result<f64, StatsError> {
        self.variance_of(&self.placements)
    }

    /// The area with DeLong's interval, cut off at 0 and 1.
    ///
    /// # Errors
    /// Fails unless each class has two rows.
    pub fn interval(&self) -> Result<Interval, StatsError> {
        Ok(Interval::normal(self.auc, self.variance()?.sqrt()).map(|area| area.clamp(0.0, 1.0)))
    }

    /// The point between two scores with the largest sum of sensitivity and specificity, the lowest of any that tie.
    /// There is none if all scores are equal.
    pub fn youden(&self) -> Option<RocPoint> {
        RocPoint::youden(&self.points)
    }

    /// Tests whether another score of the same rows has the same area. Scores that order the rows alike give p = 1.
    ///
    /// # Errors
    /// Fails if the rows differ, a class has one row only, or the areas differ with no variance.
    pub fn compare(&self, other: &Self) -> Result<AucComparison, StatsError> {
        let failure = |reason| Err(StatsError::Undefined { what: "the paired test of two areas", reason });
        if self.classes != other.classes {
            return failure("the curves come from different rows");
        }
        let differences: Vec<f64> = self.placements.iter().zip(&other.placements).map(|(a, b)| a - b).collect();
        let (difference, standard_error) = (self.auc - other.auc, self.variance_of(&differences)?.sqrt());
        let z = if difference == 0.0 { 0.0 } else { difference / standard_error };
        if !z.is_finite() {
            return failure("their difference has no variance");
        }
        Ok(AucComparison { difference: Interval::normal(difference, standard_error), z, p: normal_two_sided(z) })
    }

    fn variance_of(&self, placements: &[f64]) -> Result<f64, StatsError> {
        let of_mean = |wanted: bool| {
            let rows = placements.iter().zip(&self.classes).filter(move |&(_, &class)| class == wanted);
            let moments = Moments::of(rows.map(|(placement, _)| placement));
            StatsError::check_at_least("rows of the rarer class", moments.count, 2)
                .map(|()| moments.sample_variance() / moments.count as f64)
        };
        Ok(of_mean(true)? + of_mean(false)?)
    }
}

/// The midpoint of two values, or the higher if they are so close that none lies between: `low < threshold ≤ high`.
pub fn threshold_between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if middle > low { middle } else { high }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(radiomics_test_support::seeded(64))]

        #[test]
        fn the_area_is_the_share_of_ordered_pairs(mut rows in prop::collection::vec((0..6_u8, any::<bool>()), 0..30)) {
            rows.extend([(2, true), (3, false)]);
            let (scores, classes): (Vec<f64>, Vec<bool>) = rows.iter().map(|&(score, class)| (f64::from(score), class)).unzip();
            let of_class = |wanted| rows.iter().filter(move |row| row.1 == wanted);
            let pairs: Vec<f64> = of_class(true)
                .flat_map(|a| of_class(false).map(|b| (f64::from(a.0.cmp(&b.0) as i8) + 1.0) / 2.0))
                .collect();
            prop_assert_eq!(auc(&scores, &classes).unwrap(), pairs.iter().sum::<f64>() / pairs.len() as f64);
        }
    }

    #[test]
    fn four_rows_match_a_hand_derivation() {
        // Each class has placements 1/2 and 1, of variance 1/8.
        let roc = Roc::new(&[1.0, 3.0, 2.0, 4.0], &[false, false, true, true]).unwrap();
        assert_relative_eq!(roc.variance().unwrap(), 0.125);
        assert_eq!(roc.interval().unwrap().upper, 1.0);
        assert_eq!(roc.youden(), Some(RocPoint { threshold: 1.5, sensitivity: 1.0, specificity: 0.5 }));
        assert_eq!(roc.compare(&roc).unwrap().p, 1.0);
    }

    #[test]
    fn one_class_and_missing_scores_are_refused() {
        assert_eq!(auc(&[1.0, 2.0], &[true, true]), Err(StatsError::OneClass { positives: 2, negatives: 0 }));
        assert_eq!(auc(&[1.0, f64::NAN], &[true, false]), Err(StatsError::NotFinite { what: "scores", index: 1 }));
    }
}
