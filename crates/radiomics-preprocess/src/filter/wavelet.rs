use std::fmt;
use std::str::FromStr;

use radiomics_core::{Bounds, VoxelType};
use serde::{Deserialize, Serialize};

use super::method::{Job, Method, Shared};
use super::rotations::Separable;
use super::settings::checked_reach;
use super::source::Frame;
use super::{Boundary, Count, Field, FilterError, Kernel, Pooling, Real, Source, WaveletFamily, Window};

/// Bands of an undecimated separable wavelet transform (IBSI `25BO`).
///
/// Level `j` spreads the taps `2^(j−1)` voxels apart and acts on the low-pass image of level `j − 1`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Wavelet {
    /// `coif1` by default.
    pub wavelet: WaveletFamily,
    /// One response for each; by default the eight 3D bands from LLL to HHH.
    pub bands: Vec<Band>,
    /// 1 by default.
    pub level: Count<1, 10>,
    /// Pools the signed responses to all right-angle rotations of each band's whole cascade.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pooling: Option<Pooling>,
    /// Mirror by default.
    pub boundary: Boundary,
}

impl Default for Wavelet {
    fn default() -> Self {
        let (wavelet, bands) = (WaveletFamily::default(), Band::all(3).collect());
        Self { wavelet, bands, level: Count(1), pooling: None, boundary: Boundary::Mirror }
    }
}

impl Wavelet {
    /// The kernels of the levels before the last, and the low-pass and high-pass kernels of the last.
    fn kernels(&self) -> (Vec<Kernel>, [Kernel; 2]) {
        let kernels = self.wavelet.kernels(VoxelType::F64);
        let earlier = (1..self.level.0).map(|level| kernels[0].dilated(1 << (level - 1))).collect();
        (earlier, kernels.map(|kernel| kernel.dilated(1 << (self.level.0 - 1))))
    }

    fn separable(&self, band: Band) -> Separable {
        let (earlier, last) = self.kernels();
        let cascade = |high: bool| earlier.iter().chain([&last[usize::from(high)]]).cloned().collect();
        Separable { cascades: band.high_passes().map(cascade).collect(), pooling: self.pooling }
    }

    fn pooled_job<'a>(&self, band: Band, source: Source<'a>, wanted: Window) -> Job<'a> {
        let separable = self.separable(band);
        Box::new(move || {
            separable.apply(&Field::read(source.patch, &wanted.grown(separable.reach()))?, &wanted)?.into_patch()
        })
    }

    /// A job for each band of so many axes, in the order of [`Band::all`].
    fn plain_jobs<'a>(&self, axes: usize, source: Source<'a>, wanted: &Window) -> Vec<Option<Job<'a>>> {
        let (earlier, last) = self.kernels();
        let spread = |reach: usize| [reach, reach, if axes == 3 { reach } else { 0 }];
        let last_input = wanted.grown(spread(last[0].reach().max(last[1].reach())));
        let smoothing = Separable { cascades: vec![earlier; axes], pooling: None };
        let input = Shared::new(move || {
            let image = Field::read(source.patch, &last_input.grown(smoothing.reach()))?;
            if smoothing.reach()[0] == 0 { Ok(image) } else { smoothing.apply(&image, &last_input) }
        });
        let stems = stems(input, &[0, 1, 2][..axes - 1], &last, wanted);
        band_jobs(&stems, axes - 1, &last, wanted).into_iter().map(Some).collect()
    }
}

impl Method for Wavelet {
    fn names(&self) -> Vec<String> {
        let level = if self.level.0 == 1 { String::new() } else { format!("_level{}", self.level.0) };
        let (pooling, boundary) = (self.pooling.map_or("", Pooling::suffix), self.boundary.suffix(Boundary::Mirror));
        let name = |band| format!("wavelet_{}_{band}{level}{pooling}{boundary}", self.wavelet).to_lowercase();
        self.bands.iter().map(name).collect()
    }

    fn input(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        if self.bands.is_empty() || (1..self.bands.len()).any(|later| self.bands[..later].contains(&self.bands[later]))
        {
            let bands: Vec<String> = self.bands.iter().map(Band::to_string).collect();
            return Err(FilterError::setting(bands, "at least one wavelet band, and none twice"));
        }
        let (earlier, [low, high]) = self.kernels();
        let reach = earlier.iter().map(Kernel::reach).sum::<usize>() + low.reach().max(high.reach());
        let reach = checked_reach(reach as f64)?;
        frame.grown([reach, reach, if self.bands.iter().any(|band| band.axes == 3) { reach } else { 0 }], self.boundary)
    }

    fn jobs<'a>(&self, source: Source<'a>, frame: Frame) -> Result<Vec<Job<'a>>, FilterError> {
        let wanted = frame.window(self.boundary)?;
        if self.pooling.is_some() {
            return Ok(self.bands.iter().map(|&band| self.pooled_job(band, source, wanted.clone())).collect());
        }
        let mut jobs = [2, 3].map(|axes| self.plain_jobs(axes, source, &wanted));
        Ok(self.bands.iter().filter_map(|band| jobs[band.axes - 2][band.index].take()).collect())
    }
}

/// The input after either kernel along each of the axes in turn, in the order of [`Band::all`].
pub(super) fn stems<'a, T: Real + 'a>(
    input: Shared<'a, Field<T>>,
    axes: &[usize],
    kernels: &[Kernel; 2],
    wanted: &Window,
) -> Vec<Shared<'a, Field<T>>> {
    axes.iter().fold(vec![input], |stems, &axis| {
        let grow = |(stem, kernel): (Shared<'a, Field<T>>, Kernel)| {
            let wanted = wanted.clone();
            Shared::new(move || stem.get()?.along(axis, &kernel, &wanted))
        };
        branches(&stems, kernels).map(grow).collect()
    })
}

/// The jobs that finish each stem with either kernel along the last axis.
pub(super) fn band_jobs<'a, T: Real + 'a>(
    stems: &[Shared<'a, Field<T>>],
    axis: usize,
    kernels: &[Kernel; 2],
    wanted: &Window,
) -> Vec<Job<'a>> {
    let finish = |(stem, kernel): (Shared<'a, Field<T>>, Kernel)| -> Job<'a> {
        let wanted = wanted.clone();
        Box::new(move || stem.get()?.along(axis, &kernel, &wanted)?.into_patch())
    };
    branches(stems, kernels).map(finish).collect()
}

fn branches<S: Clone>(stems: &[S], kernels: &[Kernel; 2]) -> impl Iterator<Item = (S, Kernel)> {
    stems.iter().flat_map(|stem| kernels.iter().map(|kernel| (stem.clone(), kernel.clone())))
}

/// L (low-pass) or H (high-pass) for x, for y and, in 3D, for z; written like `"LLH"`, or like `"LH"` for each slice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Band {
    axes: usize,
    /// The letters as binary digits, H being 1.
    index: usize,
}

impl Band {
    /// The bands of so many axes, from all L to all H.
    pub(super) fn all(axes: usize) -> impl Iterator<Item = Self> {
        (0..1 << axes).map(move |index| Self { axes, index })
    }

    fn high_passes(self) -> impl Iterator<Item = bool> {
        (0..self.axes).rev().map(move |digit| self.index >> digit & 1 == 1)
    }
}

impl FromStr for Band {
    type Err = FilterError;

    fn from_str(text: &str) -> Result<Self, FilterError> {
        let found = Self::all(2).chain(Self::all(3)).find(|band| band.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| FilterError::setting(text, "a band of two or three letters L and H, such as \"LLH\""))
    }
}

impl fmt::Display for Band {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.high_passes().try_for_each(|high| formatter.write_str(if high { "H" } else { "L" }))
    }
}

super::settings::stored_as_text!(Band);
