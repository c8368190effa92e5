//! Kaplan–Meier curves with censoring marks and numbers at risk.

use radiomics_study::exhibit::{Point, SurvivalCurves};

use super::curves::Plane;
use crate::canvas::{Canvas, Style, distinct};
use crate::legend::{KEY_WIDTH, Key};
use crate::numbers::round_number;
use crate::palette::Stroke;
use crate::plot::{AREA, GAP, stride};
use crate::scale::{Scale, Tick};
use crate::text::{self, Block, LINE_HEIGHT};

/// With more groups than this, bands would hide the curves.
const MOST_BANDS: usize = 3;

pub(super) fn draw(curves: &SurvivalCurves) -> Canvas {
    let times = curves.groups.iter().flat_map(|group| &group.steps).map(|step| step.x);
    let last = times.chain(curves.risk_times.iter().copied()).filter(|time| time.is_finite()).fold(0.0, f64::max);
    let plane = Plane {
        area: AREA,
        x: Scale::linear([0.0, 1.02 * last], [AREA.left, AREA.right]),
        y: Scale::linear([0.0, 1.0], [AREA.bottom, AREA.top]),
    };
    let (columns, y_ticks) = (columns(curves, &plane.x), plane.y.ticks());
    let mut canvas = Canvas::default();
    canvas.horizontal_grid(AREA, &y_ticks);
    canvas.left_axis(AREA, &y_ticks, "Survival probability");
    canvas.bottom_axis(AREA, &columns.iter().map(|(_, tick)| tick.clone()).collect::<Vec<_>>(), &curves.time_label);

    for (index, group) in curves.groups.iter().enumerate() {
        let (stairs, stroke) = (stairs(&group.steps), Stroke::series(index));
        plane.clipped(&mut canvas, |canvas| {
            if curves.groups.len() <= MOST_BANDS {
                plane.band(canvas, &stairs, stroke.colour);
            }
            canvas.line(stairs.iter().map(|point| plane.place(point)), stroke);
        });
        let censored = group.censored.iter().filter(|point| plane.holds(point)).map(|point| plane.place(point));
        let marks = distinct(censored).into_iter().map(|[x, y]| [[x, y - 4.0], [x, y + 4.0]]);
        canvas.lines(marks, Stroke::solid(stroke.colour, 1.0));
    }
    numbers_at_risk(&mut canvas, curves, &columns);

    let (left, mut top) = (canvas.extent().left, canvas.extent().bottom + GAP);
    for note in &curves.notes {
        let note = Block::new(note, AREA.right - left);
        canvas.block([left, top + note.height() / 2.0], &note, Style::START);
        top += note.height();
    }
    canvas
}

/// The corners of a step function: each value and its limits hold until the next time.
fn stairs(steps: &[Point]) -> Vec<Point> {
    let later = steps.windows(2).flat_map(|pair| [Point { x: pair[1].x, ..pair[0] }, pair[1]]);
    steps.first().copied().into_iter().chain(later).collect()
}

/// The times for whose numbers there is room, each with its index.
fn columns(curves: &SurvivalCurves, scale: &Scale) -> Vec<(usize, Tick)> {
    let times = curves.risk_times.iter().enumerate().filter(|(_, time)| scale.holds(**time));
    let columns: Vec<(usize, Tick)> =
        times.map(|(index, &time)| (index, Tick { pixel: scale.pixel(time), label: round_number(time) })).collect();
    let extent = |(_, tick): &(usize, Tick)| (tick.pixel, text::width(&tick.label).max(count_width(curves)));
    let stride = stride(&columns.iter().map(extent).collect::<Vec<_>>());
    columns.into_iter().step_by(stride).collect()
}

fn count_width(curves: &SurvivalCurves) -> f64 {
    let largest = curves.groups.iter().flat_map(|group| &group.at_risk).max();
    largest.map_or(0.0, |count| text::width(&count.to_string()))
}

/// The table under the axis, whose rows are the legend as well.
fn numbers_at_risk(canvas: &mut Canvas, curves: &SurvivalCurves, columns: &[(usize, Tick)]) {
    const LABEL_WIDTH: f64 = 110.0;
    let labels: Vec<Block> = curves.groups.iter().map(|group| Block::new(&group.label, LABEL_WIDTH)).collect();
    let key_left = -count_width(curves) / 2.0 - GAP - KEY_WIDTH;
    let left = key_left - GAP / 2.0 - labels.iter().map(Block::width).fold(0.0, f64::max);
    let mut top = canvas.extent().bottom;
    canvas.text([left, top + LINE_HEIGHT / 2.0], "Number at risk", Style::START.bold());
    top += LINE_HEIGHT + 2.0;
    for (index, (group, label)) in curves.groups.iter().zip(&labels).enumerate() {
        let middle = top + label.height() / 2.0;
        canvas.block([left, middle], label, Style::START);
        Key::Line(Stroke::series(index)).draw(canvas, [key_left, middle]);
        for (count, tick) in columns.iter().filter_map(|(column, tick)| Some((group.at_risk.get(*column)?, tick))) {
            canvas.text([tick.pixel, middle], &count.to_string(), Style::MIDDLE);
        }
        top += label.height() + 2.0;
    }
}
