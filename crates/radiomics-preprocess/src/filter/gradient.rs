use radiomics_core::{Bounds, Patch};
use serde::{Deserialize, Serialize};

use super::method::SingleMethod;
use super::source::Frame;
use super::{Boundary, Field, FilterError, Kernel, Source};

/// The length of the gradient by central differences, with a nearest boundary, rounded to `f32`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Gradient {
    /// Whether differences are per millimetre, as they are by default, or per voxel.
    pub use_spacing: bool,
}

impl Default for Gradient {
    fn default() -> Self {
        Self { use_spacing: true }
    }
}

impl SingleMethod for Gradient {
    fn name(&self) -> String {
        if self.use_spacing { "gradient" } else { "gradient_per_voxel" }.to_owned()
    }

    fn input_box(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        frame.grown([1; 3], Boundary::Nearest)
    }

    fn compute(&self, source: &Source<'_>, frame: &Frame) -> Result<Patch, FilterError> {
        let (wanted, mut squares) = (frame.window(Boundary::Nearest)?, vec![0.0; frame.wanted.voxel_count()]);
        for (axis, spacing) in frame.grid.spacing_mm().into_iter().enumerate() {
            let weight = if self.use_spacing { 0.5 / spacing } else { 0.5 };
            let input =
                Field::<f64>::read(source.patch, &wanted.grown([0, 1, 2].map(|other| usize::from(other == axis))))?;
            let slopes: Field = input.along(axis, &Kernel::new([weight, 0.0, -weight]), &wanted)?;
            squares.iter_mut().zip(slopes.as_slice()).for_each(|(sum, slope)| *sum += slope * slope);
        }
        frame.patch(squares.into_iter().map(|square| f64::from(square.sqrt() as f32)).collect())
    }
}
