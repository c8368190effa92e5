//! The exhibits of models of survival.

use radiomics_core::{Cell, FeatureTable, Outcome, Table};
use radiomics_stats::StatsError;
use radiomics_survival::{CensoringWeight, Cox, KaplanMeier, Observed, RankTest, TimeDependent};

use super::gallery::{Entry, Wall};
use super::{Judge, Scored, scores};
use crate::StudyError;
use crate::exhibit::{Content, Point, SurvivalCurve, SurvivalCurves};
use crate::model::Groups;
use crate::wording::{interval, p_value, round_ticks};

const GROUPS: &str = "The cut-offs between the groups were fixed on training patients. Ticks mark censoring.";

pub(super) fn hang(wall: &mut Wall<'_, '_>, lead: &Entry<'_>, entries: &[Entry<'_>], subgroups: Option<&str>) {
    let judge = wall.judge;
    let shown = if wall.is_held_out() { entries } else { &entries[..1] };
    for entry in shown.iter().filter(|entry| !entry.line.is_baseline && entry.pipeline.groups().is_some()) {
        wall.hang(entry, "Survival by risk group", GROUPS, RiskGroups::of(&judge, &entry.scored).curves(&judge));
    }
    if !wall.is_held_out() {
        return;
    }
    if lead.pipeline.groups().is_some() {
        let caption = "Kaplan–Meier estimates with 95% intervals.";
        wall.hang(lead, "Risk groups", caption, RiskGroups::of(&judge, &lead.scored).table(&judge.roles.times));
        subgroups.into_iter().for_each(|column| hang_subgroups(wall, lead, column));
    }
    let outcomes: Vec<Outcome> = lead.rows().filter_map(|row| judge.sample.survival[row]).collect();
    let times = &judge.roles.times;
    if let Some(last) = times.len().checked_sub(1) {
        let caption = "Patients with the event by that time against those followed beyond it, weighted for censoring.";
        wall.hang(
            lead,
            &format!("ROC curves at time {}", times[last]),
            caption,
            roc(entries, &outcomes, last, times[last]),
        );
        let caption = "A lower Brier score is better. A calibration slope under 1 means that risks are too extreme.";
        wall.hang(lead, "Accuracy over time", caption, accuracy(entries, &outcomes, times));
    }
    for (index, &time) in times.iter().enumerate() {
        scores::hang_risks(
            wall,
            entries,
            index,
            Observed::Events { outcomes: &outcomes, time },
            index + 1 == times.len(),
        );
    }
}

fn hang_subgroups(wall: &mut Wall<'_, '_>, lead: &Entry<'_>, column: &str) {
    const MOST_LEVELS: usize = 8;
    const FEWEST_ROWS: usize = 10;
    let judge = wall.judge;
    let Some(factor) = judge.sample.context.factor(column).ok().filter(|factor| factor.levels.len() <= MOST_LEVELS)
    else {
        return;
    };
    for (code, level) in factor.levels.iter().enumerate() {
        let scored: Vec<&Scored> =
            lead.scored.iter().copied().filter(|scored| factor.codes[scored.row] == Some(code)).collect();
        if scored.len() >= FEWEST_ROWS {
            let title = format!("Survival by risk group where {column} = {level}");
            wall.hang(lead, &title, GROUPS, RiskGroups::of(&judge, &scored).curves(&judge));
        }
    }
}

/// The outcomes of each group that occurs, from the lowest risk up.
struct RiskGroups(Vec<(String, Vec<Outcome>)>);

impl RiskGroups {
    fn of(judge: &Judge<'_>, scored: &[&Scored]) -> Self {
        let mut rows: Vec<_> =
            scored.iter().filter_map(|scored| scored.group.as_ref().zip(judge.sample.survival[scored.row])).collect();
        rows.sort_by(|((a, _), _), ((b, _), _)| a.total_cmp(b));
        let mut groups: Vec<(String, Vec<Outcome>)> = Vec::new();
        // Pooled folds may differ in their number of groups, and then only the two ends mean the same in each.
        let has_one_middle = rows.iter().any(|((_, name), _)| name == Groups::MIDDLE);
        for ((_, name), outcome) in rows {
            let name = if has_one_middle && name.starts_with(Groups::MIDDLE) { Groups::MIDDLE } else { name };
            match groups.iter_mut().find(|(other, _)| other == name) {
                Some((_, outcomes)) => outcomes.push(outcome),
                None => groups.push((name.to_owned(), vec![outcome])),
            }
        }
        Self(groups)
    }

    fn curves(&self, judge: &Judge<'_>) -> Result<Content, StudyError> {
        let longest = self.0.iter().flat_map(|(_, outcomes)| outcomes).map(Outcome::time).fold(0.0, f64::max);
        let risk_times = round_ticks(0.0, longest);
        let groups =
            self.0.iter().map(|(name, outcomes)| curve(name, outcomes, &risk_times)).collect::<Result<_, _>>()?;
        let time_label = match &judge.roles.survival {
            Some([column, _]) if !column.eq_ignore_ascii_case("time") => format!("Time ({column})"),
            _ => "Time".to_owned(),
        };
        Ok(Content::Survival(SurvivalCurves { time_label, risk_times, groups, notes: self.tests() }))
    }

    /// The rank tests of all groups, and the hazard ratio of the last against the first.
    fn tests(&self) -> Vec<String> {
        let [(low, lowest), .., (high, highest)] = &self.0[..] else { return Vec::new() };
        let labelled = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(group, (_, outcomes))| outcomes.iter().map(move |&outcome| (outcome, group)));
        let (outcomes, groups): (Vec<Outcome>, Vec<usize>) = labelled.unzip();
        let test = |(name, test): (&str, RankTest)| {
            Some(format!("{name} {}", p_value(test.test(&outcomes, &groups).ok()?.test.p)))
        };
        let ratio = || {
            let is_high = [vec![0.0; lowest.len()], vec![1.0; highest.len()]].concat();
            let fit = Cox::default()
                .fit(&FeatureTable::from_columns([("high", is_high)]).ok()?, &[&lowest[..], highest].concat());
            Some(format!("Hazard ratio {}, {high} against {low}", interval(fit.ok()?.coefficients().first()?.ratio?)))
        };
        [("Log-rank", RankTest::LogRank), ("Wilcoxon", RankTest::Gehan)]
            .into_iter()
            .filter_map(test)
            .chain(ratio())
            .collect()
    }

    fn table(&self, times: &[f64]) -> Result<Content, StudyError> {
        let mut rows = Vec::new();
        for (name, outcomes) in &self.0 {
            let curve = KaplanMeier::default().fit(outcomes)?;
            let counts =
                [Cell::from(name.as_str()), curve.rows().into(), curve.events().into(), curve.median().estimate.into()];
            let at =
                |&time: &f64| Cell::from(curve.at(time).interval().filter(|_| curve.at_risk(time) > 0).map(interval));
            rows.push(counts.into_iter().chain(times.iter().map(at)).collect::<Vec<_>>());
        }
        let header = ["Group", "Rows", "Events", "Median survival"].map(str::to_owned);
        let header = header.into_iter().chain(times.iter().map(|time| format!("Survival at {time}")));
        Ok(Content::Table(Table::from_rows(header, rows)?))
    }
}

fn curve(name: &str, outcomes: &[Outcome], risk_times: &[f64]) -> Result<SurvivalCurve, StatsError> {
    let curve = KaplanMeier::default().fit(outcomes)?;
    let point = |step: &radiomics_survival::Step| match step.survival.interval() {
        Some(interval) => Point::within(step.time, interval),
        None => Point::new(step.time, step.survival.estimate),
    };
    let censored = curve.steps().iter().filter(|step| step.censored > 0);
    Ok(SurvivalCurve {
        label: name.to_owned(),
        steps: [Point::new(0.0, 1.0)].into_iter().chain(curve.steps().iter().map(point)).collect(),
        censored: censored.map(|step| Point::new(step.time, step.survival.estimate)).collect(),
        at_risk: risk_times.iter().map(|&time| curve.at_risk(time)).collect(),
    })
}

fn roc(entries: &[Entry<'_>], outcomes: &[Outcome], index: usize, time: f64) -> Result<Content, StudyError> {
    let judged = TimeDependent::new(outcomes, CensoringWeight::default())?;
    let mut curves = Vec::new();
    for entry in entries {
        let scores = entry.risks(index).unwrap_or_else(|| entry.scores());
        curves
            .push((format!("{} (AUC {:.2})", entry.line.name, judged.auc(&scores, time)?), judged.roc(&scores, time)?));
    }
    Ok(scores::roc_curves(curves))
}

fn accuracy(entries: &[Entry<'_>], outcomes: &[Outcome], times: &[f64]) -> Result<Content, StudyError> {
    let judged = TimeDependent::new(outcomes, CensoringWeight::default())?;
    let mut rows = Vec::new();
    for (index, &time) in times.iter().enumerate() {
        for entry in entries {
            let risks = entry.risks(index);
            let survival = risks.as_ref().map(|risks| risks.iter().map(|risk| 1.0 - risk).collect::<Vec<_>>());
            let calibration =
                risks.as_ref().and_then(|risks| scores::calibration(risks, Observed::Events { outcomes, time }).ok());
            rows.push([
                Cell::from(entry.line.name.as_str()),
                time.into(),
                judged.auc(&risks.unwrap_or_else(|| entry.scores()), time).ok().into(),
                survival.and_then(|survival| Some(judged.brier(&survival, time).ok()?.score)).into(),
                calibration.as_ref().and_then(|calibration| Some(calibration.slope?.estimate)).into(),
                calibration.and_then(|calibration| Some(calibration.hosmer_lemeshow_held_out?.p)).into(),
            ]);
        }
    }
    let header = ["Model", "Time", "AUC", "Brier score", "Calibration slope", "Hosmer–Lemeshow p"];
    Ok(Content::Table(Table::from_rows(header, rows)?))
}
