//! SVG figures and an HTML report for radiomic studies.
//!
//! A [`Report`] is drawn from a study's [`Results`](radiomics_study::Results) and computes no statistic of its own.
//! [`figure_svg`] draws a single exhibit, and [`overlay_png`] a feature map on its scan.

mod canvas;
mod figures;
mod folder;
mod legend;
mod numbers;
mod overlay;
mod page;
mod palette;
mod plot;
mod raster;
mod report;
mod scale;
#[cfg(test)]
mod tests;
mod text;

pub use figures::figure_svg;
pub use overlay::overlay_png;
pub use report::Report;
