use std::collections::BTreeMap;
use std::path::Path;

use radiomics_core::Table;
use radiomics_extract::{Cohort, CohortFeatures, Settings, is_feature_column};

use crate::StudyError;
use crate::exhibit::Exhibit;

/// A table of features, with what is known of how it was made. Any [`Table`] converts into one.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Dataset {
    /// A row for each region, with its features and whatever else is known of the patient.
    pub table: Table,
    /// The settings that the features were extracted with, if they are known.
    pub extraction: Option<Settings>,
    /// Why extraction failed, by row.
    pub failures: BTreeMap<usize, String>,
    /// Other measurements of the same features, such as a second reader's, matched to the table by identifier.
    pub repeats: Vec<Table>,
    /// Figures made from the images, for the results.
    pub exhibits: Vec<Exhibit>,
}

impl From<Table> for Dataset {
    fn from(table: Table) -> Self {
        Self { table, ..Self::default() }
    }
}

impl From<CohortFeatures> for Dataset {
    fn from(features: CohortFeatures) -> Self {
        let failures = features.failures.into_iter().filter_map(|failure| Some((failure.row?, failure.message)));
        Self { extraction: Some(features.settings), failures: failures.collect(), ..features.table.into() }
    }
}

impl Dataset {
    /// Reads a table, and the settings that lie beside it in `<table>.settings.toml` if it was extracted here.
    ///
    /// # Errors
    /// Names the file that cannot be read.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, StudyError> {
        let table = radiomics_io::read_table(&path)?;
        Ok(Self { extraction: Settings::beside(path)?, ..table.into() })
    }

    /// Whether the table is a cohort still to be extracted. Extractors copy the columns that name the images into
    /// their results, while a cohort may bring a few features of its own.
    pub fn lists_images(&self) -> bool {
        const MOST_OWN_FEATURES: usize = 5;
        let has = |name| self.table.column(name).is_ok();
        let features = self.table.names().filter(|name| is_feature_column(name)).count();
        let may_bring_features = Cohort::is_cohort(&self.table) && !has("region") && self.extraction.is_none();
        (has("image") || has("mask")) && features <= if may_bring_features { MOST_OWN_FEATURES } else { 0 }
    }

    /// Refuses features that were not extracted as `wanted`, and gives a warning if there is no telling.
    pub(crate) fn check_settings(&self, wanted: Option<&Settings>) -> Result<Option<String>, StudyError> {
        let (wanted, found) = match (wanted, &self.extraction) {
            (Some(wanted), Some(found)) if !wanted.measures_like(found) => (wanted, found),
            (Some(_), None) => {
                let doubt =
                    "the table has no settings beside it, so its features may not be extracted as the model's were";
                return Ok(Some(doubt.to_owned()));
            }
            _ => return Ok(None),
        };
        let [wanted, found] = [wanted, found].map(|settings| toml::Table::try_from(settings).unwrap_or_default());
        let mut keys: Vec<&String> =
            wanted.keys().chain(found.keys()).filter(|key| wanted.get(*key) != found.get(*key)).collect();
        keys.sort();
        keys.dedup();
        Err(StudyError::OtherSettings { difference: format!("they differ in {}", crate::wording::some_of(&keys)) })
    }
}
