//! The four matrices that count items by grey level and size, and their shared formulas.

use std::marker::PhantomData;

use super::Cell;
use crate::distribution::{Distribution, entropy, range_of};

/// What the items of a [`SizeMatrix`] are.
pub mod kind {
    /// Unbroken lines of one level along a direction, by their length.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum RunLength {}
    /// Connected zones of one level, by their number of voxels.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum ZoneSize {}
    /// Connected zones of one level, by their distance from the outside.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum ZoneDistance {}
    /// Voxels, by the number of like neighbours.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub enum Dependence {}
}

/// A grey level run length matrix: `j` is the number of voxels in an unbroken line of level `i`.
pub type Glrlm = SizeMatrix<kind::RunLength>;

/// A grey level size zone matrix: `j` is the number of voxels in a zone of level `i`.
///
/// A zone is connected through 26 neighbours, or through 8 within a slice.
pub type Glszm = SizeMatrix<kind::ZoneSize>;

/// LIFEx's name for the [`Glszm`].
pub type Glzlm = Glszm;

/// A grey level distance zone matrix: `j` is the fewest steps from a zone of level `i` to the outside.
///
/// Steps go through faces, the outside is that of the morphological region, and a zone on its rim has `j = 1`.
pub type Gldzm = SizeMatrix<kind::ZoneDistance>;

/// A neighbouring grey level dependence matrix: `j` counts a voxel of level `i` and its neighbours of like level.
pub type Ngldm = SizeMatrix<kind::Dependence>;

/// Counts of items by grey level `i` and size `j`: a [`Glrlm`], [`Glszm`], [`Gldzm`] or [`Ngldm`].
///
/// The four share their formulas, in which `Ns` is the number of items and `E` the mean over them. Each feature's IBSI
/// codes are given in that order of the four. A matrix holds at least one item, so every feature is defined.
/// [`Texture`](crate::Texture) makes them.
#[derive(Debug, Clone, PartialEq)]
pub struct SizeMatrix<Kind> {
    cells: Vec<Cell>,
    levels: Distribution,
    sizes: Distribution,
    voxel_count: f64,
    kind: PhantomData<Kind>,
}

impl<Kind> SizeMatrix<Kind> {
    /// The matrix of the cells, if there are any, counted on `voxel_count` voxels.
    pub(crate) fn new(cells: Vec<Cell>, voxel_count: f64) -> Option<Self> {
        let marginal = |value: fn(&Cell) -> u32| {
            Distribution::new(range_of(cells.iter().map(value)), cells.iter().map(|cell| (value(cell), cell.count)))
        };
        let (levels, sizes) = (marginal(|cell| cell.row), marginal(|cell| cell.column));
        (!cells.is_empty()).then_some(Self { cells, levels, sizes, voxel_count, kind: PhantomData })
    }

    /// The matrix of items whose size is their number of voxels.
    pub(crate) fn of_voxel_groups(cells: Vec<Cell>) -> Option<Self> {
        let voxel_count = cells.iter().map(|cell| f64::from(cell.column) * cell.count).sum();
        Self::new(cells, voxel_count)
    }

    /// The entries that are not zero, row by row.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// `Ns`, the number of runs, zones or voxels counted.
    pub fn item_count(&self) -> f64 {
        self.levels.total()
    }

    /// The mean over items of a function of `i²` and `j²`.
    fn expect_of_squares(&self, function: impl Fn(f64, f64) -> f64) -> f64 {
        let term = |cell: &Cell| cell.count * function(f64::from(cell.row).powi(2), f64::from(cell.column).powi(2));
        self.cells.iter().map(term).sum::<f64>() / self.item_count()
    }

    /// Emphasis on short runs, small zones, small distances or low dependence (IBSI `22OV`, `5QRC`, `0GBI`, `SODN`):
    /// `E[1 / j²]`.
    pub fn small_emphasis(&self) -> f64 {
        self.sizes.expect(|j| 1.0 / (j * j))
    }

    /// Emphasis on long runs, large zones, large distances or high dependence (IBSI `W4KF`, `48P8`, `MB4I`, `IMOQ`):
    /// `E[j²]`.
    pub fn large_emphasis(&self) -> f64 {
        self.sizes.expect(|j| j * j)
    }

    /// Low grey level emphasis (IBSI `V3SW`, `XMSY`, `S1RA`, `TL9H`): `E[1 / i²]`.
    pub fn low_grey_level_emphasis(&self) -> f64 {
        self.levels.expect(|i| 1.0 / (i * i))
    }

    /// High grey level emphasis (IBSI `G3QZ`, `5GN9`, `K26C`, `OAE7`): `E[i²]`.
    pub fn high_grey_level_emphasis(&self) -> f64 {
        self.levels.expect(|i| i * i)
    }

    /// Emphasis on small, dark items (IBSI `HTZT`, `5RAI`, `RUVG`, `EQ3F`): `E[1 / (i² j²)]`.
    pub fn small_low_grey_level_emphasis(&self) -> f64 {
        self.expect_of_squares(|i2, j2| 1.0 / (i2 * j2))
    }

    /// Emphasis on small, bright items (IBSI `GD3A`, `HW1V`, `DKNJ`, `JA6D`): `E[i² / j²]`.
    pub fn small_high_grey_level_emphasis(&self) -> f64 {
        self.expect_of_squares(|i2, j2| i2 / j2)
    }

    /// Emphasis on large, dark items (IBSI `IVPO`, `YH51`, `A7WM`, `NBZI`): `E[j² / i²]`.
    pub fn large_low_grey_level_emphasis(&self) -> f64 {
        self.expect_of_squares(|i2, j2| j2 / i2)
    }

    /// Emphasis on large, bright items (IBSI `3KUM`, `J17V`, `KLTH`, `9QMG`): `E[i² j²]`.
    pub fn large_high_grey_level_emphasis(&self) -> f64 {
        self.expect_of_squares(|i2, j2| i2 * j2)
    }

    /// Grey level non-uniformity (IBSI `R5YN`, `JNSA`, `VFT7`, `FP8K`): `Σ Rᵢ² / Ns`, with `Rᵢ` items of level `i`.
    ///
    /// It is lowest when the items are spread evenly over the levels.
    pub fn grey_level_non_uniformity(&self) -> f64 {
        self.levels.sum_of_squares() / self.item_count()
    }

    /// Normalised grey level non-uniformity (IBSI `OVBL`, `Y1RO`, `7HP3`, `5SPA`): `Σ Rᵢ² / Ns²`.
    pub fn normalised_grey_level_non_uniformity(&self) -> f64 {
        self.grey_level_non_uniformity() / self.item_count()
    }

    /// Size non-uniformity (IBSI `W92Y`, `4JP3`, `V294`, `Z87G`): `Σ Cⱼ² / Ns`, with `Cⱼ` items of size `j`.
    pub fn size_non_uniformity(&self) -> f64 {
        self.sizes.sum_of_squares() / self.item_count()
    }

    /// Normalised size non-uniformity (IBSI `IC23`, `VB3A`, `IATH`, `OKJI`): `Σ Cⱼ² / Ns²`.
    pub fn normalised_size_non_uniformity(&self) -> f64 {
        self.size_non_uniformity() / self.item_count()
    }

    /// Run, zone or dependence count percentage (IBSI `9ZK5`, `P30P`, `VIWW`, `6XV8`): items per voxel, from 0 to 1.
    ///
    /// A merged matrix counts each voxel once for each direction.
    pub fn percentage(&self) -> f64 {
        self.item_count() / self.voxel_count
    }

    /// Grey level variance (IBSI `8CE5`, `BYLV`, `QK93`, `1PFV`): `E[(i − E[i])²]`.
    pub fn grey_level_variance(&self) -> f64 {
        self.levels.variance()
    }

    /// Size variance (IBSI `SXLW`, `3NSA`, `7WT1`, `DNX2`): `E[(j − E[j])²]`.
    pub fn size_variance(&self) -> f64 {
        self.sizes.variance()
    }

    /// Entropy (IBSI `HJ9O`, `GU8N`, `GBDU`, `FCBV`): `−Σ p log₂ p`, with `p` each cell's share of the items.
    pub fn entropy(&self) -> f64 {
        entropy(self.cells.iter().map(|cell| cell.count), self.item_count())
    }

    /// Energy (IBSI `CAS9`, for the NGLDM only): `Σ p²`.
    pub fn energy(&self) -> f64 {
        self.cells.iter().map(|cell| cell.count * cell.count).sum::<f64>() / self.item_count().powi(2)
    }
}
