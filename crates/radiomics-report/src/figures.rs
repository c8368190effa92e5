//! A drawing for each kind of exhibit.

mod bars;
mod boxes;
mod confusion;
mod curves;
pub(crate) mod flow;
mod heat_map;
mod intervals;
mod nomogram;
mod survival;
mod tree;

use radiomics_study::exhibit::{Basis, Content, Exhibit};

use crate::canvas::{Style, Svg};
use crate::overlay;
use crate::palette::GREY;
use crate::text::LINE_HEIGHT;

/// An exhibit as an SVG document, unless it is a table.
///
/// The title and caption are stored in the file but not drawn, as journals set their own. A figure of training patients
/// says so above the drawing. Values that are not finite are left out.
pub fn figure_svg(exhibit: &Exhibit) -> Option<String> {
    draw(exhibit).map(|svg| svg.markup)
}

pub(crate) fn draw(exhibit: &Exhibit) -> Option<Svg> {
    let mut canvas = match &exhibit.content {
        Content::Curves(curves) => curves::draw(curves),
        Content::Survival(curves) => survival::draw(curves),
        Content::Bars(bars) => bars::draw(bars),
        Content::BoxPlots(boxes) => boxes::draw(boxes),
        Content::Intervals(intervals) => intervals::draw(intervals),
        Content::HeatMap(map) => heat_map::draw(map),
        Content::Confusion(matrix) => confusion::draw(matrix),
        Content::Tree(root) => tree::draw(root),
        Content::Nomogram(nomogram) => nomogram::draw(nomogram),
        Content::Overlay(map) => overlay::draw(map),
        _ => return None,
    };
    if exhibit.basis == Basis::Training {
        let extent = canvas.extent();
        canvas.text([extent.right, extent.top - 0.75 * LINE_HEIGHT], "Training patients", Style::END.coloured(GREY));
    }
    Some(canvas.finish(&exhibit.title, &exhibit.caption))
}
