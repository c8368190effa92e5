use super::{Override, Settings, SettingsError};

/// Named settings that come with the library.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Preset {
    name: &'static str,
    text: Text,
}

/// A preset's file, whose first line is a comment that describes it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Text {
    Toml(&'static str),
    Pyradiomics(&'static str),
}

macro_rules! preset {
    ($name:literal) => {
        Preset { name: $name, text: Text::Toml(include_str!(concat!("../../presets/", $name, ".toml"))) }
    };
    ($name:literal, pyradiomics) => {
        Preset { name: $name, text: Text::Pyradiomics(include_str!(concat!("../../presets/", $name, ".yaml"))) }
    };
}

impl Preset {
    /// Every preset, the default first.
    pub const ALL: &[Self] = &[
        preset!("ibsi"),
        preset!("ibsi-phantom"),
        preset!("ibsi-a"),
        preset!("ibsi-b"),
        preset!("ibsi-c"),
        preset!("ibsi-d"),
        preset!("ibsi-e"),
        preset!("pyradiomics", pyradiomics),
        preset!("collage"),
        preset!("song-2021"),
        preset!("sarac-2023", pyradiomics),
        preset!("mdacc-2018"),
        preset!("wu-2019"),
        preset!("chen-2020"),
    ];

    /// The preset of this name, in any letter case.
    ///
    /// # Errors
    /// Suggests the nearest name if there is none.
    pub fn named(name: &str) -> Result<Self, SettingsError> {
        let found = Self::ALL.iter().find(|preset| preset.name.eq_ignore_ascii_case(name)).copied();
        found.ok_or_else(|| SettingsError::unknown("preset", name, Self::ALL.iter().map(Self::name)))
    }

    /// Its name, such as `ibsi-d`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is, in one line.
    pub fn description(&self) -> &'static str {
        let (Text::Toml(text) | Text::Pyradiomics(text)) = self.text;
        text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// Its settings, with the overrides on top.
    ///
    /// # Errors
    /// Fails for an unknown key, or a value that its setting cannot have.
    pub fn settings(&self, overrides: &[Override]) -> Result<Settings, SettingsError> {
        match self.text {
            Text::Toml(text) => Settings::from_toml(text)?.with(overrides),
            Text::Pyradiomics(text) => Settings::from_pyradiomics(text, overrides),
        }
    }
}

impl Settings {
    /// The settings of a [`Preset`], such as `ibsi-d` or `pyradiomics`.
    ///
    /// # Errors
    /// Suggests the nearest name for an unknown one.
    pub fn preset(name: &str) -> Result<Self, SettingsError> {
        Preset::named(name)?.settings(&[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Extractor;

    #[test]
    fn every_preset_is_usable_and_survives_toml_and_json() {
        for preset in Preset::ALL {
            let settings = preset.settings(&[]).unwrap();
            assert_eq!(Settings::from_toml(&settings.to_toml().unwrap()).unwrap(), settings, "{}", preset.name);
            assert_eq!(serde_json::from_value::<Settings>(serde_json::json!(settings)).unwrap(), settings);
            Extractor::new(settings).unwrap();
        }
        assert_eq!(Settings::preset("IBSI").unwrap(), Settings::default());
    }
}
