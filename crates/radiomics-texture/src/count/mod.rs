//! The kernels that count a region's voxels into the cells of texture matrices.

mod block;
mod depth;
mod lanes;
mod layout;
mod lines;
mod neighbours;
mod tally;
mod windows;
mod zones;

pub(crate) use block::Block;
pub(crate) use depth::{depths, holds};
pub(crate) use lanes::{LANES, Numbers, to_f64};
pub(crate) use lines::{LineCounter, LineCounts, has_line_of_two};
pub(crate) use neighbours::{dependences, tones};
pub(crate) use windows::{PairColumns, Windows};
pub(crate) use zones::Zones;
