//! CSV and its kin: from bytes to rows of fields.

use std::collections::BTreeMap;

use csv::StringRecord;
use radiomics_core::Table;

use super::TableFault;
use super::layout::{self, Row, SAMPLE_ROWS};
use super::numerals::Mark;
use crate::text::decode;

pub(super) fn parse(bytes: &[u8]) -> Result<Table, TableFault> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Err(TableFault::NotText);
    }
    let separator = separator(&text);
    // Only a comma between the fields says that a lone `1.234` has a decimal point; semicolons suggest otherwise.
    let usual_mark = (separator != b';').then_some(Mark::Point);
    layout::assemble(rows(&text, separator), usual_mark)
}

/// The separator that cuts the most lines into the same number of fields.
fn separator(text: &str) -> u8 {
    let agreement = |&separator: &u8| {
        let mut lines_by_width = BTreeMap::new();
        for row in rows(text, separator).take(SAMPLE_ROWS).flatten().filter(|row| row.fields.len() > 1) {
            *lines_by_width.entry(row.fields.len()).or_insert(0_usize) += 1;
        }
        lines_by_width.into_iter().map(|(width, lines)| (lines, width)).max()
    };
    b"|\t;,".iter().copied().max_by_key(agreement).unwrap_or(b',')
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, TableFault>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut start, mut line) = (0, 1);
    let mut fields = StringRecord::new();
    std::iter::from_fn(move || {
        // Text in memory is valid UTF-8 and rows may be uneven, so reading cannot fail.
        reader.read_record(&mut fields).ok().filter(|&more| more)?;
        let end = reader.position().byte() as usize;
        let source = text.get(start..end)?;
        let record = source.trim_start_matches(['\r', '\n']);
        let first_line = line + line_breaks(text, start, end - record.len());
        line += line_breaks(text, start, end);
        start = end;
        let swallows_the_rest = end == text.len() && record.trim_end().contains(['\r', '\n']);
        Some(if swallows_the_rest && record.matches('"').count() % 2 == 1 {
            Err(TableFault::OpenQuote { line: first_line })
        } else {
            Ok(Row { line: first_line, fields: fields.clone() })
        })
    })
}

/// Counted here because `csv` misses lone carriage returns, and dates a record from the blank lines before it.
fn line_breaks(text: &str, start: usize, end: usize) -> usize {
    let bytes = text.as_bytes();
    let ends_a_line = |at: &usize| bytes[start + at] == b'\n' || bytes.get(start + at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', &bytes[start..end]).filter(ends_a_line).count()
}
