//! The `radiomics` command: arguments, progress and exit codes around the library.
//!
//! Results go to standard output and messages to standard error. Exit code 0 is full success, 1 is bad input or a
//! failed case, and 2 is bad usage.

mod cohort;
mod commands;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod image_folder;
mod inputs;
mod messages;
mod output;
mod render;
mod settings;
mod timings;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::commands::Command;
use crate::output::Output;
use crate::timings::Timings;

/// From scans and tumour outlines to IBSI-exact features and validated outcome models.
#[derive(Parser)]
#[command(name = "radiomics", version, after_help = "Start with `radiomics demo`.")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    output: Output,

    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", global = true, help_heading = "General")]
    jobs: Option<NonZeroUsize>,

    /// End standard error with the seconds spent reading, computing and writing, as JSON
    #[arg(long, global = true, help_heading = "General")]
    timings: bool,
}

/// What every command is given beside its own arguments.
struct Context {
    output: Output,
    timings: Timings,
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::tune();
    let line = Cli::command().get_matches();
    let Cli { command, output, jobs, timings: wants_timings } =
        Cli::from_arg_matches(&line).unwrap_or_else(|error| error.exit());
    let context = Context { output, timings: Timings::default() };
    let result = context.output.check(&line).and_then(|()| use_threads(jobs)).and_then(|()| command.run(&context));
    if let Some(error) = result.as_ref().err().filter(|error| !error.is::<messages::AlreadyReported>()) {
        messages::error(error);
    }
    if wants_timings {
        messages::note(&context.timings);
    }
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<clap::Error>() => ExitCode::from(2),
        Err(_) => ExitCode::FAILURE,
    }
}

/// The main thread joins the pool, so that `-j 1` starts no other.
fn use_threads(jobs: Option<NonZeroUsize>) -> anyhow::Result<()> {
    // Far more threads than cores would spend their time waking each other.
    const MOST_THREADS: usize = 512;
    let threads = jobs.map_or(0, |jobs| jobs.get().min(MOST_THREADS));
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?)
}
