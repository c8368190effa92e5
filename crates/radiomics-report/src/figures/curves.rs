//! Lines on two axes: ROC, calibration, decision and tuning curves, and LASSO paths.

use radiomics_study::exhibit::{Curves, Line, Point};

use crate::canvas::{Canvas, Rect, Xy};
use crate::legend::{Key, Legend};
use crate::palette::{Colour, FAINT, Stroke, WHITE};
use crate::plot::AREA;
use crate::scale::Scale;

/// With more points than this, markers shrink and error bars lose their caps.
const FEW_POINTS: usize = 25;

/// Two scales on an area.
pub(super) struct Plane {
    pub area: Rect,
    pub x: Scale,
    pub y: Scale,
}

impl Plane {
    pub(super) fn place(&self, point: &Point) -> Xy {
        [self.x.pixel(point.x), self.y.pixel(point.y)]
    }

    pub(super) fn holds(&self, point: &Point) -> bool {
        self.x.holds(point.x) && self.y.holds(point.y)
    }

    /// Draws inside the area, with room for the width of a line along its edge.
    pub(super) fn clipped(&self, canvas: &mut Canvas, draw: impl FnOnce(&mut Canvas)) {
        canvas.clipped(self.area.grown(1.0), draw);
    }

    fn limits(&self, point: &Point) -> Option<[Xy; 2]> {
        let limits = point.range.filter(|range| !range.iter().any(|limit| limit.is_nan()))?;
        Some(limits.map(|limit| [self.x.pixel(point.x), self.y.nearest_pixel(limit)]))
    }

    /// Shades between the points' limits, with a gap where they have none.
    pub(super) fn band(&self, canvas: &mut Canvas, points: &[Point], colour: Colour) {
        let limits: Vec<Option<[Xy; 2]>> = points.iter().map(|point| self.limits(point)).collect();
        let outlines = limits.split(Option::is_none).map(|run| {
            let run = run.iter().flatten();
            run.clone().map(|[lower, _]| *lower).chain(run.rev().map(|[_, upper]| *upper))
        });
        canvas.fill(outlines, colour, 0.13);
    }

    fn error_bars(&self, canvas: &mut Canvas, points: &[Point], colour: Colour) {
        let (cap, colour) = if points.len() > FEW_POINTS { (0.0, colour.towards(WHITE, 0.6)) } else { (3.0, colour) };
        let bars = points.iter().filter_map(|point| self.limits(point)).flat_map(|[lower, upper]| {
            let cap = |[x, y]: Xy| [[x - cap, y], [x + cap, y]];
            [[lower, upper], cap(lower), cap(upper)]
        });
        canvas.lines(bars, Stroke::solid(colour, 1.0));
    }
}

pub(super) fn draw(curves: &Curves) -> Canvas {
    let plane = plane(curves);
    let (area, y_ticks) = (plane.area, plane.y.ticks());
    let (mut canvas, mut legend) = (Canvas::default(), Legend::default());
    canvas.horizontal_grid(area, &y_ticks);
    canvas.left_axis(area, &y_ticks, &curves.y.label);
    canvas.bottom_axis(area, &plane.x.ticks(), &curves.x.label);

    let keys = keys(curves, &mut legend);
    // The first series matters most, so it is drawn last, and the background first.
    let mut layers: Vec<_> = curves.series.iter().zip(keys).rev().collect();
    layers.sort_by_key(|(series, _)| series.label.is_some());
    plane.clipped(&mut canvas, |canvas| {
        for &(series, key) in &layers {
            match key {
                Key::Line(stroke) => plane.band(canvas, &series.points, stroke.colour),
                Key::Markers(index, _) => plane.error_bars(canvas, &series.points, Stroke::series(index).colour),
                Key::Patch(_) => {}
            }
            if let Key::Line(stroke) | Key::Markers(_, Some(stroke)) = key {
                canvas.line(series.points.iter().map(|point| plane.place(point)), stroke);
            }
        }
    });
    for (series, key) in layers {
        if let Key::Markers(index, _) = key {
            let places = series.points.iter().filter(|point| plane.holds(point)).map(|point| plane.place(point));
            let radius = if series.points.len() > FEW_POINTS { 2.0 } else { 3.5 };
            canvas.markers(places, index, radius, Stroke::series(index).colour);
        }
    }
    for mark in curves.marks.iter().filter(|mark| plane.x.holds(mark.at)) {
        let x = plane.x.pixel(mark.at);
        canvas.line([[x, area.top], [x, area.bottom]], legend.add_mark(mark));
    }
    legend.draw(&mut canvas, area);
    canvas
}

fn plane(curves: &Curves) -> Plane {
    // On equal axes, as of a ROC curve, the diagonal should lie at 45 degrees.
    let is_square = curves.x.range.is_some() && curves.x.range == curves.y.range;
    let area = if is_square { Rect { bottom: AREA.right, ..AREA } } else { AREA };
    let points = || curves.series.iter().flat_map(|series| &series.points);
    let xs = points().map(|point| point.x).chain(curves.marks.iter().map(|mark| mark.at));
    let ys = points().flat_map(|point| point.range.into_iter().flatten().chain([point.y]));
    Plane {
        area,
        x: Scale::new(&curves.x, xs, [area.left, area.right]),
        y: Scale::new(&curves.y, ys, [area.bottom, area.top]),
    }
}

/// How each series is drawn. Those with labels enter the legend.
fn keys(curves: &Curves, legend: &mut Legend) -> Vec<Key> {
    let (mut keys, mut coloured) = (Vec::new(), 0);
    for series in &curves.series {
        let key = match series.line {
            Line::Reference => Key::Line(legend.next_reference()),
            Line::Solid if series.label.is_none() => Key::Line(Stroke::solid(FAINT, 0.8)),
            line => {
                let (index, stroke) = (coloured, Stroke::series(coloured));
                coloured += 1;
                match line {
                    Line::Markers => Key::Markers(index, Some(Stroke { width: 1.2, ..stroke })),
                    Line::Scatter => Key::Markers(index, None),
                    _ => Key::Line(stroke),
                }
            }
        };
        series.label.iter().for_each(|label| legend.add(key, label));
        keys.push(key);
    }
    keys
}
