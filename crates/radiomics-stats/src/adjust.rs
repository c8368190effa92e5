use serde::{Deserialize, Serialize};

use crate::StatsError;

/// How p-values are adjusted for the number of tests.
///
/// ```
/// # use radiomics_stats::Adjustment;
/// let p = [0.5, 0.0625, 0.125, 0.09375];
/// assert_eq!(Adjustment::Holm.apply(&p)?, [0.5, 0.25, 0.28125, 0.28125]);
/// assert_eq!(Adjustment::BenjaminiHochberg.apply(&p)?, [0.5, 0.5 / 3.0, 0.5 / 3.0, 0.5 / 3.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Adjustment {
    /// Controls the false discovery rate.
    #[default]
    BenjaminiHochberg,
    /// Controls the chance of any false discovery, and is never less powerful than Bonferroni's.
    Holm,
    /// Multiplies by the number of tests.
    Bonferroni,
    /// Leaves them as they are.
    None,
}

impl Adjustment {
    /// The adjusted p-values, in the order given.
    ///
    /// # Errors
    /// Fails for a value outside 0 to 1.
    pub fn apply(&self, p_values: &[f64]) -> Result<Vec<f64>, StatsError> {
        p_values.iter().try_for_each(|&p| StatsError::check_setting("p", p, 0.0..=1.0, "between 0 and 1"))?;
        let mut order: Vec<usize> = (0..p_values.len()).collect();
        order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
        let (tests, ascending) = (p_values.len() as f64, order.into_iter().enumerate());
        let mut adjusted = p_values.to_vec();
        match self {
            Self::BenjaminiHochberg => {
                let mut least = 1.0_f64;
                for (smaller, test) in ascending.rev() {
                    least = least.min(p_values[test] * tests / (smaller + 1) as f64);
                    adjusted[test] = least;
                }
            }
            Self::Holm => {
                let mut greatest = 0.0_f64;
                for (smaller, test) in ascending {
                    greatest = greatest.max(p_values[test] * (tests - smaller as f64));
                    adjusted[test] = greatest.min(1.0);
                }
            }
            Self::Bonferroni => adjusted.iter_mut().for_each(|p| *p = (*p * tests).min(1.0)),
            Self::None => {}
        }
        Ok(adjusted)
    }
}
