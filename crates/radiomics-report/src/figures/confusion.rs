//! Counts of actual against predicted classes.

use radiomics_study::exhibit::Confusion;

use crate::canvas::{Canvas, Rect, Style};
use crate::palette::{INK, Ramp, Stroke, WHITE};
use crate::plot::GAP;
use crate::text::Block;

const SIDE: f64 = 120.0;

pub(super) fn draw(matrix: &Confusion) -> Canvas {
    let area = Rect::new([0.0; 2], [2.0 * SIDE; 2]);
    let largest = matrix.counts.as_flattened().iter().copied().fold(1, usize::max);
    let mut canvas = Canvas::default();
    for (actual, counts) in matrix.counts.iter().enumerate() {
        for (predicted, &count) in counts.iter().enumerate() {
            let cell = Rect::new([predicted as f64 * SIDE, actual as f64 * SIDE], [SIDE; 2]);
            let share = count as f64 / largest as f64;
            canvas.boxed(cell, Ramp::BLUES.at(share).unwrap_or(WHITE), Stroke::solid(WHITE, 2.0));
            let ink = if share > 0.7 { WHITE } else { INK };
            canvas.text(cell.centre(), &count.to_string(), Style::MIDDLE.bold().coloured(ink));
        }
    }
    for (class, label) in matrix.labels.iter().enumerate() {
        let middle = (class as f64 + 0.5) * SIDE;
        let label = Block::new(label, SIDE - GAP);
        canvas.block([middle, area.bottom + GAP + label.height() / 2.0], &label, Style::MIDDLE);
        canvas.upright_block([area.left - GAP - label.height() / 2.0, middle], &label);
    }
    canvas.label_below(area, "Predicted");
    canvas.label_left(area, "Actual");
    canvas
}
