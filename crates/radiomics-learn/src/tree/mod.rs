//! Trees and forests, which share one way of growing a tree.
//!
//! A class is a target of 0 or 1. Its Gini impurity is then twice its variance, so the split with the least squared
//! error is also the one with the least impurity, and a leaf's mean is its probability.

mod forest;
mod grow;
mod prune;
mod routes;
mod shared;
mod single;
mod sweep;

pub use forest::{Candidates, Forest, ForestAssessment, ForestModel};
pub use grow::{Branch, Node};
pub use prune::{PruningRule, PruningStep, PruningTable};
pub use single::{Tree, TreeModel};
