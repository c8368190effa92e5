//! Steps that choose columns by name or by reliability, add clinical ones, and cut a score.

use ndarray::Array2;
use radiomics_core::{Factor, FeatureTable, quantile_of_sorted};
use radiomics_stats::{ComBat, Icc, Roc, StatsError, threshold_between};
use serde::{Deserialize, Serialize};

use super::{Fit, Target, Training};
use crate::StudyError;
use crate::columns::Patterns;
use crate::exhibit::{Axis, Bar, Bars, Content, Exhibit, Mark};
use crate::images::Perturbation;
use crate::model::{Encoding, Groups, Stage, scanners};
use crate::sample::Roles;

/// Keeps the columns whose names match. Patterns may hold `*` and `?`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keep {
    /// What to keep; everything by default.
    pub columns: Vec<String>,
    /// What to drop all the same.
    pub except: Vec<String>,
}

impl Default for Keep {
    fn default() -> Self {
        Self { columns: vec!["*".to_owned()], except: Vec::new() }
    }
}

impl Keep {
    pub(crate) const NO_MATCH: &str = "matches no feature";

    fn kept<'a>(&self, names: &'a [String]) -> Vec<&'a String> {
        let (columns, except) = (Patterns::new(&self.columns), Patterns::new(&self.except));
        names.iter().filter(|name| columns.matches(name) && !except.matches(name)).collect()
    }

    pub(super) fn lacks(&self, features: &[String]) -> Option<&'static str> {
        match self.kept(features).len() {
            0 => Some(Self::NO_MATCH),
            kept if kept == features.len() => Some("would keep every feature"),
            _ => None,
        }
    }

    pub(super) fn fit(&self, features: &FeatureTable) -> Fit {
        Fit::select(self.kept(features.names()))
    }
}

/// Drops the features whose intraclass correlation over repeated measurements of the training patients is low. A study
/// of images repeats them by perturbation; a study of a table needs [repeats](crate::Dataset::repeats).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Robustness {
    /// The least ICC that is kept; 0.75 by default.
    pub min_icc: f64,
    /// The form of the ICC; by default the agreement of single measurements.
    pub icc: Icc,
    /// How images and masks are changed for each repeat.
    pub perturbations: Vec<Perturbation>,
}

impl Default for Robustness {
    fn default() -> Self {
        Self { min_icc: 0.75, icc: Icc::default(), perturbations: Perturbation::USUAL.to_vec() }
    }
}

impl Robustness {
    const FEWEST_ROWS: usize = 3;

    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        StatsError::check_setting("min_icc", self.min_icc, ..=1.0, "at most 1")?;
        let has_values =
            |table: &FeatureTable, row: usize| table.values().row(row).iter().any(|value| value.is_finite());
        let is_repeated = |&row: &usize| training.sample.repeats.iter().all(|table| has_values(table, row));
        let repeated = (0..training.sample.len()).filter(is_repeated).count();
        StatsError::check_at_least("training rows that were measured again", repeated, Self::FEWEST_ROWS)?;
        let names = training.features().names();
        let iccs =
            names.iter().map(|name| self.icc_of(name, &training.sample.repeats)).collect::<Result<Vec<_>, _>>()?;
        let is_robust = |icc: f64| icc >= self.min_icc;
        let kept: Vec<&String> =
            names.iter().zip(&iccs).filter(|(_, icc)| icc.is_some_and(is_robust)).map(|(name, _)| name).collect();

        let mut sorted: Vec<f64> = iccs.iter().flatten().copied().collect();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let bars = Bars {
            axis: Axis::new("ICC"),
            bars: sorted
                .iter()
                .map(|&value| Bar { label: None, value, group: usize::from(!is_robust(value)) })
                .collect(),
            groups: vec!["kept".to_owned(), "dropped".to_owned()],
            marks: vec![Mark { label: "least kept".to_owned(), at: self.min_icc }],
        };
        let caption = format!("A bar for each feature. {} of {} were kept.", kept.len(), names.len());
        Ok(Fit::select(kept).with_exhibit(Exhibit::new("Robustness of the features", caption, Content::Bars(bars))))
    }

    /// The ICC over the rows that have every measurement; none for a feature that does not vary among them.
    fn icc_of(&self, name: &str, repeats: &[FeatureTable]) -> Result<Option<f64>, StudyError> {
        let columns = repeats.iter().map(|table| table.column(name)).collect::<Result<Vec<_>, _>>()?;
        let is_complete = |&row: &usize| columns.iter().all(|column| column[row].is_finite());
        let rows: Vec<usize> = (0..columns.first().map_or(0, |column| column.len())).filter(is_complete).collect();
        let ratings = Array2::from_shape_fn((rows.len(), columns.len()), |(row, repeat)| columns[repeat][rows[row]]);
        Ok(self.icc.of(ratings.view()).ok().map(|reliability| reliability.interval.estimate))
    }
}

/// A scanner that training has not shown twice is left as it is, since a held-out cohort often has its own.
pub(super) fn fit_combat(combat: &ComBat, training: &Training<'_>) -> Result<Fit, StudyError> {
    let scanner = training.roles.scanner.clone().unwrap_or_default();
    let reference = combat.reference.as_deref().map(Factor::key);
    let combat = ComBat { reference, skip_unknown: true, ..combat.clone() };
    match combat.fit(training.features(), &scanners(&training.sample.context, &scanner)?) {
        Err(error @ StatsError::TooFew { .. }) => {
            Ok(Fit::default().with_warning(format!("ComBat did nothing: {error}")))
        }
        model => Ok(Stage::Combat { scanner, model: model? }.into()),
    }
}

/// Adds clinical columns. A missing number becomes the training median, and a missing category a level of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Clinical {
    /// Patterns for some of the study's clinical columns; all of them by default.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// Patterns for those to leave out all the same.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    /// Whether they replace the current columns.
    pub alone: bool,
}

impl Clinical {
    pub(super) fn chosen<'a>(&self, roles: &'a Roles) -> Vec<&'a str> {
        let (patterns, except) = (Patterns::new(&self.columns), Patterns::new(&self.except));
        let mut chosen: Vec<&str> = roles.clinical.iter().map(String::as_str).collect();
        chosen.retain(|name| (self.columns.is_empty() || patterns.matches(name)) && !except.matches(name));
        // The tumour's volume can be asked for by its exact name, which is how its baseline is made.
        chosen.extend(roles.volume.as_deref().filter(|volume| self.columns == [*volume] && !chosen.contains(volume)));
        chosen
    }

    pub(super) fn fit(&self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let (context, roles) = (&training.sample.context, training.roles);
        Ok(Stage::Clinical(Encoding::fit(context, &self.chosen(roles), &roles.categorical, self.alone)?).into())
    }
}

/// Where a score is cut, judging by the training rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CutOff {
    /// Above the median for survival, and at a probability of one half for a class.
    #[default]
    Automatic,
    /// Above the median.
    Median,
    /// Where sensitivity plus specificity for the event or class is largest.
    Youden,
    /// Between every two distinct scores of survival, such as those of a tree's leaves.
    Distinct,
    /// At this score.
    At(f64),
}

impl CutOff {
    const MOST_GROUPS: usize = 64;

    pub(super) fn fit(self, training: &Training<'_>) -> Result<Fit, StudyError> {
        let scores = training.features().finite_values()?.column(0).to_vec();
        let mut sorted = scores.clone();
        sorted.sort_by(f64::total_cmp);
        let is_class = matches!(training.target, Target::Class(_));
        let mut cut_offs: Vec<f64> = match self {
            Self::At(score) => {
                StatsError::check_finite("cut-offs", &[score])?;
                vec![score]
            }
            Self::Automatic | Self::Distinct if is_class => vec![0.5],
            Self::Automatic | Self::Median => {
                let median = quantile_of_sorted(&sorted, 0.5).filter(|median| sorted.last() > Some(median));
                median.map(f64::next_up).into_iter().collect()
            }
            Self::Youden => Vec::from_iter(
                Roc::new(&scores, &training.target.events()).ok().and_then(|roc| Some(roc.youden()?.threshold)),
            ),
            Self::Distinct => {
                sorted.dedup();
                StatsError::check_at_most("distinct scores", sorted.len(), Self::MOST_GROUPS)?;
                sorted.windows(2).map(|pair| threshold_between(pair[0], pair[1])).collect()
            }
        };
        let groups = match &training.roles.class {
            Some((_, labels)) if is_class => {
                cut_offs.resize(1, 0.5);
                Groups { cut_offs, names: labels.to_vec() }
            }
            _ => Groups::of_risk(cut_offs),
        };
        Ok(Stage::Groups(groups).into())
    }
}
