use radiomics_stats::Interval;
use serde::Serialize;

/// An axis of a figure.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// Its two ends, if they are not to follow the data. Whatever lies beyond them is cut off.
    pub range: Option<[f64; 2]>,
    /// Whether it is logarithmic.
    pub logarithmic: bool,
}

impl Axis {
    /// A linear axis that follows the data.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// An axis from 0 to 1.
    pub fn unit(label: impl Into<String>) -> Self {
        Self { range: Some([0.0, 1.0]), ..Self::new(label) }
    }

    /// A logarithmic axis that follows the data.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { logarithmic: true, ..Self::new(label) }
    }
}

/// Lines on two axes.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Curves {
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The lines.
    pub series: Vec<Series>,
    /// Vertical rules, such as the chosen penalty.
    pub marks: Vec<Mark>,
}

/// One line of [`Curves`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Series {
    /// Its entry in the legend. Lines without one are background, such as the paths of features that were not kept.
    pub label: Option<String>,
    /// How it is drawn.
    pub line: Line,
    /// Its points, in the order in which they are joined.
    pub points: Vec<Point>,
}

impl Series {
    /// A line with a legend entry.
    pub fn new(label: impl Into<String>, line: Line, points: impl IntoIterator<Item = Point>) -> Self {
        Self { label: Some(label.into()), line, points: points.into_iter().collect() }
    }
}

/// How a [`Series`] is drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Line {
    /// A line, with any ranges as a band.
    Solid,
    /// Markers joined by a line, with any ranges as error bars.
    Markers,
    /// Markers alone.
    Scatter,
    /// A line to compare with, such as chance or treating everyone.
    Reference,
}

/// A point of a curve.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Point {
    /// Its horizontal position.
    pub x: f64,
    /// Its vertical position.
    pub y: f64,
    /// The lower and upper limits of `y`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

impl Point {
    /// A point without limits.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, range: None }
    }

    /// A point whose height is an estimate with its interval.
    pub fn within(x: f64, y: Interval) -> Self {
        Self { x, y: y.estimate, range: Some([y.lower, y.upper]) }
    }
}

/// A labelled rule across a figure.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mark {
    /// What it marks.
    pub label: String,
    /// Where it crosses its axis.
    pub at: f64,
}

/// Kaplan–Meier curves with a table of numbers at risk.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SurvivalCurves {
    /// The label of the time axis.
    pub time_label: String,
    /// The ticks of the time axis, from 0, at which numbers at risk are given.
    pub risk_times: Vec<f64>,
    /// A curve for each group, from the lowest risk to the highest.
    pub groups: Vec<SurvivalCurve>,
    /// Short lines to print in the figure, such as the log-rank test.
    pub notes: Vec<String>,
}

/// One group of [`SurvivalCurves`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SurvivalCurve {
    /// The group's name.
    pub label: String,
    /// Survival with its limits from each time on, starting at (0, 1) and ending with the last follow-up.
    pub steps: Vec<Point>,
    /// Where patients were censored.
    pub censored: Vec<Point>,
    /// The number at risk at each of [`SurvivalCurves::risk_times`].
    pub at_risk: Vec<usize>,
}

/// Bars from 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Bars {
    /// The axis of the bars' lengths.
    pub axis: Axis,
    /// The bars, in order. They are a few with labels, or a waterfall of many without.
    pub bars: Vec<Bar>,
    /// The legend of the bars' colours, which may be empty.
    pub groups: Vec<String>,
    /// Rules across the bars, such as a cut-off.
    pub marks: Vec<Mark>,
}

impl Bars {
    /// Named bars, of which the first twenty are kept.
    pub fn labelled<'a>(axis: Axis, values: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        let bars =
            values.into_iter().take(20).map(|(label, value)| Bar { label: Some(label.to_owned()), value, group: 0 });
        Self { axis, bars: bars.collect(), groups: Vec::new(), marks: Vec::new() }
    }
}

/// One of [`Bars`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Bar {
    /// Its name.
    pub label: Option<String>,
    /// Its length, which may be negative.
    pub value: f64,
    /// Its index into [`Bars::groups`], or 0.
    pub group: usize,
}

/// Box plots side by side.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BoxPlots {
    /// The axis of the values.
    pub axis: Axis,
    /// The boxes, in order.
    pub boxes: Vec<BoxPlot>,
}

/// One of [`BoxPlots`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct BoxPlot {
    /// The group's name.
    pub label: String,
    /// The lower whisker, lower quartile, median, upper quartile and upper whisker.
    pub summary: [f64; 5],
    /// The values beyond the whiskers.
    pub outliers: Vec<f64>,
}

/// Estimates with their intervals, as in a forest plot.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Intervals {
    /// The axis of the estimates.
    pub axis: Axis,
    /// The value that means no effect.
    pub reference: f64,
    /// The estimates, from the top down.
    pub rows: Vec<IntervalRow>,
}

/// One of [`Intervals`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct IntervalRow {
    /// What is estimated.
    pub label: String,
    /// The estimate and its limits.
    pub interval: Interval,
}

/// Values about 0 in a grid of features by patients.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HeatMap {
    /// What the colours measure.
    pub value_label: String,
    /// What the columns are, and their order.
    pub column_label: String,
    /// The name of each row.
    pub rows: Vec<String>,
    /// The values, row by row.
    pub values: Vec<Vec<f64>>,
}

/// Counts of actual against predicted classes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// The names of the negative and the positive class.
    pub labels: [String; 2],
    /// The counts, as `[actual][predicted]`.
    pub counts: [[usize; 2]; 2],
}

/// A node of a decision tree.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TreeNode {
    /// The number of training rows that reach it.
    pub rows: usize,
    /// Their mean response.
    pub value: f64,
    /// The question that it asks, such as `volume < 12.5`; a leaf has none.
    pub question: Option<String>,
    /// The nodes for yes and for no; a leaf has none.
    pub children: Vec<TreeNode>,
}

/// Scales that turn a patient's values into points, and total points into a prediction.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Nomogram {
    /// A scale for each term, placed on points from 0 to 100.
    pub terms: Vec<NomogramAxis>,
    /// The end of the scale of total points, which starts at 0.
    pub total_points: f64,
    /// A scale for each prediction, placed on total points.
    pub outcomes: Vec<NomogramAxis>,
}

/// One scale of a [`Nomogram`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NomogramAxis {
    /// What it measures.
    pub label: String,
    /// Its labelled ticks, which may lie very close together.
    pub ticks: Vec<AxisTick>,
}

/// A tick of a [`NomogramAxis`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AxisTick {
    /// The value or level.
    pub label: String,
    /// Its points.
    pub points: f64,
}

/// A feature map in colour on a grey slice of a scan.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Overlay {
    /// What the map measures.
    pub map_label: String,
    /// The number of pixels across and down.
    pub size: [usize; 2],
    /// A pixel's width and height.
    pub spacing_mm: [f64; 2],
    /// The scan's intensities, row by row. Results files leave pictures of patients out.
    #[serde(skip)]
    pub image: Vec<f64>,
    /// The map's values, row by row, with NaN outside the region.
    #[serde(skip)]
    pub map: Vec<f64>,
}
