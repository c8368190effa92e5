//! Whatever an exhibit holds, its figure is well-formed SVG of a sane size.

use proptest::prelude::*;
use radiomics_stats::Interval;
use radiomics_study::exhibit::*;
use roxmltree::Document;

use super::svg;

/// Hands out arbitrary numbers and labels, round and round.
struct Source {
    numbers: std::iter::Cycle<std::vec::IntoIter<f64>>,
    labels: std::iter::Cycle<std::vec::IntoIter<String>>,
    /// The length of every list.
    length: usize,
}

impl Source {
    fn number(&mut self) -> f64 {
        self.numbers.next().unwrap()
    }

    fn numbers<const N: usize>(&mut self) -> [f64; N] {
        [(); N].map(|()| self.number())
    }

    fn count(&mut self) -> usize {
        self.number() as usize
    }

    fn label(&mut self) -> String {
        self.labels.next().unwrap()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..self.length).map(|_| item(self)).collect()
    }

    fn axis(&mut self) -> Axis {
        Axis {
            label: self.label(),
            range: (self.number() > 0.0).then(|| self.numbers()),
            logarithmic: self.number() > 0.0,
        }
    }

    fn points(&mut self) -> Vec<Point> {
        self.list(|s| Point { x: s.number(), y: s.number(), range: Some(s.numbers()) })
    }

    fn marks(&mut self) -> Vec<Mark> {
        self.list(|s| Mark { label: s.label(), at: s.number() })
    }

    fn bars(&mut self, are_named: bool) -> Content {
        let bars = self.list(|s| Bar { label: are_named.then(|| s.label()), value: s.number(), group: s.count() });
        Content::Bars(Bars { axis: self.axis(), bars, groups: self.list(Self::label), marks: self.marks() })
    }

    fn tree(&mut self, depth: usize) -> TreeNode {
        let children = if depth == 0 { Vec::new() } else { self.list(|s| s.tree(depth - 1)) };
        TreeNode { rows: self.count(), value: self.number(), question: Some(self.label()), children }
    }

    fn scales(&mut self) -> Vec<NomogramAxis> {
        self.list(|s| NomogramAxis {
            label: s.label(),
            ticks: s.list(|s| AxisTick { label: s.label(), points: s.number() }),
        })
    }

    fn content(&mut self, kind: usize) -> Content {
        const LINES: [Line; 4] = [Line::Solid, Line::Markers, Line::Scatter, Line::Reference];
        match kind {
            0 => {
                let series = self.list(|s| Series::new(s.label(), LINES[s.count() % 4], s.points()));
                Content::Curves(Curves { x: self.axis(), y: self.axis(), series, marks: self.marks() })
            }
            1 => Content::Survival(SurvivalCurves {
                time_label: self.label(),
                risk_times: self.list(Self::number),
                groups: self.list(|s| SurvivalCurve {
                    label: s.label(),
                    steps: s.points(),
                    censored: s.points(),
                    at_risk: vec![s.count()],
                }),
                notes: self.list(Self::label),
            }),
            2 | 3 => self.bars(kind == 2),
            4 => {
                let boxes =
                    self.list(|s| BoxPlot { label: s.label(), summary: s.numbers(), outliers: s.list(Self::number) });
                Content::BoxPlots(BoxPlots { axis: self.axis(), boxes })
            }
            5 => {
                let interval = |[estimate, lower, upper]: [f64; 3]| Interval { estimate, lower, upper };
                let rows = self.list(|s| IntervalRow { label: s.label(), interval: interval(s.numbers()) });
                Content::Intervals(Intervals { axis: self.axis(), reference: self.number(), rows })
            }
            6 => Content::HeatMap(HeatMap {
                value_label: self.label(),
                column_label: self.label(),
                rows: vec![self.label()],
                values: self.list(|s| s.list(Self::number)),
            }),
            7 => Content::Confusion(Confusion {
                labels: [self.label(), self.label()],
                counts: [(); 2].map(|()| [self.count(), self.count()]),
            }),
            8 => Content::Tree(self.tree(2)),
            9 => Content::Nomogram(Nomogram {
                terms: self.scales(),
                total_points: self.number(),
                outcomes: self.scales(),
            }),
            _ => Content::Overlay(Overlay {
                map_label: self.label(),
                size: [self.count(), self.count() % 4],
                spacing_mm: self.numbers(),
                image: self.list(Self::number),
                map: self.list(Self::number),
            }),
        }
    }
}

fn number() -> impl Strategy<Value = f64> {
    let awkward = [0.0, 1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 5e-324, 1.0 + 1e-15];
    prop_oneof![3 => -3.0..9.0, 2 => prop::sample::select(awkward.to_vec()), 1 => any::<f64>()]
}

fn label() -> impl Strategy<Value = String> {
    let markup = Just("</text><script>alert(\"&\")</script>]]>\0\u{ffff}".to_owned());
    prop_oneof![markup, any::<String>(), "[a-z_]{0,300}", "[0-9]{1,3}"]
}

proptest! {
    #![proptest_config(radiomics_test_support::seeded(330))]

    #[test]
    fn any_exhibit_is_drawn_as_plain_svg(
        kind in 0..11_usize,
        length in 0..5_usize,
        numbers in prop::collection::vec(number(), 1..30),
        labels in prop::collection::vec(label(), 1..5),
    ) {
        let svg = svg(Source { numbers: numbers.into_iter().cycle(), labels: labels.into_iter().cycle(), length }.content(kind));
        let document = Document::parse(&svg).unwrap();
        for element in document.descendants().filter(|node| node.is_element()) {
            let name = element.tag_name().name();
            prop_assert!(["svg", "title", "desc", "rect", "g", "path", "text", "image"].contains(&name), "<{name}>");
            for attribute in element.attributes().filter(|attribute| attribute.name() != "href") {
                prop_assert!(!["NaN", "inf"].iter().any(|word| attribute.value().contains(word)), "{attribute:?}");
            }
        }
        for side in ["width", "height"] {
            let pixels: f64 = document.root_element().attribute(side).unwrap().parse().unwrap();
            prop_assert!((1.0..10_000.0).contains(&pixels), "{side} {pixels}");
        }
    }
}
