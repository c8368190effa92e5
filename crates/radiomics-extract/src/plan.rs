//! Settings worked out into columns, and into the calls that fill them.

use std::collections::HashSet;

use radiomics_features::{IvhLadder, StatisticsSettings};
use radiomics_preprocess::Discretisation;
use radiomics_preprocess::filter::Filter;
use radiomics_texture::{Aggregation, Direction, Family as TextureFamily, NidSettings, TextureSettings};

use crate::catalogue::Name;
use crate::{Family, ImageSettings, Naming, Settings, SettingsError, maps};

/// Columns run through the region and then its rings; for each, through shape, every image and then the maps.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    pub(crate) shape: Vec<Batch>,
    pub(crate) images: Vec<ImagePlan>,
}

/// One entry of [`Settings::images`], with every setting that it left out filled in.
#[derive(Debug, Clone)]
pub(crate) struct ImagePlan {
    pub(crate) filter: Option<Filter>,
    /// The column prefix of each of the filter's responses, or the only one.
    pub(crate) prefixes: Vec<String>,
    pub(crate) batches: Vec<Batch>,
    pub(crate) statistics: StatisticsSettings,
    pub(crate) ivh: IvhLadder,
    pub(crate) discretise: Discretisation,
    pub(crate) texture: TextureSettings,
    pub(crate) nid: Option<NidSettings>,
}

/// Neighbouring columns that one call to a family fills.
#[derive(Debug, Clone)]
pub(crate) struct Batch {
    pub(crate) family: Family,
    pub(crate) matrices: Matrices,
    pub(crate) tags: Vec<&'static str>,
    pub(crate) columns: Vec<String>,
}

/// The matrices behind a texture feature.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Matrices {
    Aggregated(Aggregation),
    Along(Direction),
}

impl Plan {
    pub(crate) fn new(settings: &Settings) -> Result<Self, SettingsError> {
        settings
            .maps
            .iter()
            .try_for_each(|family| family.check())
            .map_err(|error| SettingsError::invalid("maps", error))?;
        let mut shape = settings.naming.select(&settings.features)?;
        shape.retain(|name| name.family.is_shape());
        let images = settings.images.iter().map(|image| ImagePlan::new(image, settings)).collect::<Result<_, _>>()?;
        Ok(Self { shape: by_family(&shape).map(Batch::plain).collect(), images })
    }

    pub(crate) fn columns(&self, settings: &Settings) -> Result<Vec<String>, SettingsError> {
        let rings = settings.rings.iter().flat_map(|rings| &rings.radii_mm).map(|radii| radii.name());
        let mut columns = Vec::new();
        for region in [String::new()].into_iter().chain(rings) {
            let images = self.images.iter();
            let images = images.flat_map(|image| image.prefixes.iter().map(|prefix| (prefix.as_str(), &image.batches)));
            for (image, batches) in [(unfiltered_prefix(settings.naming), &self.shape)].into_iter().chain(images) {
                let names = batches.iter().flat_map(|batch| &batch.columns);
                columns.extend(names.map(|name| joined(&[&region, image, name])));
            }
            columns.extend(settings.maps.iter().flat_map(maps::columns).map(|name| joined(&[&region, &name])));
        }
        let mut seen = HashSet::with_capacity(columns.len());
        match columns.iter().find(|name| !seen.insert(*name)) {
            Some(name) => Err(SettingsError::DuplicateColumn { name: name.clone() }),
            None if columns.is_empty() => Err(SettingsError::NothingToCompute),
            None => Ok(columns),
        }
    }
}

impl ImagePlan {
    fn new(own: &ImageSettings, shared: &Settings) -> Result<Self, SettingsError> {
        let mut names = shared.naming.select(own.features.as_ref().unwrap_or(&shared.features))?;
        if own.features.is_some() && names.iter().any(|name| name.family.is_shape()) {
            return Err(SettingsError::invalid("images.features", "shape belongs in the top-level `features`"));
        }
        names.retain(|name| !name.family.is_shape());
        let nid = own.nid.or(shared.nid);
        if nid.is_none() && names.iter().any(|name| name.family == Family::Nid) {
            return Err(SettingsError::invalid("nid", "the NID features need it"));
        }
        let texture = own.texture.as_ref().unwrap_or(&shared.texture).clone();
        let aggregations = own.aggregations.as_ref().unwrap_or(&shared.aggregations);
        let mut batches = Vec::new();
        for names in by_family(&names) {
            let Family::Texture(family) = names[0].family else {
                // Only a voxel map of these depends on the aggregation, for the form of its window.
                batches.push(Batch::new(
                    names,
                    Matrices::Aggregated(aggregations.first().copied().unwrap_or_default()),
                    "",
                ));
                continue;
            };
            let mut variants = aggregated(family, aggregations, shared.naming);
            variants.extend(angled(family, own.angles_deg.as_ref().unwrap_or(&shared.angles_deg), &texture)?);
            if variants.is_empty() {
                return Err(SettingsError::invalid("aggregations", format!("the {} needs one", names[0].family)));
            }
            batches.extend(variants.iter().map(|(matrices, suffix)| Batch::new(names, *matrices, suffix)));
        }
        Ok(Self {
            filter: own.filter.clone(),
            prefixes: own.prefixes(shared.naming),
            batches,
            statistics: own.statistics.unwrap_or(shared.statistics),
            ivh: own.ivh.unwrap_or(shared.ivh),
            discretise: own.discretise.unwrap_or(shared.discretise),
            texture,
            nid,
        })
    }

    pub(crate) fn wants(&self, is_wanted: impl Fn(Family) -> bool) -> bool {
        self.batches.iter().any(|batch| is_wanted(batch.family))
    }

    /// The columns of one response.
    pub(crate) fn width(&self) -> usize {
        self.batches.iter().map(|batch| batch.tags.len()).sum()
    }
}

impl Batch {
    /// `names` is one of the groups of [`by_family`].
    fn new(names: &[Name], matrices: Matrices, suffix: &str) -> Self {
        Self {
            family: names[0].family,
            matrices,
            tags: names.iter().map(|name| name.tag).collect(),
            columns: names.iter().map(|name| joined(&[&name.column, suffix])).collect(),
        }
    }

    fn plain(names: &[Name]) -> Self {
        Self::new(names, Matrices::Aggregated(Aggregation::default()), "")
    }
}

fn by_family(names: &[Name]) -> impl Iterator<Item = &[Name]> {
    names.chunk_by(|a, b| a.family == b.family)
}

/// Each aggregation that differs for this family, with its suffix. Other tools have only one, and no suffix.
fn aggregated(family: TextureFamily, aggregations: &[Aggregation], naming: Naming) -> Vec<(Matrices, String)> {
    let has_suffix = naming == Naming::Ibsi || aggregations.len() > 1;
    let mut seen = HashSet::new();
    let distinct = aggregations.iter().filter(|aggregation| seen.insert(aggregation.suffix(family)));
    distinct
        .map(|&aggregation| {
            (Matrices::Aggregated(aggregation), if has_suffix { aggregation.suffix(family) } else { "" }.into())
        })
        .collect()
}

/// Each angle at each distance, with a suffix such as `45deg_d1`. Runs have no distance but 1.
fn angled(
    family: TextureFamily,
    angles_deg: &[u16],
    texture: &TextureSettings,
) -> Result<Vec<(Matrices, String)>, SettingsError> {
    let distances = match family {
        TextureFamily::Glcm => texture.distances.as_slice(),
        TextureFamily::Glrlm => &[1],
        _ => &[],
    };
    let along = |angle: u16, distance: u32| {
        let [x, y] = match angle {
            0 => [1, 0],
            45 => [1, -1],
            90 => [0, -1],
            135 => [-1, -1],
            _ => return Err(SettingsError::invalid("angles_deg", format!("{angle} is not 0, 45, 90 or 135"))),
        };
        let direction = Direction::new([x, y, 0].map(|step| step * distance.cast_signed()));
        let direction = direction.map_err(|error| SettingsError::invalid("texture.distances", error))?;
        Ok((Matrices::Along(direction), format!("{angle}deg_d{distance}")))
    };
    distances.iter().flat_map(|&distance| angles_deg.iter().map(move |&angle| along(angle, distance))).collect()
}

/// A column's name without a suffix that [`angled`] gave it.
pub(crate) fn without_angle(column: &str) -> &str {
    let is_digit = |character: char| character.is_ascii_digit();
    let rest = column.trim_end_matches(is_digit).strip_suffix("deg_d");
    rest.and_then(|rest| rest.trim_end_matches(is_digit).strip_suffix('_')).unwrap_or(column)
}

impl ImageSettings {
    /// What the columns of each of this image's responses begin with.
    pub fn prefixes(&self, naming: Naming) -> Vec<String> {
        let responses = match &self.filter {
            None => vec![unfiltered_prefix(naming).to_owned()],
            Some(filter) if naming == Naming::Pyradiomics => {
                filter.pyradiomics_names().unwrap_or_else(|| filter.names())
            }
            Some(filter) => filter.names(),
        };
        match &self.name {
            None => responses,
            Some(name) if responses.len() == 1 => vec![name.clone()],
            Some(name) => responses.iter().map(|response| joined(&[name, response])).collect(),
        }
    }
}

fn unfiltered_prefix(naming: Naming) -> &'static str {
    if naming == Naming::Pyradiomics { "original" } else { "" }
}

/// The parts that are not empty, with underscores between.
pub(crate) fn joined(parts: &[&str]) -> String {
    parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join("_")
}
