//! The tables and figures of a study, as data. Whoever draws them needs to compute no statistic.
//!
//! Titles, labels and cells can hold users' text, such as column names, so they must be escaped wherever they go. Only
//! [`Exhibit::name`] is safe as it stands.

mod figures;

use std::collections::HashSet;

pub use figures::{
    Axis, AxisTick, Bar, Bars, BoxPlot, BoxPlots, Confusion, Curves, HeatMap, IntervalRow, Intervals, Line, Mark,
    Nomogram, NomogramAxis, Overlay, Point, Series, SurvivalCurve, SurvivalCurves, TreeNode,
};
use radiomics_core::{Cell, Table};
use serde::ser::{SerializeStruct, Serializer};

/// A titled table or figure.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Exhibit {
    /// A file stem of lower-case ASCII letters, digits and hyphens, unique within a study.
    pub name: String,
    /// What is shown.
    pub title: String,
    /// How to read it, in a sentence or two.
    pub caption: String,
    /// Which patients it describes.
    pub basis: Basis,
    /// The model that it belongs to, unless it concerns the whole study.
    pub model: Option<String>,
    /// Its data.
    pub content: Content,
}

impl Exhibit {
    /// An exhibit of training rows, which is all that a step sees.
    pub fn new(title: impl Into<String>, caption: impl Into<String>, content: Content) -> Self {
        let title = title.into();
        Self { name: file_stem(&title), title, caption: caption.into(), basis: Basis::Training, model: None, content }
    }

    /// The same exhibit, marked as describing other patients.
    #[must_use]
    pub fn of(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }
}

/// Which patients an exhibit describes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// Patients whom the model that scored them had not seen.
    HeldOut,
    /// All patients, with no model involved.
    Cohort,
    /// The patients that the model was fitted on, so any performance is optimistic.
    Training,
}

/// The data of an exhibit.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// Text and numbers. A column of p-values is named `p`, or has a name that ends in ` p`.
    #[serde(serialize_with = "serialise_table")]
    Table(Table),
    /// Lines on two axes: ROC, calibration, decision and tuning curves, and LASSO paths.
    Curves(Curves),
    /// Kaplan–Meier curves.
    Survival(SurvivalCurves),
    /// Bars: selection frequencies, importances and score waterfalls.
    Bars(Bars),
    /// Box plots.
    BoxPlots(BoxPlots),
    /// Estimates with their intervals, one under another.
    Intervals(Intervals),
    /// A heat map.
    HeatMap(HeatMap),
    /// A confusion matrix.
    Confusion(Confusion),
    /// A decision tree, by its root.
    Tree(TreeNode),
    /// A nomogram.
    Nomogram(Nomogram),
    /// A feature map on a slice of a scan.
    Overlay(Overlay),
}

fn serialise_table<S: Serializer>(table: &Table, serializer: S) -> Result<S::Ok, S::Error> {
    let value = |cell| match cell {
        Cell::Missing => serde_json::Value::Null,
        Cell::Number(number) => number.into(),
        Cell::Text(text) => text.into(),
    };
    let row = |row| table.columns().iter().map(|column| value(column.cell(row))).collect::<Vec<_>>();
    let mut fields = serializer.serialize_struct("Table", 2)?;
    fields.serialize_field("columns", &table.names().collect::<Vec<_>>())?;
    fields.serialize_field("rows", &(0..table.row_count()).map(row).collect::<Vec<_>>())?;
    fields.end()
}

/// Text as lower-case ASCII words joined by hyphens.
pub(crate) fn file_stem(text: &str) -> String {
    const MAX_LENGTH: usize = 80;
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(MAX_LENGTH);
    if stem.is_empty() { "untitled".to_owned() } else { stem }
}

/// A [`file_stem`] that is numbered if it is taken.
pub(crate) fn unique_stem(text: &str, taken: &mut HashSet<String>) -> String {
    let stem = file_stem(text);
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}
