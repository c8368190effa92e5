//! How deep each voxel lies inside an outline.

use radiomics_core::{Region, Span, Undefined};

use super::layout::Layout;
use crate::{Axis, Direction};

/// For each voxel of `region`, the fewest steps through faces that leave `outline`, within slices across any `plane`.
pub(crate) fn depths(region: &Region, outline: &Region, plane: Option<Axis>) -> Result<Vec<u16>, Undefined> {
    if !holds(outline, region) {
        return Err(Undefined("the morphological region does not hold every voxel of the intensity region"));
    }
    let layout = Layout::new(outline, 1);
    let faces = [0, 2, 8].map(|index| Direction::ADJACENT[index]);
    let [along_x, across @ ..] = faces.map(|face| face.stays_across(plane).then(|| layout.offset(face)));
    // If the box is one voxel thick along an axis, every voxel is one step from the outside.
    let Some(offsets) = across.into_iter().flatten().collect::<Option<Vec<usize>>>() else {
        return Ok(vec![1; region.voxel_count()]);
    };

    // A shortest path can take its steps along x first, which the spans give directly, and the rest in any order.
    let mut depths = vec![0; layout.len()];
    for cells in outline.spans().iter().map(|span| layout.cells(span)) {
        let (before, own) = depths[..cells.end].split_at_mut(cells.start);
        for (index, depth) in own.iter_mut().enumerate() {
            let to_end = if along_x.is_some() { (index + 1).min(cells.len() - index) } else { usize::MAX };
            *depth = to_end.min(u16::MAX.into()) as u16;
        }
        offsets.iter().for_each(|offset| relax(own, &before[cells.start - offset..]));
    }
    for cells in outline.spans().iter().rev().map(|span| layout.cells(span)) {
        let (own, after) = depths[cells.start..].split_at_mut(cells.len());
        offsets.iter().for_each(|offset| relax(own, &after[offset - cells.len()..]));
    }
    let mut in_order = Vec::with_capacity(region.voxel_count());
    region.spans().iter().for_each(|span| in_order.extend_from_slice(&depths[layout.cells(span)]));
    Ok(in_order)
}

fn relax(depths: &mut [u16], neighbours: &[u16]) {
    depths.iter_mut().zip(neighbours).for_each(|(depth, neighbour)| *depth = neighbour.saturating_add(1).min(*depth));
}

/// Whether every voxel of `inner` is in `outer`.
pub(crate) fn holds(outer: &Region, inner: &Region) -> bool {
    let mut outer_spans = outer.spans().iter().peekable();
    let same_grid = outer.grid().size() == inner.grid().size();
    same_grid
        && inner.spans().iter().all(|span| {
            let [x, y, z] = span.start;
            let ends_before =
                |&&Span { start, length }: &&Span| [start[2], start[1], start[0] + length] < [z, y, x + span.length];
            while outer_spans.next_if(ends_before).is_some() {}
            outer_spans.peek().is_some_and(|outer| outer.start[1..] == [y, z] && outer.start[0] <= x)
        })
}
