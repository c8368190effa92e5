//! Radiomic feature extraction from settings, for one case or a cohort.
