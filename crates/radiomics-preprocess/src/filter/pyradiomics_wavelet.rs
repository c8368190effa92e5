use radiomics_core::{Bounds, VoxelType};
use serde::{Deserialize, Serialize};

use super::method::{Job, Method, Shared};
use super::source::Frame;
use super::wavelet::{band_jobs, stems};
use super::{Band, Boundary, Count, Field, FilterError, Kernel, Plane, Real, Source, WaveletFamily, Window};

/// Every band of a wavelet transform as pyradiomics makes it.
///
/// It differs from IBSI's [`Wavelet`](super::Wavelet) in three ways. The boundary is periodic, after each axis of odd
/// length has been given one more copy of its first voxel. Later levels do not spread the taps. An `f32` image is
/// filtered in `f32`.
///
/// The responses are each level's bands from LLH to HHH, then the last level's LLL.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PyradiomicsWavelet {
    /// `coif1` by default.
    pub wavelet: WaveletFamily,
    /// How many levels give responses; 1 by default.
    pub levels: Count<1, 32>,
    /// How many times the image is first replaced by its low-pass band; 0 by default.
    pub start_level: Count<0, 32>,
    /// Filters along two axes only, as `force2D` does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plane: Option<Plane>,
}

impl PyradiomicsWavelet {
    pub(super) fn pyradiomics_names(&self) -> Vec<String> {
        let name =
            |(level, band)| if level == 1 { format!("wavelet-{band}") } else { format!("wavelet{level}-{band}") };
        self.bands().map(name).collect()
    }

    fn axes(&self) -> Vec<usize> {
        self.plane.map_or(vec![0, 1, 2], |plane| plane.axes()[..2].to_vec())
    }

    /// The level and band of each response.
    fn bands(&self) -> impl Iterator<Item = (usize, Band)> {
        let (axes, last) = (self.axes().len(), self.levels.0);
        let details = (1..=last).flat_map(move |level| Band::all(axes).skip(1).map(move |band| (level, band)));
        details.chain(Band::all(axes).take(1).map(move |band| (last, band)))
    }

    /// The wanted window, then what it depends on one level earlier, and so on back to the image.
    fn windows(&self, frame: &Frame) -> Result<Vec<Window>, FilterError> {
        let (reach, axes) = (self.wavelet.low_pass().len() / 2, self.axes());
        let reach = [0, 1, 2].map(|axis| if axes.contains(&axis) { reach } else { 0 });
        let wanted = frame.window(Boundary::Periodic)?.with_even_lengths();
        let windows = std::iter::successors(Some(wanted), |window| Some(window.grown(reach)));
        Ok(windows.take(self.start_level.0 + self.levels.0 + 1).collect())
    }

    fn jobs_in<'a, T: Real + 'a>(&self, source: Source<'a>, windows: &[Window]) -> Vec<Job<'a>> {
        let kernels = self.wavelet.kernels(source.voxel_type).map(Kernel::summed_like_pywavelets);
        let (axes, depth) = (self.axes(), windows.len() - 1);
        let (last_axis, earlier_axes) = (axes[axes.len() - 1], &axes[..axes.len() - 1]);
        let read = windows[depth].clone();
        let mut input = Shared::new(move || Field::<T>::read(source.patch, &read));
        let mut jobs = Vec::new();
        for remaining in (0..depth).rev() {
            if remaining < self.levels.0 {
                let stems = stems(input.clone(), earlier_axes, &kernels, &windows[0]);
                let mut bands = band_jobs(&stems, last_axis, &kernels, &windows[0]);
                bands.rotate_left(1);
                bands.truncate(bands.len() - usize::from(remaining > 0));
                jobs.append(&mut bands);
            }
            input = stems(input, &axes, &kernels, &windows[remaining]).swap_remove(0);
        }
        jobs
    }
}

impl Method for PyradiomicsWavelet {
    fn names(&self) -> Vec<String> {
        let plane = self.plane.map_or("", Plane::suffix);
        let name = |(level, band): (usize, Band)| match level + self.start_level.0 {
            1 => format!("pywavelet_{}_{band}{plane}", self.wavelet),
            level => format!("pywavelet_{}_{band}_level{level}{plane}", self.wavelet),
        };
        self.bands().map(|response| name(response).to_lowercase()).collect()
    }

    fn input(&self, frame: &Frame) -> Result<Bounds, FilterError> {
        Ok(self.windows(frame)?.last().map_or(frame.wanted, Window::bounds))
    }

    fn jobs<'a>(&self, source: Source<'a>, frame: Frame) -> Result<Vec<Job<'a>>, FilterError> {
        let windows = self.windows(&frame)?;
        Ok(match source.voxel_type {
            VoxelType::F32 => self.jobs_in::<f32>(source, &windows),
            _ => self.jobs_in::<f64>(source, &windows),
        })
    }
}
