use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Family, lifex, pyradiomics};
use crate::SettingsError;

/// Whose names features go by, in settings and in columns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Naming {
    /// `[ring_][filter_]tag[_aggregation]`, such as `cm_contrast_3D_avg`.
    #[default]
    Ibsi,
    /// `image_class_Feature`, such as `original_glcm_Contrast`.
    Pyradiomics,
    /// `FAMILY_Feature`, such as `GLCM_Contrast`.
    Lifex,
}

/// Another tool's class of features, as pairs of its name and our tag.
pub(super) struct Class {
    pub(super) name: &'static str,
    /// What asking for the whole class gives, in that tool's order.
    pub(super) usual: &'static [(&'static str, &'static str)],
    pub(super) on_request: &'static [(&'static str, &'static str)],
}

/// A feature under one naming.
#[derive(Debug, Clone)]
pub(crate) struct Name {
    pub(crate) column: String,
    pub(crate) tag: &'static str,
    pub(crate) family: Family,
    class: &'static str,
    /// Whether asking for the class gives this feature.
    usual: bool,
}

impl Naming {
    pub(crate) fn names(self) -> Vec<Name> {
        match self {
            Self::Ibsi => Family::entries()
                .map(|(family, info)| Name {
                    column: info.tag.to_owned(),
                    tag: info.tag,
                    family,
                    class: info.tag.split('_').next().unwrap_or_default(),
                    usual: info.ibsi_code.is_some()
                        || matches!(family, Family::Shape2d | Family::IbexShape | Family::Nid),
                })
                .collect(),
            Self::Pyradiomics => translated(pyradiomics::CLASSES),
            Self::Lifex => translated(lifex::CLASSES),
        }
    }

    /// The features that a list of classes and single features stands for, in its order and without repeats.
    pub(crate) fn select(self, wanted: &[String]) -> Result<Vec<Name>, SettingsError> {
        let names = self.names();
        let mut selected: Vec<Name> = Vec::new();
        for item in wanted {
            let is_wanted = |name: &&Name| name.column.eq_ignore_ascii_case(item) || name.is_in(item);
            let mut found = names.iter().filter(is_wanted).peekable();
            if found.peek().is_none() {
                let mut known: Vec<&str> = names.iter().map(|name| name.class).collect();
                known.dedup();
                known.extend(names.iter().map(|name| name.column.as_str()));
                return Err(SettingsError::unknown("feature", item, known));
            }
            for name in found {
                if selected.iter().all(|earlier| earlier.column != name.column) {
                    selected.push(name.clone());
                }
            }
        }
        Ok(selected)
    }
}

impl Name {
    /// A texture family also answers to its matrix's name, such as `glcm`.
    fn is_in(&self, class: &str) -> bool {
        let is_matrix =
            || matches!(self.family, Family::Texture(_)) && self.family.to_string().eq_ignore_ascii_case(class);
        self.usual && (self.class.eq_ignore_ascii_case(class) || (self.column == self.tag && is_matrix()))
    }
}

fn translated(classes: &[Class]) -> Vec<Name> {
    let families: HashMap<&str, Family> = Family::entries().map(|(family, info)| (info.tag, family)).collect();
    let mut names = Vec::new();
    for class in classes {
        for (pairs, usual) in [(class.usual, true), (class.on_request, false)] {
            names.extend(pairs.iter().filter_map(|&(name, tag)| {
                let column = format!("{}_{name}", class.name);
                Some(Name { column, tag, family: *families.get(tag)?, class: class.name, usual })
            }));
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_of_another_tool_has_its_feature() {
        let usual = |naming: Naming| naming.names().iter().filter(|name| name.usual).count();
        assert_eq!(usual(Naming::Pyradiomics), 107 + 9);
        assert_eq!(Naming::Pyradiomics.names().len(), 107 + 9 + 5);
        assert_eq!(usual(Naming::Lifex), 36);
    }

    #[test]
    fn a_selection_keeps_its_order_and_drops_repeats() {
        let wanted = ["ngt_strength", "NGTDM", "Stat_SD"].map(String::from);
        let tags: Vec<_> = Naming::Ibsi.select(&wanted).unwrap().iter().map(|name| name.tag).collect();
        assert_eq!(
            tags,
            ["ngt_strength", "ngt_coarseness", "ngt_contrast", "ngt_busyness", "ngt_complexity", "stat_sd"]
        );
        let error = Naming::Pyradiomics.select(&["glcm_Contrst".into()]).unwrap_err();
        assert_eq!(error.to_string(), "unknown feature `glcm_Contrst`; did you mean `glcm_Contrast`?");
    }
}
