//! The entry point: the matrices and features of one discretised region.

use std::sync::OnceLock;

use radiomics_core::{DiscretisedRegion, FeatureValue, Region, Undefined};

use crate::count::depths;
use crate::mean::mean_features;
use crate::piece::{Piece, split};
use crate::plan::Plan;
use crate::{Aggregation, Direction, Family, Glcm, Gldzm, Glrlm, Glszm, Ngldm, Ngtdm, TextureSettings};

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
    /// For each of [`Aggregation::ALL`].
    plans: [OnceLock<Plan>; 6],
    whole: OnceLock<Piece>,
    slices: OnceLock<Vec<Piece>>,
}

impl<'a> Texture<'a> {
    /// The texture of a region that is its own morphological region.
    pub fn new(region: &'a DiscretisedRegion, settings: &TextureSettings) -> Self {
        let (plans, whole, slices) = Default::default();
        Self { region, outline: region.region(), settings: settings.clone(), plans, whole, slices }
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
        self.pieces(aggregation).iter().flat_map(move |piece| self.plan(aggregation).glcms(piece))
    }

    /// The whole region's co-occurrence matrix in one direction, or in several merged, unless it is empty.
    ///
    /// In a matrix that is not symmetric, the row is a voxel's level and the column is the level one step on.
    pub fn glcm_along(&self, directions: &[Direction]) -> Option<Glcm> {
        let reach = directions.iter().map(|direction| direction.distance()).max()?;
        let wider = (reach > self.settings.distances.longest()).then(|| self.piece(self.region, reach));
        let piece = wider.as_ref().unwrap_or_else(|| self.whole());
        self.plan(Aggregation::Merged3d).along(directions).glcms(piece).next()
    }

    /// The run length matrices over which an aggregation averages.
    pub fn glrlms(&self, aggregation: Aggregation) -> impl Iterator<Item = Glrlm> {
        self.pieces(aggregation).iter().flat_map(move |piece| self.plan(aggregation).glrlms(piece))
    }

    /// The whole region's run length matrix in one direction, or in several merged.
    ///
    /// There is none if a direction's distance is not 1, or the convention leaves every direction out.
    pub fn glrlm_along(&self, directions: &[Direction]) -> Option<Glrlm> {
        let adjacent = directions.iter().all(|direction| direction.distance() == 1).then_some(directions)?;
        self.plan(Aggregation::Merged3d).along(adjacent).glrlms(self.whole()).next()
    }

    /// The size zone matrices over which an aggregation averages: one for each slice in 2D, and otherwise one.
    pub fn glszms(&self, aggregation: Aggregation) -> impl Iterator<Item = Glszm> {
        self.pieces(aggregation).iter().filter_map(move |piece| self.plan(aggregation).glszm(piece))
    }

    /// The distance zone matrices over which an aggregation averages: one for each slice in 2D, and otherwise one.
    ///
    /// # Errors
    /// Undefined if the morphological region does not hold the whole region.
    pub fn gldzms(&self, aggregation: Aggregation) -> Result<impl Iterator<Item = Gldzm>, Undefined> {
        let (region, plane) = (self.region.region(), self.plan(aggregation).plane);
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
        self.pieces(aggregation).iter().filter_map(move |piece| self.plan(aggregation).ngtdm(piece))
    }

    /// The dependence matrices over which an aggregation averages: one for each slice in 2D, and otherwise one.
    pub fn ngldms(&self, aggregation: Aggregation) -> impl Iterator<Item = Ngldm> {
        self.pieces(aggregation).iter().filter_map(move |piece| self.plan(aggregation).ngldm(piece))
    }

    fn plan(&self, aggregation: Aggregation) -> &Plan {
        self.plans[aggregation as usize].get_or_init(|| Plan::new(self.region, &self.settings, aggregation))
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
}
