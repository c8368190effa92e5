//! Time-to-event analysis: Cox regression, Kaplan-Meier curves, and the measures that judge a prognostic score.
//!
//! | To | Use |
//! |---|---|
//! | draw survival and compare groups | [`KaplanMeier`], [`RankTest`], [`Cutoff`] |
//! | fit hazard ratios, check them and predict | [`Cox`], [`CoxFit`], [`CoxModel`] |
//! | see how well a score ranks patients | [`Concordance`], [`TimeDependent`] |
//! | see whether predicted risks are right and useful | [`Calibration`], [`decision_curve`] |
//! | turn a model into points | [`Nomogram`] |
//!
//! A higher score always means an earlier event. Intervals are 95% and tests are two-sided. The last three tools also
//! serve logistic models.
//!
//! ```
//! use radiomics::survival::{Concordance, Cox, KaplanMeier};
//! use radiomics::{FeatureTable, Outcome};
//!
//! let table = FeatureTable::from_columns([("volume_ml", vec![31.0, 12.0, 24.0, 18.0, 6.0, 9.0])])?;
//! let follow_up = [(7.0, true), (11.0, true), (16.0, true), (20.0, false), (33.0, true), (48.0, false)];
//! let outcomes = follow_up.map(|(months, died)| Outcome::new(months, died)).into_iter().collect::<Result<Vec<_>, _>>()?;
//!
//! assert_eq!(KaplanMeier::default().fit(&outcomes)?.median().estimate, Some(24.5));
//!
//! let fit = Cox::default().fit(&table, &outcomes)?;
//! assert!(fit.summary().terms[0].ratio.is_some_and(|hazard_ratio| hazard_ratio.estimate > 1.0));
//!
//! let scores = fit.model().predict(&table)?;
//! assert_eq!(Concordance::harrell(&outcomes)?.value(&scores)?, 10.0 / 13.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_survival::{
    Band, Baseline, Brier, BrierTest, CIndex, CIndexComparison, Calibration, CensoringWeight, Concordance, Cox, CoxFit,
    CoxModel, CoxSummary, Cutoff, HazardTest, KaplanMeier, Marks, NearTimes, NetBenefit, Nomogram, NomogramAxis,
    Observed, Pairs, ProportionalHazards, Quantile, RankTest, RankTestResult, Rate, RiskGroup, Schoenfeld, Screened,
    Step, Survival, SurvivalCurve, Ties, TimeDependent, TimeScale, decision_curve,
};
