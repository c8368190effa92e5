//! The compressed transfer syntaxes, for frames of one sample a pixel.

mod bits;
mod huffman;
mod jpeg;
mod jpeg_2000;
mod jpeg_ls;
mod markers;
mod rle;

use dicom_dictionary_std::uids;

use crate::ReadProblem;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Codec {
    Rle,
    Jpeg,
    JpegLs,
    Jpeg2000,
}

impl Codec {
    pub(super) fn of(transfer_syntax: &str) -> Result<Self, ReadProblem> {
        match transfer_syntax {
            uids::RLE_LOSSLESS => Ok(Self::Rle),
            uids::JPEG_BASELINE8_BIT | uids::JPEG_EXTENDED12_BIT | uids::JPEG_LOSSLESS | uids::JPEG_LOSSLESS_SV1 => {
                Ok(Self::Jpeg)
            }
            uids::JPEGLS_LOSSLESS | uids::JPEGLS_NEAR_LOSSLESS => Ok(Self::JpegLs),
            uids::JPEG2000_LOSSLESS | uids::JPEG2000 => Ok(Self::Jpeg2000),
            other => {
                Err(ReadProblem::unsupported(format_args!("the transfer syntax {other:?}"), "export it uncompressed"))
            }
        }
    }

    /// Whether a fragment opens with the marker that starts a JPEG, JPEG-LS or JPEG 2000 stream.
    pub(super) fn starts_frame(fragment: &[u8]) -> bool {
        fragment.starts_with(&[0xff, 0xd8, 0xff]) || fragment.starts_with(&jpeg_2000::START)
    }

    /// The little-endian samples of a frame of `size`, which the stream must agree with.
    pub(super) fn decode(self, data: &[u8], size: [usize; 2], sample_bytes: usize) -> Result<Vec<u8>, ReadProblem> {
        let samples = match self {
            Self::Rle => return rle::decode(data, size[0] * size[1], sample_bytes),
            Self::Jpeg => jpeg::decode(data, size)?,
            Self::JpegLs => jpeg_ls::decode(data, size)?,
            Self::Jpeg2000 => jpeg_2000::decode(data, size)?,
        };
        match sample_bytes {
            1 => Ok(samples.into_iter().map(|sample| sample as u8).collect()),
            2 => Ok(samples.into_iter().flat_map(u16::to_le_bytes).collect()),
            _ => Err(ReadProblem::unsupported("JPEG with more than 16 bits a pixel", "export it uncompressed")),
        }
    }
}

fn corrupt() -> ReadProblem {
    ReadProblem::damaged("its compressed pixels are corrupt")
}

/// Checks a stream's own size and number of components against the DICOM header.
fn check_shape(found: [usize; 2], components: usize, expected: [usize; 2]) -> Result<(), ReadProblem> {
    if (found, components) == (expected, 1) {
        return Ok(());
    }
    Err(ReadProblem::damaged(format_args!(
        "its compressed frame has {components} × {found:?} pixels, not {expected:?}"
    )))
}
