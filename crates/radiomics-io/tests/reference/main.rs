//! The readers against files with known answers.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests")]

mod cases;
