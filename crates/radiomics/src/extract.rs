//! Features of a case or a cohort, from settings.
