//! The coded bits of a JPEG or JPEG-LS scan, highest first.

use super::corrupt;
use crate::ReadProblem;

/// How a coded byte of 0xFF is kept from looking like a marker.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stuffing {
    /// A zero byte follows it, in JPEG.
    Byte,
    /// A zero bit follows it, in JPEG-LS.
    Bit,
}

/// Past the end of the scan it yields zeros, which [`Bits::check`] then reports, so that loops need no test for it.
pub(super) struct Bits<'a> {
    rest: &'a [u8],
    stuffing: Stuffing,
    /// The next bits, from the top down.
    cache: u64,
    cached: u32,
    /// How many zeros have been made up.
    invented: u64,
}

impl<'a> Bits<'a> {
    pub(super) fn new(coded: &'a [u8], stuffing: Stuffing) -> Self {
        Self { rest: coded, stuffing, cache: 0, cached: 0, invented: 0 }
    }

    /// The next 32 bits, which stay unread.
    #[inline]
    pub(super) fn peek(&mut self) -> u32 {
        if self.cached < 32 {
            match self.rest.split_first_chunk::<4>() {
                Some((word, rest)) if !has_full_byte(*word) => {
                    self.rest = rest;
                    self.push(u32::from_be_bytes(*word), 32);
                }
                _ => self.fill_bytewise(),
            }
        }
        (self.cache >> 32) as u32
    }

    /// Passes over at most 32 bits that have been peeked at.
    #[inline]
    pub(super) fn skip(&mut self, count: u32) {
        self.cache <<= count;
        self.cached -= count;
    }

    /// Reads at most 32 bits.
    #[inline]
    pub(super) fn take(&mut self, count: u32) -> u32 {
        let value = u64::from(self.peek()) >> (32 - count);
        self.skip(count);
        value as u32
    }

    /// Fails if more has been read than the scan holds.
    pub(super) fn check(&self) -> Result<(), ReadProblem> {
        if self.invented <= self.cached.into() { Ok(()) } else { Err(ReadProblem::Truncated) }
    }

    /// Goes on after the restart marker that must come next.
    pub(super) fn restart(&mut self) -> Result<(), ReadProblem> {
        let marker =
            self.rest.array_windows().position(|pair| matches!(pair, [0xff, 0xd0..=0xd7])).ok_or_else(corrupt)?;
        *self = Self::new(&self.rest[marker + 2..], self.stuffing);
        Ok(())
    }

    #[inline]
    fn push(&mut self, value: u32, count: u32) {
        self.cached += count;
        self.cache |= u64::from(value) << (64 - self.cached);
    }

    #[inline]
    fn fill_bytewise(&mut self) {
        while self.cached < 32 {
            let (value, count, used) = match (self.rest, self.stuffing) {
                ([0xff, 0, ..], Stuffing::Byte) => (0xff, 8, 2),
                ([0xff, next @ ..0x80, ..], Stuffing::Bit) => (0xff << 7 | u32::from(*next), 15, 2),
                ([byte @ ..=0xfe, ..], _) => (u32::from(*byte), 8, 1),
                _ => {
                    self.invented += 32;
                    (0, 32, 0)
                }
            };
            self.rest = &self.rest[used..];
            self.push(value, count);
        }
    }
}

#[inline]
fn has_full_byte(word: [u8; 4]) -> bool {
    let word = u32::from_ne_bytes(word);
    (!word).wrapping_sub(0x0101_0101) & word & 0x8080_8080 != 0
}
