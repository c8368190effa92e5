use std::fmt;

use serde::Serialize;

use crate::Interval;
use crate::distribution::{chi_square_upper_tail, normal_two_sided};

/// Whether a coefficient has a finite estimate, and if not, why.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It has.
    Estimated,
    /// The column never varies, or no row has this level. The model gives it no effect.
    Constant,
    /// Earlier columns or the strata already hold all it says. The model gives it no effect.
    Collinear,
    /// The likelihood rises for ever as it grows, because it separates the outcomes. The model keeps the large value
    /// at which the likelihood stopped rising, and the other coefficients are their limits.
    Infinite,
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Estimated => "estimated",
            Self::Constant => "constant",
            Self::Collinear => "collinear",
            Self::Infinite => "infinite",
        })
    }
}

/// A row of a regression table. Its numbers are present exactly when its status is [`Status::Estimated`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// The column's name, or `column=level` for a level of a factor.
    pub name: String,
    /// The change in log hazard or log-odds for one unit of the column.
    pub coef: Option<f64>,
    /// Its standard error.
    pub se: Option<f64>,
    /// The coefficient over its standard error.
    pub z: Option<f64>,
    /// Wald's two-sided p-value.
    pub p: Option<f64>,
    /// The hazard ratio or odds ratio for one unit of the column.
    pub ratio: Option<Interval>,
    /// Whether there is an estimate.
    pub status: Status,
}

impl Coefficient {
    /// The row for an estimate and its standard error. One whose information has vanished is infinite.
    pub(crate) fn new(name: &str, coef: f64, se: f64) -> Self {
        let z = coef / se;
        if !(z.is_finite() && se.is_finite()) {
            return Self::without_estimate(name, Status::Infinite);
        }
        let (p, ratio) = (Some(normal_two_sided(z)), Some(Interval::normal(coef, se).map(f64::exp)));
        Self { name: name.to_owned(), coef: Some(coef), se: Some(se), z: Some(z), p, ratio, status: Status::Estimated }
    }

    pub(crate) fn without_estimate(name: &str, status: Status) -> Self {
        Self { name: name.to_owned(), coef: None, se: None, z: None, p: None, ratio: None, status }
    }
}

/// A statistic that has a chi-square distribution under the null hypothesis.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChiSquare {
    /// The statistic.
    pub chi_square: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// The chance of one at least as large.
    pub p: f64,
}

impl ChiSquare {
    /// The test of a statistic, taking one that rounding made negative as 0; none without a degree of freedom.
    pub fn new(statistic: f64, df: usize) -> Option<Self> {
        let chi_square = statistic.max(0.0);
        (df > 0 && statistic.is_finite()).then(|| Self {
            chi_square,
            df,
            p: chi_square_upper_tail(chi_square, df as f64),
        })
    }
}

/// Whether a term adds to the others in a model. A factor is tested as a whole.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermTest {
    /// The column's name.
    pub term: String,
    /// Wald's test; none if the term has an infinite coefficient or no estimate.
    pub wald: Option<ChiSquare>,
    /// The test against a fit without the term; none if the other terms hold all it says.
    pub likelihood_ratio: Option<ChiSquare>,
}
