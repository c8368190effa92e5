use std::sync::Arc;

use radiomics_core::{Cell, FeatureValue};

use crate::Warning;

/// The features of one region.
#[derive(Debug, Clone, PartialEq)]
pub struct Features {
    pub(crate) columns: Arc<[String]>,
    pub(crate) values: Vec<FeatureValue>,
    pub(crate) diagnostics: Vec<(String, Cell<'static>)>,
    pub(crate) warnings: Vec<Warning>,
}

impl Features {
    /// The value in a column, unless there is no such column or the feature is undefined. [`Self::iter`] tells which.
    pub fn get(&self, column: &str) -> Option<f64> {
        self.iter().find(|(name, _)| *name == column)?.1.ok()
    }

    /// Each column's name with its value, or with the reason that it has none.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, FeatureValue)> {
        self.columns.iter().map(String::as_str).zip(self.values.iter().copied())
    }

    /// What the image and the region were like after each step, if [asked for](crate::Settings::diagnostics).
    pub fn diagnostics(&self) -> &[(String, Cell<'static>)] {
        &self.diagnostics
    }

    /// What the user should know about these values.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
