//! The stored numbers of a file's frames.

use dicom_dictionary_std::tags;
use radiomics_core::VoxelType;
use rayon::prelude::*;

use super::codec::Codec;
use super::data_set::Syntax;
use super::file::DicomFile;
use crate::ReadProblem;
use crate::memory::check_pixel_claim;
use crate::sample::Sample;
use crate::storage::Storage;

/// How a file holds its frames.
#[derive(Debug, Clone)]
pub(super) struct Pixels {
    pub width: usize,
    pub height: usize,
    pub frame_count: usize,
    /// One bit for each pixel, as in a binary segmentation.
    pub packed: bool,
    pub storage: Storage,
    bits_stored: u32,
    codec: Option<Codec>,
}

/// A frame's number in its file, and the place for its rows.
pub(super) type Request<'a> = (usize, &'a mut [u8]);

impl Pixels {
    /// Fails for a file that is damaged before its pixels, or too short for them.
    pub(super) fn of(file: &mut DicomFile<'_>) -> Result<Self, ReadProblem> {
        let (header, data) = (file.pixel_header()?.ok_or(ReadProblem::Truncated)?, &file.data);
        if data.word(tags::SAMPLES_PER_PIXEL) > Some(1)
            || data.text(tags::PHOTOMETRIC_INTERPRETATION) == Some("PALETTE COLOR")
                && data.text(tags::SEGMENTATION_TYPE).is_none()
        {
            return Err(ReadProblem::unsupported("colour DICOM", "export it as PNG and choose a channel"));
        }
        let positive = |tag| data.word(tag).filter(|&word| word > 0).ok_or_else(|| data.invalid(tag));
        let bits = positive(tags::BITS_ALLOCATED)?;
        let voxel_type = match (header.tag, bits, data.word(tags::PIXEL_REPRESENTATION) == Some(1)) {
            (tags::FLOAT_PIXEL_DATA, ..) => VoxelType::F32,
            (tags::DOUBLE_FLOAT_PIXEL_DATA, ..) => VoxelType::F64,
            (_, 1, _) | (_, 8, false) => VoxelType::U8,
            (_, 8, true) => VoxelType::I8,
            (_, 16, false) => VoxelType::U16,
            (_, 16, true) => VoxelType::I16,
            (_, 32, false) => VoxelType::U32,
            (_, 32, true) => VoxelType::I32,
            _ => return Err(ReadProblem::invalid("BitsAllocated", bits)),
        };
        let pixels = Self {
            width: positive(tags::COLUMNS)?.into(),
            height: positive(tags::ROWS)?.into(),
            frame_count: data.number(tags::NUMBER_OF_FRAMES)?.map_or(1, |count| count.max(1.0) as usize),
            packed: bits == 1 && header.len.is_defined(),
            storage: Storage { sample: Sample { voxel_type, big_endian: file.big_endian }, ..file.storage.clone() },
            bits_stored: positive(tags::BITS_STORED).unwrap_or(bits).min(bits).into(),
            codec: header.len.is_undefined().then(|| Codec::of(file.transfer_syntax)).transpose()?,
        };
        pixels.check_claim(header.len.get())?;
        Ok(pixels)
    }

    fn check_claim(&self, declared_bytes: Option<u32>) -> Result<(), ReadProblem> {
        const FRAME_LIMIT: usize = 1 << 18;
        const FRAGMENT_HEADER_BYTES: u64 = 8;
        if self.frame_count > FRAME_LIMIT {
            return Err(ReadProblem::invalid("NumberOfFrames", self.frame_count));
        }
        let (pixels, frames) = ((self.width * self.height) as u64, self.frame_count as u64);
        let Some(held) = declared_bytes.map(u64::from) else {
            self.storage.check_holds(frames * FRAGMENT_HEADER_BYTES)?;
            return check_pixel_claim([self.width, self.height], self.storage.path.metadata()?.len());
        };
        let needed = if self.packed { (pixels * frames).div_ceil(8) } else { self.frame_bytes() as u64 * frames };
        if needed > held {
            Err(ReadProblem::ShorterThanClaimed { needed, held })
        } else {
            self.storage.check_holds(needed)
        }
    }

    pub(super) fn voxel_type(&self) -> VoxelType {
        self.storage.sample.voxel_type
    }

    /// The size of a decoded frame.
    pub(super) fn frame_bytes(&self) -> usize {
        self.width * self.height * self.storage.sample.bytes()
    }

    pub(super) fn is_compressed(&self) -> bool {
        self.codec.is_some()
    }

    /// Fills each request with the rows of its frame from `first_row` on, as numbers in this machine's byte order.
    pub(super) fn read(&self, mut requests: Vec<Request<'_>>, first_row: usize) -> Result<(), ReadProblem> {
        let skipped = first_row * self.width * self.storage.sample.bytes();
        if self.packed {
            return Err(ReadProblem::unsupported(
                "an image of one bit a pixel",
                "if it is a mask, give it as the mask",
            ));
        }
        if self.is_compressed() {
            let frames = self.compressed_frames()?;
            let decode = |(frame, rows): Request<'_>| {
                rows.copy_from_slice(&self.decode(&frames[frame])?[skipped..][..rows.len()]);
                Ok(())
            };
            return requests.into_par_iter().map(decode).collect::<Vec<_>>().into_iter().collect();
        }
        requests.sort_unstable_by_key(|(frame, _)| *frame);
        let position = |frame: usize| frame as u64 * self.frame_bytes() as u64 + skipped as u64;
        let mut reader = self.storage.open_at(requests.first().map_or(0, |(frame, _)| position(*frame)))?;
        for (frame, rows) in requests {
            reader.skip_to(position(frame))?;
            reader.read_into(rows)?;
            self.normalise(rows);
        }
        reader.finish(self.frame_count as u64 * self.frame_bytes() as u64)
    }

    /// Shows `visit` every frame in turn. Packed frames arrive as bytes of 0 and 1.
    pub(super) fn for_each_frame(
        &self,
        wanted: &[bool],
        mut visit: impl FnMut(usize, &[u8]) -> Result<(), ReadProblem>,
    ) -> Result<(), ReadProblem> {
        let mut frames = (0..self.frame_count).filter(|&frame| wanted[frame]);
        if self.is_compressed() {
            let compressed = self.compressed_frames()?;
            return frames.try_for_each(|frame| visit(frame, &self.decode(&compressed[frame])?));
        }
        let frame_bits = self.frame_bytes() as u64 * if self.packed { 1 } else { 8 };
        let (mut reader, mut stored, mut unpacked) = (self.storage.open_at(0)?, Vec::new(), Vec::new());
        for frame in frames {
            let bits = frame as u64 * frame_bits..(frame as u64 + 1) * frame_bits;
            // Packed frames are not padded, so one may begin in the last byte of the frame before it.
            let shared = stored.last().copied().filter(|_| reader.position() > bits.start / 8);
            reader.skip_to(reader.position().max(bits.start / 8))?;
            stored.clear();
            stored.extend(shared);
            reader.append_to(&mut stored, (bits.end.div_ceil(8) - reader.position()) as usize)?;
            if self.packed {
                unpack(&stored, &mut unpacked)?;
                visit(frame, &unpacked[(bits.start % 8) as usize..][..self.frame_bytes()])?;
            } else {
                self.normalise(&mut stored);
                visit(frame, &stored)?;
            }
        }
        reader.finish((self.frame_count as u64 * frame_bits).div_ceil(8))
    }

    fn decode(&self, compressed: &[u8]) -> Result<Vec<u8>, ReadProblem> {
        let codec = self.codec.ok_or(ReadProblem::Truncated)?;
        let mut frame = codec.decode(compressed, [self.width, self.height], self.storage.sample.bytes())?;
        self.normalise(&mut frame);
        Ok(frame)
    }

    /// The compressed bytes of each frame, joined from its fragments.
    fn compressed_frames(&self) -> Result<Vec<Vec<u8>>, ReadProblem> {
        let data = self.storage.open_at(0)?.rest()?;
        let items = Syntax::Explicit.items(&data)?;
        // The first item is a table of offsets, which may be empty; a frame's first fragment shows by its marker.
        let fragments = items.get(1..).unwrap_or_default();
        let starts_frame = |fragment: &[u8]| {
            fragments.len() == self.frame_count || (self.frame_count > 1 && Codec::starts_frame(fragment))
        };
        let frames: Vec<_> = fragments.chunk_by(|_, next| !starts_frame(next)).map(<[_]>::concat).collect();
        match frames.len().cmp(&self.frame_count) {
            std::cmp::Ordering::Equal => Ok(frames),
            std::cmp::Ordering::Less => Err(ReadProblem::Truncated),
            std::cmp::Ordering::Greater => Err(ReadProblem::damaged("it holds more frames than NumberOfFrames says")),
        }
    }

    /// Brings stored numbers into this machine's byte order, and replaces the bits above `BitsStored` by the sign.
    fn normalise(&self, bytes: &mut [u8]) {
        macro_rules! keep_stored_bits {
            ($type:ty) => {{
                let spare = <$type>::BITS - self.bits_stored.min(<$type>::BITS);
                if spare > 0 {
                    for number in bytes.as_chunks_mut().0 {
                        *number = (<$type>::from_ne_bytes(*number) << spare >> spare).to_ne_bytes();
                    }
                }
            }};
        }
        let sample = self.storage.sample;
        if sample != Sample::native(sample.voxel_type) {
            bytes.chunks_exact_mut(sample.bytes()).for_each(<[u8]>::reverse);
        }
        match sample.voxel_type {
            VoxelType::U8 => keep_stored_bits!(u8),
            VoxelType::I8 => keep_stored_bits!(i8),
            VoxelType::U16 => keep_stored_bits!(u16),
            VoxelType::I16 => keep_stored_bits!(i16),
            VoxelType::U32 => keep_stored_bits!(u32),
            VoxelType::I32 => keep_stored_bits!(i32),
            _ => {}
        }
    }
}

/// One byte for each bit, the lowest first.
fn unpack(packed: &[u8], bits: &mut Vec<u8>) -> Result<(), ReadProblem> {
    bits.clear();
    bits.try_reserve(8 * packed.len())?;
    bits.resize(8 * packed.len(), 0);
    for (eight, &byte) in bits.as_chunks_mut::<8>().0.iter_mut().zip(packed).filter(|(_, byte)| **byte != 0) {
        *eight = std::array::from_fn(|bit| byte >> bit & 1);
    }
    Ok(())
}
