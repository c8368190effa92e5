//! Values about zero in a grid of features by patients.

use radiomics_study::exhibit::HeatMap;

use crate::canvas::Canvas;
use crate::palette::{GREY, Ramp};
use crate::plot::Rows;
use crate::raster::Raster;
use crate::scale::Scale;

const WIDTH: f64 = 380.0;

/// Pixels to one of the figure's, enough to keep cells crisp in viewers that smooth a picture.
const SHARPNESS: f64 = 3.0;

/// The share of the values that the colours span; the rest take the ends' colours.
const SPANNED: f64 = 0.98;

pub(super) fn draw(map: &HeatMap) -> Canvas {
    let rows = Rows::new(map.rows.iter().map(String::as_str), (120.0 / map.rows.len().max(1) as f64).max(20.0));
    let area = rows.area(WIDTH);
    let mut sizes: Vec<f64> =
        map.values.iter().flatten().filter(|value| value.is_finite()).map(|value| value.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let reach = radiomics_core::quantile_of_sorted(&sizes, SPANNED).filter(|&reach| reach > 0.0).unwrap_or(1.0);
    let scale = Scale::linear([-reach, reach], [0.0, 1.0]);

    let (across, down) = ((WIDTH * SHARPNESS) as usize, rows.height as usize);
    let cells = Raster::from_fn([across, down * map.rows.len()], |[x, y]| {
        let value = map.values.get(y / down).and_then(|row| row.get(x * row.len() / across));
        value.and_then(|&value| Ramp::DIVERGING.at(scale.share(value))).unwrap_or(GREY)
    });
    let mut canvas = Canvas::default();
    canvas.picture(area, &cells);
    rows.write_labels(&mut canvas);
    canvas.label_below(area, &map.column_label);
    canvas.colour_bar(area, Ramp::DIVERGING, scale, &map.value_label);
    canvas
}
