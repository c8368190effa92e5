//! Feature selection: variance threshold, correlation pruning, mRMR and LASSO.

mod selection;
mod variance;

pub use selection::Selection;
pub use variance::VarianceThreshold;
