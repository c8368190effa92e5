//! The peak of the mean intensity within a sphere of 1 cm³.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use radiomics_core::{Bounds, Feature, FeatureValue, GeometryError, Grid, Patch, Region, Span, Undefined, Unit};
use rayon::prelude::*;

use super::NOT_FINITE;
use crate::geometry::rows_of;
use crate::{cached, finite};

/// The radius of a sphere of 1 cm³.
const RADIUS_MM: f64 = 6.203_504_908_994_001;
/// Spheres summed at once.
const BLOCK: usize = 16;
/// A value this many times the region's maximum, such as a filler of −10³⁸, would swamp the running sum of its row.
const OUTLIER_FACTOR: f64 = 1e6;

/// The local intensity peaks of a region (IBSI `9ST6`).
///
/// Each is the mean of the image's voxels within 6.2 mm of a voxel of the region: a sphere of 1 cm³. The voxels need
/// not belong to the region, so the patch must reach [`Self::margin`] beyond it. Voxels around the region that are not
/// finite are left out of the mean, like those beyond the image; one within the region leaves both peaks undefined.
#[derive(Debug, Clone)]
pub struct LocalIntensity {
    region: Region,
    /// The voxels of the region that hold its maximum.
    brightest: Result<Region, Undefined>,
    spheres: Spheres,
    global_peak: OnceLock<f64>,
}

#[allow(clippy::missing_errors_doc, reason = "the type says when a value is undefined")]
impl LocalIntensity {
    /// IBSI's two local intensity features.
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::ibsi("loc_peak_loc", "VJGA", "Local intensity peak", Unit::Intensity, Self::local_peak),
        Feature::ibsi("loc_peak_glob", "0F91", "Global intensity peak", Unit::Intensity, Self::global_peak),
    ];

    /// How many voxels beyond a region's box the spheres reach along `[x, y, z]`: as many as fit in 6.2035 mm.
    pub fn margin(grid: &Grid) -> [usize; 3] {
        std::array::from_fn(|axis| ((RADIUS_MM / grid.spacing_mm()[axis]) as usize).min(grid.size()[axis] - 1))
    }

    /// Takes what the spheres around the region's voxels need from the patch.
    ///
    /// # Errors
    /// Fails unless the patch covers the region and its [margin](Self::margin), as far as the image goes.
    pub fn new(patch: &Patch, region: &Region) -> Result<Self, GeometryError> {
        patch.check_covers(region)?;
        let brightest = brightest(patch, region);
        let maximum = |voxels: &Region| patch.as_slice()[patch.bounds().offset_of(voxels.spans()[0].start)];
        let spheres = Spheres::new(patch, region, OUTLIER_FACTOR * brightest.as_ref().map_or(0.0, maximum).abs())?;
        Ok(Self { region: region.clone(), brightest, spheres, global_peak: OnceLock::new() })
    }

    /// Local intensity peak (IBSI `VJGA`): the mean in the sphere around the region's brightest voxel, and the highest
    /// such mean if several are equally bright.
    pub fn local_peak(&self) -> FeatureValue {
        finite(self.spheres.highest_mean(self.brightest.as_ref().map_err(|&reason| reason)?))
    }

    /// Global intensity peak (IBSI `0F91`): the highest mean in the sphere around any voxel of the region.
    pub fn global_peak(&self) -> FeatureValue {
        self.brightest.as_ref().map_err(|&reason| reason)?;
        finite(cached(&self.global_peak, || self.spheres.highest_mean(&self.region)))
    }
}

fn brightest(patch: &Patch, region: &Region) -> Result<Region, Undefined> {
    let (mut maximum, mut voxels) = (f64::NEG_INFINITY, Vec::new());
    for span in region.spans() {
        let [first, y, z] = span.start;
        let values = &patch.as_slice()[span.offsets_in(patch.bounds())];
        if values.iter().fold(true, |darker, &value| darker & (value < maximum) & (value >= f64::MIN)) {
            continue;
        }
        for (x, &value) in (first..).zip(values) {
            if !value.is_finite() {
                return Err(NOT_FINITE);
            } else if value > maximum {
                maximum = value;
                voxels.clear();
            }
            if value == maximum {
                voxels.push(Span { start: [x, y, z], length: 1 });
            }
        }
    }
    Region::from_spans(*region.grid(), voxels).map_err(|_| NOT_FINITE)
}

/// One row of the sphere: its place relative to the centre, and how far it reaches along x to either side.
#[derive(Debug, Clone, Copy)]
struct Chord {
    dy: isize,
    dz: isize,
    reach: usize,
}

fn chords(grid: &Grid) -> Vec<Chord> {
    let ([x_margin, y_margin, z_margin], [x_mm, y_mm, z_mm]) = (LocalIntensity::margin(grid), grid.spacing_mm());
    let offsets = |margin: usize| -(margin as isize)..=margin as isize;
    let rows = offsets(z_margin).flat_map(|dz| offsets(y_margin).map(move |dy| (dy, dz)));
    let chord = |(dy, dz): (isize, isize)| {
        let left_mm2 = RADIUS_MM.powi(2) - (dy as f64 * y_mm).powi(2) - (dz as f64 * z_mm).powi(2);
        (left_mm2 >= 0.0).then(|| Chord { dy, dz, reach: ((left_mm2.sqrt() / x_mm) as usize).min(x_margin) })
    };
    rows.filter_map(chord).collect()
}

/// Running sums along the rows around a region, so that each chord of a sphere costs one subtraction.
#[derive(Debug, Clone)]
struct Spheres {
    chords: Vec<Chord>,
    /// The voxels that the spheres can reach.
    bounds: Bounds,
    /// The places before and after each row, which stand for the voxels beyond the image.
    padding: usize,
    /// Where each row of the box begins in the running sums, if a sphere reaches it.
    rows: Vec<usize>,
    sums: Vec<f64>,
    /// The running sums of the outliers, if there are any. They take no part in `sums`.
    outliers: Option<Vec<f64>>,
    /// The running count of voxels that take part, unless every sphere is whole.
    counts: Option<Vec<f64>>,
}

impl Spheres {
    /// Values of a magnitude above `limit` are outliers.
    fn new(patch: &Patch, region: &Region, limit: f64) -> Result<Self, GeometryError> {
        let (chords, margin) = (chords(region.grid()), LocalIntensity::margin(region.grid()));
        let bounds = region.bounds().grown(margin, region.grid().bounds());
        let voxels = patch.view().slice_move(bounds.slice_of(patch.bounds())?);
        let mut spheres = Self {
            chords,
            bounds,
            padding: margin[0],
            rows: Vec::new(),
            sums: Vec::new(),
            outliers: None,
            counts: None,
        };

        let (reached, stride) = (spheres.rows_reached_from(region), bounds.size()[0] + 2 * spheres.padding + 1);
        let mut rows: Vec<&[f64]> = Vec::new();
        for (row, reached) in voxels.rows().into_iter().zip(reached) {
            spheres.rows.push(rows.len() * stride);
            rows.extend(row.to_slice().filter(|_| reached));
        }

        let padding = spheres.padding;
        spheres.sums = running_sums(&rows, padding, |value| if value.abs() <= limit { value } else { f64::NAN });
        let is_plain = spheres.sums.chunks_exact(stride).all(|row| row[stride - 1].is_finite());
        if !is_plain {
            let if_outlier = |value: f64| if value.abs() > limit && value.is_finite() { value } else { 0.0 };
            spheres.sums = running_sums(&rows, padding, |value| if value.abs() <= limit { value } else { 0.0 });
            spheres.outliers = Some(running_sums(&rows, padding, if_outlier));
        }
        let is_cut = (0..3).any(|axis| bounds.size()[axis] < region.bounds().size()[axis] + 2 * margin[axis]);
        let present = |value: f64| if value.is_finite() { 1.0 } else { 0.0 };
        spheres.counts = (is_cut || !is_plain).then(|| running_sums(&rows, padding, present));
        Ok(spheres)
    }

    fn rows_reached_from(&self, region: &Region) -> Vec<bool> {
        let mut reached = vec![false; self.bounds.size()[1] * self.bounds.size()[2]];
        for row in rows_of(region.spans()) {
            self.chords_around(&row[0]).for_each(|(row, _)| reached[row] = true);
        }
        reached
    }

    /// The row of the box and the reach of each chord around a span that lies in the image.
    fn chords_around(&self, span: &Span) -> impl Iterator<Item = (usize, usize)> {
        let ([_, y, z], [_, top, front], [_, height, depth]) = (span.start, self.bounds.start(), self.bounds.size());
        self.chords.iter().filter_map(move |chord| {
            let (y, z) = ((y - top).wrapping_add_signed(chord.dy), (z - front).wrapping_add_signed(chord.dz));
            (y < height && z < depth).then(|| (z * height + y, chord.reach))
        })
    }

    fn highest_mean(&self, centres: &Region) -> f64 {
        let whole = self.chords.iter().map(|chord| 2 * chord.reach + 1).sum::<usize>() as f64;
        let highest = |spans: &[Span]| {
            let mut ends = Vec::with_capacity(self.chords.len());
            let highest_in = |row| dispatch!(Level::new(), simd => self.highest_mean_in(simd, row, whole, &mut ends));
            rows_of(spans).map(highest_in).fold(f64::NEG_INFINITY, f64::max)
        };
        centres.spans().par_chunks(1024).map(highest).reduce(|| f64::NEG_INFINITY, f64::max)
    }

    /// For the spans of one row, where a sphere without gaps has `whole` voxels.
    #[simd]
    fn highest_mean_in<S: Simd>(&self, simd: S, row: &[Span], whole: f64, ends: &mut Vec<[usize; 2]>) -> f64 {
        ends.clear();
        for (row, reach) in self.chords_around(&row[0]) {
            let middle = self.rows[row] + self.padding;
            ends.push([middle - reach, middle + reach + 1]);
        }
        let (mut highest, mut block, mut means) = (f64::NEG_INFINITY, 0..0, [0.0; BLOCK]);
        for span in row {
            let mut x = span.start[0] - self.bounds.start()[0];
            let end = x + span.length;
            while x < end {
                if x >= block.end {
                    (block, means) = (x..x + BLOCK, self.means_from(simd, x, whole, ends));
                }
                for &mean in &means[x - block.start..end.min(block.end) - block.start] {
                    highest = if mean > highest { mean } else { highest };
                }
                x = block.end;
            }
        }
        highest
    }

    /// The means of a block of spheres, from the one around column `x` on.
    #[inline(always)]
    fn means_from<S: Simd>(&self, simd: S, x: usize, whole: f64, ends: &[[usize; 2]]) -> [f64; BLOCK] {
        let sums = sum_chords(simd, &self.sums[x..], ends);
        let outliers = self.outliers.as_ref().map_or([0.0; BLOCK], |outliers| sum_chords(simd, &outliers[x..], ends));
        let counts = self.counts.as_ref().map_or([whole; BLOCK], |counts| sum_chords(simd, &counts[x..], ends));
        std::array::from_fn(|lane| (sums[lane] + outliers[lane]) / counts[lane])
    }
}

/// For each row with its padding, the sum of the terms before each place. A last block may read beyond its row.
fn running_sums(rows: &[&[f64]], padding: usize, term: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut sums = Vec::with_capacity(rows.iter().map(|row| row.len() + 2 * padding + 1).sum::<usize>() + BLOCK);
    for row in rows {
        let mut sum = 0.0;
        sums.resize(sums.len() + padding + 1, sum);
        sums.extend(row.iter().map(|&value| {
            sum += term(value);
            sum
        }));
        sums.resize(sums.len() + padding, sum);
    }
    sums.extend([0.0; BLOCK]);
    sums
}

/// The sums over the spheres around consecutive voxels, given where the first one's chords begin and end.
#[simd]
fn sum_chords<S: Simd>(simd: S, running: &[f64], ends: &[[usize; 2]]) -> [f64; BLOCK] {
    let mut totals = [f64x8::splat(simd, 0.0); BLOCK / 8];
    for &[begin, end] in ends {
        let (before, after) = (&running[begin..begin + BLOCK], &running[end..end + BLOCK]);
        for (part, total) in totals.iter_mut().enumerate() {
            *total +=
                f64x8::from_slice(simd, &after[8 * part..][..8]) - f64x8::from_slice(simd, &before[8 * part..][..8]);
        }
    }
    bytemuck::cast(totals.map(|total| total.to_array()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use radiomics_test_support::{assert_close, seeded};

    use super::*;
    use crate::testing::{distance_mm, image, region_where, regions};

    fn assert_naive(patch: &Patch, region: &Region) {
        let mean_around = |centre: [usize; 3]| {
            let voxels = patch.view();
            let near = voxels.indexed_iter().filter(|&((z, y, x), value)| {
                value.is_finite()
                    && distance_mm(patch.grid(), centre, [x, y, z]).powi(3) * std::f64::consts::PI <= 750.0
            });
            let (count, sum) = near.fold((0.0, 0.0), |(count, sum), (_, value)| (count + 1.0, sum + value));
            sum / count
        };
        let values = patch.values_in(region).unwrap();
        let voxels: Vec<(f64, f64)> = values.into_iter().zip(region.voxels().map(mean_around)).collect();
        let local = voxels.iter().max_by(|a, b| a.partial_cmp(b).unwrap()).unwrap().1;
        let global = voxels.iter().map(|voxel| voxel.1).fold(f64::MIN, f64::max);
        let found = LocalIntensity::new(patch, region).unwrap();
        assert_close(
            "peak",
            &[found.local_peak().unwrap(), found.global_peak().unwrap()],
            &[local, global],
            1e-12,
            1.0,
        );
    }

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn peaks_equal_sums_over_each_sphere(region in regions(8)) {
            let mut patch = image(region.grid());
            patch.as_mut_slice().iter_mut().for_each(|value| *value = (*value / 4.0).round());
            assert_naive(&patch, &region);
        }
    }

    #[test]
    fn whole_spheres_leave_out_neighbours_that_are_not_finite() {
        let region =
            region_where([40, 9, 7], [1.5, 2.0, 3.0], |[x, y, z]| (5.0..30.0).contains(&x) && y == 4.0 && z == 3.0);
        let mut patch = image(region.grid());
        assert_naive(&patch, &region);
        let bounds = patch.bounds();
        for (x, value) in (0..40).zip([f64::NAN, f64::INFINITY].into_iter().cycle()) {
            patch.as_mut_slice()[bounds.offset_of([x, 3, 3])] = value;
        }
        assert_naive(&patch, &region);
        patch.as_mut_slice()[bounds.offset_of([7, 4, 3])] = f64::NAN;
        assert_eq!(LocalIntensity::new(&patch, &region).unwrap().global_peak(), Err(NOT_FINITE));
    }

    #[test]
    fn a_vast_filler_spoils_only_the_spheres_that_hold_it() {
        let region = region_where([30, 3, 3], [2.0; 3], |[x, y, z]| x > 2.0 && y == 1.0 && z == 1.0);
        let mut patch = image(region.grid());
        patch.as_mut_slice().iter_mut().step_by(30).for_each(|value| *value = f64::from(f32::MIN));
        assert_naive(&patch, &region);
    }

    #[test]
    fn a_patch_without_the_margin_is_refused() {
        let region = region_where([9; 3], [2.0; 3], |voxel| voxel == [4.0; 3]);
        let cropped =
            |margin| image(region.grid()).cropped(region.bounds().grown(margin, region.grid().bounds())).unwrap();
        assert!(LocalIntensity::new(&cropped(LocalIntensity::margin(region.grid())), &region).is_ok());
        assert!(matches!(LocalIntensity::new(&cropped([3, 3, 2]), &region), Err(GeometryError::OutOfBounds { .. })));
    }
}
