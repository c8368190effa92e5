//! What a reader must know before trusting the figures: doubtful fits, and values that had to be made up.

use std::collections::HashSet;

use super::{Assessed, Judge};
use crate::StudyError;
use crate::fitting::Fitted;
use crate::model::{Pipeline, beyond_follow_up};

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

        let columns = self.primary(fitted).map_or_default(|primary| primary.clone().narrowed(&self.roles.features).1);
        // Under cross-validation the training rows are the held-out ones.
        for cohort in held_out.iter().filter(|cohort| !cohort.is_pooled()).chain([training]) {
            let features = self.sample.features.select(&columns)?.rows(&cohort.rows)?;
            let context = self.sample.context.rows(&cohort.rows);
            let of_all_rows = self.plan.lines.iter().zip(fitted).filter(|(line, _)| line.task.within.is_none());
            for fitted in of_all_rows.flat_map(|(_, fitted)| fitted) {
                let cautions = fitted.pipeline.cautions(&features, &context)?;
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
        self.primary(fitted).map_or(Ok(Vec::new()), |primary| primary.novelties(&self.sample.context.rows(rows)))
    }

    fn primary<'f>(&self, fitted: &'f Fitted) -> Option<&'f Pipeline> {
        fitted[self.plan.primary].as_ref().ok().map(|line| &line.pipeline)
    }
}
