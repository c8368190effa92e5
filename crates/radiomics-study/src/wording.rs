//! Numbers and lists as a report words them.

use radiomics_core::Cell;

/// A number to so many significant digits.
pub(crate) fn round_to(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits.saturating_sub(1)).parse().unwrap_or(number)
}

/// A number to four significant digits, as text.
pub(crate) fn short(number: f64) -> String {
    Cell::from(round_to(number, 4)).to_string()
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {}", round_to(p, 2)) }
}

/// The first few names, and how many more there are.
pub(crate) fn some_of(names: &[impl AsRef<str>]) -> String {
    const LISTED: usize = 8;
    let first = names.iter().take(LISTED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > LISTED { format!("{first} and {} more", names.len() - LISTED) } else { first }
}

/// A count with its noun, which takes an `s` unless there is one.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// About five round numbers between two limits: multiples of 1, 2 or 5 times a power of ten.
pub(crate) fn round_ticks(least: f64, greatest: f64) -> Vec<f64> {
    let rough = (greatest - least) / 6.0;
    let power = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0].map(|multiple| multiple * power).into_iter().find(|&step| step >= rough);
    let Some(step) = step.filter(|step| step.is_normal()) else { return vec![least] };
    let first = (least / step).ceil();
    (0..=6).map(|index| round_to((first + f64::from(index)) * step, 12)).filter(|&tick| tick <= greatest).collect()
}

/// An estimate between 0 and 1 with its limits.
pub(crate) fn interval(radiomics_stats::Interval { estimate, lower, upper }: radiomics_stats::Interval) -> String {
    format!("{estimate:.2} ({lower:.2} to {upper:.2})")
}
