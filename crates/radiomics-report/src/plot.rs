//! Axes around a plotting area whose top left corner is the origin. Labels lie outside it, and the canvas grows to
//! hold them.

use crate::canvas::{Canvas, Rect, Style};
use crate::palette::{GRID, Ramp, Stroke};
use crate::raster::Raster;
use crate::scale::{Scale, Tick};
use crate::text::{self, Block, LINE_HEIGHT};

pub(crate) const TICK_LENGTH: f64 = 4.0;

/// The room between a label and what it labels, or its neighbour.
pub(crate) const GAP: f64 = 8.0;

/// The width at which the names of rows wrap.
pub(crate) const ROW_LABEL_WIDTH: f64 = 270.0;

/// The usual plotting area, which lets two figures stand side by side on a page.
pub(crate) const AREA: Rect = Rect { left: 0.0, top: 0.0, right: 360.0, bottom: 270.0 };

/// The least `n` such that every `n`th of some labels, given by centre and width, clears the next.
pub(crate) fn stride(labels: &[(f64, f64)]) -> usize {
    let fits = |&stride: &usize| {
        let shown = || labels.iter().step_by(stride);
        shown().zip(shown().skip(1)).all(|((a, first), (b, second))| (b - a).abs() >= first.midpoint(*second) + GAP)
    };
    (1..labels.len()).find(fits).unwrap_or(labels.len().max(1))
}

impl Canvas {
    /// Draws a scale along a height, with its numbers below it if `side` is 1 and above it if `side` is -1.
    pub(crate) fn ruler(&mut self, [left, right]: [f64; 2], y: f64, ticks: &[Tick], side: f64) {
        let marks = ticks.iter().map(|tick| [[tick.pixel, y], [tick.pixel, y + side * TICK_LENGTH]]);
        self.lines(marks.chain([[[left, y], [right, y]]]), Stroke::AXIS);
        let labels: Vec<_> = ticks.iter().map(|tick| (tick.pixel, text::width(&tick.label))).collect();
        for tick in ticks.iter().step_by(stride(&labels)) {
            self.text([tick.pixel, y + side * (TICK_LENGTH + 1.0 + LINE_HEIGHT / 2.0)], &tick.label, Style::MIDDLE);
        }
    }

    pub(crate) fn bottom_axis(&mut self, area: Rect, ticks: &[Tick], label: &str) {
        self.ruler([area.left, area.right], area.bottom, ticks, 1.0);
        self.label_below(area, label);
    }

    /// Writes a label under everything drawn so far, centred on an area.
    pub(crate) fn label_below(&mut self, area: Rect, label: &str) {
        let label = Block::new(label, area.size()[0]);
        self.block([area.centre()[0], self.extent().bottom + (GAP + label.height()) / 2.0], &label, Style::MIDDLE);
    }

    pub(crate) fn left_axis(&mut self, area: Rect, ticks: &[Tick], label: &str) {
        let marks = ticks.iter().map(|tick| [[area.left - TICK_LENGTH, tick.pixel], [area.left, tick.pixel]]);
        self.lines(marks.chain([[[area.left, area.top], [area.left, area.bottom]]]), Stroke::AXIS);
        ticks.iter().for_each(|tick| self.text([area.left - GAP, tick.pixel], &tick.label, Style::END));
        self.label_left(area, label);
    }

    /// Writes a label to the left of everything drawn so far, centred on an area.
    pub(crate) fn label_left(&mut self, area: Rect, label: &str) {
        let label = Block::new(label, area.size()[1]);
        self.upright_block([self.extent().left - GAP - label.height() / 2.0, area.centre()[1]], &label);
    }

    pub(crate) fn horizontal_grid(&mut self, area: Rect, ticks: &[Tick]) {
        self.lines(
            ticks.iter().map(|tick| [[area.left, tick.pixel], [area.right, tick.pixel]]),
            Stroke::solid(GRID, 1.0),
        );
    }

    pub(crate) fn vertical_grid(&mut self, area: Rect, ticks: &[Tick]) {
        self.lines(
            ticks.iter().map(|tick| [[tick.pixel, area.top], [tick.pixel, area.bottom]]),
            Stroke::solid(GRID, 1.0),
        );
    }

    /// Draws the key to a ramp's colours to the right of an area.
    pub(crate) fn colour_bar(&mut self, area: Rect, ramp: Ramp, scale: Scale, label: &str) {
        const WIDTH: f64 = 14.0;
        const HEIGHTS: [f64; 2] = [110.0, 280.0];
        let height = area.size()[1].clamp(HEIGHTS[0], HEIGHTS[1]);
        let bar = Rect::around([area.right + 2.0 * GAP + WIDTH / 2.0, area.centre()[1]], [WIDTH, height]);
        self.picture(bar, &Raster::of_ramp(ramp, [4, 256]));
        let ticks = scale.onto([bar.bottom, bar.top]).ticks();
        self.lines(
            ticks.iter().map(|tick| [[bar.right, tick.pixel], [bar.right + TICK_LENGTH, tick.pixel]]),
            Stroke::AXIS,
        );
        ticks.iter().for_each(|tick| self.text([bar.right + GAP, tick.pixel], &tick.label, Style::START));
        let label = Block::new(label, height);
        self.upright_block([self.extent().right + GAP + label.height() / 2.0, bar.centre()[1]], &label);
    }
}

/// Named rows of equal height, which is enough for the longest name.
pub(crate) struct Rows {
    labels: Vec<Block>,
    pub height: f64,
}

impl Rows {
    pub(crate) fn new<'a>(labels: impl IntoIterator<Item = &'a str>, least_height: f64) -> Self {
        let labels: Vec<Block> = labels.into_iter().map(|label| Block::new(label, ROW_LABEL_WIDTH)).collect();
        let height = labels.iter().map(|label| label.height() + GAP / 2.0).fold(least_height, f64::max);
        Self { labels, height }
    }

    pub(crate) fn area(&self, width: f64) -> Rect {
        Rect::new([0.0; 2], [width, self.height * self.labels.len().max(1) as f64])
    }

    pub(crate) fn middle(&self, row: usize) -> f64 {
        (row as f64 + 0.5) * self.height
    }

    pub(crate) fn write_labels(&self, canvas: &mut Canvas) {
        for (row, label) in self.labels.iter().enumerate() {
            canvas.block([-GAP, self.middle(row)], label, Style::END);
        }
    }
}
