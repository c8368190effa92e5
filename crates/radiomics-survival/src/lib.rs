//! Cox regression, Kaplan-Meier curves, rank tests and concordance.
//!
//! A higher score always means an earlier event. A patient censored at some time is still at risk at that time.
//! Intervals are 95% and tests are two-sided.

mod censoring;
mod concordance;
mod cox;
mod kaplan_meier;
mod pairs;
mod rank_test;
mod timeline;

pub use censoring::CensoringWeight;
pub use concordance::{CIndex, CIndexComparison, Concordance};
pub use cox::{
    Baseline, Cox, CoxFit, CoxModel, CoxSummary, HazardTest, PartialLikelihood, ProportionalHazards, Schoenfeld,
    Screened, Ties, TimeScale,
};
pub use kaplan_meier::{Band, KaplanMeier, Quantile, Step, Survival, SurvivalCurve};
pub use pairs::Pairs;
pub use rank_test::{RankTest, RankTestResult};
pub use timeline::NearTimes;
