//! Slow twins of the kernels and formulas, written straight from the definitions.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::DMatrix;

pub(crate) type Voxel = [i32; 3];
pub(crate) type Levels = BTreeMap<Voxel, u32>;
pub(crate) type Matrix = BTreeMap<(u32, u32), f64>;

fn moved(voxel: Voxel, step: Voxel, times: i32) -> Voxel {
    [0, 1, 2].map(|axis| voxel[axis] + times * step[axis])
}

fn tally(items: impl Iterator<Item = (u32, u32)>) -> Matrix {
    merged(items.map(|item| Matrix::from([(item, 1.0)])))
}

pub(crate) fn merged(matrices: impl IntoIterator<Item = Matrix>) -> Matrix {
    let mut sum = Matrix::new();
    matrices.into_iter().flatten().for_each(|(cell, count)| *sum.entry(cell).or_default() += count);
    sum
}

/// Every step of at most `distance` along each axis that does not move along `fixed_axis`.
pub(crate) fn steps(distance: i32, fixed_axis: Option<usize>) -> Vec<Voxel> {
    let range = || -distance..=distance;
    let cube = range().flat_map(|x| range().flat_map(move |y| range().map(move |z| [x, y, z])));
    cube.filter(|step| *step != [0; 3] && fixed_axis.is_none_or(|axis| step[axis] == 0)).collect()
}

pub(crate) fn pairs(levels: &Levels, step: Voxel, symmetric: bool) -> Matrix {
    let pairs = levels.iter().filter_map(|(&voxel, &level)| Some((level, *levels.get(&moved(voxel, step, 1))?)));
    tally(pairs.flat_map(|(i, j)| [(i, j), (j, i)].into_iter().take(1 + usize::from(symmetric))))
}

pub(crate) fn runs(levels: &Levels, step: Voxel) -> Matrix {
    let same = |voxel, times| levels.get(&moved(voxel, step, times)) == levels.get(&voxel);
    let starts = levels.iter().filter(|(voxel, _)| !same(**voxel, -1));
    tally(starts.map(|(&voxel, &level)| (level, (0..).take_while(|&times| same(voxel, times)).count() as u32)))
}

/// Zones by level and by `measure` of their voxels.
pub(crate) fn zones(levels: &Levels, steps: &[Voxel], measure: impl Fn(&[Voxel]) -> u32) -> Matrix {
    let mut unseen = levels.clone();
    tally(std::iter::from_fn(|| {
        let (seed, level) = unseen.pop_first()?;
        let (mut zone, mut visited) = (vec![seed], 0);
        while let Some(&voxel) = zone.get(visited) {
            let neighbours = steps.iter().map(|&step| moved(voxel, step, 1));
            zone.extend(neighbours.filter(|next| levels.get(next) == Some(&level) && unseen.remove(next).is_some()));
            visited += 1;
        }
        Some((level, measure(&zone)))
    }))
}

pub(crate) fn depth(outline: &BTreeSet<Voxel>, voxel: Voxel, fixed_axis: Option<usize>) -> u32 {
    let leaves = |distance, step: Voxel| {
        step.iter().map(|part| part.abs()).sum::<i32>() == distance && !outline.contains(&moved(voxel, step, 1))
    };
    (1..99).find(|&distance| steps(distance, fixed_axis).into_iter().any(|step| leaves(distance, step))).unwrap() as u32
}

fn neighbours(levels: &Levels, voxel: Voxel, steps: &[Voxel]) -> Vec<u32> {
    steps.iter().filter_map(|&step| levels.get(&moved(voxel, step, 1)).copied()).collect()
}

pub(crate) fn dependences(levels: &Levels, steps: &[Voxel], tolerance: u32) -> Matrix {
    tally(levels.iter().map(|(&voxel, &level)| {
        let alike = neighbours(levels, voxel, steps).into_iter().filter(|other| other.abs_diff(level) <= tolerance);
        (level, 1 + alike.count() as u32)
    }))
}

/// A matrix as probabilities.
struct Joint(Vec<(f64, f64, f64)>);

impl Joint {
    fn new(matrix: &Matrix) -> Self {
        let total: f64 = matrix.values().sum();
        Self(matrix.iter().map(|(&(i, j), count)| (i.into(), j.into(), count / total)).collect())
    }

    fn mean(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        self.0.iter().map(|&(i, j, p)| p * term(i, j)).sum()
    }

    fn moment(&self, order: i32, term: fn(f64, f64) -> f64) -> f64 {
        let mean = self.mean(term);
        self.mean(|i, j| (term(i, j) - mean).powi(order))
    }

    fn marginal(&self, term: fn(f64, f64) -> f64) -> BTreeMap<u64, f64> {
        let mut shares = BTreeMap::new();
        self.0.iter().for_each(|&(i, j, p)| *shares.entry(term(i, j) as u64).or_default() += p);
        shares
    }

    fn entropy(&self, term: fn(f64, f64) -> f64) -> f64 {
        self.marginal(term).values().map(|p| -p * p.log2()).sum()
    }

    fn energy(&self, term: fn(f64, f64) -> f64) -> f64 {
        self.marginal(term).values().map(|p| p * p).sum()
    }
}

const ROW: fn(f64, f64) -> f64 = |i, _| i;
const COLUMN: fn(f64, f64) -> f64 = |_, j| j;
const SUM: fn(f64, f64) -> f64 = |i, j| i + j;
const GAP: fn(f64, f64) -> f64 = |i, j| (i - j).abs();
const CELL: fn(f64, f64) -> f64 = |i, j| i * 1e7 + j;

#[rustfmt::skip]
pub(crate) fn glcm_features(matrix: &Matrix, ng: f64) -> Vec<f64> {
    let p = Joint::new(matrix);
    let (rows, columns) = (p.marginal(ROW), p.marginal(COLUMN));
    let if_both_vary = |value: f64| if rows.len() > 1 && columns.len() > 1 { value } else { f64::NAN };
    let if_one_varies = |value: f64| if rows.len() > 1 || columns.len() > 1 { value } else { f64::NAN };
    let (row_mean, column_mean, sum_entropy) = (p.mean(ROW), p.mean(COLUMN), p.entropy(SUM));
    let covariance = p.mean(|i, j| (i - row_mean) * (j - column_mean));
    let information = p.entropy(ROW) + p.entropy(COLUMN) - p.entropy(CELL);
    let information = if information < 1e-13 { 0.0 } else { information };

    let mut normalised = DMatrix::zeros(rows.len(), columns.len());
    for &(i, j, share) in &p.0 {
        let position = (rows.range(..i as u64).count(), columns.range(..j as u64).count());
        normalised[position] = share / (rows[&(i as u64)] * columns[&(j as u64)]).sqrt();
    }
    let mcc = normalised.singular_values().get(1).copied().unwrap_or(f64::NAN);
    vec![
        p.0.iter().map(|cell| cell.2).fold(0.0, f64::max), row_mean, p.moment(2, ROW), p.entropy(CELL),
        p.mean(GAP), p.moment(2, GAP), p.entropy(GAP), p.mean(SUM), p.moment(2, SUM), sum_entropy,
        p.energy(CELL), p.mean(|i, j| (i - j).powi(2)), p.mean(GAP),
        p.mean(|i, j| 1.0 / (1.0 + (i - j).abs())), p.mean(|i, j| 1.0 / (1.0 + (i - j).abs() / ng)),
        p.mean(|i, j| 1.0 / (1.0 + (i - j).powi(2))), p.mean(|i, j| 1.0 / (1.0 + ((i - j) / ng).powi(2))),
        p.mean(|i, j| if i == j { 0.0 } else { (i - j).powi(-2) }),
        if_both_vary(covariance / (p.moment(2, ROW) * p.moment(2, COLUMN)).sqrt()),
        p.mean(|i, j| i * j), p.moment(2, SUM), p.moment(3, SUM), p.moment(4, SUM),
        if_one_varies(-information / p.entropy(ROW).max(p.entropy(COLUMN))), (1.0 - (-2.0 * information).exp()).sqrt(),
        mcc, p.mean(|i, j| (i + j - sum_entropy).powi(2)), p.moment(2, SUM),
        p.0.iter().map(|cell| -cell.2 * cell.2.log10()).sum(), p.energy(CELL).sqrt(),
    ]
}

pub(crate) fn size_features(matrix: &Matrix, voxels: usize) -> Vec<f64> {
    let (p, items) = (Joint::new(matrix), matrix.values().sum::<f64>());
    let powers = [(0, -2), (0, 2), (-2, 0), (2, 0), (-2, -2), (2, -2), (-2, 2), (2, 2)];
    let mut features = powers.map(|(a, b)| p.mean(|i, j| i.powi(a) * j.powi(b))).to_vec();
    features.extend([p.energy(ROW) * items, p.energy(ROW), p.energy(COLUMN) * items, p.energy(COLUMN)]);
    features.extend([items / voxels as f64, p.moment(2, ROW), p.moment(2, COLUMN), p.entropy(CELL), p.energy(CELL)]);
    features
}

pub(crate) fn ngtdm_features(levels: &Levels, steps: &[Voxel]) -> Option<Vec<f64>> {
    let mut rows: BTreeMap<u32, (f64, f64)> = BTreeMap::new();
    for (&voxel, &level) in levels {
        let around = neighbours(levels, voxel, steps);
        if !around.is_empty() {
            let (count, difference) = rows.entry(level).or_default();
            *count += 1.0;
            *difference += (f64::from(level) - f64::from(around.iter().sum::<u32>()) / around.len() as f64).abs();
        }
    }
    let (voxels, present) = (rows.values().map(|row| row.0).sum::<f64>(), rows.len() as f64);
    let rows: Vec<[f64; 3]> = rows.into_iter().map(|(i, (n, s))| [i.into(), n, s]).collect();
    let pairs = |term: fn([f64; 3], [f64; 3]) -> f64| -> f64 {
        rows.iter().flat_map(|&first| rows.iter().map(move |&second| term(first, second))).sum::<f64>() / voxels
    };
    let total: f64 = rows.iter().map(|[_, _, s]| s).sum();
    let weighted: f64 = rows.iter().map(|[_, n, s]| n * s / voxels).sum();
    let spread = pairs(|[i, m, _], [j, n, _]| m * n * (i - j).powi(2)) / voxels;
    let busyness = weighted / pairs(|[i, m, _], [j, n, _]| (i * m - j * n).abs());
    (voxels > 0.0).then(|| {
        vec![
            weighted.recip().min(1e6),
            if present == 1.0 { 0.0 } else { spread / (present * (present - 1.0)) * total / voxels },
            if present == 1.0 { 0.0 } else { Some(busyness).filter(|value| value.is_finite()).unwrap_or(f64::NAN) },
            pairs(|[i, m, s], [j, n, t]| (i - j).abs() * (m * s + n * t) / (m + n)),
            if total == 0.0 { 0.0 } else { pairs(|[i, m, _], [j, n, _]| (m + n) * (i - j).powi(2)) / total },
        ]
    })
}
