//! From a scan and a region to the intensities and grey levels that features are computed on.
//!
//! | Step | Settings | Gives |
//! |---|---|---|
//! | Z-scoring | [`ZScore`] | a [`Standardiser`] to apply to patches |
//! | Resampling | [`Resampling`] | a [`Resampler`] for images and regions |
//! | Rings | [`Rings`] | a region for each [`Ring`] |
//! | Re-segmentation | [`Resegmentation`] | a smaller region |
//! | Discretisation | [`Discretisation`] | a [`DiscretisedRegion`](crate::DiscretisedRegion) |
//!
//! ```
//! use radiomics::ndarray::Array3;
//! use radiomics::preprocess::{BinContext, Discretisation, IntensityRange, Precision, Resampling, Resegmentation};
//! use radiomics::{Grid, Image, Region};
//!
//! let grid = Grid::new([8, 8, 4], [1.0, 1.0, 2.0])?;
//! let voxels = Array3::from_shape_fn([4, 8, 8], |(_, _, x)| 100 * x as i16);
//! let tumour = Region::new(grid, voxels.mapv(|hu| hu >= 200).view())?;
//! let image = Image::new(grid, voxels)?;
//!
//! let resampler = Resampling::to([2.0; 3])?.plan(image.grid(), &tumour)?;
//! let tumour = resampler.region(&tumour)?;
//! let patch = resampler.patch(&image, tumour.bounds())?;
//!
//! let soft_tissue = Resegmentation { range: Some(IntensityRange::new(0.0, 500.0)?), ..Default::default() };
//! let tumour = soft_tissue.apply(&patch, &tumour, Precision::Double)?;
//!
//! let context = BinContext { lower_bound: soft_tissue.lower_bound(), ..Default::default() };
//! let levels = Discretisation::bin_size(25.0)?.apply(&tumour, &patch.values_in(&tumour)?, context)?;
//! assert_eq!(levels.levels()[..2], [11, 19]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use radiomics_preprocess::{
    Alignment, BinBounds, BinContext, BinEdges, BinOrigin, BoundsRule, Discretisation, Distance, Divisor,
    IntensityRange, Interpolation, MaskInterpolation, MaskThreshold, Positive, Precision, PreprocessError, Resampler,
    Resampling, Resegmentation, Ring, RingRadii, Rings, Rounding, Standardiser, TargetSpacing, ZScore, ZScoreScope,
};
