use std::collections::HashSet;

use radiomics_core::{Bounds, Patch, Region};
use radiomics_preprocess::filter::MAX_REACH;
use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, Sink};
use super::gradient::GradientMaps;
use super::{CollageMaps, GaborMaps, GreyMaps, HaralickMaps, IbexLocalMaps, LawsMaps, MapError, Statistic};

/// A family of maps with its settings. In a settings file, `type` names the variant in snake case.
///
/// Windows are measured in pixels and see the tissue outside the region too.
///
/// ```
/// # use radiomics_core::{Grid, Patch, Region, Span};
/// # use radiomics_texture::maps::MapFamily;
/// let grid = Grid::new([4, 1, 1], [1.0; 3])?;
/// let patch = Patch::from_vec(grid, grid.bounds(), vec![0.0, 1.0, 4.0, 9.0])?;
/// let region = Region::from_spans(grid, [Span { start: [1, 0, 0], length: 2 }])?;
///
/// let mut maps = std::collections::HashMap::new();
/// MapFamily::Gradient {}.compute(&patch, &region, |name, values| {
///     maps.insert(name.to_owned(), values.to_vec());
/// })?;
/// assert_eq!(maps["gradient_x"], [2.0, 4.0]);
/// # Ok::<(), radiomics_texture::maps::MapError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum MapFamily {
    /// The mean, median, standard deviation and range of each window.
    Grey(GreyMaps),
    /// Ten signed gradients of one scale, per pixel: four Sobel kernels, the central differences `x` and `y` with their
    /// `magnitude`, and a pixel less its right (`dx`), lower (`dy`) and lower right (`diagonal`) neighbour.
    Gradient {},
    /// Haralick's 13 co-occurrence measures of each window.
    Haralick(HaralickMaps),
    /// The signed responses to Laws's kernels.
    Laws(LawsMaps),
    /// The magnitudes of a bank of Gabor filters.
    Gabor(GaborMaps),
    /// Co-occurrence measures of the dominant gradient orientation.
    Collage(CollageMaps),
    /// IBEX's local range, standard deviation and entropy.
    IbexLocal(IbexLocalMaps),
}

/// What each family has to say and do.
pub(super) trait Maps {
    fn names(&self) -> Vec<String>;

    /// How far beyond the region's box, along `[x, y, z]`, the image is read.
    fn margin(&self) -> [usize; 3];

    /// Gives each map to `sink`, in the order of the names.
    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError>;
}

impl MapFamily {
    /// The name of each map in order, such as `laws_e5l5` or `collage_entropy`.
    pub fn names(&self) -> Vec<String> {
        self.maps().names()
    }

    /// How many voxels beyond a region's box, along `[x, y, z]`, the maps depend on.
    pub fn margin(&self) -> [usize; 3] {
        self.maps().margin()
    }

    /// The box that a patch must cover: the region's, with the [margin](Self::margin) as far as the image goes.
    pub fn input_bounds(&self, region: &Region) -> Bounds {
        region.bounds().grown(self.margin(), region.grid().bounds())
    }

    /// The statistics by which this family's maps are usually summarised.
    pub fn statistics(&self) -> &'static [Statistic] {
        if matches!(self, Self::IbexLocal(_)) { &Statistic::IBEX } else { &Statistic::USUAL }
    }

    /// Checks that the settings go together, without an image.
    ///
    /// # Errors
    /// Fails if they make no map or one map twice, if a kernel is too wide, or if a window has no centre.
    pub fn check(&self) -> Result<(), MapError> {
        if let Self::Collage(collage) = self {
            collage.check()?;
        }
        let (names, [reach, ..], mut seen) = (self.names(), self.margin(), HashSet::new());
        match names.iter().find(|&name| !seen.insert(name)) {
            Some(name) => Err(MapError::Repeated { name: name.clone() }),
            None if names.is_empty() => Err(MapError::NoMaps),
            None if reach > MAX_REACH => Err(MapError::TooWide { reach }),
            None => Ok(()),
        }
    }

    /// Computes the maps, and calls `each` with every map's name and its values in the region's order.
    ///
    /// A value whose window holds a voxel that is NaN or infinite is NaN.
    ///
    /// # Errors
    /// As [`Self::check`], and if the patch does not cover [`Self::input_bounds`] on the region's grid, or a fixed bin
    /// size gives too many levels.
    pub fn compute(&self, patch: &Patch, region: &Region, mut each: impl FnMut(&str, &[f64])) -> Result<(), MapError> {
        self.check()?;
        let canvas = Canvas::new(patch, region, self.input_bounds(region))?;
        let mut names = self.names().into_iter();
        self.maps().make(&canvas, &mut |values| each(&names.next().unwrap_or_default(), values))
    }

    fn maps(&self) -> &dyn Maps {
        match self {
            Self::Grey(maps) => maps,
            Self::Gradient {} => &GradientMaps,
            Self::Haralick(maps) => maps,
            Self::Laws(maps) => maps,
            Self::Gabor(maps) => maps,
            Self::Collage(maps) => maps,
            Self::IbexLocal(maps) => maps,
        }
    }
}

/// The side of a square window that is centred on a pixel: an odd number of pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct WindowSide(pub(super) usize);

impl WindowSide {
    /// The largest side.
    pub const MAX: usize = 255;

    pub(super) const USUAL: [Self; 4] = [Self(3), Self(5), Self(7), Self(9)];

    /// The number of pixels.
    pub fn get(self) -> usize {
        self.0
    }

    /// The pixels on each side of the centre, along `[x, y, z]`.
    pub(super) fn reach(self) -> [usize; 3] {
        [self.0 / 2, self.0 / 2, 0]
    }
}

impl TryFrom<usize> for WindowSide {
    type Error = MapError;

    fn try_from(side: usize) -> Result<Self, MapError> {
        if side % 2 == 1 && (3..=Self::MAX).contains(&side) { Ok(Self(side)) } else { Err(MapError::Window { side }) }
    }
}

/// The number of grey levels or orientations whose co-occurrences are counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct LevelCount(pub(super) usize);

impl LevelCount {
    /// The most levels.
    pub const MAX: usize = 4096;

    /// The number of levels.
    pub fn get(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for LevelCount {
    type Error = MapError;

    fn try_from(levels: usize) -> Result<Self, MapError> {
        if (2..=Self::MAX).contains(&levels) { Ok(Self(levels)) } else { Err(MapError::Levels { levels }) }
    }
}
