//! Feature selection: variance threshold, correlation pruning, mRMR and LASSO.
