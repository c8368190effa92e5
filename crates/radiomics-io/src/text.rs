//! Bytes to text, in whatever encoding an editor or a spreadsheet saved them.

use std::borrow::Cow;
use std::path::Path;
use std::{fs, io};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// Reads a text file in UTF-8, UTF-16 or a legacy encoding such as Windows-1252.
///
/// # Errors
/// Fails if the file cannot be read.
pub fn read_text(path: impl AsRef<Path>) -> io::Result<String> {
    Ok(decode(&fs::read(path)?).into_owned())
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // UTF-8 is what the detector would answer too, but it takes fifty times as long to say so.
    let encoding = if std::str::from_utf8(bytes).is_ok() {
        encoding_rs::UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    // A byte-order mark overrides the guess.
    encoding.decode(bytes).0
}
