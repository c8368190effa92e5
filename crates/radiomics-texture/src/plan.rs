//! From the counts of a region, slice or window to the matrices that an aggregation averages over.

use std::borrow::Cow;

use radiomics_core::DiscretisedRegion;

use crate::count::{dependences, has_line_of_two, tones};
use crate::matrix::GlcmRules;
use crate::piece::Piece;
use crate::settings::within;
use crate::{
    Aggregation, Axis, Cell, Convention, Direction, Glcm, Glrlm, Glszm, Ngldm, Ngtdm, TextureSettings, Weighting,
};

/// What the settings and an aggregation come to for one region.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) rules: GlcmRules,
    /// The axis across which the matrices stay within slices, if they do.
    pub(crate) plane: Option<Axis>,
    pub(crate) merges: bool,
    pub(crate) pair_directions: Vec<Direction>,
    run_directions: Vec<Direction>,
    neighbour_directions: Vec<Direction>,
    dependence_tolerance: u16,
    weighting: Weighting,
    spacing_mm: [f64; 3],
}

impl Plan {
    pub(crate) fn new(region: &DiscretisedRegion, settings: &TextureSettings, aggregation: Aggregation) -> Self {
        let plane = (!aggregation.is_3d()).then_some(settings.slice_axis);
        Self {
            rules: GlcmRules::for_region(region, settings),
            plane,
            merges: aggregation.merges_directions(),
            pair_directions: settings.pair_directions(plane),
            run_directions: within(plane, Direction::ADJACENT),
            neighbour_directions: settings.neighbour_directions(plane),
            dependence_tolerance: settings.dependence_tolerance,
            weighting: settings.weighting,
            spacing_mm: region.region().grid().spacing_mm(),
        }
    }

    /// This plan for one matrix of the given directions.
    pub(crate) fn along(&self, directions: &[Direction]) -> Self {
        let (pair_directions, run_directions) = (directions.to_vec(), directions.to_vec());
        Self { pair_directions, run_directions, merges: directions.len() > 1, ..self.clone() }
    }

    pub(crate) fn glcms(&self, piece: &Piece) -> impl Iterator<Item = Glcm> {
        let matrices = piece.lines(&self.pair_directions).map(|(direction, counts)| {
            let pairs = match counts {
                Cow::Borrowed(counts) => Cow::Borrowed(counts.pairs.as_slice()),
                Cow::Owned(counts) => Cow::Owned(counts.pairs),
            };
            let backwards = !self.rules.symmetric && direction != direction.forwards();
            (direction, if backwards { Cell::transposed(&pairs).into() } else { pairs })
        });
        let pooled = self.pool(matrices, self.pair_directions.len(), |length_mm| (-length_mm * length_mm).exp());
        pooled.filter_map(|pairs| Glcm::new(pairs, self.rules))
    }

    pub(crate) fn glrlms(&self, piece: &Piece) -> impl Iterator<Item = Glrlm> {
        let keeps_all = self.rules.convention != Convention::Pyradiomics;
        let matrices = piece.lines(&self.run_directions).filter_map(move |(direction, counts)| {
            let kept = keeps_all || !counts.pairs.is_empty() || has_line_of_two(&piece.spans, direction);
            kept.then(|| (direction, counts.runs.clone().into()))
        });
        self.pool(matrices, self.run_directions.len(), |length_mm| length_mm).filter_map(Glrlm::of_voxel_groups)
    }

    pub(crate) fn glszm(&self, piece: &Piece) -> Option<Glszm> {
        Glszm::of_voxel_groups(piece.zones(self.plane).by_size(&piece.block))
    }

    pub(crate) fn ngtdm(&self, piece: &Piece) -> Option<Ngtdm> {
        Ngtdm::new(tones(&piece.block, &self.neighbour_directions, self.rules.convention), self.rules.convention)
    }

    pub(crate) fn ngldm(&self, Piece { block, .. }: &Piece) -> Option<Ngldm> {
        Ngldm::new(dependences(block, &self.neighbour_directions, self.dependence_tolerance), block.voxel_count as f64)
    }

    /// The matrices of up to `count` directions as they are, or their weighted sum if the plan merges.
    fn pool<'c>(
        &self,
        mut matrices: impl Iterator<Item = (Direction, Cow<'c, [Cell]>)>,
        count: usize,
        weight_of_length: fn(f64) -> f64,
    ) -> impl Iterator<Item = Vec<Cell>> {
        let sum = self.merges.then(|| {
            matrices.by_ref().fold(Vec::new(), |sum, (direction, cells)| {
                let weight = self.weighting.of(direction, count, self.spacing_mm, weight_of_length);
                if weight.is_normal() { Cell::add_weighted(&sum, &cells, weight) } else { sum }
            })
        });
        sum.into_iter().chain(matrices.map(|(_, cells)| cells.into_owned()))
    }
}
