//! Image filters.
