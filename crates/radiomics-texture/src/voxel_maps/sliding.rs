//! Co-occurrence maps from windows that slide along x, one direction after another.

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::pair_window::{PairWindows, Tables};
use crate::Glcm;
use crate::count::{PairColumns, Windows};
use crate::matrix::maximal_correlation;
use crate::plan::Plan;

const FEATURES: usize = Glcm::FEATURES.len();

/// What the workers that map co-occurrence features share.
pub(super) struct SlidingGlcm<'a> {
    windows: &'a Windows,
    directions: Vec<PairColumns>,
    tables: Tables,
    /// For each map, its feature's position in [`Glcm::FEATURES`].
    maps: Vec<usize>,
    wanted: [bool; FEATURES],
}

impl<'a> SlidingGlcm<'a> {
    /// `None` if the directions are merged, or the windows hold too many pairs or levels for exact running sums.
    pub(super) fn new(windows: &'a Windows, plan: &Plan, maps: &[usize]) -> Option<Self> {
        let directions: Vec<PairColumns> =
            plan.pair_directions.iter().filter_map(|&direction| windows.pair_columns(direction)).collect();
        let capacity = directions.iter().map(|columns| columns.starts.len() * columns.width).max()?;
        let tables = Tables::new(windows, plan.rules, capacity).filter(|_| !plan.merges)?;
        let wanted = from_fn(|feature| maps.contains(&feature));
        Some(Self { windows, directions, tables, maps: maps.to_vec(), wanted })
    }

    pub(super) fn worker(&self) -> Worker<'_> {
        Worker { shared: self, windows: PairWindows::new(&self.tables), voxels: Vec::new() }
    }
}

/// One thread's buffers.
pub(super) struct Worker<'a> {
    shared: &'a SlidingGlcm<'a>,
    windows: PairWindows<'a>,
    voxels: Vec<Totals>,
}

/// A voxel's features, added up over directions.
#[derive(Clone, Copy, Default)]
struct Totals {
    sums: [f64; FEATURES],
    /// The directions that have pairs.
    directions: u32,
    /// How many of those leave each feature undefined.
    undefined: [u32; FEATURES],
}

impl Worker<'_> {
    /// Writes the values of consecutive voxels from the position `first` on, voxel by voxel.
    pub(super) fn map(&mut self, first: usize, values: &mut [f64]) {
        let maps = &self.shared.maps;
        self.voxels.clear();
        self.voxels.resize(values.len() / maps.len(), Totals::default());
        let shades = &self.shared.windows.shades()[self.shared.windows.corner(first)..];
        for columns in &self.shared.directions {
            self.windows.count(shades, columns, self.voxels.len());
            dispatch!(Level::new(), simd => self.add_direction(simd));
        }
        for (values, totals) in values.chunks_exact_mut(maps.len()).zip(&self.voxels) {
            for (value, &feature) in values.iter_mut().zip(maps) {
                *value = totals.sums[feature] / f64::from(totals.directions - totals.undefined[feature]);
            }
        }
    }

    #[simd]
    fn add_direction<S: Simd>(&mut self, _: S) {
        let (shared, rules) = (self.shared, self.shared.tables.rules);
        for (window, totals) in self.voxels.iter_mut().enumerate() {
            if let Some(summary) = self.windows.summary(window) {
                totals.directions += 1;
                totals.add_each(&Glcm::from_summary(summary, rules), &shared.wanted);
                if shared.wanted[Glcm::MAXIMAL_CORRELATION] {
                    totals.add(Glcm::MAXIMAL_CORRELATION, maximal_correlation(self.windows.cells(window), &rules).ok());
                }
            }
        }
    }
}

impl Totals {
    #[inline(always)]
    fn add(&mut self, feature: usize, value: Option<f64>) {
        match value {
            Some(value) => self.sums[feature] += value,
            None => self.undefined[feature] += 1,
        }
    }

    #[inline(always)]
    fn add_each(&mut self, glcm: &Glcm, wanted: &[bool; FEATURES]) {
        Glcm::for_each_formula(
            #[inline(always)]
            |feature, compute| {
                if wanted[feature] {
                    self.add(feature, compute(glcm).ok());
                }
            },
        );
    }
}
