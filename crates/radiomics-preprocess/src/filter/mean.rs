use radiomics_core::{Bounds, Patch};
use serde::{Deserialize, Serialize};

use super::method::SingleMethod;
use super::source::Frame;
use super::{Boundary, Dimensions, Field, FilterError, Kernel, Source, Support, Window};

/// The mean filter (IBSI `S60F`): the mean of a square or cube of voxels around each voxel.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mean {
    /// The side, in voxels.
    pub support: Support,
    /// 3D by default.
    #[serde(default)]
    pub dimensions: Dimensions,
    /// Mirror by default.
    #[serde(default)]
    pub boundary: Boundary,
}

impl Mean {
    /// The 3D filter with a mirror boundary.
    ///
    /// # Errors
    /// Fails if `support` is even or too large.
    pub fn new(support: usize) -> Result<Self, FilterError> {
        Ok(Self { support: support.try_into()?, dimensions: Dimensions::Three, boundary: Boundary::Mirror })
    }

    fn reach(&self) -> [usize; 3] {
        self.dimensions.spread(self.support.0 / 2)
    }
}

impl SingleMethod for Mean {
    fn name(&self) -> String {
        format!("mean_{}{}{}", self.support, self.dimensions.suffix(), self.boundary.suffix(Boundary::Mirror))
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        frame.grown(self.reach(), self.boundary)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let wanted = frame.window(self.boundary)?;
        box_mean(Field::read(source.patch, &wanted.grown(self.reach()))?, self.reach(), &wanted)?.into_patch()
    }
}

/// The mean of the box that reaches so far from each voxel. Dividing last keeps sums of whole numbers exact.
pub(super) fn box_mean(mut field: Field, reach: [usize; 3], wanted: &Window) -> Result<Field, FilterError> {
    for axis in (0..3).filter(|&axis| reach[axis] > 0) {
        field = field.along(axis, &Kernel::sampled(reach[axis], |_| 1.0), wanted)?;
    }
    let count: f64 = reach.iter().map(|&reach| (2 * reach + 1) as f64).product();
    field.as_mut_slice().iter_mut().for_each(|sum| *sum /= count);
    Ok(field)
}
