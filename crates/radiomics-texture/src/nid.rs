//! IBEX's neighbourhood intensity difference.

use std::num::NonZeroU16;

use ndarray::{Array3, Axis, Slice};
use radiomics_core::{Bounds, Feature, FeatureValue, GeometryError, Patch, Region, Undefined, Unit};
use radiomics_preprocess::{BinBounds, BinContext, BoundsRule, Discretisation};
use serde::{Deserialize, Serialize};

use crate::maps::WindowSide;
use crate::{Convention, Ngtdm, Tone};

const NO_WINDOW: Undefined = Undefined("no whole window fits in the region");
const NOT_FINITE: Undefined = Undefined("a window holds a value that is not finite");
/// What IBEX adds to divisors.
const EPSILON: f64 = 1e-10;

/// How a [`Nid`] is counted.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NidSettings {
    /// The side of the window of neighbours: IBEX's `NHood`.
    pub window: WindowSide,
    /// The first and the last bin centre: IBEX's `RangeMin` and `RangeMax`.
    pub bounds: BinBounds,
    /// The number of bin centres, which is one more than IBEX's `NBins`.
    pub centres: NonZeroU16,
    /// Whether a window may reach out of the region, though never out of its box: IBEX's `IncludeEdge`.
    #[serde(default)]
    pub include_edge: bool,
    /// Whether the window is a cube. Otherwise it lies in the axial slice, which is IBEX's 2.5D form.
    #[serde(default)]
    pub across_slices: bool,
}

/// IBEX's neighbourhood intensity difference: an [`Ngtdm`] in the image's own unit, with formulas of its own.
///
/// A voxel's difference from the mean of its neighbours is taken before binning, and a bin's level `g` is its centre.
/// The notation is otherwise that of [`Ngtdm`], with `ε = 10⁻¹⁰`.
#[derive(Debug, Clone, PartialEq)]
pub struct Nid {
    matrix: Result<Ngtdm, Undefined>,
}

#[allow(clippy::missing_errors_doc, reason = "`tones` says when all the features are undefined")]
impl Nid {
    /// IBEX's 5 features.
    pub const FEATURES: &[Feature<Self>] = &[
        Feature::other("nid_coarseness", "Coarseness", Unit::Other("1/intensity"), Self::coarseness),
        Feature::other("nid_contrast", "Contrast", Unit::Other("intensity³"), Self::contrast),
        Feature::other("nid_busyness", "Busyness", Unit::None, Self::busyness),
        Feature::other("nid_complexity", "Complexity", Unit::IntensitySquared, Self::complexity),
        Feature::other("nid_strength", "Texture strength", Unit::Intensity, Self::strength),
    ];

    /// Counts the intensities of a region, which for IBEX's values must be CT numbers: Hounsfield units plus 1000.
    ///
    /// # Errors
    /// Fails if the patch does not cover the region.
    pub fn new(patch: &Patch, region: &Region, settings: &NidSettings) -> Result<Self, GeometryError> {
        patch.check_covers(region)?;
        let (values, differences) = differences(&patch.cropped(region.bounds())?, region, settings);
        Ok(Self { matrix: bin(&values, &differences, settings) })
    }

    /// The bins that hold a voxel. Undefined if no whole window fits, or one holds a value that is not finite.
    pub fn tones(&self) -> Result<&[Tone], Undefined> {
        Ok(self.matrix()?.tones())
    }

    fn matrix(&self) -> Result<&Ngtdm, Undefined> {
        self.matrix.as_ref().map_err(|&reason| reason)
    }

    /// Coarseness: `1 / (ε + Σ sᵢ / N)`.
    pub fn coarseness(&self) -> FeatureValue {
        Ok((EPSILON + self.matrix()?.mean_difference()).recip())
    }

    /// Contrast: `ΣΣ pᵢ pⱼ (gᵢ − gⱼ)² / G² · Σ sᵢ / N`.
    pub fn contrast(&self) -> FeatureValue {
        let matrix = self.matrix()?;
        Ok(matrix.spread() / (matrix.tones().len() as f64).powi(2) * matrix.mean_difference())
    }

    /// Busyness: `(Σ sᵢ / N) / (ε + ΣΣ |gᵢ pᵢ − gⱼ pⱼ|)`.
    pub fn busyness(&self) -> FeatureValue {
        let matrix = self.matrix()?;
        Ok(matrix.mean_difference() / (EPSILON + matrix.imbalance()))
    }

    /// Complexity: `ΣΣ |gᵢ − gⱼ| (pᵢ sᵢ + pⱼ sⱼ) / (pᵢ + pⱼ) / N`. Its unit keeps it from being compared with IBSI's.
    pub fn complexity(&self) -> FeatureValue {
        Ok(self.matrix()?.complexity())
    }

    /// Texture strength: `ΣΣ (pᵢ + pⱼ) (gᵢ − gⱼ)² / (ε + Σ sᵢ)`.
    pub fn strength(&self) -> FeatureValue {
        let matrix = self.matrix()?;
        Ok(matrix.separation() / (EPSILON + matrix.total_difference()))
    }
}

/// The value of each voxel whose window counts, and its distance from the mean of its neighbours.
fn differences(boxed: &Patch, region: &Region, settings: &NidSettings) -> (Vec<f64>, Vec<f64>) {
    let (bounds, side) = (region.bounds(), settings.window.get());
    let sides = [side, side, if settings.across_slices { side } else { 1 }];
    if (0..3).any(|axis| sides[axis] > bounds.size()[axis]) {
        return Default::default();
    }
    let inner = Bounds::new(
        std::array::from_fn(|axis| bounds.start()[axis] + sides[axis] / 2),
        std::array::from_fn(|axis| bounds.end()[axis] - sides[axis] / 2),
    );
    let sums = window_sums(boxed.view().to_owned(), sides);
    let inside = window_sums(region.mask(bounds).mapv(f64::from), sides);
    let size = sides.iter().product::<usize>() as f64;
    let counted = region.voxels().filter(|&[x, y, z]| inner.contains(Bounds::new([x, y, z], [x + 1, y + 1, z + 1])));
    let difference = |voxel: [usize; 3]| {
        let window = [2, 1, 0].map(|axis| voxel[axis] - inner.start()[axis]);
        let value = boxed.as_slice()[bounds.offset_of(voxel)];
        (settings.include_edge || inside[window] == size)
            .then(|| (value, (value * size - sums[window]).abs() / (size - 1.0)))
    };
    counted.filter_map(difference).unzip()
}

/// The sum over each window of `[x, y, z]` sides that fits in the array.
fn window_sums(values: Array3<f64>, sides: [usize; 3]) -> Array3<f64> {
    sides.into_iter().rev().enumerate().fold(values, |values, (axis, side)| {
        let count = values.len_of(Axis(axis)) - side + 1;
        let shifted = |shift: usize| values.slice_axis(Axis(axis), Slice::from(shift..shift + count));
        (1..side).fold(shifted(0).to_owned(), |sums, shift| sums + shifted(shift))
    })
}

fn bin(values: &[f64], differences: &[f64], settings: &NidSettings) -> Result<Ngtdm, Undefined> {
    if values.is_empty() || !differences.iter().sum::<f64>().is_finite() {
        return Err(if values.is_empty() { NO_WINDOW } else { NOT_FINITE });
    }
    let NidSettings { bounds, centres, .. } = *settings;
    let bins = Discretisation::FixedBounds { bins: centres, bounds, rule: BoundsRule::CentresTiesDown };
    let width = (bounds.max() - bounds.min()) / f64::from((centres.get() - 1).max(1));
    let empty = |bin: u16| Tone { level: bounds.min() + f64::from(bin) * width, count: 0, difference: 0.0 };
    let mut tones: Vec<Tone> = (0..centres.get()).map(empty).collect();
    for (level, difference) in
        bins.levels(values, BinContext::default()).or(Err(NOT_FINITE))?.into_iter().zip(differences)
    {
        let tone = &mut tones[usize::from(level) - 1];
        tone.count += 1;
        tone.difference += difference;
    }
    tones.retain(|tone| tone.count > 0);
    Ngtdm::new(tones, Convention::Ibsi).ok_or(NO_WINDOW)
}
