//! Everything that goes to standard error.

use std::fmt::Display;
use std::io::Write;

use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressStyle};

/// Writes a line, without the codes by which a file's text could steer the terminal. A closed standard error is no
/// reason to stop the work.
pub(crate) fn note(message: impl Display) {
    let message = message.to_string().replace(|character: char| character.is_control() && character != '\n', " ");
    let _ = writeln!(std::io::stderr(), "{message}");
}

pub(crate) fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Writes an error with those of its causes that its own message does not already give.
pub(crate) fn error(error: &anyhow::Error) {
    let causes = error.chain().map(ToString::to_string);
    let message = causes.reduce(|all, cause| if all.contains(&cause) { all } else { format!("{all}: {cause}") });
    note(format_args!("error: {}", message.unwrap_or_default().trim_start_matches("error: ").trim_end()));
}

/// A failure whose causes have been written one by one.
#[derive(Debug, thiserror::Error)]
#[error("see above")]
pub(crate) struct AlreadyReported;

/// An error in how the command was called that clap cannot see by itself. It gives exit code 2.
pub(crate) fn usage(message: impl Display) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, message).into()
}

/// A bar that counts to `total`, shown only on a terminal.
pub(crate) fn progress_bar(total: usize, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())).with_message(unit)
}
