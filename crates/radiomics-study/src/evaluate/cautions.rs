//! What a reader must know before trusting the figures: doubtful fits, and values that had to be made up.

use std::collections::HashSet;

use super::{Assessed, Judge};
use crate::StudyError;
use crate::fitting::FittedLine;
use crate::model::beyond_follow_up;

type Fitted = [Result<FittedLine, String>];

impl Judge<'_> {
    /// The warnings of a study, each once.
    pub(crate) fn warnings(
        &self,
        held_out: &[Assessed],
        training: &Assessed,
        fitted: &Fitted,
        of_folds: Vec<String>,
    ) -> Result<Vec<String>, StudyError> {
        let mut warnings = Vec::new();
        for (line, fitted) in self.plan.lines.iter().zip(fitted).filter(|(line, _)| !line.is_baseline) {
            let own = fitted.iter().flat_map(|fitted| &fitted.warnings);
            warnings.extend(own.map(|warning| format!("{}: {warning}", line.name)));
        }
        warnings.extend(beyond_follow_up(&self.roles.times, self.roles.follow_up));

        // Under cross-validation the training rows are the held-out ones.
        for cohort in held_out.iter().filter(|cohort| !cohort.is_pooled()).chain([training]) {
            let rows = self.sample.rows(&cohort.rows)?;
            let (_, columns) = match &fitted[self.plan.primary] {
                Ok(primary) => primary.pipeline.clone().narrowed(&self.roles.features),
                Err(_) => continue,
            };
            let features = rows.features.select(&columns)?;
            for (_, fitted) in self.plan.lines.iter().zip(fitted).filter(|(line, _)| line.task.within.is_none()) {
                let Ok(fitted) = fitted else { continue };
                let cautions = fitted.pipeline.cautions(&features, &rows.context)?;
                warnings.extend(cautions.iter().map(|caution| format!("{}: {caution}", cohort.name)));
            }
        }
        warnings.extend(of_folds.iter().map(|caution| format!("in some folds, {caution}")));

        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.clone()));
        Ok(warnings)
    }

    /// The categories and scanners of some rows that the study's model has not been trained on.
    pub(crate) fn novelties(&self, fitted: &Fitted, rows: &[usize]) -> Result<Vec<String>, StudyError> {
        match &fitted[self.plan.primary] {
            Ok(primary) => primary.pipeline.novelties(&self.sample.context.rows(rows)),
            Err(_) => Ok(Vec::new()),
        }
    }
}
