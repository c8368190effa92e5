use crate::{GeometryError, Region};

/// A region with a grey level for each voxel: the input of the histogram and of every texture matrix.
///
/// Levels start at 1 and keep their values, so a level that no voxel has is an empty row and not a missing one.
#[derive(Debug, Clone, PartialEq)]
pub struct DiscretisedRegion {
    region: Region,
    levels: Vec<u16>,
    highest_level: u16,
}

impl DiscretisedRegion {
    /// The highest grey level there can be.
    pub const MAX_LEVEL: u16 = u16::MAX;

    /// Pairs a region with its voxels' levels, given in the region's order.
    ///
    /// # Errors
    /// Fails if there is not one level for each voxel, or one of them is 0.
    pub fn new(region: Region, levels: Vec<u16>) -> Result<Self, GeometryError> {
        region.check_count(levels.len())?;
        match levels.iter().fold((u16::MAX, 0), |(low, high), &level| (low.min(level), high.max(level))) {
            (0, _) => Err(GeometryError::ZeroLevel),
            (_, highest_level) => Ok(Self { region, levels, highest_level }),
        }
    }

    /// The voxels that have a level.
    pub fn region(&self) -> &Region {
        &self.region
    }

    /// Each voxel's level, in the region's order.
    pub fn levels(&self) -> &[u16] {
        &self.levels
    }

    /// The highest level of any voxel, which IBSI calls `Ng`.
    pub fn highest_level(&self) -> u16 {
        self.highest_level
    }
}
