//! Numbers as a reader wants them.

/// Whole numbers in full, and others to three significant digits with their trailing zeros, so that columns line up.
pub(crate) fn rounded(number: f64) -> String {
    let size = significant(number, 3).abs();
    signed(match size {
        _ if number.is_nan() => "–".to_owned(),
        _ if number.is_infinite() => if number > 0.0 { "∞" } else { "-∞" }.to_owned(),
        0.0 => "0".to_owned(),
        ..1e-4 | 1e7.. => format!("{number:.2e}"),
        _ if number.fract() == 0.0 => format!("{number:.0}"),
        _ => format!("{number:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
    })
}

/// Two decimals, as papers give an AUC or a hazard ratio, unless that would hide the number or pad it.
pub(crate) fn ratio(number: f64) -> String {
    if number == 0.0 || (0.01..100.0).contains(&number.abs()) {
        signed(format!("{number:.2}"))
    } else {
        rounded(number)
    }
}

/// Every digit of a round number, without the error that arithmetic has left on it.
pub(crate) fn round_number(number: f64) -> String {
    let number = significant(number, 12) + 0.0;
    signed(if is_plain(number) { number.to_string() } else { format!("{number:e}") })
}

/// Whether a number reads well without an exponent.
pub(crate) fn is_plain(number: f64) -> bool {
    number == 0.0 || (1e-4..1e6).contains(&number.abs())
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("{p:.3}") }
}

/// A count with its noun, which takes an `s` unless there is one.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A printed number with true minus signs.
pub(crate) fn signed(number: String) -> String {
    number.replace('-', "−")
}

pub(crate) fn significant(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_or_all_whole_ones() {
        let numbers = [0.62, 0.99996, -12.345, 1234.6, 137.0, -0.0, 1.83e-5, 4.2e9, f64::NEG_INFINITY, f64::NAN];
        let expected = ["0.620", "1.00", "−12.3", "1235", "137", "0", "1.83e−5", "4.20e9", "−∞", "–"];
        assert_eq!(numbers.map(rounded), expected);
    }

    #[test]
    fn small_p_values_are_never_zero() {
        assert_eq!([0.0, 0.00099, 0.0496, 1.0].map(p_value), ["< 0.001", "< 0.001", "0.050", "1.000"]);
    }
}
