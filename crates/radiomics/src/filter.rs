//! Image filters: those of IBSI-2, pyradiomics's image types and IBEX's preprocessing.
//!
//! A [`Filter`] is one filter with its settings. [`Filter::apply`] filters a whole patch. To filter only what a region
//! needs, ask which box of the scan that depends on, and then for the [`Response`]s:
//!
//! ```
//! use radiomics::filter::{Filter, Source, Wavelet};
//! use radiomics::ndarray::Array3;
//! use radiomics::{Bounds, Grid, Image};
//!
//! let grid = Grid::new([64, 64, 32], [1.0; 3])?;
//! let image = Image::new(grid, Array3::from_shape_fn([32, 64, 64], |(_, _, x)| x as i16))?;
//! let wanted = Bounds::new([20, 20, 10], [30, 30, 15]);
//!
//! let filter = Filter::Wavelet(Wavelet { wavelet: "haar".parse()?, ..Wavelet::default() });
//! let input = image.patch(filter.input_bounds(&grid, grid.bounds(), wanted)?)?;
//! for response in filter.responses(Source::new(&input), wanted)? {
//!     if response.name() == "wavelet_haar_hll" {
//!         assert!((response.compute()?.as_slice()[0] + 2_f64.sqrt()).abs() < 1e-9);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Separable filters of your own are made of a [`Kernel`] for each axis, passed over a [`Field`].

pub use radiomics_preprocess::Positive;
pub use radiomics_preprocess::filter::{
    Band, BitDepth, Boundary, Butterworth, Count, Dimensions, Field, Filter, FilterError, Finite, Gabor, Gradient,
    IbexLog, IntensityWindow, Kernel, Laws, LawsKernels, Lbp2d, Lbp3d, LbpCode, Log, MAX_REACH, Mean, Plane, Pooling,
    PyradiomicsWavelet, RadialWavelet, Real, RecursiveLog, Response, RieszOrder, Source, Support, Wavelet,
    WaveletFamily, Wiener, Window, largest_magnitude,
};
