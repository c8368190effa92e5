//! General statistics.
