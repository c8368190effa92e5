//! Hypothesis tests, ROC analysis, agreement, logistic regression and resampling.
//!
//! | To | Use |
//! |---|---|
//! | Split rows, keeping each patient's together | [`Patients`], [`Split`], [`Folds`], [`CrossValidation`], [`Bootstrap`] |
//! | Prepare a table from its training rows | [`Imputation`], [`Scaling`], [`ComBat`] |
//! | Judge a score or a call | [`auc`], [`Roc`], [`Confusion`], [`mcnemar`] |
//! | Compare groups | [`t_test`], [`anova`], [`rank_sum`], [`kruskal_wallis`], [`Contingency`], [`Adjustment`] |
//! | Measure agreement | [`Icc`], [`Contingency::kappa`], [`Correlation`] |
//! | Model a class | [`Logistic`] |
//!
//! Intervals are 95% and tests are two-sided. Classes are `bool`, and a higher score means `true`.
//!
//! ```
//! use radiomics::stats::Roc;
//!
//! let classes = [false, false, false, false, true, true, true, true];
//! let radiomic = Roc::new(&[0.1, 0.2, 0.3, 0.6, 0.5, 0.7, 0.8, 0.9], &classes)?;
//! let volume = Roc::new(&[3.0, 9.0, 5.0, 12.0, 4.0, 14.0, 8.0, 11.0], &classes)?;
//! assert_eq!((radiomic.auc(), volume.auc()), (0.9375, 0.625));
//! println!("AUC {:.2}, p = {:.2} against volume", radiomic.interval()?, radiomic.compare(&volume)?.p);
//! # Ok::<(), radiomics::stats::StatsError>(())
//! ```

pub use radiomics_stats::{
    Adjustment, AucComparison, BatchPrior, Bootstrap, BootstrapInterval, BoxPlot, ChiSquare, Coefficient, ComBat,
    ComBatModel, Confusion, Contingency, Continuity, Correlation, CorrelationTest, CrossValidation, Effect, FTest,
    Factors, Folds, Icc, IccModel, Imputation, Imputer, Interval, Kappa, KappaWeights, LinearModel, Logistic,
    LogisticFit, LogisticModel, LogisticSummary, McNemar, Patients, RankSum, RankSumMethod, Reliability, Rng, Roc,
    RocPoint, Scaler, Scaling, Split, StatsError, Status, TTest, Term, TermTest, Variances, anova, auc, kruskal_wallis,
    mcnemar, rank_sum, ranks, t_test,
};
