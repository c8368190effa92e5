//! The region that a drawn line encloses.

use crate::{Outline, ReadProblem, ReadWarning};

/// A loop round fewer pixels than this is a letter or a blot.
const SMALLEST_REGION: usize = 9;

/// Which pixels the largest loop of `drawn` encloses, in a picture of rows of `width`.
pub(super) fn enclosed(
    drawn: &[bool],
    width: usize,
    outline: Outline,
    warnings: &mut Vec<ReadWarning>,
) -> Result<Vec<bool>, ReadProblem> {
    if !drawn.contains(&true) {
        return Err(ReadProblem::NoOutline);
    }
    let canvas = Canvas { width, height: drawn.len() / width };
    let line = canvas.spread(&canvas.spread(drawn, true), false);
    let mut unvisited: Vec<bool> = line.iter().map(|on_line| !on_line).collect();
    let outside = canvas.flood((0..drawn.len()).filter(|&pixel| canvas.is_on_border(pixel)), &mut unvisited);

    // What is left falls into parts, each a line with whatever it encloses: the outline, but also a viewer's text.
    unvisited.fill(true);
    outside.into_iter().for_each(|pixel| unvisited[pixel] = false);
    let parts = (0..drawn.len()).map(|pixel| canvas.flood([pixel].into_iter(), &mut unvisited));
    let with_area = |part: Vec<usize>| (part.iter().filter(|&&pixel| !line[pixel]).count(), part);
    let mut parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(with_area).collect();
    parts.sort_by_key(|(area, _)| std::cmp::Reverse(*area));
    let ((area, part), others) = parts.split_first().ok_or(ReadProblem::OpenOutline)?;
    if *area < SMALLEST_REGION || others.iter().any(|(_, other)| other.len() > part.len()) {
        return Err(ReadProblem::OpenOutline);
    }
    warnings.extend(others.first().filter(|(other, _)| 4 * other > *area).map(|_| ReadWarning::SeveralOutlines));

    let mut inside = vec![false; drawn.len()];
    part.iter().for_each(|&pixel| inside[pixel] = outline == Outline::RedWithLine || !line[pixel]);
    // Shrinking and growing again removes thin leader lines that touch the outline.
    Ok(if outline == Outline::RedWithLine { canvas.spread(&canvas.spread(&inside, false), true) } else { inside })
}

struct Canvas {
    width: usize,
    height: usize,
}

impl Canvas {
    fn is_on_border(&self, pixel: usize) -> bool {
        let (x, y) = (pixel % self.width, pixel / self.width);
        x == 0 || y == 0 || x + 1 == self.width || y + 1 == self.height
    }

    /// Gives `value` to the 3 × 3 pixels round each one that has it: dilation for `true`, erosion for `false`.
    fn spread(&self, pixels: &[bool], value: bool) -> Vec<bool> {
        let around = |at: usize, size: usize| at.saturating_sub(1)..size.min(at + 2);
        let is_reached = |x: usize, y: usize| {
            around(y, self.height).any(|y| pixels[y * self.width..][around(x, self.width)].contains(&value))
        };
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| is_reached(x, y) == value)).collect()
    }

    /// Visits, and returns, the unvisited pixels that are joined side by side to the seeds.
    fn flood(&self, seeds: impl Iterator<Item = usize>, unvisited: &mut [bool]) -> Vec<usize> {
        let mut reached: Vec<usize> = seeds.filter(|&pixel| std::mem::take(&mut unvisited[pixel])).collect();
        let mut next = 0;
        while let Some(&pixel) = reached.get(next) {
            let (x, y) = (pixel % self.width, pixel / self.width);
            let neighbours = [
                (x > 0).then(|| pixel - 1),
                (x + 1 < self.width).then(|| pixel + 1),
                (y > 0).then(|| pixel - self.width),
                (y + 1 < self.height).then(|| pixel + self.width),
            ];
            reached.extend(neighbours.into_iter().flatten().filter(|&pixel| std::mem::take(&mut unvisited[pixel])));
            next += 1;
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A square line from 2 to 9 with `gap` pixels missing, in a picture of 16 × 12 with a blot beside it.
    fn area(gap: usize, outline: Outline) -> Result<usize, ReadProblem> {
        let is_drawn = |x: usize, y: usize| {
            let on_square = x.min(y) >= 2 && x.max(y) <= 9 && (x.min(y) == 2 || x.max(y) == 9);
            (on_square && !(y == 2 && (4..4 + gap).contains(&x))) || (x, y) == (13, 5)
        };
        let drawn: Vec<bool> = (0..16 * 12).map(|pixel| is_drawn(pixel % 16, pixel / 16)).collect();
        Ok(enclosed(&drawn, 16, outline, &mut Vec::new())?.into_iter().filter(|&inside| inside).count())
    }

    #[test]
    fn a_small_gap_is_bridged_and_a_large_one_refused() {
        assert_eq!(area(0, Outline::Red).unwrap(), 36);
        assert_eq!(area(2, Outline::Red).unwrap(), 36);
        assert_eq!(area(2, Outline::RedWithLine).unwrap(), 64);
        assert!(matches!(area(4, Outline::Red), Err(ReadProblem::OpenOutline)));
    }
}
