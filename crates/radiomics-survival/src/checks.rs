use radiomics_core::Outcome;
use radiomics_stats::StatsError;

/// Checks that there is an outcome for each of `rows` rows, and an event among them.
pub(crate) fn check_events(outcomes: &[Outcome], rows: usize) -> Result<(), StatsError> {
    StatsError::check_length("outcomes", outcomes.len(), rows)?;
    StatsError::check_at_least("events", usize::from(outcomes.iter().any(Outcome::event)), 1)
}

/// Checks that there is a finite score for each of `rows` rows.
pub(crate) fn check_scores(scores: &[f64], rows: usize) -> Result<(), StatsError> {
    StatsError::check_length("scores", scores.len(), rows)?;
    StatsError::check_finite("scores", scores)
}

/// Checks that there is a probability for each of `rows` rows.
pub(crate) fn check_probabilities(probabilities: &[f64], rows: usize) -> Result<(), StatsError> {
    StatsError::check_length("probabilities", probabilities.len(), rows)?;
    StatsError::check_finite("probabilities", probabilities)?;
    probabilities
        .iter()
        .try_for_each(|&value| StatsError::check_setting("probability", value, 0.0..=1.0, "from 0 to 1"))
}

/// Checks a time at which something is asked for.
pub(crate) fn check_time(time: f64) -> Result<(), StatsError> {
    StatsError::check_setting("time", time, 0.0.., "finite and at least 0")
}

/// Checks that there is a usable case weight for each of `rows` rows.
pub(crate) fn check_weights(weights: &[f64], rows: usize) -> Result<(), StatsError> {
    StatsError::check_length("weights", weights.len(), rows)?;
    let check = |&weight| StatsError::check_setting("weight", weight, 1e-12..=1e12, "above 0, from 1e-12 to 1e12");
    weights.iter().try_for_each(check)
}
