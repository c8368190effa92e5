//! Gives each slice of a grid the plane of a segmentation that it shows.

/// Planes closer than this, in slices, are one.
pub(super) const SAME_PLANE: f64 = 0.1;

/// For each of `depth` slices, the nearest of the ascending `planes` if it is within `reach`, all in slice indices.
///
/// A resampled slice shows what was drawn on the `acquired` slice nearest to it.
pub(super) fn shown_on_slices(
    planes: &[f64],
    reach: f64,
    acquired: Option<&[f64]>,
    depth: usize,
) -> Vec<Option<usize>> {
    let shown = |slice: usize| {
        let z = match acquired {
            Some(acquired) => acquired[nearest(acquired, slice as f64)?],
            None => slice as f64,
        };
        let plane = nearest(planes, z)?;
        let belongs =
            acquired.is_none_or(|acquired| nearest(acquired, planes[plane]).map(|own| acquired[own]) == Some(z));
        (belongs && (-reach..reach).contains(&(planes[plane] - z))).then_some(plane)
    };
    (0..depth).map(shown).collect()
}

fn nearest(ascending: &[f64], wanted: f64) -> Option<usize> {
    let above = ascending.partition_point(|&value| value < wanted);
    let distance = |index: &usize| (ascending[*index] - wanted).abs();
    (above.saturating_sub(1)..ascending.len().min(above + 1)).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_takes_one_plane_and_an_uncontoured_slice_none() {
        assert_eq!(shown_on_slices(&[0.7, 1.1, 3.0], 0.5, None, 4), [None, Some(1), None, Some(2)]);
    }

    #[test]
    fn resampled_slices_follow_the_nearest_acquired_one() {
        let shown = shown_on_slices(&[1.0, 4.0], 0.5, Some(&[0.0, 1.0, 4.0]), 5);
        assert_eq!(shown, [None, Some(0), Some(0), Some(1), Some(1)]);
    }
}
