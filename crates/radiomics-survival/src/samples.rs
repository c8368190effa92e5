//! Inputs for the unit tests.

use proptest::prelude::{Strategy, any, prop};
use radiomics_core::Outcome;

/// A patient whose time and covariate often tie with another's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row {
    pub(crate) time: f64,
    pub(crate) event: bool,
    pub(crate) stratum: u8,
    pub(crate) weight: f64,
    pub(crate) x: f64,
}

pub(crate) fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (0..8_u8, any::<bool>(), 0..3_u8, 1..6_u8, -4..5_i8).prop_map(|(time, event, stratum, weight, x)| Row {
        time: f64::from(time),
        event,
        stratum,
        weight: f64::from(weight) / 2.0,
        x: f64::from(x) / 4.0,
    });
    prop::collection::vec(row, 2..30)
}

pub(crate) fn column(rows: &[Row], value: impl Fn(&Row) -> f64) -> Vec<f64> {
    rows.iter().map(value).collect()
}

pub(crate) fn outcomes_of(rows: &[Row]) -> Vec<Outcome> {
    rows.iter().map(|row| Outcome::new(row.time, row.event).unwrap()).collect()
}

/// Events at the positive times, and censorings at the negative ones.
pub(crate) fn follow_up(times: &[f64]) -> Vec<Outcome> {
    times.iter().map(|&time| Outcome::new(time.abs(), time > 0.0).unwrap()).collect()
}
