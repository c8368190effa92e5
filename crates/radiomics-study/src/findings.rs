use std::collections::HashSet;
use std::fs;
use std::path::Path;

use crate::exhibit::{file_stem, unique_stem};
use crate::{Model, Results, StudyError, document};

/// What a study leaves behind.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Findings {
    /// What it found.
    pub results: Results,
    /// Its model, fitted on all training rows.
    pub model: Model,
    /// The models of the recipe's branches.
    pub other_models: Vec<Model>,
}

impl Findings {
    /// Writes `model.json`, `results.json`, and each other model as `model-<name>.json`, into a folder. They replace
    /// all that an earlier study wrote there under such names.
    ///
    /// # Errors
    /// Names the file that cannot be written. Nothing is written if a model holds a transform of your own.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), StudyError> {
        let results = serde_json::to_string_pretty(&self.results).map_err(document::malformed("result"))? + "\n";
        let (mut files, mut taken) = (vec![("model".to_owned(), self.model.to_json()?)], HashSet::new());
        for model in &self.other_models {
            files.push((unique_stem(&title(model), &mut taken), model.to_json()?));
        }
        for (stem, text) in files.into_iter().chain([("results".to_owned(), results)]) {
            let path = folder.as_ref().join(stem).with_extension("json");
            radiomics_io::write_atomically(path, |file| file.write_all(text.as_bytes()))?;
        }
        remove_other_models(folder.as_ref(), &taken)
    }
}

fn title(model: &Model) -> String {
    format!("model {}", model.name())
}

/// An earlier study's model would pass for one of this study's. A copy that a user has renamed is left alone.
fn remove_other_models(folder: &Path, kept: &HashSet<String>) -> Result<(), StudyError> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"));
        if let Some(stem) = stem.filter(|stem| stem.starts_with("model-") && !kept.contains(*stem))
            && Model::read(&path).is_ok_and(|model| file_stem(&title(&model)) == stem)
        {
            fs::remove_file(&path)?;
        }
    }
    Ok(())
}
