//! The way from the table's rows to the patients studied.

use std::collections::HashMap;

use radiomics_study::{CohortSize, Flow, Metric};

use crate::canvas::{Canvas, Rect, Style, Xy};
use crate::numbers::counted;
use crate::palette::{BLUE, Colour, GRID, INK, Stroke, WHITE};
use crate::plot::GAP;
use crate::text::Block;

/// Rarer reasons for leaving a row out are counted together.
const MOST_REASONS: usize = 6;

/// More cohorts than this are listed in one box.
const MOST_BOXES: usize = 5;

/// The length of an arrow.
const STEP: f64 = 26.0;

pub(crate) fn draw(flow: &Flow, metric: Metric) -> Canvas {
    let mut canvas = Canvas::default();
    let first = Block::new(&format!("{} in the table", counted(flow.rows, "row")), f64::INFINITY);
    let mut bottom = boxed(&mut canvas, [-size(&first)[0] / 2.0, 0.0], &first, Style::MIDDLE, WHITE).bottom;
    let start = [0.0, bottom];
    if !flow.excluded.is_empty() {
        let reasons = boxed(&mut canvas, [2.0 * STEP, bottom + 2.0 * GAP], &reasons(flow), Style::START, GRID);
        let y = reasons.centre()[1];
        canvas.line([[0.0, y], [reasons.left, y]], Stroke::AXIS);
        arrowhead(&mut canvas, [reasons.left, y], [1.0, 0.0]);
        bottom = reasons.bottom;
    }

    let (labels, fork) = (cohorts(&flow.cohorts, metric), bottom + 2.0 * GAP);
    let mut left = GAP - labels.iter().map(|label| size(label)[0] + 2.0 * GAP).sum::<f64>() / 2.0;
    for label in &labels {
        let cohort = boxed(&mut canvas, [left, fork + STEP], label, Style::MIDDLE, BLUE.towards(WHITE, 0.85));
        let end @ [x, _] = [cohort.centre()[0], cohort.top];
        canvas.line([start, [0.0, fork], [x, fork], end], Stroke::AXIS);
        arrowhead(&mut canvas, end, [0.0, 1.0]);
        left = cohort.right + 2.0 * GAP;
    }
    canvas
}

fn reasons(flow: &Flow) -> Block {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    flow.excluded.iter().for_each(|row| *counts.entry(&row.reason).or_default() += 1);
    let mut counts: Vec<(&str, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|&(reason, count)| (std::cmp::Reverse(count), reason));
    if counts.len() > MOST_REASONS {
        let others = counts.drain(MOST_REASONS - 1..).map(|(_, count)| count).sum();
        counts.push(("other reasons", others));
    }
    let line = |text: String| Block::new(&text, 270.0);
    let heading = line(format!("{} left out", counted(flow.excluded.len(), "row")));
    counts.into_iter().map(|(reason, count)| line(format!("• {reason} ({count})"))).fold(heading, Block::over)
}

fn cohorts(cohorts: &[CohortSize], metric: Metric) -> Vec<Block> {
    let facts = |cohort: &CohortSize| {
        let events =
            if metric == Metric::Auc { format!("{} positive", cohort.events) } else { counted(cohort.events, "event") };
        let rows = (cohort.rows != cohort.patients).then(|| counted(cohort.rows, "row"));
        [cohort.name.clone(), counted(cohort.patients, "patient")]
            .into_iter()
            .chain(rows)
            .chain([events])
            .collect::<Vec<_>>()
    };
    let stacked = |lines: Vec<String>, width| lines.iter().map(|line| Block::new(line, width)).reduce(Block::over);
    if cohorts.len() > MOST_BOXES {
        return stacked(cohorts.iter().map(|cohort| facts(cohort).join(", ")).collect(), 400.0).into_iter().collect();
    }
    cohorts.iter().filter_map(|cohort| stacked(facts(cohort), 140.0)).collect()
}

fn size(label: &Block) -> Xy {
    [label.width() + 3.0 * GAP, label.height() + 2.0 * GAP]
}

fn boxed(canvas: &mut Canvas, corner: Xy, label: &Block, style: Style, colour: Colour) -> Rect {
    let rect = Rect::new(corner, size(label));
    canvas.boxed(rect, colour, Stroke::AXIS);
    canvas.block([style.anchor_between(rect.left + 1.5 * GAP, rect.right - 1.5 * GAP), rect.centre()[1]], label, style);
    rect
}

fn arrowhead(canvas: &mut Canvas, tip @ [x, y]: Xy, [across, down]: Xy) {
    let barb = |side: f64| [x - 7.0 * across + side * down, y - 7.0 * down + side * across];
    canvas.fill([[tip, barb(3.5), barb(-3.5)]], INK, 1.0);
}
