//! Lays shifted copies of a region over each other, to see each voxel's neighbours without visiting each voxel.

use std::array::from_fn;

use radiomics_core::Region;

use super::Lattice;

/// Stands after the last edge, and stays clear of overflow when shifted.
const END: u64 = 1 << 62;

/// The places where a region's spans begin and end, each packed into one number that sorts in the region's order.
#[derive(Debug, Clone)]
pub(crate) struct Edges {
    keys: Vec<u64>,
    first_bits: [u32; 3],
}

/// Consecutive positions along x that the same copies cover.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stretch {
    /// The first position, in voxels from the start of the region's box.
    pub(crate) start: [i64; 3],
    /// The number of positions. It has no meaning where no copy is present.
    pub(crate) length: i64,
    /// Bit `k` is set if copy `k` is present.
    pub(crate) copies: usize,
}

impl Edges {
    pub(crate) fn new(region: &Region) -> Self {
        let bounds = region.bounds();
        let [x_bits, y_bits, _] = bounds.size().map(|size| (size as u64 + 2).ilog2() + 1);
        let mut edges = Self { keys: Vec::new(), first_bits: [0, x_bits, x_bits + y_bits] };
        edges.keys.reserve(2 * region.spans().len() + 1);
        for span in region.spans() {
            let key = edges.key(from_fn(|axis| span.start[axis] - bounds.start()[axis]));
            edges.keys.extend([key, key + span.length as u64]);
        }
        edges.keys.push(END);
        edges
    }

    #[inline]
    fn key(&self, position: [usize; 3]) -> u64 {
        position.iter().zip(self.first_bits).map(|(&index, bit)| (index as u64) << bit).sum()
    }

    #[inline]
    fn position(&self, key: u64) -> [i64; 3] {
        let [_, y_bit, z_bit] = self.first_bits;
        [key & ((1 << y_bit) - 1), (key & ((1 << z_bit) - 1)) >> y_bit, key >> z_bit].map(|index| index as i64)
    }

    /// The stretches, in the region's order, of copies that are moved by 0 to 2 voxels along each axis.
    #[inline]
    pub(crate) fn overlay<const N: usize>(&self, moves: [[usize; 3]; N]) -> impl Iterator<Item = Stretch> {
        let shifts = moves.map(|by| self.key(by));
        let (mut cursors, mut copies) = ([0; N], 0);
        let mut heads = shifts.map(|shift| self.keys[0] + shift);
        let mut next = heads.into_iter().fold(END, u64::min);
        std::iter::from_fn(move || {
            let here = next;
            if here == END {
                return None;
            }
            next = END;
            for copy in 0..N {
                let crossed = usize::from(heads[copy] == here);
                copies ^= crossed << copy;
                cursors[copy] += crossed;
                heads[copy] = self.keys[cursors[copy]] + shifts[copy];
                next = next.min(heads[copy]);
            }
            Some(Stretch { start: self.position(here), length: (next - here) as i64, copies })
        })
    }

    /// The voxel faces that part the region from its outside along `axis`, in rows: the centre of a row's first face
    /// and the number of faces. These centres are the vertices of the mesh.
    pub(crate) fn exposed_faces(&self, axis: usize) -> impl Iterator<Item = (Lattice, i64)> {
        let step: [usize; 3] = from_fn(|other| usize::from(other == axis));
        let centre = move |start: [i64; 3]| Lattice::from_fn(|other, _| 2 * start[other] - step[other] as i64);
        let exposed = self.overlay([[0; 3], step]).filter(|stretch| matches!(stretch.copies, 0b01 | 0b10));
        exposed.map(move |stretch| (centre(stretch.start), stretch.length))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;
    use crate::testing::{mesh_vertices, regions};

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn exposed_faces_are_those_found_voxel_by_voxel(region in regions(7)) {
            let edges = Edges::new(&region);
            let rows = (0..3).flat_map(|axis| edges.exposed_faces(axis));
            let faces = rows.flat_map(|(at, count)| (0..count).map(move |k| [at.x + 2 * k, at.y, at.z]));
            let mut found: Vec<_> = faces.collect();
            let mut expected = mesh_vertices(&region);
            found.sort_unstable();
            expected.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
