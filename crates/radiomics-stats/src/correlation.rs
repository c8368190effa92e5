use serde::{Deserialize, Serialize};

use crate::distribution::t_two_sided;
use crate::{Interval, Moments, StatsError, ranks};

/// A correlation coefficient.
///
/// ```
/// # use radiomics_stats::Correlation;
/// let (x, y) = ([1.0, 2.0, 3.0, 4.0], [1.0, 30.0, 20.0, 400.0]);
/// assert!((Correlation::Spearman.test(&x, &y)?.r - 0.8).abs() < 1e-12);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Correlation {
    /// Of the values.
    #[default]
    Pearson,
    /// Of their ranks.
    Spearman,
}

/// The result of [`Correlation::test`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CorrelationTest {
    /// The coefficient.
    pub r: f64,
    /// Its interval by Fisher's transformation; given for Pearson's coefficient of four pairs or more.
    pub interval: Option<Interval>,
    /// `r √(df / (1 − r²))`, which is infinite for a perfect correlation.
    pub t: f64,
    /// The number of pairs less 2.
    pub df: f64,
    /// The two-sided p-value of `t`.
    pub p: f64,
}

impl Correlation {
    /// The values or their ranks, centred and scaled to length 1, so that the dot product of two such vectors is their
    /// coefficient. Constant values have none.
    ///
    /// # Errors
    /// Fails for a missing value.
    pub fn unit_vector(&self, values: &[f64]) -> Result<Option<Vec<f64>>, StatsError> {
        let moments = Moments::of_complete("values", values)?;
        if moments.is_constant() {
            return Ok(None);
        }
        let factor = moments.sum_of_squares.sqrt().recip();
        match self {
            Self::Pearson => Ok(Some(values.iter().map(|value| (value - moments.mean) * factor).collect())),
            Self::Spearman => Self::Pearson.unit_vector(&ranks(values)?),
        }
    }

    /// The coefficient of paired values, and the test that it is 0.
    ///
    /// # Errors
    /// Fails for a missing value, for lists of different lengths or under three pairs, and if a list is constant.
    pub fn test(&self, x: &[f64], y: &[f64]) -> Result<CorrelationTest, StatsError> {
        StatsError::check_length("paired values", y.len(), x.len())?;
        StatsError::check_at_least("pairs", x.len(), 3)?;
        let (Some(x), Some(y)) = (self.unit_vector(x)?, self.unit_vector(y)?) else {
            return Err(StatsError::Undefined { what: "the correlation", reason: "one of the variables is constant" });
        };
        let r = x.iter().zip(&y).map(|(x, y)| x * y).sum::<f64>().clamp(-1.0, 1.0);
        let df = x.len() as f64 - 2.0;
        let t = r * (df / (1.0 - r * r)).sqrt();
        let interval = (*self == Self::Pearson && df > 1.0)
            .then(|| Interval::normal(r.atanh(), (df - 1.0).sqrt().recip()).map(f64::tanh));
        Ok(CorrelationTest { r, interval, t, df, p: t_two_sided(t, df) })
    }
}
