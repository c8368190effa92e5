//! Colours and lines that stay apart for colour-blind readers and in grey print.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Colour(pub [u8; 3]);

pub(crate) const WHITE: Colour = Colour([255; 3]);
pub(crate) const INK: Colour = Colour([34; 3]);
pub(crate) const GREY: Colour = Colour([102; 3]);
pub(crate) const FAINT: Colour = Colour([200; 3]);
pub(crate) const GRID: Colour = Colour([234; 3]);
pub(crate) const BLUE: Colour = Colour([0, 114, 178]);
pub(crate) const VERMILION: Colour = Colour([213, 94, 0]);
pub(crate) const ORANGE: Colour = Colour([230, 159, 0]);
const GREEN: Colour = Colour([0, 158, 115]);
const PURPLE: Colour = Colour([204, 121, 167]);
const SKY: Colour = Colour([86, 180, 233]);

impl Colour {
    /// This colour moved a share of the way to another.
    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        let mix = |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * share).round() as u8;
        Self(std::array::from_fn(|channel| mix(self.0[channel], other.0[channel])))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The colour of a group of filled shapes. The first two, which are most often alone, differ in lightness too.
pub(crate) fn fill(group: usize) -> Colour {
    cycled(&[BLUE, ORANGE, GREEN, PURPLE, INK, SKY, VERMILION], group)
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Stroke {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of dashes and gaps; empty for a solid line.
    pub dashes: &'static str,
}

impl Stroke {
    pub(crate) const AXIS: Self = Self::solid(INK, 1.0);

    pub(crate) const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: "" }
    }

    /// The line of a series, in the colours of Okabe and Ito. Seven colours and five dashes make 35 different lines.
    pub(crate) fn series(index: usize) -> Self {
        Self {
            colour: cycled(&[BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK], index),
            width: 1.8,
            dashes: cycled(&["", "7 2", "2 2", "8 2 2 2", "4 3"], index),
        }
    }

    /// A line that is there to be compared with.
    pub(crate) fn reference(index: usize) -> Self {
        Self { colour: GREY, width: 1.0, dashes: cycled(&["5 4", "1.5 2.5", "9 3 2 3", ""], index) }
    }
}

fn cycled<T: Copy>(choices: &[T], index: usize) -> T {
    choices[index % choices.len()]
}

/// Colours for the shares from 0 to 1, by evenly spaced stops.
#[derive(Clone, Copy)]
pub(crate) struct Ramp(&'static [[u8; 3]]);

impl Ramp {
    pub(crate) const GREYS: Self = Self(&[[0; 3], [255; 3]]);
    pub(crate) const BLUES: Self = Self(&[[244, 248, 252], [8, 81, 156]]);
    /// Blue through white to red, for values about zero.
    pub(crate) const DIVERGING: Self =
        Self(&[[33, 102, 172], [146, 197, 222], [247; 3], [244, 165, 130], [178, 24, 43]]);
    /// Viridis, whose lightness rises evenly.
    pub(crate) const VIRIDIS: Self = Self(&[
        [68, 1, 84],
        [71, 45, 123],
        [59, 82, 139],
        [44, 114, 142],
        [33, 145, 140],
        [40, 174, 128],
        [94, 201, 98],
        [173, 220, 48],
        [253, 231, 37],
    ]);

    /// The colour of a share; those beyond 0 and 1 take the ends' colours, and NaN has none.
    pub(crate) fn at(self, share: f64) -> Option<Colour> {
        let place = share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let below = (place as usize).min(self.0.len() - 2);
        (!share.is_nan()).then(|| Colour(self.0[below]).towards(Colour(self.0[below + 1]), place - below as f64))
    }
}
