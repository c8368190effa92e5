//! Shape and intensity features.
