//! Figures put their data where their own axes say.

use radiomics_study::exhibit::*;
use roxmltree::Document;

use super::{elements, svg, texts};
use crate::palette::{BLUE, Ramp};
use crate::{figure_svg, overlay_png};

fn text_at(svg: &str, words: &str, coordinate: &str) -> f64 {
    let document = Document::parse(svg).unwrap();
    let text = elements(&document, "text").find(|node| node.text() == Some(words)).unwrap();
    text.attribute(coordinate).unwrap().parse().unwrap()
}

/// The points of the first path with this paint in the first colour.
fn blue_path(svg: &str, paint: &str) -> Vec<[f64; 2]> {
    let document = Document::parse(svg).unwrap();
    let path = elements(&document, "path").find(|node| node.attribute(paint) == Some(&BLUE.to_string()[..])).unwrap();
    let numbers: Vec<f64> = path.attribute("d").unwrap().split(['M', 'Z', ' ']).flat_map(str::parse).collect();
    numbers.as_chunks().0.to_vec()
}

fn survival(steps: Vec<Point>, censored: Vec<Point>) -> Content {
    let group = SurvivalCurve { label: "all".to_owned(), steps, censored, at_risk: vec![44, 33, 22] };
    let (time_label, risk_times) = ("Months".to_owned(), vec![0.0, 10.0, 20.0]);
    Content::Survival(SurvivalCurves { time_label, risk_times, groups: vec![group], notes: Vec::new() })
}

#[test]
fn survival_stays_level_until_the_next_event_and_counts_stand_under_their_times() {
    let svg = svg(survival(vec![Point::new(0.0, 1.0), Point::new(10.0, 0.4), Point::new(20.0, 0.4)], Vec::new()));
    let [start, event, end] = ["0", "10", "20"].map(|time| text_at(&svg, time, "x"));
    let drop = (text_at(&svg, "0.4", "y") - text_at(&svg, "1.0", "y")).round();
    assert_eq!(blue_path(&svg, "stroke"), [[start, 0.0], [event, 0.0], [event, drop], [end, drop]]);
    assert_eq!(["44", "33", "22"].map(|count| text_at(&svg, count, "x")), [start, event, end]);
}

#[test]
fn a_negative_bar_runs_left_from_zero() {
    let svg = svg(Content::Bars(Bars::labelled(Axis::new(""), [("loss", -2.0), ("gain", 3.0)])));
    let ends: Vec<f64> = blue_path(&svg, "fill").chunks(4).flat_map(|bar| [bar[0][0], bar[1][0]]).collect();
    assert_eq!(ends, ["0", "−2", "0", "3"].map(|tick| text_at(&svg, tick, "x")));
}

#[test]
fn a_confusion_matrix_has_actual_classes_in_rows() {
    let svg = svg(Content::Confusion(Confusion { labels: ["no", "yes"].map(str::to_owned), counts: [[1, 2], [3, 4]] }));
    assert_eq!(text_at(&svg, "1", "y"), text_at(&svg, "2", "y"));
    assert_eq!(text_at(&svg, "2", "x"), text_at(&svg, "yes", "x"));
}

#[test]
fn a_crowded_nomogram_keeps_every_level_and_both_ends_of_a_number() {
    let scale = |labels: [&str; 5]| {
        let tick = |(index, label): (usize, &str)| AxisTick { label: label.to_owned(), points: 0.1 * index as f64 };
        NomogramAxis { label: "term".to_owned(), ticks: labels.into_iter().enumerate().map(tick).collect() }
    };
    let levels = ["oral", "larynx", "tonsil", "base of tongue", "other"];
    let terms = vec![scale(levels), scale(["1.5", "2.5", "3.5", "4.5", "5.5"])];
    let texts = texts(&svg(Content::Nomogram(Nomogram { terms, total_points: 100.0, outcomes: Vec::new() })));
    let has = |label: &str| texts.iter().any(|text| text == label);
    assert!(levels.into_iter().all(has) && has("1.5") && has("5.5") && !has("3.5"), "{texts:?}");
}

#[test]
fn only_a_figure_of_training_patients_says_so() {
    let exhibit = Exhibit::new("", "", Content::Curves(Curves::default()));
    let says_so = |basis| figure_svg(&exhibit.clone().of(basis)).unwrap().contains("Training patients");
    assert_eq!([Basis::Training, Basis::HeldOut, Basis::Cohort].map(says_so), [true, false, false]);
}

#[test]
fn a_figure_of_very_many_patients_stays_small() {
    let shares = || (0..50_000).map(|index| f64::from(index) / 5e4);
    let steps: Vec<Point> = shares()
        .map(|share| Point { range: Some([0.0, 1.0 - share]), ..Point::new(20.0 * share, 0.9 - share) })
        .collect();
    let bars = shares().enumerate().map(|(index, value)| Bar { label: None, value, group: index % 2 }).collect();
    let figures = [
        survival(steps.clone(), steps.clone()),
        Content::Curves(Curves { series: vec![Series::new("ROC", Line::Solid, steps)], ..Curves::default() }),
        Content::Bars(Bars { bars, ..Bars::labelled(Axis::new(""), []) }),
        Content::BoxPlots(BoxPlots {
            axis: Axis::new(""),
            boxes: vec![BoxPlot { label: String::new(), summary: [0.0; 5], outliers: shares().collect() }],
        }),
    ];
    let sizes = figures.map(|content| svg(content).len());
    assert!(sizes.iter().all(|&bytes| bytes < 80_000), "{sizes:?}");
}

#[test]
fn an_overlay_colours_the_region_alone_and_keeps_the_shape_of_its_pixels() {
    let map = vec![f64::NAN, 1.0, f64::NAN, 5.0];
    let overlay = Overlay {
        map_label: "map".to_owned(),
        size: [2, 2],
        spacing_mm: [2.0, 1.0],
        image: vec![0.0, 3.0, 9.0, 3.0],
        map,
    };
    let mut reader = png::Decoder::new(std::io::Cursor::new(overlay_png(&overlay).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    let pixels: &[[u8; 3]] = bytes.as_chunks().0;

    // The first pixel in the lowest colour is the corner of the map's top right cell.
    let [lowest, highest] = [0.0, 1.0].map(|share| Ramp::VIRIDIS.at(share).unwrap().0);
    let corner = pixels.iter().position(|&pixel| pixel == lowest).unwrap();
    let run = |step| pixels[corner..].iter().step_by(step).take_while(|&&pixel| pixel == lowest).count();
    assert_eq!(run(1), 2 * run(width));
    let below = corner + run(width) * width;
    assert_eq!([pixels[corner - 1], pixels[below - 1], pixels[below]], [[0; 3], [255; 3], highest]);
}
