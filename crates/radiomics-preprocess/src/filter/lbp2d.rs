use std::f64::consts::TAU;

use radiomics_core::{Bounds, Patch, VoxelType};
use serde::{Deserialize, Serialize};

use super::method::SingleMethod;
use super::settings::checked_reach;
use super::source::{Frame, Mended};
use super::{Boundary, Count, FilterError, Plane, Source};
use crate::Positive;

/// Local binary patterns in each slice, as pyradiomics and scikit-image compute them.
///
/// Points on a circle around each voxel are interpolated bilinearly, with 0 outside the image, and bit `p` says whether
/// point `p` is at least the voxel's value. The result is cast to the image's pixel type.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Lbp2d {
    /// The circle's radius in voxels; 1 by default.
    pub radius: Positive,
    /// The number of points `P`; 8 by default.
    pub samples: Count<1, 64>,
    /// Uniform by default.
    pub code: LbpCode,
    /// The slices' plane; x–y by default.
    pub plane: Plane,
}

impl Default for Lbp2d {
    fn default() -> Self {
        Self { radius: Positive(1.0), samples: Count(8), code: LbpCode::Uniform, plane: Plane::Xy }
    }
}

/// The number that stands for a circle of points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LbpCode {
    /// The bits as a binary number.
    Default,
    /// The least such number over all rotations of the circle.
    Ror,
    /// The number of set bits if they form one arc, else `P + 1`.
    Uniform,
    /// The variance of the points' values; NaN if it is 0.
    Var,
}

impl LbpCode {
    fn of(self, points: &[f64], centre: f64) -> f64 {
        let count = points.len();
        let bits = points.iter().rev().fold(0_u128, |bits, &point| bits << 1 | u128::from(point >= centre));
        let all = (1 << count) - 1;
        match self {
            Self::Default => bits as f64,
            Self::Ror => (0..count).map(|turn| (bits << count | bits) >> turn & all).min().unwrap_or(0) as f64,
            Self::Uniform if ((bits ^ bits >> 1) & all >> 1).count_ones() <= 2 => f64::from(bits.count_ones()),
            Self::Uniform => (count + 1) as f64,
            Self::Var => {
                let (sum, squares) =
                    (points.iter().sum::<f64>(), points.iter().map(|point| point * point).sum::<f64>());
                let variance = (squares - sum * sum / count as f64) / count as f64;
                if variance == 0.0 { f64::NAN } else { variance }
            }
        }
    }
}

/// The two neighbours of a point along one axis, as offsets in memory, and the weight of the second.
#[derive(Clone, Copy)]
struct Between {
    below: isize,
    above: isize,
    fraction: f64,
}

impl Lbp2d {
    fn reach(&self) -> Result<[usize; 3], FilterError> {
        let reach = checked_reach(self.radius.0.ceil())?;
        Ok([0, 1, 2].map(|axis| if axis == self.plane.axes()[2] { 0 } else { reach }))
    }

    /// For each wanted index along an axis, the neighbours of each point, whose step along it is `step(angle)` radii.
    fn neighbours(&self, frame: &Frame, axis: usize, stride: usize, step: impl Fn(f64) -> f64) -> Vec<Vec<Between>> {
        let angles = || (0..self.samples.0).map(|point| TAU * point as f64 / self.samples.0 as f64);
        // How a fraction rounds depends on the index that it is added to, and decides ties in flat areas.
        let around = |index: f64| {
            let between = |angle| {
                let at = index + (self.radius.0 * step(angle) * 1e5).round_ties_even() / 1e5;
                let [below, above] = [at.floor(), at.ceil()].map(|whole| (whole - index) as isize * stride as isize);
                Between { below, above, fraction: at - at.floor() }
            };
            angles().map(between).collect()
        };
        let indices = frame.wanted.start()[axis]..frame.wanted.end()[axis];
        indices.map(|index| around((index - frame.extent.start()[axis]) as f64)).collect()
    }
}

impl SingleMethod for Lbp2d {
    fn name(&self) -> String {
        format!("lbp2d_{:?}_r{}_p{}{}", self.code, self.radius.0, self.samples.0, self.plane.suffix()).to_lowercase()
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        frame.grown(self.reach()?, Boundary::Zero)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let (window, reach, size) = (frame.window(Boundary::Zero)?, self.reach()?, frame.wanted.size());
        let padded = Bounds::new([0; 3], [0, 1, 2].map(|axis| size[axis] + 2 * reach[axis]));
        let input = Mended::new(source, self.input_box(frame)?, &window, reach)?;
        let image = window.padded(&input.patch, reach)?;

        let [column_axis, row_axis] = match self.plane {
            Plane::Xy => [0, 1],
            Plane::Xz => [0, 2],
            Plane::Yz => [2, 1],
        };
        let stride = |axis: usize| padded.size()[..axis].iter().product();
        let columns = self.neighbours(frame, column_axis, stride(column_axis), f64::cos);
        let rows = self.neighbours(frame, row_axis, stride(row_axis), |angle| -angle.sin());

        let mut points = vec![0.0; self.samples.0];
        let codes = ndarray::Array3::from_shape_fn(frame.wanted.shape(), |(z, y, x)| {
            let (voxel, centre) = ([x, y, z], padded.offset_of([x + reach[0], y + reach[1], z + reach[2]]));
            for ((point, column), row) in
                points.iter_mut().zip(&columns[voxel[column_axis]]).zip(&rows[voxel[row_axis]])
            {
                let at = |offset: isize| image[centre.wrapping_add_signed(offset)];
                let along =
                    |row| (1.0 - column.fraction) * at(row + column.below) + column.fraction * at(row + column.above);
                *point = (1.0 - row.fraction) * along(row.below) + row.fraction * along(row.above);
            }
            cast(self.code.of(&points, image[centre]), source.voxel_type)
        });
        Ok(input.marked(Patch::new(frame.grid, frame.wanted, codes)?))
    }
}

/// NumPy's cast to a pixel type, in which integers drop the fraction and wrap around.
fn cast(value: f64, voxel_type: VoxelType) -> f64 {
    let whole = value as i64;
    match voxel_type {
        VoxelType::F64 => value,
        VoxelType::F32 => (value as f32).into(),
        VoxelType::U8 => (whole as u8).into(),
        VoxelType::I8 => (whole as i8).into(),
        VoxelType::U16 => (whole as u16).into(),
        VoxelType::I16 => (whole as i16).into(),
        VoxelType::U32 | VoxelType::I32 | VoxelType::U64 | VoxelType::I64 => whole as f64,
    }
}
