//! Feature selection: variance threshold, correlation pruning, mRMR and LASSO.

mod backward;
mod columns;
mod elastic_net;
mod frequency;
mod mrmr;
mod pruning;
mod screening;
mod selection;
mod stepwise;
mod variance;

pub use backward::{Backward, Elimination, Removal, Scorer};
pub use elastic_net::{CrossValidatedPath, ElasticNet, Lambdas, Measure, Path, PathStep, Response};
pub use frequency::SelectionFrequency;
pub use mrmr::{Mrmr, MrmrRule};
pub use pruning::CorrelationPruning;
pub use screening::{Screened, Screening, ScreeningTest};
pub use selection::Selection;
pub use stepwise::{Change, Criterion, Direction, ModelFit, Stepwise, StepwisePath};
pub use variance::VarianceThreshold;
