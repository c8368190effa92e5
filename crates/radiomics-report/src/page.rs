//! What the HTML template shows. The template escapes all text; figures have escaped their own.

use askama::Template;
use radiomics_core::{Cell, Column, Table};
use radiomics_study::Results;
use radiomics_study::exhibit::Basis;

use crate::numbers::{p_value, ratio, rounded};
use crate::report::{Body, Item};

/// A longer table is cut short on the page, but not in its file.
const MOST_ROWS: usize = 100;

/// A longer list of columns is cut short.
const MOST_NAMES: usize = 200;

/// Figures up to this width stand two abreast.
const NARROW: f64 = 520.0;

#[derive(Template)]
#[template(path = "report.html")]
pub(crate) struct Page<'a> {
    results: &'a Results,
    /// The comparison of all models, which opens the report.
    lead: Vec<&'a Item<'a>>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    id: &'static str,
    title: &'static str,
    introduction: &'static str,
    /// The items of each model, under its name if the study has several.
    groups: Vec<(Option<&'a str>, Vec<&'a Item<'a>>)>,
}

/// A table as text, without its empty columns.
struct Grid {
    header: Vec<GridCell>,
    rows: Vec<Vec<GridCell>>,
    omitted_rows: usize,
}

struct GridCell {
    text: String,
    class: Option<&'static str>,
}

impl<'a> Page<'a> {
    pub(crate) fn new(results: &'a Results, items: &'a [Item<'a>]) -> Self {
        let (lead, rest): (Vec<_>, Vec<_>) =
            items.iter().partition(|item| item.basis == Basis::HeldOut && item.model.is_none());
        let has_branches = items.iter().filter_map(|item| item.model).any(|model| model != results.held_out.model);
        let section = |basis, id, title, introduction| {
            let items: Vec<&Item<'_>> = rest.iter().copied().filter(|item| item.basis == basis).collect();
            let groups = items.chunk_by(|a, b| a.model == b.model);
            let groups = groups.map(|group| (group[0].model.filter(|_| has_branches), group.to_vec())).collect();
            Section { id, title, introduction, groups }
        };
        let mut sections = vec![
            section(
                Basis::HeldOut,
                "held-out",
                "Held-out patients",
                "Each patient here was scored by a model that had not seen them.",
            ),
            section(Basis::Cohort, "patients", "The patients", ""),
            section(
                Basis::Training,
                "training",
                "Training",
                "These show how the models were built, on the patients that they were fitted to. Any performance, \
                 separation or p-value here is optimistic, and is no evidence that a model works.",
            ),
        ];
        sections.retain(|section| !section.groups.is_empty());
        Self { results, lead, sections }
    }

    fn ratio(&self, number: &f64) -> String {
        ratio(*number)
    }

    fn listed(&self, names: &[String]) -> String {
        let first = names[..names.len().min(MOST_NAMES)].join(", ");
        if names.len() > MOST_NAMES { format!("{first} and {} more", names.len() - MOST_NAMES) } else { first }
    }
}

impl Item<'_> {
    fn class(&self) -> &'static str {
        match &self.body {
            Body::Figure(svg) if svg.width <= NARROW => "figure narrow",
            Body::Figure(_) => "figure",
            Body::Table(_) => "table",
        }
    }
}

impl Grid {
    fn of(table: &Table) -> Self {
        let is_filled = |column: &&Column| column.is_empty() || column.texts().any(|text| !text.is_empty());
        let columns: Vec<(&Column, bool)> =
            table.columns().iter().filter(is_filled).map(|column| (column, is_numeric(column))).collect();
        let shown = table.row_count().min(MOST_ROWS);
        let row =
            |row| columns.iter().map(|&(column, is_number)| GridCell::new(cell_text(column, row), is_number)).collect();
        Self {
            header: columns
                .iter()
                .map(|&(column, is_number)| GridCell::new(column.name().to_owned(), is_number))
                .collect(),
            rows: (0..shown).map(row).collect(),
            omitted_rows: table.row_count() - shown,
        }
    }
}

impl GridCell {
    /// A cell with a long word may break it, so that the table fits the page; other cells keep their words whole.
    fn new(text: String, is_number: bool) -> Self {
        const LONGEST_WORD: usize = 20;
        let is_long = text.split(' ').any(|word| word.chars().count() > LONGEST_WORD);
        Self { class: is_long.then_some("long").or(is_number.then_some("number")), text }
    }
}

fn is_numeric(column: &Column) -> bool {
    column.cells().all(|cell| !matches!(cell, Cell::Text(_)))
}

fn cell_text(column: &Column, row: usize) -> String {
    match column.cell(row) {
        Cell::Number(p) if column.name() == "p" || column.name().ends_with(" p") => p_value(p),
        Cell::Number(number) => rounded(number),
        other => other.to_string(),
    }
}
