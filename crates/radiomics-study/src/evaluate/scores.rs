//! Exhibits that suit either kind of outcome: of scores, of predicted risks, and of a model's features.

use radiomics_stats::{Moments, RankSumMethod, RocPoint, StatsError, rank_sum};
use radiomics_survival::{Calibration, Observed, decision_curve};

use super::gallery::{Entry, Wall};
use crate::StudyError;
use crate::exhibit::{Axis, Bar, Bars, BoxPlot, BoxPlots, Content, Curves, HeatMap, Line, Mark, Point, Series};
use crate::wording::p_value;

pub(super) fn hang(wall: &mut Wall<'_, '_>, lead: &Entry<'_>) {
    let kind = lead.line.task.kind;
    let events = wall.judge.sample.target(kind, lead.rows()).events();
    let names = wall.judge.roles.event_names(kind);
    let scores = lead.scores();
    if Moments::of(&scores).is_constant() {
        return;
    }
    // Log hazards of different folds have no common zero, while probabilities have.
    if !wall.cohort.is_pooled() || kind == crate::OutcomeKind::Class {
        let cut_offs = lead.pipeline.groups().filter(|_| !wall.cohort.is_pooled()).map(|groups| &groups.cut_offs[..]);
        let waterfall = waterfall(&scores, &events, &names, cut_offs.unwrap_or_default());
        wall.hang(lead, "Scores", "A bar for each patient, by rising score.", Ok(waterfall));
        hang_boxes(wall, lead, "Score", &scores, &events, &names);
    }
    if !wall.is_held_out() {
        let features = leading_features(wall, lead, &scores);
        for (name, values) in features.iter().take(2) {
            hang_boxes(wall, lead, name, values, &events, &names);
        }
        if !features.is_empty() {
            let caption = "The model's features that follow its score most closely.";
            wall.hang(lead, "Heat map of the features", caption, Ok(heat_map(&features, &scores)));
        }
    }
}

fn by_rising(scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    // More patients than a figure has pixels are thinned evenly.
    const MOST_DRAWN: usize = 1000;
    order.into_iter().step_by(scores.len().div_ceil(MOST_DRAWN).max(1)).collect()
}

fn waterfall(scores: &[f64], events: &[bool], names: &[String; 2], cut_offs: &[f64]) -> Content {
    let bars =
        by_rising(scores).into_iter().map(|row| Bar { label: None, value: scores[row], group: events[row].into() });
    let marks = cut_offs.iter().map(|&at| Mark { label: "cut-off".to_owned(), at });
    Content::Bars(Bars {
        axis: Axis::new("Score"),
        bars: bars.collect(),
        groups: names.to_vec(),
        marks: marks.collect(),
    })
}

fn hang_boxes(
    wall: &mut Wall<'_, '_>,
    lead: &Entry<'_>,
    what: &str,
    values: &[f64],
    events: &[bool],
    names: &[String; 2],
) {
    let groups = [false, true].map(|side| {
        let of_side = values.iter().zip(events).filter(|&(value, &event)| event == side && value.is_finite());
        of_side.map(|(&value, _)| value).collect::<Vec<_>>()
    });
    let boxes = groups.iter().zip(names).filter(|(values, _)| !values.is_empty()).map(|(values, label)| {
        let radiomics_stats::BoxPlot { quartiles: [lower, median, upper], whiskers: [least, most], outliers, .. } =
            radiomics_stats::BoxPlot::of(values)?;
        Ok(BoxPlot { label: label.clone(), summary: [least, lower, median, upper, most], outliers })
    });
    let plots = boxes
        .collect::<Result<_, StudyError>>()
        .map(|boxes| Content::BoxPlots(BoxPlots { axis: Axis::new(what), boxes }));
    let test = rank_sum(&groups[0], &groups[1], RankSumMethod::Automatic)
        .map(|test| format!(" Rank-sum {}.", p_value(test.p)));
    let caption = format!("Quartiles, with whiskers to 1.5 times the box.{}", test.unwrap_or_default());
    wall.hang(lead, &format!("{what} by outcome"), &caption, plots);
}

/// The unprocessed values of the features that the model reads, by falling correlation with its score.
fn leading_features(wall: &Wall<'_, '_>, lead: &Entry<'_>, scores: &[f64]) -> Vec<(String, Vec<f64>)> {
    const SHOWN: usize = 20;
    let (_, names) = lead.pipeline.clone().narrowed(&wall.judge.roles.features);
    let mut features: Vec<(f64, String, Vec<f64>)> = Vec::new();
    for name in names {
        let Ok(column) = wall.judge.sample.features.column(&name) else { continue };
        let values: Vec<f64> = lead.rows().map(|row| column[row]).collect();
        let (known, scores): (Vec<f64>, Vec<f64>) =
            values.iter().zip(scores).filter(|(value, _)| value.is_finite()).unzip();
        if let Ok(test) = radiomics_stats::Correlation::Spearman.test(&known, &scores) {
            features.push((test.r.abs(), name, values));
        }
    }
    features.sort_by(|a, b| b.0.total_cmp(&a.0));
    features.into_iter().take(SHOWN).map(|(_, name, values)| (name, values)).collect()
}

fn heat_map(features: &[(String, Vec<f64>)], scores: &[f64]) -> Content {
    let order = by_rising(scores);
    let standardised = |(_, values): &(String, Vec<f64>)| {
        let moments = Moments::of(values);
        order.iter().map(|&row| (values[row] - moments.mean) / moments.sample_variance().sqrt()).collect()
    };
    Content::HeatMap(HeatMap {
        value_label: "z-score".to_owned(),
        column_label: "Patients, by rising score".to_owned(),
        rows: features.iter().map(|(name, _)| name.clone()).collect(),
        values: features.iter().map(standardised).collect(),
    })
}

fn diagonal(label: &str) -> Series {
    Series::new(label, Line::Reference, [Point::new(0.0, 0.0), Point::new(1.0, 1.0)])
}

pub(super) fn roc_curves(curves: impl IntoIterator<Item = (String, Vec<RocPoint>)>) -> Content {
    let series = curves.into_iter().map(|(label, points)| {
        Series::new(
            label,
            Line::Solid,
            points.iter().map(|point| Point::new(1.0 - point.specificity, point.sensitivity)),
        )
    });
    Content::Curves(Curves {
        x: Axis::unit("1 − specificity"),
        y: Axis::unit("Sensitivity"),
        series: series.chain([diagonal("chance")]).collect(),
        marks: Vec::new(),
    })
}

/// The calibration of some risks, in as many groups as the rows can bear.
pub(super) fn calibration(risks: &[f64], observed: Observed<'_>) -> Result<Calibration, StatsError> {
    Calibration::new(risks, observed, (risks.len() / 40).clamp(3, 10))
}

/// Hangs the calibration and, if asked, the decision curves of the models that predict risks.
pub(super) fn hang_risks(
    wall: &mut Wall<'_, '_>,
    entries: &[Entry<'_>],
    time: usize,
    observed: Observed<'_>,
    with_decisions: bool,
) {
    let risks: Vec<(&Entry<'_>, Vec<f64>)> =
        entries.iter().filter_map(|entry| Some((entry, entry.risks(time)?))).collect();
    let Some(&(lead, _)) = risks.first().filter(|(lead, _)| !lead.line.is_baseline) else { return };
    let when = if let Observed::Events { time, .. } = observed { format!(" at time {time}") } else { String::new() };
    let caption = "Patients are grouped by predicted risk; bars are 95% intervals of what was observed.";
    wall.hang(lead, &format!("Calibration{when}"), caption, calibration_curves(&risks, observed));
    if with_decisions {
        let caption =
            "The net benefit of acting on patients whose predicted risk reaches the threshold; higher is better.";
        wall.hang(lead, &format!("Decision curves{when}"), caption, decision_curves(&risks, observed));
    }
}

fn calibration_curves(risks: &[(&Entry<'_>, Vec<f64>)], observed: Observed<'_>) -> Result<Content, StudyError> {
    let mut series = Vec::new();
    for (entry, risks) in risks.iter().filter(|(entry, _)| !entry.line.is_baseline) {
        let points = calibration(risks, observed)?.groups.into_iter().map(|group| match group.observed.interval {
            Some(interval) => Point::within(group.predicted, interval),
            None => Point::new(group.predicted, group.observed.estimate),
        });
        series.push(Series::new(&entry.line.name, Line::Markers, points));
    }
    series.push(diagonal("perfect"));
    Ok(Content::Curves(Curves {
        x: Axis::unit("Predicted risk"),
        y: Axis::unit("Observed risk"),
        series,
        marks: Vec::new(),
    }))
}

fn decision_curves(risks: &[(&Entry<'_>, Vec<f64>)], observed: Observed<'_>) -> Result<Content, StudyError> {
    let thresholds: Vec<f64> = (1..=95).map(|percent| f64::from(percent) / 100.0).collect();
    let (mut series, mut treat_all) = (Vec::new(), Vec::new());
    for (entry, risks) in risks.iter().filter(|(entry, _)| entry.line.name != crate::plan::MAJORITY_BASELINE) {
        let benefits = decision_curve(risks, observed, &thresholds)?;
        series.push(Series::new(
            &entry.line.name,
            Line::Solid,
            benefits.iter().map(|at| Point::new(at.threshold, at.model)),
        ));
        treat_all = benefits.iter().map(|at| Point::new(at.threshold, at.treat_all)).collect();
    }
    series.push(Series::new("act on all", Line::Reference, treat_all));
    series.push(Series::new("act on none", Line::Reference, [Point::new(0.0, 0.0), Point::new(1.0, 0.0)]));
    let top = series.iter().flat_map(|series| &series.points).map(|point| point.y).fold(0.05, f64::max) * 1.1;
    let y = Axis { range: Some([-0.25 * top, top]), ..Axis::new("Net benefit") };
    Ok(Content::Curves(Curves { x: Axis::unit("Threshold of risk"), y, series, marks: Vec::new() }))
}
