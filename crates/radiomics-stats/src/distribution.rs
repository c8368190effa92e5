//! Tail areas and quantiles of the distributions that tests and intervals use.
//!
//! None panics: an argument that is NaN or out of range gives NaN.

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, Normal, StudentsT};

/// The normal quantile that leaves 2.5% above it.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// `P(Z > z)` for the standard normal distribution.
pub fn normal_upper_tail(z: f64) -> f64 {
    // The gamma function behind the chi-square tail is accurate to more digits than the error function at hand.
    let beyond = chi_square_upper_tail(z * z, 1.0) / 2.0;
    if z < 0.0 { 1.0 - beyond } else { beyond }
}

/// `P(|Z| > |z|)`: the two-sided p-value of a standard normal statistic.
pub fn normal_two_sided(z: f64) -> f64 {
    2.0 * normal_upper_tail(z.abs())
}

/// The value below which the standard normal distribution has the given probability.
pub fn normal_quantile(probability: f64) -> f64 {
    if (0.0..=1.0).contains(&probability) { Normal::standard().inverse_cdf(probability) } else { f64::NAN }
}

/// `P(X > x)` for the chi-square distribution with `df` degrees of freedom.
pub fn chi_square_upper_tail(x: f64, df: f64) -> f64 {
    upper_tail(ChiSquared::new(df).ok().filter(|_| df.is_finite()), x)
}

/// `P(|T| > |t|)` for Student's distribution with `df` degrees of freedom.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    2.0 * upper_tail(StudentsT::new(0.0, 1.0, df).ok(), t.abs())
}

/// The value that `|T|` exceeds with probability 5%.
pub fn t_95(df: f64) -> f64 {
    f_upper_quantile(0.05, 1.0, df).sqrt()
}

/// `P(F > f)` for Fisher's distribution.
pub fn f_upper_tail(f: f64, df1: f64, df2: f64) -> f64 {
    // P(F > f) = P(1/F < 1/f), which keeps the digits of a small tail.
    match FisherSnedecor::new(df2, df1) {
        Ok(_) if f <= f64::MIN_POSITIVE => 1.0,
        Ok(inverse) if !f.is_nan() => inverse.cdf(f.recip().min(1e200)),
        _ => f64::NAN,
    }
}

/// The value that Fisher's distribution exceeds with probability `tail`.
pub fn f_upper_quantile(tail: f64, df1: f64, df2: f64) -> f64 {
    if !(0.0..=1.0).contains(&tail) || f_upper_tail(1.0, df1, df2).is_nan() {
        return f64::NAN;
    }
    bisect(-200.0, 200.0, |log_f| f_upper_tail(log_f.exp(), df1, df2) > tail).exp()
}

fn upper_tail(distribution: Option<impl ContinuousCDF<f64, f64>>, x: f64) -> f64 {
    match distribution {
        Some(_) if x > 1e150 => 0.0,
        Some(distribution) if !x.is_nan() => distribution.sf(if x.abs() < 1e-300 { 0.0 } else { x }),
        _ => f64::NAN,
    }
}

/// The point in `low..high` at which `too_low` turns false, to the precision of an `f64`.
pub(crate) fn bisect(mut low: f64, mut high: f64, too_low: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..64 {
        let middle = low.midpoint(high);
        if too_low(middle) { low = middle } else { high = middle }
    }
    low.midpoint(high)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn tails_match_closed_forms() {
        assert_relative_eq!(normal_two_sided(Z_95), 0.05, max_relative = 1e-13);
        assert_relative_eq!(normal_upper_tail(-Z_95), 0.975, max_relative = 1e-13);
        assert_relative_eq!(normal_quantile(0.975), Z_95, max_relative = 1e-13);
        assert_relative_eq!(chi_square_upper_tail(90.0, 2.0).ln(), -45.0, max_relative = 1e-13);
        assert_relative_eq!(t_two_sided(1.0, 1.0), 0.5, max_relative = 1e-13);
        assert_relative_eq!(t_95(1.0), (0.475 * std::f64::consts::PI).tan(), max_relative = 1e-12);
        assert_relative_eq!(f_upper_tail(3.0, 2.0, 2.0), 0.25, max_relative = 1e-13);
        assert_relative_eq!(f_upper_quantile(0.25, 2.0, 2.0), 3.0, max_relative = 1e-12);
    }

    #[test]
    fn no_argument_panics() {
        let awkward = [f64::NAN, f64::NEG_INFINITY, -1.0, 0.0, 1e-320, 0.5, 3.0, f64::MAX, f64::INFINITY];
        for x in awkward {
            for df in [f64::NAN, -1.0, 0.0, 1.0, 1e6, f64::INFINITY] {
                let tails =
                    [normal_upper_tail(x), chi_square_upper_tail(x, df), t_two_sided(x, df), f_upper_tail(x, df, df)];
                assert!(tails.iter().all(|p| p.is_nan() || (0.0..=1.0).contains(p)), "{x} {df}: {tails:?}");
            }
        }
    }
}
