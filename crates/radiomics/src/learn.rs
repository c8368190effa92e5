//! Classifiers and projections.
