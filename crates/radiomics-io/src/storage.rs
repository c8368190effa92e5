//! Where and how a block of voxels is kept.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use crate::ReadProblem;
use crate::sample::{Sample, with_type};
use crate::stream::{self, Stream, Wrapper};

/// The most that DEFLATE can expand by: 258 bytes from two bits.
const DEFLATE_RATIO: u64 = 1032;
/// How far past the voxels a compressed stream is followed to reach its checksum.
const SURPLUS_LIMIT: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    Raw,
    /// DEFLATE in a gzip or a zlib wrapper, which writers mix up.
    Deflate,
    #[cfg(feature = "dicom")]
    BareDeflate,
    Bzip2,
    Text,
}

#[derive(Debug, Clone)]
pub(crate) struct Storage {
    pub path: PathBuf,
    /// Whether the whole file is wrapped in gzip, header and all.
    pub gzipped: bool,
    /// Bytes before the encoded data.
    pub offset: u64,
    pub encoding: Encoding,
    /// Decoded bytes before the first voxel.
    pub lead: u64,
    pub sample: Sample,
}

impl Storage {
    /// Bare voxels from the start of a file.
    pub(crate) fn raw(path: &Path, sample: Sample) -> Self {
        Self { path: path.to_owned(), gzipped: false, offset: 0, encoding: Encoding::Raw, lead: 0, sample }
    }

    /// Bare voxels in the file that a header at `header_path` names.
    pub(crate) fn detached(header_path: &Path, name: &str, sample: Sample) -> Result<Self, ReadProblem> {
        let path = header_path.with_file_name("").join(name);
        match path.metadata() {
            Ok(metadata) if metadata.is_file() => Ok(Self::raw(&path, sample)),
            _ if name.starts_with("LIST") || name.contains('%') => {
                Err(ReadProblem::unsupported("data spread over several files", "save the image as one file"))
            }
            other => {
                let cause = other.err().unwrap_or_else(|| io::Error::other("it is not a file"));
                Err(ReadProblem::Companion { name: name.to_owned(), cause })
            }
        }
    }

    /// Says that the voxels are the last `byte_count` bytes of the data.
    pub(crate) fn align_to_end(&mut self, byte_count: u64) -> Result<(), ReadProblem> {
        let length = if self.is_plain() {
            self.path.metadata()?.len().saturating_sub(self.offset)
        } else {
            stream::skip_up_to(&mut self.decoded()?, byte_count + SURPLUS_LIMIT)?
        };
        self.lead = length.saturating_sub(byte_count);
        Ok(())
    }

    /// Refuses a header that claims more than the file could hold, before anything is allocated for it.
    pub(crate) fn check_holds(&self, byte_count: u64) -> Result<(), ReadProblem> {
        let held = self.path.metadata()?.len();
        let unwrapped = held.saturating_mul(if self.gzipped { DEFLATE_RATIO } else { 1 });
        let ratio = match self.encoding {
            Encoding::Raw => 1,
            Encoding::Deflate => DEFLATE_RATIO,
            #[cfg(feature = "dicom")]
            Encoding::BareDeflate => DEFLATE_RATIO,
            Encoding::Bzip2 => u64::MAX,
            Encoding::Text => self.sample.bytes() as u64,
        };
        let needed = byte_count.saturating_add(self.lead);
        if needed <= unwrapped.saturating_sub(self.offset).saturating_mul(ratio) {
            Ok(())
        } else {
            Err(ReadProblem::ShorterThanClaimed { needed: needed.saturating_add(self.offset), held })
        }
    }

    /// A reader that stands `position` bytes after the first voxel.
    pub(crate) fn open_at(&self, position: u64) -> Result<Reader, ReadProblem> {
        let stream = if self.is_plain() {
            stream::open_at(&self.path, self.offset + self.lead + position)?
        } else {
            let mut stream = self.decoded()?;
            stream::skip(&mut stream, self.lead.saturating_add(position))?;
            stream
        };
        Ok(Reader { stream, position, has_checksum: !self.is_plain(), spill: Vec::new() })
    }

    fn is_plain(&self) -> bool {
        !self.gzipped && self.encoding == Encoding::Raw
    }

    /// Everything from `offset` on, decoded.
    pub(crate) fn decoded(&self) -> Result<Stream, ReadProblem> {
        let mut data = stream::open_at(&self.path, if self.gzipped { 0 } else { self.offset })?;
        if self.gzipped {
            data = stream::inflated(data, Wrapper::Gzip);
            stream::skip(&mut data, self.offset)?;
        }
        Ok(match self.encoding {
            Encoding::Raw => data,
            Encoding::Deflate if data.fill_buf()?.starts_with(&[0x1f]) => stream::inflated(data, Wrapper::Gzip),
            Encoding::Deflate => stream::inflated(data, Wrapper::Zlib),
            #[cfg(feature = "dicom")]
            Encoding::BareDeflate => stream::inflated(data, Wrapper::Deflate),
            Encoding::Bzip2 => Box::new(BufReader::new(bzip2::bufread::MultiBzDecoder::new(data))),
            Encoding::Text => Box::new(Cursor::new(self.parse_text(data)?)),
        })
    }

    /// Numbers written out as text, in the bytes that the raw encoding would have for them.
    fn parse_text(&self, data: Stream) -> Result<Vec<u8>, ReadProblem> {
        let (text, mut bytes) = (io::read_to_string(data)?, Vec::new());
        let unreadable = |word: &str| match text.ends_with(word) {
            true => ReadProblem::Truncated,
            false => ReadProblem::invalid("a voxel", word),
        };
        for word in text.split(|c: char| c.is_ascii_whitespace() || c == ',').filter(|word| !word.is_empty()) {
            bytes.try_reserve(self.sample.bytes())?;
            with_type!(self.sample.voxel_type, T => {
                let number: T = word.parse().map_err(|_| unreadable(word))?;
                bytes.extend(if self.sample.big_endian { number.to_be_bytes() } else { number.to_le_bytes() });
            });
        }
        Ok(bytes)
    }
}

/// The decoded voxels of a [`Storage`], front to back.
pub(crate) struct Reader {
    stream: Stream,
    position: u64,
    has_checksum: bool,
    /// Joins the two parts of a row that straddles the end of the stream's buffer.
    spill: Vec<u8>,
}

impl Reader {
    pub(crate) fn skip_to(&mut self, position: u64) -> io::Result<()> {
        let count = position.saturating_sub(std::mem::replace(&mut self.position, position));
        stream::skip(&mut self.stream, count)
    }

    /// Shows `visit` the next `count` bytes, where they lie if that is possible.
    pub(crate) fn with_next(
        &mut self,
        count: usize,
        visit: impl FnOnce(&[u8]) -> Result<(), ReadProblem>,
    ) -> Result<(), ReadProblem> {
        self.position += count as u64;
        if let Some(bytes) = self.stream.fill_buf()?.get(..count) {
            visit(bytes)?;
            self.stream.consume(count);
            return Ok(());
        }
        self.spill.clear();
        let found = self.stream.by_ref().take(count as u64).read_to_end(&mut self.spill)?;
        if found == count { visit(&self.spill) } else { Err(ReadProblem::Truncated) }
    }

    /// Follows a compressed stream to its end, since only the checksum there shows that what was read is sound.
    pub(crate) fn finish(mut self, byte_count: u64) -> Result<(), ReadProblem> {
        if self.has_checksum {
            self.skip_to(byte_count)?;
            if stream::skip_up_to(&mut self.stream, SURPLUS_LIMIT)? == SURPLUS_LIMIT {
                return Err(ReadProblem::damaged("it holds far more data than its header describes"));
            }
        }
        Ok(())
    }
}

#[cfg(feature = "dicom")]
impl Reader {
    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    pub(crate) fn read_into(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        self.stream.read_exact(bytes)
    }

    pub(crate) fn append_to(&mut self, bytes: &mut Vec<u8>, count: usize) -> Result<(), ReadProblem> {
        self.position += count as u64;
        if stream::read_more(&mut self.stream, bytes, count)? { Err(ReadProblem::Truncated) } else { Ok(()) }
    }

    pub(crate) fn rest(mut self) -> io::Result<Vec<u8>> {
        stream::read_up_to(&mut self.stream, usize::MAX)
    }
}
