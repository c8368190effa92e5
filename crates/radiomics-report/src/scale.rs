//! From values to pixels, and the round values that an axis marks.

use radiomics_study::exhibit::Axis;

use crate::numbers::{is_plain, round_number, signed, significant};

/// Values beyond this size are off every axis, so that no difference between two overflows.
const LARGEST: f64 = 1e300;

/// The room that an axis leaves beyond its data, as a share of their range.
const PADDING: f64 = 0.04;

/// About how many pixels lie between ticks, at least.
const TICK_SPACING: f64 = 42.0;

#[derive(Debug, Clone)]
pub(crate) struct Tick {
    pub pixel: f64,
    pub label: String,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Scale {
    /// The two ends, as logarithms if the scale is logarithmic.
    ends: [f64; 2],
    pixels: [f64; 2],
    is_logarithmic: bool,
    /// Whether the values are counts, which have no ticks between them.
    is_whole: bool,
}

impl Scale {
    /// The axis's own range if it has a usable one, or else a little more than that of the values.
    pub(crate) fn new(axis: &Axis, values: impl IntoIterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let mut scale = Self { ends: [0.0, 1.0], pixels, is_logarithmic: axis.logarithmic, is_whole: false };
        let given = axis.range.map(|range| range.map(|end| scale.transformed(end)));
        if let Some(ends) = given.filter(|&ends| is_drawable(ends)) {
            return Self { ends, ..scale };
        }
        let values: Vec<f64> =
            values.into_iter().map(|value| scale.transformed(value)).filter(|value| value.abs() < LARGEST).collect();
        let ends = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick));
        if let [Some(low), Some(high)] = ends {
            let margin = if is_drawable([low, high]) { PADDING * (high - low) } else { (0.1 * high.abs()).max(1.0) };
            // Bars and times start on the axis.
            let starts_at_zero = low == 0.0 && !axis.logarithmic;
            scale.ends = [if starts_at_zero { low } else { low - margin }, high + margin];
            scale.is_whole = !axis.logarithmic && values.iter().all(|value| value.fract() == 0.0);
        }
        scale
    }

    /// A linear scale with these ends, or with others around them if they are too close.
    pub(crate) fn linear(ends: [f64; 2], pixels: [f64; 2]) -> Self {
        Self::new(&Axis { range: Some(ends), ..Axis::default() }, ends, pixels)
    }

    /// The same scale on other pixels.
    pub(crate) fn onto(self, pixels: [f64; 2]) -> Self {
        Self { pixels, ..self }
    }

    fn transformed(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value }
    }

    /// How far along the scale a value lies, which is from 0 to 1 unless it is off the scale.
    pub(crate) fn share(&self, value: f64) -> f64 {
        (self.transformed(value) - self.ends[0]) / (self.ends[1] - self.ends[0])
    }

    pub(crate) fn holds(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.share(value))
    }

    /// A value's pixel. Those far off the scale come near enough for any viewer to draw a line to them.
    pub(crate) fn pixel(&self, value: f64) -> f64 {
        self.pixel_of_share(self.share(value).clamp(-100.0, 100.0))
    }

    /// A value's pixel, or that of the end that it lies beyond.
    pub(crate) fn nearest_pixel(&self, value: f64) -> f64 {
        self.pixel_of_share(self.share(value).clamp(0.0, 1.0))
    }

    fn pixel_of_share(&self, share: f64) -> f64 {
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    pub(crate) fn ticks(&self) -> Vec<Tick> {
        let most = ((self.pixels[1] - self.pixels[0]).abs() / TICK_SPACING).clamp(4.0, 12.0);
        let labelled = match self.ends {
            [low, high] if self.is_logarithmic && high - low > 0.8 => logarithmic_ticks(self.ends, most),
            ends if self.is_logarithmic => linear_ticks(ends.map(|end| 10_f64.powf(end)), most, false),
            ends => linear_ticks(ends, most, self.is_whole),
        };
        let shown = labelled.into_iter().filter(|(value, _)| self.holds(*value));
        shown.map(|(value, label)| Tick { pixel: self.pixel(value), label }).collect()
    }
}

/// Whether two ends are in order, and far enough apart for ticks between them to differ.
fn is_drawable([low, high]: [f64; 2]) -> bool {
    let size = low.abs().max(high.abs());
    size < LARGEST && high - low > (1e-9 * size).max(1.0 / LARGEST)
}

/// The least of 1, 2 or 5 times a power of ten that is no less than a number.
pub(crate) fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|multiple| multiple * power);
    significant(steps.into_iter().find(|&step| step >= least * (1.0 - 1e-9)).unwrap_or(10.0 * power), 1)
}

fn multiples(step: f64, [low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    let first = (low / step).floor();
    (0..=20).map(move |index| (first + f64::from(index)) * step + 0.0).filter(move |&value| value < high + step)
}

fn linear_ticks(ends @ [low, high]: [f64; 2], most: f64, is_whole: bool) -> Vec<(f64, String)> {
    let step = round_step((high - low) / most).max(if is_whole { 1.0 } else { 0.0 });
    let label = |value: f64| match low.abs().max(high.abs()) {
        size if is_plain(size) => signed(format!("{value:.*}", (-step.log10() - 1e-9).ceil().max(0.0) as usize)),
        _ if value == 0.0 => "0".to_owned(),
        _ => signed(format!("{:e}", significant(value, 12))),
    };
    multiples(step, ends).map(|value| (value, label(value))).collect()
}

fn logarithmic_ticks(ends @ [low, high]: [f64; 2], most: f64) -> Vec<(f64, String)> {
    let decades = high - low;
    let choices: [&[f64]; 2] = [&[1.0, 2.0, 5.0], &[1.0, 3.0]];
    let leading = choices.into_iter().find(|leading| leading.len() as f64 * decades <= most).unwrap_or(&[1.0]);
    let powers = multiples(round_step(decades / most).max(1.0), ends);
    let values = powers.flat_map(|power| leading.iter().map(move |leading| leading * 10_f64.powf(power)));
    values.map(|value| (value, round_number(value))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> String {
        let ticks = Scale::new(&axis, values.iter().copied(), [0.0, 340.0]).ticks();
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn linear_ticks_are_round_and_share_their_decimals() {
        assert_eq!(labels(Axis::unit(""), &[]), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(Axis::new(""), &[-0.11, 0.16]), "−0.10 −0.05 0.00 0.05 0.10 0.15");
        assert_eq!(labels(Axis::new(""), &[0.0, 3.1e9]), "0 5e8 1e9 1.5e9 2e9 2.5e9 3e9");
        assert_eq!(labels(Axis::new(""), &[1000.01, 1000.05]), "1000.01 1000.02 1000.03 1000.04 1000.05");
    }

    #[test]
    fn counts_have_whole_ticks() {
        assert_eq!(labels(Axis::new(""), &[0.0, 1.0, 2.0]), "0 1 2");
    }

    #[test]
    fn logarithmic_ticks_thin_out_as_the_range_grows() {
        assert_eq!(labels(Axis::logarithmic(""), &[0.8, 1.3]), "0.8 0.9 1.0 1.1 1.2 1.3");
        assert_eq!(labels(Axis::logarithmic(""), &[0.4, 6.0]), "0.5 1 2 5");
        assert_eq!(labels(Axis::logarithmic(""), &[1e-3, 100.0]), "0.001 0.01 0.1 1 10 100");
        assert_eq!(labels(Axis::logarithmic(""), &[1e-25, 1e25, 0.0]), "1e−20 1e−10 1 1e10 1e20");
    }

    #[test]
    fn a_single_value_gets_a_range_around_it() {
        assert_eq!(labels(Axis::new(""), &[5.0, f64::NAN, f64::INFINITY]), "4 5 6");
    }
}
