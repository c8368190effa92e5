//! Shape and intensity features, one family at a time.
//!
//! | Family | Type | Made from |
//! |---|---|---|
//! | Morphology | [`Morphology`] | a region; four features also need intensities |
//! | Local intensity | [`LocalIntensity`] | a patch with a margin, and a region |
//! | Statistics | [`Statistics`] | a patch and a region, or any list of numbers |
//! | Intensity histogram | [`IntensityHistogram`] | a discretised region |
//! | Intensity-volume histogram | [`IntensityVolumeHistogram`] | a list of intensities |
//! | Shape in a plane | [`Shape2d`] | a region of one slice |
//! | IBEX's shape | [`IbexShape`] | a region |
//!
//! Each type has a method for each feature, and a `FEATURES` table to go through them all. Costly work is done when a
//! feature first needs it. A feature without a value gives the [reason](crate::Undefined).
//!
//! ```
//! use radiomics::features::{Morphology, Statistics};
//! use radiomics::ndarray::Array3;
//! use radiomics::{Grid, Patch, Region};
//!
//! let grid = Grid::new([8, 8, 4], [1.0, 1.0, 2.0])?;
//! let patch = Patch::new(grid, grid.bounds(), Array3::from_shape_fn([4, 8, 8], |(_, _, x)| x as f64))?;
//! let region = Region::new(grid, patch.view().mapv(|value| value >= 4.0).view())?;
//!
//! assert_eq!(Statistics::of_region(&patch, &region)?.mean()?, 5.5);
//!
//! let morphology = Morphology::new(&region).with_intensities(&patch, &region)?;
//! assert_eq!(morphology.voxel_volume()?, 256.0);
//! for feature in Morphology::FEATURES {
//!     println!("{} = {} {}", feature.info.tag, (feature.compute)(&morphology)?, feature.info.unit);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_features::{
    Body, IbexShape, IntensityHistogram, IntensityVolumeHistogram, IvhLadder, LocalIntensity, Morphology,
    MorphologySettings, PercentileRule, Shape2d, Statistics, StatisticsSettings, Triangulation, connected_parts,
};
