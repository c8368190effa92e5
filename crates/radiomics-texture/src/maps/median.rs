//! The median of a sliding window, kept as the set of its pixels' ranks.

use radiomics_preprocess::filter::Boundary;

use super::canvas::{Canvas, Slice};
use super::sliding::{Edge, Tally, slide_on_padded};
use super::{MapError, WindowSide};

/// The fewest rows that are ranked together. Few ranks keep the walk from one median to the next short.
const BAND_ROWS: usize = 24;

/// The median of each pixel's window, in an image that is 0 beyond its edges.
pub(super) fn medians(canvas: &Canvas<'_>, slice: &Slice<'_>, side: WindowSide) -> Result<Vec<f64>, MapError> {
    let band_of = |y: usize| (y - slice.bounds.start()[1]) / BAND_ROWS.max(2 * side.0);
    let mut medians = Vec::with_capacity(slice.pixel_count);
    for band in slice.spans.chunk_by(|a, b| band_of(a.start[1]) == band_of(b.start[1])).map(Slice::new) {
        let plane = canvas.padded(&band, side.0 / 2, canvas.grid().bounds(), Boundary::Zero)?;
        let mut sorted: Vec<(f64, usize)> = plane.values.into_iter().zip(0..).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut ranks = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(rank, &(_, offset))| ranks[offset] = rank);
        let set = RankSet { words: vec![0; ranks.len().div_ceil(64)], ranks, cursor: 0, before_cursor: 0 };
        medians.extend(slide_on_padded(set, side.0, &band, |set| sorted[set.nth(side.0 * side.0 / 2)].0));
    }
    Ok(medians)
}

/// One bit for each rank, set while its pixel is in the window.
struct RankSet {
    ranks: Vec<usize>,
    words: Vec<u64>,
    /// The word of the last answer, and how many bits are set in the words before it.
    cursor: usize,
    before_cursor: usize,
}

impl Tally for RankSet {
    fn update<const ENTERS: bool>(&mut self, edge: Edge) {
        let mut before = 0;
        for rank in edge.offsets().map(|offset| self.ranks[offset]) {
            self.words[rank / 64] ^= 1 << (rank % 64);
            before += usize::from(rank / 64 < self.cursor);
        }
        self.before_cursor = if ENTERS { self.before_cursor + before } else { self.before_cursor - before };
    }
}

impl RankSet {
    /// The rank that has `n` of the window's ranks below it.
    fn nth(&mut self, n: usize) -> usize {
        let count = |word: usize| self.words[word].count_ones() as usize;
        while self.before_cursor > n {
            self.cursor -= 1;
            self.before_cursor -= count(self.cursor);
        }
        while self.before_cursor + count(self.cursor) <= n {
            self.before_cursor += count(self.cursor);
            self.cursor += 1;
        }
        let rest = (self.before_cursor..n).fold(self.words[self.cursor], |word, _| word & (word - 1));
        64 * self.cursor + rest.trailing_zeros() as usize
    }
}
