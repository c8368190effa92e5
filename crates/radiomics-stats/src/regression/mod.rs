//! The machinery that Cox regression, logistic regression and the elastic net share.
//!
//! Each is a [`Likelihood`] of a linear predictor, so one Newton's method and one penalised solver serve them all.
//! These items join the statistics crates together, and expect slices of matching lengths.

mod cholesky;
mod columns;
mod design;
mod fit;
pub mod kernels;
mod likelihood;
mod newton;

pub use cholesky::{Cholesky, PivotingCholesky};
pub use columns::{Columns, Standardisation};
pub use design::Design;
pub use fit::Regression;
pub use likelihood::{Binomial, Gaussian, Likelihood, LogSum, expit};
pub use newton::{Maximum, maximise};
