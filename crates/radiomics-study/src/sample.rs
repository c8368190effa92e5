//! Rows on their way through a recipe, and the view of them that a step is given.

use radiomics_core::{FeatureTable, Outcome, Table};
use radiomics_stats::{CrossValidation, Factors, Folds, Patients, StatsError};
use serde::{Deserialize, Serialize};

use crate::StudyError;

/// The kinds of outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutcomeKind {
    /// A time to an event.
    #[default]
    Survival,
    /// One of two classes.
    Class,
}

/// What is to be predicted, for each row.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// Follow-up.
    Survival(Vec<Outcome>),
    /// Whether the row is of the positive class.
    Class(Vec<bool>),
}

impl Target {
    /// Whether each row had the event or is of the positive class.
    pub fn events(&self) -> Vec<bool> {
        match self {
            Self::Survival(outcomes) => outcomes.iter().map(Outcome::event).collect(),
            Self::Class(classes) => classes.clone(),
        }
    }

    /// The outcome as the LASSO takes it.
    pub fn response(&self) -> radiomics_select::Response<'_> {
        match self {
            Self::Survival(outcomes) => radiomics_select::Response::Cox(outcomes),
            Self::Class(classes) => radiomics_select::Response::Logistic(classes),
        }
    }
}

/// What holds for all rows of a study.
#[derive(Debug, Clone, Default)]
pub(crate) struct Roles {
    pub id: Option<String>,
    pub features: Vec<String>,
    pub clinical: Vec<String>,
    /// The clinical columns that hold categories.
    pub categorical: Vec<String>,
    pub scanner: Option<String>,
    pub volume: Option<String>,
    pub has_repeats: bool,
    /// The class column, and its negative and positive value.
    pub class: Option<(String, [String; 2])>,
    /// The time and the event column.
    pub survival: Option<[String; 2]>,
    /// The times at which survival is predicted.
    pub times: Vec<f64>,
    /// The longest follow-up of a training patient.
    pub follow_up: Option<f64>,
}

impl Roles {
    pub(crate) fn has(&self, kind: OutcomeKind) -> bool {
        match kind {
            OutcomeKind::Survival => self.survival.is_some(),
            OutcomeKind::Class => self.class.is_some(),
        }
    }

    /// A class in words, such as `hpv = 1`.
    pub(crate) fn class_name(&self, class: bool) -> String {
        self.class
            .as_ref()
            .map(|(column, labels)| format!("{column} = {}", labels[usize::from(class)]))
            .unwrap_or_default()
    }

    pub(crate) fn outcome_name(&self, kind: OutcomeKind) -> String {
        match (kind, &self.survival) {
            (OutcomeKind::Survival, Some([time, event])) => format!("the time to an event ({time}, {event})"),
            _ => self.class_name(true),
        }
    }

    /// What to call the rows without and with the event or positive class.
    pub(crate) fn event_names(&self, kind: OutcomeKind) -> [String; 2] {
        match kind {
            OutcomeKind::Survival => ["censored".to_owned(), "event".to_owned()],
            OutcomeKind::Class => [false, true].map(|class| self.class_name(class)),
        }
    }
}

/// Some rows of a study, with everything that is known of them.
#[derive(Debug, Clone)]
pub(crate) struct Sample {
    pub features: FeatureTable,
    /// The columns of `features` that hold the codes of categories.
    pub factors: Factors,
    /// The clinical, scanner and volume columns, as they were read.
    pub context: Table,
    /// Every measurement of the unprocessed features, the original first; empty if there is only that.
    pub repeats: Vec<FeatureTable>,
    pub classes: Vec<Option<bool>>,
    pub survival: Vec<Option<Outcome>>,
    pub patients: Patients,
}

impl Sample {
    pub(crate) fn len(&self) -> usize {
        self.features.row_count()
    }

    pub(crate) fn rows(&self, rows: &[usize]) -> Result<Self, StudyError> {
        Ok(Self {
            features: self.features.rows(rows)?,
            factors: self.factors.clone(),
            context: self.context.rows(rows),
            repeats: self.repeats.iter().map(|table| table.rows(rows)).collect::<Result<_, _>>()?,
            classes: pick(&self.classes, rows),
            survival: pick(&self.survival, rows),
            patients: self.patients.of_rows(rows)?,
        })
    }

    /// Whether a row had the event or is of the positive class, if that is known.
    pub(crate) fn event(&self, kind: OutcomeKind, row: usize) -> Option<bool> {
        match kind {
            OutcomeKind::Survival => self.survival[row].map(|outcome| outcome.event()),
            OutcomeKind::Class => self.classes[row],
        }
    }

    /// The outcomes of rows that all have one of this kind.
    pub(crate) fn target(&self, kind: OutcomeKind, rows: impl IntoIterator<Item = usize>) -> Target {
        let rows = rows.into_iter();
        match kind {
            OutcomeKind::Survival => Target::Survival(rows.filter_map(|row| self.survival[row]).collect()),
            OutcomeKind::Class => Target::Class(rows.filter_map(|row| self.classes[row]).collect()),
        }
    }

    /// How many patients these rows hold, and how many of them had the event or the positive class.
    pub(crate) fn count(&self, kind: OutcomeKind, rows: impl IntoIterator<Item = usize>) -> (usize, usize) {
        let mut had_event = vec![None; self.patients.count()];
        for row in rows {
            let patient = &mut had_event[self.patients.numbers()[row]];
            *patient = self.event(kind, row).max(*patient);
        }
        (had_event.iter().flatten().count(), had_event.iter().filter(|&&event| event == Some(true)).count())
    }
}

/// The items at indices that are known to be in range.
pub(crate) fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}

/// The training rows as the steps before have left them. Held-out rows cannot be reached from here.
pub struct Training<'a> {
    pub(crate) sample: &'a Sample,
    pub(crate) roles: &'a Roles,
    pub(crate) target: Target,
    pub(crate) seed: u64,
    pub(crate) is_final: bool,
}

impl Training<'_> {
    /// The current columns.
    pub fn features(&self) -> &FeatureTable {
        &self.sample.features
    }

    /// What is to be predicted.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Which rows belong to one patient, over-sampled copies included.
    pub fn patients(&self) -> &Patients {
        &self.sample.patients
    }

    /// A seed of this step's own.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether this fit gives the study's model. The exhibits and warnings of other fits are discarded.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// Folds for tuning within these rows, stratified and with each patient's rows together. There are fewer than
    /// `count` if some would otherwise lack an event or a class.
    ///
    /// # Errors
    /// Fails for fewer than two folds or patients.
    pub fn folds(&self, count: usize) -> Result<Folds, StudyError> {
        let validation = CrossValidation { folds: count.min(self.effective_size().max(2)), repeats: 1 };
        let folds = validation.draw(&self.target.events(), self.patients(), self.seed)?.pop();
        Ok(folds.ok_or(StatsError::TooFew { what: "repeats", needed: 1, found: 0 })?)
    }

    /// The number of patients with an event, or in the rarer class, which is what limits a model.
    pub(crate) fn effective_size(&self) -> usize {
        match self.target {
            Target::Survival(_) => self.sample.count(OutcomeKind::Survival, 0..self.sample.len()).1,
            Target::Class(_) => {
                let (patients, positives) = self.sample.count(OutcomeKind::Class, 0..self.sample.len());
                positives.min(patients - positives)
            }
        }
    }
}
