//! Bars from zero: named ones in rows, or a waterfall of nameless ones.

use std::collections::BTreeMap;

use radiomics_study::exhibit::{Bar, Bars};

use crate::canvas::{Canvas, Rect};
use crate::legend::{Key, Legend};
use crate::palette::{self, Stroke};
use crate::plot::{AREA, Rows};
use crate::scale::Scale;

/// A longer waterfall is thinned evenly.
const MOST_BARS: usize = 720;

pub(super) fn draw(bars: &Bars) -> Canvas {
    let (mut canvas, mut legend) = (Canvas::default(), Legend::default());
    for (group, label) in bars.groups.iter().enumerate() {
        legend.add(Key::Patch(palette::fill(group)), label);
    }
    let draw = if bars.bars.iter().any(|bar| bar.label.is_some()) { rows } else { waterfall };
    let area = draw(&mut canvas, &mut legend, bars);
    legend.draw(&mut canvas, area);
    canvas
}

fn scale(bars: &Bars, pixels: [f64; 2]) -> Scale {
    let values = bars.bars.iter().map(|bar| bar.value).chain(bars.marks.iter().map(|mark| mark.at));
    Scale::new(&bars.axis, values.chain([0.0]), pixels)
}

fn rows(canvas: &mut Canvas, legend: &mut Legend, bars: &Bars) -> Rect {
    const THICKNESS: f64 = 13.0;
    let rows = Rows::new(bars.bars.iter().map(|bar| bar.label.as_deref().unwrap_or_default()), 20.0);
    let area = rows.area(300.0);
    let scale = scale(bars, [area.left, area.right]);
    let (ticks, zero) = (scale.ticks(), scale.nearest_pixel(0.0));
    canvas.vertical_grid(area, &ticks);
    let shape = |row, bar: &Bar| {
        let middle = rows.middle(row);
        Rect::between([zero, scale.nearest_pixel(bar.value)], [middle - THICKNESS / 2.0, middle + THICKNESS / 2.0])
    };
    fill(canvas, bars.bars.iter(), shape);
    let rule = |x| [[x, area.top], [x, area.bottom]];
    canvas.line(rule(zero), Stroke::AXIS);
    for mark in bars.marks.iter().filter(|mark| scale.holds(mark.at)) {
        canvas.line(rule(scale.pixel(mark.at)), legend.add_mark(mark));
    }
    rows.write_labels(canvas);
    canvas.bottom_axis(area, &ticks, &bars.axis.label);
    area
}

fn waterfall(canvas: &mut Canvas, legend: &mut Legend, bars: &Bars) -> Rect {
    let scale = scale(bars, [AREA.bottom, AREA.top]);
    let (ticks, zero) = (scale.ticks(), scale.nearest_pixel(0.0));
    canvas.horizontal_grid(AREA, &ticks);
    let count = bars.bars.len().min(MOST_BARS);
    let shown = (0..count).map(|index| &bars.bars[index * (bars.bars.len() - 1) / (count - 1).max(1)]);
    let pitch = (AREA.right - 2.0) / count as f64;
    // Gaps between thin bars would only shimmer.
    let thickness = if pitch > 4.0 { 0.8 * pitch } else { pitch };
    let shape = |index, bar: &Bar| {
        let left = 2.0 + index as f64 * pitch;
        Rect::between([left, left + thickness], [zero, scale.nearest_pixel(bar.value)])
    };
    fill(canvas, shown, shape);
    let rule = |y| [[AREA.left, y], [AREA.right, y]];
    canvas.line(rule(zero), Stroke::AXIS);
    for mark in bars.marks.iter().filter(|mark| scale.holds(mark.at)) {
        canvas.line(rule(scale.pixel(mark.at)), legend.add_mark(mark));
    }
    canvas.left_axis(AREA, &ticks, &bars.axis.label);
    AREA
}

/// Draws each group's bars as one path.
fn fill<'a>(canvas: &mut Canvas, bars: impl Iterator<Item = &'a Bar>, shape: impl Fn(usize, &Bar) -> Rect) {
    let mut groups: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (index, bar) in bars.enumerate().filter(|(_, bar)| !bar.value.is_nan()) {
        groups.entry(bar.group).or_default().push(shape(index, bar).outline());
    }
    groups.into_iter().for_each(|(group, shapes)| canvas.fill(shapes, palette::fill(group), 1.0));
}
