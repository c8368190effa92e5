//! Hypothesis tests, logistic regression, ROC analysis and resampling for radiomics.
