use crate::StatsError;

/// The rank of each value, from 1; tied values share the mean of their ranks.
///
/// ```
/// assert_eq!(radiomics_stats::ranks(&[30.0, 10.0, 30.0, 20.0])?, [3.5, 1.0, 3.5, 2.0]);
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
///
/// # Errors
/// Fails for a missing or infinite value.
pub fn ranks(values: &[f64]) -> Result<Vec<f64>, StatsError> {
    StatsError::check_finite("values", values)?;
    let mut sorted: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
        for &(_, index) in tied {
            ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    Ok(ranks)
}
