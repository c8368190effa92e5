//! Estimates with their intervals, as in a forest plot.

use radiomics_study::exhibit::Intervals;

use crate::canvas::{Canvas, Style};
use crate::numbers::ratio;
use crate::palette::{BLUE, Stroke};
use crate::plot::{GAP, Rows};
use crate::scale::Scale;

/// A logarithmic axis shows limits up to this factor from its estimates, so that one wild term cannot flatten the rest.
const FARTHEST_LIMIT: f64 = 100.0;

pub(super) fn draw(plot: &Intervals) -> Canvas {
    let rows = Rows::new(plot.rows.iter().map(|row| row.label.as_str()), 26.0);
    let area = rows.area(280.0);
    let values = plot.rows.iter().flat_map(|row| {
        let estimate = row.interval.estimate;
        let [lower, upper] = [row.interval.lower, row.interval.upper];
        let near = [lower.max(estimate / FARTHEST_LIMIT), estimate, upper.min(estimate * FARTHEST_LIMIT)];
        if plot.axis.logarithmic { near } else { [lower, estimate, upper] }
    });
    let scale = Scale::new(&plot.axis, values.chain([plot.reference]), [area.left, area.right]);
    let ticks = scale.ticks();
    let mut canvas = Canvas::default();
    canvas.vertical_grid(area, &ticks);
    if scale.holds(plot.reference) {
        let x = scale.pixel(plot.reference);
        canvas.line([[x, area.top], [x, area.bottom]], Stroke::reference(0));
    }
    for (index, row) in plot.rows.iter().enumerate() {
        let (y, interval) = (rows.middle(index), row.interval);
        let ends = [(interval.lower, 1.0), (interval.upper, -1.0)].map(|(limit, inwards)| {
            // An interval that runs off the axis ends in an arrowhead.
            let (x, sweep) = (scale.nearest_pixel(limit), if scale.holds(limit) { 0.0 } else { 6.0 * inwards });
            [[x + sweep, y - 4.0], [x, y], [x + sweep, y + 4.0]]
        });
        canvas
            .lines(ends.iter().map(|end| end.to_vec()).chain([vec![ends[0][1], ends[1][1]]]), Stroke::solid(BLUE, 1.5));
        canvas.markers(scale.holds(interval.estimate).then(|| [scale.pixel(interval.estimate), y]), 1, 4.0, BLUE);
        let [estimate, lower, upper] = [interval.estimate, interval.lower, interval.upper].map(ratio);
        canvas.text([area.right + 2.0 * GAP, y], &format!("{estimate} ({lower} to {upper})"), Style::START);
    }
    rows.write_labels(&mut canvas);
    canvas.bottom_axis(area, &ticks, &plot.axis.label);
    canvas
}
