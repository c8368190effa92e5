use crate::StatsError;

/// The count, mean and spread of the finite values in a list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    /// How many values are finite.
    pub count: usize,
    /// Their mean, or 0 if there are none.
    pub mean: f64,
    /// The sum of their squared distances from the mean: exactly 0 if they are all equal.
    pub sum_of_squares: f64,
}

impl Moments {
    /// Summarises `values`, leaving out any that is missing or infinite.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a f64, IntoIter: Clone>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        // Summing from the first value keeps the mean of equal values exact.
        let first = finite.clone().next().copied().unwrap_or(0.0);
        let (count, sum) = finite.clone().fold((0, 0.0), |(count, sum), value| (count + 1, sum + (value - first)));
        let mean = first + sum / usize::max(count, 1) as f64;
        Self { count, mean, sum_of_squares: finite.fold(0.0, |sum, value| sum + (value - mean).powi(2)) }
    }

    /// Summarises `values`, which `what` names in an error.
    ///
    /// # Errors
    /// Fails for a value that is missing, or beyond [`StatsError::LARGEST_VALUE`].
    pub fn of_complete(what: &'static str, values: &[f64]) -> Result<Self, StatsError> {
        StatsError::check_finite(what, values)?;
        let usable = values.iter().all(|value| value.abs() <= StatsError::LARGEST_VALUE);
        if usable { Ok(Self::of(values)) } else { Err(StatsError::Overflow { name: what.to_owned() }) }
    }

    /// The variance with divisor `n − 1`, or 0 for fewer than two values.
    pub fn sample_variance(&self) -> f64 {
        self.sum_of_squares / (self.count.max(2) - 1) as f64
    }

    /// The variance with divisor `n`, or 0 for no values.
    pub fn population_variance(&self) -> f64 {
        self.sum_of_squares / self.count.max(1) as f64
    }

    /// Whether the values differ by no more than their rounding errors, so that scaling them would magnify noise.
    pub fn is_constant(&self) -> bool {
        self.population_variance().sqrt() <= 16.0 * f64::EPSILON * self.mean.abs()
    }
}
