//! A folder of maps or filtered images, with the settings that made them.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use radiomics::Image;
use radiomics::extract::Settings;
use radiomics::io::write_nifti;

use crate::messages;

pub(crate) struct ImageFolder<'a> {
    path: &'a Path,
    /// The settings are kept in `<command>.settings.toml`.
    command: &'a str,
    settings: &'a Settings,
    may_replace: bool,
}

impl<'a> ImageFolder<'a> {
    pub(crate) fn new(path: &'a Path, command: &'a str, settings: &'a Settings, force: bool) -> anyhow::Result<Self> {
        let may_replace = force || Settings::beside(path.join(command))?.is_none_or(|earlier| earlier == *settings);
        Ok(Self { path, command, settings, may_replace })
    }

    /// Where a file goes, unless one of other settings is there.
    pub(crate) fn path_for(&self, stem: &Path, extension: &str) -> anyhow::Result<PathBuf> {
        let path = self.path.join(stem).with_added_extension(extension);
        ensure!(
            self.may_replace || !path.exists(),
            "{} was made with other settings; name another folder with -o, or replace it with --force",
            path.display()
        );
        Ok(path)
    }

    pub(crate) fn write(&self, stem: &Path, image: &Image) -> anyhow::Result<()> {
        Ok(write_nifti(self.path_for(stem, "nii.gz")?, image)?)
    }

    pub(crate) fn finish(self, count: usize, what: &str) -> anyhow::Result<()> {
        self.settings.write_beside(self.path.join(self.command))?;
        messages::note(format_args!("wrote {count} {what} to {}", self.path.display()));
        Ok(())
    }
}

/// Users' text as one harmless part of a path.
pub(crate) fn file_name(text: &str) -> String {
    let safe = text.replace(|character: char| !character.is_alphanumeric() && !"-_.".contains(character), "_");
    safe.trim_start_matches(['.', '-']).chars().take(120).collect()
}
