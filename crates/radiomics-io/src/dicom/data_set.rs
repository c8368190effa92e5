//! DICOM data sets, borrowed from the bytes of a file. Only the values that are asked for are ever interpreted, so a
//! faulty one that nobody needs does no harm, and no declared length is allocated for.

use std::borrow::Cow;

use dicom_core::dictionary::DataDictionary;
use dicom_core::dictionary::stub::StubDataDictionary;
use dicom_core::{DataElementHeader, Tag, VR};
use dicom_dictionary_std::{StandardDataDictionary, tags};
use dicom_encoding::Decode;
use dicom_encoding::decode::explicit_be::ExplicitVRBigEndianDecoder;
use dicom_encoding::decode::explicit_le::ExplicitVRLittleEndianDecoder;
use dicom_encoding::decode::implicit_le::ImplicitVRLittleEndianDecoder;
use dicom_encoding::text::{SpecificCharacterSet, TextCodec};

use crate::ReadProblem;

const ITEM: Tag = Tag(0xfffe, 0xe000);
const ITEM_END: Tag = Tag(0xfffe, 0xe00d);
const SEQUENCE_END: Tag = Tag(0xfffe, 0xe0dd);
const NESTING_LIMIT: usize = 64;

/// How element headers and binary values are written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    Implicit,
    Explicit,
    BigEndian,
}

impl Syntax {
    /// The little-endian syntax that the first element has, whatever the file declares.
    pub(super) fn little_endian_of(bytes: &[u8]) -> Self {
        let vr = bytes.get(4..).and_then(<[u8]>::first_chunk).copied().and_then(VR::from_binary);
        if vr.is_some() { Self::Explicit } else { Self::Implicit }
    }

    fn take_header(self, bytes: &mut &[u8]) -> Result<DataElementHeader, ReadProblem> {
        let header = match self {
            Self::Implicit => ImplicitVRLittleEndianDecoder::with_dict(StubDataDictionary).decode_header(bytes),
            Self::Explicit => ExplicitVRLittleEndianDecoder::default().decode_header(bytes),
            Self::BigEndian => ExplicitVRBigEndianDecoder::default().decode_header(bytes),
        };
        header.map(|(header, _)| header).map_err(|_| ReadProblem::Truncated)
    }

    /// The syntax inside an element: a sequence of unknown VR is always implicit.
    fn within(self, header: &DataElementHeader) -> Self {
        if header.vr == VR::UN && header.tag != ITEM { Self::Implicit } else { self }
    }

    /// Takes the value that follows `header`. One of undefined length is walked to find its end.
    fn take_value<'a>(
        self,
        header: &DataElementHeader,
        bytes: &mut &'a [u8],
        depth: usize,
    ) -> Result<&'a [u8], ReadProblem> {
        if let Some(length) = header.len.get() {
            return bytes.split_off(..length as usize).ok_or(ReadProblem::Truncated);
        }
        if depth == NESTING_LIMIT {
            return Err(ReadProblem::damaged("its sequences are nested more than 32 deep"));
        }
        let (start, syntax) = (*bytes, self.within(header));
        loop {
            let length = start.len() - bytes.len();
            match syntax.take_header(bytes)? {
                DataElementHeader { tag: ITEM_END | SEQUENCE_END, .. } => return Ok(&start[..length]),
                inner => syntax.take_value(&inner, bytes, depth + 1)?,
            };
        }
    }

    /// Takes the elements at the start of `bytes` that belong to `group`.
    pub(super) fn take_group<'a>(self, bytes: &mut &'a [u8], group: u16) -> Result<DataSet<'a>, ReadProblem> {
        let mut elements = Vec::new();
        while bytes.starts_with(&group.to_le_bytes()) {
            let header = self.take_header(bytes)?;
            elements.push(Element { tag: header.tag, value: self.take_value(&header, bytes, 0)?, syntax: self });
        }
        Ok(DataSet { elements })
    }

    /// The content of each item of a sequence, or each fragment of compressed pixel data.
    pub(super) fn items(self, mut bytes: &[u8]) -> Result<Vec<&[u8]>, ReadProblem> {
        let mut items = Vec::new();
        while !bytes.is_empty() {
            match self.take_header(&mut bytes)? {
                header if header.tag == ITEM => items.push(self.take_value(&header, &mut bytes, 0)?),
                header if header.tag == SEQUENCE_END => break,
                header => return Err(ReadProblem::damaged(format_args!("{} stands in place of an item", header.tag))),
            }
        }
        Ok(items)
    }
}

struct Element<'a> {
    tag: Tag,
    value: &'a [u8],
    syntax: Syntax,
}

/// The elements of one level of a data set.
#[derive(Default)]
pub(super) struct DataSet<'a> {
    elements: Vec<Element<'a>>,
}

impl<'a> DataSet<'a> {
    /// Takes elements from `bytes` until they end, or up to the value of the first one whose tag `stops`, whose header
    /// is returned. The elements before a fault are kept.
    pub(super) fn take_until(
        &mut self,
        bytes: &mut &'a [u8],
        syntax: Syntax,
        stops: impl Fn(Tag) -> bool,
    ) -> Result<Option<DataElementHeader>, ReadProblem> {
        // Some archives pad files with zeros.
        while bytes.iter().any(|&byte| byte != 0) {
            let header = syntax.take_header(bytes)?;
            if stops(header.tag) {
                return Ok(Some(header));
            }
            let value = syntax.take_value(&header, bytes, 0)?;
            self.elements.try_reserve(1)?;
            self.elements.push(Element { tag: header.tag, value, syntax: syntax.within(&header) });
        }
        Ok(None)
    }

    fn element(&self, tag: Tag) -> Option<&Element<'a>> {
        self.elements.iter().find(|element| element.tag == tag).filter(|element| !element.value.is_empty())
    }

    pub(super) fn bytes(&self, tag: Tag) -> Option<&'a [u8]> {
        self.element(tag).map(|element| element.value)
    }

    /// A code, UID or number as text, without its padding. An empty value is absent.
    pub(super) fn text(&self, tag: Tag) -> Option<&'a str> {
        let text = str::from_utf8(self.bytes(tag)?).ok()?.trim_matches([' ', '\0']);
        (!text.is_empty()).then_some(text)
    }

    pub(super) fn owned_text(&self, tag: Tag) -> Option<String> {
        self.text(tag).map(str::to_owned)
    }

    /// The character set that this, the outermost, data set declares.
    pub(super) fn character_set(&self) -> Option<SpecificCharacterSet> {
        self.text(tags::SPECIFIC_CHARACTER_SET)?.rsplit('\\').find_map(SpecificCharacterSet::from_code)
    }

    /// Text that people typed.
    pub(super) fn name(&self, tag: Tag, character_set: Option<&SpecificCharacterSet>) -> Option<String> {
        let bytes = self.bytes(tag)?;
        let decoded = character_set.and_then(|set| set.decode(bytes).ok()).map(Cow::Owned);
        let name = decoded.or(str::from_utf8(bytes).ok().map(Cow::Borrowed));
        let name = name.unwrap_or_else(|| encoding_rs::mem::decode_latin1(bytes));
        Some(name.trim_matches([' ', '\0']).to_owned()).filter(|name| !name.is_empty())
    }

    /// The finite numbers of a value written as text (DS or IS); none if it is absent.
    pub(super) fn numbers(&self, tag: Tag) -> Result<Vec<f64>, ReadProblem> {
        let is_padding = |byte: &u8| matches!(byte, b' ' | 0);
        let Some(bytes) = self.bytes(tag).filter(|bytes| !bytes.iter().all(is_padding)) else { return Ok(Vec::new()) };
        let number = |word: &str| word.trim().parse().ok().filter(|number: &f64| number.is_finite());
        let numbers = self.text(tag).and_then(|text| text.split('\\').map(number).collect());
        numbers.ok_or_else(|| ReadProblem::invalid(keyword(tag), String::from_utf8_lossy(bytes)))
    }

    /// Exactly `N` numbers written as text.
    pub(super) fn array<const N: usize>(&self, tag: Tag) -> Result<Option<[f64; N]>, ReadProblem> {
        match self.numbers(tag)?.as_slice() {
            [] => Ok(None),
            numbers => numbers.try_into().map(Some).map_err(|_| self.invalid(tag)),
        }
    }

    pub(super) fn number(&self, tag: Tag) -> Result<Option<f64>, ReadProblem> {
        Ok(self.array(tag)?.map(|[number]| number))
    }

    /// A number that can be done without, so that a faulty one counts as absent.
    pub(super) fn hint(&self, tag: Tag) -> Option<f64> {
        self.number(tag).ok().flatten()
    }

    /// A value of binary 16-bit words (US, SS or OW).
    pub(super) fn words(&self, tag: Tag) -> impl Iterator<Item = u16> {
        self.element(tag).into_iter().flat_map(|element| {
            let decode = if element.syntax == Syntax::BigEndian { u16::from_be_bytes } else { u16::from_le_bytes };
            element.value.as_chunks().0.iter().copied().map(decode)
        })
    }

    pub(super) fn word(&self, tag: Tag) -> Option<u16> {
        self.words(tag).next()
    }

    /// The items of a sequence; none if it is absent.
    pub(super) fn items(&self, tag: Tag) -> Result<Vec<Self>, ReadProblem> {
        let Some(&Element { value, syntax, .. }) = self.element(tag) else { return Ok(Vec::new()) };
        let parse = |mut bytes| {
            let mut item = Self::default();
            item.take_until(&mut bytes, syntax, |_| false).map(|_| item)
        };
        syntax.items(value)?.into_iter().map(parse).collect()
    }

    pub(super) fn item(&self, tag: Tag) -> Result<Option<Self>, ReadProblem> {
        Ok(self.items(tag)?.into_iter().next())
    }

    /// The items at the end of a path of nested sequences.
    pub(super) fn items_along(&self, first: Tag, rest: &[Tag]) -> Result<Vec<Self>, ReadProblem> {
        rest.iter().try_fold(self.items(first)?, |outer, &tag| {
            let inner: Result<Vec<_>, _> = outer.iter().map(|item| item.items(tag)).collect();
            Ok(inner?.into_iter().flatten().collect())
        })
    }

    /// The problem that this element is missing or unusable.
    pub(super) fn invalid(&self, tag: Tag) -> ReadProblem {
        match self.bytes(tag) {
            Some(bytes) => ReadProblem::invalid(keyword(tag), String::from_utf8_lossy(bytes).trim()),
            None => ReadProblem::missing(keyword(tag)),
        }
    }
}

/// The standard's name for a tag, for messages.
pub(super) fn keyword(tag: Tag) -> String {
    StandardDataDictionary.by_tag(tag).map_or_else(|| tag.to_string(), |entry| format!("{} {tag}", entry.alias))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(mut bytes: &[u8]) -> Result<DataSet<'_>, ReadProblem> {
        let mut data = DataSet::default();
        data.take_until(&mut bytes, Syntax::Implicit, |_| false).map(|_| data)
    }

    #[test]
    fn a_length_beyond_the_file_is_truncation() {
        assert!(matches!(parse(b"\x08\0\x16\0\xfe\xff\xff\xff1.2"), Err(ReadProblem::Truncated)));
    }

    #[test]
    fn endless_nesting_is_refused() {
        let opening = b"\x08\0\x15\x11\xff\xff\xff\xff\xfe\xff\0\xe0\xff\xff\xff\xff".repeat(100_000);
        assert!(matches!(parse(&opening), Err(ReadProblem::Damaged { .. })));
    }
}
