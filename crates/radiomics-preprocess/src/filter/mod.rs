//! Image filters: those of IBSI-2, pyradiomics's image types and IBEX's preprocessing.
//!
//! A [`Filter`] says which box of an image a wanted box of its responses depends on, and computes just that box.

mod convolve;
mod deriche;
mod error;
mod fourier;
mod gabor;
mod gradient;
mod ibex;
mod laplacian;
mod laws;
mod lbp2d;
mod lbp3d;
mod mean;
mod method;
mod pointwise;
mod pyradiomics_wavelet;
mod recursive_log;
mod rotations;
mod settings;
mod source;
#[cfg(test)]
mod tests;
mod wavelet;
mod wavelet_family;

use radiomics_core::{Bounds, Grid, Patch, VoxelType};
use serde::{Deserialize, Serialize};

pub use self::convolve::{Boundary, Field, Kernel, Real, Window};
pub use self::error::FilterError;
use self::fourier::Profile;
pub use self::fourier::{RadialWavelet, RieszOrder};
pub use self::gabor::Gabor;
pub use self::gradient::Gradient;
pub use self::ibex::{Butterworth, IbexLog, Wiener};
pub use self::laplacian::Log;
pub use self::laws::{Laws, LawsKernels};
pub use self::lbp2d::{Lbp2d, LbpCode};
pub use self::lbp3d::Lbp3d;
pub use self::mean::Mean;
use self::method::Method;
pub use self::method::Response;
use self::pointwise::Curve;
pub use self::pointwise::{BitDepth, IntensityWindow};
pub use self::pyradiomics_wavelet::PyradiomicsWavelet;
pub use self::recursive_log::RecursiveLog;
pub use self::settings::{Count, Dimensions, Finite, MAX_REACH, Plane, Pooling, Support};
use self::source::Frame;
pub use self::source::{Source, largest_magnitude};
pub use self::wavelet::{Band, Wavelet};
pub use self::wavelet_family::WaveletFamily;

/// A filter with its settings. In a settings file, `type` names the variant in snake case.
///
/// `M` below is the largest absolute value in the whole image.
///
/// ```
/// # use radiomics_core::{Bounds, Grid, Patch};
/// # use radiomics_preprocess::filter::{Filter, Mean, Source};
/// let grid = Grid::new([5, 1, 1], [1.0; 3])?;
/// let (filter, wanted) = (Filter::Mean(Mean::new(3)?), Bounds::new([1, 0, 0], [3, 1, 1]));
/// let input = filter.input_bounds(&grid, grid.bounds(), wanted)?;
/// assert_eq!(input, Bounds::new([0, 0, 0], [4, 1, 1]));
///
/// let patch = Patch::from_vec(grid, input, vec![0.0, 0.0, 9.0, 9.0])?;
/// for response in filter.responses(Source::new(&patch), wanted)? {
///     assert_eq!(response.name(), "mean_3");
///     assert_eq!(response.compute()?.as_slice(), [3.0, 6.0]);
/// }
/// # Ok::<(), radiomics_preprocess::filter::FilterError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Filter {
    /// IBSI's mean filter.
    Mean(Mean),
    /// IBSI's Laplacian of Gaussian.
    Log(Log),
    /// IBSI's Laws kernels and texture energy.
    Laws(Laws),
    /// IBSI's Gabor filter.
    Gabor(Gabor),
    /// IBSI's undecimated separable wavelets.
    Wavelet(Wavelet),
    /// IBSI's Simoncelli wavelet: the gain `cos(π/2 · log₂(2ρ/B))` for `B/4 ≤ ρ ≤ B`.
    Simoncelli(RadialWavelet),
    /// IBSI's Shannon wavelet: the gain 1 for `B/2 ≤ ρ ≤ B`.
    Shannon(RadialWavelet),
    /// pyradiomics's `Wavelet`.
    PyradiomicsWavelet(PyradiomicsWavelet),
    /// pyradiomics's `LoG`.
    RecursiveLog(RecursiveLog),
    /// pyradiomics's `Square`: `v² / M`.
    Square {},
    /// pyradiomics's `SquareRoot`: `sign(v) · √(|v| M)`.
    SquareRoot {},
    /// pyradiomics's `Logarithm`: `sign(v) · ln(|v| + 1) · M / ln(M + 1)`.
    Logarithm {},
    /// pyradiomics's `Exponential`: `exp(v · ln(M) / M)`.
    Exponential {},
    /// pyradiomics's `Gradient`.
    Gradient(Gradient),
    /// pyradiomics's `LBP2D`.
    #[serde(rename = "lbp_2d")]
    Lbp2d(Lbp2d),
    /// pyradiomics's `LBP3D`.
    #[serde(rename = "lbp_3d")]
    Lbp3d(Lbp3d),
    /// IBEX's Butterworth smoothing.
    Butterworth(Butterworth),
    /// IBEX's Laplacian of Gaussian.
    IbexLog(IbexLog),
    /// IBEX's adaptive Wiener smoothing.
    Wiener(Wiener),
    /// IBEX's rescaling to a bit depth.
    BitDepth(BitDepth),
    /// A viewer's intensity window.
    Window(IntensityWindow),
}

impl Filter {
    /// The name of each response in order, such as `log_1.5mm` or `wavelet_db3_llh`, for columns and files.
    pub fn names(&self) -> Vec<String> {
        self.with_method(|method| method.names())
    }

    /// pyradiomics's column prefix for each response, if this is one of its image types.
    ///
    /// A whole sigma is written as pyradiomics writes `2.0`, not as it writes `2`.
    pub fn pyradiomics_names(&self) -> Option<Vec<String>> {
        Some(match self {
            Self::PyradiomicsWavelet(wavelet) => wavelet.pyradiomics_names(),
            Self::RecursiveLog(log) => vec![format!("log-sigma-{:?}-mm-3D", log.sigma_mm.0).replace('.', "-")],
            Self::Square {} | Self::SquareRoot {} | Self::Logarithm {} | Self::Exponential {} => self.names(),
            Self::Gradient(_) => vec!["gradient".to_owned()],
            Self::Lbp2d(_) => vec!["lbp-2D".to_owned()],
            Self::Lbp3d(lbp) => lbp.maps().map(|map| format!("lbp-3D-{map}")).collect(),
            _ => return None,
        })
    }

    /// The pixel type that the responses to an image of type `input` have been rounded to.
    pub fn voxel_type(&self, input: VoxelType) -> VoxelType {
        match self {
            Self::RecursiveLog(_) | Self::Gradient(_) => VoxelType::F32,
            Self::PyradiomicsWavelet(_) if input == VoxelType::F32 => input,
            Self::Lbp2d(_) | Self::Butterworth(_) | Self::Wiener(_) => input,
            _ => VoxelType::F64,
        }
    }

    /// Whether the responses depend on the [`largest_magnitude`] of the whole image.
    ///
    /// If so, either [give it](Source::with_largest_magnitude) or pass a patch that covers the whole image.
    pub fn uses_largest_magnitude(&self) -> bool {
        matches!(self, Self::Square {} | Self::SquareRoot {} | Self::Logarithm {} | Self::Exponential {})
    }

    /// The box of input that the `wanted` box of the responses depends on, in an image that covers `extent`.
    ///
    /// # Errors
    /// Fails if `wanted` is empty or leaves `extent`, or if the filter is too wide for this grid.
    pub fn input_bounds(&self, grid: &Grid, extent: Bounds, wanted: Bounds) -> Result<Bounds, FilterError> {
        let frame = Frame { grid: *grid, extent, wanted };
        frame.window(Boundary::Zero)?;
        self.with_method(|method| method.input(&frame))
    }

    /// The `wanted` box of each response, in the order of [`Self::names`] and not yet computed.
    ///
    /// # Errors
    /// As [`Self::input_bounds`], and if the source's patch does not cover that box.
    pub fn responses<'a>(&self, source: Source<'a>, wanted: Bounds) -> Result<Vec<Response<'a>>, FilterError> {
        let frame = Frame { grid: *source.patch.grid(), extent: source.extent, wanted };
        self.input_bounds(&frame.grid, frame.extent, wanted)?.slice_of(source.patch.bounds())?;
        self.with_method(|method| {
            let jobs = method.jobs(source, frame)?;
            Ok(method.names().into_iter().zip(jobs).map(|(name, job)| Response { name, job }).collect())
        })
    }

    /// Every response to a patch that is taken as a whole image, in the order of [`Self::names`].
    ///
    /// # Errors
    /// Fails if the filter is too wide for the patch's grid, or needs a region.
    pub fn apply(&self, image: &Patch) -> Result<Vec<Patch>, FilterError> {
        let responses = self.responses(Source::new(image).with_extent(image.bounds()), image.bounds())?;
        responses.into_iter().map(Response::compute).collect()
    }

    fn with_method<T>(&self, call: impl FnOnce(&dyn Method) -> T) -> T {
        match self {
            Self::Mean(mean) => call(mean),
            Self::Log(log) => call(log),
            Self::Laws(laws) => call(laws),
            Self::Gabor(gabor) => call(gabor),
            Self::Wavelet(wavelet) => call(wavelet),
            Self::Simoncelli(wavelet) => call(&(Profile::Simoncelli, *wavelet)),
            Self::Shannon(wavelet) => call(&(Profile::Shannon, *wavelet)),
            Self::PyradiomicsWavelet(wavelet) => call(wavelet),
            Self::RecursiveLog(log) => call(log),
            Self::Square {} => call(&Curve::Square),
            Self::SquareRoot {} => call(&Curve::SquareRoot),
            Self::Logarithm {} => call(&Curve::Logarithm),
            Self::Exponential {} => call(&Curve::Exponential),
            Self::Gradient(gradient) => call(gradient),
            Self::Lbp2d(lbp) => call(lbp),
            Self::Lbp3d(lbp) => call(lbp),
            Self::Butterworth(butterworth) => call(butterworth),
            Self::IbexLog(log) => call(log),
            Self::Wiener(wiener) => call(wiener),
            Self::BitDepth(depth) => call(depth),
            Self::Window(window) => call(window),
        }
    }
}
