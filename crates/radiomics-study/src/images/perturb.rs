//! Repeated measurements, made by changing masks and images a little.

use std::collections::HashMap;

use radiomics_core::{Column, Image, Region, Span, Table};
use radiomics_extract::{Case, Cohort, CohortFeatures, ExtractError, Extractor, Features, LoadedCase};
use radiomics_stats::{Moments, Rng, StatsError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Study, StudyError};

/// A small change such as a second reader or a second scan would make. Masks change within their slices.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Perturbation {
    /// The region gains the voxels that share a side with it.
    Grow,
    /// The region loses the voxels on its edge.
    Shrink,
    /// The region moves by so many voxels along x and y.
    Shift([i8; 2]),
    /// The image gains Gaussian noise, of this share of the standard deviation within the region.
    Noise(f64),
}

const SIDES: [[i8; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];

impl Perturbation {
    pub(crate) const USUAL: [Self; 4] = [Self::Grow, Self::Shrink, Self::Shift([1, 1]), Self::Noise(0.1)];

    /// The changed region, unless nothing is left of it.
    pub fn of_region(self, region: &Region) -> Option<Region> {
        match self {
            Self::Noise(_) => Some(region.clone()),
            Self::Shift(by) => Region::from_spans(*region.grid(), shifted(region, by)).ok(),
            Self::Grow => {
                let spans = SIDES.into_iter().flat_map(|side| shifted(region, side));
                Region::from_spans(*region.grid(), spans.chain(region.spans().iter().copied())).ok()
            }
            Self::Shrink => {
                let bounds = region.bounds();
                let [x0, y0, z0] = bounds.start();
                let neighbours = SIDES.map(|side| Some(Self::Shift(side).of_region(region)?.mask(bounds)));
                let is_inner = |[x, y, z]: [usize; 3]| {
                    neighbours.iter().all(|mask| mask.as_ref().is_some_and(|mask| mask[[z - z0, y - y0, x - x0]]))
                };
                region.retained(&region.voxels().map(is_inner).collect::<Vec<_>>()).ok()
            }
        }
    }
}

/// The region's spans after a move, without what leaves the grid.
fn shifted(region: &Region, [dx, dy]: [i8; 2]) -> impl Iterator<Item = Span> {
    let [width, height, _] = region.grid().size();
    region.spans().iter().filter_map(move |&Span { start: [x, y, z], length }| {
        let y = y.checked_add_signed(dy.into()).filter(|&y| y < height)?;
        let [start, end] = [x, x + length].map(|x| x.saturating_add_signed(dx.into()).min(width));
        (start < end).then_some(Span { start: [start, y, z], length: end - start })
    })
}

/// A table for each perturbation, with the rows of `features`. Only the given `cases` have values.
pub(super) fn repeats(
    study: &Study,
    cohort: &Cohort,
    cases: &[usize],
    extractor: &Extractor,
    features: &CohortFeatures,
    perturbations: &[Perturbation],
) -> Result<Vec<Table>, StudyError> {
    if perturbations.is_empty() {
        return Ok(Vec::new());
    }
    for perturbation in perturbations {
        if let Perturbation::Noise(share) = perturbation {
            StatsError::check_setting("noise", *share, 0.0..=10.0, "from 0 to 10")?;
        }
    }
    // A case that fails here has failed its own extraction too, and is reported there.
    let measure = |&case: &usize| {
        Some((case, measure(&cohort.cases()[case], extractor, perturbations, Rng::new(study.seed, case)).ok()?))
    };
    let measured: HashMap<usize, _> = cases.par_iter().filter_map(measure).collect();

    let id_column = study.columns.id_column(&features.table)?;
    let ids = Column::text(id_column.map_or("id", Column::name), study.columns.read_ids(&features.table)?);
    let table = |perturbation: usize| {
        let mut columns: Vec<Column> = extractor.columns().iter().map(|name| Column::numbers(name, [])).collect();
        for rows in features.cohort_rows.chunk_by(usize::eq) {
            for region in 0..rows.len() {
                let found = measured.get(&rows[0]).and_then(|case| case[perturbation].get(region)?.as_ref());
                let mut values = found.into_iter().flat_map(|features| features.iter().map(|(_, value)| value.ok()));
                columns.iter_mut().for_each(|column| column.push(values.next().flatten().into()));
            }
        }
        Ok(Table::new([ids.clone()].into_iter().chain(columns))?)
    };
    (0..perturbations.len()).map(table).collect()
}

/// The features of each region of a case, under each perturbation.
fn measure(
    case: &Case,
    extractor: &Extractor,
    perturbations: &[Perturbation],
    mut rng: Rng,
) -> Result<Vec<Vec<Option<Features>>>, ExtractError> {
    let original = extractor.read(case)?;
    // A changed region reaches beyond the voxels that were read for the original.
    let mut moved = extractor.read_whole(case)?;
    let mut measured = Vec::new();
    for &perturbation in perturbations {
        let regions = if let Perturbation::Noise(share) = perturbation {
            extractor.extract_case(&with_noise(&original, share, &mut rng)?)?
        } else {
            for (changed, named) in moved.regions.iter_mut().zip(&original.regions) {
                changed.region = named.region.as_ref().and_then(|region| perturbation.of_region(region));
            }
            extractor.extract_case(&moved).unwrap_or_default()
        };
        measured.push(regions.into_iter().map(Result::ok).collect());
    }
    Ok(measured)
}

fn with_noise(case: &LoadedCase, share: f64, rng: &mut Rng) -> Result<LoadedCase, ExtractError> {
    let mut patch = case.image.patch(case.image.bounds())?;
    let placed = case.regions.iter().filter_map(|named| super::overlay::on_grid(named.region.as_ref()?, &case.image));
    let inside: Vec<f64> = placed.flat_map(|region| patch.values_in(&region).unwrap_or_default()).collect();
    let spread = share * Moments::of(&inside).sample_variance().sqrt();
    // Whole numbers stay whole, since some settings treat them differently.
    let is_whole = inside.iter().all(|value| value.fract() == 0.0);
    for value in patch.as_mut_slice() {
        let noise = spread * rng.normal();
        *value += if is_whole { noise.round() } else { noise };
    }
    let mut noisy = case.clone();
    noisy.image = Image::from(patch);
    Ok(noisy)
}

#[cfg(test)]
mod tests {
    use radiomics_core::Grid;

    use super::*;

    #[test]
    fn a_square_grows_shrinks_and_stops_at_the_edge() {
        let rows = (1..4).map(|y| Span { start: [0, y, 0], length: 3 });
        let square = Region::from_spans(Grid::new([6, 6, 2], [1.0; 3]).unwrap(), rows).unwrap();
        assert_eq!(Perturbation::Grow.of_region(&square).unwrap().voxel_count(), 9 + 3 * 3);
        let centre = Perturbation::Shrink.of_region(&square).unwrap();
        assert_eq!(centre.voxels().collect::<Vec<_>>(), [[1, 2, 0]]);
        assert!(Perturbation::Shrink.of_region(&centre).is_none());
        assert_eq!(Perturbation::Shift([-1, 3]).of_region(&square).unwrap().voxel_count(), 4);
    }
}
