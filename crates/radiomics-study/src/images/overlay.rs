//! A feature map on one patient's scan, to show what texture measures.

use radiomics_core::{Bounds, Image, Patch, Region};
use radiomics_extract::{Case, ExtractError, Extractor, Map};
use radiomics_preprocess::Resampler;
use radiomics_texture::maps::{MapFamily, to_patch};

use crate::exhibit::{Basis, Content, Exhibit, Overlay};

impl Overlay {
    /// A map on the largest slice of its region, with some of the scan around it.
    ///
    /// # Errors
    /// Fails if the case was not [read whole](Extractor::read_whole).
    pub fn of_map(map: &Map<'_>) -> Result<Self, ExtractError> {
        let slice = largest_slice(map.region)?;
        Self::of_slice(map.name, &map.values, &slice, &map.scan(surroundings(&slice))?)
    }

    fn of_slice(label: &str, values: &Patch, slice: &Region, scan: &Patch) -> Result<Self, ExtractError> {
        let shown = scan.bounds();
        let mut map = vec![f64::NAN; shown.voxel_count()];
        slice.voxels().zip(values.values_in(slice)?).for_each(|(voxel, value)| map[shown.offset_of(voxel)] = value);
        let ([across, down, _], [x_mm, y_mm, _]) = (shown.size(), scan.grid().spacing_mm());
        Ok(Self {
            map_label: label.to_owned(),
            size: [across, down],
            spacing_mm: [x_mm, y_mm],
            image: scan.as_slice().to_vec(),
            map,
        })
    }
}

fn largest_slice(region: &Region) -> Result<Region, ExtractError> {
    let slices = region.spans().chunk_by(|a, b| a.start[2] == b.start[2]);
    let largest = slices.max_by_key(|spans| spans.iter().map(|span| span.length).sum::<usize>()).unwrap_or_default();
    Ok(Region::from_spans(*region.grid(), largest.iter().copied())?)
}

fn surroundings(slice: &Region) -> Bounds {
    let [width, height, _] = slice.bounds().size();
    let margin = (width.max(height) / 2).max(4);
    slice.bounds().grown([margin, margin, 0], slice.grid().bounds())
}

pub(super) fn on_grid(region: &Region, image: &Image) -> Option<Region> {
    Resampler::onto(*image.grid()).region(region).ok()
}

/// CoLlAGe entropy on the largest slice of a case's first region, unless that cannot be read or mapped.
pub(super) fn of(case: &Case, extractor: &Extractor) -> Option<Exhibit> {
    let loaded = extractor.read_whole(case).ok()?;
    let region = on_grid(loaded.regions.iter().find_map(|named| named.region.as_ref())?, &loaded.image)?;
    let (slice, family) = (largest_slice(&region).ok()?, MapFamily::Collage(Default::default()));
    let mut entropy = None;
    let keep_entropy = |name: &str, values: &[f64]| {
        if name == "collage_entropy" {
            entropy = to_patch(&slice, values, f64::NAN).ok();
        }
    };
    family.compute(&loaded.image.patch(family.input_bounds(&slice)).ok()?, &slice, keep_entropy).ok()?;
    let scan = loaded.image.patch(surroundings(&slice)).ok()?;
    let overlay = Overlay::of_slice("CoLlAGe entropy", &entropy?, &slice, &scan).ok()?;
    let caption = "The largest slice of one patient's region. The map shows how disordered the directions of the \
                   gradients are around each pixel.";
    Some(Exhibit::new("A texture map", caption, Content::Overlay(overlay)).of(Basis::Cohort))
}
