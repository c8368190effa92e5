//! The arguments that choose extraction settings.

use std::path::PathBuf;

use radiomics::extract::{Override, Preset, Settings};

use crate::inputs::InputArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub(crate) struct SettingsArgs {
    /// Named settings; `radiomics preset` lists them [default: ibsi]
    #[arg(long, value_name = "NAME", value_parser = Preset::named, conflicts_with = "param")]
    preset: Option<Preset>,

    /// Settings as TOML, or a pyradiomics parameter file (.yaml, .json)
    #[arg(short, long, value_name = "FILE")]
    param: Option<PathBuf>,

    /// Change one setting, such as discretise.bins:64; repeat for more
    #[arg(short, long = "setting", value_name = "KEY:VALUE")]
    settings: Vec<Override>,

    #[command(flatten)]
    pub(crate) inputs: InputArgs,
}

impl SettingsArgs {
    pub(crate) fn resolve(&self) -> anyhow::Result<Settings> {
        self.resolve_or("ibsi")
    }

    /// The settings asked for, starting from the `usual` preset if the user names no preset or file.
    pub(crate) fn resolve_or(&self, usual: &str) -> anyhow::Result<Settings> {
        let mut settings = match (&self.param, self.preset) {
            (Some(path), _) => Settings::read(path, &self.settings)?,
            (None, Some(preset)) => preset.settings(&self.settings)?,
            (None, None) => Preset::named(usual)?.settings(&self.settings)?,
        };
        settings.read = self.inputs.image_options_over(settings.read);
        settings.mask = self.inputs.mask_options_over(settings.mask);
        Ok(settings)
    }
}
