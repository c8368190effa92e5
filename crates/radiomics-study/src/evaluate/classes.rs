//! The exhibits of models of a class.

use radiomics_core::{Cell, Table};
use radiomics_stats::{Confusion, Roc, mcnemar};
use radiomics_survival::Observed;

use super::gallery::{Entry, Wall};
use super::scores;
use crate::exhibit::{self, Content};
use crate::plan::MAJORITY_BASELINE;
use crate::{OutcomeKind, StudyError};

pub(super) fn hang(wall: &mut Wall<'_, '_>, lead: &Entry<'_>, entries: &[Entry<'_>]) {
    let classes = wall.judge.sample.target(OutcomeKind::Class, lead.rows()).events();
    wall.hang(lead, "ROC curves", "A curve nearer the top left separates the classes better.", roc(entries, &classes));
    if !wall.is_held_out() {
        return;
    }
    if let Some(calls) = calls(lead) {
        let labels = wall.judge.roles.event_names(OutcomeKind::Class);
        let caption = "Calls at the cut-off that was fixed on training patients.";
        wall.hang(lead, "Confusion matrix", caption, confusion(&calls, &classes, labels));
    }
    wall.hang(lead, "Classification", "Shares with Wilson's 95% intervals.", classification(entries, &classes));
    let caption = "DeLong's test compares each AUC with the first model's, and McNemar's each accuracy. A calibration slope \
                   under 1 means that risks are too extreme.";
    wall.hang(lead, "Comparison and calibration", caption, comparison(lead, entries, &classes));
    scores::hang_risks(wall, entries, 0, Observed::Classes(&classes), true);
}

fn calls(entry: &Entry<'_>) -> Option<Vec<bool>> {
    entry.scored.iter().map(|scored| scored.call()).collect()
}

fn roc(entries: &[Entry<'_>], classes: &[bool]) -> Result<Content, StudyError> {
    let mut curves = Vec::new();
    for entry in entries.iter().filter(|entry| entry.line.name != MAJORITY_BASELINE) {
        let roc = Roc::new(&entry.scores(), classes)?;
        curves.push((format!("{} (AUC {:.2})", entry.line.name, roc.auc()), roc.points().to_vec()));
    }
    Ok(scores::roc_curves(curves))
}

fn confusion(calls: &[bool], classes: &[bool], labels: [String; 2]) -> Result<Content, StudyError> {
    let Confusion { true_positives, false_positives, true_negatives, false_negatives } =
        Confusion::new(calls, classes)?;
    let counts = [[true_negatives, false_positives], [false_negatives, true_positives]];
    Ok(Content::Confusion(exhibit::Confusion { labels, counts }))
}

fn classification(entries: &[Entry<'_>], classes: &[bool]) -> Result<Content, StudyError> {
    let mut rows = Vec::new();
    for (entry, calls) in entries.iter().filter_map(|entry| Some((entry, calls(entry)?))) {
        let counts = Confusion::new(&calls, classes)?;
        let shares = [
            counts.accuracy(),
            counts.sensitivity(),
            counts.specificity(),
            counts.positive_predictive_value(),
            counts.negative_predictive_value(),
        ];
        let shares = shares.map(|share| Cell::from(share.map(crate::wording::interval)));
        rows.push([Cell::from(entry.line.name.as_str())].into_iter().chain(shares));
    }
    Ok(Content::Table(Table::from_rows(["Model", "Accuracy", "Sensitivity", "Specificity", "PPV", "NPV"], rows)?))
}

fn comparison(lead: &Entry<'_>, entries: &[Entry<'_>], classes: &[bool]) -> Result<Content, StudyError> {
    let correct =
        |entry| Some(calls(entry)?.iter().zip(classes).map(|(call, class)| call == class).collect::<Vec<_>>());
    let (lead_roc, lead_correct) = (Roc::new(&lead.scores(), classes)?, correct(lead));
    let mut rows = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        // A constant differs between folds only by their prevalence, so its pooled curve means nothing.
        let roc = Roc::new(&entry.scores(), classes).ok().filter(|_| entry.line.name != MAJORITY_BASELINE);
        let delong = roc.as_ref().and_then(|roc| roc.compare(&lead_roc).ok()).map(|test| test.p);
        let mcnemar = correct(entry).zip(lead_correct.as_ref()).and_then(|(own, lead)| mcnemar(&own, lead).ok());
        let [delong, mcnemar] = [delong, mcnemar.map(|test| test.exact_p)].map(|p| p.filter(|_| index > 0));
        let risks = entry.risks(0).filter(|_| roc.is_some());
        let calibration = risks.and_then(|risks| scores::calibration(&risks, Observed::Classes(classes)).ok());
        let calibration = calibration.as_ref();
        rows.push([
            Cell::from(entry.line.name.as_str()),
            roc.and_then(|roc| roc.interval().ok()).map(crate::wording::interval).into(),
            delong.into(),
            mcnemar.into(),
            calibration.and_then(|calibration| Some(calibration.brier?.score)).into(),
            calibration.and_then(|calibration| Some(calibration.slope?.estimate)).into(),
            calibration.and_then(|calibration| Some(calibration.hosmer_lemeshow_held_out?.p)).into(),
        ]);
    }
    let header = ["Model", "AUC", "DeLong p", "McNemar p", "Brier score", "Calibration slope", "Hosmer–Lemeshow p"];
    Ok(Content::Table(Table::from_rows(header, rows)?))
}
