//! A DICOM file that holds an image.

use dicom_dictionary_std::tags;

use super::data_set::DataSet;
use super::file::DicomFile;
use super::frame::Frame;
use super::pixels::Pixels;
use super::suv::Pet;
use crate::ReadProblem;

#[derive(Debug, Clone)]
pub(super) struct Instance {
    pub pixels: Pixels,
    pub frames: Vec<Frame>,
    pub lookup: Option<ModalityLut>,
    pub pet: Option<Box<Pet>>,
    /// Acquisition and instance number, which order the images that share a position.
    pub order: [i64; 2],
}

impl Instance {
    pub(super) fn of(mut file: DicomFile<'_>) -> Result<Self, ReadProblem> {
        let (pixels, data) = (Pixels::of(&mut file)?, &file.data);
        if data.text(tags::IMAGE_TYPE).is_some_and(|kinds| kinds.contains("MOSAIC")) {
            return Err(ReadProblem::unsupported("a mosaic of slices", "convert it to NIfTI first"));
        }
        Ok(Self {
            frames: Frame::all(data, pixels.frame_count)?,
            lookup: data.item(tags::MODALITY_LUT_SEQUENCE)?.map(|item| ModalityLut::of(&item, data)).transpose()?,
            pet: (data.text(tags::MODALITY) == Some("PT")).then(|| Box::new(Pet::of(data))),
            order: [tags::ACQUISITION_NUMBER, tags::INSTANCE_NUMBER].map(|tag| data.hint(tag).unwrap_or(0.0) as i64),
            pixels,
        })
    }
}

/// A table from stored numbers to intensities, which some modalities use in place of a slope and an intercept.
#[derive(Debug, Clone)]
pub(super) struct ModalityLut {
    first: f64,
    entries: Vec<u16>,
}

impl ModalityLut {
    fn of(item: &DataSet<'_>, image: &DataSet<'_>) -> Result<Self, ReadProblem> {
        let [count, first, _bits] = item.words(tags::LUT_DESCRIPTOR).collect::<Vec<_>>()[..] else {
            return Err(item.invalid(tags::LUT_DESCRIPTOR));
        };
        let count = if count == 0 { 1 << 16 } else { usize::from(count) };
        let entries = match item.bytes(tags::LUT_DATA).unwrap_or_default() {
            bytes if bytes.len() == 2 * count => item.words(tags::LUT_DATA).collect(),
            bytes if bytes.len() == count.next_multiple_of(2) => {
                bytes[..count].iter().map(|&byte| byte.into()).collect()
            }
            bytes => return Err(ReadProblem::invalid("the length of the modality LUT", bytes.len())),
        };
        let signed = image.word(tags::PIXEL_REPRESENTATION) == Some(1);
        Ok(Self { first: if signed { first.cast_signed().into() } else { first.into() }, entries })
    }

    /// Numbers beyond either end take that end's entry.
    pub(super) fn intensity(&self, stored: f64) -> f64 {
        self.entries[((stored - self.first) as usize).min(self.entries.len() - 1)].into()
    }
}
