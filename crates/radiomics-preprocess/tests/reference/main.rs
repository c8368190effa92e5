//! Preprocessing against third-party reference data.

#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests fail by panicking")]

mod resample;
