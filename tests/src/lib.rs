//! The manual's Rust examples, as doctests.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident: $path:literal),* $(,)?) => {
        $(#[doc = include_str!(concat!("../../", $path))] mod $name {})*
    };
}

pages! {
    readme: "README.md",
    cohorts: "docs/cohorts.md",
    filters: "docs/filters.md",
    inputs: "docs/inputs.md",
    lasso: "docs/lasso.md",
    learners: "docs/learners.md",
    maps: "docs/maps.md",
    preprocessing: "docs/preprocessing.md",
    report: "docs/report.md",
    selection: "docs/selection.md",
    shape_and_intensity: "docs/shape-and-intensity.md",
    statistics: "docs/statistics.md",
    studies: "docs/studies.md",
    survival: "docs/survival.md",
    tables: "docs/tables.md",
    texture: "docs/texture.md",
}
