//! Where the two versions of the NIfTI header keep their fields.

use radiomics_core::VoxelType::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

use crate::ReadProblem;
use crate::sample::{Sample, with_type};

pub(super) const DATATYPES: [(i16, VoxelType); 10] =
    [(2, U8), (4, I16), (8, I32), (16, F32), (64, F64), (256, I8), (512, U16), (768, U32), (1024, I64), (1280, U64)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    One,
    Two,
}

impl Version {
    fn length(self) -> usize {
        if self == Self::One { 348 } else { 540 }
    }

    /// Where the magic text stands, and what it is for a single file.
    fn magic(self) -> (usize, &'static [u8]) {
        if self == Self::One { (344, b"n+1\0") } else { (4, b"n+2\0\r\n\x1a\n") }
    }
}

/// A number in the header, or the first of several that stand together.
#[derive(Clone, Copy)]
pub(super) enum Field {
    HeaderSize,
    Dim,
    Datatype,
    BitsPerVoxel,
    Pixdim,
    VoxelOffset,
    /// Slope and intercept.
    Scaling,
    Units,
    QformCode,
    SformCode,
    /// b, c and d, then the origin.
    Quaternion,
    /// Three rows of four.
    Sform,
}

impl Field {
    fn place(self, version: Version) -> (usize, VoxelType) {
        let (one, two) = match self {
            Self::HeaderSize => ((0, I32), (0, I32)),
            Self::Dim => ((40, I16), (16, I64)),
            Self::Datatype => ((70, I16), (12, I16)),
            Self::BitsPerVoxel => ((72, I16), (14, I16)),
            Self::Pixdim => ((76, F32), (104, F64)),
            Self::VoxelOffset => ((108, F32), (168, I64)),
            Self::Scaling => ((112, F32), (176, F64)),
            Self::Units => ((123, U8), (500, I32)),
            Self::QformCode => ((252, I16), (344, I32)),
            Self::SformCode => ((254, I16), (348, I32)),
            Self::Quaternion => ((256, F32), (352, F64)),
            Self::Sform => ((280, F32), (400, F64)),
        };
        if version == Version::One { one } else { two }
    }
}

pub(super) struct Header {
    pub bytes: Vec<u8>,
    pub big_endian: bool,
    version: Version,
}

impl Header {
    /// The version and whether it is big-endian, both told by the header's own length in its first four bytes.
    pub(super) fn version_of(start: &[u8]) -> Option<(Version, bool)> {
        let first = *start.first_chunk()?;
        let readings = [(u32::from_le_bytes(first), false), (u32::from_be_bytes(first), true)];
        readings.into_iter().find_map(|(length, big_endian)| {
            let version = [Version::One, Version::Two].into_iter().find(|version| version.length() == length as usize);
            Some((version?, big_endian))
        })
    }

    pub(super) fn parse(start: &[u8]) -> Result<Self, ReadProblem> {
        let (version, big_endian) = Self::version_of(start).ok_or(ReadProblem::Truncated)?;
        let bytes = start.get(..version.length()).ok_or(ReadProblem::Truncated)?.to_vec();
        let mut header = Self { bytes, big_endian, version };
        // Analyze 7.5 has no magic text, and keeps other things where NIfTI has its transforms.
        if header.bytes[version.magic().0] != b'n' {
            [Field::QformCode, Field::SformCode, Field::Units].into_iter().for_each(|field| header.set(field, &[0.0]));
        }
        Ok(header)
    }

    /// The header of a single file in this machine's byte order, with no extensions and every other field 0.
    pub(super) fn blank(version: Version) -> Self {
        let mut header =
            Self { bytes: vec![0; version.length() + 4], big_endian: cfg!(target_endian = "big"), version };
        let (offset, magic) = version.magic();
        header.bytes[offset..][..magic.len()].copy_from_slice(magic);
        header.set(Field::HeaderSize, &[version.length() as f64]);
        header.set(Field::VoxelOffset, &[header.length_with_extender() as f64]);
        header
    }

    pub(super) fn length_with_extender(&self) -> u64 {
        self.version.length() as u64 + 4
    }

    pub(super) fn is_single_file(&self) -> bool {
        self.bytes[self.version.magic().0..].starts_with(b"n+")
    }

    pub(super) fn get(&self, field: Field) -> f64 {
        self.list::<1>(field)[0]
    }

    pub(super) fn list<const N: usize>(&self, field: Field) -> [f64; N] {
        let (offset, voxel_type) = field.place(self.version);
        let sample = Sample { voxel_type, big_endian: self.big_endian };
        std::array::from_fn(|index| sample.value(&self.bytes[offset + index * sample.bytes()..]))
    }

    /// Writes in this machine's byte order.
    pub(super) fn set(&mut self, field: Field, numbers: &[f64]) {
        let (offset, voxel_type) = field.place(self.version);
        let bytes: Vec<u8> =
            with_type!(voxel_type, T => numbers.iter().flat_map(|&number| (number as T).to_ne_bytes()).collect());
        self.bytes[offset..][..bytes.len()].copy_from_slice(&bytes);
    }
}
