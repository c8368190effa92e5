//! Connected parts of a region.

use radiomics_core::{Region, Span};

/// The number of a region's separate parts, where voxels that share a face, an edge or a corner are connected.
pub fn connected_parts(region: &Region) -> usize {
    let spans = region.spans();
    let mut parents: Vec<usize> = (0..spans.len()).collect();
    let mut parts = spans.len();
    // Comparing each span with the later rows next to it meets each pair of neighbours once.
    for (dy, dz) in [(1, 0), (-1, 1), (0, 1), (1, 1)] {
        let mut first = 0;
        for (index, &Span { start: [x, y, z], length }) in spans.iter().enumerate() {
            let Some(y) = y.checked_add_signed(dy) else { continue };
            let place = |span: &Span, along: usize| (span.start[2], span.start[1], span.start[0] + along);
            first += spans[first..].iter().take_while(|span| place(span, span.length) < (z + dz, y, x)).count();
            let touching = spans[first..].iter().take_while(|span| place(span, 0) <= (z + dz, y, x + length)).count();
            for other in first..first + touching {
                let (a, b) = (root(&mut parents, index), root(&mut parents, other));
                parents[a.max(b)] = a.min(b);
                parts -= usize::from(a != b);
            }
        }
    }
    parts
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;
    use crate::testing::regions;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn parts_are_those_of_a_flood_fill(region in regions(7)) {
            let (mut unseen, mut expected): (Vec<_>, _) = (region.voxels().collect(), 0);
            while let Some(seed) = unseen.pop() {
                let mut front = vec![seed];
                while let Some(voxel) = front.pop() {
                    let touches = |other: &mut [usize; 3]| (0..3).all(|axis| other[axis].abs_diff(voxel[axis]) <= 1);
                    front.extend(unseen.extract_if(.., touches));
                }
                expected += 1;
            }
            prop_assert_eq!(connected_parts(&region), expected);
        }
    }
}
