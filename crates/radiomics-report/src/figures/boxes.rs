//! Box plots side by side.

use radiomics_study::exhibit::BoxPlots;

use crate::canvas::{Canvas, Rect, Style};
use crate::palette::{self, GREY, INK, Stroke, WHITE};
use crate::plot::{AREA, GAP};
use crate::scale::Scale;
use crate::text::Block;

const LEAST_PITCH: f64 = 90.0;
const HALF_WIDTH: f64 = 30.0;

pub(super) fn draw(plots: &BoxPlots) -> Canvas {
    let count = plots.boxes.len().max(1) as f64;
    let pitch = (AREA.right / count).max(LEAST_PITCH);
    let area = Rect { right: pitch * count, ..AREA };
    let values = plots.boxes.iter().flat_map(|plot| plot.summary.iter().chain(&plot.outliers).copied());
    let scale = Scale::new(&plots.axis, values, [area.bottom - GAP, area.top]);
    let ticks = scale.ticks();
    let mut canvas = Canvas::default();
    canvas.horizontal_grid(area, &ticks);
    canvas.left_axis(area, &ticks, &plots.axis.label);
    canvas.line([[area.left, area.bottom], [area.right, area.bottom]], Stroke::AXIS);

    for (index, plot) in plots.boxes.iter().enumerate() {
        let x = (index as f64 + 0.5) * pitch;
        let [least, lower, median, upper, most] = plot.summary.map(|value| scale.nearest_pixel(value));
        let across = |y: f64, half: f64| [[x - half, y], [x + half, y]];
        let whiskers = [[[x, least], [x, most]], across(least, HALF_WIDTH / 2.0), across(most, HALF_WIDTH / 2.0)];
        canvas.lines(whiskers, Stroke::AXIS);
        let colour = palette::fill(index).towards(WHITE, 0.5);
        canvas.boxed(Rect::between([x - HALF_WIDTH, x + HALF_WIDTH], [upper, lower]), colour, Stroke::AXIS);
        canvas.line(across(median, HALF_WIDTH), Stroke::solid(INK, 2.2));
        let outliers = plot.outliers.iter().filter(|&&value| scale.holds(value));
        canvas.markers(outliers.map(|&value| [x, scale.pixel(value)]), 0, 2.2, GREY);
        let label = Block::new(&plot.label, pitch - GAP);
        canvas.block([x, area.bottom + GAP + label.height() / 2.0], &label, Style::MIDDLE);
    }
    canvas
}
