use std::num::NonZeroU16;

use ndarray::Array3;
use radiomics_core::Patch;
use radiomics_preprocess::{BinBounds, BinContext, BoundsRule, Discretisation};
use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, Sink};
use super::family::Maps;
use super::measures::MEASURES;
use super::pairs::{LevelPlane, PairCounter};
use super::{LevelCount, MapError, WindowSide};

/// Haralick's 13 measures of the ordered pairs of 8-neighbours in each window, named like `haralick_w5_entropy`.
///
/// Grey levels count from 0. They are taken on the *crop*: the region's box, grown in each slice by the largest window.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HaralickMaps {
    /// The windows' sides; 3, 5, 7 and 9 by default.
    pub windows: Vec<WindowSide>,
    /// The levels from the minimum to the maximum of each slice of the crop; 128 by default.
    pub levels: LevelCount,
    /// Replaces `levels` by one discretisation of the whole crop. With a fixed bin size, a speck of air or bone does
    /// not change the bins of its slice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discretisation: Option<Discretisation>,
}

impl Default for HaralickMaps {
    fn default() -> Self {
        Self { windows: WindowSide::USUAL.into(), levels: LevelCount(128), discretisation: None }
    }
}

impl HaralickMaps {
    fn levels_of(&self, crop: &Patch) -> Result<Vec<u16>, MapError> {
        let Some(discretisation) = self.discretisation else {
            let slices = crop.as_slice().chunks(crop.bounds().size()[0] * crop.bounds().size()[1]);
            return Ok(slices.map(|slice| self.levels_of_slice(slice)).collect::<Result<Vec<_>, _>>()?.concat());
        };
        Ok(discretisation.levels(crop.as_slice(), BinContext::default())?.into_iter().map(|level| level - 1).collect())
    }

    fn levels_of_slice(&self, values: &[f64]) -> Result<Vec<u16>, MapError> {
        let (min, max) =
            values.iter().fold((f64::MAX, f64::MIN), |(min, max), &value| (min.min(value), max.max(value)));
        BinBounds::new(min, max).map_or(Ok(vec![0; values.len()]), |bounds| nearest_levels(values, bounds, self.levels))
    }
}

/// The nearest of the levels, from 0, that stand evenly from the lower bound to the upper one.
pub(super) fn nearest_levels(values: &[f64], bounds: BinBounds, count: LevelCount) -> Result<Vec<u16>, MapError> {
    let bins = NonZeroU16::MIN.saturating_add(count.0 as u16 - 1);
    let levels = Discretisation::FixedBounds { bins, bounds, rule: BoundsRule::Centres }
        .levels(values, BinContext::default())?;
    Ok(levels.into_iter().map(|level| level - 1).collect())
}

impl Maps for HaralickMaps {
    fn names(&self) -> Vec<String> {
        self.windows.iter().flat_map(|side| MEASURES.map(|(name, _)| format!("haralick_w{}_{name}", side.0))).collect()
    }

    fn margin(&self) -> [usize; 3] {
        let side = self.windows.iter().max().map_or(0, |side| side.0);
        [side, side, 0]
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        let levels = self.levels_of(&canvas.patch.cropped(canvas.crop)?)?;
        let count = LevelCount::try_from(usize::from(levels.iter().copied().fold(1, u16::max)) + 1)?;
        let levels = Array3::from_shape_vec(canvas.crop.shape(), levels).unwrap_or_default();
        self.windows.iter().try_for_each(|side| {
            let counter = PairCounter::new(side.0, count.0, false);
            canvas.emit(side.reach(), sink, |slice| {
                let bounds = slice.bounds.grown(side.reach(), canvas.crop);
                let levels = levels.slice(bounds.slice_of(canvas.crop)?).iter().copied().collect();
                let plane = LevelPlane { bounds, levels };
                Ok(counter.maps(&plane, slice, plane.centred(side.0 / 2), &MEASURES))
            })
        })
    }
}
