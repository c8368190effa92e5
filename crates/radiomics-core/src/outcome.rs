/// How long a patient was followed, and whether follow-up ended with the event or was censored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outcome {
    time: f64,
    event: bool,
}

/// A follow-up time that is negative, infinite or not a number.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("a follow-up time is {0}; it must be finite and at least 0")]
pub struct InvalidTime(pub f64);

impl Outcome {
    /// Follow-up that ended at `time`, in any unit, with the event or without it.
    ///
    /// # Errors
    /// Fails unless `time` is finite and at least 0.
    pub fn new(time: f64, event: bool) -> Result<Self, InvalidTime> {
        // `abs` turns −0 into 0, so that equal times sort together.
        if time.is_finite() && time >= 0.0 { Ok(Self { time: time.abs(), event }) } else { Err(InvalidTime(time)) }
    }

    /// The length of follow-up.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Whether the event was seen.
    pub fn event(&self) -> bool {
        self.event
    }
}
