//! Files as streams of bytes, decompressed through a window that stays in the processor's cache.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

pub(crate) use sirocco::Format as Wrapper;
use sirocco::inflate::Decoder;

pub(crate) type Stream = Box<dyn BufRead>;

const GZIP_MAGIC: [u8; 3] = [0x1f, 0x8b, 8];
const WINDOW_BYTES: usize = 256 << 10;
const INPUT_BYTES: usize = 64 << 10;
const HEADER_INPUT_BYTES: usize = 4 << 10;

/// A file from `offset` on, as it is stored.
pub(crate) fn open_at(path: &Path, offset: u64) -> io::Result<Stream> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(Box::new(BufReader::with_capacity(INPUT_BYTES, file)))
}

/// A file's content in small steps, for reading its header, and whether that content is wrapped in gzip.
pub(crate) fn open_header(path: &Path) -> io::Result<(Stream, bool)> {
    let mut file = BufReader::with_capacity(HEADER_INPUT_BYTES, File::open(path)?);
    let gzipped = file.fill_buf()?.starts_with(&GZIP_MAGIC);
    Ok((if gzipped { inflated(Box::new(file), Wrapper::Gzip) } else { Box::new(file) }, gzipped))
}

/// The next `count` bytes, or as many as there are.
pub(crate) fn read_up_to(stream: &mut impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    read_more(stream, &mut bytes, count).map(|_| bytes)
}

/// Appends up to `count` bytes, and says whether the stream ended before that. Memory follows what is really there.
pub(crate) fn read_more(stream: &mut impl Read, bytes: &mut Vec<u8>, count: usize) -> io::Result<bool> {
    bytes.try_reserve(count.min(INPUT_BYTES))?;
    Ok(stream.take(count as u64).read_to_end(bytes)? < count)
}

/// Passes over up to `count` bytes without copying them, and says how many there were.
pub(crate) fn skip_up_to(stream: &mut Stream, count: u64) -> io::Result<u64> {
    let mut left = count;
    while left > 0 {
        let step = left.min(stream.fill_buf()?.len() as u64);
        if step == 0 {
            break;
        }
        stream.consume(step as usize);
        left -= step;
    }
    Ok(count - left)
}

/// Passes over exactly `count` bytes.
pub(crate) fn skip(stream: &mut Stream, count: u64) -> io::Result<()> {
    if skip_up_to(stream, count)? == count { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

/// The decompressed form of a stream, through every member if it is gzip.
pub(crate) fn inflated(input: Stream, wrapper: Wrapper) -> Stream {
    let decoder = Box::new(Decoder::new(wrapper));
    Box::new(Inflater { input, decoder, window: vec![0; WINDOW_BYTES], pending: 0..0, state: State::Running })
}

struct Inflater {
    input: Stream,
    decoder: Box<Decoder>,
    window: Vec<u8>,
    pending: Range<usize>,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Running,
    WindowFull,
    MemberEnded,
}

impl BufRead for Inflater {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.pending.is_empty() {
            let input = self.input.fill_buf()?;
            let another_member = self.decoder.format() == Wrapper::Gzip && input.first() == GZIP_MAGIC.first();
            let start = match self.state {
                State::Running => self.pending.end,
                State::WindowFull => self.pending.end - self.decoder.make_room(&mut self.window),
                State::MemberEnded if another_member => 0,
                State::MemberEnded => break,
            };
            let progress = self.decoder.decompress(input, &mut self.window, input.is_empty())?;
            self.pending = start..start + progress.output.len();
            self.state = match (progress.done, progress.full) {
                (true, _) => State::MemberEnded,
                (false, true) => State::WindowFull,
                (false, false) => State::Running,
            };
            self.input.consume(progress.consumed);
        }
        Ok(&self.window[self.pending.clone()])
    }

    fn consume(&mut self, count: usize) {
        self.pending.start += count;
    }
}

impl Read for Inflater {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use sirocco::deflate::Level;

    use super::*;

    fn inflate(compressed: Vec<u8>, step: usize) -> io::Result<Vec<u8>> {
        let input = BufReader::with_capacity(step, io::Cursor::new(compressed));
        read_up_to(&mut inflated(Box::new(input), Wrapper::Gzip), usize::MAX)
    }

    #[test]
    fn members_of_any_length_are_joined_and_checked() {
        let data: Vec<u8> = (0..3 * WINDOW_BYTES).map(|index| (index / 7 * index % 251) as u8).collect();
        let parts = [&data[..5], &[], &data[5..5 + WINDOW_BYTES], &data[5 + WINDOW_BYTES..]];
        let mut compressed = parts.map(|part| sirocco::compress(Wrapper::Gzip, Level::FASTEST, part)).concat();
        for step in [7, INPUT_BYTES, 1 << 22] {
            assert!(inflate(compressed.clone(), step).unwrap() == data);
        }
        let checksum = compressed.len() - 6;
        assert_eq!(inflate(compressed[..checksum].to_vec(), 99).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
        compressed[checksum] ^= 1;
        assert_eq!(inflate(compressed, 99).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
}
