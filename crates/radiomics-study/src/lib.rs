//! Leak-free radiomic studies: recipes, nested validation and saved models.

pub mod exhibit;
mod results;

pub use results::{
    ChecklistItem, CohortSize, Difference, Exclusion, Flow, LeftOut, Methods, Metric, Performance, Results,
};
