//! PNG, JPEG and TIFF files to their samples.

use std::io::Cursor;

use radiomics_core::VoxelType;
use tiff::decoder::{DecodingResult, Limits};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::Picture;
use crate::ReadProblem;
use crate::memory::{check_pixel_claim, zeroed};
use crate::sample::Sample;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum PictureFormat {
    Png,
    Jpeg,
    Tiff,
}

/// What the pixels of a PNG with a palette are read as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Palette {
    Colours,
    Indices,
}

impl PictureFormat {
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x89, b'P', b'N', b'G', ..] => Some(Self::Png),
            [0xff, 0xd8, 0xff, ..] => Some(Self::Jpeg),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            _ => None,
        }
    }

    pub(super) fn decode(self, file: &[u8], palette: Palette) -> Result<Picture, ReadProblem> {
        match self {
            Self::Png => png(file, palette),
            Self::Jpeg => jpeg(file),
            Self::Tiff => tiff(file),
        }
    }
}

fn png(file: &[u8], palette: Palette) -> Result<Picture, ReadProblem> {
    let fault = |error| match error {
        png::DecodingError::IoError(error) => ReadProblem::from(error),
        other => ReadProblem::damaged(other),
    };
    let mut decoder = png::Decoder::new(Cursor::new(file));
    let header = decoder.read_header_info().map_err(fault)?;
    let (size, bits) = ([header.width as usize, header.height as usize], header.bit_depth as usize);
    let keeps_indices = palette == Palette::Indices && header.color_type == png::ColorType::Indexed;
    check_pixel_claim(size, file.len() as u64)?;
    if !keeps_indices {
        decoder.set_transformations(png::Transformations::EXPAND);
    }
    let mut reader = decoder.read_info().map_err(fault)?;
    let mut bytes = zeroed(reader.output_buffer_size().unwrap_or(usize::MAX))?;
    let output = reader.next_frame(&mut bytes).map_err(fault)?;
    if [output.width as usize, output.height as usize] != size {
        return Err(ReadProblem::unsupported("an animation", "save one frame"));
    }
    if keeps_indices && bits < 8 {
        let index = |row: &[u8], x: usize| row[x * bits / 8] << (x * bits % 8) >> (8 - bits);
        bytes = bytes.chunks(output.line_size).flat_map(|row| (0..size[0]).map(move |x| index(row, x))).collect();
    }
    let sample = Sample { voxel_type: if bits == 16 { VoxelType::U16 } else { VoxelType::U8 }, big_endian: true };
    Picture::new(size, output.color_type.samples(), sample, bytes, false)
}

fn jpeg(file: &[u8]) -> Result<Picture, ReadProblem> {
    // A decoder fills in what is missing, so the marker that ends the last scan is looked for first.
    let last = |marker: u8| memchr::memmem::rfind(file, &[0xff, marker]);
    if last(0xd9) <= last(0xda) {
        return Err(ReadProblem::Truncated);
    }
    let options = DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB);
    let options = options.set_max_width(u16::MAX.into()).set_max_height(u16::MAX.into());
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(file), options);
    decoder.decode_headers().map_err(ReadProblem::damaged)?;
    let size = decoder.info().map_or([0; 2], |info| [info.width.into(), info.height.into()]);
    check_pixel_claim(size, file.len() as u64)?;
    let bytes = decoder.decode().map_err(ReadProblem::damaged)?;
    Picture::new(size, 3, Sample::native(VoxelType::U8), bytes, true)
}

fn tiff(file: &[u8]) -> Result<Picture, ReadProblem> {
    use tiff::ColorType::{Gray, GrayA, RGB, RGBA};
    use tiff::tags::Tag;
    let unsupported = |what: &dyn std::fmt::Display| {
        ReadProblem::unsupported(format_args!("this TIFF ({what})"), "save one slice as PNG, or a stack as NIfTI")
    };
    let fault = |error| match error {
        tiff::TiffError::IoError(error) => ReadProblem::from(error),
        tiff::TiffError::UnsupportedError(what) => unsupported(&what),
        other => ReadProblem::damaged(other),
    };
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(file)).map_err(fault)?.with_limits(Limits::default());
    let dimensions = decoder.dimensions().map_err(fault)?;
    let size = [dimensions.0 as usize, dimensions.1 as usize];
    check_pixel_claim(size, file.len() as u64)?;
    let colours = decoder.colortype().map_err(fault)?;
    let mut tag = |tag| decoder.find_tag_unsigned::<u16>(tag).ok().flatten();
    let (is_planar, lossy) = (tag(Tag::PlanarConfiguration) == Some(2), tag(Tag::Compression) == Some(7));
    let channels = match colours {
        Gray(1 | 8..) => 1,
        GrayA(8..) | RGB(8..) | RGBA(8..) if !is_planar => colours.num_samples().into(),
        other => return Err(unsupported(&format_args!("{other:?}"))),
    };
    let samples = decoder.read_image().map_err(fault)?;
    // A second page of another size is a thumbnail.
    if decoder.more_images() && decoder.next_image().and_then(|()| decoder.dimensions()).ok() == Some(dimensions) {
        return Err(unsupported(&"several pages"));
    }
    let voxel_type = match samples {
        DecodingResult::U8(_) => VoxelType::U8,
        DecodingResult::I8(_) => VoxelType::I8,
        DecodingResult::U16(_) => VoxelType::U16,
        DecodingResult::I16(_) => VoxelType::I16,
        DecodingResult::U32(_) => VoxelType::U32,
        DecodingResult::I32(_) => VoxelType::I32,
        DecodingResult::F32(_) => VoxelType::F32,
        DecodingResult::F64(_) => VoxelType::F64,
        _ => return Err(unsupported(&"its number type")),
    };
    let bytes = match (samples, colours) {
        (DecodingResult::U8(packed), Gray(1)) => {
            let bit = |row: &[u8], x: usize| row.get(x / 8).map_or(0, |byte| byte >> (7 - x % 8) & 1);
            packed.chunks(size[0].div_ceil(8).max(1)).flat_map(|row| (0..size[0]).map(move |x| bit(row, x))).collect()
        }
        (mut samples, _) => samples.as_buffer(0).as_bytes().to_vec(),
    };
    Picture::new(size, channels, Sample::native(voxel_type), bytes, lossy)
}
