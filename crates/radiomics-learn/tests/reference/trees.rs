use radiomics_learn::{Forest, PruningStep, Tree};
use radiomics_select::Selection;
use radiomics_stats::{Moments, Patients, auc};
use radiomics_test_support::numbers;
use serde_json::json;

use crate::{check, folds, golden, labelled, table};

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn regression_trees_and_their_pruning_match_rpart() {
    for case in golden("tree")["cases"].as_array().unwrap() {
        let (table, targets) =
            (table(if case["data"] == "hn1" { "hn1_raw" } else { "pbc" }, case), numbers(&case["y"]));
        let control = &case["control"];
        let settings = json!({"max_depth": control["maxdepth"], "min_split": control["minsplit"], "min_leaf": control["minbucket"], "complexity": control["cp"]});
        let tree: Tree = serde_json::from_value(settings).unwrap();
        let model = tree.fit(&table, &targets).unwrap();
        check(&model.predict(&table).unwrap(), &case["fitted"], 1e-9);

        // rpart lists the nodes depth first, taking the child with the lower mean first.
        let (nodes, expected, mut pending) = (model.nodes(), &case["nodes"], vec![(0, 1)]);
        assert_eq!(nodes.len(), numbers(&expected["id"]).len());
        for place in 0..nodes.len() {
            let (index, id) = pending.pop().unwrap();
            let node = nodes[index];
            let row = json!(["id", "n", "sse", "mean", "threshold"].map(|key| &expected[key][place]));
            check(
                &[
                    f64::from(id),
                    node.rows as f64,
                    node.squared_error,
                    node.mean,
                    node.branch.map_or(f64::NAN, |branch| branch.threshold),
                ],
                &row,
                1e-9,
            );
            let Some(branch) = node.branch else { continue };
            assert_eq!(expected["feature"][place], model.columns()[branch.column]);
            let below_first = nodes[branch.below].mean < nodes[branch.above].mean;
            assert_eq!(expected["below_goes_left"][place], below_first);
            let [left, right] = if below_first { [branch.below, branch.above] } else { [branch.above, branch.below] };
            pending.extend([(right, 2 * id + 1), (left, 2 * id)]);
        }

        // In fold 8 of the shallow tree, surface area and diameter cut the training rows alike. We take the earlier
        // column and rpart's rounding takes the area, so the area is put first there.
        let mut names = table.names().to_vec();
        names.sort_by_key(|name| !(tree.max_depth == 2 && name == "shape_SurfaceArea"));
        let steps = tree.cross_validate(&table.select(&names).unwrap(), &targets, &folds(case)).unwrap().steps;
        let column = |value: fn(&PruningStep) -> f64| steps.iter().map(value).collect::<Vec<_>>();
        check(&column(|step| step.complexity), &case["cp_table"]["CP"], 1e-9);
        check(&column(|step| step.splits as f64), &case["cp_table"]["nsplit"], 0.0);
        check(&column(|step| step.training_error), &case["cp_table"]["rel.error"], 1e-9);
        check(&column(|step| step.held_out_error), &case["cp_table"]["xerror"], 1e-9);
        check(&column(|step| step.standard_error), &case["cp_table"]["xstd"], 1e-9);
        for step in &steps {
            let pruned = Tree { complexity: step.complexity, ..tree }.fit(&table, &targets).unwrap();
            assert_eq!(pruned.nodes().len(), 2 * step.splits + 1);
        }
    }
}

#[test]
#[ignore = "needs RADIOMICS_TEST_DATA"]
fn forests_score_and_rank_as_ranger_and_scikit_learn_do() {
    let peers = [golden("forest"), golden("forest_sklearn")];
    for data in ["nodules", "hn1"] {
        let (table, classes) = labelled(data);
        let (mut areas, mut importance) = (Vec::new(), vec![0.0; table.names().len()]);
        for seed in 0..6 {
            let forest =
                Forest::default().assess(&table, &classes, &Patients::one_row_each(classes.len()), seed).unwrap();
            areas.push(auc(&forest.out_of_bag.into_iter().flatten().collect::<Vec<_>>(), &classes).unwrap());
            importance.iter_mut().zip(forest.model.importance()).for_each(|(sum, share)| *sum += share);
        }
        let (mean, top) = (Moments::of(&areas).mean, Selection::top(table.names(), &importance, 10).unwrap());
        for case in peers.iter().flat_map(|peer| peer["cases"].as_array().unwrap()).filter(|case| case["data"] == data)
        {
            let theirs = numbers(&case["oob_auc"]);
            assert!(theirs.iter().any(|&area| area < mean) && theirs.iter().any(|&area| area > mean), "{data}: {mean}");
            if let Some(names) = case["top_by_impurity"].as_array() {
                let shared = top.columns().iter().filter(|&name| names.iter().any(|other| other == name)).count();
                assert!(shared >= 7, "{data}: {top:?}");
            }
        }
    }
}
