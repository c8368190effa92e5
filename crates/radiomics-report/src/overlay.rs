//! A feature map on its scan, as a figure or as a PNG file.

use std::io;

use radiomics_core::quantile_of_sorted;
use radiomics_study::exhibit::Overlay;

use crate::canvas::{Canvas, Rect, Style};
use crate::numbers::round_number;
use crate::palette::{Colour, INK, ORANGE, Ramp, Stroke, WHITE};
use crate::plot::GAP;
use crate::raster::Raster;
use crate::scale::{Scale, round_step};
use crate::text::LINE_HEIGHT;

/// The pixels along the longer side of a panel.
const SIDE: f64 = 560.0;

/// The share of the values that lies beyond each end of the greys and of the colours.
const TAIL: f64 = 0.01;

/// The scan with the region's outline, and the scan under the map.
struct Panels {
    pictures: [Raster; 2],
    colours: Scale,
    /// A round length as text, and in pixels.
    yardstick: (String, f64),
}

impl Panels {
    fn new(overlay: &Overlay) -> Self {
        let spacing_mm =
            if overlay.spacing_mm.iter().all(|mm| (1e-9..1e9).contains(mm)) { overlay.spacing_mm } else { [1.0; 2] };
        let sides_mm = [0, 1].map(|axis| overlay.size[axis].max(1) as f64 * spacing_mm[axis]);
        let pixels_per_mm = SIDE / sides_mm[0].max(sides_mm[1]);
        let size = sides_mm.map(|mm| (mm * pixels_per_mm).round().max(1.0) as usize);
        let (greys, colours) = (window(&overlay.image), window(&overlay.map));

        let value = |values: &[f64], pixel: [usize; 2]| {
            let [x, y] = [0, 1]
                .map(|axis| ((pixel[axis] as f64 + 0.5) / size[axis] as f64 * overlay.size[axis] as f64) as usize);
            let index =
                y.checked_mul(overlay.size[0]).and_then(|row| row.checked_add(x)).filter(|_| x < overlay.size[0]);
            index.and_then(|index| values.get(index)).copied().unwrap_or(f64::NAN)
        };
        let grey = |pixel| Ramp::GREYS.at(greys.share(value(&overlay.image, pixel))).unwrap_or(Colour([0; 3]));
        let is_mapped = |pixel| !value(&overlay.map, pixel).is_nan();
        let is_edge = |[x, y]: [usize; 2]| {
            let corners = [[x.saturating_sub(1), y.saturating_sub(1)], [x + 1, y + 1], [x + 1, y.saturating_sub(1)]];
            corners.into_iter().any(|corner| is_mapped(corner) != is_mapped([x, y]))
        };
        let outlined = Raster::from_fn(size, |pixel| if is_edge(pixel) { ORANGE } else { grey(pixel) });
        // The map is opaque, since a colour mixed with grey could not be read off the colour bar.
        let mapped = Raster::from_fn(size, |pixel| {
            Ramp::VIRIDIS.at(colours.share(value(&overlay.map, pixel))).unwrap_or_else(|| grey(pixel))
        });
        let length_mm = round_step(sides_mm[0] / 8.0);
        let yardstick = (format!("{} mm", round_number(length_mm)), length_mm * pixels_per_mm);
        Self { pictures: [outlined, mapped], colours, yardstick }
    }
}

/// A scale over all but the most extreme values, or over all of them if the others are equal.
fn window(values: &[f64]) -> Scale {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    sorted.sort_by(f64::total_cmp);
    let ends = |tail: f64| [tail, 1.0 - tail].map(|share| quantile_of_sorted(&sorted, share).unwrap_or_default());
    Scale::linear(Some(ends(TAIL)).filter(|[low, high]| low < high).unwrap_or_else(|| ends(0.0)), [0.0, 1.0])
}

pub(crate) fn draw(overlay: &Overlay) -> Canvas {
    const SHRINK: f64 = 0.5;
    let Panels { pictures, colours, yardstick: (length, pixels) } = Panels::new(overlay);
    let size = pictures[0].size().map(|pixels| pixels as f64 * SHRINK);
    let places = [0.0, size[0] + GAP].map(|left| Rect::new([left, 0.0], size));
    let mut canvas = Canvas::default();
    places.iter().zip(&pictures).for_each(|(&place, picture)| canvas.picture(place, picture));
    canvas.colour_bar(places[1], Ramp::VIRIDIS, colours, &overlay.map_label);
    let y = canvas.extent().bottom + LINE_HEIGHT / 2.0;
    canvas.line([[0.0, y], [pixels * SHRINK, y]], Stroke::solid(INK, 3.0));
    canvas.text([pixels * SHRINK + GAP, y], &length, Style::START);
    canvas
}

/// A PNG file of a map: its name, the scan with the region's outline, the scan under the map, a colour bar and a
/// scale bar.
///
/// Greys and colours each span the 1st to the 99th percentile of what is shown. The name is drawn in ASCII.
///
/// # Errors
/// Passes on an error of the PNG encoder.
pub fn overlay_png(overlay: &Overlay) -> io::Result<Vec<u8>> {
    const MARGIN: usize = 16;
    const BAR_WIDTH: usize = 24;
    const LEAST_BAR_HEIGHT: usize = 200;
    const MOST_LETTERS: usize = 300;
    let [letter_width, line_height] = Raster::LETTER_SIZE;
    let Panels { pictures, colours, yardstick: (length, pixels) } = Panels::new(overlay);
    let [across, down] = pictures[0].size();
    let (top, bar_height) = (2 * MARGIN + line_height, down.max(LEAST_BAR_HEIGHT));
    let ticks = colours.onto([(top + bar_height - 1) as f64, top as f64]).ticks();
    let name: String = overlay.map_label.chars().take(MOST_LETTERS).collect();

    let bar_left = 3 * MARGIN + 2 * across;
    let (bar_right, footer) = (bar_left + BAR_WIDTH, top + bar_height + MARGIN);
    let length_left = 2 * MARGIN + pixels as usize;
    let mut texts = vec![([MARGIN, MARGIN], &name), ([length_left, footer], &length)];
    texts.extend(ticks.iter().map(|tick| ([bar_right + MARGIN, tick.pixel as usize - line_height / 2], &tick.label)));
    let right =
        texts.iter().map(|([left, _], text)| left + text.chars().count() * letter_width).fold(bar_right, usize::max);

    let mut page = Raster::from_fn([right + MARGIN, footer + line_height + MARGIN], |_| WHITE);
    page.paste([MARGIN, top], &pictures[0]);
    page.paste([2 * MARGIN + across, top], &pictures[1]);
    page.paste([bar_left, top], &Raster::of_ramp(Ramp::VIRIDIS, [BAR_WIDTH, bar_height]));
    for y in ticks.iter().map(|tick| tick.pixel as usize) {
        page.fill(bar_right..bar_right + MARGIN / 2, y - 1..y + 1, INK);
    }
    page.fill(MARGIN..length_left - MARGIN, footer + line_height / 2 - 2..footer + line_height / 2 + 3, INK);
    texts.into_iter().for_each(|(corner, text)| page.write(corner, text));
    page.to_png()
}
