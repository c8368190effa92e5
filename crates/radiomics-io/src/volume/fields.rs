//! The text headers of NRRD and MetaImage.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::str::FromStr;

use crate::ReadProblem;

const HEADER_LIMIT: u64 = 16 << 20;

/// A header's fields. Keys are compared without case or spaces.
#[derive(Default)]
pub(super) struct Fields {
    values: HashMap<String, String>,
    /// The bytes that the header takes up.
    pub length: u64,
}

impl Fields {
    /// Reads lines of `key separator value` up to and including the one that `is_last` picks.
    pub(super) fn read(stream: impl BufRead, separator: char, is_last: fn(&str) -> bool) -> Result<Self, ReadProblem> {
        let (mut fields, mut stream, mut bytes) = (Self::default(), Read::take(stream, HEADER_LIMIT), Vec::new());
        while stream.read_until(b'\n', &mut bytes)? > 0 {
            fields.length += bytes.len() as u64;
            let line = String::from_utf8_lossy(&bytes);
            if let Some((key, value)) = line.split_once(separator).filter(|_| !line.starts_with('#')) {
                // NRRD writes its free-form pairs as `key:=value`.
                let value = value.trim_prefix('=');
                fields.values.insert(normalised(key), value.trim().to_owned());
            }
            if is_last(line.trim()) {
                break;
            }
            bytes.clear();
        }
        if stream.limit() == 0 { Err(ReadProblem::damaged("its header is longer than 16 MiB")) } else { Ok(fields) }
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.values.get(&normalised(key)).map(String::as_str)
    }

    pub(super) fn required(&self, key: &str) -> Result<&str, ReadProblem> {
        self.text(key).ok_or_else(|| ReadProblem::missing(format_args!("the header field `{key}`")))
    }

    /// The first of several spellings that the header uses.
    pub(super) fn spelling<'a>(&self, keys: &[&'a str]) -> &'a str {
        keys.iter().find(|key| self.text(key).is_some()).or(keys.first()).copied().unwrap_or_default()
    }

    pub(super) fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, ReadProblem> {
        self.text(key).map(|text| text.parse().map_err(|_| self.invalid(key))).transpose()
    }

    /// A field of exactly `count` numbers, if it is there.
    pub(super) fn numbers<T: FromStr>(&self, key: &str, count: usize) -> Result<Option<Vec<T>>, ReadProblem> {
        let parse = |text| parse_list(text).filter(|list| list.len() == count).ok_or_else(|| self.invalid(key));
        self.text(key).map(parse).transpose()
    }

    pub(super) fn invalid(&self, key: &str) -> ReadProblem {
        match self.required(key) {
            Ok(value) => ReadProblem::invalid(format_args!("the header field `{key}`"), value),
            Err(missing) => missing,
        }
    }
}

/// Numbers set apart by spaces, commas or brackets.
pub(super) fn parse_list<T: FromStr>(text: &str) -> Option<Vec<T>> {
    text.split([' ', '\t', ',', '(', ')']).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
}

fn normalised(key: &str) -> String {
    key.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase()).collect()
}
