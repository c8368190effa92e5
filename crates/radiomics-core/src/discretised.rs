use crate::{GeometryError, LevelCounts, Region};

/// A region with a grey level for each voxel: the input of the histogram and of every texture matrix.
///
/// Levels start at 1 and keep their values, so a level that no voxel has is an empty row and not a missing one.
#[derive(Debug, Clone, PartialEq)]
pub struct DiscretisedRegion {
    region: Region,
    levels: Vec<u16>,
    counts: LevelCounts,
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
        let counts = LevelCounts::new(&levels);
        if counts.lowest() == 0 { Err(GeometryError::ZeroLevel) } else { Ok(Self { region, levels, counts }) }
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
        self.counts.highest()
    }

    /// The voxels of each level, counted once for all the families.
    #[doc(hidden)]
    pub fn counts(&self) -> &LevelCounts {
        &self.counts
    }
}
