//! Co-occurrence maps from small windows, each counted afresh in a lane of its own.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u16x16};
use fearless_simd_macros::simd;

use super::pair_lanes::{Floats, MAX_PAIRS, MAX_SHADE, PairLanes, Summaries, Tables, each};
use crate::Glcm;
use crate::count::{LANES, Windows};
use crate::matrix::{GlcmRules, maximal_correlation};
use crate::plan::Plan;

const FEATURES: usize = Glcm::FEATURES.len();

/// Maps co-occurrence features for [`LANES`] voxels at a time.
pub(super) struct AbreastGlcm<'a> {
    windows: &'a Windows,
    /// How far from a window's first cell each voxel of a pair is.
    voxels: Vec<usize>,
    /// For each direction, the places in `voxels` of each pair.
    directions: Vec<Vec<[usize; 2]>>,
    rules: GlcmRules,
    tables: Tables,
    /// For each map, its feature's position in [`Glcm::FEATURES`].
    maps: &'a [usize],
    wanted: [bool; FEATURES],
}

impl<'a> AbreastGlcm<'a> {
    /// `None` unless each direction has a symmetric matrix of its own, with few enough pairs and levels.
    pub(super) fn new(windows: &'a Windows, plan: &Plan, maps: &'a [usize]) -> Option<Self> {
        if plan.merges || !plan.rules.symmetric || windows.highest_shade() > MAX_SHADE {
            return None;
        }
        let (mut voxels, mut directions) = (Vec::new(), Vec::new());
        let mut place = |voxel: usize| {
            voxels.iter().position(|&known| known == voxel).unwrap_or_else(|| {
                voxels.push(voxel);
                voxels.len() - 1
            })
        };
        for columns in plan.pair_directions.iter().filter_map(|&direction| windows.pair_columns(direction)) {
            if columns.starts.len() * columns.width > MAX_PAIRS {
                return None;
            }
            let firsts = columns.starts.iter().flat_map(|&start| start..start + columns.width);
            directions.push(firsts.map(|first| [place(first), place(first + columns.offset)]).collect());
        }
        let wanted = from_fn(|feature| maps.contains(&feature));
        Some(Self { windows, voxels, directions, rules: plan.rules, tables: Tables::new(&plan.rules), maps, wanted })
    }

    /// Fills each map's part for some stretches of positions.
    pub(super) fn map(&self, stretches: &[Range<usize>], maps: &mut [&mut [f64]]) {
        let corners: Vec<usize> = stretches.iter().cloned().flatten().map(|at| self.windows.corner(at)).collect();
        for (corners, first) in corners.chunks(LANES).zip((0..).step_by(LANES)) {
            let mut means = Means { sums: [[0.0; _]; _], directions: [0.0; _], undefined: [[0.0; _]; _] };
            dispatch!(Level::new(), simd => self.add_directions(simd, corners, &mut means));
            for (map, &feature) in maps.iter_mut().zip(self.maps) {
                map[first..][..corners.len()].copy_from_slice(&means.of(feature)[..corners.len()]);
            }
        }
    }

    #[simd]
    fn add_directions<S: Simd>(&self, simd: S, corners: &[usize], means: &mut Means) {
        let (shades, mut pairs) = (self.windows.shades(), PairLanes::new(simd));
        let mut voxels = vec![u16x16::splat(simd, 0); self.voxels.len()];
        for (lanes, voxel) in voxels.iter_mut().zip(&self.voxels) {
            lanes.iter_mut().zip(corners).for_each(|(lane, corner)| *lane = shades[corner + voxel]);
        }
        for direction in &self.directions {
            pairs.load(&voxels, direction);
            let summaries = pairs.summaries(&self.tables, self.windows.level_offset());
            self.add_formulas(simd, &summaries, means);
            if self.wanted[Glcm::MAXIMAL_CORRELATION] {
                for lane in (0..LANES).filter(|&lane| summaries.pairs[lane] > 0.0) {
                    match maximal_correlation(&pairs.cells(lane), &self.rules) {
                        Ok(value) => means.sums[Glcm::MAXIMAL_CORRELATION][lane] += value,
                        Err(_) => means.undefined[Glcm::MAXIMAL_CORRELATION][lane] += 1.0,
                    }
                }
            }
        }
    }

    /// Takes one feature at a time, so that the compiler vectorises its formula.
    #[simd]
    fn add_formulas<S: Simd>(&self, simd: S, summaries: &Summaries, means: &mut Means) {
        let rules = self.rules;
        add_where_pairs(simd, &mut means.directions, [1.0; LANES], summaries);
        Glcm::for_each_formula(
            #[inline(always)]
            |feature, compute| {
                if self.wanted[feature] {
                    let (mut values, mut undefined) = ([0.0; LANES], [0.0; LANES]);
                    for lane in 0..LANES {
                        let value = compute(&Glcm::from_summary(summaries.get(lane), rules));
                        [values[lane], undefined[lane]] = value.map_or([0.0, 1.0], |value| [value, 0.0]);
                    }
                    add_where_pairs(simd, &mut means.sums[feature], values, summaries);
                    if undefined.iter().any(|&undefined| undefined > 0.0) {
                        add_where_pairs(simd, &mut means.undefined[feature], undefined, summaries);
                    }
                }
            },
        );
    }
}

/// The features in each lane, added up over directions.
struct Means {
    sums: [Floats; FEATURES],
    /// The directions that have pairs.
    directions: Floats,
    /// How many of those leave each feature undefined.
    undefined: [Floats; FEATURES],
}

impl Means {
    fn of(&self, feature: usize) -> Floats {
        each(|lane| self.sums[feature][lane] / (self.directions[lane] - self.undefined[feature][lane]))
    }
}

#[inline(always)]
fn add_where_pairs<S: Simd>(simd: S, sums: &mut Floats, values: Floats, summaries: &Summaries) {
    for half in [0..LANES / 2, LANES / 2..LANES] {
        let has_pairs = f64x8::from_slice(simd, &summaries.pairs[half.clone()]).simd_gt(0.0);
        let values = has_pairs.select(f64x8::from_slice(simd, &values[half.clone()]), f64x8::splat(simd, 0.0));
        (f64x8::from_slice(simd, &sums[half.clone()]) + values).store_slice(&mut sums[half]);
    }
}
