//! The matrices of a whole region, a slice or a window, with the work that they share.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use radiomics_core::{DiscretisedRegion, Region, Span};

use crate::count::{Block, LineCounter, LineCounts, Windows, Zones};
use crate::{Axis, Direction};

/// Directions with more pairs of levels than this are counted again when needed, so that memory stays bounded.
const MAX_KEPT_PAIRS: usize = 1 << 18;

/// A region, a slice or a window, which remembers the counts that several families or aggregations need.
#[derive(Debug)]
pub(crate) struct Piece {
    pub(crate) block: Block,
    pub(crate) spans: Vec<Span>,
    /// A window's levels, kept for their memory.
    levels: Vec<u16>,
    ordered_pairs: bool,
    /// For each of [`Direction::ADJACENT`].
    lines: [OnceLock<LineCounts>; 13],
    /// In 3D, and within slices.
    zones: [OnceLock<Zones>; 2],
}

impl Piece {
    pub(crate) fn new(region: &DiscretisedRegion, reach: u32, ordered_pairs: bool) -> Self {
        Self::of_block(Block::new(region, reach), region.region().spans().to_vec(), ordered_pairs)
    }

    /// A piece without voxels, into which to load one window after another.
    pub(crate) fn for_windows(windows: &Windows, ordered_pairs: bool) -> Self {
        Self::of_block(windows.empty_block(), Vec::new(), ordered_pairs)
    }

    fn of_block(block: Block, spans: Vec<Span>, ordered_pairs: bool) -> Self {
        let (levels, lines, zones) = Default::default();
        Self { block, spans, levels, ordered_pairs, lines, zones }
    }

    /// Becomes the window around `centre`.
    pub(crate) fn load(&mut self, windows: &Windows, centre: usize) {
        windows.load(centre, &mut self.block, &mut self.spans, &mut self.levels);
        self.lines.iter_mut().for_each(|counts| drop(counts.take()));
        self.zones.iter_mut().for_each(|zones| drop(zones.take()));
    }

    /// The pairs and runs of each direction in turn, all counted forwards.
    pub(crate) fn lines(&self, directions: &[Direction]) -> impl Iterator<Item = (Direction, Cow<'_, LineCounts>)> {
        let mut counter = None;
        directions.iter().map(move |&direction| {
            let index = Direction::ADJACENT.iter().position(|&adjacent| adjacent == direction.forwards());
            let slot = index.map(|index| &self.lines[index]);
            if let Some(counts) = slot.and_then(OnceLock::get) {
                return (direction, Cow::Borrowed(counts));
            }
            let counter = counter.get_or_insert_with(|| LineCounter::new(&self.block, self.ordered_pairs));
            let counts = counter.count(direction);
            match slot.filter(|_| counts.pairs.len() <= MAX_KEPT_PAIRS) {
                Some(slot) => (direction, Cow::Borrowed(slot.get_or_init(|| counts))),
                None => (direction, Cow::Owned(counts)),
            }
        })
    }

    /// The zones, which stay within slices across `plane` if there is one. A piece only ever meets one plane.
    pub(crate) fn zones(&self, plane: Option<Axis>) -> &Zones {
        self.zones[usize::from(plane.is_some())].get_or_init(|| Zones::new(&self.block, plane))
    }
}

/// A region's spans and its voxels' `values` for each slice across `axis` that it meets, in rising order.
pub(crate) fn split<T: Copy>(
    region: &Region,
    mut values: &[T],
    axis: Axis,
) -> impl Iterator<Item = (Vec<Span>, Vec<T>)> {
    let mut slices: BTreeMap<usize, (Vec<Span>, Vec<T>)> = BTreeMap::new();
    for &Span { start: [x, y, z], length: whole } in region.spans() {
        let length = if axis == Axis::X { 1 } else { whole };
        for start in (x..x + whole).step_by(length).map(|x| [x, y, z]) {
            let (spans, slice_values) = slices.entry(start[axis as usize]).or_default();
            spans.push(Span { start, length });
            slice_values.extend_from_slice(values.split_off(..length).unwrap_or_default());
        }
    }
    slices.into_values()
}
