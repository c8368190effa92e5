use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use radiomics_core::nearest_name;

/// Why settings cannot be read, or do not make sense together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum SettingsError {
    #[error("{}: {source}", path.display())]
    InFile { path: PathBuf, source: Box<SettingsError> },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Syntax(String),
    #[error("the file is empty; `radiomics preset ibsi` prints settings to start from")]
    Empty,
    #[error("the settings are of format {found}, and this version reads format 1; update radiomics")]
    Format { found: u32 },
    #[error("setting `{key}`: {cause}")]
    Invalid { key: String, cause: String },
    #[error("unknown {kind} `{name}`; {advice}")]
    Unknown { kind: &'static str, name: String, advice: String },
    #[error("`{text}` is not a setting; write it as KEY:VALUE, such as discretise.bins:64")]
    Override { text: String },
    #[error("two columns would be named `{name}`; remove a repeat, or give one of the images a `name`")]
    DuplicateColumn { name: String },
    #[error("the settings ask for no feature")]
    NothingToCompute,
}

impl SettingsError {
    pub(crate) fn invalid(key: impl Into<String>, cause: impl Display) -> Self {
        Self::Invalid { key: key.into(), cause: cause.to_string() }
    }

    /// The same error for a value that was checked apart from the section it stands in.
    pub(super) fn under(self, section: &str) -> Self {
        match self {
            Self::Invalid { cause, .. } => Self::invalid(section, cause),
            other => other,
        }
    }

    /// Suggests the nearest of the `known` names, or else lists the first of them.
    pub(crate) fn unknown<'a>(kind: &'static str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 40;
        let known: Vec<&str> = known.into_iter().collect();
        let advice = match nearest_name(name, known.iter().copied()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if known.is_empty() => "there is none to give here".to_owned(),
            None if known.len() > LISTED => format!("use one of {}, …", known[..LISTED].join(", ")),
            None => format!("use one of {}", known.join(", ")),
        };
        Self::Unknown { kind, name: name.to_owned(), advice }
    }

    /// Rewords a serde error. Its only account of an unknown key or choice is the message, which quotes the name
    /// and then every known one.
    pub(super) fn from_serde(error: &serde_path_to_error::Error<impl Display>) -> Self {
        let message = error.inner().to_string();
        let message = message.lines().next().unwrap_or_default();
        let mut quoted = message.split('`').skip(1).step_by(2);
        let cause = match (message.split_once(" `"), quoted.next()) {
            (Some(("unknown field", _)), Some(name)) => Self::unknown("key", name, quoted).to_string(),
            (Some(("unknown variant", _)), Some(name)) => Self::unknown("choice", name, quoted).to_string(),
            _ => message.to_owned(),
        };
        Self::invalid(error.path().to_string(), cause)
    }
}
