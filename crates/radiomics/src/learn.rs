//! Classifiers, trees, projections, over-sampling and tuning.
//!
//! | To | Use |
//! |---|---|
//! | Predict a class | [`Lda`], [`Knn`], [`Tree`], [`Forest`], or [`Logistic`](crate::stats::Logistic) |
//! | Predict a number | [`Tree`], [`Forest`] |
//! | Reduce many columns to a few | [`Pca`], [`KernelPca`] |
//! | Even out the classes | [`OverSampling`] |
//! | Choose settings | [`SearchSpace`], [`Metric`] |
//! | See which columns matter | [`ForestModel::importance`], [`Forest::assess`], [`permutation_importance`] |
//!
//! Each learner is a settings type whose `fit` returns a separate, immutable model. Models find their columns by name,
//! and can be stored and reloaded with serde.
//!
//! ```
//! use radiomics::FeatureTable;
//! use radiomics::learn::Forest;
//! use radiomics::stats::{Patients, auc};
//!
//! let column = |value: fn(u8) -> u8| (0..60).map(|row| f64::from(value(row))).collect();
//! let table = FeatureTable::from_columns([("volume", column(|row| row)), ("noise", column(|row| row % 7))])?;
//! let classes: Vec<bool> = (0..60).map(|row| row >= 35).collect();
//!
//! let forest = Forest::default().assess(&table, &classes, &Patients::one_row_each(60), 0)?;
//! let out_of_bag: Vec<f64> = forest.out_of_bag.into_iter().flatten().collect();
//! assert!(auc(&out_of_bag, &classes)? > 0.9);
//! assert!(forest.model.importance()[0] > 0.8);
//! # Ok::<(), radiomics::stats::StatsError>(())
//! ```

pub use radiomics_learn::{
    Branch, Candidates, CovarianceDivisor, Forest, ForestAssessment, ForestModel, KernelPca, KernelPcaModel, Knn,
    KnnModel, Lda, LdaModel, Metric, Node, OverSampled, OverSampling, OverSamplingMethod, Pca, PcaModel, PruningRule,
    PruningStep, PruningTable, Search, SearchSpace, Target, Tree, TreeModel, Trial, Tuning, Vote,
    permutation_importance,
};
