//! The second singular value of a normalised co-occurrence matrix.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use radiomics_core::FeatureValue;

use super::glcm_summary::marginals;
use super::lanczos::{add_scaled, dot, largest_eigenvalue};
use super::{Cell, GlcmRules};
use crate::distribution::Distribution;

/// The columns that are multiplied at a time. Vectors are padded with zeros to a multiple of it.
const BLOCK: usize = 8;

/// The maximal correlation of a window's pairs, which may repeat and come in any order.
pub(crate) fn maximal_correlation(pairs: &[Cell], rules: &GlcmRules) -> FeatureValue {
    if falls_apart(pairs, rules.symmetric) {
        return Ok(1.0);
    }
    maximal_correlation_given(pairs, &marginals(pairs, rules.symmetric), rules)
}

pub(super) fn maximal_correlation_given(
    pairs: &[Cell],
    marginals: &[Distribution; 2],
    rules: &GlcmRules,
) -> FeatureValue {
    if marginals.iter().any(|levels| levels.entries().len() < 2) {
        return rules.when_flat(f64::from(rules.flat_region));
    }
    Ok(second_singular_value(pairs, rules.symmetric, marginals, rules.epsilon()))
}

/// Whether the matrix is sure to consist of blocks that share no row or column, as those of a few pairs often do.
///
/// A pair's row then tells the block of its column, which is a perfect correlation.
fn falls_apart(pairs: &[Cell], symmetric: bool) -> bool {
    // Levels that share a bit can only make blocks seem joined.
    let bits = |pair: &Cell| (1_u64 << (pair.row % 64), 1_u64 << (pair.column % 64));
    let Some((mut rows, mut columns)) = pairs.first().map(bits) else { return false };
    loop {
        let (before, mut all_joined) = ((rows, columns), true);
        for (row, column) in pairs.iter().map(bits) {
            for (row, column) in [(row, column), (column, row)].into_iter().take(1 + usize::from(symmetric)) {
                let joined = (rows & row) | (columns & column) != 0;
                (rows, columns) = (rows | (row * u64::from(joined)), columns | (column * u64::from(joined)));
                all_joined &= joined;
            }
        }
        if all_joined || before == (rows, columns) {
            return !all_joined;
        }
    }
}

/// The second singular value of `B = pᵢⱼ / √(pᵢ pⱼ + epsilon)`, which has at least two rows and columns.
///
/// The first is 1, with `√pⱼ` as its right vector, so the second is the largest once that vector is projected out.
fn second_singular_value(pairs: &[Cell], symmetric: bool, marginals: &[Distribution; 2], epsilon: f64) -> f64 {
    let [rows, columns] = marginals.each_ref().map(Side::new);
    let total = marginals[0].total();
    let entry = |pair: &Cell| {
        let (row, column) = (rows.rank(pair.row), columns.rank(pair.column));
        let root = rows.roots[usize::from(row)] * columns.roots[usize::from(column)];
        let root = if root * root * 1e-10 < epsilon { (root * root + epsilon).sqrt() } else { root };
        (row, column, pair.count / (total * root))
    };
    let matrix = Matrix::new(pairs.iter().map(entry).collect(), symmetric, rows.roots.len());
    let mut known = columns.roots;
    known.resize(known.len().next_multiple_of(BLOCK), 0.0);
    dispatch!(Level::new(), simd => largest_beside(simd, &matrix, &known)).min(1.0).sqrt()
}

/// The largest eigenvalue of `BᵀB` among vectors at right angles to the unit vector `known`.
#[simd]
fn largest_beside<S: Simd>(simd: S, matrix: &Matrix, known: &[f64]) -> f64 {
    // A ramp is close to the answer for most images; the jitter keeps the start clear of every symmetry.
    let jittered_ramp =
        |index: usize| index as f64 / known.len() as f64 + 0.1 * (index as f64 * 0.618_034 + 0.3).fract();
    let mut start: Vec<f64> =
        known.iter().enumerate().map(|(index, root)| (root + 1e-3) * jittered_ramp(index)).collect();
    let overlap = dot(&start, known);
    add_scaled(&mut start, -overlap, known);
    let mut projected = vec![0.0; known.len()];
    largest_eigenvalue(
        start,
        #[inline(always)]
        |vector, product| {
            projected.copy_from_slice(vector);
            add_scaled(&mut projected, -dot(vector, known), known);
            matrix.multiply_both_ways(simd, &projected, product);
            let overlap = dot(product, known);
            add_scaled(product, -overlap, known);
        },
    )
}

/// The levels that occur as rows, or as columns.
struct Side {
    lowest: u32,
    /// The rank of each level from the lowest to the highest.
    ranks: Vec<u16>,
    /// The square root of each occurring level's probability.
    roots: Vec<f64>,
}

impl Side {
    fn new(levels: &Distribution) -> Self {
        let entries = levels.entries();
        let [lowest, highest] = [entries.first(), entries.last()].map(|entry| entry.map_or(0, |&(level, _)| level));
        let mut ranks = vec![0; (highest - lowest) as usize + 1];
        entries.iter().enumerate().for_each(|(rank, &(level, _))| ranks[(level - lowest) as usize] = rank as u16);
        Self { lowest, ranks, roots: entries.iter().map(|&(_, count)| (count / levels.total()).sqrt()).collect() }
    }

    fn rank(&self, level: u32) -> u16 {
        self.ranks[(level - self.lowest) as usize]
    }
}

enum Matrix {
    /// Each row from its first entry to its last, in blocks, with the index of the first block.
    Banded { blocks: Vec<[f64; BLOCK]>, rows: Vec<(usize, Range<usize>)> },
    /// `(row, column, value)`; a symmetric matrix is these plus their transpose.
    Sparse { entries: Vec<(u16, u16, f64)>, rows: usize, symmetric: bool },
}

impl Matrix {
    fn new(entries: Vec<(u16, u16, f64)>, symmetric: bool, rows: usize) -> Self {
        let mut bands = vec![(u16::MAX, 0); rows];
        for_each_entry(&entries, symmetric, |row, column, _| {
            bands[row] = (bands[row].0.min(column), bands[row].1.max(column));
        });
        let mut end = 0;
        let place = |(first, last): (u16, u16)| {
            let (first_block, start) = (usize::from(first) / BLOCK, end);
            end += usize::from(last) / BLOCK - first_block + 1;
            (first_block, start..end)
        };
        let bands: Vec<(usize, Range<usize>)> = bands.into_iter().map(place).collect();
        // A block costs about as much to multiply as a lone entry.
        if end > entries.len() {
            return Self::Sparse { entries, rows, symmetric };
        }
        let mut blocks = vec![[0.0; BLOCK]; end];
        let values = blocks.as_flattened_mut();
        for_each_entry(&entries, symmetric, |row, column, value| {
            let (first_block, band) = &bands[row];
            values[band.start * BLOCK + usize::from(column) - first_block * BLOCK] += value;
        });
        Self::Banded { blocks, rows: bands }
    }

    /// `product = BᵀB vector`.
    #[inline(always)]
    fn multiply_both_ways<S: Simd>(&self, simd: S, vector: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        match self {
            Self::Banded { blocks, rows } => {
                let (vector, product) = (vector.as_chunks::<BLOCK>().0, product.as_chunks_mut::<BLOCK>().0);
                for (first_block, band) in rows {
                    let (row, mut sums) = (&blocks[band.clone()], f64x8::splat(simd, 0.0));
                    for (block, part) in row.iter().zip(&vector[*first_block..]) {
                        sums += f64x8::load_array_ref(simd, block) * f64x8::load_array_ref(simd, part);
                    }
                    let [a, b, c, d, e, f, g, h] = sums.to_array();
                    let image = ((a + e) + (c + g)) + ((b + f) + (d + h));
                    for (block, part) in row.iter().zip(&mut product[*first_block..]) {
                        (f64x8::load_array_ref(simd, block) * image + f64x8::load_array_ref(simd, part))
                            .store_array(part);
                    }
                }
            }
            Self::Sparse { entries, rows, symmetric } => {
                let mut image = vec![0.0; *rows];
                add_sparse_product(entries, [true, *symmetric], vector, &mut image);
                add_sparse_product(entries, [*symmetric, true], &image, product);
            }
        }
    }
}

/// Visits the entries, and those of their transpose if the matrix is symmetric.
fn for_each_entry(entries: &[(u16, u16, f64)], symmetric: bool, mut visit: impl FnMut(usize, u16, f64)) {
    for &(row, column, value) in entries {
        visit(row.into(), column, value);
        if symmetric {
            visit(column.into(), row, value);
        }
    }
}

/// Adds the vector's product with the entries as they stand, with their transpose, or with both.
fn add_sparse_product(entries: &[(u16, u16, f64)], [plain, transposed]: [bool; 2], vector: &[f64], sum: &mut [f64]) {
    for entries in entries.chunk_by(|first, second| first.0 == second.0) {
        let row = usize::from(entries[0].0);
        if plain {
            sum[row] += entries.iter().map(|&(_, column, value)| value * vector[usize::from(column)]).sum::<f64>();
        }
        if transposed {
            entries.iter().for_each(|&(_, column, value)| sum[usize::from(column)] += value * vector[row]);
        }
    }
}
