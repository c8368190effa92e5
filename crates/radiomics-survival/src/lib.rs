//! Cox regression, Kaplan-Meier curves, rank tests and concordance.
//!
//! A higher score always means an earlier event. A patient censored at some time is still at risk at that time.
//! Intervals are 95% and tests are two-sided.

mod calibration;
mod censoring;
mod checks;
mod concordance;
mod cox;
mod cutoff;
mod decision_curve;
mod kaplan_meier;
mod nomogram;
mod observed;
mod pairs;
mod rank_test;
mod time_dependent;
mod timeline;

#[cfg(test)]
mod samples;

pub use calibration::{BrierTest, Calibration, RiskGroup};
pub use censoring::CensoringWeight;
pub use concordance::{CIndex, CIndexComparison, Concordance};
pub use cox::{
    Baseline, Cox, CoxFit, CoxModel, CoxSummary, HazardTest, PartialLikelihood, ProportionalHazards, Schoenfeld,
    Screened, Ties, TimeScale,
};
pub use cutoff::Cutoff;
pub use decision_curve::{NetBenefit, decision_curve};
pub use kaplan_meier::{Band, KaplanMeier, Quantile, Step, Survival, SurvivalCurve};
pub use nomogram::{Marks, Nomogram, NomogramAxis};
pub use observed::{Observed, Rate};
pub use pairs::Pairs;
pub use rank_test::{RankTest, RankTestResult};
pub use time_dependent::{Brier, TimeDependent};
pub use timeline::NearTimes;
