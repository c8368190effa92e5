//! Separable convolution of just the voxels that a result depends on.

mod field;
mod kernel;
mod pass;
mod window;

pub use field::{Field, Real};
pub use kernel::Kernel;
pub use window::{Boundary, Window};
