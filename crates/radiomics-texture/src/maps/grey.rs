//! Statistics of the intensities in each window.

use radiomics_preprocess::BinBounds;
use radiomics_preprocess::filter::Boundary;
use serde::{Deserialize, Serialize};

use super::canvas::{Canvas, Padded, Sink, Slice};
use super::family::Maps;
use super::haralick::nearest_levels;
use super::median::medians;
use super::sliding::{Edge, EntropyTable, Tally, slide_on_padded};
use super::{LevelCount, MapError, WindowSide};

/// The `mean`, `median`, `sd` (divisor n − 1) and `range` of each window, named like `grey_w3_mean`.
///
/// Beyond its edges the image is 0 for the mean and median, and mirrored for the other two.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GreyMaps {
    /// The windows' sides; 3, 5, 7 and 9 by default.
    pub windows: Vec<WindowSide>,
}

impl Default for GreyMaps {
    fn default() -> Self {
        Self { windows: WindowSide::USUAL.into() }
    }
}

impl Maps for GreyMaps {
    fn names(&self) -> Vec<String> {
        let names =
            |side: &WindowSide| ["mean", "median", "sd", "range"].map(|name| format!("grey_w{}_{name}", side.0));
        self.windows.iter().flat_map(names).collect()
    }

    fn margin(&self) -> [usize; 3] {
        self.windows.iter().max().map_or([0; 3], |side| side.reach())
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        self.windows.iter().try_for_each(|&side| {
            canvas.emit(side.reach(), sink, |slice| {
                let padded = |boundary| canvas.padded(slice, side.0 / 2, canvas.grid().bounds(), boundary);
                let mirrored = padded(Boundary::Mirror)?;
                Ok(vec![
                    means(&padded(Boundary::Zero)?, slice, side),
                    medians(canvas, slice, side)?,
                    deviations(&mirrored, slice, side),
                    ranges(&mirrored, slice, side),
                ])
            })
        })
    }
}

/// IBEX's `local_range`, `local_sd` and `local_entropy`.
///
/// The region's box is all that they see of the image, and it is mirrored beyond its edges.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IbexLocalMaps {
    /// The window's side, IBEX's `NHood`; 9 by default.
    pub window: WindowSide,
    /// The intensities of the first and last of the entropy's 256 levels; [`BinBounds::IBEX`] by default.
    pub bounds: BinBounds,
}

impl Default for IbexLocalMaps {
    fn default() -> Self {
        Self { window: WindowSide(9), bounds: BinBounds::IBEX }
    }
}

impl Maps for IbexLocalMaps {
    fn names(&self) -> Vec<String> {
        ["local_range", "local_sd", "local_entropy"].map(String::from).into()
    }

    fn margin(&self) -> [usize; 3] {
        [0; 3]
    }

    fn make(&self, canvas: &Canvas<'_>, sink: &mut Sink<'_>) -> Result<(), MapError> {
        let (side, area) = (self.window, self.window.0.pow(2));
        let table = EntropyTable::new(area);
        canvas.emit(side.reach(), sink, |slice| {
            let plane = canvas.padded(slice, side.0 / 2, canvas.crop, Boundary::Mirror)?;
            let levels = nearest_levels(&plane.values, self.bounds, LevelCount(256))?;
            let histogram = Histogram { table: &table, levels, counts: [0; 256], terms: 0 };
            let entropies = slide_on_padded(histogram, side.0, slice, |histogram| table.entropy(histogram.terms, area));
            Ok(vec![ranges(&plane, slice, side), deviations(&plane, slice, side), entropies])
        })
    }
}

struct Histogram<'a> {
    table: &'a EntropyTable,
    levels: Vec<u16>,
    counts: [u32; 256],
    terms: i64,
}

impl Tally for Histogram<'_> {
    fn update<const ENTERS: bool>(&mut self, edge: Edge) {
        for offset in edge.offsets() {
            self.terms += self.table.change::<ENTERS>(&mut self.counts[usize::from(self.levels[offset])], 1);
        }
    }
}

/// For each offset of a flat plane, folds the `side` values that start there and lie `stride` apart.
fn fold_line(values: &[f64], side: WindowSide, stride: usize, step: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut folded = values[..values.len() - (side.0 - 1) * stride].to_vec();
    for shift in 1..side.0 {
        folded.iter_mut().zip(&values[shift * stride..]).for_each(|(folded, &value)| *folded = step(*folded, value));
    }
    folded
}

/// For each offset of a plane, folds the window whose first pixel stands there.
fn fold_window(plane: &Padded, side: WindowSide, step: impl Fn(f64, f64) -> f64 + Copy) -> Vec<f64> {
    fold_line(&fold_line(&plane.values, side, plane.width, step), side, 1, step)
}

fn means(plane: &Padded, slice: &Slice<'_>, side: WindowSide) -> Vec<f64> {
    let sums = slice.pick_from_rows(&fold_window(plane, side, |a, b| a + b), plane.width);
    sums.into_iter().map(|sum| sum / side.0.pow(2) as f64).collect()
}

fn ranges(plane: &Padded, slice: &Slice<'_>, side: WindowSide) -> Vec<f64> {
    let highs = fold_window(plane, side, |a, b| if b > a { b } else { a });
    let lows = fold_window(plane, side, |a, b| if b < a { b } else { a });
    slice.pick_from_rows(&highs.into_iter().zip(lows).map(|(high, low)| high - low).collect::<Vec<_>>(), plane.width)
}

/// Adds the spread within each column of a window to that between the columns. Unlike sums of squares, this loses no
/// digits where the intensities are large and alike.
fn deviations(plane: &Padded, slice: &Slice<'_>, side: WindowSide) -> Vec<f64> {
    let (column_means, within) = means_and_squares(&plane.values, side, plane.width);
    let (_, between) = means_and_squares(&column_means, side, 1);
    let squares = fold_line(&within, side, 1, |a, b| a + b).into_iter().zip(between);
    let variances = squares.map(|(within, between)| (within + side.0 as f64 * between) / (side.0.pow(2) - 1) as f64);
    slice.pick_from_rows(&variances.map(f64::sqrt).collect::<Vec<_>>(), plane.width)
}

/// The mean and the summed squared deviations of each line of [`fold_line`].
fn means_and_squares(values: &[f64], side: WindowSide, stride: usize) -> (Vec<f64>, Vec<f64>) {
    let means: Vec<f64> =
        fold_line(values, side, stride, |a, b| a + b).into_iter().map(|sum| sum / side.0 as f64).collect();
    let mut squares = vec![0.0; means.len()];
    for shift in 0..side.0 {
        for ((squares, mean), value) in squares.iter_mut().zip(&means).zip(&values[shift * stride..]) {
            *squares += (value - mean) * (value - mean);
        }
    }
    (means, squares)
}
