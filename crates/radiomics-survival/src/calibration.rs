use radiomics_core::{FeatureTable, quantile_of_sorted};
use radiomics_stats::distribution::normal_two_sided;
use radiomics_stats::{ChiSquare, Coefficient, Interval, Logistic, StatsError};
use serde::Serialize;

use crate::{Cox, Observed, Rate};

/// How well predicted risks agree with what happened.
///
/// ```
/// # use radiomics_survival::{Calibration, Observed};
/// let calibration = Calibration::new(&[0.1, 0.3, 0.6, 0.8], Observed::Classes(&[false, true, true, true]), 2)?;
/// assert_eq!((calibration.groups[0].predicted, calibration.groups[0].observed.estimate), (0.2, 0.5));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// The rows grouped by rising risk. Tied risks stay together, so there may be fewer groups than were asked for.
    pub groups: Vec<RiskGroup>,
    /// The Hosmer-Lemeshow test `Σ n (o − e)² / (e (1 − e))` for risks fitted to these rows: with `groups − 2` degrees
    /// of freedom for classes, and `groups − 1` for events. None without any, or if a risk of 0 or 1 proves wrong.
    pub hosmer_lemeshow: Option<ChiSquare>,
    /// The same statistic for held-out rows, which has a degree of freedom for every group.
    pub hosmer_lemeshow_held_out: Option<ChiSquare>,
    /// The coefficient of the risks' log-odds in a logistic regression, or of their log cumulative hazard in a Cox
    /// regression. Below 1, the risks are too extreme. Risks of 0 or 1 are left out; none without a finite estimate.
    pub slope: Option<Interval>,
    /// The intercept of that logistic regression; none for events.
    pub intercept: Option<Interval>,
    /// The Brier score with its test; none for events, whose score [`TimeDependent`](crate::TimeDependent) gives.
    pub brier: Option<BrierTest>,
}

/// The rows whose risks lie between two quantiles, the upper one included.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RiskGroup {
    /// The two quantiles.
    pub limits: [f64; 2],
    /// The number of rows.
    pub rows: usize,
    /// Their mean risk.
    pub predicted: f64,
    /// Their rate. If none of them is followed until the time, it is the last that is known.
    pub observed: Rate,
}

/// The mean squared error of predicted probabilities, and Spiegelhalter's test of whether they are right.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BrierTest {
    /// The mean squared error.
    pub score: f64,
    /// How many standard errors it lies above what right probabilities give; none if all are 0, ½ or 1.
    pub z: Option<f64>,
    /// The two-sided p-value.
    pub p: Option<f64>,
}

impl Calibration {
    /// Compares `risks` with what was `observed`, in the given number of groups of equal size.
    ///
    /// # Errors
    /// Fails unless each row has a risk from 0 to 1, for no groups, and for a time beyond all follow-up.
    pub fn new(risks: &[f64], observed: Observed<'_>, groups: usize) -> Result<Self, StatsError> {
        observed.check(risks)?;
        StatsError::check_at_least("groups", groups, 1)?;
        let groups = risk_groups(risks, observed, groups.min(risks.len()))?;
        let misfit = |group: &RiskGroup| match group.observed.estimate - group.predicted {
            0.0 => 0.0,
            gap => group.rows as f64 * gap * gap / (group.predicted * (1.0 - group.predicted)),
        };
        let statistic = groups.iter().map(misfit).sum();
        let (fitted, brier) = match observed {
            Observed::Classes(classes) => (2, Some(BrierTest::new(risks, classes))),
            Observed::Events { .. } => (1, None),
        };
        let mut line = recalibrate(risks, observed).unwrap_or_default();
        let mut next = || line.pop().and_then(|term| Some(Interval::normal(term.coef?, term.se?)));
        Ok(Self {
            hosmer_lemeshow: ChiSquare::new(statistic, groups.len().saturating_sub(fitted)),
            hosmer_lemeshow_held_out: ChiSquare::new(statistic, groups.len()),
            slope: next(),
            intercept: next(),
            groups,
            brier,
        })
    }
}

fn risk_groups(risks: &[f64], observed: Observed<'_>, count: usize) -> Result<Vec<RiskGroup>, StatsError> {
    let mut rows: Vec<usize> = (0..risks.len()).collect();
    rows.sort_by(|&a, &b| risks[a].total_cmp(&risks[b]));
    let sorted: Vec<f64> = rows.iter().map(|&row| risks[row]).collect();
    let cuts: Vec<f64> = (0..=count).filter_map(|cut| quantile_of_sorted(&sorted, cut as f64 / count as f64)).collect();
    let upper_cut = |row: usize| cuts.partition_point(|&cut| cut < risks[row]).clamp(1, count);
    let group = |rows: &[usize]| {
        let upper = upper_cut(rows[0]);
        let predicted = rows.iter().map(|&row| risks[row]).sum::<f64>() / rows.len() as f64;
        Ok(RiskGroup {
            limits: [cuts[upper - 1], cuts[upper]],
            rows: rows.len(),
            predicted,
            observed: observed.rate(rows)?,
        })
    };
    rows.chunk_by(|&a, &b| upper_cut(a) == upper_cut(b)).map(group).collect()
}

/// The regression of the outcomes on the risks, on the scale on which the model that made them is linear.
fn recalibrate(risks: &[f64], observed: Observed<'_>) -> Result<Vec<Coefficient>, StatsError> {
    let rows: Vec<usize> = (0..risks.len()).filter(|&row| risks[row] > 0.0 && risks[row] < 1.0).collect();
    let table = |link: fn(f64) -> f64| {
        FeatureTable::from_columns([("score", rows.iter().map(|&row| link(risks[row])).collect())])
    };
    match observed {
        Observed::Classes(classes) => {
            let classes: Vec<bool> = rows.iter().map(|&row| classes[row]).collect();
            Ok(Logistic::default().fit(&table(|risk| (risk / (1.0 - risk)).ln())?, &classes)?.summary().terms)
        }
        Observed::Events { outcomes, .. } => {
            let outcomes: Vec<_> = rows.iter().map(|&row| outcomes[row]).collect();
            Ok(Cox::default().fit(&table(|risk| (-(-risk).ln_1p()).ln())?, &outcomes)?.coefficients())
        }
    }
}

impl BrierTest {
    fn new(risks: &[f64], classes: &[bool]) -> Self {
        let (mut squares, mut excess, mut variance) = (0.0, 0.0, 0.0);
        for (&risk, &class) in risks.iter().zip(classes) {
            let (error, lean) = (f64::from(class) - risk, 1.0 - 2.0 * risk);
            squares += error * error;
            excess += error * lean;
            variance += lean * lean * risk * (1.0 - risk);
        }
        let z = (variance > 0.0).then(|| excess / variance.sqrt());
        Self { score: squares / risks.len() as f64, z, p: z.map(normal_two_sided) }
    }
}

#[cfg(test)]
mod tests {
    use radiomics_test_support::assert_close;

    use super::*;
    use crate::samples::follow_up;

    #[test]
    fn two_risks_give_two_groups_and_the_line_through_them() {
        let (risks, classes) = ([[0.2; 4], [0.8; 4]].concat(), [true, false, false, false, true, true, true, false]);
        let found = Calibration::new(&risks, Observed::Classes(&classes), 10).unwrap();
        assert_eq!((found.groups.len(), found.hosmer_lemeshow), (2, None));
        let found = [
            found.hosmer_lemeshow_held_out.unwrap().chi_square,
            found.slope.unwrap().estimate,
            found.brier.unwrap().score,
        ];
        assert_close("by hand", &found, &[8.0 * 0.0025 / 0.16, 3.0_f64.ln() / 4.0_f64.ln(), 0.19], 1e-12, 0.0);
    }

    #[test]
    fn certain_risks_and_one_class_leave_out_only_what_is_undefined() {
        let found = Calibration::new(&[0.0, 0.0, 1.0], Observed::Classes(&[true; 3]), 3).unwrap();
        assert_eq!((found.hosmer_lemeshow_held_out, found.slope, found.brier.unwrap().z), (None, None, None));
        let by =
            |time| Calibration::new(&[0.5; 3], Observed::Events { outcomes: &follow_up(&[-1.0, 2.0, 3.0]), time }, 3);
        assert_eq!(by(2.5).unwrap().groups[0].observed.estimate, 0.5);
        assert!(by(3.5).is_err() && Calibration::new(&[1.5], Observed::Classes(&[true]), 1).is_err());
    }
}
