//! One DICOM file: its meta header, what it is, and where its pixels lie.

use std::path::{Path, PathBuf};

use dicom_core::{DataElementHeader, Tag};
use dicom_dictionary_std::{tags, uids};
use radiomics_core::VoxelType;

use super::data_set::{DataSet, Syntax};
use crate::ReadProblem;
use crate::format::{after_dicom_preamble, is_dicom};
use crate::sample::Sample;
use crate::storage::{Encoding, Storage};
use crate::stream::{open_header, read_more};

/// Holds the whole header of most slices.
const FIRST_READ_BYTES: usize = 8 << 10;
const HEADER_LIMIT: usize = 256 << 20;
const LABEL_MAP_STORAGE: &str = "1.2.840.10008.5.1.4.1.1.66.7";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Image,
    StructureSet,
    Segmentation,
    Other,
}

/// What tells a file from the others in a folder. It holds no patient's name or birth date.
#[derive(Debug, Clone)]
pub(super) struct Identity {
    pub path: PathBuf,
    pub kind: Kind,
    pub instance: Option<String>,
    pub series: String,
    pub frame_of_reference: Option<String>,
    pub patient_id: Option<String>,
    pub modality: String,
    pub description: String,
    pub is_localizer: bool,
}

/// A file that has been read up to its pixel data.
pub(super) struct DicomFile<'a> {
    pub data: DataSet<'a>,
    pub transfer_syntax: &'a str,
    pub big_endian: bool,
    /// The header of the pixel data, or the fault at which the data set breaks off.
    pub ending: Result<Option<DataElementHeader>, ReadProblem>,
    /// Leads to the value of the pixel data.
    pub storage: Storage,
    class: &'a str,
}

/// Shows `inspect` the file, having read little more than its header. A file that is not DICOM gives `None`.
pub(super) fn open<T>(path: &Path, inspect: impl FnOnce(DicomFile<'_>) -> T) -> Result<Option<T>, ReadProblem> {
    let (mut stream, gzipped) = open_header(path)?;
    let mut bytes = Vec::new();
    let mut complete = read_more(&mut stream, &mut bytes, FIRST_READ_BYTES)?;
    if !is_dicom(&bytes) {
        return Ok(None);
    }
    let meta = Meta::read(&bytes)?;
    let mut storage =
        Storage { gzipped, offset: meta.length as u64, ..Storage::raw(path, Sample::native(VoxelType::U8)) };
    let mut start = meta.length;
    if meta.transfer_syntax == uids::DEFLATED_EXPLICIT_VR_LITTLE_ENDIAN {
        storage.encoding = Encoding::BareDeflate;
        (stream, start) = (storage.decoded()?, 0);
        bytes.clear();
        complete = read_more(&mut stream, &mut bytes, FIRST_READ_BYTES)?;
    }
    loop {
        let file = DicomFile::parse(&bytes[start..], &meta, storage.clone());
        if complete || !matches!(file.ending, Ok(None) | Err(ReadProblem::Truncated)) {
            return Ok(Some(inspect(file)));
        }
        let more = (3 * bytes.len()).min(HEADER_LIMIT - bytes.len());
        if more == 0 {
            return Err(ReadProblem::damaged("its header is longer than 256 MiB"));
        }
        complete = read_more(&mut stream, &mut bytes, more)?;
    }
}

/// The file meta group, which bare data sets lack.
struct Meta {
    length: usize,
    transfer_syntax: String,
    class: String,
}

impl Meta {
    fn read(bytes: &[u8]) -> Result<Self, ReadProblem> {
        let mut rest = after_dicom_preamble(bytes).unwrap_or(bytes);
        let group = Syntax::little_endian_of(rest).take_group(&mut rest, 2)?;
        let text = |tag| group.owned_text(tag).unwrap_or_default();
        let (transfer_syntax, class) = (text(tags::TRANSFER_SYNTAX_UID), text(tags::MEDIA_STORAGE_SOP_CLASS_UID));
        Ok(Self { length: bytes.len() - rest.len(), transfer_syntax, class })
    }
}

impl<'a> DicomFile<'a> {
    fn parse(bytes: &'a [u8], meta: &'a Meta, storage: Storage) -> Self {
        const EXPLICIT_BIG_ENDIAN: &str = "1.2.840.10008.1.2.2";
        let big_endian = meta.transfer_syntax == EXPLICIT_BIG_ENDIAN;
        let syntax = if big_endian { Syntax::BigEndian } else { Syntax::little_endian_of(bytes) };
        let is_pixels = |tag| matches!(tag, tags::PIXEL_DATA | tags::FLOAT_PIXEL_DATA | tags::DOUBLE_FLOAT_PIXEL_DATA);
        let (mut data, mut rest) = (DataSet::default(), bytes);
        let ending = data.take_until(&mut rest, syntax, is_pixels);
        let class = data.text(tags::SOP_CLASS_UID).unwrap_or(&meta.class);
        let storage = Storage { lead: (bytes.len() - rest.len()) as u64, ..storage };
        Self { data, transfer_syntax: &meta.transfer_syntax, big_endian, ending, storage, class }
    }

    /// The header of the pixel data, if the file is sound up to there.
    pub(super) fn pixel_header(&mut self) -> Result<Option<DataElementHeader>, ReadProblem> {
        std::mem::replace(&mut self.ending, Ok(None))
    }

    pub(super) fn identity(&self) -> Identity {
        let character_set = self.data.character_set();
        let name = |tag: Tag| self.data.name(tag, character_set.as_ref());
        Identity {
            path: self.storage.path.clone(),
            kind: self.kind(),
            instance: self.data.owned_text(tags::SOP_INSTANCE_UID),
            series: self.data.owned_text(tags::SERIES_INSTANCE_UID).unwrap_or_default(),
            frame_of_reference: self.data.owned_text(tags::FRAME_OF_REFERENCE_UID),
            patient_id: name(tags::PATIENT_ID),
            modality: self.data.owned_text(tags::MODALITY).unwrap_or_default(),
            description: name(tags::SERIES_DESCRIPTION).or(name(tags::STRUCTURE_SET_LABEL)).unwrap_or_default(),
            is_localizer: self.data.text(tags::IMAGE_TYPE).is_some_and(|kinds| kinds.contains("LOCALIZER")),
        }
    }

    /// A slice that was cut off before its pixels is still an image, so that it is missed.
    pub(super) fn kind(&self) -> Kind {
        const SLICES: [&str; 3] =
            [uids::CT_IMAGE_STORAGE, uids::MR_IMAGE_STORAGE, uids::POSITRON_EMISSION_TOMOGRAPHY_IMAGE_STORAGE];
        match (self.class, self.data.text(tags::MODALITY)) {
            (uids::RT_STRUCTURE_SET_STORAGE, _) | ("", Some("RTSTRUCT")) => Kind::StructureSet,
            (uids::SEGMENTATION_STORAGE | LABEL_MAP_STORAGE, _) | ("", Some("SEG")) => Kind::Segmentation,
            (class, _) if SLICES.contains(&class) || matches!(self.ending, Ok(Some(_))) => Kind::Image,
            _ if self.data.word(tags::BITS_ALLOCATED).is_some() => Kind::Image,
            _ => Kind::Other,
        }
    }
}
