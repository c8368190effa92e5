use serde::Serialize;

use crate::timeline::{Moment, Timeline, places_of, sort_key};

/// The pairs of rows behind a C-index. With weights, each counts as the product of its weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pairs {
    /// The earlier event has the higher score.
    pub concordant: f64,
    /// The earlier event has the lower score.
    pub discordant: f64,
    /// The scores are equal. These count half.
    pub tied_score: f64,
    /// Two events at one time, with different scores. These are not comparable.
    pub tied_time: f64,
    /// Two events at one time, with equal scores. These are not comparable.
    pub tied_both: f64,
}

impl Pairs {
    pub(crate) fn comparable(&self) -> f64 {
        self.concordant + self.discordant + self.tied_score
    }

    pub(crate) fn c_index(&self) -> Option<f64> {
        (self.comparable() > 0.0).then(|| (self.concordant + self.tied_score / 2.0) / self.comparable())
    }
}

/// The rank of the score at each place within its stratum, from 0, with equal scores sharing a rank.
pub(crate) fn ranks(timeline: &Timeline, scores: &[f64]) -> Vec<u32> {
    let key = |(place, &row): (usize, &usize)| (sort_key(scores[row]), place as u32);
    let mut keys: Vec<(u64, u32)> = timeline.order.iter().enumerate().map(key).collect();
    let mut ranks = vec![0; keys.len()];
    for stratum in timeline.strata() {
        let keys = &mut keys[places_of(stratum)];
        keys.sort_unstable_by_key(|&(score, _)| score);
        for (tied, rank) in keys.chunk_by(|a, b| a.0 == b.0).zip(0..) {
            tied.iter().for_each(|&(_, place)| ranks[place as usize] = rank);
        }
    }
    ranks
}

/// Weights by rank, in a Fenwick tree: adding one and summing those below a rank both take logarithmic time.
struct Tally {
    tree: Vec<f64>,
    at: Vec<f64>,
    total: f64,
}

impl Tally {
    fn new(ranks: usize) -> Self {
        Self { tree: vec![0.0; ranks + 1], at: vec![0.0; ranks], total: 0.0 }
    }

    fn add(&mut self, rank: u32, weight: f64) {
        self.total += weight;
        self.at[rank as usize] += weight;
        let mut node = rank as usize + 1;
        while let Some(sum) = self.tree.get_mut(node) {
            *sum += weight;
            node += node.isolate_lowest_one();
        }
    }

    /// The weight below, at and above a rank.
    fn around(&self, rank: u32) -> [f64; 3] {
        let (mut node, mut below, at) = (rank as usize, 0.0, self.at[rank as usize]);
        while node > 0 {
            below += self.tree[node];
            node &= node - 1;
        }
        [below, at, (self.total - below - at).max(0.0)]
    }
}

/// One stratum, ready to have its pairs counted. `ranks` and `weights` are by place.
pub(crate) struct Stratum<'a> {
    pub(crate) moments: &'a [Moment],
    /// For each moment, the weight of a pair whose earlier event falls there.
    pub(crate) time_weights: Vec<f64>,
    pub(crate) ranks: &'a [u32],
    pub(crate) weights: &'a [f64],
}

impl Stratum<'_> {
    fn timed_moments(&self) -> impl DoubleEndedIterator<Item = (&Moment, f64)> {
        self.moments.iter().zip(self.time_weights.iter().copied())
    }

    /// Adds the stratum's pairs to `pairs`, and tells `credit` each event's place with the weight of the later rows
    /// that it outranks (ties counting half) and of all the later rows.
    pub(crate) fn count(&self, pairs: &mut Pairs, mut credit: impl FnMut(usize, f64, f64)) {
        let mut later = Tally::new(places_of(self.moments).len());
        let mut tied_later = Vec::new();
        for (moment, time_weight) in self.timed_moments().rev() {
            moment.censored().for_each(|place| later.add(self.ranks[place], self.weights[place]));
            tied_later.clear();
            for place in moment.events() {
                let [below, at, above] = later.around(self.ranks[place]);
                let weight = time_weight * self.weights[place];
                pairs.concordant += weight * below;
                pairs.tied_score += weight * at;
                pairs.discordant += weight * above;
                credit(place, time_weight * (below + at / 2.0), time_weight * later.total);
                tied_later.push(at);
            }
            let mut simultaneous = 0.0;
            for (place, tied_later) in moment.events().zip(&tied_later) {
                let (rank, weight) = (self.ranks[place], self.weights[place]);
                let tied_both = later.at[rank as usize] - tied_later;
                pairs.tied_both += time_weight * weight * tied_both;
                pairs.tied_time += time_weight * weight * (simultaneous - tied_both).max(0.0);
                simultaneous += weight;
                later.add(rank, weight);
            }
        }
    }

    /// Tells `credit` each row's place with the weight of the earlier events that outrank it (ties counting half) and
    /// of all the earlier events.
    pub(crate) fn look_back(&self, mut credit: impl FnMut(usize, f64, f64)) {
        let mut earlier = Tally::new(places_of(self.moments).len());
        let mut look = |earlier: &Tally, place: usize| {
            let [_, at, above] = earlier.around(self.ranks[place]);
            credit(place, above + at / 2.0, earlier.total);
        };
        for (moment, time_weight) in self.timed_moments() {
            moment.events().for_each(|place| look(&earlier, place));
            moment.events().for_each(|place| earlier.add(self.ranks[place], time_weight * self.weights[place]));
            moment.censored().for_each(|place| look(&earlier, place));
        }
    }
}
