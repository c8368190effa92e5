use std::ops::Range;

use radiomics_core::{GeometryError, Patch, Region};

/// Regions that share their maps, such as a tumour and its rings. They may overlap.
///
/// ```
/// # use radiomics_core::{Grid, Region, Span};
/// # use radiomics_texture::maps::RegionSet;
/// let grid = Grid::new([9, 1, 1], [1.0; 3])?;
/// let region = |x, length| Region::from_spans(grid, [Span { start: [x, 0, 0], length }]);
/// let regions = RegionSet::new([&region(6, 2)?, &region(1, 2)?, &region(2, 2)?])?;
/// assert_eq!(regions.union().voxel_count(), 5);
///
/// let parts: Vec<_> = regions.split(&[1.0, 2.0, 3.0, 6.0, 7.0])?.collect();
/// assert_eq!(parts, [[6.0, 7.0], [1.0, 2.0], [2.0, 3.0]]);
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct RegionSet {
    union: Region,
    /// Where each span of each region stands in the union's order.
    places: Vec<Vec<Range<usize>>>,
}

impl RegionSet {
    /// The set of the regions.
    ///
    /// # Errors
    /// Fails if there is none, or they lie on different grids.
    pub fn new<'a>(regions: impl IntoIterator<Item = &'a Region>) -> Result<Self, GeometryError> {
        let regions: Vec<&Region> = regions.into_iter().collect();
        let grid = *regions.first().ok_or(GeometryError::EmptyRegion)?.grid();
        if regions.iter().any(|region| *region.grid() != grid) {
            return Err(GeometryError::DifferentGrids);
        }
        let union = Region::from_spans(grid, regions.iter().flat_map(|region| region.spans()).copied())?;
        Ok(Self { places: regions.iter().map(|region| places(region, &union)).collect(), union })
    }

    /// The voxels of any of the regions, on which to compute maps.
    pub fn union(&self) -> &Region {
        &self.union
    }

    /// Each region's values, in its own order, from a map of the union.
    ///
    /// # Errors
    /// Fails if the map does not have one value for each voxel of the union.
    pub fn split<'a>(&'a self, map: &'a [f64]) -> Result<impl Iterator<Item = Vec<f64>> + 'a, GeometryError> {
        check_count(&self.union, map)?;
        Ok(self.places.iter().map(|places| places.iter().map(|place| &map[place.clone()]).collect::<Vec<_>>().concat()))
    }
}

fn places(part: &Region, union: &Region) -> Vec<Range<usize>> {
    let (bounds, spans, mut index, mut passed) = (union.bounds(), union.spans(), 0, 0);
    let place = |offsets: Range<usize>| {
        while spans[index].offsets_in(bounds).end < offsets.end {
            passed += spans[index].length;
            index += 1;
        }
        let first = passed + offsets.start - spans[index].offsets_in(bounds).start;
        first..first + offsets.len()
    };
    part.spans().iter().map(|span| span.offsets_in(bounds)).map(place).collect()
}

/// A map as a patch of its region's box, with `outside` for the other voxels: what is drawn or written to a file.
///
/// # Errors
/// Fails if the map does not have one value for each voxel of the region.
pub fn to_patch(region: &Region, mut map: &[f64], outside: f64) -> Result<Patch, GeometryError> {
    check_count(region, map)?;
    let mut values = vec![outside; region.bounds().voxel_count()];
    for span in region.spans() {
        values[span.offsets_in(region.bounds())].copy_from_slice(map.split_off(..span.length).unwrap_or_default());
    }
    Patch::from_vec(*region.grid(), region.bounds(), values)
}

fn check_count(region: &Region, map: &[f64]) -> Result<(), GeometryError> {
    let (expected, found) = (region.voxel_count(), map.len());
    if expected == found { Ok(()) } else { Err(GeometryError::Count { expected, found }) }
}
