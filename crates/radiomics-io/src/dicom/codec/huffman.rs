//! JPEG's Huffman codes (ITU-T T.81 annexes C and F).

use super::bits::Bits;
use super::markers::Stream;

const TABLES: u8 = 0xc4;
/// Codes up to this long are found by one look-up.
const QUICK_BITS: u32 = 10;

#[derive(Clone, Copy, Default)]
struct Code {
    symbol: u8,
    length: u8,
}

pub(super) struct Huffman {
    quick: Box<[Code; 1 << QUICK_BITS]>,
    /// Every code in order, with the first 16-bit pattern that lies past it.
    all: Vec<(u32, Code)>,
}

impl Huffman {
    /// The stream's table with this class (high four bits) and number.
    pub(super) fn of(stream: &Stream<'_>, wanted: u8) -> Option<Self> {
        let mut found = None;
        for mut segment in stream.segments(TABLES) {
            while let Some(&id) = segment.split_off_first() {
                let counts = segment.split_off(..16)?;
                let symbols = segment.split_off(..counts.iter().map(|&count| usize::from(count)).sum())?;
                found = (id == wanted).then_some((counts, symbols)).or(found);
            }
        }
        found.and_then(|(counts, symbols)| Self::new(counts, symbols))
    }

    fn new(counts: &[u8], symbols: &[u8]) -> Option<Self> {
        let lengths = counts.iter().zip(1..).flat_map(|(&count, length)| std::iter::repeat_n(length, count.into()));
        let (mut table, mut start) = (Self { quick: Box::new([Code::default(); _]), all: Vec::new() }, 0_u32);
        for (&symbol, length) in symbols.iter().zip(lengths) {
            let (code, end) = (Code { symbol, length }, start + (1 << (16 - length)));
            if u32::from(length) <= QUICK_BITS {
                let [start, end] = [start, end].map(|pattern| (pattern >> (16 - QUICK_BITS)) as usize);
                table.quick.get_mut(start..end)?.fill(code);
            }
            table.all.push((end, code));
            start = end;
        }
        Some(table)
    }

    #[inline]
    pub(super) fn symbol(&self, bits: &mut Bits<'_>) -> Option<u8> {
        let next = bits.peek();
        let mut code = self.quick[(next >> (32 - QUICK_BITS)) as usize];
        if code.length == 0 {
            code = self.all.get(self.all.partition_point(|(end, _)| *end <= next >> 16))?.1;
        }
        bits.skip(code.length.into());
        Some(code.symbol)
    }

    /// A difference: its size as a symbol, and then that many bits.
    #[inline]
    pub(super) fn difference(&self, bits: &mut Bits<'_>) -> Option<i32> {
        match self.symbol(bits)? {
            size @ 0..16 => Some(signed(bits, size.into())),
            16 => Some(1 << 15),
            _ => None,
        }
    }
}

/// A number of `size` bits, which is negative if the first of them is 0.
#[inline]
pub(super) fn signed(bits: &mut Bits<'_>, size: u32) -> i32 {
    let value = bits.take(size).cast_signed();
    value - i32::from(value < (1 << size) >> 1) * ((1 << size) - 1)
}
