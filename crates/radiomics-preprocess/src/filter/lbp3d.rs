use std::array::from_fn;
use std::f64::consts::PI;

use nalgebra::Vector3;
use radiomics_core::{Bounds, Patch, VoxelType};
use serde::{Deserialize, Serialize};

use super::method::{Job, Method, Shared};
use super::settings::checked_reach;
use super::source::{Frame, Mended, nearest_of_type};
use super::{Boundary, Count, Field, FilterError, Kernel, Source, Window};
use crate::Positive;
use crate::resample::spline::coefficients_as_scipy;

/// Beyond this many voxels, a voxel no longer sways even the last bit of a spline coefficient.
const SPLINE_REACH: usize = 48;

/// Spherical local binary patterns, as pyradiomics computes them.
///
/// The image is sampled by a cubic spline at the vertices of an icosphere around each voxel, with 0 outside it, and
/// the samples are rounded to its pixel type. Response `m1`, `m2`, … is the length of the part of the pattern
/// `sample ≥ voxel` that the spherical harmonics of degree 0, 1, … describe. The last response, `k`, is the samples'
/// excess kurtosis, which is NaN where they are all equal.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Lbp3d {
    /// How many degrees of harmonics give a response; 2 by default.
    pub levels: Count<1, 16>,
    /// The sphere's radius in voxels; 1 by default.
    pub radius: Positive,
    /// How often the icosahedron's faces are split in four; by default once, for 42 vertices.
    pub subdivisions: Count<0, 3>,
}

impl Default for Lbp3d {
    fn default() -> Self {
        Self { levels: Count(2), radius: Positive::ONE, subdivisions: Count(1) }
    }
}

impl Lbp3d {
    /// The responses' own names.
    pub(super) fn maps(&self) -> impl Iterator<Item = String> + use<> {
        (1..=self.levels.0).map(|level| format!("m{level}")).chain(["k".to_owned()])
    }

    /// How far the spline's taps lie from a voxel.
    fn reach(&self) -> Result<usize, FilterError> {
        checked_reach(self.radius.0.floor() + 2.0)
    }

    fn all_maps(&self, source: &Source<'_>, frame: &Frame) -> Result<Vec<Patch>, FilterError> {
        let (bounds, reach) = (self.input(frame)?, [self.reach()?; 3]);
        let input = Mended::new(source, bounds, &frame.window(Boundary::MirrorAboutVoxel)?, reach)?;
        let spline = coefficients_as_scipy(input.patch.clone().into_owned());
        let directions = icosphere(self.subdivisions.0);
        let degrees: Vec<_> = (0..self.levels.0).map(|degree| Harmonics::new(degree, &directions)).collect();
        let mut maps = vec![Vec::with_capacity(frame.wanted.voxel_count()); degrees.len() + 1];
        for slice in frame.slices() {
            let slice = Frame { wanted: slice.wanted, ..*frame };
            let wanted = slice.window(Boundary::MirrorAboutVoxel)?;
            let (near, padded) = (Field::read(&spline, &wanted.grown(reach))?, wanted.padded(&spline, reach)?);
            let sample = |direction: &Vector3<f64>| {
                let offset = direction * self.radius.0;
                let values = match offset.iter().all(|step| step.fract() == 0.0) {
                    true => on_voxels(&padded, reach[0], offset, slice.wanted.size()),
                    false => between_voxels(&near, offset, &wanted)?,
                };
                Ok::<_, FilterError>(as_samples(values, offset, &slice, source.voxel_type))
            };
            let mut points = directions.iter().map(sample).collect::<Result<Vec<_>, _>>()?;
            maps[degrees.len()].extend(kurtosis(&points));
            let centres = input.patch.cropped(slice.wanted)?;
            for points in &mut points {
                points
                    .iter_mut()
                    .zip(centres.as_slice())
                    .for_each(|(point, centre)| *point = f64::from(*point >= *centre));
            }
            maps.iter_mut().zip(&degrees).for_each(|(map, harmonics)| map.extend(harmonics.length(&points)));
        }
        maps.into_iter().map(|map| Ok(input.marked(frame.patch(map)?))).collect()
    }
}

impl Method for Lbp3d {
    fn names(&self) -> Vec<String> {
        self.maps().map(|map| format!("lbp3d_r{}_s{}_{map}", self.radius.0, self.subdivisions.0)).collect()
    }

    fn input(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(frame.wanted.grown([self.reach()? + SPLINE_REACH; 3], frame.extent))
    }

    fn jobs<'a>(&self, source: Source<'a>, frame: Frame) -> Result<Vec<Job<'a>>, FilterError> {
        let filter = *self;
        let maps = Shared::new(move || filter.all_maps(&source, &frame));
        let job = |index: usize| -> Job<'a> {
            let maps = maps.clone();
            Box::new(move || Ok(maps.get()?[index].clone()))
        };
        Ok((0..=self.levels.0).map(job).collect())
    }
}

/// The weights of the four coefficients around a point that lies `t` past the second of them.
fn weights(t: f64) -> [f64; 4] {
    let inner = |t: f64| (t * t * (t - 2.0) * 3.0 + 4.0) / 6.0;
    let [first, second, third] = [(1.0 - t).powi(3) / 6.0, inner(t), inner(1.0 - t)];
    [first, second, third, 1.0 - first - second - third]
}

/// The spline's value at one offset from each wanted voxel.
fn between_voxels(spline: &Field, offset: Vector3<f64>, wanted: &Window) -> Result<Vec<f64>, FilterError> {
    let [x, y, z] = from_fn(|axis| {
        let whole = offset[axis].floor();
        let [first, second, third, fourth] = weights(offset[axis] - whole);
        Kernel::new([fourth, third, second, first]).shifted(whole as isize)
    });
    Ok(spline.along_z(&z, wanted)?.along_y(&y, wanted)?.along_x(&x, wanted)?.as_slice().to_vec())
}

/// The same for an offset of whole voxels, from the coefficients of a slice that is padded by `margin`.
///
/// There the spline is the voxel but for rounding error, which decides ties with the centre. So the 64 terms are
/// added in SciPy's order.
fn on_voxels(padded: &[f64], margin: usize, offset: Vector3<f64>, [width, height, _]: [usize; 3]) -> Vec<f64> {
    let [x0, y0, z0] = from_fn(|axis| (margin as f64 + offset[axis] - 1.0) as usize);
    let (weights, mut sums) = (weights(0.0), vec![0.0; width * height]);
    for (y, sums) in sums.chunks_exact_mut(width).enumerate() {
        for [k, j, i] in (0..64).map(|tap| [tap / 16, tap / 4 % 4, tap % 4]) {
            let row = ((z0 + k) * (height + 2 * margin) + y + y0 + j) * (width + 2 * margin);
            for (sum, coefficient) in sums.iter_mut().zip(&padded[row + x0 + i..]) {
                *sum += coefficient * weights[k] * weights[j] * weights[i];
            }
        }
    }
    sums
}

/// The spline's values as the image's pixel type holds them, and 0 where the offset leaves the image.
fn as_samples(values: Vec<f64>, offset: Vector3<f64>, slice: &Frame, voxel_type: VoxelType) -> Vec<f64> {
    let [columns, rows, slices]: [Vec<bool>; 3] = from_fn(|axis| {
        let (first, last) = (slice.wanted.start()[axis] - slice.extent.start()[axis], slice.extent.size()[axis] - 1);
        let is_inside = |index: usize| (0.0..=last as f64).contains(&((first + index) as f64 + offset[axis]));
        (0..slice.wanted.size()[axis]).map(is_inside).collect()
    });
    let inside = rows.iter().flat_map(|row| columns.iter().map(|column| slices[0] & *row & column));
    inside.zip(values).map(|(inside, value)| if inside { nearest_of_type(value, voxel_type) } else { 0.0 }).collect()
}

/// For each voxel, the sum over the lists of `term(list, voxel, value)`.
fn sums(lists: &[Vec<f64>], term: impl Fn(usize, usize, f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; lists[0].len()];
    for (list, values) in lists.iter().enumerate() {
        sums.iter_mut().zip(values).enumerate().for_each(|(voxel, (sum, &value))| *sum += term(list, voxel, value));
    }
    sums
}

fn kurtosis(points: &[Vec<f64>]) -> Vec<f64> {
    let count = points.len() as f64;
    let means: Vec<f64> = sums(points, |_, _, value| value).into_iter().map(|sum| sum / count).collect();
    let squares = sums(points, |_, voxel, value| (value - means[voxel]).powi(2));
    let fourths = sums(points, |_, voxel, value| (value - means[voxel]).powi(4));
    let excess = |voxel: usize| {
        let is_flat = squares[voxel] / count <= (f64::EPSILON * means[voxel]).powi(2);
        if is_flat { f64::NAN } else { fourths[voxel] * count / squares[voxel].powi(2) - 3.0 }
    };
    (0..means.len()).map(excess).collect()
}

/// The real spherical harmonics of one degree at each vertex, with pyradiomics's exchange of the two angles.
struct Harmonics {
    /// For each order, the harmonic at each vertex.
    orders: Vec<Vec<f64>>,
    /// −1 for the sines, as pyradiomics expands in the complex harmonics without conjugating them.
    signs: Vec<f64>,
}

impl Harmonics {
    fn new(degree: usize, directions: &[Vector3<f64>]) -> Self {
        let harmonic = |order: usize, wave: fn(f64) -> f64| {
            let ratio: f64 = (degree + 1 - order..=degree + order).map(|factor| factor as f64).product();
            let scale = ((2 * degree + 1) as f64 / (4.0 * PI * ratio) * if order == 0 { 1.0 } else { 2.0 }).sqrt();
            let at = |to: &Vector3<f64>| legendre(degree, order, to.y.atan2(to.z)) * wave(order as f64 * to.x.acos());
            directions.iter().map(|direction| scale * at(direction)).collect()
        };
        let cosines = (0..=degree).map(|order| (harmonic(order, f64::cos), 1.0));
        let (orders, signs) = cosines.chain((1..=degree).map(|order| (harmonic(order, f64::sin), -1.0))).unzip();
        Self { orders, signs }
    }

    /// For each voxel, the length over the vertices of its pattern's expansion in these harmonics.
    fn length(&self, bits: &[Vec<f64>]) -> Vec<f64> {
        let coefficients: Vec<_> =
            self.orders.iter().map(|order| sums(bits, |vertex, _, bit| order[vertex] * bit)).collect();
        let mut squares = vec![0.0; bits[0].len()];
        for vertex in 0..bits.len() {
            let values = sums(&coefficients, |order, _, value| self.signs[order] * self.orders[order][vertex] * value);
            squares.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * value);
        }
        squares.into_iter().map(f64::sqrt).collect()
    }
}

/// The associated Legendre function of `cos(angle)`, without its sign, by the recurrence over degrees.
fn legendre(degree: usize, order: usize, angle: f64) -> f64 {
    let first: f64 = (0..order).map(|step| (2 * step + 1) as f64 * angle.sin().abs()).product();
    let raise = |(before, last): (f64, f64), n: usize| {
        (last, ((2 * n - 1) as f64 * angle.cos() * last - (n + order - 1) as f64 * before) / (n - order) as f64)
    };
    (order + 1..=degree).fold((0.0, first), raise).1
}

/// The unit vectors to the vertices of an icosahedron whose edges are halved so many times.
fn icosphere(subdivisions: usize) -> Vec<Vector3<f64>> {
    let golden = (1.0 + 5.0_f64.sqrt()) / 2.0;
    let corners = [[1.0, golden], [-1.0, golden], [1.0, -golden], [-1.0, -golden]].into_iter();
    let corners =
        corners.flat_map(|[a, b]| [Vector3::new(0.0, b, a), Vector3::new(b, a, 0.0), Vector3::new(a, 0.0, b)]);
    let mut vertices: Vec<_> = corners.map(|corner| corner.normalize()).collect();
    for _ in 0..subdivisions {
        let pairs = || vertices.iter().enumerate().flat_map(|(i, a)| vertices[..i].iter().map(move |b| (a, b)));
        let shortest = pairs().map(|(a, b)| (a - b).norm()).fold(f64::INFINITY, f64::min);
        // Edges differ in length by at most a fifth, and other pairs are at least 1.6 times as far apart.
        let edges = pairs().filter(|(a, b)| (*a - *b).norm() < 1.4 * shortest);
        let midpoints: Vec<_> = edges.map(|(a, b)| (a + b).normalize()).collect();
        vertices.extend(midpoints);
    }
    vertices
}
