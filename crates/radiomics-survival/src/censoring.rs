use serde::{Deserialize, Serialize};

use crate::timeline::{Moment, places_of};

/// Where an event reads its chance `G` of not being censored, by whose inverse it is weighted.
///
/// The two differ only when an event and a censoring share a time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CensoringWeight {
    /// Just before its time, as R does.
    #[default]
    BeforeEvent,
    /// At its time, as scikit-survival does.
    AtEvent,
}

impl CensoringWeight {
    /// `1/G` for the events of a moment that has `G` just before and after it; 0 where `G` is.
    pub(crate) fn of_event(self, [before, after]: [f64; 2]) -> f64 {
        let uncensored = if self == Self::BeforeEvent { before } else { after };
        if uncensored > 0.0 { uncensored.recip() } else { 0.0 }
    }
}

/// The Kaplan-Meier chance of not being censored, just before and after each moment of a stratum.
pub(crate) fn uncensored(moments: &[Moment], weights: &[f64]) -> Vec<[f64; 2]> {
    let mut remaining: f64 = weights[places_of(moments)].iter().sum();
    let mut chance = 1.0;
    let around = |moment: &Moment| {
        // Events come first, so they are no longer there to be censored.
        remaining -= weights[moment.events()].iter().sum::<f64>();
        let (before, censored) = (chance, weights[moment.censored()].iter().sum::<f64>());
        if censored > 0.0 {
            chance *= 1.0 - censored / remaining.max(censored);
        }
        remaining -= censored;
        [before, chance]
    };
    moments.iter().map(around).collect()
}
