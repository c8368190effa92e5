//! DICOM's run-length encoding (PS3.5 annex G): one PackBits segment for each byte of a sample, the highest first.

use super::corrupt;
use crate::ReadProblem;
use crate::memory::zeroed;

pub(super) fn decode(data: &[u8], pixel_count: usize, sample_bytes: usize) -> Result<Vec<u8>, ReadProblem> {
    let header = data.first_chunk::<64>().ok_or(ReadProblem::Truncated)?.as_chunks::<4>().0;
    let word = |index: usize| u32::from_le_bytes(header[index]) as usize;
    if word(0) != sample_bytes {
        return Err(corrupt());
    }
    let (mut frame, mut plane) = (zeroed(pixel_count * sample_bytes)?, Vec::new());
    plane.try_reserve(pixel_count + 128)?;
    for segment in 0..sample_bytes {
        let end = if segment + 1 < sample_bytes { word(segment + 2) } else { data.len() };
        unpack(data.get(word(segment + 1)..end).ok_or_else(corrupt)?, pixel_count, &mut plane)
            .ok_or(ReadProblem::Truncated)?;
        let places = frame[sample_bytes - 1 - segment..].iter_mut().step_by(sample_bytes);
        places.zip(&plane).for_each(|(place, byte)| *place = *byte);
    }
    Ok(frame)
}

fn unpack(mut packed: &[u8], count: usize, plane: &mut Vec<u8>) -> Option<()> {
    plane.clear();
    while plane.len() < count {
        match usize::from(*packed.split_off_first()?) {
            literal @ 0..128 => plane.extend_from_slice(packed.split_off(..=literal)?),
            128 => {}
            repeat => plane.resize(plane.len() + 257 - repeat, *packed.split_off_first()?),
        }
    }
    Some(())
}
