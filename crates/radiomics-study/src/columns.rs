//! Which column of a table plays which part.

use std::collections::HashSet;

use radiomics_core::{Binary, Column, FeatureTable, Outcome, Table};
use radiomics_extract::is_feature_column;
use radiomics_stats::Factors;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::StudyError;

/// The names by which a tumour's volume is known, best first.
const VOLUME_ENDINGS: [&str; 8] = [
    "morph_volume",
    "shape_meshvolume",
    "shape_volume",
    "morph_vol_approx",
    "shape_voxelvolume",
    "ibex_volume",
    ADDED_VOLUME,
    "shape2d_area",
];

/// The column that a study of images adds if its settings measure no volume. It is not named like a feature.
pub(crate) const ADDED_VOLUME: &str = "volume_mm3";

/// How the diagnostics of IBSI begin, which describe the processing and not the tumour.
const DIAGNOSTIC_STARTS: [&str; 4] = ["img_", "vox_dim_", "int_mask_", "morph_mask_"];

/// The parts that a table's columns play in a study. Names are matched whatever their case and punctuation.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    /// Identifies the patient; found by its header if not given. Rows that share one stay together in every split.
    pub id: Option<String>,
    /// The length of follow-up.
    pub time: Option<String>,
    /// Whether follow-up ended with the event.
    pub event: Option<String>,
    /// A class of two values to predict.
    pub class: Option<String>,
    /// The value that means an event or the positive class, unless that is 1, true or yes.
    pub positive: Option<String>,
    /// The columns to model, as names or patterns with `*` and `?`. By default, all that are named like a feature.
    pub features: Vec<String>,
    /// Clinical columns, of numbers or categories.
    pub clinical: Vec<String>,
    /// Marks the rows to fit on as `train`. Every other value is a held-out cohort.
    pub split: Option<String>,
    /// Folds to validate with in place of random ones: a column of labels for each repeat.
    pub folds: Vec<String>,
    /// The scanner or site, whose effects ComBat removes.
    pub scanner: Option<String>,
}

impl Columns {
    /// The columns of a study of survival.
    pub fn survival(time: impl Into<String>, event: impl Into<String>) -> Self {
        Self { time: Some(time.into()), event: Some(event.into()), ..Self::default() }
    }

    /// The columns of a study of a class.
    pub fn class(class: impl Into<String>) -> Self {
        Self { class: Some(class.into()), ..Self::default() }
    }

    /// Each row's follow-up, if a time and an event column are named.
    ///
    /// # Errors
    /// Fails if only one of the two is named, and names any value that is not a time or an event.
    pub fn read_survival(&self, table: &Table) -> Result<Option<Vec<Option<Outcome>>>, StudyError> {
        match (&self.time, &self.event) {
            (None, None) => Ok(None),
            (Some(time), Some(event)) => {
                // Beside a class, `positive` is the event's only if the event cannot do without it.
                let is_plain = self.class.is_some() && table.binary(event, None).is_ok();
                Ok(Some(table.outcomes(time, event, self.positive.as_deref().filter(|_| !is_plain))?))
            }
            _ => Err(StudyError::NoOutcome),
        }
    }

    /// Each row's class, if a class column is named.
    ///
    /// # Errors
    /// Fails unless the column has two values, of which it is clear which is positive.
    pub fn read_classes(&self, table: &Table) -> Result<Option<Binary>, StudyError> {
        let Some(class) = &self.class else { return Ok(None) };
        let event_needs_it = self.event.as_ref().is_some_and(|event| table.binary(event, None).is_err());
        match table.binary(class, self.positive.as_deref()) {
            Err(_) if event_needs_it => Ok(Some(table.binary(class, None)?)),
            classes => Ok(Some(classes?)),
        }
    }

    /// The names of the columns to model, in the table's order. No identifier, outcome or diagnostic is among them,
    /// nor any column that has another part.
    ///
    /// # Errors
    /// Fails if a column has two parts, a pattern matches nothing, or nothing is named like a feature.
    pub fn feature_names<'t>(&self, table: &'t Table) -> Result<Vec<&'t str>, StudyError> {
        let taken = self.taken(table)?;
        let ids = table.id_columns().into_iter().map(Column::name);
        let taken: Vec<&str> = taken.into_iter().map(|(name, _)| name).chain(ids).collect();
        let is_free = |column: &&Column| !taken.contains(&column.name());
        let free: Vec<&Column> =
            table.columns().iter().filter(is_free).filter(|column| can_be_modelled(column)).collect();
        if self.features.is_empty() {
            let names: Vec<&str> =
                free.iter().map(|column| column.name()).filter(|name| is_feature_column(name)).collect();
            return if names.is_empty() { Err(StudyError::NoFeatures) } else { Ok(names) };
        }
        let mut chosen = vec![false; free.len()];
        for pattern in &self.features {
            let is_wild = pattern.contains(['*', '?']);
            let glob = Patterns::new([if is_wild { pattern } else { "" }]);
            let exact = if is_wild { None } else { Some(table.column(pattern)?.name()) };
            let matches = |column: &Column| exact == Some(column.name()) || glob.matches(column.name());
            let found: Vec<usize> = (0..free.len()).filter(|&index| matches(free[index])).collect();
            if found.is_empty() {
                return Err(StudyError::NoMatch { pattern: pattern.clone() });
            }
            found.into_iter().for_each(|index| chosen[index] = true);
        }
        Ok(free.iter().zip(chosen).filter(|(_, chosen)| *chosen).map(|(column, _)| column.name()).collect())
    }

    /// Each row's identifier. A row without one is known by its place.
    ///
    /// # Errors
    /// Fails if [`Columns::id`] names no column.
    pub fn read_ids(&self, table: &Table) -> Result<Vec<String>, StudyError> {
        let column = self.id_column(table)?;
        let id = |row| column.map(|column| column.cell(row).to_string()).filter(|id| !id.is_empty());
        Ok((0..table.row_count()).map(|row| id(row).unwrap_or_else(|| table.place(row).to_string())).collect())
    }

    /// A key to each row's patient, by which rows are kept together; none where its identifier is left blank.
    ///
    /// In doubt, rows are taken to belong together: letter case is ignored, and of several columns of identifiers, such
    /// as a lesion's and a patient's, the one with the fewest values counts. Without any, each row is a patient.
    ///
    /// # Errors
    /// Fails if [`Columns::id`] names no column.
    pub fn read_patients(&self, table: &Table) -> Result<Vec<Option<String>>, StudyError> {
        let keys = |column: &Column| -> Vec<Option<String>> {
            column.texts().map(|id| Some(id.to_lowercase()).filter(|id| !id.is_empty())).collect()
        };
        let distinct = |keys: &Vec<Option<String>>| keys.iter().flatten().collect::<HashSet<_>>().len();
        let first = self.id_column(table)?.map(keys).filter(|keys| distinct(keys) > 0);
        // A column `case` or `patient` of two values tells cases from controls.
        let others = table.id_columns().into_iter().map(keys).filter(|keys| self.id.is_none() && distinct(keys) > 2);
        let by_place = || (0..table.row_count()).map(|row| Some(table.place(row).to_string())).collect();
        Ok(first.into_iter().chain(others).min_by_key(distinct).unwrap_or_else(by_place))
    }

    /// The names of the outcome columns.
    pub fn outcomes(&self) -> Vec<&str> {
        [&self.time, &self.event, &self.class].into_iter().flatten().map(String::as_str).collect()
    }

    pub(crate) fn id_column<'t>(&self, table: &'t Table) -> Result<Option<&'t Column>, StudyError> {
        Ok(self.id.as_deref().map(|id| table.column(id)).transpose()?.or(table.id_column()))
    }

    /// The columns that have a part other than that of a feature, each with the name of its part.
    pub(crate) fn taken<'t>(&self, table: &'t Table) -> Result<Vec<(&'t str, &'static str)>, StudyError> {
        let parts = [
            (self.time.as_slice(), "the time"),
            (self.event.as_slice(), "the event"),
            (self.class.as_slice(), "the class"),
            (self.split.as_slice(), "the split"),
            (&self.folds, "a fold"),
            (self.scanner.as_slice(), "the scanner"),
            (&self.clinical, "clinical"),
        ];
        let mut taken = Vec::from_iter(self.id_column(table)?.map(|column| (column.name(), "the identifier")));
        for (names, second) in parts {
            for name in names {
                let name = table.column(name)?.name();
                match taken.iter().find(|(other, _)| *other == name) {
                    // Holding out a site is the usual external validation, and harmonising by it is harmless.
                    Some((_, "the split" | "a fold")) if second == "the scanner" => {}
                    Some(&(_, first)) => return Err(StudyError::TwoRoles { column: name.to_owned(), first, second }),
                    None => taken.push((name, second)),
                }
            }
        }
        Ok(taken)
    }
}

/// Whether a column is neither text nor bookkeeping. A number that is mistyped does not hide its column.
fn can_be_modelled(column: &Column) -> bool {
    let name = column.name().to_lowercase();
    let is_row_number = name == "column 1" || name.starts_with("unnamed: ");
    !is_row_number
        && !name.contains("diagnostics_")
        && !DIAGNOSTIC_STARTS.iter().any(|start| name.starts_with(start))
        && mostly_numbers(column)
}

fn mostly_numbers(column: &Column) -> bool {
    const LOOKED_AT: usize = 50;
    let numbers = column.cells().map(|cell| cell.number()).filter(|number| !number.is_some_and(f64::is_nan));
    numbers.take(LOOKED_AT).map(|number| if number.is_some() { 1 } else { -1 }).sum::<i32>() >= 0
}

/// The column of the tumour's volume. Of several regions' volumes, the tumour's has the shortest name.
pub(crate) fn volume_column(table: &Table) -> Option<&str> {
    let ending_in = |ending: &&str| {
        table.names().filter(|name| name.to_lowercase().ends_with(ending)).min_by_key(|name| name.len())
    };
    let named_plainly = || table.column("volume").ok().filter(|column| column.is_numeric()).map(Column::name);
    VOLUME_ENDINGS.iter().find_map(ending_in).or_else(named_plainly)
}

/// Whether a column holds categories. Stages such as `1`, `2` and `4a` are; ages with one `61 y` are faulty numbers.
pub(crate) fn is_categorical(table: &Table, name: &str) -> Result<bool, StudyError> {
    const MOST_NUMBERED_LEVELS: usize = 10;
    let column = table.column(name)?;
    if column.is_numeric() {
        return Ok(false);
    }
    let levels = table.factor(name)?.levels.len();
    if mostly_numbers(column) && (levels > MOST_NUMBERED_LEVELS || 2 * levels > table.row_count()) {
        table.numbers(name)?;
    }
    Ok(true)
}

/// The terms of a regression: the named columns as numbers, with those that hold text coded as factors.
///
/// ```
/// # use radiomics_core::{Column, Table};
/// let table = Table::new([Column::text("sex", ["male", "female"]), Column::text("age", ["61", "48"])])?;
/// let (terms, factors) = radiomics_study::regression_terms(&table, &["age", "sex"])?;
/// assert_eq!(terms.column("sex")?.to_vec(), [1.0, 0.0]);
/// assert_eq!(factors["sex"], ["female", "male"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Names a column that is missing, and any text in a column of numbers.
pub fn regression_terms(table: &Table, names: &[impl AsRef<str>]) -> Result<(FeatureTable, Factors), StudyError> {
    let (mut columns, mut factors) = (Vec::new(), Factors::new());
    for name in names.iter().map(AsRef::as_ref) {
        let values = if is_categorical(table, name)? {
            let factor = table.factor(name)?;
            factors.insert(name.to_owned(), factor.levels);
            factor.codes.iter().map(|code| code.map_or(f64::NAN, |code| code as f64)).collect()
        } else {
            table.numbers(name)?
        };
        columns.push((name, values));
    }
    Ok((FeatureTable::from_columns(columns)?, factors))
}

/// Names with `*` and `?`, matched whatever their case.
pub(crate) struct Patterns(Vec<WildMatch>);

impl Patterns {
    pub(crate) fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self(patterns.into_iter().map(|pattern| WildMatch::new_case_insensitive(pattern.as_ref())).collect())
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        self.0.iter().any(|pattern| pattern.matches(name))
    }
}
