//! Pictures made of pixels, and their PNG form.

use std::io;
use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::palette::{Colour, INK, Ramp, WHITE};

const FONT: RasterHeight = RasterHeight::Size24;

pub(crate) struct Raster {
    size: [usize; 2],
    pixels: Vec<[u8; 3]>,
}

impl Raster {
    pub(crate) const LETTER_SIZE: [usize; 2] = [get_raster_width(FontWeight::Regular, FONT), FONT.val()];

    pub(crate) fn from_fn(size: [usize; 2], colour: impl Fn([usize; 2]) -> Colour) -> Self {
        let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
        Self { size, pixels: places.map(|place| colour(place).0).collect() }
    }

    /// A ramp from the bottom up.
    pub(crate) fn of_ramp(ramp: Ramp, size: [usize; 2]) -> Self {
        Self::from_fn(size, |[_, y]| ramp.at(1.0 - (y as f64 + 0.5) / size[1] as f64).unwrap_or(WHITE))
    }

    pub(crate) fn size(&self) -> [usize; 2] {
        self.size
    }

    fn paint(&mut self, [x, y]: [usize; 2], colour: Colour, opacity: f64) {
        if x < self.size[0] && y < self.size[1] {
            let pixel = &mut self.pixels[y * self.size[0] + x];
            *pixel = Colour(*pixel).towards(colour, opacity).0;
        }
    }

    pub(crate) fn fill(&mut self, across: Range<usize>, down: Range<usize>, colour: Colour) {
        down.for_each(|y| across.clone().for_each(|x| self.paint([x, y], colour, 1.0)));
    }

    pub(crate) fn paste(&mut self, [left, top]: [usize; 2], other: &Self) {
        for (index, &pixel) in other.pixels.iter().enumerate() {
            self.paint([left + index % other.size[0], top + index / other.size[0]], Colour(pixel), 1.0);
        }
    }

    /// Writes a line of ASCII, with a question mark for any other character.
    pub(crate) fn write(&mut self, [left, top]: [usize; 2], text: &str) {
        let glyph = |character| get_raster(character, FontWeight::Regular, FONT);
        let glyphs =
            text.chars().filter_map(|character| glyph(if character == '−' { '-' } else { character }).or(glyph('?')));
        for (index, glyph) in glyphs.enumerate() {
            for (y, row) in glyph.rows().enumerate() {
                for (x, &ink) in row.iter().enumerate() {
                    self.paint([left + index * Self::LETTER_SIZE[0] + x, top + y], INK, f64::from(ink) / 255.0);
                }
            }
        }
    }

    pub(crate) fn to_png(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
