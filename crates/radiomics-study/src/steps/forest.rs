//! Steps built on random forests.

use radiomics_core::{Cell, FeatureTable, Table};
use radiomics_learn::{Candidates, Forest, KernelPca, Search, SearchSpace, Trial, Tuning};
use radiomics_select::Selection;
use radiomics_stats::{Patients, StatsError, auc};
use serde::{Deserialize, Serialize};

use super::{Fit, Training, regression, select};
use crate::StudyError;
use crate::exhibit::{Axis, Content, Curves, Exhibit, Line, Mark, Point, Series};
use crate::model::{Scorer, Stage};
use crate::sample::pick;

const GUIDED: &str = "These scores guided the choice, so they overstate how well it does.";

/// Keeps the columns that lower a random forest's impurity most. For survival the forest is grown on the martingale
/// residuals of a Cox model of the clinical columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForestRanking {
    /// How many columns to keep; 100 by default.
    pub count: usize,
    /// The forest. Its leaves need never hold more than a fifth of the rows.
    pub forest: Forest,
}

impl Default for ForestRanking {
    fn default() -> Self {
        Self { count: 100, forest: Forest::default() }
    }
}

impl ForestRanking {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let response = regression::tree_response(training)?;
        let forest = Forest { min_leaf: self.forest.min_leaf.min((response.len() / 5).max(1)), ..self.forest };
        let model = forest.fit(training.features(), &response, training.patients(), training.seed)?;
        let selection = Selection::top(model.columns(), model.importance(), self.count)?;
        let caption = format!("Each feature's share of the fall in impurity over {} trees.", forest.trees);
        let exhibit = select::ranking("Importance of the features", caption, Axis::new("Importance"), &selection);
        Ok(Fit::from(selection).with_exhibit(exhibit))
    }
}

/// A random forest for a class, whose score is the trees' mean probability.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForestStep {
    /// The forest's settings, or those that tuning starts from.
    pub forest: Forest,
    /// The settings to try in cross-validation, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<ForestTuning>,
}

/// The values that a forest's settings may take, judged by cross-validated AUC. An empty list leaves a setting alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ForestTuning {
    /// Which combinations are tried.
    pub search: Search,
    /// The number of folds; 5 by default.
    pub folds: usize,
    /// Numbers of trees.
    pub trees: Vec<usize>,
    /// Depths, with 0 for no limit.
    pub max_depth: Vec<usize>,
    /// Fewest rows in a node that is split.
    pub min_split: Vec<usize>,
    /// Fewest rows in a leaf.
    pub min_leaf: Vec<usize>,
    /// Columns tried at each split.
    pub candidates: Vec<Candidates>,
    /// Whether trees see bootstrap samples.
    pub bootstrap: Vec<bool>,
}

impl Default for ForestTuning {
    fn default() -> Self {
        Self {
            search: Search::default(),
            folds: 5,
            trees: Vec::new(),
            max_depth: Vec::new(),
            min_split: Vec::new(),
            min_leaf: Vec::new(),
            candidates: Vec::new(),
            bootstrap: Vec::new(),
        }
    }
}

impl ForestStep {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let tuned = self.tuning.as_ref().map(|tuning| tuning.search(self.forest, training)).transpose()?;
        let forest = tuned.as_ref().map_or(self.forest, |tuned| tuned.best);
        let model = forest.fit(training.features(), &training.target.events(), training.patients(), training.seed)?;
        let exhibits = tuned.as_ref().map(tuning_exhibits).transpose()?.unwrap_or_default();
        Ok(Fit { exhibits, ..Scorer::Forest(model).into() })
    }
}

impl ForestTuning {
    fn search(&self, start: Forest, training: &Training<'_>) -> Result<Tuning<Forest>, StudyError> {
        fn vary<V: Clone + Send + Sync + 'static>(
            space: SearchSpace<Forest>,
            name: &str,
            values: &[V],
            set: fn(&mut Forest, V),
        ) -> SearchSpace<Forest> {
            if values.is_empty() { space } else { space.vary(name, values.to_vec(), set) }
        }
        let space = vary(SearchSpace::new(start), "trees", &self.trees, |forest, trees| forest.trees = trees);
        let space =
            vary(space, "max_depth", &self.max_depth, |forest, depth| forest.max_depth = (depth > 0).then_some(depth));
        let space = vary(space, "min_split", &self.min_split, |forest, rows| forest.min_split = rows);
        let space = vary(space, "min_leaf", &self.min_leaf, |forest, rows| forest.min_leaf = rows);
        let space = vary(space, "candidates", &self.candidates, |forest, candidates| forest.candidates = candidates);
        let space = vary(space, "bootstrap", &self.bootstrap, |forest, bootstrap| forest.bootstrap = bootstrap);
        let folds = Fold::all(training, self.folds)?;
        let mean_aucs = |forests: &[Forest]| {
            let mut means = vec![0.0; forests.len()];
            for Fold { tables: [train, test], classes, patients } in &folds {
                let predictions = Forest::predict_each(forests, train, &classes[0], patients, training.seed, test)?;
                for (mean, scores) in means.iter_mut().zip(predictions) {
                    *mean += auc(&scores, &classes[1])? / folds.len() as f64;
                }
            }
            Ok(means)
        };
        Ok(space.search_together(self.search, training.seed, mean_aucs)?)
    }
}

/// An inner fold: its training part, then its test part.
struct Fold {
    tables: [FeatureTable; 2],
    classes: [Vec<bool>; 2],
    patients: Patients,
}

impl Fold {
    fn all(training: &Training<'_>, count: usize) -> Result<Vec<Self>, StudyError> {
        let (features, classes) = (training.features(), training.target.events());
        let fold = |split: radiomics_stats::Split| {
            Ok(Self {
                tables: [features.rows(&split.train)?, features.rows(&split.test)?],
                classes: [pick(&classes, &split.train), pick(&classes, &split.test)],
                patients: training.patients().of_rows(&split.train)?,
            })
        };
        training.folds(count)?.splits().map(fold).collect()
    }
}

fn tuning_exhibits(tuned: &Tuning<Forest>) -> Result<Vec<Exhibit>, StudyError> {
    const LISTED: usize = 10;
    let trials = tuned.trials.iter().enumerate();
    let series = trials.map(|(index, trial)| (trial.varied.as_deref(), Point::new(index as f64 + 1.0, trial.score)));
    let series = series.collect::<Vec<_>>();
    let series = series.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let (label, line) = run[0].0.map_or(("settings tried", Line::Scatter), |setting| (setting, Line::Markers));
        Series::new(label, line, run.iter().map(|(_, point)| *point))
    });
    let chosen = tuned.trials.iter().position(|trial| trial.settings == tuned.best);
    let curves = Curves {
        x: Axis::new("Trial"),
        y: Axis::new("Cross-validated AUC"),
        series: series.collect(),
        marks: Vec::from_iter(chosen.map(|index| Mark { label: "chosen".to_owned(), at: index as f64 + 1.0 })),
    };

    let mut best: Vec<&Trial<Forest>> = tuned.trials.iter().collect();
    best.sort_by(|a, b| b.score.total_cmp(&a.score));
    best.dedup_by_key(|trial| trial.settings);
    let rows = best.iter().take(LISTED).map(|Trial { settings, score, .. }| {
        let candidates = serde_json::to_string(&settings.candidates).unwrap_or_default().replace('"', "");
        let sizes = [Some(settings.trees), settings.max_depth, Some(settings.min_split), Some(settings.min_leaf)];
        sizes.map(Cell::from).into_iter().chain([
            candidates.into(),
            settings.bootstrap.to_string().into(),
            (*score).into(),
        ])
    });
    let table =
        Table::from_rows(["Trees", "Depth", "Least split", "Least leaf", "Candidates", "Bootstrap", "AUC"], rows)?;
    Ok(vec![
        Exhibit::new("Tuning of the forest", GUIDED, Content::Curves(curves)),
        Exhibit::new(
            "Best settings of the forest",
            format!("An empty depth is unlimited. {GUIDED}"),
            Content::Table(table),
        ),
    ])
}

/// Kernel principal components. Of several counts, that with which a forest has the best cross-validated AUC is taken;
/// the kernel is fitted again in each fold.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Components {
    /// The numbers of components to try; 10 by default. The training rows span at most one fewer than they number.
    pub counts: Vec<usize>,
    /// The kernel's γ; one over the number of columns by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gamma: Option<f64>,
    /// The number of folds; 3 by default.
    pub folds: usize,
    /// The trees of the forest that judges; 100 by default.
    pub trees: usize,
}

impl Default for Components {
    fn default() -> Self {
        Self { counts: vec![10], gamma: None, folds: 3, trees: 100 }
    }
}

impl Components {
    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        StatsError::check_at_least("counts of components", self.counts.len(), 1)?;
        let most = self.counts.iter().copied().max().unwrap_or_default();
        let model = KernelPca { components: most, gamma: self.gamma }.fit(training.features())?;
        let spanned = model.eigenvalues().len();
        let mut fit = if self.counts.len() == 1 {
            Fit::from(Stage::KernelPca(model))
        } else {
            let tuned = self.search(most, training)?;
            let points = tuned.trials.iter().map(|trial| Point::new(trial.settings as f64, trial.score));
            let curves = Curves {
                x: Axis::new("Components"),
                y: Axis::new("Cross-validated AUC"),
                series: vec![Series::new("random forest", Line::Markers, points)],
                marks: vec![Mark { label: "chosen".to_owned(), at: tuned.best as f64 }],
            };
            let exhibit = Exhibit::new("Choice of the number of components", GUIDED, Content::Curves(curves));
            Fit::from(Stage::KernelPca(model.truncated(tuned.best))).with_exhibit(exhibit)
        };
        fit.warnings
            .extend((spanned < most).then(|| format!("the training rows span {spanned} components, not {most}")));
        Ok(fit)
    }

    fn search(&self, most: usize, training: &Training<'_>) -> Result<Tuning<usize>, StudyError> {
        let mut folds = Fold::all(training, self.folds)?;
        for Fold { tables, .. } in &mut folds {
            let model = KernelPca { components: most, gamma: self.gamma }.fit(&tables[0])?;
            *tables = [model.apply(&tables[0])?, model.apply(&tables[1])?];
        }
        let spanned = folds.iter().map(|fold| fold.tables[0].names().len()).min().unwrap_or_default();
        let mut counts: Vec<usize> = self.counts.iter().map(|&count| count.min(spanned)).collect();
        counts.sort_unstable();
        counts.dedup();
        let forest = Forest { trees: self.trees, ..Forest::default() };
        let space = SearchSpace::new(0).vary("counts", counts, |count, value| *count = value);
        Ok(space.search(Search::Grid, training.seed, |&count| {
            let first = |table: &FeatureTable| table.select(&table.names()[..count]);
            let of_fold = |Fold { tables: [train, test], classes, patients }: &Fold| {
                auc(&forest.fit(&first(train)?, &classes[0], patients, training.seed)?.predict(test)?, &classes[1])
            };
            Ok(folds.iter().map(of_fold).sum::<Result<f64, _>>()? / folds.len() as f64)
        })?)
    }
}
