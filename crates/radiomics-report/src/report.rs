//! A study's report: its figures and tables, numbered and named.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use radiomics_core::{Column, Table};
use radiomics_io::write_csv;
use radiomics_study::Results;
use radiomics_study::exhibit::{Basis, Content, Exhibit};

use crate::canvas::Svg;
use crate::figures::{self, flow};
use crate::folder::{self, File};
use crate::page::Page;

/// The report of a study. It prints as one HTML page that needs no other file, no script and no network.
#[derive(Debug, Clone)]
pub struct Report<'a> {
    results: &'a Results,
    items: Vec<Item<'a>>,
}

/// A figure or a table of a report.
#[derive(Debug, Clone)]
pub(crate) struct Item<'a> {
    pub title: &'a str,
    pub caption: &'a str,
    pub basis: Basis,
    pub model: Option<&'a str>,
    pub body: Body,
    /// `Figure 1`, `Table 1` and so on.
    pub number: String,
    /// Its file, from the report's folder.
    pub path: String,
}

#[derive(Debug, Clone)]
pub(crate) enum Body {
    Figure(Svg),
    Table(Table),
}

impl<'a> Report<'a> {
    /// The name of the page in a folder that [`Self::write`] has filled.
    pub const PAGE: &'static str = "report.html";

    /// Draws every figure of a study.
    pub fn new(results: &'a Results) -> Self {
        let exhibits = results.exhibits.iter().filter_map(|exhibit| Some((exhibit.name.as_str(), Item::of(exhibit)?)));
        let mut named: Vec<(&str, Item<'a>)> = flow_items(results).chain(exhibits).collect();
        named.sort_by_key(|(_, item)| item.basis);

        let (mut figures, mut tables, mut taken) = (0, 0, HashSet::new());
        let number = |(name, item): (&str, Item<'a>)| {
            let (kind, count, folder, extension) = match item.body {
                Body::Figure(_) => ("Figure", &mut figures, "figures", "svg"),
                Body::Table(_) => ("Table", &mut tables, "tables", "csv"),
            };
            *count += 1;
            let stem = safe_stem(name);
            let stems = [stem.clone()].into_iter().chain((2..).map(|copy: usize| format!("{stem}-{copy}")));
            let path = stems.map(|stem| format!("{folder}/{stem}.{extension}")).find(|path| taken.insert(path.clone()));
            Item { number: format!("{kind} {count}"), path: path.unwrap_or_default(), ..item }
        };
        Self { results, items: named.into_iter().map(number).collect() }
    }

    /// Writes `report.html`, each figure into `figures/` as SVG, and each table into `tables/` as CSV.
    ///
    /// The files of an earlier report in the folder are replaced or removed, unless they have been edited. Any other
    /// file that is in the way is renamed, as `roc.svg` to `roc.kept-1.svg`; the new paths of those are returned.
    ///
    /// # Errors
    /// Names the file that cannot be written. Each file is written whole or not at all, and the page last.
    pub fn write(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for item in &self.items {
            let mut bytes = Vec::new();
            match &item.body {
                Body::Figure(svg) => bytes.extend(svg.markup.as_bytes()),
                Body::Table(table) => write_csv(table, &mut bytes)?,
            }
            files.push(File { path: item.path.clone(), bytes });
        }
        files.push(File { path: Self::PAGE.to_owned(), bytes: self.to_string().into_bytes() });
        folder::replace(folder.as_ref(), &files)
    }
}

impl std::fmt::Display for Report<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Page::new(self.results, &self.items).fmt(formatter)
    }
}

impl<'a> Item<'a> {
    fn new(title: &'a str, caption: &'a str, body: Body) -> Self {
        Self { title, caption, basis: Basis::Cohort, model: None, body, number: String::new(), path: String::new() }
    }

    fn of(exhibit: &'a Exhibit) -> Option<Self> {
        let body = match &exhibit.content {
            Content::Table(table) => Body::Table(table.clone()),
            _ => Body::Figure(figures::draw(exhibit)?),
        };
        Some(Self {
            basis: exhibit.basis,
            model: exhibit.model.as_deref(),
            ..Self::new(&exhibit.title, &exhibit.caption, body)
        })
    }
}

/// The flow chart, and the table of the rows left out if there are any, each with its name.
fn flow_items(results: &Results) -> impl Iterator<Item = (&str, Item<'_>)> {
    let (title, caption) = ("Patient flow", "From the rows of the table to the patients studied.");
    let chart = flow::draw(&results.flow, results.held_out.metric).finish(title, caption);
    let excluded = &results.flow.excluded;
    let ids = Column::text("Patient", excluded.iter().map(|row| &row.id));
    let table = Table::new([ids, Column::text("Reason", excluded.iter().map(|row| &row.reason))]).ok();
    let table = table.filter(|_| !excluded.is_empty()).map(|table| Item::new("Rows left out", "", Body::Table(table)));
    [("patient-flow", Item::new(title, caption, Body::Figure(chart)))]
        .into_iter()
        .chain(table.map(|item| ("rows-left-out", item)))
}

/// A study gives its exhibits safe names, but a caller can change them.
fn safe_stem(name: &str) -> String {
    const LONGEST: usize = 100;
    let safe = |character: char| if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { '-' };
    let stem: String = name.chars().take(LONGEST).map(safe).collect();
    Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("untitled").to_owned()
}
