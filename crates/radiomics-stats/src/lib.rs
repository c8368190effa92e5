//! Hypothesis tests, logistic regression, ROC analysis and resampling for radiomics.
//!
//! Intervals are 95% and tests are two-sided. Classes are `bool`, with `true` for the positive one.

pub mod distribution;
pub mod regression;

mod adjust;
mod bootstrap;
mod coefficient;
mod confusion;
mod correlation;
mod error;
mod folds;
mod impute;
mod interval;
mod linear_model;
mod logistic;
mod means;
mod moments;
mod patients;
mod random;
mod rank;
mod roc;
mod scale;

pub use adjust::Adjustment;
pub use bootstrap::{Bootstrap, BootstrapInterval};
pub use coefficient::{ChiSquare, Coefficient, Status, TermTest};
pub use confusion::Confusion;
pub use correlation::{Correlation, CorrelationTest};
pub use error::StatsError;
pub use folds::{CrossValidation, Folds, Split};
pub use impute::{Imputation, Imputer};
pub use interval::Interval;
pub use linear_model::{Effect, Factors, LinearModel, Term};
pub use logistic::{Logistic, LogisticFit, LogisticModel, LogisticSummary};
pub use means::{FTest, TTest, Variances, anova, t_test};
pub use moments::Moments;
pub use patients::Patients;
pub use random::Rng;
pub use rank::{RankSum, RankSumMethod, rank_sum, ranks};
pub use roc::{AucComparison, Roc, RocPoint, auc, threshold_between};
pub use scale::{Scaler, Scaling};
