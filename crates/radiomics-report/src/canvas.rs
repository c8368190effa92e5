//! A small SVG writer. It escapes all text, skips whatever has no position, and grows to hold what is drawn.
//!
//! Elements carry their own styles and no identifiers, so that many figures can share a page and any editor can open
//! one.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::palette::{Colour, INK, Stroke, WHITE};
use crate::raster::Raster;
use crate::text::{self, Block, FONT_FAMILY, FONT_SIZE, LINE_HEIGHT, escaped};

/// A position in pixels, to the right and down.
pub(crate) type Xy = [f64; 2];

/// Points of a line that are closer than this cannot be told apart, even in print.
const RESOLUTION: f64 = 0.25;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub(crate) fn new([left, top]: Xy, [width, height]: Xy) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn around([x, y]: Xy, [width, height]: Xy) -> Self {
        Self::new([x - width / 2.0, y - height / 2.0], [width, height])
    }

    pub(crate) fn between([left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> Self {
        Self { left, top, right, bottom }
    }

    pub(crate) fn size(self) -> Xy {
        [self.right - self.left, self.bottom - self.top]
    }

    pub(crate) fn centre(self) -> Xy {
        [self.left.midpoint(self.right), self.top.midpoint(self.bottom)]
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self::around(self.centre(), self.size().map(|side| side + 2.0 * margin))
    }

    pub(crate) fn outline(self) -> [Xy; 4] {
        [[self.left, self.top], [self.right, self.top], [self.right, self.bottom], [self.left, self.bottom]]
    }

    fn attributes(self) -> String {
        let ([x, y], [width, height]) = ([self.left, self.top].map(tenths), self.size().map(tenths));
        format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }

    fn view_box(self) -> String {
        let [width, height] = self.size();
        format!(r#"viewBox="{} {} {} {}""#, tenths(self.left), tenths(self.top), tenths(width), tenths(height))
    }
}

/// Which part of a text lies at its position.
#[derive(Debug, Clone, Copy)]
enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Style {
    anchor: Anchor,
    colour: Colour,
    is_bold: bool,
}

impl Style {
    pub(crate) const START: Self = Self { anchor: Anchor::Start, colour: INK, is_bold: false };
    pub(crate) const MIDDLE: Self = Self { anchor: Anchor::Middle, ..Self::START };
    pub(crate) const END: Self = Self { anchor: Anchor::End, ..Self::START };

    pub(crate) fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub(crate) fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// Where text in this style is placed so as to lie between two edges.
    pub(crate) fn anchor_between(self, left: f64, right: f64) -> f64 {
        match self.anchor {
            Anchor::Start => left,
            Anchor::Middle => left.midpoint(right),
            Anchor::End => right,
        }
    }

    fn attributes(self) -> String {
        let anchor = match self.anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let colour = if self.colour == INK { String::new() } else { format!(r#" fill="{}""#, self.colour) };
        format!("{anchor}{colour}{}", if self.is_bold { r#" font-weight="bold""# } else { "" })
    }
}

/// A finished drawing.
#[derive(Debug, Clone)]
pub(crate) struct Svg {
    pub markup: String,
    pub width: f64,
}

#[derive(Default)]
pub(crate) struct Canvas {
    elements: String,
    extent: Rect,
}

impl Canvas {
    /// The box around the origin and everything drawn so far.
    pub(crate) fn extent(&self) -> Rect {
        self.extent
    }

    fn cover(&mut self, points: impl IntoIterator<Item = Xy>) {
        for [x, y] in points {
            let Rect { left, top, right, bottom } = self.extent;
            self.extent = Rect { left: left.min(x), top: top.min(y), right: right.max(x), bottom: bottom.max(y) };
        }
    }

    fn path(&mut self, pieces: impl IntoIterator<Item = impl IntoIterator<Item = Xy>>, end: &str, paint: &str) {
        let mut data = String::new();
        for piece in pieces {
            let points = simplified(piece);
            if points.len() > 1 {
                let pairs: Vec<String> = points.iter().map(|[x, y]| format!("{x} {y}")).collect();
                data += &format!("M{}{end}", pairs.join(" "));
                self.cover(points);
            }
        }
        if !data.is_empty() {
            self.elements += &format!("<path d=\"{data}\" {paint}/>\n");
        }
    }

    /// Draws a line through some points, with a gap at any that is not finite.
    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Xy>, stroke: Stroke) {
        let points: Vec<Xy> = points.into_iter().collect();
        self.lines(points.split(|point| !is_finite(point)).map(|piece| piece.iter().copied()), stroke);
    }

    pub(crate) fn lines(&mut self, lines: impl IntoIterator<Item = impl IntoIterator<Item = Xy>>, stroke: Stroke) {
        self.path(lines, "", &format!(r#"fill="none" {}"#, stroke_attributes(stroke)));
    }

    pub(crate) fn fill(
        &mut self,
        shapes: impl IntoIterator<Item = impl IntoIterator<Item = Xy>>,
        colour: Colour,
        opacity: f64,
    ) {
        let opacity = if opacity < 1.0 { format!(r#" fill-opacity="{opacity}""#) } else { String::new() };
        self.path(shapes, "Z", &format!(r#"fill="{colour}"{opacity}"#));
    }

    pub(crate) fn boxed(&mut self, rect: Rect, colour: Colour, stroke: Stroke) {
        self.path([rect.outline()], "Z", &format!(r#"fill="{colour}" {}"#, stroke_attributes(stroke)));
    }

    /// Draws a marker at each point, of a shape that depends on the series.
    pub(crate) fn markers(&mut self, points: impl IntoIterator<Item = Xy>, series: usize, radius: f64, colour: Colour) {
        // The number of corners, the turn of the first, and the scale that gives each shape about the same area.
        const SHAPES: [(u8, f64, f64); 5] =
            [(16, 0.0, 1.0), (4, 0.125, 1.25), (3, 0.75, 1.45), (4, 0.0, 1.3), (3, 0.25, 1.45)];
        let (corners, turn, scale) = SHAPES[series % SHAPES.len()];
        let shape = |[x, y]: Xy| {
            (0..corners).map(move |corner| {
                let (sine, cosine) =
                    ((turn + f64::from(corner) / f64::from(corners)) * std::f64::consts::TAU).sin_cos();
                [x + radius * scale * cosine, y + radius * scale * sine]
            })
        };
        self.fill(distinct(points).into_iter().map(shape), colour, 1.0);
    }

    /// Writes one line, whose middle is at the height of `at`.
    pub(crate) fn text(&mut self, at @ [x, y]: Xy, text: &str, style: Style) {
        const BOLD_WIDENING: f64 = 1.12;
        if text.is_empty() || !is_finite(&at) {
            return;
        }
        let width = text::width(text) * if style.is_bold { BOLD_WIDENING } else { 1.0 };
        let left = x - style.anchor_between(0.0, width);
        self.cover(Rect::new([left, y - LINE_HEIGHT / 2.0], [width, LINE_HEIGHT]).outline());
        let (x, baseline, style, text) = (tenths(x), tenths(y + 0.35 * FONT_SIZE), style.attributes(), escaped(text));
        self.elements += &format!("<text x=\"{x}\" y=\"{baseline}\"{style}>{text}</text>\n");
    }

    /// Writes several lines, whose middle is at the height of `at`.
    pub(crate) fn block(&mut self, [x, y]: Xy, block: &Block, style: Style) {
        for (index, line) in block.lines.iter().enumerate() {
            self.text([x, y - block.height() / 2.0 + (index as f64 + 0.5) * LINE_HEIGHT], line, style);
        }
    }

    /// Writes several lines that read upwards, around a centre.
    pub(crate) fn upright_block(&mut self, centre: Xy, block: &Block) {
        let mut turned = Self::default();
        turned.block([0.0; 2], block, Style::MIDDLE);
        self.cover(Rect::around(centre, [block.height(), block.width()]).outline());
        let [x, y] = centre.map(tenths);
        self.elements += &format!("<g transform=\"translate({x} {y}) rotate(-90)\">\n{}</g>\n", turned.elements);
    }

    /// Stretches a picture over a box, unless it has no pixel.
    pub(crate) fn picture(&mut self, rect: Rect, raster: &Raster) {
        let Ok(png) = raster.to_png() else { return };
        self.cover(rect.outline());
        let (place, data) = (rect.attributes(), BASE64_STANDARD.encode(png));
        self.elements +=
            &format!("<image {place} preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{data}\"/>\n");
    }

    /// Draws only what falls inside a box.
    pub(crate) fn clipped(&mut self, rect: Rect, draw: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        draw(&mut inner);
        self.cover(rect.outline());
        let (place, view) = (rect.attributes(), rect.view_box());
        self.elements += &format!("<svg {place} {view} overflow=\"hidden\">\n{}</svg>\n", inner.elements);
    }

    pub(crate) fn finish(self, title: &str, description: &str) -> Svg {
        const MARGIN: f64 = 8.0;
        let view = self.extent.grown(MARGIN);
        let [width, height] = view.size().map(f64::ceil);
        let view = Rect::new([view.left.round(), view.top.round()], [width, height]);
        let markup = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" role=\"img\" \
             width=\"{width}\" height=\"{height}\" {} font-family=\"{FONT_FAMILY}\" font-size=\"{FONT_SIZE}\" \
             fill=\"{INK}\" stroke-linejoin=\"round\">\n<title>{}</title>\n<desc>{}</desc>\n\
             <rect {} fill=\"{WHITE}\"/>\n{}</svg>\n",
            view.view_box(),
            escaped(title),
            escaped(description),
            view.attributes(),
            self.elements,
        );
        Svg { markup, width }
    }
}

fn stroke_attributes(Stroke { colour, width, dashes }: Stroke) -> String {
    let dashes = if dashes.is_empty() { String::new() } else { format!(r#" stroke-dasharray="{dashes}""#) };
    format!(r#"stroke="{colour}" stroke-width="{width}"{dashes}"#)
}

fn is_finite(point: &Xy) -> bool {
    point.iter().all(|coordinate| coordinate.is_finite())
}

fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0 + 0.0
}

/// The finite points, without those that fall on the same pixel as an earlier one.
pub(crate) fn distinct(points: impl IntoIterator<Item = Xy>) -> Vec<Xy> {
    let mut seen = std::collections::HashSet::new();
    points
        .into_iter()
        .filter(is_finite)
        .filter(|point| seen.insert(point.map(|pixels| pixels.round() as i64)))
        .collect()
}

/// The finite points that change how a line looks, so that its size follows the figure's and not the cohort's.
fn simplified(points: impl IntoIterator<Item = Xy>) -> Vec<Xy> {
    let mut kept: Vec<Xy> = Vec::new();
    for point in points.into_iter().filter(is_finite).map(|point| point.map(tenths)) {
        let runs_on = |a: Xy, b: Xy, along: usize| {
            let across = 1 - along;
            a[across] == b[across]
                && b[across] == point[across]
                && (b[along] - a[along]) * (point[along] - b[along]) > 0.0
        };
        match &mut kept[..] {
            [.., last] if (0..2).all(|axis| (last[axis] - point[axis]).abs() < RESOLUTION) => {}
            [.., before, last] if (0..2).any(|along| runs_on(*before, *last, along)) => *last = point,
            _ => kept.push(point),
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_its_corners_and_turns() {
        let points = [[0.0, 0.0], [0.1, 0.0], [5.0, 0.0], [9.0, 0.0], [9.0, 4.0], [9.0, 8.0], [9.0, 2.0]];
        assert_eq!(simplified(points), [[0.0, 0.0], [9.0, 0.0], [9.0, 8.0], [9.0, 2.0]]);
    }

    #[test]
    fn a_missing_point_leaves_a_gap() {
        let mut canvas = Canvas::default();
        canvas.line([[0.0, 0.0], [1.0, 1.0], [2.0, f64::NAN], [3.0, 3.0], [4.0, 4.0]], Stroke::AXIS);
        assert!(canvas.elements.contains(r#"d="M0 0 1 1M3 3 4 4""#), "{}", canvas.elements);
    }
}
