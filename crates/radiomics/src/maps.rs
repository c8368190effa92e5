//! Texture maps: a value for each voxel of a region, and the statistics that sum a map up.
//!
//! A [`MapFamily`] hands over its maps one at a time. A [`RegionSet`] lets a tumour and its rings share them.
//!
//! ```
//! use radiomics::maps::{CollageMaps, MapFamily, RegionSet, Statistic, summarise};
//! use radiomics::ndarray::Array3;
//! use radiomics::preprocess::Rings;
//! use radiomics::{Grid, Patch, Region};
//!
//! let grid = Grid::new([64, 64, 1], [1.0; 3])?;
//! let from_centre = Array3::from_shape_fn([1, 64, 64], |(_, y, x)| (x as f64 - 32.0).hypot(y as f64 - 32.0));
//! let tumour = Region::new(grid, from_centre.mapv(|mm| mm < 10.0).view())?;
//! let image = Patch::new(grid, grid.bounds(), from_centre.mapv(f64::sin))?;
//!
//! let rings = Rings::default().around(&tumour, &image, &[])?;
//! let regions = RegionSet::new([&tumour].into_iter().chain(rings.iter().flat_map(|ring| &ring.region)))?;
//!
//! let mut medians = Vec::new();
//! MapFamily::Collage(CollageMaps::default()).compute(&image, regions.union(), |name, map| {
//!     if let ("collage_entropy", Ok(parts)) = (name, regions.split(map)) {
//!         medians.extend(parts.flat_map(|values| summarise(values, &[Statistic::Median])));
//!     }
//! })?;
//! // Circles bend less the larger they are, so their orientation varies less within a window.
//! assert!(medians[0]? > medians[3]?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_texture::maps::{
    CollageForm, CollageMaps, GaborMaps, GreyMaps, HaralickMaps, IbexLocalMaps, LawsMaps, LevelCount, MapError,
    MapFamily, RegionSet, Statistic, WindowSide, summarise, to_patch,
};
