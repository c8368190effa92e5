//! Discriminant analysis, neighbours, trees, forests and PCA for radiomics.
//!
//! Each learner is a settings type whose `fit` returns a separate, immutable model. Models find their columns by name,
//! and can be stored and reloaded with serde.

mod input;
mod kernel_pca;
mod knn;
mod knn_scorer;
mod lda;
mod over_sampling;
mod pca;
mod permutation;
mod spectrum;
mod tree;
mod tuning;

pub use input::Target;
pub use kernel_pca::{KernelPca, KernelPcaModel};
pub use knn::{Knn, KnnModel, Vote};
pub use knn_scorer::{KnnScorer, Metric};
pub use lda::{CovarianceDivisor, Lda, LdaModel};
pub use over_sampling::{OverSampled, OverSampling, OverSamplingMethod};
pub use pca::{Pca, PcaModel};
pub use permutation::permutation_importance;
pub use tree::{
    Branch, Candidates, Forest, ForestAssessment, ForestModel, Node, PruningRule, PruningStep, PruningTable, Tree,
    TreeModel,
};
pub use tuning::{Search, SearchSpace, Trial, Tuning};
