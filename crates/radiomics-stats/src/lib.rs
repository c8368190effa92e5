//! Hypothesis tests, logistic regression, ROC analysis and resampling for radiomics.
//!
//! Intervals are 95% and tests are two-sided. Classes are `bool`, with `true` for the positive one.

pub mod distribution;
pub mod regression;

mod adjust;
mod agreement;
mod bootstrap;
mod box_plot;
mod coefficient;
mod combat;
mod confusion;
mod contingency;
mod correlation;
mod error;
mod fisher;
mod folds;
mod icc;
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
pub use agreement::{Kappa, KappaWeights, McNemar, mcnemar};
pub use bootstrap::{Bootstrap, BootstrapInterval};
pub use box_plot::BoxPlot;
pub use coefficient::{ChiSquare, Coefficient, Status, TermTest};
pub use combat::{BatchPrior, ComBat, ComBatModel};
pub use confusion::Confusion;
pub use contingency::{Contingency, Continuity};
pub use correlation::{Correlation, CorrelationTest};
pub use error::StatsError;
pub use folds::{CrossValidation, Folds, Split};
pub use icc::{Icc, IccModel, Reliability};
pub use impute::{Imputation, Imputer};
pub use interval::Interval;
pub use linear_model::{Effect, Factors, LinearModel, Term};
pub use logistic::{Logistic, LogisticFit, LogisticModel, LogisticSummary};
pub use means::{FTest, TTest, Variances, anova, t_test};
pub use moments::Moments;
pub use patients::Patients;
pub use random::Rng;
pub use rank::{RankSum, RankSumMethod, kruskal_wallis, rank_sum, ranks};
pub use roc::{AucComparison, Roc, RocPoint, auc, threshold_between};
pub use scale::{Scaler, Scaling};
