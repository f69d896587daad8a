//! Reads a bzip2 file from the middle, as Hadoop's splittable codec does.
//!
//! ```text
//! "BZh9" | block mark, CRC, data | block mark, CRC, data | ... | end mark, CRC of the stream
//! ```
//!
//! The blocks are independent, but start at any bit, and only a 48-bit mark shows where. Each block
//! is cut out and made a stream of its own for the decoder, which checks its CRC.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Bytes, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use bzip2::bufread::BzDecoder;

/// How a stream starts. The digit allows blocks of any size.
const HEADER: &[u8] = b"BZh9";
const BLOCK_MARK: u64 = 0x3141_5926_5359;
const END_MARK: u64 = 0x1772_4538_5090;
const MARK_BITS: u32 = 48;
const CRC_BITS: u32 = 32;
/// Where a stream's first mark ends, and so where the CRC after it begins.
const FIRST_MARK_END: usize = HEADER.len() + MARK_BITS as usize / 8;
const EMPTY_STREAM_BYTES: usize = FIRST_MARK_END + CRC_BITS as usize / 8;
/// A block holds at most 900 kB, and never grows by much.
const MAX_BLOCK_BYTES: usize = 2 << 20;

/// The text of every block that starts at or after some byte.
pub struct Blocks<'a> {
    scanner: Scanner,
    /// The mark after the block that is being decoded. It is `None` at the end of the file.
    next_mark: Option<Mark>,
    /// `None` once no block is left.
    decoder: Option<BzDecoder<Cursor<Vec<u8>>>>,
    /// The blocks that start before this byte are owned. Later ones only finish the last record.
    owned_end: u64,
    /// The bytes of text so far.
    produced: u64,
    /// Is set to the bytes of text in the owned blocks, once the reading is past them.
    owned_bytes: &'a Cell<Option<u64>>,
}

#[derive(Clone, Copy)]
struct Mark {
    /// Whether it ends a stream, rather than begins a block.
    is_end: bool,
    /// The offset of its first bit in the file.
    bit: u64,
}

impl<'a> Blocks<'a> {
    /// `None` if no block starts in `range`. The first block always belongs to the range at 0.
    pub fn open(
        mut file: File,
        range: Range<u64>,
        owned_bytes: &'a Cell<Option<u64>>,
    ) -> io::Result<Option<Self>> {
        let past_first_block_start = first_block_start(&file) + 1;
        let start = if range.start == 0 { 0 } else { range.start.max(past_first_block_start) };
        let owned_end = range.end.max(past_first_block_start);
        file.seek(SeekFrom::Start(start))?;
        let mut scanner = Scanner::new(file, start);
        let next_mark = scanner.next_mark()?;
        let has_header = scanner.kept.starts_with(b"BZh") && scanner.kept.len() == FIRST_MARK_END;
        if start == 0 && !has_header {
            return Err(damaged());
        }
        let mut blocks =
            Blocks { scanner, next_mark, decoder: None, owned_end, produced: 0, owned_bytes };
        blocks.start_block()?;
        let owns_a_block = blocks.decoder.is_some() && owned_bytes.get().is_none();
        Ok(if owns_a_block { Some(blocks) } else { None })
    }

    /// Sets the decoder to the next block, if there is one.
    fn start_block(&mut self) -> io::Result<()> {
        // Streams may follow one another in a file.
        while let Some(mark) = self.next_mark
            && mark.is_end
        {
            self.next_mark = self.scanner.first_mark_after_stream(mark)?;
        }
        self.decoder = None;
        let Some(start) = self.next_mark else { return Ok(()) };
        let first_byte = start.bit / 8;
        if first_byte >= self.owned_end && self.owned_bytes.get().is_none() {
            self.owned_bytes.set(Some(self.produced));
        }
        self.scanner.forget_before(first_byte);
        self.next_mark = self.scanner.next_mark()?;
        let end = self.next_mark.ok_or_else(damaged)?;
        let stream = as_stream(&self.scanner.kept, (start.bit % 8) as u32, end.bit - start.bit);
        self.decoder = Some(BzDecoder::new(Cursor::new(stream.ok_or_else(damaged)?)));
        Ok(())
    }
}

impl Read for Blocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 {
                self.produced += count as u64;
                return Ok(count);
            }
            self.start_block()?;
        }
        Ok(0)
    }
}

/// The offset of the file's first block. Empty streams may come before the one that holds it.
fn first_block_start(file: &File) -> u64 {
    let end_mark = &END_MARK.to_be_bytes()[2..];
    let mut stream = [0; EMPTY_STREAM_BYTES];
    let mut start = 0;
    while file.read_exact_at(&mut stream, start).is_ok()
        && stream[HEADER.len()..FIRST_MARK_END] == *end_mark
    {
        start += EMPTY_STREAM_BYTES as u64;
    }
    start + HEADER.len() as u64
}

/// Finds the marks by sliding a window over the file, and keeps the bytes between them.
struct Scanner {
    source: Bytes<BufReader<File>>,
    /// What has been read of the file, from the byte `kept_from` on.
    kept: Vec<u8>,
    kept_from: u64,
    /// The last eight bytes, with the latest in the lowest place.
    window: u64,
}

impl Scanner {
    /// `file` must stand at the offset `start`.
    fn new(file: File, start: u64) -> Scanner {
        let source = BufReader::new(file).bytes();
        Scanner { source, kept: Vec::new(), kept_from: start, window: 0 }
    }

    fn next_mark(&mut self) -> io::Result<Option<Mark>> {
        for byte in &mut self.source {
            let byte = byte?;
            self.kept.push(byte);
            self.window = self.window << 8 | u64::from(byte);
            let kept_bits = 8 * self.kept.len() as u64;
            for shift in 0..8 {
                let bits = self.window >> shift & ((1 << MARK_BITS) - 1);
                // A mark must lie wholly in what was read. Both start with zeros, which an empty
                // window would supply.
                if matches!(bits, BLOCK_MARK | END_MARK)
                    && let Some(bit) = kept_bits.checked_sub(u64::from(MARK_BITS + shift))
                {
                    let is_end = bits == END_MARK;
                    return Ok(Some(Mark { is_end, bit: 8 * self.kept_from + bit }));
                }
            }
            if self.kept.len() > 2 * MAX_BLOCK_BYTES {
                return Err(damaged());
            }
        }
        Ok(None)
    }

    /// The first mark of the stream that follows the one which `end` ends, if there is one.
    fn first_mark_after_stream(&mut self, end: Mark) -> io::Result<Option<Mark>> {
        let next_stream = (end.bit + u64::from(MARK_BITS + CRC_BITS)).div_ceil(8);
        let mark = self.next_mark()?;
        let is_whole = match mark {
            // A mark that comes later means that the blocks before it are lost.
            Some(mark) => mark.bit == 8 * (next_stream + HEADER.len() as u64),
            // Bytes that start no stream are passed over, as the `bzip2` tool does.
            None => {
                let rest = self.kept.get((next_stream - self.kept_from) as usize..);
                rest.is_some_and(|rest| !rest.starts_with(&HEADER[..1]))
            }
        };
        if is_whole { Ok(mark) } else { Err(damaged()) }
    }

    fn forget_before(&mut self, byte: u64) {
        self.kept.drain(..(byte - self.kept_from) as usize);
        self.kept_from = byte;
    }
}

/// A whole stream around the block that takes `block_bits` bits of `bytes`, after `skipped_bits`.
/// `None` if the block is too short to be one.
fn as_stream(bytes: &[u8], skipped_bits: u32, block_bits: u64) -> Option<Vec<u8>> {
    let shifted = |pair: &[u8]| (u16::from_be_bytes([pair[0], pair[1]]) << skipped_bits >> 8) as u8;
    let mut stream = HEADER.to_vec();
    stream.extend(bytes.windows(2).map(shifted).take(block_bits as usize / 8 + 1));
    // The CRC of a stream of one block is that block's own.
    let crc = u32::from_be_bytes(*stream.get(FIRST_MARK_END..)?.first_chunk()?);

    // The block's last bits do not fill a byte. The end mark and the CRC follow them at once.
    let odd_bits = (block_bits % 8) as u32;
    let mut tail = u128::from(stream.pop()?) >> (8 - odd_bits);
    tail = tail << MARK_BITS | u128::from(END_MARK);
    tail = tail << CRC_BITS | u128::from(crc);
    let tail_bits = odd_bits + MARK_BITS + CRC_BITS;
    let tail_bytes = (tail << (u128::BITS - tail_bits)).to_be_bytes();
    stream.extend(&tail_bytes[..tail_bits.div_ceil(8) as usize]);
    Some(stream)
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "it is cut off, damaged, or not in the bzip2 format")
}
