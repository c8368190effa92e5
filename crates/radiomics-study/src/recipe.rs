//! Recipes: what a study does, as a list of steps.

use std::path::Path;

use radiomics_stats::CrossValidation;
use serde::{Deserialize, Serialize};

use crate::document::{self, FORMAT_VERSION};
use crate::steps::{Robustness, Step};
use crate::{OutcomeKind, StudyError};

const SOURCES: [&str; 6] = [
    include_str!("../recipes/lasso.toml"),
    include_str!("../recipes/song-2021.toml"),
    include_str!("../recipes/sarac-2023.toml"),
    include_str!("../recipes/mdacc-2018.toml"),
    include_str!("../recipes/wu-2019.toml"),
    include_str!("../recipes/chen-2020.toml"),
];

/// An ordered list of steps that ends in a score, and the other models to set beside it.
///
/// Every step is fitted on training rows only, and again inside each fold. A step that lacks its inputs, such as a
/// class or clinical columns, is left out and listed in the results.
///
/// ```
/// # use radiomics_study::Recipe;
/// let recipe = Recipe::from_toml(
///     r#"
///     name = "pruned lasso"
///     steps = [{ step = "impute" }, { step = "prune", threshold = 0.8 }, { step = "lasso" }]
///     "#,
/// )?;
/// assert_eq!(recipe.steps[1].name(), "prune");
/// # Ok::<(), radiomics_study::StudyError>(())
/// ```
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recipe {
    #[serde(default = "document::format_version")]
    format_version: u32,
    /// Its name.
    pub name: String,
    /// What it does, in a line.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The preset to extract features with, if the study starts from images and names no other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    /// The outcome that the steps predict if a study has both kinds.
    #[serde(default)]
    pub outcome: OutcomeKind,
    /// Patterns for a clinical column, best first, within whose levels the risk groups are compared again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subgroups: Vec<String>,
    /// How patients are held out when the table does not say.
    #[serde(default)]
    pub validation: Validation,
    /// The steps of the study's model.
    pub steps: Vec<Step>,
    /// Other models, validated on the same patients.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Branch>,
}

/// How patients are held out. Both ways are stratified by the outcome and keep a patient's rows together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Validation {
    /// The recipe is fitted once for each fold, and the study's model on all rows. The default is five times five.
    CrossValidation(CrossValidation),
    /// This share of the patients is held out at random, and the study's model is fitted on the others.
    HoldOut(f64),
}

impl Default for Validation {
    fn default() -> Self {
        Self::CrossValidation(CrossValidation { folds: 5, repeats: 5 })
    }
}

/// Another model of a recipe. If one of its steps lacks its inputs, the whole branch is left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    /// Its name in the results.
    pub name: String,
    /// The recipe's step, or the earlier branch, from whose output it goes on. By default it starts from the features.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// What it predicts; by default, the same as what it starts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<OutcomeKind>,
    /// Whether a model of survival is fitted for each class apart, if the study has a class.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub within_classes: bool,
    /// Its steps.
    pub steps: Vec<Step>,
}

impl Recipe {
    /// The names of the recipes that come with the library, the default first.
    pub const NAMES: [&str; 6] = ["lasso", "song-2021", "sarac-2023", "mdacc-2018", "wu-2019", "chen-2020"];

    /// A recipe of these steps, validated by five repeats of five folds.
    pub fn new(name: impl Into<String>, steps: impl IntoIterator<Item = Step>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            name: name.into(),
            description: String::new(),
            preset: None,
            outcome: OutcomeKind::default(),
            subgroups: Vec::new(),
            validation: Validation::default(),
            steps: steps.into_iter().collect(),
            branches: Vec::new(),
        }
    }

    /// One of the recipes in [`Recipe::NAMES`].
    ///
    /// # Errors
    /// Lists them if the name is another.
    pub fn named(name: &str) -> Result<Self, StudyError> {
        Self::from_toml(Self::source(name)?)
    }

    /// The commented TOML of one of the recipes in [`Recipe::NAMES`], to edit.
    ///
    /// # Errors
    /// Lists them if the name is another.
    pub fn source(name: &str) -> Result<&'static str, StudyError> {
        let position = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        position.map(|position| SOURCES[position]).ok_or_else(|| StudyError::UnknownRecipe { name: name.to_owned() })
    }

    /// Parses a recipe.
    ///
    /// # Errors
    /// Names an unknown step or setting, with its line.
    pub fn from_toml(text: &str) -> Result<Self, StudyError> {
        document::from_toml("recipe", text)
    }

    /// Reads a recipe from a TOML file.
    ///
    /// # Errors
    /// As [`Recipe::from_toml`], naming the file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, StudyError> {
        document::read(path.as_ref(), Self::from_toml)
    }

    /// The recipe with every setting spelt out. A step of your own appears by its name only.
    ///
    /// # Errors
    /// Fails for a number that TOML cannot hold.
    pub fn to_toml(&self) -> Result<String, StudyError> {
        toml::to_string(self).map_err(document::malformed("recipe"))
    }

    /// The same recipe, starting with a [`Robustness`] step unless it has one.
    #[must_use]
    pub fn with_robustness(mut self) -> Self {
        if self.robustness().is_none() {
            self.each_start(|steps| steps.insert(0, Step::Robustness(Robustness::default())));
        }
        self
    }

    /// The same recipe, with ComBat after its imputation unless it has ComBat already.
    pub(crate) fn with_combat(mut self) -> Self {
        if !self.all_steps().any(|step| matches!(step, Step::Combat(_))) {
            self.each_start(|steps| {
                let after = steps.iter().position(|step| matches!(step, Step::Impute { .. }));
                steps.insert(after.map_or(0, |position| position + 1), Step::Combat(Default::default()));
            });
            let from_impute = self.branches.iter_mut().filter(|branch| branch.from.as_deref() == Some("impute"));
            from_impute.for_each(|branch| branch.from = Some("combat".to_owned()));
        }
        self
    }

    /// Changes the recipe's own steps, and those of each branch that starts afresh from the features.
    fn each_start(&mut self, change: impl Fn(&mut Vec<Step>)) {
        change(&mut self.steps);
        for branch in self.branches.iter_mut().filter(|branch| branch.from.is_none()) {
            if !matches!(branch.steps.first(), Some(Step::Clinical(clinical)) if clinical.alone) {
                change(&mut branch.steps);
            }
        }
    }

    pub(crate) fn robustness(&self) -> Option<&Robustness> {
        self.all_steps().find_map(|step| if let Step::Robustness(robustness) = step { Some(robustness) } else { None })
    }

    fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(self.branches.iter().flat_map(|branch| &branch.steps))
    }
}
