//! Whole studies: a recipe is fitted on training patients, judged on held-out ones, and saved as a model.
//!
//! ```no_run
//! use radiomics::extract::{Cohort, CohortRun, Settings};
//! use radiomics::study::{Columns, Recipe, Study};
//!
//! let study = Study::new(Recipe::named("lasso")?, Columns::survival("time", "status"));
//! let data = study.extract(&Cohort::read("cohort.csv")?, Settings::default(), CohortRun::default())?;
//! let findings = study.run(&data)?;
//! println!("held-out C-index {}", findings.results.held_out.interval());
//! findings.write("out")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A recipe can be built in code, with steps of your own. They too see nothing but training rows.
//!
//! ```
//! use radiomics::study::steps::{CustomStep, Fit, Regression, Step, Training};
//! use radiomics::study::{Columns, Dataset, Recipe, Study, StudyError};
//! use radiomics::table::{Column, Table};
//!
//! #[derive(Debug)]
//! struct FirstColumn;
//!
//! impl CustomStep for FirstColumn {
//!     fn name(&self) -> &str {
//!         "first column"
//!     }
//!
//!     fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
//!         Ok(Fit::select(training.features().names().first()))
//!     }
//! }
//!
//! let numbers = |name, value: fn(u32) -> u32| Column::numbers(name, (0..60).map(|row| value(row).into()));
//! let data = Dataset::from(Table::new([
//!     numbers("grade", |row| row % 2),
//!     numbers("stat_mean", |row| row % 2 * 4 + row % 5),
//!     numbers("stat_var", |row| row % 7),
//! ])?);
//! let recipe = Recipe::new("mine", [Step::custom(FirstColumn), Step::Regression(Regression::default())]);
//! let findings = Study::new(recipe, Columns::class("grade")).run(&data)?;
//! assert!(findings.results.held_out.lower > 0.9);
//! assert_eq!(findings.model.features(), ["stat_mean"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_study::{
    Branch, ChecklistItem, CohortSize, Columns, Dataset, Difference, Exclusion, Findings, Flow, LeftOut, Methods,
    Metric, Model, OutcomeKind, Performance, Perturbation, Predictions, Recipe, Results, Study, StudyError, Validation,
    regression_terms,
};

/// The steps that recipes are made of, and how to write one of your own.
pub mod steps {
    pub use radiomics_study::steps::{
        BackwardSelection, Clinical, Components, CustomStep, CutOff, Fit, ForestRanking, ForestStep, ForestTuning,
        Keep, Lasso, MrmrFrequency, Penalty, Prune, Regression, Robustness, Screen, Step, Target, Training, Transform,
        TreeStep,
    };
}

/// The tables and figures of a study, as data.
pub mod exhibit {
    pub use radiomics_study::exhibit::{
        Axis, AxisTick, Bar, Bars, Basis, BoxPlot, BoxPlots, Confusion, Content, Curves, Exhibit, HeatMap, IntervalRow,
        Intervals, Line, Mark, Nomogram, NomogramAxis, Overlay, Point, Series, SurvivalCurve, SurvivalCurves, TreeNode,
    };
}
