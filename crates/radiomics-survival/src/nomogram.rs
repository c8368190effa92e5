use radiomics_core::FeatureTable;
use radiomics_stats::{Effect, LinearModel, StatsError, Term};
use serde::Serialize;

use crate::Baseline;

/// A Cox or logistic model as points to add up by hand.
///
/// Each term's lowest-risk end is worth 0, and the term with the widest effect spans 100.
///
/// ```
/// # use radiomics_core::FeatureTable;
/// # use radiomics_stats::LinearModel;
/// # use radiomics_survival::Nomogram;
/// let table = FeatureTable::from_columns([("age", vec![40.0, 80.0]), ("treated", vec![1.0, 0.0])])?;
/// let nomogram = Nomogram::new(&LinearModel::new(-2.0, [("age", 0.05), ("treated", -1.0)]), &table)?;
/// assert_eq!(nomogram.total_points(&table)?, [0.0, 150.0]);
/// assert_eq!(nomogram.points_for_probability(0.5), Some(50.0));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Nomogram {
    /// An axis for each term.
    pub axes: Vec<NomogramAxis>,
    /// The points for one unit of the model's score.
    pub points_per_unit: f64,
    /// The score of a patient with no points.
    pub score_at_zero_points: f64,
    #[serde(skip)]
    model: LinearModel,
}

/// The points of one term.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NomogramAxis {
    /// The column's name.
    pub column: String,
    /// The values and their points.
    pub marks: Marks,
}

/// The values of a term, each with its points.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Marks {
    /// The least and greatest value of a number. Points are linear in between.
    Range([(f64, f64); 2]),
    /// The levels of a factor that occur.
    Levels(Vec<(String, f64)>),
}

impl NomogramAxis {
    /// The points for a value of a number; none for a factor.
    pub fn points_at(&self, value: f64) -> Option<f64> {
        let Marks::Range([(least, first), (greatest, last)]) = self.marks else { return None };
        Some(if greatest > least { first + (last - first) * (value - least) / (greatest - least) } else { first })
    }
}

impl Nomogram {
    /// The nomogram of a model's score over the values in `table`, which is usually its training rows.
    ///
    /// # Errors
    /// Fails as [`LinearModel::predict`] does, and if no term's effect varies in the table.
    pub fn new(model: &LinearModel, table: &FeatureTable) -> Result<Self, StatsError> {
        model.predict(table)?;
        let spans = model.terms().iter().map(|term| term.contributions(table).map(extremes));
        let spans = spans.collect::<Result<Vec<_>, _>>()?;
        let points_per_unit = 100.0 / spans.iter().map(|[least, greatest]| greatest - least).fold(0.0, f64::max);
        if !points_per_unit.is_normal() {
            return Err(StatsError::Undefined { what: "the nomogram", reason: "no term changes the score" });
        }
        let axis = |(term, [least, _]): (&Term, &[f64; 2])| {
            let (values, points) = (table.column(&term.column)?, |effect: f64| (effect - least) * points_per_unit);
            let marks = match &term.effect {
                Effect::Slope(slope) => {
                    Marks::Range(extremes(values.to_vec()).map(|value| (value, points(slope * value))))
                }
                Effect::Levels(levels) => {
                    let present = levels
                        .iter()
                        .zip(0..)
                        .filter(|&(_, code)| values.iter().any(|&value| value == f64::from(code)));
                    Marks::Levels(present.map(|((name, effect), _)| (name.clone(), points(*effect))).collect())
                }
            };
            Ok(NomogramAxis { column: term.column.clone(), marks })
        };
        Ok(Self {
            axes: model.terms().iter().zip(&spans).map(axis).collect::<Result<_, StatsError>>()?,
            points_per_unit,
            score_at_zero_points: model.intercept() + spans.iter().map(|[least, _]| least).sum::<f64>(),
            model: model.clone(),
        })
    }

    /// The total points of each row.
    ///
    /// # Errors
    /// Fails as [`LinearModel::predict`] does.
    pub fn total_points(&self, table: &FeatureTable) -> Result<Vec<f64>, StatsError> {
        Ok(self.model.predict(table)?.into_iter().map(|score| self.points_for_score(score)).collect())
    }

    /// The total points that give a score.
    pub fn points_for_score(&self, score: f64) -> f64 {
        (score - self.score_at_zero_points) * self.points_per_unit
    }

    /// The total points at which a logistic model gives `probability`; none unless it is between 0 and 1.
    pub fn points_for_probability(&self, probability: f64) -> Option<f64> {
        Some(self.points_for_score((probability / (1.0 - probability)).ln())).filter(|points| points.is_finite())
    }

    /// The total points at which a Cox model with this `baseline` gives `survival` beyond `time`; none unless that is
    /// between 0 and 1 and some event comes by then.
    pub fn points_for_survival(&self, baseline: &Baseline, time: f64, survival: f64) -> Option<f64> {
        let score = (-survival.ln()).ln() - baseline.log_cumulative_hazard(time);
        Some(self.points_for_score(score)).filter(|points| points.is_finite())
    }
}

fn extremes(values: Vec<f64>) -> [f64; 2] {
    values
        .into_iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[least, greatest], value| [least.min(value), greatest.max(value)])
}
