//! From a table to the rows of a study: who takes part, in which cohort, and why the others do not.

use std::collections::HashMap;

use radiomics_core::{Factor, FeatureTable, Table, quantile_of_sorted};
use radiomics_stats::{Folds, Patients, Split};

use crate::columns::{is_categorical, volume_column};
use crate::sample::{OutcomeKind, Roles, Sample, pick};
use crate::wording::round_to;
use crate::{CohortSize, Columns, Dataset, Exclusion, Flow, StudyError, Validation};

const TRAINING_LABELS: [&str; 2] = ["train", "training"];

/// The rows of a study, and how they are divided.
pub(crate) struct Cohorts {
    pub sample: Sample,
    /// The rows that the study's model is fitted on.
    pub training: Vec<usize>,
    pub held_out: HeldOut,
    pub flow: Flow,
}

pub(crate) enum HeldOut {
    /// Named cohorts that the study's model scores, the one to lead with first.
    Cohorts(Vec<(String, Vec<usize>)>),
    /// The folds of each repeat, for each of which the whole recipe is fitted again.
    Folds(Vec<Folds>),
}

impl Roles {
    /// The parts of the columns, under the names that the table gives them.
    pub(crate) fn of(columns: &Columns, data: &Dataset) -> Result<Self, StudyError> {
        let table = &data.table;
        let exact = |name: &String| Ok::<_, StudyError>(table.column(name)?.name().to_owned());
        let clinical: Vec<String> = columns.clinical.iter().map(exact).collect::<Result<_, _>>()?;
        let class = columns.class.as_ref().map(exact).transpose()?.zip(columns.read_classes(table)?);
        let survival = match (&columns.time, &columns.event) {
            (Some(time), Some(event)) => Some([exact(time)?, exact(event)?]),
            (None, None) if class.is_some() => None,
            _ => return Err(StudyError::NoOutcome),
        };
        Ok(Self {
            id: columns.id.clone(),
            features: columns.feature_names(table)?.into_iter().map(str::to_owned).collect(),
            scanner: columns.scanner.as_ref().map(exact).transpose()?,
            volume: volume_column(table).map(str::to_owned),
            has_repeats: !data.repeats.is_empty(),
            class: class.map(|(name, classes)| (name, classes.labels)),
            times: Vec::new(),
            follow_up: None,
            clinical,
            categorical: Vec::new(),
            survival,
        })
    }
}

impl Cohorts {
    pub(crate) fn new(
        data: &Dataset,
        columns: &Columns,
        roles: &Roles,
        kind: OutcomeKind,
        validation: Validation,
        seed: u64,
    ) -> Result<Self, StudyError> {
        let ids = columns.read_ids(&data.table)?;
        let patients = columns.read_patients(&data.table)?;
        let everyone = read_sample(data, columns, roles, Patients::from_ids(&patients))?;
        let (kept, excluded) = exclude(data, columns, &everyone, kind, &ids, &patients)?;
        let mut sample = everyone.rows(&kept)?;
        if roles.has_repeats {
            let repeats = data.repeats.iter().map(|repeat| matched_rows(repeat, columns, roles, &ids, &kept));
            sample.repeats = [Ok(sample.features.clone())].into_iter().chain(repeats).collect::<Result<_, _>>()?;
        }

        let all: Vec<usize> = (0..sample.len()).collect();
        check_size(&sample, kind, &all)?;
        let sets = |column: &str| read_sets(&data.table, column, &kept, &sample.patients, &ids);
        let strata: Vec<_> =
            all.iter().map(|&row| (sample.event(kind, row), sample.event(OutcomeKind::Survival, row))).collect();
        let (training, held_out) = match (&columns.split, validation) {
            (Some(column), _) => by_label(column, &sets(column)?)?,
            _ if !columns.folds.is_empty() => {
                let folds = |column: &String| Ok::<_, StudyError>(Folds::from_labels(&sets(column)?.codes)?);
                (all, HeldOut::Folds(columns.folds.iter().map(folds).collect::<Result<_, _>>()?))
            }
            (None, Validation::CrossValidation(folds)) => {
                (all, HeldOut::Folds(folds.draw(&strata, &sample.patients, seed)?))
            }
            (None, Validation::HoldOut(fraction)) => {
                let Split { train, test } = Split::stratified(&strata, &sample.patients, fraction, seed)?;
                (train, HeldOut::Cohorts(vec![("test".to_owned(), test)]))
            }
        };
        check_size(&sample, kind, &training)?;

        let size = |name: &str, rows: &[usize]| {
            let (patients, events) = sample.count(kind, rows.iter().copied());
            CohortSize { name: name.to_owned(), rows: rows.len(), patients, events }
        };
        let cohorts = match &held_out {
            HeldOut::Cohorts(others) => [size("training", &training)]
                .into_iter()
                .chain(others.iter().map(|(name, rows)| size(name, rows)))
                .collect(),
            HeldOut::Folds(_) => vec![size("cross-validation", &training)],
        };
        let flow = Flow { rows: data.table.row_count(), excluded, cohorts };
        Ok(Self { sample, training, held_out, flow })
    }

    /// The columns that hold categories, judging by the training rows. A yes or no that is sometimes unknown is one,
    /// since the median would pass the unknown off as the commoner answer.
    pub(crate) fn categorical(&self, columns: &[String]) -> Result<Vec<String>, StudyError> {
        let (context, mut found) = (self.sample.context.rows(&self.training), Vec::new());
        for name in columns {
            let Factor { levels, codes } = context.factor(name)?;
            if is_categorical(&context, name)? || (levels.len() == 2 && codes.contains(&None)) {
                found.push(name.clone());
            }
        }
        Ok(found)
    }

    /// The training rows' times, in order.
    pub(crate) fn follow_up(&self) -> Vec<f64> {
        let mut times: Vec<f64> =
            self.training.iter().filter_map(|&row| Some(self.sample.survival[row]?.time())).collect();
        times.sort_by(f64::total_cmp);
        times
    }

    /// Two round times within the training rows' follow-up: its lower quartile and its median.
    pub(crate) fn usual_times(&self) -> Vec<f64> {
        let times = self.follow_up();
        let quartiles = [0.25, 0.5].into_iter().filter_map(|share| quantile_of_sorted(&times, share));
        let mut usual: Vec<f64> = quartiles.map(|time| round_to(time, 2)).filter(|&time| time > 0.0).collect();
        usual.dedup();
        usual
    }
}

/// Whether a cohort's label marks it for training.
pub(crate) fn is_training(label: &str) -> bool {
    TRAINING_LABELS.contains(&Factor::key(label).as_str())
}

fn read_sample(data: &Dataset, columns: &Columns, roles: &Roles, patients: Patients) -> Result<Sample, StudyError> {
    let table = &data.table;
    let mut context = Table::default();
    for name in roles.clinical.iter().chain(&roles.scanner).chain(&roles.volume) {
        if context.names().all(|other| other != name) {
            context.push(table.column(name)?.clone())?;
        }
    }
    Ok(Sample {
        features: table.features(&roles.features)?,
        factors: radiomics_stats::Factors::new(),
        context,
        repeats: Vec::new(),
        classes: columns.read_classes(table)?.map_or_else(|| vec![None; table.row_count()], |classes| classes.values),
        survival: columns.read_survival(table)?.unwrap_or_else(|| vec![None; table.row_count()]),
        patients,
    })
}

fn exclude(
    data: &Dataset,
    columns: &Columns,
    everyone: &Sample,
    kind: OutcomeKind,
    ids: &[String],
    patients: &[Option<String>],
) -> Result<(Vec<usize>, Vec<Exclusion>), StudyError> {
    let mut labels = Vec::new();
    for name in columns.split.iter().chain(&columns.folds).chain(&columns.scanner) {
        labels.push((name, data.table.factor(name)?.codes));
    }
    let reason = |row: usize| {
        if let Some(failure) = data.failures.get(&row) {
            Some(format!("extraction failed: {failure}"))
        } else if everyone.event(kind, row).is_none() {
            Some(if kind == OutcomeKind::Class { "no class" } else { "no follow-up time or event" }.to_owned())
        } else if patients[row].is_none() {
            Some("no identifier, so it cannot be kept with its patient's other rows".to_owned())
        } else if !everyone.features.values().row(row).iter().any(|value| value.is_finite()) {
            Some("no feature has a value".to_owned())
        } else {
            labels.iter().find(|(_, codes)| codes[row].is_none()).map(|(name, _)| format!("no value for {name}"))
        }
    };
    let (mut kept, mut excluded) = (Vec::new(), Vec::new());
    for (row, id) in ids.iter().enumerate() {
        match reason(row) {
            Some(reason) => excluded.push(Exclusion { id: id.clone(), reason }),
            None => kept.push(row),
        }
    }
    Ok((kept, excluded))
}

fn check_size(sample: &Sample, kind: OutcomeKind, rows: &[usize]) -> Result<(), StudyError> {
    // With fewer, some inner training part of a nested validation has no event.
    const FEWEST: usize = 3;
    let (patients, events) = sample.count(kind, rows.iter().copied());
    if events < FEWEST || (kind == OutcomeKind::Class && patients - events < FEWEST) {
        return Err(StudyError::TooFewPatients { patients, events, fewest: FEWEST });
    }
    Ok(())
}

/// The features of another measurement, in the order of the kept rows. A patient's rows are paired in their order.
fn matched_rows(
    repeat: &Table,
    columns: &Columns,
    roles: &Roles,
    ids: &[String],
    kept: &[usize],
) -> Result<FeatureTable, StudyError> {
    let mut rows_of: HashMap<String, Vec<usize>> = HashMap::new();
    for (row, id) in columns.read_ids(repeat)?.into_iter().enumerate().rev() {
        rows_of.entry(id).or_default().push(row);
    }
    // A second reader often outlines only some patients; a row beyond the last is one of missing values.
    let paired: Vec<usize> =
        ids.iter().map(|id| rows_of.get_mut(id).and_then(Vec::pop).unwrap_or(usize::MAX)).collect();
    let paired = pick(&paired, kept);
    if paired.iter().all(|&row| row == usize::MAX) {
        return Err(StudyError::NoRepeats);
    }
    Ok(repeat.rows(&paired).features(&roles.features)?)
}

/// The labels of a split or fold column for the kept rows, once it is certain that they part no patient.
fn read_sets(
    table: &Table,
    column: &str,
    kept: &[usize],
    patients: &Patients,
    ids: &[String],
) -> Result<Factor, StudyError> {
    let Factor { levels, codes } = table.factor(column)?;
    let codes = pick(&codes, kept);
    match patients.first_parted(&codes) {
        Some(row) => Err(StudyError::PatientInTwoSets {
            column: column.to_owned(),
            place: table.place(kept[row]),
            id: ids[kept[row]].clone(),
        }),
        None => Ok(Factor { levels, codes }),
    }
}

fn by_label(column: &str, sets: &Factor) -> Result<(Vec<usize>, HeldOut), StudyError> {
    let mut cohorts: Vec<(String, Vec<usize>)> = sets.levels.iter().map(|level| (level.clone(), Vec::new())).collect();
    let trains: Vec<bool> = sets.levels.iter().map(|level| is_training(level)).collect();
    let mut training = Vec::new();
    for (row, &code) in sets.codes.iter().flatten().enumerate() {
        if trains[code] { &mut training } else { &mut cohorts[code].1 }.push(row);
    }
    cohorts.retain(|(_, rows)| !rows.is_empty());
    if training.is_empty() {
        let values = sets.levels.iter().take(8).map(|level| format!("`{level}`")).collect();
        return Err(StudyError::NoTrainingRows { column: column.to_owned(), values });
    }
    if cohorts.is_empty() {
        return Err(StudyError::NoHeldOutRows { column: column.to_owned() });
    }
    // The headline goes by the cohort's name, never by its result.
    let precedence = |name: &str| ["test", "external", "valid"].map(|start| !name.to_lowercase().starts_with(start));
    cohorts.sort_by_key(|(name, _)| precedence(name));
    Ok((training, HeldOut::Cohorts(cohorts)))
}
