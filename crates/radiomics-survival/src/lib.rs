//! Cox regression, Kaplan-Meier curves, rank tests and concordance.
