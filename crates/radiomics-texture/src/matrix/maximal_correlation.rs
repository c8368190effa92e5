//! The second singular value of a normalised co-occurrence matrix.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::Cell;
use super::lanczos::{add_scaled, dot, largest_eigenvalue};
use crate::distribution::Distribution;

/// The second singular value of `B = pᵢⱼ / √(pᵢ pⱼ + epsilon)`, which has at least two rows and columns.
///
/// The first is 1, with `√pⱼ` as its right vector, so the second is the largest once that vector is projected out.
pub(super) fn second_singular_value(
    pairs: &[Cell],
    symmetric: bool,
    marginals: &[Distribution; 2],
    epsilon: f64,
) -> f64 {
    let [rows, columns] = marginals.each_ref().map(Side::new);
    let total = marginals[0].total();
    let entries = pairs.iter().map(|pair| {
        let (row, column) = (rows.rank(pair.row), columns.rank(pair.column));
        let root = rows.roots[row] * columns.roots[column];
        let root = if root * root * 1e-10 < epsilon { (root * root + epsilon).sqrt() } else { root };
        (row, column, pair.count / (total * root))
    });
    let matrix = Matrix::new(entries, symmetric, rows.roots.len(), columns.roots.len());
    dispatch!(Level::new(), simd => largest_beside(simd, &matrix, rows.roots.len(), &columns.roots)).min(1.0).sqrt()
}

/// The largest eigenvalue of `BᵀB` among vectors at right angles to the unit vector `known`.
#[simd]
fn largest_beside<S: Simd>(_: S, matrix: &Matrix, rows: usize, known: &[f64]) -> f64 {
    // A ramp is close to the answer for most images; the jitter keeps the start clear of every symmetry.
    let jittered_ramp =
        |index: usize| index as f64 / known.len() as f64 + 0.1 * (index as f64 * 0.618_034 + 0.3).fract();
    let mut start: Vec<f64> =
        known.iter().enumerate().map(|(index, root)| (root + 1e-3) * jittered_ramp(index)).collect();
    let overlap = dot(&start, known);
    add_scaled(&mut start, -overlap, known);
    let (mut projected, mut image) = (vec![0.0; known.len()], vec![0.0; rows]);
    largest_eigenvalue(
        start,
        #[inline(always)]
        |vector, product| {
            projected.copy_from_slice(vector);
            add_scaled(&mut projected, -dot(vector, known), known);
            matrix.multiply_both_ways(&projected, &mut image, product);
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

    fn rank(&self, level: u32) -> usize {
        usize::from(self.ranks[(level - self.lowest) as usize])
    }
}

enum Matrix {
    Dense {
        values: Vec<f64>,
        columns: usize,
    },
    /// `(row, column, value)`; a symmetric matrix is these plus their transpose.
    Sparse {
        entries: Vec<(u16, u16, f64)>,
        symmetric: bool,
    },
}

impl Matrix {
    fn new(
        entries: impl ExactSizeIterator<Item = (usize, usize, f64)>,
        symmetric: bool,
        rows: usize,
        columns: usize,
    ) -> Self {
        if rows * columns > 16 * entries.len() {
            let entries = entries.map(|(row, column, value)| (row as u16, column as u16, value)).collect();
            return Self::Sparse { entries, symmetric };
        }
        let mut values = vec![0.0; rows * columns];
        for (row, column, value) in entries {
            values[row * columns + column] += value;
            if symmetric {
                values[column * columns + row] += value;
            }
        }
        Self::Dense { values, columns }
    }

    /// `image = B vector`, then `product = Bᵀ image`.
    #[inline(always)]
    fn multiply_both_ways(&self, vector: &[f64], image: &mut [f64], product: &mut [f64]) {
        product.fill(0.0);
        match self {
            Self::Dense { values, columns } => {
                for row in values.chunks_exact(*columns) {
                    add_scaled(product, dot(row, vector), row);
                }
            }
            Self::Sparse { entries, symmetric } => {
                image.fill(0.0);
                add_sparse_product(entries, [true, *symmetric], vector, image);
                add_sparse_product(entries, [*symmetric, true], image, product);
            }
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
