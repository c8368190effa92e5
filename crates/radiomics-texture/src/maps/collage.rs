use std::array::from_fn;
use std::f64::consts::{FRAC_PI_2, PI};

use radiomics_core::Bounds;
use radiomics_preprocess::filter::Count;
use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, Sink, Slice, SliceMaps};
use super::family::Maps;
use super::measures::{MEASURES, Measure, PACKAGE_MEASURES};
use super::orientation::Gradients;
use super::pairs::{LevelPlane, PairCounter};
use super::{LevelCount, MapError, WindowSide};

/// CoLlAGe, the co-occurrence of local anisotropic gradient orientations (Prasanna, Tiwari and Madabhushi, Scientific
/// Reports 6:37241, 2016): Haralick's 13 measures of the dominant gradient orientation, named like `collage_entropy`.
///
/// With several radii the names read `collage_r2_entropy`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CollageMaps {
    /// Which orientation is found, and how its pairs are counted.
    pub form: CollageForm,
    /// The voxels on each side whose gradients decide an orientation; 5 by default.
    pub radii: Vec<Count<1, 127>>,
    /// The number of orientations; 64 by default.
    pub levels: LevelCount,
    /// The side of the window in which pairs are counted, if not twice the radius plus 1. It must be odd, except for
    /// [`CollageForm::Package`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<Count<3, { WindowSide::MAX }>>,
    /// Takes the difference of two levels the short way round, since the last orientation is next to the first.
    pub circular: bool,
}

/// The variants of CoLlAGe.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CollageForm {
    /// The orientation within each slice, without a sign, in equal bins of half a turn. Written `"2d"`.
    #[default]
    #[serde(rename = "2d")]
    Planar,
    /// The orientation in a cube of voxels, whose azimuth and elevation each give 13 maps: `collage_azimuth_entropy`
    /// and so on. Pairs are counted within each slice. Written `"3d"`.
    #[serde(rename = "3d")]
    Volume,
    /// The values that the Python package `collageradiomics` 0.3.8 gives for each slice by itself. They depend on
    /// arbitrary signs and on the region's box. Written `"package"`.
    #[serde(rename = "package")]
    Package,
}

impl Default for CollageMaps {
    fn default() -> Self {
        let radii = Vec::from_iter(Count::try_from(5));
        Self { form: CollageForm::default(), radii, levels: LevelCount(64), window: None, circular: false }
    }
}

impl CollageMaps {
    pub(super) fn check(&self) -> Result<(), MapError> {
        let centred = self.window.filter(|_| self.form != CollageForm::Package);
        centred.map_or(Ok(()), |side| WindowSide::try_from(side.get()).map(drop))
    }

    fn measures(&self) -> &'static [Measure] {
        if self.form == CollageForm::Package { &PACKAGE_MEASURES } else { &MEASURES }
    }

    fn side(&self, radius: usize) -> usize {
        self.window.map_or(2 * radius + 1, Count::get)
    }

    /// The pair window, the gradients' window and one voxel for the gradients themselves.
    fn reach(&self, radius: usize) -> [usize; 3] {
        let pairs =
            if self.form == CollageForm::Package { self.side(radius).div_ceil(2) + 1 } else { self.side(radius) / 2 };
        [pairs + radius + 1, pairs + radius + 1, if self.form == CollageForm::Volume { radius + 1 } else { 0 }]
    }

    fn sign_free(&self, canvas: &Canvas<'_>, slice: &Slice<'_>, radius: usize, counter: &PairCounter) -> SliceMaps {
        let (reach, spacing_mm) = (self.side(radius) / 2, canvas.grid().spacing_mm());
        let scales = spacing_mm.map(|step| spacing_mm[0] / step);
        let gradients = Gradients { patch: &canvas.patch, extent: canvas.crop, scales, radius };
        let bounds = slice.bounds.grown([reach, reach, 0], canvas.crop);
        let maps = |angles: Vec<f64>, lowest: f64| {
            let count = self.levels.0;
            let level =
                |angle: f64| Some(((angle - lowest) / PI * count as f64 + 0.5) as usize).filter(|&level| level < count);
            let plane = LevelPlane {
                bounds,
                levels: angles.into_iter().map(|angle| level(angle).unwrap_or(0) as u16).collect(),
            };
            counter.maps(&plane, slice, plane.centred(reach), &MEASURES)
        };
        if self.form == CollageForm::Planar {
            return Ok(maps(gradients.angles(bounds)?, 0.0));
        }
        let [azimuths, elevations] = gradients.azimuths_and_elevations(bounds, &within_reach(slice, reach, bounds))?;
        Ok(maps(azimuths, 0.0).into_iter().chain(maps(elevations, -FRAC_PI_2)).collect())
    }

    fn as_package(&self, canvas: &Canvas<'_>, slice: &Slice<'_>, radius: usize, counter: &PairCounter) -> SliceMaps {
        let (bounds, side) = (slice.bounds, self.side(radius));
        let extent = bounds.grown([radius, radius, 0], canvas.crop);
        let angles = Gradients { patch: &canvas.patch, extent, scales: [1.0; 3], radius }.package_angles(bounds)?;
        // The package bins in single precision, from the lowest angle in the box to the highest.
        let angles: Vec<f32> = angles.into_iter().map(|angle| angle as f32).collect();
        let (min, max) =
            angles.iter().fold((f32::MAX, f32::MIN), |(min, max), &angle| (min.min(angle), max.max(angle)));
        let span = (f64::from(max - min) + f64::EPSILON) as f32;
        let level = |angle: &f32| ((angle - min) / span * (self.levels.0 - 1) as f32).round_ties_even() as u16;
        let plane = LevelPlane { bounds, levels: angles.iter().map(level).collect() };
        // Its window is off centre, and never holds the box's last row or column.
        let window_at = |pixel: [usize; 2]| {
            from_fn(|axis| {
                let index = pixel[axis] - bounds.start()[axis];
                index.saturating_sub(side.div_ceil(2) + 1)..(index + side / 2 + 1).min(bounds.size()[axis] - 1)
            })
        };
        Ok(counter.maps(&plane, slice, window_at, &PACKAGE_MEASURES))
    }
}

/// Whether each pixel of a box lies in the window of one of the slice's pixels.
fn within_reach(slice: &Slice<'_>, reach: usize, bounds: Bounds) -> Vec<bool> {
    let mut near = vec![false; bounds.voxel_count()];
    for span in slice.spans.chunks(1).map(|span| Slice::new(span).bounds.grown([reach, reach, 0], bounds)) {
        let ([x, y0, z], [_, y1, _]) = (span.start(), span.end());
        (y0..y1).for_each(|y| near[bounds.offset_of([x, y, z])..][..span.size()[0]].fill(true));
    }
    near
}

impl Maps for CollageMaps {
    fn names(&self) -> Vec<String> {
        let angles: &[&str] = if self.form == CollageForm::Volume { &["_azimuth", "_elevation"] } else { &[""] };
        let radii = self
            .radii
            .iter()
            .map(|radius| if self.radii.len() > 1 { format!("_r{}", radius.get()) } else { String::new() });
        let stems = radii.flat_map(|radius| angles.iter().map(move |angle| format!("collage{radius}{angle}")));
        stems.flat_map(|stem| self.measures().iter().map(move |(name, _)| format!("{stem}_{name}"))).collect()
    }

    fn margin(&self) -> [usize; 3] {
        self.reach(self.radii.iter().map(|radius| radius.get()).max().unwrap_or(0))
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        self.radii.iter().map(|radius| radius.get()).try_for_each(|radius| {
            let counter = PairCounter::new(self.side(radius) + 2, self.levels.0, self.circular);
            canvas.emit(self.reach(radius), sink, |slice| match self.form {
                CollageForm::Package => self.as_package(canvas, slice, radius, &counter),
                _ => self.sign_free(canvas, slice, radius, &counter),
            })
        })
    }
}
