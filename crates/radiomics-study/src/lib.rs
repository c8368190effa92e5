//! Leak-free radiomic studies: recipes, nested validation and saved models.
//!
//! A [`Study`] runs a [`Recipe`], which is a list of [`steps`], on a [`Dataset`]. Steps are given training rows and
//! nothing else; only the evaluation sees held-out ones. What comes out is a [`Model`] that scores new patients, and
//! [`Results`] that hold the data of every table and figure.

mod cohorts;
mod columns;
mod dataset;
mod document;
mod error;
mod evaluate;
pub mod exhibit;
mod findings;
mod fitting;
mod images;
mod model;
mod narrative;
mod plan;
mod recipe;
mod results;
mod sample;
pub mod steps;
mod study;
mod wording;

pub use columns::{Columns, regression_terms};
pub use dataset::Dataset;
pub use error::StudyError;
pub use findings::Findings;
pub use images::Perturbation;
pub use model::{Model, Predictions};
pub use recipe::{Branch, Recipe, Validation};
pub use results::{
    ChecklistItem, CohortSize, Difference, Exclusion, Flow, LeftOut, Methods, Metric, Performance, Results,
};
pub use sample::OutcomeKind;
pub use study::Study;
