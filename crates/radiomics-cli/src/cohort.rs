//! Running a cohort with a progress bar, and handing its features over.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{bail, ensure};
use radiomics::extract::{Cohort, CohortFeatures, CohortRun, Extractor, Notice, Progress, Settings};
use radiomics::table::{Table, read_table};

use crate::{Context, messages};

impl Context {
    /// Extracts a cohort and prints its warnings and failures.
    pub(crate) fn extract(
        &self,
        extractor: &Extractor,
        cohort: &Cohort,
        run: CohortRun<'_>,
    ) -> anyhow::Result<CohortFeatures> {
        let files = cohort.cases().iter().flat_map(|case| [&case.image, &case.mask].into_iter().chain(&case.exclude));
        self.output.check_spares(files.map(PathBuf::as_path))?;
        let bar = (cohort.cases().len() > 1).then(|| messages::progress_bar(cohort.cases().len(), "cases"));
        let show = |Progress { done, total, .. }| {
            if let Some(bar) = &bar {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            ControlFlow::Continue(())
        };
        let start = Instant::now();
        let features = extractor.extract_cohort(cohort, run.with_progress(&show));
        let wall = start.elapsed();
        bar.inspect(|bar| bar.finish_and_clear());
        let features = features?;

        // Threads read and compute at the same time, so the wall time is divided as their own was.
        let share = features.read_time.div_duration_f64(features.read_time + features.compute_time);
        let reading = wall.mul_f64(if share.is_finite() { share } else { 1.0 });
        self.timings.read.add(reading);
        self.timings.compute.add(wall.saturating_sub(reading));
        if features.resumed > 0 {
            messages::note(format_args!("{} cases were finished earlier and are not done again", features.resumed));
        }
        report(&features);
        Ok(features)
    }

    /// `--out`, unless it is a pipe or a device, beside which nothing can be kept.
    pub(crate) fn output_file(&self) -> Option<&Path> {
        self.output.path.as_deref().filter(|path| path.is_file() || !path.exists())
    }

    /// Refuses to replace a feature table of other settings, or a cohort table, unless `force` is given.
    pub(crate) fn check_replaceable(&self, settings: &Settings, force: bool) -> anyhow::Result<()> {
        let Some(out) = self.output.path.as_deref().filter(|path| path.exists()) else { return Ok(()) };
        ensure!(!out.is_dir(), "{} is a folder; name a file with -o", out.display());
        let is_cohort = |table: Table| Cohort::is_cohort(&table) && table.column("region").is_err();
        let obstacle = match self.output.occupied().filter(|_| !force).map(Settings::beside).transpose()? {
            Some(Some(earlier)) if earlier != *settings => "was made with other settings",
            Some(None) if read_table(out).is_ok_and(is_cohort) => "is a cohort table",
            _ => return Ok(()),
        };
        bail!("{} {obstacle}; name another file with -o, or replace it with --force", out.display())
    }

    /// Writes the table with its settings beside it, and then fails if any row did.
    pub(crate) fn emit_features(&self, features: &CohortFeatures) -> anyhow::Result<()> {
        let (failed, rows) = (features.failures.len(), features.table.row_count());
        if let Some(out) = self.output.occupied().filter(|_| failed > 0 && failed == rows) {
            bail!("every row failed, so {} is left as it was", out.display());
        }
        let out = self.output_file();
        // A kill between the two files must not leave the new table under the old settings.
        out.map(Settings::remove_beside).transpose()?;
        self.emit(&features.table)?;
        out.map(|out| self.timings.write.time(|| features.settings.write_beside(out))).transpose()?;
        ensure!(failed == 0, "{failed} of {rows} rows failed");
        Ok(())
    }
}

/// Prints each warning once, after the cases that it concerns, and then each failure.
pub(crate) fn report(features: &CohortFeatures) {
    let mut alike: BTreeMap<&str, Vec<&Notice>> = BTreeMap::new();
    features.warnings.iter().for_each(|notice| alike.entry(&notice.message).or_default().push(notice));
    for notice in &features.warnings {
        match alike.remove(notice.message.as_str()).unwrap_or_default().as_slice() {
            [] => {}
            [_] => messages::warn(notice),
            several => {
                let cases: Vec<&str> = several.iter().map(|notice| notice.case.as_str()).collect();
                messages::warn(format_args!("{}: {}", cases.join(", "), notice.message));
            }
        }
    }
    features.failures.iter().for_each(|failure| messages::note(format_args!("error: {failure}")));
}
