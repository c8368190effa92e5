//! The pixels whose centres a set of polygons encloses, by the even-odd rule.

use radiomics_core::Span;

/// The spans, on slice 0, that the polygons enclose in a slice of `size`. Corners are fractional `[x, y, _]` indices.
///
/// A centre on a left or upper edge is inside and one on a right or lower edge is not, so abutting regions share none.
pub(super) fn enclosed<'a>(polygons: impl Iterator<Item = &'a [[f64; 3]]> + Clone, size: [usize; 2]) -> Vec<Span> {
    let next_centre = |at: f64, axis: usize| (at.ceil() as usize).min(size[axis]);
    let extent = |axis: usize| {
        let centres = polygons.clone().flatten().map(|corner| next_centre(corner[axis], axis));
        centres.clone().min().unwrap_or(0)..centres.max().unwrap_or(0)
    };
    let (columns, rows) = (extent(0), extent(1));
    // Each edge flips the state from the first centre to its right, on every row that it crosses.
    let words = (columns.len() + 1).div_ceil(64);
    let mut flips = vec![0_u64; words * rows.len()];
    for polygon in polygons {
        for (a, b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            // Taken downwards, the two sides of a keyhole's channel cross at exactly the same place.
            let ([x0, y0, _], [x1, y1, _]) = if a[1] < b[1] { (*a, *b) } else { (*b, *a) };
            for y in next_centre(y0, 1)..next_centre(y1, 1) {
                let crossing = x0 + (y as f64 - y0) * (x1 - x0) / (y1 - y0);
                let column = next_centre(crossing, 0).clamp(columns.start, columns.end) - columns.start;
                flips[(y - rows.start) * words + column / 64] ^= 1 << (column % 64);
            }
        }
    }
    let mut spans = Vec::new();
    for (y, row) in rows.zip(flips.chunks(words)) {
        let mut edges =
            row.iter().enumerate().flat_map(|(index, &word)| set_bits(word).map(move |bit| 64 * index + bit));
        while let Some((first, end)) = edges.next().zip(edges.next()) {
            spans.push(Span { start: [columns.start + first, y, 0], length: end - first });
        }
    }
    spans
}

fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let without_lowest = |word: &u64| Some(word & word.wrapping_sub(1));
    std::iter::successors(Some(word), without_lowest)
        .take_while(|&word| word != 0)
        .map(|word| word.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::seeded;

    use super::*;

    /// Whether the polygon winds round the point an odd number of times, by summing angles.
    fn winds_oddly(polygon: &[[f64; 3]], x: f64, y: f64) -> bool {
        let turn = |(a, b): (&[f64; 3], &[f64; 3])| {
            let (ax, ay, bx, by) = (a[0] - x, a[1] - y, b[0] - x, b[1] - y);
            (ax * by - ay * bx).atan2(ax * bx + ay * by)
        };
        let angle: f64 = polygon.iter().zip(polygon.iter().cycle().skip(1)).map(turn).sum();
        (angle / std::f64::consts::TAU).round() % 2.0 != 0.0
    }

    proptest! {
        #![proptest_config(seeded(64))]

        #[test]
        fn a_centre_is_inside_an_odd_number_of_windings(
            polygons in prop::collection::vec(prop::collection::vec([-9.0..90.0, -3.0..12.0, 0.0..1.0], 3..8), 1..4),
        ) {
            let spans = enclosed(polygons.iter().map(Vec::as_slice), [80, 9]);
            let found = spans.iter().flat_map(|span| (0..span.length).map(|x| (span.start[0] + x, span.start[1])));
            let is_inside = |&(x, y): &(usize, usize)| {
                polygons.iter().filter(|polygon| winds_oddly(polygon, x as f64, y as f64)).count() % 2 == 1
            };
            prop_assert!(found.eq((0..9).flat_map(|y| (0..80).map(move |x| (x, y))).filter(is_inside)));
        }
    }
}
