//! Many forests from one set of trees, for tuning.

use std::collections::BTreeMap;

use ndarray::{ArrayView1, ArrayView2};
use radiomics_core::FeatureTable;
use radiomics_stats::{Patients, StatsError};
use rayon::prelude::*;

use super::forest::{Training, in_batches};
use super::{Forest, Node};
use crate::Target;
use crate::input::named_values;

impl Forest {
    /// What each of `forests`, fitted on `table`, predicts for the rows of `new`: exactly what [`Forest::fit`] and
    /// [`ForestModel::predict`](crate::ForestModel::predict) give, but forests that differ only in `trees`, `max_depth`
    /// and `min_split` share their trees. Use it with [`SearchSpace::search_together`](crate::SearchSpace::search_together).
    ///
    /// # Errors
    /// Fails as those two do.
    pub fn predict_each(
        forests: &[Self],
        table: &FeatureTable,
        targets: &[impl Target],
        patients: &Patients,
        seed: u64,
        new: &FeatureTable,
    ) -> Result<Vec<Vec<f64>>, StatsError> {
        forests.iter().try_for_each(Self::check)?;
        let (training, rows) = (Training::new(table, targets, patients, seed)?, named_values(new, table.names())?);
        let mut families = BTreeMap::<_, Vec<Member>>::new();
        for (position, &forest) in forests.iter().enumerate() {
            let kind = (forest.candidates.among(table.names().len()), forest.min_leaf, forest.bootstrap);
            families.entry(kind).or_default().push(Member { position, forest, sums: vec![0.0; rows.nrows()] });
        }
        families.par_iter_mut().for_each(|(_, family)| add_predictions(family, &training, rows.view()));
        let mut members: Vec<Member> = families.into_values().flatten().collect();
        members.sort_unstable_by_key(|member| member.position);
        Ok(members
            .iter()
            .map(|member| member.sums.iter().map(|sum| sum / member.forest.trees as f64).collect())
            .collect())
    }

    /// The smallest forest of which this and `other`, of the same family, are both parts.
    fn covering(self, other: Self) -> Self {
        Self {
            trees: self.trees.max(other.trees),
            max_depth: self.max_depth.zip(other.max_depth).map(|(own, other)| own.max(other)),
            min_split: self.min_split.min(other.min_split),
            ..self
        }
    }
}

struct Member {
    position: usize,
    forest: Forest,
    /// The sum of its trees' predictions, for each row.
    sums: Vec<f64>,
}

fn add_predictions(family: &mut [Member], training: &Training<'_>, rows: ArrayView2<'_, f64>) {
    let Some(largest) = family.iter().map(|member| member.forest).reduce(Forest::covering) else { return };
    let mut path = Vec::new();
    for (tree, nodes) in in_batches(largest.trees, |tree| training.grow(&largest, tree)).enumerate() {
        for (index, row) in rows.outer_iter().enumerate() {
            path.clear();
            path.extend(descend(&nodes, row));
            for Member { forest, sums, .. } in family.iter_mut().filter(|member| tree < member.forest.trees) {
                let limits = forest.limits();
                // Nodes shrink on the way down, so those that the limits leave unsplit are the last few.
                let splits = (0..path.len() - 1).rfind(|&depth| limits.allow(&path[depth], depth));
                sums[index] += path[splits.map_or(0, |depth| depth + 1)].mean;
            }
        }
    }
}

/// The nodes that a row passes, from the root to its leaf.
fn descend(nodes: &[Node], row: ArrayView1<'_, f64>) -> impl Iterator<Item = Node> {
    std::iter::successors(nodes.first().copied(), move |node| {
        node.branch.map(|branch| nodes[if row[branch.column] < branch.threshold { branch.below } else { branch.above }])
    })
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use radiomics_stats::Rng;

    use super::*;
    use crate::Candidates;

    #[test]
    fn shared_trees_predict_exactly_what_separate_forests_do() {
        let mut rng = Rng::new(0, 0);
        let [table, new] = [70, 20].map(|rows| {
            FeatureTable::new(["a", "b", "c", "d"], Array2::from_shape_simple_fn((rows, 4), || rng.normal())).unwrap()
        });
        let (targets, patients) =
            (Vec::from_iter((0..70).map(|_| rng.normal())), Patients::from_ids((0..70).map(|row| row / 2)));
        let forests = [(); 60].map(|()| Forest {
            trees: 1 + rng.below(9),
            candidates: [Candidates::Sqrt, Candidates::All][rng.below(2)],
            max_depth: Some(rng.below(9)).filter(|&depth| depth < 7),
            min_split: rng.below(20),
            min_leaf: 1 + 2 * rng.below(2),
            bootstrap: rng.below(2) == 0,
        });
        let separate = forests.map(|forest| forest.fit(&table, &targets, &patients, 5).unwrap().predict(&new).unwrap());
        assert_eq!(Forest::predict_each(&forests, &table, &targets, &patients, 5, &new).unwrap(), separate);
    }
}
