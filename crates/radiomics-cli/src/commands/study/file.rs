//! A study's options as a TOML file, whose keys are those of the command line.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context as _, anyhow, bail};
use clap::parser::ValueSource;
use clap::{Arg, CommandFactory};
use radiomics::study::Recipe;
use radiomics::table::read_text;
use toml::Value;

use super::Args;

/// The file's options, and over them those of the command line. The file's paths start at its own folder.
pub(super) fn read(path: &Path) -> anyhow::Result<Args> {
    let parser = Args::parser();
    let line = crate::Cli::command().get_matches();
    let line = line.subcommand_matches("study").context("only `study` reads a study file")?;
    let is_given = |option: &&Arg| line.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    let given: Vec<&Arg> = parser.get_arguments().filter(|option| !option.is_positional()).filter(is_given).collect();
    let excludes = |first: &Arg, second: &Arg| parser.get_arg_conflicts_with(first).contains(&second);
    // Each `--setting` changes one thing, so those of both places add up.
    let is_replaced = |option: &Arg| {
        option.get_long() != Some("setting")
            && given.iter().any(|other| *other == option || excludes(other, option) || excludes(option, other))
    };

    let (folder, mut input, mut words) = (path.parent().unwrap_or(Path::new("")), None, Vec::new());
    let located = |text: &str| folder.join(text.replace('\\', "/")).into_os_string();
    for (key, value) in toml::from_str::<toml::Table>(&read_text(path)?)? {
        let name = key.trim().to_lowercase().replace(['_', ' '], "-");
        let values = texts(&value).with_context(|| format!("`{key}` must be text, a number or a list of them"))?;
        match (name.as_str(), &values[..]) {
            ("format-version", [version]) if version == "1" => {}
            ("format-version", _) => bail!("it has format version {value}, and only 1 can be read; update radiomics"),
            ("input" | "cohort" | "table", [text]) => input = Some(located(text)),
            _ => {
                let Some(option) = parser.get_arguments().find(|option| option.get_long() == Some(&name)) else {
                    let keys: Vec<&str> = parser.get_arguments().filter_map(Arg::get_long).collect();
                    bail!("`{key}` is not an option; a study file has one `input`, and any of {}", keys.join(", "));
                };
                for text in values.iter().filter(|_| !is_replaced(option)) {
                    let is_path = matches!(name.as_str(), "param" | "retest")
                        || (name == "recipe" && Recipe::source(text).is_err());
                    words.extend(word(option, &if is_path { located(text) } else { text.into() }));
                }
            }
        }
    }
    for option in given {
        words.extend(line.get_raw(option.get_id().as_str()).into_iter().flatten().filter_map(|raw| word(option, raw)));
    }
    words.extend(["--".into(), input.context("it has no `input`, the path of a cohort or feature table")?]);
    // The fault is the file's and not one of usage, so clap's advice below its first paragraph does not apply.
    let reason = |error: clap::Error| error.to_string().split("\n\n").next().unwrap_or_default().replace("error: ", "");
    Args::from_words(words).map_err(|error| anyhow!(reason(error)))
}

fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::String(text) => Some(vec![text.trim().to_owned()]),
        Value::Array(items) => Some(items.iter().map(texts).collect::<Option<Vec<_>>>()?.concat()),
        Value::Table(_) => None,
        other => Some(vec![other.to_string()]),
    }
}

/// An option with one value as a word of a command line. A flag that is off has none.
fn word(option: &Arg, value: &OsStr) -> Option<OsString> {
    let mut word = OsString::from(format!("--{}", option.get_long()?));
    if option.get_action().takes_values() || !(value == "true" || value == "false") {
        word.extend([OsStr::new("="), value]);
    } else if value == "false" {
        return None;
    }
    Some(word)
}
