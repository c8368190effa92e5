//! The marker segments that open a JPEG or JPEG-LS stream.

use super::{check_shape, corrupt};
use crate::ReadProblem;

const START_OF_SCAN: u8 = 0xda;
const RESTART_INTERVAL: u8 = 0xdd;

/// A stream of one component, split at its first scan.
pub(super) struct Stream<'a> {
    /// Each marker before the scan, with its content.
    segments: Vec<(u8, &'a [u8])>,
    /// The choice of tables, then three bytes whose meaning depends on the process.
    pub scan_header: [u8; 4],
    pub coded: &'a [u8],
}

impl<'a> Stream<'a> {
    pub(super) fn parse(data: &'a [u8]) -> Result<Self, ReadProblem> {
        let (mut rest, mut segments) = (data.strip_prefix(&[0xff, 0xd8]).ok_or_else(corrupt)?, Vec::new());
        loop {
            let (marker, length) = match *rest {
                [0xff, 0xff, ..] => {
                    rest = &rest[1..];
                    continue;
                }
                [0xff, marker, high, low, ..] => (marker, usize::from(u16::from_be_bytes([high, low])).max(2)),
                _ => return Err(corrupt()),
            };
            let content = &rest.split_off(..2 + length).ok_or(ReadProblem::Truncated)?[4..];
            match (marker, content) {
                (START_OF_SCAN, &[1, _, tables, a, b, c]) => {
                    return Ok(Self { segments, scan_header: [tables, a, b, c], coded: rest });
                }
                (START_OF_SCAN, _) => return Err(corrupt()),
                _ => segments.push((marker, content)),
            }
        }
    }

    /// The content of every segment with this marker.
    pub(super) fn segments(&self, marker: u8) -> impl Iterator<Item = &'a [u8]> {
        self.segments.iter().filter(move |(own, _)| *own == marker).map(|(_, content)| *content)
    }

    /// The bits a sample and the quantisation table of the frame header with this marker, if there is one.
    pub(super) fn frame(&self, marker: u8, size: [usize; 2]) -> Result<Option<(u32, u8)>, ReadProblem> {
        match self.segments(marker).next() {
            None => Ok(None),
            Some(&[bits @ 2..=16, y0, y1, x0, x1, components, _, _, table, ..]) => {
                check_shape([[x0, x1], [y0, y1]].map(|size| u16::from_be_bytes(size).into()), components.into(), size)?;
                Ok(Some((bits.into(), table)))
            }
            Some(_) => Err(corrupt()),
        }
    }

    /// How many units (samples, blocks or rows, by the process) lie between restart markers.
    pub(super) fn restart_interval(&self) -> usize {
        let number = |bytes: &[u8]| bytes.iter().take(4).fold(0, |number, &byte| number << 8 | usize::from(byte));
        self.segments(RESTART_INTERVAL).last().map(number).filter(|&units| units > 0).unwrap_or(usize::MAX)
    }
}
