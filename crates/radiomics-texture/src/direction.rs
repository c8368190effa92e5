//! Steps between voxels.

use serde::{Deserialize, Serialize};

use crate::{Distances, TextureError};

/// An axis of the image's grid.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// From column to column.
    X,
    /// From row to row.
    Y,
    /// From slice to slice.
    #[default]
    Z,
}

/// The step from a voxel to its partner, in voxels along `[x, y, z]`.
///
/// ```
/// # use radiomics_texture::Direction;
/// let up_and_right = Direction::new([3, -3, 0])?;
/// assert_eq!(up_and_right.distance(), 3);
/// assert!(Direction::new([0, 0, 0]).is_err());
/// # Ok::<(), radiomics_texture::TextureError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "[i32; 3]")]
pub struct Direction([i32; 3]);

impl Direction {
    /// The 13 steps to the adjacent voxels that come later in a region's order.
    pub(crate) const ADJACENT: [Self; 13] = {
        let mut directions = [Self([0; 3]); 13];
        let mut index = 0;
        while index < directions.len() {
            // The voxels of a 3 × 3 × 3 cube that follow its centre.
            let position = 14 + index as i32;
            directions[index] = Self([position % 3 - 1, position / 3 % 3 - 1, position / 9 - 1]);
            index += 1;
        }
        directions
    };

    /// A step along `[x, y, z]`.
    ///
    /// # Errors
    /// Fails if the step is zero, or longer than [`Distances::MAX`] along an axis.
    pub fn new(step: [i32; 3]) -> Result<Self, TextureError> {
        let valid = (1..=Distances::MAX).contains(&Self(step).distance());
        if valid { Ok(Self(step)) } else { Err(TextureError::Direction { step }) }
    }

    /// The step along `[x, y, z]`.
    pub const fn step(self) -> [i32; 3] {
        self.0
    }

    /// The largest number of voxels moved along any one axis.
    pub fn distance(self) -> u32 {
        self.0.map(i32::unsigned_abs).into_iter().fold(0, u32::max)
    }

    /// Whichever of this step and its opposite leads to a later voxel.
    pub(crate) fn forwards(self) -> Self {
        let [x, y, z] = self.0;
        if [z, y, x] > [0; 3] { self } else { Self([-x, -y, -z]) }
    }

    /// Whether the step stays in a slice across `axis`. Without an axis there are no slices to leave.
    pub(crate) fn stays_across(self, axis: Option<Axis>) -> bool {
        axis.is_none_or(|axis| self.0[axis as usize] == 0)
    }

    /// The 13 adjacent directions, stretched to `distance`.
    pub(crate) fn rays(distance: u32) -> impl Iterator<Item = Self> {
        Self::ADJACENT.into_iter().map(move |unit| Self(unit.0.map(|step| step * distance as i32)))
    }

    /// Every forward step of exactly `distance`.
    pub(crate) fn shell(distance: u32) -> impl Iterator<Item = Self> {
        let steps = move || -(distance as i32)..=distance as i32;
        let cube = steps().flat_map(move |z| steps().flat_map(move |y| steps().map(move |x| Self([x, y, z]))));
        cube.filter(move |&direction| direction.distance() == distance && direction.forwards() == direction)
    }
}

impl TryFrom<[i32; 3]> for Direction {
    type Error = TextureError;

    fn try_from(step: [i32; 3]) -> Result<Self, TextureError> {
        Self::new(step)
    }
}
