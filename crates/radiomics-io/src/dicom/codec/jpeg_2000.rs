//! JPEG 2000, through `hayro-jpeg2000`.

use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::{check_shape, corrupt};
use crate::ReadProblem;

/// The markers that open a codestream: SOC, then SIZ.
pub(super) const START: [u8; 4] = [0xff, 0x4f, 0xff, 0x51];
/// Where the first component's sign and depth stand in a codestream.
const DEPTH_OFFSET: usize = 42;

/// The low 16 bits of each sample, in two's complement if the stream is signed.
pub(super) fn decode(data: &[u8], size: [usize; 2]) -> Result<Vec<u16>, ReadProblem> {
    // Some writers wrap the codestream in a JP2 box, which says nothing that DICOM does not.
    let stream = &data[memchr::memmem::find(data, &START).ok_or_else(corrupt)?..];
    let descriptor = *stream.get(DEPTH_OFFSET).ok_or(ReadProblem::Truncated)?;
    let (is_signed, bits) = (descriptor >= 0x80, u32::from(descriptor & 0x7f) + 1);
    if bits > 17 {
        return Err(corrupt());
    }
    let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
    let image = Image::new(stream, &settings).map_err(ReadProblem::damaged)?;
    let components = usize::from(image.color_space().num_channels()) + usize::from(image.has_alpha());
    check_shape([image.width() as usize, image.height() as usize], components, size)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(ReadProblem::damaged)?;
    let samples =
        decoded.components().first().and_then(|grey| grey.samples().get(..size[0] * size[1])).ok_or_else(corrupt)?;
    // The decoder shifts every sample into the unsigned range.
    let (highest, shift) = ((1 << bits) - 1, if is_signed { 1 << (bits - 1) } else { 0 });
    Ok(samples.iter().map(|sample| (((sample + 0.5) as i32).clamp(0, highest) - shift) as u16).collect())
}
