//! Legends, which stand under a figure so that they cover none of it.

use radiomics_study::exhibit::Mark;

use crate::canvas::{Canvas, Rect, Style, Xy};
use crate::numbers::{round_number, significant};
use crate::palette::{Colour, Stroke};
use crate::plot::GAP;
use crate::text::{Block, LINE_HEIGHT};

pub(crate) const KEY_WIDTH: f64 = 26.0;

/// How something is drawn.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Key {
    Line(Stroke),
    /// The markers of a series, with the line that joins them if there is one.
    Markers(usize, Option<Stroke>),
    Patch(Colour),
}

impl Key {
    /// Draws a sample that starts at a point.
    pub(crate) fn draw(self, canvas: &mut Canvas, [left, y]: Xy) {
        let (ends, centre) = ([[left, y], [left + KEY_WIDTH, y]], [left + KEY_WIDTH / 2.0, y]);
        match self {
            Self::Line(stroke) => canvas.line(ends, stroke),
            Self::Markers(series, stroke) => {
                stroke.into_iter().for_each(|stroke| canvas.line(ends, stroke));
                canvas.markers([centre], series, 3.5, Stroke::series(series).colour);
            }
            Self::Patch(colour) => canvas.fill([Rect::around(centre, [KEY_WIDTH, 10.0]).outline()], colour, 1.0),
        }
    }
}

#[derive(Default)]
pub(crate) struct Legend {
    entries: Vec<(Key, String)>,
    references: usize,
}

impl Legend {
    pub(crate) fn add(&mut self, key: Key, label: &str) {
        self.entries.push((key, label.to_owned()));
    }

    /// A grey line unlike those handed out before.
    pub(crate) fn next_reference(&mut self) -> Stroke {
        self.references += 1;
        Stroke::reference(self.references - 1)
    }

    /// Lists a rule with its value, and returns the line to draw it with.
    pub(crate) fn add_mark(&mut self, mark: &Mark) -> Stroke {
        let stroke = self.next_reference();
        self.add(Key::Line(stroke), &format!("{} ({})", mark.label, round_number(significant(mark.at, 3))));
        stroke
    }

    /// Draws the entries under everything else, in as many columns as fit across an area.
    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) {
        const INDENT: f64 = KEY_WIDTH + 6.0;
        const BETWEEN: f64 = 2.0 * GAP;
        let room = area.size()[0];
        let entries: Vec<(Key, Block)> =
            self.entries.iter().map(|(key, label)| (*key, Block::new(label, room - INDENT))).collect();
        let widths = |columns: usize| {
            let widest = |column| {
                entries.iter().skip(column).step_by(columns).map(|(_, label)| label.width()).fold(0.0, f64::max)
            };
            (0..columns).map(|column| INDENT + widest(column) + BETWEEN).collect::<Vec<f64>>()
        };
        let fitting = [3, 2].map(widths).into_iter().find(|widths| widths.iter().sum::<f64>() - BETWEEN <= room);
        let widths = fitting.unwrap_or(vec![room]);
        let mut top = canvas.extent().bottom + GAP;
        for row in entries.chunks(widths.len()) {
            let mut left = area.left;
            for ((key, label), width) in row.iter().zip(&widths) {
                key.draw(canvas, [left, top + LINE_HEIGHT / 2.0]);
                canvas.block([left + INDENT, top + label.height() / 2.0], label, Style::START);
                left += width;
            }
            top = canvas.extent().bottom + 2.0;
        }
    }
}
