//! The one list of features, from which columns, `radiomics features` and the reference page all come.

mod family;
mod lifex;
mod naming;
mod pyradiomics;

use std::collections::HashSet;
use std::sync::LazyLock;

use radiomics_core::FeatureInfo;
use radiomics_texture::Aggregation;
use radiomics_texture::maps::Statistic;

pub use self::family::Family;
pub(crate) use self::naming::Name;
pub use self::naming::Naming;

/// Columns of pyradiomics 1 and 2, which published tables still have.
const FORMER_NAMES: [&str; 7] = [
    "shape_Volume",
    "shape_LeastAxis",
    "shape_MajorAxis",
    "shape_MinorAxis",
    "glcm_Dissimilarity",
    "glcm_Homogeneity1",
    "glcm_Homogeneity2",
];

/// A feature with its family and the names that other tools give it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CatalogueEntry {
    /// The family that computes it.
    pub family: Family,
    /// Its tag, name, IBSI code and unit.
    pub info: FeatureInfo,
    /// Its names under the other [namings](Naming).
    pub aliases: Vec<(Naming, String)>,
}

/// Every feature of a region, family by family.
pub fn catalogue() -> Vec<CatalogueEntry> {
    let others = [Naming::Pyradiomics, Naming::Lifex].map(|naming| (naming, naming.names()));
    let aliases = |tag: &str| {
        let names = others.iter().flat_map(|(naming, names)| names.iter().map(move |name| (*naming, name)));
        names.filter(|(_, name)| name.tag == tag).map(|(naming, name)| (naming, name.column.clone())).collect()
    };
    Family::entries().map(|(family, info)| CatalogueEntry { family, info, aliases: aliases(info.tag) }).collect()
}

/// Whether a column's name ends in a feature's name under any [`Naming`], or is a statistic of a texture map. No
/// diagnostic is a feature.
///
/// ```
/// # use radiomics_extract::is_feature_column;
/// assert!(is_feature_column("ring0to5_cm_contrast_3D_avg") && is_feature_column("wavelet-LLH_glcm_Idm"));
/// assert!(!is_feature_column("age") && !is_feature_column("diagnostics_Image-original_Mean"));
/// ```
pub fn is_feature_column(column: &str) -> bool {
    static ENDINGS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let names = [Naming::Ibsi, Naming::Pyradiomics, Naming::Lifex].into_iter().flat_map(Naming::names);
        names.flat_map(endings).chain(FORMER_NAMES.map(Into::into)).map(|ending| comparable(&ending)).collect()
    });
    let column = comparable(crate::plan::without_angle(column.trim()));
    let starts = [0].into_iter().chain(column.match_indices('_').map(|(index, _)| index + 1));
    let mut endings = starts.into_iter().map(|start| &column[start..]);
    !column.contains("diagnostics_") && endings.any(|ending| ENDINGS.contains(ending) || is_map_summary(ending))
}

/// A map's name depends on its settings, but always starts with its family's and is followed by a statistic's.
fn is_map_summary(name: &str) -> bool {
    const FAMILIES: [&str; 7] = ["grey", "gradient", "haralick", "laws", "gabor", "collage", "local"];
    let is_statistic = |word| Statistic::USUAL.iter().chain(&Statistic::IBEX).any(|statistic| statistic.name() == word);
    matches!(name.split('_').collect::<Vec<_>>()[..], [family, _, .., last] if FAMILIES.contains(&family) && is_statistic(last))
}

/// The name alone, and with each suffix that it can take.
fn endings(name: Name) -> Vec<String> {
    let suffixes = match name.family {
        Family::Texture(family) => Aggregation::ALL.map(|aggregation| aggregation.suffix(family)).to_vec(),
        _ => Vec::new(),
    };
    suffixes.iter().map(|suffix| format!("{}_{suffix}", name.column)).chain([name.column.clone()]).collect()
}

/// Spreadsheets and R change a header's case, and turn its underscores into spaces or dots.
fn comparable(name: &str) -> String {
    name.to_lowercase().replace([' ', '.'], "_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_catalogue_holds_ibsis_174_features_and_no_tag_twice() {
        let entries = catalogue();
        assert_eq!(entries.iter().filter(|entry| entry.info.ibsi_code.is_some()).count(), 174);
        assert_eq!(entries.iter().map(|entry| entry.info.tag).collect::<HashSet<_>>().len(), entries.len());
    }

    #[test]
    fn every_column_of_every_preset_is_known_for_a_feature() {
        for preset in crate::Preset::ALL {
            let extractor = crate::Extractor::new(preset.settings(&[]).unwrap()).unwrap();
            assert_eq!(extractor.columns().iter().find(|column| !is_feature_column(column)), None);
        }
    }
}
