//! Large buffers, for which a lack of memory is an error and not the end of the process.

use std::io;

use bytemuck::Pod;

use crate::ReadProblem;

/// `count` zeros, which cost nothing until they are written to.
pub(crate) fn zeroed<T: Pod>(count: usize) -> Result<Vec<T>, ReadProblem> {
    bytemuck::try_zeroed_vec(count).map_err(|()| ReadProblem::Io(io::ErrorKind::OutOfMemory.into()))
}

/// Refuses a compressed slice that is larger than any in use, or than a file of `file_bytes` plausibly holds.
pub(crate) fn check_pixel_claim([width, height]: [usize; 2], file_bytes: u64) -> Result<(), ReadProblem> {
    const ALWAYS: u64 = 1 << 22;
    const NEVER_MORE: u64 = 1 << 26;
    const PIXELS_PER_BYTE: u64 = 8192;
    match (width as u64).saturating_mul(height as u64) {
        pixels if pixels > NEVER_MORE => Err(ReadProblem::SliceTooLarge { width, height, limit: NEVER_MORE }),
        pixels if pixels > ALWAYS.max(file_bytes.saturating_mul(PIXELS_PER_BYTE)) => {
            Err(ReadProblem::ShorterThanClaimed { needed: pixels, held: file_bytes })
        }
        _ => Ok(()),
    }
}
