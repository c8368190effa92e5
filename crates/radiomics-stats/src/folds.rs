use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Patients, Rng, StatsError};

/// The rows to fit on and the rows to test on, each in ascending order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The held-out rows.
    pub test: Vec<usize>,
}

impl Split {
    /// Holds out about `test_fraction` of the patients of each stratum, such as a class or an event indicator.
    ///
    /// # Errors
    /// Fails unless there is a stratum for each row and both sides get a patient.
    pub fn stratified(
        strata: &[impl Ord],
        patients: &Patients,
        test_fraction: f64,
        seed: u64,
    ) -> Result<Self, StatsError> {
        StatsError::check_setting("test_fraction", test_fraction, 0.0..=1.0, "between 0 and 1")?;
        let held_out = |patients: usize| (patients as f64 * test_fraction).round();
        let positions = dealing_positions(strata, patients, &mut Rng::new(seed, 0))?;
        Self::by(positions.iter().map(|&position| held_out(position + 1) > held_out(position))).with_both_sides()
    }

    /// Trains on `training_count(stratum)` random patients of each stratum, and holds out the others.
    ///
    /// # Errors
    /// Fails unless there is a stratum for each row, each stratum has enough patients and both sides get one.
    pub fn with_counts<S: Ord>(
        strata: &[S],
        patients: &Patients,
        training_count: impl Fn(&S) -> usize,
        seed: u64,
    ) -> Result<Self, StatsError> {
        let mut held_out = vec![true; patients.count()];
        for (stratum, members) in shuffled_strata(strata, patients, &mut Rng::new(seed, 0))? {
            let count = training_count(stratum);
            StatsError::check_at_least("patients in a stratum", members.len(), count)?;
            members[..count].iter().for_each(|&patient| held_out[patient] = false);
        }
        Self::by(patients.numbers().iter().map(|&patient| held_out[patient])).with_both_sides()
    }

    fn by(held_out: impl Iterator<Item = bool>) -> Self {
        let mut split = Self { train: Vec::new(), test: Vec::new() };
        for (row, held_out) in held_out.enumerate() {
            if held_out { split.test.push(row) } else { split.train.push(row) }
        }
        split
    }

    fn with_both_sides(self) -> Result<Self, StatsError> {
        StatsError::check_at_least("training rows", self.train.len(), 1)?;
        StatsError::check_at_least("held-out rows", self.test.len(), 1)?;
        Ok(self)
    }
}

/// A division of the rows into two or more folds, none of them empty.
///
/// ```
/// # use radiomics_stats::{Folds, Patients, Rng};
/// let classes = [true, true, true, false, false, false];
/// let folds = Folds::stratified(&classes, &Patients::one_row_each(6), 3, &mut Rng::new(0, 0))?;
/// assert!(folds.splits().all(|split| split.test.iter().filter(|&&row| classes[row]).count() == 1));
/// # Ok::<(), radiomics_stats::StatsError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folds {
    of_row: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Deals the patients of each stratum to `count` folds in turn, so that folds differ by at most one patient, both
    /// overall and within each stratum. A patient whose rows differ belongs to the greatest of their strata.
    ///
    /// # Errors
    /// Fails unless there is a stratum for each row, at least two folds, and a patient for each fold.
    pub fn stratified(
        strata: &[impl Ord],
        patients: &Patients,
        count: usize,
        rng: &mut Rng,
    ) -> Result<Self, StatsError> {
        StatsError::check_at_least("folds", count, 2)?;
        StatsError::check_at_least("patients for this number of folds", patients.count(), count)?;
        let of_row = dealing_positions(strata, patients, rng)?.iter().map(|position| position % count).collect();
        Ok(Self { of_row, count })
    }

    /// The folds that a label for each row gives, in the labels' order.
    ///
    /// # Errors
    /// Fails for fewer than two distinct labels.
    pub fn from_labels(labels: &[impl Ord]) -> Result<Self, StatsError> {
        let mut distinct: Vec<_> = labels.iter().collect();
        distinct.sort_unstable();
        distinct.dedup();
        StatsError::check_at_least("folds", distinct.len(), 2)?;
        let of_row = labels.iter().map(|label| distinct.partition_point(|&other| other < label)).collect();
        Ok(Self { of_row, count: distinct.len() })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The fold of each row, from 0.
    pub fn numbers(&self) -> &[usize] {
        &self.of_row
    }

    /// One split for each fold, holding that fold out.
    pub fn splits(&self) -> impl ExactSizeIterator<Item = Split> {
        (0..self.count).map(|held_out| Split::by(self.of_row.iter().map(|&fold| fold == held_out)))
    }
}

/// Repeated, stratified cross-validation. The default is one round of five folds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CrossValidation {
    /// The number of folds.
    pub folds: usize,
    /// How many times the folds are drawn.
    pub repeats: usize,
}

impl Default for CrossValidation {
    fn default() -> Self {
        Self { folds: 5, repeats: 1 }
    }
}

impl CrossValidation {
    /// The most repeats allowed.
    pub const MAX_REPEATS: usize = 10_000;

    /// The folds of each repeat.
    ///
    /// # Errors
    /// Fails as [`Folds::stratified`] does, and for no repeats or too many.
    pub fn draw(&self, strata: &[impl Ord], patients: &Patients, seed: u64) -> Result<Vec<Folds>, StatsError> {
        StatsError::check_at_least("repeats", self.repeats, 1)?;
        StatsError::check_at_most("repeats", self.repeats, Self::MAX_REPEATS)?;
        (0..self.repeats)
            .map(|repeat| Folds::stratified(strata, patients, self.folds, &mut Rng::new(seed, repeat)))
            .collect()
    }
}

/// The patients of each stratum, in random order.
fn shuffled_strata<'a, S: Ord>(
    strata: &'a [S],
    patients: &Patients,
    rng: &mut Rng,
) -> Result<BTreeMap<&'a S, Vec<usize>>, StatsError> {
    StatsError::check_length("strata", strata.len(), patients.row_count())?;
    let mut members = BTreeMap::<_, Vec<usize>>::new();
    for (patient, stratum) in patients.rows().filter_map(|rows| rows.iter().map(|&row| &strata[row]).max()).enumerate()
    {
        members.entry(stratum).or_default().push(patient);
    }
    members.values_mut().for_each(|members| rng.shuffle(members));
    Ok(members)
}

/// For each row, its patient's place when the shuffled strata are laid end to end.
fn dealing_positions(strata: &[impl Ord], patients: &Patients, rng: &mut Rng) -> Result<Vec<usize>, StatsError> {
    let mut positions = vec![0; patients.count()];
    for (position, patient) in shuffled_strata(strata, patients, rng)?.into_values().flatten().enumerate() {
        positions[patient] = position;
    }
    Ok(patients.numbers().iter().map(|&patient| positions[patient]).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{prop, prop_assert, proptest};

    use super::*;

    proptest! {
        #![proptest_config(radiomics_test_support::seeded(64))]

        #[test]
        fn folds_keep_patients_whole_and_strata_even(ids in prop::collection::vec(0..40_usize, 30..90), count in 2..6_usize) {
            let strata: Vec<usize> = ids.iter().map(|id| id % 3).collect();
            let patients = Patients::from_ids(&ids);
            let folds = Folds::stratified(&strata, &patients, count, &mut Rng::new(1, 0)).unwrap();
            let mut sizes = vec![vec![0; count]; 3];
            for rows in patients.rows() {
                prop_assert!(rows.iter().all(|&row| folds.numbers()[row] == folds.numbers()[rows[0]]));
                sizes[strata[rows[0]]][folds.numbers()[rows[0]]] += 1;
            }
            prop_assert!(sizes.iter().all(|sizes| sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1));
        }
    }

    #[test]
    fn splits_take_the_share_or_count_asked_of_each_stratum() {
        let classes: Vec<bool> = (0..50).map(|row| row < 10).collect();
        let patients = Patients::one_row_each(50);
        let positives = |rows: &[usize]| rows.iter().filter(|&&row| classes[row]).count();
        let split = Split::stratified(&classes, &patients, 0.2, 0).unwrap();
        assert_eq!((split.test.len(), positives(&split.test)), (10, 2));
        let split = Split::with_counts(&classes, &patients, |&class| if class { 7 } else { 9 }, 0).unwrap();
        assert_eq!((split.train.len(), positives(&split.train)), (16, 7));
        assert!(Split::with_counts(&classes, &patients, |_| 11, 0).is_err());
        assert!(Split::stratified(&classes, &patients, 0.0, 0).is_err());
    }
}
