//! A window that slides over a region and keeps counts of what it holds, at a cost of one side for each step.

use std::ops::Range;

use radiomics_core::Span;

use super::canvas::Slice;

/// Pixels at one edge of a window, as offsets into a flat plane.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The axis that the edge lies across.
    pub(super) axis: usize,
    first: usize,
    stride: usize,
    pub(super) length: usize,
    /// The step to the next line of the window, unless the edge is all of it.
    pub(super) inwards: Option<isize>,
}

impl Edge {
    #[inline]
    pub(super) fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.length).map(move |index| self.first + index * self.stride)
    }
}

/// Counts of what a window holds.
pub(super) trait Tally {
    /// Counts an edge that enters the window, or takes back one that leaves it.
    fn update<const ENTERS: bool>(&mut self, edge: Edge);
}

/// A window's columns and rows in its plane.
pub(super) type Rectangle = [Range<usize>; 2];

/// Slides a window over a slice's pixels, on a plane of `width` columns. `window_at` gives the window of the pixel
/// `[x, y]`, and `visit` gets the tally with the pixel's place in the region's order.
pub(super) fn slide<T: Tally>(
    tally: T,
    width: usize,
    slice: &Slice<'_>,
    window_at: impl Fn([usize; 2]) -> Rectangle,
    mut visit: impl FnMut(usize, &mut T),
) {
    let (mut window, mut done) = (SlidingWindow { tally, strides: [1, width], held: [0..0, 0..0] }, 0);
    let mut pixels = Vec::new();
    for (row, spans) in slice.spans.chunk_by(|a, b| a.start[1] == b.start[1]).enumerate() {
        let columns = spans.iter().flat_map(|&Span { start: [x, ..], length }| x..x + length);
        pixels.clear();
        pixels.extend((done..).zip(columns));
        done += pixels.len();
        // Every other row runs backwards, so that the window never has to start afresh.
        if row % 2 == 1 {
            pixels.reverse();
        }
        for &(place, x) in &pixels {
            window.move_to(window_at([x, spans[0].start[1]]));
            visit(place, &mut window.tally);
        }
    }
}

/// The same with a square window on a plane that is [padded](super::canvas::Padded) by half its side.
pub(super) fn slide_on_padded<T: Tally>(
    tally: T,
    side: usize,
    slice: &Slice<'_>,
    read: impl Fn(&mut T) -> f64,
) -> Vec<f64> {
    let ([x0, y0, _], mut values) = (slice.bounds.start(), vec![0.0; slice.pixel_count]);
    let window_at = |[x, y]: [usize; 2]| [x - x0, y - y0].map(|first| first..first + side);
    slide(tally, slice.bounds.size()[0] + side - 1, slice, window_at, |place, tally| values[place] = read(tally));
    values
}

struct SlidingWindow<T> {
    tally: T,
    strides: [usize; 2],
    held: Rectangle,
}

impl<T: Tally> SlidingWindow<T> {
    /// Shrinks before it grows, so that no count exceeds what one window can hold.
    fn move_to(&mut self, target: Rectangle) {
        for (axis, target) in target.iter().enumerate() {
            while !self.held[axis].is_empty() && self.held[axis].start < target.start {
                self.tally.update::<false>(self.edge(axis, true));
                self.held[axis].start += 1;
            }
            while !self.held[axis].is_empty() && self.held[axis].end > target.end {
                self.tally.update::<false>(self.edge(axis, false));
                self.held[axis].end -= 1;
            }
            if self.held[axis].is_empty() {
                self.held[axis] = target.start..target.start;
            }
        }
        for (axis, target) in target.iter().enumerate() {
            while self.held[axis].start > target.start {
                self.held[axis].start -= 1;
                self.tally.update::<true>(self.edge(axis, true));
            }
            while self.held[axis].end < target.end {
                self.held[axis].end += 1;
                self.tally.update::<true>(self.edge(axis, false));
            }
        }
    }

    /// The window's first or last line across `axis`.
    fn edge(&self, axis: usize, first: bool) -> Edge {
        let (across, along, step) = (&self.held[axis], &self.held[1 - axis], self.strides[axis]);
        let (line, inwards) = if first { (across.start, step as isize) } else { (across.end - 1, -(step as isize)) };
        let stride = self.strides[1 - axis];
        let inwards = (across.len() > 1).then_some(inwards);
        Edge { axis, first: line * step + along.start * stride, stride, length: along.len(), inwards }
    }
}

/// `n log₂ n` in fixed point. Its sums are exact, so an entropy does not depend on the way the window came.
pub(super) struct EntropyTable {
    terms: Vec<i64>,
    unit: f64,
}

impl EntropyTable {
    /// The table for counts that add up to at most `most`.
    pub(super) fn new(most: usize) -> Self {
        let term = |count: usize| count as f64 * (count.max(1) as f64).log2();
        let unit = ((term(most) + 1.0).log2().ceil() - 61.0).exp2();
        Self { terms: (0..=most).map(|count| (term(count) / unit) as i64).collect(), unit }
    }

    /// The change in the term when a count grows by 1.
    pub(super) fn step(&self, count: usize) -> i64 {
        self.terms[count + 1] - self.terms[count]
    }

    /// Adds `amount` to a count or takes it away, and returns the change in its term.
    #[inline]
    pub(super) fn change<const ENTERS: bool>(&self, count: &mut u32, amount: u32) -> i64 {
        let before = *count;
        *count = if ENTERS { before + amount } else { before - amount };
        self.terms[*count as usize] - self.terms[before as usize]
    }

    /// The entropy in bits of counts that add up to `total` and whose terms add up to `terms`.
    pub(super) fn entropy(&self, terms: i64, total: usize) -> f64 {
        (self.terms[total] - terms) as f64 * self.unit / total as f64
    }
}
