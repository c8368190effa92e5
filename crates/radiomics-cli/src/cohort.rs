//! Running a cohort with a progress bar, and handing its features over.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::{bail, ensure};
use radiomics::extract::{Cohort, CohortFeatures, CohortRun, Extractor, Notice, Progress, Settings};

use crate::{Context, messages};

impl Context {
    /// Extracts a cohort and prints its warnings and failures.
    pub(crate) fn extract(
        &self,
        extractor: &Extractor,
        cohort: &Cohort,
        run: CohortRun<'_>,
    ) -> anyhow::Result<CohortFeatures> {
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

    /// Refuses to replace one of the `inputs`, or a feature table of other settings unless `force` is given.
    pub(crate) fn check_replaceable(&self, inputs: &[&Path], settings: &Settings, force: bool) -> anyhow::Result<()> {
        let Some(out) = self.output.path.as_deref().filter(|path| path.exists()) else { return Ok(()) };
        let is_out = |input: &&Path| {
            fs::canonicalize(input).is_ok_and(|input| fs::canonicalize(out).is_ok_and(|out| input == out))
        };
        ensure!(!out.is_dir(), "{} is a folder; name a file with -o", out.display());
        ensure!(!inputs.iter().any(is_out), "{} is an input; name another file with -o", out.display());
        if !force && Settings::beside(out)?.is_some_and(|earlier| earlier != *settings) {
            bail!(
                "{} was made with other settings; name another file with -o, or replace it with --force",
                out.display()
            );
        }
        Ok(())
    }

    /// Writes the table with its settings beside it, and then fails if any row did.
    pub(crate) fn emit_features(&self, features: &CohortFeatures) -> anyhow::Result<()> {
        let out = self.output_file();
        // A kill between the two files must not leave the new table under the old settings.
        out.map(Settings::remove_beside).transpose()?;
        self.emit(&features.table)?;
        out.map(|out| self.timings.write.time(|| features.settings.write_beside(out))).transpose()?;
        let (failed, rows) = (features.failures.len(), features.table.row_count());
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
