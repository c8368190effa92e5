//! Figures and reports, read back by an XML parser and a PNG decoder.

mod any_data;
mod drawings;
mod studies;

use radiomics_study::exhibit::{Basis, Content, Exhibit};
use roxmltree::{Document, Node};

use crate::figure_svg;

fn svg(content: Content) -> String {
    figure_svg(&Exhibit::new("Title", "Caption", content).of(Basis::Cohort)).unwrap()
}

fn elements<'a>(document: &'a Document<'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.has_tag_name(name))
}

fn texts(svg: &str) -> Vec<String> {
    elements(&Document::parse(svg).unwrap(), "text").filter_map(|node| node.text()).map(str::to_owned).collect()
}
