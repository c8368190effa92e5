//! Scales that turn a patient's values into points, and total points into a prediction.

use radiomics_study::exhibit::{Nomogram, NomogramAxis};

use crate::canvas::{Canvas, Style};
use crate::numbers::signed;
use crate::palette::Stroke;
use crate::plot::{GAP, TICK_LENGTH};
use crate::scale::{Scale, Tick};
use crate::text::{Block, LINE_HEIGHT};

const PIXELS: [f64; 2] = [0.0, 480.0];
const NAME_WIDTH: f64 = 200.0;
const LEVEL_WIDTH: f64 = 130.0;

/// A scale with its labels in tiers: even tiers go down from its line, and odd ones up.
struct Ruler {
    name: Block,
    ends: [f64; 2],
    tiers: Vec<Vec<(f64, Block)>>,
}

pub(super) fn draw(nomogram: &Nomogram) -> Canvas {
    let [points, total] = [100.0, nomogram.total_points].map(|end| Scale::linear([0.0, end], PIXELS));
    let of_points = |name, scale: &Scale| Ruler { ends: PIXELS, ..Ruler::new(name, scale.ticks()) };
    let rulers: Vec<Ruler> = [of_points("Points", &points)]
        .into_iter()
        .chain(nomogram.terms.iter().map(|axis| Ruler::of_axis(axis, &points)))
        .chain([of_points("Total points", &total)])
        .chain(nomogram.outcomes.iter().map(|axis| Ruler::of_axis(axis, &total)))
        .collect();
    let labels = rulers.iter().flat_map(|ruler| ruler.tiers.iter().flatten());
    let overhang = labels.map(|(x, label)| x - label.width() / 2.0).fold(0.0, f64::min);
    let name_left = overhang - 2.0 * GAP - rulers.iter().map(|ruler| ruler.name.width()).fold(0.0, f64::max);
    let mut canvas = Canvas::default();
    rulers.iter().for_each(|ruler| ruler.draw(&mut canvas, name_left));
    canvas
}

impl Ruler {
    fn of_axis(axis: &NomogramAxis, scale: &Scale) -> Self {
        let ticks = axis.ticks.iter().filter(|tick| scale.holds(tick.points));
        Self::new(
            &axis.label,
            ticks.map(|tick| Tick { pixel: scale.pixel(tick.points), label: tick.label.clone() }).collect(),
        )
    }

    /// Gives each label the first tier with room for it. On a scale of numbers, those between the ends can be read off
    /// their neighbours, so crowded ones are dropped; a factor's levels never are.
    fn new(name: &str, mut ticks: Vec<Tick>) -> Self {
        ticks.sort_by(|a, b| a.pixel.total_cmp(&b.pixel));
        let ends = [ticks.first(), ticks.last()].map(|tick| tick.map_or(0.0, |tick| tick.pixel));
        let numbers: Option<Vec<f64>> = ticks.iter().map(|tick| tick.label.parse().ok()).collect();
        let is_numeric = numbers.is_some_and(|numbers| numbers.is_sorted() || numbers.iter().rev().is_sorted());
        // The ends come first, so that they always have room.
        if ticks.len() > 2 {
            ticks[1..].rotate_right(1);
        }
        let mut tiers: Vec<Vec<(f64, Block)>> = Vec::new();
        for Tick { pixel, label } in ticks {
            let label = Block::new(&if is_numeric { signed(label) } else { label }, LEVEL_WIDTH);
            let clears = |(x, other): &(f64, Block)| (x - pixel).abs() >= other.width().midpoint(label.width()) + GAP;
            match tiers.iter().position(|tier| tier.iter().all(clears)) {
                Some(tier) => tiers[tier].push((pixel, label)),
                None if is_numeric && tiers.len() >= 2 => {}
                None => tiers.push(vec![(pixel, label)]),
            }
        }
        Self { name: Block::new(name, NAME_WIDTH), ends, tiers }
    }

    /// Draws the scale under everything drawn so far.
    fn draw(&self, canvas: &mut Canvas, name_left: f64) {
        let height = |tier: &Vec<(f64, Block)>| tier.iter().map(|(_, label)| label.height()).fold(0.0, f64::max);
        let above = TICK_LENGTH + self.tiers.iter().skip(1).step_by(2).map(height).sum::<f64>();
        let y = canvas.extent().bottom + 0.75 * LINE_HEIGHT + above.max(self.name.height() / 2.0);
        canvas.block([name_left, y], &self.name, Style::START);
        canvas.line(self.ends.map(|x| [x, y]), Stroke::AXIS);
        for (first, side) in [(0, 1.0), (1, -1.0)] {
            let mut offset = TICK_LENGTH + 1.0;
            for tier in self.tiers.iter().skip(first).step_by(2) {
                canvas.lines(tier.iter().map(|&(x, _)| [[x, y], [x, y + side * TICK_LENGTH]]), Stroke::AXIS);
                for (x, label) in tier {
                    canvas.block([*x, y + side * (offset + label.height() / 2.0)], label, Style::MIDDLE);
                }
                offset += height(tier);
            }
        }
    }
}
