//! A decision tree, from its root down.

use radiomics_study::exhibit::TreeNode;

use crate::canvas::{Canvas, Rect, Style, Xy};
use crate::numbers::rounded;
use crate::palette::{BLUE, GREY, Stroke, WHITE};
use crate::plot::GAP;
use crate::text::{Block, LINE_HEIGHT};

const QUESTION_WIDTH: f64 = 220.0;

/// The height between a node and its children.
const DROP: f64 = 44.0;

/// A node with the room that it and all below it need.
struct Subtree {
    label: Block,
    children: Vec<Subtree>,
    width: f64,
    /// How far the node's centre lies from the subtree's left edge.
    centre: f64,
    /// How far the children start from that edge.
    indent: f64,
}

pub(super) fn draw(root: &TreeNode) -> Canvas {
    let mut canvas = Canvas::default();
    Subtree::new(root).draw(&mut canvas, [0.0; 2]);
    canvas
}

impl Subtree {
    fn new(node: &TreeNode) -> Self {
        let line = |text: String| Block::new(&text, QUESTION_WIDTH);
        let (rows, mean) = (format!("n = {}", node.rows), format!("mean {}", rounded(node.value)));
        let label = match &node.question {
            Some(question) => line(format!("{rows}, {mean}")).over(Block::new(question, QUESTION_WIDTH)),
            None => line(rows).over(line(mean)),
        };
        let children: Vec<Self> = node.children.iter().map(Self::new).collect();
        let below: f64 = children.iter().map(|child| child.width).sum();
        let ends = children.first().zip(children.last());
        let between = ends.map_or(0.0, |(first, last)| first.centre.midpoint(below - last.width + last.centre));
        let half = label.width() / 2.0 + 2.0 * GAP;
        let centre = between.max(half);
        let indent = centre - between;
        Self { label, children, width: (indent + below).max(centre + half), centre, indent }
    }

    fn draw(&self, canvas: &mut Canvas, [left, top]: Xy) {
        let size = [self.label.width() + 2.0 * GAP, self.label.height() + GAP];
        let node = Rect::new([left + self.centre - size[0] / 2.0, top], size);
        let colour = if self.children.is_empty() { BLUE.towards(WHITE, 0.85) } else { WHITE };
        canvas.boxed(node, colour, Stroke::AXIS);
        canvas.block(node.centre(), &self.label, Style::MIDDLE);

        let (x, fork, next) = (node.centre()[0], node.bottom + DROP - 1.6 * LINE_HEIGHT, node.bottom + DROP);
        let mut left = left + self.indent;
        for (child, answer) in self.children.iter().zip(["yes"].into_iter().chain(std::iter::repeat("no"))) {
            let child_x = left + child.centre;
            canvas.line([[x, node.bottom], [x, fork], [child_x, fork], [child_x, next]], Stroke::AXIS);
            canvas.text([child_x + GAP / 2.0, fork.midpoint(next)], answer, Style::START.coloured(GREY));
            child.draw(canvas, [left, next]);
            left += child.width;
        }
    }
}
