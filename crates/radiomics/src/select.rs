//! Feature selection. Fit a selector on training rows only, and apply what it kept to any others.
//!
//! | To drop columns that | Use |
//! |---|---|
//! | Hardly vary | [`VarianceThreshold`] |
//! | Repeat one another | [`CorrelationPruning`] |
//! | Say little about the outcome alone | [`Screening`] |
//! | Add little to the others | [`Mrmr`], [`ElasticNet`], [`Backward`] with a [`KnnScorer`], [`Stepwise`] |
//! | Rank low by a score, such as a forest's importance | [`Selection::top`] |
//! | Are seldom picked when the rows change | [`SelectionFrequency`] |
//!
//! ```
//! use radiomics::FeatureTable;
//! use radiomics::select::{CorrelationPruning, Mrmr, MrmrRule};
//!
//! let table = FeatureTable::from_columns([
//!     ("entropy", vec![4.0, 2.0, 3.0, 3.5, 2.5, 3.2]),
//!     ("radius", vec![1.0, 2.0, 3.0, 5.0, 6.0, 7.0]),
//!     ("diameter", vec![2.0, 4.0, 6.0, 10.0, 12.0, 14.0]),
//! ])?;
//! let classes = [false, false, false, true, true, true];
//! let pruned = CorrelationPruning::default().fit(&table)?.apply(&table)?;
//! let selection = Mrmr { count: 2, rule: MrmrRule::Fcq }.fit(&pruned, &classes)?;
//! assert_eq!(selection.columns(), ["radius", "entropy"]);
//! # Ok::<(), radiomics::stats::StatsError>(())
//! ```

pub use radiomics_learn::KnnScorer;
pub use radiomics_select::{
    Backward, Change, CorrelationPruning, Criterion, CrossValidatedPath, Direction, ElasticNet, Elimination, Lambdas,
    Measure, ModelFit, Mrmr, MrmrRule, Path, PathStep, Removal, Response, Scorer, Screened, Screening, ScreeningTest,
    Selection, SelectionFrequency, Stepwise, StepwisePath, VarianceThreshold,
};
