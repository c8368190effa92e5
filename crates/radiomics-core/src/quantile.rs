/// The value at position `(n − 1) · probability` of an ascending list, interpolated linearly: the rule of IBSI, NumPy
/// and R's default. An empty list has none.
///
/// ```
/// assert_eq!(radiomics_core::quantile_of_sorted(&[1.0, 2.0, 4.0], 0.75), Some(3.0));
/// ```
pub fn quantile_of_sorted(sorted: &[f64], probability: f64) -> Option<f64> {
    let position = sorted.len().checked_sub(1)? as f64 * probability.clamp(0.0, 1.0);
    let (below, above) = (sorted.get(position.floor() as usize)?, sorted.get(position.ceil() as usize)?);
    Some(if below == above { *below } else { below + (above - below) * position.fract() })
}
