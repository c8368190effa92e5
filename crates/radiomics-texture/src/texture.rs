//! The entry point: the matrices and features of one discretised region.

use std::borrow::Cow;
use std::sync::OnceLock;

use radiomics_core::{DiscretisedRegion, Feature, FeatureValue, Region, Undefined};

use crate::count::{dependences, depths, has_line_of_two, tones};
use crate::matrix::GlcmRules;
use crate::piece::{Piece, split};
use crate::settings::within;
use crate::{
    Aggregation, Axis, Cell, Convention, Direction, Family, Glcm, Gldzm, Glrlm, Glszm, Ngldm, Ngtdm, TextureSettings,
};

const NO_NEIGHBOURS: Undefined = Undefined("the region has no two neighbouring voxels");

/// The texture of one discretised region.
///
/// Nothing is counted until it is asked for, and what several families or aggregations need is counted once, so make
/// one `Texture` for a region and ask it everything.
///
/// ```
/// # use radiomics_core::{DiscretisedRegion, Grid, Region};
/// # use radiomics_texture::{Aggregation, Family, Texture, TextureSettings};
/// let row = Region::new(Grid::new([4, 1, 1], [1.0; 3])?, ndarray::Array3::from_elem([1, 1, 4], true).view())?;
/// let levels = DiscretisedRegion::new(row, vec![1, 1, 1, 4])?;
/// let texture = Texture::new(&levels, &TextureSettings::default());
///
/// // One of the three pairs differs, by 3 levels.
/// assert_eq!(texture.features(Family::Glcm, Aggregation::Merged3d, &["cm_contrast"]), [Ok(3.0)]);
/// assert_eq!(texture.glszms(Aggregation::Merged3d).next().map(|zones| zones.item_count()), Some(2.0));
/// # Ok::<(), radiomics_core::GeometryError>(())
/// ```
#[derive(Debug)]
pub struct Texture<'a> {
    region: &'a DiscretisedRegion,
    outline: &'a Region,
    settings: TextureSettings,
    rules: GlcmRules,
    whole: OnceLock<Piece>,
    slices: OnceLock<Vec<Piece>>,
}

impl<'a> Texture<'a> {
    /// The texture of a region that is its own morphological region.
    pub fn new(region: &'a DiscretisedRegion, settings: &TextureSettings) -> Self {
        let (outline, rules) = (region.region(), GlcmRules::new(settings, region));
        Self { region, outline, settings: settings.clone(), rules, whole: OnceLock::new(), slices: OnceLock::new() }
    }

    /// Sets the region as it was before re-segmentation, to whose edge the GLDZM measures distances.
    #[must_use]
    pub fn with_morphological_region(self, outline: &'a Region) -> Self {
        Self { outline, ..self }
    }

    /// The values of a family's features with the given tags, such as `cm_contrast`, in the order given.
    ///
    /// A mean over matrices leaves out those that are empty or in which the feature is undefined. A tag that is not in
    /// [`Family::features`] is undefined too.
    pub fn features(&self, family: Family, aggregation: Aggregation, tags: &[&str]) -> Vec<FeatureValue> {
        if tags.is_empty() {
            return Vec::new();
        }
        match family {
            Family::Glcm => mean_features(Glcm::FEATURES, tags, self.glcms(aggregation)),
            Family::Glrlm => mean_features(Glrlm::FEATURES, tags, self.glrlms(aggregation)),
            Family::Glszm => mean_features(Glszm::FEATURES, tags, self.glszms(aggregation)),
            Family::Gldzm => match self.gldzms(aggregation) {
                Ok(matrices) => mean_features(Gldzm::FEATURES, tags, matrices),
                Err(reason) => vec![Err(reason); tags.len()],
            },
            Family::Ngtdm => mean_features(Ngtdm::FEATURES, tags, self.ngtdms(aggregation)),
            Family::Ngldm => mean_features(Ngldm::FEATURES, tags, self.ngldms(aggregation)),
        }
    }

    /// As [`Self::features`], for the one matrix of [`Self::glcm_along`] or [`Self::glrlm_along`].
    ///
    /// The features of the other families are undefined, since they have no direction.
    pub fn features_along(&self, family: Family, directions: &[Direction], tags: &[&str]) -> Vec<FeatureValue> {
        match family {
            Family::Glcm => mean_features(Glcm::FEATURES, tags, self.glcm_along(directions)),
            Family::Glrlm if directions.iter().any(|direction| direction.distance() > 1) => {
                vec![Err(Undefined("runs follow adjacent voxels, and the direction skips some")); tags.len()]
            }
            Family::Glrlm => mean_features(Glrlm::FEATURES, tags, self.glrlm_along(directions)),
            _ => vec![Err(Undefined("only the GLCM and the GLRLM have directions")); tags.len()],
        }
    }

    /// The co-occurrence matrices over which an aggregation averages, without the empty ones.
    pub fn glcms(&self, aggregation: Aggregation) -> impl Iterator<Item = Glcm> {
        let directions = self.settings.pair_directions(self.plane(aggregation));
        let pairs = move |piece| self.pairs(piece, directions.clone(), aggregation.merges_directions());
        self.pieces(aggregation).iter().flat_map(pairs).filter_map(|pairs| Glcm::new(pairs, self.rules))
    }

    /// The whole region's co-occurrence matrix in one direction, or in several merged, unless it is empty.
    ///
    /// In a matrix that is not symmetric, the row is a voxel's level and the column is the level one step on.
    pub fn glcm_along(&self, directions: &[Direction]) -> Option<Glcm> {
        let reach = directions.iter().map(|direction| direction.distance()).max()?;
        let wider = (reach > self.settings.distances.longest()).then(|| self.piece(self.region, reach));
        let piece = wider.as_ref().unwrap_or_else(|| self.whole());
        Glcm::new(self.pairs(piece, directions.to_vec(), directions.len() > 1).next()?, self.rules)
    }

    /// The run length matrices over which an aggregation averages.
    pub fn glrlms(&self, aggregation: Aggregation) -> impl Iterator<Item = Glrlm> {
        let directions = within(self.plane(aggregation), Direction::ADJACENT);
        let runs = move |piece| self.runs(piece, directions.clone(), aggregation.merges_directions());
        self.pieces(aggregation).iter().flat_map(runs).filter_map(Glrlm::of_voxel_groups)
    }

    /// The whole region's run length matrix in one direction, or in several merged.
    ///
    /// There is none if a direction's distance is not 1, or the convention leaves every direction out.
    pub fn glrlm_along(&self, directions: &[Direction]) -> Option<Glrlm> {
        let adjacent = directions.iter().all(|direction| direction.distance() == 1).then(|| directions.to_vec())?;
        Glrlm::of_voxel_groups(self.runs(self.whole(), adjacent, directions.len() > 1).next()?)
    }

    /// The size zone matrices over which an aggregation averages: one for each slice in 2D, and otherwise one.
    pub fn glszms(&self, aggregation: Aggregation) -> impl Iterator<Item = Glszm> {
        let plane = self.plane(aggregation);
        let sizes = move |piece: &Piece| piece.zones(plane).by_size(&piece.block);
        self.pieces(aggregation).iter().map(sizes).filter_map(Glszm::of_voxel_groups)
    }

    /// The distance zone matrices over which an aggregation averages: one for each slice in 2D, and otherwise one.
    ///
    /// # Errors
    /// Undefined if the morphological region does not hold the whole region.
    pub fn gldzms(&self, aggregation: Aggregation) -> Result<impl Iterator<Item = Gldzm>, Undefined> {
        let (region, plane) = (self.region.region(), self.plane(aggregation));
        let depths = depths(region, self.outline, plane)?;
        let depths = if aggregation.averages_slices() {
            split(region, &depths, self.settings.slice_axis).map(|(_, depths)| depths).collect()
        } else {
            vec![depths]
        };
        Ok(self.pieces(aggregation).iter().zip(depths).filter_map(move |(piece, depths)| {
            Gldzm::new(piece.zones(plane).by_depth(&piece.block, &depths), depths.len() as f64)
        }))
    }

    /// The grey tone difference matrices over which an aggregation averages, without the empty ones.
    pub fn ngtdms(&self, aggregation: Aggregation) -> impl Iterator<Item = Ngtdm> {
        let directions = self.settings.neighbour_directions(self.plane(aggregation));
        let convention = self.settings.convention;
        let matrix = move |piece: &Piece| Ngtdm::new(tones(&piece.block, &directions, convention), convention);
        self.pieces(aggregation).iter().filter_map(matrix)
    }

    /// The dependence matrices over which an aggregation averages: one for each slice in 2D, and otherwise one.
    pub fn ngldms(&self, aggregation: Aggregation) -> impl Iterator<Item = Ngldm> {
        let directions = self.settings.neighbour_directions(self.plane(aggregation));
        self.pieces(aggregation).iter().filter_map(move |Piece { block, .. }| {
            let cells = dependences(block, &directions, self.settings.dependence_tolerance);
            Ngldm::new(cells, block.region.voxel_count() as f64)
        })
    }

    fn plane(&self, aggregation: Aggregation) -> Option<Axis> {
        (!aggregation.is_3d()).then_some(self.settings.slice_axis)
    }

    fn piece(&self, region: &DiscretisedRegion, reach: u32) -> Piece {
        Piece::new(region, reach, !self.settings.symmetric)
    }

    fn whole(&self) -> &Piece {
        self.whole.get_or_init(|| self.piece(self.region, self.settings.distances.longest()))
    }

    /// The slices if the aggregation averages over them, and otherwise the whole region.
    fn pieces(&self, aggregation: Aggregation) -> &[Piece] {
        if !aggregation.averages_slices() {
            return std::slice::from_ref(self.whole());
        }
        self.slices.get_or_init(|| {
            let region = self.region.region();
            let slice = |(spans, levels)| DiscretisedRegion::new(Region::from_spans(*region.grid(), spans)?, levels);
            let slices = split(region, self.region.levels(), self.settings.slice_axis).flat_map(slice);
            slices.map(|slice| self.piece(&slice, self.settings.distances.longest())).collect()
        })
    }

    /// The cells of a piece's co-occurrence matrices.
    fn pairs(&self, piece: &Piece, directions: Vec<Direction>, merge: bool) -> impl Iterator<Item = Vec<Cell>> {
        let count = directions.len();
        let matrices = piece.lines(directions).map(|(direction, counts)| {
            let pairs = match counts {
                Cow::Borrowed(counts) => Cow::Borrowed(counts.pairs.as_slice()),
                Cow::Owned(counts) => Cow::Owned(counts.pairs),
            };
            let backwards = !self.settings.symmetric && direction != direction.forwards();
            (direction, if backwards { Cell::transposed(&pairs).into() } else { pairs })
        });
        self.pool(matrices, merge.then_some(count), |length_mm| (-length_mm * length_mm).exp())
    }

    /// The cells of a piece's run length matrices.
    fn runs(&self, piece: &Piece, directions: Vec<Direction>, merge: bool) -> impl Iterator<Item = Vec<Cell>> {
        let (count, keeps_all) = (directions.len(), self.settings.convention != Convention::Pyradiomics);
        let matrices = piece.lines(directions).filter_map(move |(direction, counts)| {
            let kept = keeps_all || !counts.pairs.is_empty() || has_line_of_two(&piece.block.region, direction);
            kept.then(|| (direction, counts.runs.clone().into()))
        });
        self.pool(matrices, merge.then_some(count), |length_mm| length_mm)
    }

    /// The matrices as they are, or their weighted sum if `merged` gives the number of directions.
    fn pool<'c>(
        &self,
        mut matrices: impl Iterator<Item = (Direction, Cow<'c, [Cell]>)>,
        merged: Option<usize>,
        by_length: fn(f64) -> f64,
    ) -> impl Iterator<Item = Vec<Cell>> {
        let spacing_mm = self.region.region().grid().spacing_mm();
        let sum = merged.map(|count| {
            matrices.by_ref().fold(Vec::new(), |sum, (direction, cells)| {
                let weight = self.settings.weighting.of(direction, count, spacing_mm, by_length);
                if weight.is_normal() { Cell::add_weighted(&sum, &cells, weight) } else { sum }
            })
        });
        sum.into_iter().chain(matrices.map(|(_, cells)| cells.into_owned()))
    }
}

/// The mean over the matrices of each feature named, among those where it is defined.
pub(crate) fn mean_features<M>(
    table: &[Feature<M>],
    tags: &[&str],
    matrices: impl IntoIterator<Item = M>,
) -> Vec<FeatureValue> {
    let find = |tag: &&str| table.iter().find(|feature| feature.info.tag == *tag);
    let features: Vec<Option<&Feature<M>>> = tags.iter().map(find).collect();
    let mut means = vec![Mean::EMPTY; tags.len()];
    for matrix in matrices {
        for (mean, feature) in means.iter_mut().zip(&features) {
            if let Some(feature) = feature {
                mean.add((feature.compute)(&matrix));
            }
        }
    }
    let value = |(mean, feature): (&Mean, Option<_>)| feature.ok_or(UNKNOWN_TAG).and(mean.value());
    means.iter().zip(features).map(value).collect()
}

const UNKNOWN_TAG: Undefined = Undefined("the family has no feature of this name");

/// A running mean of the values that are defined.
#[derive(Clone, Copy)]
struct Mean {
    sum: f64,
    count: f64,
    /// Why there is no mean, if no value is defined.
    reason: Undefined,
}

impl Mean {
    const EMPTY: Self = Self { sum: 0.0, count: 0.0, reason: NO_NEIGHBOURS };

    fn add(&mut self, value: FeatureValue) {
        match value {
            Ok(value) => (self.sum, self.count) = (self.sum + value, self.count + 1.0),
            Err(reason) => self.reason = reason,
        }
    }

    fn value(&self) -> FeatureValue {
        self.reason.unless_divisible(self.sum, self.count)
    }
}
