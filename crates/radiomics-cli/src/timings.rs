//! The wall time of each stage, for `--timings`.

use std::cell::Cell;
use std::fmt;
use std::time::{Duration, Instant};

#[derive(Default)]
pub(crate) struct Timings {
    pub(crate) read: Stopwatch,
    pub(crate) compute: Stopwatch,
    pub(crate) write: Stopwatch,
}

#[derive(Default)]
pub(crate) struct Stopwatch(Cell<Duration>);

impl Stopwatch {
    /// Does the work and adds its wall time.
    pub(crate) fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(start.elapsed());
        result
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.0.get()
    }

    pub(crate) fn add(&self, spent: Duration) {
        self.0.set(self.0.get() + spent);
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [read, compute, write] =
            [&self.read, &self.compute, &self.write].map(|stage| stage.elapsed().as_secs_f64());
        write!(formatter, r#"{{"read_s": {read:.6}, "compute_s": {compute:.6}, "write_s": {write:.6}}}"#)
    }
}
