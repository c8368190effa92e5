//! The dominant gradient orientation around each pixel, from the sums of the gradients' products.

use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{Matrix3, Vector3};
use radiomics_core::{Bounds, Patch};

use super::MapError;
use super::canvas::Canvas;
use super::gradient::central_differences;

/// The axes of each distinct entry of a structure tensor. Those of a 2D tensor come first.
const ENTRIES: [[usize; 2]; 6] = [[0, 0], [0, 1], [1, 1], [0, 2], [1, 2], [2, 2]];

/// How the gradients of an image are taken and gathered.
pub(super) struct Gradients<'a> {
    pub(super) patch: &'a Patch,
    /// The box that counts as the whole image.
    pub(super) extent: Bounds,
    /// What a change per voxel is multiplied by, along each axis.
    pub(super) scales: [f64; 3],
    /// The voxels on each side whose gradients are gathered.
    pub(super) radius: usize,
}

impl Gradients<'_> {
    /// The orientation, from 0 to π, at each pixel of a box of one slice.
    pub(super) fn angles(&self, plane: Bounds) -> Result<Vec<f64>, MapError> {
        let sums = self.tensors(plane, 2)?;
        let angle = |pixel: usize| {
            let [xx, xy, yy] = [0, 1, 2].map(|entry| sums[entry].as_slice()[pixel]);
            let angle = principal_angle(xx, xy, yy);
            if angle < 0.0 { angle + PI } else { angle }
        };
        Ok((0..plane.voxel_count()).map(angle).collect())
    }

    /// The azimuth, from 0 to π, and the elevation, from −π/2 to π/2, at each pixel that is `needed`.
    pub(super) fn azimuths_and_elevations(&self, plane: Bounds, needed: &[bool]) -> Result<[Vec<f64>; 2], MapError> {
        let sums = self.tensors(plane, 3)?;
        let angles = |pixel: usize| {
            let [xx, xy, yy, xz, yz, zz] = std::array::from_fn(|entry| sums[entry].as_slice()[pixel]);
            let axis = leading_eigenvector(Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz));
            let axis = if axis.y < 0.0 || (axis.y == 0.0 && axis.x < 0.0) { -axis } else { axis };
            // Adding 0 gives a zero the sign for which the azimuth is 0 and not π.
            (axis.y.abs().atan2(axis.x + 0.0), axis.z.atan2(axis.xy().norm()))
        };
        let pixels = needed.iter().enumerate().map(|(pixel, &needed)| if needed { angles(pixel) } else { (0.0, 0.0) });
        Ok(<(Vec<f64>, Vec<f64>)>::from_iter(pixels).into())
    }

    /// The angle, from −π to π, that `collageradiomics` reads from LAPACK's singular vectors.
    ///
    /// Their signs follow from the two reflections that LAPACK makes, and so from the gradients at the window's first
    /// pixel and the one below it.
    pub(super) fn package_angles(&self, plane: Bounds) -> Result<Vec<f64>, MapError> {
        let (sums, around) = (self.tensors(plane, 2)?, self.around(plane));
        let [along_x, along_y] = [0, 1].map(|axis| self.slopes(around, axis));
        let ([x0, y0, z], width) = (plane.start(), plane.size()[0]);
        let angle = |pixel: usize| {
            let [xx, xy, yy] = [0, 1, 2].map(|entry| sums[entry].as_slice()[pixel]);
            let [x, y] = [x0 + pixel % width, y0 + pixel / width].map(|index| index.saturating_sub(self.radius));
            let corners = [y, (y + 1).min(around.end()[1] - 1)].map(|y| around.offset_of([x, y, z]));
            let [[first_x, first_y], [second_x, second_y]] = corners.map(|at| [along_x[at], along_y[at]]);
            let sign = |value: f64| if value >= 0.0 { 1.0 } else { -1.0 };
            let first_sign = -sign(first_x);
            let pivot = first_sign * xx.sqrt();
            let second_sign = -sign(second_y - second_x * (xy - pivot * first_y) / (xx - pivot * first_x));
            let (sin, cos) = principal_angle(xx, xy, yy).sin_cos();
            if xx + yy == 0.0 {
                FRAC_PI_2
            } else if xx * yy - xy * xy <= xx * xx {
                (first_sign * cos).atan2(-second_sign * sin)
            } else {
                (second_sign * sign(sin) * cos).atan2(-first_sign * sin.abs())
            }
        };
        Ok((0..plane.voxel_count()).map(angle).collect())
    }

    fn around(&self, plane: Bounds) -> Bounds {
        plane.grown([self.radius, self.radius, 0], self.extent)
    }

    fn slopes(&self, plane: Bounds, axis: usize) -> Vec<f64> {
        let mut slopes = vec![0.0; plane.voxel_count()];
        central_differences(self.patch, self.extent, plane, axis, &mut slopes);
        slopes
    }

    /// Each of the [`ENTRIES`] of the structure tensors in a box of one slice, in 2 or 3 dimensions.
    fn tensors(&self, plane: Bounds, dimensions: usize) -> Result<Vec<Patch>, MapError> {
        let (around, entries) = (self.around(plane), &ENTRIES[..3 * (dimensions - 1)]);
        let slab = around.grown([0, 0, if dimensions == 3 { self.radius } else { 0 }], self.extent);
        let ([x0, y0, z0], [x1, y1, z1]) = (slab.start(), slab.end());
        let mut products = vec![vec![0.0; around.voxel_count()]; entries.len()];
        let mut slopes = vec![vec![0.0; around.voxel_count()]; dimensions];
        for slice in (z0..z1).map(|z| Bounds::new([x0, y0, z], [x1, y1, z + 1])) {
            for (axis, slopes) in slopes.iter_mut().enumerate() {
                central_differences(self.patch, self.extent, slice, axis, slopes);
            }
            for (products, &[a, b]) in products.iter_mut().zip(entries) {
                products.iter_mut().zip(slopes[a].iter().zip(&slopes[b])).for_each(|(sum, (a, b))| *sum += a * b);
            }
        }
        let tensor_entry = |(products, &[a, b]): (Vec<f64>, &[usize; 2])| {
            let products = Patch::from_vec(*self.patch.grid(), around, products)?;
            let mut sums = Canvas::box_sums(&products, plane, [self.radius, self.radius, 0])?;
            sums.as_mut_slice().iter_mut().for_each(|sum| *sum *= self.scales[a] * self.scales[b]);
            Ok(sums)
        };
        products.into_iter().zip(entries).map(tensor_entry).collect()
    }
}

/// The direction, from −π/2 to π/2, of a 2D tensor's leading eigenvector.
fn principal_angle(xx: f64, xy: f64, yy: f64) -> f64 {
    0.5 * (2.0 * xy).atan2(xx - yy)
}

/// A symmetric tensor's leading eigenvector, of any length and sign. It is the x axis where no direction leads.
fn leading_eigenvector(tensor: Matrix3<f64>) -> Vector3<f64> {
    // Without its trace and at this size, the tensor's eigenvalues are 2 cos(t), where cos(3t) is half its determinant.
    let traceless = tensor - Matrix3::from_diagonal_element(tensor.trace() / 3.0);
    let scaled = traceless * (6.0 / traceless.norm_squared()).sqrt();
    let leading = 2.0 * ((scaled.determinant() / 2.0).clamp(-1.0, 1.0).acos() / 3.0).cos();
    let rest = scaled - Matrix3::from_diagonal_element(leading);
    let normals = [[1, 2], [2, 0], [0, 1]].map(|[a, b]| rest.column(a).cross(&rest.column(b)));
    let longer = |best: Vector3<f64>, normal: Vector3<f64>| {
        if normal.norm_squared() > best.norm_squared() { normal } else { best }
    };
    normals.into_iter().fold(Vector3::x() * 1e-12, longer)
}
